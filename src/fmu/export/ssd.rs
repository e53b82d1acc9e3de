//! A system's `SystemStructure.ssd` (SSP 1.0), with the annotations from which OMSimulator takes its step.

use itertools::Itertools;
use xml::writer::{EmitterConfig, EventWriter, Result, XmlEvent};

use super::description::{TOOL, Timing, units};
use super::system::{Diagram, End, Part, STRUCTURE};
use crate::fmu::variables::{Role, Variable};
use crate::fmu::xml::BaseUnit;

const ROOT: &str = "root";
const FILTER: &str = "resources/signalFilter.xml";

/// The outputs of a wire that a result holds, beside the structure's own.
const RECORDED: [&str; 3] = ["force", "strain", "wire_temperature"];

const NAMESPACES: [(&str, &str); 3] = [
    ("xmlns:ssd", "http://ssp-standard.org/SSP1/SystemStructureDescription"),
    ("xmlns:ssc", "http://ssp-standard.org/SSP1/SystemStructureCommon"),
    ("xmlns:oms", "https://raw.githubusercontent.com/OpenModelica/OMSimulator/master/schema/oms.xsd"),
];

/// The path and the text of each file that describes the system. OMSimulator writes a row of results each `interval`.
pub(super) fn files(
    name: &str,
    diagram: &Diagram,
    timing: Timing,
    interval: f64,
) -> Result<[(&'static str, String); 2]> {
    let master = Element::new("oms:FixedStepMaster").with("description", "oms-ma").with("stepSize", timing.step);
    let system = Element::new("ssd:System")
        .with("name", ROOT)
        .child(Element::new("ssd:Elements").children((0..diagram.parts.len()).map(|part| component(diagram, part))))
        .child(
            Element::new("ssd:Connections").children(diagram.connections.iter().map(|&ends| connection(diagram, ends))),
        )
        .child(annotation(Element::new("oms:SimulationInformation").child(master)));
    let results = Element::new("oms:SimulationInformation")
        .with("resultFile", format!("{name}_res.csv"))
        // At a whole number of steps, the rounding of time would put some rows a step late.
        .with("loggingInterval", interval - timing.step / 2.0)
        .with("bufferSize", 1)
        .with("signalFilter", FILTER);
    let experiment = Element::new("ssd:DefaultExperiment").with("startTime", 0).with("stopTime", timing.stop);
    let description = NAMESPACES
        .into_iter()
        .fold(Element::new("ssd:SystemStructureDescription"), |element, (prefix, uri)| element.with(prefix, uri))
        .with("version", "1.0")
        .with("name", name)
        .with("description", format!("A shaken structure and its wires. Run it at a step of {} s.", timing.step))
        .with("generationTool", TOOL)
        .children([system, unit_definitions(diagram), experiment.child(annotation(results))]);
    Ok([("SystemStructure.ssd", description.to_text()?), (FILTER, signal_filter(name, diagram).to_text()?)])
}

/// An input that is left open keeps its start value, and is no connector: FMPy would look for its connection.
fn component(diagram: &Diagram, index: usize) -> Element {
    let part = &diagram.parts[index];
    let is_connector = |&(reference, variable): &(usize, &Variable)| {
        let is_connected = diagram.connections.iter().flatten().contains(&(index, reference));
        is_connected || is_recorded(part, variable)
    };
    let connectors = part.variables.iter().enumerate().filter(is_connector).map(|(_, variable)| {
        let connector =
            Element::new("ssd:Connector").with("name", &variable.name).with("kind", variable.role.causality());
        connector.child(Element::new("ssc:Real").with("unit", variable.unit.name))
    });
    Element::new("ssd:Component")
        .with("name", &part.name)
        .with("type", "application/x-fmu-sharedlibrary")
        .with("source", part.source())
        .with("implementation", "CoSimulation")
        .child(Element::new("ssd:Connectors").children(connectors))
}

fn is_recorded(part: &Part, variable: &Variable) -> bool {
    let is_wire = part.name.starts_with("wire");
    let is_port = part.name == STRUCTURE && variable.name.starts_with("port");
    variable.role == Role::Output && !is_port && (!is_wire || RECORDED.contains(&&*variable.name))
}

fn connection(diagram: &Diagram, ends: [End; 2]) -> Element {
    let [from, to] =
        ends.map(|(part, variable)| (&diagram.parts[part].name, &diagram.parts[part].variables[variable].name));
    Element::new("ssd:Connection")
        .with("startElement", from.0)
        .with("startConnector", from.1)
        .with("endElement", to.0)
        .with("endConnector", to.1)
}

fn unit_definitions(diagram: &Diagram) -> Element {
    let variables = diagram.parts.iter().flat_map(|part| part.variables.clone()).collect_vec();
    Element::new("ssd:Units").children(units(&variables).list.into_iter().map(|unit| {
        let BaseUnit { kilogram, metre, second, kelvin, .. } = unit.base.unwrap_or_default();
        let powers =
            [("kg", kilogram), ("m", metre), ("s", second), ("K", kelvin)].into_iter().filter(|power| power.1 != 0);
        let base = powers.fold(Element::new("ssc:BaseUnit"), |base, (symbol, power)| base.with(symbol, power));
        Element::new("ssc:Unit").with("name", unit.name).child(base)
    }))
}

fn annotation(content: Element) -> Element {
    let own = Element::new("ssc:Annotation").with("type", "org.openmodelica");
    Element::new("ssd:Annotations").child(own.child(Element::new("oms:Annotations").child(content)))
}

fn signal_filter(name: &str, diagram: &Diagram) -> Element {
    let signals = diagram.parts.iter().flat_map(|part| {
        part.variables.iter().filter(|variable| is_recorded(part, variable)).map(|variable| {
            let path = format!("{name}.{ROOT}.{}.{}", part.name, variable.name);
            Element::new("oms:Variable").with("name", path).with("type", "Real").with("kind", "output")
        })
    });
    let [.., (prefix, uri)] = NAMESPACES;
    Element::new("oms:SignalFilter").with(prefix, uri).with("version", "1.0").children(signals)
}

struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Element>,
}

impl Element {
    fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new() }
    }

    fn with(mut self, attribute: &'static str, value: impl ToString) -> Self {
        self.attributes.push((attribute, value.to_string()));
        self
    }

    fn child(self, child: Self) -> Self {
        self.children([child])
    }

    fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn to_text(&self) -> Result<String> {
        let mut writer = EmitterConfig::new().perform_indent(true).create_writer(Vec::new());
        self.write(&mut writer)?;
        Ok(String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n")
    }

    fn write(&self, writer: &mut EventWriter<Vec<u8>>) -> Result<()> {
        let start = XmlEvent::start_element(self.name);
        writer.write(self.attributes.iter().fold(start, |start, (name, value)| start.attr(*name, value)))?;
        self.children.iter().try_for_each(|child| child.write(writer))?;
        writer.write(XmlEvent::end_element())
    }
}
