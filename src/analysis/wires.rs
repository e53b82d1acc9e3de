//! The wires of a study: their law, and how they are fitted in a brace.

use std::sync::Arc;

use serde::Serialize;

use super::Brace;
use crate::InvalidValue;
use crate::fmu::WireFmu;
use crate::law::{Exposure, Law, Model, Wire};
use crate::solver::Installed;

/// Where a wire's force comes from.
#[derive(Clone)]
pub enum WireModel {
    /// A law of this crate.
    Native(Arc<Model>),
    /// Any FMI 2.0 co-simulation FMU.
    Fmu(Arc<WireFmu>),
}

impl WireModel {
    /// The law, unless it is inside someone else's FMU.
    pub fn model(&self) -> Option<&Model> {
        match self {
            Self::Native(model) => Some(model),
            Self::Fmu(fmu) => fmu.model(),
        }
    }

    /// Whether a step can be tried again, and so be iterated to equilibrium.
    pub fn rolls_back(&self) -> bool {
        !matches!(self, Self::Fmu(fmu) if !fmu.rolls_back())
    }

    /// The one step that an FMU is to take, if it has one of its own, or else takes a constant one and that is `given`.
    pub(super) fn fixed_step(&self, given: Option<f64>) -> Option<f64> {
        let Self::Fmu(fmu) = self else { return None };
        fmu.fixed_step().or(given.filter(|_| !fmu.takes_any_step()))
    }
}

impl From<Model> for WireModel {
    fn from(model: Model) -> Self {
        Self::Native(Arc::new(model))
    }
}

/// One of the wires' models.
#[derive(Clone)]
pub struct NamedModel {
    /// What results call it, where there are several.
    pub name: String,
    /// The law.
    pub model: WireModel,
}

/// The rest of a brace, which is in series with its wires.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Link {
    /// It does not stretch.
    Rigid,
    /// A spring of this stiffness, N/m.
    Stiffness(f64),
    /// A bar that fills the length which the wires leave.
    Bar {
        /// Young's modulus, Pa.
        modulus: f64,
        /// Its area over that of the wires.
        area_ratio: f64,
    },
}

impl Link {
    /// The default bar's modulus, which is steel's.
    pub const MODULUS: f64 = 200e9;

    /// The default bar's area over the wires'. Mild steel then stays elastic up to 940 MPa in the wire.
    pub const AREA_RATIO: f64 = 4.0;

    /// Its elongation for a unit of tension, beside `wire` in a brace whose length is `chord`.
    fn flexibility(self, wire: &Wire, chord: f64) -> f64 {
        match self {
            Self::Rigid => 0.0,
            Self::Stiffness(stiffness) => stiffness.recip(),
            Self::Bar { modulus, area_ratio } => (chord - wire.length).max(0.0) / (modulus * area_ratio * wire.area()),
        }
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::Bar { modulus: Self::MODULUS, area_ratio: Self::AREA_RATIO }
    }
}

/// What all braces have in common, in SI.
#[derive(Clone, Serialize)]
pub struct Wires {
    /// The law, or several that every limit must hold for.
    #[serde(skip)]
    pub models: Vec<NamedModel>,
    /// Of one wire.
    pub diameter: f64,
    /// How many lie side by side in a brace of the default size.
    pub count: f64,
    /// Their working length there, where it is shorter than the brace.
    pub length: Option<f64>,
    /// The rest of the brace.
    pub link: Link,
    /// The strain before the structure gives way to the wires.
    pub prestrain: f64,
    /// The elongation that a brace takes up before its wires feel any.
    pub slack: f64,
    /// The strain rate that the law holds through a run, for what heat does not explain. By default the fastest tested.
    pub rate: Option<f64>,
    /// Those of the air, at each of which every limit must hold. With none, it is that of the calibration.
    pub temperatures: Vec<f64>,
    /// From the wires to the air. By default that of still air.
    pub convection: Option<f64>,
    /// Whether wires whose law has a slope heat themselves.
    pub self_heating: bool,
    /// Whether a law as published is shaken, though it is not safe.
    pub as_published: bool,
    /// A run that passes this strain has failed.
    pub strain_limit: f64,
    /// The strain at which a wire breaks and carries nothing more.
    pub rupture_strain: Option<f64>,
    /// Whether strain and direction follow the displaced chord.
    pub exact_chord: bool,
}

impl Wires {
    /// One wire of this diameter, as long as its brace and just taut, with its model's strain limit.
    pub fn new(model: impl Into<WireModel>, diameter: f64) -> Self {
        Self::of_models(vec![NamedModel { name: String::new(), model: model.into() }], diameter)
    }

