//! What is measured on the modes.

use super::rows::Panels;
use super::{Plant, Rows, Vector};

/// The plant's rows, packed to be multiplied by the modes.
pub(super) struct Gauges {
    /// The braces' slots.
    pub braces: Panels,
    /// The floors, then the participation factors.
    pub floors: Panels,
    /// The storeys, then the participation factors.
    pub drifts: Panels,
}

impl Gauges {
    pub fn new(plant: &Plant, brace_ports: &[usize]) -> Self {
        let braces =
            Rows::from_fn(brace_ports.len(), plant.stiffness.len(), |i, mode| plant.ports.row(brace_ports[i])[mode]);
        let with_axes = |rows: &Rows| Panels::new(&[rows, &plant.participation]);
        Self { braces: Panels::new(&[&braces]), floors: with_axes(&plant.floors), drifts: with_axes(&plant.drifts()) }
    }
}

/// What [`Stepper::read`](super::Stepper::read) measures. Each list has an entry for each axis, or for each floor of each axis.
#[derive(Debug, Clone, Default)]
pub struct Readings {
    /// The floors' absolute acceleration.
    pub accelerations: Vec<f64>,
    /// The force on the base, which is that of the whole mass's inertia.
    pub base_shears: Vec<f64>,
    /// The same, relative to the ground.
    pub(super) relative: Vector,
}

impl Readings {
    /// Room for the readings of `plant`.
    pub fn new(plant: &Plant) -> Self {
        let (floors, axes) = (plant.floors.count(), plant.axes.len());
        Self { accelerations: vec![0.0; floors], base_shears: vec![0.0; axes], relative: Vector::zeros(floors + axes) }
    }

    #[inline(always)]
    pub(super) fn make_absolute(&mut self, plant: &Plant, ground: [f64; 2]) {
        let (storeys, floors) = (plant.heights.len(), plant.floors.count());
        for (axis, (mass, ground)) in plant.masses.iter().zip(ground).enumerate() {
            self.base_shears[axis] = self.relative[floors + axis] + mass * ground;
            for floor in axis * storeys..(axis + 1) * storeys {
                self.accelerations[floor] = self.relative[floor] + ground;
            }
        }
    }
}
