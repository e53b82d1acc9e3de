//! A record as an FMU, since a table is not a component that every importer of a system can read.

use std::borrow::Cow;

use super::Fault;
use super::device::{Device, Events};
use crate::fmu::variables::{Role, SiUnit, Variable};
use crate::fmu::{GroundMotion, Samples};

/// The memory is the time since the start.
pub(super) struct GroundDevice(GroundMotion);

/// The variable for the ground's acceleration along `axis`, which is one of so many `axes`.
pub(super) fn ground_acceleration(axis: &str, axes: usize, role: Role) -> Variable {
    let suffix = if axes > 1 { format!("_{}", axis.to_lowercase()) } else { String::new() };
    Variable::new(format!("ground_acceleration{suffix}"), role, SiUnit::ACCELERATION, "Acceleration of the ground")
}

impl GroundDevice {
    pub fn new(motion: GroundMotion) -> Result<Self, Fault> {
        motion
            .axes
            .iter()
            .try_for_each(|axis| Fault::check("a record's step", axis.step, axis.step > 0.0, "above zero"))?;
        Ok(Self(motion))
    }
}

impl Device for GroundDevice {
    fn variables(&self) -> Vec<Variable> {
        self.0.axes.iter().map(|samples| ground_acceleration(&samples.axis, self.0.axes.len(), Role::Output)).collect()
    }

    fn memory(&self) -> usize {
        1
    }

    fn start(&mut self, _known: &[f64], to: &mut [f64]) -> Result<(), Fault> {
        to[0] = 0.0;
        Ok(())
    }

    fn advance(&mut self, from: &[f64], _known: &[f64], dt: f64, to: &mut [f64]) -> Result<(), Fault> {
        to[0] = from[0] + dt;
        Ok(())
    }

    fn output(&self, reference: usize, _known: &[f64], memory: &[f64]) -> f64 {
        let Samples { step, acceleration, .. } = &self.0.axes[reference];
        let place = memory[0] / step;
        let [before, after] =
            [place, place + 1.0].map(|place| acceleration.get(place as usize).copied().unwrap_or(0.0));
        before + place.fract() * (after - before)
    }

    fn events(&self) -> Events {
        Events::Every(self.0.axes.iter().fold(f64::MAX, |step, samples| step.min(samples.step)))
    }

    fn warning(&mut self, _memory: &[f64]) -> Option<Cow<'static, str>> {
        None
    }
}
