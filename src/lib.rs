//! Shape-memory-alloy wire dampers, from tensile tests to the best layout in a shaken frame.

// An FMU's library is this crate without `tool`, and uses only part of what the modules share.
#![cfg_attr(not(feature = "tool"), allow(dead_code))]
#![deny(unsafe_code)]
#![warn(missing_docs)]

pub mod error;
pub mod fmu;
pub mod law;
pub mod solver;
pub mod units;

#[cfg(not(feature = "tool"))]
#[path = "../fmu-template/mod.rs"]
mod fmu_template;

#[cfg(feature = "tool")]
pub mod calibrate;
#[cfg(feature = "tool")]
pub mod chart;
#[cfg(feature = "tool")]
pub mod design;
#[cfg(feature = "tool")]
pub mod drive;
#[cfg(feature = "tool")]
pub mod genetic;
#[cfg(feature = "tool")]
pub mod input;
#[cfg(feature = "tool")]
pub mod master;
#[cfg(feature = "tool")]
pub mod opensees;
#[cfg(feature = "tool")]
pub mod output;
#[cfg(feature = "tool")]
pub mod place;
#[cfg(feature = "tool")]
pub mod report;
#[cfg(feature = "tool")]
pub mod starter;
#[cfg(feature = "tool")]
pub mod structure;

pub use error::{Error, InputError, Result};
