//! A ground motion.

/// Ground acceleration at even steps from time zero.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    /// s.
    pub step: f64,
    /// m/s².
    pub acceleration: Vec<f64>,
}

impl Record {
    /// The largest absolute acceleration.
    pub fn peak(&self) -> f64 {
        self.acceleration.iter().fold(0.0, |peak, a| a.abs().max(peak))
    }

    /// The time of the last sample.
    pub fn duration(&self) -> f64 {
        self.acceleration.len().saturating_sub(1) as f64 * self.step
    }

    /// The acceleration at `time`: linear between samples, which are zero past the end.
    #[inline]
    pub fn at(&self, time: f64) -> f64 {
        let place = time / self.step;
        let index = place as usize;
        let sample = |index: usize| self.acceleration.get(index).copied().unwrap_or(0.0);
        sample(index) + (place - index as f64) * (sample(index.saturating_add(1)) - sample(index))
    }
}
