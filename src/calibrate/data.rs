//! The chosen cycles of all the tests, and the ranges that they cover.

use itertools::Itertools;

use super::score::Errors;
use super::trace::Trace;
use crate::law::{Conditions, Domain, Kernel, Law, Tested};
use crate::series::{bounds, highest, mean, rounded};
use crate::units::{Rate, Stress, Temperature};

/// Tests this close count as being at one temperature (K), and at one rate (a factor).
pub(super) const SAME_TEMPERATURE: f64 = 3.0;
const SAME_RATE: f64 = 1.25;

/// Traces to fit. Either all have a rate or none has, and likewise a temperature.
#[derive(Debug, Clone)]
pub(super) struct Data {
    pub traces: Vec<Trace>,
    /// The largest strain.
    pub peak_strain: f64,
    /// The largest stress.
    pub peak_stress: f64,
}

impl Data {
    pub fn new(traces: Vec<Trace>) -> Self {
        let largest = |value: fn(&Trace) -> f64| highest(&traces.iter().map(value).collect_vec());
        Self {
            peak_strain: largest(|trace| trace.peak_strain),
            peak_stress: largest(|trace| trace.peak_stress),
            traces,
        }
    }

    /// In order of temperature, then of rate.
    pub fn sorted(mut traces: Vec<Trace>) -> Self {
        // Positive numbers are ordered as their bits are.
        traces.sort_by_key(|trace| (trace.temperature.map(f64::to_bits), trace.rate.map(f64::to_bits)));
        Self::new(traces)
    }

    pub fn tested(&self) -> Tested {
        let range = |value: fn(&Trace) -> Option<f64>| bounds(self.traces.iter().filter_map(value).map(rounded));
        Tested {
            strain: rounded(self.peak_strain),
            rate: range(|trace| trace.rate).map(|range| range.map(Rate)),
            temperature: range(|trace| trace.temperature).map(|range| range.map(Temperature)),
            default_temperature: nearest_to_room(&self.traces)
                .filter(|_| !self.traces.iter().map(|trace| trace.temperature).all_equal())
                .map(Temperature),
            convection: None,
            assumed: Vec::new(),
        }
    }

    /// The tested ranges as a net's domain, still without its final slope.
    pub fn domain(&self) -> Domain {
        let Tested { strain, rate, temperature, .. } = self.tested();
        Domain {
            strain,
            final_modulus: Stress(0.0),
            rate: rate.unwrap_or([Rate(Conditions::ASSUMED.rate); 2]),
            temperature: temperature.unwrap_or([Temperature(Conditions::ASSUMED.temperature); 2]),
            martensite: None,
        }
    }

    /// Gives traces at nearly the same temperature their mean temperature, and likewise for the rate.
    ///
    /// A law then never reads the scatter between repeated tests as the effect of a tiny change in conditions.
    pub fn clustered(&self) -> Self {
        Self::sorted(self.clustered_in_order())
    }

    /// The same traces in their first order.
    pub fn clustered_in_order(&self) -> Vec<Trace> {
        let mut traces = self.traces.clone();
        cluster(&mut traces, |trace| &mut trace.rate, |low, rate| rate < low * SAME_RATE);
        cluster(&mut traces, |trace| &mut trace.temperature, |low, temperature| temperature < low + SAME_TEMPERATURE);
        traces
    }

    /// The same traces, judged on stress alone. A law with few parameters would move a plateau to match the energy.
    pub fn without_energy(mut self) -> Self {
        self.traces.iter_mut().for_each(|trace| trace.energy_weight.fill(0.0));
        self
    }

    /// The traces at each temperature and rate, in rising order of those. The data must be clustered.
    pub fn stations(&self) -> impl Iterator<Item = &[Trace]> {
        self.traces.chunk_by(|a, b| a.conditions() == b.conditions())
    }

    /// One for each point, and one for each trace's energy.
    pub fn residual_count(&self) -> usize {
        self.traces.iter().map(|trace| trace.strain.len() + 1).sum()
    }

    /// The residuals of a safe law on all the traces.
    pub fn misfit(&self, law: &Law) -> Vec<f64> {
        let mut residuals = Vec::with_capacity(self.residual_count());
        for traces in self.stations() {
            let kernel = law.kernel(traces[0].conditions());
            traces.iter().for_each(|trace| trace.misfit(&kernel, &mut residuals));
        }
        residuals
    }

    /// A safe law's RMSE over all the points, Pa.
    pub fn rmse(&self, law: &Law) -> f64 {
        let run = |trace: &Trace| trace.run(&law.kernel(trace.conditions())).collect_vec();
        let measured = self.traces.iter().flat_map(|trace| trace.stress.clone()).collect_vec();
        Errors::between(&measured, &self.traces.iter().flat_map(run).collect_vec()).rmse
    }

    /// The least of the law's [final slopes](Self::final_modulus) at the stations.
    pub fn least_final_modulus(&self, law: &Law) -> Stress {
        Stress(self.final_moduli(law).fold(f64::INFINITY, f64::min))
    }

    /// The law's [final slope](Self::final_modulus) at each station, Pa.
    pub fn final_moduli(&self, law: &Law) -> impl Iterator<Item = f64> {
        self.stations().map(|traces| self.final_modulus(&law.kernel(traces[0].conditions())).0)
    }

    /// The slope past the tested strain: that with which loading ends, but at least that of a usual plateau.
    pub fn final_modulus(&self, kernel: &Kernel) -> Stress {
        let stress = |share: f64| kernel.stresses([share * self.peak_strain]).sum::<f64>();
        let usual = stress(1.0).max(0.1 * self.peak_stress) * PLATEAU_RISE;
        Stress(rounded(((stress(1.0) - stress(0.96)) / (0.04 * self.peak_strain)).max(usual)))
    }
}

/// The temperature of `traces` that is nearest to 20 °C. Of two that are as near as tests can tell, the warmer.
pub(super) fn nearest_to_room(traces: &[Trace]) -> Option<f64> {
    // The half kelvin breaks a tie in favour of the warmer.
    let distance = |kelvin: f64| (kelvin - Conditions::ASSUMED.temperature - 0.5).abs();
    traces.iter().filter_map(|trace| trace.temperature).min_by(|a, b| distance(*a).total_cmp(&distance(*b)))
}

/// A plateau's slope over its stress: it climbs by about 3 % of its height for each 1 % of strain.
const PLATEAU_RISE: f64 = 3.0;

/// Sets a condition to its mean in each run of its values that is `near` the run's lowest.
fn cluster(traces: &mut [Trace], condition: fn(&mut Trace) -> &mut Option<f64>, near: fn(f64, f64) -> bool) {
    let mut values = traces.iter_mut().filter_map(|trace| condition(trace).as_mut()).collect_vec();
    values.sort_by(|a, b| a.total_cmp(b));
    let mut rest = &mut values[..];
    while let Some(low) = rest.first().map(|value| **value) {
        let (run, later) = rest.split_at_mut(rest.partition_point(|value| near(low, **value)).max(1));
        let centre = rounded(mean(&run.iter().map(|value| **value).collect_vec()));
        run.iter_mut().for_each(|value| **value = centre);
        rest = later;
    }
}
