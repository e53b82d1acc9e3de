//! Model exchange (FMI 2.0, section 3).
//!
//! There are no continuous states. The outputs are those of a linear move from the kept memory to the present inputs,
//! and the memory is kept at each completed step and each event.

use super::device::Events;
use super::mode::{Call, Mode};
use super::state::{Clock, Outputs, Parts};
use super::{Fault, Instance};

/// The share of a step by which a solver may stop short of a time event.
const EARLY: f64 = 1e-3;

fn no_states(count: usize) -> Result<(), Fault> {
    if count == 0 { Ok(()) } else { Err(Fault::Length { given: count, wanted: 0 }) }
}

impl Instance {
    /// `fmi2SetTime`.
    pub fn set_time(&mut self, time: f64) -> Result<(), Fault> {
        self.allow(Call::SetTime)?;
        Fault::finite("the time", time)?;
        let clock = self.state.clock;
        if time == clock.now {
            return Ok(());
        }
        // A solver that locates an event may go back behind its last completed step, which is kept only once passed.
        if clock.accepted > clock.kept && time > clock.accepted {
            let Parts { kept, accepted, .. } = self.parts();
            kept.copy_from_slice(accepted);
            self.state.clock.kept = clock.accepted;
        } else if time < clock.accepted {
            self.state.clock.accepted = clock.kept;
        }
        self.state.clock.now = time;
        self.state.outputs = Outputs::Stale;
        Ok(())
    }

    /// `fmi2CompletedIntegratorStep`. Returns whether an event is due.
    pub fn complete_step(&mut self) -> Result<bool, Fault> {
        self.allow(Call::CompletedStep)?;
        self.refresh()?;
        // A device with steps of its own keeps to them, so that its answer does not depend on the solver's.
        let shortest = if let Events::Every(step) = self.device.events() { (1.0 - EARLY) * step } else { 0.0 };
        if self.state.outputs == Outputs::Tried && self.state.clock.now - self.state.clock.kept > shortest {
            self.state.parts(self.knowns, self.trial.len()).accepted.copy_from_slice(&self.trial);
            self.state.clock.accepted = self.state.clock.now;
        }
        Ok(self.margins()?.iter().any(|&margin| margin <= 0.0))
    }

    /// `fmi2EnterEventMode`.
    pub fn enter_event(&mut self) -> Result<(), Fault> {
        self.allow(Call::EnterEvent)?;
        self.state.mode = Mode::Event;
        self.keep_inputs()
    }

    /// `fmi2NewDiscreteStates`. Returns the time of the next event, where that is known.
    pub fn new_discrete_states(&mut self) -> Result<Option<f64>, Fault> {
        self.allow(Call::NewDiscreteStates)?;
        let Clock { start, now, .. } = self.state.clock;
        match self.device.events() {
            Events::Travel { .. } => self.reset_event_origin().map(|()| None),
            Events::Every(step) => Ok(Some(start + step * ((now - start) / step + 1.0 + EARLY).floor())),
        }
    }

    /// `fmi2EnterContinuousTimeMode`.
    pub fn enter_continuous_time(&mut self) -> Result<(), Fault> {
        self.allow(Call::EnterContinuous)?;
        self.state.mode = Mode::Continuous;
        self.keep_inputs()
    }

    /// The calls on continuous states and their derivatives, of which there are none.
    pub fn continuous_states(&self, count: usize) -> Result<(), Fault> {
        self.allow(Call::ContinuousStates).and(no_states(count))
    }

    /// `fmi2GetNominalsOfContinuousStates`, which is legal before initialisation too.
    pub fn nominals(&self, count: usize) -> Result<(), Fault> {
        self.allow(Call::GetNominals).and(no_states(count))
    }

    /// `fmi2GetEventIndicators`.
    pub fn event_indicators(&mut self, indicators: &mut [f64]) -> Result<(), Fault> {
        self.allow(Call::ContinuousStates)?;
        let wanted = self.device.events().indicators();
        if indicators.len() != wanted {
            return Err(Fault::Length { given: indicators.len(), wanted });
        }
        indicators.copy_from_slice(&self.margins()?[..wanted]);
        Ok(())
    }

    /// How far the watched output may yet rise, and fall, before an event: 1 at the last event, and 0 at the next.
    ///
    /// A solver sees no state here, so nothing else would keep it from stepping over a reversal of the strain.
    fn margins(&mut self) -> Result<[f64; 2], Fault> {
        let Events::Travel { watched, resolution } = self.device.events() else { return Ok([1.0; 2]) };
        let travel = (self.read(watched)?.max(0.0) - self.state.clock.event_origin) / self.state.numbers[resolution];
        Ok([1.0 - travel, 1.0 + travel])
    }

    fn keep_inputs(&mut self) -> Result<(), Fault> {
        self.refresh()?;
        if self.state.outputs == Outputs::Tried {
            self.keep_trial();
        }
        Ok(())
    }
}
