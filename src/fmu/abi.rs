//! The C types of FMI 2.0, shared by the entry points and the loader.

use std::ffi::{c_char, c_int, c_uint, c_void};

/// `fmi2Boolean`.
pub type Boolean = c_int;
/// `fmi2ValueReference`.
pub type Reference = c_uint;
/// `fmi2Component`, `fmi2ComponentEnvironment` and `fmi2FMUstate`.
pub type Opaque = *mut c_void;
/// `fmi2CallbackLogger`: environment, instance name, status, category, and a `printf` format with its arguments.
pub type Logger = unsafe extern "C" fn(Opaque, *const c_char, Status, *const c_char, *const c_char, ...);

/// `fmi2ModelExchange`.
pub const MODEL_EXCHANGE: c_int = 0;
/// `fmi2CoSimulation`.
pub const CO_SIMULATION: c_int = 1;

/// `fmi2Status`. Not an enum, because foreign code may return any number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub c_int);

impl Status {
    /// All is well.
    pub const OK: Self = Self(0);
    /// Something is amiss, and the work can go on.
    pub const WARNING: Self = Self(1);
    /// The step was not completed, or the status asked for is not available.
    pub const DISCARD: Self = Self(2);
    /// The instance can only be reset, restored or freed.
    pub const ERROR: Self = Self(3);
    /// No instance of the FMU may be called again.
    pub const FATAL: Self = Self(4);
}

/// `fmi2CallbackFunctions`.
#[derive(Debug)]
#[repr(C)]
pub struct Callbacks {
    /// Takes the FMU's messages.
    pub logger: Option<Logger>,
    /// As `calloc`.
    pub allocate: Option<unsafe extern "C" fn(usize, usize) -> Opaque>,
    /// As `free`.
    pub free: Option<unsafe extern "C" fn(Opaque)>,
    /// Ends an asynchronous step.
    pub step_finished: Option<unsafe extern "C" fn(Opaque, Status)>,
    /// Passed back to the logger.
    pub environment: Opaque,
}

/// `fmi2EventInfo`.
#[derive(Debug, Default)]
#[repr(C)]
pub struct EventInfo {
    /// Whether the event needs another iteration.
    pub new_discrete_states_needed: Boolean,
    /// Whether the model asks to stop.
    pub terminate_simulation: Boolean,
    /// Whether the nominal values of the continuous states changed.
    pub nominals_changed: Boolean,
    /// Whether the continuous states changed.
    pub values_changed: Boolean,
    /// Whether there is a `next_event_time`.
    pub next_event_time_defined: Boolean,
    /// s.
    pub next_event_time: f64,
}
