//! Vectors and matrices laid out for SIMD, and the products that a step is made of.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;
use serde::{Deserialize, Serialize};

/// The numbers in a cache line, and in the widest register.
pub(super) const LINE: usize = 8;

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
    pub(crate) fn lanes<S: Simd>(&self) -> &[S::f64s] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    pub(crate) fn lanes_mut<S: Simd>(&mut self) -> &mut [S::f64s] {
        cast_slice_mut(&mut self.0)
    }

    /// The first `lanes`. Vectors that are cut to one length need no bounds checks in a loop over it.
    #[inline(always)]
    pub(crate) fn cut<S: Simd>(&self, lanes: usize) -> &[S::f64s] {
        &self.lanes::<S>()[..lanes]
    }

    #[inline(always)]
    pub(crate) fn cut_mut<S: Simd>(&mut self, lanes: usize) -> &mut [S::f64s] {
        &mut self.lanes_mut::<S>()[..lanes]
    }

    /// `self += factor * other`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, factor: f64, other: &[S::f64s]) {
        add(simd, self.lanes_mut::<S>(), factor, other);
    }

    /// `self = rowsᵀ weights`, over as many columns as it holds.
    #[inline(always)]
    pub(super) fn set_product<S: Simd>(&mut self, simd: S, rows: &Rows, weights: &[f64]) {
        combine(simd, self.lanes_mut::<S>(), Start::Zero, rows.weighted::<S>(weights));
    }

    /// Makes it hold `len` numbers. New ones are zero.
    pub(super) fn resize(&mut self, len: usize) {
        self.0.resize(len.div_ceil(LINE), Line::zeroed());
    }

    /// Moves the number at `last` to `index`, and drops it from the end.
    pub(super) fn swap_remove(&mut self, index: usize, last: usize) {
        self[index] = self[last];
        self[last] = 0.0;
        self.resize(last);
    }
}

impl FromIterator<f64> for Vector {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Vec::from_iter(values).into()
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

    /// The length of a row, with its padding.
    pub(super) fn width(&self) -> usize {
        self.lines * LINE
    }

    pub(super) fn copy_row(&mut self, from: usize, to: usize) {
        self.values.0.copy_within(from * self.lines..(from + 1) * self.lines, to * self.lines);
    }

    /// Makes its rows at least this long, with room to spare. New entries are zero.
    pub(super) fn widen(&mut self, columns: usize) {
        if columns > self.width() {
            self.enlarge(self.count, columns.max(self.width() + self.width() / 2));
        }
    }

    /// Makes a square matrix at least this large, with room to spare. New entries are zero.
    pub(super) fn grow_square(&mut self, size: usize) {
        if size > self.count {
            let size = size.max(self.count + self.count / 2).next_multiple_of(LINE);
            self.enlarge(size, size);
        }
    }

    fn enlarge(&mut self, count: usize, columns: usize) {
        let old = std::mem::replace(self, Self::zeros(count, columns));
        (0..old.count).for_each(|row| self.lines_mut(row)[..old.lines].copy_from_slice(old.lines(row)));
    }

    /// Copies a row of a square matrix into its column, up to the diagonal.
    pub(super) fn mirror_row(&mut self, index: usize) {
        for other in 0..index {
            self.row_mut(other)[index] = self.row(index)[other];
        }
    }

    /// In a square matrix that is zero past `last`, moves that row and column to `index`, and clears them.
    pub(super) fn swap_remove_square(&mut self, index: usize, last: usize) {
        self.copy_row(last, index);
        self.row_mut(last).fill(0.0);
        self.swap_remove_column(index, last, last);
    }

    /// Moves the column `last` to `index` and clears it, in the first so many `rows`.
    pub(super) fn swap_remove_column(&mut self, index: usize, last: usize, rows: usize) {
        for row in 0..rows {
            let row = self.row_mut(row);
            row[index] = row[last];
            row[last] = 0.0;
        }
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

    #[inline(always)]
    pub(super) fn row_mut(&mut self, index: usize) -> &mut [f64] {
        cast_slice_mut(self.lines_mut(index))
    }

    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self, index: usize) -> &[S::f64s] {
        cast_slice(self.lines(index))
    }

