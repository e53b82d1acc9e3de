//! The documentation page inside an FMU.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::description::TOOL;
use crate::Result;
use crate::chart::Chart;
use crate::fmu::Drive;
use crate::fmu::content::{Content, Structure};
use crate::fmu::variables::Variable;
use crate::law::{Conditions, Exposure, Model};
use crate::output::legal_markup;
use crate::units::{ZERO_CELSIUS, significant};

/// One line on what the FMU is.
pub(super) fn summary(content: &Content) -> String {
    match content {
        Content::Wire { drive, model, .. } => {
            let input = if *drive == Drive::Force { "force" } else { "elongation" };
            format!("Shape-memory-alloy wires under the {} law, driven by {input}", model.law.name())
        }
        Content::Structure(structure) => {
            let (storeys, positions) = (structure.plant.heights.len(), structure.braces.len());
            let ports = match &structure.ports {
                Some(ports) => format!(", and forces from outside at its floors and {} ports", ports.len()),
                None => String::new(),
            };
            format!(
                "A shaken {storeys}-storey structure, with shape-memory-alloy wires in {positions} positions{ports}"
            )
        }
        Content::Ground(motion) => format!("The ground's acceleration in {}", motion.name),
    }
}

pub(super) fn render(name: &str, content: &Content, variables: &[Variable]) -> Result<String> {
    let (stepping, model) = match content {
        Content::Wire { model, .. } => {
            let heat = model.heat_summary(&Exposure::default()).map(|heat| heat.to_string());
            (format!("{WIRE_STEPPING} {}", heat.unwrap_or_default()), Some(&**model))
        }
        Content::Structure(structure) => {
            (structure_stepping(structure), structure.wires.as_ref().map(|wires| &wires.model))
        }
        Content::Ground(_) => ("The record is scaled as in its study, and is linear between samples.".into(), None),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { (name) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (name) }
                p { (summary(content)) ". An FMI 2.0 FMU for co-simulation and model exchange, from " (TOOL) "." }
                p { (stepping) }
                h2 { "Variables" }
                (variable_table(variables))
                @if let Some(model) = model {
                    h2 { "Law" }
                    p { (model.law.description()) }
                    (PreEscaped(Chart::of_fit(model).svg()?))
                    h2 { "Fitted ranges" }
                    (ranges(model))
                    details { summary { "The model file" } pre { (Model { fit: None, ..model.clone() }.to_toml()) } }
                }
            }
        }
    };
    Ok(legal_markup(&page.into_string()))
}

const WIRE_STEPPING: &str = "In a co-simulation step the wire moves linearly to the input given, so sample each \
    reversal. Under model exchange an event is raised whenever the strain has changed by the resolution.";

fn structure_stepping(Structure { step, wires, plant, .. }: &Structure) -> String {
    let conditions =
        wires.as_ref().map(|wires| wires.model.conditions(wires.exposure.rate, wires.exposure.temperature));
    let heat = wires.as_ref().and_then(|wires| wires.model.heat_summary(&wires.exposure));
    let held = conditions.map(|Conditions { rate, temperature }| {
        format!(" The air is at {:.1} °C, and the wires' law is set for {rate:.1e} /s.", temperature - ZERO_CELSIUS)
    });
    format!(
        "It starts at rest, and is stepped in {} modes by Newmark's method, at no more than {step} s. In a \
         co-simulation step each input moves linearly to the value given. Under model exchange each \
         step is a time event. Storeys and floors count from the ground, along {}.{} {}",
        plant.stiffness.len(),
        plant.axes.join(" and "),
        held.unwrap_or_default(),
        heat.map(|heat| heat.to_string()).unwrap_or_default()
    )
}

fn variable_table(variables: &[Variable]) -> Markup {
    html! {
        table {
            tr { th { "Name" } th { "Role" } th { "Unit" } th { "Start" } th { "Meaning" } }
            @for variable in variables {
                tr {
                    td { code { (variable.name) } }
                    td { (variable.role.causality()) }
                    td { (variable.unit.name) }
                    td { @if let Some(start) = variable.start() { (significant(start, 6)) } }
                    td { (variable.description) }
                }
            }
        }
    }
}

fn ranges(model: &Model) -> Markup {
    let Some(tested) = &model.tested else {
        return html! { p { "The law was given by its parameters, and not fitted to tests." } };
    };
    let span = |range: Option<[String; 2]>, unit: &str| match range {
        Some([low, high]) if low == high => format!("{low} {unit}"),
        Some([low, high]) => format!("{low} to {high} {unit}"),
        None => "not recorded".into(),
    };
    let rates = model.tested_rates().map(|range| range.map(|rate| format!("{rate:.1e}")));
    let temperatures = model.tested_temperatures().map(|range| range.map(|t| format!("{:.1}", t - ZERO_CELSIUS)));
    html! {
        table {
            tr { th { "Strain" } td { (format!("up to {:.2} %", 100.0 * tested.strain)) } }
            tr { th { "Strain rate" } td { (span(rates, "/s")) } }
            tr { th { "Temperature" } td { (span(temperatures, "°C")) } }
            @if let Some(fit) = &model.fit {
                tr { th { "Worst free-running RMSE" } td { (format!("{:.1} % of peak stress", 100.0 * fit.relative_rmse)) } }
                tr { th { "Tests" } td { (fit.files.join(", ")) } }
            }
        }
        p { "Outside these ranges the FMU goes on, and says so once in its log." }
    }
}
