//! The figures of one run, and their statistics over a suite.

use std::fmt;

use itertools::izip;
use serde::Serialize;

use crate::series::largest;

/// Peaks and residuals. Lists by storey start from the ground, and give X before Z where both are shaken.
///
/// After a collapse every figure but the energy error is infinite, which JSON shows as `null`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Figures {
    /// The sum of the storeys' peak drifts.
    pub objective_m: f64,
    /// By storey.
    pub peak_drift_m: Vec<f64>,
    /// By storey.
    pub peak_drift_ratio: Vec<f64>,
    /// By storey: the drift at rest. It is signed for one record, and over several it is of the magnitudes.
    pub residual_drift_m: Vec<f64>,
    /// The same over the storey's height.
    pub residual_drift_ratio: Vec<f64>,
    /// By storey: the absolute acceleration of the floor on top.
    pub peak_floor_acceleration_m_s2: Vec<f64>,
    /// By storey: the acceleration of the floor on top, less that of the floor below.
    pub peak_interstorey_acceleration_m_s2: Vec<f64>,
    /// The larger of the two, where both axes are shaken.
    pub peak_base_shear_n: f64,
    /// By wire position.
    pub wire_peak_strain: Vec<f64>,
    /// By wire position.
    pub wire_peak_force_n: Vec<f64>,
    /// By wire position: the work done on it.
    pub wire_energy_j: Vec<f64>,
    /// By wire position. Empty for an FMU that does not give it.
    pub wire_peak_temperature_k: Vec<f64>,
    /// The energy balance's error at the end, as a share of the largest input.
    pub energy_error: f64,
}

/// The largest relative change of any peak between two runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Change {
    /// Among the peak drifts, and among the residual drifts as a share of the peaks.
    pub drift: f64,
    /// Among the floor accelerations and the base shear.
    pub acceleration: f64,
    /// Of the largest strain in any wire.
    pub strain: f64,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [drift, acceleration, strain] = [self.drift, self.acceleration, self.strain].map(|share| 100.0 * share);
        write!(f, "drifts by {drift:.2} %, accelerations by {acceleration:.2} % and wire strain by {strain:.2} %")
    }
}

impl Change {
    /// Whether every part is no more than that of `limit`.
    pub fn is_within(self, limit: Self) -> bool {
        self.drift <= limit.drift && self.acceleration <= limit.acceleration && self.strain <= limit.strain
    }

    /// The larger of each part.
    pub fn max(self, other: Self) -> Self {
        Self {
            drift: self.drift.max(other.drift),
            acceleration: self.acceleration.max(other.acceleration),
            strain: self.strain.max(other.strain),
        }
    }
}

impl Figures {
    /// The mean of each figure.
    pub fn mean(suite: &[&Self]) -> Self {
        Self::combine(suite, |values| values.iter().sum::<f64>() / values.len() as f64)
    }

    /// The median of each figure.
    pub fn median(suite: &[&Self]) -> Self {
        Self::combine(suite, median)
    }

