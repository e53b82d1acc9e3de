//! An instance's whole state as plain data, the saved copies of it, and its serialised form.

use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::{Pod, Zeroable};

use super::Fault;
use super::mode::{Interface, Mode};
use crate::fmu::content::{FORMAT, Identity};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Clock {
    pub start: f64,
    /// `f64::MAX` where there is no stop time.
    pub stop: f64,
    pub now: f64,
    /// The time of the kept memory.
    pub kept: f64,
    /// Model exchange: the time of the memory that the solver has accepted, and may yet go back on. No later than
    /// `kept` where there is none.
    pub accepted: f64,
    /// Model exchange: where the quantity that raises events stood at the last one.
    pub event_origin: f64,
}

/// Which memory the outputs are read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outputs {
    /// None: an input or the time has changed.
    Stale,
    /// The instance's trial memory, which is no part of the state.
    Tried,
    Kept,
}

#[derive(Debug, Clone)]
pub(super) struct State {
    pub mode: Mode,
    pub outputs: Outputs,
    pub clock: Clock,
    /// The inputs and parameters, their derivatives, the kept memory, and under model exchange the accepted one.
    pub numbers: Vec<f64>,
}

/// The parts of [`State::numbers`].
pub(super) struct Parts<'a> {
    pub known: &'a mut [f64],
    pub slopes: &'a mut [f64],
    pub kept: &'a mut [f64],
    pub accepted: &'a mut [f64],
}

impl State {
    #[inline(always)]
    pub fn parts(&mut self, knowns: usize, memory: usize) -> Parts<'_> {
        let (known, rest) = self.numbers.split_at_mut(knowns);
        let (slopes, rest) = rest.split_at_mut(knowns);
        let (kept, accepted) = rest.split_at_mut(memory);
        Parts { known, slopes, kept, accepted }
    }

    /// As `clone_from`, and never allocating.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.mode = other.mode;
        self.outputs = if other.outputs == Outputs::Kept { Outputs::Kept } else { Outputs::Stale };
        self.clock = other.clock;
        self.numbers.copy_from_slice(&other.numbers);
    }
}

/// An `fmi2FMUstate`: a serial number above the index of a slot, and zero for none.
///
/// It is no pointer, so one that is stale, foreign or made up is refused and never followed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(usize);

impl Handle {
    const SLOT_BITS: u32 = usize::BITS / 2;

    fn new(slot: usize) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(1);
        Self(SERIAL.fetch_add(1, Ordering::Relaxed) << Self::SLOT_BITS | (slot + 1))
    }

    fn slot(self) -> usize {
        (self.0 & ((1 << Self::SLOT_BITS) - 1)).wrapping_sub(1)
    }
}

/// The saved states of one instance. A freed slot keeps its buffer for the next.
#[derive(Debug, Default)]
pub(super) struct Saved {
    slots: Vec<(Handle, State)>,
    free: Vec<usize>,
}

impl Saved {
    #[inline(always)]
    pub fn get(&mut self, handle: Handle) -> Result<&mut State, Fault> {
        match self.slots.get_mut(handle.slot()) {
            Some((own, state)) if *own == handle => Ok(state),
            _ => Err(Fault::State("is null, was freed, or belongs to another instance")),
        }
    }

    #[cold]
    pub fn add(&mut self, state: &State) -> Handle {
        let slot = self.free.pop().unwrap_or(self.slots.len());
        if slot == self.slots.len() {
            self.slots.push((Handle::default(), state.clone()));
            self.free.reserve(self.slots.len());
        }
        let (handle, copy) = &mut self.slots[slot];
        *handle = Handle::new(slot);
        copy.copy_from(state);
        *handle
    }

    pub fn free(&mut self, handle: Handle) -> Result<(), Fault> {
        self.get(handle)?;
        self.slots[handle.slot()].0 = Handle::default();
        self.free.push(handle.slot());
        Ok(())
    }
}

const MAGIC: &[u8; 8] = b"sma-fmu\0";

/// The magic number, the format, the model's identity, then a byte each for interface, mode and outputs.
const HEADER: usize = MAGIC.len() + size_of::<u32>() + size_of::<Identity>() + 3;

impl State {
    /// A header, little-endian numbers and a checksum, the same on every platform.
    pub fn encode(&self, interface: Interface, identity: Identity) -> Vec<u8> {
        let flags = [interface as u8, self.mode as u8, u8::from(self.outputs == Outputs::Kept)];
        let mut bytes = [&MAGIC[..], &FORMAT.to_le_bytes(), &identity.0, &flags].concat();
        let clock: &[f64] = bytemuck::cast_slice(std::slice::from_ref(&self.clock));
        bytes.extend(clock.iter().chain(&self.numbers).flat_map(|number| number.to_le_bytes()));
        bytes.extend(Identity::of(&bytes).0);
        bytes
    }

    /// The state that `bytes` hold, which must be of this one's model and size. The error says what is wrong with it.
    pub fn decode(&self, bytes: &[u8], interface: Interface, identity: Identity) -> Result<Self, &'static str> {
        const DAMAGED: &str = "is damaged";
        let rest = bytes.strip_prefix(MAGIC).ok_or("was not serialised by an FMU of this kind")?;
        let rest = rest.strip_prefix(&FORMAT.to_le_bytes()).ok_or("has the format of another release")?;
        let (checked, checksum) = bytes.split_last_chunk().ok_or(DAMAGED)?;
        if Identity::of(checked).0 != *checksum {
            return Err(DAMAGED);
        }
        let rest = rest.strip_prefix(&identity.0).ok_or("belongs to another model")?;
        let &[saved_interface, mode, kept] = rest.first_chunk().ok_or(DAMAGED)?;
        if saved_interface != interface as u8 {
            return Err("belongs to the other of model exchange and co-simulation");
        }
        let body = checked.get(HEADER..).ok_or(DAMAGED)?;
        if body.len() != size_of::<Clock>() + size_of_val(&self.numbers[..]) {
            return Err(DAMAGED);
        }
        let numbers: Vec<f64> = body.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number)).collect();
        let (clock, rest) = numbers.split_at(size_of::<Clock>() / size_of::<f64>());
        let mode = *Mode::ALL.get(usize::from(mode)).ok_or(DAMAGED)?;
        let foreign_mode = match interface {
            Interface::ModelExchange => mode == Mode::Stepping,
            Interface::CoSimulation => matches!(mode, Mode::Event | Mode::Continuous),
        };
        if foreign_mode || numbers.iter().any(|number| !number.is_finite()) {
            return Err(DAMAGED);
        }
        let outputs = if kept == 1 { Outputs::Kept } else { Outputs::Stale };
        Ok(State { mode, outputs, clock: bytemuck::cast_slice(clock)[0], numbers: rest.to_vec() })
    }
}
