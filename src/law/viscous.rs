//! The viscous neural law as published: `stress = viscosity * strain rate + f(strain, temperature)`.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::material::{Hazard, Material, Step};
use super::net::{Net, logistic};
use super::state::{Conditions, Response, State};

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
                    true => logistic(start + 0.5 * run),
                    false => (softplus(start + run) - softplus(start)) / run,
                }
        });
        (self.net.bias + mean_output.sum::<f64>()) * strain
    }
}

/// How the last step ended.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Flow {
    /// The strain rate, which a step of no duration keeps.
    rate: f64,
    stress: f64,
}

/// The most strain in one substep: far less than any feature of a wire's curve.
const MAX_SUBSTEP: f64 = 2e-5;
const MAX_SUBSTEPS: usize = 1_000_000;

impl Material for Viscous {
    /// The law and the temperature.
    type Kernel = (Self, f64);
    type Memory = Flow;

    const DESCRIPTION: &str = "As published: stress = viscosity × strain rate + net(strain, temperature). It pushes as \
        well as pulls, and holds only near the rate of its tests.";

    fn check(&self) -> Checked {
        check::positive(self.viscosity, "viscosity_pa_s")?;
        self.net.check(2)
    }

    fn hazard(&self) -> Option<Hazard> {
        Some(Hazard::Viscosity(self.viscosity))
    }

    fn kernel(&self, conditions: Conditions) -> (Self, f64) {
        (self.clone(), conditions.temperature)
    }

    fn retune(&self, kernel: &mut (Self, f64), conditions: Conditions) {
        kernel.1 = conditions.temperature;
    }

    fn initial_memory(_: &(Self, f64)) -> Flow {
        Flow::default()
    }

    #[inline(never)]
    fn step((law, temperature): &(Self, f64), from: &Flow, step: Step, to: &mut Flow) -> Response {
        let (rest, dt) = (law.equilibrium(step.strain, *temperature), step.dt);
        let (rate, per_strain) = if dt > 0.0 { ((step.strain - step.from) / dt, dt.recip()) } else { (from.rate, 0.0) };
        *to = Flow { rate, stress: rest.stress + law.viscosity * rate };
        Response { stress: to.stress, tangent: rest.tangent + law.viscosity * per_strain }
    }

    fn outputs(_: &(Self, f64), flow: &Flow, _: f64) -> Vec<(&'static str, f64)> {
        vec![("strain_rate_per_s", flow.rate)]
    }

    fn allows_stress_drive(&self) -> bool {
        true
    }

    fn stored_energy(&self, strain: f64, temperature: f64) -> Option<f64> {
        Some(self.potential_energy(strain, temperature))
    }

    /// Solves the law, linearised about each substep's start, exactly. That stays stable however stiff the law is.
    fn step_to_stress(kernel: &(Self, f64), from: &State, stress: f64, dt: f64, to: &mut State) -> Option<Response> {
        let (law, temperature, viscosity) = (&kernel.0, kernel.1, kernel.0.viscosity);
        let stress_rate = (stress - from.memory::<Flow>().stress) / dt;
        let (mut strain, mut left, mut span) = (from.strain, dt, dt);
        let mut rest = law.equilibrium(strain, temperature);
        for _ in 0..MAX_SUBSTEPS {
            if left <= 0.0 {
                to.strain = strain;
                *to.memory_mut() = Flow { rate: (stress - rest.stress) / viscosity, stress };
                return Some(Response { stress, tangent: rest.tangent + if dt > 0.0 { viscosity / dt } else { 0.0 } });
            }
            span = span.min(left);
            let (first, second) = phi(-span * rest.tangent / viscosity);
            let overstress = stress - stress_rate * left - rest.stress;
            let (flow, drift) = (span / viscosity * first * overstress, span * span / viscosity * second * stress_rate);
            if flow.abs() + drift.abs() <= MAX_SUBSTEP {
                (strain, left, span) = (strain + flow + drift, left - span, 2.0 * span);
                rest = law.equilibrium(strain, temperature);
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
