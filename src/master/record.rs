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
}
