//! A non-negative sum of hysterons on a rising backbone, given at each tested temperature and rate.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::terms::{MOST_LOOPS, MOST_RAMPS, TermsKernel};
use super::{Conditions, Term};
use crate::units::{Rate, Temperature};

/// The default law.
///
/// Between stations each term's onset, width and full stress are interpolated, linearly in temperature and in the
/// logarithm of rate, so that a knee moves and stays sharp. Outside them the nearest station holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hysteron {
    /// In order of temperature, then of rate. All list the same terms in the same order.
    pub stations: Vec<Station>,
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
        let groups = [
            ("backbone", &self.backbone, &first.backbone, MOST_RAMPS),
            ("loops", &self.loops, &first.loops, MOST_LOOPS),
        ];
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
    pub(super) fn check(&self) -> Checked {
        self.check_stations()?;
        let rises = |term: &Term| term.width.is_infinite() && term.modulus > 0.0;
        let cause = "needs a term with no width and a modulus above zero, to give the slope at large strain";
        check::each(&self.stations, "stations", |station| {
            check::require(station.backbone.iter().any(rises), "backbone", cause)
        })
    }

    pub(super) fn check_stations(&self) -> Checked {
        check::require(!self.stations.is_empty(), "stations", "needs at least one station")?;
        check::each(&self.stations, "stations", |station| station.check(&self.stations[0]))?;
        let ordered = self.stations.is_sorted_by(|a, b| (a.temperature, a.rate) < (b.temperature, b.rate));
        check::require(ordered, "stations", "must be in rising order of temperature, then of rate, with none repeated")
    }

    pub(super) fn kernel(&self, conditions: Conditions) -> TermsKernel {
        let blend = self.blend(conditions);
        TermsKernel::new(blend.terms(|station| &station.backbone), blend.loops())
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
