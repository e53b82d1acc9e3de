//! Which wire counts to search, by which method, and with how much work.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::control::Stopped;
use super::full::Full;
use super::guide::Guide;
use super::journal::Journal;
use super::local::Budget;
use super::ranking::Ranking;
use super::rules::Rules;
use super::screen::Basis;
use super::search::{Search, simulator};
use super::shaker::{Outcome, Work};
use super::space::{Layout, Space};
use super::sweep::MOST_LAYOUTS;
use super::trial::{Fidelity, Trial};
use super::{Choice, Control, Goal, Method, OptionError, Options, Placement, fingerprint};
use crate::Result;
use crate::master::{AnalysisError, Motion, Problem};

/// The work that a search without proof may do, over all its wire counts.
const SEARCH_WORK: Work = 120.0;

/// The work that `auto` may spend on the proof for one count.
const PROOF_WORK: Work = 30.0;

/// Mirror images and early ends are not expected to bring a proof under this share of its runs' work.
const LEAST_SHARE: f64 = 0.02;

/// Less work than this is not worth a screen.
const SCREENING_WORK: Work = 0.1;

/// The most layouts in the search that sets a proof's first bar.
const HEAD_START: usize = 400;

/// A count is given the work of at least this many runs in full.
const FEWEST_RUNS: f64 = 10.0;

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
    let simulator = simulator(problem, &space, &positions, typical)?;
    space.fold(&simulator);

    let fingerprint = fingerprint::of(problem, validation, options)?;
    let (goal, journal) = (Goal::new(options, wires), Journal::open(control, &fingerprint, options.shard));
    let search = Search { simulator, wires, space, goal, options, control, journal };
    let (guide, basis) = (Guide::new(&search), options.screen.then(|| Basis::new(&search)).flatten());
    let mut plan = Plan { search: &search, guide: &guide, basis: basis.as_ref(), counts: BTreeMap::new() };
    let interrupted = plan.run(&counts).is_err();

    let unseen = (!validation.is_empty()).then(|| Problem { motions: validation.into(), ..problem.clone() });
    let reported = plan.counts.values().filter(|count| count.is_wanted || interrupted);
    let results = reported.map(|count| count.trial.conclude(count.choice(), &count.guesses[0], unseen.as_ref()));
    let mut placement = Placement {
        format: Placement::FORMAT,
        fingerprint,
        shard: options.shard,
        goal,
        results: results.try_collect()?,
        bare: search.validate(problem, &[])?.figures,
        bare_validation: unseen.map(|unseen| search.validate(&unseen, &[])).transpose()?,
        knee: None,
        fewest: None,
        interrupted,
        resumed: search.journal.is_resumed(),
        warnings: search.journal.close(interrupted).into_iter().collect(),
    };
    placement.summarise();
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

/// One wire count's search, and what is known of it beside its layouts.
struct Count<'a> {
    trial: Trial<'a>,
    ranking: Ranking<'a>,
    guesses: Vec<Layout>,
    method: Method,
    generations: Vec<super::Generation>,
    /// How many layouts a sweep has tried, and whether those were all.
    swept: (usize, bool),
    /// Whether it is reported, rather than only probed on the way to the fewest.
    is_wanted: bool,
}

struct Plan<'a> {
    search: &'a Search<'a>,
    guide: &'a Guide<'a>,
    basis: Option<&'a Basis>,
    counts: BTreeMap<usize, Count<'a>>,
}

impl<'a> Plan<'a> {
    fn run(&mut self, counts: &[usize]) -> Result<(), Stopped> {
        let (options, work) = (self.search.options, SEARCH_WORK * self.search.options.effort);
        let middle = Ranking::new(&self.search.space, counts[counts.len() / 2]).layout(0);
        let is_dear = counts.len() > 4 && FEWEST_RUNS * Full(self.search).work(&middle) * counts.len() as f64 > work;
        if options.wires.is_none() || (options.drift_limit.is_some() && options.shard.is_none() && is_dear) {
            return self.find_fewest(counts, work);
        }
        counts.iter().try_for_each(|&wires| self.count(wires).solve(work / counts.len() as f64))
    }

    /// Bisects with short searches, then goes down from there with long ones for as long as they meet the limits.
    fn find_fewest(&mut self, counts: &[usize], work: Work) -> Result<(), Stopped> {
        let probe = 0.5 * work / f64::from(counts.len().ilog2() + 1);
        let (mut low, mut high) = (0, counts.len());
        while low < high {
            // Few wires are cheaper to run and likelier to be enough, so the first tries are low.
            let index = low + (high - low) / if high == counts.len() { 4 } else { 2 };
            if self.count(counts[index]).probe(probe)? { high = index } else { low = index + 1 }
        }
        let mut share = 0.25;
        while high > 0 && self.count(counts[high - 1]).probe(share * work)? {
            (high, share) = (high - 1, 0.75 * share);
        }
        for index in (high.saturating_sub(1)..counts.len().min(high + 1)).rev() {
            self.count(counts[index]).solve(if index == high { 0.25 * work } else { 0.0 })?;
        }
        Ok(())
    }

