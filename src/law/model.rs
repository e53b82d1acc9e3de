//! A law with what is known of its origin: the content of a model file.

use serde::{Deserialize, Serialize};

use super::{Conditions, Law};
use crate::units::{Length, ZERO_CELSIUS};

/// The wire that was tested.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Specimen {
    /// Its diameter, where known.
    pub diameter: Option<Length>,
    /// Its gauge length, where known.
    pub length: Option<Length>,
}

/// A wire model, as stored in `wire.toml`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The version of the file format.
    pub format: u32,
    /// The wire that was tested.
    #[serde(default)]
    pub specimen: Specimen,
    /// The law and its parameters.
    pub law: Law,
}

impl Model {
    /// The format that this release writes.
    pub const FORMAT: u32 = 1;

    /// The conditions of a run: those given, and otherwise those of the calibration.
    pub fn conditions(&self, rate: Option<f64>, temperature: Option<f64>) -> Conditions {
        Conditions { rate: rate.unwrap_or(1e-3), temperature: temperature.unwrap_or(ZERO_CELSIUS + 20.0) }
    }
}

impl From<Law> for Model {
    fn from(law: Law) -> Self {
        Self { format: Self::FORMAT, specimen: Specimen::default(), law }
    }
}
