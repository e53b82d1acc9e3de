//! A bundle of wires: from elongation to strain, and from stress to force.

use std::f64::consts::FRAC_PI_4;

use serde::{Deserialize, Serialize};

use super::Response;
use crate::Result;

/// Wires side by side, in SI.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    /// Of one wire.
    pub diameter: f64,
    /// The working length.
    pub length: f64,
    /// How many lie side by side.
    pub count: f64,
    /// The strain at no elongation. Negative for slack.
    pub prestrain: f64,
}

impl Wire {
    /// The cross-section of the whole bundle.
    #[inline(always)]
    pub fn area(&self) -> f64 {
        self.count * FRAC_PI_4 * self.diameter * self.diameter
    }

    /// The strain at `elongation`.
    #[inline(always)]
    pub fn strain(&self, elongation: f64) -> f64 {
        self.gearing().strain(elongation)
    }

    /// The bundle's force and stiffness, given the material's `response`. A wire never pushes.
    #[inline(always)]
    pub fn reaction(&self, response: Response) -> Reaction {
        self.gearing().reaction(response)
    }

    #[inline(always)]
    pub(crate) fn gearing(&self) -> Gearing {
        Gearing { prestrain: self.prestrain, strain_a_metre: self.length.recip(), area: self.area() }
    }
}

/// A [`Wire`] with its division done, for a loop that is timed in nanoseconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gearing {
    prestrain: f64,
    strain_a_metre: f64,
    area: f64,
}

impl Gearing {
    #[inline(always)]
    pub fn strain(&self, elongation: f64) -> f64 {
        self.prestrain + elongation * self.strain_a_metre
    }

    #[inline(always)]
    pub fn reaction(&self, response: Response) -> Reaction {
        if response.stress < 0.0 {
            return Reaction::default();
        }
        Reaction { force: response.stress * self.area, stiffness: response.tangent * (self.area * self.strain_a_metre) }
    }
}

/// A spring's answer to an elongation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Reaction {
    /// Tension, N.
    pub force: f64,
    /// The derivative of the force by the elongation, or an estimate of it, N/m.
    pub stiffness: f64,
}

/// What the master couples to a structure: a native law or an FMU.
///
/// A time step is one or more calls of [`trial`](Self::trial), then one of [`commit`](Self::commit).
pub trait Spring {
    /// Moves from the last committed state to `elongation` in `dt` seconds, undoing any trial since.
    fn trial(&mut self, elongation: f64, dt: f64) -> Result<Reaction>;

    /// Keeps the last trial.
    fn commit(&mut self) -> Result<()>;
}
