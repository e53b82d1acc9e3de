//! The ports' deformation that the modes do not carry.
//!
//! The modes left out are too stiff for their mass to matter, so each follows its load as a spring and a dashpot
//! side by side. Under Rayleigh damping all have the same time constant: `u + lag u' = residual f`.

use pulp::Simd;

use super::{Plant, Rows, Vector};

#[derive(Debug, Clone)]
pub(super) struct Residual {
    /// `u`.
    pub delayed: Vector,
    /// `residual f`.
    target: Vector,
    /// The share of a change in the target that `u` follows within the step, by the trapezoidal rule.
    pub gain: f64,
}

impl Residual {
    /// With the gain of a static load until a step is set.
    pub fn new(plant: &Plant) -> Self {
        Self { delayed: Vector::zeros(plant.ports.count()), target: Vector::zeros(plant.ports.count()), gain: 1.0 }
    }

    pub fn set_step(&mut self, lag: f64, dt: f64) {
        self.gain = dt / (dt + 2.0 * lag);
    }

    /// Goes to the step's end under unchanged forces.
    #[inline(always)]
    pub fn predict(&mut self) {
        for (delayed, target) in self.delayed.iter_mut().zip(self.target.iter()) {
            *delayed += 2.0 * self.gain * (target - *delayed);
        }
    }

    /// Adds the effect of a `change` in the forces.
    #[inline(always)]
    pub fn correct<S: Simd>(&mut self, simd: S, residual: &Rows, change: &Vector) {
        self.delayed.add(simd, -self.gain, self.target.lanes::<S>());
        self.target.add_rows(simd, 1.0, residual, change);
        self.delayed.add(simd, self.gain, self.target.lanes::<S>());
    }

    pub fn state(&mut self) -> [&mut [f64]; 2] {
        [&mut self.delayed, &mut self.target]
    }
}
