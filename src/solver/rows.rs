//! Vectors and matrices laid out for SIMD, and the products that a step is made of.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;
use serde::{Deserialize, Serialize};

/// The numbers in a cache line, and in the widest register.
const LINE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f64; LINE]);

/// Numbers padded with zeros to whole cache lines. It dereferences to all of them, padding included.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub struct Vector(Vec<Line>);

impl Vector {
    /// At least `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self(vec![Line::zeroed(); len.div_ceil(LINE)])
    }

    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self) -> &[S::f64s] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    pub(super) fn lanes_mut<S: Simd>(&mut self) -> &mut [S::f64s] {
        cast_slice_mut(&mut self.0)
    }

    /// `self += factor * other`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, factor: f64, other: &[S::f64s]) {
        add(simd, self.lanes_mut::<S>(), factor, other);
    }

    /// `self += factor * rowsᵀ weights`. Slack wires and elastic hinges have no weight, and cost nothing.
    #[inline(always)]
    pub(super) fn add_rows<S: Simd>(&mut self, simd: S, factor: f64, rows: &Rows, weights: &[f64]) {
        for (index, &weight) in weights[..rows.count].iter().enumerate() {
            if weight != 0.0 {
                self.add(simd, factor * weight, rows.lanes::<S>(index));
            }
        }
    }
}

impl Deref for Vector {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        cast_slice(&self.0)
    }
}

impl DerefMut for Vector {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        cast_slice_mut(&mut self.0)
    }
}

impl From<Vec<f64>> for Vector {
    fn from(values: Vec<f64>) -> Self {
        let mut vector = Self::zeros(values.len());
        vector[..values.len()].copy_from_slice(&values);
        vector
    }
}

impl From<Vector> for Vec<f64> {
    fn from(vector: Vector) -> Self {
        vector.to_vec()
    }
}

/// A matrix whose rows are each laid out as a [`Vector`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    count: usize,
    /// Cache lines in a row.
    lines: usize,
    values: Vector,
}

impl Rows {
    /// The matrix whose entry in each row and column is `entry(row, column)`.
    pub fn from_fn(count: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut rows = Self::zeros(count, columns);
        for row in 0..count {
            rows.row_mut(row)[..columns].iter_mut().enumerate().for_each(|(column, value)| *value = entry(row, column));
        }
        rows
    }

    pub(super) fn zeros(count: usize, columns: usize) -> Self {
        let lines = columns.div_ceil(LINE);
        Self { count, lines, values: Vector::zeros(count * lines * LINE) }
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.count
    }

    pub(super) fn has_shape(&self, count: usize, columns: usize) -> bool {
        let filled = count.checked_mul(self.lines) == Some(self.values.0.len());
        filled && self.count == count && self.lines == columns.div_ceil(LINE)
    }

    /// A row, with its padding.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f64] {
        cast_slice(self.lines(index))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.count).map(|index| self.row(index))
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, index: usize) -> &mut [f64] {
        cast_slice_mut(self.lines_mut(index))
    }

    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self, index: usize) -> &[S::f64s] {
        cast_slice(self.lines(index))
    }

    #[inline(always)]
    pub(super) fn lanes_mut<S: Simd>(&mut self, index: usize) -> &mut [S::f64s] {
        cast_slice_mut(self.lines_mut(index))
    }

    pub(super) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    #[inline(always)]
    fn lines(&self, index: usize) -> &[Line] {
        &self.values.0[index * self.lines..][..self.lines]
    }

    #[inline(always)]
    fn lines_mut(&mut self, index: usize) -> &mut [Line] {
        &mut self.values.0[index * self.lines..][..self.lines]
    }
}

/// A matrix packed for multiplying: eight rows at a time, with a cache line for each column.
///
/// A product then comes out in whole registers. Summing across a register for each row is slower, and so is reading
/// as a vector what was just written number by number.
#[derive(Debug, Clone)]
pub(super) struct Panels {
    columns: usize,
    lines: Vec<Line>,
}

impl Panels {
    /// Packs `rows`, which are padded to `columns` numbers.
    pub fn new(columns: usize, rows: &[&[f64]]) -> Self {
        let mut lines = vec![Line::zeroed(); rows.len().div_ceil(LINE) * columns];
        for (index, row) in rows.iter().enumerate() {
            let panel = &mut lines[index / LINE * columns..];
            panel.iter_mut().zip(*row).for_each(|(line, &value)| line.0[index % LINE] = value);
        }
        Self { columns, lines }
    }

    /// `product = self * vector`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, vector: &[f64], product: &mut Vector) {
        // Four sums at once hide the latency of each.
        let weights = vector.as_chunks::<4>().0;
        for (index, product) in product.0.iter_mut().enumerate() {
            let panel = self.lines[index * self.columns..][..self.columns].as_chunks::<4>().0;
            for (lane, product) in cast_slice_mut::<_, S::f64s>(&mut product.0).iter_mut().enumerate() {
                let mut sums = [simd.splat_f64s(0.0); 4];
                for (lines, weights) in panel.iter().zip(weights) {
                    for (sum, (line, &weight)) in sums.iter_mut().zip(lines.iter().zip(weights)) {
                        *sum = simd.mul_add_e_f64s(simd.splat_f64s(weight), cast_slice(&line.0)[lane], *sum);
                    }
                }
                *product = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
            }
        }
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[S::f64s], b: &[S::f64s]) -> f64 {
    let mut sum = simd.splat_f64s(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    simd.reduce_sum_f64s(sum)
}

/// `to += factor * from`.
#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, to: &mut [S::f64s], factor: f64, from: &[S::f64s]) {
    let factor = simd.splat_f64s(factor);
    for (to, &from) in to.iter_mut().zip(from) {
        *to = simd.mul_add_e_f64s(factor, from, *to);
    }
}
