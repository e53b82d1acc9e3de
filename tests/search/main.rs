//! The search for layouts: its answers against brute force, its rules, and its life as a command.

mod assurance;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod optimum;
mod parity;
mod reference;
mod rules;
mod shards;
mod sizing;
mod studies;
