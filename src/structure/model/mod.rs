//! A structure as plain nodes, members and springs, and its assembly.

mod dofs;
mod member;

use super::vector::{self, UP, Vector3};
use super::{Axis, Entries, Foot, Hinge, Pattern, Position, Structure, Sway};
use crate::InvalidValue;
use dofs::DofMap;
pub use member::{Member, Steel};

/// A point that carries mass, and joins members and springs.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// What results call it.
    pub name: String,
    /// Along X, Y and Z.
    pub position: [f64; 3],
    /// Its mass along X, Y and Z, with its share of the members'.
    pub mass: [f64; 3],
    /// The weight on it.
    pub load: f64,
    /// Whether it is held in each translation, and then in each rotation.
    pub fixed: [bool; 6],
}

/// A level whose mean sway is measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Floor {
    /// The height of the storey under it.
    pub height: f64,
    /// Its nodes.
    pub nodes: Vec<usize>,
    /// Whether it keeps its shape in plan. A motion in plan that one of its nodes cannot make is then held for all.
    pub rigid: bool,
}

/// A spring against the sway of one node past another, such as a shear building's storey.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShearSpring {
    /// The nodes.
    pub ends: [usize; 2],
    /// The direction of the sway.
    pub axis: Axis,
    /// N/m.
    pub stiffness: f64,
    /// The force at which it yields, if it can.
    pub strength: Option<f64>,
    /// The stiffness after yield, as a share of that before.
    pub hardening: f64,
}

/// Nodes, and what joins them. Everything names a node by its index.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StructuralModel {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// Beams and columns.
    pub members: Vec<Member>,
    /// Springs.
    pub springs: Vec<ShearSpring>,
    /// From the lowest.
    pub floors: Vec<Floor>,
    /// The ends of each position that a brace may take.
    pub positions: Vec<[usize; 2]>,
}

impl StructuralModel {
    /// Assembles the matrices.
    pub fn assemble(&self) -> Result<Structure, InvalidValue> {
        self.check()?;
        let dofs = DofMap::new(self);
        let mut structure = Structure {
            stiffness: Entries::zeros(dofs.count()),
            mass: Entries::zeros(dofs.count()),
            heights: self.floors.iter().map(|floor| floor.height).collect(),
            sways: [Axis::X, Axis::Z].into_iter().filter_map(|axis| self.sway(axis, &dofs)).collect(),
            positions: self.positions.iter().map(|&ends| self.position(ends, &dofs)).collect(),
            feet: self.feet(),
            ..Structure::default()
        };
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.mass != [0.0; 3] || node.load != 0.0)
        {
            let translations = vector::AXES.map(|along| dofs.translation(index, along));
            node.mass.iter().zip(&translations).for_each(|(&mass, along)| structure.mass.add(mass, along));
            structure.gravity.add(-node.load, &translations[UP]);
        }
        self.members.iter().for_each(|member| member.add_to(&mut structure, self, &dofs));
        self.springs.iter().for_each(|spring| spring.add_to(&mut structure, &dofs));
        Ok(structure)
    }

    fn check(&self) -> Result<(), InvalidValue> {
        let exist = |nodes: &[usize]| !nodes.is_empty() && nodes.iter().all(|&node| node < self.nodes.len());
        let apart = |ends: [usize; 2]| exist(&ends) && vector::norm(self.chord(ends)) > 0.0;
        let cause = "must each join two nodes that are apart";
        InvalidValue::unless(self.members.iter().all(|member| apart(member.ends)), "structure.members", cause)?;
        InvalidValue::unless(self.positions.iter().all(|&ends| apart(ends)), "structure.positions", cause)?;
        InvalidValue::unless(
            self.springs.iter().all(|spring| exist(&spring.ends)),
            "structure.springs",
            "must join nodes",
        )?;
        InvalidValue::unless(
            self.floors.iter().all(|floor| exist(&floor.nodes)),
            "structure.floors",
            "must have nodes",
        )?;
        self.members.iter().try_for_each(|member| member.check(self))
    }

    /// The vector from the first node to the second.
    pub(super) fn chord(&self, ends: [usize; 2]) -> Vector3 {
        vector::difference(self.nodes[ends[1]].position, self.nodes[ends[0]].position)
    }

    /// There is none along an axis in which every node is held.
    fn sway(&self, axis: Axis, dofs: &DofMap) -> Option<Sway> {
        let influence = dofs.rigid_translation(axis);
        let floors = self.floors.iter().map(|floor| dofs.mean_translation(floor, axis)).collect();
        (!influence.0.is_empty()).then_some(Sway { axis, influence, floors })
    }

    fn position(&self, ends: [usize; 2], dofs: &DofMap) -> Position {
        let chord = self.chord(ends);
        let [elongation, a, b] = vector::triad(chord).map(|direction| dofs.offset(ends, direction));
        Position { length: vector::norm(chord), elongation, sideways: [a, b], ..Position::default() }
    }

    /// The supports under the columns.
    fn feet(&self) -> Vec<Foot> {
        let (mut feet, mut foot_at) = (Vec::new(), vec![None; self.nodes.len()]);
        for (column, member) in self.members.iter().enumerate() {
            let node = &self.nodes[member.ends[0]];
            if member.is_column && node.fixed[UP] {
                foot_at[member.ends[0]] = Some(feet.len());
                feet.push(Foot { node: node.name.clone(), column, braces: Vec::new() });
            }
        }
        for (position, &[a, b]) in (1..).zip(&self.positions) {
            for ends in [[a, b], [b, a]] {
                if let Some(foot) = foot_at[ends[0]] {
                    feet[foot].braces.push((position, vector::unit(self.chord(ends))[UP]));
                }
            }
        }
        feet
    }
}

impl ShearSpring {
    fn add_to(&self, structure: &mut Structure, dofs: &DofMap) {
        let Self { stiffness, hardening, .. } = *self;
        let drift = dofs.offset(self.ends, vector::AXES[self.axis.coordinate()]);
        structure.stiffness.add(stiffness, &drift);
        structure.hinges.extend(self.strength.map(|strength| Hinge {
            elastic_force: Pattern::sum([(stiffness, &drift)]),
            stiffness,
            strength,
            hardening: stiffness * hardening / (1.0 - hardening),
            ..Hinge::default()
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_with_no_mass_keeps_its_load() {
        let node = Node { name: "A".into(), position: [0.0; 3], mass: [0.0; 3], load: 5.0, fixed: [false; 6] };
        let structure = StructuralModel { nodes: vec![node], ..StructuralModel::default() }.assemble().unwrap();
        assert_eq!(structure.gravity, Pattern(vec![(UP, -5.0)]));
    }
}
