//! What a layout is judged on.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::Warning;
use crate::analysis::{Analysis, Change, Response, Settle, Status};

/// A run that has diverged must still have figures that can be compared and stored.
pub(super) const MAX_FIGURE: f64 = 1e9;

/// What a search makes least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// The sum of the storeys' peak drifts.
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The sum of the storeys' peak drifts.
    pub drift_sum_m: f64,
    /// The largest of any storey.
    pub drift_ratio: f64,
    /// The largest of any floor.
    pub acceleration_m_s2: f64,
    /// The largest of any storey, without its sign.
    pub residual_drift_ratio: f64,
    /// The largest of any wire under any record.
    pub wire_strain: f64,
    /// The records under which the structure failed, or a step did not converge.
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

    /// The worse of two cases, figure by figure.
    pub(super) fn max(self, other: Self) -> Self {
        Self { failures: self.failures.max(other.failures), ..self.zip(other, f64::max) }
    }

    pub(super) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |figure, _| change(figure))
    }

    pub(super) fn bounded(self) -> Self {
        self.map(|figure| figure.min(MAX_FIGURE))
    }

    /// The factors that turn each figure into that of `truth`, where both have one.
    pub(super) fn factors_to(self, truth: Self) -> Self {
        let is_whole = self.failures + truth.failures == 0;
        self.zip(truth, |figure, truth| if is_whole && figure > 0.0 && truth > 0.0 { truth / figure } else { 1.0 })
    }

    pub(super) fn of(Response { figures, status, .. }: &Response) -> Self {
        let demand = Self {
            drift_sum_m: figures.objective_m,
            drift_ratio: figures.largest_drift_ratio(),
            acceleration_m_s2: figures.largest_acceleration(),
            residual_drift_ratio: figures.largest_residual_ratio(),
            wire_strain: figures.largest_strain(),
            failures: has_failed(*status).into(),
        };
        demand.bounded()
    }
}

/// Whether the structure has failed. A wire's failure shows in its strain, which also tells how near it came.
pub(super) fn has_failed(status: Status) -> bool {
    !matches!(status, Status::Ok | Status::Overstrained | Status::Ruptured)
}

/// How good a layout is, from the best. Each part outweighs all after it, and none can fall as a run goes on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Score {
    /// How far it is past the limits that bar it from winning.
    pub breach: f64,
    /// How far it is past the limits on drift and residual drift.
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
}

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        let limits = self.breach.total_cmp(&other.breach).then(self.excess.total_cmp(&other.excess));
        limits.then(self.value.total_cmp(&other.value))
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Eq for Score {}

/// An objective with its limits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// What is made least.
    pub objective: Objective,
    /// How the records' figures become one.
    pub suite: Suite,
    /// Layouts within it come first. Where there are none, the nearest wins.
    pub drift_limit: Option<f64>,
    /// The same for the drift at rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub residual_drift_limit: Option<f64>,
    /// A layout past it under any record never wins.
    pub strain_limit: f64,
    /// A layout past it never wins.
    pub acceleration_limit_m_s2: Option<f64>,
}

impl Goal {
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

    /// The peaks that a shared step must settle.
    pub(super) fn settle(&self) -> Settle {
        if self.needs_accelerations() { Settle::All } else { Settle::Deformations }
    }

    pub(super) fn needs_residuals(&self) -> bool {
        self.objective == Objective::ResidualDrift || self.residual_drift_limit.is_some()
    }

    pub(super) fn score(&self, demand: &Demand) -> Score {
        let past = |figure: f64, limit: Option<f64>| limit.map_or(0.0, |limit| (figure / limit - 1.0).max(0.0));
        Score {
            breach: f64::from(demand.failures)
                + past(demand.wire_strain, Some(self.strain_limit))
                + past(demand.acceleration_m_s2, self.acceleration_limit_m_s2),
            excess: past(demand.drift_ratio, self.drift_limit)
                + past(demand.residual_drift_ratio, self.residual_drift_limit),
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

    /// In an envelope, each figure is that of its worst case.
    pub(super) fn demand(&self, Analysis { records, cases, .. }: &Analysis) -> Demand {
        let of_suite = |suite: &[Response]| {
            suite.iter().fold(Demand::default(), |total, one| self.add(total, Demand::of(one), suite.len()))
        };
        records.chunks(records.len() / cases.len().max(1)).map(of_suite).fold(Demand::default(), Demand::max)
    }

    /// Those of `shares` that belong to the objective, the limits on drift and the acceleration limit, where set.
    pub(super) fn minded(&self, shares: &Demand) -> [f64; 3] {
        let acceleration = self.acceleration_limit_m_s2.map_or(0.0, |_| shares.acceleration_m_s2);
        let residual = self.residual_drift_limit.map_or(0.0, |_| shares.residual_drift_ratio);
        [self.value(shares), self.drift_limit.map_or(0.0, |_| shares.drift_ratio).max(residual), acceleration]
    }

    pub(super) fn is_settled(&self, change: Change) -> bool {
        let acceleration = if self.needs_accelerations() { change.acceleration } else { 0.0 };
        Change { acceleration, ..change }.is_settled()
    }

    /// What bars the `nearest` layout from winning. One that fails has no demand.
    pub(super) fn fault(&self, nearest: Option<Demand>) -> Warning {
        match (nearest, self.acceleration_limit_m_s2) {
            (None, _) => Warning::NearestFails,
            (Some(demand), Some(limit)) if demand.wire_strain <= self.strain_limit => {
                Warning::NearestShakes { peak: demand.acceleration_m_s2, limit }
            }
            (Some(demand), _) => Warning::NearestOverstrains { strain: demand.wire_strain, limit: self.strain_limit },
        }
    }
}
