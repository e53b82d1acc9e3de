//! What an exported FMU computes. The library is the same in all of them, and reads this from the resources.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Drive;
use crate::law::{Exposure, Model, Wire};
use crate::solver::{Installed, Plant};

/// The name of the resource file.
pub(super) const FILE: &str = "content.toml";

/// The version of that file, and of the variable tables and serialised states that go with it.
pub(super) const FORMAT: u32 = 1;

/// What an exported FMU computes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Content {
    Wire { drive: Drive, model: Box<Model>, fitting: Option<Fitting> },
    Structure(Box<Structure>),
    Ground(GroundMotion),
}

/// The start values of the wires in one brace of a system. Not every importer reads those that a system gives.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fitting {
    pub wire: Wire,
    pub exposure: Exposure,
    /// Their elongation at rest. It holds through the first step, in which the structure has not answered yet.
    pub at_rest: f64,
    /// The strain past which they carry nothing more.
    pub rupture_strain: f64,
}

/// A record, as it goes into an FMU.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroundMotion {
    /// What results call it.
    pub name: String,
    /// How long it is run for, s.
    pub duration: f64,
    /// One for each axis of the structure.
    pub axes: Vec<Samples>,
}

/// The ground's acceleration along one axis, at even steps from time zero.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// Such as `X`.
    pub axis: String,
    /// s.
    pub step: f64,
    /// m/s², scaled. It is linear between samples, and zero past the last.
    pub acceleration: Vec<f64>,
}

/// A braced structure, as it goes into an FMU.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Structure {
    /// The longest step that it takes, s. An importer's longer one is divided.
    pub step: f64,
    /// Absent for a bare structure.
    pub wires: Option<Bracing>,
    /// Its braces.
    #[serde(default)]
    pub braces: Vec<Installed>,
    /// With these, even if there are none, it also takes forces on its floors and the temperature of the air.
    pub ports: Option<Vec<Port>>,
    /// Its modes.
    pub plant: Plant,
}

/// A brace position whose force is an input.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Port {
    /// Its place, and any link in series with the device outside.
    pub brace: Installed,
    /// In a system: the tension at no elongation, and the stiffness, under which the structure is at rest. They hold
    /// through the first step, in which no wire has answered yet.
    pub at_rest: Option<[f64; 2]>,
}

impl Port {
    /// The one in this `position`, which is the plant's `port`, and whose length is `chord`.
    pub fn open(position: usize, port: usize, chord: f64) -> Self {
        // The wire only sets the smallest force that the solver troubles to balance.
        let wire = Wire { diameter: Model::USUAL_DIAMETER, length: chord, count: 1.0, prestrain: 0.0 };
        let brace = Installed { position, port, chord, link_flexibility: 0.0, rupture_strain: f64::INFINITY, wire };
        Self { brace, at_rest: None }
    }
}

/// The law of a structure's wires.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bracing {
    /// Their rate, air and cooling.
    #[serde(default)]
    pub exposure: Exposure,
    /// The strain past which the FMU logs a warning.
    pub strain_limit: f64,
    /// The law.
    pub model: Model,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    content: T,
}

/// A resource file that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ContentError {
    /// It is damaged.
    #[error("resources/{FILE} cannot be read: {}", .0.message())]
    Syntax(#[from] toml::de::Error),
    /// Another release wrote it.
    #[error("resources/{FILE} has format {0}, and this release reads format {FORMAT}")]
    Format(u32),
}

impl Content {
    pub fn from_text(text: &str) -> Result<Self, ContentError> {
        let stored: Stored<Self> = toml::from_str(text)?;
        if stored.format == FORMAT { Ok(stored.content) } else { Err(ContentError::Format(stored.format)) }
    }

    pub fn to_text(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(&Stored { format: FORMAT, content: self })
    }
}

/// A hash of a resource file. It ties a description and a serialised state to the model they were made for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity(pub [u8; 16]);

impl Identity {
    pub fn of(bytes: &[u8]) -> Self {
        let digest = Sha256::digest(bytes);
        Self(std::array::from_fn(|index| digest[index]))
    }

    pub fn guid(self) -> String {
        let hex = format!("{:032x}", u128::from_be_bytes(self.0));
        format!("{{{}-{}-{}-{}-{}}}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])
    }
}
