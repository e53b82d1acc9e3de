//! Sizing the braces: the least wire that meets the limits.
//!
//! The bays are chosen by a static push (`sites`), and the first sizes by equal damage. Sequential linear programming
//! then lightens them on a cheap model (`descent`), and a full analysis has the last word (`check`).

mod check;
mod descent;
mod design;
mod equal_damage;
mod job;
mod limits;
mod linear;
mod options;
mod sites;
mod sizing;
mod trials;
mod types;

use itertools::chain;
use rand::SeedableRng;

use super::checkpoint::{self, Checkpoint};
use super::{Control, Shard, Warning};
use crate::analysis::{Motion, Problem, strong_motion};
use crate::genetic::Random;
use crate::units::Ratio;
use crate::{Error, InvalidValue, Result};
use check::Checked;
use job::Job;
pub use limits::Limit;
use limits::Limits;
pub use options::SizeOptions;
use sites::Candidates;
pub use sizing::{CurvePoint, LimitCheck, LimitUse, Sizing};
use trials::Trials;

/// Chooses where the braces go, how many wires each has and how long those are, for the least mass of wire.
///
/// The design is scored on the `validation` motions too. If none is found that meets the limits, the nearest is given.
///
/// ```
/// use sma_cosim::Study;
/// use sma_cosim::search::{self, Control, SizeOptions};
///
/// let study = Study::open("examples/lab-frame/study.toml".as_ref(), None)?;
/// let options = SizeOptions { drift_limit: Some("2 %".parse()?), pairs: true, effort: 0.1, ..SizeOptions::default() };
/// let sizing = search::size(&study.problem, &study.validation, &options, &Control::default())?;
/// assert!(sizing.check.meets_limits && sizing.wire_mass_kg < 0.02);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn size(problem: &Problem, validation: &[Motion], options: &SizeOptions, control: &Control<'_>) -> Result<Sizing> {
    options.check().map_err(in_size_table)?;
    let goal = options.shared().goal(super::checked_wires(problem)?);
    let candidates = Candidates::new(problem, options).map_err(in_size_table)?;
    let fingerprint = checkpoint::fingerprint(problem, validation, options)?;
    let checkpoint = Checkpoint::open(control, &fingerprint, options.shard);
    // The weak end of a record sets no peak, but it does set the drift at rest.
    let abridged = &if options.screen && !goal.needs_residuals() { strong_motion(problem)? } else { problem.clone() };
    let job = Job { problem, abridged, options, goal, candidates, control, checkpoint: &checkpoint };

    let (context, starts, evaluations) = job.start()?;
    let limits = Limits::new(problem, &goal, starts[0].sites.len());
    let mut trials = Trials::new(&context, &limits, job.budget(evaluations));
    let mut random = Random::seed_from_u64(options.seed);
    random.set_stream(options.shard.unwrap_or(Shard::WHOLE).index().into());
    let best = job.search(&mut trials, &starts, &mut random);
    let checked = Checked::settle(problem, &mut trials, &best, &mut random)?;

    let unseen = super::unseen(problem, validation);
    let validate =
        |unseen: Problem| Checked::new(&unseen, &context.models, &checked.point.design).map(|it| it.limits(&unseen));
    let (check, validation, interrupted) =
        (checked.limits(problem), unseen.map(validate).transpose()?, control.is_stopped());
    let warnings = checked.analysis.warnings.into_iter().map(Warning::Analysis);
    Ok(Sizing {
        format: Sizing::FORMAT,
        shard: options.shard,
        seed: options.seed,
        goal,
        wire_mass_kg: checked.analysis.wire_mass_kg,
        braces: checked.analysis.braces,
        check,
        validation,
        curve: Vec::new(),
        evaluations: evaluations + trials.evaluator.evaluations,
        interrupted,
        resumed: checkpoint.is_resumed(),
        warnings: chain!(warnings, interrupted.then_some(Warning::Stopped), checkpoint.close(interrupted)).collect(),
        fingerprint,
    })
}

/// As [`size`] for the first of the `drift_limits`, with the curve of mass against all of them.
pub fn size_curve(
    problem: &Problem,
    validation: &[Motion],
    options: &SizeOptions,
    drift_limits: &[Ratio],
    control: &Control<'_>,
) -> Result<Sizing> {
    let size_for = |limit: Ratio, validation| {
        size(problem, validation, &SizeOptions { drift_limit: Some(limit), ..options.clone() }, control)
    };
    let [first, others @ ..] = drift_limits else { return size(problem, validation, options, control) };
    let point = |limit: Ratio, sizing: &Sizing| CurvePoint {
        drift_limit: limit.0,
        wire_mass_kg: sizing.wire_mass_kg,
        meets_limits: sizing.check.meets_limits,
        braces: sizing.braces.clone(),
    };
    let sizing = size_for(*first, validation)?;
    let mut curve = Vec::from_iter((!others.is_empty()).then(|| point(*first, &sizing)));
    for &limit in others.iter().take_while(|_| !control.is_stopped()) {
        curve.push(point(limit, &size_for(limit, &[])?));
    }
    curve.sort_by(|a, b| a.drift_limit.total_cmp(&b.drift_limit));
    // A design for a tighter limit meets a looser one too.
    for looser in 1..curve.len() {
        let (tighter, own) = (&curve[looser - 1], &curve[looser]);
        if own.drift_limit != first.0
            && tighter.meets_limits
            && (!own.meets_limits || tighter.wire_mass_kg < own.wire_mass_kg)
        {
            curve[looser] = CurvePoint { drift_limit: own.drift_limit, ..tighter.clone() };
        }
    }
    Ok(Sizing { curve, interrupted: control.is_stopped(), ..sizing })
}

fn in_size_table(InvalidValue { key, cause }: InvalidValue) -> Error {
    InvalidValue { key: key.replace("place.", "size."), cause }.into()
}
