//! A wire's own temperature, for any safe law.
//!
//! The law is read as a spring in series with a transformation strain, `strain - stress / modulus`. Warming raises the
//! stress on that part by `shift = slope * (T - T0)`, so that
//!
//! ```text
//! stress = law(strain - shift / modulus) + shift
//! capacity dT = slope T d(transformation strain) + heat of dissipation - 4 convection / diameter (T - T_air) dt
//! ```
//!
//! Both lines follow from one free energy, whatever the law, and so the wire obeys the second law of thermodynamics.

use super::branchless::larger;
use super::kernel::{Kernel, Law};
use super::lane::Real;
use super::state::{Response, State};

/// A move is cut into pieces of this much strain. The heat of dissipation lags by one, which is under 1 MPa.
pub(super) const PIECE: f64 = 2e-3;
const MAX_PIECES: f64 = 256.0;

/// The law's own strain is found to within this, and the rest is made good along its tangent.
const TOLERANCE: f64 = 1e-9;

/// Where a wire goes slack is found more closely, since its memory stays there.
const SLACK_TOLERANCE: f64 = 1e-13;

const MAX_ITERATIONS: usize = 200;

/// The most strain that one iteration adds in looking for zero stress, which a level plateau would make infinite.
const MAX_SLACK_STEP: f64 = 0.01;

/// A wire this near to the air's temperature has reached it, K.
const SETTLED: f64 = 1e-6;

/// A stress this near to the one before needs no restoring, Pa.
const SAME_STRESS: f64 = 1.0;

/// Reversing by this much strain crosses any wire's loop. So many halvings find the part of it to about 0.01 Pa.
const CROSSING: f64 = 0.03;
const HALVINGS: usize = 38;

/// The constants of a law that has a slope, in SI.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Thermal {
    pub slope: f64,
    /// One over the heat capacity.
    pub per_capacity: f64,
    /// Of the spring in series, and one over that.
    pub modulus: f64,
    pub compliance: f64,
    /// The shift of a wire at rest, which is zero within the temperatures at which the law is given.
    pub shift: f64,
    /// The rate at which warming decays, 1/s. A wire without one is isothermal.
    pub cooling: Option<f64>,
}

/// What is left after `exponent` time constants: of the warming at the start, and of heat that was released evenly.
#[inline(always)]
pub(crate) fn heat_left(exponent: f64) -> [f64; 2] {
    if exponent < 1e-3 {
        let of_release = 1.0 - exponent * (0.5 - exponent * (1.0 / 6.0));
        return [1.0 - exponent * of_release, of_release];
    }
    let lost = -(-exponent).exp_m1();
    [1.0 - lost, lost / exponent]
}

/// The heat balance of one step: `shift + stiffening * (gain in transformation strain)` is the shift at its end.
#[derive(Clone, Copy)]
pub(super) struct Balance<R> {
    strain: R,
    pub shift: R,
    stiffening: R,
    /// The transformation strain at its start.
    transformed: R,
}

/// Where the law itself stands, once the wire's temperature has shifted it.
#[derive(Clone, Copy)]
pub(super) struct Own<R> {
    pub strain: R,
    pub stress: R,
    pub tangent: R,
}

impl State {
    #[inline(always)]
    fn own(&self) -> Own<f64> {
        Own { strain: self.law_strain, stress: self.law_stress, tangent: self.law_tangent }
    }
}

/// The heat of one step, before the wire has moved.
#[derive(Clone, Copy)]
pub(super) struct Heating<R> {
    pub balance: Balance<R>,
    /// What cooling leaves of the warming at its start.
    pub warming: R,
    /// The warming for a unit of transformation strain, and for a unit of heat that is dissipated.
    latent: R,
    pub per_heat: f64,
}

/// Newton's correction to the law's own strain, and the wire's answer once that is made.
#[derive(Clone, Copy)]
pub(super) struct Correction<R> {
    pub strain: R,
    pub stress: R,
    pub tangent: R,
}

impl<R: Real> Correction<R> {
    /// The size under which it is the last.
    #[inline(always)]
    pub fn tolerance(self) -> R {
        self.stress.zero().if_below(self.stress, self.stress.all(TOLERANCE), self.stress.all(SLACK_TOLERANCE))
    }

    /// The stress and the tangent of a wire at `strain`, which is slack below zero.
    #[inline(always)]
    pub fn response(self, strain: R) -> [R; 2] {
        let zero = strain.zero();
        [zero.if_below(strain, self.stress, zero), strain.if_below(zero, zero, self.tangent)]
    }
}

impl Thermal {
    /// Whether a step differs from the law's own.
    #[inline(always)]
    pub fn acts(&self) -> bool {
        self.cooling.is_some() || self.shift != 0.0
    }

    /// What is left after `dt` seconds, as [`heat_left`] gives it. An isothermal wire keeps no heat.
    #[inline(always)]
    pub fn heat_left(&self, dt: f64) -> [f64; 2] {
        self.cooling.map_or([0.0; 2], |cooling| heat_left(cooling * dt))
    }

