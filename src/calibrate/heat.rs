//! Taking a wire's own heat out of its tests, and fitting the constants of that heat.
//!
//! A test gives the transformation strain at each time, and so the wire's warming, before any law is known. Taking
//! the shift of that warming off leaves the loop of an infinitely slow test, to which every safe law is then fitted.

use itertools::{Itertools, chain, izip};

use super::data::Data;
use super::least_squares::{LevenbergMarquardt, sum_of_squares};
use super::signal::correlation;
use super::split::SplitTest;
use super::trace::Trace;
use crate::law::{Assumption, Heat, Model, Specimen, heat_left};
use crate::series::{argmax, highest, interpolate, range, rounded};
use crate::units::{Convection, HeatCapacity, StressSlope};

/// A shift under this share of the peak stress is not taken off.
const NEGLIGIBLE_SHIFT: f64 = 1e-3;
/// One under this share is too small to fit the constants to.
const MIN_FITTED_SHIFT: f64 = 0.03;

/// How far the capacity and the convection may move from their usual values, as factors. Grips and fans only cool.
const FACTORS: [[f64; 2]; 2] = [[0.4, 10.0], [0.2, 100.0]];

/// Regularisation: what moving each by a factor of e costs, as a relative RMSE.
const PENALTIES: [f64; 2] = [0.003, 0.0015];

/// A constant whose logarithm moves by less keeps its usual value.
const MIN_MOVE: f64 = 0.03;

/// Loops at several rates that agree to this relative RMSE, once their heat is off, need no held rate.
const EXPLAINED: f64 = 0.004;

/// Loops are compared at so many strains of each branch, if their amplitudes differ by less than this share.
const COMPARED_POINTS: u32 = 24;
const SAME_AMPLITUDE: f64 = 0.05;

/// A temperature is the wire's own if it swings by this many K, and follows the expected warming this closely.
const MIN_SWING: f64 = 1.0;
const MIN_CORRELATION: f64 = 0.8;

/// In SI. With no convection, each specimen is in still air.
#[derive(Clone, Copy)]
struct Constants {
    slope: f64,
    capacity: f64,
    convection: Option<f64>,
}

impl Constants {
    const USUAL: Self = Self { slope: Heat::USUAL_SLOPE, capacity: Heat::USUAL_CAPACITY, convection: None };

    /// The wire's warming at each point of each cycle of a test, up to the cycle of index `last`.
    fn warmings(self, split: &SplitTest, last: usize) -> Vec<Vec<f64>> {
        let diameter = split.test.specimen.diameter_or_usual();
        let cooling = 4.0 * self.convection.unwrap_or(Heat::still_air(diameter)) / (diameter * self.capacity);
        let mut warming = 0.0;
        let of_cycle = |index: usize| {
            let trace = &split.cycles.cycles[index].trace;
            if split.test.time.is_none() {
                return vec![0.0; trace.strain.len()];
            }
            let gains = transformed(trace).array_windows().map(|[from, to]| to - from).collect_vec();
            let friction = trace.curve().area().max(0.0) / gains.iter().map(|gain| gain.abs()).sum::<f64>().max(1e-9);
            warming *= heat_left(cooling * split.pause_before(index))[0];
            let start = warming;
            let later = gains.iter().zip(&trace.dt[1..]).map(|(gain, dt)| {
                let heat = self.slope * (trace.conditions().temperature + warming) * gain + friction * gain.abs();
                let [of_warming, of_release] = heat_left(cooling * dt);
                warming = of_warming * warming + of_release * heat / self.capacity;
                warming
            });
            chain([start], later).collect()
        };
        (0..=last).map(of_cycle).collect()
    }
}

/// The steepest secant of a loop, leaving out the low stresses, where noise would decide it.
fn modulus(trace: &Trace) -> f64 {
    let loaded = izip!(&trace.strain, &trace.stress)
        .filter(|&(&strain, &stress)| strain > 0.0 && stress > 0.25 * trace.peak_stress);
    loaded.map(|(strain, stress)| stress / strain).fold(1e9, f64::max)
}

/// The transformation strain at each point.
fn transformed(trace: &Trace) -> Vec<f64> {
    let modulus = modulus(trace);
    izip!(&trace.strain, &trace.stress).map(|(strain, stress)| (strain - stress.max(0.0) / modulus).max(0.0)).collect()
}

/// The stress of loading and of unloading, where `strains` first and last reach `at`.
fn both_branches(strains: &[f64], stresses: &[f64], at: f64) -> Option<[f64; 2]> {
    let first = strains.iter().position(|&strain| strain >= at)?;
    let last = strains.iter().rposition(|&strain| strain >= at)?;
    let between = |[below, above]: [usize; 2]| {
        interpolate(&[strains[below], strains[above]], &[stresses[below], stresses[above]], at)
    };
    (first > 0 && last + 1 < strains.len()).then(|| [[first - 1, first], [last + 1, last]].map(between))
}

/// Whether a test's temperature is that of the wire itself.
pub(super) fn reads_wire(split: &SplitTest) -> bool {
    let readings = &split.cycles.cycles[0].trace.readings;
    range(readings) > MIN_SWING && {
        let expected = &Constants::USUAL.warmings(split, 0)[0];
        range(expected) > MIN_SWING && correlation(readings, expected) > MIN_CORRELATION
    }
}

