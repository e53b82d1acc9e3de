//! What sizing has found.

use serde::{Deserialize, Serialize};

use super::Limit;
use crate::analysis::{Brace, BraceCheck, Keep, Problem};
use crate::search::{Goal, SearchError, Shard, Warning};

/// The share by which a peak force may differ on another processor, which may settle on another step.
const SAME_FORCE: f64 = 0.01;

/// The lightest braces found that meet the limits, or else the nearest. As JSON it is also a shard's file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sizing {
    /// The version of this format.
    pub format: u32,
    /// A hash of the study and the options.
    pub fingerprint: String,
    /// The part of the work that this is.
    pub shard: Option<Shard>,
    /// The seed of its random choices.
    pub seed: u64,
    /// The limits.
    pub goal: Goal,
    /// The mass of all the wires, over their working lengths.
    pub wire_mass_kg: f64,
    /// The brace schedule, by position.
    pub braces: Vec<BraceCheck>,
    /// How it stands against the limits.
    #[serde(flatten)]
    pub check: LimitCheck,
    /// The same under the records that the search did not see.
    pub validation: Option<LimitCheck>,
    /// The wire that each of several drift limits needs, from the tightest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<CurvePoint>,
    /// How many different designs were run.
    pub evaluations: usize,
    /// Whether the search was stopped before its end.
    pub interrupted: bool,
    /// Whether it went on from a checkpoint.
    #[serde(skip)]
    pub resumed: bool,
    /// What the user should know of the design and the search.
    pub warnings: Vec<Warning>,
}

/// A design against its limits, by a full analysis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LimitCheck {
    /// Whether it is within all of them.
    pub meets_limits: bool,
    /// Each kind of limit in the place that comes nearest to it. The first is the one that binds.
    pub limits: Vec<LimitUse>,
}

/// One kind of limit, in the place that uses the most of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LimitUse {
    /// The kind.
    pub limit: Limit,
    /// The limit, in SI. For axial force it is 1, which is each member's own capacity.
    pub bound: f64,
    /// Such as `storey 2`.
    pub place: String,
    /// The demand over the limit.
    pub usage: f64,
}

/// The design for one drift limit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The limit.
    pub drift_limit: f64,
    /// The mass of its wires.
    pub wire_mass_kg: f64,
    /// Whether it is within every limit.
    pub meets_limits: bool,
    /// Its brace schedule.
    pub braces: Vec<BraceCheck>,
}

impl LimitCheck {
    /// The usage of the limit that binds.
    pub fn worst(&self) -> f64 {
        self.limits.first().map_or(0.0, |first| first.usage)
    }
}

impl Sizing {
    /// The version of the format that this release writes. The shards of both kinds of search share it.
    pub const FORMAT: u32 = crate::search::Placement::FORMAT;

    /// The braces, as an analysis takes them.
    pub fn layout(&self) -> Vec<Brace> {
        self.braces.iter().map(BraceCheck::brace).collect()
    }

    /// An error, unless the design meets every limit under the records that it was sized for.
    pub fn success(&self) -> crate::Result<()> {
        match self.check.limits.first() {
            Some(binding) if !self.check.meets_limits => Err(SearchError::Binds(binding.clone()).into()),
            _ => Ok(()),
        }
    }

    /// Whether `problem` is the one that was sized, to judge by the peak forces that it gives the braces.
    pub fn is_for(&self, problem: &Problem) -> crate::Result<bool> {
        let agree = |(own, other): (&BraceCheck, &BraceCheck)| match (own.peak_force_n, other.peak_force_n) {
            (Some(own), Some(other)) => (own - other).abs() <= SAME_FORCE * own,
            (own, other) => own == other,
        };
        let analysis = problem.analyse_braces(&self.layout(), Keep::Peaks)?;
        Ok(self.braces.iter().zip(&analysis.braces).all(agree))
    }

    /// The text of its file.
    pub fn to_json(&self) -> crate::Result<String> {
        crate::output::json_file(self, "the result")
    }

    /// The lighter of two that meet the limits, or else the nearer to them, with the work of both.
    pub(in crate::search) fn better(self, other: Self) -> Self {
        let rank = |sizing: &Self| (sizing.check.worst().max(1.0), sizing.wire_mass_kg);
        let evaluations = self.evaluations.saturating_add(other.evaluations);
        Self { evaluations, ..if rank(&other) < rank(&self) { other } else { self } }
    }
}

impl std::fmt::Display for LimitUse {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} of {} is {:.1} % of its limit", self.limit, self.place, 100.0 * self.usage)
    }
}
