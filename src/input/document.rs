//! A TOML file whose mistakes are reported with their place.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::InputError;

/// A TOML file. Keys are dotted paths, with numbers for the items of arrays: `records.0.file`.
#[derive(Debug, Clone)]
pub struct Document {
    path: PathBuf,
    text: String,
}

impl Document {
    /// Reads the file.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let text = std::fs::read_to_string(path).map_err(|error| InputError::new(path, error))?;
        Ok(Self { path: path.into(), text })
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
        T::deserialize(ValueDeserializer::from(value)).map_err(|error| self.error_in(error.span(), error.message()))
    }

    /// A mistake in the value at `key`.
    pub fn error(&self, key: &str, cause: impl Display) -> InputError {
        let span = self.nearest(key).ok().map(|(value, _)| value.span());
        self.error_in(span, format!("`{key}`: {cause}"))
    }

    /// The value at `key` and true, or its nearest ancestor and false.
    fn nearest(&self, key: &str) -> Result<(Spanned<DeValue<'_>>, bool), InputError> {
        let root = DeTable::parse(&self.text).map_err(|error| self.error_in(error.span(), error.message()))?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let mut value = &root;
        for part in key.split('.').filter(|part| !part.is_empty()) {
            let inner = value.get_ref();
            match part.parse::<usize>().map_or_else(|_| inner.get(part), |index| inner.get(index)) {
                Some(child) => value = child,
                None => return Ok((value.clone(), false)),
            }
        }
        Ok((value.clone(), true))
    }

    fn error_in(&self, span: Option<Range<usize>>, cause: impl Display) -> InputError {
        let error = InputError::new(&self.path, cause);
        let Some(before) = span.and_then(|span| self.text.get(..span.start)) else { return error };
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        error.at(format!("line {}, column {column}", before.matches('\n').count() + 1))
    }
}
