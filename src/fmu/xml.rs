//! `modelDescription.xml`: the parts that an export writes, and those that an import reads.

use serde::{Deserialize, Serialize};
use serde_xml_rs::SerdeXml;

/// The description's name in an archive.
pub const FILE: &str = "modelDescription.xml";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename = "fmiModelDescription", rename_all = "PascalCase")]
pub struct ModelDescription {
    #[serde(rename = "@fmiVersion")]
    pub fmi_version: String,
    #[serde(rename = "@modelName")]
    pub model_name: String,
    #[serde(rename = "@guid")]
    pub guid: String,
    #[serde(rename = "@description", default)]
    pub description: String,
    #[serde(rename = "@generationTool", default)]
    pub generation_tool: String,
    #[serde(rename = "@variableNamingConvention", skip_deserializing)]
    pub naming: &'static str,
    #[serde(rename = "@numberOfEventIndicators", skip_deserializing)]
    pub event_indicators: usize,
    pub model_exchange: Option<Capabilities>,
    pub co_simulation: Option<Capabilities>,
    #[serde(default)]
    pub unit_definitions: Units,
    #[serde(default, skip_serializing)]
    pub type_definitions: Types,
    #[serde(default)]
    pub log_categories: Categories,
    #[serde(default)]
    pub default_experiment: Experiment,
    pub model_variables: Variables,
    #[serde(skip_deserializing)]
    pub model_structure: ModelStructure,
}

/// The attributes of `ModelExchange` or `CoSimulation`. Only those that hold are written.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Capabilities {
    #[serde(rename = "@modelIdentifier")]
    pub identifier: String,
    #[serde(rename = "@needsExecutionTool", default, skip_serializing)]
    pub needs_tool: bool,
    #[serde(rename = "@canHandleVariableCommunicationStepSize", default, skip_serializing_if = "is_default")]
    pub variable_steps: bool,
    #[serde(rename = "@canInterpolateInputs", default, skip_serializing_if = "is_default")]
    pub input_derivatives: bool,
    #[serde(rename = "@canBeInstantiatedOnlyOncePerProcess", default, skip_serializing_if = "is_default")]
    pub only_once: bool,
    #[serde(rename = "@canNotUseMemoryManagementFunctions", default, skip_serializing_if = "is_default")]
    pub own_memory: bool,
    #[serde(rename = "@canGetAndSetFMUstate", default, skip_serializing_if = "is_default")]
    pub rolls_back: bool,
    #[serde(rename = "@canSerializeFMUstate", default, skip_serializing_if = "is_default")]
    pub serialises: bool,
    #[serde(rename = "@providesDirectionalDerivative", default, skip_serializing_if = "is_default")]
    pub directional_derivatives: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Units {
    #[serde(rename = "Unit", default)]
    pub list: Vec<UnitDefinition>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct UnitDefinition {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "BaseUnit")]
    pub base: Option<BaseUnit>,
}

/// A value in SI is `factor * value + offset`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BaseUnit {
    #[serde(rename = "@kg", skip_serializing_if = "is_default")]
    pub kilogram: i32,
    #[serde(rename = "@m", skip_serializing_if = "is_default")]
    pub metre: i32,
    #[serde(rename = "@s", skip_serializing_if = "is_default")]
    pub second: i32,
    #[serde(rename = "@K", skip_serializing_if = "is_default")]
    pub kelvin: i32,
    #[serde(rename = "@factor", skip_serializing)]
    pub factor: Option<f64>,
    #[serde(rename = "@offset", skip_serializing)]
    pub offset: f64,
}

#[derive(Debug, Default, Deserialize)]
pub struct Types {
    #[serde(rename = "SimpleType", default)]
    pub list: Vec<SimpleType>,
}

