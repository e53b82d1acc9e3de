//! Loops that nobody tested, drawn between those that were.
//!
//! Left to itself a fit will do anything between two amplitudes or temperatures that suits the two. These loops
//! hold it to a smooth change. Each is a blend of two tested loops, stretched so that their corners meet, and is
//! exact for a flag whose plateaus rise linearly with temperature.

use itertools::Itertools;

use super::data::Data;
use super::series::{interpolate, rounded, summit};
use super::trace::Trace;

/// Where a loop is drawn, between one tested loop and the next.
const SHARES: [f64; 2] = [1.0 / 3.0, 2.0 / 3.0];
/// Closer tests need no help: a ratio of amplitudes, and a difference of temperatures in K.
const AMPLITUDE_GAP: f64 = 1.4;
const TEMPERATURE_GAP: f64 = 15.0;
const POINTS_A_BRANCH: u32 = 64;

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

    /// The stress of the branch that lies `share` of the way to `other`.
    ///
    /// That branch is as stiff as the stiffer of the two, and has the smaller residual strain: softness belongs to
    /// the cold edge of the superelastic range and slip to its hot edge, and neither reaches far inside.
    fn towards(&self, other: &Self, share: f64) -> impl Fn(f64) -> f64 {
        let mix = move |a: f64, b: f64| a + share * (b - a);
        let [end, peak] = [3, 4].map(|mark| mix(self.marks[mark], other.marks[mark]));
        let taut = self.marks[1].min(other.marks[1]);
        let knee = taut + mix(self.knee_stress, other.knee_stress) / self.modulus.max(other.modulus);
        let marks = [0.0, taut, knee.min(end), end, peak];
        let on = move |branch: &Self, at| {
            interpolate(&branch.strain, &branch.stress, interpolate(&marks, &branch.marks, at))
        };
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
        let ([upper, _, lower, lower_end], peak) = (trace.curve().corners(), summit(&trace.strain));
        let last = trace.strain.len() - 1;
        (trace.reversals == 1 && upper < peak && peak < lower).then_some(())?;
        // A lower plateau near zero stress shows no corner at its end.
        let nearly_unloaded = || (lower..=last).rfind(|&point| trace.strain[point] > 0.3 * trace.strain[upper]);
        let lower_end = if lower_end < last { lower_end } else { nearly_unloaded()? };
        let (loading, unloading) =
            (Branch::new(trace, 0..=peak, upper, peak)?, Branch::new(trace, peak..=last, lower_end, lower)?);
        Some(Self { trace, loading, unloading })
    }

    /// The loop that lies `share` of the way to `other`, with the given `loading`.
    fn towards(&self, other: &Self, share: f64, loading: impl Fn(f64) -> f64) -> Trace {
        let unloading = self.unloading.towards(&other.unloading, share);
        let peak = self.trace.peak_strain + share * (other.trace.peak_strain - self.trace.peak_strain);
        let strains = (0..=POINTS_A_BRANCH).map(|point| peak * f64::from(point) / f64::from(POINTS_A_BRANCH));
        let down = strains.clone().rev().skip(1).map(|strain| (strain, unloading(strain).min(loading(strain))));
        let (strain, stress) = strains.map(|strain| (strain, loading(strain))).chain(down).unzip();
        Trace::through(strain, stress, 1, self.trace.rate, self.trace.temperature)
    }
}

/// The plain loops among `traces`, smallest first.
fn loops(traces: &[Trace]) -> Vec<Loop<'_>> {
    traces.iter().filter_map(Loop::new).sorted_by(|a, b| a.trace.peak_strain.total_cmp(&b.trace.peak_strain)).collect()
}

/// Clustered `data`, with loops drawn in each wide gap between its amplitudes and its temperatures.
pub(super) fn filled_in(data: &Data) -> Data {
    let stations = data.stations().map(loops).collect_vec();
    let mut traces = data.traces.clone();
    for [small, large] in stations.iter().flat_map(|loops| loops.array_windows()) {
        if large.trace.peak_strain > AMPLITUDE_GAP * small.trace.peak_strain {
            // A wire cannot know where it will turn, so it loads as in the larger test.
            let loading = |strain| interpolate(&large.loading.strain, &large.loading.stress, strain);
            traces.extend(SHARES.map(|share| small.towards(large, share, loading)));
        }
    }

    let largest = stations.iter().filter_map(|loops| loops.last()).collect_vec();
    let levels = data.traces.iter().filter_map(|trace| trace.temperature).dedup();
    for (cold, warm) in levels.tuple_windows().filter(|(cold, warm)| warm - cold > TEMPERATURE_GAP) {
        let at = |level: f64| largest.iter().filter(move |each| each.trace.temperature == Some(level));
        for from in at(cold) {
            let unlike = |other: &Loop| (other.trace.conditions().rate / from.trace.conditions().rate).ln().abs();
            let Some(to) = at(warm).min_by(|a, b| unlike(a).total_cmp(&unlike(b))) else { continue };
            traces.extend(SHARES.map(|share| {
                let mut trace = from.towards(to, share, from.loading.towards(&to.loading, share));
                trace.temperature = Some(rounded(cold + share * (warm - cold)));
                trace
            }));
        }
    }
    Data::sorted(traces)
}
