//! Which wire counts to search, and with how much work.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::control::Stopped;
use super::count::{Count, FEWEST_RUNS};
use super::full::Full;
use super::guide::Guide;
use super::journal::Journal;
use super::ranking::Ranking;
use super::rules::Rules;
use super::screen::Basis;
use super::screening::Screening;
use super::search::{Search, simulator};
use super::shaker::{Shaker, Work};
use super::space::{Layout, Space};
use super::sweep::MOST_LAYOUTS;
use super::trial::{Fidelity, Trial};
use super::{Assurance, Control, Demand, Goal, Method, OptionError, Options, Placement, fingerprint};
use crate::Result;
use crate::master::{AnalysisError, Motion, Problem};

/// The work that a search without proof may do on one wire count. More counts share that of a few.
const SEARCH_WORK: Work = 80.0;
const FEW_COUNTS: usize = 3;

/// Finds the best layout for each wire count of `options`, and scores it on the `validation` motions too.
///
/// Every figure that it reports comes from [`Problem::analyse`].
pub fn search(problem: &Problem, validation: &[Motion], options: &Options, control: &Control<'_>) -> Result<Placement> {
    options.check()?;
    let wires = problem.wires.as_ref().ok_or(AnalysisError::NoWires)?;
    if problem.motions.is_empty() {
        return Err(AnalysisError::NoMotions.into());
    }
    let rules = Rules::new(problem, options)?;
    let positions = rules.positions();
    let mut space = Space::new(problem, rules);
    let counts = counts(&space, options)?;
    let typical = if options.wires.is_some() { counts[counts.len() - 1] } else { counts[counts.len() / 4] };
    control.report(typical, "choosing the step and the modes", 0.0, None);
    let simulator = simulator(problem, &space, &positions, typical, options)?;
    space.fold(&simulator);

    let fingerprint = fingerprint::of(problem, validation, options)?;
    let (goal, journal) = (Goal::new(options, wires), Journal::open(control, &fingerprint, options.shard));
    let search = Search { simulator, wires, space, goal, options, control, journal };
    let (guide, basis) = (Guide::new(&search), Basis::new(&search));
    let mut plan = Plan { search: &search, guide: &guide, basis: basis.as_ref(), counts: BTreeMap::new() };
    let interrupted = plan.run(&counts).is_err();

    let unseen = (!validation.is_empty()).then(|| Problem { motions: validation.into(), ..problem.clone() });

    let results = plan.reported(interrupted).map(|count| count.conclude(unseen.as_ref()));
    let mut placement = Placement {
        format: Placement::FORMAT,
        fingerprint,
        shard: options.shard,
        seed: options.seed,
        goal,
        results: results.try_collect()?,
        bare: search.validate(problem, &[])?.figures,
        bare_validation: unseen.map(|unseen| search.validate(&unseen, &[])).transpose()?,
        knee: None,
        fewest: None,
        fewest_proven: false,
        fewest_assurance: Assurance::Unproven,
        interrupted,
        resumed: search.journal.is_resumed(),
        warnings: search.journal.close(interrupted).into_iter().collect(),
    };
    if options.wires.is_some() && !interrupted && placement.results.len() < counts.len() {
        let cause = "there is too much work in every count, so the range was searched only for the fewest wires";
        placement.warnings.push(format!("{cause}: raise `effort` to search them all"));
    }
    placement.summarise();
    let fewer = placement.fewest.map(|fewest| plan.rules_out_fewer(fewest, placement.bare));
    placement.fewest_assurance = fewer.unwrap_or_default();
    placement.fewest_proven = placement.fewest_assurance == Assurance::Proven;
    Ok(placement)
}

/// The counts to choose among, rising. There is at least one.
fn counts(space: &Space, options: &Options) -> Result<Vec<usize>, OptionError> {
    let possible = space.counts();
    let Some(wanted) = &options.wires else { return Ok(possible) };
    let counts = wanted.among(&possible).map_err(|count| {
        let listed = match possible.as_slice() {
            [a, b, c, _, .., last] => format!("{a}, {b}, {c}, ... {last}"),
            few => few.iter().join(", "),
        };
        OptionError::new("wires", format!("no layout has {count} wires: the positions and rules allow {listed}"))
    })?;
    let is_endless = |&&wires: &&usize| Ranking::new(space, wires).len() > MOST_LAYOUTS;
    match counts.iter().filter(|_| options.method == Method::Exhaustive).find(is_endless) {
        None => Ok(counts),
        Some(wires) => Err(OptionError::new(
            "method",
            format!("{wires} wires have over {MOST_LAYOUTS:e} layouts: use `auto`, or allow fewer positions"),
        )),
    }
}

struct Plan<'a> {
    search: &'a Search<'a>,
    guide: &'a Guide<'a>,
    basis: Option<&'a Basis>,
    counts: BTreeMap<usize, Count<'a>>,
}

