//! The constraints as linear functions of the sizes, and the linear programs that choose a step by them.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use microlp::{ComparisonOp, OptimizationDirection, Problem, SolveOptions};
use rand::RngExt;

use super::design::{COUNT, Design, LENGTH};
use super::limits::{Limit, Limits};
use super::trials::{Point, Trials};
use crate::genetic::Random;
use crate::search::control::Stopped;
use crate::series::highest;

/// A small count moves in steps of this share of the mean count, so that an empty site can fill again.
const MIN_SCALE: f64 = 0.3;

/// A step aims this share inside each limit, so that rounding leaves it within them.
const MARGIN: f64 = 3e-4;

/// Passing a limit by some share costs this many times that share of the mass. So while no design meets the limits, wire
/// is added until twice as much would gain less than one and a half per cent. Once one does, they are met at any price.
const PENALTY: f64 = 50.0;
const PENALTY_ONCE_MET: f64 = 500.0;

/// A repair changes no count by more than this share, which is as far as its slopes can be trusted. A length mends a
/// strain more surely.
const REPAIR_RADIUS: f64 = 0.15;
const LENGTH_REPAIR_RADIUS: f64 = 0.6;

/// A repair is charged at this many times its wire, since the slopes always promise more than they keep.
const REPAIR_CHARGE: f64 = 1.5;

/// A constraint that is used by less than this share is out of reach of a step, and so is a peak of less than this
/// share of the largest.
const MIN_USAGE: f64 = 0.6;

/// A smaller slope is noise, and a larger is a jump, such as a collapse.
const SLOPES: [f64; 2] = [1e-3, 10.0];

/// A count under this is a whole number in the linear program. A larger one is rounded afterwards.
const MIN_ROUNDED: f64 = 25.0;

/// The search for whole numbers ends after so many branches, with the best so far.
const MAX_BRANCHES: u64 = 200;

/// The count or the length of one size.
struct Variable {
    size: usize,
    part: usize,
    /// A typical value, which steps are shares of.
    scale: f64,
    /// Of the logarithm of each peak, by such a share.
    slopes: Vec<f64>,
}

pub struct LinearModel<'a> {
    limits: &'a Limits,
    variables: Vec<Variable>,
    /// A typical amount of wire.
    wire: f64,
    penalty: f64,
}

/// A program's rise and fall of a variable, and the wires or millimetres in a unit of them.
type Move = ([microlp::Variable; 2], f64);

/// What a linear program minimises, beside the penalty.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// The wire.
    Lighten,
    /// The wire that is added or taken away.
    Repair,
}

impl<'a> LinearModel<'a> {
    /// Moves each variable from `centre` by a `share` of its scale, up or down at random, all in one batch.
    ///
    /// Peaks have kinks, so a long difference says more of a long step than a derivative would.
    pub fn new(trials: &mut Trials<'a>, centre: &Point, share: f64, random: &mut Random) -> Result<Self, Stopped> {
        let mut model = Self::without_slopes(trials, &centre.design);
        let moves = model.variables.iter().map(|variable| variable.moved(&centre.design, share, random.random()));
        let points = trials.run(moves.collect())?;
        for (variable, point) in model.variables.iter_mut().zip(points) {
            let step = (variable.value(&point.design) - variable.value(&centre.design)) / variable.scale;
            let slopes =
                itertools::izip!(&trials.limits.peaks, &centre.shares, &point.shares).map(|(peak, from, to)| {
                    let slope = (to / from).ln() / step;
                    let is_own_strain =
                        peak.limit == Limit::Strain && centre.design.size_of[peak.place] == Some(variable.size);
                    match slope.abs() {
                        size if size.is_finite() && size > SLOPES[0] => slope.clamp(-SLOPES[1], SLOPES[1]),
                        // An empty site shows no strain, and any wire that fills it will strain inversely as its length.
                        _ if is_own_strain && variable.part == LENGTH => -1.0,
                        _ => 0.0,
                    }
                });
            variable.slopes = slopes.collect();
        }
        Ok(model)
    }

