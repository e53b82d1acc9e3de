//! The wire laws and their calibration.

mod accuracy;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod cycles;
mod files;
mod flag;
mod published;
mod safety;
mod wires;
