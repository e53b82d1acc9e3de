//! The extremes over time of many linear functions of a state, such as every member's axial force.
//!
//! Evaluating them all at each step would cost more than the step. So states are kept in blocks, and the functions are
//! evaluated at the end of each. In between, a function strays from the straight line by no more than the sum of its
//! weights times how far each component strays from its own. Only a function for which that could give a new extreme
//! is evaluated at every step of the block. All of this is in single precision.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::wide::{MAX_LANES, Wide};
use crate::law::Lane;

/// With more weights than this, a block takes a millisecond, and is shared among the threads.
const WORTH_THREADS: usize = 1_000_000;

/// The steps that are evaluated at once, which share each load of a weight.
const ABREAST: usize = 8;

/// The steps in a block. A longer one has fewer evaluations at its end, and a looser bound.
const BLOCK: usize = 3 * ABREAST + 1;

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

/// A number for each function of a [`Panel`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; MAX_LANES]);

impl Line {
    /// From the `first` of so many `functions`.
    fn new(first: usize, functions: usize, value: impl Fn(usize) -> f64) -> Self {
        let mut line = Self::zeroed();
        line.0.iter_mut().zip(first..functions).for_each(|(entry, function)| *entry = value(function) as f32);
        line
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, register: usize) -> Wide<S> {
        Wide(simd, cast_slice(&self.0)[register])
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, register: usize, values: Wide<S>) {
        cast_slice_mut(&mut self.0)[register] = values.1;
    }
}

/// Functions that are evaluated side by side.
struct Panel {
    /// By component.
    weights: Vec<Line>,
    offset: Line,
    resolution: Line,
    /// Their values at the block's start, and their extremes so far.
    start: Line,
    low: Line,
    high: Line,
}

/// The last state of the block before, then those of this one.
struct Block {
    states: Vec<Vec<f32>>,
    filled: usize,
    /// How far each component strays from the straight line between the block's ends.
    deviation: Vec<f32>,
}

/// Follows the extremes of functions that are each an offset, plus a weight times each component of a state.
pub struct Envelope {
    functions: usize,
    panels: Vec<Panel>,
    block: Block,
    arch: Arch,
}

impl Envelope {
    /// Starts from a state of zeros, with one of `offsets` and of `extremes` for each function.
    pub fn new(
        components: usize,
        weight: impl Fn(usize, usize) -> f64,
        offsets: &[f64],
        extremes: &[Extremes],
    ) -> Self {
        let functions = extremes.len();
        let panel = |first: usize| {
            let offset = Line::new(first, functions, |function| offsets[function]);
            let each = |part: fn(Extremes) -> f64| Line::new(first, functions, |function| part(extremes[function]));
            let weights = |component: usize| Line::new(first, functions, |function| weight(function, component));
            Panel {
                weights: (0..components).map(weights).collect(),
                offset,
                resolution: each(|extremes| extremes.resolution),
                start: offset,
                low: each(|extremes| extremes.low),
                high: each(|extremes| extremes.high),
            }
        };
        let block =
            Block { states: vec![vec![0.0; components]; BLOCK + 1], filled: 0, deviation: vec![0.0; components] };
        Self { functions, panels: (0..functions).step_by(MAX_LANES).map(panel).collect(), block, arch: Arch::new() }
    }

    /// Takes in the next state, which is `parts` end to end.
    #[inline]
    pub fn push(&mut self, parts: [&[f64]; 3]) {
        self.block.filled += 1;
        let mut rest = &mut self.block.states[self.block.filled][..];
        for part in parts {
            let here;
            (here, rest) = rest.split_at_mut(part.len());
            here.iter_mut().zip(part).for_each(|(single, &double)| *single = double as f32);
        }
        if self.block.filled == BLOCK {
            self.close_block();
        }
    }

    /// Adds a last component, which has been zero so far, with its `weight` in each function.
    pub fn add_component(&mut self, weight: impl Fn(usize) -> f64) {
        self.block.resize(self.block.deviation.len() + 1);
        for (panel, first) in self.panels.iter_mut().zip((0..).step_by(MAX_LANES)) {
            panel.weights.push(Line::new(first, self.functions, &weight));
        }
    }

    /// Takes the components from `first` on into the offsets, at their last values, and drops them.
    pub fn freeze(&mut self, first: usize) {
        self.close_block();
        for Panel { weights, offset, .. } in &mut self.panels {
            for (weights, value) in weights.drain(first..).zip(&self.block.states[0][first..]) {
                offset.0 = std::array::from_fn(|lane| offset.0[lane] + weights.0[lane] * value);
            }
        }
        self.block.resize(first);
    }

    /// The lowest and the highest value of each function, over every state so far.
    pub fn extremes(&mut self) -> Vec<[f64; 2]> {
        self.close_block();
        let pairs = self.panels.iter().flat_map(|panel| panel.low.0.into_iter().zip(panel.high.0));
        pairs.map(|(low, high)| [low.into(), high.into()]).take(self.functions).collect()
    }

