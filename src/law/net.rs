//! A net with one logistic hidden layer and a linear output, and the domain in which to trust it.

use std::f64::consts::{LN_2, LOG2_E};

use serde::{Deserialize, Serialize};

use super::branchless::{clamp, larger, smaller, when};
use super::check::{self, Checked};
use super::martensite::Martensite;
use super::state::{Conditions, Response};
use crate::units::{Rate, Stress, Temperature};

/// `stress = bias + sum of output * logistic(weights . inputs + bias)`, on inputs in SI.
///
/// Training normalises the inputs and the output; those scales are folded into the weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Net {
    /// Pa.
    #[serde(rename = "bias_pa")]
    pub bias: f64,
    /// The hidden layer.
    pub units: Vec<Neuron>,
}

/// A hidden unit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Neuron {
    /// One for each input.
    pub weights: Vec<f64>,
    /// Added to the weighted inputs.
    pub bias: f64,
    /// What the unit adds to the stress when fully on, Pa.
    #[serde(rename = "output_pa")]
    pub output: f64,
}

impl Neuron {
    pub(super) fn argument(&self, inputs: &[f64]) -> f64 {
        self.bias + self.weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum::<f64>()
    }
}

impl Net {
    /// Checks the net at the key `net`.
    pub(super) fn check(&self, inputs: usize) -> Checked {
        let sane = |value: f64, key| check::require(value.abs() < 1e30, key, "must be finite and below 1e30 in size");
        sane(self.bias, "net.bias_pa")?;
        check::require(!self.units.is_empty(), "net.units", "needs at least one hidden unit")?;
        check::each(&self.units, "net.units", |unit| {
            check::require(unit.weights.len() == inputs, "weights", format_args!("needs {inputs} values"))?;
            unit.weights.iter().try_for_each(|&weight| sane(weight, "weights"))?;
            sane(unit.bias, "bias")?;
            sane(unit.output, "output_pa")
        })
    }

    /// The output, and its derivative by the input numbered `by`.
    pub fn respond(&self, inputs: &[f64], by: usize) -> Response {
        self.units.iter().fold(Response { stress: self.bias, tangent: 0.0 }, |sum, unit| {
            let on = logistic(unit.argument(inputs));
            Response {
                stress: sum.stress + unit.output * on,
                tangent: sum.tangent + unit.output * on * (1.0 - on) * unit.weights[by],
            }
        })
    }
}

/// `1 / (1 + exp(-x))` to 1e-11, with no call or branch, so that loops over it vectorise.
#[inline(always)]
pub(crate) fn logistic(x: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to a whole number and leaves that number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let power = clamp(x, -100.0, 100.0) * -LOG2_E;
    let rounded = power + ROUNDER;
    let r = (power - (rounded - ROUNDER)) * LN_2;
    // Taylor's series of exp(r), in Estrin's order for a short chain of dependent operations.
    let (r2, pair) = (r * r, |a: f64, b: f64| 1.0 / a + r * (1.0 / b));
    let (r4, low) = (r2 * r2, pair(1.0, 1.0) + r2 * pair(2.0, 6.0));
    let series = low + r4 * (pair(24.0, 120.0) + r2 * pair(720.0, 5040.0) + r4 * pair(40_320.0, 362_880.0));
    1.0 / (1.0 + f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52)))
}

/// Where a net was trained. A net means nothing elsewhere, so its inputs are held at these bounds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    /// The largest strain.
    pub strain: f64,
    /// The slope past that strain.
    pub final_modulus: Stress,
    /// The slowest and the fastest rate.
    pub rate: [Rate; 2],
    /// The lowest and the highest temperature.
    pub temperature: [Temperature; 2],
    /// Where transformation ends, at or past the largest strain. Without it the final slope has no end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub martensite: Option<Martensite>,
}

impl Domain {
    /// Checks the domain at the key `domain`.
    pub(super) fn check(&self) -> Checked {
        check::require((1e-6..1.0).contains(&self.strain), "domain.strain", "must be a strain from 1e-6 to below 1")?;
        check::positive_stress(self.final_modulus.0, "domain.final_modulus")?;
        if let Some(martensite) = self.martensite {
            martensite.check().map_err(|error| error.within("domain.martensite"))?;
            let cause = "must not be below `domain.strain`";
            check::require(martensite.strain >= self.strain, "domain.martensite.strain", cause)?;
        }
        check::range(self.rate.map(|rate| rate.0), "domain.rate")?;
        check::range(self.temperature.map(|temperature| temperature.0), "domain.temperature")
    }

    pub(super) fn nearest(&self, conditions: Conditions) -> Conditions {
        Conditions {
            rate: clamp(conditions.rate.abs(), self.rate[0].0, self.rate[1].0),
            temperature: clamp(conditions.temperature, self.temperature[0].0, self.temperature[1].0),
        }
    }

    /// The part of `strain` that the net and its memory feel: none past the end of transformation.
    #[inline(always)]
    pub(super) fn transforming(&self, strain: f64) -> f64 {
        self.martensite.map_or(strain, |martensite| smaller(strain, martensite.strain))
    }

    /// The net's `response`, with what the wire carries past the largest strain.
    #[inline(always)]
    pub(super) fn extend(&self, strain: f64, response: Response) -> Response {
        let (within, martensite) = (self.transforming(strain), self.martensite.map_or(0.0, |line| line.modulus.0));
        let stress = larger(response.stress, 0.0) + self.final_modulus.0 * larger(within - self.strain, 0.0);
        let tangent = when(strain >= 0.0, response.tangent) + when(strain > self.strain, self.final_modulus.0);
        Response {
            stress: stress + martensite * (strain - within),
            tangent: if strain > within { martensite } else { tangent },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::logistic;

    #[test]
    fn logistic_matches_its_definition() {
        for x in (-20_000..20_000).map(|step| f64::from(step) * 0.0137) {
            assert!((logistic(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-11, "{x}");
        }
    }
}
