//! A study that is ready to run.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::{Brace, Motion, Problem, WireModel};
use crate::calibrate::{Calibration, calibrate};
use crate::fmu::WireFmu;
use crate::input::study::{ModelSource, Sources, StudyFile};
use crate::input::{Document, Kind, identify, read_model};
use crate::law::Model;
use crate::{Error, Result, search};

/// A study with its wire law fitted or loaded.
///
/// ```
/// use sma_cosim::Study;
/// use sma_cosim::analysis::Keep;
///
/// let study = Study::open("examples/lab-frame/study.toml".as_ref(), None)?;
/// let bare = study.problem.analyse(&[], Keep::Peaks)?;
/// let braced = study.problem.analyse_braces(&study.braces, Keep::Peaks)?;
/// assert!(braced.mean.objective_m < 0.6 * bare.mean.objective_m);
/// # Ok::<(), sma_cosim::Error>(())
/// ```
pub struct Study {
    /// What is to be shaken.
    pub problem: Problem,
    /// The study's own layout.
    pub braces: Vec<Brace>,
    /// The fit of its law, if it gave tests.
    pub calibration: Option<Calibration>,
    /// How to search for a layout.
    pub search: search::Options,
    /// Motions that a search does not see, to score its choice on.
    pub validation: Vec<Motion>,
    /// The files behind it.
    pub sources: Sources,
    /// The study's own file.
    pub document: Document,
}

impl Study {
    /// Reads a study, with the wire model in the file `model` or else with its own.
    pub fn open(path: &Path, model: Option<&Path>) -> Result<Self> {
        let mut file = StudyFile::read(path)?;
        if let Some(model) = model {
            file.model = Some(ModelSource::File(model.into()));
            file.sources.files.push(model.into());
        }
        if file.has_wires() { Self::new(file) } else { Ok(Self::bare(file)) }
    }

    /// Fits or loads the law that `file` names.
    pub fn new(file: StudyFile) -> Result<Self> {
        let mut calibration = None;
        let model = match &file.model {
            None => return Err(file.document.error("wires.model", "is needed: give a law, a file or tests").into()),
            Some(ModelSource::Inline(law)) => Model::from(*law.clone()).into(),
            Some(ModelSource::File(path)) if identify(path)? == Kind::Fmu => {
                WireModel::Fmu(Arc::new(WireFmu::open(path, file.variables())?))
            }
            Some(ModelSource::File(path)) => read_model(path)?.into(),
            Some(ModelSource::Tests(tests, options)) => {
                calibration.insert(calibrate(tests, options)?).model.clone().into()
            }
        };
        Ok(Self { calibration, ..Self::with_model(file, model)? })
    }

    /// Uses `model` in place of the law that `file` names.
    pub fn with_model(file: StudyFile, model: WireModel) -> Result<Self> {
        let (wires, braces) = file.wires(model)?;
        let mut study = Self { braces, ..Self::bare(file) };
        if let WireModel::Fmu(fmu) = &wires.model {
            let warnings = fmu.warnings(true, wires.rate.is_some(), wires.temperature.is_some());
            study.sources.notes.extend(warnings.iter().map(ToString::to_string));
        }
        study.problem.wires = Some(wires);
        Ok(study)
    }

    /// Leaves the wires out.
    pub fn bare(file: StudyFile) -> Self {
        let StudyFile { bare, search, validation, sources, document, .. } = file;
        Self { problem: bare, braces: Vec::new(), calibration: None, search, validation, sources, document }
    }

    /// Names the place in the study that is behind a refusal, where there is one.
    pub fn locate(&self, error: Error) -> Error {
        self.document.locate(error)
    }
}
