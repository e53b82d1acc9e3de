//! Corrections from the diagonal of `G` alone, which converge unless the braces are very stiff.
//!
//! Each costs one pass over `G`, which with so many slots waits on memory. A copy in single precision halves that.

use pulp::{Simd, WithSimd};

use super::Coupling;
use crate::solver::Rows;

/// With more braces than this, the diagonal is tried first.
pub(super) const MANY_BRACES: usize = 128;

/// The tolerance then. Each digit costs a pass over `G`, and what is left is made good in the next step.
pub(super) const TOLERANCE: f64 = 1e-5;

#[derive(Debug, Clone)]
pub(super) struct Diagonal {
    /// The rows of the copy. It serves while there are as many slots, and so no hinges among them.
    rows: Vec<Vec<f32>>,
    entries: Vec<f64>,
    sum: Vec<f32>,
}

impl Diagonal {
    /// For so many slots of braces.
    pub fn new(slots: usize) -> Self {
        Self { rows: Vec::new(), entries: Vec::new(), sum: vec![0.0; slots] }
    }

    pub fn copy(&mut self, flexibility: &Rows) {
        let rows = (0..self.sum.len()).map(|slot| (slot, &flexibility.row(slot)[..self.sum.len()]));
        (self.entries, self.rows) =
            rows.map(|(slot, row)| (row[slot], row.iter().map(|&entry| entry as f32).collect())).unzip();
    }

    /// `product = G weights`, two rows at a time to halve the stores.
    #[inline(always)]
    fn multiply(&mut self, weights: &[f64], product: &mut [f64]) {
        self.sum.fill(0.0);
        let mut rows = weights.iter().map(|&weight| weight as f32).zip(&self.rows).filter(|&(weight, _)| weight != 0.0);
        while let Some((a, first)) = rows.next() {
            let (b, second) = rows.next().unwrap_or((0.0, first));
            for ((sum, first), second) in self.sum.iter_mut().zip(first).zip(second) {
                *sum += a * first + b * second;
            }
        }
        for (product, &sum) in product.iter_mut().zip(&self.sum) {
            *product = sum.into();
        }
    }
}

pub(super) struct FindCorrection<'a>(pub &'a mut Coupling);

impl WithSimd for FindCorrection<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Coupling {
            diagonal: Some(diagonal), slots, flexibility, tangent, scale, unbalanced, correction, give, ..
        } = self.0
        else {
            return;
        };
        for (slot, (correction, &own)) in correction[..*slots].iter_mut().zip(unbalanced.iter()).enumerate() {
            let entry = diagonal.entries.get(slot).copied().unwrap_or_else(|| flexibility.row(slot)[slot]);
            let is_balanced = own.abs() < 0.5 * TOLERANCE * scale[slot];
            *correction = if is_balanced { 0.0 } else { own / (1.0 + tangent[slot] * entry) };
        }
        match diagonal.rows.len() == *slots {
            true => diagonal.multiply(correction, give),
            false => give.set_product(simd, flexibility, &correction[..*slots]),
        }
    }
}
