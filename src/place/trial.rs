//! The search for one wire count: every layout run so far, and how far the screen can be trusted.

use std::collections::HashMap;

use itertools::Itertools;
use rand::SeedableRng;

use super::control::Stopped;
use super::full::Full;
use super::goal::Score;
use super::guide::Guide;
use super::screen::{Basis, Screen};
use super::search::Search;
use super::shaker::{Bar, Outcome, Shaker, Work};
use super::space::Layout;
use super::{Demand, Progress};
use crate::genetic::Random;

/// How many layouts are run both ways to choose the screen's modes.
const SAMPLE: usize = 16;

/// The screen takes the fewest modes that give an error under the first. Past the second it is of no use.
const GOOD_ERROR: f64 = 0.001;
const LARGEST_ERROR: f64 = 0.015;

/// The margin is this many times the largest error seen, and never less than the least.
const SAFETY: f64 = 4.0;
const LEAST_MARGIN: f64 = 0.002;

/// A screen must be this many times cheaper than a run in full.
const LEAST_GAIN: f64 = 3.0;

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
    pub screen: Option<Screen<'a>>,
    /// What a screen can be made from, until that has been tried.
    basis: Option<&'a Basis>,
    /// By [`Fidelity`], and then by canonical layout.
    outcomes: [HashMap<Layout, Outcome>; 2],
    /// The largest share by which the screen has missed each figure.
    errors: Demand,
    /// The best score in full, and at either fidelity.
    pub best: Option<Score>,
    best_seen: Option<Score>,
    /// How many layouts have been run, at either fidelity.
    pub evaluations: usize,
    pub work: Work,
}

impl<'a> Trial<'a> {
    /// Its random choices depend on the seed, the shard and the count.
    pub fn new(search: &'a Search<'a>, guide: &'a Guide<'a>, basis: Option<&'a Basis>, wires: usize) -> Self {
        let mut random = Random::seed_from_u64(search.options.seed);
        random.set_stream((search.options.shard.map_or(0, |shard| u64::from(shard.index() - 1)) << 32) + wires as u64);
        let (outcomes, errors) = Default::default();
        let (screen, best, best_seen, evaluations, work) = (None, None, None, 0, 0.0);
        Self { search, guide, wires, random, screen, basis, outcomes, errors, best, best_seen, evaluations, work }
    }

    /// The cheapest way that there is to run a layout.
    pub fn fidelity(&self) -> Fidelity {
        if self.screen.is_some() { Fidelity::Screened } else { Fidelity::Full }
    }

    pub fn outcome(&self, layout: &Layout, fidelity: Fidelity) -> Option<&Outcome> {
        self.outcomes[fidelity as usize].get(&self.search.space.canonical(layout))
    }

    pub fn runs(&self, fidelity: Fidelity) -> usize {
        self.outcomes[fidelity as usize].len()
    }

    /// The layouts that have been run, from the best.
    pub fn leaders(&self, fidelity: Fidelity) -> impl Iterator<Item = (&Layout, &Outcome)> {
        let outcomes = self.outcomes[fidelity as usize].iter();
        let scored = outcomes.map(|entry| (self.search.goal.score(&entry.1.demand), entry));
        scored.sorted_by(|a, b| a.0.order(&b.0).then_with(|| a.1.0.cmp(b.1.0))).map(|(_, entry)| entry)
    }

    /// The outcome of each layout. None is run twice.
    pub fn run(&mut self, layouts: &[Layout], fidelity: Fidelity) -> Result<Vec<Outcome>, Stopped> {
        let (search, full) = (self.search, Full(self.search));
        let layouts = layouts.iter().map(|layout| search.space.canonical(layout)).collect_vec();
        let is_new = |layout: &&Layout| !self.outcomes[fidelity as usize].contains_key(*layout);
        let new = layouts.iter().filter(is_new).unique().cloned().collect_vec();
        if !new.is_empty() {
            let screen = self.screen.as_ref().filter(|_| fidelity == Fidelity::Screened);
            let shaker = screen.map_or(&full as &dyn Shaker, |screen| screen);
            let (outcomes, work) = search.journal.recall(&(&new, fidelity), || search.measure(shaker, &new))?;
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
        }
        self.evaluations += usize::from(self.outcomes.iter().all(|outcomes| !outcomes.contains_key(&layout)));
        self.outcomes[fidelity as usize].insert(layout, outcome);
    }

