//! What a search has found.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::goal::Score;
use super::{Demand, Goal, Method, SearchError, Shard, Warning};

/// The best layout for each count of braces. As JSON it is also a shard's file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The version of this format.
    pub format: u32,
    /// A hash of the study and the options.
    pub fingerprint: String,
    /// The part of the work that this is.
    pub shard: Option<Shard>,
    /// The seed of its random choices.
    pub seed: u64,
    /// What was sought.
    pub goal: Goal,
    /// How many wires each brace has. Shards of the first release do not say.
    pub wires_per_brace: Option<f64>,
    /// By count, rising.
    pub results: Vec<Choice>,
    /// The structure with no braces, unless it fails.
    pub bare: Option<Demand>,
    /// The same under the records that the search did not see.
    pub bare_validation: Option<Validation>,
    /// The count past which more braces gain little: the furthest below the line from the bare structure to the most.
    pub knee: Option<usize>,
    /// The fewest braces found to meet the drift limit.
    pub fewest: Option<usize>,
    /// Whether every layout of every smaller count is known to fail.
    pub fewest_proven: bool,
    /// How sure it is that they all fail.
    #[serde(default)]
    pub fewest_assurance: Assurance,
    /// Whether the search was stopped before its end.
    pub interrupted: bool,
    /// Whether it went on from a checkpoint.
    #[serde(skip)]
    pub resumed: bool,
    /// What the user should know of the search as a whole.
    pub warnings: Vec<Warning>,
}

/// The best layout of one count of braces.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// How many positions are filled.
    pub wires: usize,
    /// Which. Empty if no layout may win.
    pub positions: Vec<usize>,
    /// Its mean sum of peak drifts, as a run of these positions gives it, whatever the objective.
    pub objective_m: Option<f64>,
    /// The mass of its wires.
    #[serde(default)]
    pub wire_mass_kg: Option<f64>,
    /// How many different layouts were run, in full or on the screen.
    pub evaluations: usize,
    /// Whether no other layout is better: it is [`Assurance::Proven`], and no mere shard.
    pub proven: bool,
    /// How sure it is that none is better. A shard speaks of its own share of the layouts.
    #[serde(default = "Assurance::of_first_shards")]
    pub assurance: Assurance,
    /// How many layouts did not converge, and so could not be judged.
    #[serde(default)]
    pub unconverged: usize,
    /// The method that ran.
    pub method: Method,
    /// How many layouts the rules allow.
    pub layouts: f64,
    /// How many were run in full through every record.
    pub full_runs: usize,
    /// The share by which the screen's objective was allowed to be too large, where there was a screen.
    pub screen_margin: Option<f64>,
    /// Its figures over the suite.
    pub figures: Option<Demand>,
    /// In an envelope, the case in which its sum of peak drifts is largest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub governing_case: Option<String>,
    /// The constants of the wires' heat and which were assumed, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heat: Option<String>,
    /// Its figures under the records that the search did not see.
    pub validation: Option<Validation>,
    /// The course of the genetic algorithm, where that ran.
    pub generations: Vec<Generation>,
    /// What the user should know of this layout, or why there is none.
    pub warnings: Vec<Warning>,
}

/// How sure a search is of its answer, from the least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Assurance {
    /// Some layouts were not tried, or could not be judged.
    #[default]
    Unproven,
    /// Every layout was tried, and some were left out by a cheaper model with a measured margin.
    Screened,
    /// Every layout was tried, and only a sure bound left any out.
    Proven,
}

impl Assurance {
    /// Shards of the first release do not say what left their layouts out.
    fn of_first_shards() -> Self {
        Self::Screened
    }
}

/// A layout under records that the search did not see.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// Its mean sum of peak drifts, unless the structure fails or does not converge.
    pub objective_m: Option<f64>,
    /// Its figures, likewise.
    pub figures: Option<Demand>,
    /// Whether it stays within every limit.
    pub meets_limits: bool,
}

/// The objective in one generation, in SI, over the layouts within the limits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// The least so far.
    pub best: Option<f64>,
    /// The mean.
    pub mean: Option<f64>,
}

impl Placement {
    /// The version of the format that this release writes.
    pub const FORMAT: u32 = 1;

    /// The layout to build: the fewest braces that meet the drift limit, or else the count past which more gain little,
    /// or else the best of all.
    pub fn chosen(&self) -> Option<&Choice> {
        let wanted = if self.goal.drift_limit.is_some() { self.fewest } else { self.knee };
        let best = || self.scored().min_by_key(|&(_, score)| score).map(|(choice, _)| choice);
        self.results.iter().find(|choice| Some(choice.wires) == wanted).or_else(best)
    }

    /// An error, unless some layout is within every limit.
    pub fn success(&self) -> crate::Result<()> {
        match self.goal.drift_limit {
            _ if self.scored().any(|(_, score)| score.meets_limits()) => Ok(()),
            Some(limit) if self.chosen().is_some() => Err(SearchError::DriftLimitMissed(limit).into()),
            _ => Err(SearchError::LimitsMissed.into()),
        }
    }

    /// The text of its file.
    pub fn to_json(&self) -> crate::Result<String> {
        crate::output::json_file(self, "the result")
    }

    /// The objective against the count, from the bare structure.
    pub fn curve(&self) -> Vec<(usize, f64)> {
        let bare = self.bare.map(|bare| (0, self.goal.value(&bare)));
        let braced = self.scored().map(|(choice, score)| (choice.wires, score.value));
        bare.into_iter().chain(braced).dedup_by(|a, b| a.0 == b.0).collect()
    }

    /// Fills in what follows from the results, given how sure it is that fewer braces than some count all fail.
    pub(super) fn summarise(&mut self, rules_out_fewer: impl Fn(usize) -> Assurance) {
        let is_whole = self.shard.is_none_or(|shard| shard.count() == 1);
        self.results.iter_mut().for_each(|choice| choice.proven = is_whole && choice.assurance == Assurance::Proven);
        let fewest = self.scored().find(|(_, score)| score.meets_limits()).map(|(choice, _)| choice.wires);
        self.fewest = self.goal.drift_limit.and(fewest);
        self.fewest_assurance = self.fewest.map(rules_out_fewer).unwrap_or_default();
        self.fewest_proven = self.fewest_assurance == Assurance::Proven;
        self.knee = knee(&self.curve());
    }

    fn scored(&self) -> impl Iterator<Item = (&Choice, Score)> {
        self.results.iter().filter_map(|choice| Some((choice, self.goal.score(choice.figures.as_ref()?))))
    }
}

/// The point furthest below the line from the first to the last, if any is below it.
fn knee(curve: &[(usize, f64)]) -> Option<usize> {
    let [(x0, y0), inner @ .., (x1, y1)] = curve else { return None };
    let depth = |&(x, y): &(usize, f64)| (x, y0 + (y1 - y0) * (x - x0) as f64 / (x1 - x0) as f64 - y);
    inner.iter().map(depth).filter(|&(_, depth)| depth > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(x, _)| x)
}

#[cfg(test)]
mod tests {
    use super::knee;

    #[test]
    fn only_a_curve_that_sags_has_a_knee() {
        assert_eq!(knee(&[(0, 10.0), (2, 6.0), (4, 3.0), (8, 2.5), (16, 2.0)]), Some(4));
        assert_eq!(knee(&[(0, 10.0), (2, 9.0), (4, 3.0)]), None);
        assert_eq!(knee(&[(0, 10.0), (2, 6.0)]), None);
    }
}
