//! A ground motion.

use serde::Serialize;

use crate::series::largest;

/// Ground acceleration at even steps from time zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Record {
    /// s.
    pub step: f64,
    /// m/s².
    pub acceleration: Vec<f64>,
}

impl Record {
    /// The largest absolute acceleration.
    pub fn peak(&self) -> f64 {
        largest(&self.acceleration)
    }

    /// The time of the last sample.
    pub fn duration(&self) -> f64 {
        self.acceleration.len().saturating_sub(1) as f64 * self.step
    }

    /// The acceleration so many samples from the start: linear between samples, which are zero past the end.
    #[inline(always)]
    pub fn at_sample(&self, place: f64) -> f64 {
        let whole = place as i32;
        let sample = |offset: usize| self.acceleration.get(whole.max(0) as usize + offset).copied().unwrap_or(0.0);
        sample(0) + (place - f64::from(whole)) * (sample(1) - sample(0))
    }
}
