//! Arithmetic that is written once, for one wire and for a SIMD register of many.

use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;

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

/// A lane in double precision, with the rest of arithmetic.
pub(crate) trait Real:
    Lane + Add<Output = Self> + Mul<Output = Self> + Mul<f64, Output = Self> + Div<Output = Self>
{
    /// This value, in the same kind of register.
    fn all(self, value: f64) -> Self;

    /// `then` in the lanes where it is below `bound`, and `otherwise` in the rest.
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self;

    /// Whether it is sure that no lane is negative. A register is not worth asking.
    fn is_surely_not_negative(self) -> bool;
}

impl Real for f64 {
    #[inline(always)]
    fn all(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        if self < bound { then } else { otherwise }
    }

    #[inline(always)]
    fn is_surely_not_negative(self) -> bool {
        self >= 0.0
    }
}

/// A register of numbers in double precision.
#[derive(Clone, Copy)]
pub(crate) struct Register<S: Simd>(pub S, pub S::f64s);

impl<S: Simd> Register<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(simd, simd.splat_f64s(value))
    }

    /// Other `values`, in the same kind of register.
    #[inline(always)]
    pub fn with(self, values: S::f64s) -> Self {
        Self(self.0, values)
    }

    /// `self + a b`.
    #[inline(always)]
    pub fn plus(self, a: Self, b: Self) -> Self {
        self.with(self.0.mul_add_e_f64s(a.1, b.1, self.1))
    }

    /// That of `pulp` is not always inlined, and then costs a call for each lane.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.larger(self.zero() - self)
    }

    /// `then` in the lanes where it equals `other`, and zero in the rest.
    #[inline(always)]
    pub fn if_equal(self, other: Self, then: Self) -> Self {
        self.with(self.0.select_f64s(self.0.equal_f64s(self.1, other.1), then.1, self.zero().1))
    }

    /// Zero in the lanes where its magnitude is below `limit`, and one in the rest, a NaN included.
    #[inline(always)]
    pub fn exceeds(self, limit: Self) -> Self {
        self.abs().if_below(limit, self.zero(), self.all(1.0))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum_f64s(self.1)
    }
}

macro_rules! operation {
    ($method:ident, $instruction:ident) => {
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(self.0, self.0.$instruction(self.1, other.1))
        }
    };
    ($register:ident: $($trait:ident $method:ident $instruction:ident),*) => {$(
        impl<S: Simd> $trait for $register<S> {
            type Output = Self;
            operation!($method, $instruction);
        }
    )*};
}
pub(crate) use operation;

operation!(Register: Add add add_f64s, Sub sub sub_f64s, Mul mul mul_f64s, Div div div_f64s);

impl<S: Simd> Mul<f64> for Register<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * self.all(factor)
    }
}

impl<S: Simd> Lane for Register<S> {
    #[inline(always)]
    fn zero(self) -> Self {
        self.all(0.0)
    }

    operation!(larger, max_f64s);
    operation!(smaller, min_f64s);
}

impl<S: Simd> Real for Register<S> {
    #[inline(always)]
    fn all(self, value: f64) -> Self {
        Self::splat(self.0, value)
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        self.with(self.0.select_f64s(self.0.less_than_f64s(self.1, bound.1), then.1, otherwise.1))
    }

    #[inline(always)]
    fn is_surely_not_negative(self) -> bool {
        false
    }
}
