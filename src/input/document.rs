//! A TOML file whose mistakes are reported with their place.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::source::quoted;
use super::{Source, limits};
use crate::InputError;

type Value<'a> = Spanned<DeValue<'a>>;

/// A TOML file. Keys are dotted paths, with numbers for the items of arrays: `records.0.file`.
#[derive(Debug, Clone)]
pub struct Document {
    path: PathBuf,
    text: String,
}

impl Source {
    /// The content as a TOML file.
    pub fn document(&self) -> Result<Document, InputError> {
        limits::DOCUMENT_BYTES.check(self.bytes.len(), &self.path)?;
        Ok(Document { path: self.path.clone(), text: self.text()?.into_owned() + "\n" })
    }
}

impl Document {
    /// Reads the file.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        Source::read_within(path, limits::DOCUMENT_BYTES)?.document()
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value at `key`, or the whole file for an empty key.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, InputError> {
        let (value, found) = self.nearest(key)?;
        if !found {
            return Err(self.error_in(Some(value.span()), format!("missing key `{key}`")));
        }
        T::deserialize(ValueDeserializer::from(value)).map_err(|error| self.explain(key, &error))
    }

    /// A mistake in the value at `key`.
    pub fn error(&self, key: &str, cause: impl Display) -> InputError {
        let span = self.nearest(key).ok().map(|(value, _)| value.span());
        self.error_in(span, format!("`{key}`: {cause}"))
    }

    /// The value at `key` and true, or its nearest ancestor and false.
    fn nearest(&self, key: &str) -> Result<(Value<'_>, bool), InputError> {
        let root = DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        if key.is_empty() {
            return Ok((root, true));
        }
        let mut value = &root;
        for part in key.split('.') {
            let inner = value.get_ref();
            match part.parse::<usize>().map_or_else(|_| inner.get(part), |index| inner.get(index)) {
                Some(child) => value = child,
                None => return Ok((value.clone(), false)),
            }
        }
        Ok((value.clone(), true))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> InputError {
        let located = self.error_in(error.span(), error.message());
        let line = error.span().map_or("", |span| self.line_at(span.start));
        let value = line.split_once('=').map_or("", |(_, value)| value.trim());
        match () {
            () if line.contains(['“', '”', '„', '‘', '’']) => {
                located.help("write straight quotes (\"), not curly ones")
            }
            () if line.contains('\u{a0}') => located.help("the line has a no-break space; type a plain one"),
            () if line.contains('\\') => located.help("write a path with forward slashes, or in single quotes"),
            () if value.starts_with(|c: char| c.is_ascii_digit()) => {
                located.help("a number takes a decimal point, and a quantity takes quotes: \"1.5 mm\"")
            }
            () => located,
        }
    }

    /// Points at the very key or value that serde's message names, and suggests the key that was meant.
    fn explain(&self, key: &str, error: &toml::de::Error) -> InputError {
        let message = error.message();
        let mut named = message.split(['`', '"']).skip(1).step_by(2);
        let culprit = named.next().filter(|_| !message.starts_with("missing"));
        // Serde buffers a table that has a `kind`, and then blames the table as a whole.
        let value = self.nearest(key).ok().map(|(value, _)| value);
        let blamed = value.as_ref().map(|value| error.span().and_then(|span| spanning(value, &span)).unwrap_or(value));
        let is_key = message.starts_with("unknown field");
        let is_exact = error.span().and_then(|span| self.text.get(span)).is_some_and(|text| Some(text) == culprit);
        let span =
            blamed.zip(culprit).filter(|_| !is_exact).and_then(|(value, culprit)| locate(value, culprit, is_key));
        let located = self.error_in(span.or(error.span()), in_plain_words(message));

        let Some(culprit) = culprit.filter(|_| message.starts_with("unknown")).map(str::to_lowercase) else {
            return located;
        };
        let likeness = |known: &&str| {
            strsim::jaro_winkler(&culprit, known).max(strsim::normalized_damerau_levenshtein(&culprit, known))
        };
        match named.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|known| likeness(known) > 0.75) {
            Some(known) => located.help(format!("did you mean `{known}`?")),
            None => located,
        }
    }

    fn line_at(&self, offset: usize) -> &str {
        let start = self.text[..self.text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
        self.text[start..].lines().next().unwrap_or_default()
    }

    fn error_in(&self, span: Option<Range<usize>>, cause: impl Display) -> InputError {
        // The empty span at the start is that of the file as a whole.
        let Some(before) = span.filter(|span| span.end > 0).and_then(|span| self.text.get(..span.start)) else {
            return InputError::new(&self.path, cause);
        };
        let (line, column) =
            (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
        let shown = quoted(self.line_at(before.len()).trim());
        InputError::new(&self.path, format!("{cause}\n  in: {shown}")).at(format!("line {line}, column {column}"))
    }
}

/// Serde's message without the words of Rust.
fn in_plain_words(message: &str) -> String {
    const WHOLE: &str = "expected a whole number, not negative";
    const WORDS: [(&str, &str); 7] = [
        ("field `", "key `"),
        ("unknown variant", "unknown choice"),
        ("expected a sequence", "expected a list in square brackets"),
        ("expected f64", "expected a number"),
        ("expected usize", WHOLE),
        ("expected u32", WHOLE),
        ("expected u64", WHOLE),
    ];
    let message = WORDS.iter().fold(message.to_string(), |message, (rust, plain)| message.replacen(rust, plain, 1));
    message
        .split_once("expected struct ")
        .map_or_else(|| message.clone(), |(start, _)| format!("{start}expected a table"))
}

fn children<'a, 'i>(value: &'a Value<'i>) -> Vec<&'a Value<'i>> {
    match value.get_ref() {
        DeValue::Table(table) => table.values().collect(),
        DeValue::Array(array) => array.iter().collect(),
        _ => Vec::new(),
    }
}

/// The value within `value` that has just this span.
fn spanning<'a, 'i>(value: &'a Value<'i>, span: &Range<usize>) -> Option<&'a Value<'i>> {
    if value.span() == *span {
        Some(value)
    } else {
        children(value).into_iter().find_map(|child| spanning(child, span))
    }
}

/// The span of the key or the value within `value` that reads `culprit`, if there is just one.
fn locate(value: &Value<'_>, culprit: &str, is_key: bool) -> Option<Range<usize>> {
    let is_number = |text: &str| {
        text.parse::<f64>().is_ok_and(|number| culprit.parse().is_ok_and(|other: f64| number.total_cmp(&other).is_eq()))
    };
    let own = match value.get_ref() {
        DeValue::Table(table) if is_key => table.keys().find(|key| key.get_ref() == culprit).map(Spanned::span),
        DeValue::String(text) if !is_key && text == culprit => Some(value.span()),
        DeValue::Integer(number) if !is_key && is_number(number.as_str()) => Some(value.span()),
        DeValue::Float(number) if !is_key && is_number(number.as_str()) => Some(value.span()),
        DeValue::Boolean(truth) if !is_key && truth.to_string() == culprit => Some(value.span()),
        _ => None,
    };
    let mut found = children(value).into_iter().filter_map(|child| locate(child, culprit, is_key));
    own.or_else(|| found.next().filter(|_| found.next().is_none()))
}
