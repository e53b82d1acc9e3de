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

use super::branchless::{larger, smaller};
use super::kernel::{Kernel, Law};
use super::state::{Response, State};

/// A move is cut into pieces of this much strain. The heat of dissipation lags by one, which is under 1 MPa.
const PIECE: f64 = 2e-3;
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
struct Balance {
    strain: f64,
    shift: f64,
    stiffening: f64,
    /// The transformation strain at its start.
    transformed: f64,
}

impl Thermal {
    /// Whether a step differs from the law's own.
    #[inline(always)]
    pub fn acts(&self) -> bool {
        self.cooling.is_some() || self.shift != 0.0
    }

    #[inline(always)]
    fn transformed(&self, state: &State) -> f64 {
        state.law_strain - state.law_stress * self.compliance
    }

    /// Newton's correction to the law's strain in `state`, and the wire's answer once that is made.
    ///
    /// A wire that would have to push goes slack instead, and stays at the length where it carries nothing.
    #[inline(always)]
    fn correct(&self, balance: Balance, state: &State) -> (f64, Response) {
        let shift = balance.shift + balance.stiffening * (self.transformed(state) - balance.transformed);
        let shift_slope = balance.stiffening * (1.0 - state.law_tangent * self.compliance);
        let (stress, stress_slope) = (state.law_stress + shift, state.law_tangent + shift_slope);
        let share = larger(1.0 + shift_slope * self.compliance, 0.1).recip();
        let taut = (balance.strain - state.law_strain - shift * self.compliance) * share;
        let response = Response { stress: stress + stress_slope * taut, tangent: stress_slope * share };
        if response.stress >= 0.0 {
            return (taut, response);
        }
        (larger(taut, smaller(-stress / larger(stress_slope, 1.0), MAX_SLACK_STEP)), Response::default())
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
        let [of_warming, of_release] = thermal.cooling.map_or([0.0; 2], |cooling| heat_left(cooling * dt));
        let (warming, per_heat) = (of_warming * from.warming, of_release * thermal.per_capacity);
        let shift = thermal.shift + thermal.slope * warming;
        // Half of the wires in a structure are slack at any time. With no martensite in them, they only cool.
        if strain < 0.0 && from.law_strain <= 0.0 && shift >= 0.0 {
            let (law_strain, law_tangent) = (-shift * thermal.compliance, thermal.modulus);
            *to = State { strain, warming, law_strain, law_stress: thermal.modulus * law_strain, law_tangent, ..*from };
            return (Response::default(), 0.0);
        }
        let latent = thermal.slope * larger(self.temperature(from), 0.0) * per_heat;
        let transformed = thermal.transformed(from);
        let balance = Balance { strain: larger(strain, 0.0), shift, stiffening: thermal.slope * latent, transformed };
        let response = self.balance(thermal, balance, from, to);
        let by_dissipation = per_heat * self.dissipation(from, to);
        to.warming = warming + latent * (thermal.transformed(to) - transformed) + by_dissipation;
        to.strain = strain;
        let stress = if strain > 0.0 { response.stress } else { 0.0 };
        (Response { stress, tangent: if strain < 0.0 { 0.0 } else { response.tangent } }, by_dissipation)
    }

    /// Finds the law's own strain by Newton's method inside a bracket. The first guess, which is made along the last
    /// tangent, is right unless the step turns a corner.
    #[inline(always)]
    fn balance(&self, thermal: &Thermal, balance: Balance, from: &State, to: &mut State) -> Response {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut strain = from.law_strain + thermal.correct(balance, from).0;
        for _ in 0..MAX_ITERATIONS {
            let own = self.law_step(from, strain, 0.0, to);
            // Below zero strain, where a law is slack, the spring in series goes on.
            let own = if strain < 0.0 {
                Response { stress: thermal.modulus * strain, tangent: thermal.modulus }
            } else {
                own
            };
            (to.law_strain, to.law_stress, to.law_tangent) = (strain, own.stress, own.tangent);
            let (correction, response) = thermal.correct(balance, to);
            if correction.abs() < if response.stress > 0.0 { TOLERANCE } else { SLACK_TOLERANCE } {
                return response;
            }
            *(if correction > 0.0 { &mut low } else { &mut high }) = strain;
            let newton = strain + correction;
            strain = if low < newton && newton < high { newton } else { 0.5 * (low + high) };
        }
        thermal.correct(balance, to).1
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
        if excess.abs() < 1.0 {
            return;
        }
        let mut is_enough = |detour: f64| {
            *state = start;
            self.move_isothermally(state, strain + detour.copysign(excess));
            (self.move_isothermally(state, strain) - stress) * excess <= 0.0
        };
        let (mut short, mut long) = (0.0, CROSSING);
        for _ in 0..if is_enough(long) { HALVINGS } else { 0 } {
            let middle = 0.5 * (short + long);
            *(if is_enough(middle) { &mut long } else { &mut short }) = middle;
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
        let cooling = kernel.thermal().and_then(|thermal| thermal.cooling);
        let [of_lag, of_change] = cooling.map_or([0.0; 2], |cooling| heat_left(cooling * dt));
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
