//! Finding the hinges that start to yield, among those that are not active, and the columns' axial forces.
//!
//! These forces are linear in the modes and the slots' forces. Working them all out costs more than the rest of a
//! step, so that is skipped for as long as a bound on the change since the last time shows that no hinge can have yielded.

use pulp::Simd;

use super::elements::Elements;
use super::rows::magnitude;
use super::{InteractionCurve, Plant, Vector};

/// Each vector *by gauge* has an entry for each column of the plant's `hinge_forces`, of which the hinges' come first.
pub(super) struct YieldCheck {
    /// By gauge: what gravity and the plastic deformation of the inactive hinges add to `forces`.
    offsets: Vector,
    /// By gauge, when last worked out. A hinge's is less its back force.
    forces: Vector,
    /// By hinge: one over its full strength, or zero if it is active.
    inverse_strengths: Vector,
    /// By hinge: the share of its strength that the axial force has taken.
    losses: Vector,
    /// For each of the plant's `columns`.
    curves: Vec<InteractionCurve>,
    /// For the modes and for the braces' slots: the most that a unit of each takes of any hinge's strength.
    sensitivities: [Vector; 2],
    /// Their values when `forces` was worked out.
    reference: [Vector; 2],
    /// The least share of its strength that any hinge then had left. Negative if any is active.
    margin: f64,
}

impl YieldCheck {
    pub fn new(plant: &Plant, brace_ports: &[usize]) -> Self {
        let inverse_strengths: Vector = plant.hinges.iter().map(|hinge| hinge.strength.recip()).collect();
        let curves: Vec<_> = plant.columns.iter().map(|column| column.interaction.curve()).collect();
        let sensitivity = |row: usize| {
            let row = plant.hinge_forces.row(row);
            let bending = |hinge: usize| (row[hinge] * inverse_strengths[hinge]).abs();
            let with_axial = plant.columns.iter().zip(&curves).flat_map(|(column, curve)| {
                column.hinges.map(|hinge| bending(hinge) + curve.steepest() * row[column.gauge].abs())
            });
            (0..plant.hinges.len()).map(bending).chain(with_axial).fold(0.0, f64::max)
        };
        let modes = plant.stiffness.len();
        let of_port = |port: &usize| if plant.residual.is_some() { sensitivity(modes + port) } else { 0.0 };
        let sensitivities: [Vector; 2] =
            [(0..modes).map(sensitivity).collect(), brace_ports.iter().map(of_port).collect()];
        Self {
            offsets: plant.gravity_forces.clone(),
            forces: plant.gravity_forces.clone(),
            losses: Vector::zeros(plant.hinges.len()),
            reference: sensitivities.clone(),
            margin: -1.0,
            inverse_strengths,
            curves,
            sensitivities,
        }
    }

    /// Whether any inactive hinge is past its strength, with the modes at `amplitudes`, and the slots' forces at
    /// `applied` and delayed by `lead`.
    #[inline(always)]
    pub fn finds_yielding<S: Simd>(
        &mut self,
        simd: S,
        plant: &Plant,
        elements: &Elements,
        state @ [amplitudes, applied, lead]: [&Vector; 3],
    ) -> bool {
        let is_quiet = elements.ports.len() == elements.first_hinge;
        if is_quiet && self.largest_change(simd, state) < self.margin {
            return false;
        }
        self.find_forces(simd, plant, elements, state);
        let usage = self.largest_usage(simd);
        self.margin = if is_quiet { 1.0 - usage } else { -1.0 };
        self.reference[0].copy_from_slice(amplitudes);
        for ((reference, force), lead) in self.reference[1].iter_mut().zip(applied.iter()).zip(lead.iter()) {
            *reference = force - lead;
        }
        usage > 1.0
    }

    /// A hinge's force less its back force, if it was just found to be past its strength.
    pub fn excess(&self, index: usize) -> Option<f64> {
        let usage = (self.forces[index] * self.inverse_strengths[index]).abs() + self.losses[index];
        (usage > 1.0).then(|| self.forces[index])
    }

