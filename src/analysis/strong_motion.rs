//! Cutting records where their strong motion ends, which spares a search about a third of its work.

use std::iter::zip;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Motion, Problem, Record, Target, log_periods};
use crate::Result;
use crate::series::largest;

/// The rest of a record is weak if its spectrum is under this share of the whole record's.
const WEAK_SHARE: f64 = 0.5;

/// That must hold at so many periods between these multiples of the bare structure's first. Braces shorten that period,
/// and yielding lengthens it.
const PERIODS: usize = 8;
const PERIOD_RANGE: [f64; 2] = [0.2, 1.4];

/// A record is cut at the end of one of so many equal parts.
const PARTS: usize = 32;

/// The `problem` with each motion cut to its [`strong_duration`].
pub(crate) fn strong_motion(problem: &Problem) -> Result<Problem> {
    problem.check(&[], &[])?;
    let firsts: Vec<_> = problem.sways()?.iter().map(|sway| problem.structure.first_period(sway.axis)).try_collect()?;
    let cut = |motion: &Motion| Motion { duration: strong_duration(motion, largest(&firsts)), ..motion.clone() };
    Ok(Problem { motions: problem.motions.par_iter().map(cut).collect(), ..problem.clone() })
}

/// The time after which `motion` is too weak to set a peak, in a structure of this `first_period`.
pub(crate) fn strong_duration(motion: &Motion, first_period: f64) -> f64 {
    let periods = log_periods(PERIOD_RANGE.map(|multiple| multiple * first_period), PERIODS);
    let records = motion.across.iter().chain([&motion.main.1]);
    let end = records.map(|record| strong_end(record, motion.duration, &periods)).fold(0.0, f64::max);
    // The last pulse takes a while to make its peak.
    motion.duration.min(end + first_period)
}

/// The time from which `record` is weak, up to the end of its `duration`.
fn strong_end(record: &Record, duration: f64, periods: &[f64]) -> f64 {
    let spectrum_from = |time: f64| {
        let [first, last] = [time, duration].map(|time| (time / record.step) as usize);
        let acceleration = record.acceleration.iter().take(last).skip(first).copied().collect();
        Record { step: record.step, acceleration }.ordinates(periods, Target::DAMPING)
    };
    let whole = spectrum_from(0.0);
    let is_strong = |&time: &f64| {
        zip(spectrum_from(time), &whole).any(|(rest, whole)| rest.displacement_m > WEAK_SHARE * whole.displacement_m)
    };
    let ends = (1..PARTS).map(|part| duration * part as f64 / PARTS as f64).collect_vec();
    ends.get(ends.partition_point(is_strong)).copied().unwrap_or(duration)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_pulse_is_kept_unless_it_is_weak() {
        let end_with = |second_pulse: f64| {
            let mut acceleration = vec![0.0; 6400];
            acceleration[200..220].fill(1.0);
            acceleration[4000..4020].fill(second_pulse);
            strong_end(&Record { step: 0.01, acceleration }, 64.0, &[0.3, 1.0])
        };
        assert_eq!([end_with(0.3), end_with(0.7)], [4.0, 42.0]);
    }
}
