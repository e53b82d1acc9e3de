//! `sma size`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use serde::Serialize;
use serde_json::json;

use super::console::{Console, tell, warn};
use super::progress::{tell_if_resumed, while_searching};
use super::report_options::ReportArguments;
use super::search_options::{SearchKeys, SharingArguments, write_result};
use super::study_options::StudyArguments;
use crate::design::SizedFiles;
use crate::input::Replacement;
use crate::report::{Report, sizing as report};
use crate::search::{self, Search, SizeOptions, Sizing};
use crate::structure::Structure;
use crate::units::{Length, Ratio};
use crate::{Result, Study};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma size study.toml --drift-limit \"1.5 %\" --pairs -o sized.toml")]
pub struct Arguments {
    #[command(flatten)]
    study: StudyArguments,
    /// Write the study with its sized braces, and beside it their schedule as NAME-schedule.csv
    #[arg(short, long, value_name = "NAME.toml")]
    output: Option<PathBuf>,
    /// The largest drift ratio allowed. A list, such as "1.5 %,1 %,2 %", sizes for the first and gives the mass for each
    #[arg(long, value_delimiter = ',', value_name = "RATIO,...")]
    drift_limit: Vec<Ratio>,
    #[command(flatten)]
    keys: Keys,
    #[command(flatten)]
    sharing: SharingArguments,
    #[command(flatten)]
    report: ReportArguments,
}

/// They go into the study's text, so that the sized study says what it was sized for.
#[derive(clap::Args, Serialize)]
struct Keys {
    /// The shortest and the longest working length, such as "0.6 m,3 m"
    #[arg(long, value_delimiter = ',', value_name = "LENGTH,LENGTH")]
    lengths: Option<Vec<Length>>,
    /// The most types of brace
    #[arg(long, value_name = "N")]
    types: Option<NonZeroUsize>,
    #[command(flatten)]
    #[serde(flatten)]
    shared: SearchKeys,
}

impl Keys {
    fn replacements(&self, drift_limit: Option<&Ratio>) -> Vec<Replacement> {
        let mut keys = json!(self);
        keys["drift_limit"] = json!(drift_limit);
        let given = keys.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && **value != false);
        // JSON writes these strings, numbers and lists as TOML does. It has no NaN or infinity, so the effort goes apart.
        let given = given.filter_map(|(key, value)| format!("size.{key}={value}").parse().ok());
        let effort = self.shared.effort.map(|effort| Replacement::set("size.effort", effort));
        let screen = self.shared.no_screen.then(|| Replacement::set("size.screen", false));
        chain!(given, effort, screen).collect()
    }
}

impl Arguments {
    pub fn run(mut self, console: &Console) -> Result<()> {
        self.study.set.changes.extend(self.keys.replacements(self.drift_limit.first()));
        let study = self.study.open(false)?;
        let options = SizeOptions { shard: self.sharing.shard, ..study.size.clone().unwrap_or_default() };
        let files = self.output.map(|path| SizedFiles::claim(&path, &study.sources.files)).transpose()?;
        let (json, page) = (self.sharing.claim(None, console, &study)?, self.report.claim(&study.sources.files)?);
        let sizing = search(&study, &options, &self.drift_limit, &self.sharing.checkpoints)?;
        let study_written = files.map(|files| write(&files, &study, &sizing)).transpose();
        let json_written = write_result(json, || sizing.to_json());
        // A file that fails must not lose the search.
        let presented = present(&sizing, Some(&study.problem.structure), console);
        study_written.and(json_written)?;
        if let Some(page) = page {
            page.write(Report::searched(study.title("Sizing"), &study.problem, &Search::Sized(sizing))?, Some(&study))?;
        }
        presented
    }
}

fn search(study: &Study, options: &SizeOptions, drift_limits: &[Ratio], checkpoints: &Path) -> Result<Sizing> {
    let sizing = while_searching(checkpoints, &report::mass, |control| {
        search::size_curve(&study.problem, &study.validation, options, drift_limits, control)
    });
    sizing.map_err(|error| study.locate(error))
}

pub fn write(files: &SizedFiles, study: &Study, sizing: &Sizing) -> Result<()> {
    files.write(study, sizing)?;
    tell("wrote", files.paths().map(Path::display).iter().format(", "));
    Ok(())
}

/// Prints a result. One shard of many cannot tell whether the whole has failed.
pub fn present(sizing: &Sizing, structure: Option<&Structure>, console: &Console) -> Result<()> {
    tell_if_resumed(sizing.resumed);
    warn(&sizing.warnings);
    console.print(sizing, || report::text(sizing, structure))?;
    if sizing.shard.is_some() { Ok(()) } else { sizing.success() }
}
