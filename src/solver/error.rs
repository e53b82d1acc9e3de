//! Why a step gave no answer.

/// A step that gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StepError {
    /// The iteration did not reach equilibrium.
    #[error("the step did not converge")]
    NotConverged,
    /// There is no static equilibrium under the wires' pre-strain.
    #[error("the wires' pre-strain yields the structure into a mechanism: lower the pre-strain, or use fewer wires")]
    Prestrain,
    /// There is no static equilibrium under gravity.
    #[error("gravity alone yields the structure into a mechanism")]
    Gravity,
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
