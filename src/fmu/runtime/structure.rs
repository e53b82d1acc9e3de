//! A braced structure as an FMU.

mod signals;

use std::borrow::Cow;
use std::sync::Arc;

use super::Fault;
use super::device::{Device, Events};
use crate::fmu::variables::Variable;
use crate::fmu::{Bracing, Structure};
use crate::law::{Conditions, Exposure, Reaction};
use crate::solver::{Plant, Readings, Stepper, WireSource};
use signals::{Signal, signals};

/// The most steps of its own that the structure takes in one of the importer's.
const MAX_STEPS: f64 = 1e8;

/// Steps that differ by less than this share are the same but for the rounding of time.
const ROUNDING: f64 = 1e-9;

/// A system's step may be this many times the one that was found safe, before the user is told: twice, with
/// room for rounding.
const STEP_MARGIN: f64 = 2.01;

// The memory starts with these. Then come the value of each variable, and the stepper's state.
const PEAK_STRAIN: usize = 0;
/// The time since the start, and the length of the importer's last step.
const AGE: usize = 1;
const LAST_STEP: usize = 2;
/// The temperature that the wires would have at rest.
const RESTING: usize = 3;
const VALUES: usize = 4;

pub(super) struct StructureDevice {
    structure: Structure,
    plant: Arc<Plant>,
    signals: Vec<Signal>,
    /// The value reference of the air's temperature, if that is an input.
    air: Option<usize>,
    stepper: Stepper,
    readings: Readings,
    /// The inputs as they are at the stepper's time, and as they are to be when a step ends.
    applied: Vec<f64>,
    target: Vec<f64>,
    /// The stepper's state in static equilibrium, and the inputs that it was found under.
    rest: Vec<f64>,
    rest_inputs: Vec<f64>,
    warned: Warned,
}

/// What the user has been warned of since the start.
#[derive(Default)]
struct Warned {
    strain: bool,
    step: bool,
    air: bool,
    /// The last temperature of the air that was checked.
    checked_air: f64,
}

/// The tension that a port's three inputs give at no elongation, and their stiffness.
fn port_reaction(inputs: &[f64]) -> Reaction {
    Reaction { force: inputs[0] - inputs[1] * inputs[2], stiffness: inputs[1] }
}

/// The structure in static equilibrium with its wires, and with the ports' forces among `inputs`.
fn at_rest(structure: &Structure, plant: &Arc<Plant>, signals: &[Signal], inputs: &[f64]) -> Result<Stepper, Fault> {
    let given = |wanted| signals.iter().position(|&signal| signal == wanted).map(|index| &inputs[index..]);
    let kernel = structure.wires.as_ref().map(|Bracing { model, exposure, .. }| {
        model.kernel(&Exposure {
            temperature: given(Signal::Air).map(|air| air[0]).or(exposure.temperature),
            ..*exposure
        })
    });
    let braces: Vec<_> =
        structure.braces.iter().copied().chain(structure.ports.iter().flatten().map(|port| port.brace)).collect();
    let mut sources = (0..).map(|index| match given(Signal::PortForce(index)) {
        Some(inputs) => Some(WireSource::Linear(port_reaction(inputs))),
        // Each brace has a kernel of its own, which follows the air.
        None => kernel.clone().map(|kernel| WireSource::Native(Arc::new(kernel))),
    });
    let no_law = || crate::InvalidValue { key: "wires".into(), cause: "is needed for the braces".into() }.into();
    Ok(Stepper::restorable(plant.clone(), &braces, structure.step, |_| sources.next().flatten().ok_or_else(no_law))?)
}

/// Overwrites the inputs of the ports of a system with those of its rest.
fn hold_ports(structure: &Structure, signals: &[Signal], inputs: &mut [f64]) {
    let firsts = (0..inputs.len()).filter(|&index| matches!(signals[index], Signal::PortForce(_)));
    for (first, port) in firsts.zip(structure.ports.iter().flatten()) {
        if let Some([force, stiffness]) = port.at_rest {
            inputs[first..][..3].copy_from_slice(&[force, stiffness, 0.0]);
        }
    }
}

impl StructureDevice {
    pub fn new(structure: Structure) -> Result<Self, Fault> {
        let Structure { step, wires, braces, ports, plant } = &structure;
        Fault::check("the structure's step", *step, *step > 0.0, "above zero")?;
        let mut all = braces.iter().chain(ports.iter().flatten().map(|port| &port.brace));
        if !plant.is_consistent() || all.any(|brace| brace.port >= plant.first_hinge) {
            return Err(Fault::Unsupported("the parts of the structure do not fit one another"));
        }
        wires.iter().try_for_each(|wires| wires.model.check()).map_err(crate::Error::from)?;
        let (signals, variables): (Vec<_>, Vec<_>) = signals(&structure).into_iter().unzip();
        let mut inputs: Vec<_> = variables.iter().map_while(Variable::start).collect();
        hold_ports(&structure, &signals, &mut inputs);
        let (plant, mut rest) = (Arc::new(plant.clone()), Vec::new());
        let mut stepper = at_rest(&structure, &plant, &signals, &inputs)?;
        stepper.save(|piece| rest.extend_from_slice(piece));
        Ok(Self {
            air: signals.iter().position(|&signal| signal == Signal::Air),
            readings: Readings::new(&plant),
            applied: inputs.clone(),
            target: inputs.clone(),
            rest_inputs: inputs,
            warned: Warned::default(),
            structure,
            plant,
            signals,
            stepper,
            rest,
        })
    }

