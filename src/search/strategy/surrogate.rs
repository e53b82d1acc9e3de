//! A Gaussian process over layouts, which says in what order to try them.
//!
//! The covariance of two layouts is `1 / (1 + distance²)`. With `x` and `y` their counts of units in each class and `S`
//! the classes' likeness, the squared distance goes as `(x - y)ᵀ S (x - y)`.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use itertools::{Itertools, iproduct};

use crate::search::evaluate::Layout;

/// The squared distance that halves the covariance, in a class's likeness to itself: about five braces moved.
const REACH: f64 = 10.0;

/// The share of the variance that is taken for noise, which keeps the covariance matrix well conditioned.
const NUGGET: f64 = 1e-3;

pub struct Surrogate<'a> {
    likeness: &'a Mat<f64>,
    scale: f64,
    /// `S y`, with a row for each known layout `y`, and `yᵀ S y`.
    loads: Mat<f64>,
    norms: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Surrogate<'a> {
    /// From some layouts and their costs above that of the best.
    pub fn fit(likeness: &'a Mat<f64>, known: &[(&Layout, f64)]) -> Self {
        let load = |row: usize, class: usize| known[row].0.iter().map(|&other| likeness[(other, class)]).sum();
        let (count, loads) = (known.len(), Mat::from_fn(known.len(), likeness.nrows(), load));
        let norms = known.iter().map(|(layout, _)| norm(likeness, layout)).collect();
        let scale = likeness.nrows() as f64 / (REACH * likeness.diagonal().column_vector().sum());
        let mut surrogate = Self { likeness, scale, loads, norms, weights: Vec::new() };

        let columns = known.iter().map(|(layout, _)| surrogate.covariances(layout)).collect_vec();
        let covariance = Mat::from_fn(count, count, |i, j| columns[j][i] + NUGGET * f64::from(i == j));
        // Far from what it knows, it hopes for a cost halfway from the mean to the best.
        let hope = known.iter().map(|(_, cost)| cost).sum::<f64>() / (2 * count) as f64;
        if let Ok(factor) = covariance.llt(Side::Lower) {
            surrogate.weights =
                factor.solve(Mat::from_fn(count, 1, |row, _| known[row].1 - hope)).col_as_slice(0).into();
        }
        surrogate
    }

    /// The cost, but for a constant.
    pub fn predict(&self, layout: &Layout) -> f64 {
        self.covariances(layout).into_iter().zip(&self.weights).map(|(near, weight)| near * weight).sum()
    }

    fn covariances(&self, layout: &Layout) -> Vec<f64> {
        let (mut distances, norm) = (self.norms.clone(), norm(self.likeness, layout));
        for &class in layout {
            distances.iter_mut().zip(self.loads.col_as_slice(class)).for_each(|(sum, load)| *sum -= 2.0 * load);
        }
        distances.into_iter().map(|sum| (1.0 + self.scale * (sum + norm)).recip()).collect()
    }
}

fn norm(likeness: &Mat<f64>, layout: &Layout) -> f64 {
    iproduct!(layout, layout).map(|(&a, &b)| likeness[(b, a)]).sum()
}
