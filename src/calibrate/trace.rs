//! A cycle thinned to points evenly spread along its strain path.
//!
//! Averaging the rows in each stretch of strain tames noise, gives a hold no more weight than one point, and makes
//! the cost of a fit independent of the number of rows.

use std::ops::Range;

use itertools::{Itertools, izip};

use super::figures::StressStrain;
use super::tensile::TensileTest;
use crate::law::{Conditions, Kernel, State};
use crate::series::{argmax, highest, interpolate, mean, median, range};

/// Points on one sweep over the whole range of strain.
const POINTS_PER_SWEEP: f64 = 128.0;
/// Past this many sweeps in one cycle, the points thin out.
const MAX_SWEEPS: f64 = 24.0;
/// A sparser test is filled in along straight lines, so that a fit cannot wander between its rows.
const MIN_POINTS_PER_SWEEP: f64 = 24.0;
/// What a relative error in the loop's energy, and in its peak stress, costs beside the same relative RMSE.
const ENERGY_WEIGHT: f64 = 1.0;
const PEAK_WEIGHT: f64 = 0.12;

#[derive(Debug, Clone)]
pub(super) struct Trace {
    pub strain: Vec<f64>,
    pub stress: Vec<f64>,
    /// The time since the point before, s.
    pub dt: Vec<f64>,
    /// Turns each point's error into a residual. The squared residuals sum to the squared relative RMSE.
    pub weight: Vec<f64>,
    /// Turns each point's error into its part of the residual in energy.
    pub energy_weight: Vec<f64>,
    pub peak_strain: f64,
    pub peak_stress: f64,
    /// How often the strain turns: once in a plain loop.
    pub reversals: usize,
    /// The mean while the wire moves, 1/s.
    pub rate: Option<f64>,
    /// The median while the wire moves, K.
    pub temperature: Option<f64>,
    /// The test's temperature at each point, K. Empty where it gives none.
    pub readings: Vec<f64>,
}

impl Trace {
    /// `strain` is that of the test's `rows`, and `turns` are its first row, its turning points and its last row.
    pub fn new(test: &TensileTest, rows: Range<usize>, strain: &[f64], turns: &[usize]) -> Self {
        let travel: f64 = turns.array_windows().map(|&[a, b]| (strain[b] - strain[a]).abs()).sum();
        let sweep = range(strain).max(travel / MAX_SWEEPS);
        let bins = bins(strain, turns, sweep / POINTS_PER_SWEEP);
        let means = |column: &[f64]| bins.iter().map(|bin| mean(&column[bin.clone()])).collect_vec();
        let rate = test.times(&rows).and_then(|time| mean_rate(strain, time, turns));
        let (strain, stress) = (means(strain), means(&test.stress[rows.clone()]));
        let longest = sweep / MIN_POINTS_PER_SWEEP;
        let time = test.times(&rows).map(|time| fill_in(&strain, &means(time), longest).1);
        let readings = test.temperature.as_ref().map(|temperature| means(&temperature[rows]));
        let temperature = readings.clone().and_then(median);
        let readings = readings.map_or_else(Vec::new, |readings| fill_in(&strain, &readings, longest).1);
        let (strain, stress) = fill_in(&strain, &stress, longest);
        let trace = Self { readings, ..Self::through(strain, stress, turns.len() - 2, rate, temperature) };
        match time {
            Some(time) => Self { dt: steps(&time).collect(), ..trace },
            None => trace,
        }
    }

    /// A path that is travelled at a steady `rate`.
    pub fn through(
        strain: Vec<f64>,
        stress: Vec<f64>,
        reversals: usize,
        rate: Option<f64>,
        temperature: Option<f64>,
    ) -> Self {
        let (count, peak_stress) = (strain.len(), highest(&stress).max(1.0));
        let step = |point: usize| strain.get(point + 1).map_or(0.0, |next| (next - strain[point]).abs());
        let travel: f64 = (0..count).map(step).sum();
        let share = |point: usize| 0.5 * (step(point) + point.checked_sub(1).map_or(0.0, step)) / travel.max(1e-30);
        let mut weight = (0..count).map(|point| share(point).sqrt() / peak_stress).collect_vec();
        weight[argmax(&strain)] = weight[argmax(&strain)].max(PEAK_WEIGHT / peak_stress);

        // The energy of a loop with next to none is judged against that of a thin one.
        let area = StressStrain { strain: &strain, stress: &stress }.area().max(0.1 * peak_stress * travel).max(1e-30);
        let width = |point: usize| 0.5 * (strain[(point + 1) % count] - strain[(point + count - 1) % count]);
        let energy_weight = (0..count).map(|point| ENERGY_WEIGHT * width(point) / area).collect();
        Self {
            dt: steps(&strain).map(|step| step / rate.unwrap_or(Conditions::ASSUMED.rate)).collect(),
            peak_strain: highest(&strain),
            strain,
            stress,
            weight,
            energy_weight,
            peak_stress,
            reversals,
            rate,
            temperature,
            readings: Vec::new(),
        }
    }

    pub fn conditions(&self) -> Conditions {
        Conditions {
            rate: self.rate.unwrap_or(Conditions::ASSUMED.rate),
            temperature: self.temperature.unwrap_or(Conditions::ASSUMED.temperature),
        }
    }

