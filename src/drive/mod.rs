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
mod error;
mod loading;
mod through_fmu;

use itertools::Itertools;

pub use curve::Curve;
pub use error::{DriveError, Warning};
use loading::Row;
pub use loading::{Control, Loading, Settings};
pub use through_fmu::drive_fmu;

use crate::Result;
use crate::law::Model;

/// Drives a law along `loading`, from a wire that has never been stretched.
pub fn drive_model(model: &Model, loading: &Loading, settings: &Settings) -> Result<Curve> {
    model.check()?;
    if loading.control == Control::Stress && !model.law.allows_stress_drive() {
        return Err(DriveError::StressDrive(model.law.name()).into());
    }
    let loading = loading.checked(settings)?;
    let mut conditions = model.conditions(loading.rate(Some(model), settings), settings.temperature);
    let mut kernel = model.law.kernel(conditions);
    let mut state = kernel.initial_state();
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
