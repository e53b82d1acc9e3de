//! Studies: a structure, its wires, its records and the settings, in one TOML file.

mod analysis;
mod files;
mod frame;
mod matrices;
mod model;
mod records;
mod sections;
mod shear;
mod structure;
mod summary;
mod values;
mod wires;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Document;
use crate::master::{AnalysisError, Motion, Problem, WireModel};
use crate::solver::StepError;
use crate::{Error, InvalidValue, Result, search};
use analysis::AnalysisTable;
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
}

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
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

/// A study, read and checked.
///
/// ```
/// use sma_cosim::input::study::Study;
/// use sma_cosim::master::Keep;
///
/// let study = Study::open("examples/lab-frame/study.toml".as_ref(), None)?;
/// let bare = study.problem.analyse(&[], Keep::Peaks)?;
/// let braced = study.problem.analyse(&study.positions, Keep::Peaks)?;
/// assert!(braced.mean.objective_m < 0.6 * bare.mean.objective_m);
/// # Ok::<(), sma_cosim::Error>(())
/// ```
pub struct Study {
    /// What is to be shaken. It has wires once a model is [fitted](Self::fit).
    pub problem: Problem,
    /// The study's own layout.
    pub positions: Vec<usize>,
    /// Where its wire law comes from.
    pub model: Option<ModelSource>,
    /// How to search for a layout.
    pub search: search::Options,
    /// Motions that a search does not see, to score its choice on.
    pub validation: Vec<Motion>,
    /// The files behind it.
    pub sources: Sources,
    wires: WiresTable,
    document: Document,
}

impl Study {
    /// Reads a study and the files that it names. It fits no law, and runs no FMU.
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        if document.get::<Version>("")?.format.is_some_and(|format| format != FORMAT) {
            return Err(document
                .error("format", format!("this release reads format {FORMAT}; a newer one needs a newer release"))
                .into());
        }
        let Root { wires, records, validation_records, analysis, place, .. } = document.get("")?;
        let built = structure::read(&document, &wires.between)?;
        let mut sources = Sources { files: [vec![path.into()], built.files].concat(), notes: Vec::new() };
        let count = built.structure.braces.len();
        let problem = Problem {
            settings: analysis.settings(&document, built.yield_stress)?,
            motions: records::read(&document, "records", &records, &mut sources)?,
            structure: built.structure,
            damping: built.damping,
            wires: None,
        };
        let positions: Vec<_> =
            wires.positions.iter().copied().chain(count + 1 - wires.between.len()..=count).collect();
        problem.check_positions(&positions).map_err(|error| document.error("wires.positions", error))?;
        Ok(Self {
            problem,
            positions,
            model: wires.model.map(|_| ModelSource::read(&document, &mut sources)).transpose()?,
            search: place,
            validation: records::read(&document, "validation_records", &validation_records, &mut sources)?,
            sources,
            wires,
            document,
        })
    }

    /// Reads a study, and fits it with the wire model in the file `model`, or else with its own.
    pub fn open(path: &Path, model: Option<&Path>) -> Result<Self> {
        let mut study = Self::read(path)?;
        if let Some(file) = model {
            study.model = Some(ModelSource::File(file.into()));
            study.sources.add(file, &[]);
        }
        if study.model.is_some() || !study.positions.is_empty() {
            study.fit(study.wire_model()?)?;
        }
        Ok(study)
    }

    /// The study's wire model, read or calibrated.
    pub fn wire_model(&self) -> Result<WireModel> {
        let missing = || self.document.error("wires.model", "is needed: give a law, a file or tests");
        self.model.as_ref().ok_or_else(missing)?.load(&self.wires.variables)
    }

    /// Gives the problem its wires, with this law.
    pub fn fit(&mut self, model: WireModel) -> Result<()> {
        let wires = self.wires.wires(&self.document, model)?;
        if wires.exact_chord && self.problem.structure.grid.is_none() {
            return Err(self.document.error("wires.exact_chord", "needs nodes, which matrices do not have").into());
        }
        if let WireModel::Fmu(fmu) = &wires.model {
            self.sources.notes.extend(
                fmu.warnings(true, wires.rate.is_some(), wires.temperature.is_some()).iter().map(ToString::to_string),
            );
        }
        self.problem.wires = Some(wires);
        self.problem.check_layout(&self.problem.braces(&self.positions)?).map_err(|error| self.locate(error.into()))
    }

    /// The study's file.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Names the place in the study that is behind an analysis's refusal, where there is one.
    pub fn locate(&self, error: Error) -> Error {
        let key = match &error {
            Error::Invalid(InvalidValue { key, cause }) => return self.document.error(key, cause).into(),
            Error::Analysis(AnalysisError::NoMotions | AnalysisError::NoSway(_)) => "records",
            Error::Analysis(AnalysisError::NoWires) => "wires",
            Error::Analysis(AnalysisError::WireTooLong { .. }) => "wires.length",
            Error::Analysis(AnalysisError::TooManySteps { .. } | AnalysisError::StepTooLong { .. }) => "analysis.step",
            Error::Step(StepError::Unstable { .. }) => "analysis.step",
            Error::Step(StepError::Prestrain) => "wires.prestrain",
            Error::Structure(_) => "structure",
            _ => return error,
        };
        self.document.error(key, error).into()
    }
}
