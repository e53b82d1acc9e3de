//! An instance, and the calls that model exchange and co-simulation share (FMI 2.0, section 2.1).

use std::borrow::Cow;

use bytemuck::Zeroable;

use super::Fault;
use super::device::{Device, Events};
use super::ground::GroundDevice;
use super::mode::{Call, Interface, Mode};
use super::state::{Clock, Handle, Outputs, Parts, Saved, State};
use super::structure::StructureDevice;
use super::wire::WireDevice;
use crate::fmu::content::{Content, Identity};
use crate::fmu::variables::{Role, Variable};

/// The relative step of a forward difference: near the root of the machine's precision.
const DIFFERENCE_STEP: f64 = 1e-7;

/// A step shorter than this share of the time is only the rounding of an importer's clock.
const TIME_ROUNDING: f64 = 1e-10;

pub(in crate::fmu) fn device_for(content: Content) -> Result<Box<dyn Device>, Fault> {
    match content {
        Content::Wire { drive, model, fitting } => Ok(Box::new(WireDevice::new(*model, drive, fitting)?)),
        Content::Ground(motion) => Ok(Box::new(GroundDevice::new(motion)?)),
        Content::Structure(structure) => Ok(Box::new(StructureDevice::new(*structure)?)),
    }
}

/// One instance of an exported FMU. It shares nothing with any other.
///
/// The calls come in FMI's order: [`new`](Self::new); optionally [`set_up`](Self::set_up) and [`set`](Self::set);
/// [`enter_initialisation`](Self::enter_initialisation); optionally `set`;
/// [`exit_initialisation`](Self::exit_initialisation); then for a co-simulation `set`, [`do_step`](Self::do_step) and
/// [`get`](Self::get) in turn. No call in a simulation allocates, save the first of each saved state.
pub struct Instance {
    pub(super) device: Box<dyn Device>,
    pub(super) variables: Vec<Variable>,
    /// How many of the variables are inputs and parameters.
    pub(super) knowns: usize,
    interface: Interface,
    identity: Identity,
    pub(super) state: State,
    /// The memory that the inputs would lead to, were they kept.
    pub(super) trial: Vec<f64>,
    saved: Saved,
}

impl Instance {
    /// `fmi2Instantiate`, given the text of the resource file and the GUID of the description.
    pub fn new(resources: &str, guid: &str, interface: Interface) -> Result<Self, Fault> {
        let identity = Identity::of(resources.as_bytes());
        if guid != identity.guid() {
            return Err(Fault::Guid { given: guid.into(), own: identity.guid() });
        }
        let device = device_for(Content::from_text(resources)?)?;
        let variables = device.variables();
        let knowns = variables.iter().map_while(Variable::start).count();
        let memories = if interface == Interface::ModelExchange { 2 } else { 1 };
        let numbers = vec![0.0; 2 * knowns + memories * device.memory()];
        let state = State { mode: Mode::Instantiated, outputs: Outputs::Stale, clock: Clock::zeroed(), numbers };
        let (trial, saved) = (vec![0.0; device.memory()], Saved::default());
        let mut instance = Self { device, variables, knowns, interface, identity, state, trial, saved };
        instance.reset();
        Ok(instance)
    }

    /// `fmi2Reset`. Saved states stay valid.
    pub fn reset(&mut self) {
        self.state.mode = Mode::Instantiated;
        self.state.outputs = Outputs::Stale;
        self.state.clock = Clock { stop: f64::MAX, ..Clock::zeroed() };
        self.state.numbers.fill(0.0);
        self.trial.fill(0.0);
        let starts = self.variables.iter().map_while(Variable::start);
        self.state.numbers.iter_mut().zip(starts).for_each(|(number, start)| *number = start);
    }

    /// `fmi2SetupExperiment`.
    pub fn set_up(&mut self, start: f64, stop: Option<f64>) -> Result<(), Fault> {
        self.allow(Call::SetupExperiment)?;
        let stop = stop.unwrap_or(f64::MAX).clamp(f64::MIN, f64::MAX);
        Fault::finite("the start time", start)?;
        Fault::check("the stop time", stop, stop >= start, "no earlier than the start time")?;
        self.state.clock.now = start;
        self.state.clock.stop = stop;
        Ok(())
    }

    /// `fmi2EnterInitializationMode`.
    pub fn enter_initialisation(&mut self) -> Result<(), Fault> {
        self.allow(Call::EnterInitialisation)?;
        self.state.mode = Mode::Initialising;
        Ok(())
    }

