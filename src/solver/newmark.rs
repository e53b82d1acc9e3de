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
    /// The displacement and velocity after a step that ends with no acceleration.
    ///
    /// `scale_add(factor, a, b)` is `factor a + b`, for a register of modes or of layouts.
    #[inline(always)]
    pub(super) fn predict<N: Copy>(self, dt: f64, [x, v, a]: [N; 3], scale_add: impl Fn(f64, N, N) -> N) -> [N; 2] {
        [scale_add((0.5 - self.beta) * dt * dt, a, scale_add(dt, v, x)), scale_add((1.0 - self.gamma) * dt, a, v)]
    }

    /// Those with the acceleration `a` that it does end with.
    #[inline(always)]
    pub(super) fn correct<N: Copy>(self, dt: f64, [x, v]: [N; 2], a: N, scale_add: impl Fn(f64, N, N) -> N) -> [N; 3] {
        [scale_add(self.beta * dt * dt, a, x), scale_add(self.gamma * dt, a, v), a]
    }

    /// That acceleration for a unit of unbalanced force, in a mode of this ω² and 2ζω.
    pub(super) fn mobility(self, dt: f64, stiffness: f64, damping: f64) -> f64 {
        (1.0 + self.gamma * dt * damping + self.beta * dt * dt * stiffness).recip()
    }

    /// The longest step at which an undamped mode with this ω² is stable.
    pub fn stable_step(self, omega_squared: f64) -> f64 {
        let shortfall = self.gamma / 2.0 - self.beta;
        if shortfall > 0.0 { (shortfall * omega_squared).sqrt().recip() } else { f64::INFINITY }
    }
}
