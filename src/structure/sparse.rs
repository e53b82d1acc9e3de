//! Sparse vectors and matrices, as they are assembled.

use std::borrow::Borrow;

use faer::sparse::{SparseColMat, Triplet};
use faer::{ColRef, Mat};
use serde::Serialize;

use super::StructureError;
use super::panels::{Operator, Sparse};

/// A weighted sum of degrees of freedom. Read one way it measures a deformation; the other, it is the load
/// that does work on that deformation.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Pattern(pub Vec<(usize, f64)>);

impl Pattern {
    /// One degree of freedom.
    pub fn unit(dof: usize) -> Self {
        Self(vec![(dof, 1.0)])
    }

    /// A weighted sum of patterns, in order of degree of freedom, with each named once.
    pub fn sum<'a>(terms: impl IntoIterator<Item = (f64, &'a Self)>) -> Self {
        let scaled = |(factor, term): (f64, &'a Self)| term.0.iter().map(move |&(dof, weight)| (dof, factor * weight));
        Self::from_terms(terms.into_iter().flat_map(scaled))
    }

    /// The same from degrees of freedom with their weights.
    pub(super) fn from_terms(terms: impl Iterator<Item = (usize, f64)>) -> Self {
        let mut weights: Vec<_> = terms.collect();
        weights.sort_by_key(|&(dof, _)| dof);
        weights.dedup_by(|(dof, weight), (kept_dof, sum)| {
            let is_repeated = dof == kept_dof;
            if is_repeated {
                *sum += *weight;
            }
            is_repeated
        });
        weights.retain(|&(_, weight)| weight != 0.0);
        Self(weights)
    }

    /// `self += factor * other`. A degree of freedom may then be named more than once.
    pub(super) fn add(&mut self, factor: f64, other: &Self) {
        self.0.extend(other.0.iter().filter(|_| factor != 0.0).map(|&(dof, weight)| (dof, factor * weight)));
    }

    /// `self - other`.
    pub fn minus(&self, other: &Self) -> Self {
        Self::sum([(1.0, self), (-1.0, other)])
    }

    /// The deformation under these displacements.
    pub fn measure(&self, displacements: ColRef<'_, f64>) -> f64 {
        self.0.iter().map(|&(dof, weight)| weight * displacements[dof]).sum()
    }
}

/// The patterns as the columns of a dense matrix.
pub(super) fn columns(size: usize, patterns: &[Pattern]) -> Mat<f64> {
    let mut dense = Mat::zeros(size, patterns.len());
    for (column, pattern) in patterns.iter().enumerate() {
        pattern.0.iter().for_each(|&(dof, weight)| dense[(dof, column)] += weight);
    }
    dense
}

/// Each pattern (a row) measured in each shape (a column).
pub(super) fn measure(patterns: &[impl Borrow<Pattern>], shapes: &Mat<f64>) -> Mat<f64> {
    Sparse(patterns.len(), |row: usize| patterns[row].borrow().0.iter().copied()).of(shapes)
}

/// A symmetric `matrix` times `shapes`.
pub(super) fn times(matrix: &SparseColMat<usize, f64>, shapes: &Mat<f64>) -> Mat<f64> {
    let (starts, columns, values) = (matrix.col_ptr(), matrix.row_idx(), matrix.val());
    let row = |row: usize| {
        let entries = starts[row]..starts[row + 1];
        columns[entries.clone()].iter().copied().zip(values[entries].iter().copied())
    };
    Sparse(matrix.nrows(), row).of(shapes)
}

/// The lower triangle of a symmetric matrix. Entries in the same place add up.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Entries {
    /// The number of rows, and of columns.
    pub size: usize,
    /// Row, column and value, counting from zero.
    pub entries: Vec<(usize, usize, f64)>,
}

impl Entries {
    pub(super) fn zeros(size: usize) -> Self {
        Self { size, entries: Vec::new() }
    }

    /// Adds `factor g gᵀ`: a spring on a deformation, or a mass on a displacement.
    pub(super) fn add(&mut self, factor: f64, g: &Pattern) {
        for &(row, a) in &g.0 {
            let lower = g.0.iter().filter(|&&(column, _)| column <= row);
            self.entries.extend(lower.map(|&(column, b)| (row, column, factor * a * b)));
        }
    }

    /// The diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.size];
        self.entries.iter().filter(|entry| entry.0 == entry.1).for_each(|&(row, _, value)| diagonal[row] += value);
        diagonal
    }

    /// Both triangles, compressed. Fails with `otherwise` if an entry is outside the matrix or is not finite.
    pub(super) fn compress(&self, otherwise: StructureError) -> Result<SparseColMat<usize, f64>, StructureError> {
        let upper = self.entries.iter().filter(|entry| entry.0 != entry.1).map(|&(row, col, value)| (col, row, value));
        let both = self.entries.iter().copied().chain(upper);
        let triplets: Vec<_> = both.map(|(row, column, value)| Triplet::new(row, column, value)).collect();
        let matrix = SparseColMat::try_new_from_triplets(self.size, self.size, &triplets).ok();
        matrix.filter(|matrix| matrix.val().iter().all(|value| value.is_finite())).ok_or(otherwise)
    }
}
