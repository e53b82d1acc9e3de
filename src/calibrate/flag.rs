//! Fitting the flag law.

use super::data::Data;
use super::least_squares::{Bounds, LevenbergMarquardt};
use crate::law::{Flag, Law};
use crate::series::{bounds, mean, rounded};
use crate::units::{Ratio, Stress, StressSlope, Temperature};

/// Hardening is kept only where it leaves at most this share of the squared error.
const HARDENING_GAIN: f64 = 0.7;

/// Martensite is at least this stiff beside austenite.
const MIN_MARTENSITE_SHARE: f64 = 0.2;

const OPTIMISER: LevenbergMarquardt = LevenbergMarquardt::new(60, 1e-4);

/// The flag as numbers of about one: the activation strain and stress, the plateau's share of the modulus, beta and
/// the rise over the tested temperatures; then, with hardening, the share of the strain left to the plateau and
/// the martensite's share of the modulus.
struct Scales<'a> {
    data: &'a Data,
    /// The middle of the tested temperatures and their range, where they differ.
    temperatures: Option<(f64, f64)>,
    bounds: [Bounds; 7],
}

const BOUNDS: [Bounds; 7] =
    [[0.005, 0.98], [0.01, 2.0], [1e-5, 0.99], [0.0, 1.0], [0.0, 20.0], [0.02, 0.999], [0.01, 5.0]];

impl Scales<'_> {
    fn flag(&self, x: &[f64]) -> Flag {
        let (activation, stress) = (x[0] * self.data.peak_strain, x[1] * self.data.peak_stress);
        let modulus = stress / activation;
        Flag {
            modulus: Stress(modulus),
            plateau_modulus: Stress(x[2] * modulus),
            activation_stress: Stress(stress),
            beta: x[3],
            stress_temperature_slope: self.temperatures.map(|(_, range)| StressSlope(x[4] * stress / range)),
            heat_capacity: None,
            density: None,
            reference_temperature: self.temperatures.map(|(middle, _)| Temperature(middle)),
            hardening_strain: x.get(5).map(|share| Ratio(activation + share * (self.data.peak_strain - activation))),
            martensite_modulus: x.get(6).map(|share| Stress(share * modulus)),
        }
    }

    /// The best fit from any of `starts`, with its squared error.
    fn best(&self, starts: impl IntoIterator<Item = Vec<f64>>) -> (f64, Vec<f64>) {
        let misfit = |x: &[f64]| self.data.misfit(&Law::Flag(self.flag(x)));
        let fits = starts.into_iter().map(|mut x| (OPTIMISER.minimise(&misfit, &mut x, &self.bounds), x));
        fits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a start")
    }
}

/// The best flag, with a stress-temperature slope and martensite hardening where the data show them.
pub(super) fn fit(data: &Data) -> Flag {
    fit_within(data, BOUNDS)
}

/// The same as a law of its own, whose hardening must be as stiff as martensite is: it ends the transformation.
pub(super) fn fit_law(data: &Data) -> Flag {
    let mut bounds = BOUNDS;
    bounds[6][0] = MIN_MARTENSITE_SHARE;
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

    let hardening = |share| vec![plain[0], plain[1], 0.5 * plain[2], plain[3], plain[4], share, 0.4];
    let (hardened_cost, hardened) = scales.best([0.65, 0.9].map(hardening));
    let x = if hardened_cost < HARDENING_GAIN * cost && cost > 1e-8 { hardened } else { plain };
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
