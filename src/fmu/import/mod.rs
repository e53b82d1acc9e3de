//! Any FMI 2.0 co-simulation FMU as a wire.

mod archive;
mod binding;
mod component;
mod describe;
mod error;
mod log;
mod mapping;
mod pool;
mod quirks;
mod wire;

use std::path::Path;
use std::sync::Arc;

use archive::Archive;
pub use archive::UNPACKED_LIMIT;
use binding::{Binding, Mapped};
pub(crate) use component::divert_stdout;
pub use describe::{Description, VariableDescription, describe};
pub use error::{CallError, ImportError, ImportWarning};
pub(crate) use log::distinct_warnings;
pub use mapping::{Mapping, Parameter, Target};
use pool::Loaded;
use quirks::Quirks;
pub use wire::FmuWire;

use super::xml::{Capabilities, ModelDescription};
use super::{Drive, PLATFORM, is_identifier, library_path};
use crate::law::{Exposure, Model, Specimen, Wire};
use crate::units::Length;
use crate::{InputError, Result};

/// A loaded FMU, from which wires are made. Opening one runs its code, with the rights of this process.
#[derive(Clone)]
pub struct WireFmu {
    loaded: Arc<Loaded>,
    quirks: Quirks,
}

impl WireFmu {
    /// Checks the FMU at `path` against `mapping`, unpacks it into a temporary folder, and loads its library.
    pub fn open(path: impl AsRef<Path>, mapping: &Mapping) -> Result<Self> {
        let path = path.as_ref();
        let mut archive = Archive::open(path)?;
        let description = archive.description()?;
        let (mut capabilities, library) = co_simulation(&archive, &description)?;
        let model = archive.model(&description)?;
        let binding = Binding::new(&description, mapping).map_err(|cause| {
            archive.error(cause).help("name the FMU's variables under [wires.variables]; `sma inspect` lists them")
        })?;
        let declared = Some(description.default_experiment.step).filter(|step| *step > 0.0 && step.is_finite());
        let fixed_step = mapping.step.map(|step| step.0).or(declared.filter(|_| !capabilities.variable_steps));
        capabilities.variable_steps &= fixed_step.is_none();
        let loaded = Loaded::new(archive, &library, &description, capabilities, fixed_step, binding, model)?;
        let mut fmu = Self { loaded: Arc::new(loaded), quirks: Quirks::default() };
        fmu.quirks = Quirks::of(&fmu.loaded, &super::starting_wire(&fmu.specimen()));
        Ok(fmu)
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.loaded.path
    }

    /// Whether a step can be tried more than once, as the FMU declares and a test bears out.
    /// If not, each [`trial`](crate::law::Spring::trial) must be committed.
    pub fn rolls_back(&self) -> bool {
        self.quirks.rolls_back
    }

    /// Whether its answers come a step late, and it cannot roll back to look ahead.
    pub(crate) fn lags(&self) -> bool {
        self.quirks.lags()
    }

    /// The model inside, if this package exported the FMU.
    pub fn model(&self) -> Option<&Model> {
        self.loaded.model.as_ref()
    }

    /// Whether it is one of this package's, with a law that has a slope and a library that knows heat.
    pub(crate) fn heats(&self) -> bool {
        self.loaded.binding.wire_temperature.is_some()
            && self.takes_any_step()
            && self.model().is_some_and(|model| model.law.heat().slope.is_some())
    }

    /// The warnings for a caller who gives the wire this `exposure`, and perhaps a `size`.
    pub fn warnings(&self, size: bool, exposure: &Exposure) -> Vec<ImportWarning> {
        let (binding, path) = (&self.loaded.binding, || self.loaded.path.clone());
        // A damper has no diameter.
        let size = size && binding.tension_only != Some(false);
        let settings = [
            ("diameter", size && !binding.is_stress, binding.diameter),
            ("length", size && !binding.is_strain, binding.length),
            ("rate", exposure.rate.is_some(), binding.rate),
            ("temperature", exposure.temperature.is_some(), binding.temperature),
            ("convection", exposure.convection.is_some(), binding.convection),
            (
                "self-heating",
                !exposure.self_heating || self.model().is_some_and(|model| model.format == 1),
                binding.self_heating,
            ),
        ];
        let ignored = settings.into_iter().filter(|(_, given, variable)| *given && variable.is_none());
        let is_faulty = self.loaded.capabilities.rolls_back && !self.rolls_back();
        (ignored.map(|(setting, ..)| ImportWarning::NoVariable { path: path(), setting }))
            .chain(is_faulty.then(|| ImportWarning::FaultyRollback { path: path() }))
            .chain(self.lags().then(|| ImportWarning::Late { path: path() }))
            .collect()
    }

