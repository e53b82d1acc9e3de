//! The variable tables, from which the description, the documentation page and the library's checks all follow.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::units::Dimension;

/// The unit of an exported variable.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct SiUnit {
    /// In Modelica's spelling.
    pub name: &'static str,
    pub dimension: Dimension,
    /// A typical magnitude, which scales an importer's tolerances and the steps of finite differences.
    pub nominal: f64,
}

impl SiUnit {
    pub const ONE: Self = Self { name: "1", dimension: Dimension::NONE, nominal: 1.0 };
    pub const STRAIN: Self = Self { nominal: 1e-2, ..Self::ONE };
    pub const METRE: Self = Self { name: "m", dimension: Dimension::LENGTH, nominal: 1e-3 };
    pub const KELVIN: Self = Self { name: "K", dimension: Dimension::TEMPERATURE, nominal: 300.0 };
    pub const PER_SECOND: Self = Self { name: "1/s", dimension: Dimension::RATE, nominal: 1e-3 };
    pub const VELOCITY: Self = Self { name: "m/s", dimension: Dimension::VELOCITY, nominal: 1e-2 };
    pub const ACCELERATION: Self = Self { name: "m/s2", dimension: Dimension::ACCELERATION, nominal: 1.0 };
    pub const NEWTON: Self = Self { name: "N", dimension: Dimension::FORCE, nominal: 1e2 };
    pub const STIFFNESS: Self = Self { name: "N/m", dimension: Dimension::STIFFNESS, nominal: 1e5 };
    pub const PASCAL: Self = Self { name: "Pa", dimension: Dimension::STRESS, nominal: 1e8 };
    pub const CONVECTION: Self = Self { name: "W/(m2.K)", dimension: Dimension::CONVECTION, nominal: 10.0 };
    pub const JOULE: Self = Self { name: "J", dimension: Dimension::MOMENT, nominal: 1.0 };
}

/// What a variable is to the importer, with the start value of one that can be set.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Input(f64),
    Parameter(f64),
    Output,
}

impl Role {
    pub fn causality(self) -> &'static str {
        match self {
            Self::Input(_) => "input",
            Self::Parameter(_) => "parameter",
            Self::Output => "output",
        }
    }
}

/// A real variable. Its value reference is its place in the table, where the outputs come last.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Variable {
    pub name: Cow<'static, str>,
    pub role: Role,
    pub unit: SiUnit,
    /// Whether the value must lie above zero.
    pub positive: bool,
    pub description: &'static str,
}

impl Variable {
    pub fn new(name: impl Into<Cow<'static, str>>, role: Role, unit: SiUnit, description: &'static str) -> Self {
        Self { name: name.into(), role, unit, positive: false, description }
    }

    pub fn positive(self) -> Self {
        Self { positive: true, ..self }
    }

    pub fn start(&self) -> Option<f64> {
        match self.role {
            Role::Input(start) | Role::Parameter(start) => Some(start),
            Role::Output => None,
        }
    }
}

/// What the importer prescribes to a wire. The other of the two is an output.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Drive {
    /// Elongation in, force out.
    #[default]
    Elongation,
    /// Force in, elongation out.
    Force,
}
