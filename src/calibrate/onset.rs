//! Where a cycle's loading starts, and where the wire becomes taut.

use std::ops::Range;

use super::figures::StressStrain;
use super::signal::jitter;
use crate::series::{covariation, highest, mean};

/// How a cycle begins.
pub(super) struct Onset {
    /// The row where the strain starts to rise.
    pub start: usize,
    /// The strain at which the wire would carry nothing.
    pub origin: f64,
    /// Strain per stress along the elastic line.
    pub compliance: f64,
    /// The stress at the start, where that is more than noise.
    pub preload: Option<f64>,
}

/// A start that is stiffer than this share of the elastic line is the toe of the curve, and no slack.
const TOE: f64 = 0.3;
/// Shares of the peak stress: a start above the first is under load, and one above the second is on the plateau.
const MIN_PRELOAD: f64 = 0.015;
const PLATEAU_PRELOAD: f64 = 0.6;

impl Onset {
    /// From the `rise` of a cycle to its peak, which has two rows or more and starts at the test's row `first`.
    /// `fall` is the rest of the cycle.
    pub fn of(rise: StressStrain, fall: StressStrain, first: usize) -> Self {
        let (preload, peak) = (rise.stress[0], highest(rise.stress));
        let unloaded_to = |share: f64| fall.stress.iter().position(|&stress| stress < share * fall.stress[0]);
        if let Some(row) = unloaded_to(0.8).filter(|_| preload > PLATEAU_PRELOAD * peak) {
            // Only the unloading shows the elastic line. The test's own zero stands if the wire can have come from it.
            let compliance = (fall.strain[0] - fall.strain[row]) / (fall.stress[0] - fall.stress[row]);
            let origin = (rise.strain[0] - compliance * preload).min(0.0);
            return Self { start: first, origin, compliance, preload: Some(preload) };
        }
        let band = elastic_band(rise);
        let line = if band.len() > 2 { band.start + 1..band.end } else { steepest_step(rise, &band) };
        let (strain, stress) = (&rise.strain[line.clone()], &rise.stress[line]);
        let compliance = (covariation(strain, stress) / covariation(stress, stress)).max(0.0);
        let intercept = (mean(strain) - compliance * mean(stress)).min(rise.strain[band.end - 1]);

        // Going back in time, the loading has ended where the strain stops falling.
        let (mut start, patience) = (band.start, band.len() / 4 + 1);
        let is_lower = |row: usize, than: usize| rise.strain[row] < rise.strain[than];
        while let Some(row) = (start.saturating_sub(patience)..start).rfind(|&row| is_lower(row, start)) {
            start = row;
        }

        let slack = start..start + rise.strain[start..].iter().take_while(|&&strain| strain < intercept).count();
        let (strain, stress) = (&rise.strain[slack.clone()], &rise.stress[slack]);
        let is_toe = compliance * covariation(strain, stress) > TOE * covariation(strain, strain);
        let preload =
            Some(rise.stress[start]).filter(|&stress| stress > MIN_PRELOAD * peak + 3.0 * jitter(rise.stress));
        let origin = match preload {
            Some(stress) => rise.strain[start] - compliance * stress,
            None if is_toe => rise.strain[start],
            None => intercept,
        };
        Self { start: first + start, origin, compliance, preload }
    }
}

/// From the last row under a fifth of the way to the knee, up to the first past three fifths.
fn elastic_band(rise: StressStrain) -> Range<usize> {
    let (base, peak) = (rise.stress[0].max(0.0), highest(rise.stress));
    let level = |share: f64, of: f64| base + share * (of - base);
    let reaching = |level: f64| rise.stress.iter().position(|&stress| stress >= level).unwrap_or(0);
    let taut = reaching(level(0.1, peak)).saturating_sub(1);
    let knee = rise.knee(taut, rise.stress.len() - 1, 1.0).map_or(peak, |row| rise.stress[row]);
    let end = reaching(level(0.6, knee)).max(1);
    rise.stress[..end].iter().rposition(|&stress| stress < level(0.2, knee)).unwrap_or(0)..end
}

/// Sparse rows may straddle the knee, or the end of the slack. The steepest step is then the best line there is.
fn steepest_step(rise: StressStrain, band: &Range<usize>) -> Range<usize> {
    let slope =
        |&row: &usize| (rise.stress[row + 1] - rise.stress[row]) / (rise.strain[row + 1] - rise.strain[row]).max(1e-9);
    let row = (band.start.saturating_sub(1)..band.end).max_by(|a, b| slope(a).total_cmp(&slope(b))).unwrap_or(0);
    row..row + 2
}
