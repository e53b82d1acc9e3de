//! A braced structure as an FMU.

use std::borrow::Cow;
use std::sync::Arc;

use super::Fault;
use super::device::{Device, Events};
use crate::fmu::Structure;
use crate::fmu::variables::{Role, SiUnit, Variable};
use crate::solver::{Readings, Stepper, WireSource};

/// The most steps of its own that the structure takes in one of the importer's.
const MAX_STEPS: f64 = 1e8;

/// Steps that differ by less than this share are the same but for the rounding of time.
const ROUNDING: f64 = 1e-9;

/// The memory is the outputs, the wires' peak strain, then the stepper's state.
pub(super) struct StructureDevice {
    stepper: Stepper,
    readings: Readings,
    /// The stepper's state in static equilibrium.
    rest: Vec<f64>,
    step: f64,
    outputs: usize,
    strain_limit: f64,
    warned: bool,
}

impl StructureDevice {
    pub fn new(Structure { step, wires, braces, plant }: Structure) -> Result<Self, Fault> {
        Fault::check("the structure's step", step, step > 0.0, "above zero")?;
        if !plant.is_consistent() || braces.iter().any(|brace| brace.port >= plant.first_hinge) {
            return Err(Fault::Unsupported("the parts of the structure do not fit one another"));
        }
        let (mut kernel, mut strain_limit) = (None, f64::MAX);
        if let Some(wires) = wires {
            wires.model.check().map_err(crate::Error::from)?;
            kernel = Some(Arc::new(wires.model.kernel(&wires.exposure)));
            strain_limit = wires.strain_limit.min(super::wire::largest_strain(&wires.model));
        }
        let (readings, outputs) = (Readings::new(&plant), 2 * plant.floors.count() + 2 * braces.len());
        let no_law = || crate::InvalidValue { key: "wires".into(), cause: "is needed for the braces".into() }.into();
        let mut stepper = Stepper::restorable(Arc::new(plant), &braces, step, |_| {
            kernel.clone().map(WireSource::Native).ok_or_else(no_law)
        })?;
        let mut rest = Vec::new();
        stepper.save(|piece| rest.extend_from_slice(piece));
        Ok(Self { stepper, readings, rest, step, outputs, strain_limit, warned: false })
    }

    /// Writes the stepper's outputs and state to `memory`.
    fn store(&mut self, memory: &mut [f64]) {
        self.stepper.read(&mut self.readings);
        let (head, mut state) = memory.split_at_mut(self.outputs + 1);
        let peak_strain = self.stepper.wires().fold(0.0, |peak, wire| wire.peak_strain.max(peak));
        let floors = self.stepper.drifts().iter().chain(&self.readings.accelerations).copied();
        let wires =
            self.stepper.wires().map(|wire| wire.force).chain(self.stepper.wires().map(|wire| wire.temperature));
        let values = floors.chain(wires).chain([peak_strain]);
        head.iter_mut().zip(values).for_each(|(to, value)| *to = value);
        self.stepper.save(|piece| {
            let (here, rest) = std::mem::take(&mut state).split_at_mut(piece.len());
            here.copy_from_slice(piece);
            state = rest;
        });
    }
}

fn restore(stepper: &mut Stepper, mut state: &[f64]) {
    stepper.restore(|piece| {
        let (here, rest) = state.split_at(piece.len());
        piece.copy_from_slice(here);
        state = rest;
    });
}

/// The acceleration along each axis, of which there may be only one.
fn ground(axes: &[f64]) -> [f64; 2] {
    [axes[0], axes.get(1).copied().unwrap_or(0.0)]
}

impl Device for StructureDevice {
    fn variables(&self) -> Vec<Variable> {
        let plant = self.stepper.plant();
        let input = |axis: &String| {
            let suffix = if plant.axes.len() > 1 { format!("_{}", axis.to_lowercase()) } else { String::new() };
            let name = format!("ground_acceleration{suffix}");
            Variable::new(name, Role::Input(0.0), SiUnit::ACCELERATION, "Acceleration of the ground")
        };
        let output = |name: &str, of: &str, unit, description| {
            Variable::new(format!("{name}_{}", of.to_lowercase().replace(' ', "_")), Role::Output, unit, description)
        };
        let storeys = plant.storeys();
        let drifts = storeys.iter().map(|storey| output("drift", storey, SiUnit::METRE, "Drift of the storey"));
        let accelerations = storeys.iter().map(|floor| {
            output("floor_acceleration", floor, SiUnit::ACCELERATION, "Absolute acceleration of the floor")
        });
        let forces = self.stepper.braces().map(|wire| {
            output("wire_force", &wire.position.to_string(), SiUnit::NEWTON, "Tension of the wires in this position")
        });
        let temperatures = self.stepper.braces().map(|wire| {
            output("wire_temperature", &wire.position.to_string(), SiUnit::KELVIN, "Temperature of those wires")
        });
        plant.axes.iter().map(input).chain(drifts).chain(accelerations).chain(forces).chain(temperatures).collect()
    }

    fn memory(&self) -> usize {
        self.outputs + 1 + self.rest.len()
    }

    fn start(&mut self, known: &[f64], to: &mut [f64]) -> Result<(), Fault> {
        self.warned = false;
        restore(&mut self.stepper, &self.rest);
        self.stepper.release(ground(known));
        self.store(to);
        Ok(())
    }

    fn advance(&mut self, from: &[f64], known: &[f64], dt: f64, to: &mut [f64]) -> Result<(), Fault> {
        if dt == 0.0 {
            to.copy_from_slice(from);
            return Ok(());
        }
        let steps = (dt / self.step * (1.0 - ROUNDING)).ceil();
        Fault::check("the step", dt, steps <= MAX_STEPS, "within reason")?;
        restore(&mut self.stepper, &from[self.outputs + 1..]);
        if (dt / steps / self.stepper.step_length() - 1.0).abs() > ROUNDING {
            self.stepper.set_step(dt / steps)?;
        }
        let (first, last) = (ground(self.stepper.ground()), ground(known));
        for step in 1..=steps as u32 {
            let share = f64::from(step) / steps;
            self.stepper.step([0, 1].map(|axis| (1.0 - share) * first[axis] + share * last[axis]))?;
        }
        self.store(to);
        Ok(())
    }

    fn output(&self, reference: usize, known: &[f64], memory: &[f64]) -> f64 {
        memory[reference - known.len()]
    }

    fn events(&self) -> Events {
        Events::Every(self.step)
    }

    fn warning(&mut self, memory: &[f64]) -> Option<Cow<'static, str>> {
        let due = !self.warned && memory[self.outputs] > self.strain_limit;
        self.warned |= due;
        due.then_some("a wire's strain has passed its limit, or the largest that its law was fitted on".into())
    }
}