    /// A wire that has never been stretched. A `rate` or `temperature` that is not given stays the FMU's own.
    ///
    /// Step it on the thread that made it: each thread gets a copy of a foreign library, which may not be thread-safe.
    pub fn instantiate(&self, wire: &Wire, rate: Option<f64>, temperature: Option<f64>) -> Result<FmuWire> {
        self.instantiate_in(wire, &Exposure { rate, temperature, ..Exposure::default() })
    }

    /// The same under any `exposure`. The diameter is that of `wire`.
    pub fn instantiate_in(&self, wire: &Wire, exposure: &Exposure) -> Result<FmuWire> {
        if self.loaded.binding.drive == Drive::Force {
            let error = self.loaded.input_error("it takes a force, and a structure prescribes its wires' elongations");
            return Err(error.help("export it again, driven by elongation").into());
        }
        FmuWire::new(self.loaded.clone(), self.quirks, wire, exposure, None)
    }

    /// Whether its steps may differ in length.
    pub fn takes_any_step(&self) -> bool {
        self.loaded.capabilities.variable_steps
    }

    /// The one step that it takes, where its description or the mapping gives that.
    pub fn fixed_step(&self) -> Option<f64> {
        self.loaded.fixed_step
    }

    /// Which of elongation and force is the FMU's input.
    pub fn drive(&self) -> Drive {
        self.loaded.binding.drive
    }

    /// The size of the FMU's wire, as far as it says.
    pub fn specimen(&self) -> Specimen {
        let start = |variable: Option<Mapped>| variable?.start.filter(|&size| size > 0.0).map(Length);
        let declared =
            || Specimen { diameter: start(self.loaded.binding.diameter), length: start(self.loaded.binding.length) };
        // This package's FMUs declare a default size where the specimen's is not known.
        self.model().map_or_else(declared, |model| model.specimen.clone())
    }

    /// One wire for a tensile test, of the size `given` or else the FMU's own.
    pub(crate) fn test_wire(&self, given: &Specimen) -> Result<Wire, InputError> {
        let (binding, own) = (&self.loaded.binding, self.specimen());
        // Any length will do for this package's FMUs, and for one that deals in strain or stress.
        let size = |name: &str, size: Option<Length>, cancels: bool| {
            let missing = || self.loaded.input_error(format_args!("it does not say its wire's {name}"));
            let size = size.map(|size| size.0).or((cancels || self.model().is_some()).then_some(1.0));
            size.ok_or_else(|| missing().help_setting("give", name, ""))
        };
        let usual = self.model().map(|_| Length(Model::USUAL_DIAMETER));
        let diameter = size("diameter", given.diameter.or(own.diameter).or(usual), binding.is_stress)?;
        let length = size("length", given.length.or(own.length), binding.is_strain)?;
        Ok(Wire { diameter, length, count: 1.0, prestrain: 0.0 })
    }

    /// As [`instantiate`](Self::instantiate), for either drive, and starting at the input `first`.
    pub(crate) fn load(&self, wire: &Wire, exposure: &Exposure, first: f64) -> Result<FmuWire> {
        FmuWire::new(self.loaded.clone(), self.quirks, wire, exposure, Some(first))
    }
}

impl std::fmt::Debug for WireFmu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WireFmu").field(&self.loaded.path).finish()
    }
}

/// What the FMU's co-simulation can do, and where its library for this platform lies.
fn co_simulation(archive: &Archive, description: &ModelDescription) -> Result<(Capabilities, String), InputError> {
    let Some(capabilities) = description.co_simulation.clone() else {
        let error = archive.error("it offers the model-exchange interface only, and a wire needs co-simulation");
        return Err(error.help("export it again for co-simulation"));
    };
    if !is_identifier(&capabilities.identifier) {
        return Err(archive.error(format_args!("its model identifier {:?} is not a C name", capabilities.identifier)));
    }
    // Many tools call an Arm library `linux64` or `darwin64`.
    let [library, by_width] =
        [PLATFORM, env!("FMI_PLATFORM_BY_WIDTH")].map(|platform| library_path(platform, &capabilities.identifier));
    if let Some(found) = [&library, &by_width].into_iter().find(|path| archive.holds(path)) {
        return Ok((capabilities, found.clone()));
    }
    let platforms = archive.platforms();
    let cause = match &platforms[..] {
        [] => format!("it has no library for any platform, and this one is {PLATFORM}"),
        _ if platforms.iter().any(|platform| platform == PLATFORM) => format!("it has no {library}"),
        _ => format!("it is for the platform {}, and this one is {PLATFORM}", platforms.join(" or ")),
    };
    Err(archive.error(cause).help(format_args!("export it again with a library for {PLATFORM}")))
}
