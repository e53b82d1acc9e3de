//! An active-set descent, for the steps in which Newton's method cycles.
//!
//! Equilibrium is the minimum of a potential, which is convex if no law softens. Each iteration holds every hinge to
//! one branch, and follows Newton's direction only while the potential falls and no hinge unloads. So it cannot cycle.

use pulp::Scalar;

use super::Coupling;
use crate::Result;
use crate::law::Reaction;
use crate::solver::elements::Elements;

/// An iteration may change the branch of only one hinge, so a large mechanism takes many.
const MAX_ITERATIONS: usize = 2000;

/// With very stiff wires, rounding errors grow at each update of `Z`. It is formed afresh this often.
const REFRESH: usize = 8;

const MAX_BISECTIONS: usize = 50;

/// A line search ends where the potential's slope lies between these shares of that at its start.
const SLOPE_LEFT: std::ops::RangeInclusive<f64> = -1e-3..=0.1;

/// A plastic increment under this share of the hinge's scale is rounding error.
const ROUNDING: f64 = 1e-12;

/// Says whether equilibrium was reached.
#[cold]
pub(super) fn solve(coupling: &mut Coupling, elements: &mut Elements, dt: f64) -> Result<bool> {
    // Newton's iterations may have led far astray, so go back to where they started, with no hinge having yielded.
    coupling.applied.copy_from_slice(&coupling.start);
    coupling.deformation.copy_from_slice(&coupling.free);
    coupling.change.fill(0.0);
    coupling.correction.fill(0.0);
    for (slot, index, _) in elements.active_hinges() {
        coupling.correction[slot] = coupling.applied[slot] - elements.hinge_forces[index];
    }
    coupling.give.set_product(Scalar::new(), &coupling.flexibility, &coupling.correction[..coupling.slots]);
    coupling.try_correction(Scalar::new(), -1.0, elements, dt)?;
    coupling.forget_tangents();
    let mut descent = Descent { flows: vec![0.0; coupling.slots], coupling, elements, dt };
    for iteration in 0..MAX_ITERATIONS {
        if descent.coupling.compare(Scalar::new())[0] {
            return Ok(descent.coupling.review(Scalar::new()));
        }
        if (iteration + 1).is_multiple_of(REFRESH) {
            descent.coupling.forget_tangents();
        }
        descent.find_direction();
        descent.search_line()?;
    }
    Ok(false)
}

struct Descent<'a> {
    coupling: &'a mut Coupling,
    elements: &'a mut Elements,
    dt: f64,
    /// By slot: the direction in which a hinge is held to yield, or zero if it is held elastic.
    flows: Vec<f64>,
}

impl Descent<'_> {
    /// A hinge's plastic deformation in this step so far.
    fn increment(&self, slot: usize, index: usize) -> f64 {
        let increment = self.elements.hinge_forces[index] - self.coupling.applied[slot];
        if increment.abs() > ROUNDING * self.coupling.scale[slot] { increment } else { 0.0 }
    }

    /// A hinge that has yielded keeps its direction. One that has not starts to if its law says so, unless Newton's
    /// correction would then move it the other way.
    fn find_direction(&mut self) {
        let sign = |value: f64| if value == 0.0 { 0.0 } else { value.signum() };
        let mut starting = Vec::new();
        for (slot, index, _) in self.elements.active_hinges() {
            self.flows[slot] = sign(self.increment(slot, index));
            if self.flows[slot] == 0.0 {
                self.flows[slot] = sign(self.elements.hinge_forces[index] - self.coupling.resisting[slot]);
                starting.push(slot);
            }
        }
        loop {
            self.hold_branches();
            self.coupling.review(Scalar::new());
            self.coupling.find_correction(Scalar::new());
            let backward = |&&slot: &&usize| self.flows[slot] * self.coupling.correction[slot] > 0.0;
            let backward: Vec<_> = starting.iter().filter(backward).collect();
            if backward.is_empty() {
                // `Z` may be worn here, and `G` never is.
                let Coupling { give, flexibility, correction, slots, .. } = self.coupling;
                return give.set_product(Scalar::new(), flexibility, &correction[..*slots]);
            }
            backward.into_iter().for_each(|&slot| self.flows[slot] = 0.0);
        }
    }

    fn hold_branches(&mut self) {
        let Coupling { deformation, resisting, stiffness, .. } = self.coupling;
        for (slot, index, hinge) in self.elements.active_hinges() {
            Reaction { force: resisting[slot], stiffness: stiffness[slot] } =
                hinge.react_on_branch(deformation[slot], self.elements.hinge_forces[index], self.flows[slot]);
        }
    }

    /// Goes along the correction to where the potential is nearly least, or a hinge unloads.
    fn search_line(&mut self) -> Result<()> {
        let unloading = self.elements.active_hinges().filter_map(|(slot, index, _)| {
            let correction = self.coupling.correction[slot];
            (self.flows[slot] * correction > 0.0).then(|| self.increment(slot, index) / correction)
        });
        let longest = unloading.fold(1.0, f64::min);
        let (weights, mut bracket) = (self.slope_weights(), [0.0, longest]);
        let (start, mut at, mut next) = (self.slope(&weights), 0.0, longest);
        for _ in 0..MAX_BISECTIONS {
            self.coupling.try_correction(Scalar::new(), next - at, self.elements, self.dt)?;
            at = next;
            let left = self.slope(&weights) / start;
            if start >= 0.0 || SLOPE_LEFT.contains(&left) || (left > 0.0 && at == longest) {
                break;
            }
            bracket[usize::from(left < 0.0)] = at;
            next = 0.5 * (bracket[0] + bracket[1]);
        }
        Ok(())
    }

    /// What each slot's unbalanced force adds to the potential's slope along the correction.
    fn slope_weights(&self) -> Vec<f64> {
        let mut weights: Vec<_> = self.coupling.give.iter().map(|give| -give).collect();
        for (slot, _, hinge) in self.elements.active_hinges() {
            weights[slot] = -hinge.return_stiffness() * self.coupling.correction[slot];
        }
        weights
    }

    fn slope(&self, weights: &[f64]) -> f64 {
        let Coupling { deformation, resisting, applied, .. } = &*self.coupling;
        let of_braces = (0..self.elements.first_hinge).map(|slot| (slot, resisting[slot]));
        let of_hinges = self.elements.active_hinges().map(|(slot, index, hinge)| {
            (slot, hinge.react_on_branch(deformation[slot], self.elements.hinge_forces[index], self.flows[slot]).force)
        });
        of_braces.chain(of_hinges).map(|(slot, force)| weights[slot] * (force - applied[slot])).sum()
    }
}
