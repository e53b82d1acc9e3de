//! Calling the library of any FMI 2.0 co-simulation FMU.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError};

use super::error::CallError;
use crate::fmu::abi::{Boolean, CO_SIMULATION, Callbacks, Logger, Opaque, Reference, Status};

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
    _library: libloading::Library,
}

impl Binary {
    /// Loads the library, which runs its code.
    pub fn load(path: &Path, rolls_back: bool) -> Result<Self, LoadError> {
        // SAFETY: nothing can be proved of foreign code. The user who names an FMU as the wire trusts it.
        let library = unsafe { open(path) }?;
        let states = rolls_back.then(|| StateFunctions::find(&library)).transpose()?;
        Ok(Self { functions: Functions::find(&library)?, states, _library: library })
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

/// Keeps an FMU's last warning or error. Stable Rust cannot take C's variable arguments, so a `%s` stays as it is.
unsafe extern "C" fn log_message(environment: Opaque, _instance: Text, status: Status, _category: Text, message: Text) {
    if status != Status::OK && !message.is_null() && !environment.is_null() {
        // SAFETY: the environment is the `last_message` of a live `Component`, and the message a C string.
        let (last, message) = unsafe { (&*environment.cast::<Mutex<String>>(), CStr::from_ptr(message)) };
        let message = message.to_string_lossy().trim().replace("%%", "%").replace("##", "#");
        *last.lock().unwrap_or_else(PoisonError::into_inner) = message;
    }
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
    last_message: Arc<Mutex<String>>,
    /// The FMU may keep a pointer to these.
    callbacks: Arc<Callbacks>,
    binary: Arc<Binary>,
}

// SAFETY: FMI lets any thread call an instance, one at a time, which `&mut self` sees to.
unsafe impl Send for Component {}

impl Component {
    #[allow(clippy::arc_with_non_send_sync)] // Unlike a box, it may be moved while the FMU points into it.
    pub fn new(binary: Arc<Binary>, guid: &CStr, resources: &CStr) -> Outcome<Self> {
        let last_message = Arc::new(Mutex::default());
        let callbacks = Arc::new(Callbacks {
            // SAFETY: C passes the fixed arguments alike, whether or not more follow.
            logger: Some(unsafe { std::mem::transmute::<unsafe extern "C" fn(_, _, _, _, _), Logger>(log_message) }),
            allocate: Some(calloc),
            free: Some(free),
            step_finished: None,
            environment: Arc::as_ptr(&last_message).cast_mut().cast(),
        });
        let (pointer, saved, functions) = (null_mut(), null_mut(), binary.functions);
        let mut this =
            Self { pointer, saved, functions, running: false, worst: Status::OK, last_message, callbacks, binary };
        let (name, guid, resources) = (c"wire".as_ptr(), guid.as_ptr(), resources.as_ptr());
        this.pointer = unsafe { (functions.instantiate)(name, CO_SIMULATION, guid, resources, &this.callbacks, 0, 0) };
        if this.pointer.is_null() { Err(this.refusal("fmi2Instantiate", Status::ERROR)) } else { Ok(this) }
    }

    /// Whether no call has failed.
    pub fn is_sound(&self) -> bool {
        self.worst == Status::OK
    }

    pub fn reset(&mut self) -> Outcome {
        self.running = false;
        self.free_saved_state();
        self.check("fmi2Reset", unsafe { (self.functions.reset)(self.pointer) })
    }

    pub fn enter_initialisation(&mut self) -> Outcome {
        self.check("fmi2SetupExperiment", unsafe { (self.functions.set_up)(self.pointer, 0, 0.0, 0.0, 0, 0.0) })?;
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

    #[inline]
    pub fn do_step(&mut self, time: f64, step: f64) -> Outcome {
        // No state is ever restored from before the start of the step.
        self.check("fmi2DoStep", unsafe { (self.functions.do_step)(self.pointer, time, step, 1) })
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
                self.check(function, unsafe { (states.set)(self.pointer, self.saved) })
            }
            _ => Err(Box::new(CallError { function, outcome: "is not offered", message: String::new() })),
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
        if matches!(status, Status::OK | Status::WARNING) { Ok(()) } else { Err(self.refusal(function, status)) }
    }

    #[cold]
    fn refusal(&mut self, function: &'static str, status: Status) -> Box<CallError> {
        self.worst = status;
        let outcome = if status == Status::DISCARD { "did not complete" } else { "failed" };
        let message = std::mem::take(&mut *self.last_message.lock().unwrap_or_else(PoisonError::into_inner));
        let message = message.trim_start_matches(function).trim_start_matches([':', ' ']).into();
        Box::new(CallError { function, outcome, message })
    }
}

impl Drop for Component {
    fn drop(&mut self) {
        // After a fatal error the standard allows no call at all.
        if self.pointer.is_null() || self.worst == Status::FATAL {
            return;
        }
        self.free_saved_state();
        if self.running && self.is_sound() {
            unsafe { (self.functions.terminate)(self.pointer) };
        }
        unsafe { (self.functions.free)(self.pointer) };
    }
}
