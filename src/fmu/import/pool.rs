//! An FMU that is unpacked and loaded, with its pool of libraries and instances.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::archive::Archive;
use super::binding::{Binding, Setting};
use super::component::{Binary, Component, LoadError};
use super::error::{CallError, ImportError, ImportWarning};
use super::log::with_names;
use crate::fmu::xml::{Capabilities, ModelDescription};
use crate::law::Model;
use crate::output::Temporary;
use crate::{Error, InputError, Result};

/// The standard's categories for what goes wrong. Some FMUs are silent until these are turned on.
const TROUBLE: [&CStr; 4] = [c"logStatusWarning", c"logStatusDiscard", c"logStatusError", c"logStatusFatal"];

/// A loaded FMU. Its fields drop in order: the instances, then their library, then its file.
pub(super) struct Loaded {
    /// Locked while an instance is made or freed, as many FMUs touch global data then.
    pool: Mutex<Pool>,
    library: PathBuf,
    folder: Temporary,
    guid: CString,
    resources: CString,
    /// Those of [`TROUBLE`] that it declares.
    categories: Vec<&'static CStr>,
    tolerance: Option<f64>,
    /// Each variable's name, by the letter of its type and its value reference.
    names: HashMap<(char, u32), String>,
    pub path: PathBuf,
    pub capabilities: Capabilities,
    /// The one step that it takes, where that is known.
    pub fixed_step: Option<f64>,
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
        description: &ModelDescription,
        capabilities: Capabilities,
        fixed_step: Option<f64>,
        binding: Binding,
        model: Option<Model>,
    ) -> Result<Self> {
        let guid = CString::new(&*description.guid).map_err(|error| archive.error(error))?;
        let no_folder = |cause| ImportError::Unpack { path: archive.path().into(), cause };
        let folder = Temporary::folder("sma-fmu-").map_err(no_folder)?;
        folder.fill(|folder| archive.unpack(Path::new(library), folder))?;
        let library: PathBuf = folder.path().join(library).components().collect();
        let binary = Binary::load(&library, capabilities.rolls_back);
        let binary = binary.map_err(|error| unloadable(archive.path(), &error, &capabilities))?;
        let pool = Mutex::new(Pool { idle: Vec::new(), binaries: vec![(Arc::new(binary), thread::current().id())] });
        let (resources, path) = (file_uri(&folder.path().join("resources")), archive.path().into());
        let declares =
            |name: &&CStr| description.log_categories.list.iter().any(|c| c.name.as_bytes() == name.to_bytes());
        Ok(Self {
            pool,
            library,
            folder,
            guid,
            resources,
            categories: TROUBLE.into_iter().filter(declares).collect(),
            tolerance: Some(description.default_experiment.tolerance).filter(|&tolerance| tolerance > 0.0),
            names: variable_names(description),
            path,
            capabilities,
            fixed_step,
            binding,
            model,
        })
    }

    /// A mistake in how the FMU is used.
    pub fn input_error(&self, cause: impl Display) -> InputError {
        InputError::new(&self.path, cause)
    }

    #[cold]
    pub fn failure(&self, time: f64, cause: Box<CallError>) -> Error {
        ImportError::Call { path: self.path.clone(), time, cause: self.explained(cause) }.into()
    }

    /// What `component` has warned of. This package's FMUs say nothing that is not known from their model.
    pub fn warnings(&self, component: &Component) -> Vec<ImportWarning> {
        let said = |message: &String| ImportWarning::Said { path: self.path.clone(), message: self.in_words(message) };
        if self.model.is_some() { Vec::new() } else { component.warnings().iter().map(said).collect() }
    }

    fn explained(&self, mut error: Box<CallError>) -> Box<CallError> {
        error.message = self.in_words(&error.message);
        error
    }

    fn in_words(&self, message: &str) -> String {
        with_names(message, |kind, reference| self.names.get(&(kind, reference)).map(String::as_str))
    }

    /// `lags` is whether the FMU was stepped without rollback, which is then the likely cause.
    #[cold]
    pub fn not_finite(&self, time: f64, lags: bool) -> Error {
        ImportError::NotFinite { path: self.path.clone(), time, lags }.into()
    }

    /// An initialised instance, given `settings` and then the mapping's own parameters.
    ///
    /// Inputs may be set only once initialisation has begun (FMI 2.0, section 4.2.4), since that may reset them.
    pub fn start(&self, settings: &[Setting]) -> Result<Component> {
        let mut pool = self.pool();
        let mut component = self.take(&mut pool)?;
        let set = |component: &mut Component, inputs: bool| {
            let mut due = settings.iter().chain(&self.binding.parameters).filter(|setting| setting.is_input == inputs);
            due.try_for_each(|setting| component.set(setting.reference, &setting.value))
        };
        let mut initialise = || {
            set(&mut component, false)?;
            component.enter_initialisation(self.tolerance)?;
            set(&mut component, true)?;
            component.exit_initialisation()
        };
        let refusal = |error| format!("it does not start with these values: {}", self.explained(error));
        initialise().map_err(|error| self.input_error(refusal(error)))?;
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
        let serves = |(binary, thread): &(Arc<Binary>, ThreadId)| {
            !binary.is_corrupt() && (is_shared(*thread) || Arc::strong_count(binary) == 1)
        };
        let (binary, thread) = match pool.binaries.iter().position(serves) {
            Some(index) => &mut pool.binaries[index],
            None => {
                let copy = self.load_copy(pool.binaries.len())?;
                pool.binaries.push_mut((Arc::new(copy), here))
            }
        };
        *thread = here;
        let component = Component::new(binary.clone(), &self.guid, &self.resources);
        let mut component = component.map_err(|error| self.input_error(self.explained(error)))?;
        component.log_categories(&self.categories);
        Ok(component)
    }

    /// A copy of the library, which has globals of its own.
    fn load_copy(&self, number: usize) -> Result<Binary> {
        let copy = self.library.with_file_name(format!("copy-{number}.{}", std::env::consts::DLL_EXTENSION));
        let copied = self.folder.fill(|_| std::fs::copy(&self.library, &copy));
        copied.map_err(|cause| ImportError::Unpack { path: self.path.clone(), cause })?;
        Ok(Binary::load(&copy, self.capabilities.rolls_back).map_err(|error| self.input_error(error))?)
    }
}

