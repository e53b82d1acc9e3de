//! `sma_cosim._native`: the library's calls, for the Python package to wrap. `_native.pyi` gives their types.

mod arguments;
mod error;
mod findings;
mod model;
mod outcome;
mod study;
mod worker;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `sma` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| sma_cosim::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{arguments::File, command, model::Model, outcome::Outcome, study::Study};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
