//! The extremes over time of many linear functions of a state, such as every member's axial force.
//!
//! Evaluating them all at each step would cost more than the step. So states are kept in blocks, and the functions are
//! evaluated at the end of each. In between, a function strays from the straight line by no more than the sum of its
//! weights times how far each component strays from its own. Only a function for which that could give a new extreme
//! is evaluated at every step of the block.

use pulp::{Arch, Simd, WithSimd};

use super::rows::{concatenate, dot, dot_with_bound, four_dots, magnitude};
use super::{Rows, Vector};

/// The steps in a block. A longer one has fewer evaluations at its end, and a looser bound.
const BLOCK: usize = 24;

/// What is known of one function so far.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Extremes {
    /// Its lowest value. Starting lower than the function does spares the work of following it until it gets there.
    pub low: f64,
    /// Its highest value, likewise.
    pub high: f64,
    /// A new extreme inside a block may be missed if it is no more than this beyond the last.
    pub resolution: f64,
}

impl Extremes {
    #[inline(always)]
    fn include(&mut self, value: f64) {
        self.low = if value < self.low { value } else { self.low };
        self.high = if value > self.high { value } else { self.high };
    }
}

/// Follows the extremes of `offset + weights · state`, for each row of weights.
pub struct Envelope {
    weights: Rows,
    extremes: Vec<Extremes>,
    /// The last state of the block before, then those of this one.
    states: Rows,
    filled: usize,
    /// Each function at the first of `states`.
    starts: Vec<f64>,
    /// A constant that is added to each function.
    offsets: Vector,
    deviation: Vector,
    arch: Arch,
}

impl Envelope {
    /// Starts from a state of zeros. There is one of `offsets` and of `extremes` for each row of `weights`.
    pub fn new(weights: Rows, offsets: Vec<f64>, extremes: Vec<Extremes>) -> Self {
        let (states, deviation) = (Rows::zeros(BLOCK + 1, weights.width()), Vector::zeros(weights.width()));
        Self {
            starts: offsets.clone(),
            offsets: offsets.into(),
            weights,
            extremes,
            states,
            filled: 0,
            deviation,
            arch: Arch::new(),
        }
    }

    /// Takes in the next state, which is `parts` end to end.
    #[inline]
    pub fn push(&mut self, parts: &[&[f64]]) {
        if self.extremes.is_empty() {
            return;
        }
        self.filled += 1;
        concatenate(parts, self.states.row_mut(self.filled));
        if self.filled == BLOCK {
            self.arch.dispatch(self);
        }
    }

    /// Adds `factor` times `changes` to the offsets, for the states to come.
    pub fn shift(&mut self, factor: f64, changes: impl Iterator<Item = f64>) {
        self.extremes();
        for ((offset, start), change) in self.offsets.iter_mut().zip(&mut self.starts).zip(changes) {
            *offset += factor * change;
            *start += factor * change;
        }
    }

    /// The extremes over every state so far.
    pub fn extremes(&mut self) -> &[Extremes] {
        if self.filled > 0 {
            self.arch.dispatch(&mut *self);
        }
        &self.extremes
    }

    /// Finds how far each component strays from the straight line between the block's ends.
    #[inline(always)]
    fn measure_deviation<S: Simd>(&mut self, simd: S) {
        let (first, last) = (self.states.lanes::<S>(0), self.states.lanes::<S>(self.filled));
        self.deviation.fill(0.0);
        for step in 1..self.filled {
            let share = simd.splat_f64s(step as f64 / self.filled as f64);
            let values = self.states.lanes::<S>(step).iter().zip(first.iter().zip(last));
            for (deviation, (&value, (&first, &last))) in self.deviation.lanes_mut::<S>().iter_mut().zip(values) {
                let straight = simd.mul_add_e_f64s(share, simd.sub_f64s(last, first), first);
                *deviation = simd.max_f64s(*deviation, magnitude(simd, simd.sub_f64s(value, straight)));
            }
        }
    }
}

/// Closes the block.
impl WithSimd for &mut Envelope {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.measure_deviation(simd);
        let last = self.states.lanes::<S>(self.filled);
        let functions = self.weights.iter::<S>().zip(self.offsets.iter());
        for ((weights, offset), (extremes, start)) in functions.zip(self.extremes.iter_mut().zip(&mut self.starts)) {
            if self.filled == 1 {
                *start = offset + dot(simd, weights, last);
                extremes.include(*start);
                continue;
            }
            let [end, stray] = dot_with_bound(simd, weights, last, self.deviation.lanes::<S>());
            let (end, reach) = (offset + end, stray - extremes.resolution);
            let start = std::mem::replace(start, end);
            extremes.include(end);
            if start.max(end) + reach > extremes.high || start.min(end) - reach < extremes.low {
                for first in (1..self.filled).step_by(4) {
                    let states = [0, 1, 2, 3].map(|next| self.states.lanes::<S>(self.filled.min(first + next)));
                    four_dots(simd, weights, states).into_iter().for_each(|value| extremes.include(offset + value));
                }
            }
        }
        self.states.copy_row(std::mem::take(&mut self.filled), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_extreme_is_missed() {
        let weight = |row: usize, column: usize| ((7 * row + 3 * column * column) as f64).sin();
        let state = |step: usize, part: usize| (0.004 * step as f64).sin() * (0.02 * (step * (1 + part)) as f64).sin();
        let mut envelope = Envelope::new(Rows::from_fn(20, 16, weight), vec![0.0; 20], vec![Extremes::default(); 20]);
        let mut exact = [Extremes::default(); 20];
        let mut offset = 0.0;
        for step in 0..1000 {
            let state: Vec<_> = (0..16).map(|part| state(step, part)).collect();
            if step % 100 > 96 {
                envelope.shift(0.01, std::iter::repeat(1.0));
                offset += 0.01;
            }
            envelope.push(&[&state[..8], &state[8..]]);
            for (row, exact) in exact.iter_mut().enumerate() {
                exact.include(
                    state.iter().enumerate().fold(offset, |sum, (column, value)| sum + weight(row, column) * value),
                );
            }
        }
        for (found, exact) in envelope.extremes().iter().zip(exact) {
            assert!((found.low - exact.low).abs() + (found.high - exact.high).abs() < 1e-12, "{found:?} {exact:?}");
        }
    }
}
