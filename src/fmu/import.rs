//! Any FMI 2.0 co-simulation FMU as a wire.

use std::ffi::CString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tempfile::TempDir;

use super::archive::{Archive, is_identifier, library_path};
use super::binding::{Binding, Port, Value};
use super::loader::{Binary, CallError, Component};
use super::spring::FmuWire;
use super::xml::{Capabilities, ModelDescription};
use super::{Drive, Mapping, PLATFORM};
use crate::law::{Model, Specimen, Wire};
use crate::units::Length;
use crate::{Error, InputError, Result};

/// An FMU that failed while it ran.
#[derive(Debug, thiserror::Error)]
#[error("{}, at {time:.6} s: {cause}", path.display())]
pub struct RunError {
    path: PathBuf,
    time: f64,
    cause: crate::error::Cause,
}

/// A loaded FMU, from which wires are made. Opening one runs its code, with the rights of this process.
#[derive(Clone)]
pub struct WireFmu(pub(super) Arc<Loaded>);

/// The fields drop in order: the instances, then their library, then its file.
pub(super) struct Loaded {
    pool: Mutex<Pool>,
    binary: Arc<Binary>,
    library: PathBuf,
    _folder: TempDir,
    path: PathBuf,
    guid: CString,
    resources: CString,
    pub capabilities: Capabilities,
    pub binding: Binding,
    model: Option<Model>,
}

/// Instances that have been used, and wait to be reset.
#[derive(Default)]
struct Pool {
    idle: Vec<Component>,
    made: usize,
}

impl WireFmu {
    /// Checks the FMU at `path` against `mapping`, unpacks it into a temporary folder, and loads its library.
    pub fn open(path: impl AsRef<Path>, mapping: &Mapping) -> Result<Self> {
        let path = path.as_ref();
        let mut archive = Archive::open(path)?;
        let description = archive.description()?;
        let (capabilities, library) = co_simulation(&archive, &description)?;
        let model = archive.model(&description)?;
        let binding = Binding::new(&description, mapping).map_err(|cause| {
            archive.error(cause).help("name the FMU's variables under [wires.variables]; `sma inspect` lists them")
        })?;
        let guid = CString::new(description.guid).map_err(|error| archive.error(error))?;

        let no_folder = |error| Error::Failed(format!("cannot make a folder to unpack an FMU in: {error}").into());
        let folder = TempDir::with_prefix("sma-fmu-").map_err(no_folder)?;
        archive.unpack(PLATFORM, folder.path())?;
        let library: PathBuf = folder.path().join(library).components().collect();
        let binary = Binary::load(&library, capabilities.rolls_back).map_err(|error| archive.error(error))?;
        Ok(Self(Arc::new(Loaded {
            pool: Mutex::default(),
            binary: Arc::new(binary),
            library,
            resources: file_uri(&folder.path().join("resources")),
            _folder: folder,
            path: path.into(),
            guid,
            capabilities,
            binding,
            model,
        })))
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Whether a step can be tried more than once. If not, each [`trial`](crate::law::Spring::trial) must be committed.
    pub fn rolls_back(&self) -> bool {
        self.0.capabilities.rolls_back
    }

    /// The model inside, if this package exported the FMU.
    pub fn model(&self) -> Option<&Model> {
        self.0.model.as_ref()
    }

    /// A wire that has never been stretched. A `rate` or `temperature` that is not given stays the FMU's own.
    pub fn instantiate(&self, wire: &Wire, rate: Option<f64>, temperature: Option<f64>) -> Result<FmuWire> {
        if self.0.binding.drive == Drive::Force {
            let error = self.0.mistake("it takes a force, and a structure prescribes its wires' elongations");
            return Err(error.help("export it with `--drive elongation`").into());
        }
        FmuWire::new(self.0.clone(), wire, rate, temperature, None)
    }

    /// Which of elongation and force is the FMU's input.
    pub fn drive(&self) -> Drive {
        self.0.binding.drive
    }

    /// The size of the FMU's wire, as far as it says.
    pub fn specimen(&self) -> Specimen {
        let start = |port: Option<Port>| port?.start.filter(|&size| size > 0.0).map(Length);
        let declared = || Specimen { diameter: start(self.0.binding.diameter), length: start(self.0.binding.length) };
        // The start values of this package's FMUs may be stand-ins.
        self.model().map_or_else(declared, |model| model.specimen.clone())
    }

    /// One wire for a tensile test, of the size `given` or else the FMU's own.
    pub(crate) fn test_wire(&self, given: &Specimen) -> Result<Wire, InputError> {
        let (binding, own) = (&self.0.binding, self.specimen());
        // Any size will do for this package's FMUs, and for one that deals in strain or stress.
        let size = |name: &str, size: Option<Length>, cancels: bool| {
            let missing = || self.0.mistake(format_args!("it does not say its wire's {name}"));
            let size = size.map(|size| size.0).or((cancels || self.model().is_some()).then_some(1.0));
            size.ok_or_else(|| missing().help(format_args!("give `--{name}`")))
        };
        let diameter = size("diameter", given.diameter.or(own.diameter), binding.is_stress)?;
        let length = size("length", given.length.or(own.length), binding.is_strain)?;
        Ok(Wire { diameter, length, count: 1.0, prestrain: 0.0 })
    }

    /// As [`instantiate`](Self::instantiate), for either drive, and starting at the input `first`.
    pub(crate) fn load(&self, wire: &Wire, rate: Option<f64>, temperature: Option<f64>, first: f64) -> Result<FmuWire> {
        FmuWire::new(self.0.clone(), wire, rate, temperature, Some(first))
    }
}

impl std::fmt::Debug for WireFmu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WireFmu").field(&self.0.path).finish()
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
    let library = library_path(PLATFORM, &capabilities.identifier);
    if archive.holds(&library) {
        return Ok((capabilities, library));
    }
    let platforms = archive.platforms();
    let cause = match &platforms[..] {
        [] => format!("it has no library for any platform, and this one is {PLATFORM}"),
        _ if platforms.iter().any(|platform| platform == PLATFORM) => format!("it has no {library}"),
        _ => format!("it is for the platform {}, and this one is {PLATFORM}", platforms.join(" or ")),
    };
    Err(archive.error(cause).help(format_args!("export it again with a library for {PLATFORM}")))
}

