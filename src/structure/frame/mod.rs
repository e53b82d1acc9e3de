//! Space frames of Euler-Bernoulli members, with rigid joints and masses lumped at the nodes.

mod freedoms;
mod member;

use itertools::iproduct;
use serde::Deserialize;

use super::brace::braces;
use super::grid::UP;
use super::{Axis, Entries, Grid, Node, Pattern, Section, Structure, Sway};
use freedoms::Freedoms;
use member::Member;

/// The members' material, in SI.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Steel {
    /// Young's modulus.
    pub modulus: f64,
    /// Poisson's ratio.
    pub poisson: f64,
    /// The density.
    pub density: f64,
    /// The stress at which hinges form.
    pub yield_stress: f64,
}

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

/// A space frame on a rectangular grid, in SI.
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
    ///
    /// # Panics
    /// If `storeys` is shorter than the grid.
    pub fn structure(&self, extra: &[[Node; 2]]) -> Structure {
        let freedoms = Freedoms::new(&self.grid, self.rigid_floors);
        let members: Vec<_> = self.grid.members().map(|(node, along)| Member::new(self, node, along)).collect();
        let masses = self.node_masses(&members, &freedoms);
        let mut structure = Structure {
            stiffness: Entries::zeros(freedoms.size()),
            mass: Entries::zeros(freedoms.size()),
            heights: self.grid.spans[UP].clone(),
            sways: [Axis::X, Axis::Z].map(|axis| self.sway(axis, &freedoms)).into(),
            braces: braces(&self.grid, &[Axis::X, Axis::Z], extra, |node, c| freedoms.translation(node, c)),
            grid: Some(self.grid.clone()),
            ..Structure::default()
        };
        for (node, coordinate) in iproduct!(self.floors().flat_map(|floor| self.grid.floor(floor)), 0..3) {
            structure.mass.add(masses[freedoms.number(node)], &freedoms.translation(node, coordinate));
        }
        for member in &members {
            member.add_to(&mut structure, &freedoms, self.compression(member, &masses, &freedoms));
        }
        structure
    }

    fn floors(&self) -> std::ops::Range<usize> {
        1..self.grid.counts()[UP]
    }

    fn sway(&self, axis: Axis, freedoms: &Freedoms) -> Sway {
        let floors = self.floors().map(|floor| freedoms.mean_translation(floor, axis.coordinate())).collect::<Vec<_>>();
        let influence = Pattern(floors.iter().flat_map(|floor| &floor.0).map(|&(dof, _)| (dof, 1.0)).collect());
        Sway { axis, influence, floors }
    }

    /// Half of each member's mass goes to each end.
    fn node_masses(&self, members: &[Member], freedoms: &Freedoms) -> Vec<f64> {
        let mut masses = vec![0.0; freedoms.nodes()];
        for member in members {
            member.nodes.iter().for_each(|&node| masses[freedoms.number(node)] += member.mass() / 2.0);
        }
        for (floor, storey) in self.floors().zip(&self.storeys) {
            self.grid.floor(floor).for_each(|node| masses[freedoms.number(node)] += storey.node_mass);
        }
        masses
    }

    /// A column carries the weight of the nodes on its own line.
    fn compression(&self, member: &Member, masses: &[f64], freedoms: &Freedoms) -> f64 {
        if !member.is_column() {
            return 0.0;
        }
        let share = 1.0 / freedoms.nodes_a_floor() as f64;
        let line = std::iter::successors(Some(member.nodes[1]), |node| Some(node.next(UP)));
        let weight = |node: Node| self.gravity.weight(masses[freedoms.number(node)], node.floor() - 1, share);
        line.take_while(|&node| self.grid.contains(node)).map(weight).sum()
    }
}
