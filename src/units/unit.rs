//! A unit, read from its symbols: `kN/m`, `N/mm²`, `kip*in`, `cm/sec/sec`, `m.s-2`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::symbols::{self, CELSIUS, FAHRENHEIT};
use super::{UnitError, ZERO_CELSIUS};

/// The powers of the kilogram, metre, second and kelvin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dimension(pub [i32; 4]);

macro_rules! dimensions {
    ($($name:ident, $powers:expr, $kind:literal;)*) => {
        impl Dimension {
            $(#[doc = concat!("That of ", $kind, ".")] pub const $name: Self = Self($powers);)*

            /// What has this dimension, such as `a length`.
            pub fn kind(self) -> &'static str {
                match self {
                    $(Self::$name => $kind,)*
                    _ => "another kind of quantity",
                }
            }
        }
    };
}

dimensions! {
    NONE, [0, 0, 0, 0], "a ratio";
    LENGTH, [0, 1, 0, 0], "a length";
    AREA, [0, 2, 0, 0], "an area";
    VOLUME, [0, 3, 0, 0], "a volume or a section modulus";
    SECOND_MOMENT, [0, 4, 0, 0], "a second moment of area";
    TIME, [0, 0, 1, 0], "a time";
    RATE, [0, 0, -1, 0], "a rate";
    VELOCITY, [0, 1, -1, 0], "a velocity";
    ACCELERATION, [0, 1, -2, 0], "an acceleration";
    MASS, [1, 0, 0, 0], "a mass";
    DENSITY, [1, -3, 0, 0], "a density";
    FORCE, [1, 1, -2, 0], "a force";
    MOMENT, [1, 2, -2, 0], "a moment";
    STIFFNESS, [1, 0, -2, 0], "a stiffness";
    STRESS, [1, -1, -2, 0], "a stress";
    STRESS_SLOPE, [1, -1, -2, -1], "a stress per degree";
    POWER, [1, 2, -3, 0], "a power";
    CONVECTION, [1, 0, -3, -1], "a heat transfer coefficient";
    TEMPERATURE, [0, 0, 0, 1], "a temperature";
}

/// A number `x` in this unit is `x * factor + offset` in SI.
///
/// ```
/// use sma_cosim::units::{Dimension, Unit};
///
/// assert_eq!(Unit::of("kN/mm", Dimension::STIFFNESS).unwrap().to_si(2.0), 2e6);
/// assert_eq!(Unit::of("kN", Dimension::LENGTH), None);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Unit {
    /// What it measures.
    pub dimension: Dimension,
    /// Its size in SI.
    pub factor: f64,
    /// Its zero in SI, which only temperatures have.
    pub offset: f64,
}

impl Unit {
    /// The unit of a plain number.
    pub const ONE: Self = Self { dimension: Dimension::NONE, factor: 1.0, offset: 0.0 };

    /// The unit that `text` spells, if it has the dimension `wanted`.
    pub fn of(text: &str, wanted: Dimension) -> Option<Self> {
        Self::readings(text).find(|unit| unit.dimension == wanted)
    }

    /// The unit that `text` spells, with `g` as an acceleration and `lb` as a force.
    pub fn parse(text: &str) -> Option<Self> {
        Self::readings(text).next()
    }

    /// Converts a number in this unit.
    pub fn to_si(self, number: f64) -> f64 {
        number * self.factor + self.offset
    }

    /// What `text` may mean: with the first meaning of each symbol, and then with the second.
    fn readings(text: &str) -> impl Iterator<Item = Self> {
        let mut text = Cow::from(text.trim());
        if text.contains([' ', '*']) {
            text = text.replace("**", "^").replace("° ", "°").replace("deg ", "deg").replace(" per ", "/").into();
        }
        (0..2).map_while(move |meaning| Self::read(&text, meaning))
    }

    /// Reads with the first or the second meaning of the symbols that have two.
    fn read(text: &str, meaning: usize) -> Option<Self> {
        if text == "-" {
            return Some(Self::ONE);
        }
        let mut unit = Self::ONE;
        for (index, group) in text.split('/').enumerate() {
            let group = group.trim().trim_start_matches('(').trim_end_matches([')', '.']);
            if group.is_empty() && index > 0 {
                return None;
            }
            for term in terms(group) {
                let (symbol, power) = split_power(term).filter(|_| term != "1" || group == "1")?;
                let meanings = symbols::meanings(symbol);
                let &(dimension, size) = meanings.get(meaning).or(meanings.first())?;
                let power = if index == 0 { power } else { -power };
                unit.factor = if power < 0 { unit.factor / size.powi(-power) } else { unit.factor * size.powi(power) };
                unit.dimension.0 = std::array::from_fn(|i| unit.dimension.0[i] + power * dimension.0[i]);
            }
        }
        // A lone degree is a point on its scale. Within `MPa/°C` it is a difference.
        let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(text.trim_end_matches('.')));
        if is(CELSIUS) {
            unit.offset = ZERO_CELSIUS;
        } else if is(FAHRENHEIT) {
            unit.offset = ZERO_CELSIUS - 32.0 * unit.factor;
        }
        unit.factor.is_normal().then_some(unit)
    }
}

/// The factors of a product. A hyphen multiplies in `kip-ft`, and is a sign in `s-1`.
fn terms(group: &str) -> impl Iterator<Item = &str> {
    let parts = group.split(|c: char| c.is_whitespace() || "*·⋅×.".contains(c));
    parts
        .flat_map(|part| part.splitn(if part.ends_with(char::is_alphabetic) { 2 } else { 1 }, '-'))
        .filter(|term| !term.is_empty())
}

/// `mm^2`, `mm2` and `mm²` are all `mm` to the power 2.
fn split_power(term: &str) -> Option<(&str, i32)> {
    let symbol = term.trim_end_matches(|c: char| c.is_ascii_digit() || "^-⁻¹²³⁴".contains(c));
    if symbol.is_empty() || symbol.len() == term.len() {
        return Some((term, 1));
    }
    let power = &term[symbol.len()..];
    let size = match power.trim_start_matches(['^', '-', '⁻']) {
        "1" | "¹" => 1,
        "2" | "²" => 2,
        "3" | "³" => 3,
        "4" | "⁴" => 4,
        _ => return None,
    };
    Some((symbol, if power.contains(['-', '⁻']) { -size } else { size }))
}

/// The spelling of a known unit, as a user gives it in a flag or a key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnitName(String);

impl UnitName {
    /// The unit, which must have the dimension `wanted`.
    pub fn of(&self, wanted: Dimension) -> Result<Unit, UnitError> {
        Unit::of(&self.0, wanted).ok_or_else(|| UnitError::NotAUnitOf { unit: self.0.clone(), wanted })
    }
}

impl FromStr for UnitName {
    type Err = UnitError;

    fn from_str(text: &str) -> Result<Self, UnitError> {
        Unit::parse(text).map(|_| Self(text.trim().into())).ok_or_else(|| UnitError::UnknownUnit(text.into()))
    }
}

impl fmt::Display for UnitName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for UnitName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
