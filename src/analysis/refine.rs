//! Choosing the step and the modes, by refining each until the peaks stand still.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::brace::positions_of;
use super::{AnalysisError, Brace, Change, Keep, MAX_STEPS, Measure, Motion, Problem, Response, Simulator, respond};
use crate::solver::StepError;
use crate::structure::{Factor, Reduction, StructureError};
use crate::{Error, Result};

/// A step is fine enough when halving it changes the peaks by no more than this.
const STEP_TOLERANCE: Change = Change { drift: 0.004, acceleration: 0.004, strain: 0.004 };

/// So it is when doubling it changes them by no more than this. The next change is a quarter of that where the scheme
/// keeps its second order, and a half where kinks in the forces leave it only the first.
pub(super) const DOUBLING_TOLERANCE: Change = Change { drift: 0.008, acceleration: 0.008, strain: 0.008 };

impl Change {
    /// Whether an automatic step is fine enough, if its last halving changed the peaks by this.
    pub(crate) fn is_settled(self) -> bool {
        self.is_within(DOUBLING_TOLERANCE)
    }
}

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

/// Finds the modes and steps that serve any layout among `positions`, by trying them on the layout `trial`.
pub fn prepare<'a>(
    problem: &'a Problem,
    positions: &[usize],
    trial: &[Brace],
    settle: Settle,
) -> Result<Simulator<'a>> {
    Ok(Refinement { problem, layout: trial, keep: Keep::Peaks, settle }.run(positions)?.0)
}

/// The modes and steps for `layout` alone, with its responses.
pub(super) fn refine_for<'a>(
    problem: &'a Problem,
    layout: &[Brace],
    keep: Keep,
) -> Result<(Simulator<'a>, Vec<Response>)> {
    refine_among(problem, &positions_of(layout), layout, keep)
}

/// The same, with a port at each of `positions`.
pub(super) fn refine_among<'a>(
    problem: &'a Problem,
    positions: &[usize],
    layout: &[Brace],
    keep: Keep,
) -> Result<(Simulator<'a>, Vec<Response>)> {
    Refinement { problem, layout, keep, settle: Settle::All }.run(positions)
}

struct Refinement<'a, 'b> {
    problem: &'a Problem,
    layout: &'b [Brace],
    keep: Keep,
    settle: Settle,
}

