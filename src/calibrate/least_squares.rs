//! Levenberg-Marquardt within bounds.
//!
//! It solves the normal equations, `(J'J + mu I) step = -J'r`, as the published training does. One matrix product
//! an epoch is many times faster than a QR factorisation, and the damping keeps the system well posed.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::Solve;
use faer::{Accum, Col, ColRef, Mat, MatRef, Par, Side};

/// The lowest and the highest value of a parameter.
pub(super) type Bounds = [f64; 2];

pub(super) const FREE: Bounds = [f64::NEG_INFINITY, f64::INFINITY];

/// The damping starts at the first of these, and stays above the second. Past the third, no step gains anything.
const FIRST_DAMPING: f64 = 1e-3;
const MIN_DAMPING: f64 = 1e-20;
const MAX_DAMPING: f64 = 1e10;

/// Residuals of parameters that are scaled to about one.
pub(super) trait Problem {
    fn residuals(&self, parameters: &[f64]) -> Vec<f64>;

    /// A column for each parameter, end to end. Forward differences, unless the problem knows better.
    fn jacobian(&self, parameters: &[f64], residuals: &[f64]) -> Vec<f64> {
        let column = |index| difference(parameters, index, residuals, |moved| self.residuals(moved));
        (0..parameters.len()).map(column).collect::<Vec<_>>().concat()
    }
}

/// Columns of `rows` entries, end to end, as a matrix.
pub(super) fn matrix(entries: &[f64], rows: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(entries, rows, entries.len() / rows)
}

impl<F: Fn(&[f64]) -> Vec<f64>> Problem for F {
    fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        self(parameters)
    }
}

/// The derivative of `function` by one parameter, given its `value` at `parameters`.
pub(super) fn difference(
    parameters: &[f64],
    index: usize,
    value: &[f64],
    function: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let mut moved = parameters.to_vec();
    moved[index] += STEP;
    let mut slopes = function(&moved);
    slopes.iter_mut().zip(value).for_each(|(slope, before)| *slope = (*slope - before) * STEP.recip());
    slopes
}

/// The optimiser's settings: when to stop, and how to damp.
#[derive(Debug, Clone, Copy)]
pub(super) struct LevenbergMarquardt {
    pub epochs: usize,
    /// Stop once the sum of squares is this small.
    pub goal: f64,
    /// Stop once three epochs running each gain less than this share of the sum of squares.
    pub tolerance: f64,
    /// By how much the damping rises after a failed step, and falls after a good one.
    pub factor: f64,
}

impl LevenbergMarquardt {
    pub const fn new(epochs: usize, tolerance: f64) -> Self {
        Self { epochs, goal: 1e-14, tolerance, factor: 4.0 }
    }

    /// Improves `parameters` in place, and returns their sum of squares.
    pub fn minimise(self, problem: &impl Problem, parameters: &mut [f64], bounds: &[Bounds]) -> f64 {
        confine(parameters, bounds);
        let mut residuals = problem.residuals(parameters);
        let (mut cost, mut damping, mut stalls) = (sum_of_squares(&residuals), FIRST_DAMPING, 0);
        for _ in 0..self.epochs {
            if cost <= self.goal || stalls == 3 {
                break;
            }
            let system = System::new(problem.jacobian(parameters, &residuals), &residuals, parameters, bounds);
            let (trial, trial_residuals) = loop {
                let trial = system.step(parameters, bounds, damping).map(|trial| (problem.residuals(&trial), trial));
                match trial {
                    Some((residuals, trial)) if sum_of_squares(&residuals) < cost => break (trial, residuals),
                    _ if damping > MAX_DAMPING => return cost,
                    _ => damping *= self.factor,
                }
            };
            let before = cost;
            parameters.copy_from_slice(&trial);
            (cost, residuals) = (sum_of_squares(&trial_residuals), trial_residuals);
            stalls = if before - cost < self.tolerance * before { stalls + 1 } else { 0 };
            damping = (damping / self.factor).max(MIN_DAMPING);
        }
        cost
    }
}

/// The normal equations of the parameters that are free to move.
struct System {
    free: Vec<usize>,
    /// Only its lower half is filled.
    curvature: Mat<f64>,
    gradient: Col<f64>,
}

impl System {
    fn new(mut jacobian: Vec<f64>, residuals: &[f64], parameters: &[f64], bounds: &[Bounds]) -> Self {
        let rows = residuals.len();
        let gradient = matrix(&jacobian, rows).transpose() * ColRef::from_slice(residuals);
        let is_free = |&index: &usize| {
            let ([low, high], value, slope) = (bounds[index], parameters[index], gradient[index]);
            (slope > 0.0 && value > low) || (slope < 0.0 && value < high)
        };
        let free: Vec<usize> = (0..parameters.len()).filter(is_free).collect();
        for (column, &index) in free.iter().enumerate().filter(|(column, index)| column != *index) {
            jacobian.copy_within(index * rows..(index + 1) * rows, column * rows);
        }
        let (jacobian, whole) = (matrix(&jacobian[..free.len() * rows], rows), BlockStructure::Rectangular);
        let (mut curvature, lower) = (Mat::zeros(free.len(), free.len()), BlockStructure::TriangularLower);
        matmul(&mut curvature, lower, Accum::Replace, jacobian.transpose(), whole, jacobian, whole, 1.0, Par::Seq);
        Self { curvature, gradient: free.iter().map(|&index| gradient[index]).collect(), free }
    }

    fn step(&self, parameters: &[f64], bounds: &[Bounds], damping: f64) -> Option<Vec<f64>> {
        let mut damped = self.curvature.clone();
        (0..self.free.len()).for_each(|index| damped[(index, index)] += damping);
        let step = damped.llt(Side::Lower).ok()?.solve(&self.gradient);
        let mut trial = parameters.to_vec();
        self.free.iter().zip(step.iter()).for_each(|(&index, step)| trial[index] -= step);
        confine(&mut trial, bounds);
        Some(trial)
    }
}

/// The fit of least cost, among one or more from several starts.
pub(super) fn cheapest<T>(fits: impl IntoIterator<Item = (f64, T)>) -> (f64, T) {
    fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a start")
}

fn confine(parameters: &mut [f64], bounds: &[Bounds]) {
    parameters.iter_mut().zip(bounds).for_each(|(value, &[low, high])| *value = value.max(low).min(high));
}

pub(super) fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn rosenbrock(x: &[f64]) -> Vec<f64> {
        vec![10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]
    }

    #[test]
    fn finds_the_floor_of_rosenbrocks_valley_or_its_bound() {
        for (highest, expected) in [(f64::INFINITY, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
            let mut x = [-1.2, 1.0];
            LevenbergMarquardt::new(200, 0.0).minimise(&rosenbrock, &mut x, &[[-2.0, highest], FREE]);
            assert_abs_diff_eq!(x[..], expected[..], epsilon = 1e-5);
        }
    }
}
