//! The energy balance, in motion relative to the ground.

use serde::Serialize;

use crate::solver::Stepper;

/// Where the energy that the ground has put in has gone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Energy {
    /// The work of the ground's acceleration.
    pub input_j: f64,
    /// In the masses' motion.
    pub kinetic_j: f64,
    /// Stored in the structure since the start.
    pub elastic_j: f64,
    /// Taken by viscous damping.
    pub damping_j: f64,
    /// Taken by yielding.
    pub yielding_j: f64,
    /// The work done on the wires: what they have dissipated, and what they still store.
    pub wires_j: f64,
}

impl Energy {
    /// The names of [`parts`](Self::parts).
    pub const PARTS: [&str; 6] = ["input_j", "kinetic_j", "elastic_j", "damping_j", "yielding_j", "wires_j"];

    /// The input, and then where it has gone.
    pub fn parts(&self) -> [f64; 6] {
        [self.input_j, self.kinetic_j, self.elastic_j, self.damping_j, self.yielding_j, self.wires_j]
    }

    /// The input less all the rest.
    pub fn imbalance(&self) -> f64 {
        self.input_j - self.kinetic_j - self.elastic_j - self.damping_j - self.yielding_j - self.wires_j
    }
}

/// Work as force times displacement, by the trapezoidal rule.
#[derive(Debug, Clone, Copy)]
struct Work {
    force: f64,
    displacement: f64,
}

impl Work {
    #[inline]
    fn advance(&mut self, to: Self) -> f64 {
        let from = std::mem::replace(self, to);
        0.5 * (from.force + to.force) * (to.displacement - from.displacement)
    }
}

/// Sums the work that the stepper does not. It uses the forces that the laws give rather than those applied, so a
/// step that is out of equilibrium shows in the balance.
#[derive(Default)]
pub(super) struct Ledger {
    ground: Vec<Work>,
    ports: Vec<Work>,
    input: f64,
    peak_input: f64,
    /// The work that the braces have done on the modes left out, less the internal work at the start.
    local: f64,
}

impl Ledger {
    /// Call at time zero and after each step.
    #[inline]
    pub fn update(&mut self, stepper: &Stepper) {
        let ground = stepper.ground().iter().zip(stepper.mass_moments());
        let ground = ground.map(|(acceleration, &displacement)| Work { force: -acceleration, displacement });
        if self.ground.is_empty() {
            (self.ground, self.ports) = (ground.collect(), port_works(stepper).collect());
            self.local = -stepper.internal_work();
            return;
        }
        self.input += self.ground.iter_mut().zip(ground).map(|(work, to)| work.advance(to)).sum::<f64>();
        self.peak_input = self.peak_input.max(self.input);
        if stepper.plant().residual.is_some() {
            self.local +=
                self.ports.iter_mut().zip(port_works(stepper)).map(|(work, to)| work.advance(to)).sum::<f64>();
        }
    }

    pub fn energy(&self, stepper: &Stepper) -> Energy {
        let (kinetic_j, damping_j, yielding_j) =
            (stepper.kinetic_energy(), stepper.damping_energy(), stepper.yielding_energy());
        let wires_j = stepper.wires().fold(0.0, |work, wire| work + wire.work);
        let elastic_j = stepper.internal_work() + self.local - yielding_j;
        Energy { input_j: self.input, kinetic_j, elastic_j, damping_j, yielding_j, wires_j }
    }

    /// The imbalance as a share of the largest input so far.
    pub fn error(&self, stepper: &Stepper) -> f64 {
        if self.peak_input == 0.0 { 0.0 } else { self.energy(stepper).imbalance().abs() / self.peak_input }
    }
}

#[inline]
fn port_works(stepper: &Stepper) -> impl Iterator<Item = Work> {
    let [forces, displacements] = stepper.residual_motion();
    forces.iter().zip(displacements).map(|(&force, &displacement)| Work { force, displacement })
}