impl<'a> Plan<'a> {
    fn run(&mut self, counts: &[usize]) -> Result<(), Stopped> {
        let options = self.search.options;
        let work = SEARCH_WORK * options.effort * counts.len().min(FEW_COUNTS) as f64;
        let middle = Ranking::new(&self.search.space, counts[counts.len() / 2]).layout(0);
        let least = FEWEST_RUNS * Full::new(self.search).work(&middle) * counts.len() as f64;
        let is_too_long = counts.len() > 2 * FEW_COUNTS && least > work / 2.0;
        if options.wires.is_none() || (is_too_long && options.drift_limit.is_some() && options.shard.is_none()) {
            return self.find_fewest(counts, work);
        }
        counts.iter().try_for_each(|&wires| self.count(wires).solve(work / counts.len() as f64))
    }

    /// Finds the first count that a short search can meet the limits with, and then goes down with longer ones.
    fn find_fewest(&mut self, counts: &[usize], work: Work) -> Result<(), Stopped> {
        let mut index = self.first_met(counts, work)?;
        let mut share = 0.12;
        while index > 0
            && self.count(counts[index]).trial.is_met
            && self.count(counts[index - 1]).probe(share * work)?
        {
            (index, share) = (index - 1, 0.75 * share);
        }
        for (below, &wires) in counts[..=index].iter().rev().enumerate() {
            let count = self.count(wires);
            count.solve(if below == 0 { 0.12 * work } else { 0.0 })?;
            if !count.trial.is_met {
                break;
            }
        }
        Ok(())
    }

    /// The index of that count, or else of the one that came nearest.
    ///
    /// More wires can raise the drift, by moving the period toward the spectrum's peak. So this goes up from the
    /// least: through every count while that is cheap, and then by doubling and bisecting.
    fn first_met(&mut self, counts: &[usize], work: Work) -> Result<usize, Stopped> {
        let (probe, last) = (0.015 * work, counts.len() - 1);
        let (mut low, mut high) = (0, 0);
        while !self.count(counts[high]).probe(probe)? {
            if high == last {
                let scored = self.counts.values().filter_map(|count| Some((count.trial.best?, count.trial.wires)));
                let nearest = scored.min_by(|a, b| a.0.order(&b.0)).map_or(0, |(_, wires)| wires);
                return Ok(counts.partition_point(|&wires| wires < nearest));
            }
            let spent: Work = self.counts.values().map(|count| count.trial.work).sum();
            (low, high) = (high + 1, (high + if spent < 0.15 * work { 1 } else { high.max(1) }).min(last));
        }
        while low < high {
            let middle = low.midpoint(high);
            if self.count(counts[middle]).probe(probe)? { high = middle } else { low = middle + 1 }
        }
        Ok(high)
    }

    /// How sure it is that no layout of fewer wires than these is within the limits.
    fn rules_out_fewer(&self, wires: usize, bare: Option<Demand>) -> Assurance {
        let Search { space, goal, options, .. } = self.search;
        let is_ruled_out = |fewer: usize| match fewer {
            0 if !bare.is_some_and(|bare| goal.is_met_by(&bare)) => Assurance::Proven,
            _ => self.counts.get(&fewer).filter(|_| options.shard.is_none()).map(Count::ruled_out).unwrap_or_default(),
        };
        space
            .counts()
            .into_iter()
            .take_while(|&fewer| fewer < wires)
            .map(is_ruled_out)
            .min()
            .unwrap_or(Assurance::Proven)
    }

    /// The counts that were solved. A search that was stopped also gives the fewest that it has met, or else its last.
    fn reported(&self, interrupted: bool) -> impl Iterator<Item = &Count<'a>> {
        let probed = self.counts.values().find_or_last(|count| count.trial.is_met).filter(|_| interrupted);
        let wires = probed.map(|count| count.trial.wires);
        self.counts.values().filter(move |count| count.is_wanted || Some(count.trial.wires) == wires)
    }

    /// A new count starts from guesses made on the best layout of the nearest other, or on the bare structure.
    fn count(&mut self, wires: usize) -> &mut Count<'a> {
        let Self { search, guide, basis, ref mut counts } = *self;
        let nearest = counts.values().min_by_key(|count| count.trial.wires.abs_diff(wires));
        let seen = nearest.and_then(|count| count.trial.leaders(Fidelity::Full).next());
        let seen = seen.map(|(layout, outcome)| (layout.clone(), outcome.clone()));
        counts.entry(wires).or_insert_with(|| {
            let bare = || search.measure(&Full::new(search), &[Layout::new()]).0.remove(0);
            let recalled = || search.journal.recall(&"bare", bare).unwrap_or_else(|Stopped| bare());
            let (layout, outcome) = seen.unwrap_or_else(|| (Layout::new(), recalled()));
            let trial = Trial::new(search, guide, Screening::new(search, basis), wires);
            Count::new(trial, guide.guesses(wires, &layout, &outcome).unique().collect())
        })
    }
}