    fn close_block(&mut self) {
        let Self { functions, panels, block, arch } = self;
        if block.filled == 0 {
            return;
        }
        arch.dispatch(&mut *block);
        match *functions * block.deviation.len() > WORTH_THREADS {
            true => panels.par_iter_mut().for_each(|panel| arch.dispatch(Follow(panel, block))),
            false => panels.iter_mut().for_each(|panel| arch.dispatch(Follow(panel, block))),
        }
        block.states.swap(0, std::mem::take(&mut block.filled));
    }
}

impl Block {
    fn resize(&mut self, components: usize) {
        self.states.iter_mut().chain([&mut self.deviation]).for_each(|state| state.resize(components, 0.0));
    }
}

/// Measures the deviation.
impl WithSimd for &mut Block {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let (first, last) = (&self.states[0], &self.states[self.filled]);
        self.deviation.fill(0.0);
        for (step, state) in self.states[..self.filled].iter().enumerate().skip(1) {
            let share = step as f32 / self.filled as f32;
            for ((most, value), (first, last)) in self.deviation.iter_mut().zip(state).zip(first.iter().zip(last)) {
                let deviation = (value - first - share * (last - first)).abs();
                *most = if deviation > *most { deviation } else { *most };
            }
        }
    }
}

/// Takes a panel through a block.
struct Follow<'a>(&'a mut Panel, &'a Block);

impl WithSimd for Follow<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(panel, Block { states, filled, deviation }) = self;
        for register in 0..MAX_LANES / S::F32_LANES {
            let (offset, start) = (panel.offset.get(simd, register), panel.start.get(simd, register));
            let (mut end, mut reach) = (offset, offset.zero() - panel.resolution.get(simd, register));
            for (weights, (&last, &deviation)) in panel.weights.iter().zip(states[*filled].iter().zip(deviation)) {
                let weights = weights.get(simd, register);
                (end, reach) = (end.plus_scaled(last, weights), reach.plus_scaled(deviation, weights.abs()));
            }
            let mut low = panel.low.get(simd, register).smaller(end);
            let mut high = panel.high.get(simd, register).larger(end);
            let beyond = (start.larger(end) - high).larger(low - start.smaller(end)) + reach;
            let inside = if simd.reduce_max_f32s(beyond.1) > 0.0 { *filled } else { 0 };
            for first in (1..inside).step_by(ABREAST) {
                for value in panel.evaluate(offset, register, &states[first..=*filled]) {
                    (low, high) = (low.smaller(value), high.larger(value));
                }
            }
            panel.start.set(register, end);
            panel.low.set(register, low);
            panel.high.set(register, high);
        }
    }
}

impl Panel {
    /// One `register` of the functions, at the first few of `states`. The last is repeated if they run out.
    #[inline(always)]
    fn evaluate<S: Simd>(&self, offset: Wide<S>, register: usize, states: &[Vec<f32>]) -> [Wide<S>; ABREAST] {
        let (mut rows, mut values) = ([&[][..]; ABREAST], [offset; ABREAST]);
        for (step, row) in rows.iter_mut().enumerate() {
            *row = &states[step.min(states.len() - 1)][..self.weights.len()];
        }
        for (component, weights) in self.weights.iter().enumerate() {
            let weights = weights.get(offset.0, register);
            for (value, row) in values.iter_mut().zip(&rows) {
                *value = value.plus_scaled(row[component], weights);
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_extreme_is_missed() {
        let weight = |row: usize, column: usize| ((7 * row + 3 * column * column) as f64).sin();
        let state = |step: usize, part: usize| (0.004 * step as f64).sin() * (0.02 * (step * (1 + part)) as f64).sin();
        let mut envelope = Envelope::new(16, weight, &[0.0; 20], &[Extremes::default(); 20]);
        let (mut exact, mut frozen) = ([[0.0_f64; 2]; 20], 0.0);
        for step in 0..1000 {
            let state: Vec<_> = (0..16).map(|part| state(step, part)).collect();
            // A further component grows through the last tenth of each hundred steps.
            let further = (step % 100 >= 90).then(|| 0.01 * (step % 10 + 1) as f64);
            if step % 100 == 90 {
                envelope.add_component(|_| 1.0);
            }
            envelope.push([&state[..8], &state[8..], further.as_slice()]);
            for (row, [low, high]) in exact.iter_mut().enumerate() {
                let terms = state.iter().enumerate().map(|(column, value)| weight(row, column) * value);
                let value = frozen + further.unwrap_or(0.0) + terms.sum::<f64>();
                (*low, *high) = (low.min(value), high.max(value));
            }
            if step % 100 == 99 {
                envelope.freeze(16);
                frozen += 0.1;
            }
        }
        approx::assert_abs_diff_eq!(envelope.extremes().as_flattened(), exact.as_flattened(), epsilon = 1e-5);
    }
}
