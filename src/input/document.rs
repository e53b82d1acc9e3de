//! A TOML file whose mistakes are reported with their place.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::source::quoted;
use super::{Replacement, Source, in_plain_words, limits};
use crate::{InputError, InvalidValue};

/// A known key is suggested for a misspelt one that is at least this alike, from 0 to 1.
const MIN_LIKENESS: f64 = 0.75;

type Value<'a> = Spanned<DeValue<'a>>;

self_cell::self_cell!(
    /// The text, and the values parsed from it.
    struct Parsed {
        owner: String,
        #[covariant]
        dependent: Value,
    }
    impl { Debug }
);

/// A TOML file. Keys are dotted paths, with numbers for the items of arrays: `records.0.file`.
#[derive(Debug, Clone)]
pub struct Document {
    path: PathBuf,
    parsed: Arc<Parsed>,
    /// The file as its user wrote it, whose lines are the ones that a message names.
    original: Arc<Parsed>,
    /// What has been changed since, in order.
    replaced: Vec<Arc<Replacement>>,
    /// The files in memory that it names.
    held: Vec<Arc<Source>>,
}

fn parse(path: &Path, text: String) -> Result<Arc<Parsed>, InputError> {
    let parsed = Parsed::try_new(text, |text| {
        let root = DeTable::parse(text).map_err(|error| syntax_error(path, text, &error))?;
        Ok(Spanned::new(root.span(), DeValue::Table(root.into_inner())))
    });
    parsed.map(Arc::new)
}

impl Source {
    /// The content as a TOML file.
    pub fn document(&self) -> Result<Document, InputError> {
        limits::DOCUMENT_BYTES.check(self.bytes.len(), &self.path)?;
        Document::new(&self.path, self.text()?.into_owned() + "\n")
    }
}

impl Document {
    /// A file with this text, which may be empty. It need not be at `path`, but the paths in it are relative to that.
    pub fn new(path: &Path, text: String) -> Result<Self, InputError> {
        let parsed = parse(path, text)?;
        Ok(Self { path: path.into(), original: parsed.clone(), parsed, replaced: Vec::new(), held: Vec::new() })
    }

    /// Reads the file.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        Source::read_within(path, limits::DOCUMENT_BYTES)?.document()
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's text, with any replacements made.
    pub fn text(&self) -> &str {
        self.parsed.borrow_owner()
    }

    /// A copy with these changes, made in order. Comments and layout stay.
    ///
    /// ```
    /// use sma_cosim::input::{Document, Replacement};
    ///
    /// let study = Document::new("study.toml".as_ref(), "[wires]\ncount = 1 # in each brace\n".into())?;
    /// let changed = study.replace(&[Replacement::set("wires.count", 3)])?;
    /// assert_eq!(changed.text(), "[wires]\ncount = 3 # in each brace\n");
    /// # Ok::<(), sma_cosim::InputError>(())
    /// ```
    pub fn replace(&self, changes: &[Replacement]) -> Result<Self, InputError> {
        if changes.is_empty() {
            return Ok(self.clone());
        }
        let mut edited: toml_edit::DocumentMut =
            self.text().parse().map_err(|error| InputError::new(&self.path, error))?;
        for change in changes {
            change.apply(edited.as_item_mut()).map_err(|cause| self.error_as_set(change, &cause))?;
        }
        let replaced = self.replaced.iter().cloned().chain(changes.iter().cloned().map(Arc::new)).collect();
        Ok(Self { parsed: parse(&self.path, edited.to_string())?, replaced, ..self.clone() })
    }

    /// With `files` in memory, which are read in place of those on disk that have their relative paths.
    pub fn holding(mut self, files: impl IntoIterator<Item = Source>) -> Self {
        let held = self.held.iter().cloned().chain(files.into_iter().map(Arc::new)).collect_vec();
        if !held.is_empty() {
            let names = self.file_names().into_iter().map(|(_, name)| name).unique();
            self.held = names.filter_map(|name| held.iter().rfind(|file| file.path == name).cloned()).collect();
        }
        self
    }

    /// The files in memory that it names.
    pub fn held(&self) -> impl Iterator<Item = &Source> {
        self.held.iter().map(Arc::as_ref)
    }

