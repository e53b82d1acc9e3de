//! The wires of a study: their law, and how they are fitted in a brace.

use std::sync::Arc;

use crate::Result;
use crate::fmu::WireFmu;
use crate::law::{Kernel, Model, Wire};
use crate::solver::{self, Installed};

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
}

impl From<Model> for WireModel {
    fn from(model: Model) -> Self {
        Self::Native(Arc::new(model))
    }
}

/// The rest of a brace, which is in series with its wires.
#[derive(Debug, Clone, Copy, PartialEq)]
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

/// What is fitted in each chosen position, in SI.
#[derive(Clone)]
pub struct Wires {
    /// The law.
    pub model: WireModel,
    /// Of one wire.
    pub diameter: f64,
    /// How many lie side by side.
    pub count: f64,
    /// The working length, where it is shorter than the brace.
    pub length: Option<f64>,
    /// The rest of the brace.
    pub link: Link,
    /// The strain before the structure gives way to the wires.
    pub prestrain: f64,
    /// The elongation that a brace takes up before its wires feel any.
    pub slack: f64,
    /// The strain rate that the law holds through a run. By default the fastest tested.
    pub rate: Option<f64>,
    /// By default that of the calibration.
    pub temperature: Option<f64>,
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
        let model = model.into();
        Self {
            strain_limit: model.model().map_or(Model::MAX_STRAIN_LIMIT, Model::strain_limit),
            model,
            diameter,
            count: 1.0,
            length: None,
            link: Link::default(),
            prestrain: 0.0,
            slack: 0.0,
            rate: None,
            temperature: None,
            rupture_strain: None,
            exact_chord: false,
        }
    }

    /// `bundles` times `count` wires in a brace whose length is `chord`.
    pub(crate) fn install(&self, position: usize, chord: f64, bundles: usize) -> Installed {
        let length = self.length.unwrap_or(chord);
        let (count, prestrain) = (self.count * bundles as f64, self.prestrain - self.slack / length);
        let wire = Wire { diameter: self.diameter, length, count, prestrain };
        let rupture_strain = self.rupture_strain.unwrap_or(f64::INFINITY);
        Installed { position, chord, link_flexibility: self.link.flexibility(&wire, chord), rupture_strain, wire }
    }

    /// The law made ready, once for all wires.
    pub(super) fn linker(&self) -> Linker<'_> {
        match &self.model {
            WireModel::Native(model) => {
                Linker::Native(Arc::new(model.law.kernel(model.conditions(self.rate, self.temperature))))
            }
            WireModel::Fmu(fmu) => Linker::Fmu(fmu, self),
        }
    }
}

/// Makes a new spring for each wire.
pub(super) enum Linker<'a> {
    Native(Arc<Kernel>),
    Fmu(&'a WireFmu, &'a Wires),
}

impl Linker<'_> {
    pub fn link(&self, wire: &Wire) -> Result<solver::Link> {
        Ok(match self {
            Self::Native(kernel) => solver::Link::Native(kernel.clone()),
            Self::Fmu(fmu, wires) => solver::Link::Foreign {
                spring: Box::new(fmu.instantiate(wire, wires.rate, wires.temperature)?),
                rolls_back: fmu.rolls_back(),
            },
        })
    }
}
