//! The largest inputs that are read. Each keeps a reader well under 2 GB of memory.

use std::path::Path;

use crate::InputError;

/// The most that a file may hold of something.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    /// How many.
    pub max: usize,
    of: &'static str,
}

/// A record, test, history or matrix on disk.
pub const DATA_BYTES: Limit = Limit { max: 200_000_000, of: "bytes in a data file" };
/// A workbook once unpacked.
pub const WORKBOOK_BYTES: Limit = Limit { max: 500_000_000, of: "unpacked bytes in a workbook" };
/// A study or a model on disk.
pub const DOCUMENT_BYTES: Limit = Limit { max: 1_000_000, of: "bytes in a study or a model" };
/// A line of text.
pub const LINE_BYTES: Limit = Limit { max: 1_000_000, of: "bytes in a line" };
/// The lines of a text file, the rows of a workbook, or the samples of a record.
pub const ROWS: Limit = Limit { max: 5_000_000, of: "rows or samples" };
/// The columns of a table.
pub const COLUMNS: Limit = Limit { max: 1_000, of: "columns" };
/// The cells of a text file or a workbook.
pub const CELLS: Limit = Limit { max: 30_000_000, of: "cells" };
/// The rows of a square matrix.
pub const MATRIX_SIZE: Limit = Limit { max: 1_000_000, of: "rows in a matrix" };
/// The entries of a matrix.
pub const MATRIX_ENTRIES: Limit = Limit { max: 10_000_000, of: "entries in a matrix" };

impl Limit {
    /// Refuses `file` if `count` is past the limit.
    #[inline]
    pub fn check(self, count: usize, file: &Path) -> Result<(), InputError> {
        if count > self.max { Err(self.exceeded(file)) } else { Ok(()) }
    }

    #[cold]
    fn exceeded(self, file: &Path) -> InputError {
        let max =
            if self.max >= 1_000_000 { format!("{} million", self.max / 1_000_000) } else { self.max.to_string() };
        InputError::new(file, format!("past the limit of {max} {}", self.of))
    }
}
