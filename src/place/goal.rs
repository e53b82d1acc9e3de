//! What a layout is judged on.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Options;
use crate::master::{Analysis, Figures, Status, Wires};

/// What a search makes least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// J, the sum over storeys of peak drift.
    #[default]
    DriftSum,
    /// The largest drift ratio of any storey.
    DriftRatio,
    /// The largest absolute acceleration of any floor.
    Acceleration,
    /// The largest residual drift ratio of any storey.
    ResidualDrift,
}

/// How the figures under several records become one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    /// Their mean.
    #[default]
    Mean,
    /// The largest.
    Worst,
}

/// What shaking asks of a braced structure: under one record, or by [`Suite`] over several.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Demand {
    /// J.
    pub drift_sum_m: f64,
    /// The largest of any storey.
    pub drift_ratio: f64,
    /// The largest of any floor.
    pub acceleration_m_s2: f64,
    /// The largest of any storey, without its sign.
    pub residual_drift_ratio: f64,
    /// The largest of any wire under any record.
    pub wire_strain: f64,
    /// The records under which it collapsed, or a step did not converge. Their figures are those up to then.
    pub failures: u32,
}

impl Demand {
    /// Combines each figure with that of `other`.
    pub(super) fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            drift_sum_m: combine(self.drift_sum_m, other.drift_sum_m),
            drift_ratio: combine(self.drift_ratio, other.drift_ratio),
            acceleration_m_s2: combine(self.acceleration_m_s2, other.acceleration_m_s2),
            residual_drift_ratio: combine(self.residual_drift_ratio, other.residual_drift_ratio),
            wire_strain: combine(self.wire_strain, other.wire_strain),
            failures: self.failures,
        }
    }

    pub(super) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |figure, _| change(figure))
    }

    pub(super) fn times(self, factors: Self) -> Self {
        self.zip(factors, |figure, factor| figure * factor)
    }

    /// The factors that turn each figure into that of `truth`, where both have one.
    pub(super) fn corrections(self, truth: Self) -> Self {
        let is_whole = self.failures + truth.failures == 0;
        self.zip(truth, |figure, truth| if is_whole && figure > 0.0 && truth > 0.0 { truth / figure } else { 1.0 })
    }

    /// The least that each figure could be, if it may be too large by its share in `margins`.
    pub(super) fn at_best(self, margins: Self) -> Self {
        self.zip(margins, |figure, margin| figure / (1.0 + margin))
    }

    fn of(figures: &Figures) -> Self {
        Self {
            drift_sum_m: figures.objective_m,
            drift_ratio: figures.largest_drift_ratio(),
            acceleration_m_s2: figures.largest_acceleration(),
            residual_drift_ratio: figures.largest_residual_ratio(),
            wire_strain: figures.largest_strain(),
            failures: 0,
        }
    }
}

/// How good a layout is. Each part outweighs all after it, and none can fall as a run goes on.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Score {
    /// How far it is past the limits that bar it from winning.
    pub breach: f64,
    /// How far it is past the drift limit.
    pub excess: f64,
    /// The objective.
    pub value: f64,
}

impl Score {
    /// What every layout that may win beats.
    pub const PASS: Self = Self { breach: 0.0, excess: f64::INFINITY, value: f64::INFINITY };

    pub fn may_win(self) -> bool {
        self.breach == 0.0
    }

    pub fn meets_limits(self) -> bool {
        self.may_win() && self.excess == 0.0
    }

    pub fn order(&self, other: &Self) -> Ordering {
        let limits = self.breach.total_cmp(&other.breach).then(self.excess.total_cmp(&other.excess));
        limits.then(self.value.total_cmp(&other.value))
    }
}

/// An objective with its limits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// What is made least.
    pub objective: Objective,
    /// How the records' figures become one.
    pub suite: Suite,
    /// Layouts within it come first. Where there are none, the nearest wins.
    pub drift_limit: Option<f64>,
    /// A layout past it under any record never wins.
    pub strain_limit: f64,
    /// A layout past it never wins.
    pub acceleration_limit_m_s2: Option<f64>,
}

impl Goal {
    pub(super) fn new(options: &Options, wires: &Wires) -> Self {
        let strains = [options.strain_limit.map(|limit| limit.0), wires.rupture_strain];
        Self {
            objective: options.objective,
            suite: options.suite,
            drift_limit: options.drift_limit.map(|limit| limit.0),
            strain_limit: strains.into_iter().flatten().fold(wires.strain_limit, f64::min),
            acceleration_limit_m_s2: options.acceleration_limit.map(|limit| limit.0),
        }
    }

    /// The figure that is made least.
    pub fn value(&self, demand: &Demand) -> f64 {
        match self.objective {
            Objective::DriftSum => demand.drift_sum_m,
            Objective::DriftRatio => demand.drift_ratio,
            Objective::Acceleration => demand.acceleration_m_s2,
            Objective::ResidualDrift => demand.residual_drift_ratio,
        }
    }

    /// Whether `demand` is within every limit.
    pub fn is_met_by(&self, demand: &Demand) -> bool {
        self.score(demand).meets_limits()
    }

    pub(super) fn needs_accelerations(&self) -> bool {
        self.objective == Objective::Acceleration || self.acceleration_limit_m_s2.is_some()
    }

    pub(super) fn score(&self, demand: &Demand) -> Score {
        let past = |figure: f64, limit: Option<f64>| limit.map_or(0.0, |limit| (figure / limit - 1.0).max(0.0));
        Score {
            breach: f64::from(demand.failures)
                + past(demand.wire_strain, Some(self.strain_limit))
                + past(demand.acceleration_m_s2, self.acceleration_limit_m_s2),
            excess: past(demand.drift_ratio, self.drift_limit),
            value: self.value(demand),
        }
    }

    /// Takes a figure under one of so many `records` into the `total` of those before it.
    pub(super) fn pool(&self, total: f64, figure: f64, records: usize) -> f64 {
        match self.suite {
            Suite::Mean => total + figure / records as f64,
            Suite::Worst => total.max(figure),
        }
    }

    /// As [`pool`](Self::pool), for every figure.
    pub(super) fn add(&self, total: Demand, one: Demand, records: usize) -> Demand {
        Demand {
            wire_strain: total.wire_strain.max(one.wire_strain),
            failures: total.failures + one.failures,
            ..total.zip(one, |total, figure| self.pool(total, figure, records))
        }
    }

    /// The demand in `analysis`, unless the structure failed. A wire's failure shows in its strain.
    pub(super) fn demand(&self, analysis: &Analysis) -> Option<Demand> {
        let demands = analysis.records.iter().map(|record| Demand::of(&record.figures));
        let total = demands.fold(Demand::default(), |total, one| self.add(total, one, analysis.records.len()));
        matches!(analysis.status, Status::Ok | Status::Overstrained | Status::Ruptured).then_some(total)
    }

    /// What bars a layout with this demand from winning.
    pub(super) fn fault(&self, demand: &Demand) -> String {
        let (strain, limit) = (100.0 * demand.wire_strain, 100.0 * self.strain_limit);
        match self.acceleration_limit_m_s2 {
            _ if demand.failures > 0 => "makes the structure fail, or does not converge".into(),
            Some(most) if strain <= limit && demand.acceleration_m_s2 > most => {
                format!("shakes a floor at {:.3} m/s^2, past the limit of {most:.3} m/s^2", demand.acceleration_m_s2)
            }
            _ => format!("stretches a wire by {strain:.2} %, against a limit of {limit:.2} %"),
        }
    }
}
