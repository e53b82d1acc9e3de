//! How much of each limit a design uses, place by place.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::design::Design;
use crate::analysis::Problem;
use crate::search::evaluate::Profile;
use crate::search::{Goal, Suite};
use crate::series::highest;

/// A kind of limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each message says what the limit is on")]
pub enum Limit {
    #[error("drift")]
    Drift,
    #[error("residual drift")]
    ResidualDrift,
    #[error("floor acceleration")]
    Acceleration,
    #[error("wire strain")]
    Strain,
    #[error("axial force")]
    AxialForce,
    #[error("hinge rotation")]
    Rotation,
    #[error("drift at collapse")]
    Collapse,
}

/// One figure under one record, in one place: a storey, a site or a member, by its index.
#[derive(Debug, Clone, Copy)]
pub struct Peak {
    pub limit: Limit,
    pub place: usize,
    run: usize,
    bound: f64,
}

/// A limit on the mean, over some runs, of the largest peak in each. Most have one run.
#[derive(Debug, Clone)]
pub struct Constraint {
    pub limit: Limit,
    /// In SI. That of axial force is one, since each member's is a share of its own capacity.
    pub bound: f64,
    /// The indices of the peaks in each of its runs.
    pub runs: Vec<Range<usize>>,
}

/// All that a design is held to. A design's *shares* are its peaks, each over its bound.
///
/// Largest values have kinks, which mislead a search. So it follows every peak, and only then takes the largest.
pub struct Limits {
    pub peaks: Vec<Peak>,
    pub constraints: Vec<Constraint>,
    /// The records in all the cases.
    pub runs: usize,
}

impl Limits {
    /// For designs of so many `sites`.
    pub fn new(problem: &Problem, goal: &Goal, sites: usize) -> Self {
        let (storeys, members) =
            (problem.structure.heights.len() * problem.axes().len(), problem.structure.members.len());
        let runs = problem.motions.len() * problem.wires.as_ref().map_or(1, |wires| wires.cases().len());
        let pooled = if goal.suite == Suite::Mean { problem.motions.len() } else { 1 };
        let kinds = [
            (Limit::Drift, goal.drift_limit, storeys, pooled),
            (Limit::ResidualDrift, goal.residual_drift_limit, storeys, pooled),
            (Limit::Acceleration, goal.acceleration_limit_m_s2, storeys, pooled),
            (Limit::Strain, Some(goal.strain_limit), sites, 1),
            (Limit::AxialForce, (members > 0).then_some(1.0), members, 1),
            (Limit::Rotation, (members > 0).then_some(problem.rotation_limit()), 1, 1),
            (Limit::Collapse, Some(problem.collapse_drift_ratio()).filter(|ratio| ratio.is_finite()), storeys, 1),
        ];
        let (mut peaks, mut constraints) = (Vec::new(), Vec::new());
        for (limit, bound, places, pooled) in kinds {
            let Some(bound) = bound else { continue };
            let ranges =
                (0..runs).map(|run| peaks.len() + run * places).map(|first| first..first + places).collect_vec();
            constraints.extend(ranges.chunks(pooled).map(|runs| Constraint { limit, bound, runs: runs.into() }));
            peaks.extend(iproduct!(0..runs, 0..places).map(|(run, place)| Peak { limit, place, run, bound }));
        }
        Self { peaks, constraints, runs }
    }

    /// The shares of `design`, from the profile of each run. The wires of an empty site have none.
    pub fn shares(&self, design: &Design, profiles: &[Profile]) -> Vec<f64> {
        let mut braces_at = vec![Vec::new(); design.sites.len()];
        design.placed().enumerate().for_each(|(brace, (_, site, _))| braces_at[site].push(brace));
        let share = |&Peak { limit, place, run, bound }: &Peak| {
            let profile = &profiles[run];
            let figure = match limit {
                Limit::Drift | Limit::Collapse => profile.drifts[place],
                Limit::ResidualDrift => profile.residuals[place],
                Limit::Acceleration => profile.accelerations[place],
                Limit::Strain => braces_at[place].iter().map(|&brace| profile.strains[brace]).fold(0.0, f64::max),
                Limit::AxialForce => profile.members[place],
                Limit::Rotation => bound * profile.members.last().copied().unwrap_or(0.0),
            };
            figure / bound
        };
        self.peaks.iter().map(share).collect()
    }

    /// That of the worst constraint of this kind.
    pub fn usage(&self, limit: Limit, shares: &[f64]) -> f64 {
        self.constraints.iter().filter(|each| each.limit == limit).map(|each| each.usage(shares)).fold(0.0, f64::max)
    }

    /// How hard the limits of these `kinds` press on each of so many `places`.
    ///
    /// The place with the largest mean peak has its constraint's usage, and the others less in proportion.
    pub fn by_place(&self, kinds: &[Limit], shares: &[f64], places: usize) -> Vec<f64> {
        let mut usages = vec![0.0; places];
        for constraint in self.constraints.iter().filter(|constraint| kinds.contains(&constraint.limit)) {
            let sums = constraint.sums(shares);
            let factor = constraint.usage(shares) / highest(&sums).max(f64::MIN_POSITIVE);
            usages.iter_mut().zip(sums).for_each(|(usage, sum)| *usage = f64::max(*usage, factor * sum));
        }
        usages
    }
}

impl Constraint {
    /// The demand over the limit.
    pub fn usage(&self, shares: &[f64]) -> f64 {
        self.runs.iter().map(|run| highest(&shares[run.clone()])).sum::<f64>() / self.runs.len() as f64
    }

    /// Each place's shares, summed over the runs.
    pub fn sums(&self, shares: &[f64]) -> Vec<f64> {
        let sum = |place: usize| self.runs.iter().map(|run| shares[run.start + place]).sum();
        (0..self.runs[0].len()).map(sum).collect()
    }
}
