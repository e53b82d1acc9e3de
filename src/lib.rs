//! Shape-memory-alloy wire dampers, from tensile tests to the best layout in a shaken frame.
//!
//! Everything that the `sma` command does is a call into this library. Numbers are in SI throughout.
//!
//! ```
//! use sma_cosim::calibrate::{Options, calibrate};
//! use sma_cosim::fmu::{ExportOptions, export_wire};
//! use sma_cosim::input::study::StudyFile;
//! use sma_cosim::input::{TestOptions, read_test};
//! use sma_cosim::analysis::Keep;
//! use sma_cosim::Study;
//!
//! let test = read_test("examples/lab-frame/tests/loop_6pct_90mmmin.csv".as_ref(), &TestOptions::default())?;
//! let model = calibrate(&[test], &Options::default())?.model;
//! let fmu: Vec<u8> = export_wire(&model, &ExportOptions::default())?;
//!
//! let study = Study::with_model(StudyFile::read("examples/lab-frame/study.toml".as_ref())?, model.into())?;
//! let analysis = study.problem.analyse(&[1, 4, 10, 11], Keep::Peaks)?;
//! assert!(analysis.mean.objective_m < 0.03);
//! # Ok::<(), sma_cosim::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | read tests, records, models and studies | [`input`] |
//! | fit a law, and step it | [`calibrate`], [`law`], [`drive`] |
//! | export it, or load anyone's FMU | [`export`], [`fmu`], [`opensees`] |
//! | build a structure, and shake it | [`structure`], [`analysis`] |
//! | find the best layout | [`search`] |
//! | do all of that, and report it | [`design`], [`report`] |

// An FMU's library is this crate without `tool`, and uses only part of what the modules share.
#![cfg_attr(not(feature = "tool"), allow(dead_code))]
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod error;
pub mod fmu;
pub mod law;
pub mod solver;
pub mod units;

#[cfg(not(feature = "tool"))]
#[path = "../fmu-template/mod.rs"]
mod fmu_template;

#[cfg(feature = "tool")]
pub mod analysis;
#[cfg(feature = "tool")]
pub mod calibrate;
#[cfg(feature = "tool")]
pub mod chart;
#[cfg(feature = "tool")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "tool")]
pub mod design;
#[cfg(feature = "tool")]
pub mod drive;
#[cfg(feature = "tool")]
pub mod export;
#[cfg(feature = "tool")]
pub mod genetic;
#[cfg(feature = "tool")]
pub mod input;
#[cfg(feature = "tool")]
pub mod opensees;
#[cfg(feature = "tool")]
pub mod output;
#[cfg(feature = "tool")]
pub mod report;
#[cfg(feature = "tool")]
pub mod search;
#[cfg(feature = "tool")]
mod series;
#[cfg(feature = "tool")]
mod starter;
#[cfg(feature = "tool")]
pub mod structure;
#[cfg(feature = "tool")]
mod study;

pub use error::{Error, Help, InputError, InvalidValue, Result};
#[cfg(feature = "tool")]
pub use study::Study;
