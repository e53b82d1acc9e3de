//! Splitting a test into cycles, and finding where the wire was taut in each.

use std::ops::Range;

use itertools::Itertools;

use super::figures::StressStrain;
use super::notes::Note;
use super::onset::Onset;
use super::options::CycleChoice;
use super::pair::Pair;
use super::pull::Pull;
use super::signal::{self, SlackReading, jitter, make_monotonic, turning_points};
use super::tensile::TensileTest;
use super::trace::Trace;
use crate::InputError;
use crate::law::Lagged;
use crate::series::{argmax, highest, range};

/// From one unloaded state to the next, with any inner loops and holds on the way.
#[derive(Debug, Clone)]
pub struct Cycle {
    /// Its rows of the test, without warm-up or slack.
    pub rows: Range<usize>,
    /// What was taken off the test's strains to put zero where the wire became taut.
    pub strain_offset: f64,
    /// The strain of each row, less the offset and the gauge's jitter.
    pub strain: Vec<f64>,
    /// The stress of each row, less the load cell's offset.
    pub stress: Vec<f64>,
    pub(super) trace: Trace,
}

/// The cycles of a test, in order.
#[derive(Debug, Clone)]
pub struct Cycles {
    /// At least one.
    pub cycles: Vec<Cycle>,
    /// What was left out or moved, for the user.
    pub notes: Vec<Note>,
    pub(super) pull: Option<Pull>,
    /// Where the test is of two opposed wires. The cycles are then those of one of them.
    pub(super) pair: Option<Pair>,
}

/// Well past the 8 to 10 % that these alloys recover.
const MAX_STRAIN: f64 = 0.3;
/// A stress under this share of the test's peak is too small to make a cycle.
const NOISE: f64 = 0.1;
/// A wire that goes slack with this share of its peak strain left has not sprung back.
const MAX_RESIDUAL: f64 = 0.5;
/// A cycle that goes this share as far as the furthest is among the largest.
const LARGE_CYCLE: f64 = 0.8;
const STAYS_LONG: &str = "the specimen does not spring back when it is unloaded";

impl TensileTest {
    /// Splits the test at each unloading, or says why it is no test of a superelastic wire.
    pub fn cycles(&self) -> Result<Cycles, InputError> {
        self.check_columns()?;
        let (mut wire, mut notes) = (self.clone(), Vec::new());
        let broke = wire.end_at_break();
        let pair = signal::is_two_sided(wire.curve()).then(|| Pair::separate(&mut wire)).transpose()?;
        notes.extend(pair.as_ref().map(|pair| Note::OpposedPair { prestrain: pair.prestrain }));
        let turns = turning_points(wire.curve());
        // A broken wire is slack too.
        let whole = (broke && pair.is_none()).then(|| self.curve());
        let after_break = || whole.and_then(|whole| signal::slack_reading(whole, &turning_points(whole)));
        match signal::slack_reading(wire.curve(), &turns).or_else(after_break) {
            Some(SlackReading::Offset(offset)) => {
                wire.stress.iter_mut().for_each(|stress| *stress -= offset);
                notes.push(Note::LoadCellOffset { offset });
            }
            Some(SlackReading::Doubtful(reading)) => notes.push(Note::DoubtfulZero { reading }),
            None => {}
        }
        let (mut cycles, pull) = wire.split(&turns, broke, pair.is_some(), &mut notes)?;
        pair.iter().for_each(|pair| pair.prepend_prestraining(&mut cycles[0].trace));
        Ok(Cycles { cycles, notes, pull, pair })
    }

    /// The whole cycles between `turns`, and the final pull after them.
    fn split(
        &self,
        turns: &[usize],
        mut broke: bool,
        is_pair: bool,
        notes: &mut Vec<Note>,
    ) -> Result<(Vec<Cycle>, Option<Pull>), InputError> {
        let (mut spans, mut rest) = self.whole_spans(turns);
        if spans.is_empty() {
            if broke && turns.len() < 3 {
                return Err(self.not_superelastic("the specimen breaks, and is never unloaded"));
            }
            self.check_recovery(rest)?;
            notes.push(Note::NeverUnloaded);
            // The cycle ends at its last valley.
            let valley = (rest.len() - 1) / 2 * 2;
            spans.push(&rest[..=valley]);
            rest = &rest[valley..];
        }
        let mut cycles = self.zeroed_cycles(&spans, notes)?;
        // A grip that is driven back to zero hides a wire that stayed long, or that parted.
        while cycles
            .pop_if(|cycle| cycle.trace.curve().slack_strain() > MAX_RESIDUAL * cycle.trace.peak_strain)
            .is_some()
        {
            (rest, broke) = (spans[cycles.len()], true);
        }
        if cycles.is_empty() {
            return Err(self.not_superelastic(STAYS_LONG));
        }
        let pull = self.pull(rest, &cycles, broke);
        let cycle = cycles.len() + 1;
        // A pair always ends part-way through a cycle of one of its wires.
        let is_cut_off = !is_pair && rest.len() > 1 && highest(&self.stress[rest[0]..]) > self.noise();
        notes.extend(match &pull {
            Some(pull) => Some(Note::FinalPull { cycle, broke, from: pull.strain[0], to: pull.peak_strain() }),
            None if broke => Some(Note::Broken { cycle }),
            None => is_cut_off.then_some(Note::CutOff { cycle }),
        });
        Ok((cycles, pull))
    }

