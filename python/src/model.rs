//! A wire's law.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sma_cosim::analysis::WireModel;
use sma_cosim::calibrate::{self, TensileTest};
use sma_cosim::drive::{self, Control, Loading, Settings};
use sma_cosim::input::{Purpose, Source, TestOptions, read_test};
use sma_cosim::law::Specimen;
use sma_cosim::report::Inspection;
use sma_cosim::units::{Convection, Rate, Temperature};
use sma_cosim::{InvalidValue, Result, export, fmu, law};

use crate::arguments::{File, Keywords, Numbers};
use crate::error::raise;
use crate::findings::{Driven, Fitted, Loaded};
use crate::outcome::Outcome;
use crate::worker;

/// A law of the library, or anyone's FMU.
#[pyclass(frozen, module = "sma_cosim._native")]
pub struct Model {
    pub wire: WireModel,
    /// The files that it came from, which it is never written over.
    pub inputs: Vec<PathBuf>,
    /// The FMU that it was opened from.
    pub fmu: Option<PathBuf>,
}

/// A tensile test.
#[derive(FromPyObject)]
enum Test {
    InMemory(Py<File>),
    OnDisk(PathBuf),
}

#[pymethods]
impl Model {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        let model = Source::new("<model>", text).document().and_then(|document| document.model());
        Ok(Self { wire: model.map_err(raise)?.into(), inputs: Vec::new(), fmu: None })
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((self.to_toml()?,))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let variables = Keywords(options).get("variables")?.unwrap_or_default();
        let wire = py.detach(|| WireModel::open(&path, &variables)).map_err(raise)?;
        Ok(Self { fmu: matches!(wire, WireModel::Fmu(_)).then(|| path.clone()), wire, inputs: vec![path] })
    }

    /// The model, and its fit.
    #[staticmethod]
    fn calibrate(
        py: Python<'_>,
        tests: Vec<Test>,
        validate: Vec<Test>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Self, Outcome)> {
        let given = Keywords(options);
        let reading = TestOptions {
            diameter: given.get("diameter")?,
            length: given.get("length")?,
            temperature: given.get("temperature")?,
            columns: given.get("columns")?.unwrap_or_default(),
        };
        let options = calibrate::Options {
            law: given.parse("law")?.unwrap_or_default(),
            cycle: given.parse("cycle")?.unwrap_or_default(),
            as_published: given.get("as_published")?.unwrap_or_default(),
            seed: given.get("seed")?.unwrap_or_default(),
            hidden_units: given.get("hidden_units")?,
            start: given.get("start")?.unwrap_or_default(),
        };
        let inputs: Vec<_> = tests.iter().chain(&validate).filter_map(Test::path_on_disk).collect();
        let fitted = worker::run(py, move |_| {
            let read = |tests: &[Test]| tests.iter().map(|test| test.read(&reading)).collect::<Result<Vec<_>>>();
            let (tests, validate) = (read(&tests)?, read(&validate)?);
            let calibration = calibrate::calibrate(&tests, &options)?.validated(&validate, options.cycle)?;
            Ok(Fitted { calibration, notes: tests.iter().chain(&validate).flat_map(TensileTest::file_notes).collect() })
        })?;
        let model = Self { wire: fitted.calibration.model.clone().into(), inputs: inputs.clone(), fmu: None };
        Ok((model, Outcome::new(fitted, inputs)))
    }

    /// What `sma inspect` says of it.
    fn inspect(&self) -> PyResult<Outcome> {
        let inspection = match &self.fmu {
            Some(path) => Inspection::fmu(&fmu::describe(path).map_err(raise)?),
            None => Inspection::model(self.law()?),
        };
        Ok(Outcome::new(Loaded(inspection), self.inputs.clone()))
    }

    fn fmu(&self) -> Option<&OsStr> {
        self.fmu.as_deref().map(Path::as_os_str)
    }

    pub fn to_toml(&self) -> PyResult<String> {
        Ok(self.law()?.to_toml())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        let text = self.to_toml()?;
        sma_cosim::output::Output::claim(path, &self.inputs).and_then(|output| output.write(text)).map_err(raise)
    }

    fn drive(
        &self,
        py: Python<'_>,
        by_stress: bool,
        values: Numbers<'_>,
        time: Option<Numbers<'_>>,
        temperature: Option<Numbers<'_>>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Outcome> {
        let given = Keywords(options);
        let settings = Settings {
            rate: given.get("rate")?.map(|rate: Rate| rate.0),
            temperature: None,
            specimen: Specimen { diameter: given.get("diameter")?, length: given.get("length")? },
            convection: given.get("convection")?.map(|convection: Convection| convection.0),
            isothermal: given.get("isothermal")?.unwrap_or_default(),
        };
        let loading = Loading {
            control: if by_stress { Control::Stress } else { Control::Strain },
            time: time.as_ref().map(Numbers::as_slice).transpose()?,
            values: values.as_slice()?,
            temperature: temperature.as_ref().map(Numbers::as_slice).transpose()?,
        };
        let curve = py.detach(|| drive::drive(&self.wire, &loading, &settings)).map_err(raise)?;
        Ok(Outcome::new(Driven(curve), self.inputs.clone()))
    }

    fn export(&self, py: Python<'_>, path: PathBuf, options: &Bound<'_, PyDict>) -> PyResult<Outcome> {
        let (model, options) = (self.law()?.clone(), export_options(options, &self.inputs)?);
        let exported = worker::run(py, move |_| export::export(export::Source::Model(&model), &path, &options))?;
        Ok(Outcome::new(exported, self.inputs.clone()))
    }
}

impl Model {
    fn law(&self) -> PyResult<&law::Model> {
        let cause = "is someone else's FMU, which has no law to write".into();
        self.wire.model().ok_or_else(|| raise(InvalidValue { key: "model".into(), cause }))
    }
}

impl Test {
    fn path_on_disk(&self) -> Option<PathBuf> {
        match self {
            Self::InMemory(_) => None,
            Self::OnDisk(path) => Some(path.clone()),
        }
    }

    fn read(&self, options: &TestOptions) -> Result<TensileTest> {
        match self {
            Self::InMemory(file) => Ok(file.get().0.history(options, Purpose::Test)?.into()),
            Self::OnDisk(path) => read_test(path, options),
        }
    }
}

pub fn export_options(options: &Bound<'_, PyDict>, inputs: &[PathBuf]) -> PyResult<export::Options> {
    let given = Keywords(options);
    Ok(export::Options {
        drive: given.get("drive")?.unwrap_or_default(),
        name: given.get("name")?,
        libraries: given.get("libraries")?.unwrap_or_default(),
        ports: given.get("ports")?,
        case: given.word("case")?,
        record: given.word("record")?,
        rate: given.get("rate")?.map(|rate: Rate| rate.0),
        temperature: given.get("temperature")?.map(|kelvin: Temperature| kelvin.0),
        inputs: inputs.into(),
    })
}