/// The cycles that are fitted, with their tests.
struct Tests<'a> {
    splits: &'a [SplitTest<'a>],
    /// In the order of the tests, with their conditions clustered.
    traces: Vec<Trace>,
    /// The traces at one temperature and amplitude, and at two rates.
    rate_pairs: Vec<[usize; 2]>,
}

impl<'a> Tests<'a> {
    fn new(splits: &'a [SplitTest<'a>], data: &Data) -> Self {
        let traces = data.clustered_in_order();
        let next_faster = |(index, slow): (usize, &Trace)| {
            let is_alike = |other: &Trace| {
                let is_as_large = (other.peak_strain / slow.peak_strain - 1.0).abs() < SAME_AMPLITUDE;
                other.temperature == slow.temperature && other.rate > slow.rate && is_as_large
            };
            Some([index, traces.iter().positions(is_alike).min_by_key(|&other| traces[other].rate.map(f64::to_bits))?])
        };
        let rate_pairs = traces.iter().enumerate().filter_map(next_faster).collect();
        Self { splits, traces, rate_pairs }
    }

    /// The warming along each trace.
    fn warmings(&self, constants: Constants) -> Vec<Vec<f64>> {
        let of_test = |split: &'a SplitTest| {
            let mut all = constants.warmings(split, split.fitted().max().unwrap_or(0));
            split.fitted().map(move |index| std::mem::take(&mut all[index]))
        };
        self.splits.iter().flat_map(of_test).collect()
    }

    /// The largest shift of any trace, as a share of its peak stress.
    fn largest_shift(&self, constants: Constants) -> f64 {
        let shift = |(trace, warming): (&Trace, Vec<f64>)| constants.slope * range(&warming) / trace.peak_stress;
        izip!(&self.traces, self.warmings(constants)).map(shift).fold(0.0, f64::max)
    }

    /// Each trace as the law itself would have to follow it.
    fn isothermal(&self, constants: Constants) -> Vec<Trace> {
        let without_heat = |(trace, warming): (&Trace, Vec<f64>)| {
            let compliance = modulus(trace).recip();
            let points = izip!(&trace.strain, &trace.stress, warming).map(|(&strain, &stress, warming)| {
                let shift = constants.slope * warming;
                // A warm wire that has not yet reached the law's zero tells nothing of the law.
                if shift > 0.0 && strain < shift * compliance {
                    (0.0, 0.0)
                } else {
                    (strain - shift * compliance, stress - shift)
                }
            });
            let (strain, stress) = points.unzip();
            Trace::through(strain, stress, trace.reversals, trace.rate, trace.temperature)
        };
        izip!(&self.traces, self.warmings(constants)).map(without_heat).collect()
    }

    /// How far loops at two rates differ. The squares sum to the mean squared relative difference.
    fn rate_misfit(&self, traces: &[Trace]) -> Vec<f64> {
        let scale = (2.0 * f64::from(COMPARED_POINTS) * self.rate_pairs.len() as f64).sqrt().recip();
        let differences = self.rate_pairs.iter().cartesian_product(0..COMPARED_POINTS).flat_map(|(pair, point)| {
            let measured = &self.traces[pair[0]];
            let strain = measured.peak_strain * (0.3 + 0.45 * f64::from(point) / f64::from(COMPARED_POINTS));
            let [slow, fast] = pair.map(|index| both_branches(&traces[index].strain, &traces[index].stress, strain));
            let difference = |branch: usize| slow.zip(fast).map_or(0.0, |(slow, fast)| fast[branch] - slow[branch]);
            [0, 1].map(|branch| scale * difference(branch) / measured.peak_stress)
        });
        differences.collect()
    }

    /// How far each plain loop is from rising with its strain, as every safe law does.
    fn dips(&self, traces: &[Trace]) -> Vec<f64> {
        let (scale, mut dips) = ((traces.len() as f64).sqrt().recip(), Vec::new());
        for (trace, measured) in izip!(traces, &self.traces).filter(|(_, measured)| measured.reversals == 1) {
            let (peak, points) = (argmax(&measured.strain), 0..measured.strain.len());
            for branch in [(0..=peak).collect_vec(), points.skip(peak).rev().collect()] {
                let mut reached = f64::NEG_INFINITY;
                dips.extend(branch.into_iter().map(|point| {
                    reached = reached.max(trace.stress[point]);
                    0.5 * scale * measured.weight[point] * (reached - trace.stress[point])
                }));
            }
        }
        dips
    }

    /// How far the warming is from any that was measured, as a shift.
    fn reading_misfit(&self, constants: Constants) -> Vec<f64> {
        let airs = self.splits.iter().flat_map(|split| {
            split.fitted().map(|index| split.cycles.cycles[index].trace.temperature.filter(|_| split.reads_wire))
        });
        let errors = izip!(&self.traces, self.warmings(constants), airs).filter_map(|(trace, warming, air)| {
            let air = air?;
            let error = move |(reading, weight, warming): (&f64, &f64, f64)| {
                weight * constants.slope * (air + warming - reading)
            };
            Some(izip!(&trace.readings, &trace.weight, warming).map(error))
        });
        errors.flatten().collect()
    }

    /// The constants nearest to `usual` that explain the tests. One rate alone can show only that there is less heat.
    fn fit(&self, usual: Constants, still_air: f64) -> Constants {
        let is_measured = self.splits.iter().any(|split| split.reads_wire);
        if !is_measured && self.largest_shift(usual) < MIN_FITTED_SHIFT {
            return usual;
        }
        let constants = |x: &[f64]| Constants {
            capacity: usual.capacity * x[0].exp(),
            convection: Some(still_air * x[1].exp()),
            ..usual
        };
        let misfit = |x: &[f64]| {
            let traces = self.isothermal(constants(x));
            let readings = if is_measured { self.reading_misfit(constants(x)) } else { Vec::new() };
            let penalties = izip!(x, PENALTIES).map(|(x, penalty)| x * penalty);
            chain!(self.rate_misfit(&traces), self.dips(&traces), readings, penalties).collect_vec()
        };
        let shows_more = is_measured || !self.rate_pairs.is_empty();
        let bounds = FACTORS.map(|[least, most]| [if shows_more { least.ln() } else { 0.0 }, most.ln()]);
        let mut x = [0.0; 2];
        LevenbergMarquardt::new(30, 1e-3).minimise(&misfit, &mut x, &bounds);
        let (fitted, has_moved) = (constants(&x), x.map(|x| x.abs() > MIN_MOVE));
        Constants {
            capacity: if has_moved[0] { rounded(fitted.capacity) } else { usual.capacity },
            convection: fitted.convection.filter(|_| has_moved[1]).map(rounded),
            ..usual
        }
    }
}

