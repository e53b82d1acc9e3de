//! What can be wrong with a law's parameters.

use std::fmt::Display;

use crate::InvalidValue;

impl InvalidValue {
    /// The same error, seen from outside the table `parent`.
    pub(crate) fn within(self, parent: impl Display) -> Self {
        Self { key: format!("{parent}.{}", self.key), ..self }
    }
}

pub(super) type Checked = Result<(), InvalidValue>;

/// The modulus of diamond. Anything larger is a mistake in the unit.
const MAX_STRESS: f64 = 1.2e12;

pub(super) fn require(holds: bool, key: &str, cause: impl Display) -> Checked {
    InvalidValue::unless(holds, key, cause)
}

pub(super) fn finite(value: f64, key: &str) -> Checked {
    require(value.is_finite(), key, "must be a finite number")
}

pub(super) fn positive(value: f64, key: &str) -> Checked {
    finite(value, key)?;
    require(value > 0.0, key, "must be above zero")
}

pub(super) fn strain(value: f64, key: &str) -> Checked {
    require((0.0..1.0).contains(&value), key, "must be a strain from 0 to below 1, as a fraction")
}

/// A stress or modulus, which may be zero.
pub(super) fn stress(value: f64, key: &str) -> Checked {
    finite(value, key)?;
    require(value >= 0.0, key, "must not be negative: the wire would push or create energy")?;
    require(value <= MAX_STRESS, key, "is beyond any material: check its unit")
}

/// A stress or modulus above zero.
pub(super) fn positive_stress(value: f64, key: &str) -> Checked {
    positive(value, key)?;
    stress(value, key)
}

pub(super) fn range([low, high]: [f64; 2], key: &str) -> Checked {
    require(0.0 < low && low <= high && high.is_finite(), key, "must be two values above zero, the lower one first")
}

/// Checks every item of the array at `key`.
pub(super) fn each<T>(items: &[T], key: &str, check: impl Fn(&T) -> Checked) -> Checked {
    let within = |(index, item)| check(item).map_err(|error| error.within(format_args!("{key}.{index}")));
    items.iter().enumerate().try_for_each(within)
}
