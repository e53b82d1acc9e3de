//! The slots' deformation that the modes do not carry.
//!
//! The modes left out are too stiff for their mass to matter, so each follows its load as a spring and a dashpot side
//! by side. Under Rayleigh damping all have the same time constant, so together they give `R w`, with `R` the residual
//! flexibility and `w + lag w' = f`.
//!
//! No product with `R` is formed. At a step's end, `R w` is what the modes carry less the deformation that was found.

use pulp::Simd;

use super::Vector;
use super::coupling::Coupling;
use crate::law::{Real, Register};

#[derive(Debug, Clone)]
pub(super) struct Residual {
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
        Self { lead, deformation, target, gain: 1.0 }
    }

    pub fn set_step(&mut self, lag: f64, dt: f64) {
        self.gain = dt / (dt + 2.0 * lag);
    }

    pub fn resize(&mut self, slots: usize) {
        self.state().into_iter().for_each(|vector| vector.resize(slots));
    }

    pub fn swap_remove(&mut self, slot: usize, last: usize) {
        self.state().into_iter().for_each(|vector| vector.swap_remove(slot, last));
    }

    /// Goes to the step's end under unchanged forces, and takes that deformation from what is `free`.
    #[inline(always)]
    pub fn predict<S: Simd>(&mut self, simd: S, scales: &Vector, free: &mut Vector) {
        let (free, zero, share) = (free.lanes_mut::<S>(), Register::splat(simd, 0.0), 2.0 * self.gain);
        let lanes = free.len();
        let (deformation, lead) = (self.deformation.cut_mut::<S>(lanes), self.lead.cut_mut::<S>(lanes));
        let (target, scales) = (self.target.cut::<S>(lanes), scales.cut::<S>(lanes));
        for i in 0..lanes {
            let (before, ahead) = (zero.with(deformation[i]), zero.with(lead[i]));
            let after = before.plus(zero.all(share), zero.with(target[i]) - before);
            lead[i] = ahead.abs().if_below(zero.with(scales[i]) * NEGLIGIBLE, zero, ahead * (1.0 - share)).1;
            (deformation[i], free[i]) = (after.1, (zero.with(free[i]) - after).1);
        }
    }

    /// Takes in the solution that `coupling` has found, with what the modes now carry left in its `free`.
    #[inline(always)]
    pub fn correct<S: Simd>(&mut self, simd: S, coupling: &Coupling) {
        let (own, zero) = (self.deformation.lanes_mut::<S>(), Register::splat(simd, 0.0));
        let (lanes, [left, per_gain]) = (own.len(), [1.0 - self.gain, self.gain.recip()]);
        let (lead, target, change) =
            (self.lead.cut_mut::<S>(lanes), self.target.cut_mut::<S>(lanes), coupling.change.cut::<S>(lanes));
        let (carried, whole) = (coupling.free.cut::<S>(lanes), coupling.deformation.cut::<S>(lanes));
        for i in 0..lanes {
            let after = zero.with(carried[i]) - zero.with(whole[i]);
            lead[i] = zero.with(lead[i]).plus(zero.all(left), zero.with(change[i])).1;
            target[i] = zero.with(target[i]).plus(zero.all(per_gain), after - zero.with(own[i])).1;
            own[i] = after.1;
        }
    }

    pub fn state(&mut self) -> [&mut Vector; 3] {
        [&mut self.lead, &mut self.deformation, &mut self.target]
    }
}
