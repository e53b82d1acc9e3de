//! One instance of an FMU, stepped as a wire.

use std::sync::Arc;

use super::binding::Mapped;
use super::component::Component;
use super::error::{CallError, Failure, ImportWarning};
use super::pool::Loaded;
use super::quirks::Quirks;
use crate::Result;
use crate::fmu::Drive;
use crate::law::{Exposure, Reaction, Spring, Wire};

/// A step that an FMU discards is divided, into no more pieces than this.
const MAX_PIECES: u32 = 1024;

/// A stress of compression under this is not worth a word, Pa.
const NOISE: f64 = 1e3;

/// Steps that differ by less than this share are the same but for rounding.
const SAME_STEP: f64 = 1e-6;

/// A bundle of wires that an FMU computes. See [`WireFmu::instantiate`](super::WireFmu::instantiate).
pub struct FmuWire {
    /// Absent only while it goes back to the pool.
    component: Option<Component>,
    fmu: Arc<Loaded>,
    /// The FMU's input and output, scaled to the whole bundle's elongation and force.
    input: Mapped,
    output: Mapped,
    stiffness: Option<Mapped>,
    /// The output of the wire's own temperature, with its value at the last commit.
    temperature: Option<(Mapped, f64)>,
    committed: Point,
    /// The last trial, or the committed point before any.
    tried: Point,
    /// Whether a step has been tried and not committed.
    in_step: bool,
    quirks: Quirks,
    /// The length of the last trial, and into how many pieces a step is divided.
    dt: f64,
    pieces: u32,
    /// The last secant stiffness, for an FMU that reports none.
    secant: f64,
    /// For an FMU that takes steps of one length: its own, or else the first.
    fixed_step: Option<f64>,
    tension_only: bool,
    /// Whether the brace has slack, which was applied as a negative prestrain.
    has_slack: bool,
    /// A force that pushes by less is only rounding.
    noise: f64,
    has_pushed: bool,
    /// Whether the step is part of settling under the pre-strain, which has no velocity.
    is_settling: bool,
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
        quirks: Quirks,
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
        let stiffness = binding.stiffness.map(|variable| variable.scaled(copies, 0.0));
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
        let settings: Vec<_> =
            settings.into_iter().filter_map(|(variable, value)| Some(variable?.setting(value?))).collect();
        let mut component = fmu.start(&settings)?;
        let [answer] = component.get_reals([output.reference]).map_err(|error| fmu.failure(0.0, error))?;
        if !answer.is_finite() {
            return Err(fmu.not_finite(0.0, false));
        }
        let tried = Point { time: 0.0, input: first, output: output.to_si(answer) };
        let is_isothermal = fmu.model.as_ref().is_some_and(|model| model.law.heat().slope.is_none());
        let temperature = binding.wire_temperature.filter(|_| !is_isothermal).map(|variable| (variable, 0.0));
        let mut wire = Self {
            component: Some(component),
            input,
            output,
            stiffness,
            temperature,
            committed: tried,
            tried,
            in_step: false,
            quirks,
            dt: 0.0,
            pieces: 1,
            secant: 0.0,
            fixed_step: fmu.fixed_step,
            tension_only: binding.tension_only.unwrap_or(fmu.model.is_some()),
            has_slack: wire.prestrain < 0.0,
            noise: NOISE * wire.area(),
            has_pushed: false,
            is_settling: false,
            fmu,
        };
        wire.read_temperature().map(|()| wire)
    }

    #[inline]
    fn read_temperature(&mut self) -> Result<()> {
        if let Some((variable, _)) = self.temperature {
            let read = self.component().get_reals([variable.reference]);
            let [own] = read.map_err(|error| self.fmu.failure(self.committed.time, error))?;
            self.temperature = Some((variable, variable.to_si(own)));
        }
        Ok(())
    }

    /// The output after the last step, or after initialisation.
    pub(crate) fn output(&self) -> f64 {
        self.tried.output
    }

    /// What its user should know of its steps so far.
    pub(crate) fn import_warnings(&self) -> Vec<ImportWarning> {
        let is_unasked = self.has_pushed && self.fmu.binding.tension_only.is_none();
        let pushes = is_unasked.then(|| ImportWarning::Pushes { path: self.fmu.path.clone() });
        pushes.into_iter().chain(self.component.iter().flat_map(|component| self.fmu.warnings(component))).collect()
    }

    /// Sets the temperature for the steps to come, between two steps, if the FMU has one.
    pub(crate) fn set_temperature(&mut self, temperature: f64) -> Result<()> {
        let Some(variable) = self.fmu.binding.temperature else { return Ok(()) };
        if !variable.is_input {
            let error = self.fmu.input_error("its temperature is a parameter, and the history's changes");
            return Err(error.help_setting("give a constant one, such as", "temperature", "20 C").into());
        }
        let set = self.component().set_real(variable.reference, variable.to_own(temperature));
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
            return Err(self.fmu.not_finite(time, !self.quirks.rolls_back));
        }
        let (output, stiffness) = self.step(input, dt).map_err(|error| self.fmu.failure(time, error))?;
        if !output.is_finite() {
            return Err(self.fmu.not_finite(time, !self.quirks.rolls_back));
        }
        self.tried = Point { time, input, output };
        Ok((output, stiffness.filter(|stiffness| stiffness.is_finite())))
    }

    #[inline]
    fn step(&mut self, input: f64, dt: f64) -> Result<(f64, Option<f64>), Box<CallError>> {
        self.dt = dt;
        self.advance(input, self.quirks.looks_ahead())?;
        let (answer, stiffness, component) = (self.output, self.stiffness, self.component());
        Ok(match stiffness {
            Some(variable) => {
                let [output, stiffness] = component.get_reals([answer.reference, variable.reference])?;
                (answer.to_si(output), Some(variable.to_si(stiffness)))
            }
            None => (answer.to_si(component.get_reals([answer.reference])?[0]), None),
        })
    }

    /// Moves from the committed point to `input`, in more pieces for as long as the FMU discards them.
    #[inline]
    fn advance(&mut self, input: f64, looks_ahead: bool) -> Result<(), Box<CallError>> {
        let may_divide = self.quirks.rolls_back && self.fmu.capabilities.variable_steps;
        loop {
            if std::mem::replace(&mut self.in_step, true) {
                self.component().restore()?;
            } else if self.quirks.rolls_back {
                self.component().save()?;
            }
            match self.step_in_pieces(input, looks_ahead) {
                Err(error) if error.failure == Failure::Discard && may_divide && self.pieces < MAX_PIECES => {
                    self.pieces *= 2;
                }
                outcome => return outcome,
            }
        }
    }

    #[inline(always)]
    fn step_in_pieces(&mut self, input: f64, looks_ahead: bool) -> Result<(), Box<CallError>> {
        let (from, to, pieces, dt) = (self.committed, self.input, self.pieces, self.dt);
        if let Some(variable) = self.fmu.binding.velocity {
            let velocity = if self.is_settling { 0.0 } else { (input - from.input) / dt };
            self.component().set_real(variable.reference, variable.to_own(velocity))?;
        }
        let (component, share) = (self.component(), if pieces == 1 { 1.0 } else { f64::from(pieces).recip() });
        for piece in 0..pieces {
            let left = f64::from(pieces - 1 - piece) * share;
            component.set_real(to.reference, to.to_own(input - left * (input - from.input)))?;
            component.do_step(from.time + f64::from(piece) * share * dt, share * dt, piece == 0)?;
        }
        if looks_ahead { component.do_step(from.time + dt, share * dt, false) } else { Ok(()) }
    }

    #[inline]
    fn react(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let last = self.tried;
        let (force, stiffness) = self.exchange(elongation, dt)?;
        let floor = if self.tension_only { 0.0 } else { f64::NEG_INFINITY };
        let stiffness = stiffness.unwrap_or_else(|| {
            // A secant through two nearly equal points would be rounding error.
            let (rise, run) = (force.max(floor) - last.output.max(floor), elongation - last.input);
            if run.abs() > 1e-12 * elongation.abs() && rise / run >= 0.0 {
                self.secant = rise / run;
            }
            self.secant
        });
        Ok(if force < floor { Reaction::default() } else { Reaction { force, stiffness } })
    }

    /// Notes a committed force that pushes, and refuses it in a brace with slack.
    #[cold]
    fn note_push(&mut self) -> Result<()> {
        self.has_pushed = true;
        if !self.has_slack {
            return Ok(());
        }
        let error = self.fmu.input_error("it pushes, and a brace with `slack` cannot");
        Err(error.help("for a wire, set `tension_only = true` under [wires.variables]").into())
    }

    fn check_fixed_step(&mut self, dt: f64) -> Result<()> {
        let first = *self.fixed_step.get_or_insert(dt);
        if (dt - first).abs() <= SAME_STEP * first {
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
        self.is_settling = false;
        self.react(elongation, dt)
    }

    #[inline]
    fn commit(&mut self) -> Result<()> {
        if self.quirks.looks_ahead() && self.in_step {
            self.advance(self.tried.input, false).map_err(|error| self.fmu.failure(self.tried.time, error))?;
        }
        // The next step tries fewer pieces, so that one hard moment does not slow the whole run.
        (self.committed, self.in_step, self.pieces) = (self.tried, false, self.pieces.div_ceil(2));
        if self.tried.output < -self.noise && !self.tension_only && !self.has_pushed {
            self.note_push()?;
        }
        self.read_temperature()
    }

    /// This package's FMUs take a step of no length, which before time starts leaves no heat.
    fn settle(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let is_instant = self.fmu.model.is_some() && self.fmu.capabilities.variable_steps;
        self.is_settling = true;
        self.react(elongation, if is_instant { 0.0 } else { dt })
    }

    fn temperature(&self) -> Option<f64> {
        self.temperature.map(|(_, kelvin)| kelvin)
    }

    fn is_late(&self) -> bool {
        self.quirks.lags()
    }

    fn warnings(&self) -> Vec<String> {
        self.import_warnings().iter().map(ToString::to_string).collect()
    }
}

impl Drop for FmuWire {
    fn drop(&mut self) {
        if let Some(component) = self.component.take() {
            self.fmu.put_back(component);
        }
    }
}
