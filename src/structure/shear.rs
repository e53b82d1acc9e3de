//! Shear buildings: rigid floors that slide on one spring a storey.

use super::brace::braces;
use super::grid::UP;
use super::{Axis, Entries, Gravity, Grid, Hinge, Node, Pattern, Structure, Sway};

/// A storey's resistance along one axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShearStorey {
    /// N/m.
    pub stiffness: f64,
    /// The shear at which it yields, if it can.
    pub yield_shear: Option<f64>,
}

/// A shear building, in SI. Its floors do not twist, and its grid serves only to place wires.
#[derive(Debug, Clone, PartialEq)]
pub struct ShearBuilding {
    /// Bays and storeys.
    pub grid: Grid,
    /// One for each storey, from the lowest.
    pub floor_masses: Vec<f64>,
    /// The storeys along X, and along Z if it is to sway that way.
    pub storeys: Vec<(Axis, Vec<ShearStorey>)>,
    /// The stiffness after yield, as a share of that before.
    pub hardening: f64,
    /// Its weight.
    pub gravity: Gravity,
}

impl ShearBuilding {
    /// Assembles the building, with wire positions on every diagonal and then between the `extra` pairs of nodes.
    pub fn structure(&self, extra: &[[Node; 2]]) -> Structure {
        let axes: Vec<_> = self.storeys.iter().map(|&(axis, _)| axis).collect();
        let heights = self.grid.spans[UP].clone();
        let sway = |floor: usize, coordinate: usize| match axes.iter().position(|a| a.coordinate() == coordinate) {
            Some(block) if floor > 0 => Pattern::unit(block * heights.len() + floor - 1),
            _ => Pattern::default(),
        };
        let zeros = Entries::zeros(axes.len() * heights.len());
        let mut structure = Structure { stiffness: zeros.clone(), mass: zeros, ..Structure::default() };
        for (axis, storeys) in &self.storeys {
            let floors: Vec<_> = (0..=heights.len()).map(|floor| sway(floor, axis.coordinate())).collect();
            self.add_storeys(storeys, &floors, &mut structure);
            let influence = Pattern::sum(floors.iter().map(|floor| (1.0, floor)));
            structure.sways.push(Sway { axis: *axis, influence, floors: floors[1..].to_vec() });
        }
        let braces = braces(&self.grid, &axes, extra, |node, coordinate| sway(node.floor(), coordinate));
        Structure { heights, braces, grid: Some(self.grid.clone()), ..structure }
    }

    /// `floors` starts with the ground.
    fn add_storeys(&self, storeys: &[ShearStorey], floors: &[Pattern], structure: &mut Structure) {
        let mut weight = 0.0;
        let storeys = storeys.iter().zip(&self.floor_masses).zip(&self.grid.spans[UP]).enumerate();
        for (index, ((&ShearStorey { stiffness, yield_shear }, &mass), height)) in storeys.rev() {
            let drift = floors[index + 1].minus(&floors[index]);
            weight += if self.gravity.p_delta { self.gravity.weight(mass, index, 1.0) } else { 0.0 };
            structure.mass.add(mass, &floors[index + 1]);
            structure.stiffness.add(stiffness - weight / height, &drift);
            structure.hinges.extend(yield_shear.map(|strength| Hinge {
                elastic_force: Pattern::sum([(stiffness, &drift)]),
                stiffness,
                strength,
                hardening: stiffness * self.hardening / (1.0 - self.hardening),
                carry_over: None,
            }));
        }
    }
}
