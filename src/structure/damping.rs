//! Viscous damping, which is built from the bare structure alone.

use std::f64::consts::TAU;

use super::modes::lowest;
use super::{Factor, StructureError};

/// Classical damping, as a share of critical.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Damping {
    /// Rayleigh damping, with this ratio at two periods.
    Periods(f64, [f64; 2]),
    /// Rayleigh damping, with this ratio in two modes, counted from 1.
    Modes(f64, [usize; 2]),
    /// This ratio in every mode.
    Uniform(f64),
}

/// A mode of unit mass has the damping `mass + 2 ratio ω + stiffness ω²`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Coefficients {
    mass: f64,
    ratio: f64,
    pub stiffness: f64,
}

impl Coefficients {
    pub fn of_mode(&self, omega_squared: f64) -> f64 {
        self.mass + 2.0 * self.ratio * omega_squared.sqrt() + self.stiffness * omega_squared
    }
}

impl Damping {
    pub(super) fn coefficients(self, factor: &Factor) -> Result<Coefficients, StructureError> {
        let (ratio, [first, second]) = match self {
            Self::Uniform(ratio) => return Ok(Coefficients { ratio, ..Coefficients::default() }),
            Self::Periods(ratio, periods) => (ratio, periods.map(|period| TAU / period)),
            Self::Modes(ratio, numbers) => {
                let wanted = numbers[0].max(numbers[1]);
                let missing = |found: usize| StructureError::NoSuchMode { wanted, found };
                let values = lowest(factor, wanted)?.values;
                let [a, b] = numbers.map(|n| values.get(n.wrapping_sub(1)).ok_or_else(|| missing(values.len())));
                (ratio, [a?.sqrt(), b?.sqrt()])
            }
        };
        let stiffness = 2.0 * ratio / (first + second);
        Ok(Coefficients { mass: stiffness * first * second, ratio: 0.0, stiffness })
    }
}
