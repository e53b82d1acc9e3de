//! The wire laws and their calibration.

mod accuracy;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod cycles;
mod faults;
mod files;
mod flag;
mod heat;
mod martensite;
mod published;
mod safety;
mod wires;
