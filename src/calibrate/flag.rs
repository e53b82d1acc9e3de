//! Fitting the flag law.

use super::data::Data;
use super::least_squares::{Bounds, LevenbergMarquardt, cheapest};
use crate::law::{Flag, Law};
use crate::series::{bounds, mean, rounded};
use crate::units::{Ratio, Stress, StressSlope, Temperature};

/// Hardening is kept only where it leaves at most this share of the squared error.
const HARDENING_GAIN: f64 = 0.7;

/// A flag with a smaller squared error needs no hardening.
const EXACT: f64 = 1e-8;

/// Martensite is at least this stiff beside austenite.
const MIN_MARTENSITE_SHARE: f64 = 0.2;

const OPTIMISER: LevenbergMarquardt = LevenbergMarquardt::new(60, 1e-4);

/// The places of the flag's parameters, which are scaled to about one. The first two are shares of the peak strain and
/// of the peak stress.
const ACTIVATION_STRAIN: usize = 0;
const ACTIVATION_STRESS: usize = 1;
/// The plateau's share of the modulus.
const PLATEAU: usize = 2;
const BETA: usize = 3;
/// The rise over the tested temperatures, as a share of the activation stress.
const RISE: usize = 4;
/// With hardening only: the plateau's share of the strain past activation, and the martensite's share of the modulus.
const HARDENING: usize = 5;
const MARTENSITE: usize = 6;

const BOUNDS: [Bounds; 7] =
    [[0.005, 0.98], [0.01, 2.0], [1e-5, 0.99], [0.0, 1.0], [0.0, 20.0], [0.02, 0.999], [0.01, 5.0]];

/// What turns those parameters into a flag.
struct Scales<'a> {
    data: &'a Data,
    /// The middle of the tested temperatures and their range, where they differ.
    temperatures: Option<(f64, f64)>,
    bounds: [Bounds; 7],
}

impl Scales<'_> {
    fn flag(&self, x: &[f64]) -> Flag {
        let (activation, stress) =
            (x[ACTIVATION_STRAIN] * self.data.peak_strain, x[ACTIVATION_STRESS] * self.data.peak_stress);
        let modulus = stress / activation;
        Flag {
            modulus: Stress(modulus),
            plateau_modulus: Stress(x[PLATEAU] * modulus),
            activation_stress: Stress(stress),
            beta: x[BETA],
            stress_temperature_slope: self.temperatures.map(|(_, range)| StressSlope(x[RISE] * stress / range)),
            heat_capacity: None,
            density: None,
            reference_temperature: self.temperatures.map(|(middle, _)| Temperature(middle)),
            hardening_strain: x
                .get(HARDENING)
                .map(|share| Ratio(activation + share * (self.data.peak_strain - activation))),
            martensite_modulus: x.get(MARTENSITE).map(|share| Stress(share * modulus)),
        }
    }

    /// The best fit from any of `starts`, with its squared error.
    fn best(&self, starts: impl IntoIterator<Item = Vec<f64>>) -> (f64, Vec<f64>) {
        let misfit = |x: &[f64]| self.data.misfit(&Law::Flag(self.flag(x)));
        let fits = starts.into_iter().map(|mut x| (OPTIMISER.minimise(&misfit, &mut x, &self.bounds), x));
        cheapest(fits)
    }
}

/// The best flag, with a stress-temperature slope and martensite hardening where the data show them.
pub(super) fn fit(data: &Data) -> Flag {
    fit_within(data, BOUNDS)
}

/// The same as a law of its own, whose hardening must be as stiff as martensite is: it ends the transformation.
pub(super) fn fit_law(data: &Data) -> Flag {
    let mut bounds = BOUNDS;
    bounds[MARTENSITE][0] = MIN_MARTENSITE_SHARE;
    fit_within(data, bounds)
}

fn fit_within(data: &Data, limits: [Bounds; 7]) -> Flag {
    let temperatures = bounds(data.traces.iter().filter_map(|trace| trace.temperature));
    let temperatures =
        temperatures.filter(|[low, high]| low < high).map(|[low, high]| (0.5 * (low + high), high - low));
    let scales = Scales { data, temperatures, bounds: limits };

    let knees = data.traces.iter().map(|trace| (trace, trace.curve().corners()[0]));
    let (strains, stresses): (Vec<f64>, Vec<f64>) =
        knees.map(|(trace, at)| (trace.strain[at], trace.stress[at])).unzip();
    let (strain, stress) = (mean(&strains) / data.peak_strain, mean(&stresses) / data.peak_stress);
    let (cost, plain) = scales.best([strain, 0.2].map(|strain| vec![strain, stress, 0.03, 0.5, 0.0]));

    let hardening = |share| {
        let mut start = [&plain[..], &[share, 0.4]].concat();
        start[PLATEAU] *= 0.5;
        start
    };
    let (hardened_cost, hardened) = scales.best([0.65, 0.9].map(hardening));
    let x = if hardened_cost < HARDENING_GAIN * cost && cost > EXACT { hardened } else { plain };
    round(scales.flag(&x))
}

fn round(mut flag: Flag) -> Flag {
    let always = [&mut flag.modulus.0, &mut flag.plateau_modulus.0, &mut flag.activation_stress.0, &mut flag.beta];
    let optional = [
        flag.stress_temperature_slope.as_mut().map(|slope| &mut slope.0),
        flag.reference_temperature.as_mut().map(|temperature| &mut temperature.0),
        flag.hardening_strain.as_mut().map(|strain| &mut strain.0),
        flag.martensite_modulus.as_mut().map(|modulus| &mut modulus.0),
    ];
    always.into_iter().chain(optional.into_iter().flatten()).for_each(|value| *value = rounded(*value));
    flag
}