    fn without_slopes(trials: &Trials<'a>, design: &Design) -> Self {
        let sizes = (0..design.sizes.len()).filter(|&size| design.braces_of(size) > 0).collect_vec();
        let mean_count = sizes.iter().map(|&size| design.sizes[size][COUNT] as f64).sum::<f64>() / sizes.len() as f64;
        let scale = |size: usize, part: usize| {
            let least = if part == COUNT { (MIN_SCALE * mean_count).max(1.0) } else { 1.0 };
            (design.sizes[size][part] as f64).max(least)
        };
        let variable = |(&size, part)| Variable { size, part, scale: scale(size, part), slopes: Vec::new() };
        let wire =
            sizes.iter().map(|&size| design.braces_of(size) as f64 * scale(size, COUNT) * scale(size, LENGTH)).sum();
        let penalty = if trials.best().is_some_and(Point::meets_limits) { PENALTY_ONCE_MET } else { PENALTY };
        Self {
            limits: trials.limits,
            penalty,
            variables: iproduct!(&sizes, [COUNT, LENGTH]).map(variable).collect(),
            wire,
        }
    }

    /// The lightest design that should meet the limits, within `radius` of `from`.
    pub fn lighten(&self, from: &Point, radius: f64) -> Design {
        self.solve(from, radius, Aim::Lighten, MARGIN).map_or_else(|| from.design.clone(), |(design, _)| design)
    }

    /// The design nearest to `from` that should be within the limits by this share, beside the usual margin.
    pub fn repair(&self, from: &Point, margin: f64) -> Design {
        let repaired = (!from.meets_limits()).then(|| self.solve(from, REPAIR_RADIUS, Aim::Repair, MARGIN + margin));
        repaired.flatten().map_or_else(|| from.design.clone(), |(design, _)| design)
    }

    /// The wire of `point`, with a charge for its repair.
    ///
    /// Passing a limit by some share is charged at least that share of the wire. Across a kink the slopes can promise a
    /// repair for almost nothing, and a descent that believed them would end outside the limits.
    pub fn merit(&self, point: &Point) -> f64 {
        let (wire, excess) = (point.design.wire(), point.worst - 1.0);
        if point.meets_limits() {
            return wire;
        }
        let repair =
            self.solve(point, REPAIR_RADIUS, Aim::Repair, MARGIN).map_or(self.penalty * excess, |(_, cost)| cost);
        wire + (REPAIR_CHARGE * repair * self.wire).max(excess * wire)
    }

    /// The design, and its cost as a share of the wire. Each variable's move is a rise less a fall, in its own units.
    fn solve(&self, from: &Point, radius: f64, aim: Aim, margin: f64) -> Option<(Design, f64)> {
        let mut program = Problem::new(OptimizationDirection::Minimize);
        let moves = self
            .variables
            .iter()
            .map(|variable| self.add_move(&mut program, variable, &from.design, radius, aim))
            .collect_vec();
        let excess = program.add_var(self.penalty, (0.0, f64::INFINITY));
        for constraint in self.limits.constraints.iter().filter(|constraint| constraint.usage(&from.shares) > MIN_USAGE)
        {
            let largest =
                constraint.runs.iter().map(|run| self.add_largest(&mut program, &moves, &from.shares, run.clone()));
            let mean = largest.map(|largest| (largest, (constraint.runs.len() as f64).recip())).collect_vec();
            program.add_constraint(mean.into_iter().chain([(excess, -1.0)]), ComparisonOp::Le, 1.0 - margin);
        }
        let mut options = SolveOptions::default();
        // Presolving takes longer than it saves on programs this small.
        options.presolve = false;
        options.node_limit = Some(MAX_BRANCHES);
        let solution = program.solve_with(options).ok()?.into_solution().ok()?;

        let mut design = from.design.clone();
        for (variable, ([rise, fall], unit)) in self.variables.iter().zip(moves) {
            let change = (solution.var_value(rise) - solution.var_value(fall)) * unit;
            // A repair that rounded to nothing would mend nothing.
            let whole = if aim == Aim::Repair { (change.abs() - 1e-3).ceil().copysign(change) } else { change };
            variable.set(&mut design, variable.value(&from.design) + whole);
        }
        for (size, before) in design.sizes.iter_mut().zip(&from.design.sizes).filter(|(size, _)| size[COUNT] == 0) {
            size[LENGTH] = before[LENGTH];
        }
        Some((design, solution.objective()))
    }

