//! Natural modes.

use std::f64::consts::TAU;

use faer::{ColRef, Mat};
use serde::Serialize;

use super::ritz::{Basis, Eigen, noise};
use super::sparse::columns;
use super::{Axis, Factor, Structure, StructureError, Sway};

/// Modes are converged once a larger basis changes no ω² by more than this share.
const TOLERANCE: f64 = 1e-9;

/// A natural mode.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mode {
    /// The period.
    pub period_s: f64,
    /// Its part in the sway along each axis.
    pub sways: Vec<ModalSway>,
}

/// A mode, as seen along one axis.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ModalSway {
    /// The axis.
    pub axis: Axis,
    /// The effective modal mass, as a share of the whole.
    pub mass_participation: f64,
    /// Each floor's sway times the participation factor. Over all modes these sum to one.
    pub shape: Vec<f64>,
}

/// The lowest `count` modes of a bare structure, or all that it has.
pub fn natural_modes(structure: &Structure, count: usize) -> Result<Vec<Mode>, StructureError> {
    let factor = Factor::new(structure)?;
    let Eigen { values, shapes } = lowest(&factor, count)?;
    let mode = |(value, shape): (&f64, ColRef<'_, f64>)| Mode {
        period_s: TAU / value.sqrt(),
        sways: structure.sways.iter().map(|sway| view(&factor, sway, shape)).collect(),
    };
    Ok(values.iter().zip(shapes.col_iter()).take(count).map(mode).collect())
}

fn view(factor: &Factor, sway: &Sway, shape: ColRef<'_, f64>) -> ModalSway {
    let inertia = factor.inertia(sway);
    let participation = inertia.col(0).transpose() * shape;
    ModalSway {
        axis: sway.axis,
        mass_participation: participation * participation / sway.influence.measure(inertia.col(0)),
        shape: sway.floors.iter().map(|floor| participation * floor.measure(shape)).collect(),
    }
}

impl Factor {
    /// The inertia forces of a unit acceleration of the whole, as a column.
    pub(super) fn inertia(&self, sway: &Sway) -> Mat<f64> {
        &self.mass * columns(self.size(), std::slice::from_ref(&sway.influence))
    }
}

/// Modes of which at least the first `count` are converged.
pub(super) fn lowest(factor: &Factor, count: usize) -> Result<Eigen, StructureError> {
    let mut noise = noise();
    // A wide block finds each of the modes that a symmetric plan repeats.
    let block = (count / 2).clamp(8, 32);
    let mut basis = Basis::new(factor, || &factor.mass * Mat::from_fn(factor.size(), block, |_, _| noise()))?;
    let mut before = Vec::new();
    loop {
        let modes = basis.modes()?;
        let settled = modes.values.iter().zip(&before).take_while(|&(new, old)| old - new <= TOLERANCE * new).count();
        if basis.is_complete() || settled >= count {
            return Ok(modes);
        }
        before = modes.values;
        basis.grow()?;
    }
}
