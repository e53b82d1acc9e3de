//! Which counts of braces to search, and with how much work: each in turn, or up to the fewest that meet the limits.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Count, Guide};
use crate::search::control::Stopped;
use crate::search::evaluate::{Context, Evaluator, Layout, Model, SECOND, Work};
use crate::search::space::Ranking;
use crate::search::{Assurance, Options};

/// The work that may go into one count that was asked for. The local searches of many counts share that of a few.
const COUNT_WORK: Work = 30.0 * SECOND;
const FEW_COUNTS: usize = 3;

/// A count takes the work of about so many analyses at the least: for its guesses, its checks and its finalists.
const MIN_COUNT_ANALYSES: f64 = 10.0;

/// A search for the fewest may do the work of so many analyses of the least count, and no less than this.
const FEWEST_ANALYSES: f64 = 66.0;
const MIN_FEWEST_WORK: Work = 5.0 * SECOND;

/// Going up, each count is probed with this share of that work. Every count is, until a few such probes are spent.
const PROBE_SHARE: f64 = 0.02;
const FEW_PROBES: f64 = 8.0;

/// Going down, each count may take this share of what is left. Fewer braces are worth more than a better layout.
const DESCENT_SHARE: f64 = 0.75;

pub struct Plan<'a> {
    context: &'a Context<'a>,
    guide: &'a Guide<'a>,
    options: &'a Options,
    counts: BTreeMap<usize, Count<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(context: &'a Context<'a>, guide: &'a Guide<'a>, options: &'a Options) -> Self {
        Self { context, guide, options, counts: BTreeMap::new() }
    }

    pub fn run(&mut self, counts: &[usize]) -> Result<(), Stopped> {
        let Self { context, guide, options, .. } = *self;
        let layout = context.encoding.joined(&Ranking::new(guide.space, counts[0]).middle());
        let analysis = context.models.work(Model::Analysis, &layout);
        let work = COUNT_WORK * options.effort;
        let share = work * counts.len().min(FEW_COUNTS) as f64 / counts.len() as f64;
        let is_too_long = counts.len() > 2 * FEW_COUNTS && MIN_COUNT_ANALYSES * analysis > share;
        if options.wires.is_none() || (is_too_long && options.drift_limit.is_some() && options.shard.is_none()) {
            return self.find_fewest(counts, options.effort * MIN_FEWEST_WORK.max(FEWEST_ANALYSES * analysis));
        }
        counts.iter().try_for_each(|&braces| self.count(braces).solve(work, share))
    }

    /// How sure it is that no layout of fewer `braces` is within the limits.
    pub fn rules_out_fewer(&self, braces: usize, is_bare_enough: bool) -> Assurance {
        let assurance = |fewer: usize| match self.counts.get(&fewer) {
            Some(count) if self.options.shard.is_none() && !count.evaluator.is_met() => count.assurance(),
            None if fewer == 0 && !is_bare_enough => Assurance::Proven,
            _ => Assurance::Unproven,
        };
        let fewer = self.guide.space.counts().into_iter().take_while(|&fewer| fewer < braces);
        fewer.map(assurance).min().unwrap_or(Assurance::Proven)
    }

    /// The counts that were solved. A search that was stopped also gives the fewest that it has met, or else its last.
    pub fn reported(&self, interrupted: bool) -> impl Iterator<Item = &Count<'a>> {
        let probed = self.counts.values().find_or_last(|count| count.evaluator.seems_met()).filter(|_| interrupted);
        self.counts
            .values()
            .filter(move |count| count.is_wanted || probed.is_some_and(|last| last.braces == count.braces))
    }

    /// Finds the first count that a short search can meet the limits with, and goes down from there with longer ones.
    /// The count that it ends at gets the rest of the `work`, and its full analysis has the last word.
    fn find_fewest(&mut self, counts: &[usize], work: Work) -> Result<(), Stopped> {
        let mut index = self.first_met(counts, PROBE_SHARE * work)?;
        let left = |plan: &Self| (work - plan.spent()).max(FEW_PROBES * PROBE_SHARE * work);
        while index > 0 && self.count(counts[index]).evaluator.seems_met() {
            let most = DESCENT_SHARE * left(self);
            let below = self.count(counts[index - 1]);
            below.is_wanted |= below.braces > 0;
            if !below.probe(most)? {
                break;
            }
            let above = self.count(counts[index]);
            (above.is_wanted, index) = (above.sweep.is_done, index - 1);
        }
        // Where every layout of the count below was tried, the same may rule out all that have fewer.
        for (&more, &fewer) in counts[..index].iter().rev().tuple_windows() {
            let most = DESCENT_SHARE * left(self);
            if self.count(more).sweep.is_done {
                self.count(fewer).try_all(most)?;
            }
        }
        let is_hopeless = !self.count(counts[index]).evaluator.seems_met();
        for &braces in &counts[index..] {
            let (rest, count) = (left(self), self.count(braces));
            count.solve(rest, rest)?;
            if count.evaluator.is_met() || is_hopeless {
                break;
            }
        }
        Ok(())
    }

    fn spent(&self) -> Work {
        self.counts.values().map(|count| count.evaluator.work).sum()
    }

    /// The index of that count, or else of the one that came nearest.
    ///
    /// More braces can raise the drift, by moving the period toward the spectrum's peak. So this goes up from the
    /// least: through every count while that is cheap, and then by doubling and bisecting.
    fn first_met(&mut self, counts: &[usize], each: Work) -> Result<usize, Stopped> {
        let (mut low, mut high, last) = (0, 0, counts.len() - 1);
        while !self.count(counts[high]).probe(each)? {
            if high == last {
                let score = |count: &Count<'_>| Some(count.evaluator.goal.score(&count.evaluator.best()?.1.demand));
                let nearest = self.counts.values().filter_map(|count| Some((score(count)?, count.braces))).min();
                return Ok(counts.partition_point(|&braces| nearest.is_some_and(|nearest| braces < nearest.1)));
            }
            (low, high) = (high + 1, (high + if self.spent() < FEW_PROBES * each { 1 } else { high.max(1) }).min(last));
        }
        while low < high {
            let middle = low.midpoint(high);
            if self.count(counts[middle]).probe(each)? { high = middle } else { low = middle + 1 }
        }
        Ok(high)
    }

    /// A new count starts from guesses made on the best layout of the nearest other, or on one with no braces.
    /// It also takes over a screen that is a longer step, which is dear to choose and suits any count.
    fn count(&mut self, braces: usize) -> &mut Count<'a> {
        let Self { context, guide, options, ref mut counts } = *self;
        let nearest = counts.values().min_by_key(|count| count.braces.abs_diff(braces));
        let seen =
            nearest.and_then(|count| count.evaluator.best()).map(|(layout, outcome)| (layout.clone(), outcome.clone()));
        let screen =
            nearest.map(|count| count.evaluator.screen).filter(|screen| matches!(screen.model, Model::Coarse { .. }));
        counts.entry(braces).or_insert_with(|| {
            let bare =
                || Evaluator::new(context, 0).run(&[Layout::new()], Model::Shared).map(|mut only| only.remove(0));
            let (layout, outcome) = seen.unwrap_or_else(|| (Layout::new(), bare().unwrap_or_default()));
            Count::new(context, guide, options, braces, guide.guesses(braces, &layout, &outcome).collect(), screen)
        })
    }
}
