//! The faults of a data logger: spikes, jumps, and a clock that stalls or restarts.

use std::ops::Range;

use crate::series::median;

/// A spike lasts at most this many rows.
const MAX_SPIKE_ROWS: usize = 3;
/// A spike or a jump is this many times the steps on either side of it.
const STEEPNESS: f64 = 8.0;

/// The span of `values` without the highest and the lowest hundredth, or at least one at each end.
fn span(values: &[f64]) -> f64 {
    let (mut values, tail) = (values.to_vec(), (values.len() / 100).max(1));
    let high = values.len() - 1 - tail;
    *values.select_nth_unstable_by(high, f64::total_cmp).1 - *values.select_nth_unstable_by(tail, f64::total_cmp).1
}

/// The usual step just before or just after `rows`, whichever is larger.
fn step_around(values: &[f64], rows: &Range<usize>) -> f64 {
    let usual = |side: &[f64]| median(side.windows(2).map(|pair| (pair[1] - pair[0]).abs())).unwrap_or(0.0);
    usual(&values[rows.start.saturating_sub(4)..rows.start])
        .max(usual(&values[rows.end..values.len().min(rows.end + 4)]))
}

/// The rows that leap away from both neighbours and back, far faster than the signal moves there.
pub fn spikes(values: &[f64]) -> Vec<usize> {
    if values.len() < 20 {
        return Vec::new();
    }
    let span = span(values);
    let is_spike = |rows: &Range<usize>| {
        let (before, after) = (rows.start.checked_sub(1).map(|row| values[row]), values.get(rows.end).copied());
        let distances = values[rows.clone()]
            .iter()
            .flat_map(|value| [before, after].into_iter().flatten().map(move |side| (value - side).abs()));
        let leap = distances.fold(f64::INFINITY, f64::min);
        // At either end there is no way back to be seen, and a wire may break: only a leap past the whole span counts.
        let returns =
            before.zip(after).map_or(leap > 1.5 * span, |(before, after)| (after - before).abs() < 0.5 * leap);
        leap > 0.1 * span && returns && leap > STEEPNESS * step_around(values, rows)
    };
    let (mut spikes, mut row) = (Vec::new(), 0);
    while row < values.len() {
        let leaps = row == 0 || (values[row] - values[row - 1]).abs() > 0.1 * span;
        let mut runs = (row + 1..=values.len().min(row + MAX_SPIKE_ROWS)).map(|end| row..end);
        match leaps.then(|| runs.find(is_spike)).flatten() {
            Some(run) => {
                row = run.end + 1;
                spikes.extend(run);
            }
            None => row += 1,
        }
    }
    spikes
}

/// The first row where `values` jump by a quarter of their span and stay there, as when a gauge slips.
pub fn jump(values: &[f64]) -> Option<usize> {
    let span = (values.len() >= 20).then(|| span(values))?;
    (1..values.len()).find(|&row| {
        let leap = (values[row] - values[row - 1]).abs();
        leap > 0.25 * span && leap > STEEPNESS * step_around(values, &(row..row))
    })
}

/// The usual step of a clock, unless it never moves on.
pub fn usual_step(time: &[f64]) -> Option<f64> {
    median(time.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step > 0.0))
}

/// Carries the clock on by one `step` wherever it goes back, and returns those rows.
pub fn join_restarts(time: &mut [f64], step: f64) -> Vec<usize> {
    let (mut restarts, mut shift) = (Vec::new(), 0.0);
    for row in 1..time.len() {
        if time[row] + shift < time[row - 1] {
            shift = time[row - 1] + step - time[row];
            restarts.push(row);
        }
        time[row] += shift;
    }
    restarts
}

/// Spreads rows that share a time evenly up to the next time, and returns the rows that moved.
pub fn spread_repeats(time: &mut [f64], step: f64) -> Vec<usize> {
    let (mut moved, mut first) = (Vec::new(), 0);
    while first < time.len() {
        let count = time[first..].iter().take_while(|later| **later == time[first]).count().max(1);
        let gap = time.get(first + count).map_or(step, |next| step.min(next - time[first]));
        for later in 1..count {
            time[first + later] += gap * later as f64 / count as f64;
            moved.push(first + later);
        }
        first += count;
    }
    moved
}
