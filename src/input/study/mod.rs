//! Studies: a structure, its wires, its records and the settings, in one TOML file.

mod analysis;
mod contents;
mod files;
mod frame;
mod matrices;
mod members;
mod model;
mod records;
mod sections;
mod shear;
mod structure;
mod summary;
mod target;
mod values;
mod wires;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Document, Replacement};
use crate::analysis::{AnalysisError, Brace, Motion, NamedModel, Problem, Wires};
use crate::fmu::Mapping;
use crate::solver::StepError;
use crate::{Error, Result, search};
use analysis::AnalysisTable;
pub(crate) use contents::Contents;
pub use model::ModelSource;
use records::RecordTable;
pub use records::read_motions;
pub use summary::Summary;
use wires::WiresTable;

/// The newest study format. A study that gives none is of format 1.
const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Root {
    #[serde(default, rename = "format")]
    _format: IgnoredAny,
    #[serde(rename = "structure")]
    _structure: IgnoredAny,
    #[serde(default)]
    wires: WiresTable,
    #[serde(default)]
    records: Vec<RecordTable>,
    #[serde(default)]
    validation_records: Vec<RecordTable>,
    #[serde(default)]
    analysis: AnalysisTable,
    #[serde(default)]
    place: search::Options,
    size: Option<search::SizeOptions>,
}

/// The files that were read, and what their readers had to say.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// The study first.
    pub files: Vec<PathBuf>,
    /// What was assumed or left out, each with its file.
    pub notes: Vec<String>,
}

impl Sources {
    fn add(&mut self, file: &Path, notes: &[String]) {
        self.files.push(file.into());
        self.notes.extend(notes.iter().map(|note| format!("{}: {note}", file.display())));
    }
}

/// What a study file says, read and checked. No law has been fitted or loaded: a [`Study`](crate::Study) has that too.
pub struct StudyFile {
    /// The bare structure, with its motions.
    pub bare: Problem,
    /// Where its wire law comes from, or each of several.
    pub models: Vec<ModelSource>,
    /// Whether a law as published may be shaken, though it is not safe.
    pub as_published: bool,
    /// How to search for a layout.
    pub search: search::Options,
    /// How to size the braces, if the study says.
    pub size: Option<search::SizeOptions>,
    /// Motions that a search does not see, to score its choice on.
    pub validation: Vec<Motion>,
    /// The files behind it.
    pub sources: Sources,
    /// The study's own file.
    pub document: Document,
    /// The positions of the study's own layout.
    positions: Vec<usize>,
    wires: WiresTable,
}

impl StudyFile {
    /// Reads a study and the files that it names.
    pub fn read(path: &Path) -> Result<Self> {
        Self::of(Document::read(path)?)
    }

    /// Checks a study, and reads the files that it names.
    pub fn of(document: Document) -> Result<Self> {
        Self::with_contents(document, None)
    }

    /// As [`of`](Self::of), but it reads no file if the contents are `known`.
    pub(crate) fn with_contents(document: Document, known: Option<Contents>) -> Result<Self> {
        if document.format()?.is_some_and(|format| format != FORMAT) {
            return Err(document
                .error("format", format!("this release reads format {FORMAT}; a newer one needs a newer release"))
                .into());
        }
        let Root { wires, records, validation_records, analysis, place, size, .. } = document.get("")?;
        let read = || Contents::read(&document, &wires, [&records, &validation_records]);
        let Contents { structure, damping, motions, validation, models, sources } = known.map_or_else(read, Ok)?;
        let settings = analysis.settings(&document)?;
        let bare = Problem { structure, damping, motions, settings, wires: None, progress: None };
        let mut positions = wires.positions(bare.structure.positions.len());
        for (index, &position) in positions.iter().enumerate() {
            let located = |error| document.error(&wires.key_of(position, "positions"), error);
            if positions[..index].contains(&position) {
                return Err(located(AnalysisError::RepeatedPosition(position)).into());
            }
            bare.check_positions(&[position]).map_err(located)?;
        }
        positions.retain(|&position| !wires.leaves_empty(position));
        Ok(Self {
            bare,
            positions,
            models,
            as_published: false,
            search: place,
            size,
            validation,
            sources,
            wires,
            document,
        })
    }

    /// With the model in the file `model`, if there is one, in place of its own.
    pub fn with_model_file(mut self, model: Option<&Path>) -> Result<Self> {
        if let Some(model) = model {
            self.document = self.document.replace(&[Replacement::set(model::KEY, self.document.name_for(model))])?;
            self.models = vec![ModelSource::File(model.into())];
            self.sources.files.push(model.into());
        }
        Ok(self)
    }

    /// Whether it has braces or a law, and so is more than a bare structure.
    pub fn has_wires(&self) -> bool {
        !self.models.is_empty() || !self.positions.is_empty()
    }

    /// The names and units of the variables in someone else's FMU.
    pub fn variables(&self) -> &Mapping {
        &self.wires.variables
    }

    /// The study's wires with these laws, and its own layout of them.
    pub fn wires(&self, models: Vec<NamedModel>) -> Result<(Wires, Vec<Brace>)> {
        let wires = Wires { as_published: self.as_published, ..self.wires.wires(&self.document, models)? };
        if wires.exact_chord && self.bare.structure.grid.is_none() {
            return Err(self.document.error("wires.exact_chord", "needs nodes, which matrices do not have").into());
        }
        let braces = self.positions.iter().map(|&position| self.wires.brace(position, &wires)).collect_vec();
        for brace in &braces {
            let located = |error| self.document.error(&self.wires.key_of(brace.position, "length"), error);
            self.bare.check_layout(std::slice::from_ref(brace)).map_err(located)?;
        }
        Ok((wires, braces))
    }
}

impl Document {
    /// Names the place in this study that is behind a refusal, where there is one.
    pub fn locate(&self, error: Error) -> Error {
        let key = match &error {
            Error::Invalid(value) => return self.invalid(value.clone()).into(),
            Error::Analysis(AnalysisError::NoMotions | AnalysisError::NoSway(_)) => "records",
            Error::Analysis(AnalysisError::NoWires) => "wires",
            Error::Analysis(AnalysisError::WireTooLong { .. }) => "wires.length",
            Error::Analysis(AnalysisError::TooManySteps { .. } | AnalysisError::StepTooLong { .. }) => "analysis.step",
            Error::Step(StepError::Unstable { .. }) => "analysis.step",
            Error::Step(StepError::Prestrain) => "wires.prestrain",
            Error::Structure(_) | Error::Step(StepError::Gravity) => "structure",
            _ => return error,
        };
        self.error(key, error).into()
    }
}
