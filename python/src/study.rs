//! A study, and the jobs that take one.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sma_cosim::analysis::{Brace, Keep, NamedModel, WireModel};
use sma_cosim::design::Job;
use sma_cosim::input::Document;
use sma_cosim::input::study::{ModelSource, StudyFile};
use sma_cosim::report::Inspection;
use sma_cosim::{export, search};

use crate::arguments::{Changes, File, Keywords};
use crate::error::raise;
use crate::findings::{Findings, Fitted, Loaded, Modes, Placed, Shaken, SizedBraces};
use crate::model::{Model, export_options};
use crate::outcome::Outcome;
use crate::worker;

#[pyclass(frozen, module = "sma_cosim._native")]
pub struct Study(Arc<sma_cosim::Study>);

#[pymethods]
impl Study {
    /// The study with this `text`, or with that of the file, after `changes`.
    #[staticmethod]
    fn open(
        py: Python<'_>,
        path: PathBuf,
        text: Option<String>,
        files: Vec<PyRef<'_, File>>,
        changes: &Bound<'_, PyDict>,
        as_published: bool,
    ) -> PyResult<Self> {
        let mut changes = Changes::of(changes)?;
        changes.files.extend(files.iter().map(|file| file.0.clone()));
        worker::run(py, move |_| {
            let document = text.map_or_else(|| Document::read(&path), |text| Document::new(&path, text))?;
            let mut file = StudyFile::of(document.replace(&changes.replacements)?.holding(changes.files))?;
            file.as_published = as_published;
            Ok(Self(Arc::new(sma_cosim::Study::of(file)?)))
        })
    }

    fn replace(&self, py: Python<'_>, changes: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (study, Changes { replacements, files }) = (self.0.clone(), Changes::of(changes)?);
        worker::run(py, move |_| {
            Ok(Self(Arc::new(study.revised(study.document.replace(&replacements)?.holding(files))?)))
        })
    }

    fn path(&self) -> PathBuf {
        self.0.document.path().into()
    }

    fn text(&self) -> &str {
        self.0.document.text()
    }

    fn as_published(&self) -> bool {
        self.0.problem.wires.as_ref().is_some_and(|wires| wires.as_published)
    }

    /// The value of a key as it is written, or `None`.
    fn get<'py>(&self, py: Python<'py>, key: &str) -> PyResult<Bound<'py, PyAny>> {
        let value = self.0.document.has(key).then(|| self.0.document.get::<toml::Value>(key));
        Ok(pythonize::pythonize(py, &value.transpose().map_err(raise)?)?)
    }

    /// Those that it holds in memory.
    fn files(&self) -> Vec<File> {
        self.0.document.held().cloned().map(File).collect()
    }

    fn notes(&self) -> Vec<String> {
        self.0.sources.notes.clone()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&path)).map_err(raise)
    }

    /// What `sma inspect` says of it.
    fn inspect(&self, py: Python<'_>) -> PyResult<Outcome> {
        self.job(py, |study, _| Ok(Loaded(Inspection::study(&study.file()?))))
    }

    /// Each of its laws, with the fit if it was fitted here.
    fn models(&self) -> Vec<(Model, Option<Outcome>)> {
        let inputs = &self.0.sources.files;
        let named = self.0.problem.wires.iter().flat_map(|wires| &wires.models);
        let model = |(named, source): (&NamedModel, &ModelSource)| {
            let fit = self.0.calibrations.iter().find(|fit| Some(&fit.model) == named.model.model());
            let fit =
                fit.map(|fit| Outcome::new(Fitted { calibration: fit.clone(), notes: Vec::new() }, inputs.clone()));
            let fmu = match (&named.model, source) {
                (WireModel::Fmu(_), ModelSource::File(path)) => Some(path.clone()),
                _ => None,
            };
            (Model { wire: named.model.clone(), inputs: inputs.clone(), fmu }, fit)
        };
        named.zip(self.0.model_sources()).map(model).collect()
    }

    fn run(&self, py: Python<'_>, positions: Option<Vec<usize>>, histories: bool) -> PyResult<Outcome> {
        let (layout, keep) = (self.layout(positions)?, if histories { Keep::Histories } else { Keep::Peaks });
        self.job(py, move |study, stop| {
            let analysis = stop.watching(&study.problem).analyse_braces(&layout, keep)?;
            Ok(Shaken { study: study.clone(), layout, analysis })
        })
    }

    fn modes(&self, py: Python<'_>, count: usize) -> PyResult<Outcome> {
        self.job(py, move |study, _| Ok(Modes(study.clone(), study.problem.modes(count)?)))
    }

    fn place(&self, py: Python<'_>) -> PyResult<Outcome> {
        self.job(py, |study, stop| {
            let problem = stop.watching(&study.problem);
            Ok(Placed(study.clone(), search::place(&problem, &study.validation, &study.search, &stop.control())?))
        })
    }

    /// The sizing, with the mass for each of any `drift_limits`, and the study with its braces.
    fn size(&self, py: Python<'_>, options: &Bound<'_, PyDict>) -> PyResult<(Outcome, Self)> {
        let (study, limits) = (self.0.clone(), Keywords(options).get::<Vec<_>>("drift_limits")?.unwrap_or_default());
        worker::run(py, move |stop| {
            let (problem, options) = (stop.watching(&study.problem), study.size.clone().unwrap_or_default());
            let sizing = search::size_curve(&problem, &study.validation, &options, &limits, &stop.control());
            let sizing = sizing.map_err(|error| study.locate(error))?;
            let sized = Self(Arc::new(study.sized(&sizing)?));
            Ok((Outcome::of_study(SizedBraces(study.clone(), sizing), &study), sized))
        })
    }

    fn design(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Outcome> {
        self.job(py, move |study, stop| {
            let mut job = Job::of(study.as_ref().clone(), &folder)?;
            job.study.problem = stop.watching(&job.study.problem);
            let search = job.search(&stop.control())?;
            stop.check();
            job.finish(search)
        })
    }

    fn export(
        &self,
        py: Python<'_>,
        path: PathBuf,
        positions: Option<Vec<usize>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Outcome> {
        let (layout, options) = (self.layout(positions)?, export_options(options, &self.0.sources.files)?);
        self.job(py, move |study, _| export::export(export::Source::Study { study, layout: &layout }, &path, &options))
    }
}

impl Study {
    fn layout(&self, positions: Option<Vec<usize>>) -> PyResult<Vec<Brace>> {
        self.0.layout(positions.as_deref()).map_err(raise)
    }

    /// Runs `job`, and names the place in the study that is behind a refusal.
    fn job<F: Findings>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Arc<sma_cosim::Study>, &worker::Stop) -> sma_cosim::Result<F> + Send + 'static,
    ) -> PyResult<Outcome> {
        let study = self.0.clone();
        let findings = worker::run(py, move |stop| job(&study, stop).map_err(|error| study.locate(error)))?;
        Ok(Outcome::of_study(findings, &self.0))
    }
}
