//! Data augmentation: synthetic loops between those that were tested.
//!
//! Nothing else constrains a fit between two amplitudes or temperatures, and these loops make it change smoothly.
//! Each is a blend of two tested loops, stretched so that their corners meet. It is exact for a flag whose plateaus
//! rise linearly with temperature.

use itertools::Itertools;

use super::data::Data;
use super::trace::Trace;
use crate::series::{argmax, interpolate, rounded};

/// Where a loop is drawn, between one tested loop and the next.
const SHARES: [f64; 2] = [1.0 / 3.0, 2.0 / 3.0];
/// Closer tests need no help: a ratio of amplitudes, and a difference of temperatures in K.
const AMPLITUDE_GAP: f64 = 1.4;
const TEMPERATURE_GAP: f64 = 15.0;
const POINTS_PER_BRANCH: u32 = 64;
/// A loop that reaches this share of the tested strain does not stop short.
const FULL_STRAIN: f64 = 0.95;
/// What a scaled copy of another station's loop counts for, beside a test.
const COPY_WEIGHT: f64 = 0.2;

/// Loading or unloading, in rising order of strain.
struct Branch {
    strain: Vec<f64>,
    stress: Vec<f64>,
    /// Zero; where the elastic line meets zero stress; where the plateau starts and ends; and the peak.
    marks: [f64; 5],
    knee_stress: f64,
    modulus: f64,
}

impl Branch {
    fn new(trace: &Trace, points: impl Iterator<Item = usize>, knee: usize, end: usize) -> Option<Self> {
        let points = points.map(|point| (trace.strain[point], trace.stress[point].max(0.0)));
        let (strain, stress): (Vec<f64>, Vec<f64>) = points.sorted_by(|a, b| a.0.total_cmp(&b.0)).unzip();
        let (knee_strain, knee_stress) = (trace.strain[knee], trace.stress[knee]);
        let mut risen = stress.clone();
        (1..risen.len()).for_each(|point| risen[point] = risen[point].max(risen[point - 1]));
        // The elastic line runs through a fifth and three fifths of the knee's stress, and is carried down to zero.
        let [low, high] = [0.2, 0.6].map(|share| interpolate(&risen, &strain, share * knee_stress));
        let taut = (low - 0.5 * (high - low)).max(0.0);
        let marks = [0.0, taut, knee_strain, trace.strain[end], trace.peak_strain];
        let modulus = knee_stress / (knee_strain - taut);
        (marks.is_sorted() && modulus.is_normal() && modulus > 0.0).then_some(Self {
            strain,
            stress,
            marks,
            knee_stress,
            modulus,
        })
    }

    fn at(&self, strain: f64) -> f64 {
        interpolate(&self.strain, &self.stress, strain)
    }

    /// The stress of the branch that lies `share` of the way to `other`.
    ///
    /// That branch is as stiff as the stiffer of the two, and has the smaller residual strain: softness belongs to
    /// the cold edge of the superelastic range and slip to its hot edge, and neither reaches far inside.
    fn towards(&self, other: &Self, share: f64) -> impl Fn(f64) -> f64 {
        let mix = move |a: f64, b: f64| a + share * (b - a);
        let ([_, taut, _, end, peak], [_, other_taut, _, other_end, other_peak]) = (self.marks, other.marks);
        let (taut, end, peak) = (taut.min(other_taut), mix(end, other_end), mix(peak, other_peak));
        let knee = taut + mix(self.knee_stress, other.knee_stress) / self.modulus.max(other.modulus);
        let marks = [0.0, taut, knee.min(end), end, peak];
        let on = move |branch: &Self, at| branch.at(interpolate(&marks, &branch.marks, at));
        move |strain| mix(on(self, strain), on(other, strain))
    }
}

/// A tested loop with one peak and both plateaus.
struct Loop<'a> {
    trace: &'a Trace,
    loading: Branch,
    unloading: Branch,
}

impl<'a> Loop<'a> {
    fn new(trace: &'a Trace) -> Option<Self> {
        let ([upper, _, lower, lower_end], peak) = (trace.curve().corners(), argmax(&trace.strain));
        let last = trace.strain.len() - 1;
        if trace.reversals != 1 || upper == peak || lower == peak {
            return None;
        }
        // A lower plateau near zero stress shows no corner at its end.
        let nearly_unloaded = || (lower..=last).rfind(|&point| trace.strain[point] > 0.3 * trace.strain[upper]);
        let lower_end = if lower_end < last { lower_end } else { nearly_unloaded()? };
        let (loading, unloading) =
            (Branch::new(trace, 0..=peak, upper, peak)?, Branch::new(trace, peak..=last, lower_end, lower)?);
        Some(Self { trace, loading, unloading })
    }

    /// The loop that lies `share` of the way to `other`, with the given `loading`.
    fn towards(&self, other: &Self, share: f64, loading: impl Fn(f64) -> f64) -> Trace {
        let peak = self.trace.peak_strain + share * (other.trace.peak_strain - self.trace.peak_strain);
        self.drawn(peak, loading, self.unloading.towards(&other.unloading, share))
    }

