//! A tensile test as measured.

use std::ops::Range;
use std::path::PathBuf;

use itertools::Itertools;

use super::figures::StressStrain;
use super::signal;
use crate::InputError;
use crate::law::Specimen;
use crate::series::{bounds, highest, range};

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

impl TensileTest {
    /// Its notes, each headed by its file.
    pub fn file_notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().map(|note| format!("{}: {note}", self.file.display()))
    }

    /// Drops the rows from where a wire breaks, and says whether one did.
    pub(super) fn end_at_break(&mut self) -> bool {
        let [strain, stress] = [&self.strain, &self.stress].map(|column| column.iter().map(|v| -v).collect_vec());
        let opposed = signal::is_two_sided(self.curve()).then_some(StressStrain { strain: &strain, stress: &stress });
        let last = [Some(self.curve()), opposed].into_iter().flatten().filter_map(signal::last_row_intact).min();
        let Some(last) = last.filter(|&last| last > 0) else { return false };
        self.strain.truncate(last + 1);
        self.stress.truncate(last + 1);
        true
    }

    pub(super) fn times(&self, rows: &Range<usize>) -> Option<&[f64]> {
        self.time.as_ref().map(|time| &time[rows.clone()])
    }

    pub(super) fn curve(&self) -> StressStrain<'_> {
        StressStrain { strain: &self.strain, stress: &self.stress }
    }

    pub(super) fn has_compression(&self) -> bool {
        bounds(self.stress.iter().copied()).is_some_and(|[low, high]| low < -signal::OTHER_SIDE * high)
    }

    pub(super) fn not_superelastic(&self, cause: &str) -> InputError {
        InputError::new(&self.file, format!("this is not a superelastic loop: {cause}"))
            .help("calibration needs a wire that is loaded onto its plateau, then unloaded, and springs back")
    }

    pub(super) fn check_columns(&self) -> Result<(), InputError> {
        let columns = [Some(&self.strain), Some(&self.stress), self.time.as_ref(), self.temperature.as_ref()];
        let sound =
            |column: &Vec<f64>| column.len() == self.strain.len() && column.iter().all(|value| value.abs() < 1e30);
        if !columns.into_iter().flatten().all(sound) {
            Err(InputError::new(&self.file, "the test's columns must be finite and of one length"))
        } else if self.strain.len() < 5 {
            Err(self.not_superelastic("it has fewer than five rows"))
        } else if range(&self.strain) < 1e-5 {
            Err(self.not_superelastic("the strain does not change"))
        } else if highest(&self.stress) < 1e5 {
            Err(self.not_superelastic("the stress never reaches 0.1 MPa in tension"))
        } else {
            Ok(())
        }
    }
}
