//! What every law provides.

use std::fmt::Debug;

use bytemuck::Pod;

use super::branchless::clamp;
use super::check::Checked;
use super::heat::Heat;
use super::martensite::Martensite;
use super::state::{Conditions, Response, State};
use super::terms::Terms;

/// Why a law is not safe on every history.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hazard {
    /// It has this viscosity, in Pa s, which acts at any rate and in a slack wire too.
    Viscosity(f64),
    /// It takes each step as one sample, and was trained on samples this far apart in strain.
    SampleSpacing(f64),
}

/// One step: the strain moves linearly from `from` to `strain`, in `dt` seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub from: f64,
    pub strain: f64,
    pub dt: f64,
}

/// A law, implemented on its stored parameters.
pub(super) trait Material: Sized {
    /// The parameters under fixed conditions, laid out for speed.
    type Kernel: Debug + Clone;
    /// What the law remembers of its history.
    type Memory: Pod;

    /// A sentence or two for an FMU's documentation.
    const DESCRIPTION: &str;

    /// Checks that the parameters describe a wire.
    fn check(&self) -> Checked;

    /// `None` declares the law safe, as [`Law`](super::Law) defines that.
    fn hazard(&self) -> Option<Hazard>;

    /// The law under `conditions`. A memory must stay valid when those change.
    fn kernel(&self, conditions: Conditions) -> Self::Kernel;

    /// Moves `kernel` to other `conditions`. This must not allocate, since a host may call it at every step.
    fn retune(&self, kernel: &mut Self::Kernel, conditions: Conditions) {
        *kernel = self.kernel(conditions);
    }

    /// The memory of a wire that has never been stretched.
    fn initial_memory(kernel: &Self::Kernel) -> Self::Memory;

    /// Takes `step` from the memory `from`, and writes the whole of `to`.
    fn step(kernel: &Self::Kernel, from: &Self::Memory, step: Step, to: &mut Self::Memory) -> Response;

    /// The law's internal variables by name, in SI.
    fn outputs(kernel: &Self::Kernel, memory: &Self::Memory, strain: f64) -> Vec<(&'static str, f64)>;

    /// Whether any tension has one strain.
    fn allows_stress_drive(&self) -> bool {
        self.hazard().is_none()
    }

    /// Moves the stress linearly to `stress` in `dt` seconds.
    fn step_to_stress(kernel: &Self::Kernel, from: &State, stress: f64, dt: f64, to: &mut State) -> Option<Response> {
        find_strain(from.strain, stress, |strain| step::<Self>(kernel, from, strain, dt, to))
    }

    /// Ends the transformation of a freshly fitted law. By default a law is left as it is.
    fn end_transformation(&mut self, _martensite: Martensite) {}

    /// Where transformation ends, if the law has one strain for that.
    fn martensite(&self) -> Option<Martensite> {
        None
    }

    /// The law as a plain sum of terms, if it is one. Its memory is then the transformed strain of each loop in turn.
    fn terms(_kernel: &Self::Kernel) -> Option<Terms> {
        None
    }

    /// The lowest and the highest temperature at which its figures are given, if it names any, K.
    fn temperatures(&self) -> Option<[f64; 2]> {
        None
    }

    /// Its constants of heat. Only a safe law can have any.
    fn heat(&self) -> Heat {
        Heat::default()
    }

    /// The wire's density, if the law gives one.
    fn density(&self) -> Option<crate::units::Density> {
        None
    }

    fn set_heat(&mut self, _heat: Heat) {}

    /// The heat that friction gives off between two memories of one short step, which ends at `strain`, J/m³.
    fn dissipation(_kernel: &Self::Kernel, _from: &Self::Memory, _to: &Self::Memory, _strain: f64) -> f64 {
        0.0
    }

    /// The energy stored at `strain` in J/m³, where that has a closed form.
    fn stored_energy(&self, _strain: f64, _temperature: f64) -> Option<f64> {
        None
    }
}

/// More than bisection alone would need.
const MAX_ITERATIONS: usize = 200;

/// After so many iterations every second one bisects, in case the tangent is only an estimate.
const NEWTON_ITERATIONS: usize = 8;

/// A stress is reached when it is missed by no more than this share of it, and this many Pa.
const RELATIVE_TOLERANCE: f64 = 1e-10;
const ABSOLUTE_TOLERANCE: f64 = 1e-2;

/// Steps to strains near `start` until one gives `stress`, by Newton's method inside a bracket. That holds for a stress
/// that never falls as the strain grows.
pub(super) fn find_strain(start: f64, stress: f64, mut step_to: impl FnMut(f64) -> Response) -> Option<Response> {
    let (mut low, mut high) = (0.0, 1.0);
    let mut strain = if stress > 0.0 { clamp(start, low, high) } else { 0.0 };
    for iteration in 0..MAX_ITERATIONS {
        let response = step_to(strain);
        let excess = response.stress - stress;
        if stress <= 0.0 || excess.abs() <= RELATIVE_TOLERANCE * stress + ABSOLUTE_TOLERANCE {
            return Some(response);
        }
        *(if excess > 0.0 { &mut high } else { &mut low }) = strain;
        let newton = strain - excess / response.tangent;
        let trusts_newton = iteration < NEWTON_ITERATIONS || iteration % 2 == 0;
        strain = if trusts_newton && low < newton && newton < high { newton } else { 0.5 * (low + high) };
    }
    None
}

/// [`Material::step`] on whole states.
#[inline(always)]
pub(super) fn step<M: Material>(kernel: &M::Kernel, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
    to.strain = strain;
    M::step(kernel, from.memory(), Step { from: from.strain, strain, dt }, to.memory_mut())
}
