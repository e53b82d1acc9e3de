//! One number for each layout of a group, with the arithmetic of one.

use std::ops::{Add, Mul, Sub};

use itertools::iproduct;
use pulp::Simd;

use super::Batch;
use crate::law::Lane;

/// `pulp` aligns a vector only as its numbers, and one that straddles two cache lines is twice the work to load.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Wide<S: Simd>(S, S::f32s);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub fn from_fn(simd: S, value: impl Fn(usize) -> f64) -> Self {
        let mut lanes = [0.0; Batch::WIDTH];
        lanes.iter_mut().take(S::F32_LANES).enumerate().for_each(|(index, lane)| *lane = value(index) as f32);
        Self(simd, bytemuck::pod_read_unaligned(bytemuck::cast_slice(&lanes[..S::F32_LANES])))
    }

    #[inline(always)]
    pub fn lane(&self, index: usize) -> f64 {
        bytemuck::cast_slice::<_, f32>(std::slice::from_ref(&self.1))[index].into()
    }

    /// The same `value` for every layout.
    #[inline(always)]
    pub fn all(self, value: f32) -> Self {
        Self(self.0, self.0.splat_f32s(value))
    }

    /// `self + a b`.
    #[inline(always)]
    pub fn plus(self, a: Self, b: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f32s(a.1, b.1, self.1))
    }

    /// `self + factor a`.
    #[inline(always)]
    pub fn plus_scaled(self, factor: f32, a: Self) -> Self {
        self.plus(self.all(factor), a)
    }

    /// `pulp`'s own is not inlined under AVX-512.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.larger(self.zero() - self)
    }
}

macro_rules! operation {
    ($method:ident, $instruction:ident) => {
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(self.0, self.0.$instruction(self.1, other.1))
        }
    };
    ($($trait:ident $method:ident $instruction:ident),*) => {$(
        impl<S: Simd> $trait for Wide<S> {
            type Output = Self;
            operation!($method, $instruction);
        }
    )*};
}

operation!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s);

impl<S: Simd> Lane for Wide<S> {
    #[inline(always)]
    fn zero(self) -> Self {
        self.all(0.0)
    }

    operation!(larger, max_f32s);
    operation!(smaller, min_f32s);
}

/// The rows that are summed side by side, so that no sum waits for its last term.
const BLOCK: usize = 4;

/// A matrix with an entry for each layout, and room for its product with a vector.
pub(super) struct Matrix<S: Simd> {
    /// Column by column within each block of rows.
    blocks: Vec<[Wide<S>; BLOCK]>,
    product: Vec<[Wide<S>; BLOCK]>,
}

impl<S: Simd> Matrix<S> {
    pub fn from_fn(zero: Wide<S>, rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Wide<S>) -> Self {
        let block =
            |(first, column)| std::array::from_fn(|i| if first + i < rows { entry(first + i, column) } else { zero });
        let blocks = iproduct!((0..rows).step_by(BLOCK), 0..columns).map(block).collect();
        Self { blocks, product: vec![[zero; BLOCK]; rows.div_ceil(BLOCK)] }
    }

    /// The product, padded with zeros.
    #[inline(always)]
    pub fn times(&mut self, vector: &[Wide<S>]) -> &[Wide<S>] {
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
