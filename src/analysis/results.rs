//! One layout under a suite of motions.

use std::f64::consts::TAU;

use itertools::Itertools;
use serde::Serialize;

use super::brace::{check_braces, positions_of};
use super::members::{check_feet, check_members};
use super::refine::refine_for;
use super::warnings::find_warnings;
use super::{
    Brace, BraceCheck, CaseResult, Change, Figures, FootCheck, Keep, MemberCheck, Problem, Response, Simulator, Status,
    TargetFit, Warning,
};
use crate::Result;
use crate::law::HeatSummary;
use crate::structure::MemberStress;

/// How many periods an analysis gives for each axis that is shaken.
const PERIODS_PER_AXIS: usize = 3;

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
    /// The mean of each figure over the records. In an envelope, it is that of the worst case for the figure.
    #[serde(flatten)]
    pub mean: Figures,
    /// The median of each.
    pub median: Figures,
    /// The worst of each.
    pub worst: Figures,
    /// The largest stress in an elastic member, under any record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_stress: Option<MemberStress>,
    /// The mass of all the wires, over their working lengths.
    pub wire_mass_kg: f64,
    /// Each brace's size and peaks.
    pub braces: Vec<BraceCheck>,
    /// Each member's peaks.
    pub members: Vec<MemberCheck>,
    /// The plastic rotation past which a hinge fails the run.
    pub rotation_limit_rad: f64,
    /// The uplift at each support.
    pub feet: Vec<FootCheck>,
    /// How the mean spectrum of each suite that was scaled to a target meets it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetFit>,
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
    /// The constants of the wires' heat, in the case that governs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heat: Option<HeatSummary>,
    /// In an envelope: the case that ends worst, or else that with the largest sum of peak drifts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub governing_case: Option<String>,
    /// In an envelope: each case's statistics.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<CaseResult>,
    /// Each record's response, case by case.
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
        let (simulator, responses) = refine_for(self, layout, keep)?;
        Ok(Analysis::new(&simulator, layout, responses))
    }
}

impl Analysis {
    pub(super) fn new(simulator: &Simulator, layout: &[Brace], mut records: Vec<Response>) -> Self {
        let members = check_members(simulator, &mut records);
        let suites = records.chunks(simulator.problem.motions.len()).enumerate();
        let cases = suites.map(|(index, suite)| CaseResult::new(simulator.cases.get(index), suite)).collect_vec();
        let governing =
            cases.iter().max_by(|a, b| a.status.cmp(&b.status).then(a.mean.objective_m.total_cmp(&b.mean.objective_m)));
        let over_cases =
            |figures: fn(&CaseResult) -> &Figures| Figures::worst(&cases.iter().map(figures).collect_vec());
        let stresses = records.iter().filter_map(|response| response.member_stress.as_ref());
        let (plant, worst) = (&simulator.plant, over_cases(|case| &case.worst));
        let braces = check_braces(simulator, layout, &worst);
        let first_modes = simulator.reduced.excited.iter().take(PERIODS_PER_AXIS * plant.axes.len());
        let omega = |mode: usize| simulator.reduced.stiffness[mode].sqrt();
        let mut analysis = Analysis {
            status: records.iter().map(|response| response.status).max().unwrap_or_default(),
            positions: positions_of(layout),
            axes: plant.axes.clone(),
            storeys: plant.storeys(),
            mean: over_cases(|case| &case.mean),
            median: over_cases(|case| &case.median),
            wire_mass_kg: braces.iter().fold(0.0, |mass, brace| mass + brace.mass_kg),
            braces,
            worst,
            member_stress: stresses.max_by(|a, b| a.usage().total_cmp(&b.usage())).cloned(),
            members,
            targets: simulator
                .problem
                .motions
                .iter()
                .filter_map(|motion| Some(motion.target.as_ref()?.1))
                .dedup()
                .collect(),
            rotation_limit_rad: simulator.problem.rotation_limit(),
            feet: check_feet(simulator, &records),
            periods_s: first_modes.clone().map(|&mode| TAU / omega(mode)).collect(),
            damping_ratios: first_modes.map(|&mode| simulator.reduced.damping[mode] / (2.0 * omega(mode))).collect(),
            step_s: records.iter().map(|record| record.step_s).fold(f64::INFINITY, f64::min),
            modes: simulator.reduced.stiffness.len(),
            truncation: simulator.truncation,
            heat: governing.and_then(|case| case.heat.clone()),
            governing_case: governing.filter(|_| cases.len() > 1).map(|case| case.name.clone()),
            cases: if cases.len() > 1 { cases } else { Vec::new() },
            records,
            warnings: Vec::new(),
        };
        analysis.warnings = find_warnings(&analysis, simulator);
        analysis
    }
}
