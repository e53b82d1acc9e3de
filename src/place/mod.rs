//! The search for the best wire layout.
//!
//! [`search`] proves the optimum where that takes seconds, and otherwise improves an engineer's guess by swaps. Effort
//! is counted in steps and never read from a clock, so a seed gives the same answer on any number of threads.
//!
//! ```
//! use sma_cosim::input::study::Study;
//! use sma_cosim::place::{self, Assurance, Control, Options};
//!
//! let study = Study::open("examples/lab-frame/study.toml".as_ref(), None)?;
//! let options = Options { wires: Some(2.into()), ..Options::default() };
//! let placement = place::search(&study.problem, &study.validation, &options, &Control::default())?;
//! assert!(placement.results[0].assurance >= Assurance::Screened);
//! assert_eq!(placement.results[0].positions.len(), 2);
//! # Ok::<(), sma_cosim::Error>(())
//! ```

mod breeding;
mod conclusion;
mod control;
mod count;
mod counts;
mod fingerprint;
mod full;
mod goal;
mod guide;
mod journal;
mod local;
mod memory;
mod moves;
mod options;
mod placement;
mod plan;
mod ranking;
mod rules;
mod screen;
mod screening;
mod search;
mod shaker;
mod shard;
mod space;
mod statics;
mod surrogate;
mod sweep;
mod symmetry;
mod trial;

pub use control::{Control, Progress};
pub use counts::Counts;
pub(crate) use fingerprint::digest;
pub use goal::{Demand, Goal, Objective, Suite};
pub use options::{Method, OptionError, Options};
pub use placement::{Assurance, Choice, Generation, Placement, Validation};
pub use plan::search;
pub use shard::{Shard, merge};
