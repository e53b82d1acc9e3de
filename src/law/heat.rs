//! The constants of a wire's heat: those that a law carries, the usual ones of NiTi, and which of them were assumed.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use crate::units::{HeatCapacity, StressSlope};

/// How a law's plateaus follow the wire's temperature, and how fast that rises.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Heat {
    /// How fast both plateaus rise with temperature (Clausius-Clapeyron). A law without one is isothermal.
    pub slope: Option<StressSlope>,
    /// For a unit of volume. Without one, that of NiTi is assumed.
    pub capacity: Option<HeatCapacity>,
}

impl Heat {
    /// The usual slope of superelastic NiTi, Pa/K. Published values run from 5 to 9 MPa/K.
    pub const USUAL_SLOPE: f64 = 6.5e6;

    /// That of NiTi, J/(m³ K): 6,450 kg/m³ at 500 J/(kg K).
    pub const USUAL_CAPACITY: f64 = 3.2e6;

    /// The convection from a level wire in still air, W/(m² K).
    ///
    /// It is Churchill and Chu's correlation for a cylinder that is 15 K warmer than air at 20 °C.
    pub fn still_air(diameter: f64) -> f64 {
        const AIR_CONDUCTIVITY: f64 = 0.0257;
        let nusselt = (0.6 + 0.347 * (diameter / 1e-3).sqrt()).powi(2);
        nusselt * AIR_CONDUCTIVITY / diameter
    }

    /// The slope between plateaus that were measured at these temperatures (K) and stresses (Pa), by least squares.
    ///
    /// There is none if the temperatures span under 10 K, or the slope is not that of a shape-memory alloy.
    pub(crate) fn slope_through(plateaus: &[[f64; 2]]) -> Option<f64> {
        const MIN_SPAN: f64 = 10.0;
        const PLAUSIBLE_SLOPES: RangeInclusive<f64> = 1e6..=30e6;
        let is_spread = plateaus.iter().any(|a| plateaus.iter().any(|b| a[0] - b[0] >= MIN_SPAN));
        let mean = plateaus.iter().map(|[kelvin, _]| kelvin).sum::<f64>() / plateaus.len() as f64;
        let moment = |column: usize| plateaus.iter().map(|point| (point[0] - mean) * point[column]).sum::<f64>();
        Some(moment(1) / moment(0)).filter(|slope| is_spread && PLAUSIBLE_SLOPES.contains(slope))
    }

    pub(super) fn capacity(self) -> f64 {
        self.capacity.map_or(Self::USUAL_CAPACITY, |capacity| capacity.0)
    }

    pub(super) fn check(self) -> Checked {
        let cause = "must be from 0 to 1000 MPa/K; about 6 MPa/K is usual";
        check::require((0.0..=1e9).contains(&self.slope.unwrap_or_default().0), "stress_temperature_slope", cause)?;
        let cause = "must be from 0.1 to 10000 MJ/(m^3*K); about 3.2 MJ/(m^3*K) is usual";
        check::require((1e5..=1e10).contains(&self.capacity()), "heat_capacity", cause)?;
        let cause = "has no effect without a `stress_temperature_slope`";
        check::require(self.capacity.is_none() || self.slope.is_some(), "heat_capacity", cause)
    }
}

/// Implements [`Material::heat`](super::Material::heat) with its setter, and `density`, for a law that has those keys as fields.
macro_rules! heat_keys {
    () => {
        fn heat(&self) -> super::Heat {
            super::Heat { slope: self.stress_temperature_slope, capacity: self.heat_capacity }
        }

        fn density(&self) -> Option<Density> {
            self.density
        }

        fn set_heat(&mut self, heat: super::Heat) {
            (self.stress_temperature_slope, self.heat_capacity) = (heat.slope, heat.capacity);
        }
    };
}
pub(super) use heat_keys;

/// Where and how a wire is used, in SI. What is left open is as it was in the wire's tests.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exposure {
    /// The strain rate that is held for what heat does not explain. By default the fastest tested.
    pub rate: Option<f64>,
    /// Of the air. By default the tested one nearest to 20 °C.
    pub temperature: Option<f64>,
    /// Of one wire. By default the specimen's, or else 1 mm.
    pub diameter: Option<f64>,
    /// W/(m² K). By default that which was fitted to the tests, or else that of still air.
    pub convection: Option<f64>,
    /// Whether a wire whose law has a slope heats itself. If not, it stays at the air's temperature.
    pub self_heating: bool,
}

impl Default for Exposure {
    fn default() -> Self {
        Self { rate: None, temperature: None, diameter: None, convection: None, self_heating: true }
    }
}

/// Something about a wire's heat that neither its tests nor its user gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the messages say what each is")]
pub enum Assumption {
    #[error("the usual slope of NiTi")]
    StressTemperatureSlope,
    #[error("the heat capacity of NiTi")]
    HeatCapacity,
    #[error("still air")]
    Convection,
    #[error("a diameter of 1 mm")]
    Diameter,
    #[error("tests at 20 C")]
    TestTemperature,
    #[error("tests too slow to warm the wire (if they passed 1e-4 /s, calibrate again from files with times)")]
    IsothermalTests,
}

/// The constants of heat behind a result.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HeatSummary {
    /// The law's slope.
    pub stress_temperature_slope_pa_k: f64,
    /// Whether the wire heats itself. If not, the next two have no effect.
    pub self_heating: bool,
    /// For a unit of volume.
    pub heat_capacity_j_m3_k: f64,
    /// From the wire to the air.
    pub convection_w_m2_k: f64,
    /// What was neither fitted nor given.
    pub assumed: Vec<Assumption>,
}

impl fmt::Display for HeatSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "The plateaus rise by {:.2} MPa/K", self.stress_temperature_slope_pa_k / 1e6)?;
        let (capacity, convection) = (self.heat_capacity_j_m3_k / 1e6, self.convection_w_m2_k);
        match self.self_heating {
            true => {
                write!(f, ", and the wire heats itself, with {capacity:.2} MJ/(m^3 K) and {convection:.0} W/(m^2 K).")?
            }
            false => write!(f, ", and the wire stays at the air's temperature.")?,
        }
        let assumed: Vec<_> = self.assumed.iter().map(Assumption::to_string).collect();
        if assumed.is_empty() { Ok(()) } else { write!(f, " Assumed: {}.", assumed.join("; ")) }
    }
}