    /// Starts a step to `strain`, for a wire that is `warming` above the `air` and keeps so much of its `heat`.
    #[inline(always)]
    pub(super) fn heating<R: Real>(&self, own: Own<R>, warming: R, strain: R, air: f64, heat: [f64; 2]) -> Heating<R> {
        let ([of_warming, of_release], zero) = (heat, strain.zero());
        let per_heat = of_release * self.per_capacity;
        let (latent, warming) =
            ((warming + zero.all(air)).larger(zero) * (self.slope * per_heat), warming * of_warming);
        let balance = Balance {
            strain: strain.larger(zero),
            shift: zero.all(self.shift) + warming * self.slope,
            stiffening: latent * self.slope,
            transformed: self.transformed(own),
        };
        Heating { balance, warming, latent, per_heat }
    }

    /// The warming at the end of that step, but for the heat of dissipation.
    #[inline(always)]
    pub(super) fn warming<R: Real>(&self, heating: Heating<R>, own: Own<R>) -> R {
        heating.warming + heating.latent * (self.transformed(own) - heating.balance.transformed)
    }

    /// The law's answer at `strain`. Below zero, where a law is slack, the spring in series goes on.
    #[inline(always)]
    pub(super) fn extended<R: Real>(&self, strain: R, stress: R, tangent: R) -> Own<R> {
        let (zero, modulus) = (strain.zero(), strain.all(self.modulus));
        let stress = strain.if_below(zero, strain * modulus, stress);
        Own { strain, stress, tangent: strain.if_below(zero, modulus, tangent) }
    }

    #[inline(always)]
    fn transformed<R: Real>(&self, own: Own<R>) -> R {
        own.strain - own.stress * self.compliance
    }

    /// A wire that would have to push goes slack instead, and stays at the length where it carries nothing.
    #[inline(always)]
    pub(super) fn correct<R: Real>(&self, balance: Balance<R>, own: Own<R>) -> Correction<R> {
        let (zero, one) = (own.strain.zero(), own.strain.all(1.0));
        let shift = balance.shift + balance.stiffening * (self.transformed(own) - balance.transformed);
        let shift_slope = balance.stiffening * (one - own.tangent * self.compliance);
        let (stress, stress_slope) = (own.stress + shift, own.tangent + shift_slope);
        let share = one / (one + shift_slope * self.compliance).larger(one.all(0.1));
        let strain = (balance.strain - own.strain - shift * self.compliance) * share;
        let taut = Correction { strain, stress: stress + stress_slope * strain, tangent: stress_slope * share };
        if taut.stress.is_surely_not_negative() {
            return taut;
        }
        let slack = strain.larger(((zero - stress) / stress_slope.larger(one)).smaller(one.all(MAX_SLACK_STEP)));
        Correction {
            strain: taut.stress.if_below(zero, slack, strain),
            stress: taut.stress.larger(zero),
            tangent: taut.stress.if_below(zero, zero, taut.tangent),
        }
    }
}

impl Kernel {
    #[inline(always)]
    pub(super) fn thermal_step(
        &self,
        thermal: &Thermal,
        from: &State,
        strain: f64,
        dt: f64,
        to: &mut State,
    ) -> Response {
        match (larger(strain, 0.0) - larger(from.strain, 0.0)).abs() > PIECE {
            true => self.step_in_pieces(thermal, from, strain, dt, to),
            false => self.step_piece(thermal, from, strain, dt, to).0,
        }
    }

    /// To keep the stress continuous in `strain`, all the pieces but the last have one length, and a shorter last one
    /// feels only its share of the heat that was dissipated in the piece before.
    #[inline(never)]
    fn step_in_pieces(&self, thermal: &Thermal, from: &State, strain: f64, dt: f64, to: &mut State) -> Response {
        let travel = strain - from.strain;
        let (piece, pace) = (larger(travel.abs() / MAX_PIECES, PIECE).copysign(travel), dt / travel.abs());
        let (mut state, mut lagging) = (*from, 0.0);
        loop {
            let next = if state.strain < 0.0 { 0.0 } else { larger(state.strain + piece, 0.0) };
            let goes_on = (strain - next) * travel > 0.0 && (next - state.strain) * travel > 0.0;
            let next = if goes_on { next } else { strain };
            let length = (next - state.strain).abs();
            let withheld = lagging * larger(1.0 - length / piece.abs(), 0.0);
            state.warming -= withheld;
            let (response, by_dissipation) = self.step_piece(thermal, &state, next, pace * length, to);
            to.warming += withheld;
            if !goes_on {
                return response;
            }
            (state, lagging) = (*to, by_dissipation);
        }
    }

