//! The list of laws, and the one step function that the solver, the calibration and the FMU all call.

use serde::{Deserialize, Serialize};

use super::flag::Flag;
use super::gabp::Gabp;
use super::hysteron::Hysteron;
use super::lagged::Lagged;
use super::martensite::Martensite;
use super::material::{Hazard, Material, step};
use super::ode::Ode;
use super::state::{Conditions, Response, State};
use super::terms::Terms;
use super::viscous::Viscous;
use crate::InvalidValue;

/// Makes the enums over all the laws, so that stepping one needs no dynamic dispatch and no allocation.
///
/// It also defines `dispatch!(Enum, value, |content: M| body)`, a `match` that runs `body` on whichever variant
/// `value` is, with `M` naming that law's type.
macro_rules! laws {
    ($($(#[$doc:meta])* $law:ident = $kind:literal,)*) => {
        /// A law's parameters, as stored. Reading one checks it.
        ///
        /// A law is *safe* if, under fixed [`Conditions`], the stress is continuous, never negative and never falls as
        /// the strain grows, no closed cycle creates energy, and neither sampling nor time changes the answer.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", try_from = "UncheckedLaw")]
        pub enum Law {
            $($(#[$doc])* #[serde(rename = $kind)] $law($law),)*
        }

        /// A law as read. A reader checks it apart, to find the key at fault in its file.
        #[derive(Deserialize)]
        #[serde(tag = "kind")]
        pub(crate) enum UncheckedLaw {
            $(#[serde(rename = $kind)] $law($law),)*
        }

        impl TryFrom<UncheckedLaw> for Law {
            type Error = InvalidValue;

            fn try_from(law: UncheckedLaw) -> Result<Self, InvalidValue> {
                let law = match law { $(UncheckedLaw::$law(law) => Self::$law(law),)* };
                law.check().map(|()| law)
            }
        }

        #[derive(Debug, Clone)]
        #[repr(u8)]
        enum AnyKernel {
            $($law(<$law as Material>::Kernel),)*
        }

        impl Law {
            /// The law's `kind` in a file.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$law(_) => $kind,)* }
            }

            /// The law made ready to step under `conditions`.
            pub fn kernel(&self, conditions: Conditions) -> Kernel {
                let law = match self { $(Self::$law(law) => AnyKernel::$law(law.kernel(conditions)),)* };
                Kernel { law, conditions }
            }

            /// Moves a kernel made from this law to other `conditions`, without allocating.
            pub fn retune(&self, kernel: &mut Kernel, conditions: Conditions) {
                kernel.conditions = conditions;
                match (self, &mut kernel.law) {
                    $((Self::$law(law), AnyKernel::$law(own)) => law.retune(own, conditions),)*
                    _ => *kernel = self.kernel(conditions),
                }
            }
        }

        macro_rules! dispatch {
            ($of:ident, $value:expr, |$content:tt: $m:ident| $body:expr) => {
                match $value {
                    $($of::$law($content) => {
                        type $m = $law;
                        $body
                    })*
                }
            };
        }
    };
}

laws! {
    /// One flag-shaped loop.
    Flag = "flag",
    /// A sum of hysterons on a rising backbone.
    Hysteron = "hysteron",
    /// The viscous neural law, in its safe form.
    Ode = "ode",
    /// The genetically started net, in its safe form.
    Gabp = "gabp",
    /// The viscous neural law as published.
    Viscous = "ode-published",
    /// The genetically started net as published.
    Lagged = "gabp-published",
}

impl Law {
    /// Checks that the parameters describe a wire. The error's key starts inside the law's table.
    pub fn check(&self) -> Result<(), InvalidValue> {
        dispatch!(Self, self, |law: M| M::check(law))
    }

    /// What the law is, in a sentence or two.
    pub fn description(&self) -> &'static str {
        dispatch!(Self, self, |_: M| M::DESCRIPTION)
    }

    /// Why the law is not safe, if it is not.
    pub fn hazard(&self) -> Option<Hazard> {
        dispatch!(Self, self, |law: M| M::hazard(law))
    }

    /// Whether the law is safe on any history, as those as published are not.
    pub fn is_safe(&self) -> bool {
        self.hazard().is_none()
    }

    /// Whether [`Kernel::step_to_stress`] has an answer for any tension.
    pub fn allows_stress_drive(&self) -> bool {
        dispatch!(Self, self, |law: M| M::allows_stress_drive(law))
    }

    /// The law under `conditions` as a plain sum of terms, if it is one.
    pub fn terms(&self, conditions: Conditions) -> Option<Terms> {
        dispatch!(Self, self, |law: M| M::terms(law, conditions))
    }

    pub(crate) fn end_transformation(&mut self, martensite: Martensite) {
        dispatch!(Self, self, |law: M| M::end_transformation(law, martensite))
    }

    pub(crate) fn martensite(&self) -> Option<Martensite> {
        dispatch!(Self, self, |law: M| M::martensite(law))
    }

    pub(crate) fn stored_energy(&self, strain: f64, temperature: f64) -> Option<f64> {
        dispatch!(Self, self, |law: M| M::stored_energy(law, strain, temperature))
    }

    pub(super) fn reference_temperature(&self) -> Option<f64> {
        dispatch!(Self, self, |law: M| M::reference_temperature(law))
    }

    pub(super) fn extrapolates_temperature(&self) -> bool {
        dispatch!(Self, self, |law: M| M::extrapolates_temperature(law))
    }

    pub(super) fn is_too_cold(&self, temperature: f64) -> bool {
        dispatch!(Self, self, |law: M| M::is_too_cold(law, temperature))
    }
}

/// A law under fixed [`Conditions`]. A [`State`] stays valid when those change.
#[derive(Debug, Clone)]
pub struct Kernel {
    law: AnyKernel,
    conditions: Conditions,
}

impl Kernel {
    /// What it was made for.
    pub fn conditions(&self) -> Conditions {
        self.conditions
    }

    /// The state of a wire that has never been stretched.
    pub fn initial_state(&self) -> State {
        let mut state = State::default();
        dispatch!(AnyKernel, &self.law, |kernel: M| *state.memory_mut() = M::initial_memory(kernel));
        state
    }

    /// Moves linearly from `from` to `strain` in `dt` seconds, and leaves the new state in `to`.
    #[inline(always)]
    pub fn step(&self, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
        dispatch!(AnyKernel, &self.law, |kernel: M| step::<M>(kernel, from, strain, dt, to))
    }

    /// [`step`](Self::step), keeping the new state in place of the old.
    #[inline(always)]
    pub fn advance(&self, state: &mut State, strain: f64, dt: f64) -> Response {
        self.step(&{ *state }, strain, dt, state)
    }

    /// The stress at each of `strains`, as a new wire moves through them at the rate of its conditions.
    pub fn stresses(&self, strains: impl IntoIterator<Item = f64>) -> impl Iterator<Item = f64> {
        let mut state = self.initial_state();
        strains.into_iter().map(move |strain| {
            let dt = ((strain - state.strain) / self.conditions.rate).abs();
            self.advance(&mut state, strain, dt).stress
        })
    }

    /// Moves the stress linearly to `stress` in `dt` seconds. The strain reached is `to.strain`.
    ///
    /// A wire that cannot push answers a stress of zero or less with no strain. There is no answer where the law
    /// does not [allow it](Law::allows_stress_drive), or the wire would more than double its length.
    pub fn step_to_stress(&self, from: &State, stress: f64, dt: f64, to: &mut State) -> Option<Response> {
        dispatch!(AnyKernel, &self.law, |kernel: M| M::step_to_stress(kernel, from, stress, dt, to))
    }

    /// The law's internal variables in `state` by name, such as `transformed_strain`, in SI.
    pub fn outputs(&self, state: &State) -> Vec<(&'static str, f64)> {
        dispatch!(AnyKernel, &self.law, |kernel: M| M::outputs(kernel, state.memory(), state.strain))
    }
}
