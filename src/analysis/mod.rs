//! Time stepping, the coupling to wires, and response figures.
//!
//! A [`Problem`] is a structure, its wires and its ground motions. [`Problem::analyse`] shakes one layout, with the
//! step and the modes checked. [`prepare`] does the checks once, for shaking many.

mod brace;
mod case;
mod comparison;
mod energy;
mod error;
mod export;
mod figures;
mod ground;
mod history;
mod incremental;
mod member_watch;
mod members;
mod motion;
mod plant;
mod problem;
mod record;
mod recorder;
mod refine;
mod response;
mod results;
mod run;
mod scaling;
mod simulator;
mod spectrum;
mod strong_motion;
mod warnings;
mod wires;

pub use brace::{Brace, BraceCheck};
pub use case::{Case, CaseResult};
pub use comparison::Comparison;
pub use energy::Energy;
pub use error::AnalysisError;
pub use export::{Extract, Selection, export_structure};
pub use figures::{Change, Figures};
#[doc(hidden)]
pub use ground::Ground;
pub use history::History;
pub use incremental::{Curve, Incremental, Intensity, Level};
pub use member_watch::MemberPeaks;
pub use members::{FootCheck, MemberCheck};
pub use motion::Motion;
pub use problem::{MAX_STEPS, Problem, Progress, Settings};
pub use record::Record;
pub use recorder::respond;
pub use refine::{Settle, prepare};
pub use response::{Keep, Response, Status};
pub use results::Analysis;
pub use run::{Measure, Outcome, Peaks, Run};
pub use scaling::{DesignSpectrum, GroundType, Scaling, Target, TargetFit};
pub use simulator::Simulator;
pub use spectrum::{Ordinate, Spectrum, log_periods, spectra};
pub(crate) use strong_motion::{strong_duration, strong_motion};
pub use warnings::{RecordWarning, StepDoubt, Warning};
pub use wires::{Link, NamedModel, WireModel, Wires};
