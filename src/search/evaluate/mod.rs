//! Running layouts: on which model, on all threads, never twice, and through the checkpoint.

mod models;
mod screen;

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::control::Stopped;
use super::goal::Score;
use super::{Assurance, Control, Demand, Goal};
use crate::analysis::Brace;
pub(super) use models::{Model, Models, Outcome, Profile, SECOND, Work};
pub(super) use screen::Screen;

/// Finalists are run in batches that double up to this size, so that the first few raise the bar for the rest.
const MAX_FINALISTS_PER_BATCH: usize = 256;

/// Analysing more of a search's best could gain only the error of the shared step.
const MAX_LEADERS: usize = 4;

/// A candidate, in whole numbers that its [`Encoding`] gives a meaning.
pub(super) type Layout = Vec<usize>;

/// All that an evaluator needs to know of a space.
pub(super) trait Encoding: Sync {
    /// The layout that stands for all that are sure to answer alike.
    fn canonical(&self, layout: &[usize]) -> Layout;

    /// Its braces, as they would be built.
    fn braces(&self, layout: &[usize]) -> Vec<Brace>;

    /// The same, with braces that move alike joined into one, which is less work to run.
    fn joined(&self, layout: &[usize]) -> Vec<Brace>;
}

/// What all the evaluators of one search share.
pub(super) struct Context<'a> {
    pub models: Models<'a>,
    pub encoding: &'a dyn Encoding,
    pub control: &'a Control<'a>,
    pub checkpoint: &'a Checkpoint<'a>,
}

/// The best layout that the reference model has run.
pub(super) struct Incumbent {
    pub layout: Layout,
    pub score: Score,
}

/// What a sieve did with some layouts.
#[derive(Serialize, Deserialize)]
struct Sifted {
    /// Those that it could not leave out.
    passed: Vec<(Layout, Demand)>,
    tried: usize,
    work: Work,
}

