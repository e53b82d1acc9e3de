//! A law of the Prandtl-Ishlinskii kind: a non-negative sum of hysterons on a rising backbone.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::heat::heat_keys;
use super::martensite::Martensite;
use super::material::{Hazard, Material, Step};
use super::state::{Conditions, Response};
use super::terms::{MAX_LOOPS, MAX_RAMPS, Term, Terms, TermsKernel, Transformed, mean_transformed};
use crate::InvalidValue;
use crate::units::{Density, HeatCapacity, Rate, StressSlope, Temperature};

/// The default law, given at each tested temperature and rate.
///
/// Between stations each term's onset, width and full stress are interpolated, linearly in temperature and in the
/// logarithm of rate, so that a knee moves and stays sharp. Outside them the nearest station holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hysteron {
    /// How fast both plateaus rise with the wire's temperature. Without it the law is isothermal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stress_temperature_slope: Option<StressSlope>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) heat_capacity: Option<HeatCapacity>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) density: Option<Density>,
    pub(crate) stations: Vec<Station>,
}

/// The terms at one temperature and rate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Station {
    /// Absent where the tests gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<Temperature>,
    /// Absent where the tests had no clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    /// Ramps, which have no memory.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backbone: Vec<Term>,
    /// Hysterons, which unload at once when the strain turns.
    pub loops: Vec<Term>,
}

impl Station {
    fn check(&self, first: &Self) -> Checked {
        self.temperature.map_or(Ok(()), |temperature| check::positive(temperature.0, "temperature"))?;
        self.rate.map_or(Ok(()), |rate| check::positive(rate.0, "rate"))?;
        check::each(&self.backbone, "backbone", |ramp| {
            check::require(ramp.finish.is_infinite(), "finish", "belongs to loops: a ramp ends after its width")
        })?;
        for (key, given) in [
            ("temperature", self.temperature.is_some() == first.temperature.is_some()),
            ("rate", self.rate.is_some() == first.rate.is_some()),
        ] {
            check::require(given, key, "must be given at every station or at none")?;
        }
        let groups =
            [("backbone", &self.backbone, &first.backbone, MAX_RAMPS), ("loops", &self.loops, &first.loops, MAX_LOOPS)];
        for (key, terms, firsts, most) in groups {
            check::require(terms.len() <= most, key, format_args!("has more than the limit of {most} terms"))?;
            check::each(terms, key, Term::check)?;
            let ends = |term: &Term| [term.width, term.finish].map(f64::is_finite);
            let alike = terms.iter().map(ends).eq(firsts.iter().map(ends));
            check::require(
                alike,
                key,
                "must match the first station in its terms, and in which have a width or a finish",
            )?;
        }
        Ok(())
    }
}

impl Hysteron {
    /// Checks `stations`, which go in order of temperature, then of rate, and all list the same terms.
    pub fn new(stations: Vec<Station>) -> Result<Self, InvalidValue> {
        let law = Self::unchecked(stations);
        law.check().map(|()| law)
    }

    pub(crate) fn unchecked(stations: Vec<Station>) -> Self {
        Self { stress_temperature_slope: None, heat_capacity: None, density: None, stations }
    }

    /// At least one.
    pub fn stations(&self) -> &[Station] {
        &self.stations
    }

    pub(super) fn check_stations(&self) -> Checked {
        check::require(!self.stations.is_empty(), "stations", "needs at least one station")?;
        check::each(&self.stations, "stations", |station| station.check(&self.stations[0]))?;
        let ordered = self.stations.is_sorted_by(|a, b| (a.temperature, a.rate) < (b.temperature, b.rate));
        check::require(ordered, "stations", "must be in rising order of temperature, then of rate, with none repeated")
    }

    pub(super) fn blend(&self, conditions: Conditions) -> Blend<'_> {
        let levels = self.stations.chunk_by(|a, b| a.temperature == b.temperature);
        let temperature = |level: &[Station]| level[0].temperature.unwrap_or_default().0;
        let log_rate = |station: &Station| station.rate.map_or(0.0, |rate| rate.0.ln());
        let [[a, b], [c, d]] = bracket(levels, temperature, conditions.temperature).map(|(level, share)| {
            bracket(level.iter(), log_rate, conditions.rate.abs().ln()).map(|(station, part)| (station, share * part))
        });
        Blend([a, b, c, d])
    }
}