fn file_uri(folder: &Path) -> CString {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'_').remove(b'.');
    let portable = |&byte: &u8| if std::path::is_separator(byte.into()) { b'/' } else { byte };
    let path: Vec<u8> = folder.as_os_str().as_encoded_bytes().iter().map(portable).collect();
    let path = percent_encode(path.strip_prefix(b"/").unwrap_or(&path), ESCAPED);
    CString::new(format!("file:///{path}")).unwrap_or_default()
}

impl Loaded {
    /// A mistake in how the FMU is used.
    pub fn mistake(&self, cause: impl Display) -> InputError {
        InputError::new(&self.path, cause)
    }

    #[cold]
    pub fn failure(&self, time: f64, cause: impl Into<crate::error::Cause>) -> Error {
        Error::Failed(Box::new(RunError { path: self.path.clone(), time, cause: cause.into() }))
    }

    #[inline(always)]
    pub fn finite(&self, time: f64, output: f64) -> Result<f64> {
        if output.is_finite() { Ok(output) } else { Err(self.failure(time, "its output is not a finite number")) }
    }

    /// An initialised instance, given `settings` and then the mapping's own parameters.
    pub fn start(&self, settings: &[(u32, Value)]) -> Result<Component> {
        let mut component = self.take()?;
        let mut initialise = || -> Result<(), Box<CallError>> {
            for (reference, value) in settings.iter().chain(&self.binding.parameters) {
                match value {
                    Value::Real(value) => component.set_real(*reference, *value),
                    Value::Integer(value) => component.set_integer(*reference, *value),
                    Value::Boolean(value) => component.set_boolean(*reference, *value),
                    Value::String(value) => component.set_string(*reference, value),
                }?;
            }
            component.enter_initialisation()?;
            component.exit_initialisation()
        };
        initialise().map_err(|error| self.mistake(format_args!("it does not start with these values: {error}")))?;
        Ok(component)
    }

    /// An instance in its first state. The lock is held throughout, as many FMUs set up global data then.
    fn take(&self) -> Result<Component> {
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(mut component) = pool.idle.pop()
            && component.reset().is_ok()
        {
            return Ok(component);
        }
        pool.made += 1;
        let binary = match pool.made {
            copy @ 2.. if self.capabilities.only_once => Arc::new(self.load_copy(copy)?),
            _ => self.binary.clone(),
        };
        Ok(Component::new(binary, &self.guid, &self.resources).map_err(|error| self.mistake(error))?)
    }

    /// A library that allows one instance keeps its state in globals, and a copy of the file has its own.
    fn load_copy(&self, number: usize) -> Result<Binary> {
        let copy = self.library.with_file_name(format!("copy-{number}.{}", std::env::consts::DLL_EXTENSION));
        std::fs::copy(&self.library, &copy).map_err(|error| self.failure(0.0, error))?;
        Ok(Binary::load(&copy, self.capabilities.rolls_back).map_err(|error| self.mistake(error))?)
    }

    /// Keeps a used instance for the next wire.
    pub fn put_back(&self, component: Component) {
        if component.is_sound() {
            self.pool.lock().unwrap_or_else(PoisonError::into_inner).idle.push(component);
        }
    }
}
