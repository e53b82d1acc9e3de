//! A test of two like wires that pull against each other, as in a damper.
//!
//! It measures `stress(prestrain + travel) - stress(prestrain - travel)`. While one wire is slack, that is the other's
//! own stress. For the rest, a pair of flags is fitted to find the pre-strain and the lesser wire's share.

use itertools::{Itertools, izip};

use super::figures::StressStrain;
use super::least_squares::{Bounds, LevenbergMarquardt, cheapest};
use super::signal::turning_points;
use super::tensile::TensileTest;
use super::trace::Trace;
use crate::InputError;
use crate::law::{Conditions, Flag, Kernel, Law};
use crate::series::{highest, subsample};
use crate::units::Stress;

/// A pair as measured, signed so that its furthest travel is positive.
#[derive(Debug, Clone)]
pub(super) struct Pair {
    /// Of each wire at no travel.
    pub prestrain: f64,
    /// Over the length of one wire.
    pub travel: Vec<f64>,
    /// The force over the area of one wire, Pa.
    pub stress: Vec<f64>,
    /// The flag that fits either wire.
    flag: Kernel,
}

/// The activation strain and stress, the plateau's share of the modulus, beta and the pre-strain. Strains are over
/// the amplitude, and the stress over its peak.
const BOUNDS: [Bounds; 5] = [[0.01, 1.5], [0.1, 3.0], [1e-5, 0.5], [0.0, 1.0], [-0.5, 1.0]];
const PRESTRAIN: usize = 4;
/// A smaller pre-strain, over the amplitude, counts as none.
const MIN_PRESTRAIN: f64 = 1e-3;
/// A pre-strain is kept only where it leaves at most this share of the squared error.
const PRESTRAIN_GAIN: f64 = 0.6;
/// Past either of these, the level of the plateaus does not show: the pre-strain over the amplitude, and beta.
const MAX_PRESTRAIN: f64 = 0.9;
const MAX_BETA: f64 = 0.97;
/// The flags are fitted from so many turning points before the end, on at most so many rows.
const SETTLED_TURNS: usize = 6;
const MAX_ROWS: usize = 600;

/// The stresses of both wires along `travel`, from virgin wires that are stretched to `prestrain`.
pub(super) fn stresses(kernel: &Kernel, prestrain: f64, travel: &[f64]) -> impl Iterator<Item = [f64; 2]> {
    let wire = |sign: f64| {
        kernel.stresses([prestrain].into_iter().chain(travel.iter().map(move |travel| prestrain + sign * travel)))
    };
    wire(1.0).zip(wire(-1.0)).skip(1).map(Into::into)
}

impl Pair {
    /// Turns `test` into that of the wire that first goes furthest, and returns the pair as measured.
    pub fn separate(test: &mut TensileTest) -> Result<Self, InputError> {
        let furthest = test.strain.iter().fold(0.0, |furthest, travel| travel.abs().max(furthest));
        let sign = test.strain.iter().find(|travel| travel.abs() > 0.95 * furthest).map_or(1.0, |first| first.signum());
        let [travel, stress] = [&test.strain, &test.stress].map(|column| column.iter().map(|v| sign * v).collect_vec());
        let (flag, prestrain) = fit_flags(StressStrain { strain: &travel, stress: &stress });
        if prestrain > MAX_PRESTRAIN * highest(&travel) || (prestrain > 0.0 && flag.beta > MAX_BETA) {
            let cause = "force and travel take both signs, as with two opposed wires, but neither wire goes slack, \
                         so the test shows only the difference of their stresses";
            return Err(InputError::new(&test.file, cause).help("test one wire alone, or travel past the pre-strain"));
        }
        let kernel = Law::Flag(flag).kernel(Conditions::ASSUMED);
        let wire =
            izip!(&travel, &stress, stresses(&kernel, prestrain, &travel)).map(|(&travel, stress, [own, other])| {
                ((prestrain + travel).max(0.0), if travel > 0.0 { stress + other } else { own })
            });
        (test.strain, test.stress) = wire.unzip();
        Ok(Self { prestrain, travel, stress, flag: kernel })
    }

    /// Puts the pre-straining, as the flag gives it, before the `first` cycle. No fit is then left to guess at it.
    pub fn prepend_prestraining(&self, first: &mut Trace) {
        const POINTS: u32 = 32;
        if self.prestrain > 0.0 && first.strain[0] > 0.0 {
            let lead = (0..POINTS).map(|point| first.strain[0] * f64::from(point) / f64::from(POINTS));
            let stress = self.flag.stresses(lead.clone()).chain(first.stress.iter().copied()).collect();
            let strain = lead.chain(first.strain.iter().copied()).collect();
            *first = Trace::through(strain, stress, first.reversals, first.rate, first.temperature);
        }
    }
}

/// The flag and the pre-strain of the pair that fits the last cycles best. Slack counts as no pre-strain.
fn fit_flags(pair: StressStrain) -> (Flag, f64) {
    let turns = turning_points(pair);
    let settled = (turns[turns.len().saturating_sub(SETTLED_TURNS)]..pair.strain.len()).collect_vec();
    let rows = subsample(&settled, MAX_ROWS).chain(&turns).copied().sorted().collect_vec();
    let travel = rows.iter().map(|&row| pair.strain[row]).collect_vec();
    let (amplitude, peak) = (highest(pair.strain), highest(pair.stress));
    let flag = |x: &[f64]| {
        let (strain, stress, plateau_share, beta) = (x[0] * amplitude, x[1] * peak, x[2], x[3]);
        let modulus = stress / strain;
        let [modulus, plateau_modulus, activation_stress] = [modulus, plateau_share * modulus, stress].map(Stress);
        Flag { modulus, plateau_modulus, activation_stress, beta, ..Flag::default() }
    };
    let misfit = |x: &[f64]| {
        let kernel = Law::Flag(flag(x)).kernel(Conditions::ASSUMED);
        let fitted =
            stresses(&kernel, x[PRESTRAIN] * amplitude, &travel).zip(&rows).filter(|(_, row)| **row >= settled[0]);
        fitted.map(|([own, other], &row)| (own - other - pair.stress[row]) / peak).collect_vec()
    };
    let fit = |prestrain: f64, range: Bounds| {
        let (mut x, bounds) = ([0.2, 0.8, 0.03, 0.5, prestrain], [&BOUNDS[..PRESTRAIN], &[range]].concat());
        (LevenbergMarquardt::new(60, 1e-4).minimise(&misfit, &mut x, &bounds), x)
    };
    let (plain_cost, plain) = fit(0.0, [BOUNDS[PRESTRAIN][0], 0.0]);
    let taut = [0.05, 0.15, 0.3, 0.5, 0.7, 1.0].map(|start| fit(start, BOUNDS[PRESTRAIN]));
    let (taut_cost, taut) = cheapest(taut);
    let x = if taut_cost < PRESTRAIN_GAIN * plain_cost { taut } else { plain };
    (flag(&x), if x[PRESTRAIN] > MIN_PRESTRAIN { x[PRESTRAIN] * amplitude } else { 0.0 })
}