#[derive(Debug, Deserialize)]
pub struct SimpleType {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "Real")]
    pub real: Option<Attributes>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Categories {
    #[serde(rename = "Category", default)]
    pub list: Vec<LogCategory>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LogCategory {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@description", skip_deserializing)]
    pub description: &'static str,
}

/// A tolerance or a step that is not declared reads as zero.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Experiment {
    #[serde(rename = "@startTime", skip_deserializing)]
    pub start: f64,
    #[serde(rename = "@stopTime", skip_deserializing)]
    pub stop: f64,
    #[serde(rename = "@tolerance")]
    pub tolerance: f64,
    #[serde(rename = "@stepSize")]
    pub step: f64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Variables {
    #[serde(rename = "ScalarVariable", default)]
    pub list: Vec<ScalarVariable>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ScalarVariable {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@valueReference")]
    pub reference: u32,
    #[serde(rename = "@description", default)]
    pub description: String,
    #[serde(rename = "@causality", default)]
    pub causality: String,
    #[serde(rename = "@variability", default)]
    pub variability: String,
    pub real: Option<Attributes>,
    #[serde(skip_serializing)]
    pub integer: Option<Attributes>,
    #[serde(skip_serializing)]
    pub enumeration: Option<Attributes>,
    #[serde(skip_serializing)]
    pub boolean: Option<Attributes>,
    #[serde(skip_serializing)]
    pub string: Option<Attributes>,
}

/// The attributes of a variable's `Real`, `Integer` and so on.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Attributes {
    #[serde(rename = "@declaredType", skip_serializing)]
    pub declared_type: Option<String>,
    #[serde(rename = "@unit")]
    pub unit: Option<String>,
    #[serde(rename = "@min", skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(rename = "@nominal", skip_deserializing)]
    pub nominal: f64,
    #[serde(rename = "@start", skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct ModelStructure {
    pub outputs: Unknowns,
    pub initial_unknowns: Unknowns,
}

#[derive(Debug, Default, Serialize)]
pub struct Unknowns {
    #[serde(rename = "Unknown")]
    pub list: Vec<Unknown>,
}

/// Variables are counted from 1 here.
#[derive(Debug, Serialize)]
pub struct Unknown {
    #[serde(rename = "@index")]
    pub index: usize,
    #[serde(rename = "@dependencies")]
    pub dependencies: String,
}

/// The one attribute that every version of FMI has.
#[derive(Deserialize)]
struct Version {
    #[serde(rename = "@fmiVersion")]
    fmi_version: String,
}

/// A description that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error("it is an FMU of FMI {0}, and only FMI 2.0 is supported")]
    Version(String),
    #[error("{FILE} cannot be read: {}", crate::input::in_plain_words(&.0.to_string()))]
    Syntax(#[from] serde_xml_rs::Error),
}

impl ModelDescription {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, XmlError> {
        let description = serde_xml_rs::from_reader::<Self, _>(bytes);
        let version = match &description {
            Ok(description) => description.fmi_version.clone(),
            Err(_) => serde_xml_rs::from_reader::<Version, _>(bytes)?.fmi_version,
        };
        if version.starts_with("2.") { Ok(description?) } else { Err(XmlError::Version(version)) }
    }

    pub fn to_text(&self) -> Result<String, serde_xml_rs::Error> {
        Ok(SerdeXml::new().emitter(xml::EmitterConfig::new().perform_indent(true)).to_string(self)? + "\n")
    }

    /// The unit that a real variable declares, itself or through its type.
    pub fn unit_of<'a>(&'a self, variable: &'a ScalarVariable) -> Option<&'a str> {
        let real = variable.real.as_ref()?;
        let of_type = || {
            let name = real.declared_type.as_ref()?;
            self.type_definitions.list.iter().find(|kind| kind.name == *name)?.real.as_ref()?.unit.as_deref()
        };
        real.unit.as_deref().or_else(of_type).filter(|unit| !unit.is_empty())
    }
}

impl ScalarVariable {
    /// The name of the variable's type, and that element's attributes.
    pub fn kind(&self) -> Option<(&'static str, &Attributes)> {
        let kinds = [
            ("real", &self.real),
            ("integer", &self.integer),
            ("enumeration", &self.enumeration),
            ("boolean", &self.boolean),
            ("string", &self.string),
        ];
        kinds.into_iter().find_map(|(name, attributes)| Some((name, attributes.as_ref()?)))
    }

    pub fn start(&self) -> Option<&str> {
        self.kind()?.1.start.as_deref()
    }
}
