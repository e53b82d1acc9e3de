//! Improving layouts by moving a brace or two, for as long as that gains anything.

use std::collections::HashSet;

use itertools::{Itertools, chain};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Guide;
use super::surrogate::Surrogate;
use crate::genetic::Random;
use crate::search::Demand;
use crate::search::control::Stopped;
use crate::search::evaluate::{Evaluator, Layout, Model, Outcome, SECOND, Work};
use crate::search::goal::Score;

/// A search gives up after this many layouts with no gain for each single move that there is, within these bounds.
const PATIENCE: usize = 25;
const MIN_PATIENCE: usize = 200;
const MAX_PATIENCE: usize = 8000;

/// A climb ends after a third of its single moves have brought no gain, and no fewer than this.
const MIN_STINT: usize = 100;

/// A smaller fall in the cost, which is under the error of a settled step, is no gain.
const MIN_GAIN: f64 = 0.001;

/// The share of the work that goes to running the screen's best in full: along the way, and again at the end.
const CHECKING: f64 = 0.08;

/// Dear runs go in small batches of about this much work, so that each is chosen in the light of the last.
const BATCH_WORK: Work = 0.2 * SECOND;
const BATCH_SIZES: [usize; 2] = [2, 8];

/// The surrogate learns from so many of the best layouts, as many of the latest, and the best of half as many niches.
/// Its fit grows with the cube of their sum.
const KEPT: usize = 48;

/// How many moves the surrogate ranks at a time: first from the niches' best, then from its own.
const POOL: usize = 384;

/// The share of those that start from the very best, and how many braces they move.
const FROM_BEST: f64 = 0.2;
const BRACES_MOVED: [usize; 7] = [1, 1, 1, 1, 2, 2, 3];

/// To the surrogate, passing a limit by some share is as bad as an objective this many times further off.
const PENALTY: f64 = 4.0;

/// A layout whose cost is worse by more than this has nothing more to teach, and would swamp the fit.
const MAX_GAP: f64 = 0.2;

/// When a search must end.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// On top of what the evaluator has done.
    pub work: Work,
    /// In all.
    pub evaluations: usize,
    /// Whether any layout within the limits will do.
    pub until_met: bool,
    /// A factor on its patience.
    pub effort: f64,
}

struct Point {
    layout: Layout,
    outcome: Outcome,
    /// Both are corrected for the screen's bias. The cost is the logarithm of the objective, with penalties.
    score: Score,
    cost: f64,
}

pub struct Search<'s, 'a> {
    evaluator: &'s mut Evaluator<'a>,
    guide: &'s Guide<'s>,
    random: &'s mut Random,
    braces: usize,
    /// The screen's model when it started.
    model: Model,
    points: Vec<Point>,
    /// Where among the points the present climb starts.
    climb: usize,
    /// The factors that correct the screen's figures at its best layout.
    bias: Demand,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(evaluator: &'s mut Evaluator<'a>, guide: &'s Guide<'s>, random: &'s mut Random, braces: usize) -> Self {
        let (model, bias) = (evaluator.screen.model, Demand::default().map(|_| 1.0));
        Self { evaluator, guide, random, braces, model, points: Vec::new(), climb: 0, bias }
    }

    /// Searches from `guesses`, of which there must be some, and from the best layouts so far.
    pub fn run(mut self, guesses: &[Layout], budget: Budget) -> Result<(), Stopped> {
        // A probe leaves the dear analysis to the search of the count that is chosen.
        let judge = if budget.until_met { Model::Shared } else { self.evaluator.reference };
        let [each, check] = [self.model, judge].map(|model| self.evaluator.layout_work(&guesses[0], model));
        let size = ((BATCH_WORK / each) as usize).clamp(BATCH_SIZES[0], BATCH_SIZES[1]).max(self.model.width());
        let room = |evaluator: &Evaluator<'_>| size.min(budget.evaluations.saturating_sub(evaluator.evaluations));
        let (start, mut checked_at) = (self.evaluator.work, self.evaluator.work);
        let mut batch = self.opening(guesses, room(self.evaluator));
        while !(batch.is_empty() || budget.until_met && self.evaluator.seems_met()) {
            for (outcome, layout) in self.evaluator.run(&batch, self.model)?.into_iter().zip(batch) {
                self.points.push(self.point(layout, outcome));
            }
            let Evaluator { work, evaluations, .. } = *self.evaluator;
            let spent = ((work - start) / budget.work).max(evaluations as f64 / budget.evaluations as f64);
            self.evaluator.report("moving braces", spent);
            batch = if spent < 1.0 { self.next_batch(room(self.evaluator), budget.effort) } else { Vec::new() };
            let seems_done = if budget.until_met { self.best().score.meets_limits() } else { batch.is_empty() };
            if seems_done || CHECKING * (work - checked_at) > check {
                self.check(judge)?;
                checked_at = self.evaluator.work;
            }
            if self.evaluator.screen.model != self.model {
                return Self::new(self.evaluator, self.guide, self.random, self.braces).run(guesses, budget);
            }
        }
        if budget.until_met || self.points.is_empty() {
            return Ok(());
        }
        let count = CHECKING * budget.work / self.evaluator.layout_work(&guesses[0], Model::Shared);
        let too_far = self.best().cost + self.evaluator.goal.value(&self.evaluator.screen.margins());
        let finalists = self.points.into_iter().k_smallest_by_key((count as usize).clamp(2, KEPT), |point| point.score);
        let finalists = finalists.filter(|point| point.cost <= too_far).map(|point| point.layout);
        self.evaluator.run(&finalists.collect_vec(), Model::Shared)?;
        self.evaluator.confirm_leaders()
    }

