//! Equilibrium between the linear structure and the forces on it.
//!
//! Within a step the slots' deformation is `d = free - G Δf`, and their force must be `f = law(d)`. With `K` the laws'
//! tangents and `u` the unbalanced forces, Newton's method moves the slots by `-Z u` and adds `u - K Z u` to the forces,
//! where `Z = (G⁻¹ + K)⁻¹`. Few tangents change in a step, so `Z` is kept from one step to the next and updated by the
//! Sherman-Morrison formula. A piecewise-linear law is then evaluated once in most steps.
//!
//! Those updates cost the cube of the slots in each step, so with many braces the [`Diagonal`] takes their place.

mod descent;
mod diagonal;

use pulp::{Simd, WithSimd};

use super::elements::Elements;
use super::rows::{Start, combine, dot};
use super::{Rows, Vector};
use crate::Result;
use crate::law::{Lane, Real, Register};
use diagonal::Diagonal;

/// The unbalanced force that is accepted, as a share of the largest that the slot has carried.
const TOLERANCE: f64 = 1e-7;

/// A further correction under this share is made along the tangents, without asking the laws again. Self-heating
/// leaves one so small in most steps.
const SMALL_CORRECTION: f64 = 1e-4;

/// A tangent that has changed by less than this share is not worth updating `Z` for.
const STALE: f64 = 1e-2;

/// So many updates are made in one pass over `Z`, which with dozens of slots waits on memory.
const UPDATES_PER_PASS: usize = 8;

/// A softening law whose tangent leaves a smaller pivot keeps its last one.
const MIN_PIVOT: f64 = 1e-9;

/// An update magnifies the rounding errors of `Z` by one over the square of its pivot. When those factors sum to this,
/// it is formed afresh.
const MAX_WEAR: f64 = 1e6;

/// Newton's method can cycle between the branches of a law. After this many iterations a safer method takes over.
const MAX_NEWTON_ITERATIONS: usize = 8;

#[derive(Debug, Clone, Default)]
pub(super) struct Coupling {
    slots: usize,
    diagonal: Option<Diagonal>,
    /// `G`.
    pub flexibility: Rows,
    /// `Z`, the `K` that it stands for, and its wear.
    tangent_flexibility: Rows,
    tangent: Vector,
    wear: f64,
    /// The `z` of each update that `Z` has yet to take.
    updates: Rows,
    /// Where a solution starts: the deformation under unchanged forces.
    pub free: Vector,
    pub deformation: Vector,
    /// The forces that the structure bears.
    pub applied: Vector,
    /// The forces that the laws give at the deformation.
    pub resisting: Vector,
    /// The laws' tangents there.
    pub stiffness: Vector,
    /// The applied forces where the last solution started, and what it added to them.
    start: Vector,
    pub change: Vector,
    /// The largest force so far.
    pub scale: Vector,
    unbalanced: Vector,
    /// The next correction to the applied forces, and `G` times that.
    correction: Vector,
    give: Vector,
    work: Vector,
}

impl Coupling {
    /// With no slots yet. Saved states need `Z`.
    pub fn new(elements: &Elements, restorable: bool) -> Self {
        let has_many = elements.braces.len() > diagonal::MANY_BRACES && !restorable;
        let diagonal = has_many.then(|| Diagonal::new(elements.first_hinge));
        Self { diagonal, updates: Rows::zeros(UPDATES_PER_PASS, 0), ..Self::default() }
    }

    /// Makes room for this many slots. New ones have no force and no tangent.
    pub fn resize(&mut self, slots: usize) {
        self.slots = slots;
        self.flexibility.grow_square(slots);
        self.updates.widen(slots);
        if self.diagonal.is_none() {
            self.tangent_flexibility.grow_square(slots);
        }
        self.vectors().for_each(|vector| vector.resize(slots));
    }