    /// The latent heat is implicit, since any lag in it would act as negative damping. The warming by dissipation
    /// is felt only afterwards, and is returned too.
    #[inline(always)]
    fn step_piece(&self, thermal: &Thermal, from: &State, strain: f64, dt: f64, to: &mut State) -> (Response, f64) {
        let air = self.conditions().temperature;
        let heating = thermal.heating(from.own(), from.warming, strain, air, thermal.heat_left(dt));
        // Half of the wires in a structure are slack at any time. With no martensite in them, they only cool.
        if strain < 0.0 && from.law_strain <= 0.0 && heating.balance.shift >= 0.0 {
            let (law_strain, law_tangent) = (-heating.balance.shift * thermal.compliance, thermal.modulus);
            let (warming, law_stress) = (heating.warming, thermal.modulus * law_strain);
            *to = State { strain, warming, law_strain, law_stress, law_tangent, ..*from };
            return (Response::default(), 0.0);
        }
        let [stress, tangent] = self.balance(thermal, heating.balance, from, to).response(strain);
        let by_dissipation = heating.per_heat * self.dissipation(from, to);
        (to.strain, to.warming) = (strain, thermal.warming(heating, to.own()) + by_dissipation);
        (Response { stress, tangent }, by_dissipation)
    }

    /// Finds the law's own strain by Newton's method inside a bracket. The first guess, which is made along the last
    /// tangent, is right unless the step turns a corner.
    #[inline(always)]
    fn balance(&self, thermal: &Thermal, balance: Balance<f64>, from: &State, to: &mut State) -> Correction<f64> {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut strain = from.law_strain + thermal.correct(balance, from.own()).strain;
        for _ in 0..MAX_ITERATIONS {
            let Response { stress, tangent } = self.law_step(from, strain, 0.0, to);
            let own = thermal.extended(strain, stress, tangent);
            (to.law_strain, to.law_stress, to.law_tangent) = (strain, own.stress, own.tangent);
            let correction = thermal.correct(balance, own);
            if correction.strain.abs() < correction.tolerance() {
                return correction;
            }
            *(if correction.strain > 0.0 { &mut low } else { &mut high }) = strain;
            let newton = strain + correction.strain;
            strain = if low < newton && newton < high { newton } else { 0.5 * (low + high) };
        }
        thermal.correct(balance, to.own())
    }

    /// Moves `state` to `strain` with the wire's temperature held, and returns the stress.
    #[inline(never)]
    pub(super) fn move_isothermally(&self, state: &mut State, strain: f64) -> f64 {
        let from = *state;
        let Some(thermal) = self.thermal() else { return self.law_step(&from, strain, 0.0, state).stress };
        let shift = thermal.shift + thermal.slope * from.warming;
        let balance = Balance { strain: larger(strain, 0.0), shift, stiffening: 0.0, transformed: 0.0 };
        let stress = self.balance(thermal, balance, &from, state).stress;
        state.strain = strain;
        stress
    }

    /// Moves `state` across its loop, at the same strain, until it carries `stress` or reaches a plateau.
    ///
    /// Stretching a wire and bringing it back lowers its stress, and the reverse raises it.
    fn restore_stress(&self, state: &mut State, stress: f64) {
        let (strain, start) = (state.strain, *state);
        let excess = self.move_isothermally(state, strain) - stress;
        if excess.abs() < SAME_STRESS {
            return;
        }
        let mut is_enough = |detour: f64| {
            *state = start;
            self.move_isothermally(state, strain + detour.copysign(excess));
            (self.move_isothermally(state, strain) - stress) * excess <= 0.0
        };
        if !is_enough(CROSSING) {
            return;
        }
        // Bisection on the detour. Each trial leaves `state` at its end.
        let (mut short, mut long) = (0.0, CROSSING);
        for _ in 0..HALVINGS {
            let middle = 0.5 * (short + long);
            (short, long) = if is_enough(middle) { (short, middle) } else { (middle, long) };
        }
    }
}

impl Law {
    /// Lets the `air` go linearly from one temperature to another in `dt` seconds, before the step that takes as long.
    ///
    /// The `kernel` moves to the temperature that a wire at rest would then have. The wire in `state` keeps its stress
    /// until a plateau reaches it, which gives it thermal hysteresis.
    #[inline(always)]
    pub fn follow_air(&self, kernel: &mut Kernel, state: &mut State, air: [f64; 2], dt: f64) {
        if air != [kernel.conditions().temperature; 2] {
            self.follow_changing_air(kernel, state, air, dt);
        }
    }

    #[cold]
    fn follow_changing_air(&self, kernel: &mut Kernel, state: &mut State, [before, now]: [f64; 2], dt: f64) {
        let mut conditions = kernel.conditions();
        let [of_lag, of_change] = kernel.thermal().map_or([0.0; 2], |thermal| thermal.heat_left(dt));
        let lag = of_lag * (conditions.temperature - before) - of_change * (now - before);
        conditions.temperature = if lag.abs() < SETTLED { now } else { now + lag };
        let strain = state.strain;
        let stress = self.is_safe().then(|| kernel.move_isothermally(state, strain));
        self.retune(kernel, conditions);
        if let Some(stress) = stress {
            kernel.restore_stress(state, stress);
        }
    }
}
