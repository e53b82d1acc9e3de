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
use loading::{Answers, Row};
pub use loading::{Control, Loading, Settings};
pub use through_fmu::drive_fmu;

use crate::Result;
use crate::analysis::WireModel;
use crate::law::Model;

/// Drives a law or an FMU along `loading`.
pub fn drive(wire: &WireModel, loading: &Loading, settings: &Settings) -> Result<Curve> {
    match wire {
        WireModel::Native(model) => drive_model(model, loading, settings),
        WireModel::Fmu(fmu) => drive_fmu(fmu, loading, settings),
    }
}

/// Drives a law along `loading`, from a wire that has never been stretched.
pub fn drive_model(model: &Model, loading: &Loading, settings: &Settings) -> Result<Curve> {
    model.check()?;
    if loading.control == Control::Stress && !model.law.allows_stress_drive() {
        return Err(DriveError::StressDrive(model.law.name()).into());
    }
    let loading = loading.checked(settings)?;
    let mut kernel = model.kernel(&loading.exposure(Some(model), settings));
    let (mut state, mut air, mut temperatures) = (kernel.initial_state(), kernel.conditions().temperature, Vec::new());
    let answers = loading.rows().enumerate().map(|(index, Row { time, dt, value, temperature })| {
        let dt = if index == 0 { kernel.long_ago() } else { dt };
        let change = [air, temperature.unwrap_or(air)];
        model.law.follow_air(&mut kernel, &mut state, change, dt);
        air = change[1];
        let answer = match loading.control {
            Control::Strain => Some(kernel.advance(&mut state, value, dt).stress),
            Control::Stress => kernel.step_to_stress(&{ state }, value, dt, &mut state).map(|_| state.strain),
        };
        temperatures.extend(kernel.thermal().map(|_| kernel.temperature(&state)));
        answer.filter(|answer| answer.is_finite()).ok_or(DriveError::NoAnswer(time))
    });
    let values = answers.try_collect()?;
    Ok(loading.curve(Answers { values, temperatures }, Some(model), settings))
}
