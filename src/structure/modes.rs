//! Natural modes.

use std::f64::consts::TAU;

use faer::{ColRef, Mat};
use serde::Serialize;

use super::ritz::{Basis, Eigen, noise};
use super::sparse::{columns, times};
use super::{Axis, Damping, Factor, Structure, StructureError, Sway};

/// Modes are converged once a larger basis changes no ω² by more than this share.
const TOLERANCE: f64 = 1e-9;

/// The shaking excites a mode if the floors' sway along it holds this share of the mode's kinetic energy. It is under
/// a half so that, where sway and twist are evenly coupled, both modes count rather than neither.
const SWAY_SHARE: f64 = 1.0 / 3.0;

/// Modes whose ω² differ by less than this share are repeated, as in a square plan, and their shapes mix at random.
const REPEATED: f64 = 1e-6;

/// A natural mode.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mode {
    /// The period.
    pub period_s: f64,
    /// Its damping, as a share of critical.
    pub damping_ratio: f64,
    /// Its number among the modes that the shaking excites, if it is one.
    pub excited: Option<usize>,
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

/// The lowest `count` modes of a bare structure that is shaken along `axes`, or all that it has.
pub fn natural_modes(
    structure: &Structure,
    damping: Damping,
    axes: &[Axis],
    count: usize,
) -> Result<Vec<Mode>, StructureError> {
    let factor = Factor::new(structure)?;
    let shaken: Vec<_> = axes.iter().filter_map(|&axis| structure.sway(axis)).collect();
    let damping = damping.coefficients(factor.massive.len(), |wanted| excited_values(&factor, &shaken, wanted))?;
    let modes = lowest_modes(&factor, count)?;
    let excited = modes.excited(&factor, &shaken);
    let mode = |(index, (&value, shape)): (usize, (&f64, ColRef<'_, f64>))| Mode {
        period_s: TAU / value.sqrt(),
        damping_ratio: damping.of_mode(value) / (2.0 * value.sqrt()),
        excited: excited.binary_search(&index).ok().map(|place| place + 1),
        sways: structure.sways.iter().map(|sway| modal_sway(&factor, sway, shape)).collect(),
    };
    Ok(modes.values.iter().zip(modes.shapes.col_iter()).enumerate().take(count).map(mode).collect())
}

impl Structure {
    /// The longest period that shaking along `axis` excites.
    pub fn first_period(&self, axis: Axis) -> Result<f64, StructureError> {
        let values = excited_values(&Factor::new(self)?, self.sway(axis).as_slice(), 1)?;
        values.first().map(|value| TAU / value.sqrt()).ok_or(StructureError::NoSuchMode { wanted: 1, found: 0 })
    }
}

/// The ω² of the first `wanted` modes that shaking along `sways` excites, or of all that there are.
pub(super) fn excited_values(factor: &Factor, sways: &[&Sway], wanted: usize) -> Result<Vec<f64>, StructureError> {
    // Each sway mode of a building comes with one across it and one of twist.
    let mut count = 3 * wanted.min(factor.massive.len());
    let floors: usize = sways.iter().map(|sway| sway.floors.len()).sum();
    loop {
        let modes = lowest_modes(factor, count)?;
        let excited = modes.excited(factor, sways).into_iter().take_while(|&mode| mode < count);
        let values: Vec<_> = excited.map(|mode| modes.values[mode]).collect();
        if values.len() >= wanted.min(floors) || count >= modes.values.len() {
            return Ok(values);
        }
        count *= 2;
    }
}

impl Eigen {
    /// The share of each mode's kinetic energy that is in the floors' sway along `sways`.
    pub(super) fn sway_shares(&self, factor: &Factor, sways: &[&Sway]) -> Vec<f64> {
        let floors: Vec<_> =
            sways.iter().flat_map(|sway| factor.floor_masses(sway).into_iter().zip(&sway.floors)).collect();
        let share = |shape| floors.iter().map(|(mass, floor)| mass * floor.measure(shape).powi(2)).sum();
        self.shapes.col_iter().map(share).collect()
    }

    /// The indices of the modes that shaking along `sways` excites. Repeated modes count once.
    pub(super) fn excited(&self, factor: &Factor, sways: &[&Sway]) -> Vec<usize> {
        let shares = self.sway_shares(factor, sways);
        let share = |mode: usize| shares[mode];
        let modes: Vec<_> = (0..self.values.len()).collect();
        let groups = modes.chunk_by(|&a, &b| self.values[b] - self.values[a] < REPEATED * self.values[a]);
        let swaying = groups.filter(|group| group.iter().map(|&mode| share(mode)).sum::<f64>() > SWAY_SHARE);
        swaying.filter_map(|group| group.iter().copied().max_by(|&a, &b| share(a).total_cmp(&share(b)))).collect()
    }
}

fn modal_sway(factor: &Factor, sway: &Sway, shape: ColRef<'_, f64>) -> ModalSway {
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
        times(&self.mass, &columns(self.size(), std::slice::from_ref(&sway.influence)))
    }

    /// The whole mass, shared among the floors in proportion to that of the nodes where each is read.
    fn floor_masses(&self, sway: &Sway) -> Vec<f64> {
        let inertia = self.inertia(sway);
        let read: Vec<f64> =
            sway.floors.iter().map(|floor| floor.0.iter().map(|&(dof, _)| inertia[(dof, 0)]).sum()).collect();
        let scale = sway.influence.measure(inertia.col(0)) / read.iter().sum::<f64>();
        read.into_iter().map(|mass| scale * mass).collect()
    }
}

/// Modes of which at least the first `count` are converged.
fn lowest_modes(factor: &Factor, count: usize) -> Result<Eigen, StructureError> {
    let mut noise = noise();
    // A wide block finds each of the modes that a symmetric plan repeats.
    let block = (count / 2).clamp(8, 32);
    let mut basis = Basis::new(factor, || times(&factor.mass, &Mat::from_fn(factor.size(), block, |_, _| noise())))?;
    let mut before: Vec<f64> = Vec::new();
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
