//! Column lines and floors, and the nodes where they meet.

use std::fmt;
use std::str::FromStr;

use itertools::iproduct;
use serde::Serialize;

use super::model::{self, Floor, StructuralModel};
use super::vector::UP;
use super::{Axis, Structure};
use crate::InvalidValue;

/// A node, by its place along X, Y and Z. Its name `B3-2` reads: line B along X, line 3 along Z, floor 2.
/// The ground is floor 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct GridPoint(pub [usize; 3]);

impl GridPoint {
    /// The name of its line along `axis`: letters along X, and a number along Z.
    pub fn line(self, axis: Axis) -> String {
        let place = self.0[axis.coordinate()];
        if axis == Axis::Z {
            return (place + 1).to_string();
        }
        let digits: Vec<_> = std::iter::successors(Some(place), |rest| (rest / 26).checked_sub(1)).collect();
        digits.iter().rev().map(|digit| char::from(b'A' + (digit % 26) as u8)).collect()
    }

    /// The next node along a coordinate.
    pub(super) fn next(mut self, coordinate: usize) -> Self {
        self.0[coordinate] += 1;
        self
    }

    pub(super) fn floor(self) -> usize {
        self.0[UP]
    }
}

/// The place of the line with this name, which must be all letters.
pub(super) fn line_along_x(letters: &str) -> Option<usize> {
    let digit = |letter: u8| usize::from(letter.to_ascii_uppercase() - b'A') + 1;
    letters.bytes().try_fold(0_usize, |x, letter| x.checked_mul(26)?.checked_add(digit(letter)))?.checked_sub(1)
}

/// Text that does not name a node.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a node: write the line along X, the line along Z and the floor, such as \"A1-0\" or \"C2-3\"")]
pub struct GridPointError(String);

impl FromStr for GridPoint {
    type Err = GridPointError;

    fn from_str(name: &str) -> Result<Self, GridPointError> {
        let parse = || {
            let (letters, numbers) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
            let (z, floor) = numbers.split_once('-')?;
            Some(Self([line_along_x(letters)?, floor.parse().ok()?, z.parse::<usize>().ok()?.checked_sub(1)?]))
        };
        parse().ok_or_else(|| GridPointError(name.into()))
    }
}

impl fmt::Display for GridPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}-{}", self.line(Axis::X), self.line(Axis::Z), self.floor())
    }
}

/// A rectangular grid that stands on fixed ground.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Grid {
    /// The lengths of the bays along X, the storeys, and the bays along Z.
    pub spans: [Vec<f64>; 3],
}

impl Grid {
    /// How many nodes lie along each coordinate.
    pub fn counts(&self) -> [usize; 3] {
        self.spans.each_ref().map(|spans| spans.len() + 1)
    }

    /// Whether `node` is one of the grid's.
    pub fn contains(&self, node: GridPoint) -> bool {
        node.0.iter().zip(self.counts()).all(|(&place, count)| place < count)
    }

    /// Where a node is.
    pub fn position(&self, node: GridPoint) -> [f64; 3] {
        std::array::from_fn(|coordinate| self.spans[coordinate].iter().take(node.0[coordinate]).sum())
    }

    /// The nodes of a floor, along X first.
    pub fn floor(&self, floor: usize) -> impl Iterator<Item = GridPoint> + Clone + use<> {
        let [xs, _, zs] = self.counts();
        iproduct!(0..zs, 0..xs).map(move |(z, x)| GridPoint([x, floor, z]))
    }

    /// A node's index in the grid's [model](Self::model).
    pub(super) fn index(&self, GridPoint([x, floor, z]): GridPoint) -> usize {
        let [xs, _, zs] = self.counts();
        x + xs * (z + zs * floor)
    }