    /// Each of `weights` with its row. Unlike `chunks_exact`, this starts without a division.
    #[inline(always)]
    pub(super) fn weighted<'a, S: Simd>(&'a self, weights: &'a [f64]) -> impl Rowwise<'a, S> {
        let (mut rest, width) = (self.values.0.as_slice(), self.lines);
        weights.iter().map(move |&weight| {
            let row;
            (row, rest) = rest.split_at(width);
            (weight, cast_slice(row))
        })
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

/// Rows, each with its weight.
pub(super) trait Rowwise<'a, S: Simd>: Iterator<Item = (f64, &'a [S::f64s])> + Clone {}

impl<'a, S: Simd, I: Iterator<Item = (f64, &'a [S::f64s])> + Clone> Rowwise<'a, S> for I {}

/// What a sum of rows is added to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Zero,
    Itself,
}

/// Adds up the weighted rows in `sum`, a few registers of columns at a time, which are stored only once.
#[inline(always)]
pub(super) fn combine<'a, S: Simd>(simd: S, sum: &mut [S::f64s], start: Start, rows: impl Rowwise<'a, S>) {
    let mut first = 0;
    while first < sum.len() {
        let (part, rows) = (&mut sum[first..], rows.clone());
        first += match part.len() {
            1 => combine_part::<S, 1, 4>(simd, part, first, start, rows),
            2 => combine_part::<S, 2, 3>(simd, part, first, start, rows),
            3 => combine_part::<S, 3, 2>(simd, part, first, start, rows),
            4 | 9 => combine_part::<S, 4, 1>(simd, part, first, start, rows),
            5 | 10 => combine_part::<S, 5, 1>(simd, part, first, start, rows),
            6 | 7 => combine_part::<S, 6, 1>(simd, part, first, start, rows),
            _ => combine_part::<S, 8, 1>(simd, part, first, start, rows),
        };
    }
}

/// Does `WIDTH` registers from the `first`, and returns that width. A narrow part keeps several `SETS` of sums, so that
/// none waits for its last term. A wide one skips the rows with no weight, such as those of slack wires.
#[inline(always)]
fn combine_part<'a, S: Simd, const WIDTH: usize, const SETS: usize>(
    simd: S,
    part: &mut [S::f64s],
    first: usize,
    start: Start,
    mut rows: impl Rowwise<'a, S>,
) -> usize {
    let (part, mut sets) = (&mut part[..WIDTH], [[simd.splat_f64s(0.0); WIDTH]; SETS]);
    if start == Start::Itself {
        sets[0].copy_from_slice(part);
    }
    'rows: loop {
        for sums in &mut sets {
            let Some((weight, row)) = rows.next() else { break 'rows };
            if SETS > 1 || weight != 0.0 {
                add(simd, sums, weight, &row[first..][..WIDTH]);
            }
        }
    }
    for (column, total) in part.iter_mut().enumerate() {
        *total = sets[0][column];
        for sums in &sets[1..] {
            *total = simd.add_f64s(*total, sums[column]);
        }
    }
    WIDTH
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[S::f64s], b: &[S::f64s]) -> f64 {
    let mut sum = simd.splat_f64s(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    simd.reduce_sum_f64s(sum)
}

/// Copies `parts` end to end into the start of `whole`.
#[inline(always)]
pub(crate) fn concatenate(parts: &[&[f64]], mut whole: &mut [f64]) {
    for part in parts.iter().filter(|part| !part.is_empty()) {
        let here;
        (here, whole) = whole.split_at_mut(part.len());
        here.copy_from_slice(part);
    }
}

/// `to += factor * from`.
#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, to: &mut [S::f64s], factor: f64, from: &[S::f64s]) {
    let factor = simd.splat_f64s(factor);
    for (to, &from) in to.iter_mut().zip(from) {
        *to = simd.mul_add_e_f64s(factor, from, *to);
    }
}