    /// Whether this is `earlier` with replacements that leave all of `keys` alone.
    pub(crate) fn keeps(&self, earlier: &Self, keys: &[&str]) -> bool {
        let Some((before, since)) = self.replaced.split_at_checked(earlier.replaced.len()) else { return false };
        let is_shared = before.iter().zip(&earlier.replaced).all(|(own, theirs)| Arc::ptr_eq(own, theirs));
        let is_touched = since.iter().any(|change| keys.iter().any(|key| change.touches(key)));
        Arc::ptr_eq(&self.original, &earlier.original) && is_shared && !is_touched
    }

    /// Whether there is a value at `key`.
    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_ok()
    }

    /// The value at `key`, or the whole file for an empty key. A keyword may be in any letter case.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, InputError> {
        let mut value = self.at(key)?.clone();
        loop {
            match T::deserialize(ValueDeserializer::from(value.clone())) {
                Err(error) if respell_keyword(&mut value, &error) => {}
                read => return read.map_err(|error| self.explain(&value, &error)),
            }
        }
    }

    /// A mistake in the value at `key`.
    pub fn error(&self, key: &str, cause: impl Display) -> InputError {
        let (Ok(value) | Err(value)) = self.find(key);
        self.error_in(Some(value.span()), &format!("`{key}`: {cause}"))
    }

    /// A value that the library has refused, placed at its key.
    pub(super) fn invalid(&self, InvalidValue { key, cause }: InvalidValue) -> InputError {
        self.error(&key, cause)
    }

    /// The version of the file's format, if it gives one. Ask first, since a newer file's keys would pass for mistakes.
    pub(super) fn format(&self) -> Result<Option<u32>, InputError> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<u32>,
        }
        Ok(self.get::<Version>("")?.format)
    }

    fn at(&self, key: &str) -> Result<&Value<'_>, InputError> {
        self.find(key).map_err(|ancestor| self.error_in(Some(ancestor.span()), &format!("missing key `{key}`")))
    }

    /// The value at `key`, or as an error its nearest ancestor.
    fn find(&self, key: &str) -> Result<&Value<'_>, &Value<'_>> {
        find(self.parsed.borrow_dependent(), key.split_terminator('.'))
    }

    /// Points at the exact key or value that serde's message names, and suggests the key that was meant.
    fn explain(&self, value: &Value<'_>, error: &toml::de::Error) -> InputError {
        let message = error.message();
        let mut named = names_in(message);
        let culprit = named.next().filter(|_| !message.starts_with("missing"));
        // Serde buffers a table that has a `kind`, and then blames the table as a whole.
        let blamed = error.span().and_then(|span| spanning(value, &span)).unwrap_or(value);
        let is_key = message.starts_with("unknown field");
        let is_exact = error.span().and_then(|span| self.text().get(span)).is_some_and(|text| Some(text) == culprit);
        let span = culprit.filter(|_| !is_exact).and_then(|culprit| locate(blamed, culprit, is_key));
        let located = self.error_in(span.or(error.span()).or(Some(value.span())), &in_plain_words(message));

        let Some(culprit) = culprit.filter(|_| message.starts_with("unknown")).map(str::to_lowercase) else {
            return located;
        };
        let likeness = |known: &&str| {
            strsim::jaro_winkler(&culprit, known).max(strsim::normalized_damerau_levenshtein(&culprit, known))
        };
        match named.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|known| likeness(known) > MIN_LIKENESS) {
            Some(known) => located.help(format!("did you mean `{known}`?")),
            None => located,
        }
    }

    /// A mistake at `span` of the text, placed at the replacement that gave it or else at the user's own line.
    fn error_in(&self, span: Option<Range<usize>>, cause: &str) -> InputError {
        let Some(latest) = self.replaced.last() else { return located_error(&self.path, self.text(), span, cause) };
        let key = span.and_then(|span| key_at(self.parsed.borrow_dependent(), &span));
        let Some(mut key) = key else { return InputError::new(&self.path, cause) };
        for change in self.replaced.iter().rev() {
            match change.earlier_key(key) {
                Some(earlier) => key = earlier,
                None => return self.error_as_set(change, cause),
            }
        }
        if let Ok(value) = find(self.original.borrow_dependent(), key.iter().map(String::as_str)) {
            return located_error(&self.path, self.original.borrow_owner(), Some(value.span()), cause);
        }
        // This is a table that was made to hold a replaced key.
        let within = self.replaced.iter().rfind(|change| change.key.starts_with(&(key.join(".") + ".")));
        self.error_as_set(within.unwrap_or(latest), cause)
    }

    fn error_as_set(&self, change: &Replacement, cause: &str) -> InputError {
        InputError::new(&self.path, cause).at(format!("with {}", quoted(&change.to_string())))
    }
}

