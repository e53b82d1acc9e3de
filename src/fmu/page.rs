//! The documentation page inside an FMU.

use maud::{DOCTYPE, PreEscaped, html};

use super::content::Content;
use super::variables::Variable;
use crate::Result;

/// One line on what the FMU is.
pub(super) fn summary(content: &Content) -> String {
    match content {
        Content::Wire { .. } => "Superelastic shape-memory-alloy wires, in tension only".into(),
    }
}

pub(super) fn render(name: &str, tool: &str, content: &Content, variables: &[Variable]) -> Result<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { (name) }
                style { (PreEscaped(include_str!("../../fmu-template/page.css"))) }
            }
            body {
                h1 { (name) }
                p { (summary(content)) ". An FMI 2.0 FMU for co-simulation and model exchange, from " (tool) "." }
                h2 { "Variables" }
                table {
                    tr { th { "Name" } th { "Role" } th { "Unit" } th { "Start" } th { "Meaning" } }
                    @for variable in variables {
                        tr {
                            td { code { (variable.name) } }
                            td { (variable.role.causality()) }
                            td { (variable.unit.name) }
                            td { @if let Some(start) = variable.start() { (start as f32) } }
                            td { (variable.description) }
                        }
                    }
                }
            }
        }
    };
    Ok(page.into_string())
}
