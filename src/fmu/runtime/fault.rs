//! Why a call on an instance is refused.

use super::mode::Mode;
use crate::fmu::content::{self, ContentError};

/// Why a call on an [`Instance`](super::Instance) is refused. Each becomes `fmi2Error` and a line in the log.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum Fault {
    #[error("not allowed {0}")]
    Order(Mode),
    #[error("{0} is a null pointer")]
    Null(&'static str),
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("there is no {kind} with the value reference {reference}")]
    Reference { kind: &'static str, reference: u32 },
    #[error("{name} must be {wanted}, and is {value}")]
    Value { name: String, wanted: &'static str, value: f64 },
    #[error("the parameter {0} cannot change once time has passed")]
    Fixed(String),
    #[error("the step starts at {given} s, and the instance is at {now} s: restore a saved state to go back")]
    Time { given: f64, now: f64 },
    #[error("the step ends at {end} s, past the stop time of {stop} s")]
    Stop { end: f64, stop: f64 },
    #[error("the array holds {given} values, and there are {wanted}")]
    Length { given: usize, wanted: usize },
    #[error("there is no logging category `{0}`")]
    Category(String),
    #[error("a fault in the library itself, {}: please report it", crate::fmu::LIBRARY_MARK.trim_end())]
    Panic,
    #[error("the state {0}")]
    State(&'static str),
    #[error("there is no {file} at the resource location `{0}`", file = content::FILE)]
    Location(String),
    #[error("the GUID is {given}, and the resources were exported under {own}")]
    Guid { given: String, own: String },
    #[error(transparent)]
    Content(#[from] ContentError),
    #[error(transparent)]
    Model(#[from] crate::Error),
}

impl Fault {
    /// Refuses `value` unless it is finite and `holds`.
    #[inline(always)]
    pub(super) fn check(name: &str, value: f64, holds: bool, wanted: &'static str) -> Result<(), Self> {
        if value.is_finite() && holds { Ok(()) } else { Err(Self::value(name, value, wanted)) }
    }

    /// Refuses `value` unless it is finite.
    #[inline(always)]
    pub(super) fn finite(name: &str, value: f64) -> Result<(), Self> {
        Self::check(name, value, true, "finite")
    }

    #[cold]
    fn value(name: &str, value: f64, wanted: &'static str) -> Self {
        Self::Value { name: name.into(), wanted, value }
    }
}
