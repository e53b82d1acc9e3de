//! What an FMU says of itself.

use std::path::Path;

use serde::Serialize;

use super::archive::Archive;
use crate::Result;
use crate::law::Model;

/// What an FMU says of itself.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Description {
    /// Always a 2.0.
    pub fmi_version: String,
    /// The model's name.
    pub model_name: String,
    /// As its author wrote it.
    pub description: String,
    /// The tool that exported it.
    pub generation_tool: String,
    /// What ties the description to the library.
    pub guid: String,
    /// Whether it offers co-simulation, without which it cannot be a study's wire.
    pub co_simulation: bool,
    /// Whether it offers model exchange.
    pub model_exchange: bool,
    /// Whether its co-simulation can get and set its state.
    pub rolls_back: bool,
    /// Those that it has binaries for, such as `linux64`.
    pub platforms: Vec<String>,
    /// Its inputs, outputs and parameters.
    pub variables: Vec<VariableDescription>,
    /// The wire model in it, if this package exported one.
    #[serde(skip)]
    pub model: Option<Model>,
}

/// An input, output or parameter of an FMU.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VariableDescription {
    /// The name to map it by.
    pub name: String,
    /// `input`, `output` or `parameter`.
    pub causality: String,
    /// `real`, `integer`, `enumeration`, `boolean` or `string`.
    pub kind: &'static str,
    /// As declared.
    pub unit: Option<String>,
    /// As declared, in that unit.
    pub start: Option<String>,
    /// As its author wrote it.
    pub description: String,
}

/// Reads what the FMU at `path` says of itself. This unpacks nothing, and runs none of the FMU's code.
pub fn describe(path: impl AsRef<Path>) -> Result<Description> {
    let mut archive = Archive::open(path.as_ref())?;
    let xml = archive.description()?;
    let model = archive.model(&xml)?;
    let exposed = xml.model_variables.list.iter();
    let exposed = exposed.filter(|variable| matches!(&*variable.causality, "input" | "output" | "parameter"));
    let variables = exposed
        .map(|variable| VariableDescription {
            name: variable.name.clone(),
            causality: variable.causality.clone(),
            kind: variable.kind().map_or("", |(kind, _)| kind),
            unit: xml.unit_of(variable).map(Into::into),
            start: variable.start().map(Into::into),
            description: variable.description.clone(),
        })
        .collect();
    Ok(Description {
        co_simulation: xml.co_simulation.is_some(),
        model_exchange: xml.model_exchange.is_some(),
        rolls_back: xml.co_simulation.is_some_and(|capabilities| capabilities.rolls_back),
        fmi_version: xml.fmi_version,
        model_name: xml.model_name,
        description: xml.description,
        generation_tool: xml.generation_tool,
        guid: xml.guid,
        platforms: archive.platforms(),
        variables,
        model,
    })
}
