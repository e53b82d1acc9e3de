//! Running designs, within a budget.

use itertools::Itertools;

use super::design::{Design, PER_METRE};
use super::limits::{Constraint, Limits};
use crate::search::control::Stopped;
use crate::search::evaluate::{Context, Evaluator, Model, Outcome, Work};

/// A design, and how it stands against the limits.
#[derive(Debug, Clone)]
pub struct Point {
    pub design: Design,
    pub shares: Vec<f64>,
    /// The usage of the constraint that binds.
    pub worst: f64,
}

/// The wire that a design needs grows about as this power of how far it is past its limits.
const WIRE_POWER: i32 = 3;

/// The usage up to which a design is near the limits, and more millimetres of wire than any such design has.
const NEAR: f64 = 1.05;
const FAR: f64 = 1e15;

/// A rival must promise to need less than this share of the best design's wire, to be worth a descent of its own.
const RIVAL_SHARE: f64 = 0.98;

/// The error that a batch may have. The full analysis corrects it near the answer, so it need not be small.
const BATCH_TOLERANCE: f64 = 0.03;

/// A model is not corrected by more than this factor. A larger error is no error of the step, but a collapse.
const MAX_CORRECTION: f64 = 1.5;

/// Every share of a design that does not converge.
const HOPELESS: f64 = 1e3;

impl Point {
    pub fn new(design: Design, shares: Vec<f64>, limits: &Limits) -> Self {
        let worst = limits.constraints.iter().map(|constraint| constraint.usage(&shares)).fold(0.0, f64::max);
        Self { design, shares, worst }
    }

    pub fn meets_limits(&self) -> bool {
        self.worst <= 1.0
    }

    /// It is less for the lighter of two that meet the limits, or else for the nearer to them.
    pub fn rank(&self) -> [f64; 2] {
        [self.worst.max(1.0), self.design.wire()]
    }

    /// Whether a small change would make it meet the limits.
    pub fn is_near_limits(&self) -> bool {
        self.worst < NEAR
    }

    /// About the wire that it would need to just meet the limits. Far past them that is a guess, and a large one.
    pub fn need(&self) -> f64 {
        let need = self.design.wire() * self.worst.max(1.0).powi(WIRE_POWER);
        if self.is_near_limits() { need } else { self.worst * FAR }
    }
}

/// When a search must end.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub work: Work,
    pub evaluations: usize,
}

/// Runs designs on one model, and remembers those that could be the answer.
pub struct Trials<'a> {
    pub evaluator: Evaluator<'a>,
    pub model: Model,
    pub limits: &'a Limits,
    pub budget: Budget,
    /// A factor on each share, which corrects the model near the answer.
    corrections: Vec<f64>,
    /// Those near the limits, and the nearest of the rest. The best is first.
    kept: Vec<Point>,
    /// What the user is told after each batch.
    stage: &'static str,
    done: f64,
}

impl<'a> Trials<'a> {
    pub fn new(context: &'a Context<'a>, limits: &'a Limits, budget: Budget) -> Self {
        let (evaluator, corrections) = (Evaluator::new(context, 0), vec![1.0; limits.peaks.len()]);
        let stage = "balancing the storeys";
        Self { evaluator, model: Model::Shared, limits, budget, corrections, kept: Vec::new(), stage, done: 0.0 }
    }

    /// Goes on in SIMD lanes, if they can model the structure and agree with the shared model on `design`.
    pub fn try_batch(&mut self, design: &Design) -> Result<(), Stopped> {
        let Some(batch) = self.evaluator.context.models.screens().filter(|model| model.width() > 1).last() else {
            return Ok(());
        };
        let truth = self.run_one(design.clone())?;
        self.model = batch;
        let rough = self.run_one(design.clone())?;
        let is_close = |each: &Constraint| {
            (each.usage(&rough.shares) - each.usage(&truth.shares)).abs() < BATCH_TOLERANCE * truth.worst
        };
        if !self.limits.constraints.iter().all(is_close) {
            self.model = Model::Shared;
        }
        self.forget();
        Ok(())
    }

