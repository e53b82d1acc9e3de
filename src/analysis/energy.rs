//! The energy balance, in motion relative to the ground.

use pulp::Simd;
use serde::Serialize;

use crate::law::Register;
use crate::solver::{Stepper, Vector};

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

/// Sums the work that the stepper does not, by the trapezoidal rule. It uses the forces that the laws give rather than
/// those applied, so a step that is out of equilibrium shows in the balance.
pub(super) struct Ledger {
    /// For each axis at the last step: the ground's acceleration, and the mass moment.
    ground: [[f64; 2]; 2],
    input: f64,
    peak_input: f64,
    /// For each port of a brace: its force and the deformation of the modes left out at the last step, and the work
    /// that it has done on those. The padding has nothing of use.
    forces: Vector,
    deformations: Vector,
    works: Vector,
    internal_at_start: f64,
}

impl Ledger {
    /// At time zero.
    pub fn new(stepper: &Stepper) -> Self {
        let ports = stepper.shape()[1].len();
        let [forces, deformations] = stepper.residual_motion().map(|vector| vector[..ports].to_vec().into());
        let mut ground = [[0.0; 2]; 2];
        for (last, (&acceleration, &moment)) in
            ground.iter_mut().zip(stepper.ground().iter().zip(stepper.mass_moments()))
        {
            *last = [acceleration, moment];
        }
        let (works, internal_at_start) = (Vector::zeros(ports), stepper.internal_work());
        Self { ground, input: 0.0, peak_input: 0.0, forces, deformations, works, internal_at_start }
    }

    /// Call after each step.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, stepper: &Stepper) {
        for (last, (&acceleration, &moment)) in
            self.ground.iter_mut().zip(stepper.ground().iter().zip(stepper.mass_moments()))
        {
            self.input -= 0.5 * (last[0] + acceleration) * (moment - last[1]);
            *last = [acceleration, moment];
        }
        if self.input > self.peak_input {
            self.peak_input = self.input;
        }
        let (works, half) = (self.works.lanes_mut::<S>(), Register::splat(simd, 0.5));
        let [forces, deformations] = stepper.residual_motion();
        let (forces, deformations) = (forces.cut::<S>(works.len()), deformations.cut::<S>(works.len()));
        let (last_forces, last) = (self.forces.cut_mut::<S>(works.len()), self.deformations.cut_mut::<S>(works.len()));
        for i in 0..works.len() {
            let force = (half.with(last_forces[i]) + half.with(forces[i])) * half;
            works[i] = half.with(works[i]).plus(force, half.with(deformations[i]) - half.with(last[i])).1;
            (last_forces[i], last[i]) = (forces[i], deformations[i]);
        }
    }

    pub fn energy(&self, stepper: &Stepper) -> Energy {
        let (kinetic_j, damping_j, yielding_j) =
            (stepper.kinetic_energy(), stepper.damping_energy(), stepper.yielding_energy());
        let wires_j = stepper.wires().fold(0.0, |work, wire| work + wire.work);
        let local: f64 = self.works[..stepper.shape()[1].len()].iter().sum();
        let elastic_j = stepper.internal_work() - self.internal_at_start + local - yielding_j;
        Energy { input_j: self.input, kinetic_j, elastic_j, damping_j, yielding_j, wires_j }
    }

    /// The imbalance as a share of the largest input so far.
    pub fn error(&self, stepper: &Stepper) -> f64 {
        if self.peak_input == 0.0 { 0.0 } else { self.energy(stepper).imbalance().abs() / self.peak_input }
    }
}
