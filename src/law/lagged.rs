//! The 6-20-1 net as published: the next stress from the last two samples.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::material::{Hazard, Material, Step};
use super::net::Net;
use super::state::{Conditions, Response, State};

/// A net fed with its own output. Every step is one sample, so it holds only at the spacing of its tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lagged {
    /// The strain between the samples that it was trained on.
    pub sample_spacing: f64,
    /// From rate; stress and strain two samples back; stress and strain one sample back; and strain now.
    pub net: Net,
}

/// The place of the present strain among the net's inputs.
const STRAIN_NOW: usize = 5;

impl Lagged {
    /// The net's inputs, given the stress and strain of two earlier samples.
    pub(crate) fn inputs(rate: f64, older: (f64, f64), last: (f64, f64), strain: f64) -> [f64; 6] {
        [rate, older.0, older.1, last.0, last.1, strain]
    }
}

/// The samples that are fed back, but for the last strain.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Samples {
    older_stress: f64,
    older_strain: f64,
    last_stress: f64,
}

impl Material for Lagged {
    /// The net and the rate.
    type Kernel = (Net, f64);
    type Memory = Samples;

    const DESCRIPTION: &str = "As published: a net that gives the next stress from the last two samples. Every step is \
        one sample, so it holds only at the spacing of its tests.";

    fn check(&self) -> Checked {
        check::strain(self.sample_spacing, "sample_spacing")?;
        self.net.check(6)
    }

    fn hazard(&self) -> Option<Hazard> {
        Some(Hazard::SampleSpacing(self.sample_spacing))
    }

    fn kernel(&self, conditions: Conditions) -> (Net, f64) {
        (self.net.clone(), conditions.rate)
    }

    fn retune(&self, kernel: &mut (Net, f64), conditions: Conditions) {
        kernel.1 = conditions.rate;
    }

    fn initial_memory(_: &(Net, f64)) -> Samples {
        Samples::default()
    }

    #[inline(never)]
    fn step((net, rate): &(Net, f64), from: &Samples, step: Step, to: &mut Samples) -> Response {
        let (older, last) = ((from.older_stress, from.older_strain), (from.last_stress, step.from));
        let response = net.respond(&Self::inputs(*rate, older, last, step.strain), STRAIN_NOW);
        *to = Samples { older_stress: last.0, older_strain: last.1, last_stress: response.stress };
        response
    }

    fn outputs(_: &(Net, f64), _: &Samples, _: f64) -> Vec<(&'static str, f64)> {
        Vec::new()
    }

    fn step_to_stress(_: &(Net, f64), _: &State, _: f64, _: f64, _: &mut State) -> Option<Response> {
        None
    }
}