    /// Runs the best on the `judge`. A screen that flatters would lead just past a limit, and one that misses
    /// a failure is given up.
    fn check(&mut self, judge: Model) -> Result<(), Stopped> {
        let (layout, rough) = (self.best().layout.clone(), self.best().outcome.demand);
        let truth = self.evaluator.run(&[layout], judge)?[0].demand;
        self.evaluator.screen.review(truth.failures > rough.failures);
        self.bias = rough.factors_to(truth);
        self.points =
            std::mem::take(&mut self.points).into_iter().map(|old| self.point(old.layout, old.outcome)).collect();
        Ok(())
    }

    /// A climb that stops gaining gives way to one from random layouts, for good layouts lie far apart. The last
    /// batches make sure that no single move betters the best, unless there are too many.
    fn next_batch(&mut self, size: usize, effort: f64) -> Vec<Layout> {
        let space = self.guide.space;
        let moves = self.best().layout.len() * space.classes.len();
        let patience = effort * (PATIENCE * moves).clamp(MIN_PATIENCE, MAX_PATIENCE) as f64;
        let batch = if idle(&self.points) as f64 > patience {
            Vec::new()
        } else if idle(&self.points[self.climb..]) > (moves / 3).max(MIN_STINT) {
            self.climb = self.points.len();
            // Most starts are barely stiffened, so that they lie far apart.
            let share = self.random.random::<f64>().powi(3);
            (0..size).map(|_| self.guide.stiffened(self.braces, share, self.random)).collect()
        } else {
            self.propose(size)
        };
        if !batch.is_empty() || moves > MAX_PATIENCE {
            return batch;
        }
        space.swaps(&self.best().layout).filter(|layout| self.evaluator.is_new(layout, self.model)).take(size).collect()
    }

    /// The best layouts so far, and up to so many new ones: `guesses`, and layouts that sway little.
    fn opening(&mut self, guesses: &[Layout], room: usize) -> Vec<Layout> {
        let stiff = (0..room.div_ceil(2)).map(|_| self.guide.stiffened(self.braces, 1.0, self.random));
        let new = guesses
            .iter()
            .cloned()
            .interleave(stiff)
            .unique()
            .take(room.max(usize::from(self.evaluator.evaluations == 0)));
        let leaders = |model| self.evaluator.leaders(model).take(KEPT).map(|(layout, _)| layout.clone());
        chain!(leaders(self.model), leaders(Model::Shared), new).unique().collect()
    }

    /// The next layouts of a climb: guesses from its best, and the moves that the surrogate ranks first.
    fn propose(&mut self, size: usize) -> Vec<Layout> {
        let (guide, model, climb) = (self.guide, self.model, &self.points[self.climb..]);
        let ranked = climb.iter().sorted_by_key(|point| point.score).collect_vec();
        let niches = ranked.iter().copied().unique_by(|point| guide.niche(&point.layout)).take(KEPT / 2).collect_vec();
        let known = chain!(ranked.iter().copied().take(KEPT), niches.iter().copied(), climb.iter().rev().take(KEPT));
        let (best, known) = (ranked[0], known.unique_by(|point| &point.layout));
        let known = known.map(|point| (&point.layout, (point.cost - best.cost).clamp(0.0, MAX_GAP))).collect_vec();
        let surrogate = Surrogate::fit(guide, &known);

        let mut parents = niches.iter().map(|point| point.layout.clone()).collect_vec();
        let (mut moves, mut seen) = (Vec::new(), HashSet::new());
        for _ in 0..2 {
            for _ in 0..POOL {
                let parent =
                    if self.random.random_bool(FROM_BEST) { parents.first() } else { parents.choose(self.random) };
                let count = *BRACES_MOVED.choose(self.random).unwrap_or(&1);
                let child = parent.and_then(|parent| {
                    (0..count).try_fold(parent.clone(), |from, _| guide.space.moved(&from, self.random))
                });
                let child = child.filter(|child| seen.insert(child.clone()) && self.evaluator.is_new(child, model));
                moves.extend(child.map(|child| (surrogate.predict(&child), child)));
            }
            moves.sort_by(|a, b| a.0.total_cmp(&b.0));
            parents = chain(moves.iter().take(size).map(|(_, layout)| layout), [&best.layout]).cloned().collect();
        }
        let moves = || moves.iter().map(|(_, layout)| layout);
        // Half go to one of each niche, since the rest of a niche would teach much the same.
        let varied = moves().unique_by(|layout| guide.niche(layout)).take(size / 2);
        let guesses = guide
            .guesses(self.braces, &best.layout, &best.outcome)
            .filter(|layout| self.evaluator.is_new(layout, model));
        let batch = chain(guesses.take(size.div_ceil(2)), chain(varied, moves()).cloned());
        batch.unique_by(|layout| self.evaluator.context.encoding.canonical(layout)).take(size).collect()
    }

    fn best(&self) -> &Point {
        self.points.iter().min_by_key(|point| point.score).expect("a batch has been run")
    }

    fn point(&self, layout: Layout, outcome: Outcome) -> Point {
        let score = self.evaluator.goal.score(&outcome.demand.zip(self.bias, |figure, factor| figure * factor));
        let cost = score.value.max(f64::MIN_POSITIVE).ln() + PENALTY * (score.breach.ln_1p() + score.excess.ln_1p());
        Point { layout, outcome, score, cost }
    }
}

/// How many of the `points` have come since the last gain.
fn idle(points: &[Point]) -> usize {
    let gains = |new: &Point, old: &Point| new.score < old.score && (new.cost - old.cost).abs() > MIN_GAIN;
    let last_gain = points.iter().enumerate().reduce(|old, new| if gains(new.1, old.1) { new } else { old });
    last_gain.map_or(0, |(index, _)| points.len() - index)
}
