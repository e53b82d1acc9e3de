//! What the raw columns of a test show: its reversals, a jittering gauge, a load cell's offset and a break.

use itertools::Itertools;

use super::figures::StressStrain;
use crate::series::{bounds, covariation, highest, median, range};

/// The median second difference: 1.65 standard deviations of white noise.
pub(super) fn jitter(values: &[f64]) -> f64 {
    median(values.array_windows().map(|[a, b, c]| (a - 2.0 * b + c).abs())).unwrap_or(0.0)
}

/// Pearson's r, and zero where either column is constant.
pub(super) fn correlation(a: &[f64], b: &[f64]) -> f64 {
    covariation(a, b) / (covariation(a, a) * covariation(b, b)).sqrt().max(f64::MIN_POSITIVE)
}

/// A column that goes this share of its larger extreme to the other side of zero takes both signs.
pub(super) const OTHER_SIDE: f64 = 0.25;

/// Whether both the force and the travel go well to either side of zero.
pub(super) fn is_two_sided(StressStrain { strain, stress }: StressStrain) -> bool {
    let two_sided = |column: &[f64]| {
        bounds(column.iter().copied()).is_some_and(|[low, high]| low.max(-high) < -OTHER_SIDE * high.max(-low))
    };
    two_sided(strain) && two_sided(stress)
}

/// A reversal takes back at least this share of the range of strain, and of the range of stress.
const MIN_REVERSAL: f64 = 0.02;
/// A move of this share of the range of strain is no jitter, whatever the stress does.
const MAX_JITTER: f64 = 0.1;

/// The rows of the valleys and peaks of strain, by turns and starting with a valley.
///
/// Where the strain steps back and the stress does not follow, only the gauge has moved.
pub(super) fn turning_points(StressStrain { strain, stress }: StressStrain) -> Vec<usize> {
    let (span, min_fall) = (range(strain), MIN_REVERSAL * range(stress));
    let min_retreat = (7.0 * jitter(strain)).clamp(MIN_REVERSAL * span, MAX_JITTER * span);
    let (mut turns, mut extreme, mut direction) = (Vec::new(), 0, -1.0);
    for row in 0..strain.len() {
        let [retreat, fall] = [strain, stress].map(|column| direction * (column[extreme] - column[row]));
        let reverses = retreat > min_retreat && (fall > min_fall || retreat > MAX_JITTER * span);
        if reverses {
            turns.push(extreme);
            direction = -direction;
        }
        if reverses || retreat < 0.0 {
            extreme = row;
        }
    }
    turns.push(extreme);
    turns
}

/// Takes the jitter out of `strain`, so that it moves one way between its `turns`: a law would read each step back
/// as an elastic unloading.
///
/// This is isotonic regression, by pooling adjacent violators. Rows count by their time, since many machines log a
/// row whenever the gauge moves.
pub(super) fn make_monotonic(strain: &mut [f64], time: Option<&[f64]>, turns: &[usize]) {
    let weight = |row: usize| time.map_or(1.0, |time| (time[row.max(1)] - time[row.max(1) - 1]).max(1e-12));
    for &[from, to] in turns.array_windows() {
        let direction = strain[to] - strain[from];
        // The mean, the weight and the first row of each pool.
        let mut pools: Vec<(f64, f64, usize)> = Vec::new();
        for (row, &value) in (from..).zip(&strain[from..=to]) {
            let (mut mean, mut total, mut first) = (value, weight(row), row);
            while let Some((before, weight, start)) = pools.pop_if(|pool| (mean - pool.0) * direction < 0.0) {
                (total, first) = (total + weight, start);
                mean += (before - mean) * weight / total;
            }
            pools.push((mean, total, first));
        }
        pools.iter().rfold(to + 1, |end, &(mean, _, first)| {
            strain[first..end].fill(mean);
            first
        });
    }
}

