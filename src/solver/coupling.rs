//! Equilibrium between the linear structure and the forces on its ports.
//!
//! Within a step the ports' deformation is `d = free - G Δf`, and their force must be `f = law(d)`. Newton's method
//! needs `(I + K G)⁻¹`, with `K` the laws' tangents. Few tangents change in a step, so that inverse is kept from one
//! step to the next and mended by Sherman and Morrison's formula. A piecewise-linear law is then evaluated once in
//! most steps.

use pulp::Simd;

use super::elements::Elements;
use super::rows::{add, dot};
use super::{Rows, Vector};
use crate::Result;

/// The unbalanced force that is accepted, as a share of the largest that the port has carried.
const TOLERANCE: f64 = 1e-7;

/// A tangent that has changed by less than this share is not worth mending the inverse for.
const STALE: f64 = 1e-3;

/// A softening law whose tangent leaves a smaller pivot keeps its last one.
const SMALLEST_PIVOT: f64 = 1e-9;

/// Newton's method can cycle between the branches of a law. After this many steps, each must lessen the imbalance.
const FREE_STEPS: usize = 6;

const MOST_BISECTIONS: usize = 40;

pub(super) const MOST_ITERATIONS: usize = 600;

#[derive(Debug, Clone)]
pub(super) struct Coupling {
    /// `G`.
    pub flexibility: Rows,
    /// `(I + K G)⁻¹ - I`. The row of a port with no tangent is zero.
    inverse: Rows,
    /// The `K` that the inverse stands for.
    tangent: Vector,
    pub deformation: Vector,
    /// The forces that the structure bears.
    pub applied: Vector,
    /// The forces that the laws give at the deformation.
    pub resisting: Vector,
    /// What the last solution added to the applied forces.
    pub change: Vector,
    /// The largest force so far.
    scale: Vector,
    stiffness: Vector,
    unbalanced: Vector,
    correction: Vector,
    work: Vector,
}

impl Coupling {
    /// `scale` is each port's smallest force of note.
    pub fn new(ports: usize, scale: Vector) -> Self {
        let zeros = Vector::zeros(ports);
        Self {
            flexibility: Rows::zeros(ports, ports),
            inverse: Rows::zeros(ports, ports),
            tangent: zeros.clone(),
            deformation: zeros.clone(),
            applied: zeros.clone(),
            resisting: zeros.clone(),
            change: zeros.clone(),
            scale,
            stiffness: zeros.clone(),
            unbalanced: zeros.clone(),
            correction: zeros.clone(),
            work: zeros,
        }
    }

    /// Makes the inverse good for any flexibility.
    pub fn forget_tangents(&mut self) {
        self.inverse.values_mut().fill(0.0);
        self.tangent.fill(0.0);
    }

