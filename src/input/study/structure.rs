//! What every kind of `[structure]` shares.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;

use super::frame::FrameTable;
use super::matrices::MatricesTable;
use super::shear::ShearTable;
use super::values::{NotNegative, OneOrList, Positive, Share, si};
use crate::input::Document;
use crate::structure::{Damping, Gravity, Grid, GridPoint, MAX_DEGREES_OF_FREEDOM, Structure, StructureError};
use crate::units::{Acceleration, Force, GRAVITY, Length, Time};
use crate::{InputError, Result};

/// The most diagonals in a grid.
const MAX_POSITIONS: usize = 300_000;

pub type Spans = Vec<Positive<Length>>;
pub type FloorLoads = Option<OneOrList<NotNegative<Force>>>;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Frame,
    Shear,
    Matrices,
}

/// A `[structure]` table, read and assembled.
pub struct Built {
    pub structure: Structure,
    pub damping: Damping,
    /// The other files that were read.
    pub files: Vec<PathBuf>,
}

/// `between` names the ends of further wire positions.
pub fn read(document: &Document, between: &[[String; 2]]) -> Result<Built> {
    match document.get("structure.kind")? {
        Kind::Frame => Ok(document.get::<FrameTable>("structure")?.build(document, between)?),
        Kind::Shear => Ok(document.get::<ShearTable>("structure")?.build(document, between)?),
        Kind::Matrices if between.is_empty() => document.get::<MatricesTable>("structure")?.build(document),
        Kind::Matrices => Err(document.error("wires.between", "matrices have no nodes: use `structure.braces`").into()),
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "DampingKeys")]
pub struct DampingTable(pub Damping);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DampingKeys {
    ratio: Share,
    periods: Option<[Positive<Time>; 2]>,
    modes: Option<[NonZeroUsize; 2]>,
}

impl TryFrom<DampingKeys> for DampingTable {
    type Error = &'static str;

    fn try_from(DampingKeys { ratio, periods, modes }: DampingKeys) -> Result<Self, Self::Error> {
        Ok(Self(match (periods, modes) {
            (Some(periods), None) => Damping::Periods(ratio.0, periods.map(|period| period.0)),
            (None, Some(modes)) => Damping::Modes(ratio.0, modes.map(NonZeroUsize::get)),
            (None, None) => Damping::Uniform(ratio.0),
            (Some(_), Some(_)) => Err("give the damping's `periods` or its `modes`, not both")?,
        }))
    }
}

/// The keys of a structure on a grid, with their checks.
pub struct GridKeys<'a> {
    document: &'a Document,
    pub grid: Grid,
}

impl<'a> GridKeys<'a> {
    /// `floor_dofs` gives the degrees of freedom of a floor with so many nodes.
    pub fn new(document: &'a Document, spans: [&Spans; 3], floor_dofs: fn(usize) -> usize) -> Result<Self, InputError> {
        let keys = Self { document, grid: Grid { spans: spans.map(|spans| si(spans)) } };
        let [xs, floors, zs] = keys.grid.counts();
        let total = |per_floor: usize| per_floor.saturating_mul(floors - 1);
        if floors == 1 {
            return Err(keys.error("storeys", "there must be at least one storey"));
        }
        StructureError::limit("degrees of freedom", total(floor_dofs(xs * zs)), MAX_DEGREES_OF_FREEDOM)
            .and(StructureError::limit("wire positions", total(2 * (2 * xs * zs - xs - zs)), MAX_POSITIONS))
            .map_err(|error| keys.error("storeys", error))?;
        Ok(keys)
    }

    pub fn error(&self, key: &str, cause: impl std::fmt::Display) -> InputError {
        self.document.error(&format!("structure.{key}"), cause)
    }

    /// A value for each storey, from one for all or from a list.
    pub fn by_storey<T: Copy>(&self, key: &str, values: &OneOrList<T>) -> Result<Vec<T>, InputError> {
        let storeys = self.grid.spans[1].len();
        match values {
            OneOrList::One(value) => Ok(vec![*value; storeys]),
            OneOrList::List(values) if values.len() == storeys => Ok(values.clone()),
            OneOrList::List(values) => {
                Err(self.error(key, format!("has {} values for {storeys} storeys", values.len())))
            }
        }
    }

    /// A size for each storey, in SI, which is zero if none is given.
    pub fn or_zeros<Q: Copy>(
        &self,
        key: &str,
        sizes: &Option<OneOrList<NotNegative<Q>>>,
    ) -> Result<Vec<f64>, InputError> {
        sizes.as_ref().map_or(Ok(vec![0.0; self.grid.spans[1].len()]), |sizes| Ok(si(&self.by_storey(key, sizes)?)))
    }

    /// P-Delta is on by default where the structure `yields`, since a yielded storey has little else to stand on.
    pub fn gravity(
        &self,
        given: Option<NotNegative<Acceleration>>,
        loads: &FloorLoads,
        yields: bool,
    ) -> Result<Gravity, InputError> {
        let acceleration = given.map_or(GRAVITY, |gravity| gravity.0);
        let p_delta = acceleration > 0.0 && (yields || given.is_some());
        let floor_loads = match loads {
            Some(_) if !p_delta => Err(self.error("floor_loads", "needs `gravity`, such as \"1 g\""))?,
            Some(loads) => si(&self.by_storey("floor_loads", loads)?),
            None => Vec::new(),
        };
        Ok(Gravity { acceleration, floor_loads, p_delta })
    }

    /// The nodes of `wires.between`.
    pub fn ends(&self, between: &[[String; 2]]) -> Result<Vec<[GridPoint; 2]>, InputError> {
        let pair = |(index, [from, to]): (usize, &[String; 2])| {
            let node = |name: &String| {
                name.parse::<GridPoint>().map_err(|error| self.document.error(&format!("wires.between.{index}"), error))
            };
            Ok([node(from)?, node(to)?])
        };
        between.iter().enumerate().map(pair).collect()
    }
}
