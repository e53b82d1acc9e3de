//! Driving one wire along a history of strain or of stress, natively or through an FMU.
//!
//! ```
//! use sma_cosim::drive::{Control, Loading, Settings, drive_model};
//! use sma_cosim::law::{Flag, Law, Model};
//! use sma_cosim::units::Stress;
//!
//! let flag = Flag { modulus: Stress(40e9), activation_stress: Stress(400e6), beta: 0.5, ..Flag::default() };
//! let (time, values) = ([0.0, 1.0, 2.0], [0.0, 0.04, 0.02]);
//! let loading = Loading { control: Control::Strain, time: Some(&time), values: &values, temperature: None };
//! let curve = drive_model(&Model::from(Law::Flag(flag)), &loading, &Settings::default())?;
//! assert!((curve.stress[2] - 200e6).abs() < 1.0);
//! # Ok::<(), sma_cosim::Error>(())
//! ```

mod curve;
mod loading;
mod through_fmu;

use itertools::Itertools;

pub use curve::Curve;
use loading::Row;
pub use loading::{Control, Loading};
pub use through_fmu::drive_fmu;

use crate::law::{Model, Specimen, State};
use crate::{Error, Result};

/// What a history leaves open, in SI.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The strain rate that the law is set for. By default the history's own, kept within the tested range.
    pub rate: Option<f64>,
    /// Takes the place of the history's temperatures. With neither, the law is at that of its calibration.
    pub temperature: Option<f64>,
    /// The size of an FMU's wire, by default its own.
    pub specimen: Specimen,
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
    /// A rate or a temperature is not above zero.
    #[error("the {0} must be above zero")]
    Setting(&'static str),
    /// The history jumps, and a foreign FMU takes no step of no length.
    #[error("the history has two rows at {0} s, and an FMU's step must take time")]
    Instant(f64),
    /// A foreign FMU's answer depends on its step, however short.
    #[error(
        "the FMU's answer still changes by {percent:.2} % of its peak at {divisions} steps a row, so it is refused"
    )]
    Unsettled {
        /// What the last halving changed.
        percent: f64,
        /// The steps from one row to the next.
        divisions: usize,
    },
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
