//! Improving layouts by moving a brace or two, in the order that a surrogate finds most promising.

use std::collections::{HashSet, VecDeque};

use itertools::{Itertools, chain};
use rand::RngExt;

use super::control::Stopped;
use super::full::Full;
use super::goal::Score;
use super::shaker::{Outcome, Work};
use super::space::Layout;
use super::surrogate::Surrogate;
use super::trial::{Fidelity, Trial};

/// The surrogate learns from this many of the best layouts, and as many of the latest.
const MEMORY: usize = 48;

/// How many kinds of layout besides the best are built upon.
const NICHES: usize = 12;

/// The most layouts that the surrogate ranks for one batch.
const POOL: usize = 1024;

/// The work of ranking one layout, for each of its units.
const RANKING_WORK: Work = 1e-7;

/// A search gives up after this many layouts with no gain for each swap that there is, within these bounds.
const PATIENCE: usize = 10;
const PATIENCE_BOUNDS: [usize; 2] = [200, 6000];

/// How many of the screen's best are run in full, at most.
const FINALISTS: usize = 64;

/// To the surrogate, passing a limit by some share is as bad as an objective this many times further off.
const PENALTY: f64 = 4.0;

/// A layout that is worse by more than this, in logarithms, has nothing more to teach.
const WORST_GAP: f64 = 0.5;

/// When a search must end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    /// On top of what the trial has done.
    pub work: Work,
    /// In the whole trial.
    pub evaluations: usize,
    /// Whether any layout within the limits will do.
    pub until_met: bool,
}

#[derive(Clone)]
struct Point {
    layout: Layout,
    outcome: Outcome,
    score: Score,
    niche: u64,
}

impl Point {
    fn cost(&self) -> f64 {
        let Score { breach, excess, value } = self.score;
        value.max(f64::MIN_POSITIVE).ln() + PENALTY * (breach.ln_1p() + excess.ln_1p())
    }
}

/// What a search remembers. The lists run from the best, or from the latest.
#[derive(Default)]
struct Memory {
    best: Vec<Point>,
    latest: VecDeque<Point>,
    /// The best of each niche.
    niches: Vec<Point>,
}

impl Memory {
    /// Says whether `point` is the best so far.
    fn learn(&mut self, point: Point) -> bool {
        let place = |points: &[Point]| points.partition_point(|other| other.score <= point.score);
        if !self.niches.iter().any(|other| other.niche == point.niche && other.score <= point.score) {
            self.niches.retain(|other| other.niche != point.niche);
            self.niches.insert(place(&self.niches), point.clone());
            self.niches.truncate(NICHES);
        }
        let rank = place(&self.best);
        self.best.insert(rank, point.clone());
        self.best.truncate(MEMORY);
        self.latest.push_front(point);
        self.latest.truncate(MEMORY);
        rank == 0
    }

    /// Each layout with how much worse it is than the best. So the surrogate is hopeful of what it has not seen.
    fn lessons(&self) -> Vec<(&Layout, f64)> {
        let points = chain!(&self.best, &self.niches, &self.latest).unique_by(|point| &point.layout);
        points.map(|point| (&point.layout, (point.cost() - self.best[0].cost()).clamp(0.0, WORST_GAP))).collect()
    }
}

