//! A run, step by step.

use super::Energy;
use crate::solver::{Readings, Stepper};

/// The most numbers kept of one run: 80 MB. A longer one keeps every second step, or every third.
const MAX_VALUES: usize = 10_000_000;

/// A run's state over time, in SI. Each inner list runs along `time`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// From zero.
    pub time: Vec<f64>,
    /// The ground's acceleration, by axis.
    pub ground: Vec<Vec<f64>>,
    /// By axis.
    pub base_shears: Vec<Vec<f64>>,
    /// By storey.
    pub drifts: Vec<Vec<f64>>,
    /// Absolute, by floor.
    pub accelerations: Vec<Vec<f64>>,
    /// By wire position.
    pub strains: Vec<Vec<f64>>,
    /// By wire position.
    pub forces: Vec<Vec<f64>>,
    /// By wire position. Empty for an FMU that does not give them.
    pub temperatures: Vec<Vec<f64>>,
    /// The balance so far.
    pub energies: Vec<Energy>,
}

impl History {
    /// Every how many steps one is kept.
    pub(super) fn stride(stepper: &Stepper, steps: usize) -> usize {
        let columns =
            7 + 2 * (stepper.ground().len() + stepper.drifts().len() + stepper.braces().len()) + stepper.braces().len();
        columns.saturating_mul(steps).div_ceil(MAX_VALUES).max(1)
    }

    pub(super) fn push(&mut self, time: f64, stepper: &Stepper, readings: &Readings, energy: Energy) {
        let wires = stepper.braces().zip(stepper.wires());
        self.time.push(time);
        append(&mut self.ground, stepper.ground().iter().copied());
        append(&mut self.base_shears, readings.base_shears.iter().copied());
        append(&mut self.drifts, stepper.drifts().iter().copied());
        append(&mut self.accelerations, readings.accelerations.iter().copied());
        append(&mut self.strains, wires.map(|(installed, state)| installed.wire.strain(state.elongation)));
        append(&mut self.forces, stepper.wires().map(|state| state.force));
        append(&mut self.temperatures, stepper.wires().map(|state| state.temperature).filter(|&kelvin| kelvin > 0.0));
        self.energies.push(energy);
    }
}

fn append(columns: &mut Vec<Vec<f64>>, row: impl Iterator<Item = f64>) {
    for (index, value) in row.enumerate() {
        match columns.get_mut(index) {
            Some(column) => column.push(value),
            None => columns.push(vec![value]),
        }
    }
}
