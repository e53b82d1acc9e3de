//! The positions that a wire can take.

use std::fmt;

use itertools::iproduct;

use super::grid::UP;
use super::{Axis, Grid, Node, Pattern};

/// A position for a wire.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Brace {
    /// The chord's length.
    pub length: f64,
    /// The chord's change in length, for small displacements.
    pub elongation: Pattern,
    /// The motion of one end past the other, in the two directions across the chord.
    pub sideways: [Pattern; 2],
    /// The nodes that it joins, unless the structure was given as matrices.
    pub ends: Option<[Node; 2]>,
    /// The axis of its plane, if it is the diagonal of a bay.
    pub diagonal: Option<Axis>,
}

impl fmt::Display for Brace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ends {
            Some([from, to]) => write!(f, "{from} to {to}"),
            None => write!(f, "{} m long", self.length),
        }
    }
}

/// The diagonals in the planes along `axes`, then the `extra` pairs of nodes.
///
/// `translation` gives a node's displacement along a coordinate.
pub(super) fn braces(
    grid: &Grid,
    axes: &[Axis],
    extra: &[[Node; 2]],
    translation: impl Fn(Node, usize) -> Pattern,
) -> Vec<Brace> {
    let diagonals = axes.iter().flat_map(|&axis| diagonals(grid, axis).map(move |ends| (ends, Some(axis))));
    let brace = |(ends, diagonal): ([Node; 2], Option<Axis>)| {
        let [from, to] = ends.map(|node| grid.position(node));
        let chord = [0, 1, 2].map(|c| to[c] - from[c]);
        let relative = [0, 1, 2].map(|c| translation(ends[1], c).minus(&translation(ends[0], c)));
        let [elongation, a, b] = triad(chord).map(|direction| Pattern::sum(direction.into_iter().zip(&relative)));
        Brace { length: norm(chord), elongation, sideways: [a, b], ends: Some(ends), diagonal }
    };
    diagonals.chain(extra.iter().map(|&ends| (ends, None))).map(brace).collect()
}

/// By storey, then plane, then bay. The diagonal that rises along `axis` comes before the one that falls.
fn diagonals(grid: &Grid, axis: Axis) -> impl Iterator<Item = [Node; 2]> {
    let (along, counts) = (axis.coordinate(), grid.counts());
    iproduct!(1..counts[UP], 0..counts[2 - along], 1..counts[along]).flat_map(move |(floor, plane, bay)| {
        let mut corner = Node([plane, floor - 1, plane]);
        corner.0[along] = bay - 1;
        [[corner, corner.next(along).next(UP)], [corner.next(along), corner.next(UP)]]
    })
}

/// Unit vectors along `chord` and across it.
fn triad(chord: [f64; 3]) -> [[f64; 3]; 3] {
    let unit = |vector: [f64; 3]| vector.map(|part| part / norm(vector));
    let [x, y, z] = unit(chord);
    let level = if x == 0.0 && z == 0.0 { [1.0, 0.0, 0.0] } else { unit([-z, 0.0, x]) };
    [[x, y, z], level, [y * level[2], z * level[0] - x * level[2], -y * level[0]]]
}

fn norm([x, y, z]: [f64; 3]) -> f64 {
    (x * x + y * y + z * z).sqrt()
}