    /// A cycle for each of `spans`, with zero strain where its wire would carry nothing.
    fn zeroed_cycles(&self, spans: &[&[usize]], notes: &mut Vec<Note>) -> Result<Vec<Cycle>, InputError> {
        let onsets = spans.iter().map(|turns| self.onset(turns)).collect_vec();
        let first = &onsets[0];
        let (zero, taut) = match first.preload.filter(|_| first.origin < 0.0) {
            Some(preload) => {
                notes.push(Note::Preload { stress: preload });
                (first.origin, first.origin)
            }
            None => (0.0, self.strain[first.start] + 2.0 * jitter(&self.strain)),
        };
        let cycles = spans.iter().zip(&onsets).map(|(turns, onset)| self.cycle(turns, onset, zero, taut));
        let cycles = cycles.collect_vec();
        if let Some(cycle) = cycles.iter().find(|cycle| cycle.trace.peak_strain > MAX_STRAIN) {
            let cause = format!("its strain reaches {:.0} %", 100.0 * cycle.trace.peak_strain);
            return Err(self.not_superelastic(&cause).help("check the strain's unit, or the specimen's length"));
        }
        Ok(cycles)
    }

    /// The rise to the highest stress among the turning points `rest`, which follow `cycles`.
    fn pull(&self, rest: &[usize], cycles: &[Cycle], broke: bool) -> Option<Pull> {
        let last = cycles.last()?;
        let stress = &self.stress[rest[0]..=rest[rest.len() - 1]];
        let nearly_highest = 0.97 * highest(stress);
        let top = rest[0] + stress.iter().rposition(|&stress| stress > nearly_highest)?;
        let rows = *rest.iter().step_by(2).rfind(|&&valley| valley < top)?..top + 1;
        let mut strain = self.strain[rows.clone()].iter().map(|strain| strain - last.strain_offset).collect_vec();
        make_monotonic(&mut strain, self.times(&rows), &[0, rows.len() - 1]);
        let reach = cycles.iter().map(|cycle| cycle.trace.peak_strain).fold(0.0, f64::max);
        Pull::past(reach, StressStrain { strain: &strain, stress: &self.stress[rows] }, broke)
            .filter(|pull| pull.peak_strain() < MAX_STRAIN)
    }

    /// The whole test as one cycle with its own zero, for a law that takes compression too.
    pub(super) fn as_one_cycle(&self) -> Result<Cycles, InputError> {
        self.check_columns()?;
        let cycles = vec![self.cut(0..self.strain.len(), 0.0, &turning_points(self.curve()))];
        let notes = vec![Note::Compression];
        Ok(Cycles { cycles, notes, pull: None, pair: None })
    }

    /// Pa.
    fn noise(&self) -> f64 {
        NOISE * highest(&self.stress)
    }

    /// Whether the wire carries more than noise at any of these turning points.
    fn is_loaded(&self, turns: &[usize]) -> bool {
        let noise = self.noise();
        turns.len() > 1 && turns.iter().any(|&row| self.stress[row] > noise)
    }