    /// The same for an envelope of `models`, with the least of their strain limits.
    pub fn of_models(models: Vec<NamedModel>, diameter: f64) -> Self {
        let limits = models.iter().filter_map(|named| named.model.model()).map(Model::strain_limit);
        Self {
            strain_limit: limits.fold(Model::MAX_STRAIN_LIMIT, f64::min),
            models,
            diameter,
            count: 1.0,
            length: None,
            link: Link::default(),
            prestrain: 0.0,
            slack: 0.0,
            rate: None,
            temperatures: Vec::new(),
            convection: None,
            self_heating: true,
            as_published: false,
            rupture_strain: None,
            exact_chord: false,
        }
    }

    /// Checks that they describe wires that can be fitted.
    pub fn check(&self) -> Result<(), InvalidValue> {
        let link = match self.link {
            Link::Rigid => [None; 2],
            Link::Stiffness(stiffness) => [Some(stiffness), None],
            Link::Bar { modulus, area_ratio } => [Some(modulus), Some(area_ratio)],
        };
        let sizes = [
            (Some(self.diameter), "wires.diameter"),
            (Some(self.count), "wires.count"),
            (self.length, "wires.length"),
            (link[0], "wires.link"),
            (link[1], "wires.link"),
            (self.rate, "wires.rate"),
            (self.convection, "wires.convection"),
            (Some(self.strain_limit), "wires.strain_limit"),
            (self.rupture_strain, "wires.rupture_strain"),
        ];
        for (size, key) in sizes {
            size.map_or(Ok(()), |size| InvalidValue::unless_positive(size, key))?;
        }
        self.temperatures.iter().try_for_each(|&kelvin| InvalidValue::unless_positive(kelvin, "wires.temperature"))?;
        InvalidValue::unless(!self.models.is_empty(), "wires.model", "needs at least one model")?;
        let limit = self.rupture_strain.unwrap_or(1.0).min(self.strain_limit);
        let cause = format_args!("must be from zero up to the wire's strain limit, {limit}, and is {}", self.prestrain);
        InvalidValue::unless((0.0..limit).contains(&self.prestrain), "wires.prestrain", cause)?;
        InvalidValue::unless(self.slack >= 0.0 && self.slack.is_finite(), "wires.slack", "must be zero or more")?;
        let cause = "cannot go with `prestrain`: a wire is either slack or taut";
        InvalidValue::unless(self.prestrain == 0.0 || self.slack == 0.0, "wires.slack", cause)
    }

    /// The mass of a metre of one wire, by the first model's density.
    pub fn mass_per_metre(&self) -> f64 {
        let law = self.models.first().and_then(|named| named.model.model());
        let one = Wire { diameter: self.diameter, length: 1.0, count: 1.0, prestrain: 0.0 };
        law.map_or(Law::USUAL_DENSITY, |model| model.law.density()) * one.area()
    }

    /// A brace of the default size in `position`.
    pub fn brace(&self, position: usize) -> Brace {
        Brace { position, count: self.count, length: self.length }
    }

    /// So many `copies` of `brace` side by side, on a `port` whose length is `chord`.
    pub(crate) fn install(&self, brace: &Brace, copies: usize, port: usize, chord: f64) -> Installed {
        let (length, copies) = (brace.length.unwrap_or(chord), copies as f64);
        let one = Wire {
            diameter: self.diameter,
            length,
            count: brace.count,
            prestrain: self.prestrain - self.slack / length,
        };
        Installed {
            position: brace.position,
            port,
            chord,
            link_flexibility: self.link.flexibility(&one, chord) / copies,
            rupture_strain: self.rupture_strain.unwrap_or(f64::INFINITY),
            wire: Wire { count: copies * one.count, ..one },
        }
    }

    /// Whether the steps of every model can be iterated to equilibrium.
    pub fn rolls_back(&self) -> bool {
        self.models.iter().all(|named| named.model.rolls_back())
    }

    /// Whether every model can take a longer step than the one that was found for it.
    pub fn takes_longer_steps(&self) -> bool {
        self.rolls_back() && self.models.iter().all(|named| named.model.fixed_step(None).is_none())
    }

    /// What was given of their exposure, with the first temperature.
    pub fn exposure(&self) -> Exposure {
        let Self { rate, convection, self_heating, .. } = *self;
        let (temperature, diameter) = (self.temperatures.first().copied(), Some(self.diameter));
        Exposure { rate, temperature, diameter, convection, self_heating }
    }
}
