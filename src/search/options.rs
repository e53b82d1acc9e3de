//! What to search for, and how.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::error::require;
use super::{Counts, Goal, Objective, Shard, Suite};
use crate::InvalidValue;
use crate::analysis::Wires;
use crate::units::{Acceleration, Ratio};

/// A way to search.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Try every layout if that takes seconds, and otherwise as `local`.
    #[default]
    Auto,
    /// Improve a uniform-damage layout by moving braces.
    Local,
    /// The published genetic algorithm, then as `local`.
    Ga,
    /// Try every layout.
    Exhaustive,
}

/// A study's `[place]` table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// How many positions to fill. With none, the fewest that meet the drift limit.
    pub wires: Option<Counts>,
    /// How to search.
    pub method: Method,
    /// What to make least.
    pub objective: Objective,
    /// How the records' figures become one.
    pub suite: Suite,
    /// The largest drift ratio wanted.
    pub drift_limit: Option<Ratio>,
    /// The largest drift ratio wanted at rest.
    pub residual_drift_limit: Option<Ratio>,
    /// The largest strain allowed, where that is less than the wire's own limit.
    pub strain_limit: Option<Ratio>,
    /// The largest floor acceleration allowed.
    pub acceleration_limit: Option<Acceleration>,
    /// The positions to choose from. By default, all but the diagonals across the shaking.
    pub allowed: Option<Vec<usize>>,
    /// Positions that stay empty.
    pub forbidden: Vec<usize>,
    /// Positions that are always filled. They count among the braces.
    pub fixed: Vec<usize>,
    /// Whether a bay has both its diagonals or neither.
    pub pairs: bool,
    /// Whether each brace has its mirror image on the other side of the plan.
    pub symmetric: bool,
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether the genetic algorithm is left unpolished.
    pub as_published: bool,
    /// How many generations it breeds.
    pub generations: usize,
    /// The most layouts that `local` or `ga` may try for one count.
    pub analyses: Option<NonZeroUsize>,
    /// A factor on the work that a search may do.
    pub effort: f64,
    /// Whether a cheap model may pick the layouts that are run in full.
    pub screen: bool,
    /// The part of the work to do here.
    #[serde(skip)]
    pub shard: Option<Shard>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            wires: None,
            method: Method::default(),
            objective: Objective::default(),
            suite: Suite::default(),
            drift_limit: None,
            residual_drift_limit: None,
            strain_limit: None,
            acceleration_limit: None,
            allowed: None,
            forbidden: Vec::new(),
            fixed: Vec::new(),
            pairs: false,
            symmetric: false,
            seed: 1,
            as_published: false,
            generations: 50,
            analyses: None,
            effort: 1.0,
            screen: true,
            shard: None,
        }
    }
}

/// Past this, an effort or a count of generations is a slip.
const MAX_FACTOR: f64 = 1e6;

impl Options {
    /// Checks what needs no structure.
    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.check_limits()?;
        self.check_method()
    }

    pub(super) fn check_limits(&self) -> Result<(), InvalidValue> {
        let ratios = [
            ("drift_limit", self.drift_limit),
            ("residual_drift_limit", self.residual_drift_limit),
            ("strain_limit", self.strain_limit),
        ];
        for (key, limit) in ratios {
            let is_ratio = limit.is_none_or(|limit| 0.0 < limit.0 && limit.0 < 1.0);
            require(is_ratio, key, "must be between 0 and 1; write two per cent as 0.02 or \"2 %\"")?;
        }
        require(self.acceleration_limit.is_none_or(|limit| limit.0 > 0.0), "acceleration_limit", "must be over zero")?;
        require(self.effort > 0.0 && self.effort <= MAX_FACTOR, "effort", "must be over zero, and at most a million")
    }

    fn check_method(&self) -> Result<(), InvalidValue> {
        require(self.generations as f64 <= MAX_FACTOR, "generations", "must be at most a million")?;
        let is_genetic = matches!(self.method, Method::Ga | Method::Auto);
        require(is_genetic || !self.as_published, "as_published", "goes with the method `ga`")?;
        let cause = "is needed: say how many positions to fill, or give a drift limit";
        require(self.wires.is_some() || self.drift_limit.is_some(), "wires", cause)?;
        require(self.wires.is_some() || self.shard.is_none(), "wires", "is needed for a search in shards")
    }

    /// With these `wires`, whose own limits hold too.
    pub(super) fn goal(&self, wires: &Wires) -> Goal {
        let strains = [self.strain_limit.map(|limit| limit.0), wires.rupture_strain];
        Goal {
            objective: self.objective,
            suite: self.suite,
            drift_limit: self.drift_limit.map(|limit| limit.0),
            residual_drift_limit: self.residual_drift_limit.map(|limit| limit.0),
            strain_limit: strains.into_iter().flatten().fold(wires.strain_limit, f64::min),
            acceleration_limit_m_s2: self.acceleration_limit.map(|limit| limit.0),
        }
    }

    /// The method meant: only the genetic algorithm has a published form.
    pub(super) fn method(&self) -> Method {
        if self.as_published { Method::Ga } else { self.method }
    }

    pub(super) fn max_analyses(&self) -> usize {
        self.analyses.map_or(usize::MAX, usize::from)
    }
}
