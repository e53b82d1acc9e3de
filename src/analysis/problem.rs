//! What is to be shaken, and how.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::brace::positions_of;
use super::{AnalysisError, Brace, Motion, Wires};
use crate::InvalidValue;
use crate::law::Model;
use crate::solver::Newmark;
use crate::structure::{Axis, Damping, Mode, Pattern, Structure, StructureError, Sway, natural_modes};

/// The most steps in one run.
pub const MAX_STEPS: usize = 50_000_000;

/// A longer step that skips samples misses most of an earthquake, s.
const LONGEST_STEP: f64 = 0.1;

/// A wire length that was meant as the whole brace is often rounded up, by as much as this.
const ROUNDED_UP: f64 = 1.001;

/// The modulus of NiTi's austenite at its stiffest, Pa.
const STIFFEST_WIRE: f64 = 80e9;

/// The plastic rotation at which a hinge has failed, unless the settings give another, rad. A hinge here never
/// degrades, and few steel connections keep their strength past this.
const ROTATION_LIMIT: f64 = 0.06;

/// The drift ratio at which a structure that yields has collapsed, unless the settings give another.
const COLLAPSE_DRIFT_RATIO: f64 = 0.1;

/// How an analysis is run and judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Settings {
    /// The time step. With none, each motion gets one that halving changes the peaks by under 0.5 %.
    pub step: Option<f64>,
    /// The scheme.
    pub newmark: Newmark,
    /// The drift ratio that ends a run as a collapse: by default 10 % if the structure can yield, and otherwise none.
    pub collapse_drift_ratio: Option<f64>,
    /// The plastic rotation past which a member's hinge fails the run: by default 0.06 rad.
    pub rotation_limit: Option<f64>,
}

/// Is told, now and then, the index of a run and the share of it that is done. A motion is run more than
/// once while its step and the modes are chosen, and motions run side by side.
pub type Progress = dyn Fn(usize, f64) + Send + Sync;

impl Settings {
    /// Checks that they describe a scheme that can be run.
    pub fn check(&self) -> Result<(), InvalidValue> {
        let Newmark { beta, gamma } = self.newmark;
        let cause = "must be from 0.5 to 1: under 0.5 the scheme creates energy";
        InvalidValue::unless((0.5..=1.0).contains(&gamma), "analysis.gamma", cause)?;
        InvalidValue::unless((0.0..=1.0).contains(&beta), "analysis.beta", "must be from 0 to 1")?;
        let optional = [
            (self.step, "analysis.step"),
            (self.collapse_drift_ratio, "analysis.collapse_drift_ratio"),
            (self.rotation_limit, "analysis.rotation_limit"),
        ];
        optional
            .into_iter()
            .try_for_each(|(value, key)| value.map_or(Ok(()), |value| InvalidValue::unless_positive(value, key)))
    }
}

/// A structure, its wires and its ground motions.
#[derive(Clone)]
pub struct Problem {
    /// The bare structure.
    pub structure: Structure,
    /// Its damping.
    pub damping: Damping,
    /// What its braces are made of.
    pub wires: Option<Wires>,
    /// The suite of motions.
    pub motions: Vec<Motion>,
    /// How it is run.
    pub settings: Settings,
    /// Told how far its runs have come.
    pub progress: Option<Arc<Progress>>,
}

impl Problem {
    /// The axes along which any motion shakes the ground.
    pub fn axes(&self) -> Vec<Axis> {
        let shaken = |&axis: &Axis| self.motions.iter().any(|motion| motion.along(axis).is_some());
        [Axis::X, Axis::Z].into_iter().filter(shaken).collect()
    }

    /// The bare structure's lowest `count` modes. With no motions, it is taken to be shaken along its first axis.
    pub fn modes(&self, count: usize) -> Result<Vec<Mode>, StructureError> {
        let first = || self.structure.sways.iter().take(1).map(|sway| sway.axis).collect();
        let axes = if self.motions.is_empty() { first() } else { self.axes() };
        natural_modes(&self.structure, self.damping, &axes, count)
    }

    /// The drift ratio that ends a run as a collapse. It is infinite if there is none.
    pub fn collapse_drift_ratio(&self) -> f64 {
        let default = if self.structure.hinges.is_empty() { f64::INFINITY } else { COLLAPSE_DRIFT_RATIO };
        self.settings.collapse_drift_ratio.unwrap_or(default)
    }

    /// The plastic rotation past which a member's hinge fails the run.
    pub fn rotation_limit(&self) -> f64 {
        self.settings.rotation_limit.unwrap_or(ROTATION_LIMIT)
    }

