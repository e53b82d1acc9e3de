//! The viscous neural law as published: `stress = viscosity * strain rate + f(strain, temperature)`.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::{Conditions, Net, Response, State};

/// A law for tension and compression, which holds only near the rate of its tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Viscous {
    /// Pa s.
    #[serde(rename = "viscosity_pa_s")]
    pub viscosity: f64,
    /// The stress at rest, from strain and temperature.
    pub net: Net,
}

impl Viscous {
    pub(super) fn check(&self) -> Checked {
        check::positive(self.viscosity, "viscosity_pa_s")?;
        self.net.check(2)
    }

    /// The stress at rest, and its slope.
    pub fn equilibrium(&self, strain: f64, temperature: f64) -> Response {
        self.net.respond(&[strain, temperature], 0)
    }

    /// The integral of the stress at rest from zero strain, J/m³.
    pub fn potential_energy(&self, strain: f64, temperature: f64) -> f64 {
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        let mean_output = self.net.units.iter().map(|unit| {
            let (start, run) = (unit.argument(&[0.0, temperature]), unit.weights[0] * strain);
            unit.output
                * match run.abs() < 1e-4 {
                    true => super::logistic(start + 0.5 * run),
                    false => (softplus(start + run) - softplus(start)) / run,
                }
        });
        (self.net.bias + mean_output.sum::<f64>()) * strain
    }
}

#[derive(Debug, Clone)]
pub(super) struct ViscousKernel {
    pub law: Viscous,
    pub conditions: Conditions,
}

/// The most strain in one substep: far less than any feature of a wire's curve.
const STRIDE: f64 = 2e-5;
const MOST_SUBSTEPS: usize = 1_000_000;

impl ViscousKernel {
    /// The memory holds the last strain rate, which a step of no duration keeps, and the last stress.
    #[inline(never)]
    pub fn step(&self, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
        let rest = self.law.equilibrium(strain, self.conditions.temperature);
        let (rate, per_strain) =
            if dt > 0.0 { ((strain - from.strain) / dt, dt.recip()) } else { (from.memory[0], 0.0) };
        let stress = rest.stress + self.law.viscosity * rate;
        to.memory[..2].copy_from_slice(&[rate, stress]);
        Response { stress, tangent: rest.tangent + self.law.viscosity * per_strain }
    }

    /// Solves the law, linearised about each substep's start, exactly. That stays stable however stiff the law is.
    pub fn step_to_stress(&self, from: &State, stress: f64, dt: f64, to: &mut State) -> Option<Response> {
        let viscosity = self.law.viscosity;
        let stress_rate = (stress - from.memory[1]) / dt;
        let (mut strain, mut left, mut span) = (from.strain, dt, dt);
        let mut rest = self.law.equilibrium(strain, self.conditions.temperature);
        for _ in 0..MOST_SUBSTEPS {
            if left <= 0.0 {
                to.strain = strain;
                to.memory[..2].copy_from_slice(&[(stress - rest.stress) / viscosity, stress]);
                return Some(Response { stress, tangent: rest.tangent + if dt > 0.0 { viscosity / dt } else { 0.0 } });
            }
            span = span.min(left);
            let (first, second) = phi(-span * rest.tangent / viscosity);
            let overstress = stress - stress_rate * left - rest.stress;
            let (flow, drift) = (span / viscosity * first * overstress, span * span / viscosity * second * stress_rate);
            if flow.abs() + drift.abs() <= STRIDE {
                (strain, left, span) = (strain + flow + drift, left - span, 2.0 * span);
                rest = self.law.equilibrium(strain, self.conditions.temperature);
            } else {
                span *= 0.25;
            }
            if strain.abs() > 1.0 {
                break;
            }
        }
        None
    }
}

/// `(e^z - 1) / z` and `(e^z - 1 - z) / z²`.
fn phi(z: f64) -> (f64, f64) {
    if z.abs() < 1e-5 { (1.0 + z / 2.0, 0.5 + z / 6.0) } else { (z.exp_m1() / z, (z.exp_m1() - z) / (z * z)) }
}