    /// This loop with both plateaus carried on to the amplitude of `longer`, and rising as that one's loading does.
    fn lengthened(&self, longer: &Trace) -> Trace {
        let [.., corner, peak] = self.unloading.marks;
        let rise = |strain: f64| longer.loading_stress(strain.max(peak)) - longer.loading_stress(peak);
        let loading = |strain| self.loading.at(strain) + rise(strain);
        let unloading = |strain: f64| {
            let tested = strain.min(corner).max(strain - (longer.peak_strain - peak));
            loading(strain) - (self.loading.at(tested) - self.unloading.at(tested))
        };
        self.drawn(longer.peak_strain, loading, unloading)
    }

    fn drawn(&self, peak: f64, loading: impl Fn(f64) -> f64, unloading: impl Fn(f64) -> f64) -> Trace {
        let strains = (0..=POINTS_PER_BRANCH).map(|point| peak * f64::from(point) / f64::from(POINTS_PER_BRANCH));
        let down = strains.clone().rev().skip(1).map(|strain| (strain, unloading(strain).min(loading(strain))));
        let (strain, stress) = strains.map(|strain| (strain, loading(strain))).chain(down).unzip();
        Trace::through(strain, stress, 1, self.trace.rate, self.trace.temperature)
    }
}

/// The plain loops among `traces`, smallest first.
fn loops(traces: &[Trace]) -> Vec<Loop<'_>> {
    traces.iter().filter_map(Loop::new).sorted_by(|a, b| a.trace.peak_strain.total_cmp(&b.trace.peak_strain)).collect()
}

/// Clustered `data`, with loops drawn where a station stops short and in each wide gap between the tests.
pub(super) fn augmented(data: &Data) -> Data {
    let with = |data: &Data, drawn: Vec<Trace>| Data::sorted([data.traces.clone(), drawn].concat());
    let between = data.stations().flat_map(between_amplitudes);
    let data = with(data, between.chain(data.stations().filter_map(|own| to_full_strain(own, data))).collect());
    with(&data, between_temperatures(&data))
}

fn between_amplitudes(station: &[Trace]) -> Vec<Trace> {
    let loops = loops(station);
    let gaps = loops
        .array_windows()
        .filter(|[small, large]| large.trace.peak_strain > AMPLITUDE_GAP * small.trace.peak_strain);
    // Loading cannot depend on where the strain will turn, so it follows the larger test.
    gaps.flat_map(|[small, large]| SHARES.map(|share| small.towards(large, share, |strain| large.loading.at(strain))))
        .collect()
}

/// A loop of the full tested strain, for a station whose `own` traces stop short of it.
fn to_full_strain(own: &[Trace], all: &Data) -> Option<Trace> {
    let is_long = |trace: &&Trace| trace.peak_strain >= FULL_STRAIN * all.peak_strain;
    let largest = own.iter().max_by(|a, b| a.peak_strain.total_cmp(&b.peak_strain)).filter(|trace| !is_long(trace))?;
    let longer =
        all.traces.iter().filter(is_long).min_by(|a, b| distance(a, largest).total_cmp(&distance(b, largest)))?;
    Some(match Loop::new(largest) {
        Some(plain) => plain.lengthened(longer),
        // A station with no plateau of its own takes a scaled copy of the longer loop, at a low weight.
        None => {
            let [here, there] = [largest, longer].map(|trace| trace.loading_stress(0.8 * largest.peak_strain).max(1.0));
            Trace {
                rate: largest.rate,
                temperature: largest.temperature,
                ..longer.scaled((here / there).clamp(0.1, 10.0), COPY_WEIGHT)
            }
        }
    })
}

fn between_temperatures(data: &Data) -> Vec<Trace> {
    let largest = data.stations().filter_map(|station| loops(station).pop()).collect_vec();
    let at = |level: f64| largest.iter().filter(move |each| each.trace.temperature == Some(level));
    let levels = data.traces.iter().filter_map(|trace| trace.temperature).dedup();
    let mut traces = Vec::new();
    for (cold, warm) in levels.tuple_windows().filter(|(cold, warm)| warm - cold > TEMPERATURE_GAP) {
        for from in at(cold) {
            let nearest =
                at(warm).min_by(|a, b| distance(a.trace, from.trace).total_cmp(&distance(b.trace, from.trace)));
            let Some(to) = nearest else { continue };
            traces.extend(SHARES.map(|share| Trace {
                temperature: Some(rounded(cold + share * (warm - cold))),
                ..from.towards(to, share, from.loading.towards(&to.loading, share))
            }));
        }
    }
    traces
}

/// How unlike the conditions of two traces are. A factor of e in rate counts as a kelvin.
fn distance(a: &Trace, b: &Trace) -> f64 {
    let (a, b) = (a.conditions(), b.conditions());
    (a.temperature - b.temperature).abs() + (a.rate / b.rate).ln().abs()
}
