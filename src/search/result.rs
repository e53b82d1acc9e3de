//! What a search of either kind has found.

use super::{Placement, Sizing};
use crate::Result;
use crate::analysis::{Brace, Problem};

/// The result of either kind of search.
#[derive(Debug, Clone, PartialEq)]
pub enum Search {
    /// Of [`place`](super::place).
    Placed(Placement),
    /// Of [`size`](super::size).
    Sized(Sizing),
}

impl From<Placement> for Search {
    fn from(placement: Placement) -> Self {
        Self::Placed(placement)
    }
}

impl From<Sizing> for Search {
    fn from(sizing: Sizing) -> Self {
        Self::Sized(sizing)
    }
}

impl Search {
    /// The braces to build. There are none if no layout may win.
    pub fn layout(&self, problem: &Problem) -> Result<Vec<Brace>> {
        match self {
            Self::Placed(placement) => Ok(problem.braces(placement.chosen().map_or(&[], |choice| &choice.positions))?),
            Self::Sized(sizing) => Ok(sizing.layout()),
        }
    }

    /// An error, unless they are within every limit.
    pub fn success(&self) -> Result<()> {
        match self {
            Self::Placed(placement) => placement.success(),
            Self::Sized(sizing) => sizing.success(),
        }
    }

    /// Whether it went on from a checkpoint.
    pub fn is_resumed(&self) -> bool {
        matches!(self, Self::Placed(Placement { resumed: true, .. }) | Self::Sized(Sizing { resumed: true, .. }))
    }
}
