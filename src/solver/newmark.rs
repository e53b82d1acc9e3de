//! The Newmark-beta family.

use serde::{Deserialize, Serialize};

/// A member of the family. The default is average acceleration, which is stable at any step and loses no energy.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Newmark {
    /// The weight of the new acceleration in the displacement.
    pub beta: f64,
    /// The weight of the new acceleration in the velocity.
    pub gamma: f64,
}

impl Default for Newmark {
    fn default() -> Self {
        Self { beta: 0.25, gamma: 0.5 }
    }
}

impl Newmark {
    /// The longest step at which an undamped mode with this ω² is stable.
    pub fn stable_step(self, omega_squared: f64) -> f64 {
        let shortfall = self.gamma / 2.0 - self.beta;
        if shortfall > 0.0 { (shortfall * omega_squared).sqrt().recip() } else { f64::INFINITY }
    }
}
