//! `wires.model`: an inline law, a file, or tests to calibrate.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Sources;
use super::files::{existing, matching};
use super::values::{OneOrList, Positive};
use crate::Result;
use crate::calibrate::{self, LawKind, TensileTest};
use crate::input::{Columns, Document, TestOptions, read_test};
use crate::law::Law;
use crate::units::{Length, Temperature};

const KEY: &str = "wires.model";

/// Where a study's wire law comes from.
#[derive(Debug, Clone)]
pub enum ModelSource {
    /// Its parameters, in the study itself.
    Inline(Box<Law>),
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
    pub(super) fn read(document: &Document, sources: &mut Sources) -> Result<Self> {
        match document.get(KEY)? {
            toml::Value::String(name) => {
                let file = existing(document, KEY, Path::new(&name))?;
                sources.add(&file, &[]);
                Ok(Self::File(file))
            }
            toml::Value::Table(table) if table.contains_key("kind") => Ok(Self::Inline(Box::new(document.law(KEY)?))),
            toml::Value::Table(_) => document.get::<TestsTable>(KEY)?.source(document, sources),
            _ => Err(document.error(KEY, "must be a path, a law with its `kind`, or a table of `tests`").into()),
        }
    }
}

impl TestsTable {
    fn source(self, document: &Document, sources: &mut Sources) -> Result<ModelSource> {
        let reading = TestOptions {
            diameter: self.diameter.map(|diameter| Length(diameter.0)),
            length: self.length.map(|length| Length(length.0)),
            temperature: self.temperature.map(|temperature| Temperature(temperature.0)),
            columns: self.columns,
        };
        let files = matching(document, &format!("{KEY}.tests"), self.tests.as_slice())?;
        let tests = files.iter().map(|file| read_test(file, &reading)).collect::<Result<Vec<_>>>()?;
        tests.iter().for_each(|test| sources.add(&test.file, &test.notes));
        let defaults = calibrate::Options::default();
        Ok(ModelSource::Tests(
            tests,
            calibrate::Options { law: self.law, seed: self.seed.unwrap_or(defaults.seed), ..defaults },
        ))
    }
}
