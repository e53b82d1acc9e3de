//! A frame's `column` and `beam`.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::Positive;
use crate::solver::Interaction;
use crate::structure::{Bending, Section};
use crate::units::{Area, Length, SecondMoment, Volume};

type Size = Positive<Length>;

/// A section that can exist.
#[derive(Debug, Clone, Copy)]
pub struct SectionTable(pub Section);

impl<'de> Deserialize<'de> for SectionTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrShape)
    }
}

struct NameOrShape;

impl<'de> Visitor<'de> for NameOrShape {
    type Value = SectionTable;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a rolled shape's name, or a table with a `shape`")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<SectionTable, E> {
        let unknown =
            || E::custom(format_args!("{name:?} is no rolled shape: write one such as W14x90, HEB300 or IPE400"));
        Section::rolled(name).map(SectionTable).ok_or_else(unknown)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<SectionTable, A::Error> {
        Shape::deserialize(MapAccessDeserializer::new(map))?.try_into().map_err(A::Error::custom)
    }
}

#[derive(Deserialize)]
#[serde(tag = "shape", rename_all = "lowercase", deny_unknown_fields)]
enum Shape {
    Pipe {
        diameter: Size,
        wall: Size,
    },
    Box {
        depth: Size,
        width: Size,
        wall: Size,
    },
    #[serde(alias = "I")]
    I {
        depth: Size,
        width: Size,
        flange: Size,
        web: Size,
    },
    /// Each pair is for the strong axis, then the weak.
    General {
        area: Positive<Area>,
        inertias: [Positive<SecondMoment>; 2],
        torsion: Positive<SecondMoment>,
        elastic_moduli: Option<[Positive<Volume>; 2]>,
        plastic_moduli: Option<[Positive<Volume>; 2]>,
    },
}

impl TryFrom<Shape> for SectionTable {
    type Error = &'static str;

    fn try_from(shape: Shape) -> Result<Self, Self::Error> {
        Ok(Self(match shape {
            Shape::Pipe { diameter, wall } if 2.0 * wall.0 > diameter.0 => {
                Err("the `wall` is thicker than the radius")?
            }
            Shape::Pipe { diameter, wall } => Section::pipe(diameter.0, wall.0),
            Shape::Box { depth, width, wall } if 2.0 * wall.0 > depth.0.min(width.0) => {
                Err("the `wall` is thicker than half of the depth or the width")?
            }
            Shape::Box { depth, width, wall } => Section::hollow_box(depth.0, width.0, wall.0),
            Shape::I { depth, width, flange, web } if 2.0 * flange.0 > depth.0 || web.0 > width.0 => {
                Err("the two flanges are thicker than the `depth`, or the `web` than the `width`")?
            }
            Shape::I { depth, width, flange, web } => Section::i_beam(depth.0, width.0, flange.0, web.0),
            Shape::General { area, inertias, torsion, elastic_moduli, plastic_moduli } => {
                let [strong, weak] = [0, 1].map(|axis| Bending {
                    inertia: inertias[axis].0,
                    elastic_modulus: elastic_moduli.map(|moduli| moduli[axis].0),
                    plastic_modulus: plastic_moduli.map(|moduli| moduli[axis].0),
                    interaction: Interaction::WIDE_FLANGE,
                });
                Section { area: area.0, torsion: torsion.0, strong, weak, round: false }
            }
        }))
    }
}
