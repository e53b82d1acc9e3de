//! The flag-shaped loop, as one hysteron.

use serde::{Deserialize, Serialize};

use super::hysteron::{Hysterons, Term};
use crate::units::Stress;

/// A flag-shaped loop from data-sheet figures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    /// The slope up to the plateau.
    pub modulus: Stress,
    /// The slope of both plateaus.
    pub plateau_modulus: Stress,
    /// Where the upper plateau starts.
    pub activation_stress: Stress,
    /// The loop's height as a share of the activation stress.
    pub beta: f64,
}

impl Flag {
    pub(super) fn hysterons(&self) -> Hysterons {
        let activation = self.activation_stress.0 / self.modulus.0;
        let (onset, width) = ((1.0 - self.beta) * activation, self.beta * activation);
        let modulus = self.modulus.0 - self.plateau_modulus.0;
        Hysterons {
            backbone: vec![
                Term { onset: 0.0, width: f64::INFINITY, modulus: self.plateau_modulus.0 },
                Term { onset: 0.0, width: onset, modulus },
            ],
            loops: vec![Term { onset, width, modulus }],
        }
    }
}
