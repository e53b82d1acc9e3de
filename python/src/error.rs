//! The library's errors as the exceptions of `sma_cosim.errors`.

use pyo3::import_exception;
use pyo3::prelude::*;
use sma_cosim::Error;

import_exception!(sma_cosim.errors, AnalysisError);
import_exception!(sma_cosim.errors, FmuError);
import_exception!(sma_cosim.errors, InputError);
import_exception!(sma_cosim.errors, OutputError);

/// The exception for `error`, with the words that the command prints.
pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        Error::Input(mistake) => InputError::new_err((message, mistake.file, mistake.place)),
        Error::Output(_) => OutputError::new_err(message),
        Error::Import(_) => FmuError::new_err(message),
        _ if error.is_bad_input() => InputError::new_err(message),
        _ => AnalysisError::new_err(message),
    }
}