/// Why the library of the FMU at `path` does not load, and what it needs.
fn unloadable(path: &Path, error: &LoadError, capabilities: &Capabilities) -> InputError {
    let refusal = InputError::new(path, error);
    if error.lacks_python() {
        refusal.help(
            "it is written in Python, and needs Python's shared library in this process: start the command with \
             LD_PRELOAD=/path/to/libpython3.x.so, of a Python that has the packages which the FMU imports",
        )
    } else if capabilities.needs_tool {
        refusal.help("it declares that it needs the tool which exported it, so check that this is installed")
    } else {
        refusal
    }
}

fn variable_names(description: &ModelDescription) -> HashMap<(char, u32), String> {
    // Of several names for one value, the first is kept.
    let named = description.model_variables.list.iter().rev().filter_map(|variable| {
        let letter = match variable.kind()?.0 {
            "enumeration" => 'i',
            kind => kind.chars().next()?,
        };
        Some(((letter, variable.reference), variable.name.clone()))
    });
    named.collect()
}

fn file_uri(folder: &Path) -> CString {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'_').remove(b'.');
    let portable = |&byte: &u8| if std::path::is_separator(byte.into()) { b'/' } else { byte };
    let path: Vec<u8> = folder.as_os_str().as_encoded_bytes().iter().map(portable).collect();
    let path = percent_encode(path.strip_prefix(b"/").unwrap_or(&path), ESCAPED);
    CString::new(format!("file:///{path}")).unwrap_or_default()
}