    /// A hinge's strength under the axial force that was last worked out.
    #[inline(always)]
    pub fn strength(&self, plant: &Plant, index: usize) -> f64 {
        plant.hinges[index].strength * (1.0 - self.losses[index])
    }

    /// Notes that a hinge whose port has this `force` joins the iteration, or leaves it.
    #[inline(always)]
    pub fn set_active<S: Simd>(&mut self, simd: S, plant: &Plant, index: usize, force: f64, active: bool) {
        let (hinge, change) = (&plant.hinges[index], if active { -force } else { force });
        if plant.residual.is_some() {
            self.offsets.add(
                simd,
                change,
                plant.hinge_forces.lanes::<S>(plant.stiffness.len() + plant.first_hinge + index),
            );
        }
        self.offsets[index] += hinge.return_stiffness() * change;
        self.offsets[hinge.partner] += hinge.carry_over * change;
        self.inverse_strengths[index] = if active { 0.0 } else { hinge.strength.recip() };
        self.margin = -1.0;
    }

    #[inline(always)]
    fn find_forces<S: Simd>(
        &mut self,
        simd: S,
        plant: &Plant,
        elements: &Elements,
        [amplitudes, applied, lead]: [&Vector; 3],
    ) {
        let modes = plant.stiffness.len();
        self.forces.copy_from_slice(&self.offsets);
        self.forces.add_rows(simd, 1.0, &plant.hinge_forces, &amplitudes[..modes]);
        if plant.residual.is_some() {
            let rows = elements.ports.iter().map(|port| plant.hinge_forces.lanes::<S>(modes + port));
            self.forces.add_all(simd, applied.iter().zip(lead.iter()).map(|(force, lead)| force - lead).zip(rows));
        }
        for (slot, _, hinge) in elements.active_hinges() {
            self.forces[hinge.partner] += hinge.carry_over * applied[slot];
        }
        for (column, curve) in plant.columns.iter().zip(&self.curves) {
            let loss = curve.loss(self.forces[column.gauge].abs());
            (self.losses[column.hinges[0]], self.losses[column.hinges[1]]) = (loss, loss);
        }
    }

    /// A bound on the share of any hinge's strength that has been taken since the reference.
    #[inline(always)]
    fn largest_change<S: Simd>(&self, simd: S, [amplitudes, applied, lead]: [&Vector; 3]) -> f64 {
        let ([of_modes, of_braces], [modes_then, braces_then]) = (&self.sensitivities, &self.reference);
        let mut sum = simd.splat_f64s(0.0);
        for ((&weight, &now), &then) in
            of_modes.lanes::<S>().iter().zip(amplitudes.lanes::<S>()).zip(modes_then.lanes::<S>())
        {
            sum = simd.mul_add_e_f64s(weight, magnitude(simd, simd.sub_f64s(now, then)), sum);
        }
        let forces = applied.lanes::<S>().iter().zip(lead.lanes::<S>());
        for ((&weight, (&force, &lead)), &then) in
            of_braces.lanes::<S>().iter().zip(forces).zip(braces_then.lanes::<S>())
        {
            sum = simd.mul_add_e_f64s(weight, magnitude(simd, simd.sub_f64s(simd.sub_f64s(force, lead), then)), sum);
        }
        simd.reduce_sum_f64s(sum)
    }

    #[inline(always)]
    fn largest_usage<S: Simd>(&self, simd: S) -> f64 {
        let strengths = self.inverse_strengths.lanes::<S>().iter().zip(self.losses.lanes::<S>());
        let mut most = simd.splat_f64s(0.0);
        for (&force, (&inverse, &loss)) in self.forces.lanes::<S>().iter().zip(strengths) {
            most = simd.max_f64s(most, simd.mul_add_e_f64s(magnitude(simd, force), inverse, loss));
        }
        simd.reduce_max_f64s(most)
    }
}
