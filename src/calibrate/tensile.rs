//! A tensile test as measured.

use std::path::PathBuf;

use crate::law::Specimen;

/// The rows of a tensile test, in SI. Every column is finite and has the same length.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TensileTest {
    /// Where it came from.
    pub file: PathBuf,
    /// The wire, as far as the file or the user describes it.
    pub specimen: Specimen,
    /// Strictly rising, s. Absent where the file has no clock.
    pub time: Option<Vec<f64>>,
    /// A fraction.
    pub strain: Vec<f64>,
    /// Pa.
    pub stress: Vec<f64>,
    /// K. Absent where neither the file nor the user gives one.
    pub temperature: Option<Vec<f64>>,
    /// What was left out or assumed in reading, for the user.
    pub notes: Vec<String>,
}
