//! What is to be shaken, and how.

use itertools::Itertools;

use super::{Motion, Wires};
use crate::Error;
use crate::law::Model;
use crate::solver::Newmark;
use crate::structure::{Axis, Damping, Mode, Structure, StructureError, Sway, natural_modes};

/// The most steps in one run.
pub const MOST_STEPS: usize = 50_000_000;

/// A longer step that skips samples misses most of an earthquake, s.
const LONGEST_STEP: f64 = 0.1;

/// The drift ratio at which a structure that yields has collapsed, unless the settings give another.
const COLLAPSE_DRIFT_RATIO: f64 = 0.1;

/// An analysis that cannot be made, or that gave no answer worth having.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
pub enum AnalysisError {
    #[error("there is no record to shake the structure with")]
    NoMotions,
    #[error("there are wire positions, and no wires to put in them: add a `[wires]` table")]
    NoWires,
    #[error("there is no position {position}: this structure has positions 1 to {count}")]
    NoSuchPosition { position: usize, count: usize },
    #[error("position {0} is given twice: use `count` for wires side by side")]
    RepeatedPosition(usize),
    #[error("the wire's length, {length} m, is more than the {chord:.6} m of the brace in position {position}")]
    WireTooLong { position: usize, length: f64, chord: f64 },
    #[error(
        "a record shakes the structure along {0}, and it cannot sway that way: it is one plane, or has no stiffness or floors given along {0}"
    )]
    NoSway(Axis),
    #[error("{motion} needs {steps} steps, and the limit is {MOST_STEPS}")]
    TooManySteps { motion: String, steps: usize },
    #[error("the step would pass over most of {motion}: it can be at most {longest} s")]
    StepTooLong { motion: String, longest: f64 },
    #[error("every {0} must be from 0.000001 to 1000, in SI")]
    Implausible(&'static str),
    #[error("a damping ratio of {0} is not from 0 up to 1; write five per cent as 0.05 or \"5 %\"")]
    Overdamped(f64),
    #[error("{0} is all zeros, and cannot be scaled")]
    Motionless(String),
    #[error("{motion}, at {time:.4} s, with a step of {step} s: {cause}")]
    Step { motion: String, time: f64, step: f64, cause: Error },
    #[error("{motion}: the energy balance is out by {:.3} % at a step of {step} s, so the result is refused; {advice}", 100.0 * error)]
    Unbalanced { motion: String, error: f64, step: f64, advice: &'static str },
}

impl AnalysisError {
    pub(super) fn unless_plausible(what: &'static str, values: &[f64]) -> Result<(), Self> {
        if values.iter().all(|value| (1e-6..=1e3).contains(value)) { Ok(()) } else { Err(Self::Implausible(what)) }
    }
}

impl From<AnalysisError> for Error {
    fn from(error: AnalysisError) -> Self {
        match error {
            AnalysisError::Step { .. } | AnalysisError::Unbalanced { .. } => Self::Failed(Box::new(error)),
            _ => Self::Refused(Box::new(error)),
        }
    }
}

/// How an analysis is run and judged.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Settings {
    /// The time step. With none, each motion gets one that halving changes the peaks by under 0.5 %.
    pub step: Option<f64>,
    /// The scheme.
    pub newmark: Newmark,
    /// The drift ratio that ends a run as a collapse: by default 10 % if the structure can yield, and otherwise none.
    pub collapse_drift_ratio: Option<f64>,
    /// The stress that elastic members should stay under, where known.
    pub yield_stress: Option<f64>,
}

/// A structure, its wires and its ground motions. A *layout* is the list of positions that hold wires.
#[derive(Clone)]
pub struct Problem {
    /// The bare structure.
    pub structure: Structure,
    /// Its damping.
    pub damping: Damping,
    /// What goes in each position of a layout.
    pub wires: Option<Wires>,
    /// The suite of motions.
    pub motions: Vec<Motion>,
    /// How it is run.
    pub settings: Settings,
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

    /// Checks that each of `positions` exists and is named once, and that the wires fit in it, if there are any.
    pub fn check_positions(&self, positions: &[usize]) -> Result<(), AnalysisError> {
        let braces = &self.structure.braces;
        for &position in positions {
            let missing = || AnalysisError::NoSuchPosition { position, count: braces.len() };
            let chord = braces.get(position.wrapping_sub(1)).ok_or_else(missing)?.length;
            // A length that was meant as the whole brace is often rounded up.
            if let Some(length) = self.wires.as_ref().and_then(|wires| wires.length)
                && length > 1.001 * chord
            {
                return Err(AnalysisError::WireTooLong { position, length, chord });
            }
        }
        positions.iter().duplicates().next().map_or(Ok(()), |&twice| Err(AnalysisError::RepeatedPosition(twice)))
    }

    /// Refuses what could give no answer with wires in `positions`, or none that means anything.
    pub(super) fn check(&self, positions: &[usize]) -> crate::Result<()> {
        self.check_positions(positions)?;
        if !positions.is_empty() {
            let wires = self.wires.as_ref().ok_or(AnalysisError::NoWires)?;
            wires.model.model().map(Model::fit_for_structures).transpose()?;
        }
        let step = self.settings.step.unwrap_or(0.0);
        let longest = |motion: &Motion| motion.duration.min(motion.sampling().max(LONGEST_STEP));
        match self.motions.iter().find(|motion| step > longest(motion)) {
            Some(motion) => {
                Err(AnalysisError::StepTooLong { motion: motion.name.clone(), longest: longest(motion) }.into())
            }
            None => Ok(()),
        }
    }

    pub(super) fn sways(&self) -> Result<Vec<&Sway>, AnalysisError> {
        if self.motions.is_empty() {
            return Err(AnalysisError::NoMotions);
        }
        self.axes().into_iter().map(|axis| self.structure.sway(axis).ok_or(AnalysisError::NoSway(axis))).collect()
    }

    /// Whether the wires of `layout` can be iterated to equilibrium.
    pub(super) fn iterates(&self, layout: &[usize]) -> bool {
        layout.is_empty() || self.wires.as_ref().is_none_or(|wires| wires.model.rolls_back())
    }

    pub(super) fn exact_chord(&self) -> bool {
        self.wires.as_ref().is_some_and(|wires| wires.exact_chord)
    }
}
