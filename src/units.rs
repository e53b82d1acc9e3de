//! Quantities: strings with units outside, SI numbers inside.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Standard gravity, m/s².
pub const GRAVITY: f64 = 9.806_65;

/// 0 °C in kelvin.
pub const ZERO_CELSIUS: f64 = 273.15;

/// Text that is not a quantity of the kind wanted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a {kind}: write a number and a unit, such as \"1 {unit}\"")]
pub struct UnitError {
    text: String,
    kind: &'static str,
    unit: &'static str,
}

/// `units` lists the SI unit first.
fn parse(text: &str, kind: &'static str, units: &[(&'static str, f64)]) -> Result<f64, UnitError> {
    let in_si = |&(unit, factor): &(&str, f64)| {
        let number: f64 = text.trim().strip_suffix(unit)?.trim().parse().ok()?;
        let offset = if unit == "C" { ZERO_CELSIUS } else { 0.0 };
        number.is_finite().then_some(number * factor + offset)
    };
    units.iter().find_map(in_si).ok_or_else(|| UnitError { text: text.into(), kind, unit: units[0].0 })
}

macro_rules! quantities {
    ($($name:ident, $kind:literal, $units:expr;)*) => {$(
        #[doc = concat!("A ", $kind, ", in SI.")]
        #[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
        pub struct $name(pub f64);

        impl FromStr for $name {
            type Err = UnitError;

            fn from_str(text: &str) -> Result<Self, UnitError> {
                parse(text, $kind, &$units).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {}", self.0, $units[0].0)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

quantities! {
    Length, "length", [("m", 1.0), ("mm", 1e-3)];
    Area, "area", [("m^2", 1.0), ("mm^2", 1e-6)];
    SecondMoment, "second moment of area", [("m^4", 1.0), ("mm^4", 1e-12)];
    Time, "time", [("s", 1.0)];
    Mass, "mass", [("kg", 1.0), ("t", 1e3)];
    Density, "density", [("kg/m^3", 1.0)];
    Force, "force", [("N", 1.0), ("kN", 1e3)];
    Moment, "moment", [("N*m", 1.0), ("kN*m", 1e3)];
    Stiffness, "stiffness", [("N/m", 1.0), ("kN/m", 1e3)];
    Stress, "stress", [("Pa", 1.0), ("MPa", 1e6), ("GPa", 1e9)];
    StressSlope, "stress per degree", [("Pa/K", 1.0), ("MPa/K", 1e6)];
    Acceleration, "acceleration", [("m/s^2", 1.0), ("g", GRAVITY), ("gal", 0.01)];
    Temperature, "temperature", [("K", 1.0), ("C", 1.0)];
    Rate, "strain rate", [("/s", 1.0), ("%/s", 0.01)];
    Ratio, "ratio", [("", 1.0), ("%", 0.01)];
}
