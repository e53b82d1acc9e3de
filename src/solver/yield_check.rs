//! Finding the hinges that start to yield, among those that are not active, and the columns' axial forces.
//!
//! These forces are linear in the modes and the slots' forces. Working them all out costs more than the rest of a
//! step, so that is skipped for as long as a bound on the change since the last time shows that no hinge can have
//! yielded. Otherwise a [`Survey`] does it in single precision, and any hinge near its strength is worked out exactly.

mod survey;

use pulp::Simd;

use super::elements::Elements;
use super::{Plant, Vector};
use crate::law::Register;
use survey::Survey;

/// A survey is good to this share of a hinge's strength.
const SURVEY_ERROR: f64 = 1e-4;

pub(super) struct YieldCheck {
    /// For each column of the plant's `hinge_forces`: what gravity and the plastic deformation of the inactive hinges
    /// add to it. A hinge's force is less its back force.
    offsets: Vector,
    survey: Survey,
    /// For the modes and for the braces' slots: the most that a unit of each takes of any hinge's strength.
    sensitivities: [Vector; 2],
    /// Their values at the last survey.
    reference: [Vector; 2],
    /// The least share of its strength that any hinge then had left. Negative if any is active.
    margin: f64,
    /// The hinges that were found past their strength, with their forces.
    yielding: Vec<(usize, f64)>,
}

impl YieldCheck {
    pub fn new(plant: &Plant, brace_ports: &[usize]) -> Self {
        let (modes, mut survey) = (plant.stiffness.len(), Survey::new(plant));
        let of_modes = (0..modes).map(|mode| survey.sensitivity(plant, mode)).collect();
        let of_port =
            |port: &usize| if plant.residual.is_some() { survey.sensitivity(plant, modes + port) } else { 0.0 };
        let sensitivities: [Vector; 2] = [of_modes, brace_ports.iter().map(of_port).collect()];
        let (offsets, reference) = (plant.gravity_forces.clone(), sensitivities.clone());
        Self { offsets, survey, sensitivities, reference, margin: -1.0, yielding: Vec::new() }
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
        if self.margin > 0.0 && self.largest_change(simd, state) < self.margin {
            return false;
        }
        let modes = plant.stiffness.len();
        let delayed = || applied.iter().zip(lead.iter()).map(|(force, lead)| force - lead);
        let slots = if plant.residual.is_some() { &elements.ports[..] } else { &[] };
        self.survey.start(&self.offsets);
        amplitudes[..modes].iter().zip(0..).for_each(|(&amplitude, mode)| self.survey.add(mode, amplitude));
        slots.iter().zip(delayed()).for_each(|(port, force)| self.survey.add(modes + port, force));
        for (slot, _, hinge) in elements.active_hinges() {
            self.survey.add_force(hinge.partner, hinge.carry_over * applied[slot]);
        }
        let left = 1.0 - SURVEY_ERROR - self.survey.finish(simd);
        self.margin = if elements.ports.len() == elements.first_hinge { left } else { -1.0 };
        if self.margin > 0.0 {
            self.reference[0].copy_from_slice(amplitudes);
            self.reference[1].iter_mut().zip(delayed()).for_each(|(reference, force)| *reference = force);
        }
        self.yielding.clear();
        if left < 0.0 {
            self.list_yielding(simd, plant, elements, state);
        }
        !self.yielding.is_empty()
    }

    /// Takes one of the hinges that were found past their strength, with its force less its back force.
    pub fn take_yielding(&mut self) -> Option<(usize, f64)> {
        self.yielding.pop()
    }

    /// A hinge's strength under the axial force that was last worked out.
    #[inline(always)]
    pub fn strength(&self, plant: &Plant, index: usize) -> f64 {
        plant.hinges[index].strength * (1.0 - self.survey.loss(index))
    }

    /// Notes that a hinge whose port has this `force` joins the iteration, or leaves it.
    #[inline(always)]
    pub fn set_active<S: Simd>(&mut self, simd: S, plant: &Plant, index: usize, force: f64, active: bool) {
        let (hinge, change) = (&plant.hinges[index], if active { -force } else { force });
        if plant.residual.is_some() {
            let row = plant.stiffness.len() + plant.first_hinge + index;
            self.offsets.add(simd, change, plant.hinge_forces.lanes::<S>(row));
            self.survey.prepare_row(plant, row);
        }
        self.offsets[index] += hinge.return_stiffness() * change;
        self.offsets[hinge.partner] += hinge.carry_over * change;
        self.survey.set_active(index, active);
        self.margin = -1.0;
    }

    #[inline(always)]
    fn list_yielding<S: Simd>(
        &mut self,
        simd: S,
        plant: &Plant,
        elements: &Elements,
        [amplitudes, applied, lead]: [&Vector; 3],
    ) {
        for index in self.survey.hinges_past(1.0 - SURVEY_ERROR) {
            let (port, hinge) = (plant.first_hinge + index, &plant.hinges[index]);
            let mut force = self.offsets[index] + plant.at_port(simd, port, amplitudes);
            force += elements.slot(hinge.partner).map_or(0.0, |slot| hinge.carry_over * applied[slot]);
            if let Some(residual) = plant.residual.as_ref().map(|rows| rows.row(port)) {
                let slots = elements.ports.iter().zip(applied.iter().zip(lead.iter()));
                force -= slots.map(|(&port, (force, lead))| residual[port] * (force - lead)).sum::<f64>();
            }
            if force.abs() > self.strength(plant, index) {
                self.yielding.push((index, force));
            }
        }
    }

    /// A bound on the share of any hinge's strength that has been taken since the reference.
    #[inline(always)]
    fn largest_change<S: Simd>(&self, simd: S, [amplitudes, applied, lead]: [&Vector; 3]) -> f64 {
        let ([of_modes, of_braces], [modes_then, braces_then]) = (&self.sensitivities, &self.reference);
        let mut sum = Register::splat(simd, 0.0);
        for ((&weight, &now), &then) in
            of_modes.lanes::<S>().iter().zip(amplitudes.lanes::<S>()).zip(modes_then.lanes::<S>())
        {
            sum = sum.plus(sum.with(weight), (sum.with(now) - sum.with(then)).abs());
        }
        let forces = applied.lanes::<S>().iter().zip(lead.lanes::<S>());
        for ((&weight, (&force, &lead)), &then) in
            of_braces.lanes::<S>().iter().zip(forces).zip(braces_then.lanes::<S>())
        {
            sum = sum.plus(sum.with(weight), (sum.with(force) - sum.with(lead) - sum.with(then)).abs());
        }
        sum.sum()
    }
}
