//! Elastic response spectra.

use std::f64::consts::TAU;

use rayon::prelude::*;
use serde::Serialize;

use super::{AnalysisError, Motion, Record};

/// With this many points in a cycle, a peak between two of them is missed by at most 0.12 %.
const POINTS_PER_CYCLE: f64 = 64.0;

/// An oscillator far stiffer than the record's sampling only follows the ground, and needs no more points than this.
const MAX_POINTS_PER_SAMPLE: f64 = 64.0;

/// The peak response of one oscillator.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Ordinate {
    /// Its period.
    pub period_s: f64,
    /// Its peak displacement.
    pub displacement_m: f64,
    /// Its pseudo-acceleration: ω² times that displacement.
    pub acceleration_m_s2: f64,
}

/// The spectrum of a motion's main record, as scaled.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Spectrum {
    /// The motion.
    pub name: String,
    /// Its scale factor.
    pub scale: f64,
    /// Its peak acceleration.
    pub peak_m_s2: f64,
    /// The oscillators' damping ratio.
    pub damping: f64,
    /// One for each period.
    pub ordinates: Vec<Ordinate>,
}

/// `count` periods, evenly spaced in their logarithm.
pub fn log_periods([first, last]: [f64; 2], count: usize) -> Vec<f64> {
    let intervals = count.saturating_sub(1).max(1) as f64;
    (0..count).map(|index| first * (last / first).powf(index as f64 / intervals)).collect()
}

/// The response spectrum of each motion.
pub fn spectra(motions: &[Motion], periods: &[f64], damping: f64) -> Result<Vec<Spectrum>, AnalysisError> {
    AnalysisError::unless_plausible("period", periods)?;
    if !(0.0..1.0).contains(&damping) {
        return Err(AnalysisError::Overdamped(damping));
    }
    Ok(motions.iter().map(|motion| motion.spectrum(periods, damping)).collect())
}

impl Motion {
    /// The response spectrum at these periods, for a damping ratio under 1.
    pub fn spectrum(&self, periods: &[f64], damping: f64) -> Spectrum {
        let record = &self.main.1;
        let scaled =
            Record { step: record.step, acceleration: record.acceleration.iter().map(|a| a * self.scale).collect() };
        let ordinates = periods.par_iter().map(|&period| scaled.ordinate(period, damping)).collect();
        Spectrum { name: self.name.clone(), scale: self.scale, peak_m_s2: scaled.peak(), damping, ordinates }
    }
}

impl Record {
    /// The peak response of an oscillator, solved exactly for an acceleration that is linear between samples.
    pub fn ordinate(&self, period: f64, damping: f64) -> Ordinate {
        let omega = TAU / period;
        let points = (POINTS_PER_CYCLE * self.step / period).ceil().clamp(1.0, MAX_POINTS_PER_SAMPLE);
        let dt = self.step / points;
        let swing = free_swing(omega, damping, dt);
        let (mut x, mut v, mut peak) = (0.0, 0.0, 0.0_f64);
        for pair in self.acceleration.windows(2) {
            // The motion is a free swing about a centre that moves steadily.
            let drift = (pair[0] - pair[1]) / (self.step * omega * omega);
            let mut centre = -pair[0] / (omega * omega) - 2.0 * damping * drift / omega;
            (x, v) = (x - centre, v - drift);
            for _ in 0..points as usize {
                [x, v] = swing.map(|[by_x, by_v]| by_x * x + by_v * v);
                centre += drift * dt;
                peak = peak.max((x + centre).abs());
            }
            (x, v) = (x + centre, v + drift);
        }
        Ordinate { period_s: period, displacement_m: peak, acceleration_m_s2: omega * omega * peak }
    }
}

/// The matrix that takes displacement and velocity through `dt` of free vibration.
fn free_swing(omega: f64, damping: f64, dt: f64) -> [[f64; 2]; 2] {
    let (decay, damped) = (damping * omega, omega * (1.0 - damping * damping).sqrt());
    let fade = (-decay * dt).exp();
    let (sin, cos) = (fade * (damped * dt).sin() / damped, fade * (damped * dt).cos());
    [[cos + decay * sin, sin], [-omega * omega * sin, cos - decay * sin]]
}
