//! One instance of an FMU, stepped as a wire.

use std::sync::Arc;

use super::binding::Port;
use super::component::Component;
use super::error::CallError;
use super::pool::Loaded;
use crate::Result;
use crate::fmu::Drive;
use crate::law::{Exposure, Reaction, Spring, Wire};

/// A bundle of wires that an FMU computes. See [`WireFmu::instantiate`](super::WireFmu::instantiate).
pub struct FmuWire {
    /// Absent only while it goes back to the pool.
    component: Option<Component>,
    fmu: Arc<Loaded>,
    /// The FMU's input and output, scaled to the whole bundle's elongation and force.
    input: Port,
    output: Port,
    stiffness: Option<Port>,
    /// The output of the wire's own temperature, with its value at the last commit.
    temperature: Option<(Port, f64)>,
    committed: Point,
    /// The last trial, or the committed point before any.
    tried: Point,
    /// Whether a step has been tried and not committed.
    in_step: bool,
    rolls_back: bool,
    secant: f64,
    /// The first step, for an FMU that takes no other.
    fixed_step: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Point {
    time: f64,
    input: f64,
    output: f64,
}

impl FmuWire {
    /// Initialises an instance at the input `first`, and otherwise unstretched, whatever start value it declares.
    pub(super) fn new(
        fmu: Arc<Loaded>,
        rolls_back: bool,
        wire: &Wire,
        exposure: &Exposure,
        first: Option<f64>,
    ) -> Result<Self> {
        let binding = &fmu.binding;
        // What the FMU has no parameter for is applied here instead.
        let stretched = if binding.prestrain.is_none() { wire.prestrain * wire.length } else { 0.0 };
        let copies = if binding.count.is_none() { wire.count } else { 1.0 };
        let motion = binding.motion.scaled(if binding.is_strain { wire.length } else { 1.0 }, -stretched);
        let load = binding.load.scaled(if binding.is_stress { wire.area() } else { copies }, 0.0);
        let stiffness = binding.stiffness.map(|port| port.scaled(copies, 0.0));
        let (input, output, unstretched) = match binding.drive {
            Drive::Elongation => (motion, load, -stretched),
            Drive::Force => (load, motion, 0.0),
        };

        let first = first.unwrap_or(unstretched);
        let settings = [
            (binding.diameter, Some(wire.diameter)),
            (binding.length, Some(wire.length)),
            (binding.count, Some(wire.count)),
            (binding.prestrain, Some(wire.prestrain)),
            (binding.rate, exposure.rate),
            (binding.temperature, exposure.temperature),
            (binding.convection, exposure.convection),
            (binding.self_heating, (!exposure.self_heating).then_some(0.0)),
            (Some(input), Some(first)),
        ];
        let settings: Vec<_> = settings.into_iter().filter_map(|(port, value)| Some(port?.setting(value?))).collect();
        let mut component = fmu.start(&settings)?;
        let [answer] = component.get_reals([output.reference]).map_err(|error| fmu.failure(0.0, error))?;
        if !answer.is_finite() {
            return Err(fmu.not_finite(0.0, false));
        }
        let tried = Point { time: 0.0, input: first, output: output.to_si(answer) };
        let (component, committed, in_step, secant, fixed_step) = (Some(component), tried, false, 0.0, None);
        let is_isothermal = fmu.model.as_ref().is_some_and(|model| model.law.heat().slope.is_none());
        let temperature = binding.wire_temperature.filter(|_| !is_isothermal).map(|port| (port, 0.0));
        let mut wire = Self {
            component,
            fmu,
            input,
            output,
            stiffness,
            temperature,
            committed,
            tried,
            in_step,
            rolls_back,
            secant,
            fixed_step,
        };
        wire.read_temperature().map(|()| wire)
    }

    #[inline]
    fn read_temperature(&mut self) -> Result<()> {
        if let Some((port, _)) = self.temperature {
            let read = self.component().get_reals([port.reference]);
            let [own] = read.map_err(|error| self.fmu.failure(self.committed.time, error))?;
            self.temperature = Some((port, port.to_si(own)));
        }
        Ok(())
    }

    /// The output after the last step, or after initialisation.
    pub(crate) fn output(&self) -> f64 {
        self.tried.output
    }

