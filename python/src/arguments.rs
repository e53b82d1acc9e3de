//! Python's values as the library's.

use std::borrow::Cow;
use std::path::PathBuf;
use std::str::FromStr;

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::de::DeserializeOwned;
use sma_cosim::input::{Replacement, Source, in_plain_words};
use sma_cosim::{Error, InvalidValue};
use toml_edit::{Array, InlineTable, Value};

use crate::error::raise;
use crate::model::Model;

/// A contiguous array of numbers.
pub type Numbers<'py> = PyReadonlyArray1<'py, f64>;

/// A file that is held in memory.
#[pyclass(frozen, module = "sma_cosim._native")]
pub struct File(pub Source);

#[pymethods]
impl File {
    #[new]
    fn new(path: PathBuf, content: &[u8]) -> Self {
        Self(Source::new(path, content))
    }

    /// A table with these headings and columns, under a title.
    #[staticmethod]
    fn table(name: &str, title: &str, columns: Vec<(String, Numbers<'_>)>) -> PyResult<Self> {
        let columns = columns.iter().map(|(heading, values)| Ok((heading.as_str(), values.as_slice()?)));
        Source::table(name, title, &columns.collect::<PyResult<Vec<_>>>()?).map(Self).map_err(raise)
    }

    /// This content, under a path that no other content has.
    #[staticmethod]
    fn unique(name: &str, content: &[u8]) -> Self {
        Self(Source::unique(name, content))
    }

    fn __getnewargs__(&self) -> (PathBuf, Cow<'_, [u8]>) {
        (self.0.path().into(), self.0.bytes().into())
    }
}

/// Keyword arguments, whose values are written as in a study.
pub struct Keywords<'a, 'py>(pub &'a Bound<'py, PyDict>);

impl Keywords<'_, '_> {
    /// Nothing, if the argument is left out or is `None`.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(key)? else { return Ok(None) };
        let invalid = |error: pythonize::PythonizeError| {
            raise(InvalidValue {
                key: key.into(),
                cause: format!("is refused: {}", in_plain_words(&error.to_string())),
            })
        };
        pythonize::depythonize(&value).map_err(invalid)
    }

    /// A name or a number, as it would be typed after a flag.
    pub fn word(&self, key: &str) -> PyResult<Option<String>> {
        self.0.get_item(key)?.filter(|value| !value.is_none()).map(|value| value.str()?.extract()).transpose()
    }

    /// What the command parses from such a word.
    pub fn parse<T: FromStr<Err: Into<Error>>>(&self, key: &str) -> PyResult<Option<T>> {
        self.word(key)?.map(|word| word.parse().map_err(raise)).transpose()
    }
}

/// Changes to a study, and the files in memory that they name.
#[derive(Default)]
pub struct Changes {
    pub replacements: Vec<Replacement>,
    pub files: Vec<Source>,
}

impl Changes {
    /// Each key is given its value, or is removed by `None`.
    pub fn of(keys: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut changes = Self::default();
        for (key, value) in keys {
            let key: String = key.extract()?;
            let change = match value.is_none() {
                true => Replacement::remove(key),
                false => Replacement::set(&key, changes.value(&key, &value)?),
            };
            changes.replacements.push(change);
        }
        Ok(changes)
    }

    /// The name by which a study refers to `file`.
    fn hold(&mut self, file: Source) -> Value {
        let name = file.path().to_string_lossy().as_ref().into();
        self.files.push(file);
        name
    }

    fn value(&mut self, key: &str, value: &Bound<'_, PyAny>) -> PyResult<Value> {
        if value.is_instance_of::<PyBool>() {
            Ok(value.is_truthy()?.into())
        } else if value.is_instance_of::<PyInt>() {
            Ok(value.extract::<i64>()?.into())
        } else if value.is_instance_of::<PyFloat>() {
            Ok(value.extract::<f64>()?.into())
        } else if value.is_instance_of::<PyString>() {
            Ok(value.extract::<String>()?.into())
        } else if let Ok(table) = value.cast::<PyDict>() {
            let given = table.iter().filter(|(_, value)| !value.is_none());
            let pairs = given.map(|(name, value)| Ok((name.extract::<String>()?, self.value(key, &value)?)));
            Ok(pairs.collect::<PyResult<InlineTable>>()?.into())
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            Ok(value.try_iter()?.map(|item| self.value(key, &item?)).collect::<PyResult<Array>>()?.into())
        } else if let Ok(file) = value.cast::<File>() {
            Ok(self.hold(file.get().0.clone()))
        } else if let Ok(model) = value.cast::<Model>() {
            Ok(self.hold(Source::unique("wire.toml", model.get().to_toml()?)))
        } else {
            Err(PyTypeError::new_err(format!("`{key}` cannot hold a value of type {}", value.get_type().name()?)))
        }
    }
}