    pub fn curve(&self) -> StressStrain<'_> {
        StressStrain { strain: &self.strain, stress: &self.stress }
    }

    /// The same path with its stresses scaled, counting for `importance` times as much.
    pub fn scaled(&self, factor: f64, importance: f64) -> Self {
        let times = |column: &[f64], factor: f64| column.iter().map(|value| value * factor).collect();
        Self {
            stress: times(&self.stress, factor),
            weight: times(&self.weight, importance / factor),
            energy_weight: times(&self.energy_weight, importance / factor),
            peak_stress: factor * self.peak_stress,
            ..self.clone()
        }
    }

    /// The stress where the strain first reaches `strain`, or its peak.
    pub fn loading_stress(&self, strain: f64) -> f64 {
        let after = self.strain.iter().position(|&reached| reached >= strain.min(self.peak_strain)).unwrap_or(0);
        let step = after.saturating_sub(1)..after + 1;
        interpolate(&self.strain[step.clone()], &self.stress[step], strain)
    }

    /// What a safe law gives along the path, from a virgin wire.
    pub fn run<'a>(&'a self, kernel: &'a Kernel) -> impl Iterator<Item = f64> + 'a {
        self.run_from(kernel, kernel.initial_state())
    }

    pub fn run_from<'a>(&'a self, kernel: &'a Kernel, mut state: State) -> impl Iterator<Item = f64> + 'a {
        self.strain.iter().zip(&self.dt).map(
            #[inline(always)]
            move |(&strain, &dt)| kernel.step(&{ state }, strain, dt, &mut state).stress,
        )
    }

    /// Appends the weighted `values`, one for each point, then their weighted sum for the energy.
    pub fn weigh(&self, values: impl Iterator<Item = f64>, residuals: &mut Vec<f64>) {
        let (start, mut energy) = (residuals.len(), 0.0);
        residuals.extend_from_slice(&self.weight);
        for ((residual, energy_weight), value) in residuals[start..].iter_mut().zip(&self.energy_weight).zip(values) {
            energy += value * energy_weight;
            *residual *= value;
        }
        residuals.push(energy);
    }

    /// Appends the residuals of a safe law.
    pub fn misfit(&self, kernel: &Kernel, residuals: &mut Vec<f64>) {
        self.weigh(self.run(kernel).zip(&self.stress).map(|(fitted, measured)| fitted - measured), residuals);
    }
}

/// How far each value lies from the one before, and zero for the first.
fn steps(values: &[f64]) -> impl Iterator<Item = f64> {
    [0.0].into_iter().chain(values.array_windows().map(|[before, now]| (now - before).abs()))
}

/// The strain travelled over the time that it took, without holds.
///
/// A gauge sees a transformation front only while that passes, so its rate swings widely at one crosshead speed. The
/// mean repeats from test to test, where the median does not.
fn mean_rate(strain: &[f64], time: &[f64], turns: &[usize]) -> Option<f64> {
    const PARTS: u32 = 64;
    let (mut travel, mut duration) = (0.0, 0.0);
    for &[from, to] in turns.array_windows().filter(|[from, to]| strain[*from] != strain[*to]) {
        let leg = strain[to] - strain[from];
        let shares = strain[from..=to].iter().map(|at| (at - strain[from]) / leg).collect_vec();
        // The parts beside a turn are left out, since most holds are there.
        let times =
            (2..PARTS - 1).map(|part| interpolate(&shares, &time[from..=to], f64::from(part) / f64::from(PARTS)));
        let parts = times.tuple_windows().map(|(start, end)| end - start).collect_vec();
        let hold = f64::from(PARTS) * median(parts.iter().copied())?;
        for part in parts.into_iter().filter(|&part| part < hold) {
            travel += leg.abs() / f64::from(PARTS);
            duration += part;
        }
    }
    Some(travel / duration).filter(|rate| rate.is_normal())
}

/// Runs of rows that each advance by about `spacing`. A turning point stands alone, to keep the amplitude.
fn bins(strain: &[f64], turns: &[usize], spacing: f64) -> Vec<Range<usize>> {
    let mut starts = Vec::new();
    for &[from, to] in turns.array_windows() {
        let direction = (strain[to] - strain[from]).signum();
        starts.push(from);
        let mut next = f64::NEG_INFINITY;
        for (row, value) in strain.iter().enumerate().take(to).skip(from + 1) {
            if direction * value >= next {
                starts.push(row);
                next = direction * value + spacing;
            }
        }
    }
    starts.extend([strain.len() - 1, strain.len()]);
    starts.array_windows().map(|&[start, end]| start..end).collect()
}

/// The same line, with no step in strain longer than `longest`.
fn fill_in(strain: &[f64], stress: &[f64], longest: f64) -> (Vec<f64>, Vec<f64>) {
    let steps = izip!(strain.array_windows(), stress.array_windows()).flat_map(|(&[from, to], &[first, second])| {
        let parts = ((to - from).abs() / longest).ceil().max(1.0);
        let shares = (1..=parts as usize).map(move |part| part as f64 / parts);
        shares.map(move |share| (from + share * (to - from), first + share * (second - first)))
    });
    [(strain[0], stress[0])].into_iter().chain(steps).unzip()
}
