//! The search for one wire count, with every layout that it has run.

use std::collections::HashMap;

use itertools::Itertools;
use rand::SeedableRng;

use super::Demand;
use super::control::Stopped;
use super::full::Full;
use super::goal::Score;
use super::guide::Guide;
use super::screening::Screening;
use super::search::Search;
use super::shaker::{Bar, Outcome, Shaker, Work};
use super::space::Layout;
use crate::genetic::Random;

/// Finalists are run in batches that grow between these sizes, so that the first few tighten the bar for the rest.
const BATCHES: [usize; 2] = [4, 256];

/// Which model runs a layout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fidelity {
    Full,
    Screened,
}

pub(super) struct Trial<'a> {
    pub search: &'a Search<'a>,
    pub guide: &'a Guide<'a>,
    pub wires: usize,
    pub random: Random,
    pub screening: Screening<'a>,
    /// By [`Fidelity`], and then by canonical layout.
    outcomes: [HashMap<Layout, Outcome>; 2],
    /// The best score in full, and at either fidelity.
    pub best: Option<Score>,
    best_seen: Option<Score>,
    /// Whether a run in full has been safely within the limits.
    pub is_met: bool,
    /// How many layouts have been run, at either fidelity.
    pub evaluations: usize,
    pub work: Work,
}

impl<'a> Trial<'a> {
    /// Its random choices depend on the seed, the shard and the count.
    pub fn new(search: &'a Search<'a>, guide: &'a Guide<'a>, screening: Screening<'a>, wires: usize) -> Self {
        let mut random = Random::seed_from_u64(search.options.seed);
        random.set_stream((search.options.shard.map_or(0, |shard| u64::from(shard.index() - 1)) << 32) + wires as u64);
        let (outcomes, best, best_seen, is_met, evaluations, work) = Default::default();
        Self { search, guide, wires, random, screening, outcomes, best, best_seen, is_met, evaluations, work }
    }

    /// The cheapest way that there is to run a layout.
    pub fn fidelity(&self) -> Fidelity {
        if self.screening.screen().is_some() { Fidelity::Screened } else { Fidelity::Full }
    }

    /// The work for a layout like this one, if its runs do not end early.
    pub fn layout_work(&self, layout: &Layout, fidelity: Fidelity) -> Work {
        self.with_shaker(fidelity, |shaker| shaker.work(layout))
    }

    fn with_shaker<T>(&self, fidelity: Fidelity, job: impl FnOnce(&dyn Shaker) -> T) -> T {
        job(self.screening.screen().filter(|_| fidelity == Fidelity::Screened).unwrap_or(&Full::new(self.search)))
    }

    pub fn outcome(&self, layout: &Layout, fidelity: Fidelity) -> Option<&Outcome> {
        self.outcomes[fidelity as usize].get(&self.search.space.canonical(layout))
    }

    pub fn full_runs(&self) -> usize {
        self.outcomes[Fidelity::Full as usize].len()
    }

    pub fn unconverged(&self) -> usize {
        self.outcomes[Fidelity::Full as usize].values().filter(|outcome| outcome.unconverged).count()
    }

    /// The layouts that have been run, from the best.
    pub fn leaders(&self, fidelity: Fidelity) -> impl Iterator<Item = (&Layout, &Outcome)> {
        let outcomes = self.outcomes[fidelity as usize].iter();
        let scored = outcomes.map(|entry| (self.search.goal.score(&entry.1.demand), entry));
        scored.sorted_by(|a, b| a.0.order(&b.0).then_with(|| a.1.0.cmp(b.1.0))).map(|(_, entry)| entry)
    }

