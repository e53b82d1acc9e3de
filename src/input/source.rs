//! A file's content, within its size limit.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::limits::{self, Limit};
use crate::InputError;

/// The bytes of a file, with the name that messages give it.
#[derive(Debug, Clone)]
pub struct Source {
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
}

impl Source {
    /// Content that is already in memory.
    pub fn new(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: name.into(), bytes: bytes.into() }
    }

    /// What messages call it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Reads a data file.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        Self::read_within(path, limits::DATA_BYTES)
    }

    pub(super) fn read_within(path: &Path, limit: Limit) -> Result<Self, InputError> {
        let unreadable = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => InputError::new(path, "no such file"),
            ErrorKind::IsADirectory => InputError::new(path, "this is a folder, not a file"),
            _ => InputError::new(path, format!("cannot be read: {error}")),
        };
        let file = File::open(path).map_err(unreadable)?;
        let size = usize::try_from(file.metadata().map_err(unreadable)?.len()).unwrap_or(usize::MAX);
        limit.check(size, path)?;
        // A pipe has no size to check beforehand.
        let mut bytes = Vec::with_capacity(size + 1);
        file.take(limit.max as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        limit.check(bytes.len(), path)?;
        Ok(Self::new(path, bytes))
    }

    /// Whether this is a zip archive, as workbooks and FMUs are.
    pub(super) fn is_zip(&self) -> bool {
        self.bytes.starts_with(b"PK\x03\x04")
    }

    /// The text, with `\n` or `\r\n` ending each line.
    pub(super) fn text(&self) -> Result<Cow<'_, str>, InputError> {
        let (mut text, ..) = encoding_rs::UTF_8.decode(&self.bytes);
        limits::DATA_BYTES.check(text.len(), &self.path)?;
        if has_lone_carriage_return(&text) {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        if text.len() > limits::LINE_BYTES.max {
            limits::LINE_BYTES.check(text.lines().map(str::len).max().unwrap_or(0), &self.path)?;
        }
        // Old archives pad their files with the end-of-file mark of DOS.
        let content = text.trim_end_matches(|c: char| c.is_whitespace() || c == '\x1a' || c == '\0');
        if content.is_empty() {
            return Err(self.error("the file is empty"));
        }
        if let Some(at) = content.find('\0') {
            let error = self.error_at(
                content[..at].matches('\n').count() + 1,
                "a zero byte: this is not UTF-8 text, and its format is not read",
            );
            return Err(error.help(
                "save it as UTF-8 text, or a spreadsheet as .xlsx or CSV; convert a miniSEED or SAC record to columns",
            ));
        }
        let end = content.len();
        match &mut text {
            Cow::Borrowed(all) => *all = &all[..end],
            Cow::Owned(all) => all.truncate(end),
        }
        Ok(text)
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> InputError {
        InputError::new(&self.path, cause)
    }

    pub(super) fn error_at(&self, line: usize, cause: impl std::fmt::Display) -> InputError {
        self.error(cause).at(format!("line {line}"))
    }
}

/// Whether some line ends in `\r` alone. The loop has no branch, so that the compiler can vectorise it.
fn has_lone_carriage_return(text: &str) -> bool {
    text.as_bytes().array_windows().fold(false, |found, &[this, next]| found | (this == b'\r') & (next != b'\n'))
}

/// The lines that are not blank, with their numbers.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

/// A user's text in backticks, cut to a length that suits a message.
pub(super) fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    let shown: String = text.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(MAX_CHARS).is_some() { "…" } else { "" })
}
