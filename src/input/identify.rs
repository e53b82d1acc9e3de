//! Telling what a file is from its content.

use std::io::Cursor;
use std::path::Path;

use super::table::{Role, Table};
use super::{Source, matrix, record};
use crate::{InputError, Result};

/// The rows that are read to find a table's headings.
const HEAD_ROWS: usize = 500;

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A ground motion.
    Record,
    /// A tensile test, or a history to drive a law with.
    Test,
    /// A wire model.
    Model,
    /// A study.
    Study,
    /// A functional mock-up unit.
    Fmu,
    /// A matrix in the Matrix Market format.
    Matrix,
}

/// Tells what a file holds, by its content. The file may still have mistakes.
pub fn identify(path: &Path) -> Result<Kind> {
    Ok(Source::read(path)?.kind()?)
}

impl Source {
    /// What the content is: see [`identify`].
    pub fn kind(&self) -> Result<Kind, InputError> {
        if self.is_zip() {
            let archive = zip::ZipArchive::new(Cursor::new(&self.bytes));
            let archive = archive.map_err(|error| self.error(format!("a damaged workbook or FMU: {error}")))?;
            if archive.index_for_name("modelDescription.xml").is_some() {
                return Ok(Kind::Fmu);
            }
            // The reader of tests says what is wrong with a workbook, and can be told its sheet.
            return Ok(Table::read(self, None, HEAD_ROWS).map_or(Kind::Test, |table| kind_of_table(&table)));
        }
        let text = self.text()?;
        if matrix::is_matrix(&text) {
            return Ok(Kind::Matrix);
        }
        if record::is_from_an_archive(&text) {
            return Ok(Kind::Record);
        }
        match kind_of_document(&text) {
            Some(kind) => Ok(kind),
            None if self.path.extension().is_some_and(|extension| extension == "toml") => Ok(Kind::Study),
            None => Ok(kind_of_table(&Table::from_text(self, &text, HEAD_ROWS)?)),
        }
    }
}

/// Judges by the tables that the lines open, so that a file with a mistake in its TOML is still known.
fn kind_of_document(text: &str) -> Option<Kind> {
    let opens = |tables: &[&str]| {
        text.lines().take(HEAD_ROWS).any(|line| {
            let name = line.trim_start_matches([' ', '\t', '[']);
            let follows = |table: &&str| name.strip_prefix(*table).map(str::trim_start);
            tables.iter().filter_map(follows).any(|rest| rest.starts_with([']', '.']) || rest.starts_with("= {"))
        })
    };
    if opens(&["structure", "wires", "records", "analysis"]) {
        Some(Kind::Study)
    } else {
        opens(&["law"]).then_some(Kind::Model)
    }
}

fn kind_of_table(table: &Table) -> Kind {
    let is_named = |role: Role| table.columns(role).any(|column| table.labels[column].text.len() > 1);
    let is_test = [Role::Strain, Role::Stress, Role::Force, Role::Elongation].into_iter().any(is_named);
    if is_test && !table.has(Role::Acceleration) { Kind::Test } else { Kind::Record }
}
