//! The sparse Cholesky factor of a structure's stiffness.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::perm::PermRef;
use faer::sparse::SparseColMat;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLltRef;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::{Mat, Par, Side};

use super::panels::{Inverse, Operator};
use super::{Structure, StructureError};

/// The most numbers in a factor: 800 MB.
const MAX_ENTRIES: usize = 100_000_000;

/// With no more degrees of freedom than this, finding a good order takes longer than it saves.
const MAX_UNORDERED: usize = 150;

/// A stiffness this small beside that of the diagonal is rounding error.
const ROUNDING: f64 = 1e-14;

/// A structure's matrices, ready to multiply and to solve with.
#[derive(Debug)]
pub struct Factor {
    pub(super) stiffness: SparseColMat<usize, f64>,
    pub(super) mass: SparseColMat<usize, f64>,
    /// The degrees of freedom that have mass.
    pub(super) massive: Vec<usize>,
    symbolic: SymbolicCholesky<usize>,
    values: Vec<f64>,
}

impl Factor {
    /// Factors the stiffness, and so finds out a mechanism.
    pub fn new(structure: &Structure) -> Result<Self, StructureError> {
        let stiffness = structure.stiffness.compress(StructureError::Unstable)?;
        let mass = structure.mass.compress(StructureError::Mass)?;
        let masses = structure.mass.diagonal();
        let massive: Vec<_> = (0..masses.len()).filter(|&dof| masses[dof] > 0.0).collect();
        if massive.is_empty() || masses.iter().any(|&mass| mass < 0.0) {
            return Err(StructureError::Mass);
        }
        let symbolic = analyse(&stiffness)?;
        StructureError::limit("numbers in the factor of its stiffness", symbolic.len_val(), MAX_ENTRIES)?;

        let mut values = vec![0.0; symbolic.len_val()];
        let mut scratch = MemBuffer::new(symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()));
        let (matrix, stack) = (stiffness.as_ref(), MemStack::new(&mut scratch));
        symbolic
            .factorize_numeric_llt(
                &mut values,
                matrix,
                Side::Lower,
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .map_err(|_| StructureError::Unstable)?;
        let factor = Self { stiffness, mass, massive, symbolic, values };
        if factor.is_stiff(&structure.stiffness.diagonal()) { Ok(factor) } else { Err(StructureError::Unstable) }
    }

    pub(super) fn size(&self) -> usize {
        self.stiffness.nrows()
    }

    /// The displacements under each column of `loads`.
    pub(super) fn solve(&self, loads: &Mat<f64>) -> Mat<f64> {
        let (SymbolicCholeskyRaw::Supernodal(symbolic), Some(order)) = (self.symbolic.raw(), self.symbolic.perm())
        else {
            unreachable!("`analyse` orders the unknowns, and asks for supernodes")
        };
        Inverse { factor: SupernodalLltRef::new(symbolic, &self.values), order: order.arrays().0 }.of(loads)
    }

    /// Rounding can let a mechanism through the factorisation. Under any uneven load it then swamps the answer.
    fn is_stiff(&self, diagonal: &[f64]) -> bool {
        let load = Mat::from_fn(self.size(), 1, |dof, _| diagonal[dof].sqrt() * (1.0 + dof as f64).sqrt().sin());
        let shape = self.solve(&load);
        let scale: f64 = diagonal.iter().zip(shape.col_as_slice(0)).map(|(k, x)| k * x * x).sum();
        load.col(0).transpose() * shape.col(0) > ROUNDING * scale
    }
}

/// Orders the unknowns, and finds where the factor has entries.
fn analyse(stiffness: &SparseColMat<usize, f64>) -> Result<SymbolicCholesky<usize>, StructureError> {
    let as_numbered: Vec<_> = (0..stiffness.nrows()).collect();
    let ordering = match as_numbered.len() {
        // `SymmetricOrdering::Identity` fails on a matrix that holds both triangles.
        size @ ..=MAX_UNORDERED => SymmetricOrdering::Custom(PermRef::new_checked(&as_numbered, &as_numbered, size)),
        _ => SymmetricOrdering::Amd,
    };
    // Dense blocks pay at any size, since every solve is for many loads at once.
    let blocks = CholeskySymbolicParams {
        supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
        ..CholeskySymbolicParams::default()
    };
    factorize_symbolic_cholesky(stiffness.symbolic(), Side::Lower, ordering, blocks)
        .map_err(|_| StructureError::Unstable)
}
