//! `sma size`.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::console::{Console, tell, warn};
use super::progress::while_searching;
use super::report_options::ReportArguments;
use super::search_options::SharingArguments;
use super::study_options::StudyArguments;
use crate::design::SizedFiles;
use crate::input::Replacement;
use crate::report::{Report, sizing as report};
use crate::search::{self, Search, SizeOptions, Sizing};
use crate::structure::Structure;
use crate::units::Ratio;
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
#[derive(clap::Args)]
struct Keys {
    /// The largest drift ratio allowed at rest, such as "0.5 %"
    #[arg(long, value_name = "RATIO")]
    residual_drift_limit: Option<String>,
    /// The largest wire strain allowed, such as "6 %"
    #[arg(long, value_name = "RATIO")]
    strain_limit: Option<String>,
    /// The largest floor acceleration allowed, such as "0.8 g"
    #[arg(long, value_name = "ACCELERATION")]
    acceleration_limit: Option<String>,
    /// How the records' drifts and accelerations become one [default: mean]
    #[arg(long, ignore_case = true, value_parser = ["mean", "worst"])]
    suite: Option<String>,
    /// The shortest and the longest working length, such as "0.6 m,3 m"
    #[arg(long, value_delimiter = ',', value_name = "LENGTH,LENGTH")]
    lengths: Option<Vec<String>>,
    /// The most types of brace
    #[arg(long, value_name = "N")]
    types: Option<u32>,
    /// The positions to choose from [default: all but the diagonals across the shaking]
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    allowed: Option<Vec<u32>>,
    /// Positions that stay empty
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    forbidden: Option<Vec<u32>>,
    /// Positions that always have a brace
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    fixed: Option<Vec<u32>>,
    /// Give a bay two equal diagonals or none
    #[arg(long)]
    pairs: bool,
    /// Give each brace an equal one on the other side of the plan
    #[arg(long)]
    symmetric: bool,
    /// The seed of every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// About the most designs to try
    #[arg(long, value_name = "N")]
    analyses: Option<u32>,
    /// A factor on the work that the search may do [default: 1]
    #[arg(long, value_name = "FACTOR")]
    effort: Option<f64>,
    /// Search on the full model
    #[arg(long)]
    no_screen: bool,
}

impl Keys {
    fn replacements(&self, drift_limit: Option<&Ratio>) -> Vec<Replacement> {
        let mut given = Vec::from_iter(drift_limit.map(|limit| Replacement::set("size.drift_limit", limit.0)));
        macro_rules! replace {
            ($($key:ident),*) => {
                $(let value = self.$key.as_ref().and_then(|value| serde_json::to_string(value).ok());
                given.extend(value.and_then(|value| format!("size.{}={value}", stringify!($key)).parse().ok()));)*
            };
        }
        replace!(
            residual_drift_limit,
            strain_limit,
            acceleration_limit,
            suite,
            lengths,
            types,
            allowed,
            forbidden,
            fixed,
            seed,
            analyses,
            effort
        );
        let switches = [
            ("size.pairs", self.pairs, true),
            ("size.symmetric", self.symmetric, true),
            ("size.screen", self.no_screen, false),
        ];
        given
            .extend(switches.into_iter().filter(|switch| switch.1).map(|(key, _, value)| Replacement::set(key, value)));
        given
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
        let written = [
            files.map(|files| write(&files, &study, &sizing)),
            json.map(|json| super::merge::write(&json, sizing.to_json())),
        ];
        // A file that fails must not lose the search.
        let presented = present(&sizing, Some(&study.problem.structure), console);
        written.into_iter().flatten().collect::<Result<()>>()?;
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
    super::progress::tell_if_resumed(sizing.resumed);
    warn(&sizing.warnings);
    console.print(sizing, || report::text(sizing, structure))?;
    if sizing.shard.is_some() { Ok(()) } else { sizing.success() }
}
