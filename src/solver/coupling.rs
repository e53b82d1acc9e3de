//! Equilibrium between the linear structure and the forces on it.
//!
//! Within a step the slots' deformation is `d = free - G Δf`, and their force must be `f = law(d)`. Newton's method
//! needs `(I + K G)⁻¹`, with `K` the laws' tangents. Few tangents change in a step, so that inverse is kept from one
//! step to the next and updated by the Sherman-Morrison formula. A piecewise-linear law is then evaluated once in most
//! steps.
//!
//! Updating the inverse costs the cube of the slots in each step. So with many braces the diagonal of `G` stands in
//! for it, for as long as that converges, which it does unless the braces are very stiff.

mod descent;

use pulp::Simd;

use super::elements::Elements;
use super::rows::{add, dot, magnitude};
use super::{Rows, Vector};
use crate::Result;

/// The unbalanced force that is accepted, as a share of the largest that the slot has carried.
const TOLERANCE: f64 = 1e-7;

/// A tangent that has changed by less than this share is not worth updating the inverse for.
const STALE: f64 = 1e-3;

/// A softening law whose tangent leaves a smaller pivot keeps its last one.
const MIN_PIVOT: f64 = 1e-9;

/// Newton's method can cycle between the branches of a law. After this many iterations a safer method takes over.
const MAX_NEWTON_ITERATIONS: usize = 8;

/// With more braces than this, the diagonal is tried first.
const MANY_BRACES: usize = 128;

/// The tolerance then. Each digit costs a pass over `G`, and what is left is made good in the next step.
const DIAGONAL_TOLERANCE: f64 = 1e-5;

#[derive(Debug, Clone, Default)]
pub(super) struct Coupling {
    slots: usize,
    /// Whether the diagonal stands in for the inverse.
    by_diagonal: bool,
    /// `G`.
    pub flexibility: Rows,
    /// `(I + K G)⁻¹ - I`. The row of a slot with no tangent is zero.
    inverse: Rows,
    /// The `K` that the inverse stands for.
    tangent: Vector,
    /// Where a solution starts: the deformation under unchanged forces.
    pub free: Vector,
    pub deformation: Vector,
    /// The forces that the structure bears.
    pub applied: Vector,
    /// The forces that the laws give at the deformation.
    pub resisting: Vector,
    /// The laws' tangents there.
    pub stiffness: Vector,
    /// What the last solution added to the applied forces.
    pub change: Vector,
    /// The largest force so far.
    pub scale: Vector,
    unbalanced: Vector,
    correction: Vector,
    work: Vector,
}

impl Coupling {
    /// With no slots yet. Saved states need the inverse.
    pub fn new(elements: &Elements, restorable: bool) -> Self {
        Self { by_diagonal: elements.braces.len() > MANY_BRACES && !restorable, ..Self::default() }
    }

    /// Makes room for this many slots. New ones have no force and no tangent.
    pub fn resize(&mut self, slots: usize) {
        self.slots = slots;
        self.flexibility.grow_square(slots);
        self.inverse.grow_square(slots);
        self.vectors().into_iter().for_each(|vector| vector.resize(slots));
    }

    /// Gives the inverse its column for the last slot, which is new and has its flexibility.
    #[inline(always)]
    pub fn extend_inverse<S: Simd>(&mut self, simd: S) {
        let slot = self.slots - 1;
        for ((load, tangent), flexibility) in
            self.work.iter_mut().zip(self.tangent.iter()).zip(self.flexibility.row(slot))
        {
            *load = tangent * flexibility;
        }
        for row in (0..slot).filter(|&row| self.tangent[row] != 0.0) {
            let spread = dot(simd, self.inverse.lanes::<S>(row), self.work.lanes::<S>());
            self.inverse.row_mut(row)[slot] = -(self.work[row] + spread);
        }
    }

    /// Whether a slot has no tangent, and so can be removed.
    pub fn is_idle(&self, slot: usize) -> bool {
        self.tangent[slot] == 0.0 && self.change[slot] == 0.0
    }

