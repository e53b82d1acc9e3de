//! The 6-20-1 net as published: the next stress from the last two samples.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::{Conditions, Net, Response, State};

/// A net fed with its own output. Every step is one sample, so it holds only at the spacing of its tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lagged {
    /// The strain between the samples that it was trained on.
    pub sample_spacing: f64,
    /// From rate; stress and strain two samples back; stress and strain one sample back; and strain now.
    pub net: Net,
}

impl Lagged {
    /// The net's inputs, given the stress and strain of two earlier samples.
    pub fn inputs(rate: f64, older: (f64, f64), last: (f64, f64), strain: f64) -> [f64; 6] {
        [rate, older.0, older.1, last.0, last.1, strain]
    }

    pub(super) fn check(&self) -> Checked {
        check::strain(self.sample_spacing, "sample_spacing")?;
        self.net.check(6)
    }
}

#[derive(Debug, Clone)]
pub(super) struct LaggedKernel {
    pub law: Lagged,
    pub conditions: Conditions,
}

impl LaggedKernel {
    #[inline(never)]
    pub fn step(&self, from: &State, strain: f64, to: &mut State) -> Response {
        let [older_stress, older_strain, last_stress, ..] = from.memory;
        let inputs =
            Lagged::inputs(self.conditions.rate, (older_stress, older_strain), (last_stress, from.strain), strain);
        let response = self.law.net.respond(&inputs, 5);
        to.memory[..3].copy_from_slice(&[last_stress, from.strain, response.stress]);
        response
    }
}
