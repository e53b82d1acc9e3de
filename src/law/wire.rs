//! A bundle of wires: from elongation to strain, and from stress to force.

use std::f64::consts::FRAC_PI_4;

use serde::{Deserialize, Serialize};

use super::check;
use super::state::Response;
use crate::InvalidValue;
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
    /// The same wire, if its sizes are above zero and its pre-strain is a strain.
    pub fn checked(self) -> Result<Self, InvalidValue> {
        for (size, key) in [(self.diameter, "diameter"), (self.length, "length"), (self.count, "count")] {
            check::positive(size, key)?;
        }
        check::require(self.prestrain < 1.0, "prestrain", "must be a strain below 1, as a fraction").map(|()| self)
    }

    /// The cross-section of the whole bundle.
    #[inline(always)]
    pub fn area(&self) -> f64 {
        self.count * FRAC_PI_4 * self.diameter * self.diameter
    }

    /// The strain at `elongation`.
    #[inline(always)]
    pub fn strain(&self, elongation: f64) -> f64 {
        self.geometry().strain(elongation)
    }

    /// The bundle's force and stiffness, given the material's `response`. A wire never pushes.
    #[inline(always)]
    pub fn reaction(&self, response: Response) -> Reaction {
        self.geometry().reaction(response)
    }

    #[inline(always)]
    pub(crate) fn geometry(&self) -> WireGeometry {
        WireGeometry { prestrain: self.prestrain, strain_per_metre: self.length.recip(), area: self.area() }
    }
}

/// A [`Wire`]'s area and reciprocal length, worked out once for the solver's inner loop.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WireGeometry {
    prestrain: f64,
    strain_per_metre: f64,
    area: f64,
}

impl WireGeometry {
    #[inline(always)]
    pub fn strain(&self, elongation: f64) -> f64 {
        self.prestrain + elongation * self.strain_per_metre
    }

    #[inline(always)]
    pub fn reaction(&self, response: Response) -> Reaction {
        if response.stress < 0.0 {
            return Reaction::default();
        }
        Reaction {
            force: response.stress * self.area,
            stiffness: response.tangent * (self.area * self.strain_per_metre),
        }
    }
}

/// A spring's answer to an elongation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Reaction {
    /// Tension, N. Only a device that acts both ways gives a negative one.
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

    /// The same while the structure settles under its pre-strain, which it did long before it is shaken.
    fn settle(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        self.trial(elongation, dt)
    }

    /// Keeps the last trial.
    fn commit(&mut self) -> Result<()>;

    /// The wire's temperature at the last commit, if it has one of its own, K.
    fn temperature(&self) -> Option<f64> {
        None
    }

    /// Whether each force that it gives is that of the elongation one step before.
    fn is_late(&self) -> bool {
        false
    }

    /// What its user should know of its steps so far.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