    /// Whether its ports' devices are the wires of a system.
    fn is_in_system(&self) -> bool {
        self.structure.ports.iter().flatten().any(|port| port.at_rest.is_some())
    }

    /// Lets the structure go from rest, under the inputs that are `applied`.
    fn release(&mut self) -> Result<(), Fault> {
        let is_static = |&index: &usize| !matches!(self.signals[index], Signal::Ground(_) | Signal::FloorForce(_));
        if (0..self.applied.len()).filter(is_static).any(|index| self.applied[index] != self.rest_inputs[index]) {
            self.stepper = at_rest(&self.structure, &self.plant, &self.signals, &self.applied)?;
            self.rest_inputs.copy_from_slice(&self.applied);
            save(&mut self.stepper, &mut self.rest);
        }
        restore(&mut self.stepper, &self.rest);
        self.air.into_iter().for_each(|air| self.tune(self.applied[air]));
        for (signal, &force) in self.signals.iter().zip(&self.applied) {
            if let &Signal::FloorForce(floor) = signal {
                self.stepper.add_floor_force(floor, force);
            }
        }
        self.stepper.release(self.ground());
        Ok(())
    }

    /// Takes up the state in `memory`.
    fn resume(&mut self, memory: &[f64]) -> Result<(), Fault> {
        let (values, state) = memory[VALUES..].split_at(self.signals.len());
        self.applied.copy_from_slice(&values[..self.target.len()]);
        // Some importers give their inputs only after initialisation, so the first air is taken to have been there all along.
        if let Some(air) = self.air.filter(|&air| memory[AGE] == 0.0 && self.target[air] != self.applied[air]) {
            self.applied[air] = self.target[air];
            return self.release();
        }
        restore(&mut self.stepper, state);
        if self.air.is_some() {
            self.tune(memory[RESTING]);
        }
        Ok(())
    }

    /// Sets the laws for wires that would have this `temperature` at rest.
    fn tune(&mut self, temperature: f64) {
        let Some(wires) = &self.structure.wires else { return };
        for (kernel, _) in self.stepper.laws_mut().filter(|(kernel, _)| kernel.conditions().temperature != temperature)
        {
            wires.model.law.retune(kernel, Conditions { temperature, ..kernel.conditions() });
        }
    }

    /// Takes one of the `left` steps over which the inputs move linearly to their target.
    fn step(&mut self, left: u32) -> Result<(), Fault> {
        let (dt, kept) = (self.stepper.step_length(), f64::from(left - 1) / f64::from(left));
        for ((applied, target), signal) in self.applied.iter_mut().zip(&self.target).zip(&self.signals) {
            let before = std::mem::replace(applied, target + kept * (*applied - target));
            match (*signal, &self.structure.wires) {
                (Signal::FloorForce(floor), _) => self.stepper.add_floor_force(floor, *applied - before),
                (Signal::Air, Some(wires)) => self.stepper.laws_mut().for_each(|(kernel, state)| {
                    wires.model.law.follow_air(kernel, state, [before, *applied], dt);
                }),
                _ => {}
            }
        }
        for (first, signal) in self.signals[..self.applied.len()].iter().enumerate() {
            if let &Signal::PortForce(brace) = signal {
                self.stepper.set_linear_force(brace, port_reaction(&self.applied[first..]));
            }
        }
        Ok(self.stepper.step(self.ground())?)
    }

    /// The acceleration along each axis, of which there may be only one.
    fn ground(&self) -> [f64; 2] {
        [self.applied[0], if self.plant.axes.len() > 1 { self.applied[1] } else { 0.0 }]
    }

    /// Writes all of `memory` but its times.
    fn store(&mut self, memory: &mut [f64]) {
        self.stepper.read(&mut self.readings);
        let own = self.stepper.wires().take(self.structure.braces.len());
        memory[PEAK_STRAIN] = own.fold(0.0, |peak, wire| wire.peak_strain.max(peak));
        memory[RESTING] = self.stepper.laws_mut().next().map_or(0.0, |(kernel, _)| kernel.conditions().temperature);
        let (values, state) = memory[VALUES..].split_at_mut(self.signals.len());
        values.iter_mut().enumerate().for_each(|(reference, value)| *value = self.value(reference));
        save(&mut self.stepper, state);
    }

