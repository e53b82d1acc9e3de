//! The 44 entry points of FMI 2.0, which are all that an FMU's library exports.
//!
//! # Safety
//!
//! Each function takes its pointers on the standard's terms: one that is not null points to as many values as the call
//! says, and an instance is used by one thread at a time. Null pointers are refused, and no panic leaves the library.

#![allow(unsafe_code, non_snake_case)]

mod common;
mod component;
mod cosimulation;
mod exchange;
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
mod glibc;
mod log;