    /// Takes in the last slot, which is new and has its row of `G`. Its row of `Z` follows from `Z = G - Z K G`.
    #[inline(always)]
    pub fn add_last_slot<S: Simd>(&mut self, simd: S) {
        let slot = self.slots - 1;
        self.flexibility.mirror_row(slot);
        if self.diagonal.is_some() {
            return;
        }
        let own = &self.flexibility.row(slot)[..self.work.len()];
        for ((load, tangent), flexibility) in self.work.iter_mut().zip(self.tangent.iter()).zip(own) {
            *load = -tangent * flexibility;
        }
        self.give.set_product(simd, &self.tangent_flexibility, &self.work[..slot]);
        self.give.add(simd, 1.0, self.flexibility.lanes::<S>(slot));
        self.give[slot] += dot(simd, self.give.lanes::<S>(), self.work.lanes::<S>());
        self.tangent_flexibility.row_mut(slot)[..own.len()].copy_from_slice(&self.give);
        self.tangent_flexibility.mirror_row(slot);
    }

    /// Whether a slot has no tangent, and so can be removed.
    #[inline(always)]
    pub fn is_idle(&self, slot: usize) -> bool {
        self.tangent[slot] == 0.0 && self.change[slot] == 0.0
    }

    /// Removes an idle slot. The last one takes its place.
    pub fn swap_remove(&mut self, slot: usize) {
        self.slots -= 1;
        let last = self.slots;
        self.flexibility.swap_remove_square(slot, last);
        if self.diagonal.is_none() {
            self.tangent_flexibility.swap_remove_square(slot, last);
        }
        self.vectors().for_each(|vector| vector.swap_remove(slot, last));
    }

    /// Starts again from `G`, with no tangents. It must be called whenever that is formed anew.
    pub fn forget_tangents(&mut self) {
        self.tangent.fill(0.0);
        self.wear = 0.0;
        if let Some(diagonal) = &mut self.diagonal {
            return diagonal.copy(&self.flexibility);
        }
        self.tangent_flexibility.grow_square(self.slots);
        for slot in 0..self.slots {
            self.tangent_flexibility.row_mut(slot)[..self.slots]
                .copy_from_slice(&self.flexibility.row(slot)[..self.slots]);
        }
    }

