//! Frames on a grid, with rigid joints and masses lumped at the nodes.

use serde::Deserialize;

use super::model::{Member, StructuralModel};
use super::vector::{AXES, UP};
use super::{Axis, Grid, GridPoint, Section, Steel, Structure};
use crate::InvalidValue;

/// Which members have a plastic hinge at each end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hinges {
    /// The frame is elastic.
    #[default]
    None,
    /// Beams, in vertical bending.
    Beams,
    /// Columns, about each axis.
    Columns,
    /// Beams and columns.
    All,
}

/// The weight that a structure carries. The default is none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gravity {
    /// The acceleration that acts on every mass.
    pub acceleration: f64,
    /// Further weight on each floor that is not shaken, from the lowest.
    pub floor_loads: Vec<f64>,
    /// Whether the weight softens the sway. It loads the columns either way.
    pub p_delta: bool,
}

impl Gravity {
    /// The weight of `mass`, and of a `share` of the load on top of `storey`.
    pub(super) fn weight(&self, mass: f64, storey: usize, share: f64) -> f64 {
        mass * self.acceleration + share * self.floor_loads.get(storey).unwrap_or(&0.0)
    }
}

/// A storey's columns, and the floor on top of them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameStorey {
    /// The columns' section.
    pub column: Section,
    /// The beams' section.
    pub beam: Section,
    /// The mass at each node of the floor, beside that of the members.
    pub node_mass: f64,
}

/// A frame on a rectangular grid, in SI. With bays along one axis only, it is a plane frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    /// Bays and storeys.
    pub grid: Grid,
    /// One for each storey of the grid, from the lowest.
    pub storeys: Vec<FrameStorey>,
    /// The material.
    pub steel: Steel,
    /// Whether each floor keeps its shape in plan.
    pub rigid_floors: bool,
    /// Where it can yield.
    pub hinges: Hinges,
    /// A member's sway stiffness once both ends have yielded, as a share of that before.
    pub hardening: f64,
    /// Its weight.
    pub gravity: Gravity,
}

impl Frame {
    /// Assembles the frame, with wire positions on every diagonal and then between the `extra` pairs of nodes.
    pub fn structure(&self, extra: &[[GridPoint; 2]]) -> Result<Structure, InvalidValue> {
        self.grid.check(self.storeys.len())?;
        let mut model = self.grid.model(self.out_of_plane(), self.rigid_floors);
        model.members = self.grid.members().map(|(from, along)| self.member(from, along)).collect();
        self.add_masses(&mut model);
        self.load_columns(&mut model);
        self.grid.assemble(model, &[Axis::X, Axis::Z], extra)
    }

    /// The motions that a frame of one plane cannot make.
    fn out_of_plane(&self) -> [bool; 6] {
        match [0, 2].map(|coordinate| self.grid.spans[coordinate].is_empty()) {
            [false, true] => [false, false, true, true, true, false],
            [true, false] => [true, false, false, false, true, true],
            _ => [false; 6],
        }
    }

    fn member(&self, from: GridPoint, along: usize) -> Member {
        let (to, is_column) = (from.next(along), along == UP);
        let storey = &self.storeys[to.floor() - 1];
        let hinged =
            self.hinges == Hinges::All || self.hinges == if is_column { Hinges::Columns } else { Hinges::Beams };
        Member {
            ends: [from, to].map(|node| self.grid.index(node)),
            section: if is_column { storey.column } else { storey.beam },
            depth: AXES[if is_column { 0 } else { UP }],
            steel: self.steel,
            hinged: [hinged, hinged && is_column],
            hardening: self.hardening,
            can_buckle: is_column,
            compression: 0.0,
            p_delta: self.gravity.p_delta,
        }
    }

    /// Half of each member's mass goes to each end.
    fn add_masses(&self, model: &mut StructuralModel) {
        for member in &model.members {
            let half = member.mass(model) / 2.0;
            member.ends.iter().for_each(|&node| model.nodes[node].mass += half);
        }
        for (floor, storey) in model.floors.iter().zip(&self.storeys) {
            floor.nodes.iter().for_each(|&node| model.nodes[node].mass += storey.node_mass);
        }
    }

    /// A column carries the weight of the nodes on its own line.
    fn load_columns(&self, model: &mut StructuralModel) {
        let mut loads = vec![0.0; model.nodes.len()];
        for (storey, floor) in model.floors.iter().enumerate() {
            let share = 1.0 / floor.nodes.len() as f64;
            floor
                .nodes
                .iter()
                .for_each(|&node| loads[node] = self.gravity.weight(model.nodes[node].mass, storey, share));
        }
        for column in model.members.iter_mut().rev().filter(|member| member.can_buckle) {
            let [foot, head] = column.ends;
            column.compression = loads[head];
            loads[foot] += loads[head];
        }
    }
}