    /// `fmi2ExitInitializationMode`.
    pub fn exit_initialisation(&mut self) -> Result<(), Fault> {
        self.allow(Call::ExitInitialisation)?;
        self.begin()?;
        self.state.mode = match self.interface {
            Interface::ModelExchange => Mode::Event,
            Interface::CoSimulation => Mode::Stepping,
        };
        Ok(())
    }

    /// `fmi2Terminate`.
    pub fn terminate(&mut self) -> Result<(), Fault> {
        self.allow(Call::Terminate)?;
        self.state.mode = Mode::Terminated;
        Ok(())
    }

    /// `fmi2SetReal`, for one variable.
    #[inline]
    pub fn set(&mut self, reference: u32, value: f64) -> Result<(), Fault> {
        self.allow(Call::Set)?;
        let index = self.known(reference)?;
        let variable = &self.variables[index];
        let wanted = if variable.positive { "finite and above zero" } else { "finite" };
        Fault::check(&variable.name, value, value > 0.0 || !variable.positive, wanted)?;
        if self.state.numbers[index] == value {
            return Ok(());
        }
        let initialised = !matches!(self.state.mode, Mode::Instantiated | Mode::Initialising);
        if initialised && matches!(variable.role, Role::Parameter(_)) {
            return self.set_late(index, value);
        }
        self.state.numbers[index] = value;
        self.state.outputs = Outputs::Stale;
        Ok(())
    }

    /// OpenModelica's importer sets parameters after initialisation. Until time passes, starting again is harmless.
    #[cold]
    fn set_late(&mut self, index: usize, value: f64) -> Result<(), Fault> {
        if self.state.clock.now != self.state.clock.start {
            return Err(Fault::Fixed(self.variables[index].name.to_string()));
        }
        self.state.numbers[index] = value;
        self.begin()
    }

    /// `fmi2GetReal`, for one variable. An output follows the inputs at once, and nothing is remembered of that.
    #[inline]
    pub fn get(&mut self, reference: u32) -> Result<f64, Fault> {
        if (reference as usize) < self.knowns {
            return Ok(self.state.numbers[reference as usize]);
        }
        let index = self.output(reference)?;
        self.read(index)
    }

    /// `fmi2GetDirectionalDerivative`, for one output, along `seeds` of the inputs or parameters `by`.
    pub fn directional_derivative(&mut self, of: u32, by: &[u32], seeds: &[f64]) -> Result<f64, Fault> {
        let output = self.output(of)?;
        by.iter().zip(seeds).try_fold(0.0, |sum, (&by, &seed)| {
            Fault::finite("a seed", seed)?;
            Ok(sum + seed * self.partial_derivative(output, self.known(by)?)?)
        })
    }

    fn partial_derivative(&mut self, output: usize, by: usize) -> Result<f64, Fault> {
        self.refresh()?;
        let (known, memory) = self.present();
        match self.device.slope(output, by, known, memory) {
            Some(slope) => Ok(slope),
            None => self.difference(output, by),
        }
    }

    fn difference(&mut self, output: usize, by: usize) -> Result<f64, Fault> {
        let (value, outputs) = (self.state.numbers[by], self.state.outputs);
        let moved = value + DIFFERENCE_STEP * value.abs().max(self.variables[by].unit.nominal);
        let [above, here] = [moved, value].map(|value| {
            self.state.numbers[by] = value;
            self.retry().and_then(|()| self.read(output))
        });
        if outputs == Outputs::Kept {
            self.state.outputs = outputs;
        }
        Ok((above? - here?) / (moved - value))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, output: usize) -> Result<f64, Fault> {
        self.refresh()?;
        let (known, memory) = self.present();
        let value = self.device.output(output, known, memory);
        Fault::finite(&self.variables[output].name, value).map(|()| value)
    }

    #[inline(always)]
    fn known(&self, reference: u32) -> Result<usize, Fault> {
        match reference as usize {
            index if index < self.knowns => Ok(index),
            _ => Err(Fault::Reference { kind: "input or parameter", reference }),
        }
    }

    #[inline(always)]
    fn output(&self, reference: u32) -> Result<usize, Fault> {
        match reference as usize {
            index if (self.knowns..self.variables.len()).contains(&index) => {
                self.allow(Call::GetOutput).map(|()| index)
            }
            _ => Err(Fault::Reference { kind: "output", reference }),
        }
    }

    /// `fmi2GetFMUstate`: saves the state over the one in `handle`, or as a new one where that is null.
    #[inline]
    pub fn save(&mut self, handle: &mut Handle) -> Result<(), Fault> {
        if *handle == Handle::default() {
            *handle = self.saved.add(&self.state);
        } else {
            self.saved.get(*handle)?.copy_from(&self.state);
        }
        Ok(())
    }

