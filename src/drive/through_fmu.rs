//! Driving an FMU.

use super::curve::Curve;
use super::error::{DriveError, Warning};
use super::loading::{Answers, Control, Loading, Row, Settings};
use crate::Result;
use crate::fmu::{Drive, FmuWire, WireFmu};
use crate::law::{Exposure, Spring, Wire};

/// A foreign FMU's steps are short enough when halving them changes its answer by no more than this share of the peak.
const TOLERANCE: f64 = 1e-3;

/// They are halved no further once there are this many.
const MAX_STEPS: usize = 2_000_000;

/// Drives an FMU along `loading`.
///
/// This package's FMUs are exact at a step for each row. Any other's steps are halved until its answer stands still.
/// An FMU that takes the other of elongation and force is iterated, if it can roll back.
pub fn drive_fmu(fmu: &WireFmu, loading: &Loading, settings: &Settings) -> Result<Curve> {
    let test = Test::new(fmu, loading.checked(settings)?, settings)?;
    let answers = if fmu.model().is_none() && fmu.takes_any_step() { test.settled()? } else { test.run(1)? };
    let mut curve = test.loading.curve(answers, fmu.model(), settings);
    curve.warnings.extend(
        fmu.warnings(false, &Exposure { rate: settings.rate, self_heating: !settings.isothermal, ..test.exposure })
            .into_iter()
            .map(Warning::Fmu),
    );
    Ok(curve)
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
            Control::Strain => (Drive::Elongation, wire.length, wire.area(), 1e8, "stress"),
            Control::Stress => (Drive::Force, wire.area(), wire.length, 1e-2, "strain"),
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

    fn settled(&self) -> Result<Answers> {
        let (mut divisions, mut rough) = (1, self.run(1));
        loop {
            divisions *= 2;
            let is_last = divisions * self.loading.values.len() >= MAX_STEPS;
            rough = match (rough, self.run(divisions)) {
                (Ok(rough), Ok(finer)) => match change(&rough.0, &finer.0) {
                    change if change <= TOLERANCE => return Ok(finer),
                    change if is_last => {
                        return Err(DriveError::Unsettled { percent: 100.0 * change, divisions }.into());
                    }
                    _ => Ok(finer),
                },
                // An FMU's own solver can fail at one step and be right at a shorter.
                (_, Err(error)) | (Err(error), _) if is_last || error.is_bad_input() => return Err(error),
                (_, finer) => finer,
            };
        }
    }

    /// The answer at each row, with this many steps from one row to the next.
    fn run(&self, divisions: usize) -> Result<Answers> {
        let (mut held, mut last) = (self.exposure.temperature, self.loading.values[0]);
        let mut spring =
            self.fmu.load(&self.wire, &self.exposure, if self.direct { last * self.given } else { 0.0 })?;
        let first = match (self.direct, self.loading.rows().nth(1)) {
            (true, _) => spring.output() / self.answered,
            (false, _) if self.fmu.heats() => self.step(&mut spring, last, 0.0, 0.0)?,
            // The first row has no step of its own, and borrows the second's.
            (false, second) => {
                self.step(&mut spring, last, second.map_or(1.0, |row| row.dt) / divisions as f64, 0.0)?
            }
        };
        if self.fmu.heats() {
            // Until time has passed, the wire would take a new temperature of the air as its own at once.
            self.step(&mut spring, last, f64::MIN_POSITIVE, 0.0)?;
        }
        let (mut answers, mut temperatures) = (vec![first], Vec::from_iter(spring.temperature()));
        for Row { time, dt, value, temperature } in self.loading.rows().skip(1) {
            if let Some(changed) = temperature.filter(|_| temperature != held) {
                spring.set_temperature(changed)?;
                held = temperature;
            }
            let mut answer = first;
            for left in (0..divisions).rev() {
                let between = value + (last - value) * (left as f64 / divisions as f64);
                answer = self.step(&mut spring, between, dt / divisions as f64, time)?;
            }
            answers.push(answer);
            temperatures.extend(spring.temperature());
            last = value;
        }
        Ok((answers, temperatures))
    }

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

/// The least input, from zero up, whose output reaches `target`. That input is left as the last trial.
fn invert(spring: &mut FmuWire, target: f64, dt: f64, scale: f64) -> Result<Option<f64>> {
    let mut reaches = |input: f64| spring.exchange(input, dt).map(|(output, _)| output >= target);
    let (mut low, mut high) = (0.0, 0.0);
    while !reaches(high)? {
        (low, high) = (high, scale.max(2.0 * high));
        if high > 128.0 * scale {
            return Ok(None);
        }
    }
    while high - low > 1e-12 * scale {
        let middle = 0.5 * (low + high);
        *(if reaches(middle)? { &mut high } else { &mut low }) = middle;
    }
    reaches(high).map(|_| Some(high))
}
