//! Calling the library of any FMI 2.0 co-simulation FMU.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::error::{CallError, Failure};
use super::log::{Log, logger};
use crate::fmu::abi::{Boolean, CO_SIMULATION, Callbacks, Opaque, Reference, Status};

unsafe extern "C" {
    fn calloc(count: usize, size: usize) -> Opaque;
    fn free(memory: Opaque);
}

type Text = *const c_char;
type Plain = unsafe extern "C" fn(Opaque) -> Status;
type Set<T> = unsafe extern "C" fn(Opaque, *const Reference, usize, *const T) -> Status;

macro_rules! functions {
    ($table:ident { $($field:ident = $symbol:literal: $kind:ty,)* }) => {
        #[derive(Clone, Copy)]
        struct $table {
            $($field: $kind,)*
        }

        impl $table {
            /// The pointers are valid while `library` is loaded.
            fn find(library: &libloading::Library) -> Result<Self, LoadError> {
                // SAFETY: the types are those of the standard's headers.
                Ok(Self { $($field: *unsafe { library.get($symbol) }.map_err(|_| LoadError::Missing($symbol))?,)* })
            }
        }
    };
}

functions!(Functions {
    instantiate = "fmi2Instantiate": unsafe extern "C" fn(Text, c_int, Text, Text, &Callbacks, Boolean, Boolean) -> Opaque,
    free = "fmi2FreeInstance": unsafe extern "C" fn(Opaque),
    set_up = "fmi2SetupExperiment": unsafe extern "C" fn(Opaque, Boolean, f64, f64, Boolean, f64) -> Status,
    enter_initialisation = "fmi2EnterInitializationMode": Plain,
    exit_initialisation = "fmi2ExitInitializationMode": Plain,
    terminate = "fmi2Terminate": Plain,
    reset = "fmi2Reset": Plain,
    get_real = "fmi2GetReal": unsafe extern "C" fn(Opaque, *const Reference, usize, *mut f64) -> Status,
    set_real = "fmi2SetReal": Set<f64>,
    set_integer = "fmi2SetInteger": Set<c_int>,
    set_boolean = "fmi2SetBoolean": Set<Boolean>,
    set_string = "fmi2SetString": Set<Text>,
    do_step = "fmi2DoStep": unsafe extern "C" fn(Opaque, f64, f64, Boolean) -> Status,
});

// The standard asks for these too, but a wire can be run without them.
functions!(Extras {
    set_logging = "fmi2SetDebugLogging": unsafe extern "C" fn(Opaque, Boolean, usize, *const Text) -> Status,
    get_flag = "fmi2GetBooleanStatus": unsafe extern "C" fn(Opaque, c_int, &mut Boolean) -> Status,
});

/// The `fmi2StatusKind` that asks whether an FMU wants to end the simulation.
const TERMINATED: c_int = 3;

functions!(StateFunctions {
    get = "fmi2GetFMUstate": unsafe extern "C" fn(Opaque, &mut Opaque) -> Status,
    set = "fmi2SetFMUstate": unsafe extern "C" fn(Opaque, Opaque) -> Status,
    free = "fmi2FreeFMUstate": unsafe extern "C" fn(Opaque, &mut Opaque) -> Status,
});

/// Sends whatever is written to standard output from now on to standard error, and returns the real standard output.
///
/// Some FMUs, OpenModelica's among them, print their messages there. This is done on Unix only.
pub fn divert_stdout() -> Option<std::fs::File> {
    #[cfg(unix)]
    {
        unsafe extern "C" {
            fn dup2(from: c_int, to: c_int) -> c_int;
        }
        let real = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned().ok()?;
        // SAFETY: descriptor 1 stays open, and only leads elsewhere.
        (unsafe { dup2(2, 1) } != -1).then(|| real.into())
    }
    #[cfg(not(unix))]
    None
}

