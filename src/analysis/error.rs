//! Why an analysis gave no answer.

use super::{MAX_STEPS, Status};
use crate::Error;
use crate::structure::Axis;

/// An analysis that cannot be made, or that gave no answer worth having.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
pub enum AnalysisError {
    #[error("there is no record to shake the structure with")]
    NoMotions,
    #[error("there are wire positions, and no wires to put in them: add a `[wires]` table")]
    NoWires,
    #[error("there is no position {position}: this structure has positions 1 to {count}")]
    NoSuchPosition { position: usize, count: usize },
    #[error("position {0} ends at a node whose members are all left out")]
    LeftOut(usize),
    #[error("position {0} is given twice: use `count` for wires side by side")]
    RepeatedPosition(usize),
    #[error("the brace in position {0} needs a count and a length of wire above zero")]
    EmptyBrace(usize),
    #[error("the wire's length, {length} m, is more than the {chord:.6} m of the brace in position {position}")]
    WireTooLong { position: usize, length: f64, chord: f64 },
    #[error(
        "a record shakes the structure along {0}, and it cannot sway that way: it is one plane, or has no stiffness or floors given along {0}"
    )]
    NoSway(Axis),
    #[error("{motion} needs {steps} steps, and the limit is {MAX_STEPS}")]
    TooManySteps { motion: String, steps: usize },
    #[error("the step would pass over most of {motion}: it can be at most {longest} s")]
    StepTooLong { motion: String, longest: f64 },
    #[error("every {0} must be from 0.000001 to 1000, in SI")]
    Implausible(&'static str),
    #[error("a damping ratio of {0} is not from 0 up to 1; write five per cent as 0.05 or \"5 %\"")]
    Overdamped(f64),
    #[error("{0} is all zeros, and cannot be scaled")]
    Motionless(String),
    #[error("{motion}, at {time:.4} s, with a step of {step} s: {cause}")]
    Step { motion: String, time: f64, step: f64, cause: Box<Error> },
    #[error("{motion}: the energy balance is out by {:.3} % at a step of {step} s, so the result is refused; {advice}", 100.0 * error)]
    Unbalanced { motion: String, error: f64, step: f64, advice: &'static str },
    #[error(transparent)]
    Failed(Status),
    #[error(
        "no layout can be within the limits: {0}\n  help: keep `wires.temperature` within that, or use another alloy"
    )]
    Temperature(crate::law::Excursion),
}

impl AnalysisError {
    /// Whether the analysis was refused, rather than tried and failed.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Step { .. } | Self::Unbalanced { .. } | Self::Failed(_) | Self::Temperature(_))
    }

    pub(super) fn unless_plausible(what: &'static str, values: &[f64]) -> Result<(), Self> {
        if values.iter().all(|value| (1e-6..=1e3).contains(value)) { Ok(()) } else { Err(Self::Implausible(what)) }
    }
}
