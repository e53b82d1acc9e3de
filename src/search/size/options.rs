//! What to size for.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::search::error::require;
use crate::search::{Objective, Options, Shard, Suite};
use crate::units::{Acceleration, Length, Ratio};

/// A study's `[size]` table. Its limits and rules are those of [`Options`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SizeOptions {
    /// The largest drift ratio allowed in any storey.
    pub drift_limit: Option<Ratio>,
    /// The largest drift ratio allowed at rest.
    pub residual_drift_limit: Option<Ratio>,
    /// The largest strain allowed, where that is less than the wire's own limit.
    pub strain_limit: Option<Ratio>,
    /// The largest floor acceleration allowed.
    pub acceleration_limit: Option<Acceleration>,
    /// How the records' drifts and accelerations become one.
    pub suite: Suite,
    /// The shortest and the longest working length. By default, from a twentieth of the brace to all of it.
    pub lengths: Option<[Length; 2]>,
    /// The most types of brace, each with one count and one length.
    pub types: Option<NonZeroUsize>,
    /// The positions to choose from. By default, all but the diagonals across the shaking.
    pub allowed: Option<Vec<usize>>,
    /// Positions that stay empty.
    pub forbidden: Vec<usize>,
    /// Positions that always have a brace.
    pub fixed: Vec<usize>,
    /// Whether a bay has two equal diagonals or none.
    pub pairs: bool,
    /// Whether each brace has an equal one on the other side of the plan.
    pub symmetric: bool,
    /// The seed of every random choice.
    pub seed: u64,
    /// About the most designs to try.
    pub analyses: Option<NonZeroUsize>,
    /// A factor on the work that the search may do.
    pub effort: f64,
    /// Whether the search may run on a cheaper model. Its answer is always checked in full.
    pub screen: bool,
    /// The part of the work to do here.
    #[serde(skip)]
    pub shard: Option<Shard>,
}

impl Default for SizeOptions {
    fn default() -> Self {
        let Options { suite, seed, effort, screen, .. } = Options::default();
        Self {
            drift_limit: None,
            residual_drift_limit: None,
            strain_limit: None,
            acceleration_limit: None,
            suite,
            lengths: None,
            types: None,
            allowed: None,
            forbidden: Vec::new(),
            fixed: Vec::new(),
            pairs: false,
            symmetric: false,
            seed,
            analyses: None,
            effort,
            screen,
            shard: None,
        }
    }
}

impl SizeOptions {
    /// Checks what needs no structure.
    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.shared().check_limits()?;
        let has_limit = self.drift_limit.or(self.residual_drift_limit).is_some() || self.acceleration_limit.is_some();
        require(has_limit, "drift_limit", "is needed, unless there is a limit on residual drift or on acceleration")?;
        let is_range = self.lengths.is_none_or(|[shortest, longest]| 0.0 < shortest.0 && shortest.0 <= longest.0);
        require(is_range, "lengths", "must be two lengths over zero, with the shorter first")
    }

    /// The limits and rules, as a search for a layout takes them.
    pub(super) fn shared(&self) -> Options {
        Options {
            objective: Objective::DriftRatio,
            suite: self.suite,
            drift_limit: self.drift_limit,
            residual_drift_limit: self.residual_drift_limit,
            strain_limit: self.strain_limit,
            acceleration_limit: self.acceleration_limit,
            allowed: self.allowed.clone(),
            forbidden: self.forbidden.clone(),
            fixed: self.fixed.clone(),
            pairs: self.pairs,
            symmetric: self.symmetric,
            effort: self.effort,
            ..Options::default()
        }
    }
}
