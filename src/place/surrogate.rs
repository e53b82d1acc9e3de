//! A Gaussian process over layouts, which says in what order to try them.
//!
//! With `x` the count of units in each class and `S` their likeness, the squared distance between two layouts is
//! `(x - y)ᵀ S (x - y)`, and their covariance is `1 / (1 + distance² / reach)`.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use itertools::{Itertools, izip};

use super::space::Layout;

/// The squared distance at which the covariance has halved, in units of one class's likeness to itself.
const REACH: f64 = 8.0;

/// The share of the variance that is taken for noise.
const NUGGET: f64 = 1e-4;

pub(super) struct Surrogate<'a> {
    likeness: &'a Mat<f64>,
    reach: f64,
    /// `S y`, with a row for each known layout `y`.
    loads: Mat<f64>,
    /// `yᵀ S y`.
    norms: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Surrogate<'a> {
    /// Far from the `known` layouts it predicts zero.
    pub fn fit(likeness: &'a Mat<f64>, known: &[(&Layout, f64)]) -> Self {
        let classes = likeness.nrows();
        let load = |row: usize, class: usize| known[row].0.iter().map(|&other| likeness[(other, class)]).sum();
        let loads: Mat<f64> = Mat::from_fn(known.len(), classes, load);
        let norm = |row: usize| known[row].0.iter().map(|&class| loads[(row, class)]).sum();
        let norms = (0..known.len()).map(norm).collect();
        let reach = REACH * likeness.diagonal().column_vector().sum() / classes as f64;
        let mut surrogate = Self { likeness, reach, loads, norms, weights: Vec::new() };

        let columns = known.iter().map(|(layout, _)| surrogate.covariances(layout)).collect_vec();
        let covariance = Mat::from_fn(known.len(), known.len(), |i, j| columns[j][i] + NUGGET * f64::from(i == j));
        if let Ok(factor) = covariance.llt(Side::Lower) {
            surrogate.weights =
                factor.solve(Mat::from_fn(known.len(), 1, |row, _| known[row].1)).col_as_slice(0).into();
        }
        surrogate
    }

    pub fn predict(&self, layout: &Layout) -> f64 {
        self.covariances(layout).iter().zip(&self.weights).map(|(covariance, weight)| covariance * weight).sum()
    }

    fn covariances(&self, layout: &Layout) -> Vec<f64> {
        let (mut products, mut norm) = (vec![0.0; self.norms.len()], 0.0);
        for &class in layout {
            products.iter_mut().zip(self.loads.col_as_slice(class)).for_each(|(product, load)| *product += load);
            let likeness = self.likeness.col_as_slice(class);
            norm += layout.iter().map(|&other| likeness[other]).sum::<f64>();
        }
        for (product, other) in izip!(&mut products, &self.norms) {
            *product = self.reach / (self.reach + norm + other - 2.0 * *product);
        }
        products
    }
}
