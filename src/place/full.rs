//! Runs on the simulator: every mode, and each step iterated to equilibrium.

use std::ops::ControlFlow;

use super::search::Search;
use super::shaker::{IsBeaten, Peaks, STEPS_A_LOOK, SURE_COLLAPSE, Shaker, Work};
use super::space::Layout;
use crate::law::Law;
use crate::master::WireModel;
use crate::solver::{Readings, Stepper};

pub(super) struct Full<'a> {
    search: &'a Search<'a>,
    /// A step to take in place of any shorter one, which makes this a screen.
    coarse_step: Option<f64>,
}

impl Shaker for Full<'_> {
    fn width(&self) -> usize {
        1
    }

    fn work(&self, layout: &Layout) -> Work {
        let motions = self.search.problem().motions.iter().enumerate();
        let steps: usize = motions.map(|(index, motion)| motion.steps(self.step(index))).sum();
        steps as f64 * self.step_work(&self.search.space.ports(layout))
    }

    fn shake(&self, layouts: &[&Layout], motion: usize, is_beaten: IsBeaten<'_>) -> (Vec<Peaks>, Work) {
        let (mut peaks, mut steps) = (Peaks::default(), 0);
        peaks.drifts = vec![0.0; self.search.simulator.reduced.floors.nrows()];
        let ports = self.search.space.ports(layouts[0]);
        let run = self.run(&ports, motion, &mut peaks, |peaks| {
            steps += STEPS_A_LOOK;
            is_beaten(0, peaks)
        });
        if run.is_err() && self.coarse_step.is_some() {
            return Self::new(self.search).shake(layouts, motion, is_beaten);
        }
        (peaks.failed, peaks.unconverged) = (peaks.failed || run.is_err(), run.is_err());
        (vec![peaks], steps as f64 * self.step_work(&ports))
    }
}

impl<'a> Full<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self { search, coarse_step: None }
    }

    pub fn coarse(search: &'a Search<'a>, step: f64) -> Self {
        Self { search, coarse_step: Some(step) }
    }

    fn step(&self, motion: usize) -> f64 {
        self.search.simulator.steps[motion].max(self.coarse_step.unwrap_or(0.0))
    }

    fn run(
        &self,
        ports: &[usize],
        motion: usize,
        peaks: &mut Peaks,
        mut is_beaten: impl FnMut(&Peaks) -> bool,
    ) -> crate::Result<()> {
        let (problem, simulator) = (self.search.problem(), &self.search.simulator);
        let (layout, step) = (problem.braces(ports)?, self.step(motion));
        let collapse = problem.collapse_drift_ratio() * self.coarse_step.map_or(1.0, |_| SURE_COLLAPSE);
        let mut readings = self.search.goal.needs_accelerations().then(|| Readings::new(&simulator.plant));
        let (mut taken, last) = (0_usize, problem.motions[motion].steps(step));
        let mut watch = |stepper: &Stepper| {
            peaks.drifts.iter_mut().zip(stepper.drifts()).for_each(|(peak, drift)| *peak = peak.max(drift.abs()));
            if let Some(readings) = &mut readings {
                stepper.read(readings);
                peaks.acceleration = readings.accelerations.iter().fold(peaks.acceleration, |a, b| a.max(b.abs()));
            }
            let (is_look, is_last) = (taken.is_multiple_of(STEPS_A_LOOK), taken == last);
            taken += 1;
            if !is_look && !is_last {
                return ControlFlow::Continue(());
            }
            peaks.strain = stepper.wires().fold(0.0, |strain, wire| wire.peak_strain.max(strain));
            peaks.failed =
                peaks.demand(problem).drift_ratio > collapse || stepper.drifts().iter().any(|drift| !drift.is_finite());
            if is_last {
                peaks.residuals = stepper.drifts().into();
            }
            if is_beaten(peaks) || peaks.failed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut run = simulator.start(&layout, motion, step, Default::default())?;
        while watch(run.stepper()).is_continue() && run.advance()? {}
        Ok(())
    }

    /// Fitted to timings of the stepper, in nanoseconds: the products between modes and ports, and the laws.
    fn step_work(&self, ports: &[usize]) -> Work {
        let Search { simulator, wires, .. } = self.search;
        let (reduced, bundles) = (&simulator.reduced, ports.chunk_by(|a, b| a == b).count() as f64);
        let all = bundles + simulator.problem.structure.hinges.len() as f64;
        let law = match wires.model.model().map(|model| &model.law) {
            Some(Law::Flag(_)) => 12.0,
            Some(Law::Hysteron(_)) => 25.0,
            Some(Law::Ode(_)) => 50.0,
            _ => 300.0,
        };
        let call = if matches!(wires.model, WireModel::Fmu(_)) { 80.0 } else { 0.0 };
        let products = reduced.stiffness.len() as f64 * (all + reduced.floors.nrows() as f64 + 8.0) + bundles * all;
        1e-9 * (50.0 + 0.12 * products + 5.0 * all + bundles * (law + call))
    }
}
