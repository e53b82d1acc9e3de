//! A law that is a sum of terms, stepping as many wires at once as a SIMD register holds.
//!
//! It gives the answers of [`Kernel::step`], to which it leaves any wire whose move is long or hard to balance.

use std::sync::Arc;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use pulp::Simd;

use super::lane::{Lane, Real, Register};
use super::state::{MEMORY, Response, State};
use super::thermal::{Own, PIECE, Thermal};
use super::{Kernel, Term, Terms};

/// One iteration balances a wire's heat, and each corner of the law that the step turns takes another.
const MAX_ITERATIONS: usize = 3;

/// The numbers of a [`State`], in its order: each for one wire, or for a register of them.
pub(crate) type States<T> = [T; MEMORY + 5];

pub(crate) struct Abreast {
    pub kernel: Arc<Kernel>,
    terms: Terms,
    /// That of each loop.
    frictions: Vec<f64>,
}

impl Abreast {
    /// There is none unless the law is a sum of terms.
    pub fn new(kernel: Arc<Kernel>) -> Option<Self> {
        let terms = kernel.terms()?;
        Some(Self { frictions: terms.loops.iter().map(Term::friction).collect(), terms, kernel })
    }

    /// Moves each wire from `from` to its `strain` in `dt` seconds, and gives their stresses and tangents.
    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        from: &States<S::f64s>,
        strain: Register<S>,
        dt: f64,
        to: &mut States<S::f64s>,
    ) -> [Register<S>; 2] {
        match self.kernel.thermal() {
            Some(thermal) if thermal.acts() => self.step_with_heat(thermal, from, strain, dt, to),
            _ => {
                let [stress, tangent, _] = self.sum(from, strain, to);
                [stress, tangent]
            }
        }
    }

    /// The wires' temperatures in `states`, K.
    #[inline(always)]
    pub fn temperature<S: Simd>(&self, simd: S, &[.., warming, _, _, _]: &States<S::f64s>) -> Register<S> {
        Register(simd, warming) + Register::splat(simd, self.kernel.conditions().temperature)
    }

    #[inline(always)]
    fn step_with_heat<S: Simd>(
        &self,
        thermal: &Thermal,
        from: &States<S::f64s>,
        strain: Register<S>,
        dt: f64,
        to: &mut States<S::f64s>,
    ) -> [Register<S>; 2] {
        let (&[.., start, warming, law_strain, law_stress, law_tangent], zero) = (from, strain.zero());
        let mut own =
            Own { strain: zero.with(law_strain), stress: zero.with(law_stress), tangent: zero.with(law_tangent) };
        let air = self.kernel.conditions().temperature;
        let heating = thermal.heating(own, zero.with(warming), strain, air, thermal.heat_left(dt));
        let mut correction = thermal.correct(heating.balance, own);
        let [mut dissipated, mut unbalanced] = [zero; 2];
        for _ in 0..MAX_ITERATIONS {
            let tried = own.strain + correction.strain;
            let [stress, tangent, friction] = self.sum(from, tried, to);
            own = thermal.extended(tried, stress, tangent);
            correction = thermal.correct(heating.balance, own);
            (dissipated, unbalanced) = (friction.abs(), correction.strain.exceeds(correction.tolerance()));
            if unbalanced.sum() == 0.0 {
                break;
            }
        }
        let warming = thermal.warming(heating, own) + dissipated * heating.per_heat;
        to[MEMORY..].copy_from_slice(&[strain.1, warming.1, own.strain.1, own.stress.1, own.tangent.1]);
        let [stress, tangent] = correction.response(strain);
        let left = unbalanced + (strain.larger(zero) - zero.with(start).larger(zero)).exceeds(zero.all(PIECE));
        if left.sum() == 0.0 {
            return [stress, tangent];
        }
        let mut rows = [left.1, strain.1, stress.1, tangent.1];
        self.step_singly(cast_slice(from), cast_slice_mut(&mut rows), dt, cast_slice_mut(to));
        [zero.with(rows[2]), zero.with(rows[3])]
    }

    /// `rows` has a register of each: whether a wire is left to step, its strain, and room for its stress and tangent.
    #[inline(never)]
    fn step_singly(&self, from: &[f64], rows: &mut [f64], dt: f64, to: &mut [f64]) {
        let lanes = rows.len() / 4;
        for lane in 0..lanes {
            if rows[lane] != 0.0 {
                let mut state: State = cast::<States<f64>, _>(std::array::from_fn(|part| from[part * lanes + lane]));
                let Response { stress, tangent } = self.kernel.advance(&mut state, rows[lanes + lane], dt);
                (rows[2 * lanes + lane], rows[3 * lanes + lane]) = (stress, tangent);
                for (part, value) in cast::<_, States<f64>>(state).into_iter().enumerate() {
                    to[part * lanes + lane] = value;
                }
            }
        }
    }

    /// The stress and the tangent of the terms, and the heat that their friction gives off, with the move's sign.
    #[inline(always)]
    fn sum<S: Simd>(&self, from: &States<S::f64s>, strain: Register<S>, to: &mut States<S::f64s>) -> [Register<S>; 3] {
        let zero = strain.zero();
        let [mut of_ramps, mut ramps_slope, mut of_loops, mut loops_slope, mut friction] = [zero; 5];
        for term in &self.terms.backbone {
            let (onset, modulus) = (zero.all(term.onset), zero.all(term.modulus));
            let held = strain.ramp(onset, zero.all(term.width));
            of_ramps = of_ramps.plus(modulus, held);
            ramps_slope = ramps_slope + held.if_equal(strain - onset, modulus);
        }
        for ((term, &own_friction), (&from, to)) in
            self.terms.loops.iter().zip(&self.frictions).zip(from.iter().zip(to))
        {
            let (onset, finish, modulus) = (zero.all(term.onset), zero.all(term.finish), zero.all(term.modulus));
            let (before, mut after) = (zero.with(from), zero.with(from));
            of_loops = of_loops.plus(modulus, strain.hysteron([onset, zero.all(term.width), finish], &mut after));
            loops_slope = loops_slope + after.if_equal(before, strain.within(onset, finish).if_equal(strain, modulus));
            friction = friction.plus(zero.all(own_friction), after - before);
            *to = after.1;
        }
        [of_ramps + of_loops, ramps_slope + loops_slope, friction]
    }
}
