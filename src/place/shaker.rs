//! Running many layouts through a suite of records, in full or on the screen.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::goal::Score;
use super::search::Search;
use super::space::Layout;
use super::{Demand, Goal};
use crate::master::Problem;

/// How often a run asks whether it is worth going on.
pub(super) const STEPS_A_LOOK: usize = 64;

/// A screen takes only a drift this far past the collapse limit for a collapse. A run in full decides the rest.
pub(super) const SURE_COLLAPSE: f64 = 1.5;

/// Work is counted in the time that it would take one core of a reference machine, in seconds.
pub(super) type Work = f64;

/// What is known of a layout that has been run to the end.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Outcome {
    pub demand: Demand,
    /// Each storey's peak drift ratio.
    pub storeys: Vec<f32>,
    /// Whether a step did not converge.
    pub unconverged: bool,
}

/// The peaks of a run so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Peaks {
    /// By storey of each axis.
    pub drifts: Vec<f64>,
    /// The same at the end of the record, and empty until then.
    pub residuals: Vec<f64>,
    pub acceleration: f64,
    pub strain: f64,
    pub failed: bool,
    pub unconverged: bool,
}

impl Peaks {
    pub fn demand(&self, problem: &Problem) -> Demand {
        let largest = |drifts: &[f64]| ratios(drifts, problem).fold(0.0, f64::max);
        let demand = Demand {
            drift_sum_m: self.drifts.iter().sum(),
            drift_ratio: largest(&self.drifts),
            acceleration_m_s2: self.acceleration,
            residual_drift_ratio: largest(&self.residuals),
            wire_strain: self.strain,
            failures: self.failed.into(),
        };
        demand.map(bounded)
    }
}

/// A run that has diverged must still have figures that can be compared and stored.
fn bounded(figure: f64) -> f64 {
    figure.min(1e9)
}

fn ratios(drifts: &[f64], problem: &Problem) -> impl Iterator<Item = f64> {
    drifts.iter().zip(problem.structure.heights.iter().cycle()).map(|(drift, height)| bounded(drift.abs() / height))
}

/// Says of the layout with this index, and its peaks so far, whether its run can end.
pub(super) type IsBeaten<'a> = &'a (dyn Fn(usize, &Peaks) -> bool + Sync);

/// A model of the braced structure.
pub(super) trait Shaker: Sync {
    /// How many layouts it runs for the cost of one.
    fn width(&self) -> usize;

    /// The work for `layout`, as one of a full group, through every record.
    fn work(&self, layout: &Layout) -> Work;

    /// Whether its stepping is sure not to diverge on `layout`.
    fn is_stable(&self, _layout: &Layout) -> bool {
        true
    }

    /// Shakes `layouts` with one motion.
    fn shake(&self, layouts: &[&Layout], motion: usize, is_beaten: IsBeaten<'_>) -> (Vec<Peaks>, Work);
}

/// The score to beat, and by what share a shaker may overstate each figure.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bar {
    pub score: Score,
    pub margins: Demand,
}

impl Bar {
    pub fn beats(&self, goal: &Goal, demand: &Demand) -> bool {
        goal.score(&demand.at_best(self.margins)) > self.score
    }
}

impl Search<'_> {
    /// Runs each layout through every record, on all threads.
    pub(super) fn measure(&self, shaker: &dyn Shaker, layouts: &[Layout]) -> (Vec<Outcome>, Work) {
        let (problem, records) = (self.problem(), self.problem().motions.len());
        let layouts = layouts.iter().collect_vec();
        let jobs = layouts.chunks(shaker.width()).cartesian_product(0..records).collect_vec();
        let shake = |(group, motion)| shaker.shake(group, motion, &|_, _| self.control.is_stopped());
        let runs: Vec<_> = jobs.into_par_iter().with_max_len(1).map(shake).collect();
        let add = |mut total: Outcome, peaks: &Peaks| {
            total.unconverged |= peaks.unconverged;
            total.storeys.resize(peaks.drifts.len(), 0.0);
            for (pooled, ratio) in total.storeys.iter_mut().zip(ratios(&peaks.drifts, problem)) {
                *pooled = self.goal.pool(f64::from(*pooled), ratio, records) as f32;
            }
            Outcome { demand: self.goal.add(total.demand, peaks.demand(problem), records), ..total }
        };
        let outcomes = runs.chunks(records).flat_map(|suite| {
            (0..suite[0].0.len()).map(move |lane| suite.iter().map(|run| &run.0[lane]).fold(Outcome::default(), add))
        });
        (outcomes.collect(), runs.iter().map(|run| run.1).sum())
    }

    /// The layouts that `bar` does not beat, on this thread. A run ends as soon as it is beaten.
    /// Those that did not converge are not known to be beaten, and come with no demand.
    pub(super) fn sieve(&self, shaker: &dyn Shaker, layouts: Vec<Layout>, bar: &Bar) -> (Vec<(Layout, Demand)>, Work) {
        let (problem, records) = (self.problem(), self.problem().motions.len());
        let add = |total: Demand, peaks: &Peaks| self.goal.add(total, peaks.demand(problem), records);
        let is_beaten = |demand: &Demand| bar.beats(&self.goal, demand) || self.control.is_stopped();
        let (mut left, mut work) = (layouts.into_iter().map(|layout| (layout, Demand::default())).collect_vec(), 0.0);
        let mut unconverged = Vec::new();
        for motion in 0..records {
            for group in left.chunks_mut(shaker.width()) {
                let layouts = group.iter().map(|(layout, _)| layout).collect_vec();
                let (peaks, cost) =
                    shaker.shake(&layouts, motion, &|lane, peaks| is_beaten(&add(group[lane].1, peaks)));
                group.iter_mut().zip(&peaks).for_each(|((_, total), peaks)| *total = add(*total, peaks));
                let lost = group.iter().zip(&peaks).filter(|(_, peaks)| peaks.unconverged);
                unconverged.extend(lost.map(|((layout, _), _)| (layout.clone(), Demand::default())));
                work += cost;
            }
            left.retain(|(_, total)| !is_beaten(total));
        }
        ([left, unconverged].concat(), work)
    }
}
