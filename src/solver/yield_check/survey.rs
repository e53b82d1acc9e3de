//! The share of its strength that each hinge uses, worked out for all at once in single precision.
//!
//! Its vectors have four parts, so that a column's axial force lies in the same SIMD lane as both its hinges: the
//! columns' first hinges, their second ones, their axial forces, and the other hinges.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

use crate::law::Lane;
use crate::solver::Plant;
use crate::solver::interaction::loss;
use crate::solver::wide::{MAX_LANES, Wide};

/// The registers that are summed side by side, so that none waits for its last term.
const ABREAST: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([f32; ABREAST * MAX_LANES]);

/// Numbers padded with zeros to whole blocks.
#[derive(Clone, Default)]
struct Singles(Vec<Block>);

impl Singles {
    fn new(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let mut singles = Self(vec![Block::zeroed(); values.len().div_ceil(ABREAST * MAX_LANES)]);
        singles.values_mut().iter_mut().zip(values).for_each(|(single, double)| *single = double as f32);
        singles
    }

    #[inline(always)]
    fn values<T: Pod>(&self) -> &[T] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    fn values_mut(&mut self) -> &mut [f32] {
        cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    fn register<S: Simd>(&self, simd: S, index: usize) -> Wide<S> {
        Wide(simd, self.values()[index])
    }
}

pub(super) struct Survey {
    /// The length of each of the first three parts, with its padding.
    columns: usize,
    /// By place: its column of the plant's `hinge_forces`, and the factor that makes that a share. Padding has none.
    sources: Vec<(usize, f64)>,
    /// By hinge.
    places: Vec<usize>,
    /// By place: one for a hinge that is not active, and otherwise zero.
    watched: Singles,
    /// The constants of each column's interaction curve, and the most that its loss changes with the axial force.
    curves: [Singles; 5],
    steepest: Vec<f32>,
    /// Each row of `hinge_forces` that has been in use.
    rows: Vec<Singles>,
    /// The offsets, unless a hinge has joined or left since they were copied.
    offsets: Singles,
    are_offsets_stale: bool,
    /// The rows that are being added up, with their weights.
    terms: Vec<(usize, f32)>,
    /// By place: the forces, and then the usages.
    shares: Singles,
    /// By place: the share of a hinge's strength that the axial force has taken.
    losses: Singles,
}

impl Survey {
    pub fn new(plant: &Plant) -> Self {
        let columns = plant.columns.len().next_multiple_of(MAX_LANES);
        let (mut sources, mut places) = (vec![(0, 0.0); 3 * columns], vec![None; plant.hinges.len()]);
        for (index, column) in plant.columns.iter().enumerate() {
            (places[column.hinges[1]], places[column.hinges[0]]) = (Some(columns + index), Some(index));
            sources[2 * columns + index] = (column.gauge, 1.0);
        }
        let mut others = sources.len()..;
        let places: Vec<_> = places.into_iter().filter_map(|place| place.or_else(|| others.next())).collect();
        sources.resize(others.start, (0, 0.0));
        let zeros = Singles::new(sources.iter().map(|_| 0.0));
        let mut watched = zeros.clone();
        for (index, (&place, hinge)) in places.iter().zip(&plant.hinges).enumerate() {
            (sources[place], watched.values_mut()[place]) = ((index, hinge.strength.recip()), 1.0);
        }
        let curves = || plant.columns.iter().map(|column| column.interaction.curve());
        Self {
            columns,
            sources,
            places,
            watched,
            curves: std::array::from_fn(|part| Singles::new(curves().map(|curve| curve.constants()[part]))),
            steepest: curves().map(|curve| curve.steepest() as f32).collect(),
            rows: vec![Singles::default(); plant.hinge_forces.count()],
            offsets: zeros.clone(),
            are_offsets_stale: true,
            terms: Vec::with_capacity(plant.hinge_forces.count()),
            shares: zeros.clone(),
            losses: zeros,
        }
    }

    /// Makes a row of `hinge_forces` ready to [`add`](Self::add).
    pub fn prepare_row(&mut self, plant: &Plant, row: usize) {
        if self.rows[row].0.is_empty() {
            let forces = plant.hinge_forces.row(row);
            self.rows[row] = Singles::new(self.sources.iter().map(|&(source, factor)| factor * forces[source]));
        }
    }