    /// Iterates from `free`, the deformation under unchanged forces, and says whether equilibrium was reached.
    /// What is left unbalanced is carried into the next solution.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, free: &Vector, elements: &mut Elements, dt: f64) -> Result<bool> {
        self.extrapolate(simd, free);
        for _ in 0..elements.iterations.min(FREE_STEPS) {
            self.aim(simd);
            self.try_step(simd, 1.0, elements, dt)?;
            if self.review(simd) {
                return Ok(true);
            }
        }
        self.search(elements, dt)
    }

    /// Newton's method with Goldstein's line search. The imbalance falls linearly until some law changes branch, so
    /// a step along which it falls, but at under half that rate, ends on the new branch.
    #[cold]
    fn search(&mut self, elements: &mut Elements, dt: f64) -> Result<bool> {
        if elements.iterations <= FREE_STEPS {
            return Ok(false);
        }
        // The free steps may have led far astray, so go back to the step's start.
        let simd = pulp::Scalar::new();
        self.correction.copy_from_slice(&self.change);
        self.try_step(simd, -1.0, elements, dt)?;
        for iteration in FREE_STEPS..elements.iterations {
            // With very stiff wires, rounding errors grow at each mending of the inverse.
            if iteration.is_multiple_of(FREE_STEPS) {
                self.forget_tangents();
                self.review(simd);
            }
            let before = self.imbalance();
            self.aim(simd);
            let (mut length, mut change) = (0.0, 1.0_f64);
            for _ in 0..MOST_BISECTIONS {
                self.try_step(simd, change, elements, dt)?;
                length += change;
                change = match self.imbalance() / before {
                    left if left >= 1.0 => -0.5 * change.abs(),
                    left if left < 1.0 - 0.5 * length && length < 1.0 => 0.5 * change.abs(),
                    _ => break,
                };
            }
            if self.review(simd) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts from the force that each law would give if it kept its tangent.
    #[inline(always)]
    fn extrapolate<S: Simd>(&mut self, simd: S, free: &Vector) {
        for (lane, &free) in free.lanes::<S>().iter().enumerate() {
            let moved = simd.sub_f64s(free, self.deformation.lanes::<S>()[lane]);
            let (applied, scale) = (self.applied.lanes::<S>()[lane], &mut self.scale.lanes_mut::<S>()[lane]);
            *scale = simd.max_f64s(*scale, simd.abs_f64s(applied));
            let left = simd.sub_f64s(self.resisting.lanes::<S>()[lane], applied);
            self.unbalanced.lanes_mut::<S>()[lane] = simd.mul_add_e_f64s(self.tangent.lanes::<S>()[lane], moved, left);
            self.deformation.lanes_mut::<S>()[lane] = free;
            self.change.lanes_mut::<S>()[lane] = simd.splat_f64s(0.0);
        }
    }

    /// Finds Newton's correction to the applied forces.
    #[inline(always)]
    fn aim<S: Simd>(&mut self, simd: S) {
        let (unbalanced, lanes) = (&self.unbalanced[..], self.unbalanced.lanes::<S>());
        for (((correction, &tangent), &own), row) in
            self.correction.iter_mut().zip(self.tangent.iter()).zip(unbalanced).zip(self.inverse.iter::<S>())
        {
            *correction = if tangent == 0.0 { own } else { own + dot(simd, row, lanes) };
        }
    }

    /// Applies a `share` of the correction, and asks the laws for their forces there.
    #[inline(always)]
    fn try_step<S: Simd>(&mut self, simd: S, share: f64, elements: &mut Elements, dt: f64) -> Result<()> {
        let (deformation, forces) =
            (self.deformation.lanes_mut::<S>(), self.applied.iter_mut().zip(self.change.iter_mut()));
        for (((applied, change), &correction), row) in
            forces.zip(self.correction.iter()).zip(self.flexibility.iter::<S>())
        {
            if correction != 0.0 {
                *applied += share * correction;
                *change += share * correction;
                add(simd, deformation, -share * correction, row);
            }
        }
        elements.react(&self.deformation, dt, &mut self.resisting, &mut self.stiffness)
    }

    /// Takes in the laws' answers, and says whether they balance the applied forces.
    #[inline(always)]
    fn review<S: Simd>(&mut self, simd: S) -> bool {
        let ports = self.flexibility.count();
        let [resisting, applied, scale] = [&self.resisting[..ports], &self.applied[..ports], &self.scale[..ports]];
        let (stiffness, tangent, unbalanced) =
            (&self.stiffness[..ports], &self.tangent[..ports], &mut self.unbalanced[..ports]);
        let (mut balanced, mut changed) = (true, false);
        for port in 0..ports {
            unbalanced[port] = resisting[port] - applied[port];
            balanced &= unbalanced[port].abs() <= TOLERANCE * (scale[port] + applied[port].abs());
            changed |= stiffness[port] != tangent[port];
        }
        for port in 0..if changed { ports } else { 0 } {
            let rise = self.stiffness[port] - self.tangent[port];
            if rise.abs() > STALE * self.tangent[port].abs() {
                self.retangent(simd, port, rise);
            }
        }
        balanced
    }

    /// The size of the unbalanced forces, each weighed by its port's flexibility so that all have one unit.
    fn imbalance(&self) -> f64 {
        let energy =
            |port: usize| self.flexibility.row(port)[port].abs() * (self.resisting[port] - self.applied[port]).powi(2);
        (0..self.flexibility.count()).map(energy).sum::<f64>().sqrt()
    }

    /// With `W` the whole inverse and `g` the port's row of `G`: `W -= rise (W e) (gᵀ W) / (1 + rise gᵀ W e)`.
    #[inline(always)]
    fn retangent<S: Simd>(&mut self, simd: S, port: usize, rise: f64) {
        let g = self.flexibility.row(port);
        self.work.copy_from_slice(g);
        for (row, &g) in g[..self.inverse.count()].iter().enumerate() {
            if self.tangent[row] != 0.0 {
                self.work.add(simd, g, self.inverse.lanes::<S>(row));
            }
        }
        let pivot = 1.0 + rise * self.work[port];
        if pivot < SMALLEST_PIVOT {
            return;
        }
        self.tangent[port] = self.stiffness[port];
        for row in 0..self.inverse.count() {
            if self.tangent[row] != 0.0 {
                let column = self.inverse.row(row)[port] + f64::from(row == port);
                add(simd, self.inverse.lanes_mut::<S>(row), -rise * column / pivot, self.work.lanes::<S>());
            } else if row == port {
                self.inverse.row_mut(row).fill(0.0);
            }
        }
    }

    pub fn state(&mut self) -> [&mut [f64]; 6] {
        let Self { inverse, tangent, deformation, applied, resisting, scale, .. } = self;
        [inverse.values_mut(), tangent, deformation, applied, resisting, scale]
    }
}
