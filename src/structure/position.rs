//! The positions that a wire can take.

use std::fmt;

use serde::Serialize;

use super::{Axis, GridPoint, Pattern};

/// A position for a wire.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Position {
    /// The chord's length.
    pub length: f64,
    /// The chord's change in length, for small displacements.
    pub elongation: Pattern,
    /// The motion of one end past the other, in the two directions across the chord.
    pub sideways: [Pattern; 2],
    /// The nodes that it joins, unless the structure was given as matrices.
    pub ends: Option<[GridPoint; 2]>,
    /// The axis of its plane, if it is the diagonal of a bay.
    pub diagonal: Option<Axis>,
    /// Whether no brace can go here, because the members at one end were left out.
    pub left_out: bool,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ends {
            Some([from, to]) => write!(f, "{from} to {to}"),
            None => write!(f, "{} m long", self.length),
        }
    }
}
