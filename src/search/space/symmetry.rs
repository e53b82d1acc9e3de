//! Positions that answer alike: the same brace in all but name, and mirror images.

use std::collections::HashMap;

use faer::Mat;
use itertools::{Itertools, iproduct};

use crate::analysis::{Problem, Simulator};
use crate::structure::{Axis, GridPoint, MemberForces, Pattern, Structure};

/// Lengths, direction cosines and flexibilities that differ by less than this share are the same.
const ROUNDING: f64 = 1e-9;

/// The same for what has been through a factorisation.
const SOLVED_ROUNDING: f64 = 1e-6;

/// Members whose middles are closer than this are in the same place, m.
const SAME_PLACE: f64 = 1e-6;

/// Finds positions from their ends.
pub(super) struct Images<'a> {
    structure: &'a Structure,
    by_ends: HashMap<[GridPoint; 2], usize>,
}

impl<'a> Images<'a> {
    pub fn new(structure: &'a Structure) -> Self {
        let ends = structure.positions.iter().enumerate().filter_map(|(index, brace)| Some((brace.ends?, index + 1)));
        let both_ways = ends.rev().flat_map(|([a, b], position)| [([a, b], position), ([b, a], position)]);
        Self { structure, by_ends: both_ways.collect() }
    }

    /// The brace that crosses this one.
    pub fn opposite(&self, position: usize) -> Option<usize> {
        let [mut a, mut b] = self.structure.positions[position - 1].ends?;
        std::mem::swap(&mut a.0[1], &mut b.0[1]);
        self.by_ends.get(&[a, b]).copied()
    }

    /// The brace's image in the upright plane that runs along `axis` through the middle of the plan.
    pub fn mirrored(&self, position: usize, axis: Axis) -> Option<usize> {
        let across = 2 - axis.coordinate();
        let last = self.structure.grid.as_ref()?.counts()[across] - 1;
        let mut ends = self.structure.positions[position - 1].ends?;
        ends.iter_mut().for_each(|node| node.0[across] = last - node.0[across]);
        self.by_ends.get(&ends).copied()
    }
}

/// For each of `positions`, the first of them that is as long and stretches with the same motions.
pub(super) fn stand_ins(problem: &Problem, positions: impl Iterator<Item = usize>) -> HashMap<usize, usize> {
    let round = |value: f64| (value / ROUNDING).round() as i64;
    let rounded = |pattern: &Pattern| pattern.0.iter().map(|&(dof, weight)| (dof, round(weight))).collect_vec();
    let exact_chord = problem.wires.as_ref().is_some_and(|wires| wires.exact_chord);
    let mut firsts = HashMap::new();
    let stand_in = |position: usize| {
        let brace = &problem.structure.positions[position - 1];
        let sideways = exact_chord.then(|| brace.sideways.each_ref().map(rounded));
        (position, *firsts.entry((round(brace.length.ln()), rounded(&brace.elongation), sideways)).or_insert(position))
    };
    positions.map(stand_in).collect()
}

/// Each position's image across the plane of shaking, if the structure cannot tell the two apart.
///
/// A mirror along the shaking is no use: it reverses the earthquake.
pub(super) fn mirror(simulator: &Simulator<'_>) -> Option<HashMap<usize, usize>> {
    let (structure, positions) = (&simulator.problem.structure, &simulator.positions);
    let axis = simulator.problem.axes().into_iter().exactly_one().ok()?;
    let spans = &structure.grid.as_ref()?.spans[2 - axis.coordinate()];
    let images = Images::new(structure);
    let port = |&position: &usize| positions.binary_search(&images.mirrored(position, axis)?).ok();
    let ports: Vec<usize> = positions.iter().map(port).collect::<Option<_>>()?;
    let is_even = spans.iter().zip(spans.iter().rev()).all(|(a, b)| (a - b).abs() <= ROUNDING * a);
    let pairs = positions.iter().zip(&ports).map(|(&position, &port)| (position, positions[port]));
    let is_mirrored = is_even && are_members_mirrored(structure, 2 - axis.coordinate(), spans.iter().sum());
    (is_mirrored && answers_alike(simulator, &ports)).then(|| pairs.collect())
}

/// Whether each member is as strong and as loaded as its image `across` a plan of this `width`. The elastic answers
/// show neither.
fn are_members_mirrored(structure: &Structure, across: usize, width: f64) -> bool {
    let keys = |image: bool| {
        let key = move |member: &MemberForces| {
            let mut middle = [0, 1, 2].map(|c| member.positions[0][c].midpoint(member.positions[1][c]));
            middle[across] = if image { width - middle[across] } else { middle[across] };
            let load: f64 = member.moments.as_flattened().iter().map(|moment| moment.fixed_end.abs()).sum();
            let strengths = [member.squash_load, member.section.strong.plastic_modulus.unwrap_or(0.0), load];
            (middle.map(|place| (place / SAME_PLACE).round() as i64), strengths.map(|size| (size as f32).to_bits()))
        };
        structure.members.iter().map(key).sorted()
    };
    keys(false).eq(keys(true))
}

/// Whether each port and its image move alike, under the ports' loads and under the ground's.
fn answers_alike(simulator: &Simulator<'_>, images: &[usize]) -> bool {
    let (reduced, count) = (&simulator.reduced, images.len());
    let ports = reduced.ports.subrows(0, count);
    let shapes = Mat::from_fn(count, ports.ncols(), |port, mode| ports[(port, mode)] / reduced.stiffness[mode]);
    let mut flexibility = &shapes * ports.transpose();
    if let Some(residual) = &reduced.residual {
        flexibility += residual.submatrix(0, 0, count, count);
    }
    let is_unchanged = |matrix: Mat<f64>, columns: &[usize]| {
        let tolerance = SOLVED_ROUNDING * matrix.norm_max();
        iproduct!(0..count, 0..columns.len())
            .all(|(row, column)| (matrix[(row, column)] - matrix[(images[row], columns[column])]).abs() <= tolerance)
    };
    is_unchanged(flexibility, images) && is_unchanged(shapes * reduced.participation.transpose(), &[0])
}
