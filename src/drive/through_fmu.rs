//! Driving an FMU.

use itertools::{Itertools, chain};

use super::curve::Curve;
use super::error::{DriveError, Warning};
use super::loading::{Answers, Control, Loading, Row, Settings};
use crate::fmu::{Drive, FmuWire, ImportWarning, WireFmu};
use crate::law::{Exposure, Spring, Wire};
use crate::{Error, Result};

/// A foreign FMU's steps are short enough when halving them changes its answer by no more than this share of the peak.
const TOLERANCE: f64 = 1e-3;

/// They are halved no further once there are this many.
const MAX_STEPS: f64 = 2e6;

/// The most steps of one length. Each is kept in memory.
const MAX_EVEN_STEPS: f64 = 2e7;

/// A step this much longer than the rows' spacing is the same but for rounding.
const SAME_STEP: f64 = 1.001;

/// The size of a usual stress, in Pa, and of a usual strain.
const USUAL_STRESS: f64 = 1e8;
const USUAL_STRAIN: f64 = 1e-2;

/// An input is looked for up to this many times the usual one, and is found to this share of the usual one.
const MAX_INPUT: f64 = 128.0;
const INPUT_TOLERANCE: f64 = 1e-12;

/// Drives an FMU along `loading`.
///
/// This package's FMUs are exact at a step for each row. One with a fixed step keeps to that, and any other's steps are
/// halved until its answer stands still. An FMU that takes the other of elongation and force is iterated, if it can roll
/// back.
pub fn drive_fmu(fmu: &WireFmu, loading: &Loading, settings: &Settings) -> Result<Curve> {
    let test = Test::new(fmu, loading.checked(settings)?, settings)?;
    let is_exact = fmu.model().is_some() && fmu.takes_any_step();
    let run = if is_exact || fmu.fixed_step().is_some() { test.run(1)? } else { test.converged()? };
    let mut curve = test.loading.curve(run.answers, fmu.model(), settings);
    let exposure = Exposure { rate: settings.rate, self_heating: !settings.isothermal, ..test.exposure };
    // Only a structure suffers from a late answer, or has to know whether to cut off a push.
    let matters = |warning: &_| !matches!(warning, ImportWarning::Late { .. } | ImportWarning::Pushes { .. });
    curve.warnings.extend(chain(fmu.warnings(false, &exposure), run.warnings).filter(matters).map(Warning::Fmu));
    curve.warnings.extend(run.doubt);
    Ok(curve)
}

/// One pass along the history.
struct Run {
    answers: Answers,
    warnings: Vec<ImportWarning>,
    /// Why its step may be too long.
    doubt: Option<Warning>,
}

/// A tensile test of an FMU.
struct Test<'a> {
    fmu: &'a WireFmu,
    loading: Loading<'a>,
    wire: Wire,
    /// At the start.
    exposure: Exposure,
    /// Whether the history prescribes the FMU's input, and not its output.
    direct: bool,
    /// The elongation or force for a unit of the history's quantity, and for a unit of the answer.
    given: f64,
    answered: f64,
    /// The size of a usual answer.
    usual: f64,
}

impl<'a> Test<'a> {
    fn new(fmu: &'a WireFmu, loading: Loading<'a>, settings: &Settings) -> Result<Self> {
        let wire = fmu.test_wire(&settings.specimen)?;
        let (drive, given, answered, usual, other) = match loading.control {
            Control::Strain => (Drive::Elongation, wire.length, wire.area(), USUAL_STRESS, "stress"),
            Control::Stress => (Drive::Force, wire.area(), wire.length, USUAL_STRAIN, "strain"),
        };
        let direct = fmu.drive() == drive;
        if !direct && (!fmu.rolls_back() || fmu.model().is_some_and(|model| !model.law.is_safe())) {
            return Err(DriveError::OtherInput(other).into());
        }
        if let Some(row) = loading.rows().skip(1).find(|row| row.dt == 0.0 && fmu.model().is_none()) {
            return Err(DriveError::Instant(row.time).into());
        }
        let exposure = loading.exposure(fmu.model(), settings);
        Ok(Self { fmu, loading, wire, exposure, direct, given, answered, usual })
    }

