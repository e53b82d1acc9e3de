//! A test split into cycles, with those that were asked for.

use itertools::chain;

use super::cycles::{Cycle, Cycles};
use super::heat;
use super::notes::Note;
use super::options::CycleChoice;
use super::pull::Pull;
use super::tensile::TensileTest;
use crate::InputError;
use crate::law::Exposure;
use crate::series::subsample;

/// The most cycles of one test that are fitted. More add time and no knowledge.
const MAX_FITTED_CYCLES: usize = 40;

/// Fewer idle rows than this, and a smaller move of the zero of strain, are not worth a note.
const MIN_IDLE_ROWS: usize = 10;
const MIN_ZERO_MOVE: f64 = 5e-6;

/// A test with its cycles, and those of them that were asked for.
pub(super) struct SplitTest<'a> {
    pub test: &'a TensileTest,
    pub cycles: Cycles,
    pub chosen: Vec<usize>,
    /// Whether the test's temperature is the wire's own, and not the air's.
    pub reads_wire: bool,
}

impl<'a> SplitTest<'a> {
    /// The `viscous` law as published needs a clock, and takes compression.
    pub fn new(test: &'a TensileTest, choice: CycleChoice, viscous: bool) -> Result<Self, InputError> {
        if viscous && test.time.is_none() {
            let error = InputError::new(&test.file, "`ode` as published needs strain rates, and the test has no time");
            return Err(error.help("add a time column, or fit the law's safe form"));
        }
        let cycles = if viscous && test.has_compression() { test.as_one_cycle()? } else { test.cycles()? };
        let chosen = cycles.choose(choice).ok_or_else(|| {
            let cause = format!("the cycle asked for is past its last, which is cycle {}", cycles.cycles.len());
            InputError::new(&test.file, cause)
        })?;
        let mut split = Self { test, cycles, chosen, reads_wire: false };
        if !viscous && heat::reads_wire(&split) {
            let air = split.cycles.cycles[0].trace.readings[0];
            split.cycles.cycles.iter_mut().for_each(|cycle| cycle.trace.temperature = Some(air));
            split.reads_wire = true;
        }
        Ok(split)
    }

    /// The time from the end of the cycle before to the start of this one, s.
    pub fn pause_before(&self, index: usize) -> f64 {
        let (cycles, time) = (&self.cycles.cycles, self.test.time.as_ref());
        let pause =
            |(before, time): (usize, &Vec<f64>)| time[cycles[index].rows.start] - time[cycles[before].rows.end - 1];
        index.checked_sub(1).zip(time).map_or(0.0, pause).max(0.0)
    }

    /// A test with no clock is taken to be too slow to warm the wire.
    pub fn exposure(&self, cycle: &Cycle) -> Exposure {
        Exposure {
            rate: cycle.trace.rate,
            temperature: cycle.trace.temperature,
            diameter: self.test.specimen.diameter.map(|diameter| diameter.0),
            convection: None,
            self_heating: self.test.time.is_some(),
        }
    }

    /// The indices of the chosen cycles that are fitted.
    pub fn fitted(&self) -> impl Iterator<Item = usize> {
        subsample(&self.chosen, MAX_FITTED_CYCLES).copied()
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Cycle> {
        self.chosen.iter().map(|&index| &self.cycles.cycles[index])
    }

    /// The final pull, with the conditions of the cycle before it.
    pub fn pull(&self) -> Option<(&Pull, Exposure)> {
        Some((self.cycles.pull.as_ref()?, self.exposure(self.cycles.cycles.last()?)))
    }

    /// What was left out of the test, or moved in it.
    pub fn notes(&self) -> Vec<Note> {
        let rows = self.cycles.cycles[0].rows.start;
        let offset = self.chosen().last().map(|cycle| cycle.strain_offset);
        chain!(
            self.cycles.notes.iter().copied(),
            self.reads_wire.then_some(Note::WireTemperature),
            (rows >= MIN_IDLE_ROWS).then_some(Note::IdleRows { rows }),
            offset.filter(|offset| offset.abs() > MIN_ZERO_MOVE).map(|strain| Note::ZeroMoved { strain }),
        )
        .collect()
    }
}