    /// Prepares a row, and gives the most that a unit of it takes of any hinge's strength.
    pub fn sensitivity(&mut self, plant: &Plant, row: usize) -> f64 {
        self.prepare_row(plant, row);
        let (shares, columns) = (self.rows[row].values::<f32>(), self.columns);
        let with_axial = self.steepest.iter().enumerate().map(|(index, steepest)| {
            shares[index].abs().max(shares[columns + index].abs()) + steepest * shares[2 * columns + index].abs()
        });
        with_axial.chain(shares[3 * columns..].iter().map(|share| share.abs())).fold(0.0, f32::max).into()
    }

    pub fn set_active(&mut self, hinge: usize, active: bool) {
        self.watched.values_mut()[self.places[hinge]] = f32::from(!active);
        self.are_offsets_stale = true;
    }

    /// Starts a sum from these `offsets`.
    #[inline(always)]
    pub fn start(&mut self, offsets: &[f64]) {
        if std::mem::take(&mut self.are_offsets_stale) {
            for (single, &(source, factor)) in self.offsets.values_mut().iter_mut().zip(&self.sources) {
                *single = (factor * offsets[source]) as f32;
            }
        }
        self.shares.0.copy_from_slice(&self.offsets.0);
        self.terms.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, weight: f64) {
        if weight != 0.0 {
            self.terms.push((row, weight as f32));
        }
    }

    /// Adds to the force of one hinge.
    #[inline(always)]
    pub fn add_force(&mut self, hinge: usize, force: f64) {
        let place = self.places[hinge];
        self.shares.values_mut()[place] += (self.sources[place].1 * force) as f32;
    }

    /// Ends the sum, and gives the largest usage of any hinge that is not active.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S) -> f64 {
        let shares: &mut [S::f32s] = cast_slice_mut(&mut self.shares.0);
        for (block, total) in shares.as_chunks_mut::<ABREAST>().0.iter_mut().enumerate() {
            let mut sums = *total;
            for &(row, weight) in &self.terms {
                let (row, weight) = (&self.rows[row].values().as_chunks::<ABREAST>().0[block], simd.splat_f32s(weight));
                for (sum, &entry) in sums.iter_mut().zip(row) {
                    *sum = simd.mul_add_e_f32s(weight, entry, *sum);
                }
            }
            *total = sums;
        }
        let (losses, columns): (&mut [S::f32s], _) = (cast_slice_mut(&mut self.losses.0), self.columns / S::F32_LANES);
        let mut most = Wide(simd, simd.splat_f32s(0.0));
        for index in 0..columns {
            let mut constants = [most; 5];
            for (constant, curve) in constants.iter_mut().zip(&self.curves) {
                *constant = curve.register(simd, index);
            }
            losses[index] = loss(Wide(simd, shares[2 * columns + index]).abs(), constants).1;
            losses[columns + index] = losses[index];
        }
        for ((share, &loss), &watched) in shares.iter_mut().zip(&*losses).zip(self.watched.values()) {
            let usage = (Wide(simd, *share).abs() + Wide(simd, loss)) * Wide(simd, watched);
            (*share, most) = (usage.1, most.larger(usage));
        }
        simd.reduce_max_f32s(most.1).into()
    }

    /// The hinges that are not active, and were found to use more than this share of their strength.
    #[inline(always)]
    pub fn hinges_past(&self, usage: f64) -> impl Iterator<Item = usize> {
        let is_past = move |share: &f32| *share > usage as f32;
        let lines = self.shares.values::<f32>().as_chunks::<MAX_LANES>().0.iter().zip(self.sources.chunks(MAX_LANES));
        let lines = lines.filter(move |(shares, _)| shares.iter().fold(false, |any, share| any | is_past(share)));
        lines
            .flat_map(|(shares, sources)| shares.iter().zip(sources))
            .filter(move |(share, _)| is_past(share))
            .map(|(_, source)| source.0)
    }

    /// The share of a hinge's strength that the axial force has taken.
    #[inline(always)]
    pub fn loss(&self, hinge: usize) -> f64 {
        self.losses.values::<f32>()[self.places[hinge]].into()
    }
}
