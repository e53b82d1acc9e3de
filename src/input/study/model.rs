//! `wires.model`: an inline law, a file, or tests to calibrate; or a list of those.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Sources;
use super::files::{content, existing, held, matching};
use super::values::{OneOrList, Positive};
use crate::Result;
use crate::calibrate::{self, LawKind, TensileTest};
use crate::input::{Columns, Document, Purpose, TestOptions};
use crate::law::Model;
use crate::units::{Length, Temperature};

pub(super) const KEY: &str = "wires.model";

/// Where a study's wire law comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum ModelSource {
    /// Its parameters, in the study itself or in a file that it holds in memory.
    Inline(Box<Model>),
    /// A model file or an FMU.
    File(PathBuf),
    /// Tensile tests, and how to fit them.
    Tests(Vec<TensileTest>, calibrate::Options),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TestsTable {
    tests: OneOrList<PathBuf>,
    #[serde(default)]
    law: LawKind,
    seed: Option<u64>,
    diameter: Option<Positive<Length>>,
    length: Option<Positive<Length>>,
    temperature: Option<Positive<Temperature>>,
    #[serde(default)]
    columns: Columns,
}

impl ModelSource {
    /// At least one.
    pub(super) fn read_all(document: &Document, sources: &mut Sources) -> Result<Vec<Self>> {
        match document.get(KEY)? {
            toml::Value::Array(items) if items.is_empty() => {
                Err(document.error(KEY, "needs at least one model").into())
            }
            toml::Value::Array(items) => {
                (0..items.len()).map(|index| Self::read(document, &format!("{KEY}.{index}"), sources)).collect()
            }
            _ => Ok(vec![Self::read(document, KEY, sources)?]),
        }
    }

    /// What results call the model with this `number` in its list.
    pub(crate) fn name(&self, number: usize) -> String {
        match self {
            Self::File(path) => format!("model {number}, {}", path.file_name().unwrap_or_default().display()),
            _ => format!("model {number}"),
        }
    }

    fn read(document: &Document, key: &str, sources: &mut Sources) -> Result<Self> {
        match document.get(key)? {
            toml::Value::String(name) => {
                let file = existing(document, key, Path::new(&name))?;
                sources.add(&file, &[]);
                match held(document, &file) {
                    Some(model) => Ok(Self::Inline(Box::new(model.document()?.model()?))),
                    None => Ok(Self::File(file)),
                }
            }
            toml::Value::Table(table) if table.contains_key("kind") => {
                Ok(Self::Inline(Box::new(document.law(key)?.into())))
            }
            toml::Value::Table(_) => document.get::<TestsTable>(key)?.source(document, key, sources),
            _ => Err(document.error(key, "must be a path, a law with its `kind`, or a table of `tests`").into()),
        }
    }
}

impl TestsTable {
    fn source(self, document: &Document, key: &str, sources: &mut Sources) -> Result<ModelSource> {
        let reading = TestOptions {
            diameter: self.diameter.map(|diameter| Length(diameter.0)),
            length: self.length.map(|length| Length(length.0)),
            temperature: self.temperature.map(|temperature| Temperature(temperature.0)),
            columns: self.columns,
        };
        let files = matching(document, &format!("{key}.tests"), self.tests.as_slice())?;
        let read = |file: &PathBuf| Ok(content(document, file)?.history(&reading, Purpose::Test)?.into());
        let tests = files.iter().map(read).collect::<Result<Vec<TensileTest>>>()?;
        tests.iter().for_each(|test| sources.add(&test.file, &test.notes));
        let defaults = calibrate::Options::default();
        Ok(ModelSource::Tests(
            tests,
            calibrate::Options { law: self.law, seed: self.seed.unwrap_or(defaults.seed), ..defaults },
        ))
    }
}
