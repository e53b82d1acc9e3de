//! A brace with its own size.

use serde::{Deserialize, Serialize};

/// A bundle of wires in one position, in SI. A *layout* is a list of these.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Brace {
    /// The position's number, from 1.
    pub position: usize,
    /// How many wires lie side by side.
    pub count: f64,
    /// Their working length, where it is shorter than the brace.
    #[serde(rename = "length_m")]
    pub length: Option<f64>,
}

pub(super) fn positions_of(layout: &[Brace]) -> Vec<usize> {
    layout.iter().map(|brace| brace.position).collect()
}