fn find<'a, 'i, 'k>(
    root: &'a Value<'i>,
    mut parts: impl Iterator<Item = &'k str>,
) -> Result<&'a Value<'i>, &'a Value<'i>> {
    parts.try_fold(root, |value, part| {
        let inner = value.get_ref();
        part.parse::<usize>().map_or_else(|_| inner.get(part), |index| inner.get(index)).ok_or(value)
    })
}

/// The parts of the key within `value` whose name or whose value has just this span.
fn key_at(value: &Value<'_>, span: &Range<usize>) -> Option<Vec<String>> {
    let (table, array) = (value.get_ref().as_table(), value.get_ref().as_array());
    let named = table.into_iter().flatten().map(|(key, child)| (key.get_ref().to_string(), key.span(), child));
    let items = array.into_iter().flatten().enumerate().map(|(index, child)| (index.to_string(), child.span(), child));
    named.chain(items).find_map(|(part, name, child)| {
        let rest = key_at(child, span).or_else(|| [name, child.span()].contains(span).then(Vec::new))?;
        Some([vec![part], rest].concat())
    })
}

fn located_error(path: &Path, text: &str, span: Option<Range<usize>>, cause: &str) -> InputError {
    // The empty span at the start is that of the file as a whole.
    let Some(before) = span.filter(|span| span.end > 0).and_then(|span| text.get(..span.start)) else {
        return InputError::new(path, cause);
    };
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    let shown = quoted(line_at(text, before.len()).trim());
    InputError::new(path, format!("{cause}\n  in: {shown}")).at(format!("line {line}, column {column}"))
}

fn line_at(text: &str, offset: usize) -> &str {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
    text[start..].lines().next().unwrap_or_default()
}

fn syntax_error(path: &Path, text: &str, error: &toml::de::Error) -> InputError {
    let located = located_error(path, text, error.span(), error.message());
    let line = error.span().map_or("", |span| line_at(text, span.start));
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    if line.contains(['“', '”', '„', '‘', '’']) {
        located.help("write straight quotes (\"), not curly ones")
    } else if line.contains('\u{a0}') {
        located.help("the line has a no-break space; type a plain one")
    } else if line.contains('\\') {
        located.help("write a path with forward slashes, or in single quotes")
    } else if value.starts_with(|c: char| c.is_ascii_digit()) {
        located.help("a number takes a decimal point, and a quantity takes quotes: \"1.5 mm\"")
    } else {
        located
    }
}

/// What a message of serde's quotes: the culprit, then what it expected instead.
fn names_in(message: &str) -> impl Iterator<Item = &str> {
    message.split(['`', '"']).skip(1).step_by(2)
}

/// If `error` is about a keyword that differs only in letter case from a known one, corrects it and returns true.
fn respell_keyword(value: &mut Value<'_>, error: &toml::de::Error) -> bool {
    let mut named = names_in(error.message());
    let Some(written) = named.next().filter(|_| error.message().starts_with("unknown variant")) else { return false };
    let span = error.span().unwrap_or(value.span());
    let known = named.find(|known| *known != written && known.eq_ignore_ascii_case(written));
    known.is_some_and(|known| replace_string(value, &span, written, known))
}

/// Replaces the first string within `span` that reads `old`, and returns whether there was one.
fn replace_string(value: &mut Value<'_>, span: &Range<usize>, old: &str, new: &str) -> bool {
    // A table's span is only its heading, and what is in the table is within it all the same.
    let is_within = span.start <= value.span().start && value.span().end <= span.end;
    let span = if is_within { &(0..usize::MAX) } else { span };
    match value.get_mut() {
        DeValue::String(text) if is_within && text == old => {
            *text = new.to_owned().into();
            true
        }
        DeValue::Table(table) => table.iter_mut().any(|(_, child)| replace_string(child, span, old, new)),
        DeValue::Array(array) => array.iter_mut().any(|child| replace_string(child, span, old, new)),
        _ => false,
    }
}

fn children<'a, 'i>(value: &'a Value<'i>) -> Vec<&'a Value<'i>> {
    let (table, array) = (value.get_ref().as_table(), value.get_ref().as_array());
    table.into_iter().flat_map(|table| table.values()).chain(array.into_iter().flatten()).collect()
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
