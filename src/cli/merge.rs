//! `sma merge`.

use std::path::PathBuf;

use super::console::Console;
use super::place::present;
use super::report_options::ReportArguments;
use crate::output::Output;
use crate::report::Report;
use crate::{Result, search};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma merge shard-*-of-8.json")]
pub struct Arguments {
    /// The file of each shard, from `sma place --shard K/N`
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// Write the result as JSON
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = self.output.map(|path| Output::claim(path, &self.shards)).transpose()?;
        let (page, placement) = (self.report.claim(&self.shards)?, search::merge(&self.shards)?);
        if let Some(page) = page {
            page.write(Report::new("Placement").search(&placement), None)?;
        }
        present(&placement, output, console)
    }
}
