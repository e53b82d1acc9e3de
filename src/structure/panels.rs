//! Sparse work on many shapes at once, which lie side by side in SIMD lanes and so share each entry of a matrix.
//!
//! `faer` takes one shape at a time through a sparse product, and through each scatter of a solve. With the small
//! blocks of a frame, that takes several times as long.

use bytemuck::cast_slice;
use faer::Mat;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLltRef;
use pulp::{Arch, Simd, WithSimd};

use crate::solver::Vector;

/// A panel is so many registers wide, and so many of its rows are summed at once. Both then just fit in 16 registers.
const REGISTERS: usize = 3;
const ROWS: usize = 4;

/// One degree of freedom of a panel of shapes.
type Row<S> = [<S as Simd>::f64s; REGISTERS];

/// A linear map from one panel to another.
pub(super) trait Operator {
    fn rows(&self) -> usize;

    /// It may overwrite `from`.
    fn apply<S: Simd>(&self, simd: S, from: &mut [Row<S>], to: &mut [Row<S>]);

    /// The image of each of `shapes`.
    fn of(&self, shapes: &Mat<f64>) -> Mat<f64> {
        Arch::new().dispatch(InPanels(self, shapes))
    }
}

struct InPanels<'a, O: ?Sized>(&'a O, &'a Mat<f64>);

impl<O: Operator + ?Sized> WithSimd for InPanels<'_, O> {
    type Output = Mat<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Mat<f64> {
        let (Self(operator, shapes), width) = (self, REGISTERS * S::F64_LANES);
        let (inputs, outputs) = (shapes.nrows(), operator.rows());
        let (mut from, mut to) = (Vector::zeros(inputs * width), Vector::zeros(outputs * width));
        let mut images = Mat::zeros(outputs, shapes.ncols());
        for first in (0..shapes.ncols()).step_by(width) {
            let columns = first..shapes.ncols().min(first + width);
            let given: Vec<_> = columns.clone().map(|column| shapes.col_as_slice(column)).collect();
            for (dof, row) in from.chunks_exact_mut(width).take(inputs).enumerate() {
                row.iter_mut().zip(&given).for_each(|(entry, shape)| *entry = shape[dof]);
            }
            let [rows, image] = [&mut from, &mut to].map(|panel| panel.lanes_mut::<S>().as_chunks_mut().0);
            operator.apply(simd, &mut rows[..inputs], &mut image[..outputs]);
            for (lane, column) in columns.enumerate() {
                let entries = images.col_as_slice_mut(column).iter_mut().zip(to.chunks_exact(width));
                entries.for_each(|(entry, row)| *entry = row[lane]);
            }
        }
        images
    }
}

/// A sparse matrix of so many rows, and the column and value of each entry in a row.
pub(super) struct Sparse<F>(pub usize, pub F);

impl<I: Iterator<Item = (usize, f64)>, F: Fn(usize) -> I> Operator for Sparse<F> {
    fn rows(&self) -> usize {
        self.0
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, from: &mut [Row<S>], to: &mut [Row<S>]) {
        for (row, total) in to.iter_mut().enumerate() {
            let mut sum = [simd.splat_f64s(0.0); REGISTERS];
            for (column, value) in self.1(row) {
                add(simd, &mut sum, value, from[column]);
            }
            *total = sum;
        }
    }
}

/// The inverse of a matrix, by its Cholesky `factor` with the unknowns in this `order`.
pub(super) struct Inverse<'a> {
    pub factor: SupernodalLltRef<'a, usize, f64>,
    pub order: &'a [usize],
}

impl Operator for Inverse<'_> {
    fn rows(&self) -> usize {
        self.order.len()
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, from: &mut [Row<S>], to: &mut [Row<S>]) {
        let supernodes = 0..self.factor.symbolic().n_supernodes();
        self.order.iter().zip(&mut *to).for_each(|(&dof, row)| *row = from[dof]);
        for index in supernodes.clone() {
            Supernode::new(self.factor, index).eliminate(simd, to);
        }
        for index in supernodes.rev() {
            Supernode::new(self.factor, index).substitute(simd, to);
        }
        self.order.iter().zip(&*to).for_each(|(&dof, row)| from[dof] = *row);
        to.copy_from_slice(from);
    }
}

