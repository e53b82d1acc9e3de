//! Small statistics of columns, and linear interpolation.

use itertools::Itertools;

/// The middle value, if there is any.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = values.into_iter().collect_vec();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The lowest and the highest value, if there is any.
pub fn bounds(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    values.into_iter().map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

pub fn highest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

/// The largest magnitude, or zero if there is none.
pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// The highest value less the lowest.
pub fn range(values: &[f64]) -> f64 {
    bounds(values.iter().copied()).map_or(0.0, |[low, high]| high - low)
}

/// Where the highest value first stands.
pub fn argmax(values: &[f64]) -> usize {
    values.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
}

/// The sum of the products of two columns' departures from their means.
pub fn covariation(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum()
}

/// The line through the points `xs` and `ys` at `x`, held level past its ends. The `xs` must not fall.
pub fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    match xs.partition_point(|&known| known < x) {
        0 => ys.first().copied().unwrap_or(f64::NAN),
        after if after == xs.len() => ys[after - 1],
        after => ys[after - 1] + (x - xs[after - 1]) / (xs[after] - xs[after - 1]) * (ys[after] - ys[after - 1]),
    }
}

/// At most `most` of `items`, evenly spread, with the first and the last among them.
pub fn subsample<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |pick| &items[pick * (items.len() - 1) / (count - 1).max(1)])
}

/// `value` to seven significant digits, which is all that a fit knows and keeps a model file legible.
pub fn rounded(value: f64) -> f64 {
    crate::units::significant(value, 7)
}
