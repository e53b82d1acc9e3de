//! The stages of one search, from the bare structure to the best design on the search's model.

use itertools::Itertools;

use super::SizeOptions;
use super::check::Checked;
use super::descent::{Change, Radii, descend, restart, scatter};
use super::design::{Design, Schedule};
use super::equal_damage::{equal_damage, strengthen};
use super::limits::Limits;
use super::sites::Candidates;
use super::trials::{Budget, Trials};
use super::types::{retype, with_types};
use crate::Result;
use crate::analysis::{Brace, Problem, prepare};
use crate::genetic::Random;
use crate::search::checkpoint::Checkpoint;
use crate::search::control::Stopped;
use crate::search::evaluate::{Context, Models, SECOND, Work};
use crate::search::{Control, Goal};

/// How many bays of each storey to try bracing. More spare the columns, and balance a plan.
const BAYS: [usize; 3] = [1, 2, 4];

/// More bays must save this share of the wire, to be worth their connections.
const MIN_SAVING: f64 = 0.03;

/// The work that a search may do, at an effort of one. It is never less than so many designs take, for a few rounds of
/// a descent gain the most.
const WORK: Work = 30.0 * SECOND;
const MIN_DESIGNS: f64 = 100.0;

/// The most restarts, and the share of that work which they may take. They seldom gain on a frame with members, whose
/// runs are dear, and often on a shear building, whose weak storeys make its response rough.
const RESTARTS: f64 = 12.0;
const RESTART_SHARE: f64 = 0.1;

/// The search runs at this many times the settled step. Its peaks then err by a per cent or so, which is corrected.
const COARSENING: f64 = 2.0;

/// Nor does it take more steps than this in the first period, unless the records' samples are closer.
const MAX_STEPS_PER_PERIOD: f64 = 250.0;

pub struct Job<'a> {
    pub problem: &'a Problem,
    /// The same as the search shakes it.
    pub abridged: &'a Problem,
    pub options: &'a SizeOptions,
    pub goal: Goal,
    pub candidates: Candidates,
    pub control: &'a Control<'a>,
    pub checkpoint: &'a Checkpoint<'a>,
}

impl<'a> Job<'a> {
    /// The models for designs among `positions`, with the step and the modes that suit the `trial`.
    fn context(&self, positions: &[usize], trial: &[Brace]) -> Result<Context<'a>> {
        self.control.report(trial.len(), "choosing the step and the modes", 0.0, None);
        let mut simulator = prepare(self.abridged, positions, trial, self.goal.settle())?;
        if self.options.screen && self.problem.settings.step.is_none() && simulator.takes_any_step() {
            for run in 0..simulator.runs() {
                let shortest = simulator.motion(run).sampling().min(simulator.first_period() / MAX_STEPS_PER_PERIOD);
                simulator.steps[run] = shortest.max(COARSENING * simulator.steps[run]);
            }
        }
        let models = Models::new(simulator, self.goal)?.with_profiles();
        Ok(Context { models, encoding: &Schedule, control: self.control, checkpoint: self.checkpoint })
    }

    pub fn budget(&self, evaluations_done: usize) -> Budget {
        let evaluations = self.options.analyses.map_or(usize::MAX, usize::from).saturating_sub(evaluations_done).max(1);
        Budget { work: WORK * self.options.effort, evaluations }
    }

    /// Designs of equal damage in the bays that serve best, with models that suit the first, and how many were tried.
    pub fn start(&self) -> Result<(Context<'a>, Vec<Design>, usize)> {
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
    pub fn search(&self, trials: &mut Trials<'_>, starts: &[Design], random: &mut Random) -> Design {
        let _stopped = self.improve(trials, starts, random);
        let design = trials.best_or(&starts[0]);
        match self.options.types {
            Some(types) => with_types(&design, types.get()),
            None => design,
        }
    }

    fn improve(&self, trials: &mut Trials<'_>, starts: &[Design], random: &mut Random) -> Result<(), Stopped> {
        let restarts = (RESTARTS * self.options.effort).round() as usize;
        if self.options.screen {
            trials.try_batch(&starts[0])?;
        }
        if trials.run(starts.into())?.iter().any(|start| start.meets_limits() && start.design.wire() == 0.0) {
            return Ok(());
        }
        let each = trials.evaluator.layout_work(&starts[0].layout(), trials.model);
        trials.budget.work = trials.budget.work.max(MIN_DESIGNS * self.options.effort * each);
        let best = |trials: &Trials<'_>| trials.best_or(&starts[0]);
        trials.report("sizing", 0.0);
        descend(trials, starts[0].clone(), Radii::COARSE, random)?;
        if let Some(types) = self.options.types {
            let typed = with_types(&best(trials), types.get());
            trials.forget();
            let typed = strengthen(trials, typed)?;
            descend(trials, typed, Radii::COARSE, random)?;
        }
        if trials.spent() > 1.0 {
            return Ok(());
        }
        // A per cent of drift can be worth ten of wire, so the restarts must not chase the model's own error.
        if let Ok(checked) = Checked::new(self.problem, &trials.evaluator.context.models, &best(trials)) {
            trials.correct(&checked.point, 1.0)?;
        }
        let (count, change): (_, Change) =
            if self.options.types.is_some() { (2 * restarts, retype) } else { (restarts, scatter) };
        restart(trials, count, RESTART_SHARE * self.budget(0).work, change, random)?;
        if let Some(rival) = trials.rival() {
            descend(trials, rival.design.clone(), Radii::FINE, random)?;
        }
        descend(trials, best(trials), Radii::FINE, random).map(drop)
    }
}
