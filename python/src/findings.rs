//! What each job finds, and the library's ways to show it.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use sma_cosim::analysis::{Analysis, Brace, Comparison, History};
use sma_cosim::calibrate::Calibration;
use sma_cosim::design::Design;
use sma_cosim::drive::Curve;
use sma_cosim::export::Exported;
use sma_cosim::report::{self, Inspection, Report, fit, text};
use sma_cosim::search::{Placement, Sizing};
use sma_cosim::structure::Mode;
use sma_cosim::{Result, Study};

use crate::worker::Stop;

type Data<'py> = PyResult<Bound<'py, PyAny>>;

pub trait Findings: Send + Sync + 'static {
    /// The command's JSON, with any arrays that the command writes to a file.
    fn data<'py>(&self, py: Python<'py>) -> Data<'py>;

    /// The part of a large `data` that a loop over studies usually wants.
    fn headline<'py>(&self, _: Python<'py>) -> Option<Data<'py>> {
        None
    }

    /// What the command prints.
    fn text(&self) -> String;

    /// Its tables and plots, with no further analysis.
    fn view(&self) -> Report;

    /// What the command's `--report` gives.
    fn report(&self, _: &Stop) -> Result<Report> {
        Ok(self.view())
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    fn success(&self) -> Result<()> {
        Ok(())
    }
}

fn texts(warnings: &[impl ToString]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}

pub struct Fitted {
    pub calibration: Calibration,
    /// Those of reading the tests.
    pub notes: Vec<String>,
}

impl Findings for Fitted {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        Ok(pythonize(py, &fit::json(&self.calibration))?)
    }

    fn text(&self) -> String {
        text::calibration(&self.calibration) + &fit::summary(&self.calibration.model)
    }

    fn view(&self) -> Report {
        Report::new("Calibration").calibration(std::slice::from_ref(&self.calibration)).notes(&self.notes)
    }

    fn notes(&self) -> Vec<String> {
        self.notes.iter().cloned().chain(self.calibration.notes()).collect()
    }

    fn warnings(&self) -> Vec<String> {
        texts(&self.calibration.warnings)
    }
}

/// What a model or a study was read as.
pub struct Loaded(pub Inspection);

impl Findings for Loaded {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        Ok(pythonize(py, &self.0)?)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn view(&self) -> Report {
        Report::new("As read").inspection(&self.0)
    }
}

pub struct Driven(pub Curve);

impl Findings for Driven {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        let data = pythonize(py, &self.0.summary())?;
        data.cast::<PyDict>()?.update(self.columns(py)?.cast::<PyDict>()?.as_mapping())?;
        Ok(data)
    }

    fn headline<'py>(&self, py: Python<'py>) -> Option<Data<'py>> {
        Some(self.columns(py))
    }

    fn text(&self) -> String {
        text::curve(&self.0)
    }

    fn view(&self) -> Report {
        Report::new("One wire").curve(&self.0)
    }

    fn warnings(&self) -> Vec<String> {
        texts(&self.0.warnings)
    }
}

impl Driven {
    fn columns<'py>(&self, py: Python<'py>) -> Data<'py> {
        let (Curve { time, strain, stress, temperature, .. }, data) = (&self.0, PyDict::new(py));
        for (name, values) in
            [("time_s", time), ("strain", strain), ("stress_pa", stress), ("wire_temperature_k", temperature)]
        {
            data.set_item(name, (!values.is_empty()).then(|| PyArray1::from_slice(py, values)))?;
        }
        Ok(data.into_any())
    }
}

impl Findings for Exported {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        Ok(pythonize(py, self)?)
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn view(&self) -> Report {
        Report::new("Export").text(self.to_string())
    }

    fn warnings(&self) -> Vec<String> {
        texts(&self.warnings)
    }
}

pub struct Shaken {
    pub study: Arc<Study>,
    pub layout: Vec<Brace>,
    pub analysis: Analysis,
}

