//! What an exported FMU computes. The library is the same in all of them, and reads this from the resources.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Drive;
use crate::law::{Exposure, Model};
use crate::solver::{Installed, Plant};

/// The name of the resource file.
pub(super) const FILE: &str = "content.toml";

/// The version of that file, and of the variable tables and serialised states that go with it.
pub(super) const FORMAT: u32 = 1;

/// What an exported FMU computes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Content {
    Wire { drive: Drive, model: Box<Model> },
    Structure(Box<Structure>),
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
    /// Its modes.
    pub plant: Plant,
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
