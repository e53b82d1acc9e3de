//! Fitting laws to tensile tests, and scoring them.

mod tensile;

pub use tensile::TensileTest;
