//! The searches for the best layout of equal braces, and for the lightest sized ones ([`size`]).
//!
//! [`place`] tries every layout where that takes seconds, and otherwise improves an engineer's guess by moving braces.
//! Work is counted and never read from a clock, so a seed gives the same answer on any number of threads.
//!
//! ```
//! use sma_cosim::Study;
//! use sma_cosim::search::{self, Control, Options};
//!
//! let study = Study::open("examples/lab-frame/study.toml".as_ref(), None)?;
//! let options = Options { wires: Some(2.into()), screen: false, ..Options::default() };
//! let placement = search::place(&study.problem, &study.validation, &options, &Control::default())?;
//! assert!(placement.results[0].proven);
//! assert_eq!(placement.results[0].positions.len(), 2);
//! # Ok::<(), sma_cosim::Error>(())
//! ```

mod checkpoint;
mod control;
mod counts;
mod error;
mod evaluate;
mod final_check;
mod goal;
mod merge;
mod options;
mod placement;
mod result;
mod shard;
mod size;
mod space;
mod strategy;

pub(crate) use checkpoint::digest;
pub use control::{Control, Progress};
pub use counts::Counts;
pub use error::{SearchError, Warning};
pub use goal::{Demand, Goal, Objective, Suite};
pub use merge::{merge, merge_any};
pub use options::{Method, Options};
pub use placement::{Assurance, Choice, Generation, Placement, Validation};
pub use result::Search;
pub use shard::Shard;
pub use size::{CurvePoint, Limit, LimitCheck, LimitUse, SizeOptions, Sizing, size, size_curve};

use itertools::Itertools;
use rand::SeedableRng;

use crate::analysis::{AnalysisError, Motion, Problem, Simulator, Wires, prepare};
use crate::genetic::Random;
use crate::{Error, Result};
use checkpoint::Checkpoint;
use evaluate::{Context, Encoding, Models};
use final_check::FinalCheck;
use space::Space;
use strategy::{Guide, Plan};

/// How many random layouts the step and the modes are tried on, before the bare structure.
const TRIALS: usize = 3;

/// Finds the best layout for each count of braces in `options`, and scores it on the `validation` motions too.
///
/// Every figure that it reports is that of [`Problem::analyse`].
pub fn place(problem: &Problem, validation: &[Motion], options: &Options, control: &Control<'_>) -> Result<Placement> {
    options.check()?;
    let wires = checked_wires(problem)?;
    let (goal, mut space) = (options.goal(wires), Space::new(problem, wires.brace(0), options)?);
    let counts = space.wanted_counts(options)?;
    // The fewest braces that meet a limit usually fill well under half of the positions.
    let typical = counts[if options.wires.is_some() { counts.len() - 1 } else { counts.len() / 4 }];
    control.report(typical, "choosing the step and the modes", 0.0, None);
    let models = Models::new(shared_simulator(problem, &space, typical, &goal)?, goal)?;
    space.pair_mirror_images(&models.simulator);

    let fingerprint = checkpoint::fingerprint(problem, validation, options)?;
    let checkpoint = Checkpoint::open(control, &fingerprint, options.shard);
    let guide = Guide::new(&space, &models);
    let context = Context { models, encoding: &space, control, checkpoint: &checkpoint };
    let mut plan = Plan::new(&context, &guide, options);
    let interrupted = plan.run(&counts).is_err();

    let check = FinalCheck::new(&context.models, validation);
    let mut placement = Placement {
        format: Placement::FORMAT,
        fingerprint,
        shard: options.shard,
        seed: options.seed,
        goal,
        wires_per_brace: Some(wires.count),
        results: plan.reported(interrupted).map(|count| count.choice(&check)).try_collect()?,
        bare: check.demand(&[])?,
        bare_validation: check.validate(&[])?,
        knee: None,
        fewest: None,
        fewest_proven: false,
        fewest_assurance: Assurance::Unproven,
        interrupted,
        resumed: checkpoint.is_resumed(),
        warnings: checkpoint.close(interrupted).into_iter().collect(),
    };
    if options.wires.is_some() && !interrupted && placement.results.len() < counts.len() {
        placement.warnings.push(Warning::RangeNotSearched);
    }
    let is_bare_enough = placement.bare.is_some_and(|bare| goal.is_met_by(&bare));
    placement.summarise(|fewest| plan.rules_out_fewer(fewest, is_bare_enough));
    Ok(placement)
}

/// The wires of a problem that can be searched.
fn checked_wires(problem: &Problem) -> Result<&Wires, AnalysisError> {
    let wires = problem.wires.as_ref().ok_or(AnalysisError::NoWires)?;
    if problem.motions.is_empty() {
        return Err(AnalysisError::NoMotions);
    }
    wires
        .cases()
        .iter()
        .find_map(|case| case.failure)
        .map_or(Ok(wires), |failure| Err(AnalysisError::Temperature(failure)))
}

/// The problem under the `validation` motions, which the search does not see, if there are any.
fn unseen(problem: &Problem, validation: &[Motion]) -> Option<Problem> {
    (!validation.is_empty()).then(|| Problem { motions: validation.into(), ..problem.clone() })
}

/// The step and the modes that all layouts share, chosen on one of so many `braces`. No seed changes them.
fn shared_simulator<'a>(problem: &'a Problem, space: &Space, braces: usize, goal: &Goal) -> Result<Simulator<'a>> {
    let settle = goal.settle();
    let (positions, mut random) = (space.all_positions(), Random::seed_from_u64(0));
    let trials = std::iter::repeat_with(|| space.braces(&space.random(braces, &mut random))).take(TRIALS);
    let mut attempts = trials.map(|trial| prepare(problem, &positions, &trial, settle));
    let ended = attempts.find(|attempt| attempt.as_ref().err().is_none_or(Error::is_bad_input));
    ended.unwrap_or_else(|| prepare(problem, &positions, &[], settle))
}
