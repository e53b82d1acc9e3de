//! An FMU that is unpacked and loaded, with its pool of libraries and instances.

use std::ffi::CString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::archive::Archive;
use super::binding::Binding;
use super::component::{Binary, Component, Value};
use super::error::{CallError, ImportError};
use crate::fmu::PLATFORM;
use crate::fmu::xml::Capabilities;
use crate::law::Model;
use crate::output::Temporary;
use crate::{Error, InputError, Result};

/// A loaded FMU. Its fields drop in order: the instances, then their library, then its file.
pub(super) struct Loaded {
    /// Locked while an instance is made or freed, as many FMUs touch global data then.
    pool: Mutex<Pool>,
    library: PathBuf,
    _folder: Temporary,
    guid: CString,
    resources: CString,
    pub path: PathBuf,
    pub capabilities: Capabilities,
    pub binding: Binding,
    pub model: Option<Model>,
}

struct Pool {
    /// Used instances of this package's FMUs. No other FMU is reset: OpenModelica's can crash in `fmi2Reset`.
    idle: Vec<Component>,
    /// The library and its copies, each with the thread that last took it.
    binaries: Vec<(Arc<Binary>, ThreadId)>,
}

impl Loaded {
    /// Unpacks `archive` into a temporary folder, and loads the entry `library`.
    pub fn new(
        mut archive: Archive,
        library: &str,
        guid: &str,
        capabilities: Capabilities,
        binding: Binding,
        model: Option<Model>,
    ) -> Result<Self> {
        let guid = CString::new(guid).map_err(|error| archive.error(error))?;
        let no_folder = |cause| ImportError::Unpack { path: archive.path().into(), cause };
        let folder = Temporary::folder("sma-fmu-").map_err(no_folder)?;
        archive.unpack(PLATFORM, folder.path())?;
        let library: PathBuf = folder.path().join(library).components().collect();
        let binary = Binary::load(&library, capabilities.rolls_back).map_err(|error| archive.error(error))?;
        let pool = Mutex::new(Pool { idle: Vec::new(), binaries: vec![(Arc::new(binary), thread::current().id())] });
        let (resources, path) = (file_uri(&folder.path().join("resources")), archive.path().into());
        Ok(Self { pool, library, _folder: folder, guid, resources, path, capabilities, binding, model })
    }

    /// A mistake in how the FMU is used.
    pub fn input_error(&self, cause: impl Display) -> InputError {
        InputError::new(&self.path, cause)
    }

    #[cold]
    pub fn failure(&self, time: f64, cause: Box<CallError>) -> Error {
        ImportError::Call { path: self.path.clone(), time, cause }.into()
    }

    /// `lags` is whether the FMU was stepped without rollback, which is then the likely cause.
    #[cold]
    pub fn not_finite(&self, time: f64, lags: bool) -> Error {
        ImportError::NotFinite { path: self.path.clone(), time, lags }.into()
    }

    /// An initialised instance, given `settings` and then the mapping's own parameters.
    pub fn start(&self, settings: &[(u32, Value)]) -> Result<Component> {
        let mut pool = self.pool();
        let mut component = self.take(&mut pool)?;
        let mut initialise = || -> Result<(), Box<CallError>> {
            for (reference, value) in settings.iter().chain(&self.binding.parameters) {
                component.set(*reference, value)?;
            }
            component.enter_initialisation()?;
            component.exit_initialisation()
        };
        initialise().map_err(|error| self.input_error(format_args!("it does not start with these values: {error}")))?;
        Ok(component)
    }

    /// Frees a used instance, or keeps it for the next wire.
    pub fn put_back(&self, component: Component) {
        let mut pool = self.pool();
        if self.model.is_some() && component.is_sound() { pool.idle.push(component) } else { drop(component) }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An instance in its first state.
    fn take(&self, pool: &mut Pool) -> Result<Component> {
        if let Some(mut component) = pool.idle.pop()
            && component.reset().is_ok()
        {
            return Ok(component);
        }
        // OpenModelica's FMUs allow many instances, and yet share globals that crash them on two threads.
        let here = thread::current().id();
        let is_shared = |thread| !self.capabilities.only_once && (self.model.is_some() || thread == here);
        let serves = |(binary, thread): &(Arc<Binary>, ThreadId)| is_shared(*thread) || Arc::strong_count(binary) == 1;
        let (binary, thread) = match pool.binaries.iter().position(serves) {
            Some(index) => &mut pool.binaries[index],
            None => {
                let copy = self.load_copy(pool.binaries.len())?;
                pool.binaries.push_mut((Arc::new(copy), here))
            }
        };
        *thread = here;
        Ok(Component::new(binary.clone(), &self.guid, &self.resources).map_err(|error| self.input_error(error))?)
    }

    /// A copy of the library, which has globals of its own.
    fn load_copy(&self, number: usize) -> Result<Binary> {
        let copy = self.library.with_file_name(format!("copy-{number}.{}", std::env::consts::DLL_EXTENSION));
        std::fs::copy(&self.library, &copy).map_err(|cause| ImportError::Unpack { path: self.path.clone(), cause })?;
        Ok(Binary::load(&copy, self.capabilities.rolls_back).map_err(|error| self.input_error(error))?)
    }
}

fn file_uri(folder: &Path) -> CString {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'_').remove(b'.');
    let portable = |&byte: &u8| if std::path::is_separator(byte.into()) { b'/' } else { byte };
    let path: Vec<u8> = folder.as_os_str().as_encoded_bytes().iter().map(portable).collect();
    let path = percent_encode(path.strip_prefix(b"/").unwrap_or(&path), ESCAPED);
    CString::new(format!("file:///{path}")).unwrap_or_default()
}
