//! Numbering the layouts of one count of braces, so that any part of them can be listed alone.

use std::iter::repeat_n;

use super::Space;
use crate::search::evaluate::Layout;

/// The most layouts that are ever listed: years of work for one core.
pub const MAX_LAYOUTS: f64 = 1e13;

pub struct Ranking<'a> {
    space: &'a Space,
    /// The ways to fill each number of positions from each class onward. They are exact up to 2⁵³.
    ways: Vec<Vec<f64>>,
    /// How many positions there are to fill, beside the fixed ones.
    pub free: usize,
}

impl<'a> Ranking<'a> {
    pub fn new(space: &'a Space, braces: usize) -> Self {
        let free = braces - space.fixed.len();
        Self { space, ways: ways(space, free, |_, _| 1.0), free }
    }

    /// How many layouts there are, mirror images included.
    pub fn len(&self) -> f64 {
        self.ways[0][self.free]
    }

    /// How many sets of positions they stand for.
    pub fn sets(&self) -> f64 {
        let binomial = |n: usize, k: usize| (0..k).fold(1.0, |ways, i| ways * (n - i) as f64 / (i + 1) as f64);
        ways(self.space, self.free, binomial)[0][self.free]
    }

    /// One that is typical in its work.
    pub fn middle(&self) -> Layout {
        self.layout(self.len().min(MAX_LAYOUTS) as u64 / 2)
    }

    /// The layout of this number, from zero.
    pub fn layout(&self, rank: u64) -> Layout {
        let (mut layout, mut rank, mut left) = (Layout::with_capacity(self.free), rank as f64, self.free);
        for (index, (class, later)) in self.space.classes.iter().zip(&self.ways[1..]).enumerate() {
            let mut taken = 0;
            while rank >= later[left] {
                (rank, left, taken) = (rank - later[left], left - class.size(), taken + 1);
            }
            layout.extend(repeat_n(index, taken));
        }
        layout
    }
}

/// `choices(n, k)` is the number of ways to take `k` of a class's `n` units.
fn ways(space: &Space, free: usize, choices: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut ways = vec![vec![0.0; free + 1]; space.classes.len() + 1];
    ways[space.classes.len()][0] = 1.0;
    for (index, class) in space.classes.iter().enumerate().rev() {
        let (units, size) = (class.units.len(), class.size());
        for left in 0..=free {
            let taking = |taken: usize| choices(units, taken).min(f64::MAX) * ways[index + 1][left - taken * size];
            ways[index][left] = (0..=units.min(left / size)).map(taking).sum::<f64>().min(f64::MAX);
        }
    }
    ways
}
