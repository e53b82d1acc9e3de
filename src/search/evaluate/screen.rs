//! Choosing a cheap model to pick the layouts worth running in full, and knowing how far to trust it.

use super::{Evaluator, Layout, Model};
use crate::search::control::Stopped;
use crate::search::{Demand, Goal};

/// A screen that errs by more lets too many layouts through to gain anything.
const MAX_ERROR: f64 = 0.02;

/// The margin is this many times the largest error seen. It must widen once an error passes half of it.
const SAFETY: f64 = 4.0;

/// The least margin: for a lucky sample; and for a shared step, as it and a layout's own are each good to about 0.4 %.
const MIN_MARGIN: f64 = 0.002;
const STEP_MARGIN: f64 = 0.01;

/// How far two runs with the same step and modes can differ, by the order of their sums.
const ROUNDING: f64 = 1e-6;

/// A screen must be this many times cheaper than the shared model, to pay for the layouts that run on both.
const MIN_SPEED_UP: f64 = 1.5;

/// A dearer screen must bring the error down to this share, or its cause is not what that screen mends.
const MAX_ERROR_LEFT: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Screen {
    pub model: Model,
    goal: Goal,
    /// Whether the shared model is the reference.
    is_exact: bool,
    /// The error that it was chosen for.
    tolerance: f64,
    /// The largest share by which it has missed each figure.
    errors: Demand,
}

impl Screen {
    /// The shared model, which needs no choosing.
    pub fn new(goal: Goal, is_exact: bool) -> Self {
        Self { model: Model::Shared, goal, is_exact, tolerance: f64::INFINITY, errors: Demand::default() }
    }

    /// The cheapest screen that meets the shared model on `sample` within `tolerance`, or else the nearest.
    pub fn choose(evaluator: &mut Evaluator<'_>, sample: &[Layout], tolerance: f64) -> Result<Self, Stopped> {
        let candidates: Vec<_> = Self::candidates(evaluator, &sample[0]).collect();
        if candidates.is_empty() || tolerance >= evaluator.screen.tolerance {
            return Ok(evaluator.screen);
        }
        let shared = Self { tolerance, ..Self::new(evaluator.goal, evaluator.screen.is_exact) };
        let (truths, mut best, mut to_beat) = (evaluator.run(sample, Model::Shared)?, shared, MAX_ERROR);
        for model in candidates {
            if to_beat < MAX_ERROR_LEFT * tolerance || model.width() < best.model.width() {
                break;
            }
            let (mut screen, outcomes) = (Self { model, ..shared }, evaluator.run(sample, model)?);
            outcomes.iter().zip(&truths).for_each(|(rough, truth)| screen.compare(&rough.demand, &truth.demand));
            if screen.error() < to_beat.max(tolerance) {
                (best, to_beat) = (screen, MAX_ERROR_LEFT * screen.error());
            }
        }
        Ok(best)
    }

    /// The models that are cheap enough for layouts like this one, from the cheapest.
    pub fn candidates(evaluator: &Evaluator<'_>, layout: &Layout) -> impl Iterator<Item = Model> {
        let most = evaluator.layout_work(layout, Model::Shared) / MIN_SPEED_UP;
        evaluator.context.models.screens().filter(move |&model| evaluator.layout_work(layout, model) <= most)
    }

    /// Whether its figures are those of a single run, so that a layout which it leaves out is surely beaten.
    pub fn is_sure(&self) -> bool {
        self.is_exact && self.model == Model::Shared
    }

    /// Takes note of a layout that has been run both ways. One that fails in full, or had no figures, tells nothing.
    pub fn compare(&mut self, rough: &Demand, truth: &Demand) {
        let share = |rough: f64, truth: f64| if rough == truth { 0.0 } else { (rough / truth - 1.0).abs().min(1.0) };
        if truth.failures == 0 && *rough != Demand::default() {
            let errors = if rough.failures > 0 { truth.map(|_| 1.0) } else { rough.zip(*truth, share) };
            self.errors = self.errors.zip(errors, f64::max);
        }
    }

    /// The share by which it may overstate each figure.
    pub fn margins(&self) -> Demand {
        let least = if self.is_exact { MIN_MARGIN } else { STEP_MARGIN };
        self.errors.map(|error| if self.is_sure() { ROUNDING } else { (SAFETY * error).max(least) })
    }

    /// Whether its errors are still within half of `margins`.
    pub fn is_within(&self, margins: Demand) -> bool {
        let used = self.errors.zip(margins, |error, margin| error / margin);
        self.is_sure() || self.goal.minded(&used).into_iter().chain([used.wire_strain]).all(|used| used <= 0.5)
    }

    /// Whether its errors are so large that many layouts pass it.
    pub fn is_blunt(&self) -> bool {
        self.error() > MAX_ERROR
    }

    /// Falls back on the shared model, if its errors have grown too large or it has `missed_a_failure`.
    pub fn review(&mut self, missed_a_failure: bool) {
        if missed_a_failure || self.is_blunt() {
            (self.model, self.tolerance) = (Model::Shared, 0.0);
        }
    }

    /// Few layouts lie near a limit, so the errors there count for half that of the objective.
    fn error(&self) -> f64 {
        let [value, drift, acceleration] = self.goal.minded(&self.errors);
        value.max(drift.max(acceleration) / 2.0)
    }
}