impl Findings for Shaken {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        let data = pythonize(py, &self.analysis)?;
        for (record, response) in data.get_item("records")?.try_iter()?.zip(&self.analysis.records) {
            if let Some(history) = &response.history {
                record?.set_item("history", arrays(py, history)?)?;
            }
        }
        Ok(data)
    }

    fn headline<'py>(&self, py: Python<'py>) -> Option<Data<'py>> {
        Some(pythonize(py, &self.analysis.mean).map_err(Into::into))
    }

    fn text(&self) -> String {
        text::run(&self.analysis)
    }

    fn view(&self) -> Report {
        Report::new(self.study.title("Response")).response(&self.analysis)
    }

    fn report(&self, stop: &Stop) -> Result<Report> {
        let problem = stop.watching(&self.study.problem);
        let comparison = Comparison::run(&problem, &self.layout).map_err(|error| self.study.locate(error))?;
        Ok(Report::new(self.study.title("Response")).comparison(&problem, &comparison))
    }

    fn warnings(&self) -> Vec<String> {
        texts(&self.analysis.warnings)
    }

    fn success(&self) -> Result<()> {
        self.analysis.status.success()
    }
}

/// Each quantity with a row for each axis, storey or brace, and a column for each time.
fn arrays<'py>(py: Python<'py>, history: &History) -> Data<'py> {
    let data = PyDict::new(py);
    data.set_item("time_s", PyArray1::from_slice(py, &history.time))?;
    let quantities = [
        ("ground_m_s2", &history.ground),
        ("base_shear_n", &history.base_shears),
        ("drift_m", &history.drifts),
        ("acceleration_m_s2", &history.accelerations),
        ("strain", &history.strains),
        ("force_n", &history.forces),
        ("temperature_k", &history.temperatures),
    ];
    for (name, rows) in quantities {
        data.set_item(name, PyArray2::from_vec2(py, rows)?)?;
    }
    let energies: Vec<_> = history.energies.iter().map(|energy| energy.parts()).collect();
    for (index, name) in sma_cosim::analysis::Energy::PARTS.into_iter().enumerate() {
        data.set_item(name, PyArray1::from_iter(py, energies.iter().map(|parts| parts[index])))?;
    }
    Ok(data.into_any())
}

pub struct Modes(pub Arc<Study>, pub Vec<Mode>);

impl Findings for Modes {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        Ok(pythonize(py, &std::collections::HashMap::from([("modes", &self.1)]))?)
    }

    fn text(&self) -> String {
        text::modes(&self.1)
    }

    fn view(&self) -> Report {
        Report::new(self.0.title("Modes")).modes(&self.1)
    }
}

pub struct Placed(pub Arc<Study>, pub Placement);

impl Findings for Placed {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        let data = pythonize(py, &self.1)?;
        data.set_item("chosen", pythonize(py, &self.1.chosen())?)?;
        Ok(data)
    }

    fn text(&self) -> String {
        report::search::text(&self.1)
    }

    fn view(&self) -> Report {
        Report::new(self.0.title("Placement")).search(&self.1)
    }

    fn report(&self, stop: &Stop) -> Result<Report> {
        Report::searched(self.0.title("Placement"), &stop.watching(&self.0.problem), &self.1.clone().into())
    }

    fn warnings(&self) -> Vec<String> {
        report::search::warnings(&self.1)
    }

    fn success(&self) -> Result<()> {
        self.1.success()
    }
}

pub struct SizedBraces(pub Arc<Study>, pub Sizing);

impl Findings for SizedBraces {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        Ok(pythonize(py, &self.1)?)
    }

    fn text(&self) -> String {
        report::sizing::text(&self.1, Some(&self.0.problem.structure))
    }

    fn view(&self) -> Report {
        Report::new(self.0.title("Sizing")).sizing(&self.1)
    }

    fn report(&self, stop: &Stop) -> Result<Report> {
        Report::searched(self.0.title("Sizing"), &stop.watching(&self.0.problem), &self.1.clone().into())
    }

    fn warnings(&self) -> Vec<String> {
        texts(&self.1.warnings)
    }

    fn success(&self) -> Result<()> {
        self.1.success()
    }
}

impl Findings for Design {
    fn data<'py>(&self, py: Python<'py>) -> Data<'py> {
        Ok(pythonize(py, &self.summary())?)
    }

    fn text(&self) -> String {
        Design::text(self)
    }

    fn view(&self) -> Report {
        Design::report(self, self.study.title("Design"))
    }

    fn warnings(&self) -> Vec<String> {
        Design::warnings(self)
    }

    fn success(&self) -> Result<()> {
        Design::success(self)
    }
}
