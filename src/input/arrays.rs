//! A caller's own arrays as files in memory, so that they are checked by the same readers, and can be saved.

use std::fmt::Write;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::Source;
use crate::InputError;

impl Source {
    /// Content under the relative path `sma-data/HASH/name`, which other content does not have.
    pub fn unique(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let (bytes, name) = (bytes.into(), name.replace(['/', '\\'], "_"));
        let hash = Sha256::digest(&bytes);
        Self::new(format!("sma-data/{:02x}/{name}", hash[..6].iter().format("")), bytes)
    }

    /// A CSV file of `columns` with their headings, under a `title` that may be empty. `NaN` is an empty cell.
    pub fn table(name: &str, title: &str, columns: &[(&str, &[f64])]) -> Result<Self, InputError> {
        let Ok(rows) = columns.iter().map(|(_, values)| values.len()).all_equal_value() else {
            let lengths = columns.iter().map(|(heading, values)| format!("`{heading}` has {}", values.len()));
            return Err(InputError::new(name, format!("the columns must be of one length: {}", lengths.format(", "))));
        };
        let headings = columns.iter().map(|(heading, _)| heading).join(",");
        let mut text = [title, &headings].iter().filter(|line| !line.is_empty()).join("\n");
        for row in 0..rows {
            for (column, (_, values)) in columns.iter().enumerate() {
                text.push(if column == 0 { '\n' } else { ',' });
                if !values[row].is_nan() || columns.len() == 1 {
                    write!(text, "{:?}", values[row]).expect("a string takes any text");
                }
            }
        }
        Ok(Self::unique(name, text + "\n"))
    }
}
