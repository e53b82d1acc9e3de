//! What goes into a step of a law, and what comes out.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use crate::units::ZERO_CELSIUS;

/// How many numbers a law may remember.
pub(super) const MEMORY: usize = 12;

/// All that a wire remembers, as plain data.
///
/// A new wire's is [`Kernel::initial_state`](super::Kernel::initial_state). The default is all zeros.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// Room for the law's own type of memory.
    pub(super) memory: [f64; MEMORY],
    /// The strain last reached.
    pub strain: f64,
    /// How much warmer the wire is than it would be at rest, K.
    pub warming: f64,
    /// Where the law itself stands, once the wire's temperature has shifted it.
    pub(super) law_strain: f64,
    pub(super) law_stress: f64,
    pub(super) law_tangent: f64,
}

impl State {
    #[inline(always)]
    pub(super) fn memory<M: Pod>(&self) -> &M {
        const { assert!(size_of::<M>() <= size_of::<[f64; MEMORY]>()) };
        bytemuck::from_bytes(&bytemuck::bytes_of(&self.memory)[..size_of::<M>()])
    }

    #[inline(always)]
    pub(super) fn memory_mut<M: Pod>(&mut self) -> &mut M {
        bytemuck::from_bytes_mut(&mut bytemuck::bytes_of_mut(&mut self.memory)[..size_of::<M>()])
    }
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
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Conditions {
    /// Strain rate, 1/s.
    pub rate: f64,
    /// That of a wire at rest, K.
    pub temperature: f64,
}

impl Conditions {
    /// Those of a run where neither the user nor the tests give any: a slow test at room temperature.
    pub const ASSUMED: Self = Self { rate: 1e-3, temperature: ZERO_CELSIUS + 20.0 };
}
