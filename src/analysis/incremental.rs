//! Incremental dynamic analysis: each motion at rising intensities.

use std::fmt;

use itertools::iproduct;
use serde::Serialize;

use super::figures::median;
use super::{AnalysisError, Brace, Keep, Motion, Problem, Response, Scaling, Status, Target, Warning};
use crate::Result;

/// How a motion's strength is measured.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Intensity {
    /// The peak ground acceleration.
    Peak,
    /// The spectral acceleration, at 5 % damping.
    Spectral {
        /// At this period.
        period_s: f64,
    },
}

impl fmt::Display for Intensity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Peak => write!(f, "the peak ground acceleration"),
            Self::Spectral { period_s } => write!(f, "the spectral acceleration at {period_s} s and 5 % damping"),
        }
    }
}

/// A motion, or the median of all, at one intensity. After a collapse its figures are infinite.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Level {
    /// The intensity.
    pub intensity_m_s2: f64,
    /// How the run ended. For the median, the worst of the runs.
    pub status: Status,
    /// The largest of any storey.
    pub peak_drift_ratio: f64,
    /// The largest of any storey, without its sign.
    pub residual_drift_ratio: f64,
    /// The largest of any floor.
    pub peak_floor_acceleration_m_s2: f64,
    /// The largest of any wire.
    pub wire_peak_strain: f64,
}

/// One motion at every intensity.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Curve {
    /// The motion.
    pub name: String,
    /// The lowest intensity tried at which the structure collapses.
    pub collapse_intensity_m_s2: Option<f64>,
    /// In the order of the intensities.
    pub levels: Vec<Level>,
}

/// The result of an incremental dynamic analysis.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Incremental {
    /// What the intensities measure.
    pub intensity: Intensity,
    /// The median over the motions, at each intensity. In an envelope, each figure is that of its worst case.
    pub median: Vec<Level>,
    /// One for each motion, case by case.
    pub records: Vec<Curve>,
    /// What the user should know before trusting it.
    pub warnings: Vec<Warning>,
}

impl Incremental {
    /// Shakes `layout` with each motion scaled to each of `levels`, in place of its own scale.
    pub fn run(problem: &Problem, layout: &[Brace], intensity: Intensity, levels: &[f64]) -> Result<Self> {
        AnalysisError::unless_plausible("intensity", levels)?;
        let to_one = match intensity {
            Intensity::Peak => Scaling::Peak(1.0),
            Intensity::Spectral { period_s } => {
                AnalysisError::unless_plausible("period", &[period_s])?;
                Scaling::Ordinate { period: period_s, acceleration: 1.0, damping: Target::DAMPING }
            }
        };
        let units: Vec<_> = problem.motions.iter().map(|motion| (motion, to_one.factor(&motion.main.1))).collect();
        if let Some((motion, _)) = units.iter().find(|(_, unit)| !unit.is_finite()) {
            return Err(AnalysisError::Motionless(motion.name.clone()).into());
        }
        let scaled = |(&(motion, unit), level): (&(&Motion, f64), &f64)| Motion {
            name: format!("{} at {level:.3} m/s^2", motion.name),
            scale: unit * level,
            target: None,
            ..motion.clone()
        };
        let ladder = Problem { motions: iproduct!(&units, levels).map(scaled).collect(), ..problem.clone() };
        let analysis = ladder.analyse_braces(layout, Keep::Peaks)?;
        let curves = problem.motions.iter().cycle().zip(analysis.records.chunks(levels.len().max(1)));
        let records: Vec<_> = curves.map(|(motion, responses)| curve(motion, levels, responses)).collect();
        let median = levels.iter().enumerate().filter_map(|(index, &level)| {
            let cases = records.chunks(problem.motions.len()).map(|curves| median_level(curves, index, level));
            cases.reduce(Level::max)
        });
        let median = median.collect();
        Ok(Incremental { intensity, median, records, warnings: analysis.warnings })
    }
}

impl Level {
    fn max(self, other: Self) -> Self {
        Self {
            intensity_m_s2: self.intensity_m_s2,
            status: self.status.max(other.status),
            peak_drift_ratio: self.peak_drift_ratio.max(other.peak_drift_ratio),
            residual_drift_ratio: self.residual_drift_ratio.max(other.residual_drift_ratio),
            peak_floor_acceleration_m_s2: self.peak_floor_acceleration_m_s2.max(other.peak_floor_acceleration_m_s2),
            wire_peak_strain: self.wire_peak_strain.max(other.wire_peak_strain),
        }
    }
}

fn curve(motion: &Motion, intensities: &[f64], responses: &[Response]) -> Curve {
    let level = |(&intensity_m_s2, Response { status, figures, .. }): (&f64, &Response)| Level {
        intensity_m_s2,
        status: *status,
        peak_drift_ratio: figures.largest_drift_ratio(),
        residual_drift_ratio: figures.largest_residual_ratio(),
        peak_floor_acceleration_m_s2: figures.largest_acceleration(),
        wire_peak_strain: figures.largest_strain(),
    };
    let levels: Vec<_> = intensities.iter().zip(responses).map(level).collect();
    let collapses = levels.iter().filter(|level| level.status == Status::Collapsed).map(|level| level.intensity_m_s2);
    let name = match responses.first().filter(|response| !response.case.is_empty()) {
        Some(response) => format!("{} ({})", motion.name, response.case),
        None => motion.name.clone(),
    };
    Curve { name, collapse_intensity_m_s2: collapses.reduce(f64::min), levels }
}

fn median_level(curves: &[Curve], index: usize, intensity_m_s2: f64) -> Level {
    let levels = || curves.iter().map(|curve| &curve.levels[index]);
    let middle = |figure: fn(&Level) -> f64| median(levels().map(figure).collect());
    Level {
        intensity_m_s2,
        status: levels().map(|level| level.status).max().unwrap_or_default(),
        peak_drift_ratio: middle(|level| level.peak_drift_ratio),
        residual_drift_ratio: middle(|level| level.residual_drift_ratio),
        peak_floor_acceleration_m_s2: middle(|level| level.peak_floor_acceleration_m_s2),
        wire_peak_strain: middle(|level| level.wire_peak_strain),
    }
}
