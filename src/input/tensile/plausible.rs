//! The unit of a column that states none, where only one reading is plausible for a metal wire.

use std::ops::RangeInclusive;

/// Young's modulus of shape-memory alloys is 20 to 100 GPa, and a soft machine lowers it. The range is narrower than
/// the factor of 100 between per cent and a fraction, so that at most one reading is in it.
const MODULUS: RangeInclusive<f64> = 4e9..=300e9;

/// Stiffer than diamond, Pa.
pub const IMPOSSIBLE_MODULUS: f64 = 1500e9;

/// The largest absolute value that is not a spike: the 99th percentile.
pub fn size(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().filter(|value| !value.is_nan()).map(|value| value.abs()).collect();
    let Some(last) = sizes.len().checked_sub(1) else { return 0.0 };
    *sizes.select_nth_unstable_by(last - last / 100, f64::total_cmp).1
}

/// The secant of the first loading, from a tenth to half of the way up to the peak stress.
///
/// A test that starts under load may start on its plateau, so there it is the steepest secant anywhere.
pub fn modulus(strain: &[f64], stress: &[f64]) -> Option<f64> {
    let peak = size(stress);
    let rows = || strain.iter().zip(stress).filter(|(strain, stress)| !strain.is_nan() && !stress.is_nan());
    let start = *rows().next()?.1;
    if start > 0.3 * peak {
        return steepest(rows().map(|(strain, stress)| (*strain, *stress)), 0.15 * peak);
    }
    let is_past = |stress: f64, share: f64| stress - start > share * (peak - start);
    // Two rows running, since one may be a spike.
    let top = rows().zip(rows().skip(1)).position(|(this, next)| is_past(*this.1, 0.5) && is_past(*next.1, 0.5));
    let top = top.or_else(|| rows().position(|row| is_past(*row.1, 0.5)))?;
    let (low, high) = (rows().take(top).filter(|row| !is_past(*row.1, 0.1)).last()?, rows().nth(top)?);
    Some((high.1 - low.1) / (high.0 - low.0)).filter(|modulus| modulus.is_finite() && *modulus > 0.0)
}

/// The steepest of the secants that each span a change of `rise` in stress.
fn steepest(mut rows: impl Iterator<Item = (f64, f64)>, rise: f64) -> Option<f64> {
    let mut from = rows.next()?;
    let mut last = from;
    let secants = rows.filter_map(|to| {
        // In a coarse table one step may be the whole of an elastic branch.
        let start =
            [std::mem::replace(&mut last, to), from].into_iter().find(|start| (to.1 - start.1).abs() >= rise)?;
        from = to;
        Some((to.1 - start.1) / (to.0 - start.0))
    });
    secants.filter(|secant| secant.is_finite() && *secant > 0.0).reduce(f64::max)
}

/// By the modulus that the numbers imply if read as fractions. Failing that by their size, but only for a history,
/// whose stresses may be absent or idle.
pub fn strain_unit(strain: &[f64], modulus: Option<f64>, by_size: bool) -> Option<&'static str> {
    let size = size(strain);
    match modulus {
        Some(modulus) if MODULUS.contains(&modulus) && size <= 1.0 => Some("fraction"),
        // The slope of a plateau is a hundredth of a modulus too, but no loop is as small as 0.2 %.
        Some(modulus) if MODULUS.contains(&(100.0 * modulus)) && (0.2..=100.0).contains(&size) => Some("%"),
        _ if !by_size => None,
        _ if size <= 0.3 => Some("fraction"),
        _ => (size > 1.0 && size <= 30.0).then_some("%"),
    }
}

/// Wires peak at 150 to 3,000 MPa. Smaller numbers could be ksi, and those between MPa and Pa could be kPa or psi.
pub fn stress_unit(stress: &[f64]) -> Option<&'static str> {
    let size = size(stress);
    [("MPa", 150.0..3e3), ("Pa", 1e7..3e9)].into_iter().find(|(_, range)| range.contains(&size)).map(|(unit, _)| unit)
}

/// Wires are superelastic between about -100 °C and 150 °C, which in kelvin is above 170.
pub fn temperature_unit(temperature: &[f64]) -> Option<&'static str> {
    match size(temperature) {
        ..170.0 => Some("C"),
        230.0..450.0 => Some("K"),
        _ => None,
    }
}
