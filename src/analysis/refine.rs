//! Choosing the step and the modes, by refining each until the peaks stand still.

use std::f64::consts::TAU;
use std::sync::Arc;

use rayon::prelude::*;

use super::brace::positions_of;
use super::{AnalysisError, Brace, Change, Keep, MAX_STEPS, Motion, Problem, Response, Simulator};
use crate::solver::StepError;
use crate::structure::{Factor, Reduction, StructureError};
use crate::{Error, Result};

/// A step is fine enough when halving it changes the peaks by no more than this.
pub(super) const STEP_TOLERANCE: Change = Change { drift: 0.004, acceleration: 0.004, strain: 0.004 };

/// The modes are enough when half as many again change the peaks by no more than this. The larger set is then used.
pub(super) const MODE_TOLERANCE: Change = Change { drift: 0.002, acceleration: 0.005, strain: 0.005 };

/// The first step tried puts at least this many in the longest period.
const STEPS_PER_PERIOD: f64 = 50.0;

const MAX_HALVINGS: usize = 8;

/// Past this, the peaks are unsettled by chaos rather than by too few modes.
const MAX_MODES: usize = 1000;

/// The energy error that the step is shortened for, where wires cannot be iterated.
pub(super) const ENERGY_TOLERANCE: f64 = 0.001;

/// The energy error at which such a result is refused.
const LAGGED_ENERGY_LIMIT: f64 = 0.01;

/// The energy error at which any result is refused. A scheme with gamma over a half loses energy by design.
const ENERGY_LIMIT: f64 = 0.5;

/// Which peaks must stand still.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Settle {
    /// Drifts, wire strain and accelerations.
    All,
    /// Drifts and wire strain. Accelerations need steps several times shorter, which a search may have no use for.
    Deformations,
}

impl Settle {
    fn change(self, rough: &Response, better: &Response) -> Change {
        let change = rough.figures.change_to(&better.figures);
        if self == Self::All { change } else { Change { acceleration: 0.0, ..change } }
    }
}

impl Problem {
    /// Finds the modes and steps that serve any layout among `positions`, by trying them on the layout `trial`.
    pub fn simulator(&self, positions: &[usize], trial: &[Brace], settle: Settle) -> Result<Simulator<'_>> {
        Ok(self.refine(positions, trial, Keep::Peaks, settle)?.0)
    }

    /// The modes and steps for `layout` alone, with its responses.
    pub(super) fn refine_for(&self, layout: &[Brace], keep: Keep) -> Result<(Simulator<'_>, Vec<Response>)> {
        self.refine(&positions_of(layout), layout, keep, Settle::All)
    }

    fn refine(
        &self,
        positions: &[usize],
        layout: &[Brace],
        keep: Keep,
        settle: Settle,
    ) -> Result<(Simulator<'_>, Vec<Response>)> {
        self.check(positions, layout)?;
        let sways = self.sways()?;
        let factor = Arc::new(Factor::new(&self.structure)?);
        let mut reduction =
            Reduction::new(&factor, self.damping, sways, self.ports(positions), &self.structure.members)?;
        let mut simulator = Simulator::new(self, factor.clone(), reduction.reduced()?, positions);
        simulator.steps = self.motions.iter().map(|motion| simulator.first_step(motion)).collect();
        let mut responses = simulator.settle_steps(layout, keep, settle)?;
        while !simulator.reduced.complete && simulator.wants_modes() {
            match reduction.grow() {
                // The analysis then warns of the change that was last measured.
                Err(StructureError::TooLarge { .. }) if simulator.truncation.is_some() => break,
                grown => grown?,
            }
            simulator = simulator.with_modes(reduction.reduced()?);
            let better = simulator.settle_steps(layout, keep, settle)?;
            let changes = responses.iter().zip(&better).map(|(old, new)| settle.change(old, new));
            simulator.truncation = changes.reduce(Change::max).filter(|_| !simulator.reduced.complete);
            responses = better;
        }
        responses.iter().try_for_each(|response| self.check_energy(response, layout))?;
        Ok((simulator, responses))
    }

    /// Refuses a response whose energy error shows it to be meaningless.
    pub fn check_energy(&self, response: &Response, layout: &[Brace]) -> Result<(), AnalysisError> {
        let (limit, advice) = match self.iterates(layout) {
            true => (ENERGY_LIMIT, "shorten the step, and check the sizes in the study"),
            false => (LAGGED_ENERGY_LIMIT, "the FMU cannot roll back, so export it with get and set state"),
        };
        let error = response.figures.energy_error;
        let by_design = self.settings.newmark.gamma > 0.5 && response.energy.imbalance() > 0.0 && error <= 1.0;
        if error <= limit || (by_design && self.iterates(layout)) {
            return Ok(());
        }
        Err(AnalysisError::Unbalanced { motion: response.name.clone(), error, step: response.step_s, advice })
    }
}

