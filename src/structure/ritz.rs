//! Rayleigh-Ritz bases: complete for a small structure, and grown by block Krylov steps for a large one.

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, MatRef, Par, Side};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::sparse::{columns, measure, times};
use super::{Factor, Pattern, StructureError};

/// With no more masses than this, keeping every mode costs less than checking a truncation.
const FEW_MASSES: usize = 200;

/// The most numbers in a basis: 280 MB.
const MAX_ENTRIES: usize = 35_000_000;

/// A vector with less than this share of its energy outside the basis adds only rounding error to it.
const DEPENDENT: f64 = 1e-18;

/// A mode whose 1/ω² is a smaller share of the first's is lost in rounding, and has no mass to speak of.
const MASSLESS: f64 = 1e-12;

/// A 1/ω² further below zero than this share of the first's is more than rounding, and shows a negative mass.
const NEGATIVE_MASS: f64 = 1e3 * MASSLESS;

/// Modes of unit mass, from the lowest.
pub(super) struct Eigen {
    /// ω².
    pub values: Vec<f64>,
    /// One in each column.
    pub shapes: Mat<f64>,
}

/// Displacement shapes that are orthonormal in strain energy.
pub(super) struct Basis<'a> {
    factor: &'a Factor,
    vectors: Mat<f64>,
    /// The loads whose static shapes come next. It has no columns once there is nothing more to find.
    loads: Mat<f64>,
    blocks: usize,
}

impl<'a> Basis<'a> {
    /// A basis that holds the static shape under each column of `loads`, and two blocks in all.
    pub fn new(factor: &'a Factor, loads: impl FnOnce() -> Mat<f64>) -> Result<Self, StructureError> {
        let none = Mat::zeros(factor.size(), 0);
        let mut basis = Self { factor, vectors: none.clone(), loads: none, blocks: 0 };
        if factor.massive.len() <= FEW_MASSES {
            basis.complete()?;
        } else {
            basis.loads = loads();
            basis.add_blocks(2)?;
        }
        Ok(basis)
    }

    /// Whether it holds every mode that the loads can move.
    pub fn is_complete(&self) -> bool {
        self.loads.ncols() == 0
    }

    /// Makes the basis at least half as large again, unless it is complete.
    pub fn grow(&mut self) -> Result<(), StructureError> {
        self.add_blocks(self.blocks.div_ceil(2))
    }

    /// The best modes that the basis can express.
    pub fn modes(&self) -> Result<Eigen, StructureError> {
        let mass = self.vectors.transpose() * times(&self.factor.mass, &self.vectors);
        let eigen = mass.self_adjoint_eigen(Side::Lower).map_err(|_| StructureError::Mass)?;
        let flexibilities: Vec<f64> = eigen.S().column_vector().iter().rev().copied().collect();
        let first = flexibilities.first().copied().unwrap_or(0.0);
        if first <= 0.0 || flexibilities.iter().any(|&value| value < -NEGATIVE_MASS * first) {
            return Err(StructureError::Mass);
        }
        let values: Vec<_> = flexibilities.iter().take_while(|&&v| v > MASSLESS * first).map(|v| v.recip()).collect();
        let lowest_first = eigen.U().reverse_cols();
        let mix = Mat::from_fn(mass.nrows(), values.len(), |i, mode| lowest_first[(i, mode)] * values[mode].sqrt());
        Ok(Eigen { values, shapes: &self.vectors * mix })
    }

    /// The static shapes under a load on each mass span every mode.
    fn complete(&mut self) -> Result<(), StructureError> {
        let units: Vec<_> = self.factor.massive.iter().map(|&dof| Pattern::unit(dof)).collect();
        self.vectors = self.factor.solve(&columns(self.factor.size(), &units));
        let energy = measure(&units, &self.vectors).llt(Side::Lower).map_err(|_| StructureError::Unstable)?;
        solve_lower_triangular_in_place(energy.L(), self.vectors.as_mut().transpose_mut(), Par::Seq);
        self.loads = Mat::zeros(self.factor.size(), 0);
        Ok(())
    }

    fn add_blocks(&mut self, blocks: usize) -> Result<(), StructureError> {
        let wanted = self.vectors.ncols() + blocks * self.loads.ncols();
        StructureError::limit("numbers in its mode shapes", wanted * self.factor.size(), MAX_ENTRIES)?;
        if wanted >= self.factor.massive.len() {
            return self.complete();
        }
        for _ in 0..blocks {
            let shapes = self.factor.solve(&self.loads);
            // The second pass removes what rounding leaves of the first.
            let rough = self.orthonormalise(shapes, &self.loads);
            let forces = times(&self.factor.stiffness, &rough);
            let block = self.orthonormalise(rough, &forces);
            let known = self.vectors.ncols();
            self.vectors.resize_with(block.nrows(), known + block.ncols(), |row, column| block[(row, column - known)]);
            self.loads = times(&self.factor.mass, &block);
        }
        self.blocks += blocks;
        Ok(())
    }

    /// What is new in `block`, orthonormal in itself and to the basis. `forces` hold its shapes.
    fn orthonormalise(&self, mut block: Mat<f64>, forces: &Mat<f64>) -> Mat<f64> {
        let energy = |shapes: &Mat<f64>, forces: &Mat<f64>, j: usize| shapes.col(j).transpose() * forces.col(j);
        let before: Vec<_> = (0..block.ncols()).map(|j| energy(&block, forces, j)).collect();
        block -= &self.vectors * (self.vectors.transpose() * forces);
        let mut forces = times(&self.factor.stiffness, &block);
        let mut kept = 0;
        for (j, before) in before.into_iter().enumerate() {
            let overlap = forces.subcols(0, kept).transpose() * block.col(j);
            let rest = |of: MatRef<'_, f64>| of.col(j) - of.subcols(0, kept) * &overlap;
            let (shape, force) = (rest(block.as_ref()), rest(forces.as_ref()));
            let after = shape.transpose() * &force;
            if after > DEPENDENT * before {
                block.col_mut(kept).copy_from(shape / after.sqrt());
                forces.col_mut(kept).copy_from(force / after.sqrt());
                kept += 1;
            }
        }
        block.truncate(self.factor.size(), kept);
        block
    }
}

/// The same numbers between -1 and 1 at every call.
pub(super) fn noise() -> impl FnMut() -> f64 {
    let mut generator = ChaCha8Rng::seed_from_u64(0);
    move || generator.random_range(-1.0..1.0)
}
