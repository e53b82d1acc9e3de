//! The layouts that a search without proof builds upon and learns from.

use std::collections::VecDeque;

use itertools::{Itertools, chain};

use super::goal::Score;
use super::shaker::Outcome;
use super::space::Layout;
use super::{Demand, Goal};

/// How many of the best layouts are kept, and of the latest.
pub(super) const KEPT: usize = 48;

/// How many kinds of layout are built upon.
const NICHES: usize = 24;

/// To the surrogate, passing a limit by some share is as bad as an objective this many times further off.
const PENALTY: f64 = 4.0;

/// A layout that is worse by more than this, in logarithms, has nothing more to teach.
const WORST_GAP: f64 = 0.2;

/// A smaller fall in the cost is no reason to go on.
const LEAST_GAIN: f64 = 0.001;

#[derive(Clone)]
pub(super) struct Point {
    pub layout: Layout,
    pub outcome: Outcome,
    /// That of the outcome once corrected.
    pub score: Score,
    niche: u64,
}

impl Point {
    fn cost(&self) -> f64 {
        let Score { breach, excess, value } = self.score;
        value.max(f64::MIN_POSITIVE).ln() + PENALTY * (breach.ln_1p() + excess.ln_1p())
    }
}

/// The lists run from the best, or from the latest.
pub(super) struct Memory {
    goal: Goal,
    /// The factors on every outcome's figures.
    corrections: Demand,
    pub best: Vec<Point>,
    latest: VecDeque<Point>,
    /// The best of each niche.
    pub niches: Vec<Point>,
    /// How many layouts it has learnt since the last gain worth the name, and the cost then.
    pub idle: usize,
    mark: f64,
}

impl Memory {
    pub fn new(goal: Goal, corrections: Demand) -> Self {
        let (best, latest, niches) = Default::default();
        Self { goal, corrections, best, latest, niches, idle: 0, mark: f64::INFINITY }
    }

    /// An empty one, with the same corrections.
    pub fn afresh(&self) -> Self {
        Self::new(self.goal, self.corrections)
    }

    pub fn learn(&mut self, layout: Layout, outcome: Outcome, niche: u64) {
        self.idle += 1;
        if self.best.iter().any(|point| point.layout == layout) {
            return;
        }
        let score = self.goal.score(&outcome.demand.times(self.corrections));
        let point = Point { layout, outcome, score, niche };
        let place = |points: &[Point]| points.partition_point(|other| other.score <= score);
        if !self.niches.iter().any(|other| other.niche == niche && other.score <= score) {
            self.niches.retain(|other| other.niche != niche);
            self.niches.insert(place(&self.niches), point.clone());
            self.niches.truncate(NICHES);
        }
        let rank = place(&self.best);
        if rank == 0 && (point.cost() - self.mark).abs() > LEAST_GAIN {
            (self.idle, self.mark) = (0, point.cost());
        }
        self.best.insert(rank, point.clone());
        self.best.truncate(KEPT);
        self.latest.push_front(point);
        self.latest.truncate(KEPT);
    }

    /// Scores everything anew.
    pub fn correct(&mut self, corrections: Demand) {
        self.corrections = corrections;
        for point in chain!(&mut self.best, &mut self.niches, &mut self.latest) {
            point.score = self.goal.score(&point.outcome.demand.times(corrections));
        }
        self.best.sort_by(|a, b| a.score.order(&b.score));
        self.niches.sort_by(|a, b| a.score.order(&b.score));
    }

    /// Each layout with how much worse it is than the best, which comes first.
    pub fn lessons(&self) -> Vec<(&Layout, f64)> {
        let points = chain!(&self.best, &self.niches, &self.latest).unique_by(|point| &point.layout);
        points.map(|point| (&point.layout, (point.cost() - self.best[0].cost()).clamp(0.0, WORST_GAP))).collect()
    }
}
