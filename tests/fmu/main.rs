//! FMUs: exported ones through their C interface and in outside importers, and any FMU as a wire.

mod archives;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod component;
mod exchange;
mod importers;
mod interface;
mod modelica;
mod platforms;
mod ports;
mod quirks;
mod raw;
mod states;
mod structures;
mod support;
mod systems;
mod wires;
