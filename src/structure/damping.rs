//! Viscous damping, which is built from the bare structure alone.

use std::f64::consts::TAU;

use serde::Serialize;

use super::StructureError;
use crate::InvalidValue;

/// Classical damping, as a share of critical.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Damping {
    /// Rayleigh damping, with this ratio at two periods.
    Periods(f64, [f64; 2]),
    /// Rayleigh damping, with this ratio in two of the modes that the shaking excites, counted from 1.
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
    /// Checks that the ratio is under critical, and that any periods are above zero.
    pub fn check(self) -> Result<(), InvalidValue> {
        let (Self::Periods(ratio, _) | Self::Modes(ratio, _) | Self::Uniform(ratio)) = self;
        InvalidValue::unless((0.0..1.0).contains(&ratio), "structure.damping.ratio", "must be from 0 up to 1")?;
        let Self::Periods(_, periods) = self else { return Ok(()) };
        periods.into_iter().try_for_each(|period| InvalidValue::unless_positive(period, "structure.damping.periods"))
    }

    /// `excited` gives the ω² of so many of the modes that the shaking excites. A number past the last of those, among
    /// the structure's `modes` of every kind, stands for the last.
    pub(super) fn coefficients(
        self,
        modes: usize,
        excited: impl FnOnce(usize) -> Result<Vec<f64>, StructureError>,
    ) -> Result<Coefficients, StructureError> {
        let (ratio, [first, second]) = match self {
            Self::Uniform(ratio) => return Ok(Coefficients { ratio, ..Coefficients::default() }),
            Self::Periods(ratio, periods) => (ratio, periods.map(|period| TAU / period)),
            Self::Modes(ratio, numbers) => {
                let wanted = numbers[0].max(numbers[1]);
                let values = excited(wanted)?;
                if values.is_empty() || wanted > modes || numbers.contains(&0) {
                    return Err(StructureError::NoSuchMode { wanted, found: values.len() });
                }
                (ratio, numbers.map(|number| values[number.min(values.len()) - 1].sqrt()))
            }
        };
        let stiffness = 2.0 * ratio / (first + second);
        Ok(Coefficients { mass: stiffness * first * second, ratio: 0.0, stiffness })
    }
}