    /// Tries ever more modes on the `guesses` and on random layouts, and keeps a screen if one is good enough.
    pub fn choose_screen(&mut self, guesses: &[Layout]) -> Result<(), Stopped> {
        let (search, Some(basis)) = (self.search, self.basis.take()) else { return Ok(()) };
        let random = std::iter::repeat_with(|| search.space.random(self.wires, &mut self.random));
        let sample = guesses.iter().cloned().chain(random).take(SAMPLE).collect_vec();
        let (truths, full_work) = (self.run(&sample, Fidelity::Full)?, Full(search).work(&sample[0]));
        let mut least = LARGEST_ERROR;
        for screen in basis.sizes().map(|size| Screen::new(search, basis, size)) {
            if least < GOOD_ERROR || LEAST_GAIN * screen.work(&sample[0]) > full_work {
                break;
            }
            let (outcomes, work) = search.measure(&screen, &sample);
            self.work += work;
            let each = outcomes.iter().zip(&truths).filter_map(|(rough, truth)| errors(&rough.demand, &truth.demand));
            let Some(errors) = each.reduce(|a, b| a.zip(b, f64::max)) else { break };
            // More modes cost more, and must earn that.
            if self.relevant(errors) < if self.screen.is_some() { 0.7 * least } else { least } {
                (least, self.errors, self.screen) = (self.relevant(errors), errors, Some(screen));
            }
        }
        if search.control.is_stopped() { Err(Stopped) } else { Ok(()) }
    }

    /// The largest of `shares` that bears on a score. Few layouts lie near a limit, so those count for less.
    pub fn relevant(&self, shares: Demand) -> f64 {
        let goal = &self.search.goal;
        let drift = goal.drift_limit.map_or(0.0, |_| shares.drift_ratio);
        let acceleration = goal.acceleration_limit_m_s2.map_or(0.0, |_| shares.acceleration_m_s2);
        goal.value(&shares).max(drift.max(acceleration) / 2.0)
    }

    /// The share by which each figure may be overstated.
    pub fn margins(&self, fidelity: Fidelity) -> Demand {
        let screened = |slack: f64, error: f64| slack + (SAFETY * error).max(LEAST_MARGIN);
        if fidelity == Fidelity::Full { self.search.slack() } else { self.search.slack().zip(self.errors, screened) }
    }

    /// Whether the screen is still within half of `margins` on every figure, and worth using.
    pub fn is_within(&self, margins: Demand) -> bool {
        let used = self.errors.zip(margins, |error, margin| error / margin);
        self.relevant(used).max(used.wire_strain) <= 0.5
    }

    /// Gives up the screen if its errors have grown too large.
    pub fn review_screen(&mut self) {
        if self.relevant(self.errors) > LARGEST_ERROR {
            self.screen = None;
        }
    }

    /// What a layout must do to be of interest, given the best so far in full.
    pub fn bar(&self, margins: Demand) -> Bar {
        Bar { score: self.best.filter(|best| best.may_win()).unwrap_or(Score::PASS), margins }
    }

    /// Runs in full each of the `finalists`, with its demand at some `fidelity`, that might yet be the best.
    pub fn confirm(&mut self, mut finalists: Vec<(Layout, Demand)>, fidelity: Fidelity) -> Result<(), Stopped> {
        let goal = &self.search.goal;
        finalists.sort_by(|a, b| goal.score(&a.1).order(&goal.score(&b.1)));
        // The first few tighten the bar for the rest.
        let mut size = SAMPLE / 2;
        while !finalists.is_empty() {
            let (layouts, demands): (Vec<_>, Vec<_>) = finalists.drain(..size.min(finalists.len())).unzip();
            let truths = self.run(&layouts, Fidelity::Full)?;
            if fidelity == Fidelity::Screened {
                let each = demands.iter().zip(&truths).filter_map(|(rough, truth)| errors(rough, &truth.demand));
                self.errors = each.fold(self.errors, |a, b| a.zip(b, f64::max));
            }
            let bar = self.bar(self.margins(fidelity));
            finalists.retain(|(_, demand)| !bar.beats(goal, demand));
            size = (2 * size).min(SAMPLE * SAMPLE);
        }
        Ok(())
    }

    pub fn report(&self, stage: &str, share: f64) {
        if let Some(progress) = self.search.control.progress {
            let best = self.best_seen.filter(|best| best.may_win()).map(|best| best.value);
            progress(Progress { wires: self.wires, stage, share: share.min(1.0), best });
        }
    }
}

/// The share by which `rough` misses each figure. A run that fails in full tells nothing.
fn errors(rough: &Demand, truth: &Demand) -> Option<Demand> {
    let share = |rough: f64, truth: f64| if rough == truth { 0.0 } else { (rough / truth - 1.0).abs().min(1.0) };
    (truth.failures == 0).then(|| if rough.failures > 0 { truth.map(|_| 1.0) } else { rough.zip(*truth, share) })
}
