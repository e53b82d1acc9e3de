//! Choosing a cheap model to pick the layouts worth running in full, and knowing how far to trust it.

use std::f64::consts::TAU;

use itertools::chain;

use super::Demand;
use super::control::Stopped;
use super::full::Full;
use super::screen::{Basis, Screen};
use super::search::Search;
use super::shaker::{Outcome, Shaker, Work};
use super::space::Layout;

/// A screen that errs by more is of no use.
const LARGEST_ERROR: f64 = 0.02;

/// The margin is this many times the largest error seen, and never less than the least.
const SAFETY: f64 = 4.0;
const LEAST_MARGIN: f64 = 0.002;

/// A screen must be this many times cheaper than a run in full.
const LEAST_GAIN: f64 = 2.0;

/// A dearer screen must bring the error down to this share.
const WORTHWHILE: f64 = 0.7;

/// The coarse steps to try, by how many make up the longest period.
const STEPS_A_PERIOD: [f64; 5] = [50.0, 70.0, 100.0, 200.0, 400.0];

type Model<'a> = Box<dyn Shaker + 'a>;

pub(super) struct Screening<'a> {
    search: &'a Search<'a>,
    basis: Option<&'a Basis>,
    screen: Option<Model<'a>>,
    /// The error that it was chosen for.
    tolerance: f64,
    /// The largest share by which it has missed each figure.
    errors: Demand,
}

impl<'a> Screening<'a> {
    /// With no screen chosen.
    pub fn new(search: &'a Search<'a>, basis: Option<&'a Basis>) -> Self {
        Self { search, basis, screen: None, tolerance: f64::INFINITY, errors: Demand::default() }
    }

    pub fn screen(&self) -> Option<&dyn Shaker> {
        self.screen.as_deref()
    }

    /// From the cheapest: lanes with ever more modes, then the simulator with ever shorter steps.
    /// Wires that cannot be iterated diverge at a long step.
    fn candidates(&self, layout: &Layout) -> impl Iterator<Item = Model<'a>> + use<'a> {
        let (search, layout) = (self.search, layout.clone());
        let in_lanes = self.basis.into_iter().flat_map(move |basis| {
            basis.sizes().map(move |size| Box::new(Screen::new(search, basis, size)) as Model<'a>)
        });
        let period = TAU / search.simulator.reduced.stiffness[0].sqrt();
        let coarse = STEPS_A_PERIOD.into_iter().filter(|_| search.wires.model.rolls_back());
        let coarse = coarse.map(move |steps| Box::new(Full::coarse(search, period / steps)) as Model<'a>);
        let most = Full::new(search).work(&layout) / LEAST_GAIN;
        chain(in_lanes, coarse).filter(move |screen| search.options.screen && screen.work(&layout) <= most)
    }

    /// The least work that any screen, or none, could take over `layout`.
    pub fn least_work(&self, layout: &Layout) -> Work {
        self.candidates(layout).next().map_or_else(|| Full::new(self.search).work(layout), |screen| screen.work(layout))
    }

    /// Whether it is worth choosing again, to this `tolerance`.
    pub fn could_reach(&self, tolerance: f64, layout: &Layout) -> bool {
        tolerance < self.tolerance && self.candidates(layout).next().is_some()
    }

    /// Keeps the cheapest screen that meets the `truths` of a `sample` within `tolerance`, or else the nearest.
    pub fn choose(&mut self, sample: &[Layout], truths: &[Outcome], tolerance: f64) -> Result<Work, Stopped> {
        let (search, mut to_beat, mut total) = (self.search, LARGEST_ERROR, 0.0);
        (self.screen, self.tolerance) = (None, tolerance);
        for screen in self.candidates(&sample[0]) {
            if self.screen().is_some_and(|kept| kept.width() > screen.width()) {
                break;
            }
            let question = (sample, screen.work(&sample[0]));
            let (outcomes, work) = search.journal.recall(&question, || search.measure(&*screen, sample))?;
            total += work;
            let each = outcomes.iter().zip(truths).filter_map(|(rough, truth)| errors(&rough.demand, &truth.demand));
            let Some(errors) = each.reduce(|a, b| a.zip(b, f64::max)) else { break };
            let error = self.relevant(errors);
            if error < to_beat.max(tolerance) {
                (to_beat, self.errors, self.screen) = (WORTHWHILE * error, errors, Some(screen));
            }
            if error < tolerance {
                break;
            }
        }
        Ok(total)
    }

    /// Takes note of one more layout that has been run both ways.
    pub fn compare(&mut self, rough: &Demand, truth: &Demand) {
        self.errors = errors(rough, truth).map_or(self.errors, |errors| self.errors.zip(errors, f64::max));
    }

    /// The share by which the screen may overstate each figure.
    pub fn margins(&self) -> Demand {
        self.search.slack().zip(self.errors, |slack, error| slack + (SAFETY * error).max(LEAST_MARGIN))
    }

    /// Whether its errors are still within half of `margins`.
    pub fn is_within(&self, margins: Demand) -> bool {
        let used = self.errors.zip(margins, |error, margin| error / margin);
        self.bearing(used).into_iter().chain([used.wire_strain]).all(|used| used <= 0.5)
    }

    /// Gives up the screen if its errors have grown too large.
    pub fn review(&mut self) {
        if self.relevant(self.errors) > LARGEST_ERROR {
            self.screen = None;
        }
    }

    /// Few layouts lie near a limit, so the errors there count for less than that of the objective.
    fn relevant(&self, errors: Demand) -> f64 {
        let [value, drift, acceleration] = self.bearing(errors);
        value.max(drift.max(acceleration) / 2.0)
    }

    /// Those of `shares` that belong to the objective and to the limits that are set.
    fn bearing(&self, shares: Demand) -> [f64; 3] {
        let goal = &self.search.goal;
        let acceleration = goal.acceleration_limit_m_s2.map_or(0.0, |_| shares.acceleration_m_s2);
        [goal.value(&shares), goal.drift_limit.map_or(0.0, |_| shares.drift_ratio), acceleration]
    }
}

/// The share by which `rough` misses each figure. A run that fails in full tells nothing.
fn errors(rough: &Demand, truth: &Demand) -> Option<Demand> {
    let share = |rough: f64, truth: f64| if rough == truth { 0.0 } else { (rough / truth - 1.0).abs().min(1.0) };
    (truth.failures == 0).then(|| if rough.failures > 0 { truth.map(|_| 1.0) } else { rough.zip(*truth, share) })
}