/// Columns of the factor that have their entries in the same rows: their own, and then those `below`.
struct Supernode<'a> {
    first: usize,
    below: &'a [usize],
    columns: Vec<&'a [f64]>,
}

impl<'a> Supernode<'a> {
    fn new(factor: SupernodalLltRef<'a, usize, f64>, index: usize) -> Self {
        let supernode = factor.supernode(index);
        let columns = supernode.val().col_iter().filter_map(|column| Some(column.try_as_col_major()?.as_slice()));
        Self { first: supernode.start(), below: supernode.pattern(), columns: columns.collect() }
    }

    /// The unknown of one of its rows.
    #[inline(always)]
    fn unknown(&self, row: usize) -> usize {
        row.checked_sub(self.columns.len()).map_or(self.first + row, |below| self.below[below])
    }

    /// Its part of the forward pass. Most supernodes have none under the load of a port.
    #[inline(always)]
    fn eliminate<S: Simd>(&self, simd: S, panel: &mut [Row<S>]) {
        let (own, last) = (self.columns.len(), self.columns.len() + self.below.len() - 1);
        if cast_slice::<_, f64>(panel[self.first..][..own].as_flattened()).iter().all(|&load| load == 0.0) {
            return;
        }
        for top in (0..=last).step_by(ROWS) {
            let rows = [top, last.min(top + 1), last.min(top + 2), last.min(top + 3)];
            let entries = |column: &&[f64]| [column[rows[0]], column[rows[1]], column[rows[2]], column[rows[3]]];
            let earlier = (self.first..).zip(self.columns[..top.min(own)].iter().map(entries));
            subtract(simd, panel, rows.map(|row| self.unknown(row)), earlier);
            for pivot in top..own.min(top + ROWS) {
                let solved = divide(simd, &mut panel[self.first + pivot], self.columns[pivot][pivot]);
                for row in pivot + 1..=rows[ROWS - 1] {
                    add(simd, &mut panel[self.unknown(row)], -self.columns[pivot][row], solved);
                }
            }
        }
    }

    /// Its part of the backward pass.
    #[inline(always)]
    fn substitute<S: Simd>(&self, simd: S, panel: &mut [Row<S>]) {
        let (own, rows) = (self.columns.len(), self.columns.len() + self.below.len());
        for left in (0..own).step_by(ROWS).rev() {
            let last = own.min(left + ROWS) - 1;
            let pivots = [left, last.min(left + 1), last.min(left + 2), last];
            let [a, b, c, d] = pivots.map(|pivot| &self.columns[pivot][..rows]);
            let later = (last + 1..rows).map(|row| (self.unknown(row), [a[row], b[row], c[row], d[row]]));
            subtract(simd, panel, pivots.map(|pivot| self.first + pivot), later);
            for pivot in (left..=last).rev() {
                let solved = divide(simd, &mut panel[self.first + pivot], self.columns[pivot][pivot]);
                for column in left..pivot {
                    add(simd, &mut panel[self.first + column], -self.columns[column][pivot], solved);
                }
            }
        }
    }
}

/// Takes from each of the rows `targets` its weight times each of the other rows in `terms`. A target may be repeated.
#[inline(always)]
fn subtract<S: Simd>(
    simd: S,
    panel: &mut [Row<S>],
    targets: [usize; ROWS],
    terms: impl Iterator<Item = (usize, [f64; ROWS])>,
) {
    let mut sums = [panel[targets[0]], panel[targets[1]], panel[targets[2]], panel[targets[3]]];
    for (source, weights) in terms {
        for (sum, &weight) in sums.iter_mut().zip(&weights) {
            add(simd, sum, -weight, panel[source]);
        }
    }
    for (&target, &sum) in targets.iter().zip(&sums) {
        panel[target] = sum;
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, sum: &mut Row<S>, weight: f64, row: Row<S>) {
    for (sum, &entry) in sum.iter_mut().zip(&row) {
        *sum = simd.mul_add_e_f64s(simd.splat_f64s(weight), entry, *sum);
    }
}

/// Divides `row` in place, and gives a copy.
#[inline(always)]
fn divide<S: Simd>(simd: S, row: &mut Row<S>, pivot: f64) -> Row<S> {
    for entry in row.iter_mut() {
        *entry = simd.mul_f64s(*entry, simd.splat_f64s(pivot.recip()));
    }
    *row
}