/// The slope of the middle of the loop against temperature, at one transformation strain.
fn fit_slope(traces: &[Trace]) -> Option<f64> {
    const ON_PLATEAU: f64 = 0.005;
    let loops = traces.iter().map(|trace| (trace, transformed(trace))).filter(|(_, along)| highest(along) > ON_PLATEAU);
    let loops = loops.collect_vec();
    let middle = 0.6 * loops.iter().map(|(_, along)| highest(along)).fold(f64::INFINITY, f64::min);
    let plateau = |(trace, along): &(&Trace, Vec<f64>)| {
        let [upper, lower] = both_branches(along, &trace.stress, middle)?;
        Some([trace.temperature?, 0.5 * (upper + lower)])
    };
    Heat::slope_through(&loops.iter().filter_map(plateau).collect_vec()).map(rounded)
}

/// The constants of the tests' heat, and their loops without it.
pub(super) struct HeatFit {
    /// Clustered, and at one rate if heat explains the others.
    pub isothermal: Data,
    constants: Constants,
    assumed: Vec<Assumption>,
}

impl HeatFit {
    pub fn new(splits: &[SplitTest], data: &Data, specimen: &Specimen) -> Self {
        let tests = Tests::new(splits, data);
        let slope = fit_slope(&tests.isothermal(Constants::USUAL));
        let still_air = Heat::still_air(specimen.diameter_or_usual());
        let constants =
            tests.fit(Constants { slope: slope.unwrap_or(Heat::USUAL_SLOPE), ..Constants::USUAL }, still_air);
        let is_negligible = tests.largest_shift(constants) < NEGLIGIBLE_SHIFT;
        let mut traces = if is_negligible { tests.traces.clone() } else { tests.isothermal(constants) };

        let fastest = traces.iter().filter_map(|trace| trace.rate).reduce(f64::max);
        let is_compared = |rate| tests.rate_pairs.iter().any(|pair| traces[pair[0]].rate == rate);
        if traces.iter().all(|trace| trace.rate == fastest || is_compared(trace.rate))
            && sum_of_squares(&tests.rate_misfit(&traces)) < EXPLAINED * EXPLAINED
        {
            traces.iter_mut().for_each(|trace| trace.rate = fastest);
        }
        let is_timed = splits.iter().all(|split| split.test.time.is_some());
        let assumed = chain(
            slope.is_none().then_some(Assumption::StressTemperatureSlope),
            (!is_timed).then_some(Assumption::IsothermalTests),
        );
        Self { isothermal: Data::sorted(traces), constants, assumed: assumed.collect() }
    }

    /// Gives a safe law its constants. A flag keeps the slope that it was fitted with.
    pub fn give_to(&self, model: &mut Model) {
        let Constants { slope, capacity, convection } = self.constants;
        let temperature = model.conditions(None, None).temperature;
        if let Some(tested) = &mut model.tested {
            (tested.convection, tested.assumed) = (convection.map(Convection), self.assumed.clone());
        }
        let own = model.law.heat().slope.filter(|_| !self.assumed.contains(&Assumption::StressTemperatureSlope));
        let capacity = (capacity != Heat::USUAL_CAPACITY).then_some(HeatCapacity(capacity));
        model.law.set_heat(Heat { slope: own.or(Some(StressSlope(slope))), capacity }, temperature);
    }
}
