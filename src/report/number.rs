//! How reports write numbers.

use itertools::Itertools;

use crate::units::significant;

/// `value` to so many `decimals`, and never as `-0.0`. A figure that does not exist, as after a collapse, is a dash.
pub fn fixed(value: f64, decimals: usize) -> String {
    match value {
        _ if !value.is_finite() => "-".into(),
        _ if value.abs() < 0.5 * 0.1_f64.powi(decimals as i32) => format!("{:.decimals$}", 0.0),
        _ => format!("{value:.decimals$}"),
    }
}

/// `value` to four significant digits.
pub fn short(value: f64) -> String {
    let rounded = significant(value, 4);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// Such as `20 to 40`, or just `20` where both ends read alike.
pub fn span(ends: [f64; 2]) -> String {
    ends.map(short).iter().dedup().join(" to ")
}

/// As [`fixed`], but with fewer decimals where that leaves four digits. It suits a force or a mass, whether of a model or a building.
pub fn trimmed(value: f64, decimals: usize) -> String {
    fixed(value, decimals.min((3.0 - value.abs().log10().floor()) as usize))
}
