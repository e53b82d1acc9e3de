//! Fewer points for the same picture, by Ramer, Douglas and Peucker's method.

type Point = (f64, f64);

/// The longest run simplified at once, since the method's worst case is quadratic.
const MAX_RUN: usize = 2000;

/// A deviation this small cannot be seen.
const TOLERANCE_PIXELS: f64 = 0.3;

/// The line through at most about `max` of `points`. `pixel` is a pixel's size along each axis.
pub(super) fn simplify(points: &[Point], pixel: Point, max: usize) -> Vec<Point> {
    let (mut points, mut tolerance) = (points.to_vec(), TOLERANCE_PIXELS);
    loop {
        let mut kept = Vec::new();
        for run in points.chunks(MAX_RUN) {
            keep_corners(run, pixel, tolerance, &mut kept);
            kept.extend(run.last());
        }
        if kept.len() <= max.max(2) || tolerance.is_infinite() {
            return kept;
        }
        (points, tolerance) = (kept, 1.5 * tolerance);
    }
}

/// Keeps the first point of `run` and its corners, but not its last.
fn keep_corners(run: &[Point], pixel: Point, tolerance: f64, kept: &mut Vec<Point>) {
    let [first, inner @ .., last] = run else { return };
    let from_first = |point: &Point| ((point.0 - first.0) / pixel.0, (point.1 - first.1) / pixel.1);
    let chord = from_first(last);
    let deviations = inner.iter().map(|point| squared_distance(from_first(point), chord));
    match (1..).zip(deviations).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((corner, deviation)) if deviation > tolerance * tolerance => {
            keep_corners(&run[..=corner], pixel, tolerance, kept);
            keep_corners(&run[corner..], pixel, tolerance, kept);
        }
        _ => kept.push(*first),
    }
}

/// From a point to the segment between the origin and `end`.
fn squared_distance((x, y): Point, end: Point) -> f64 {
    let along = ((x * end.0 + y * end.1) / (end.0 * end.0 + end.1 * end.1).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - along * end.0).powi(2) + (y - along * end.1).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_keeps_just_its_corners() {
        let corners = [(0.0, 0.0), (10.0, 40.0), (60.0, 50.0), (55.0, 20.0), (0.0, 0.0)];
        let side = |pair: &[Point]| {
            let [(x, y), (to_x, to_y)] = [pair[0], pair[1]];
            (0..100).map(f64::from).map(move |n| (x + (to_x - x) * n / 100.0, y + (to_y - y) * n / 100.0))
        };
        let points: Vec<_> = corners.windows(2).flat_map(side).chain([(0.0, 0.0)]).collect();
        assert_eq!(simplify(&points, (1.0, 1.0), 1000), corners);
    }

    #[test]
    fn a_long_history_keeps_its_peak() {
        let points: Vec<_> = (0..100_000).map(f64::from).map(|t| (t, (t / 7.0).sin() * (-t / 9e3).exp())).collect();
        let kept = simplify(&points, (200.0, 0.005), 500);
        assert!(kept.len() <= 500 && kept.contains(&points[11]));
    }
}
