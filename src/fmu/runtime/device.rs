//! What the FMI state machine needs of a model.

use std::borrow::Cow;

use super::Fault;
use crate::fmu::variables::Variable;

/// A model with memory: a wire, a whole structure, or a record.
///
/// `known` holds the inputs and the parameters, by value reference. All that changes in a simulation is in the slice
/// of memory, so that trial steps, rollback and serialisation are copies of it.
pub(in crate::fmu) trait Device: Send {
    /// The inputs and parameters, then the outputs.
    fn variables(&self) -> Vec<Variable>;

    /// The length of the memory.
    fn memory(&self) -> usize;

    /// Writes the memory of a new device that has just been brought to `known`.
    fn start(&mut self, known: &[f64], to: &mut [f64]) -> Result<(), Fault>;

    /// Moves linearly from `from` to the inputs in `known`, in `dt` seconds, which may be none.
    fn advance(&mut self, from: &[f64], known: &[f64], dt: f64, to: &mut [f64]) -> Result<(), Fault>;

    /// The value of the output with this reference.
    fn output(&self, reference: usize, known: &[f64], memory: &[f64]) -> f64;

    /// The derivative of an output by a known variable, where it has a closed form.
    fn slope(&self, _output: usize, _by: usize, _known: &[f64], _memory: &[f64]) -> Option<f64> {
        None
    }

    /// Whether an output can follow a known variable with no step between: during initialisation, or after it.
    fn depends(&self, _output: usize, _on: usize, _initially: bool) -> bool {
        true
    }

    /// The events that keep an importer's solver from stepping over a reversal, or over a step of the device's own.
    fn events(&self) -> Events;

    /// What the importer's user should know of this state, and has not been told since the start.
    fn warning(&mut self, memory: &[f64]) -> Option<Cow<'static, str>>;
}

/// When a device asks for an event, under model exchange.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::fmu) enum Events {
    /// Whenever the output `watched`, taken as zero where it is negative, has moved by the parameter `resolution`.
    Travel { watched: usize, resolution: usize },
    /// At each multiple of this time from the start.
    Every(f64),
}

impl Events {
    /// How many event indicators that takes.
    pub fn indicators(self) -> usize {
        match self {
            Self::Travel { .. } => 2,
            Self::Every(_) => 0,
        }
    }
}