    /// Halves the steps until the answer stops changing.
    fn converged(&self) -> Result<Run> {
        let (mut divisions, mut rough) = (1, self.run(1));
        loop {
            divisions *= 2;
            let is_last = divisions as f64 * self.steps() >= MAX_STEPS;
            rough = match (rough, self.run(divisions)) {
                (Ok(rough), Ok(finer)) => match change(&rough.answers.values, &finer.answers.values) {
                    change if change <= TOLERANCE => return Ok(finer),
                    change if is_last => {
                        return Err(DriveError::Unsettled { percent: 100.0 * change, divisions }.into());
                    }
                    _ => Ok(finer),
                },
                (Ok(rough), Err(Error::Import(error))) if error.is_refusal() && !self.fmu.takes_any_step() => {
                    return Ok(Run { doubt: Some(Warning::Unchecked(error.to_string())), ..rough });
                }
                // An FMU's own solver can fail at one step and be right at a shorter.
                (_, Err(error)) | (Err(error), _) if is_last || error.is_bad_input() => return Err(error),
                (_, finer) => finer,
            };
        }
    }

    /// The shortest time from one row to the next.
    fn spacing(&self) -> f64 {
        self.loading.rows().map(|row| row.dt).filter(|&dt| dt > 0.0).reduce(f64::min).unwrap_or(1.0)
    }

    /// For an FMU that cannot vary its step: its own, or else one that misses no row.
    fn even_step(&self) -> Option<f64> {
        (!self.fmu.takes_any_step()).then(|| self.fmu.fixed_step().unwrap_or_else(|| self.spacing()))
    }

    /// How many steps a run takes, before they are divided. It is at least one, so that the halving ends.
    fn steps(&self) -> f64 {
        let duration = self.loading.rows().map(|row| row.dt).sum::<f64>();
        self.even_step().map_or(self.loading.values.len() as f64, |step| duration / step).max(1.0)
    }

    /// The answer at each row, with each step divided into this many.
    fn run(&self, divisions: usize) -> Result<Run> {
        let rows = self.loading.rows().collect_vec();
        let (answers, warnings) = match self.even_step() {
            Some(step) => self.follow_evenly(&rows, step / divisions as f64)?,
            None => self.follow(&rows, divisions)?,
        };
        let skipping = self.fmu.fixed_step().filter(|&step| rows.len() > 1 && step > SAME_STEP * self.spacing());
        Ok(Run { answers, warnings, doubt: skipping.map(Warning::SkipsRows) })
    }

    /// Follows the history in steps of one length, and reads the answer at each row between two of them.
    fn follow_evenly(&self, rows: &[Row], step: f64) -> Result<(Answers, Vec<ImportWarning>)> {
        let place = |row: &Row| (row.time - rows[0].time) / step;
        let (steps, lag) = (rows.last().map_or(0.0, place).ceil(), usize::from(self.fmu.lags()));
        if steps > MAX_EVEN_STEPS {
            return Err(DriveError::TooManySteps { steps, step }.into());
        }
        let even = (0..=steps as usize + lag).map(|taken| {
            let time = rows[0].time + taken as f64 * step;
            let next = rows[rows.partition_point(|row| row.time < time).min(rows.len() - 1)];
            let before = rows[rows.partition_point(|row| row.time < next.time).saturating_sub(1)];
            let left = if next.dt > 0.0 { ((next.time - time) / next.dt).max(0.0) } else { 0.0 };
            Row { time, dt: step, value: next.value + left * (before.value - next.value), ..next }
        });
        let (answers, warnings) = self.follow(&even.collect_vec(), 1)?;
        let at_rows = |even: &[f64]| {
            let at = |row| {
                let (place, last) = (place(row) + lag as f64, even.len().checked_sub(1)?);
                let [below, above] = [place.floor(), place.ceil()].map(|index| even[(index as usize).min(last)]);
                Some(below + place.fract() * (above - below))
            };
            rows.iter().map_while(at).collect()
        };
        Ok((Answers { values: at_rows(&answers.values), temperatures: at_rows(&answers.temperatures) }, warnings))
    }