impl<'a> Refinement<'a, '_> {
    /// Settles the steps with a first set of modes, and then the modes at those steps.
    fn run(&self, positions: &[usize]) -> Result<(Simulator<'a>, Vec<Response>)> {
        let Self { problem, layout, keep, settle } = *self;
        problem.check(positions, layout)?;
        let (sways, factor) = (problem.sways()?, Arc::new(Factor::new(&problem.structure)?));
        let (ports, stiffnesses) = (problem.ports(positions), problem.brace_stiffnesses(positions, layout));
        let mut reduction = Reduction::new(&problem.structure, &factor, problem.damping, sways, ports, stiffnesses)?;
        let mut simulator = Simulator::new(problem, factor.clone(), reduction.reduced()?, positions);
        let mut grow = |steps: Vec<f64>| -> Result<_> {
            reduction.grow()?;
            let larger = Simulator::new(problem, factor.clone(), reduction.reduced()?, positions);
            let responses =
                larger.each_run(|index| respond(&larger, layout, index, steps[index], keep, Measure::ALL))?;
            Ok((larger, responses))
        };
        // With a given step, the first two sets of modes are run side by side.
        let given: Option<Vec<_>> = (0..simulator.runs()).map(|index| self.given_step(&simulator, index)).collect();
        let (settled, mut ahead) = match given.filter(|_| !simulator.reduced.complete) {
            Some(steps) => rayon::join(|| self.settle_steps(&simulator), || Some(grow(steps))),
            None => (self.settle_steps(&simulator), None),
        };
        let (steps, mut responses): (Vec<_>, Vec<_>) = settled?.into_iter().unzip();
        while wants_modes(&simulator) {
            let steps = responses.iter().map(|response| response.step_s).collect();
            let (mut larger, mut better) = match ahead.take().unwrap_or_else(|| grow(steps)) {
                // The analysis then warns of the change that was last measured.
                Err(Error::Structure(StructureError::TooLarge { .. })) if simulator.truncation.is_some() => break,
                grown => grown?,
            };
            let changes = responses.iter().zip(&better).map(|(old, new)| settle.change(old, new));
            larger.truncation = changes.reduce(Change::max).filter(|_| !larger.reduced.complete);
            better.iter_mut().zip(&responses).for_each(|(new, old)| new.step_change = old.step_change);
            (simulator, responses) = (larger, better);
        }
        simulator.steps = steps;
        responses.iter().try_for_each(|response| self.check_energy(response))?;
        Ok((simulator, responses))
    }

    fn iterates(&self) -> bool {
        self.problem.iterates(self.layout)
    }

    /// An FMU's fixed step comes first. Other wires that cannot be iterated may need a shorter step than the one given.
    fn given_step(&self, simulator: &Simulator, index: usize) -> Option<f64> {
        let (given, case) = (self.problem.settings.step, simulator.case(index).filter(|_| !self.layout.is_empty()));
        case.and_then(|case| case.model.fixed_step(given)).or(given.filter(|_| self.iterates()))
    }

    /// A run that is sure to be run again, at a shorter step or with more modes, keeps and measures less.
    fn respond(&self, simulator: &Simulator, index: usize, step: f64, may_be_last: bool) -> Result<Response> {
        let may_be_last = may_be_last && simulator.reduced.complete;
        let keep = if may_be_last { self.keep } else { Keep::Peaks };
        respond(simulator, self.layout, index, step, keep, if may_be_last { Measure::ALL } else { Measure::ROUGH })
    }

    /// For each run, the longest step that is fine enough, and the best response.
    fn settle_steps(&self, simulator: &Simulator) -> Result<Vec<(f64, Response)>> {
        simulator.each_run(|index| match self.given_step(simulator, index) {
            Some(step) => Ok((step, self.respond(simulator, index, step, true)?)),
            None => self.halve_until_settled(simulator, index),
        })
    }

    fn halve_until_settled(&self, simulator: &Simulator, index: usize) -> Result<(f64, Response)> {
        let (motion, is_given) = (simulator.motion(index), self.problem.settings.step.is_some());
        let is_balanced = |response: &Response| self.iterates() || response.figures.energy_error <= ENERGY_TOLERANCE;
        let mut step = first_step(simulator, motion);
        let mut rough = self.respond(simulator, index, step, is_given);
        for _ in 0..MAX_HALVINGS {
            step /= 2.0;
            // Stiff braces, and wires that lag, can fail at one step and be right at a shorter.
            rough = match (rough, self.respond(simulator, index, step, true)) {
                (Ok(rough), Ok(finer)) => {
                    let change = self.settle.change(&rough, &finer);
                    let [rough, finer] =
                        [rough, finer].map(|response| Response { step_change: Some(change), ..response });
                    if change.is_within(STEP_TOLERANCE) && is_balanced(&rough) {
                        return Ok((rough.step_s, if is_given { rough } else { finer }));
                    }
                    if change.is_within(DOUBLING_TOLERANCE) && is_balanced(&finer) {
                        return Ok((step, finer));
                    }
                    Ok(finer)
                }
                // Some FMUs take only multiples of a step of their own, and do not say so.
                (Ok(mut rough), Err(error)) if is_refused_by_fmu(&error) => {
                    rough.fmu_warnings.push(format!("the step could not be checked by halving it: {error}"));
                    return Ok((rough.step_s, rough));
                }
                (Err(_), Err(error)) if self.iterates() && !may_converge_sooner(&error) => return Err(error),
                (_, finer) => finer,
            };
            if motion.steps(step / 2.0) > MAX_STEPS {
                break;
            }
        }
        Ok((step, rough?))
    }

    /// Refuses a response whose energy error shows it to be meaningless.
    fn check_energy(&self, response: &Response) -> Result<(), AnalysisError> {
        let (limit, advice) = match self.iterates() {
            true => (ENERGY_LIMIT, "shorten the step, and check the sizes in the study"),
            false => (
                LAGGED_ENERGY_LIMIT,
                "the FMU cannot roll back, so export it with get and set state, or for a shorter step",
            ),
        };
        let error = response.figures.energy_error;
        let by_design = self.problem.settings.newmark.gamma > 0.5 && response.energy.imbalance() > 0.0 && error <= 1.0;
        if error <= limit || (by_design && self.iterates()) {
            return Ok(());
        }
        Err(AnalysisError::Unbalanced { motion: response.name.clone(), error, step: response.step_s, advice })
    }
}

fn wants_modes(Simulator { reduced, truncation, .. }: &Simulator) -> bool {
    let settled = |change: Change| change.is_within(MODE_TOLERANCE) || reduced.stiffness.len() > MAX_MODES;
    !reduced.complete && !truncation.is_some_and(settled)
}

/// The step given, or else a record's step halved until it suits the structure.
fn first_step(simulator: &Simulator, motion: &Motion) -> f64 {
    let (settings, modes) = (simulator.problem.settings, &simulator.reduced.stiffness);
    let stable = modes.last().map_or(f64::INFINITY, |&stiffest| settings.newmark.stable_step(stiffest) / 2.0);
    // A structure far stiffer than the sampling follows the ground, and has no cycles to resolve.
    let period = modes.first().map_or(f64::INFINITY, |first| TAU / first.sqrt()).max(motion.sampling());
    let halvings = (motion.sampling() / stable.min(period / STEPS_PER_PERIOD)).log2().ceil().max(0.0);
    settings.step.unwrap_or(motion.sampling() / halvings.exp2())
}

/// Whether a run failed in a way that a shorter step may mend.
fn may_converge_sooner(error: &Error) -> bool {
    match step_cause(error) {
        Error::Import(error) => error.is_discard(),
        cause => matches!(cause, Error::Step(StepError::NotConverged)),
    }
}

pub(super) fn is_refused_by_fmu(error: &Error) -> bool {
    matches!(step_cause(error), Error::Import(error) if error.is_refusal())
}

/// Why a step failed. One that failed while the structure settled has no time, and is its own cause.
fn step_cause(error: &Error) -> &Error {
    if let Error::Analysis(AnalysisError::Step { cause, .. }) = error { cause } else { error }
}
