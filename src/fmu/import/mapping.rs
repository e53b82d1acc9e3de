//! A study's `[wires.variables]` table.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::units::Time;

/// Which of an FMU's variables are a wire's quantities.
///
/// A quantity that is left out goes to the variable of its own name, if there is one, so the default suits this
/// package's FMUs. Of `elongation` and `strain` one is needed, and of `force` and `stress`.
///
/// ```
/// let mapping: sma_cosim::fmu::Mapping = toml::from_str(r#"
///     elongation = "x"
///     force = { name = "F", unit = "kN" }
///     parameters = { beta = 0.6 }
/// "#)?;
/// # Ok::<(), toml::de::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    /// The input for the change of length.
    pub elongation: Option<Target>,
    /// The input of an FMU that models the material alone.
    pub strain: Option<Target>,
    /// An input for the rate of elongation over the step.
    pub velocity: Option<Target>,
    /// An input or parameter for the temperature of the air.
    pub temperature: Option<Target>,
    /// The output for the tension.
    pub force: Option<Target>,
    /// The output of an FMU that models the material alone.
    pub stress: Option<Target>,
    /// An output for the derivative of the force by the elongation. Without one, a secant is used.
    pub stiffness: Option<Target>,
    /// A parameter for one wire's diameter.
    pub diameter: Option<Target>,
    /// A parameter for the working length.
    pub length: Option<Target>,
    /// A parameter for the number of wires. Without one, the force is multiplied by that number.
    pub count: Option<Target>,
    /// A parameter for the prestrain. Without one, it is added to the elongation.
    pub prestrain: Option<Target>,
    /// A parameter for the strain rate.
    pub rate: Option<Target>,
    /// A parameter for the convection from the wire to the air.
    pub convection: Option<Target>,
    /// A real parameter that is set to 0 for a wire that does not heat itself.
    pub self_heating: Option<Target>,
    /// An output for the wire's own temperature.
    pub wire_temperature: Option<Target>,
    /// Whether a force that pushes is cut off, as a wire's is. If this is not given, another tool's FMU acts both ways,
    /// with a warning when it does push.
    pub tension_only: Option<bool>,
    /// The one step that the FMU is to take. By default that of its `DefaultExperiment`, if it cannot vary its step.
    pub step: Option<Time>,
    /// Values for other parameters and inputs, in the FMU's own units.
    pub parameters: BTreeMap<String, Parameter>,
}

/// A variable of an FMU.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a variable's name, or { name = \"...\", unit = \"...\" }")]
pub enum Target {
    /// By name. Its unit is the one that the FMU declares, and SI if it declares none.
    Name(String),
    /// By name, with its unit.
    WithUnit {
        /// As in the FMU.
        name: String,
        /// Such as `mm`.
        unit: Option<String>,
    },
}

impl Target {
    pub(super) fn parts(&self) -> (&str, Option<&str>) {
        match self {
            Self::Name(name) => (name, None),
            Self::WithUnit { name, unit } => (name, unit.as_deref()),
        }
    }
}

/// A value for an FMU's parameter.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a number, true, false or a string")]
pub enum Parameter {
    /// For a real, an integer or an enumeration.
    Number(f64),
    /// For a boolean.
    Flag(bool),
    /// For a string.
    Text(String),
}
