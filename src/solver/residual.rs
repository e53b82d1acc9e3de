//! The slots' deformation that the modes do not carry.
//!
//! The modes left out are too stiff for their mass to matter, so each follows its load as a spring and a dashpot side
//! by side. Under Rayleigh damping all have the same time constant, so together they give `R w`, with `R` the residual
//! flexibility and `w + lag w' = f`.

use std::array::from_fn;

use pulp::Simd;

use super::{Rows, Vector};

#[derive(Debug, Clone)]
pub(super) struct Residual {
    /// `R`, between the slots.
    pub flexibility: Rows,
    /// `f - w`: how far each force is ahead.
    pub lead: Vector,
    /// `R w`, with the share of the hinges that are not active.
    pub deformation: Vector,
    /// `R f`, likewise.
    pub target: Vector,
    /// The share of a change in `f` that `w` follows within the step, by the trapezoidal rule.
    pub gain: f64,
}

/// A lead that has decayed to this share of its slot's scale is set to zero. Its hinge can then leave the iteration,
/// and its slack wire costs nothing.
const NEGLIGIBLE: f64 = 1e-6;

impl Residual {
    /// With no slots, and the gain of a static load until a step is set.
    pub fn new() -> Self {
        let [lead, deformation, target] = Default::default();
        Self { flexibility: Rows::default(), lead, deformation, target, gain: 1.0 }
    }

    pub fn set_step(&mut self, lag: f64, dt: f64) {
        self.gain = dt / (dt + 2.0 * lag);
    }

    pub fn resize(&mut self, slots: usize) {
        self.flexibility.grow_square(slots);
        self.state().into_iter().for_each(|vector| vector.resize(slots));
    }

    pub fn swap_remove(&mut self, slot: usize, last: usize) {
        self.flexibility.swap_remove_square(slot, last);
        self.state().into_iter().for_each(|vector| vector.swap_remove(slot, last));
    }

    /// Goes to the step's end under unchanged forces.
    #[inline(always)]
    pub fn predict(&mut self, scales: &Vector) {
        let share = 2.0 * self.gain;
        let lines =
            self.deformation.lines_mut().zip(self.lead.lines_mut()).zip(self.target.lines().zip(scales.lines()));
        for ((deformation, lead), (target, scale)) in lines {
            let decayed = |i: usize| if lead[i].abs() < NEGLIGIBLE * scale[i] { 0.0 } else { (1.0 - share) * lead[i] };
            (*lead, *deformation) =
                (from_fn(decayed), from_fn(|i| deformation[i] + share * (target[i] - deformation[i])));
        }
    }

    /// Adds the effect of a `change` in the forces.
    #[inline(always)]
    pub fn correct<S: Simd>(&mut self, simd: S, change: &Vector) {
        let gain = self.gain;
        let lines =
            self.deformation.lines_mut().zip(self.lead.lines_mut()).zip(self.target.lines().zip(change.lines()));
        for ((deformation, lead), (target, change)) in lines {
            (*lead, *deformation) =
                (from_fn(|i| lead[i] + (1.0 - gain) * change[i]), from_fn(|i| deformation[i] - gain * target[i]));
        }
        self.target.add_rows(simd, 1.0, &self.flexibility, change);
        self.deformation.add(simd, gain, self.target.lanes::<S>());
    }

    pub fn state(&mut self) -> [&mut Vector; 3] {
        [&mut self.lead, &mut self.deformation, &mut self.target]
    }
}
