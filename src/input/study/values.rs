//! Values that are checked as they are read, so that a mistake is reported at its own line.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error as _, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::units::{
    Acceleration, Area, Convection, Density, Force, Length, Mass, Rate, Ratio, SecondMoment, Stiffness, Stress,
    Temperature, Time, Volume,
};

/// Sizes in SI outside this range are slips, and would overflow in a stiffness matrix.
const PLAUSIBLE: std::ops::RangeInclusive<f64> = 1e-24..=1e24;

/// A number, with or without a unit.
pub trait Si: fmt::Display {
    fn si(&self) -> f64;
}

impl Si for f64 {
    fn si(&self) -> f64 {
        *self
    }
}

macro_rules! si {
    ($($quantity:ty),*) => {$(
        impl Si for $quantity {
            fn si(&self) -> f64 {
                self.0
            }
        }
    )*};
}

si!(
    Acceleration,
    Area,
    Convection,
    Density,
    Force,
    Length,
    Mass,
    Rate,
    SecondMoment,
    Stiffness,
    Stress,
    Temperature,
    Time,
    Volume
);

/// A quantity `Q` in SI: over zero, or with `ZERO` not under it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Size<Q, const ZERO: bool>(pub f64, PhantomData<Q>);

pub type Positive<Q> = Size<Q, false>;
pub type NotNegative<Q> = Size<Q, true>;

impl<'de, Q: Deserialize<'de> + Si, const ZERO: bool> Deserialize<'de> for Size<Q, ZERO> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let quantity = Q::deserialize(deserializer)?;
        let cause = match quantity.si() {
            value if PLAUSIBLE.contains(&value) || (ZERO && value == 0.0) => return Ok(Self(value, PhantomData)),
            value if value > 0.0 => "is too large or too small to be meant",
            _ if ZERO => "must be zero or more",
            _ => "must be more than zero",
        };
        Err(D::Error::custom(format_args!("{quantity} {cause}")))
    }
}

/// The sizes, in SI.
pub fn si<Q, const ZERO: bool>(sizes: &[Size<Q, ZERO>]) -> Vec<f64> {
    sizes.iter().map(|size| size.0).collect()
}

/// A fraction from zero up to one, written as `0.02` or as `"2 %"`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Share(pub f64);

impl<'de> Deserialize<'de> for Share {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Ratio(share) = Ratio::deserialize(deserializer)?;
        match (0.0..1.0).contains(&share) {
            true => Ok(Self(share)),
            false => Err(D::Error::custom(format_args!(
                "{share} must be from 0 up to 1; write two per cent as 0.02 or \"2 %\""
            ))),
        }
    }
}

/// One string or table, or a list of them.
#[derive(Debug, Clone)]
pub enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

impl<T> OneOrList<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::List(items) => items,
        }
    }
}

// An untagged enum would lose both the place and the cause of a mistake inside.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Either(PhantomData))
    }
}

struct Either<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
    type Value = OneOrList<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string (with its unit, for a quantity), a table, or a list of them")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self::Value, E> {
        T::deserialize(text.into_deserializer()).map(OneOrList::One)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(OneOrList::One)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(OneOrList::List)
    }
}