    /// A variable of the program that is no less than any of these `peaks`, leaving out those that cannot become largest.
    fn add_largest(
        &self,
        program: &mut Problem,
        moves: &[Move],
        shares: &[f64],
        peaks: Range<usize>,
    ) -> microlp::Variable {
        let (largest, least) =
            (program.add_var(0.0, (0.0, f64::INFINITY)), highest(&shares[peaks.clone()]) * MIN_USAGE);
        for peak in peaks.filter(|&peak| shares[peak] >= least) {
            // A strain goes inversely as the length, so its tangent would promise far too much from past the limit.
            let size =
                if self.limits.peaks[peak].limit == Limit::Strain { shares[peak].min(1.0) } else { shares[peak] };
            let slopes = self.variables.iter().zip(moves).filter(|(variable, _)| variable.slopes[peak] != 0.0);
            let terms = slopes.flat_map(|(variable, &([rise, fall], unit))| {
                let slope = size * variable.slopes[peak] * unit / variable.scale;
                [(rise, slope), (fall, -slope)]
            });
            program.add_constraint(terms.chain([(largest, -1.0)]), ComparisonOp::Le, -shares[peak]);
        }
        largest
    }

    /// The program's rise and fall of `variable`.
    fn add_move(&self, program: &mut Problem, variable: &Variable, from: &Design, radius: f64, aim: Aim) -> Move {
        let (&Variable { size, part, scale, .. }, value) = (variable, variable.value(from));
        let [least, most] = from.bounds(size).map(|bound| bound[part] as f64);
        let radius = if aim == Aim::Repair && part == LENGTH { LENGTH_REPAIR_RADIUS } else { radius };
        // The length at an empty site costs nothing, and must stay fit for when the site fills again.
        let is_idle = part == LENGTH && from.sizes[size][COUNT] == 0;
        let (reach, is_whole) =
            (if is_idle { 0.0 } else { (radius * scale).max(1.0) }, part == COUNT && scale < MIN_ROUNDED);
        let unit = if is_whole { 1.0 } else { scale };
        let cost = (from.braces_of(size) * from.sizes[size][1 - part]) as f64 * unit / self.wire;
        let ways = [(cost, most - value), (if aim == Aim::Repair { cost } else { -cost }, value - least)];
        let add = |(cost, room): (f64, f64)| match is_whole {
            true => program.add_integer_var(cost, (0.0, reach.min(room).round())),
            false => program.add_var(cost, (0.0, reach.min(room) / unit)),
        };
        (ways.map(add), unit)
    }
}

impl Variable {
    fn value(&self, design: &Design) -> f64 {
        design.sizes[self.size][self.part] as f64
    }

    fn set(&self, design: &mut Design, value: f64) {
        let mut wanted = design.sizes[self.size].map(|part| part as f64);
        wanted[self.part] = value;
        design.resize(self.size, wanted);
    }

    /// It goes the other way where a bound is nearer, and never empties a site.
    fn moved(&self, design: &Design, share: f64, prefers_up: bool) -> Design {
        let (step, value) = ((share * self.scale).max(1.0), self.value(design));
        let [least, most] = design.bounds(self.size).map(|bound| bound[self.part] as f64);
        let [down, up] = [value - least.max(1.0), most - value].map(|room| room.min(step));
        let mut moved = design.clone();
        self.set(&mut moved, if up > down || (up == down && prefers_up) { value + up } else { value - down });
        moved
    }
}