    /// A model that has the grid's nodes and floors, and nothing else yet. No node can make the `fixed` motions.
    pub(super) fn model(&self, fixed: [bool; 6], rigid_floors: bool) -> StructuralModel {
        let node = |node: GridPoint| model::Node {
            name: node.to_string(),
            position: self.position(node),
            mass: [0.0; 3],
            load: 0.0,
            fixed: if node.floor() == 0 { [true; 6] } else { fixed },
        };
        let floor = |(floor, &height): (usize, &f64)| Floor {
            height,
            nodes: self.floor(floor).map(|node| self.index(node)).collect(),
            rigid: rigid_floors,
        };
        StructuralModel {
            nodes: (0..self.counts()[UP]).flat_map(|floor| self.floor(floor)).map(node).collect(),
            floors: (1..).zip(&self.spans[UP]).map(floor).collect(),
            ..StructuralModel::default()
        }
    }

    /// Assembles `model`, with wire positions on the diagonals along `axes` and then between the `extra` pairs.
    pub(super) fn assemble(
        &self,
        mut model: StructuralModel,
        axes: &[Axis],
        extra: &[[GridPoint; 2]],
    ) -> Result<Structure, InvalidValue> {
        let last = GridPoint(self.counts().map(|count| count - 1));
        for (index, &[from, to]) in extra.iter().enumerate() {
            let key = format!("wires.between.{index}");
            for node in [from, to] {
                let cause = format_args!("names no node by {node}: they run from A1-0 to {last}");
                InvalidValue::unless(self.contains(node), &key, cause)?;
            }
            InvalidValue::unless(from != to, &key, format_args!("has both ends at {from}"))?;
        }
        let diagonals = axes.iter().flat_map(|&axis| self.diagonals(axis).map(move |ends| (ends, Some(axis))));
        let positions: Vec<_> = diagonals.chain(extra.iter().map(|&ends| (ends, None))).collect();
        model.positions = positions.iter().map(|(ends, _)| ends.map(|node| self.index(node))).collect();
        let mut structure = Structure { grid: Some(self.clone()), ..model.assemble()? };
        for (brace, (ends, diagonal)) in structure.positions.iter_mut().zip(positions) {
            (brace.ends, brace.diagonal) = (Some(ends), diagonal);
        }
        Ok(structure)
    }

    /// Checks that its spans are lengths, and that it has so many `storeys`, and at least one.
    pub(super) fn check(&self, storeys: usize) -> Result<(), InvalidValue> {
        for (spans, key) in self.spans.iter().zip(["structure.bays_x", "structure.storeys", "structure.bays_z"]) {
            spans.iter().try_for_each(|&span| InvalidValue::unless_positive(span, key))?;
        }
        InvalidValue::unless(!self.spans[UP].is_empty(), "structure.storeys", "needs at least one storey")?;
        let cause = format_args!("has {} heights for {storeys} storeys", self.spans[UP].len());
        InvalidValue::unless(storeys == self.spans[UP].len(), "structure.storeys", cause)
    }

    /// By storey, then plane, then bay. The diagonal that rises along `axis` comes before the one that falls.
    fn diagonals(&self, axis: Axis) -> impl Iterator<Item = [GridPoint; 2]> {
        let (along, counts) = (axis.coordinate(), self.counts());
        iproduct!(1..counts[UP], 0..counts[2 - along], 1..counts[along]).flat_map(move |(floor, plane, bay)| {
            let mut corner = GridPoint([plane, floor - 1, plane]);
            corner.0[along] = bay - 1;
            [[corner, corner.next(along).next(UP)], [corner.next(along), corner.next(UP)]]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_needs_a_storey() {
        let grid = Grid { spans: [vec![6.0], Vec::new(), Vec::new()] };
        assert_eq!(grid.check(0).unwrap_err().key, "structure.storeys");
    }

    #[test]
    fn names_read_back() {
        for (name, place) in [("A1-0", [0, 0, 0]), ("C2-11", [2, 11, 1]), ("AA10-3", [26, 3, 9])] {
            assert_eq!(name.parse(), Ok(GridPoint(place)));
            assert_eq!(GridPoint(place).to_string(), name);
        }
        for name in ["", "1-1", "A0-1", "A1", "A1--1", "É1-1", "ZZZZZZZZZZZZZZZZZZ1-1"] {
            assert!(name.parse::<GridPoint>().is_err(), "{name}");
        }
    }
}
