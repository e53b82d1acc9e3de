//! `[wires]`, apart from its model.

use std::num::NonZeroU32;

use itertools::{Itertools, chain};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::values::{NotNegative, OneOrList, Positive, Share, si};
use crate::InputError;
use crate::analysis::{Brace, Link, NamedModel, Wires};
use crate::fmu::Mapping;
use crate::input::Document;
use crate::units::{Convection, Length, Rate, Stiffness, Stress, Temperature};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WiresTable {
    pub model: Option<IgnoredAny>,
    pub variables: Mapping,
    positions: Vec<usize>,
    braces: Vec<BraceTable>,
    pub between: Vec<[String; 2]>,
    diameter: Option<Positive<Length>>,
    count: Option<NonZeroU32>,
    length: Option<Positive<Length>>,
    link: Option<IgnoredAny>,
    prestrain: Share,
    slack: NotNegative<Length>,
    rate: Option<Positive<Rate>>,
    temperature: Option<OneOrList<Positive<Temperature>>>,
    convection: Option<Positive<Convection>>,
    self_heating: Option<bool>,
    strain_limit: Option<Share>,
    rupture_strain: Option<Share>,
    exact_chord: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BraceTable {
    position: usize,
    count: Option<u32>,
    length: Option<Positive<Length>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LinkTable {
    stiffness: Option<Positive<Stiffness>>,
    modulus: Option<Positive<Stress>>,
    area_ratio: Option<Positive<f64>>,
}

fn read_link(document: &Document) -> Result<Link, InputError> {
    const KEY: &str = "wires.link";
    let forms = r#"must be "rigid", { stiffness = "300 kN/mm" } or { modulus = "200 GPa", area_ratio = 4 }"#;
    match document.get(KEY)? {
        toml::Value::String(word) if word.eq_ignore_ascii_case("rigid") => Ok(Link::Rigid),
        toml::Value::Table(_) => match document.get(KEY)? {
            LinkTable { stiffness: Some(stiffness), modulus: None, area_ratio: None } => {
                Ok(Link::Stiffness(stiffness.0))
            }
            LinkTable { stiffness: None, modulus, area_ratio } => Ok(Link::Bar {
                modulus: modulus.map_or(Link::MODULUS, |modulus| modulus.0),
                area_ratio: area_ratio.map_or(Link::AREA_RATIO, |ratio| ratio.0),
            }),
            _ => Err(document.error(KEY, forms)),
        },
        _ => Err(document.error(KEY, forms)),
    }
}

impl WiresTable {
    /// The positions that are named, in a structure that has `count` with those of `between`.
    pub fn positions(&self, count: usize) -> Vec<usize> {
        let sized = self.braces.iter().map(|brace| brace.position);
        let between = (count + 1 - self.between.len()..=count).filter(|position| !sized.clone().contains(position));
        let listed = self.positions.iter().copied().filter(|&position| !self.leaves_empty(position));
        chain!(listed, sized.clone(), between).collect()
    }

    /// Whether `position` is given a brace of no wires.
    pub fn leaves_empty(&self, position: usize) -> bool {
        self.braces.iter().any(|brace| brace.position == position && brace.count == Some(0))
    }

    /// The brace in `position`: with its own size, where it has one.
    pub fn brace(&self, position: usize, wires: &Wires) -> Brace {
        let (own, default) = (self.braces.iter().find(|brace| brace.position == position), wires.brace(position));
        Brace {
            count: own.and_then(|own| own.count).map_or(default.count, f64::from),
            length: own.and_then(|own| own.length).map(|length| length.0).or(default.length),
            ..default
        }
    }

    /// The key of the table that sizes the brace in `position`, or else this key of `[wires]`.
    pub fn key_of(&self, position: usize, otherwise: &str) -> String {
        let own = self.braces.iter().rposition(|brace| brace.position == position);
        own.map_or(format!("wires.{otherwise}"), |index| format!("wires.braces.{index}"))
    }

    /// The diameter is by default that of the tested specimen.
    pub fn wires(&self, document: &Document, models: Vec<NamedModel>) -> Result<Wires, InputError> {
        let temperatures = self.temperature.as_ref().map(|given| si(given.as_slice()));
        if temperatures.as_ref().is_some_and(Vec::is_empty) {
            return Err(document.error("wires.temperature", "needs at least one temperature"));
        }
        let tested = models.iter().find_map(|named| named.model.model()?.specimen.diameter).map(|diameter| diameter.0);
        let missing = || document.error("wires.diameter", "is needed, since the model does not give one");
        let plain = Wires::of_models(models, self.diameter.map(|diameter| diameter.0).or(tested).ok_or_else(missing)?);
        let wires = Wires {
            count: self.count.map_or(1.0, |count| count.get().into()),
            length: self.length.map(|length| length.0),
            link: self.link.map_or(Ok(plain.link), |_| read_link(document))?,
            prestrain: self.prestrain.0,
            slack: self.slack.0,
            rate: self.rate.map(|rate| rate.0),
            temperatures: temperatures.unwrap_or_default(),
            convection: self.convection.map(|convection| convection.0),
            self_heating: self.self_heating.unwrap_or(true),
            strain_limit: self.strain_limit.map_or(plain.strain_limit, |limit| limit.0),
            rupture_strain: self.rupture_strain.map(|strain| strain.0),
            exact_chord: self.exact_chord,
            ..plain
        };
        wires.check().map_err(|error| document.invalid(error))?;
        Ok(wires)
    }
}
