//! Frames on a grid, with masses lumped at the nodes.

mod change;
mod loads;

use itertools::iproduct;
use serde::Deserialize;

use super::model::{self, Member, StructuralModel};
use super::vector::{AXES, UP};
use super::{Axis, Grid, GridPoint, Section, Steel, Structure};
use crate::InvalidValue;
use change::Place;
pub use change::{MemberChange, Region};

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
    /// A further mass, which the floor's nodes share equally.
    pub floor_mass: f64,
    /// The part of the floor's weight that lies on each metre of its beams.
    pub beam_load: f64,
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
    /// Whether a column's axial force lowers the strength of its hinges.
    pub axial_interaction: bool,
    /// Its weight.
    pub gravity: Gravity,
    /// The share of each floor's weight that gravity frames carry. They lean on this frame, and resist no sway.
    pub leaning_share: f64,
    /// The heights of the storeys under the ground, from the highest. Their floors cannot sway.
    pub basement: Vec<f64>,
    /// Changes to the columns. A later one overrides an earlier.
    pub columns: Vec<MemberChange>,
    /// Changes to the beams.
    pub beams: Vec<MemberChange>,
}

impl Frame {
    /// Assembles the frame, with wire positions on every diagonal and then between the `extra` pairs of nodes.
    pub fn structure(&self, extra: &[[GridPoint; 2]]) -> Result<Structure, InvalidValue> {
        self.check()?;
        let mut model = self.grid.model(self.out_of_plane(), self.rigid_floors);
        self.add_basement(&mut model);
        model.members = self.places().filter_map(|place| self.member(&place)).collect();
        let mut is_joined = vec![false; model.nodes.len()];
        model.members.iter().flat_map(|member| member.ends).for_each(|node| is_joined[node] = true);
        for (node, _) in model.nodes.iter_mut().zip(&is_joined).filter(|&(_, &joined)| !joined) {
            node.fixed = [true; 6];
        }
        model.floors.iter_mut().for_each(|floor| floor.nodes.retain(|&node| is_joined[node]));
        loads::apply(self, &mut model)?;

        let mut structure = self.grid.assemble(model, &[Axis::X, Axis::Z], extra)?;
        for brace in &mut structure.positions {
            brace.left_out = brace.ends.iter().flatten().any(|&node| !is_joined[self.grid.index(node)]);
        }
        Ok(Structure { p_delta: self.gravity.p_delta, ..structure })
    }

    fn check(&self) -> Result<(), InvalidValue> {
        self.grid.check(self.storeys.len())?;
        self.basement.iter().try_for_each(|&height| InvalidValue::unless_positive(height, "structure.basement"))?;
        InvalidValue::unless(
            (0.0..1.0).contains(&self.leaning_share),
            "structure.leaning_share",
            "must be from 0 up to 1",
        )
    }

    /// Whether `change` applies to any column, or else to any beam. One that does not is a mistake.
    pub fn is_changed_by(&self, change: &MemberChange, columns: bool) -> bool {
        self.places().any(|place| (place.along == UP) == columns && change.applies_to(&place))
    }

    /// The motions that a frame of one plane cannot make: along X, Y and Z, and then about them.
    fn out_of_plane(&self) -> [bool; 6] {
        match [0, 2].map(|coordinate| self.grid.spans[coordinate].is_empty()) {
            [false, true] => [false, false, true, true, true, false],
            [true, false] => [true, false, false, false, true, true],
            _ => [false; 6],
        }
    }

    /// The floor on which the frame stands: 0, or that many below the ground.
    fn foundation(&self) -> i64 {
        -(self.basement.len() as i64)
    }

    /// The index of the node on `floor` under or over `in_plan`. The basement's come after the grid's.
    fn node(&self, in_plan: GridPoint, floor: i64) -> usize {
        let level = if floor < 0 { self.storeys.len() as i64 - floor } else { floor };
        self.grid.index(GridPoint([in_plan.0[0], level as usize, in_plan.0[2]]))
    }

    /// The ground floor and those under it are held by the basement's walls, and only the lowest by the foundation.
    fn add_basement(&self, model: &mut StructuralModel) {
        let (mut held, mut level) = (self.out_of_plane(), 0.0);
        (held[0], held[2], held[3 + UP]) = (true, true, true);
        for (depth, height) in (1..).zip(&self.basement) {
            level -= height;
            for in_plan in self.grid.floor(0) {
                let above = &mut model.nodes[self.node(in_plan, 1 - depth)];
                above.fixed = held;
                let name = format!("{}{}-B{depth}", in_plan.line(Axis::X), in_plan.line(Axis::Z));
                let position = [above.position[0], level, above.position[2]];
                model.nodes.push(model::Node { name, position, mass: [0.0; 3], load: 0.0, fixed: [true; 6] });
            }
        }
    }

    /// Each storey's columns and then its beams, from the lowest.
    fn places(&self) -> impl Iterator<Item = Place> {
        (self.foundation() + 1..=self.storeys.len() as i64).flat_map(move |storey| {
            let has_foot = storey == self.foundation() + 1;
            let columns = self.grid.floor(0).map(move |node| Place { ends: [node; 2], storey, along: UP, has_foot });
            let spans =
                iproduct!(self.grid.floor(0), [0, 2]).filter(|&(node, along)| self.grid.contains(node.next(along)));
            columns.chain(spans.map(move |(node, along)| Place {
                ends: [node, node.next(along)],
                storey,
                along,
                has_foot: false,
            }))
        })
    }

    /// A basement's storeys are built as storey 1 is.
    fn storey(&self, number: i64) -> &FrameStorey {
        &self.storeys[number.max(1) as usize - 1]
    }

    /// There is none if it is left out.
    fn member(&self, place: &Place) -> Option<Member> {
        let (storey, is_column) = (self.storey(place.storey), place.along == UP);
        let hinged = [Hinges::All, if is_column { Hinges::Columns } else { Hinges::Beams }].contains(&self.hinges);
        let mut member = Member {
            ends: [
                self.node(place.ends[0], place.storey - i64::from(is_column)),
                self.node(place.ends[1], place.storey),
            ],
            section: if is_column { storey.column } else { storey.beam },
            depth: AXES[if is_column { 0 } else { UP }],
            steel: self.steel,
            hinged: [hinged, hinged && is_column],
            pinned: [false; 2],
            hardening: self.hardening,
            axial_interaction: self.axial_interaction && is_column,
            is_column,
            load: if is_column { 0.0 } else { storey.beam_load },
            p_delta_load: 0.0,
        };
        let mut omit = false;
        let changes = if is_column { &self.columns } else { &self.beams };
        for change in changes.iter().filter(|change| change.applies_to(place)) {
            change.apply(&mut member, place);
            omit = change.omit.unwrap_or(omit);
        }
        (!omit).then_some(member)
    }
}
