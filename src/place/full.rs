//! Runs in full: every mode of the simulator, and each step iterated to equilibrium.

use std::ops::ControlFlow;

use super::search::Search;
use super::shaker::{IsBeaten, Peaks, STEPS_A_LOOK, Shaker, Work};
use super::space::Layout;
use crate::law::Law;
use crate::master::WireModel;
use crate::solver::{Readings, Stepper};

pub(super) struct Full<'a>(pub &'a Search<'a>);

impl Shaker for Full<'_> {
    fn width(&self) -> usize {
        1
    }

    fn shake(&self, layouts: &[&Layout], motion: usize, is_beaten: IsBeaten<'_>) -> (Vec<Peaks>, Work) {
        let (mut peaks, mut steps) = (Peaks::default(), 0);
        peaks.drifts = vec![0.0; self.0.simulator.reduced.floors.nrows()];
        let ports = self.0.space.ports(layouts[0]);
        let run = self.run(&ports, motion, &mut peaks, |peaks| {
            steps += STEPS_A_LOOK;
            is_beaten(0, peaks)
        });
        peaks.failed |= run.is_err();
        (vec![peaks], steps as f64 * self.step_work(&ports))
    }
}

impl Full<'_> {
    /// The work of running `layout` through every record.
    pub fn work(&self, layout: &Layout) -> Work {
        self.0.steps() as f64 * self.step_work(&self.0.space.ports(layout))
    }

    fn run(
        &self,
        ports: &[usize],
        motion: usize,
        peaks: &mut Peaks,
        mut is_beaten: impl FnMut(&Peaks) -> bool,
    ) -> crate::Result<()> {
        let (problem, simulator) = (self.0.problem(), &self.0.simulator);
        let plant = simulator.plant(ports)?;
        let mut readings = self.0.goal.needs_accelerations().then(|| Readings::new(&plant));
        let (mut taken, last) = (0_usize, problem.motions[motion].steps(simulator.steps[motion]));
        let watch = |stepper: &Stepper| {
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
            peaks.failed = peaks.demand(problem).drift_ratio > problem.collapse_drift_ratio()
                || stepper.drifts().iter().any(|drift| !drift.is_finite());
            if is_last {
                peaks.residuals = stepper.drifts().into();
            }
            if is_beaten(peaks) || peaks.failed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        simulator.shake(&plant, motion, simulator.steps[motion], watch).map(drop)
    }

    /// Fitted to timings of the stepper, in nanoseconds: the products between modes and ports, and the laws.
    fn step_work(&self, ports: &[usize]) -> Work {
        let (reduced, wires) = (&self.0.simulator.reduced, ports.chunk_by(|a, b| a == b).count() as f64);
        let (modes, all) = (reduced.stiffness.len() as f64, wires + self.0.problem().structure.hinges.len() as f64);
        let law = match self.0.wires.model.model().map(|model| &model.law) {
            Some(Law::Flag(_)) => 12.0,
            Some(Law::Hysteron(_)) => 25.0,
            Some(Law::Ode(_)) => 50.0,
            _ => 300.0,
        };
        let call = if matches!(self.0.wires.model, WireModel::Fmu(_)) { 80.0 } else { 0.0 };
        let products = modes * (all + reduced.floors.nrows() as f64 + 8.0) + all * all;
        1e-9 * (50.0 + 0.12 * products + 8.0 * all + wires * (law + call))
    }
}
