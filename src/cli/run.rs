//! `sma run`.

use std::path::PathBuf;

use super::console::{Console, warn};
use super::progress::while_shaking;
use super::report_options::ReportArguments;
use super::study_options::{LayoutArguments, StudyArguments};
use crate::Result;
use crate::analysis::{Comparison, Keep};
use crate::output::Output;
use crate::report::{Report, histories_csv, text};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma run study.toml --model wire.fmu --positions 1,8,9,16 --histories run.csv")]
pub struct Arguments {
    #[command(flatten)]
    study: StudyArguments,
    #[command(flatten)]
    layout: LayoutArguments,
    /// Write every step of every record to this CSV file
    #[arg(long, value_name = "FILE")]
    histories: Option<PathBuf>,
    /// Shake a law as published, though it is not safe, and say how far that is from its tests
    #[arg(long)]
    as_published: bool,
    #[command(flatten)]
    report: ReportArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut study = self.study.open(self.as_published)?;
        let csv = self.histories.map(|path| Output::claim(path, &study.sources.files)).transpose()?;
        let keep = if csv.is_some() { Keep::Histories } else { Keep::Peaks };
        let layout = self.layout.of(&study)?;
        let analysis = match self.report.claim(&study.sources.files)? {
            None => while_shaking(&mut study, |problem| problem.analyse_braces(&layout, keep))?,
            Some(page) => {
                let comparison = while_shaking(&mut study, |problem| Comparison::run(problem, &layout))?;
                page.write(Report::new(study.title("Response")).comparison(&study.problem, &comparison), Some(&study))?;
                comparison.braced
            }
        };
        if let Some(csv) = csv {
            csv.write(histories_csv(&analysis)?)?;
        }
        warn(&analysis.warnings);
        console.print(&analysis, || text::run(&analysis))?;
        analysis.status.success()
    }
}