    /// Sets the temperature for the steps to come, between two steps, if the FMU has one.
    pub(crate) fn set_temperature(&mut self, temperature: f64) -> Result<()> {
        let Some(port) = self.fmu.binding.temperature else { return Ok(()) };
        if !port.is_input {
            let error = self.fmu.input_error("its temperature is a parameter, and the history's changes");
            return Err(error.help_setting("give a constant one, such as", "temperature", "20 C").into());
        }
        let set = self.component().set_real(port.reference, port.to_own(temperature));
        set.map_err(|error| self.fmu.failure(self.committed.time, error))
    }

    /// Tries a step to `input`, and returns the output with any stiffness that the FMU reports.
    #[inline]
    pub(crate) fn exchange(&mut self, input: f64, dt: f64) -> Result<(f64, Option<f64>)> {
        if !self.fmu.capabilities.variable_steps {
            self.check_fixed_step(dt)?;
        }
        let time = self.committed.time + dt;
        if !input.is_finite() {
            return Err(self.fmu.not_finite(time, !self.rolls_back));
        }
        let (output, stiffness) = self.step(input, dt).map_err(|error| self.fmu.failure(time, error))?;
        if !output.is_finite() {
            return Err(self.fmu.not_finite(time, !self.rolls_back));
        }
        self.tried = Point { time, input, output };
        Ok((output, stiffness.filter(|stiffness| stiffness.is_finite())))
    }

    #[inline]
    fn step(&mut self, input: f64, dt: f64) -> Result<(f64, Option<f64>), Box<CallError>> {
        let (from, velocity) = (self.committed, self.fmu.binding.velocity);
        let (to, answer, stiffness) = (self.input, self.output, self.stiffness);
        let (is_retry, saves) = (std::mem::replace(&mut self.in_step, true), self.rolls_back);
        let component = self.component();
        if is_retry {
            component.restore()?;
        } else if saves {
            component.save()?;
        }
        component.set_real(to.reference, to.to_own(input))?;
        if let Some(port) = velocity {
            component.set_real(port.reference, port.to_own((input - from.input) / dt))?;
        }
        component.do_step(from.time, dt)?;
        Ok(match stiffness {
            Some(port) => {
                let [output, stiffness] = component.get_reals([answer.reference, port.reference])?;
                (answer.to_si(output), Some(port.to_si(stiffness)))
            }
            None => (answer.to_si(component.get_reals([answer.reference])?[0]), None),
        })
    }

    fn check_fixed_step(&mut self, dt: f64) -> Result<()> {
        let first = *self.fixed_step.get_or_insert(dt);
        if (dt - first).abs() <= 1e-6 * first {
            return Ok(());
        }
        let cause = format!("it takes steps of one length only, and was asked for {first} s and then {dt} s");
        Err(self.fmu.input_error(cause).into())
    }

    #[inline(always)]
    fn component(&mut self) -> &mut Component {
        self.component.as_mut().expect("it is taken only by `drop`")
    }
}

impl Spring for FmuWire {
    #[inline]
    fn trial(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let last = self.tried;
        let (force, stiffness) = self.exchange(elongation, dt)?;
        let stiffness = stiffness.unwrap_or_else(|| {
            // A secant through two nearly equal points would be rounding error.
            let (rise, run) = (force.max(0.0) - last.output.max(0.0), elongation - last.input);
            if run.abs() > 1e-12 * elongation.abs() && rise / run >= 0.0 {
                self.secant = rise / run;
            }
            self.secant
        });
        // A wire never pushes, whatever its FMU does.
        Ok(if force < 0.0 { Reaction::default() } else { Reaction { force, stiffness } })
    }

    #[inline]
    fn commit(&mut self) -> Result<()> {
        (self.committed, self.in_step) = (self.tried, false);
        self.read_temperature()
    }

    /// This package's FMUs take a step of no length, which before time starts leaves no heat.
    fn settle(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        self.trial(elongation, if self.fmu.model.is_some() { 0.0 } else { dt })
    }

    fn temperature(&self) -> Option<f64> {
        self.temperature.map(|(_, kelvin)| kelvin)
    }
}

impl Drop for FmuWire {
    fn drop(&mut self) {
        if let Some(component) = self.component.take() {
            self.fmu.put_back(component);
        }
    }
}
