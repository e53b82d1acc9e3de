//! Elastic response spectra.

use std::f64::consts::TAU;

use rayon::prelude::*;
use serde::Serialize;

use super::{AnalysisError, Motion, Record, TargetFit};

/// With this many points in a cycle, a peak between two of them is missed by at most 0.12 %.
const POINTS_PER_CYCLE: f64 = 64.0;

/// An oscillator far stiffer than the record's sampling only follows the ground, and needs no more points than this.
const MAX_POINTS_PER_SAMPLE: f64 = 64.0;

/// Each step of an oscillator waits for the last, so this many are run together to keep the processor busy.
const SIDE_BY_SIDE: usize = 4;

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
    /// The spectrum that it was scaled to at the same periods, if that has this damping.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_m_s2: Option<Vec<f64>>,
    /// How its suite meets that spectrum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<TargetFit>,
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
        let ordinates =
            periods.par_chunks(2 * SIDE_BY_SIDE).flat_map_iter(|periods| scaled.ordinates(periods, damping)).collect();
        let target = self.target.as_ref().filter(|(target, _)| target.damping == damping);
        let target_m_s2 = target.map(|(target, _)| periods.iter().map(|&period| target.spectrum.at(period)).collect());
        let fit = self.target.as_ref().map(|&(_, fit)| fit);
        Spectrum {
            name: self.name.clone(),
            scale: self.scale,
            peak_m_s2: scaled.peak(),
            damping,
            ordinates,
            target_m_s2,
            fit,
        }
    }
}

impl Record {
    /// The peak response of an oscillator, solved exactly for an acceleration that is linear between samples.
    pub fn ordinate(&self, period: f64, damping: f64) -> Ordinate {
        self.peak_responses([period], damping)[0]
    }

    /// The same for each of `periods`.
    pub fn ordinates(&self, periods: &[f64], damping: f64) -> Vec<Ordinate> {
        let alike = periods.chunk_by(|&a, &b| self.points_per_sample(a) == self.points_per_sample(b));
        let group = |periods: &[f64]| {
            let padded: [f64; SIDE_BY_SIDE] = std::array::from_fn(|lane| periods[lane.min(periods.len() - 1)]);
            self.peak_responses(padded, damping).into_iter().take(periods.len())
        };
        alike.flat_map(|periods| periods.chunks(SIDE_BY_SIDE)).flat_map(group).collect()
    }

    fn points_per_sample(&self, period: f64) -> f64 {
        (POINTS_PER_CYCLE * self.step / period).ceil().clamp(1.0, MAX_POINTS_PER_SAMPLE)
    }

    /// The `periods` must all need the same points per sample.
    fn peak_responses<const N: usize>(&self, periods: [f64; N], damping: f64) -> [Ordinate; N] {
        use std::array::from_fn;
        let points = self.points_per_sample(periods[0]);
        let (dt, omega) = (self.step / points, periods.map(|period| TAU / period));
        let swings = omega.map(|omega| free_swing(omega, damping, dt));
        let [xx, xv, vx, vv]: [[f64; N]; 4] = from_fn(|entry| swings.map(|swing| swing[entry / 2][entry % 2]));
        let (flexibility, delay) = (omega.map(|omega| omega.powi(-2)), omega.map(|omega| 2.0 * damping / omega));
        let [mut x, mut v, mut peak] = [[0.0; N]; 3];
        for pair in self.acceleration.windows(2) {
            // The motion is a free swing about a centre that moves steadily.
            let fall = (pair[0] - pair[1]) / self.step;
            let speed: [f64; N] = from_fn(|i| fall * flexibility[i]);
            let mut centre: [f64; N] = from_fn(|i| -pair[0] * flexibility[i] - delay[i] * speed[i]);
            (x, v) = (from_fn(|i| x[i] - centre[i]), from_fn(|i| v[i] - speed[i]));
            for _ in 0..points as usize {
                (x, v) = (from_fn(|i| xx[i] * x[i] + xv[i] * v[i]), from_fn(|i| vx[i] * x[i] + vv[i] * v[i]));
                centre = from_fn(|i| centre[i] + speed[i] * dt);
                let reach: [f64; N] = from_fn(|i| (x[i] + centre[i]).abs());
                peak = from_fn(|i| if reach[i] > peak[i] { reach[i] } else { peak[i] });
            }
            (x, v) = (from_fn(|i| x[i] + centre[i]), from_fn(|i| v[i] + speed[i]));
        }
        from_fn(|i| Ordinate {
            period_s: periods[i],
            displacement_m: peak[i],
            acceleration_m_s2: peak[i] / flexibility[i],
        })
    }
}

/// The matrix that takes displacement and velocity through `dt` of free vibration.
fn free_swing(omega: f64, damping: f64, dt: f64) -> [[f64; 2]; 2] {
    let (decay, damped) = (damping * omega, omega * (1.0 - damping * damping).sqrt());
    let fade = (-decay * dt).exp();
    let (sin, cos) = (fade * (damped * dt).sin() / damped, fade * (damped * dt).cos());
    [[cos + decay * sin, sin], [-omega * omega * sin, cos - decay * sin]]
}
