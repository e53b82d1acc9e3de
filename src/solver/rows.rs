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

    /// Its cache lines, on which plain arithmetic is vectorised with no loop for a remainder.
    #[inline(always)]
    pub(super) fn lines(&self) -> impl Iterator<Item = &[f64; LINE]> {
        self.0.iter().map(|line| &line.0)
    }

    #[inline(always)]
    pub(super) fn lines_mut(&mut self) -> impl Iterator<Item = &mut [f64; LINE]> {
        self.0.iter_mut().map(|line| &mut line.0)
    }

    /// The first `lanes`. Vectors that are cut to one length need no bounds checks in a loop over it.
    #[inline(always)]
    pub(super) fn cut<S: Simd>(&self, lanes: usize) -> &[S::f64s] {
        &self.lanes::<S>()[..lanes]
    }

    #[inline(always)]
    pub(super) fn cut_mut<S: Simd>(&mut self, lanes: usize) -> &mut [S::f64s] {
        &mut self.lanes_mut::<S>()[..lanes]
    }

    /// `self += factor * other`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, factor: f64, other: &[S::f64s]) {
        add(simd, self.lanes_mut::<S>(), factor, other);
    }

    /// `self += factor * rowsᵀ weights`.
    #[inline(always)]
    pub(super) fn add_rows<S: Simd>(&mut self, simd: S, factor: f64, rows: &Rows, weights: &[f64]) {
        self.add_all(simd, weights.iter().map(|weight| factor * weight).zip(rows.iter::<S>()));
    }

    /// Adds each row times its weight. A row with no weight, such as a slack wire's, costs nothing.
    #[inline(always)]
    pub(super) fn add_all<'a, S: Simd>(&mut self, simd: S, terms: impl Iterator<Item = (f64, &'a [S::f64s])>) {
        let (sum, mut waiting) = (self.lanes_mut::<S>(), None);
        // Two rows at a time halve the stores.
        for (weight, row) in terms {
            if weight == 0.0 {
                continue;
            }
            let Some((other_weight, other)) = waiting.take() else {
                waiting = Some((weight, row));
                continue;
            };
            let (weight, other_weight) = (simd.splat_f64s(weight), simd.splat_f64s(other_weight));
            for ((sum, &a), &b) in sum.iter_mut().zip(row).zip(other) {
                *sum = simd.mul_add_e_f64s(weight, a, simd.mul_add_e_f64s(other_weight, b, *sum));
            }
        }
        if let Some((weight, row)) = waiting {
            add(simd, sum, weight, row);
        }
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

    /// Makes a square matrix at least this large, with room to spare. New entries are zero.
    pub(super) fn grow_square(&mut self, size: usize) {
        if size > self.count {
            let size = size.max(self.count + self.count / 2).next_multiple_of(LINE);
            let old = std::mem::replace(self, Self::zeros(size, size));
            (0..old.count).for_each(|row| self.lines_mut(row)[..old.lines].copy_from_slice(old.lines(row)));
        }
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
        for row in 0..last {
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

    /// Unlike `chunks_exact`, this starts without a division.
    #[inline(always)]
    pub(super) fn iter<S: Simd>(&self) -> impl Iterator<Item = &[S::f64s]> {
        let (mut rest, width) = (self.values.0.as_slice(), self.lines.max(1));
        std::iter::from_fn(move || rest.split_off(..width).map(cast_slice))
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

/// Rows in a [`Panels`] that are multiplied at once. They share each load of the vector, and hide each other's latency.
const PANEL: usize = 4;

/// A matrix packed for multiplying: a few rows at a time, with their cache lines interleaved.
#[derive(Debug, Clone)]
pub(super) struct Panels {
    /// Cache lines in a row.
    width: usize,
    lines: Vec<[Line; PANEL]>,
}

impl Panels {
    /// Packs the rows of each of `parts` in turn. All must be of one width.
    pub fn new(parts: &[&Rows]) -> Self {
        let rows: Vec<_> = parts.iter().flat_map(|part| (0..part.count).map(|row| part.lines(row))).collect();
        let width = rows.first().map_or(1, |row| row.len().max(1));
        let line = |panel: &[&[Line]], row: usize, at: usize| panel.get(row).and_then(|row| row.get(at)).copied();
        let across = |panel, at: usize| std::array::from_fn(|row| line(panel, row, at).unwrap_or(Line::zeroed()));
        Self {
            width,
            lines: rows.chunks(PANEL).flat_map(|panel| (0..width).map(move |at| across(panel, at))).collect(),
        }
    }

    /// `product = self * vector`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, vector: &Vector, product: &mut Vector) {
        let mut rest = self.lines.as_slice();
        for product in product.as_chunks_mut::<PANEL>().0 {
            let Some(panel) = rest.split_off(..self.width) else { break };
            let mut sums = [simd.splat_f64s(0.0); PANEL];
            for (lines, weights) in panel.iter().zip(&vector.0) {
                for (lane, &weight) in cast_slice::<_, S::f64s>(&weights.0).iter().enumerate() {
                    for (sum, line) in sums.iter_mut().zip(lines) {
                        *sum = simd.mul_add_e_f64s(weight, cast_slice(&line.0)[lane], *sum);
                    }
                }
            }
            for (product, sum) in product.iter_mut().zip(sums) {
                *product = simd.reduce_sum_f64s(sum);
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

/// Copies `parts` end to end into the start of `whole`.
#[inline(always)]
pub(crate) fn concatenate(parts: &[&[f64]], mut whole: &mut [f64]) {
    for part in parts.iter().filter(|part| !part.is_empty()) {
        let here;
        (here, whole) = whole.split_at_mut(part.len());
        here.copy_from_slice(part);
    }
}

/// `|a|`. The `abs` of `pulp` is not always inlined, and then costs a call for each lane.
#[inline(always)]
pub(super) fn magnitude<S: Simd>(simd: S, a: S::f64s) -> S::f64s {
    simd.max_f64s(a, simd.sub_f64s(simd.splat_f64s(0.0), a))
}

/// `a · b` and `|a| · c`.
#[inline(always)]
pub(super) fn dot_with_bound<S: Simd>(simd: S, a: &[S::f64s], b: &[S::f64s], c: &[S::f64s]) -> [f64; 2] {
    let [mut sum, mut bound] = [simd.splat_f64s(0.0); 2];
    for ((&a, &b), &c) in a.iter().zip(b).zip(c) {
        sum = simd.mul_add_e_f64s(a, b, sum);
        bound = simd.mul_add_e_f64s(magnitude(simd, a), c, bound);
    }
    [simd.reduce_sum_f64s(sum), simd.reduce_sum_f64s(bound)]
}

/// `a` times each of four vectors. They share its loads, and hide each other's latency.
#[inline(always)]
pub(super) fn four_dots<S: Simd>(simd: S, a: &[S::f64s], [b, c, d, e]: [&[S::f64s]; 4]) -> [f64; 4] {
    let mut sums = [simd.splat_f64s(0.0); 4];
    for ((((&a, &b), &c), &d), &e) in a.iter().zip(b).zip(c).zip(d).zip(e) {
        for (sum, other) in sums.iter_mut().zip([b, c, d, e]) {
            *sum = simd.mul_add_e_f64s(a, other, *sum);
        }
    }
    let [b, c, d, e] = sums;
    [simd.reduce_sum_f64s(b), simd.reduce_sum_f64s(c), simd.reduce_sum_f64s(d), simd.reduce_sum_f64s(e)]
}

/// `to += factor * from`.
#[inline(always)]
pub(super) fn add<S: Simd>(simd: S, to: &mut [S::f64s], factor: f64, from: &[S::f64s]) {
    let factor = simd.splat_f64s(factor);
    for (to, &from) in to.iter_mut().zip(from) {
        *to = simd.mul_add_e_f64s(factor, from, *to);
    }
}
