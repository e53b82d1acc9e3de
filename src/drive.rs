//! Driving one wire along a history of strain or of stress, natively or through an FMU.
//!
//! ```
//! use sma_cosim::drive::{Control, Loading, Settings, drive_model};
//! use sma_cosim::law::{Flag, Law, Model};
//! use sma_cosim::units::Stress;
//!
//! let flag = Flag { modulus: Stress(40e9), activation_stress: Stress(400e6), beta: 0.5, ..Flag::default() };
//! let (time, values) = ([0.0, 1.0, 2.0], [0.0, 0.04, 0.02]);
//! let loading = Loading { control: Control::Strain, time: &time, values: &values, temperature: None };
//! let curve = drive_model(&Model::from(Law::Flag(flag)), &loading, &Settings::default())?;
//! assert!((curve.stress[2] - 200e6).abs() < 1.0);
//! # Ok::<(), sma_cosim::Error>(())
//! ```

use std::io::Write;

use itertools::{Itertools, izip};

use crate::fmu::{Drive, FmuWire, WireFmu};
use crate::law::{Conditions, Model, Spring, State};
use crate::{Error, Result};

/// What a history prescribes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Control {
    /// The strain, as a fraction.
    Strain,
    /// The stress, Pa.
    Stress,
}

/// A history, linear between its rows. Its columns are of one length.
#[derive(Debug, Clone, Copy)]
pub struct Loading<'a> {
    /// What `values` are.
    pub control: Control,
    /// s, never falling.
    pub time: &'a [f64],
    /// Strains or stresses.
    pub values: &'a [f64],
    /// K.
    pub temperature: Option<&'a [f64]>,
}

/// What a history leaves open, in SI.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Settings {
    /// The strain rate that the law is set for. By default the history's own, kept within the tested range.
    pub rate: Option<f64>,
    /// Takes the place of the history's temperatures. With neither, the law is at that of its calibration.
    pub temperature: Option<f64>,
    /// For an FMU that gives a force. By default the FMU's own.
    pub diameter: Option<f64>,
    /// For an FMU that takes an elongation. By default the FMU's own.
    pub length: Option<f64>,
}

/// A wire's answer to a history, row for row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    /// s.
    pub time: Vec<f64>,
    /// A fraction.
    pub strain: Vec<f64>,
    /// Pa.
    pub stress: Vec<f64>,
    /// Where the run left the ranges that the law was fitted on.
    pub warnings: Vec<String>,
}

