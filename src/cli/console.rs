//! Results on standard output; progress and warnings on standard error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Write};

use serde::Serialize;

use crate::output::OutputError;
use crate::{Result, fmu};

pub struct Console {
    json: bool,
    /// Standard output, once an FMU's own printing has been diverted from it.
    real_stdout: Option<File>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, real_stdout: json.then(fmu::divert_stdout).flatten() }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints a command's one result: `value` under `--json`, and otherwise `text`.
    pub fn print(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let printed = if self.json { serde_json::to_string(value).map_err(io::Error::from) } else { Ok(text()) };
        let write = |text: String| match self.real_stdout.as_ref() {
            Some(mut file) => writeln!(file, "{text}"),
            None => writeln!(io::stdout(), "{}", text.trim_end()),
        };
        match printed.and_then(write) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(OutputError::Unwritable { path: "to standard output".into(), cause: error }.into())
            }
            _ => Ok(()),
        }
    }
}

/// Writes `label: message` to standard error. A failure to do so cannot be reported.
pub fn tell(label: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}

pub fn warn(warnings: &[impl Display]) {
    warnings.iter().for_each(|warning| tell("warning", warning));
}

/// Tells what a reader assumed or left out.
pub fn note(notes: &[String]) {
    notes.iter().for_each(|note| tell("note", note));
}
