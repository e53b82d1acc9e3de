//! The wires of all the braces, side by side in SIMD lanes.
//!
//! A bank takes over from the [`Bundle`]s once the structure has settled, if they all have one law that can be
//! stepped [`Abreast`].

use std::sync::Arc;

use bytemuck::cast;
use pulp::{Arch, Simd, WithSimd};

use super::bundle::Bundle;
use super::{Vector, WireState};
use crate::law::{Abreast, Lane, Real, Register, States};

/// The strain that stands for a broken wire, or for a lane with none.
const SLACK: f64 = -1.0;

/// `N` numbers for each wire, laid out as `N` registers for each register of wires.
#[derive(Clone)]
struct Table<const N: usize> {
    values: Vector,
    lanes: usize,
}

impl<const N: usize> Table<N> {
    /// Spare lanes are filled with `spare`.
    fn new(lanes: usize, wires: Vec<[f64; N]>, spare: [f64; N]) -> Self {
        let value =
            |index: usize| wires.get(index / (N * lanes) * lanes + index % lanes).unwrap_or(&spare)[index / lanes % N];
        Self { values: (0..N * wires.len().next_multiple_of(lanes)).map(value).collect(), lanes }
    }

    fn get(&self, wire: usize) -> [f64; N] {
        let first = wire / self.lanes * N * self.lanes + wire % self.lanes;
        std::array::from_fn(|part| self.values[first + part * self.lanes])
    }

    #[inline(always)]
    fn registers<S: Simd>(&mut self) -> &mut [[S::f64s; N]] {
        self.values.lanes_mut::<S>().as_chunks_mut().0
    }
}

pub(super) struct Bank {
    law: Abreast,
    /// The law's state at the last commit, and after the last trial.
    committed: Table<{ size_of::<States<u8>>() }>,
    tried: Table<{ size_of::<States<u8>>() }>,
    /// The pre-strain, the strain per metre, the area and the rupture strain.
    sizes: Table<4>,
    /// The last trial's elongation, strain and force.
    trials: Table<3>,
    /// The numbers of each [`WireState`].
    records: Table<9>,
    arch: Arch,
}

impl Bank {
    /// There is none unless the `bundles` suit one.
    pub fn new(bundles: &[Bundle], arch: Arch) -> Option<Self> {
        let (kernel, _) = bundles.first()?.law()?;
        let state = |bundle: &Bundle| bundle.law().filter(|law| Arc::ptr_eq(law.0, kernel)).map(|law| cast(*law.1));
        let size = |bundle: &Bundle| {
            let wire = bundle.installed.wire;
            [wire.prestrain, wire.length.recip(), wire.area(), bundle.installed.rupture_strain]
        };
        let lanes = arch.dispatch(CountLanes);
        let states = Table::new(lanes, bundles.iter().map(state).collect::<Option<_>>()?, cast(kernel.initial_state()));
        Some(Self {
            law: Abreast::new(kernel.clone())?,
            committed: states.clone(),
            tried: states,
            sizes: Table::new(lanes, bundles.iter().map(size).collect(), [SLACK, 0.0, 0.0, 0.0]),
            trials: Table::new(lanes, vec![[0.0; 3]; bundles.len()], [0.0; 3]),
            records: Table::new(lanes, bundles.iter().map(|bundle| cast(bundle.state)).collect(), [0.0; 9]),
            arch,
        })
    }

    pub fn wire(&self, index: usize) -> WireState {
        cast(self.records.get(index))
    }

    /// Tries the `elongations` that start this vector, from the state last committed. It writes whole registers of
    /// `forces` and `tangents`.
    #[inline(never)]
    pub fn react(&mut self, elongations: &Vector, dt: f64, forces: &mut Vector, tangents: &mut Vector) {
        self.arch.dispatch(React { bank: self, elongations, dt, forces, tangents });
    }

    /// Keeps the last trial.
    #[inline(never)]
    pub fn commit(&mut self) {
        self.arch.dispatch(Commit(self));
    }
}

struct CountLanes;

impl WithSimd for CountLanes {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F64_LANES
    }
}

struct React<'a> {
    bank: &'a mut Bank,
    elongations: &'a Vector,
    dt: f64,
    forces: &'a mut Vector,
    tangents: &'a mut Vector,
}

impl WithSimd for React<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Bank { law, committed, tried, sizes, trials, records, .. }, zero) =
            (self.bank, Register::splat(simd, 0.0));
        let (from, to, sizes) = (committed.registers::<S>(), tried.registers::<S>(), sizes.registers::<S>());
        let (trials, records) = (trials.registers::<S>(), records.registers::<S>());
        let (forces, tangents) = (self.forces.lanes_mut::<S>(), self.tangents.lanes_mut::<S>());
        for (i, (from, &elongation)) in from.iter().zip(self.elongations.lanes::<S>()).enumerate() {
            let ([prestrain, per_metre, area, rupture], [_, _, peak_strain, ..]) = (sizes[i], records[i]);
            let (per_metre, area) = (zero.with(per_metre), zero.with(area));
            let strain = zero.with(prestrain).plus(zero.with(elongation), per_metre);
            let strain = zero.with(rupture).if_below(zero.with(peak_strain), zero.all(SLACK), strain);
            let [stress, tangent] = law.step(from, strain, self.dt, &mut to[i]);
            (forces[i], tangents[i]) = ((stress * area).1, (tangent * (area * per_metre)).1);
            trials[i] = [elongation, strain.1, forces[i]];
        }
    }
}

struct Commit<'a>(&'a mut Bank);

impl WithSimd for Commit<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (Bank { law, committed, tried, trials, records, .. }, zero) = (self.0, Register::splat(simd, 0.0));
        std::mem::swap(&mut committed.values, &mut tried.values);
        let wires = trials.registers::<S>().iter().zip(records.registers::<S>());
        for (states, (&[to, strain, new_force], record)) in committed.registers::<S>().iter().zip(wires) {
            let [elongation, force, peak_strain, peak_force, work, temperature, peak_temperature, peak_increment, _] =
                record;
            let increment = zero.with(to) - zero.with(*elongation);
            *work = zero.with(*work).plus((zero.with(*force) + zero.with(new_force)) * 0.5, increment).1;
            (*elongation, *force, *temperature) = (to, new_force, law.temperature(simd, states).1);
            *peak_strain = zero.with(strain).larger(zero.with(*peak_strain)).1;
            *peak_force = zero.with(new_force).larger(zero.with(*peak_force)).1;
            *peak_temperature = zero.with(*temperature).larger(zero.with(*peak_temperature)).1;
            *peak_increment = increment.abs().larger(zero.with(*peak_increment)).1;
        }
    }
}
