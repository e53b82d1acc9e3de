//! Finding the hinges that start to yield, among those that are not active.
//!
//! Their forces are linear in the modes and the slots' forces. Working them all out costs more than the rest of a
//! step, so that is skipped for as long as a bound on the change since the last time shows that none can have yielded.

use std::ops::Range;

use pulp::Simd;

use super::elements::Elements;
use super::rows::LINE;
use super::{Plant, Rows, Vector};

pub(super) struct YieldCheck {
    /// The whole cache lines of the plant's ports that hold the hinges. Every vector by hinge covers these ports.
    ports: Range<usize>,
    /// The hinges' elastic force in each mode.
    by_mode: Rows,
    /// By hinge: what the plastic deformation of the inactive hinges adds to `forces`.
    offsets: Vector,
    /// By hinge: its force less its back force, when last worked out.
    forces: Vector,
    /// By hinge: one over its strength, or zero if it is active.
    inverse_strengths: Vector,
    /// For the modes and for the braces' slots: the most that a unit of each adds to any hinge, as a share of its strength.
    sensitivities: [Vector; 2],
    /// Their values when `forces` was worked out.
    reference: [Vector; 2],
    /// The least share of its strength that any inactive hinge then had left.
    margin: f64,
}

impl YieldCheck {
    pub fn new(plant: &Plant, brace_ports: &[usize]) -> Self {
        let hinges = plant.hinge_ports();
        let ports = hinges.start / LINE * LINE..hinges.end.next_multiple_of(LINE);
        let shape = |mode: usize, place: usize| match ports.start + place {
            port if hinges.contains(&port) => plant.ports.row(port)[mode],
            _ => 0.0,
        };
        let by_mode = Rows::from_fn(plant.stiffness.len(), ports.len(), shape);
        let mut inverse_strengths = Vector::zeros(ports.len());
        for (inverse, hinge) in inverse_strengths[hinges.start - ports.start..].iter_mut().zip(&plant.hinges) {
            *inverse = hinge.strength.recip();
        }
        let most =
            |row: &[f64]| row.iter().zip(inverse_strengths.iter()).fold(0.0, |most, (a, b)| (a * b).abs().max(most));
        let of_port = |&port: &usize| plant.residual.as_ref().map_or(0.0, |rows| most(&rows.row(port)[ports.clone()]));
        let of_modes = (0..by_mode.count()).map(|mode| most(by_mode.row(mode)));
        let sensitivities: [Vector; 2] = [of_modes.collect(), brace_ports.iter().map(of_port).collect()];
        Self {
            offsets: Vector::zeros(ports.len()),
            forces: Vector::zeros(ports.len()),
            reference: sensitivities.clone(),
            margin: -1.0,
            ports,
            by_mode,
            inverse_strengths,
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
        [amplitudes, applied, lead]: [&Vector; 3],
    ) -> bool {
        let is_quiet = elements.ports.len() == elements.first_hinge;
        if is_quiet && self.largest_change(simd, [amplitudes, applied, lead]) < self.margin {
            return false;
        }
        self.forces.copy_from_slice(&self.offsets);
        self.forces.add_rows(simd, 1.0, &self.by_mode, amplitudes);
        if let Some(residual) = &plant.residual {
            let lagged = applied.iter().zip(lead.iter()).map(|(force, lead)| lead - force);
            self.forces
                .add_all(simd, lagged.zip(elements.ports.iter().map(|&port| residual.part::<S>(port, &self.ports))));
        }
        for (slot, _, hinge) in elements.active_hinges() {
            self.forces[plant.first_hinge + hinge.partner - self.ports.start] += hinge.carry_over * applied[slot];
        }
        let usage = self.largest_usage(simd);
        self.margin = if is_quiet { 1.0 - usage } else { -1.0 };
        self.reference[0].copy_from_slice(amplitudes);
        for ((reference, force), lead) in self.reference[1].iter_mut().zip(applied.iter()).zip(lead.iter()) {
            *reference = force - lead;
        }
        usage > 1.0
    }

    /// The force less the back force of the hinge with this port, if it was just found to be past its strength.
    pub fn excess(&self, port: usize) -> Option<f64> {
        let place = port - self.ports.start;
        ((self.forces[place] * self.inverse_strengths[place]).abs() > 1.0).then(|| self.forces[place])
    }

    /// Notes that a hinge whose port has this `force` joins the iteration, or leaves it.
    #[inline(always)]
    pub fn set_active<S: Simd>(&mut self, simd: S, plant: &Plant, index: usize, force: f64, active: bool) {
        let (hinge, first) = (&plant.hinges[index], plant.first_hinge - self.ports.start);
        let change = if active { -force } else { force };
        if let Some(residual) = &plant.residual {
            self.offsets.add(simd, -change, residual.part::<S>(plant.first_hinge + index, &self.ports));
        }
        self.offsets[first + index] += hinge.return_stiffness() * change;
        self.offsets[first + hinge.partner] += hinge.carry_over * change;
        self.inverse_strengths[first + index] = if active { 0.0 } else { hinge.strength.recip() };
        self.margin = -1.0;
    }

    /// A bound on how much any hinge's force has changed since the reference, as a share of its strength.
    #[inline(always)]
    fn largest_change<S: Simd>(&self, simd: S, state: [&Vector; 3]) -> f64 {
        let [amplitudes, applied, lead] = state.map(Vector::lanes::<S>);
        let [of_modes, of_braces] = self.sensitivities.each_ref().map(Vector::lanes::<S>);
        let mut sum = simd.splat_f64s(0.0);
        for ((&weight, &now), &then) in of_modes.iter().zip(amplitudes).zip(self.reference[0].lanes::<S>()) {
            sum = simd.mul_add_e_f64s(weight, simd.abs_f64s(simd.sub_f64s(now, then)), sum);
        }
        for (((&weight, &force), &lead), &then) in
            of_braces.iter().zip(applied).zip(lead).zip(self.reference[1].lanes::<S>())
        {
            sum = simd.mul_add_e_f64s(weight, simd.abs_f64s(simd.sub_f64s(simd.sub_f64s(force, lead), then)), sum);
        }
        simd.reduce_sum_f64s(sum)
    }

    #[inline(always)]
    fn largest_usage<S: Simd>(&self, simd: S) -> f64 {
        let mut most = simd.splat_f64s(0.0);
        for (&force, &inverse) in self.forces.lanes::<S>().iter().zip(self.inverse_strengths.lanes::<S>()) {
            most = simd.max_f64s(most, simd.abs_f64s(simd.mul_f64s(force, inverse)));
        }
        simd.reduce_max_f64s(most)
    }
}
