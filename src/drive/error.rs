//! What can go wrong in driving a wire.

use crate::fmu::ImportWarning;
use crate::law::Excursion;

/// Why a wire did not follow a history.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DriveError {
    /// The history has no rows, columns of different lengths, or a time that falls.
    #[error("a history needs at least one row, columns of one length, and a time that never falls")]
    Shape,
    /// The history holds a value that is not a number, or an absolute temperature that is not above zero.
    #[error("row {0} of the history must hold finite numbers, and any temperature must be above 0 K")]
    Value(usize),
    /// The law gives no one strain for a stress.
    #[error("this `{0}` law cannot be driven by stress, which leaves its strain open: give a history of strain")]
    StressDrive(&'static str),
    /// The FMU takes the other quantity, and cannot be iterated.
    #[error("the FMU cannot be iterated to follow this history: give a history of {0}")]
    OtherInput(&'static str),
    /// One of the settings is not above zero.
    #[error("the {0} must be above zero")]
    Setting(&'static str),
    /// The history jumps, and a foreign FMU takes no step of no length.
    #[error("the history has two rows at {0} s, and an FMU's step must take time")]
    Instant(f64),
    /// A foreign FMU's answer depends on its step, however short.
    #[error(
        "the FMU's answer still changes by {percent:.2} % of its peak at {divisions} steps a row, so it is refused"
    )]
    Unsettled {
        /// What the last halving changed.
        percent: f64,
        /// The steps from one row to the next.
        divisions: usize,
    },
    /// The FMU's fixed step is far too short for the history.
    #[error("the history needs {steps:.1e} of the FMU's steps of {step} s, which is too many: give a shorter one")]
    TooManySteps {
        /// How many.
        steps: f64,
        /// Their length.
        step: f64,
    },
    /// The wire cannot get there.
    #[error("the wire has no answer to the history at {0} s")]
    NoAnswer(f64),
}

/// What to know of a driven curve.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Warning {
    /// The run left the ranges that the law was fitted on.
    #[error(transparent)]
    Excursion(Excursion),
    /// The history has no clock.
    #[error("the history has no times, so its rows were taken as a second apart, and the wire does not heat itself")]
    NoTimes,
    /// The FMU's fixed step is longer than the time between some rows.
    #[error("the FMU takes steps of {0} s only, and so passes over some rows of the history")]
    SkipsRows(f64),
    /// The FMU refused a shorter step, for this reason.
    #[error("the step could not be checked by halving it; give the FMU's own as `step` under [wires.variables]: {0}")]
    Unchecked(String),
    /// What the importer says of the FMU.
    #[error(transparent)]
    Fmu(ImportWarning),
}