pub(super) struct Evaluator<'a> {
    pub context: &'a Context<'a>,
    pub goal: Goal,
    /// The count of braces, for reports of progress.
    braces: usize,
    /// The model whose figures are those of a single run.
    pub reference: Model,
    /// The cheapest model that can be trusted to pick layouts for the reference.
    pub screen: Screen,
    /// By model, and then by canonical layout.
    outcomes: BTreeMap<Model, HashMap<Layout, Outcome>>,
    pub incumbent: Option<Incumbent>,
    /// How many layouts have an outcome, on any model.
    pub evaluations: usize,
    pub work: Work,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: &'a Context<'a>, braces: usize) -> Self {
        let (goal, is_exact) = (context.models.goal, context.models.is_exact());
        let (reference, screen) = (if is_exact { Model::Shared } else { Model::Analysis }, Screen::new(goal, is_exact));
        let (outcomes, incumbent, evaluations, work) = Default::default();
        Self { context, goal, braces, reference, screen, outcomes, incumbent, evaluations, work }
    }

    /// The outcome of each layout. One that does not converge is left to the reference, which may shorten the step.
    pub fn run(&mut self, layouts: &[Layout], model: Model) -> Result<Vec<Outcome>, Stopped> {
        let canonical = layouts.iter().map(|layout| self.context.encoding.canonical(layout)).collect_vec();
        let new = canonical.iter().filter(|layout| self.is_new(layout, model)).unique().cloned().collect_vec();
        if !new.is_empty() {
            let simulator = &self.context.models.simulator;
            let key = ("run", model, &simulator.steps, simulator.plant.stiffness.len(), &new);
            let (outcomes, work) = self.context.checkpoint.recall(&key, || self.measure(&new, model))?;
            self.work += work;
            for (layout, mut outcome) in new.into_iter().zip(outcomes) {
                if outcome.unconverged && model != self.reference {
                    outcome = self.run(std::slice::from_ref(&layout), self.reference)?.remove(0);
                }
                self.keep(layout, outcome, model);
            }
        }
        Ok(canonical.iter().map(|layout| self.outcomes[&model][layout].clone()).collect())
    }

    /// Runs on the reference each of the `finalists`, with its demand on the screen, that might yet be the best.
    fn confirm(&mut self, mut finalists: Vec<(Layout, Demand)>) -> Result<(), Stopped> {
        finalists.sort_by_key(|(_, demand)| self.goal.score(demand));
        let mut size = 1;
        while !finalists.is_empty() {
            let (layouts, demands): (Vec<_>, Vec<_>) = finalists.drain(..size.min(finalists.len())).unzip();
            for (truth, rough) in self.run(&layouts, self.reference)?.iter().zip(&demands) {
                self.screen.compare(rough, &truth.demand);
            }
            let is_beaten = self.bar(self.screen.margins());
            finalists.retain(|(_, demand)| !is_beaten(demand));
            size = (2 * size).min(MAX_FINALISTS_PER_BATCH);
        }
        Ok(())
    }

    /// Confirms the shared model's best few, after a search that has not tried every layout.
    pub fn confirm_leaders(&mut self) -> Result<(), Stopped> {
        let leaders = self.leaders(Model::Shared).take(MAX_LEADERS);
        self.confirm(leaders.map(|(layout, outcome)| (layout.clone(), outcome.demand)).collect())
    }

    /// Holds the screen against the reference on `sample`, where [`Screen::choose`] held it against the shared model.
    pub fn measure_margin(&mut self, sample: &[Layout]) -> Result<(), Stopped> {
        if !self.context.models.is_exact() {
            let (outcomes, truths) = (self.run(sample, self.screen.model)?, self.run(sample, self.reference)?);
            outcomes.iter().zip(&truths).for_each(|(rough, truth)| self.screen.compare(&rough.demand, &truth.demand));
        }
        Ok(())
    }

    /// Screens the layouts of each of the `chunks`, confirms those within `margins` of the incumbent, and counts them
    /// all. `key` must tell these chunks from any others.
    pub fn sift(
        &mut self,
        key: &impl Serialize,
        chunks: impl IndexedParallelIterator<Item = Vec<Layout>>,
        margins: Demand,
    ) -> Result<usize, Stopped> {
        let key = ("sift", key, self.screen.model, margins, self.incumbent.as_ref().map(|best| &best.layout));
        let parts: Vec<Sifted> =
            self.context.checkpoint.recall(&key, || chunks.map(|layouts| self.sieve(layouts, margins)).collect())?;
        self.work += parts.iter().map(|part| part.work).sum::<Work>();
        let tried = parts.iter().map(|part| part.tried).sum();
        self.confirm(parts.into_iter().flat_map(|part| part.passed).collect())?;
        Ok(tried)
    }

    /// The work for a layout like this one, if no run ends early.
    pub fn layout_work(&self, layout: &Layout, model: Model) -> Work {
        self.context.models.work(model, &self.context.encoding.joined(layout))
    }

    pub fn outcome(&self, layout: &Layout, model: Model) -> Option<&Outcome> {
        self.outcomes.get(&model)?.get(&self.context.encoding.canonical(layout))
    }

    pub fn is_new(&self, layout: &Layout, model: Model) -> bool {
        self.outcome(layout, model).is_none()
    }

    /// The layouts that `model` has run, from the best.
    pub fn leaders(&self, model: Model) -> impl Iterator<Item = (&Layout, &Outcome)> {
        let outcomes = self.outcomes.get(&model).into_iter().flatten();
        outcomes.sorted_by_cached_key(|&(layout, outcome)| (self.goal.score(&outcome.demand), layout))
    }

    /// The incumbent, or else the screen's best.
    pub fn best(&self) -> Option<(&Layout, &Outcome)> {
        self.leaders(if self.incumbent.is_some() { self.reference } else { self.screen.model }).next()
    }

    /// Whether the incumbent is within every limit.
    pub fn is_met(&self) -> bool {
        self.incumbent.as_ref().is_some_and(|best| best.score.meets_limits())
    }

    /// Whether some layout is within every limit, on the reference or on the shared model unless that is refuted.
    pub fn seems_met(&self) -> bool {
        let mut unrefuted = self.leaders(Model::Shared).filter(|(layout, _)| self.is_new(layout, self.reference));
        self.is_met() || unrefuted.next().is_some_and(|(_, outcome)| self.goal.is_met_by(&outcome.demand))
    }

    /// How many layouts have been run to the end on the full model.
    pub fn full_runs(&self) -> usize {
        self.outcomes.range(Model::Shared..).flat_map(|(_, outcomes)| outcomes.keys()).unique().count()
    }

    pub fn unconverged(&self) -> usize {
        self.leaders(self.reference).filter(|(_, outcome)| outcome.unconverged).count()
    }

    /// The most that can be claimed, given the runs that did not converge and the steps that did not settle.
    pub fn assurance(&self) -> Assurance {
        match self.leaders(self.reference).position(|(_, outcome)| outcome.unsettled) {
            _ if self.unconverged() > 0 => Assurance::Unproven,
            Some(0) => Assurance::Unproven,
            Some(_) => Assurance::Screened,
            None => Assurance::Proven,
        }
    }

    pub fn report(&self, stage: &str, share: f64) {
        let best = self.incumbent.as_ref().filter(|best| best.score.may_win()).map(|best| best.score.value);
        self.context.control.report(self.braces, stage, share, best);
    }

    fn keep(&mut self, layout: Layout, outcome: Outcome, model: Model) {
        let score = self.goal.score(&outcome.demand);
        if model == self.reference && self.incumbent.as_ref().is_none_or(|best| score < best.score) {
            self.incumbent = Some(Incumbent { layout: layout.clone(), score });
        }
        self.evaluations += usize::from(self.outcomes.values().all(|outcomes| !outcomes.contains_key(&layout)));
        self.outcomes.entry(model).or_default().insert(layout, outcome);
    }

    /// Says whether the incumbent beats a demand, even if each figure is overstated by its share in `margins`.
    fn bar(&self, margins: Demand) -> impl Fn(&Demand) -> bool + use<> {
        let (goal, bar) = (self.goal, self.incumbent.as_ref().map_or(Score::PASS, |best| best.score.min(Score::PASS)));
        move |demand| goal.score(&demand.zip(margins, |figure, margin| figure / (1.0 + margin))) > bar
    }

    /// Runs each layout through every record, on all threads.
    fn measure(&self, layouts: &[Layout], model: Model) -> (Vec<Outcome>, Work) {
        let Context { models, encoding, control, .. } = self.context;
        if model == Model::Analysis {
            let analyse = |layout: &Layout| (!control.is_stopped()).then(|| models.analyse(&encoding.braces(layout)));
            let outcomes = layouts.par_iter().filter_map(analyse).map(|suite| self.pool(suite.iter())).collect();
            return (outcomes, layouts.iter().map(|layout| self.layout_work(layout, model)).sum());
        }
        let joined = layouts.iter().map(|layout| encoding.joined(layout)).collect_vec();
        let jobs = joined.chunks(model.width()).cartesian_product(0..models.records()).collect_vec();
        let shake = |(group, motion)| models.shake(model, group, motion, &|_, _| control.is_stopped());
        let runs: Vec<_> = jobs.into_par_iter().with_max_len(1).map(shake).collect();
        let outcomes = runs.chunks(models.records()).flat_map(|suite| {
            (0..suite[0].0.len()).map(move |lane| self.pool(suite.iter().map(|(group, _)| &group[lane])))
        });
        (outcomes.collect(), runs.iter().map(|(_, work)| work).sum())
    }

    /// The outcome over the envelope, from that of each record in each case.
    fn pool<'o>(&self, runs: impl Iterator<Item = &'o Outcome>) -> Outcome {
        let runs = runs.collect_vec();
        let cases = runs.chunks(self.context.models.suite()).map(|suite| self.pool_suite(suite.iter().copied()));
        cases.reduce(Outcome::max).unwrap_or_default()
    }

    /// The outcome of a suite, from that of each record.
    fn pool_suite<'o>(&self, suite: impl ExactSizeIterator<Item = &'o Outcome>) -> Outcome {
        let (mut total, records) = (Outcome::default(), suite.len());
        for one in suite {
            total.demand = self.goal.add(total.demand, one.demand, records);
            total.storeys.resize(total.storeys.len().max(one.storeys.len()), 0.0);
            for (pooled, &ratio) in total.storeys.iter_mut().zip(&one.storeys) {
                *pooled = self.goal.pool(*pooled, ratio, records);
            }
            total.unconverged |= one.unconverged;
            total.unsettled |= one.unsettled;
            total.profiles.extend_from_slice(&one.profiles);
        }
        total
    }

    /// On this thread, a record at a time. A run ends as soon as it is beaten. A layout that the screen might not hold
    /// stable runs on the shared model, and one that does not converge passes with no demand.
    fn sieve(&self, layouts: Vec<Layout>, margins: Demand) -> Sifted {
        let (Context { models, encoding, control, .. }, bar) = (self.context, self.bar(margins));
        let is_beaten = |demand: &Demand| bar(demand) || control.is_stopped();
        // Each layout has a total for each case, and is judged on the worst of them.
        let (suite, cases) = (models.suite(), models.records() / models.suite());
        let add = |totals: &[Demand], motion: usize, one: Demand| self.goal.add(totals[motion / suite], one, suite);
        let worst = |totals: &[Demand]| totals.iter().copied().fold(Demand::default(), Demand::max);
        let mut sifted = Sifted { passed: Vec::new(), tried: layouts.len(), work: 0.0 };
        let entries =
            layouts.into_iter().map(|layout| (encoding.joined(&layout), layout, vec![Demand::default(); cases]));
        let (stable, stiff): (Vec<_>, Vec<_>) =
            entries.partition(|(joined, ..)| models.is_stable(self.screen.model, joined));
        for (model, mut left) in [(self.screen.model, stable), (Model::Shared, stiff)] {
            for motion in 0..models.records() {
                for group in left.chunks_mut(model.width()) {
                    let joined = group.iter().map(|(joined, ..)| joined.clone()).collect_vec();
                    let can_end = |lane: usize, so_far| is_beaten(&add(&group[lane].2, motion, so_far));
                    let (mut outcomes, mut work) = models.shake(model, &joined, motion, &can_end);
                    // A long step can fail a structure that stands, so the shared step has the last word on that.
                    if matches!(model, Model::Coarse { .. }) && outcomes[0].demand.failures > 0 {
                        sifted.work += work;
                        (outcomes, work) = models.shake(Model::Shared, &joined, motion, &can_end);
                    }
                    for ((_, layout, total), outcome) in group.iter_mut().zip(outcomes) {
                        total[motion / suite] = add(total, motion, outcome.demand);
                        sifted.passed.extend(outcome.unconverged.then(|| (layout.clone(), Demand::default())));
                    }
                    sifted.work += work;
                }
                left.retain(|(_, _, total)| !is_beaten(&worst(total)));
            }
            sifted.passed.extend(left.into_iter().map(|(_, layout, total)| (layout, worst(&total))));
        }
        sifted
    }
}
