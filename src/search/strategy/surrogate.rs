//! A Gaussian process over layouts, which says in what order to try them.
//!
//! It learns what the static sway leaves unexplained. The covariance of two layouts is `1 / (1 + distance²)`, and they
//! are near if they sway alike and if their braces are alike. With `x` and `y` their counts of units in each class and
//! `S` the classes' likeness, the latter part of the squared distance goes as `(x - y)ᵀ S (x - y)`.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use itertools::{Itertools, iproduct};

use super::guide::Guide;
use super::statics::Sway;
use crate::search::evaluate::Layout;

/// The squared distances that halve the covariance. In a class's likeness to itself, that is about five braces moved;
/// in the mean over storeys of the logarithm of drift, it is a change by a half.
const BRACE_REACH: f64 = 10.0;
const SWAY_REACH: f64 = 0.15;

/// The power of the static sway that the objective is expected to follow. It is low, as stiffness also draws load.
const TREND: f64 = 0.25;

/// The share of the variance that is taken for noise, which keeps the covariance matrix well conditioned.
const NUGGET: f64 = 1e-3;

pub struct Surrogate<'a> {
    guide: &'a Guide<'a>,
    /// The weight of each part of the squared distance.
    scales: [f64; 2],
    /// `S y` and the shares of its sway, with a row for each known layout `y`, and `yᵀ S y`.
    loads: Mat<f64>,
    shares: Mat<f64>,
    norms: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Surrogate<'a> {
    /// From some layouts and their costs, the best first.
    pub fn fit(guide: &'a Guide<'a>, known: &[(&Layout, f64)]) -> Self {
        let (likeness, count) = (&guide.likeness, known.len());
        let load = |row: usize, class: usize| known[row].0.iter().map(|&other| likeness[(other, class)]).sum();
        let loads = Mat::from_fn(count, likeness.nrows(), load);
        let norms = known.iter().map(|(layout, _)| norm(likeness, layout)).collect();
        let sways = known.iter().map(|(layout, _)| guide.sway(layout)).collect_vec();
        let shares = Mat::from_fn(count, sways[0].shares.len(), |row, storey| sways[row].shares[storey]);
        let own_likeness = likeness.diagonal().column_vector().sum() / likeness.nrows() as f64;
        let scales = [BRACE_REACH * own_likeness, SWAY_REACH * shares.ncols() as f64].map(f64::recip);
        let mut surrogate = Self { guide, scales, loads, shares, norms, weights: Vec::new() };

        let columns = known.iter().zip(&sways).map(|(known, sway)| surrogate.covariances(known.0, sway)).collect_vec();
        let covariance = Mat::from_fn(count, count, |i, j| columns[j][i] + NUGGET * f64::from(i == j));
        let residual = |row: usize| known[row].1 - TREND * sways[row].total;
        // Far from what it knows, it hopes for a residual halfway from the mean to the best layout's.
        let hope = residual(0).midpoint((0..count).map(residual).sum::<f64>() / count as f64);
        let residuals = Mat::from_fn(count, 1, |row, _| residual(row) - hope);
        if let Ok(factor) = covariance.llt(Side::Lower) {
            surrogate.weights = factor.solve(residuals).col_as_slice(0).into();
        }
        surrogate
    }

    /// The cost, but for a constant.
    pub fn predict(&self, layout: &Layout) -> f64 {
        let sway = self.guide.sway(layout);
        let learnt = self.covariances(layout, &sway).into_iter().zip(&self.weights).map(|(near, weight)| near * weight);
        TREND * sway.total + learnt.sum::<f64>()
    }

    fn covariances(&self, layout: &Layout, sway: &Sway) -> Vec<f64> {
        let ([by_braces, by_sway], own) = (self.scales, norm(&self.guide.likeness, layout));
        let mut distances = self.norms.iter().map(|norm| by_braces * (norm + own)).collect_vec();
        for &class in layout {
            let loads = distances.iter_mut().zip(self.loads.col_as_slice(class));
            loads.for_each(|(sum, load)| *sum -= 2.0 * by_braces * load);
        }
        for (storey, share) in sway.shares.iter().enumerate() {
            let shares = distances.iter_mut().zip(self.shares.col_as_slice(storey));
            shares.for_each(|(sum, other)| *sum += by_sway * (share - other).powi(2));
        }
        distances.into_iter().map(|sum| (1.0 + sum).recip()).collect()
    }
}

fn norm(likeness: &Mat<f64>, layout: &Layout) -> f64 {
    iproduct!(layout, layout).map(|(&a, &b)| likeness.col_as_slice(a)[b]).sum()
}