    /// A new count starts from guesses made on the best layout of the nearest other, or on the bare structure.
    fn count(&mut self, wires: usize) -> &mut Count<'a> {
        if !self.counts.contains_key(&wires) {
            let search = self.search;
            let nearest = self.counts.values().min_by_key(|count| count.trial.wires.abs_diff(wires));
            let seen = nearest.and_then(|count| count.trial.leaders(Fidelity::Full).next());
            let (layout, outcome): (Layout, Outcome) = match seen {
                Some((layout, outcome)) => (layout.clone(), outcome.clone()),
                None => (Layout::new(), search.measure(&Full(search), &[Layout::new()]).0.remove(0)),
            };
            let count = Count {
                trial: Trial::new(search, self.guide, self.basis, wires),
                ranking: Ranking::new(&search.space, wires),
                guesses: self.guide.guesses(wires, &layout, &outcome).unique().collect(),
                method: Method::Local,
                generations: Vec::new(),
                swept: (0, false),
                is_wanted: false,
            };
            self.counts.insert(wires, count);
        }
        self.counts.get_mut(&wires).expect("it was just put there")
    }
}

impl Count<'_> {
    /// Whether a search with this much work finds any layout within the limits.
    fn probe(&mut self, work: Work) -> Result<bool, Stopped> {
        self.improve(Budget { until_met: true, ..self.budget(work) })?;
        Ok(self.trial.best.is_some_and(|best| best.meets_limits()))
    }

    fn solve(&mut self, work: Work) -> Result<(), Stopped> {
        let options = self.trial.search.options;
        self.is_wanted = true;
        let is_listable = self.ranking.len() <= MOST_LAYOUTS;
        match options.method() {
            Method::Ga => {
                self.method = Method::Ga;
                self.trial.breed(&mut self.generations)?;
                if options.as_published {
                    return Ok(());
                }
            }
            Method::Exhaustive if is_listable => self.prove(f64::INFINITY)?,
            Method::Auto if is_listable && options.shard.is_some() => self.prove(f64::INFINITY)?,
            Method::Auto if is_listable => self.prove(PROOF_WORK * options.effort)?,
            _ => {}
        }
        if self.swept.1 { Ok(()) } else { self.improve(self.budget(work)) }
    }

    /// Tries every layout, unless that is found to take more than `most` work.
    fn prove(&mut self, most: Work) -> Result<(), Stopped> {
        self.prepare(most, usize::MAX)?;
        let work = self.ranking.len() * self.trial.layout_work(&self.guesses[0]);
        if LEAST_SHARE * work > most {
            return Ok(());
        }
        // A good layout ends the runs of the others early.
        let evaluations = self.trial.evaluations + HEAD_START.min(self.ranking.len() as usize / 20);
        self.trial.improve(&self.guesses, Budget { work: LEAST_SHARE * work, evaluations, until_met: false })?;
        self.method = Method::Exhaustive;
        self.swept.1 = self.trial.sweep(&self.ranking, most, &mut self.swept.0)?;
        if !self.swept.1 {
            self.method = Method::Local;
        }
        Ok(())
    }

    fn improve(&mut self, budget: Budget) -> Result<(), Stopped> {
        self.prepare(budget.work, budget.evaluations)?;
        self.trial.improve(&self.guesses, budget)
    }

    /// Chooses a screen, if there is enough to do within this much `work` and so many `evaluations`.
    fn prepare(&mut self, work: Work, evaluations: usize) -> Result<(), Stopped> {
        let each = Full(self.trial.search).work(&self.guesses[0]);
        let runs = self.ranking.len().min(work / each).min(evaluations.saturating_sub(self.trial.evaluations) as f64);
        if runs * each > SCREENING_WORK && runs > 4.0 * FEWEST_RUNS {
            self.trial.choose_screen(&self.guesses)
        } else {
            Ok(())
        }
    }

    fn budget(&self, work: Work) -> Budget {
        let least = FEWEST_RUNS * Full(self.trial.search).work(&self.guesses[0]);
        let evaluations = self.trial.search.options.analyses.map_or(usize::MAX, usize::from);
        Budget { work: if work > 0.0 { work.max(least) } else { 0.0 }, evaluations, until_met: false }
    }

    /// All but the layout.
    fn choice(&self) -> Choice {
        let (trial, (swept, is_complete)) = (&self.trial, self.swept);
        let is_whole = trial.search.options.shard.is_none_or(|shard| shard.count() == 1);
        Choice {
            wires: trial.wires,
            positions: Vec::new(),
            objective_m: None,
            evaluations: if is_complete { swept } else { swept + trial.evaluations },
            proven: is_complete && is_whole,
            method: self.method,
            layouts: self.ranking.sets(),
            full_runs: trial.runs(Fidelity::Full),
            screen_margin: trial.screen.as_ref().map(|_| trial.search.goal.value(&trial.margins(Fidelity::Screened))),
            figures: None,
            validation: None,
            generations: self.generations.clone(),
            warnings: Vec::new(),
        }
    }
}