/// A library that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("its library does not load here: {}", std::error::Error::source(.0).unwrap_or(.0))]
    Open(#[from] libloading::Error),
    #[error("its library has no function {0}")]
    Missing(&'static str),
}

impl LoadError {
    /// Whether the library counts on its host to hold a Python interpreter, as those of PythonFMU do.
    pub fn lacks_python(&self) -> bool {
        let text = self.to_string();
        text.split_once("undefined symbol: ").is_some_and(|(_, name)| name.trim_start_matches('_').starts_with("Py"))
    }
}

/// A value to set before initialisation.
#[derive(Debug, Clone)]
pub enum Value {
    Real(f64),
    Integer(i32),
    Boolean(bool),
    String(CString),
}

type Outcome<T = ()> = Result<T, Box<CallError>>;

/// A loaded library.
pub struct Binary {
    functions: Functions,
    states: Option<StateFunctions>,
    extras: Option<Extras>,
    /// After a fatal error the standard allows no call at all, on any instance.
    is_corrupt: AtomicBool,
    _library: libloading::Library,
}

impl Binary {
    /// Loads the library, which runs its code.
    pub fn load(path: &Path, rolls_back: bool) -> Result<Self, LoadError> {
        // SAFETY: nothing can be proved of foreign code. The user who names an FMU as the wire trusts it.
        let library = unsafe { open(path) }?;
        let states = rolls_back.then(|| StateFunctions::find(&library)).transpose()?;
        let (functions, extras) = (Functions::find(&library)?, Extras::find(&library).ok());
        Ok(Self { functions, states, extras, is_corrupt: AtomicBool::new(false), _library: library })
    }

    pub fn is_corrupt(&self) -> bool {
        self.is_corrupt.load(Ordering::Relaxed)
    }
}

#[cfg(not(windows))]
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    unsafe { libloading::Library::new(path) }
}

/// Looks beside the library for the DLLs that it needs.
#[cfg(windows)]
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Into::into)
}

/// An instance of an FMU, with room for one saved state.
///
/// Every call below is sound for the same reasons: `pointer` is live, the library is loaded, and the arrays are as long
/// as the call says.
pub struct Component {
    pointer: Opaque,
    saved: Opaque,
    functions: Functions,
    running: bool,
    worst: Status,
    log: Arc<Log>,
    name: CString,
    /// The FMU may keep a pointer to these.
    callbacks: Arc<Callbacks>,
    binary: Arc<Binary>,
}

// SAFETY: FMI lets any thread call an instance, one at a time, which `&mut self` sees to.
unsafe impl Send for Component {}

impl Component {
    #[allow(clippy::arc_with_non_send_sync, reason = "unlike a box, it may be moved while the FMU points into it")]
    pub fn new(binary: Arc<Binary>, guid: &CStr, resources: &CStr) -> Outcome<Self> {
        static INSTANCES: AtomicUsize = AtomicUsize::new(1);
        let log = Arc::new(Log::default());
        let callbacks = Arc::new(Callbacks {
            logger: Some(logger()),
            allocate: Some(calloc),
            free: Some(free),
            step_finished: None,
            environment: Arc::as_ptr(&log).cast_mut().cast(),
        });
        // The standard asks for a name of its own for each instance. Some FMUs keep the pointer to it.
        let name = CString::new(format!("wire{}", INSTANCES.fetch_add(1, Ordering::Relaxed))).unwrap_or_default();
        let (pointer, saved, functions, worst) = (null_mut(), null_mut(), binary.functions, Status::OK);
        let mut this = Self { pointer, saved, functions, running: false, worst, log, name, callbacks, binary };
        let (name, guid, resources) = (this.name.as_ptr(), guid.as_ptr(), resources.as_ptr());
        this.pointer = unsafe { (functions.instantiate)(name, CO_SIMULATION, guid, resources, &this.callbacks, 0, 0) };
        if this.pointer.is_null() { Err(this.refusal("fmi2Instantiate", Status::ERROR)) } else { Ok(this) }
    }

    /// Whether no call has failed.
    pub fn is_sound(&self) -> bool {
        self.worst == Status::OK
    }

    /// The warnings that it has logged.
    pub fn warnings(&self) -> Vec<String> {
        self.log.warnings()
    }

    /// Turns on these categories of the log. An FMU that will not is no worse off.
    pub fn log_categories(&mut self, categories: &[&CStr]) {
        if let Some(extras) = self.binary.extras.filter(|_| !categories.is_empty()) {
            let names: Vec<_> = categories.iter().map(|name| name.as_ptr()).collect();
            unsafe { (extras.set_logging)(self.pointer, 1, names.len(), names.as_ptr()) };
        }
    }

    pub fn reset(&mut self) -> Outcome {
        self.running = false;
        self.free_saved_state();
        self.check("fmi2Reset", unsafe { (self.functions.reset)(self.pointer) })
    }

    pub fn enter_initialisation(&mut self, tolerance: Option<f64>) -> Outcome {
        let (is_given, tolerance) = (tolerance.is_some().into(), tolerance.unwrap_or(0.0));
        let status = unsafe { (self.functions.set_up)(self.pointer, is_given, tolerance, 0.0, 0, 0.0) };
        self.check("fmi2SetupExperiment", status)?;
        self.check("fmi2EnterInitializationMode", unsafe { (self.functions.enter_initialisation)(self.pointer) })
    }