impl Simulator<'_> {
    /// Runs `job` for the index of each motion. A single motion is not worth starting threads for.
    pub(super) fn each_motion<T: Send>(&self, job: impl Fn(usize) -> Result<T> + Send + Sync) -> Result<Vec<T>> {
        match self.problem.motions.len() {
            1 => Ok(vec![job(0)?]),
            count => (0..count).into_par_iter().with_max_len(1).map(job).collect::<Vec<_>>().into_iter().collect(),
        }
    }

    fn wants_modes(&self) -> bool {
        let settled = |change: Change| change.is_within(MODE_TOLERANCE) || self.reduced.stiffness.len() > MAX_MODES;
        !self.truncation.is_some_and(settled)
    }

    /// The step given, or else a record's step halved until it suits the structure.
    fn first_step(&self, motion: &Motion) -> f64 {
        let (settings, modes) = (self.problem.settings, &self.reduced.stiffness);
        let stable = modes.last().map_or(f64::INFINITY, |&stiffest| settings.newmark.stable_step(stiffest) / 2.0);
        // A structure far stiffer than the sampling follows the ground, and has no cycles to resolve.
        let period = modes.first().map_or(f64::INFINITY, |first| TAU / first.sqrt()).max(motion.sampling());
        let halvings = (motion.sampling() / stable.min(period / STEPS_PER_PERIOD)).log2().ceil().max(0.0);
        settings.step.unwrap_or(motion.sampling() / halvings.exp2())
    }

    /// Runs each motion, and shortens the steps that are ours to choose.
    fn settle_steps(&mut self, layout: &[Brace], keep: Keep, settle: Settle) -> Result<Vec<Response>> {
        let iterates = self.problem.iterates(layout);
        let responses = self.each_motion(|index| match self.problem.settings.step {
            Some(step) if iterates => self.respond(layout, index, step, keep),
            _ => self.halve_until_settled(layout, index, keep, settle, iterates),
        })?;
        self.steps = responses.iter().map(|response| response.step_s).collect();
        Ok(responses)
    }

    fn halve_until_settled(
        &self,
        layout: &[Brace],
        index: usize,
        keep: Keep,
        settle: Settle,
        iterates: bool,
    ) -> Result<Response> {
        let mut step = self.steps[index];
        let mut rough = self.respond(layout, index, step, keep);
        for halvings_left in (0..MAX_HALVINGS).rev() {
            step /= 2.0;
            let finer = self.respond(layout, index, step, keep);
            let is_last = halvings_left == 0 || self.problem.motions[index].steps(step / 2.0) > MAX_STEPS;
            // Stiff braces, and wires that lag, can fail at one step and be right at a shorter.
            rough = match (rough, finer) {
                (Ok(rough), Ok(finer)) => {
                    let change = settle.change(&rough, &finer);
                    if change.is_within(STEP_TOLERANCE) && (iterates || rough.figures.energy_error <= ENERGY_TOLERANCE)
                    {
                        return Ok(Response { step_change: Some(change), ..rough });
                    }
                    Ok(Response { step_change: Some(change), ..finer })
                }
                (Err(_), Err(error)) if iterates && !may_converge_sooner(&error) => return Err(error),
                (_, finer) => finer,
            };
            if is_last {
                break;
            }
        }
        rough
    }
}

/// Whether a run failed in a way that a shorter step may mend.
fn may_converge_sooner(error: &Error) -> bool {
    matches!(error, Error::Analysis(AnalysisError::Step { cause, .. }) if matches!(**cause, Error::Step(StepError::NotConverged)))
}
