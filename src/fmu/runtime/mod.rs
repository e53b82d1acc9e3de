//! An exported FMU's behaviour, in safe Rust. The C entry points only check pointers and call this.

mod category;
mod device;
mod exchange;
mod fault;
mod location;
mod mode;
mod state;
mod stepping;
mod structure;
mod values;
mod wire;

use std::borrow::Cow;

use bytemuck::Zeroable;

use super::content::{Content, Identity};
use super::variables::Variable;
pub use category::Category;
pub(super) use device::Device;
#[cfg(feature = "tool")]
pub(super) use device::Events;
pub use fault::Fault;
pub use location::read_resources;
use mode::Call;
pub use mode::{Interface, Mode};
pub use state::Handle;
use state::{Clock, Outputs, Saved, State};

/// One instance of an exported FMU. It shares nothing with any other.
///
/// The calls come in FMI's order: [`new`](Self::new); optionally [`set_up`](Self::set_up) and [`set`](Self::set);
/// [`enter_initialisation`](Self::enter_initialisation); optionally `set`;
/// [`exit_initialisation`](Self::exit_initialisation); then for a co-simulation `set`, [`do_step`](Self::do_step) and
/// [`get`](Self::get) in turn. No call in a simulation allocates, save the first of each saved state.
pub struct Instance {
    device: Box<dyn Device>,
    variables: Vec<Variable>,
    /// How many of the variables are inputs and parameters.
    knowns: usize,
    interface: Interface,
    identity: Identity,
    state: State,
    /// The memory that the inputs would lead to, were they kept.
    trial: Vec<f64>,
    saved: Saved,
}

/// The parts of [`State::numbers`].
struct Parts<'a> {
    known: &'a mut [f64],
    slopes: &'a mut [f64],
    kept: &'a mut [f64],
    accepted: &'a mut [f64],
}

impl<'a> Parts<'a> {
    #[inline(always)]
    fn of(numbers: &'a mut [f64], knowns: usize, memory: usize) -> Self {
        let (known, rest) = numbers.split_at_mut(knowns);
        let (slopes, rest) = rest.split_at_mut(knowns);
        let (kept, accepted) = rest.split_at_mut(memory);
        Self { known, slopes, kept, accepted }
    }
}

impl Instance {
    /// `fmi2Instantiate`, given the text of the resource file and the GUID of the description.
    pub fn new(resources: &str, guid: &str, interface: Interface) -> Result<Self, Fault> {
        let identity = Identity::of(resources.as_bytes());
        if guid != identity.guid() {
            return Err(Fault::Guid { given: guid.into(), own: identity.guid() });
        }
        let device = Content::from_text(resources)?.into_device()?;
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
        self.device.warning(Parts::of(&mut self.state.numbers, self.knowns, self.trial.len()).kept)
    }

    #[inline(always)]
    fn allow(&self, call: Call) -> Result<(), Fault> {
        if call.is_legal(self.interface, self.state.mode) { Ok(()) } else { Err(Fault::Order(self.state.mode)) }
    }

    #[inline(always)]
    fn parts(&mut self) -> Parts<'_> {
        Parts::of(&mut self.state.numbers, self.knowns, self.trial.len())
    }

    /// Starts the simulation at the present time, from a new device.
    fn begin(&mut self) -> Result<(), Fault> {
        let Parts { known, .. } = Parts::of(&mut self.state.numbers, self.knowns, self.trial.len());
        self.device.start(known, &mut self.trial)?;
        self.state.clock.start = self.state.clock.now;
        self.keep_trial();
        self.drop_anchor()
    }

    /// Finds the memory that the present inputs lead to in `dt` seconds.
    #[inline(always)]
    fn try_inputs(&mut self, dt: f64) -> Result<(), Fault> {
        let Parts { known, kept, .. } = Parts::of(&mut self.state.numbers, self.knowns, self.trial.len());
        self.state.outputs = Outputs::Stale;
        // An importer's last step may be only the rounding of its time, which a viscous law would take for a blow.
        let dt = if dt > 1e-10 * self.state.clock.now.abs() { dt } else { 0.0 };
        match self.state.mode {
            Mode::Initialising => self.device.start(known, &mut self.trial)?,
            _ => self.device.advance(kept, known, dt, &mut self.trial)?,
        }
        self.state.outputs = Outputs::Tried;
        Ok(())
    }

    /// Brings the outputs up to date with the inputs and the time.
    #[inline(always)]
    fn refresh(&mut self) -> Result<(), Fault> {
        if self.state.outputs == Outputs::Stale { self.retry() } else { Ok(()) }
    }

    fn retry(&mut self) -> Result<(), Fault> {
        self.try_inputs(self.state.clock.now - self.state.clock.kept)
    }

    /// Makes the trial memory the device's past.
    #[inline(always)]
    fn keep_trial(&mut self) {
        Parts::of(&mut self.state.numbers, self.knowns, self.trial.len()).kept.copy_from_slice(&self.trial);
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
