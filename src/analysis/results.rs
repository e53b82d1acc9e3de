//! One layout under a suite of motions.

use std::f64::consts::TAU;

use serde::Serialize;

use super::brace::positions_of;
use super::{AnalysisError, Brace, Change, Energy, Figures, History, MemberCheck, Problem, Simulator, Warning};
use crate::Result;
use crate::structure::MemberStress;

/// How many periods an analysis gives for each axis that is shaken.
const PERIODS_PER_AXIS: usize = 3;

/// How much an analysis keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Figures alone.
    Peaks,
    /// Each step as well.
    Histories,
}

/// How a run ended, from the best to the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Within every limit.
    #[default]
    #[error("ok")]
    Ok,
    /// A wire passed its strain limit, and was taken to carry on.
    #[error("a wire passed its strain limit")]
    Overstrained,
    /// A wire broke.
    #[error("a wire ruptured")]
    Ruptured,
    /// A member squashed, buckled or yielded in tension, and was taken to carry on.
    #[error("a member passed its axial capacity")]
    Overloaded,
    /// A storey passed the collapse drift ratio, which ended the run.
    #[error("the structure collapsed")]
    Collapsed,
}

impl Status {
    /// An error, unless the status is `Ok`.
    pub fn success(self) -> Result<()> {
        if self == Self::Ok { Ok(()) } else { Err(AnalysisError::Failed(self).into()) }
    }
}

/// One layout under one motion.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Response {
    /// The motion.
    pub name: String,
    /// Its scale factor.
    pub scale: f64,
    /// The time step.
    pub step_s: f64,
    /// How it ended.
    pub status: Status,
    /// When it collapsed, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collapse_time_s: Option<f64>,
    /// Its peaks and residuals.
    #[serde(flatten)]
    pub figures: Figures,
    /// The balance at the end.
    pub energy: Energy,
    /// How many steps lie in a typical cycle of the drifts.
    #[serde(rename = "steps_a_cycle")]
    pub steps_per_cycle: f64,
    /// What halving the step changes, where that was tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_change: Option<Change>,
    /// The largest stress in an elastic member, at the instants when a storey's drift peaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_stress: Option<MemberStress>,
    /// Whether the pre-strain yields the structure before the ground moves.
    #[serde(skip)]
    pub yields_at_start: bool,
    /// Each member's lowest and highest tension.
    #[serde(skip)]
    pub axial_forces: Vec<[f64; 2]>,
    /// Each step, where asked for.
    #[serde(skip)]
    pub history: Option<History>,
}

/// One layout under a suite of motions.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Analysis {
    /// The worst of the records'.
    pub status: Status,
    /// The layout, in the order of the figures by wire.
    pub positions: Vec<usize>,
    /// The axes that are shaken.
    pub axes: Vec<String>,
    /// The storeys' names, in the order of the figures by storey.
    pub storeys: Vec<String>,
    /// The mean of each figure over the records.
    #[serde(flatten)]
    pub mean: Figures,
    /// The median of each.
    pub median: Figures,
    /// The worst of each.
    pub worst: Figures,
    /// The largest stress in an elastic member, under any record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_stress: Option<MemberStress>,
    /// Each member's peak axial forces.
    pub members: Vec<MemberCheck>,
    /// The first periods of the bare structure that the shaking excites.
    pub periods_s: Vec<f64>,
    /// The damping that each of those has, as a share of critical.
    pub damping_ratios: Vec<f64>,
    /// The shortest step of any record.
    pub step_s: f64,
    /// How many modes were used.
    pub modes: usize,
    /// What the last growth of the modes changed, unless all were kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncation: Option<Change>,
    /// Each record's response.
    pub records: Vec<Response>,
    /// What the user should know before trusting it.
    pub warnings: Vec<Warning>,
}

impl Problem {
    /// Shakes the structure with a brace of the default size in each of `positions`. With none, it is bare.
    pub fn analyse(&self, positions: &[usize], keep: Keep) -> Result<Analysis> {
        self.analyse_braces(&self.braces(positions)?, keep)
    }

    /// Shakes the structure with the braces of `layout`.
    ///
    /// A given step is only judged by a cheap estimate. A collapse or a broken wire is a [`Status`], not an error.
    pub fn analyse_braces(&self, layout: &[Brace], keep: Keep) -> Result<Analysis> {
        let (simulator, responses) = self.refine_for(layout, keep)?;
        Ok(simulator.analysis(layout, responses))
    }

    /// As [`analyse_braces`](Self::analyse_braces), and runs again at half of a given step to see what that changes.
    pub fn analyse_twice(&self, layout: &[Brace], keep: Keep) -> Result<Analysis> {
        let (simulator, responses) = self.refine_for(layout, keep)?;
        let changes = simulator.each_motion(|index| {
            let Response { step_change, step_s, figures, .. } = &responses[index];
            let finer = || simulator.respond(layout, index, step_s / 2.0, Keep::Peaks);
            step_change.map_or_else(|| Ok(figures.change_to(&finer()?.figures)), Ok)
        })?;
        let checked = |(response, change)| Response { step_change: Some(change), ..response };
        Ok(simulator.analysis(layout, responses.into_iter().zip(changes).map(checked).collect()))
    }
}

impl Simulator<'_> {
    pub(super) fn shortest_step(&self) -> f64 {
        self.steps.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn analysis(&self, layout: &[Brace], records: Vec<Response>) -> Analysis {
        let suite: Vec<_> = records.iter().map(|response| &response.figures).collect();
        let stresses = records.iter().filter_map(|response| response.member_stress.as_ref());
        let plant = &self.plant;
        let first_modes = self.reduced.excited.iter().take(PERIODS_PER_AXIS * plant.axes.len());
        let omega = |mode: usize| self.reduced.stiffness[mode].sqrt();
        let mut analysis = Analysis {
            status: records.iter().map(|response| response.status).max().unwrap_or_default(),
            positions: positions_of(layout),
            axes: plant.axes.clone(),
            storeys: plant.storeys(),
            mean: Figures::mean(&suite),
            median: Figures::median(&suite),
            worst: Figures::worst(&suite),
            member_stress: stresses.max_by(|a, b| a.stress_pa.total_cmp(&b.stress_pa)).cloned(),
            members: MemberCheck::over(&records, &self.problem.structure.members),
            periods_s: first_modes.clone().map(|&mode| TAU / omega(mode)).collect(),
            damping_ratios: first_modes.map(|&mode| self.reduced.damping[mode] / (2.0 * omega(mode))).collect(),
            step_s: self.shortest_step(),
            modes: self.reduced.stiffness.len(),
            truncation: self.truncation,
            records,
            warnings: Vec::new(),
        };
        analysis.warnings = analysis.find_warnings(self.problem);
        analysis
    }
}
