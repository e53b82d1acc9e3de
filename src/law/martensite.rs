//! The end of transformation.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use crate::units::Stress;

/// Past `strain` the wire is all martensite, and loads and unloads along one line.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Martensite {
    /// Where the upper plateau ends.
    pub strain: f64,
    /// The slope past that strain.
    pub modulus: Stress,
}

impl Martensite {
    pub(super) fn check(&self) -> Checked {
        check::strain(self.strain, "strain")?;
        check::positive_stress(self.modulus.0, "modulus")
    }
}
