//! What an FMU does that its description does not say, as a few steps on a spare instance show.

use std::sync::Arc;

use super::FmuWire;
use super::pool::Loaded;
use crate::Result;
use crate::fmu::Drive;
use crate::law::{Exposure, Spring, Wire};

/// The step of the trials, unless the FMU has its own, s.
const STEP: f64 = 1e-3;

/// The trials go to this strain, or to this stress in Pa.
const STRAIN: f64 = 0.02;
const STRESS: f64 = 2e8;

/// A repeated step may differ by this share, since an FMU's own solver may restart after a rollback.
const REPEATABILITY: f64 = 1e-3;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Quirks {
    /// Whether it declares a rollback that works. That of OpenModelica 1.27 overwrites the model's real parameters.
    pub rolls_back: bool,
    /// Whether its output after a step answers the input of the step before, as where a step first works out the
    /// outputs and then updates the states.
    is_late: bool,
}

impl Quirks {
    /// Whether each trial takes a second step, in which the late answer comes, and which is then undone.
    pub fn looks_ahead(self) -> bool {
        self.is_late && self.rolls_back
    }

    /// Whether its answers stay late.
    pub fn lags(self) -> bool {
        self.is_late && !self.rolls_back
    }

    /// Tries `fmu` as this `wire`. One that refuses a trial may still take a study's steps, so its declaration stands.
    pub fn of(fmu: &Arc<Loaded>, wire: &Wire) -> Self {
        let declared = Self { rolls_back: fmu.capabilities.rolls_back, is_late: false };
        if fmu.model.is_some() {
            return declared;
        }
        let stretch = match fmu.binding.drive {
            Drive::Elongation => STRAIN * wire.length,
            Drive::Force => STRESS * wire.area(),
        };
        let trial = |quirks| {
            let spring = FmuWire::new(fmu.clone(), quirks, wire, &Exposure::default(), None)?;
            Ok(Trial { spring, stretch, step: fmu.fixed_step.unwrap_or(STEP) })
        };
        let is_late = trial(Self::default()).and_then(Trial::answers_late).unwrap_or(false);
        let quirks = Self { is_late, ..declared };
        Self { rolls_back: quirks.rolls_back && trial(quirks).and_then(Trial::repeats_a_step).unwrap_or(true), is_late }
    }
}

struct Trial {
    spring: FmuWire,
    stretch: f64,
    step: f64,
}

impl Trial {
    fn answer(&mut self, share: f64) -> Result<f64> {
        Ok(self.spring.exchange(share * self.stretch, self.step)?.0)
    }

    /// Whether a stretch changes nothing until the step after it.
    fn answers_late(mut self) -> Result<bool> {
        let mut keep = |share| self.answer(share).and_then(|output| self.spring.commit().map(|()| output));
        let (at_rest, stretched, held) = (keep(0.0)?, keep(1.0)?, keep(1.0)?);
        Ok(stretched == at_rest && held != stretched)
    }

    fn repeats_a_step(mut self) -> Result<bool> {
        let first = self.answer(1.0)?;
        let again = self.answer(2.0).and_then(|_| self.answer(1.0));
        Ok(again.is_ok_and(|again| (again - first).abs() <= REPEATABILITY * first.abs()))
    }
}
