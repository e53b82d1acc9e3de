//! `sma modes`.

use std::path::PathBuf;

use serde_json::json;

use super::console::Console;
use super::report_options::ReportArguments;
use super::study_options::SetArguments;
use crate::report::{Report, text};
use crate::{Result, Study};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma modes study.toml --count 6")]
pub struct Arguments {
    /// The study
    study: PathBuf,
    #[command(flatten)]
    set: SetArguments,
    /// How many modes, from the lowest
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..=500))]
    count: u16,
    #[command(flatten)]
    report: ReportArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let study = Study::bare(self.set.read(&self.study)?);
        let page = self.report.claim(&study.sources.files)?;
        let modes = study.problem.modes(self.count.into()).map_err(|e| study.locate(e.into()))?;
        if let Some(page) = page {
            page.write(Report::new(study.title("Modes")).modes(&modes), Some(&study))?;
        }
        console.print(&json!({ "modes": modes }), || text::modes(&modes))
    }
}
