//! Which counts of braces to search, and with how much work: each in turn, or up to the fewest that meet the limits.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Count, Guide, MIN_RUNS};
use crate::search::control::Stopped;
use crate::search::evaluate::{Context, Evaluator, Layout, Model, Work};
use crate::search::space::Ranking;
use crate::search::{Assurance, Options};

/// The work that a local search may do on one count, a minute or so of one core. More counts share that of a few.
const SEARCH_WORK: Work = 6e11;
const FEW_COUNTS: usize = 3;

/// Shares of the work in a search for the fewest. Going up, each count is probed briefly, and every count is until
/// ten such probes are spent.
const PROBE_SHARE: f64 = 0.015;
const EVERY_COUNT_SHARE: f64 = 0.15;

/// The count found gets a longer search, and so does each below it, by a falling share: they sum to under a half.
const SOLVE_SHARE: f64 = 0.12;
const SHARE_FALL: f64 = 0.75;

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
        let (options, middle) = (self.options, Ranking::new(self.guide.space, counts[counts.len() / 2]).middle());
        let work = SEARCH_WORK * options.effort * counts.len().min(FEW_COUNTS) as f64;
        let each = self.context.models.work(Model::Shared, &self.context.encoding.joined(&middle));
        let is_too_long = counts.len() > 2 * FEW_COUNTS && MIN_RUNS * each * counts.len() as f64 > work / 2.0;
        if options.wires.is_none() || (is_too_long && options.drift_limit.is_some() && options.shard.is_none()) {
            return self.find_fewest(counts, work);
        }
        counts.iter().try_for_each(|&braces| self.count(braces).solve(work / counts.len() as f64))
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
        let probed = self.counts.values().find_or_last(|count| count.evaluator.is_met()).filter(|_| interrupted);
        self.counts
            .values()
            .filter(move |count| count.is_wanted || probed.is_some_and(|last| last.braces == count.braces))
    }

    /// Finds the first count that a short search can meet the limits with, and then goes down with longer ones.
    fn find_fewest(&mut self, counts: &[usize], work: Work) -> Result<(), Stopped> {
        let (mut index, mut share) = (self.first_met(counts, work)?, SOLVE_SHARE);
        while index > 0
            && self.count(counts[index]).evaluator.is_met()
            && self.count(counts[index - 1]).probe(share * work)?
        {
            (index, share) = (index - 1, SHARE_FALL * share);
        }
        for (below, &braces) in counts[..=index].iter().rev().enumerate() {
            let count = self.count(braces);
            count.solve(if below == 0 { SOLVE_SHARE * work } else { 0.0 })?;
            if !count.evaluator.is_met() {
                break;
            }
        }
        Ok(())
    }

    /// The index of that count, or else of the one that came nearest.
    ///
    /// More braces can raise the drift, by moving the period toward the spectrum's peak. So this goes up from the
    /// least: through every count while that is cheap, and then by doubling and bisecting.
    fn first_met(&mut self, counts: &[usize], work: Work) -> Result<usize, Stopped> {
        let (mut low, mut high, last) = (0, 0, counts.len() - 1);
        while !self.count(counts[high]).probe(PROBE_SHARE * work)? {
            if high == last {
                let score = |count: &Count<'_>| Some(count.evaluator.goal.score(&count.evaluator.best()?.1.demand));
                let nearest = self.counts.values().filter_map(|count| Some((score(count)?, count.braces))).min();
                return Ok(counts.partition_point(|&braces| nearest.is_some_and(|nearest| braces < nearest.1)));
            }
            let spent: Work = self.counts.values().map(|count| count.evaluator.work).sum();
            (low, high) = (high + 1, (high + if spent < EVERY_COUNT_SHARE * work { 1 } else { high.max(1) }).min(last));
        }
        while low < high {
            let middle = low.midpoint(high);
            if self.count(counts[middle]).probe(PROBE_SHARE * work)? { high = middle } else { low = middle + 1 }
        }
        Ok(high)
    }

    /// A new count starts from guesses made on the best layout of the nearest other, or on one with no braces.
    fn count(&mut self, braces: usize) -> &mut Count<'a> {
        let Self { context, guide, options, ref mut counts } = *self;
        let nearest = counts.values().min_by_key(|count| count.braces.abs_diff(braces));
        let seen =
            nearest.and_then(|count| count.evaluator.best()).map(|(layout, outcome)| (layout.clone(), outcome.clone()));
        counts.entry(braces).or_insert_with(|| {
            let bare =
                || Evaluator::new(context, 0).run(&[Layout::new()], Model::Shared).map(|mut only| only.remove(0));
            let (layout, outcome) = seen.unwrap_or_else(|| (Layout::new(), bare().unwrap_or_default()));
            Count::new(context, guide, options, braces, guide.guesses(braces, &layout, &outcome).collect())
        })
    }
}
