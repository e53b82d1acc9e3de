//! Any result, as Python sees it.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use sma_cosim::Study;
use sma_cosim::report::ReportFile;

use crate::error::raise;
use crate::findings::Findings;
use crate::worker;

/// A result. Nothing of it is converted until it is asked for.
#[pyclass(frozen, module = "sma_cosim._native")]
pub struct Outcome {
    findings: Arc<dyn Findings>,
    study: Option<Arc<Study>>,
    inputs: Vec<PathBuf>,
}

impl Outcome {
    pub fn new(findings: impl Findings, inputs: Vec<PathBuf>) -> Self {
        Self { findings: Arc::new(findings), study: None, inputs }
    }

    pub fn of_study(findings: impl Findings, study: &Arc<Study>) -> Self {
        Self { study: Some(study.clone()), ..Self::new(findings, study.sources.files.clone()) }
    }
}

#[pymethods]
impl Outcome {
    /// Those of its figures that are quick to convert.
    fn headline<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.findings.headline(py).transpose()
    }

    /// What the command prints as JSON.
    fn data<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.findings.data(py)
    }

    fn text(&self) -> String {
        self.findings.text()
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.findings.view().fragment()).map_err(raise)
    }

    /// Its notes, its warnings, and why the command would exit with 1.
    fn remarks(&self) -> (Vec<String>, Vec<String>, Option<String>) {
        (self.findings.notes(), self.findings.warnings(), self.findings.success().err().map(|error| error.to_string()))
    }

    /// Writes its report, which names `call` as the way to repeat it.
    fn report(&self, py: Python<'_>, path: PathBuf, call: String) -> PyResult<()> {
        let (findings, study, inputs) = (self.findings.clone(), self.study.clone(), self.inputs.clone());
        worker::run(py, move |stop| {
            let file = ReportFile::claim(&path, &inputs)?;
            file.write(&findings.report(stop)?.repeatable(&call, &inputs, study.as_deref()))
        })
    }
}
