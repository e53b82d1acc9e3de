//! Newmark-beta stepping of a structure in modes, iterated to equilibrium with its wires and hinges.
//!
//! This is all of the master that goes inside a structure's FMU.

mod coupling;
mod elements;
mod envelope;
mod gauges;
mod modal;
mod newmark;
mod plant;
mod residual;
mod rows;
mod stepper;

pub use elements::{Link, WireState};
pub use envelope::{Envelope, Extremes};
pub use gauges::Readings;
pub use newmark::Newmark;
pub use plant::{Installed, Plant, Yielding};
pub use rows::{Rows, Vector};
pub use stepper::Stepper;

/// A step that gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StepError {
    /// The iteration did not reach equilibrium.
    #[error("the step did not converge")]
    NotConverged,
    /// There is no static equilibrium under the wires' pre-strain.
    #[error("the wires' pre-strain yields the structure into a mechanism: lower the pre-strain, or use fewer wires")]
    Prestrain,
    /// The scheme is only conditionally stable, and the step is past its limit.
    #[error(
        "with this beta and gamma the structure's stiffest mode is unstable at steps over {limit:.3e} s: \
         shorten the step, or use beta = 0.25 and gamma = 0.5"
    )]
    Unstable {
        /// The longest stable step.
        limit: f64,
    },
}

impl From<StepError> for crate::Error {
    fn from(error: StepError) -> Self {
        match error {
            StepError::NotConverged => Self::Failed(Box::new(error)),
            StepError::Prestrain | StepError::Unstable { .. } => Self::Refused(Box::new(error)),
        }
    }
}
