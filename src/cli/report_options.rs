//! The `--report` flag.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::report::{Report, ReportFile};
use crate::{Result, Study};

#[derive(clap::Args)]
pub struct ReportArguments {
    /// Write a report as one HTML page, with its plots as SVG files in a folder beside it
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl ReportArguments {
    pub fn claim(&self, inputs: &[PathBuf]) -> Result<Option<Page>> {
        self.report.as_deref().map(|path| Page::claim(path, inputs)).transpose()
    }
}

/// A report that is still to be written, and the files that it will be about.
pub struct Page {
    file: ReportFile,
    inputs: Vec<PathBuf>,
}

impl Page {
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Ok(Self { file: ReportFile::claim(path, inputs)?, inputs: inputs.into() })
    }

    /// Ends the report with what is needed to repeat it.
    pub fn write(&self, report: Report, study: Option<&Study>) -> Result<()> {
        self.file.write(&report.repeatable(&command_line(), &self.inputs, study))
    }
}

/// As a POSIX shell would need it typed.
fn command_line() -> String {
    let plain = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./,=:".contains(c));
    let quote = |word: String| if plain(&word) { word } else { format!("'{}'", word.replace('\'', r"'\''")) };
    let words = super::WORDS.get().into_iter().flatten().skip(1).map(|word| quote(word.to_string_lossy().into_owned()));
    format!("sma {}", words.format(" "))
}