    /// The largest of each figure.
    pub fn worst(suite: &[&Self]) -> Self {
        Self::combine(suite, |values| values.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0))
    }

    /// With each list cut down to its largest magnitude.
    pub fn envelope(&self) -> Self {
        let mut envelope = self.clone();
        for list in [
            &mut envelope.peak_drift_m,
            &mut envelope.peak_drift_ratio,
            &mut envelope.residual_drift_m,
            &mut envelope.residual_drift_ratio,
            &mut envelope.peak_floor_acceleration_m_s2,
            &mut envelope.peak_interstorey_acceleration_m_s2,
            &mut envelope.wire_peak_strain,
            &mut envelope.wire_peak_force_n,
            &mut envelope.wire_energy_j,
            &mut envelope.wire_peak_temperature_k,
        ] {
            *list = vec![largest(list)];
        }
        envelope
    }

    /// The largest drift ratio of any storey.
    pub fn largest_drift_ratio(&self) -> f64 {
        largest(&self.peak_drift_ratio)
    }

    /// The largest residual drift ratio of any storey, without its sign.
    pub fn largest_residual_ratio(&self) -> f64 {
        largest(&self.residual_drift_ratio)
    }

    /// The largest acceleration of any floor.
    pub fn largest_acceleration(&self) -> f64 {
        largest(&self.peak_floor_acceleration_m_s2)
    }

    /// The largest strain of any wire.
    pub fn largest_strain(&self) -> f64 {
        self.wire_peak_strain.iter().copied().fold(0.0, f64::max)
    }

    /// How far the peaks are from those of a better run.
    pub fn change_to(&self, better: &Self) -> Change {
        let base_shear = change(&[self.peak_base_shear_n], &[better.peak_base_shear_n]);
        let residual = change_against(&self.residual_drift_m, &better.residual_drift_m, &better.peak_drift_m);
        Change {
            drift: change(&self.peak_drift_m, &better.peak_drift_m).max(residual),
            acceleration: change(&self.peak_floor_acceleration_m_s2, &better.peak_floor_acceleration_m_s2)
                .max(base_shear),
            strain: change(&[self.largest_strain()], &[better.largest_strain()]),
        }
    }

    pub(super) fn collapsed(&self) -> Self {
        Self { energy_error: self.energy_error, ..Self::combine(&[self], |_| f64::INFINITY) }
    }

    fn combine(suite: &[&Self], statistic: impl Fn(Vec<f64>) -> f64) -> Self {
        let one = |figure: &dyn Fn(&Self) -> f64| statistic(suite.iter().map(|figures| figure(figures)).collect());
        let each = |list: fn(&Self) -> &Vec<f64>, taken: fn(f64) -> f64| -> Vec<f64> {
            let count = suite.iter().map(|figures| list(figures).len()).min().unwrap_or(0);
            (0..count).map(|index| one(&|figures| taken(list(figures)[index]))).collect()
        };
        // Residual drifts lean either way, and would cancel.
        let magnitudes = |list: fn(&Self) -> &Vec<f64>| match suite {
            [_] => each(list, |drift| drift),
            _ => each(list, f64::abs),
        };
        let (residual_drift_m, residual_drift_ratio) =
            (magnitudes(|f| &f.residual_drift_m), magnitudes(|f| &f.residual_drift_ratio));
        let each = |list| each(list, |value| value);
        Self {
            objective_m: one(&|f| f.objective_m),
            peak_drift_m: each(|f| &f.peak_drift_m),
            peak_drift_ratio: each(|f| &f.peak_drift_ratio),
            residual_drift_m,
            residual_drift_ratio,
            peak_floor_acceleration_m_s2: each(|f| &f.peak_floor_acceleration_m_s2),
            peak_interstorey_acceleration_m_s2: each(|f| &f.peak_interstorey_acceleration_m_s2),
            peak_base_shear_n: one(&|f| f.peak_base_shear_n),
            wire_peak_strain: each(|f| &f.wire_peak_strain),
            wire_peak_force_n: each(|f| &f.wire_peak_force_n),
            wire_energy_j: each(|f| &f.wire_energy_j),
            wire_peak_temperature_k: each(|f| &f.wire_peak_temperature_k),
            energy_error: one(&|f| f.energy_error),
        }
    }
}

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let middle = |index: usize| values.get(index / 2).copied().unwrap_or(f64::NAN);
    0.5 * (middle(values.len().saturating_sub(1)) + middle(values.len()))
}

fn change(rough: &[f64], better: &[f64]) -> f64 {
    change_against(rough, better, better)
}

/// The largest difference, as a share of its entry in `peaks`. A peak under a hundredth of the largest, as along an
/// axis that is barely moved, is taken as that hundredth.
fn change_against(rough: &[f64], better: &[f64], peaks: &[f64]) -> f64 {
    let least = 0.01 * largest(peaks);
    let relative = |(&a, &b, peak): (&f64, &f64, &f64)| match a == b {
        true => 0.0,
        false if b.is_infinite() => f64::INFINITY,
        false => (a - b).abs() / peak.max(least),
    };
    izip!(rough, better, peaks).map(relative).fold(0.0, f64::max)
}
