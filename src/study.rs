//! A study that is ready to run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::{Brace, Motion, NamedModel, Problem, WireModel};
use crate::calibrate::{Calibration, calibrate};
use crate::fmu::{Mapping, WireFmu};
use crate::input::study::{Contents, ModelSource, Sources, StudyFile};
use crate::input::{Document, Kind, Replacement, Source};
use crate::output::{Output, OutputFolder};
use crate::report::Report;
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
#[derive(Clone)]
pub struct Study {
    /// What is to be shaken.
    pub problem: Problem,
    /// The study's own layout.
    pub braces: Vec<Brace>,
    /// The fit of each law that it gave tests for.
    pub calibrations: Vec<Calibration>,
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
    origin: Arc<Origin>,
}

/// What its file gave, before any law was fitted or loaded.
struct Origin {
    models: Vec<ModelSource>,
    variables: Mapping,
    sources: Sources,
}

impl Study {
    /// Reads a study, with the wire model in the file `model` or else with its own.
    pub fn open(path: &Path, model: Option<&Path>) -> Result<Self> {
        Self::of(StudyFile::read(path)?.with_model_file(model)?)
    }

    /// As [`new`](Self::new), or bare if `file` has neither braces nor a law.
    pub fn of(file: StudyFile) -> Result<Self> {
        if file.has_wires() { Self::new(file) } else { Ok(Self::bare(file)) }
    }

    /// A copy with these keys replaced. Files are read again only if the keys touch the structure, the records or the
    /// laws, and a law is fitted or loaded again only if it comes from somewhere new.
    ///
    /// ```
    /// use sma_cosim::Study;
    /// use sma_cosim::input::Replacement;
    ///
    /// let study = Study::open("examples/lab-frame/study.toml".as_ref(), None)?;
    /// let stronger = study.replace(&[Replacement::set("wires.count", 3)])?;
    /// assert_eq!(stronger.braces[0].count, 3.0);
    /// # Ok::<(), sma_cosim::Error>(())
    /// ```
    pub fn replace(&self, changes: &[Replacement]) -> Result<Self> {
        self.revised(self.document.replace(changes)?)
    }

    /// As [`replace`](Self::replace), from a changed copy of its document.
    pub fn revised(&self, document: Document) -> Result<Self> {
        let known = document.keeps(&self.document, &Contents::KEYS).then(|| self.contents());
        let mut file = StudyFile::with_contents(document, known)?;
        let Some(wires) = &self.problem.wires else { return Self::of(file) };
        file.as_published = wires.as_published;
        if file.models != self.origin.models || *file.variables() != self.origin.variables {
            return Self::of(file);
        }
        Ok(Self { calibrations: self.calibrations.clone(), ..Self::with_models(file, wires.models.clone())? })
    }

    /// What its file says. Nothing is read again.
    pub fn file(&self) -> Result<StudyFile> {
        StudyFile::with_contents(self.document.clone(), Some(self.contents()))
    }

    fn contents(&self) -> Contents {
        Contents {
            structure: self.problem.structure.clone(),
            damping: self.problem.damping,
            motions: self.problem.motions.clone(),
            validation: self.validation.clone(),
            models: self.origin.models.clone(),
            sources: self.origin.sources.clone(),
        }
    }

    /// Fits or loads each law that `file` names.
    pub fn new(file: StudyFile) -> Result<Self> {
        if file.models.is_empty() {
            return Err(file.document.error("wires.model", "is needed: give a law, a file or tests").into());
        }
        let (mut calibrations, mut models) = (Vec::new(), Vec::new());
        for (number, source) in (1..).zip(&file.models) {
            let model = match source {
                ModelSource::Inline(model) => (**model).clone().into(),
                ModelSource::File(path) => WireModel::open(path, file.variables())?,
                ModelSource::Tests(tests, options) => {
                    let calibration = calibrate(tests, options)?;
                    let model = calibration.model.clone().into();
                    calibrations.push(calibration);
                    model
                }
            };
            models.push(NamedModel { name: source.name(number), model });
        }
        Ok(Self { calibrations, ..Self::with_models(file, models)? })
    }

    /// Uses `model` in place of the law that `file` names.
    pub fn with_model(file: StudyFile, model: WireModel) -> Result<Self> {
        Self::with_models(file, vec![NamedModel { name: String::new(), model }])
    }

    fn with_models(file: StudyFile, models: Vec<NamedModel>) -> Result<Self> {
        let (wires, braces) = file.wires(models)?;
        let mut study = Self { braces, ..Self::bare(file) };
        for named in &wires.models {
            if let WireModel::Fmu(fmu) = &named.model {
                study.sources.notes.extend(fmu.warnings(true, &wires.exposure()).iter().map(ToString::to_string));
            }
        }
        study.problem.wires = Some(wires);
        Ok(study)
    }

    /// Leaves the wires out.
    pub fn bare(file: StudyFile) -> Self {
        let variables = file.variables().clone();
        let StudyFile { bare, models, search, size, validation, sources, document, .. } = file;
        let origin = Arc::new(Origin { models, variables, sources: sources.clone() });
        Self {
            problem: bare,
            braces: Vec::new(),
            calibrations: Vec::new(),
            search,
            size,
            validation,
            sources,
            document,
            origin,
        }
    }

    /// Braces of the default size in `positions`, or with none given its own layout.
    pub fn layout(&self, positions: Option<&[usize]>) -> Result<Vec<Brace>> {
        let Some(positions) = positions else { return Ok(self.braces.clone()) };
        self.problem.braces(positions).map_err(|error| self.locate(error.into()))
    }

    /// Writes a study that runs as this one does, and beside it the files that it holds in memory.
    pub fn save(&self, path: &Path) -> Result<()> {
        let output = Output::claim(path, &self.sources.files)?;
        for file in self.document.held() {
            let beside = path.with_file_name(file.path());
            OutputFolder::claim(beside.parent().unwrap_or(path), &[path])?;
            Output::claim(beside, &[path])?.write(file.bytes())?;
        }
        output.write(self.document.text_at(path)?)
    }

    /// Where each of its laws came from.
    pub fn model_sources(&self) -> &[ModelSource] {
        &self.origin.models
    }

    /// A title for a report on this `job`.
    pub fn title(&self, job: &str) -> String {
        format!("{job}: {}", self.document.path().display())
    }

    /// Names the place in the study that is behind a refusal, where there is one.
    pub fn locate(&self, error: Error) -> Error {
        self.document.locate(error)
    }
}

impl WireModel {
    /// Reads a model file, or loads an FMU whose `variables` have these names and units.
    pub fn open(path: &Path, variables: &Mapping) -> Result<Self> {
        let source = Source::read(path)?;
        Ok(match source.kind()? {
            Kind::Fmu => Self::Fmu(Arc::new(WireFmu::open(path, variables)?)),
            _ => source.document()?.model()?.into(),
        })
    }
}

impl Report {
    /// Ends the report with what is needed to repeat it: the `command`, its `files`, and any study with its notes.
    pub fn repeatable(self, command: &str, files: &[PathBuf], study: Option<&Study>) -> Self {
        self.inputs(command, files, study.map(|study| study.document.text()))
            .notes(study.iter().flat_map(|study| &study.sources.notes))
    }
}
