//! Column lines and floors, and the nodes where they meet.

use std::fmt;
use std::str::FromStr;

use itertools::iproduct;

use super::Axis;

/// The coordinate that points up.
pub(super) const UP: usize = 1;

/// A node, by its place along X, Y and Z. Its name `B3-2` reads: line B along X, line 3 along Z, floor 2.
/// The ground is floor 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(pub [usize; 3]);

impl Node {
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

/// Text that does not name a node.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a node: write the line along X, the line along Z and the floor, such as \"A1-0\" or \"C2-3\"")]
pub struct NodeError(String);

impl FromStr for Node {
    type Err = NodeError;

    fn from_str(name: &str) -> Result<Self, NodeError> {
        let parse = || {
            let (letters, numbers) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
            let (z, floor) = numbers.split_once('-')?;
            let place = |letter: u8| usize::from(letter.to_ascii_uppercase() - b'A') + 1;
            let x = letters.bytes().try_fold(0_usize, |x, letter| x.checked_mul(26)?.checked_add(place(letter)))?;
            Some(Self([x.checked_sub(1)?, floor.parse().ok()?, z.parse::<usize>().ok()?.checked_sub(1)?]))
        };
        parse().ok_or_else(|| NodeError(name.into()))
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}-{}", self.line(Axis::X), self.line(Axis::Z), self.floor())
    }
}

/// A rectangular grid that stands on fixed ground.
#[derive(Debug, Clone, PartialEq)]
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
    pub fn contains(&self, node: Node) -> bool {
        node.0.iter().zip(self.counts()).all(|(&place, count)| place < count)
    }

    /// Where a node is.
    pub fn position(&self, node: Node) -> [f64; 3] {
        std::array::from_fn(|coordinate| self.spans[coordinate].iter().take(node.0[coordinate]).sum())
    }

    /// The nodes of a floor, along X first.
    pub fn floor(&self, floor: usize) -> impl Iterator<Item = Node> + Clone + use<> {
        let [xs, _, zs] = self.counts();
        iproduct!(0..zs, 0..xs).map(move |(z, x)| Node([x, floor, z]))
    }

    /// The columns and beams, each as its first node and the coordinate along which it runs to the next.
    pub fn members(&self) -> impl Iterator<Item = (Node, usize)> {
        let storey = move |floor: usize| {
            let columns = self.floor(floor - 1).map(|node| (node, UP));
            let beams = iproduct!(self.floor(floor), [0, 2]).filter(|&(node, along)| self.contains(node.next(along)));
            columns.chain(beams)
        };
        (1..self.counts()[UP]).flat_map(storey)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for (name, place) in [("A1-0", [0, 0, 0]), ("C2-11", [2, 11, 1]), ("AA10-3", [26, 3, 9])] {
            assert_eq!(name.parse(), Ok(Node(place)));
            assert_eq!(Node(place).to_string(), name);
        }
        for name in ["", "1-1", "A0-1", "A1", "A1--1", "É1-1", "ZZZZZZZZZZZZZZZZZZ1-1"] {
            assert!(name.parse::<Node>().is_err(), "{name}");
        }
    }
}