/// What the load cell reads while the wire is slack, where that is not zero.
pub(super) enum SlackReading {
    /// The cell's offset.
    Offset(f64),
    /// Seen only on the way back, in a test that starts from a reading of zero. Friction in the load train, or a
    /// buckled specimen, would read the same.
    Doubtful(f64),
}

/// Slack keeps the stress within this share of its range, or within its noise.
const SLACK_BAND: f64 = 0.005;
/// A level stretch past this share of the range of stress is a plateau, and no slack.
const MAX_OFFSET: f64 = 0.3;

/// Looks beside each valley for travel at the test's lowest stress.
pub(super) fn slack_reading(StressStrain { strain, stress }: StressStrain, turns: &[usize]) -> Option<SlackReading> {
    let (span, secant, noise) = (range(stress), range(stress) / range(strain), jitter(stress));
    let (band, floor) = ((SLACK_BAND * span).max(2.5 * noise), highest(stress) - span);
    let level = |rows: &mut dyn Iterator<Item = usize>| {
        let rows = rows.take_while(|&row| stress[row] < floor + 2.0 * band).collect_vec();
        let (near, far) = rows.split_at(rows.len() / 2);
        let [near, far] = [near, far].map(|rows| median(rows.iter().map(|&row| stress[row])));
        // An elastic wire would leave the band in a small part of this travel, and a lower plateau has a slope.
        let is_long = (strain[*rows.last()?] - strain[rows[0]]) * secant > 2.0 * band;
        near.filter(|near| rows.len() > 3 && is_long && far.is_some_and(|far| (far - near).abs() < 0.4 * band))
    };
    let outward = median(turns.iter().tuples().filter_map(|(&valley, &peak)| level(&mut (valley..peak))));
    let back = median(turns[1..].iter().tuples().filter_map(|(&peak, &valley)| level(&mut (peak..=valley).rev())));
    let reading = outward.or(back).filter(|reading| (0.5 * band..MAX_OFFSET * span).contains(&reading.abs()))?;
    match outward.is_some() || (stress[0] - reading).abs() < stress[0].abs() {
        true => Some(SlackReading::Offset(reading)),
        false => Some(SlackReading::Doubtful(reading)),
    }
}

/// No shape-memory alloy unloads so steeply, Pa.
const MAX_UNLOADING_MODULUS: f64 = 200e9;
/// A break sheds these shares of the peak stress, in each of its rows and in all.
const MIN_BREAK_STEP: f64 = 0.02;
const MIN_BREAK: f64 = 0.15;

/// The last row before the wire breaks: its load falls for good, too steeply or while the gauge recoils.
pub(super) fn last_row_intact(StressStrain { strain, stress }: StressStrain) -> Option<usize> {
    let usual_step = median(strain.array_windows().map(|[a, b]| (a - b).abs()).filter(|step| *step > 0.0))?;
    let (peak, recoil) = (highest(stress), (8.0 * usual_step).max(MAX_JITTER * range(strain)));
    let is_abrupt = |&row: &usize| {
        let [retreat, fall] = [strain, stress].map(|column| column[row] - column[row + 1]);
        fall > MIN_BREAK_STEP * peak && (fall > MAX_UNLOADING_MODULUS * retreat || retreat > recoil)
    };
    let abrupt = (0..stress.len() - 1).filter(is_abrupt).collect_vec();
    abrupt.chunk_by(|a, b| a + 1 == *b).find_map(|rows| {
        let (before, after) = (stress[rows[0]], &stress[rows[0] + rows.len()..]);
        // A machine stops logging as the load falls. In a hold the stress relaxes, but by far less than this.
        let sheds = before - after[0] > MIN_BREAK * peak && (after[0] < 0.35 * before || after.len() <= 3);
        (sheds && before > MIN_BREAK * peak && after.iter().all(|&later| later < 0.5 * (before + after[0])))
            .then_some(rows[0])
    })
}
