//! Mass, stiffness, modes and wire positions.
//!
//! A [`Structure`] is linear. Wires and yielding act on it as local forces, each along a [`Pattern`] of its
//! degrees of freedom. Y is up, and the ground moves along X and Z.

mod damping;
mod factor;
mod forces;
mod frame;
mod grid;
pub mod model;
mod modes;
mod panels;
mod position;
mod reduction;
mod ritz;
mod section;
mod shear;
mod sparse;
mod vector;

use std::fmt;

use itertools::chain;
use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::solver::Interaction;
pub use damping::Damping;
pub use factor::Factor;
pub use forces::{EndMoment, Foot, MemberForces, MemberStress};
pub use frame::{Frame, FrameStorey, Gravity, Hinges, MemberChange, Region};
pub use grid::{Grid, GridPoint, GridPointError};
pub use model::Steel;
pub use modes::{ModalSway, Mode, natural_modes};
pub use position::Position;
pub use reduction::{Reduced, Reduction};
pub use section::{Bending, Section};
pub use shear::{ShearBuilding, ShearStorey};
pub use sparse::{Entries, Pattern};

/// The most degrees of freedom that a structure may have.
pub const MAX_DEGREES_OF_FREEDOM: usize = 150_000;

/// A structure that cannot be analysed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum StructureError {
    /// The stiffness matrix is not positive definite.
    #[error(
        "the structure is a mechanism, or collapses under its own weight: some motion meets no stiffness, or too little to solve for"
    )]
    Unstable,
    /// The mass matrix is zero, or is not positive semidefinite.
    #[error("the structure's mass is zero throughout, or negative in some motion")]
    Mass,
    /// A mode was asked for that does not exist.
    #[error("the damping names mode {wanted}, and the shaking excites only {found}")]
    NoSuchMode {
        /// The number asked for.
        wanted: usize,
        /// How many there are.
        found: usize,
    },
    /// Past a stated limit.
    #[error("the structure needs {size} {what}, and the limit is {limit}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much.
        size: usize,
        /// The limit.
        limit: usize,
    },
}

impl StructureError {
    /// Refuses a `size` past its `limit`.
    pub(crate) fn limit(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size > limit { Err(Self::TooLarge { what, size, limit }) } else { Ok(()) }
    }
}

/// A horizontal direction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Along `bays_x`.
    #[default]
    #[serde(alias = "X")]
    X,
    /// Along `bays_z`.
    #[serde(alias = "Z")]
    Z,
}

impl Axis {
    /// Its place among the coordinates X, Y, Z.
    pub fn coordinate(self) -> usize {
        2 * self as usize
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// How the ground's motion along one axis enters a structure, and how its sway is read.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sway {
    /// The axis.
    pub axis: Axis,
    /// The displacement of each degree of freedom when the whole moves by one along the axis.
    pub influence: Pattern,
    /// Each floor's mean displacement, from the lowest.
    pub floors: Vec<Pattern>,
}

/// A storey or a member's end that can yield, with kinematic hardening.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Hinge {
    /// The shear or moment that it would carry if nothing had yielded.
    pub elastic_force: Pattern,
    /// That force for a unit of its own deformation.
    pub stiffness: f64,
    /// The force at first yield.
    pub strength: f64,
    /// The gain in strength for a unit of plastic deformation.
    pub hardening: f64,
    /// The hinge at the member's other end, and the force here for a unit of deformation there.
    pub carry_over: Option<(usize, f64)>,
    /// The moment of the load on its member, with both ends held.
    pub fixed_end: f64,
    /// The index of the member whose axial force lowers its strength, and how.
    pub interaction: Option<(usize, Interaction)>,
}

/// A linear structure, with the places where wires may lie and where it may yield.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Structure {
    /// The stiffness matrix, with the effect of gravity where `p_delta` is on.
    pub stiffness: Entries,
    /// The mass matrix.
    pub mass: Entries,
    /// Each storey's height, from the lowest.
    pub heights: Vec<f64>,
    /// The directions in which it can be shaken, X first.
    pub sways: Vec<Sway>,
    /// Wire position `n` is `positions[n - 1]`.
    pub positions: Vec<Position>,
    /// Where it can yield.
    pub hinges: Vec<Hinge>,
    /// Its beams and columns.
    pub members: Vec<MemberForces>,
    /// The supports under its columns.
    pub feet: Vec<Foot>,
    /// The load of gravity.
    pub gravity: Pattern,
    /// Whether gravity's effect on the stiffness is in it.
    pub p_delta: bool,
    /// Its column lines and floors, unless it was given as matrices.
    pub grid: Option<Grid>,
}

impl Structure {
    /// The number of degrees of freedom.
    pub fn size(&self) -> usize {
        self.stiffness.size
    }

    /// Checks that its parts fit one another.
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.heights.iter().try_for_each(|&height| InvalidValue::unless_positive(height, "structure.storeys"))?;
        let by_storey =
            !self.heights.is_empty() && self.sways.iter().all(|sway| sway.floors.len() == self.heights.len());
        InvalidValue::unless(by_storey, "structure.storeys", "must have a floor for each, along every axis")?;
        let sound = |hinge: &Hinge| {
            let partner = hinge.carry_over.is_none_or(|(partner, _)| partner < self.hinges.len());
            partner
                && hinge.stiffness > 0.0
                && hinge.strength > 0.0
                && hinge.hardening >= 0.0
                && hinge.hardening.is_finite()
        };
        let cause = "need a stiffness and a strength above zero, and a `hardening` from 0 up to 1";
        InvalidValue::unless(self.hinges.iter().all(sound), "structure.hinges", cause)?;
        let members = chain!(
            self.feet.iter().map(|foot| foot.column),
            self.hinges.iter().filter_map(|hinge| Some(hinge.interaction?.0))
        );
        let hinges = self.members.iter().flat_map(|member| chain!(member.hinges(0), member.hinges(1)));
        let exist = members.max().is_none_or(|last| last < self.members.len())
            && hinges.max().is_none_or(|last| last < self.hinges.len());
        InvalidValue::unless(exist, "structure.members", "must be there for each hinge and foot that names one")?;
        let patterns = chain!(
            self.sways.iter().flat_map(|sway| chain!([&sway.influence], &sway.floors)),
            self.positions.iter().flat_map(|brace| chain!([&brace.elongation], &brace.sideways)),
            self.hinges.iter().map(|hinge| &hinge.elastic_force),
            self.members.iter().map(|member| &member.axial),
            [&self.gravity],
        );
        let within =
            patterns.flat_map(|pattern| &pattern.0).all(|&(dof, weight)| dof < self.size() && weight.is_finite());
        let cause = "must have matrices of one size, and name only their degrees of freedom";
        InvalidValue::unless(within && self.mass.size == self.size(), "structure", cause)
    }

    /// How it sways along `axis`, if it can.
    pub fn sway(&self, axis: Axis) -> Option<&Sway> {
        self.sways.iter().find(|sway| sway.axis == axis)
    }
}