    /// A brace of the default size in each of `positions`.
    pub fn braces(&self, positions: &[usize]) -> Result<Vec<Brace>, AnalysisError> {
        positions
            .iter()
            .map(|&position| Ok(self.wires.as_ref().ok_or(AnalysisError::NoWires)?.brace(position)))
            .collect()
    }

    /// Checks that each of `positions` exists, and is named once.
    pub fn check_positions(&self, positions: &[usize]) -> Result<(), AnalysisError> {
        let count = self.structure.positions.len();
        if let Some(&position) = positions.iter().find(|position| !(1..=count).contains(position)) {
            return Err(AnalysisError::NoSuchPosition { position, count });
        }
        if let Some(&position) = positions.iter().find(|&position| self.structure.positions[position - 1].left_out) {
            return Err(AnalysisError::LeftOut(position));
        }
        positions.iter().duplicates().next().map_or(Ok(()), |&twice| Err(AnalysisError::RepeatedPosition(twice)))
    }

    /// Checks the positions of `layout`, and that each brace has wires that fit in it.
    pub fn check_layout(&self, layout: &[Brace]) -> Result<(), AnalysisError> {
        self.check_positions(&positions_of(layout))?;
        for &Brace { position, count, length } in layout {
            let chord = self.structure.positions[position - 1].length;
            let length = length.unwrap_or(chord);
            if !(count > 0.0 && count.is_finite() && length > 0.0) {
                return Err(AnalysisError::EmptyBrace(position));
            }
            if length > ROUNDED_UP * chord {
                return Err(AnalysisError::WireTooLong { position, length, chord });
            }
        }
        Ok(())
    }

    /// Refuses what could give no answer with `layout` among `positions`, or none that means anything.
    pub(super) fn check(&self, positions: &[usize], layout: &[Brace]) -> crate::Result<()> {
        self.structure.check()?;
        self.damping.check()?;
        self.settings.check()?;
        self.motions.iter().try_for_each(Motion::check)?;
        self.wires.as_ref().map(Wires::check).transpose()?;
        self.check_positions(positions)?;
        self.check_layout(layout)?;
        let mut step = self.settings.step.unwrap_or(0.0);
        if !layout.is_empty() && self.wires.is_none() {
            return Err(AnalysisError::NoWires.into());
        }
        if let Some(wires) = self.wires.as_ref().filter(|_| !positions.is_empty()) {
            let laws = wires.models.iter().filter_map(|named| named.model.model());
            laws.filter(|_| !wires.as_published).try_for_each(Model::fit_for_structures)?;
            step = wires.models.iter().filter_map(|named| named.model.fixed_step(None)).fold(step, f64::max);
        }
        let longest = |motion: &Motion| motion.duration.min(motion.sampling().max(LONGEST_STEP));
        match self.motions.iter().find(|motion| step > longest(motion)) {
            Some(motion) => {
                Err(AnalysisError::StepTooLong { motion: motion.name.clone(), longest: longest(motion) }.into())
            }
            None => Ok(()),
        }
    }

    /// The ports of a structure with wires in `positions`, in a plant's order.
    pub(super) fn ports(&self, positions: &[usize]) -> Vec<Pattern> {
        let braces = positions.iter().map(|position| &self.structure.positions[position - 1]);
        let across = braces.clone().filter(|_| self.exact_chord()).flat_map(|brace| &brace.sideways);
        let hinges = self.structure.hinges.iter().map(|hinge| &hinge.elastic_force);
        braces.map(|brace| &brace.elongation).chain(hinges).chain(across).cloned().collect()
    }

    /// For each of `positions`, a bound on the stiffness of the brace that `layout` has there, or else of the default one.
    pub(super) fn brace_stiffnesses(&self, positions: &[usize], layout: &[Brace]) -> Vec<f64> {
        let Some(wires) = &self.wires else { return Vec::new() };
        let stiffness = |&position: &usize| {
            let brace =
                layout.iter().find(|brace| brace.position == position).copied().unwrap_or(wires.brace(position));
            wires.install(&brace, 1, 0, self.structure.positions[position - 1].length).stiffness(STIFFEST_WIRE)
        };
        positions.iter().map(stiffness).collect()
    }

    pub(super) fn sways(&self) -> Result<Vec<&Sway>, AnalysisError> {
        if self.motions.is_empty() {
            return Err(AnalysisError::NoMotions);
        }
        self.axes().into_iter().map(|axis| self.structure.sway(axis).ok_or(AnalysisError::NoSway(axis))).collect()
    }

    /// Whether the wires of `layout` can be iterated to equilibrium.
    pub(super) fn iterates(&self, layout: &[Brace]) -> bool {
        layout.is_empty() || self.wires.as_ref().is_none_or(Wires::rolls_back)
    }

    pub(super) fn exact_chord(&self) -> bool {
        self.wires.as_ref().is_some_and(|wires| wires.exact_chord)
    }
}
