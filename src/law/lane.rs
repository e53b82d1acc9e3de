//! A ramp and a hysteron, written once for one wire and for a SIMD register of many.

use std::ops::Sub;

use super::branchless::{larger, smaller};

/// One number, or one for each lane of a register.
pub(crate) trait Lane: Copy + Sub<Output = Self> {
    /// Zero, in the same kind of register.
    fn zero(self) -> Self;

    fn larger(self, other: Self) -> Self;

    fn smaller(self, other: Self) -> Self;

    #[inline(always)]
    fn within(self, low: Self, high: Self) -> Self {
        self.larger(low).smaller(high)
    }

    /// The part of this strain that a ramp holds.
    #[inline(always)]
    fn ramp(self, onset: Self, width: Self) -> Self {
        (self - onset).within(self.zero(), width)
    }

    /// The part of this strain that a hysteron holds, which moves `transformed`.
    #[inline(always)]
    fn hysteron(self, [onset, width, finish]: [Self; 3], transformed: &mut Self) -> Self {
        let past = (self.smaller(finish) - onset).larger(self.zero());
        *transformed = transformed.within(past - width, past);
        past - *transformed
    }
}

impl Lane for f64 {
    #[inline(always)]
    fn zero(self) -> Self {
        0.0
    }

    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        larger(self, other)
    }

    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        smaller(self, other)
    }
}
