//! The one step function that the solver, the calibration and the FMU all call.

use bytemuck::{Pod, Zeroable};

use super::Law;
use super::flag::FlagKernel;
use super::gabp::GabpKernel;
use super::lagged::LaggedKernel;
use super::ode::OdeKernel;
use super::terms::TermsKernel;
use super::viscous::ViscousKernel;

/// All that a law remembers. The default is a wire that has never been stretched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    pub(super) memory: [f64; 15],
    /// The strain last reached.
    pub strain: f64,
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

/// A law under fixed [`Conditions`]. A [`State`] stays valid when those change.
#[derive(Debug, Clone)]
pub struct Kernel(Form);

#[derive(Debug, Clone)]
#[repr(u8)]
enum Form {
    Flag(FlagKernel),
    Hysteron(Box<TermsKernel>),
    Ode(Box<OdeKernel>),
    Gabp(Box<GabpKernel>),
    Viscous(ViscousKernel),
    Lagged(LaggedKernel),
}

impl Law {
    /// The law made ready to step under `conditions`. The law must have passed [`check`](Self::check).
    pub fn kernel(&self, conditions: Conditions) -> Kernel {
        Kernel(match self {
            Self::Flag(law) => Form::Flag(law.kernel(conditions)),
            Self::Hysteron(law) => Form::Hysteron(Box::new(law.kernel(conditions))),
            Self::Ode(law) => Form::Ode(Box::new(law.kernel(conditions))),
            Self::Gabp(law) => Form::Gabp(Box::new(law.kernel(conditions))),
            Self::Viscous(law) => Form::Viscous(ViscousKernel { law: law.clone(), conditions }),
            Self::Lagged(law) => Form::Lagged(LaggedKernel { law: law.clone(), conditions }),
        })
    }

    /// Moves a kernel made from this law to other `conditions`, without allocating.
    pub fn retune(&self, kernel: &mut Kernel, conditions: Conditions) {
        match (self, &mut kernel.0) {
            (Self::Hysteron(law), Form::Hysteron(kernel)) => **kernel = law.kernel(conditions),
            (Self::Ode(law), Form::Ode(kernel)) => **kernel = law.kernel(conditions),
            (Self::Gabp(law), Form::Gabp(kernel)) => **kernel = law.kernel(conditions),
            (Self::Viscous(_), Form::Viscous(kernel)) => kernel.conditions = conditions,
            (Self::Lagged(_), Form::Lagged(kernel)) => kernel.conditions = conditions,
            _ => *kernel = self.kernel(conditions),
        }
    }
}

impl Kernel {
    /// Moves linearly from `from` to `strain` in `dt` seconds, and leaves the new state in `to`.
    ///
    /// Only the memory that this law uses is written, so `to` should start as a default or a copy of `from`.
    #[inline(always)]
    pub fn step(&self, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
        to.strain = strain;
        match &self.0 {
            Form::Flag(kernel) => kernel.step(from, strain, to),
            Form::Hysteron(kernel) => kernel.step(from, strain, to),
            Form::Ode(kernel) => kernel.step(from, strain, to),
            Form::Gabp(kernel) => kernel.step(from, strain, to),
            Form::Viscous(kernel) => kernel.step(from, strain, dt, to),
            Form::Lagged(kernel) => kernel.step(from, strain, to),
        }
    }

    /// [`step`](Self::step), keeping the new state in place of the old.
    #[inline(always)]
    pub fn advance(&self, state: &mut State, strain: f64, dt: f64) -> Response {
        self.step(&{ *state }, strain, dt, state)
    }

    /// Moves the stress linearly to `stress` in `dt` seconds. The strain reached is `to.strain`.
    ///
    /// A wire that cannot push answers a stress of zero or less with no strain. There is no answer where the law
    /// does not [allow it](Law::allows_stress_drive), or the wire would more than double its length.
    pub fn step_to_stress(&self, from: &State, stress: f64, dt: f64, to: &mut State) -> Option<Response> {
        match &self.0 {
            Form::Viscous(kernel) => kernel.step_to_stress(from, stress, dt, to),
            Form::Lagged(_) => None,
            _ if stress <= 0.0 => Some(self.step(from, 0.0, dt, to)),
            _ => self.invert(from, stress, to),
        }
    }

    /// Newton's method inside a bracket, which a stress that never falls with strain keeps valid.
    fn invert(&self, from: &State, stress: f64, to: &mut State) -> Option<Response> {
        let (mut low, mut high) = (0.0, 1.0);
        let mut strain = clamp(from.strain, low, high);
        for _ in 0..200 {
            let response = self.step(from, strain, 0.0, to);
            let excess = response.stress - stress;
            if excess.abs() <= 1e-10 * stress + 1e-2 {
                return Some(response);
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = strain;
            let newton = strain - excess / response.tangent;
            strain = if low < newton && newton < high { newton } else { 0.5 * (low + high) };
        }
        None
    }
}

// `f64::max` and `min` pay several instructions to order NaN; these compile to one, and vectorise.

#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn clamp(value: f64, low: f64, high: f64) -> f64 {
    smaller(larger(value, low), high)
}

/// `value` where `condition` holds and zero elsewhere, as a mask and not a branch.
#[inline(always)]
pub(super) fn when(condition: bool, value: f64) -> f64 {
    f64::from_bits(value.to_bits() & u64::from(condition).wrapping_neg())
}
