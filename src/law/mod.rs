//! Wire laws: pure functions from a strain history to stress.

mod flag;
mod hysteron;
mod model;
mod wire;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub use flag::Flag;
pub use model::{Model, Specimen};
pub use wire::{Reaction, Spring, Wire};

/// All that a law remembers. The default is a wire that has never been stretched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// The strain last reached.
    pub strain: f64,
    memory: [f64; 31],
}

/// A law's answer to a strain.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Response {
    /// Pa.
    pub stress: f64,
    /// The derivative of the stress by the strain stepped to, Pa.
    pub tangent: f64,
}

/// What a law holds fixed through a step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Conditions {
    /// Strain rate, 1/s.
    pub rate: f64,
    /// K.
    pub temperature: f64,
}

/// A law's parameters, as stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Law {
    /// One flag-shaped loop.
    Flag(Flag),
}

impl Law {
    /// The law made ready to step under `conditions`.
    pub fn kernel(&self, _conditions: Conditions) -> Kernel {
        match self {
            Self::Flag(flag) => Kernel(flag.hysterons()),
        }
    }
}

/// A law under fixed [`Conditions`]. A [`State`] stays valid when those change.
#[derive(Debug, Clone)]
pub struct Kernel(hysteron::Hysterons);

impl Kernel {
    /// Moves linearly from `from` to `strain` in `dt` seconds, and leaves the new state in `to`.
    #[inline(always)]
    pub fn step(&self, from: &State, strain: f64, _dt: f64, to: &mut State) -> Response {
        self.0.step(from, strain, to)
    }
}