    pub fn run(&mut self, designs: Vec<Design>) -> Result<Vec<Point>, Stopped> {
        let layouts = designs.iter().map(Design::layout).collect_vec();
        let outcomes = self.evaluator.run(&layouts, self.model)?;
        let mut points = Vec::new();
        for (design, Outcome { profiles, .. }) in designs.into_iter().zip(outcomes) {
            // A bare structure may have been run in only one case.
            let profiles = profiles.into_iter().cycle().take(self.limits.runs).collect_vec();
            let mut shares = if profiles.is_empty() {
                vec![HOPELESS; self.limits.peaks.len()]
            } else {
                self.limits.shares(&design, &profiles)
            };
            shares.iter_mut().zip(&self.corrections).for_each(|(share, factor)| *share *= factor);
            points.push(Point::new(design, shares, self.limits));
        }
        points.iter().for_each(|point| self.keep(point.clone()));
        self.report(self.stage, self.spent());
        Ok(points)
    }

    /// The lightest so far that meets the limits, or else the nearest to them.
    pub fn best(&self) -> Option<&Point> {
        self.kept.first()
    }

    /// A design just past the limits that should need clearly less wire than the [best](Self::best).
    pub fn rival(&self) -> Option<&Point> {
        let bar = RIVAL_SHARE * self.best()?.need();
        self.kept.iter().filter(|point| point.need() < bar).min_by(|a, b| a.need().total_cmp(&b.need()))
    }

    /// The design of the [best](Self::best), or `start` if none has been run.
    pub fn best_or(&self, start: &Design) -> Design {
        self.best().map_or(start, |best| &best.design).clone()
    }

    /// Takes no design so far for an answer.
    pub fn forget(&mut self) {
        self.kept.clear();
    }

    /// Makes the model agree with the `truth` at its design, times a `margin`.
    pub fn correct(&mut self, truth: &Point, margin: f64) -> Result<(), Stopped> {
        let rough = self.run_one(truth.design.clone())?;
        let factor = |(rough, truth): (&f64, &f64)| {
            if *rough > 0.0 { (margin * truth / rough).clamp(MAX_CORRECTION.recip(), MAX_CORRECTION) } else { 1.0 }
        };
        let factors = rough.shares.iter().zip(&truth.shares).map(factor).collect_vec();
        let times = |values: &[f64]| values.iter().zip(&factors).map(|(value, factor)| value * factor).collect();
        self.corrections = times(&self.corrections);
        for point in std::mem::take(&mut self.kept) {
            self.keep(Point::new(point.design, times(&point.shares), self.limits));
        }
        Ok(())
    }

    fn keep(&mut self, point: Point) {
        if self.best().is_none_or(|best| point.rank() < best.rank()) {
            self.kept.insert(0, point);
        } else if point.is_near_limits() {
            self.kept.push(point);
        }
    }

    pub fn run_one(&mut self, design: Design) -> Result<Point, Stopped> {
        Ok(self.run(vec![design])?.remove(0))
    }

    /// The share of the budget that is spent.
    pub fn spent(&self) -> f64 {
        let Evaluator { work, evaluations, .. } = self.evaluator;
        (work / self.budget.work).max(evaluations as f64 / self.budget.evaluations as f64)
    }

    /// Tells how far a `stage` has come, with the mass of the best design if that meets the limits. It never goes back.
    pub fn report(&mut self, stage: &'static str, share: f64) {
        (self.stage, self.done) = (stage, self.done.max(share));
        let (context, best) = (self.evaluator.context, self.best());
        let per_metre = context.models.simulator.problem.wires.as_ref().map_or(0.0, |wires| wires.mass_per_metre());
        let mass = best.filter(|best| best.meets_limits()).map(|best| per_metre * best.design.wire() / PER_METRE);
        context.control.report(best.map_or(0, |best| best.design.placed().count()), stage, self.done, mass);
    }
}