/// Why a wire did not follow a history.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DriveError {
    /// The history has no rows, columns of different lengths, or a time that falls.
    #[error("a history needs at least one row, columns of one length, and a time that never falls")]
    Shape,
    /// The law gives no one strain for a stress.
    #[error("this `{0}` law cannot be driven by stress, which leaves its strain open: give a history of strain")]
    StressDrive(&'static str),
    /// The FMU takes the other quantity, and cannot be iterated.
    #[error("the FMU cannot be iterated to follow this history: give a history of {0}")]
    OtherInput(&'static str),
    /// The wire cannot get there.
    #[error("the wire has no answer to the history at {0} s")]
    NoAnswer(f64),
}

impl From<DriveError> for Error {
    fn from(error: DriveError) -> Self {
        Self::Refused(Box::new(error))
    }
}

/// Drives a law along `loading`, from a wire that has never been stretched.
pub fn drive_model(model: &Model, loading: &Loading, settings: &Settings) -> Result<Curve> {
    model.check()?;
    if loading.control == Control::Stress && !model.law.allows_stress_drive() {
        return Err(DriveError::StressDrive(model.law.name()).into());
    }
    let loading = loading.checked(settings)?;
    let mut conditions = model.conditions(loading.rate(Some(model), settings), settings.temperature);
    let (mut kernel, mut state) = (model.law.kernel(conditions), State::default());
    let answers = loading.rows().map(|Row { time, dt, value, temperature }| {
        if let Some(temperature) = temperature.filter(|&temperature| temperature != conditions.temperature) {
            conditions.temperature = temperature;
            model.law.retune(&mut kernel, conditions);
        }
        let answer = match loading.control {
            Control::Strain => Some(kernel.advance(&mut state, value, dt).stress),
            Control::Stress => kernel.step_to_stress(&{ state }, value, dt, &mut state).map(|_| state.strain),
        };
        answer.filter(|answer| answer.is_finite()).ok_or(DriveError::NoAnswer(time))
    });
    Ok(loading.curve(answers.try_collect()?, Some(model), settings))
}

/// Drives an FMU along `loading`, a communication step for each row.
///
/// An FMU that takes the other of elongation and force is iterated, if it can roll back.
pub fn drive_fmu(fmu: &WireFmu, loading: &Loading, settings: &Settings) -> Result<Curve> {
    let loading = loading.checked(settings)?;
    let wire = fmu.specimen(settings.diameter, settings.length)?;
    // From the history's quantity, and from the answer's, to the FMU's.
    let (direct, given, answered, other) = match loading.control {
        Control::Strain => (fmu.drive() == Drive::Elongation, wire.length, wire.area(), "stress"),
        Control::Stress => (fmu.drive() == Drive::Force, wire.area(), wire.length, "strain"),
    };
    if !direct && (!fmu.rolls_back() || fmu.model().is_some_and(|model| !model.law.is_safe())) {
        return Err(DriveError::OtherInput(other).into());
    }
    let mut held = settings.temperature.or(loading.temperature.map(|temperatures| temperatures[0]));
    let first = if direct { loading.values[0] * given } else { 0.0 };
    let mut spring = fmu.load(&wire, loading.rate(fmu.model(), settings), held, first)?;
    let mut answers = Vec::with_capacity(loading.time.len());
    for (index, Row { time, dt, value, temperature }) in loading.rows().enumerate() {
        if let Some(changed) = temperature.filter(|_| temperature != held) {
            spring.set_temperature(changed)?;
            held = temperature;
        }
        let answer = match (direct, index) {
            (true, 0) => spring.output(),
            (true, _) => spring.exchange(value * given, dt)?.0,
            (false, _) => {
                // An FMU takes no step of no length, so the first row borrows the second's.
                let dt = if index == 0 { loading.rows().nth(1).map_or(1.0, |row| row.dt) } else { dt };
                let scale = answered * if loading.control == Control::Stress { 1e-2 } else { 1e8 };
                invert(&mut spring, value * given, dt, scale)?.ok_or(DriveError::NoAnswer(time))?
            }
        };
        spring.commit()?;
        answers.push(answer / answered);
    }
    Ok(loading.curve(answers, fmu.model(), settings))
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

struct Row {
    time: f64,
    /// Since the row before, and none for the first.
    dt: f64,
    value: f64,
    temperature: Option<f64>,
}

impl Loading<'_> {
    /// The history as it is run: without its temperatures where `settings` give one.
    fn checked(&self, settings: &Settings) -> Result<Self, DriveError> {
        let lengths = [self.time.len(), self.values.len()].into_iter().chain(self.temperature.map(<[_]>::len));
        let sound = !self.time.is_empty() && { lengths }.all_equal() && self.time.is_sorted();
        let temperature = self.temperature.filter(|_| settings.temperature.is_none());
        if sound { Ok(Self { temperature, ..*self }) } else { Err(DriveError::Shape) }
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.time.len()).map(|row| Row {
            time: self.time[row],
            dt: self.time[row] - self.time[row.saturating_sub(1)],
            value: self.values[row],
            temperature: self.temperature.map(|temperatures| temperatures[row]),
        })
    }

    fn rate(&self, model: Option<&Model>, settings: &Settings) -> Option<f64> {
        let [slowest, fastest] = model.and_then(Model::tested_rates).unwrap_or([0.0, f64::MAX]);
        settings.rate.or_else(|| Some(self.own_rate()?.clamp(slowest, fastest)))
    }

    /// The mean strain rate while the strain moves.
    fn own_rate(&self) -> Option<f64> {
        let steps = self.time.iter().zip(self.values).tuple_windows().filter(|(from, to)| from.1 != to.1);
        let (span, travel) =
            steps.fold((0.0, 0.0), |sum, (from, to)| (sum.0 + (to.0 - from.0), sum.1 + (to.1 - from.1).abs()));
        Some(travel / span).filter(|rate: &f64| self.control == Control::Strain && rate.is_normal())
    }

    fn curve(&self, answers: Vec<f64>, model: Option<&Model>, settings: &Settings) -> Curve {
        let (strain, stress) = match self.control {
            Control::Strain => (self.values.to_vec(), answers),
            Control::Stress => (answers, self.values.to_vec()),
        };
        let mut curve = Curve { time: self.time.to_vec(), strain, stress, warnings: Vec::new() };
        if let Some(model) = model {
            let usual = model.conditions(self.rate(Some(model), settings), settings.temperature);
            let range = self.temperature.and_then(|temperatures| temperatures.iter().copied().minmax().into_option());
            let (coldest, hottest) = range.unwrap_or((usual.temperature, usual.temperature));
            let at = |temperature| model.excursions(curve.peak_strain(), Conditions { temperature, ..usual });
            curve.warnings = [coldest, hottest].into_iter().flat_map(at).unique().collect();
        }
        curve
    }
}

impl Curve {
    /// The largest strain.
    pub fn peak_strain(&self) -> f64 {
        self.strain.iter().copied().fold(f64::MIN, f64::max)
    }

    /// The largest stress, Pa.
    pub fn peak_stress(&self) -> f64 {
        self.stress.iter().copied().fold(f64::MIN, f64::max)
    }

    /// The work done on the wire by the trapezoid rule, J/m³. Over closed cycles it is the energy dissipated.
    pub fn work(&self) -> f64 {
        let points = self.strain.iter().zip(&self.stress).tuple_windows();
        points.map(|(from, to)| 0.5 * (from.1 + to.1) * (to.0 - from.0)).sum()
    }

    /// The columns `time_s,strain,stress_pa`, with every digit.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut csv = b"time_s,strain,stress_pa\n".to_vec();
        for (time, strain, stress) in izip!(&self.time, &self.strain, &self.stress) {
            writeln!(csv, "{time:?},{strain:?},{stress:?}").expect("a vector takes any bytes");
        }
        csv
    }
}