    fn value(&self, reference: usize) -> f64 {
        let wire = |brace| self.stepper.wires().nth(brace).unwrap_or_default();
        match self.signals[reference] {
            Signal::Drift(storey) => self.stepper.drifts()[storey],
            Signal::Acceleration(floor) => self.readings.accelerations[floor],
            Signal::WireForce(brace) => wire(brace).force,
            Signal::WireTemperature(brace) => wire(brace).temperature,
            Signal::Displacement(floor) => self.stepper.floor_motion(floor)[0],
            Signal::Velocity(floor) => self.stepper.floor_motion(floor)[1],
            Signal::PortElongation(brace) => wire(brace).elongation,
            Signal::PortVelocity(brace) => self.stepper.brace_velocity(brace),
            _ => self.applied[reference],
        }
    }

    /// What is amiss with a temperature of the air that has not been checked yet.
    fn air_warning(&mut self, memory: &[f64]) -> Option<Cow<'static, str>> {
        let (air, wires) = (memory[VALUES + self.air?], self.structure.wires.as_ref()?);
        if self.warned.air || std::mem::replace(&mut self.warned.checked_air, air) == air {
            return None;
        }
        let warning =
            super::wire::conditions_warning(&wires.model, wires.model.conditions(wires.exposure.rate, Some(air)));
        self.warned.air = warning.is_some();
        warning
    }
}

fn save(stepper: &mut Stepper, mut state: &mut [f64]) {
    stepper.save(|piece| {
        let (here, rest) = std::mem::take(&mut state).split_at_mut(piece.len());
        here.copy_from_slice(piece);
        state = rest;
    });
}

fn restore(stepper: &mut Stepper, mut state: &[f64]) {
    stepper.restore(|piece| {
        let (here, rest) = state.split_at(piece.len());
        piece.copy_from_slice(here);
        state = rest;
    });
}

impl Device for StructureDevice {
    fn variables(&self) -> Vec<Variable> {
        signals(&self.structure).into_iter().map(|(_, variable)| variable).collect()
    }

    fn memory(&self) -> usize {
        VALUES + self.signals.len() + self.rest.len()
    }

    fn start(&mut self, known: &[f64], to: &mut [f64]) -> Result<(), Fault> {
        self.warned = Warned::default();
        self.applied.copy_from_slice(known);
        hold_ports(&self.structure, &self.signals, &mut self.applied);
        self.release()?;
        (to[AGE], to[LAST_STEP]) = (0.0, 0.0);
        self.store(to);
        Ok(())
    }

    fn advance(&mut self, from: &[f64], known: &[f64], dt: f64, to: &mut [f64]) -> Result<(), Fault> {
        if dt == 0.0 {
            to.copy_from_slice(from);
            return Ok(());
        }
        let steps = (dt / self.structure.step * (1.0 - ROUNDING)).ceil();
        Fault::check("the step", dt, steps <= MAX_STEPS, "within reason")?;
        self.target.copy_from_slice(known);
        if from[AGE] == 0.0 {
            hold_ports(&self.structure, &self.signals, &mut self.target);
        }
        self.resume(from)?;
        if (dt / steps / self.stepper.step_length() - 1.0).abs() > ROUNDING {
            self.stepper.set_step(dt / steps)?;
        }
        (1..=steps as u32).rev().try_for_each(|left| self.step(left))?;
        (to[AGE], to[LAST_STEP]) = (from[AGE] + dt, dt);
        self.store(to);
        Ok(())
    }

    fn output(&self, reference: usize, _known: &[f64], memory: &[f64]) -> f64 {
        memory[VALUES + reference]
    }

    /// A force moves the structure only as time passes, so a loop that is closed around it is no algebraic one.
    fn depends(&self, output: usize, on: usize, initially: bool) -> bool {
        match (self.signals[output], self.signals[on]) {
            (Signal::Acceleration(_), _) => true,
            (_, Signal::FloorForce(_)) => false,
            (_, Signal::PortForce(_) | Signal::PortTangent) => initially && !self.is_in_system(),
            _ => true,
        }
    }

    fn events(&self) -> Events {
        Events::Every(self.structure.step)
    }

    fn warning(&mut self, memory: &[f64]) -> Option<Cow<'static, str>> {
        let limit = |wires: &Bracing| wires.strain_limit.min(super::wire::largest_strain(&wires.model));
        if !self.warned.strain && self.structure.wires.as_ref().is_some_and(|wires| memory[PEAK_STRAIN] > limit(wires))
        {
            self.warned.strain = true;
            return Some("a wire's strain has passed its limit, or the largest that its law was fitted on".into());
        }
        let safe = self.structure.step;
        if !self.warned.step && memory[LAST_STEP] > STEP_MARGIN * safe && self.is_in_system() {
            self.warned.step = true;
            return Some(format!("the step is too long for this system to be trusted: use {safe} s").into());
        }
        self.air_warning(memory)
    }
}