    /// `fmi2SetFMUstate`.
    #[inline]
    pub fn restore(&mut self, handle: Handle) -> Result<(), Fault> {
        self.state.copy_from(self.saved.get(handle)?);
        Ok(())
    }

    /// `fmi2FreeFMUstate`: makes `handle` null, and ignores one that is.
    pub fn forget(&mut self, handle: &mut Handle) -> Result<(), Fault> {
        if *handle == Handle::default() {
            Ok(())
        } else {
            self.saved.free(*handle).map(|()| *handle = Handle::default())
        }
    }

    /// `fmi2SerializeFMUstate`.
    pub fn serialise(&mut self, handle: Handle) -> Result<Vec<u8>, Fault> {
        Ok(self.saved.get(handle)?.encode(self.interface, self.identity))
    }

    /// `fmi2DeSerializeFMUstate`: saves the state that `bytes` hold. No bytes make it panic.
    pub fn deserialise(&mut self, bytes: &[u8]) -> Result<Handle, Fault> {
        Ok(self.saved.add(&self.state.decode(bytes, self.interface, self.identity).map_err(Fault::State)?))
    }

    /// Ends the simulation after a fault, so that an importer which ignores a status gets no wrong numbers.
    pub fn fail(&mut self) {
        self.state.mode = Mode::Failed;
    }

    /// Where the instance stands.
    pub fn mode(&self) -> Mode {
        self.state.mode
    }

    /// What the user should know of the present state, such as a strain past the fitted range. Given once a run.
    #[inline]
    pub fn warning(&mut self) -> Option<Cow<'static, str>> {
        self.device.warning(self.state.parts(self.knowns, self.trial.len()).kept)
    }

    #[inline(always)]
    pub(super) fn allow(&self, call: Call) -> Result<(), Fault> {
        if call.is_legal(self.interface, self.state.mode) { Ok(()) } else { Err(Fault::Order(self.state.mode)) }
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> Parts<'_> {
        self.state.parts(self.knowns, self.trial.len())
    }

    /// Starts the simulation at the present time, from a new device.
    fn begin(&mut self) -> Result<(), Fault> {
        let Parts { known, .. } = self.state.parts(self.knowns, self.trial.len());
        self.device.start(known, &mut self.trial)?;
        self.state.clock.start = self.state.clock.now;
        self.keep_trial();
        self.reset_event_origin()
    }

    /// Measures the travel to the next event from the present state.
    pub(super) fn reset_event_origin(&mut self) -> Result<(), Fault> {
        if let Events::Travel { watched, .. } = self.device.events() {
            self.state.clock.event_origin = self.read(watched)?.max(0.0);
        }
        Ok(())
    }

    /// Finds the memory that the present inputs lead to in `dt` seconds.
    #[inline(always)]
    pub(super) fn try_inputs(&mut self, dt: f64) -> Result<(), Fault> {
        self.state.outputs = Outputs::Stale;
        // Over so short a step, a viscous law would see an enormous strain rate.
        let dt = if dt > TIME_ROUNDING * self.state.clock.now.abs() { dt } else { 0.0 };
        let is_initialising = self.state.mode == Mode::Initialising;
        let Parts { known, kept, .. } = self.state.parts(self.knowns, self.trial.len());
        if is_initialising {
            self.device.start(known, &mut self.trial)?;
        } else {
            self.device.advance(kept, known, dt, &mut self.trial)?;
        }
        self.state.outputs = Outputs::Tried;
        Ok(())
    }

    /// Brings the outputs up to date with the inputs and the time.
    #[inline(always)]
    pub(super) fn refresh(&mut self) -> Result<(), Fault> {
        if self.state.outputs == Outputs::Stale { self.retry() } else { Ok(()) }
    }

    fn retry(&mut self) -> Result<(), Fault> {
        self.try_inputs(self.state.clock.now - self.state.clock.kept)
    }

    /// Commits the trial memory.
    #[inline(always)]
    pub(super) fn keep_trial(&mut self) {
        self.state.parts(self.knowns, self.trial.len()).kept.copy_from_slice(&self.trial);
        let clock = &mut self.state.clock;
        (clock.kept, clock.accepted) = (clock.now, clock.now);
        self.state.outputs = Outputs::Kept;
    }

    /// The known variables, and the memory that the outputs are read from.
    #[inline(always)]
    fn present(&self) -> (&[f64], &[f64]) {
        let numbers = &self.state.numbers;
        let kept = &numbers[2 * self.knowns..][..self.trial.len()];
        (&numbers[..self.knowns], if self.state.outputs == Outputs::Tried { &self.trial } else { kept })
    }
}