    /// The outcome of each layout. None is run twice.
    pub fn run(&mut self, layouts: &[Layout], fidelity: Fidelity) -> Result<Vec<Outcome>, Stopped> {
        let search = self.search;
        let layouts = layouts.iter().map(|layout| search.space.canonical(layout)).collect_vec();
        let is_new = |layout: &&Layout| !self.outcomes[fidelity as usize].contains_key(*layout);
        let new = layouts.iter().filter(is_new).unique().cloned().collect_vec();
        if let Some(first) = new.first() {
            // No two models cost the same.
            let question = (&new, self.layout_work(first, fidelity));
            let measure = || self.with_shaker(fidelity, |shaker| search.measure(shaker, &new));
            let (outcomes, work) = search.journal.recall(&question, measure)?;
            self.work += work;
            new.into_iter().zip(outcomes).for_each(|(layout, outcome)| self.keep(layout, outcome, fidelity));
        }
        Ok(layouts.iter().map(|layout| self.outcomes[fidelity as usize][layout].clone()).collect())
    }

    fn keep(&mut self, layout: Layout, outcome: Outcome, fidelity: Fidelity) {
        let score = self.search.goal.score(&outcome.demand);
        let better = |best: Option<Score>| best.filter(|best| *best <= score).or(Some(score));
        self.best_seen = better(self.best_seen);
        if fidelity == Fidelity::Full {
            self.best = better(self.best);
            self.is_met |= self.search.goal.is_met_by(&outcome.demand.times(self.search.caution()));
        }
        self.evaluations += usize::from(self.outcomes.iter().all(|outcomes| !outcomes.contains_key(&layout)));
        self.outcomes[fidelity as usize].insert(layout, outcome);
    }

    /// Chooses a screen that errs by under `tolerance`, on a sample of so many layouts: `guesses`, then random ones.
    pub fn choose_screen(&mut self, guesses: &[Layout], size: usize, tolerance: f64) -> Result<(), Stopped> {
        if !self.screening.could_reach(tolerance, &guesses[0]) {
            return Ok(());
        }
        let random = std::iter::repeat_with(|| self.search.space.random(self.wires, &mut self.random));
        let sample = guesses.iter().cloned().chain(random).take(size).collect_vec();
        let truths = self.run(&sample, Fidelity::Full)?;
        self.outcomes[Fidelity::Screened as usize].clear();
        self.work += self.screening.choose(&sample, &truths, tolerance)?;
        Ok(())
    }

    /// The share by which each figure may be overstated.
    pub fn margins(&self, fidelity: Fidelity) -> Demand {
        if fidelity == Fidelity::Full { self.search.slack() } else { self.screening.margins() }
    }

    /// What a layout must do to be of interest, given the best so far in full.
    pub fn bar(&self, margins: Demand) -> Bar {
        Bar { score: self.best.filter(|best| best.may_win()).unwrap_or(Score::PASS), margins }
    }

    /// Runs in full each of the `finalists`, with its demand at some `fidelity`, that might yet be the best.
    pub fn confirm(&mut self, mut finalists: Vec<(Layout, Demand)>, fidelity: Fidelity) -> Result<(), Stopped> {
        let (goal, mut size) = (&self.search.goal, BATCHES[0]);
        finalists.sort_by(|a, b| goal.score(&a.1).order(&goal.score(&b.1)));
        while !finalists.is_empty() {
            let (layouts, demands): (Vec<_>, Vec<_>) = finalists.drain(..size.min(finalists.len())).unzip();
            let truths = self.run(&layouts, Fidelity::Full)?;
            if fidelity == Fidelity::Screened {
                demands.iter().zip(&truths).for_each(|(rough, truth)| self.screening.compare(rough, &truth.demand));
            }
            let bar = self.bar(self.margins(fidelity));
            finalists.retain(|(_, demand)| !bar.beats(goal, demand));
            size = (2 * size).min(BATCHES[1]);
        }
        Ok(())
    }

    pub fn report(&self, stage: &str, share: f64) {
        let best = self.best_seen.filter(|best| best.may_win()).map(|best| best.value);
        self.search.control.report(self.wires, stage, share, best);
    }
}
