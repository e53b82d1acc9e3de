//! Structural analysis: closed forms, the commands, and OpenSees.

mod buildings;
mod closed_forms;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod defaults;
mod heat;
mod library;
mod mistakes;
mod models;
mod opensees;
mod shear_braces;
mod solver;
