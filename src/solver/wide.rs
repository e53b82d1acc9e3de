//! A register of numbers in single precision, with the arithmetic of one. In a batch, each lane is a layout.

use std::ops::{Add, Mul, Sub};

use pulp::Simd;

use crate::law::{Lane, operation};

/// The numbers in the widest register.
pub(super) const MAX_LANES: usize = 16;

/// `pulp` aligns a vector only as its numbers, and one that straddles two cache lines is twice the work to load.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Wide<S: Simd>(pub S, pub S::f32s);

#[cfg_attr(not(feature = "tool"), expect(dead_code))]
impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub fn from_fn(simd: S, value: impl Fn(usize) -> f64) -> Self {
        let mut lanes = [0.0; MAX_LANES];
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

operation!(Wide: Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s);

impl<S: Simd> Lane for Wide<S> {
    #[inline(always)]
    fn zero(self) -> Self {
        self.all(0.0)
    }

    operation!(larger, max_f32s);
    operation!(smaller, min_f32s);
}
