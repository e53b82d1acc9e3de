//! Scaling a record to a peak or an ordinate, and a suite to a design spectrum.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Motion, Record, log_periods};
use crate::series::{highest, interpolate};

/// How many periods are compared in scaling to a spectrum.
const MATCHED_PERIODS: usize = 50;

/// ASCE 7-16, 16.2.3.2, and EN 1998-1, 3.2.3.1.2, let a suite's mean fall to this share of the target, and no lower.
const MIN_RATIO: f64 = 0.9;

/// Fewer records than this are no suite in either code, and their mean is not judged.
const MIN_SUITE: usize = 3;

/// A rule for one record's scale factor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scaling {
    /// This factor.
    Factor(f64),
    /// To this peak acceleration.
    Peak(f64),
    /// To a spectral acceleration.
    Ordinate {
        /// At this period.
        period: f64,
        /// The pseudo-acceleration.
        acceleration: f64,
        /// The oscillator's damping ratio.
        damping: f64,
    },
}

impl Scaling {
    /// The factor for `record`. It is not finite if the record is all zeros.
    pub fn factor(self, record: &Record) -> f64 {
        match self {
            Self::Factor(factor) => factor,
            Self::Peak(peak) => peak / record.peak(),
            Self::Ordinate { period, acceleration, damping } => {
                acceleration / record.ordinate(period, damping).acceleration_m_s2
            }
        }
    }
}

/// A ground type of Eurocode 8, from rock to a soft layer on rock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[expect(missing_docs, reason = "the code's own letters")]
pub enum GroundType {
    A,
    B,
    C,
    D,
    E,
}

/// Spectral acceleration against period, in SI.
#[derive(Debug, Clone, PartialEq)]
pub enum DesignSpectrum {
    /// Linear between points.
    Points {
        /// Rising.
        periods: Vec<f64>,
        /// One for each period.
        accelerations: Vec<f64>,
    },
    /// The two-period spectrum of ASCE 7-16, 11.4.6.
    Asce7 {
        /// The acceleration at short periods.
        short: f64,
        /// The acceleration at 1 s.
        one_second: f64,
        /// The long-period transition.
        long_period: f64,
    },
    /// The elastic spectrum of EN 1998-1, 3.2.2.2, with the recommended parameters of its tables 3.2 and 3.3.
    Eurocode8 {
        /// The design acceleration on rock.
        ground_acceleration: f64,
        /// The ground type.
        ground: GroundType,
        /// Whether it is of type 2, for earthquakes of magnitude 5.5 or less.
        moderate: bool,
    },
}

impl DesignSpectrum {
    /// The spectral acceleration at `period`.
    pub fn at(&self, period: f64) -> f64 {
        match *self {
            Self::Points { ref periods, ref accelerations } => interpolate(periods, accelerations, period),
            Self::Asce7 { short, one_second, long_period } => {
                code_shape(short, [0.2 * one_second / short, one_second / short, long_period], period)
            }
            Self::Eurocode8 { ground_acceleration, ground, moderate } => {
                let (soil, corners) = match (moderate, ground) {
                    (false, GroundType::A) => (1.0, [0.15, 0.4, 2.0]),
                    (false, GroundType::B) => (1.2, [0.15, 0.5, 2.0]),
                    (false, GroundType::C) => (1.15, [0.2, 0.6, 2.0]),
                    (false, GroundType::D) => (1.35, [0.2, 0.8, 2.0]),
                    (false, GroundType::E) => (1.4, [0.15, 0.5, 2.0]),
                    (true, GroundType::A) => (1.0, [0.05, 0.25, 1.2]),
                    (true, GroundType::B) => (1.35, [0.05, 0.25, 1.2]),
                    (true, GroundType::C) => (1.5, [0.1, 0.25, 1.2]),
                    (true, GroundType::D) => (1.8, [0.1, 0.3, 1.2]),
                    (true, GroundType::E) => (1.6, [0.05, 0.25, 1.2]),
                };
                code_shape(2.5 * soil * ground_acceleration, corners, period)
            }
        }
    }
}

/// Both codes rise from 40 % of a plateau to it, and then fall at constant velocity and at constant displacement.
fn code_shape(plateau: f64, [start, end, long]: [f64; 3], period: f64) -> f64 {
    plateau * (0.4 + 0.6 * period / start).min(1.0) * (end / period).min(1.0) * (long / period).min(1.0)
}

/// A spectrum to scale a suite to.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// The spectrum.
    pub spectrum: DesignSpectrum,
    /// The shortest and the longest period compared.
    pub range: [f64; 2],
    /// The spectrum's damping ratio.
    pub damping: f64,
}

/// How a suite's mean spectrum meets its target.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct TargetFit {
    /// The records in the suite.
    pub records: usize,
    /// The periods compared.
    pub range_s: [f64; 2],
    /// The least that the mean is of the target there.
    pub lowest_ratio: f64,
    /// Where that is.
    pub period_s: f64,
    /// The most that the mean is of the target. Records of the wrong shape are raised far over it, to reach it everywhere.
    pub highest_ratio: f64,
}

impl TargetFit {
    /// Whether the mean of a suite is lower than the codes allow.
    pub fn falls_short(&self) -> bool {
        self.records >= MIN_SUITE && self.lowest_ratio < MIN_RATIO - 1e-9
    }
}

impl Target {
    /// The damping ratio of the codes' spectra.
    pub const DAMPING: f64 = 0.05;

    /// The range that both codes ask for, about a structure's first period.
    pub fn range_about(period: f64) -> [f64; 2] {
        [0.2 * period, 2.0 * period]
    }

    /// Scales each of `suite` by least squares on the logarithms. For a code's spectrum, all are then raised together
    /// as far as their mean needs. A record of zeros is left with a factor that is not finite.
    pub fn scale(self, suite: &mut [&mut Motion]) {
        let periods = log_periods(self.range, if self.range[0] < self.range[1] { MATCHED_PERIODS } else { 1 });
        let ratios = |motion: &&mut Motion| -> Vec<f64> {
            let ordinates = motion.main.1.ordinates(&periods, self.damping);
            ordinates.iter().map(|ordinate| ordinate.acceleration_m_s2 / self.spectrum.at(ordinate.period_s)).collect()
        };
        let ratios: Vec<_> = suite.par_iter().map(ratios).collect();
        let (mut means, mut mean_peak, share) = (vec![0.0; periods.len()], 0.0, 1.0 / suite.len() as f64);
        for (motion, ratios) in suite.iter_mut().zip(&ratios) {
            motion.scale = (-ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / periods.len() as f64).exp();
            means.iter_mut().zip(ratios).for_each(|(mean, ratio)| *mean += share * motion.scale * ratio);
            mean_peak += share * motion.scale * motion.main.1.peak();
        }
        let highest = highest(&means);
        let Some((lowest, &period_s)) = means.into_iter().zip(&periods).min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return;
        };
        let raise = match self.spectrum {
            DesignSpectrum::Points { .. } => 1.0,
            DesignSpectrum::Asce7 { .. } => (MIN_RATIO / lowest).max(1.0),
            // Eurocode 8 also holds the mean peak to the spectrum's value at no period.
            DesignSpectrum::Eurocode8 { .. } => (MIN_RATIO / lowest).max(self.spectrum.at(0.0) / mean_peak).max(1.0),
        };
        let fit = TargetFit {
            records: suite.len(),
            range_s: self.range,
            lowest_ratio: raise * lowest,
            period_s,
            highest_ratio: raise * highest,
        };
        let target = Arc::new(self);
        for motion in suite {
            motion.scale *= raise;
            motion.target = Some((target.clone(), fit));
        }
    }
}
