//! A matrix with an entry for each layout of a group.

use itertools::iproduct;
use pulp::Simd;

use crate::law::Lane;
use crate::solver::wide::Wide;

/// The rows that are summed side by side, so that no sum waits for its last term.
const BLOCK: usize = 4;

/// A matrix with an entry for each layout, and room for its product with a vector.
pub(super) struct Matrix<S: Simd> {
    /// Column by column within each block of rows.
    blocks: Vec<[Wide<S>; BLOCK]>,
    columns: usize,
    product: Vec<[Wide<S>; BLOCK]>,
}

impl<S: Simd> Matrix<S> {
    pub fn from_fn(zero: Wide<S>, rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Wide<S>) -> Self {
        let block =
            |(first, column)| std::array::from_fn(|i| if first + i < rows { entry(first + i, column) } else { zero });
        let blocks = iproduct!((0..rows).step_by(BLOCK), 0..columns).map(block).collect();
        Self { blocks, columns, product: vec![[zero; BLOCK]; rows.div_ceil(BLOCK)] }
    }

    /// The product with the start of `vector`, padded with zeros.
    #[inline(always)]
    pub fn times(&mut self, vector: &[Wide<S>]) -> &[Wide<S>] {
        let vector = &vector[..self.columns];
        for (index, product) in self.product.iter_mut().enumerate() {
            let mut sums = [product[0].zero(); BLOCK];
            for (column, &x) in self.blocks[index * vector.len()..].iter().zip(vector) {
                for row in 0..BLOCK {
                    sums[row] = sums[row].plus(column[row], x);
                }
            }
            *product = sums;
        }
        self.product.as_flattened()
    }
}
