//! What all the wire counts of one search share.

use rand::SeedableRng;

use super::journal::Journal;
use super::space::Space;
use super::{Control, Demand, Goal, Objective, Options};
use crate::Result;
use crate::genetic::Random;
use crate::law::Wire;
use crate::master::{Problem, Settle, Simulator, Wires};

/// How far a figure may be from that of `Problem::analyse`, which chooses its own step and modes for each layout.
/// Each choice is good to about 0.4 %.
const DISCRETISATION: f64 = 0.01;

/// How far it may be when both use the same step and modes.
const ROUNDING: f64 = 1e-6;

/// How many random layouts the modes and steps are tried on, should the first fail to converge. The bare
/// structure is the last resort.
const TRIALS: usize = 3;

pub(super) struct Search<'a> {
    pub simulator: Simulator<'a>,
    pub wires: &'a Wires,
    pub space: Space,
    pub goal: Goal,
    pub options: &'a Options,
    pub control: &'a Control<'a>,
    pub journal: Journal<'a>,
}

/// Chooses the modes and steps on a layout of so many `wires`. They are the same for every seed.
pub(super) fn simulator<'a>(
    problem: &'a Problem,
    space: &Space,
    positions: &[usize],
    wires: usize,
    options: &Options,
) -> Result<Simulator<'a>> {
    let minds_acceleration = options.objective == Objective::Acceleration || options.acceleration_limit.is_some();
    let settle = if minds_acceleration { Settle::All } else { Settle::Deformations };
    let mut random = Random::seed_from_u64(0);
    let trials = std::iter::repeat_with(|| space.positions(&space.random(wires, &mut random))).take(TRIALS);
    let mut attempts = trials.map(|trial| problem.simulator(positions, &problem.braces(&trial)?, settle));
    let ended = attempts.find(|attempt| attempt.as_ref().err().is_none_or(crate::Error::is_bad_input));
    ended.unwrap_or_else(|| problem.simulator(positions, &[], settle))
}

impl Search<'_> {
    pub fn problem(&self) -> &Problem {
        self.simulator.problem
    }

    /// The steps in all the records.
    pub fn steps(&self) -> usize {
        self.problem().motions.iter().zip(&self.simulator.steps).map(|(motion, &step)| motion.steps(step)).sum()
    }

    /// The row of `position` among the simulator's ports.
    pub fn port(&self, position: usize) -> usize {
        self.simulator.positions.partition_point(|&other| other < position)
    }

    /// The bundle that goes in `position`.
    pub fn wire(&self, position: usize) -> Wire {
        self.wires.install(&self.wires.brace(position), 1, 0, self.problem().structure.braces[position - 1].length).wire
    }

    /// A storey's drift in a mode. Storeys count through each axis in turn.
    pub fn drift(&self, storey: usize, mode: usize) -> f64 {
        let floors = &self.simulator.reduced.floors;
        let is_lowest = storey.is_multiple_of(self.problem().structure.heights.len());
        floors[(storey, mode)] - if is_lowest { 0.0 } else { floors[(storey - 1, mode)] }
    }

    /// Whether a run in full uses the very step and modes of `Problem::analyse`.
    pub fn is_exact(&self) -> bool {
        self.problem().settings.step.is_some() && self.simulator.reduced.complete && self.wires.model.rolls_back()
    }

    /// The factors on each figure that keep a search without proof clear of the limits.
    pub fn caution(&self) -> Demand {
        self.slack().map(|slack| 1.0 + slack / 2.0)
    }

    /// The share by which a run in full may overstate each figure.
    pub fn slack(&self) -> Demand {
        Demand::default().map(|_| if self.is_exact() { ROUNDING } else { DISCRETISATION })
    }
}
