//! What is measured on the modes.

use pulp::Simd;

use super::{Plant, Rows, Vector};
use crate::law::{Lane, Register};

/// The plant's shapes, laid out with a row for each mode.
pub(super) struct Gauges {
    /// A column for each storey.
    pub drifts: Rows,
    /// A column for each floor's absolute acceleration, then for each axis's base shear, then for each floor's
    /// acceleration less that of the floor below.
    accelerations: Rows,
    /// The same columns, with a row for the ground's acceleration along each axis.
    of_ground: Rows,
}

impl Gauges {
    pub fn new(plant: &Plant) -> Self {
        let (modes, floors, axes, drifts) =
            (plant.stiffness.len(), plant.floors.count(), plant.axes.len(), plant.drifts());
        let of_mode = |mode: usize, column: usize| match column.checked_sub(floors) {
            None => plant.floors.row(column)[mode],
            Some(axis) if axis < axes => plant.participation.row(axis)[mode],
            Some(past) => drifts.row(past - axes)[mode],
        };
        let of_ground = |axis: usize, column: usize| match column.checked_sub(floors) {
            None => f64::from(column / plant.heights.len() == axis),
            Some(own) => f64::from(own == axis) * plant.masses[axis],
        };
        Self {
            drifts: Rows::from_fn(modes, floors, |mode, storey| drifts.row(storey)[mode]),
            accelerations: Rows::from_fn(modes, 2 * floors + axes, of_mode),
            of_ground: Rows::from_fn(axes, 2 * floors + axes, of_ground),
        }
    }

    /// The columns of `accelerations`, from those of the `modes` and of the `ground`.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, modes: &[f64], ground: &[f64], values: &mut Vector) {
        values.set_product(simd, &self.accelerations, modes);
        for (acceleration, row) in self.of_ground.weighted::<S>(ground) {
            values.add(simd, acceleration, row);
        }
    }
}

/// What [`Stepper::read`](super::Stepper::read) measures. Each list has an entry for each axis, or for each floor of each axis.
#[derive(Debug, Clone, Default)]
pub struct Readings {
    /// The floors' absolute acceleration.
    pub accelerations: Vec<f64>,
    /// The force on the base, which is that of the whole mass's inertia.
    pub base_shears: Vec<f64>,
    pub(super) values: Vector,
}

impl Readings {
    /// Room for the readings of `plant`.
    pub fn new(plant: &Plant) -> Self {
        let (floors, axes) = (plant.floors.count(), plant.axes.len());
        Self {
            accelerations: vec![0.0; floors],
            base_shears: vec![0.0; axes],
            values: Vector::zeros(2 * floors + axes),
        }
    }

    pub(super) fn unpack(&mut self) {
        let (floors, axes) = (self.accelerations.len(), self.base_shears.len());
        self.accelerations.copy_from_slice(&self.values[..floors]);
        self.base_shears.copy_from_slice(&self.values[floors..][..axes]);
    }
}

/// The largest magnitudes that [`Stepper::watch`](super::Stepper::watch) has seen.
#[derive(Debug, Clone)]
pub struct PeakWatch {
    /// Whether the accelerations are watched as well as the drifts.
    pub(super) with_accelerations: bool,
    pub(super) drifts: Vector,
    pub(super) accelerations: Vector,
    /// The accelerations now.
    pub(super) readings: Readings,
    /// One over the drift at which each storey collapses.
    inverse_limits: Vector,
}

impl PeakWatch {
    /// For a `plant` that collapses at this drift ratio.
    pub fn new(plant: &Plant, collapse_drift_ratio: f64, with_accelerations: bool) -> Self {
        let (heights, readings) = (plant.heights.iter().cycle().take(plant.floors.count()), Readings::new(plant));
        Self {
            with_accelerations,
            drifts: Vector::zeros(plant.floors.count()),
            accelerations: readings.values.clone(),
            readings,
            inverse_limits: heights.map(|height| (collapse_drift_ratio * height).recip()).collect(),
        }
    }

    /// By storey of each axis.
    pub fn drifts(&self) -> &[f64] {
        &self.drifts[..self.readings.accelerations.len()]
    }

    /// The floors' absolute accelerations, the base shears, and each floor's acceleration less that of the floor below.
    pub fn accelerations(&self) -> [&[f64]; 3] {
        let (floors, rest) = self.accelerations.split_at(self.readings.accelerations.len());
        let (shears, rest) = rest.split_at(self.readings.base_shears.len());
        [floors, shears, &rest[..floors.len()]]
    }

    /// Whether a storey with one of these `drifts` has collapsed.
    #[inline(always)]
    pub(super) fn is_collapse<S: Simd>(&self, simd: S, drifts: &Vector) -> bool {
        let mut most = Register::splat(simd, 0.0);
        for (&drift, &inverse) in drifts.lanes::<S>().iter().zip(self.inverse_limits.lanes::<S>()) {
            most = most.larger(most.with(drift).abs() * most.with(inverse));
        }
        simd.reduce_max_f64s(most.1) > 1.0
    }
}

/// Raises each of `peaks` to the magnitude of its value.
#[inline(always)]
pub(super) fn raise<S: Simd>(simd: S, peaks: &mut Vector, values: &Vector) {
    for (peak, &value) in peaks.lanes_mut::<S>().iter_mut().zip(values.lanes::<S>()) {
        *peak = Register(simd, value).abs().larger(Register(simd, *peak)).1;
    }
}
