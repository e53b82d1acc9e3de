//! An exported FMU's `modelDescription.xml`, from its table of variables.

use itertools::Itertools;

use crate::fmu::runtime::{Category, Device, Events};
use crate::fmu::variables::{Role, Variable};
use crate::fmu::xml;

pub const TOOL: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));

/// The step that a wire's FMU suggests to an importer, s.
const WIRE_STEP: f64 = 1e-3;

/// How an FMU that is part of a system is to be run, s.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub step: f64,
    pub stop: f64,
}

pub fn description(
    name: &str,
    guid: String,
    summary: String,
    device: &dyn Device,
    timing: Option<Timing>,
) -> xml::ModelDescription {
    let variables = device.variables();
    let exchange = xml::Capabilities {
        identifier: name.into(),
        own_memory: true,
        rolls_back: true,
        serialises: true,
        directional_derivatives: true,
        ..Default::default()
    };
    let step = if let Events::Every(step) = device.events() { step } else { WIRE_STEP };
    let Timing { step, stop } = timing.unwrap_or(Timing { step, stop: 1.0 });
    let category = |category: Category| xml::LogCategory {
        name: category.name().to_string_lossy().into(),
        description: category.description(),
    };
    xml::ModelDescription {
        fmi_version: "2.0".into(),
        model_name: name.into(),
        guid,
        description: summary,
        generation_tool: TOOL.into(),
        naming: "flat",
        event_indicators: device.events().indicators(),
        co_simulation: Some(xml::Capabilities { variable_steps: true, input_derivatives: true, ..exchange.clone() }),
        model_exchange: Some(exchange),
        unit_definitions: units(&variables),
        type_definitions: xml::Types::default(),
        log_categories: xml::Categories { list: Category::ALL.map(category).into() },
        default_experiment: xml::Experiment { start: 0.0, stop, tolerance: 1e-6, step },
        model_variables: xml::Variables { list: (0..).zip(&variables).map(scalar_variable).collect() },
        model_structure: xml::ModelStructure {
            outputs: outputs(device, &variables, false),
            initial_unknowns: outputs(device, &variables, true),
        },
    }
}

pub fn units(variables: &[Variable]) -> xml::Units {
    let units = variables.iter().map(|variable| variable.unit).unique_by(|unit| unit.name).map(|unit| {
        let [kilogram, metre, second, kelvin] = unit.dimension.0;
        let base = xml::BaseUnit { kilogram, metre, second, kelvin, ..Default::default() };
        xml::UnitDefinition { name: unit.name.into(), base: Some(base) }
    });
    xml::Units { list: units.collect() }
}

fn scalar_variable((reference, variable): (u32, &Variable)) -> xml::ScalarVariable {
    let real = xml::Attributes {
        declared_type: None,
        unit: Some(variable.unit.name.into()),
        min: variable.positive.then_some(0.0),
        nominal: variable.unit.nominal,
        start: variable.start().map(|start| start.to_string()),
    };
    xml::ScalarVariable {
        name: variable.name.to_string(),
        reference,
        description: variable.description.into(),
        causality: variable.role.causality().into(),
        variability: if matches!(variable.role, Role::Parameter(_)) { "fixed" } else { "continuous" }.into(),
        real: Some(real),
        ..Default::default()
    }
}

/// The outputs, each with what it depends on: during initialisation, or after it.
fn outputs(device: &dyn Device, variables: &[Variable], initially: bool) -> xml::Unknowns {
    let is_known =
        |variable: &Variable| matches!(variable.role, Role::Input(_)) || initially && variable.start().is_some();
    let unknown = |output: usize| {
        let knowns = variables.iter().positions(is_known).filter(|&known| device.depends(output, known, initially));
        xml::Unknown { index: output + 1, dependencies: knowns.map(|known| known + 1).join(" ") }
    };
    xml::Unknowns { list: variables.iter().positions(|variable| variable.role == Role::Output).map(unknown).collect() }
}
