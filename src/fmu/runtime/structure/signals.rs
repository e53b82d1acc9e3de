//! A structure's inputs and outputs: which there are, and what they are called.

use crate::fmu::Structure;
use crate::fmu::runtime::ground::ground_acceleration;
use crate::fmu::variables::{Role, SiUnit, Variable};

/// What an input or an output is. Floors are counted as drifts are, and braces as the stepper's: its own, then the ports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    Ground(usize),
    Air,
    FloorForce(usize),
    /// The first of a port's three inputs. The next two are its stiffness and its reference.
    PortForce(usize),
    PortTangent,
    Drift(usize),
    Acceleration(usize),
    WireForce(usize),
    WireTemperature(usize),
    Displacement(usize),
    Velocity(usize),
    PortElongation(usize),
    PortVelocity(usize),
}

/// Each variable, in the order of their value references.
pub(super) fn signals(structure: &Structure) -> Vec<(Signal, Variable)> {
    let Structure { wires, braces, ports, plant, .. } = structure;
    let floors: Vec<_> = plant.storeys().iter().map(|name| name.to_lowercase().replace(' ', "_")).enumerate().collect();
    let open_floors = if ports.is_some() { &floors[..] } else { &[] };
    let own: Vec<_> = braces.iter().map(|brace| brace.position.to_string()).enumerate().collect();
    let outside: Vec<_> =
        (own.len()..).zip(ports.iter().flatten().map(|port| port.brace.position.to_string())).collect();

    let mut list = List::default();
    for (index, axis) in plant.axes.iter().enumerate() {
        list.0.push((Signal::Ground(index), ground_acceleration(axis, plant.axes.len(), Role::Input(0.0))));
    }
    if let Some(wires) = wires.as_ref().filter(|_| ports.is_some()) {
        let air = Role::Input(wires.model.conditions(None, wires.exposure.temperature).temperature);
        let description = "Temperature of the air around the structure's own wires";
        list.0.push((Signal::Air, Variable::new("temperature", air, SiUnit::KELVIN, description).positive()));
    }
    list.inputs(open_floors, Signal::FloorForce, "floor_force", SiUnit::NEWTON, "Force on the floor, along its axis");
    for port in outside.chunks(1) {
        let tangent = |_| Signal::PortTangent;
        list.inputs(port, Signal::PortForce, "port_force", SiUnit::NEWTON, "Tension of the device in this position");
        list.inputs(port, tangent, "port_stiffness", SiUnit::STIFFNESS, "Optional: the tangent of that tension");
        list.inputs(port, tangent, "port_reference", SiUnit::METRE, "With a stiffness: the elongation at that tension");
    }

    let acceleration = "Absolute acceleration of the floor";
    list.outputs(&floors, Signal::Drift, "drift", SiUnit::METRE, "Drift of the storey");
    list.outputs(&floors, Signal::Acceleration, "floor_acceleration", SiUnit::ACCELERATION, acceleration);
    list.outputs(&own, Signal::WireForce, "wire_force", SiUnit::NEWTON, "Tension of the wires in this position");
    list.outputs(&own, Signal::WireTemperature, "wire_temperature", SiUnit::KELVIN, "Temperature of those wires");
    list.outputs(open_floors, Signal::Displacement, "floor_displacement", SiUnit::METRE, "Relative to the ground");
    list.outputs(open_floors, Signal::Velocity, "floor_velocity", SiUnit::VELOCITY, "Relative to the ground");
    list.outputs(&outside, Signal::PortElongation, "port_elongation", SiUnit::METRE, "Elongation of the device");
    list.outputs(
        &outside,
        Signal::PortVelocity,
        "port_velocity",
        SiUnit::VELOCITY,
        "Rate at which the brace lengthens",
    );
    list.0
}

#[derive(Default)]
struct List(Vec<(Signal, Variable)>);

/// Floors or braces: the index of each, and what its variables' names end in.
type Places = [(usize, String)];

impl List {
    fn inputs(&mut self, places: &Places, signal: fn(usize) -> Signal, name: &str, unit: SiUnit, text: &'static str) {
        let first = self.0.len();
        self.outputs(places, signal, name, unit, text);
        self.0[first..].iter_mut().for_each(|(_, variable)| variable.role = Role::Input(0.0));
    }

    fn outputs(&mut self, places: &Places, signal: fn(usize) -> Signal, name: &str, unit: SiUnit, text: &'static str) {
        for (index, place) in places {
            self.0.push((signal(*index), Variable::new(format!("{name}_{place}"), Role::Output, unit, text)));
        }
    }
}
