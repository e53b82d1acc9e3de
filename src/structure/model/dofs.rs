//! The numbering of a model's degrees of freedom.

use itertools::Itertools;

use super::{Floor, StructuralModel};
use crate::structure::vector::{UP, Vector3};
use crate::structure::{Axis, Pattern};

/// Rotation about the vertical, among a node's six motions.
const TWIST: usize = 3 + UP;

/// The motions that the nodes of a rigid floor share.
const IN_PLAN: [usize; 3] = [0, TWIST, 2];

/// One node's degrees of freedom.
#[derive(Debug, Clone, Copy, Default)]
struct NodeDofs {
    /// The number of each translation and rotation that is free. On a rigid floor, those in plan are its centre's.
    numbers: [Option<usize>; 6],
    /// Its translation along X, Y and Z for a unit twist of its rigid floor.
    lever: Vector3,
}

pub(super) struct DofMap {
    nodes: Vec<NodeDofs>,
    count: usize,
}

impl DofMap {
    pub fn new(model: &StructuralModel) -> Self {
        let mut map = Self { nodes: vec![NodeDofs::default(); model.nodes.len()], count: 0 };
        let mut rigid_floor = vec![None; model.nodes.len()];
        for floor in model.floors.iter().filter(|floor| floor.rigid) {
            floor.nodes.iter().for_each(|&node| rigid_floor[node] = Some(floor));
        }
        for (index, (node, floor)) in model.nodes.iter().zip(rigid_floor).enumerate() {
            if let Some(floor) = floor.filter(|floor| floor.nodes[0] == index) {
                map.number_rigid_floor(model, floor);
            }
            for motion in (0..6).filter(|motion| floor.is_none() || !IN_PLAN.contains(motion)) {
                map.nodes[index].numbers[motion] = map.number_unless(node.fixed[motion]);
            }
        }
        map
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// A node's displacement along a unit vector.
    pub fn translation(&self, node: usize, along: Vector3) -> Pattern {
        self.motion([(1.0, node)], along, [0.0; 3])
    }

    /// A node's rotation about a unit vector.
    pub fn rotation(&self, node: usize, about: Vector3) -> Pattern {
        self.motion([(1.0, node)], [0.0; 3], about)
    }

    /// The displacement of the second node past the first, along a unit vector.
    pub fn offset(&self, [from, to]: [usize; 2], along: Vector3) -> Pattern {
        self.motion([(-1.0, from), (1.0, to)], along, [0.0; 3])
    }

    /// The mean sway of a floor's nodes, which on a rigid floor is that of its centre.
    pub fn mean_translation(&self, floor: &Floor, axis: Axis) -> Pattern {
        let nodes = if floor.rigid { &floor.nodes[..1] } else { &floor.nodes };
        let dofs = nodes.iter().filter_map(|&node| self.nodes[node].numbers[axis.coordinate()]);
        Pattern::from_terms(dofs.map(|dof| (dof, 1.0 / nodes.len() as f64)))
    }

    /// The displacements when the whole moves by one along `axis`.
    pub fn rigid_translation(&self, axis: Axis) -> Pattern {
        let dofs = self.nodes.iter().filter_map(|node| node.numbers[axis.coordinate()]);
        // The nodes of a rigid floor all name the same one.
        Pattern(dofs.sorted().dedup().map(|dof| (dof, 1.0)).collect())
    }

    /// The signed sum over `nodes` of each one's displacement `along` a vector and its rotation `about` another.
    fn motion<const N: usize>(&self, nodes: [(f64, usize); N], along: Vector3, about: Vector3) -> Pattern {
        Pattern::from_terms(nodes.into_iter().flat_map(|(sign, node)| {
            let NodeDofs { numbers, lever } = self.nodes[node];
            let mut weights = [along[0], along[1], along[2], about[0], about[1], about[2]];
            weights[TWIST] += along[0] * lever[0] + along[2] * lever[2];
            let weighted = numbers.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0);
            weighted.filter_map(move |(dof, weight)| Some((dof?, sign * weight)))
        }))
    }

    fn number_unless(&mut self, fixed: bool) -> Option<usize> {
        self.count += usize::from(!fixed);
        (!fixed).then(|| self.count - 1)
    }

    /// Numbers the motions in plan of a rigid floor.
    fn number_rigid_floor(&mut self, model: &StructuralModel, floor: &Floor) {
        let nodes = || floor.nodes.iter().map(|&node| &model.nodes[node]);
        let centre = [0, 2].map(|c| nodes().map(|node| node.position[c]).sum::<f64>() / floor.nodes.len() as f64);
        let numbers = IN_PLAN.map(|motion| self.number_unless(nodes().any(|node| node.fixed[motion])));
        for (&index, node) in floor.nodes.iter().zip(nodes()) {
            let dofs = &mut self.nodes[index];
            dofs.lever = [node.position[2] - centre[1], 0.0, centre[0] - node.position[0]];
            IN_PLAN.into_iter().zip(numbers).for_each(|(motion, number)| dofs.numbers[motion] = number);
        }
    }
}
