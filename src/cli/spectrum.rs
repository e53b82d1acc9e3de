//! `sma spectrum`.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::json;

use super::console::{Console, note};
use super::record_options::RecordArguments;
use super::report_options::ReportArguments;
use super::study_options::SetArguments;
use crate::Result;
use crate::analysis::{log_periods, spectra};
use crate::input::study::read_motions;
use crate::report::{Report, response};
use crate::units::{Ratio, Time};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma spectrum elcentro.csv --damping \"2 %\" --periods \"0.5 s,1 s,2 s\"")]
pub struct Arguments {
    /// Records or studies
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    set: SetArguments,
    /// The oscillators' damping ratio
    #[arg(long, default_value = "5 %")]
    damping: Ratio,
    /// The periods [default: 41 from 0.05 s to 5 s]
    #[arg(long, value_delimiter = ',', value_name = "TIME,TIME,...")]
    periods: Option<Vec<Time>>,
    #[command(flatten)]
    record: RecordArguments,
    #[command(flatten)]
    report: ReportArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        self.set.check_for(&self.files)?;
        let (motions, sources) = read_motions(&self.files, &self.record.into(), &self.set.changes)?;
        note(&sources.notes);
        let page = self.report.claim(&sources.files)?;
        let periods = self.periods.map_or(log_periods([0.05, 5.0], 41), |given| given.iter().map(|t| t.0).collect());
        let spectra = spectra(&motions, &periods, self.damping.0)?;
        if let Some(page) = page {
            page.write(Report::new("Response spectra").spectra(&spectra).warnings(&sources.notes), None)?;
        }
        console.print(&json!({ "spectra": spectra }), || {
            let fits = spectra.iter().filter_map(|spectrum| spectrum.fit.as_ref()).dedup().map(response::target_fit);
            format!("{}\n{}", response::spectra(&spectra), fits.format("\n"))
        })
    }
}
