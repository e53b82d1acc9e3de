//! One layout under one motion: how it ended, and its figures.

use serde::Serialize;

use super::members::Snapshots;
use super::{AnalysisError, Change, Energy, Figures, History, MemberPeaks};
use crate::Result;
use crate::structure::MemberStress;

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
#[serde(rename_all = "snake_case")]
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
    /// The wires' lower plateau lies below zero stress.
    #[error("the wires are too cold to re-centre")]
    TooCold,
    /// The wires' upper plateau lies where they would yield.
    #[error("the wires are hot enough to slip")]
    TooHot,
    /// A member passed its axial capacity or a hinge its rotation limit, and was taken to carry on.
    #[error("a member was overloaded")]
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
    /// The motion, and in an envelope the case too.
    pub name: String,
    /// The case, in an envelope.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub case: String,
    /// The largest change of any wire's strain in one step.
    #[serde(skip)]
    pub peak_strain_step: f64,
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
    /// What halving a given step changes, where that was tried, or what doubling a chosen one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_change: Option<Change>,
    /// The largest stress in an elastic member, at the instants when a storey's drift peaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_stress: Option<MemberStress>,
    /// Whether gravity or the pre-strain yields the structure before the ground moves.
    #[serde(skip)]
    pub yields_at_start: bool,
    /// What it did to the members.
    #[serde(skip)]
    pub members: MemberPeaks,
    /// What the wires' FMUs had to say.
    #[serde(skip)]
    pub fmu_warnings: Vec<String>,
    #[serde(skip)]
    pub(super) snapshots: Option<Snapshots>,
    /// Each step, where asked for.
    #[serde(skip)]
    pub history: Option<History>,
}