    /// Removes an idle slot. The last one takes its place.
    pub fn swap_remove(&mut self, slot: usize) {
        self.slots -= 1;
        let last = self.slots;
        self.flexibility.swap_remove_square(slot, last);
        self.inverse.swap_remove_square(slot, last);
        self.vectors().into_iter().for_each(|vector| vector.swap_remove(slot, last));
    }

    /// Makes the inverse good for any flexibility.
    pub fn forget_tangents(&mut self) {
        self.inverse.values_mut().fill(0.0);
        self.tangent.fill(0.0);
    }

    /// Iterates from `free`, and says whether equilibrium was reached. What is left unbalanced is carried into the
    /// next solution.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, elements: &mut Elements, dt: f64) -> Result<bool> {
        self.extrapolate(simd);
        for _ in 0..if elements.iterates { MAX_NEWTON_ITERATIONS } else { 1 } {
            self.find_correction(simd);
            self.try_correction(simd, 1.0, elements, dt)?;
            if self.review(simd) {
                return Ok(true);
            }
        }
        self.by_diagonal = false;
        if elements.iterates { descent::solve(self, elements, dt) } else { Ok(false) }
    }

    /// Starts from the force that each law would give if it kept its tangent.
    #[inline(always)]
    fn extrapolate<S: Simd>(&mut self, simd: S) {
        let unbalanced = self.unbalanced.lanes_mut::<S>();
        let lanes = unbalanced.len();
        let (free, tangent) = (self.free.cut::<S>(lanes), self.tangent.cut::<S>(lanes));
        let (resisting, applied) = (self.resisting.cut::<S>(lanes), self.applied.cut::<S>(lanes));
        let (deformation, scale) = (self.deformation.cut_mut::<S>(lanes), self.scale.cut_mut::<S>(lanes));
        let change = self.change.cut_mut::<S>(lanes);
        for i in 0..lanes {
            let (moved, left) = (simd.sub_f64s(free[i], deformation[i]), simd.sub_f64s(resisting[i], applied[i]));
            unbalanced[i] = simd.mul_add_e_f64s(tangent[i], moved, left);
            scale[i] = simd.max_f64s(scale[i], magnitude(simd, applied[i]));
            (deformation[i], change[i]) = (free[i], simd.splat_f64s(0.0));
        }
    }

    /// Finds Newton's correction to the applied forces.
    #[inline(always)]
    fn find_correction<S: Simd>(&mut self, simd: S) {
        let (unbalanced, lanes) = (&self.unbalanced[..self.slots], self.unbalanced.lanes::<S>());
        if self.by_diagonal {
            for (slot, (correction, &own)) in self.correction.iter_mut().zip(unbalanced).enumerate() {
                let is_balanced = own.abs() < 0.5 * DIAGONAL_TOLERANCE * self.scale[slot];
                *correction =
                    if is_balanced { 0.0 } else { own / (1.0 + self.tangent[slot] * self.flexibility.row(slot)[slot]) };
            }
            return;
        }
        for (((correction, &tangent), &own), row) in
            self.correction.iter_mut().zip(self.tangent.iter()).zip(unbalanced).zip(self.inverse.iter::<S>())
        {
            *correction = if tangent == 0.0 { own } else { own + dot(simd, row, lanes) };
        }
    }

    /// Applies a `share` of the correction, and asks the laws for their forces there.
    #[inline(always)]
    fn try_correction<S: Simd>(&mut self, simd: S, share: f64, elements: &mut Elements, dt: f64) -> Result<()> {
        let forces = self.applied.lanes_mut::<S>().iter_mut().zip(self.change.lanes_mut::<S>());
        for ((applied, change), &correction) in forces.zip(self.correction.lanes::<S>()) {
            let correction = simd.mul_f64s(simd.splat_f64s(share), correction);
            (*applied, *change) = (simd.add_f64s(*applied, correction), simd.add_f64s(*change, correction));
        }
        self.deformation.add_rows(simd, -share, &self.flexibility, &self.correction[..self.slots]);
        elements.react(&self.deformation, dt, &mut self.resisting, &mut self.stiffness)
    }

    /// Takes in the laws' answers, and says whether they balance the applied forces.
    #[inline(always)]
    pub fn review<S: Simd>(&mut self, simd: S) -> bool {
        let [balanced, changed] = self.compare(simd);
        for slot in 0..if changed { self.slots } else { 0 } {
            let rise = self.stiffness[slot] - self.tangent[slot];
            if self.by_diagonal {
                self.tangent[slot] = self.stiffness[slot];
            } else if rise.abs() > STALE * self.tangent[slot].abs() {
                self.update_inverse(simd, slot, rise);
            }
        }
        balanced
    }

    /// Finds the unbalanced forces. Says whether all are within the tolerance, and whether any tangent has changed.
    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S) -> [bool; 2] {
        let tolerance = simd.splat_f64s(if self.by_diagonal { DIAGONAL_TOLERANCE } else { TOLERANCE });
        let unbalanced = self.unbalanced.lanes_mut::<S>();
        let lanes = unbalanced.len();
        let (resisting, applied, scale) =
            (self.resisting.cut::<S>(lanes), self.applied.cut::<S>(lanes), self.scale.cut::<S>(lanes));
        let (stiffness, tangent) = (self.stiffness.cut::<S>(lanes), self.tangent.cut::<S>(lanes));
        let [mut excess, mut change] = [simd.splat_f64s(0.0); 2];
        for i in 0..lanes {
            unbalanced[i] = simd.sub_f64s(resisting[i], applied[i]);
            let allowed = simd.mul_f64s(tolerance, simd.add_f64s(scale[i], magnitude(simd, applied[i])));
            // Adding the excess to its magnitude leaves only what is over, and keeps a NaN where a maximum might not.
            let over = simd.sub_f64s(magnitude(simd, unbalanced[i]), allowed);
            excess = simd.add_f64s(excess, simd.add_f64s(over, magnitude(simd, over)));
            change = simd.add_f64s(change, magnitude(simd, simd.sub_f64s(stiffness[i], tangent[i])));
        }
        [simd.reduce_sum_f64s(excess) == 0.0, simd.reduce_sum_f64s(change) != 0.0]
    }

    /// With `W` the whole inverse and `g` the slot's row of `G`: `W -= rise (W e) (gᵀ W) / (1 + rise gᵀ W e)`.
    #[inline(always)]
    fn update_inverse<S: Simd>(&mut self, simd: S, slot: usize, rise: f64) {
        let g = &self.flexibility.row(slot)[..self.work.len()];
        self.work.copy_from_slice(g);
        let rows = g[..self.slots].iter().zip(self.tangent.iter()).zip(self.inverse.iter::<S>());
        self.work.add_all(simd, rows.map(|((&g, &tangent), row)| (if tangent == 0.0 { 0.0 } else { g }, row)));
        let pivot = 1.0 + rise * self.work[slot];
        if pivot < MIN_PIVOT {
            return;
        }
        self.tangent[slot] = self.stiffness[slot];
        for row in 0..self.slots {
            if self.tangent[row] != 0.0 {
                let column = self.inverse.row(row)[slot] + f64::from(row == slot);
                add(simd, self.inverse.lanes_mut::<S>(row), -rise * column / pivot, self.work.lanes::<S>());
            } else if row == slot {
                self.inverse.row_mut(row).fill(0.0);
            }
        }
    }

    fn vectors(&mut self) -> [&mut Vector; 11] {
        let Self { tangent, free, deformation, applied, resisting, stiffness, change, scale, .. } = self;
        let Self { unbalanced, correction, work, .. } = self;
        [tangent, free, deformation, applied, resisting, stiffness, change, scale, unbalanced, correction, work]
    }

    pub fn state(&mut self) -> [&mut [f64]; 6] {
        let Self { inverse, tangent, deformation, applied, resisting, scale, .. } = self;
        [inverse.values_mut(), tangent, deformation, applied, resisting, scale]
    }
}
