//! Sizing the braces: the least wire that meets the limits.
//!
//! The bays are chosen by a static push (`sites`), and the first sizes by equal damage. Sequential linear programming
//! then lightens them on a cheap model (`descent`), and a full analysis has the last word (`check`).

mod check;
mod descent;
mod design;
mod equal_damage;
mod limits;
mod linear;
mod options;
mod sites;
mod sizing;
mod trials;
mod types;

use itertools::{Itertools, chain};
use rand::SeedableRng;

use super::checkpoint::{self, Checkpoint};
use super::control::Stopped;
use super::evaluate::{Context, Models, Work};
use super::{Control, Goal, Shard, Warning};
use crate::analysis::{Brace, Motion, Problem, prepare};
use crate::genetic::Random;
use crate::units::Ratio;
use crate::{Error, InvalidValue, Result};
use check::Checked;
use descent::{Change, Radii, descend, restart, scatter};
use design::{Design, Schedule};
use equal_damage::{equal_damage, strengthen};
pub use limits::Limit;
use limits::Limits;
pub use options::SizeOptions;
use sites::Candidates;
pub use sizing::{CurvePoint, LimitCheck, LimitUse, Sizing};
use trials::{Budget, Trials};
use types::{retype, with_types};

/// How many bays of each storey to try bracing. More spare the columns, and balance a plan.
const BAYS: [usize; 3] = [1, 2, 4];

/// More bays must save this share of the wire, to be worth their connections.
const MIN_SAVING: f64 = 0.03;

/// The work that a search may do, at an effort of one.
const WORK: Work = 4e11;

/// The most restarts, and the share of that work which they may take. They seldom gain on a frame with members, whose
/// runs are dear, and often on a shear building, whose weak storeys make its response rough.
const RESTARTS: f64 = 8.0;
const RESTART_SHARE: f64 = 0.05;

/// The search runs at this many times the settled step. Its peaks then err by a per cent or so, which is corrected.
const COARSENING: f64 = 2.0;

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
    let job = Job { problem, options, goal, candidates, control, checkpoint: &checkpoint };

    let (context, starts, evaluations) = job.start()?;
    let limits = Limits::new(problem, &goal, starts[0].sites.len());
    let mut trials = Trials::new(&context, &limits, job.budget(evaluations));
    let mut random = Random::seed_from_u64(options.seed);
    random.set_stream(options.shard.unwrap_or(Shard::WHOLE).index().into());
    let best = job.search(&mut trials, &starts, &mut random);
    let checked = Checked::settle(&mut trials, &best, &mut random)?;

    let unseen = (!validation.is_empty()).then(|| Problem { motions: validation.into(), ..problem.clone() });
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
    Ok(Sizing { curve, interrupted: control.is_stopped(), ..sizing })
}

fn in_size_table(InvalidValue { key, cause }: InvalidValue) -> Error {
    InvalidValue { key: key.replace("place.", "size."), cause }.into()
}

struct Job<'a> {
    problem: &'a Problem,
    options: &'a SizeOptions,
    goal: Goal,
    candidates: Candidates,
    control: &'a Control<'a>,
    checkpoint: &'a Checkpoint<'a>,
}

impl<'a> Job<'a> {
    /// The models for designs among `positions`, with the step and the modes that suit the `trial`.
    fn context(&self, positions: &[usize], trial: &[Brace]) -> Result<Context<'a>> {
        self.control.report(trial.len(), "choosing the step and the modes", 0.0, None);
        let mut simulator = prepare(self.problem, positions, trial, self.goal.settle())?;
        if self.options.screen && self.problem.settings.step.is_none() && simulator.takes_any_step() {
            simulator.steps.iter_mut().for_each(|step| *step *= COARSENING);
        }
        let models = Models::new(simulator, self.goal)?.with_profiles();
        Ok(Context { models, encoding: &Schedule, control: self.control, checkpoint: self.checkpoint })
    }

    fn budget(&self, evaluations_done: usize) -> Budget {
        let evaluations = self.options.analyses.map_or(usize::MAX, usize::from).saturating_sub(evaluations_done).max(1);
        Budget { work: WORK * self.options.effort, evaluations }
    }

    /// Designs of equal damage in the bays that serve best, with models that suit the first, and how many were tried.
    fn start(&self) -> Result<(Context<'a>, Vec<Design>, usize)> {
        let bare = self.context(&self.candidates.positions(), &[])?;
        let spreads = BAYS.iter().map(|&bays| self.candidates.sites(&bare.models, bays)).dedup().collect_vec();
        let limits = Limits::new(self.problem, &self.goal, spreads[0].len());
        let mut trials = Trials::new(&bare, &limits, self.budget(0));
        let (mut starts, mut need) =
            (vec![Design::new(spreads[0].clone(), spreads[0].iter().map(|_| [0.0; 2]))], f64::INFINITY);
        for sites in spreads {
            let Ok(points) = equal_damage(&mut trials, sites) else { break };
            if points[0].need() >= (1.0 - MIN_SAVING) * need {
                break;
            }
            need = points[0].need();
            starts = points.into_iter().map(|point| point.design).collect();
        }
        let positions = starts[0].sites.iter().flat_map(|site| site.positions.iter().copied()).sorted().collect_vec();
        Ok((self.context(&positions, &starts[0].braces())?, starts, trials.evaluator.evaluations))
    }

    /// The best design on the search's model. If the search is stopped, the best so far.
    fn search(&self, trials: &mut Trials<'_>, starts: &[Design], random: &mut Random) -> Design {
        let _stopped = self.improve(trials, starts, random);
        let design = trials.best().map_or(&starts[0], |best| &best.design);
        self.options.types.map_or(design.clone(), |types| with_types(design, types.get()))
    }

    fn improve(&self, trials: &mut Trials<'_>, starts: &[Design], random: &mut Random) -> Result<(), Stopped> {
        let restarts = (RESTARTS * self.options.effort).round() as usize;
        if self.options.screen {
            trials.try_batch(&starts[0])?;
        }
        if trials.run(starts.into())?.iter().any(|start| start.meets_limits() && start.design.wire() == 0.0) {
            return Ok(());
        }
        let best = |trials: &Trials<'_>| trials.best().map_or(&starts[0], |best| &best.design).clone();
        trials.report("sizing", 0.0);
        descend(trials, starts[0].clone(), Radii::COARSE, random)?;
        if let Some(types) = self.options.types {
            let typed = with_types(&best(trials), types.get());
            trials.forget();
            let typed = strengthen(trials, typed)?;
            descend(trials, typed, Radii::COARSE, random)?;
        }
        let (count, change): (_, Change) =
            if self.options.types.is_some() { (2 * restarts, retype) } else { (restarts, scatter) };
        restart(trials, count, RESTART_SHARE * self.budget(0).work, change, random)?;
        descend(trials, best(trials), Radii::FINE, random)
    }
}
