//! Wilson's fast nonlinear analysis: a linear structure is stepped in its modes by Newmark's method, and iterated to
//! equilibrium with the forces of its braces and hinges.
//!
//! This is all of the analysis that goes inside a structure's FMU.

mod bank;
#[cfg(feature = "tool")]
#[doc(hidden)]
pub mod batch;
mod bundle;
mod coupling;
mod elements;
#[cfg(feature = "tool")]
mod envelope;
mod error;
mod gauges;
mod hinge;
mod interaction;
mod linkage;
mod modal;
mod newmark;
mod plant;
mod residual;
mod rows;
mod slots;
mod stepper;
mod wide;
mod yield_check;

pub use bundle::{Installed, WireSource, WireState};
#[cfg(feature = "tool")]
pub use envelope::{Envelope, Extremes};
pub use error::StepError;
pub use gauges::{PeakWatch, Readings};
pub use hinge::BilinearSpring;
pub use interaction::{ColumnHinges, Interaction, InteractionCurve};
pub use newmark::Newmark;
pub use plant::Plant;
#[cfg(feature = "tool")]
pub(crate) use rows::concatenate;
pub use rows::{Rows, Vector};
pub use stepper::Stepper;