impl Trial<'_> {
    /// Searches from `guesses`, of which there must be some, and from the best layouts so far.
    pub fn improve(&mut self, guesses: &[Layout], budget: Budget) -> Result<(), Stopped> {
        let (fidelity, start, first) = (self.fidelity(), self.work, self.evaluations);
        let full_work = Full(self.search).work(&guesses[0]);
        // Expensive runs go in small batches, so that each is chosen in the light of the last.
        let size = if self.screen.is_some() { 16 } else { ((0.25 / full_work) as usize).clamp(2, 8) };
        let leaders = |fidelity| self.leaders(fidelity).take(MEMORY).map(|(layout, _)| layout.clone());
        let room = budget.evaluations.saturating_sub(first).max(1);
        let guesses = guesses.iter().unique().take(room.min(size)).cloned();
        let mut batch = chain!(leaders(fidelity), leaders(Fidelity::Full), guesses).unique().collect_vec();

        let swaps = batch[0].len() * self.search.space.classes.len();
        let patience = (PATIENCE * swaps).clamp(PATIENCE_BOUNDS[0], PATIENCE_BOUNDS[1]) as f64;
        let (mut memory, mut gained_at) = (Memory::default(), first);
        while !batch.is_empty() {
            for (outcome, layout) in self.run(&batch, fidelity)?.into_iter().zip(batch) {
                let (score, niche) = (self.search.goal.score(&outcome.demand), self.guide.niche(&layout));
                if memory.learn(Point { layout, outcome, score, niche }) {
                    gained_at = self.evaluations;
                }
            }
            let spent = ((self.work - start) / budget.work).max(self.evaluations as f64 / budget.evaluations as f64);
            self.report("moving braces", spent);
            if spent >= 1.0 || (budget.until_met && memory.best[0].score.meets_limits()) {
                break;
            }
            let is_stale = (self.evaluations - gained_at) as f64 > patience * self.search.options.effort;
            batch = self.propose(&memory, is_stale, size.min(budget.evaluations - self.evaluations));
        }
        if fidelity == Fidelity::Screened {
            let count = ((0.1 * budget.work / full_work) as usize).clamp(4, FINALISTS);
            let finalists = self.leaders(fidelity).take(count).map(|(layout, rough)| (layout.clone(), rough.demand));
            self.confirm(finalists.collect(), fidelity)?;
        }
        Ok(())
    }

    /// The next layouts to run. A stale search only makes sure that no single swap betters its best.
    fn propose(&mut self, memory: &Memory, is_stale: bool, size: usize) -> Vec<Layout> {
        let (best, space, fidelity) = (&memory.best[0], &self.search.space, self.fidelity());
        let pool = if is_stale { Vec::new() } else { (0..POOL).filter_map(|_| self.vary(memory)).collect() };
        let is_new = |layout: &Layout| self.outcome(layout, fidelity).is_none();
        let mut pool = pool.into_iter().unique().filter(is_new).collect_vec();
        if pool.is_empty() && best.layout.len() * space.classes.len() <= PATIENCE_BOUNDS[1] {
            pool = space.swaps(&best.layout).filter(is_new).collect();
        }
        let surrogate = Surrogate::fit(&self.guide.likeness, &memory.lessons());
        let ranked =
            pool.iter().map(|layout| (surrogate.predict(layout), layout)).sorted_by(|a, b| a.0.total_cmp(&b.0));
        // One of each niche comes first, since the rest of a niche would teach much the same.
        let mut niches = HashSet::new();
        let (varied, alike): (Vec<_>, Vec<_>) =
            ranked.map(|(_, layout)| layout).take(4 * size).partition(|layout| niches.insert(self.guide.niche(layout)));
        let guesses = self.guide.guesses(self.wires, &best.layout, &best.outcome).filter(is_new).take(size.div_ceil(2));
        let batch = guesses.chain(chain(varied, alike).cloned()).unique_by(|layout| space.canonical(layout));
        let batch = batch.take(size).collect();
        self.work += RANKING_WORK * (POOL * (best.layout.len() + 4)) as f64;
        batch
    }

    /// The best layout, or that of another niche, with one to three units moved.
    fn vary(&mut self, memory: &Memory) -> Option<Layout> {
        let (space, random) = (&self.search.space, &mut self.random);
        let niche = if random.random_bool(0.6) { 0 } else { random.random_range(0..memory.niches.len()) };
        let mut layout = Some(memory.niches[niche].layout.clone()).filter(|layout| !layout.is_empty())?;
        for _ in 0..[1, 1, 1, 1, 2, 2, 3][random.random_range(0..7)] {
            let (slot, class) = (random.random_range(0..layout.len()), space.draw(random));
            layout = if space.classes[class].size() == space.classes[layout[slot]].size() {
                space.swap(&layout, slot, class)?
            } else {
                layout.rotate_left(slot);
                space.mend(chain([class], layout.drain(1..)), self.wires, random).into_iter().sorted().collect()
            };
        }
        Some(layout)
    }
}
