//! Quantities: strings with units outside, SI numbers inside.
//!
//! ```
//! use sma_cosim::units::{Length, Stress};
//!
//! assert_eq!("2 in".parse(), Ok(Length(0.0508)));
//! assert_eq!("425N/mm²".parse::<Stress>().unwrap().0.round(), 425e6);
//! assert!("425".parse::<Stress>().is_err());
//! ```

mod symbols;
mod unit;

use std::fmt;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[cfg(feature = "tool")]
pub(crate) use symbols::INCH;
pub use unit::{Dimension, Unit, UnitName};

/// Standard gravity, m/s².
pub const GRAVITY: f64 = 9.806_65;

/// 0 °C in kelvin.
pub const ZERO_CELSIUS: f64 = 273.15;

/// Text that is not the quantity or the unit wanted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum UnitError {
    #[error("`{text}` {fault}: write {}, such as \"{example}\"", wanted.kind())]
    Quantity { text: String, fault: Fault, wanted: Dimension, example: &'static str },
    #[error("`{0}` is not a known unit")]
    UnknownUnit(String),
    #[error("`{unit}` is not the unit of {}", wanted.kind())]
    NotAUnitOf { unit: String, wanted: Dimension },
}

/// What is wrong with a quantity.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum Fault {
    #[error("does not start with a finite number")]
    NoNumber,
    #[error("has a comma, but numbers take a decimal point and no thousands separator")]
    Comma,
    #[error("has no unit")]
    NoUnit,
    #[error("has the unknown unit `{0}`")]
    UnknownUnit(String),
    #[error("is {}", .0.kind())]
    Dimension(Dimension),
}

/// `value` rounded to so many significant `digits`.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The number that `text` starts with, and the rest.
pub(crate) fn split_number(text: &str) -> Option<(f64, &str)> {
    let length = text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(text.len());
    // The last one or two characters may belong to the unit, as the `e` of `2em` would.
    let parsed = |end: usize| Some((text[..end].parse().ok()?, text[end..].trim()));
    (length.saturating_sub(2)..=length).rev().find_map(parsed).filter(|(number, _)| f64::is_finite(*number))
}

fn in_si(text: &str, wanted: Dimension) -> Result<f64, Fault> {
    let text = text.trim().replace('−', "-");
    let (number, spelling) = split_number(&text).ok_or(Fault::NoNumber)?;
    let Some(unit) = Unit::of(spelling, wanted) else {
        return Err(match Unit::parse(spelling) {
            _ if spelling.starts_with(',') => Fault::Comma,
            _ if spelling.is_empty() => Fault::NoUnit,
            Some(other) => Fault::Dimension(other.dimension),
            None => Fault::UnknownUnit(spelling.into()),
        });
    };
    Some(unit.to_si(number)).filter(|value| value.is_finite()).ok_or(Fault::NoNumber)
}

/// Reads one kind of quantity.
struct Reader {
    wanted: Dimension,
    example: &'static str,
}

impl Reader {
    fn read(&self, text: &str) -> Result<f64, UnitError> {
        let Self { wanted, example } = *self;
        in_si(text, wanted).map_err(|fault| UnitError::Quantity { text: text.into(), fault, wanted, example })
    }
}

impl Visitor<'_> for Reader {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, such as \"{}\"", self.wanted.kind(), self.example)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        self.read(text).map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<f64, E> {
        self.visit_str(&format!("{number:?}"))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<f64, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<f64, E> {
        self.visit_str(&number.to_string())
    }
}

/// Writes the shortest number that reads back exactly.
fn write_si(f: &mut fmt::Formatter<'_>, number: f64, unit: &str) -> fmt::Result {
    let space = if unit.is_empty() { "" } else { " " };
    if number == 0.0 || (1e-5..1e7).contains(&number.abs()) {
        write!(f, "{number}{space}{unit}")
    } else {
        write!(f, "{number:e}{space}{unit}")
    }
}

macro_rules! quantities {
    ($($name:ident, $dimension:ident, $si:literal, $example:literal;)*) => {$(
        #[doc = concat!("A quantity such as `", $example, "`, in SI.")]
        #[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
        pub struct $name(pub f64);

        impl $name {
            const READER: Reader = Reader { wanted: Dimension::$dimension, example: $example };
        }

        impl FromStr for $name {
            type Err = UnitError;

            fn from_str(text: &str) -> Result<Self, UnitError> {
                Self::READER.read(text).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_si(f, self.0, $si)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(Self::READER).map(Self)
            }
        }
    )*};
}

quantities! {
    Length, LENGTH, "m", "1.5 mm";
    Area, AREA, "m^2", "28 mm^2";
    Volume, VOLUME, "m^3", "58 mm^3";
    SecondMoment, SECOND_MOMENT, "m^4", "290 mm^4";
    Time, TIME, "s", "0.02 s";
    Mass, MASS, "kg", "6 kg";
    Density, DENSITY, "kg/m^3", "7850 kg/m^3";
    Force, FORCE, "N", "2.5 kN";
    Moment, MOMENT, "N*m", "20 kN*m";
    Stiffness, STIFFNESS, "N/m", "40 kN/m";
    Stress, STRESS, "Pa", "425 MPa";
    StressSlope, STRESS_SLOPE, "Pa/K", "6.5 MPa/K";
    HeatCapacity, STRESS_SLOPE, "J/(m^3*K)", "3.2 MJ/(m^3*K)";
    Convection, CONVECTION, "W/(m^2*K)", "25 W/(m^2*K)";
    Acceleration, ACCELERATION, "m/s^2", "0.2 g";
    Temperature, TEMPERATURE, "K", "20 C";
    Rate, RATE, "/s", "0.1 %/s";
    Ratio, NONE, "", "2 %";
}