impl Material for Hysteron {
    type Kernel = TermsKernel;
    type Memory = Transformed;

    const DESCRIPTION: &str = "A sum of hysterons on a rising, piecewise-linear backbone. Each carries stress from its \
        onset strain, yields after its width, and unloads at once. The wire is slack below zero strain.";

    fn check(&self) -> Checked {
        self.check_stations()?;
        let rises = |term: &Term| term.width.is_infinite() && term.modulus > 0.0;
        let cause = "needs a term with no width and a modulus above zero, to give the slope at large strain";
        check::each(&self.stations, "stations", |station| {
            check::require(station.backbone.iter().any(rises), "backbone", cause)
        })
    }

    fn hazard(&self) -> Option<Hazard> {
        None
    }

    fn kernel(&self, conditions: Conditions) -> TermsKernel {
        let blend = self.blend(conditions);
        TermsKernel::new(blend.terms(|station| &station.backbone), blend.loops())
    }

    fn initial_memory(_: &TermsKernel) -> Transformed {
        Transformed::default()
    }

    #[inline(always)]
    fn step(kernel: &TermsKernel, from: &Transformed, step: Step, to: &mut Transformed) -> Response {
        kernel.step(from, step.strain, to)
    }

    fn outputs(kernel: &TermsKernel, transformed: &Transformed, _: f64) -> Vec<(&'static str, f64)> {
        vec![("transformed_strain", mean_transformed(&kernel.loops, transformed))]
    }

    fn temperatures(&self) -> Option<[f64; 2]> {
        Some([self.stations.first()?.temperature?.0, self.stations.last()?.temperature?.0])
    }

    heat_keys!();

    #[inline(always)]
    fn dissipation(kernel: &TermsKernel, from: &Transformed, to: &Transformed, _: f64) -> f64 {
        kernel.dissipation(from, to)
    }

    fn end_transformation(&mut self, Martensite { strain, modulus }: Martensite) {
        for station in &mut self.stations {
            station.loops.iter_mut().for_each(|term| term.finish = term.finish.min(strain));
            // The last ramp carries the plateau on from the largest loop.
            let plateau = station.backbone.pop().filter(|last| strain > last.onset);
            station.backbone.extend(plateau.map(|last| Term { width: strain - last.onset, ..last }));
            station.backbone.push(Term::new(strain, f64::INFINITY, modulus.0));
        }
    }

    fn terms(kernel: &TermsKernel) -> Option<Terms> {
        Some(kernel.terms())
    }
}

/// The items on either side of `at`, with their weights. There must be at least one, and their `position` must rise.
fn bracket<T: Copy>(mut items: impl Iterator<Item = T>, position: impl Fn(T) -> f64, at: f64) -> [(T, f64); 2] {
    let mut below = items.next().expect("a checked law has a station");
    for above in items {
        let (low, high) = (position(below), position(above));
        if at < high {
            let share = ((at - low) / (high - low)).max(0.0);
            return [(below, 1.0 - share), (above, share)];
        }
        below = above;
    }
    [(below, 1.0), (below, 0.0)]
}

/// Stations with weights that sum to one.
pub(super) struct Blend<'a>([(&'a Station, f64); 4]);

impl Blend<'_> {
    fn mean(&self, value: impl Fn(&Station) -> f64) -> f64 {
        self.0.iter().filter(|(_, weight)| *weight > 0.0).map(|(station, weight)| weight * value(station)).sum()
    }

    fn terms(&self, group: fn(&Station) -> &[Term]) -> impl Iterator<Item = Term> {
        (0..group(self.0[0].0).len()).map(move |index| {
            let mean = |value: fn(&Term) -> f64| self.mean(|station| value(&group(station)[index]));
            let width = mean(|term| term.width);
            let modulus = match width.is_finite() {
                true => mean(|term| term.modulus * term.width) / width,
                false => mean(|term| term.modulus),
            };
            Term { onset: mean(|term| term.onset), width, finish: mean(|term| term.finish), modulus }
        })
    }

    pub fn loops(&self) -> impl Iterator<Item = Term> {
        self.terms(|station| &station.loops)
    }
}