    /// Follows `rows`, with this many steps from one to the next.
    fn follow(&self, rows: &[Row], divisions: usize) -> Result<(Answers, Vec<ImportWarning>)> {
        let (mut held, mut last, start) = (self.exposure.temperature, rows[0].value, rows[0].time);
        let mut spring =
            self.fmu.load(&self.wire, &self.exposure, if self.direct { last * self.given } else { 0.0 })?;
        let first = match (self.direct, rows.get(1)) {
            (true, _) => spring.output() / self.answered,
            (false, _) if self.fmu.heats() => self.step(&mut spring, last, 0.0, start)?,
            // The first row has no step of its own, and borrows the second's.
            (false, second) => {
                let dt = second.map(|row| row.dt).or(self.fmu.fixed_step()).unwrap_or(1.0);
                self.step(&mut spring, last, dt / divisions as f64, start)?
            }
        };
        if self.fmu.heats() {
            // Until time has passed, the wire would take a new temperature of the air as its own at once.
            self.step(&mut spring, last, f64::MIN_POSITIVE, start)?;
        }
        let (mut values, mut temperatures) = (vec![first], Vec::from_iter(spring.temperature()));
        for &Row { time, dt, value, temperature } in &rows[1..] {
            if let Some(changed) = temperature.filter(|_| temperature != held) {
                spring.set_temperature(changed)?;
                held = temperature;
            }
            let mut answer = first;
            for left in (0..divisions).rev() {
                let between = value + (last - value) * (left as f64 / divisions as f64);
                answer = self.step(&mut spring, between, dt / divisions as f64, time)?;
            }
            values.push(answer);
            temperatures.extend(spring.temperature());
            last = value;
        }
        Ok((Answers { values, temperatures }, spring.import_warnings()))
    }

    /// Takes one step to `value`, and returns the answer. `time` is that of the row, for an error to name.
    fn step(&self, spring: &mut FmuWire, value: f64, dt: f64, time: f64) -> Result<f64> {
        let answer = match self.direct {
            true => spring.exchange(value * self.given, dt)?.0,
            false => {
                invert(spring, value * self.given, dt, self.usual * self.answered)?.ok_or(DriveError::NoAnswer(time))?
            }
        };
        spring.commit().map(|()| answer / self.answered)
    }
}

/// The largest difference, as a share of the peak of `finer`.
fn change(rough: &[f64], finer: &[f64]) -> f64 {
    let peak = finer.iter().fold(f64::MIN_POSITIVE, |peak, answer| peak.max(answer.abs()));
    rough.iter().zip(finer).fold(0.0, |most: f64, (rough, finer)| most.max((rough - finer).abs())) / peak
}

/// The least input, from zero up, whose output reaches `target`, by bisection. That input is left as the last trial.
fn invert(spring: &mut FmuWire, target: f64, dt: f64, usual: f64) -> Result<Option<f64>> {
    let mut reaches = |input: f64| spring.exchange(input, dt).map(|(output, _)| output >= target);
    let (mut low, mut high) = (0.0, 0.0);
    while !reaches(high)? {
        (low, high) = (high, usual.max(2.0 * high));
        if high > MAX_INPUT * usual {
            return Ok(None);
        }
    }
    while high - low > INPUT_TOLERANCE * usual {
        let middle = 0.5 * (low + high);
        (low, high) = if reaches(middle)? { (low, middle) } else { (middle, high) };
    }
    reaches(high).map(|_| Some(high))
}
