//! Time stepping, the coupling to wires, and response figures.
//!
//! A [`Problem`] is a structure, its wires and its ground motions. [`Problem::analyse`] shakes one layout, with the
//! step and the modes checked. [`Problem::simulator`] does the checks once, for shaking many.

mod brace;
mod comparison;
mod energy;
mod error;
mod export;
mod figures;
mod history;
mod incremental;
mod members;
mod motion;
mod problem;
mod record;
mod recorder;
mod refine;
mod results;
mod run;
mod simulator;
mod spectrum;
mod warnings;
mod wires;

pub use brace::Brace;
pub use comparison::Comparison;
pub use energy::Energy;
pub use error::AnalysisError;
pub use figures::{Change, Figures};
pub use history::History;
pub use incremental::{Curve, Incremental, Intensity, Level};
pub use members::MemberCheck;
pub use motion::{Motion, Scaling};
pub use problem::{MAX_STEPS, Problem, Settings};
pub use record::Record;
pub use refine::Settle;
pub use results::{Analysis, Keep, Response, Status};
pub use run::{Measure, Outcome, Peaks, Run};
pub use simulator::Simulator;
pub use spectrum::{Ordinate, Spectrum, log_periods, spectra};
pub use warnings::{RecordWarning, StepDoubt, Warning};
pub use wires::{Link, WireModel, Wires};
