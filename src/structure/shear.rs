//! Shear buildings: rigid floors that slide on one spring a storey.

use super::model::ShearSpring;
use super::vector::UP;
use super::{Axis, Gravity, Grid, GridPoint, Structure};
use crate::InvalidValue;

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
    pub fn structure(&self, extra: &[[GridPoint; 2]]) -> Result<Structure, InvalidValue> {
        self.grid.check(self.floor_masses.len())?;
        self.storeys.iter().try_for_each(|(_, storeys)| self.grid.check(storeys.len()))?;
        let axes: Vec<_> = self.storeys.iter().map(|&(axis, _)| axis).collect();
        let fixed = std::array::from_fn(|motion| axes.iter().all(|axis| axis.coordinate() != motion));
        let mut model = self.grid.model(fixed, true);
        for (floor, &mass) in model.floors.iter().zip(&self.floor_masses) {
            model.nodes[floor.nodes[0]].mass = [mass; 3];
        }
        model.springs = self.storeys.iter().flat_map(|(axis, storeys)| self.springs(*axis, storeys)).collect();
        Ok(Structure { p_delta: self.gravity.p_delta, ..self.grid.assemble(model, &axes, extra)? })
    }

    /// Each storey's own spring, and beside it one of negative stiffness for P-Delta.
    fn springs(&self, axis: Axis, storeys: &[ShearStorey]) -> Vec<ShearSpring> {
        let (mut springs, mut weight) = (Vec::new(), 0.0);
        let storeys = storeys.iter().zip(&self.floor_masses).zip(&self.grid.spans[UP]).enumerate();
        for (index, ((&ShearStorey { stiffness, yield_shear }, &mass), height)) in storeys.rev() {
            let ends = [index, index + 1].map(|floor| self.grid.index(GridPoint([0, floor, 0])));
            let spring = ShearSpring { ends, axis, stiffness, strength: yield_shear, hardening: self.hardening };
            weight += self.gravity.weight(mass, index, 1.0);
            springs.push(spring);
            if self.gravity.p_delta {
                springs.push(ShearSpring { stiffness: -weight / height, strength: None, ..spring });
            }
        }
        springs
    }
}