    /// The turning points of each cycle that ends unloaded, and those that are left.
    fn whole_spans<'a>(&self, turns: &'a [usize]) -> (Vec<&'a [usize]>, &'a [usize]) {
        let noise = self.noise();
        let (mut spans, mut first) = (Vec::new(), 0);
        let (mut peak_strain, mut peak_stress) = (f64::MIN, f64::MIN);
        for valley in (2..turns.len()).step_by(2) {
            peak_strain = peak_strain.max(self.strain[turns[valley - 1]]);
            peak_stress = peak_stress.max(self.stress[turns[valley - 1]]);
            let start = self.strain[turns[first]];
            let strain_left = (self.strain[turns[valley]] - start) / (peak_strain - start);
            let stress_left = self.stress[turns[valley]] / peak_stress;
            // A cycle ends with next to no stress, or else back at its start and under a preload.
            let unloaded = (stress_left < 0.1 && strain_left < 0.5) || (stress_left < 0.35 && strain_left.abs() < 0.05);
            if unloaded || peak_stress < noise {
                spans.extend((peak_stress >= noise).then_some(&turns[first..=valley]));
                (first, peak_strain, peak_stress) = (valley, f64::MIN, f64::MIN);
            }
        }
        (spans, &turns[first..])
    }

    /// A test with no whole cycle will do if some unloading reaches the lower plateau.
    fn check_recovery(&self, turns: &[usize]) -> Result<(), InputError> {
        if turns.len() < 3 || !self.is_loaded(turns) {
            return Err(self.not_superelastic("the specimen is never unloaded"));
        }
        let (compliance, peak_stress) = (self.onset(turns).compliance, highest(&self.stress));
        let (start, amplitude) = (self.strain[turns[0]], range(&self.strain[turns[0]..]));
        // The wire stays taut, and gives back far more strain than its elastic line would.
        let recovers = |(&top, &bottom): (&usize, &usize)| {
            let (strain, stress) = (self.strain[top] - self.strain[bottom], self.stress[top] - self.stress[bottom]);
            let pulls = self.stress[bottom] > 0.1 * peak_stress && self.strain[bottom] > start;
            pulls && stress > 0.1 * peak_stress && strain > (0.1 * amplitude).max(1.5 * compliance * stress)
        };
        match turns[1..].iter().tuples().any(recovers) {
            true => Ok(()),
            false => Err(self.not_superelastic(STAYS_LONG)),
        }
    }

    fn onset(&self, turns: &[usize]) -> Onset {
        let rows = turns[0]..turns[0] + argmax(&self.strain[turns[0]..=turns[turns.len() - 1]]) + 1;
        let part = |rows: Range<usize>| StressStrain { strain: &self.strain[rows.clone()], stress: &self.stress[rows] };
        Onset::of(part(rows.clone()), part(rows.end - 1..turns[turns.len() - 1] + 1), turns[0])
    }

    /// `zero` is the test's zero of strain, and `first_taut` the strain past which its first cycle carried load.
    fn cycle(&self, turns: &[usize], onset: &Onset, zero: f64, first_taut: f64) -> Cycle {
        let (last_top, valley) = (turns[turns.len() - 2], turns[turns.len() - 1]);
        let peak = highest(&self.strain[onset.start..=valley]);
        let amplitude = peak - self.strain[onset.start];
        // The test's own zero stands unless the wire was slack, has lengthened, or starts far from it.
        let moved = onset.origin - first_taut > 0.01 * amplitude || (onset.origin - zero).abs() > 0.05 * amplitude;
        let offset = if moved && onset.origin < peak { onset.origin } else { zero };

        let taut = |row: &usize| self.strain[*row] > offset;
        let start = (onset.start..valley).find(taut).map_or(0, |row| row.saturating_sub(1)).max(onset.start);
        let at_rest = |row: &usize| !taut(row) || (self.strain[*row] - self.strain[valley]).abs() < 1e-3 * amplitude;
        let end = (last_top.max(start + 1)..valley).find(at_rest).unwrap_or(valley);
        self.cut(start..end + 1, offset, turns)
    }

    fn cut(&self, rows: Range<usize>, strain_offset: f64, turns: &[usize]) -> Cycle {
        let mut strain = self.strain[rows.clone()].iter().map(|strain| strain - strain_offset).collect_vec();
        let inner = turns.iter().filter(|&&row| rows.start < row && row + 1 < rows.end).map(|row| row - rows.start);
        let turns = [0].into_iter().chain(inner).chain([rows.len() - 1]).collect_vec();
        make_monotonic(&mut strain, self.times(&rows), &turns);
        let trace = Trace::new(self, rows.clone(), &strain, &turns);
        Cycle { stress: self.stress[rows.clone()].to_vec(), rows, strain_offset, strain, trace }
    }
}

impl Cycle {
    /// The published net's inputs at each row, with the measured stresses fed back. Before it the wire was at rest.
    pub(super) fn lagged_inputs(&self, rate: f64) -> impl Iterator<Item = [f64; 6]> {
        let rows = [(0.0, 0.0); 2].into_iter().chain(self.stress.iter().copied().zip(self.strain.iter().copied()));
        rows.tuple_windows().map(move |(older, last, now)| Lagged::inputs(rate, older, last, now.1))
    }
}

impl Cycles {
    /// The positions of the chosen cycles, or `None` where the test has no cycle of the number asked for.
    pub(super) fn choose(&self, choice: CycleChoice) -> Option<Vec<usize>> {
        let last = self.cycles.len() - 1;
        match choice {
            CycleChoice::All => Some((0..=last).collect()),
            CycleChoice::Number(number) => (number.get() - 1 <= last).then(|| vec![number.get() - 1]),
            CycleChoice::Last => {
                // Measured from the test's own zero, so that a wire that only lengthens keeps its amplitude.
                let reach = self.cycles.iter().map(|cycle| cycle.trace.peak_strain + cycle.strain_offset).collect_vec();
                let (furthest, zero) = (highest(&reach), self.cycles[0].strain_offset);
                let largest =
                    reach.iter().rposition(|reach| reach - zero > LARGE_CYCLE * (furthest - zero)).unwrap_or(last);
                Some([largest, last].into_iter().dedup().collect())
            }
        }
    }
}