    /// Iterates from `free`, and says whether equilibrium was reached. What is left unbalanced is carried into the
    /// next solution.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, elements: &mut Elements, dt: f64) -> Result<bool> {
        if self.wear > MAX_WEAR {
            self.refresh(simd);
        }
        self.extrapolate(simd);
        for iteration in 0..if elements.iterates { MAX_NEWTON_ITERATIONS } else { 1 } {
            self.find_correction(simd);
            if iteration > 0 && self.diagonal.is_none() && self.is_correction_small(simd) {
                self.finish_along_tangents(simd);
                return Ok(true);
            }
            self.try_correction(simd, 1.0, elements, dt)?;
            if self.review(simd) {
                return Ok(true);
            }
        }
        if self.diagonal.take().is_some() {
            self.forget_tangents();
        }
        if elements.iterates { descent::solve(self, elements, dt) } else { Ok(false) }
    }

    /// Forms `Z` afresh, for the same tangents.
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S) {
        self.stiffness.copy_from_slice(&self.tangent);
        self.forget_tangents();
        simd.vectorize(UpdateTangents(self));
        self.wear = 0.0;
    }

    /// Starts from the force that each law would give if it kept its tangent.
    #[inline(always)]
    fn extrapolate<S: Simd>(&mut self, simd: S) {
        let (unbalanced, zero) = (self.unbalanced.lanes_mut::<S>(), Register::splat(simd, 0.0));
        let lanes = unbalanced.len();
        let (free, tangent) = (self.free.cut::<S>(lanes), self.tangent.cut::<S>(lanes));
        let (resisting, applied) = (self.resisting.cut::<S>(lanes), self.applied.cut::<S>(lanes));
        let (deformation, scale) = (self.deformation.cut_mut::<S>(lanes), self.scale.cut_mut::<S>(lanes));
        let (start, change) = (self.start.cut_mut::<S>(lanes), self.change.cut_mut::<S>(lanes));
        for i in 0..lanes {
            let (moved, applied) = (zero.with(free[i]) - zero.with(deformation[i]), zero.with(applied[i]));
            unbalanced[i] = (zero.with(resisting[i]) - applied).plus(zero.with(tangent[i]), moved).1;
            scale[i] = zero.with(scale[i]).larger(applied.abs()).1;
            (deformation[i], start[i], change[i]) = (free[i], applied.1, zero.1);
        }
    }

    /// Finds Newton's correction to the applied forces.
    #[inline(always)]
    fn find_correction<S: Simd>(&mut self, simd: S) {
        if self.diagonal.is_some() {
            return simd.vectorize(diagonal::FindCorrection(self));
        }
        self.give.set_product(simd, &self.tangent_flexibility, &self.unbalanced[..self.slots]);
        let (correction, zero) = (self.correction.lanes_mut::<S>(), Register::splat(simd, 0.0));
        let lanes = correction.len();
        let (unbalanced, tangent, give) =
            (self.unbalanced.cut::<S>(lanes), self.tangent.cut::<S>(lanes), self.give.cut::<S>(lanes));
        for i in 0..lanes {
            correction[i] = (zero.with(unbalanced[i]) - zero.with(tangent[i]) * zero.with(give[i])).1;
        }
    }

    #[inline(always)]
    fn is_correction_small<S: Simd>(&self, simd: S) -> bool {
        let mut large = Register::splat(simd, 0.0);
        for (&correction, &scale) in self.correction.lanes::<S>().iter().zip(self.scale.lanes::<S>()) {
            large = large + large.with(correction).exceeds(allowance(large.with(scale), SMALL_CORRECTION));
        }
        large.sum() == 0.0
    }

    /// Applies a `share` of the correction, and asks the laws for their forces there.
    #[inline(always)]
    fn try_correction<S: Simd>(&mut self, simd: S, share: f64, elements: &mut Elements, dt: f64) -> Result<()> {
        self.apply_correction(simd, share);
        elements.react(&self.deformation, dt, &mut self.resisting, &mut self.stiffness)
    }

    #[inline(always)]
    fn finish_along_tangents<S: Simd>(&mut self, simd: S) {
        self.apply_correction(simd, 1.0);
        for ((resisting, &tangent), &give) in
            self.resisting.lanes_mut::<S>().iter_mut().zip(self.tangent.lanes::<S>()).zip(self.give.lanes::<S>())
        {
            *resisting = simd.sub_f64s(*resisting, simd.mul_f64s(tangent, give));
        }
    }

    #[inline(always)]
    fn apply_correction<S: Simd>(&mut self, simd: S, share: f64) {
        let (applied, share) = (self.applied.lanes_mut::<S>(), Register::splat(simd, share));
        let lanes = applied.len();
        let (change, deformation) = (self.change.cut_mut::<S>(lanes), self.deformation.cut_mut::<S>(lanes));
        let (correction, give) = (self.correction.cut::<S>(lanes), self.give.cut::<S>(lanes));
        for i in 0..lanes {
            applied[i] = share.with(applied[i]).plus(share, share.with(correction[i])).1;
            change[i] = share.with(change[i]).plus(share, share.with(correction[i])).1;
            deformation[i] = share.with(deformation[i]).plus(share.zero() - share, share.with(give[i])).1;
        }
    }

    /// Takes in the laws' answers, and says whether they balance the applied forces.
    #[inline(always)]
    pub fn review<S: Simd>(&mut self, simd: S) -> bool {
        let [balanced, is_stale] = self.compare(simd);
        if is_stale {
            simd.vectorize(UpdateTangents(self));
        }
        balanced
    }

    /// Finds the unbalanced forces. Says whether all are within the tolerance, and whether any tangent is stale.
    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S) -> [bool; 2] {
        let tolerance = if self.diagonal.is_some() { diagonal::TOLERANCE } else { TOLERANCE };
        let (unbalanced, zero) = (self.unbalanced.lanes_mut::<S>(), Register::splat(simd, 0.0));
        let lanes = unbalanced.len();
        let (resisting, applied, scale) =
            (self.resisting.cut::<S>(lanes), self.applied.cut::<S>(lanes), self.scale.cut::<S>(lanes));
        let (stiffness, tangent) = (self.stiffness.cut::<S>(lanes), self.tangent.cut::<S>(lanes));
        let [mut excess, mut stale] = [zero; 2];
        for i in 0..lanes {
            let (applied, tangent) = (zero.with(applied[i]), zero.with(tangent[i]));
            let left = zero.with(resisting[i]) - applied;
            unbalanced[i] = left.1;
            excess = excess + left.exceeds(allowance(zero.with(scale[i]) + applied.abs(), tolerance));
            stale = stale + (zero.with(stiffness[i]) - tangent).exceeds(allowance(tangent.abs(), STALE));
        }
        [excess.sum() == 0.0, stale.sum() != 0.0]
    }

    /// With `z` a slot's row of `Z`, a `rise` in its tangent gives `Z -= rise z zᵀ / (1 + rise z[slot])`.
    #[inline(always)]
    fn update_tangents<S: Simd>(&mut self, simd: S) {
        if self.diagonal.is_some() {
            return self.tangent.copy_from_slice(&self.stiffness);
        }
        let (mut factors, mut pending, width) = ([0.0; UPDATES_PER_PASS], 0, self.work.len());
        for slot in 0..self.slots {
            let rise = self.stiffness[slot] - self.tangent[slot];
            if rise.abs() <= STALE * self.tangent[slot].abs() {
                continue;
            }
            self.work.copy_from_slice(&self.tangent_flexibility.row(slot)[..width]);
            update_row(simd, self.work.lanes_mut::<S>(), slot, &self.updates, &factors[..pending]);
            let pivot = 1.0 + rise * self.work[slot];
            if pivot >= MIN_PIVOT {
                self.updates.row_mut(pending)[..width].copy_from_slice(&self.work);
                (factors[pending], pending) = (-rise / pivot, pending + 1);
                self.tangent[slot] = self.stiffness[slot];
                self.wear += (pivot * pivot).recip();
            }
            if pending == UPDATES_PER_PASS {
                self.apply_updates(simd, &factors[..std::mem::take(&mut pending)]);
            }
        }
        self.apply_updates(simd, &factors[..pending]);
    }

    #[inline(always)]
    fn apply_updates<S: Simd>(&mut self, simd: S, factors: &[f64]) {
        let lanes = self.work.lanes::<S>().len();
        for slot in 0..self.slots {
            update_row(simd, &mut self.tangent_flexibility.lanes_mut::<S>(slot)[..lanes], slot, &self.updates, factors);
        }
    }

    fn vectors(&mut self) -> impl Iterator<Item = &mut Vector> {
        let Self { tangent, free, deformation, applied, resisting, stiffness, start, change, scale, .. } = self;
        let Self { unbalanced, correction, give, work, .. } = self;
        let kept = [tangent, free, deformation, applied, resisting, stiffness, start, change, scale];
        kept.into_iter().chain([unbalanced, correction, give, work])
    }

    pub fn state(&mut self) -> [&mut [f64]; 7] {
        let Self { tangent_flexibility, tangent, wear, deformation, applied, resisting, scale, .. } = self;
        [tangent_flexibility.values_mut(), tangent, std::slice::from_mut(wear), deformation, applied, resisting, scale]
    }
}

/// Adds `factor z zᵀ` to the `row` of `Z` for one `slot`, for each of the `factors` with its `z` among the `updates`.
#[inline(always)]
fn update_row<S: Simd>(simd: S, row: &mut [S::f64s], slot: usize, updates: &Rows, factors: &[f64]) {
    let weigh = |(factor, z): (f64, _)| (factor * bytemuck::cast_slice::<S::f64s, f64>(z)[slot], z);
    combine(simd, row, Start::Itself, updates.weighted::<S>(factors).map(weigh));
}

struct UpdateTangents<'a>(&'a mut Coupling);

impl WithSimd for UpdateTangents<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.0.update_tangents(simd);
    }
}

/// A `share` of `scale`, which a zero stays under even where the scale is zero.
#[inline(always)]
fn allowance<S: Simd>(scale: Register<S>, share: f64) -> Register<S> {
    scale.all(f64::MIN_POSITIVE).plus(scale, scale.all(share))
}
