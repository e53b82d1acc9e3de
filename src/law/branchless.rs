//! Arithmetic without branches.
//!
//! `f64::max` and `min` pay several instructions to order NaN. These compile to one, and vectorise.

#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn clamp(value: f64, low: f64, high: f64) -> f64 {
    smaller(larger(value, low), high)
}

/// `value` where `condition` holds and zero elsewhere, as a mask and not a branch.
#[inline(always)]
pub(super) fn when(condition: bool, value: f64) -> f64 {
    f64::from_bits(value.to_bits() & u64::from(condition).wrapping_neg())
}
