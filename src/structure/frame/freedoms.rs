//! The numbering of a frame's degrees of freedom.

use crate::structure::grid::UP;
use crate::structure::{Grid, Node, Pattern};

/// A free node has six. On a rigid floor it has three, and shares its motion in plan with the floor's centre.
pub(super) struct Freedoms<'a> {
    grid: &'a Grid,
    counts: [usize; 3],
    /// The mean place of a floor's nodes, if the floors are rigid.
    centre: Option<[f64; 3]>,
}

impl<'a> Freedoms<'a> {
    pub fn new(grid: &'a Grid, rigid_floors: bool) -> Self {
        let nodes = grid.floor(0).map(|node| grid.position(node));
        let mean =
            |coordinate: usize| nodes.clone().map(|at| at[coordinate]).sum::<f64>() / nodes.clone().count() as f64;
        let centre = rigid_floors.then(|| [0, 1, 2].map(mean));
        Self { grid, counts: grid.counts(), centre }
    }

    pub fn nodes_a_floor(&self) -> usize {
        self.counts[0] * self.counts[2]
    }

    /// With those on the ground.
    pub fn nodes(&self) -> usize {
        self.nodes_a_floor() * self.counts[UP]
    }

    pub fn number(&self, Node([x, floor, z]): Node) -> usize {
        x + self.counts[0] * z + self.nodes_a_floor() * floor
    }

    pub fn size(&self) -> usize {
        self.a_floor() * (self.counts[UP] - 1)
    }

    pub fn translation(&self, node: Node, coordinate: usize) -> Pattern {
        match self.centre {
            _ if node.floor() == 0 => Pattern::default(),
            Some(centre) if coordinate != UP => {
                let across = 2 - coordinate;
                let arm = self.grid.position(node)[across] - centre[across];
                let lever = if coordinate == 0 { arm } else { -arm };
                Pattern(vec![(self.shared(node.floor(), coordinate), 1.0), (self.shared(node.floor(), UP), lever)])
            }
            Some(_) => Pattern::unit(self.own(node, UP)),
            None => Pattern::unit(self.own(node, coordinate)),
        }
    }

    pub fn rotation(&self, node: Node, coordinate: usize) -> Pattern {
        match self.centre {
            _ if node.floor() == 0 => Pattern::default(),
            Some(_) if coordinate == UP => Pattern::unit(self.shared(node.floor(), UP)),
            Some(_) => Pattern::unit(self.own(node, coordinate)),
            None => Pattern::unit(self.own(node, 3 + coordinate)),
        }
    }

    /// A floor's sway: the mean of its nodes', which on a rigid floor is that of the centre.
    pub fn mean_translation(&self, floor: usize, coordinate: usize) -> Pattern {
        if self.centre.is_some() {
            return Pattern::unit(self.shared(floor, coordinate));
        }
        let share = 1.0 / self.nodes_a_floor() as f64;
        Pattern(self.grid.floor(floor).map(|node| (self.own(node, coordinate), share)).collect())
    }

    /// How many a floor shares, and how many each node has to itself.
    fn shares(&self) -> (usize, usize) {
        if self.centre.is_some() { (3, 3) } else { (0, 6) }
    }

    fn a_floor(&self) -> usize {
        self.shares().0 + self.shares().1 * self.nodes_a_floor()
    }

    fn shared(&self, floor: usize, index: usize) -> usize {
        (floor - 1) * self.a_floor() + index
    }

    fn own(&self, node: Node, index: usize) -> usize {
        let (shared, own) = self.shares();
        self.shared(node.floor(), shared + own * (self.number(node) % self.nodes_a_floor()) + index)
    }
}