    pub fn exit_initialisation(&mut self) -> Outcome {
        self.check("fmi2ExitInitializationMode", unsafe { (self.functions.exit_initialisation)(self.pointer) })?;
        self.running = true;
        Ok(())
    }

    #[inline]
    pub fn set_real(&mut self, reference: Reference, value: f64) -> Outcome {
        self.check("fmi2SetReal", unsafe { (self.functions.set_real)(self.pointer, &reference, 1, &value) })
    }

    pub fn set(&mut self, reference: Reference, value: &Value) -> Outcome {
        let Functions { set_integer, set_boolean, set_string, .. } = self.functions;
        let this = self.pointer;
        match value {
            Value::Real(value) => self.set_real(reference, *value),
            Value::Integer(value) => self.check("fmi2SetInteger", unsafe { set_integer(this, &reference, 1, value) }),
            Value::Boolean(on) => {
                self.check("fmi2SetBoolean", unsafe { set_boolean(this, &reference, 1, &(*on).into()) })
            }
            Value::String(text) => {
                self.check("fmi2SetString", unsafe { set_string(this, &reference, 1, &text.as_ptr()) })
            }
        }
    }

    #[inline]
    pub fn get_reals<const N: usize>(&mut self, references: [Reference; N]) -> Outcome<[f64; N]> {
        let mut values = [f64::NAN; N];
        let status = unsafe { (self.functions.get_real)(self.pointer, references.as_ptr(), N, values.as_mut_ptr()) };
        self.check("fmi2GetReal", status).map(|()| values)
    }

    /// `is_base` promises that no state from before `time` will be restored.
    #[inline]
    pub fn do_step(&mut self, time: f64, step: f64, is_base: bool) -> Outcome {
        self.check("fmi2DoStep", unsafe { (self.functions.do_step)(self.pointer, time, step, is_base.into()) })
    }

    /// Saves the state, where the FMU can.
    #[inline]
    pub fn save(&mut self) -> Outcome {
        let Some(states) = &self.binary.states else { return Ok(()) };
        let status = unsafe { (states.get)(self.pointer, &mut self.saved) };
        self.check("fmi2GetFMUstate", status)
    }

    /// Goes back to the saved state.
    #[inline]
    pub fn restore(&mut self) -> Outcome {
        let function = "fmi2SetFMUstate";
        match &self.binary.states {
            Some(states) if !self.saved.is_null() => {
                self.worst = Status::OK;
                self.check(function, unsafe { (states.set)(self.pointer, self.saved) })
            }
            _ => Err(Box::new(CallError { function, failure: Failure::NotOffered, message: String::new() })),
        }
    }

    fn free_saved_state(&mut self) {
        if let Some(states) = self.binary.states.filter(|_| !self.saved.is_null()) {
            unsafe { (states.free)(self.pointer, &mut self.saved) };
            self.saved = null_mut();
        }
    }

    #[inline(always)]
    fn check(&mut self, function: &'static str, status: Status) -> Outcome {
        if status == Status::OK { Ok(()) } else { self.warn_or_fail(function, status) }
    }

    #[cold]
    fn warn_or_fail(&mut self, function: &'static str, status: Status) -> Outcome {
        if status != Status::WARNING {
            return Err(self.refusal(function, status));
        }
        if !self.log.has_warnings() {
            self.log.add(status, format!("{function} returned a warning, and gave no reason"));
        }
        Ok(())
    }

    fn refusal(&mut self, function: &'static str, status: Status) -> Box<CallError> {
        self.worst = status;
        self.binary.is_corrupt.fetch_or(status == Status::FATAL, Ordering::Relaxed);
        let message = self.log.take_last().trim_start_matches(function).trim_start_matches([':', ' ']).into();
        let failure = match status {
            Status::DISCARD if function == "fmi2DoStep" && self.has_terminated() => Failure::Terminated,
            Status::DISCARD => Failure::Discard,
            _ => Failure::Error,
        };
        Box::new(CallError { function, failure, message })
    }

    fn has_terminated(&mut self) -> bool {
        let mut flag = 0;
        let status = self.binary.extras.map(|extras| unsafe { (extras.get_flag)(self.pointer, TERMINATED, &mut flag) });
        status == Some(Status::OK) && flag != 0
    }
}

impl Drop for Component {
    fn drop(&mut self) {
        if self.pointer.is_null() || self.binary.is_corrupt() {
            return;
        }
        self.free_saved_state();
        if self.running && self.is_sound() {
            unsafe { (self.functions.terminate)(self.pointer) };
        }
        unsafe { (self.functions.free)(self.pointer) };
    }
}
