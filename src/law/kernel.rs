//! The list of laws, and the one step function that the solver, the calibration and the FMU all call.

use serde::{Deserialize, Serialize};

use super::flag::Flag;
use super::gabp::Gabp;
use super::heat::Heat;
use super::hysteron::Hysteron;
use super::lagged::Lagged;
use super::martensite::Martensite;
use super::material::{Hazard, Material, find_strain, step};
use super::ode::Ode;
use super::state::{Conditions, Response, State};
use super::terms::Terms;
use super::thermal::Thermal;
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

            /// The law made ready to step under `conditions`, for a wire that stays at their temperature.
            pub fn kernel(&self, conditions: Conditions) -> Kernel {
                let law = match self { $(Self::$law(law) => AnyKernel::$law(law.kernel(conditions)),)* };
                let mut kernel = Kernel { law, conditions, thermal: None };
                kernel.thermal = self.thermal(&kernel);
                kernel
            }

            /// Moves a kernel made from this law to other `conditions`, without allocating.
            pub fn retune(&self, kernel: &mut Kernel, conditions: Conditions) {
                kernel.conditions = conditions;
                match (self, &mut kernel.law) {
                    $((Self::$law(law), AnyKernel::$law(own)) => law.retune(own, conditions),)*
                    _ => *kernel = self.kernel(conditions),
                }
                let cooling = kernel.thermal.and_then(|thermal| thermal.cooling);
                kernel.thermal = self.thermal(kernel).map(|thermal| Thermal { cooling, ..thermal });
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
    /// That of NiTi, kg/m³.
    pub const USUAL_DENSITY: f64 = 6450.0;

    /// Checks that the parameters describe a wire. The error's key starts inside the law's table.
    pub fn check(&self) -> Result<(), InvalidValue> {
        dispatch!(Self, self, |law: M| M::check(law))?;
        super::check::positive(self.density(), "density")?;
        self.heat().check()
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

    /// The law as a plain sum of terms, if it is one: under `conditions`, or else the nearest at which it is given.
    pub fn terms(&self, conditions: Conditions) -> Option<Terms> {
        dispatch!(Self, self, |law: M| M::terms(&law.kernel(conditions))).map(Terms::trimmed)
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

    /// The wire's density, kg/m³: that of NiTi, unless the law gives its own.
    pub fn density(&self) -> f64 {
        dispatch!(Self, self, |law: M| M::density(law)).map_or(Self::USUAL_DENSITY, |density| density.0)
    }

    /// Its constants of heat.
    pub fn heat(&self) -> Heat {
        dispatch!(Self, self, |law: M| M::heat(law))
    }

    /// Gives a safe law its constants of heat. A flag that names no temperature is taken to hold at `tested`.
    pub(crate) fn set_heat(&mut self, heat: Heat, tested: f64) {
        if let Self::Flag(flag) = self {
            flag.reference_temperature.get_or_insert(crate::units::Temperature(tested));
        }
        dispatch!(Self, self, |law: M| M::set_heat(law, heat))
    }

    /// The temperature nearest to this one at which the law is given. One that names none is given at 20 °C.
    pub(super) fn nearest_temperature(&self, temperature: f64) -> f64 {
        let [low, high] = self.temperatures().unwrap_or([Conditions::ASSUMED.temperature; 2]);
        temperature.max(low).min(high)
    }

    pub(super) fn temperatures(&self) -> Option<[f64; 2]> {
        dispatch!(Self, self, |law: M| M::temperatures(law))
    }

    /// The constants for an isothermal `kernel` of this law, if it has a slope.
    fn thermal(&self, kernel: &Kernel) -> Option<Thermal> {
        let (heat, temperature) = (self.heat(), kernel.conditions.temperature);
        let (slope, modulus) = (heat.slope?.0, kernel.steepest_secant());
        let shift = slope * (temperature - self.nearest_temperature(temperature));
        let (per_capacity, compliance) = (heat.capacity().recip(), modulus.recip());
        Some(Thermal { slope, per_capacity, modulus, compliance, shift, cooling: None })
    }
}

/// A law under fixed [`Conditions`]. A [`State`] stays valid when those change.
#[derive(Debug, Clone)]
pub struct Kernel {
    law: AnyKernel,
    conditions: Conditions,
    thermal: Option<Thermal>,
}

/// The strains between which the elastic line is looked for, and the ratio of each that is tried to the last.
const ELASTIC_RANGE: [f64; 2] = [2e-5, 0.03];
const ELASTIC_RATIO: f64 = 1.15;

/// No wire is softer, Pa.
const MIN_MODULUS: f64 = 1e9;

impl Kernel {
    /// Lets a wire whose law has a slope heat itself, and cool by `convection` in W/(m² K). With none it is isothermal.
    pub fn set_self_heating(&mut self, diameter: f64, convection: Option<f64>) {
        if let Some(thermal) = &mut self.thermal {
            thermal.cooling = convection.map(|convection| 4.0 * convection / diameter * thermal.per_capacity);
        }
    }

    /// Whether the wire heats itself, so that its stress depends on time.
    pub fn heats(&self) -> bool {
        self.thermal.is_some_and(|thermal| thermal.cooling.is_some())
    }

    /// The time to give a move that was made long ago, such as pre-straining, so that it leaves no heat.
    pub fn long_ago(&self) -> f64 {
        if self.heats() { f64::INFINITY } else { 0.0 }
    }

    /// The wire's temperature in `state`, K.
    #[inline(always)]
    pub fn temperature(&self, state: &State) -> f64 {
        self.conditions.temperature + state.warming
    }

    #[inline(always)]
    pub(crate) fn thermal(&self) -> Option<&Thermal> {
        self.thermal.as_ref()
    }

    pub(super) fn terms(&self) -> Option<Terms> {
        dispatch!(AnyKernel, &self.law, |kernel: M| M::terms(kernel))
    }

    /// The step of the law itself, which knows nothing of heat.
    #[inline(always)]
    pub(super) fn law_step(&self, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
        dispatch!(AnyKernel, &self.law, |kernel: M| step::<M>(kernel, from, strain, dt, to))
    }

    #[inline(always)]
    pub(super) fn dissipation(&self, from: &State, to: &State) -> f64 {
        dispatch!(AnyKernel, &self.law, |kernel: M| M::dissipation(kernel, from.memory(), to.memory(), to.law_strain))
    }

    /// What the law itself gives a new wire at the last of `strains`.
    #[inline(never)]
    pub(super) fn law_response(&self, strains: &[f64]) -> Response {
        let mut state = self.virgin_state();
        strains.iter().fold(Response::default(), |_, &strain| self.law_step(&{ state }, strain, 0.0, &mut state))
    }

    /// A bound on the law's stress over its strain. A spring that is no softer leaves a cold wire slack at zero strain.
    fn steepest_secant(&self) -> f64 {
        let strains = std::iter::successors(Some(ELASTIC_RANGE[0]), |strain| Some(ELASTIC_RATIO * strain));
        let secant = |strain: f64| {
            let Response { stress, tangent } = self.law_response(&[strain]);
            // The secant here, and that which the tangent would give at the next strain.
            (stress / strain).max((stress / strain + tangent * (ELASTIC_RATIO - 1.0)) / ELASTIC_RATIO)
        };
        strains.take_while(|&strain| strain < ELASTIC_RANGE[1]).map(secant).fold(MIN_MODULUS, f64::max)
    }

    /// The memory of a new wire, before its temperature has shifted the law.
    fn virgin_state(&self) -> State {
        let mut state = State::default();
        dispatch!(AnyKernel, &self.law, |kernel: M| *state.memory_mut() = M::initial_memory(kernel));
        state
    }

    /// What it was made for.
    pub fn conditions(&self) -> Conditions {
        self.conditions
    }

    /// The state of a wire that has never been stretched.
    pub fn initial_state(&self) -> State {
        let mut state = self.virgin_state();
        if self.thermal.is_some() {
            self.move_isothermally(&mut state, 0.0);
        }
        state
    }

    /// Moves linearly from `from` to `strain` in `dt` seconds, and leaves the new state in `to`.
    #[inline(always)]
    pub fn step(&self, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
        match &self.thermal {
            Some(thermal) if thermal.acts() => self.thermal_step(thermal, from, strain, dt, to),
            _ => self.law_step(from, strain, dt, to),
        }
    }

    /// [`step`](Self::step), keeping the new state in place of the old.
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
        if self.thermal.is_some_and(|thermal| thermal.acts()) {
            return find_strain(from.strain, stress, |strain| {
                *to = *from;
                self.advance(to, strain, dt)
            });
        }
        dispatch!(AnyKernel, &self.law, |kernel: M| M::step_to_stress(kernel, from, stress, dt, to))
    }

    /// The law's internal variables in `state` by name, such as `transformed_strain`, in SI.
    pub fn outputs(&self, state: &State) -> Vec<(&'static str, f64)> {
        dispatch!(AnyKernel, &self.law, |kernel: M| M::outputs(kernel, state.memory(), state.strain))
    }
}
