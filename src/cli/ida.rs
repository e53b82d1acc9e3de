//! `sma ida`.

use super::console::{Console, warn};
use super::progress::while_shaking;
use super::report_options::ReportArguments;
use super::study_options::{LayoutArguments, StudyArguments};
use crate::Result;
use crate::analysis::{Incremental, Intensity};
use crate::report::{Report, response};
use crate::units::{Acceleration, Time};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma ida study.toml --up-to \"2 g\" --levels 20 --period \"0.7 s\"")]
pub struct Arguments {
    #[command(flatten)]
    study: StudyArguments,
    #[command(flatten)]
    layout: LayoutArguments,
    /// The highest intensity
    #[arg(long, default_value = "1 g", value_name = "ACCELERATION")]
    up_to: Acceleration,
    /// How many intensities, evenly spaced
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    levels: u16,
    /// Measure intensity by the spectral acceleration at this period, not by the peak
    #[arg(long)]
    period: Option<Time>,
    /// Shake a law as published, though it is not safe, and say how far that is from its tests
    #[arg(long)]
    as_published: bool,
    #[command(flatten)]
    report: ReportArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut study = self.study.open(self.as_published)?;
        let page = self.report.claim(&study.sources.files)?;
        let intensity = self.period.map_or(Intensity::Peak, |period| Intensity::Spectral { period_s: period.0 });
        let levels: Vec<_> = (1..=self.levels).map(|n| self.up_to.0 * f64::from(n) / f64::from(self.levels)).collect();
        let layout = self.layout.of(&study)?;
        let result = while_shaking(&mut study, |problem| Incremental::run(problem, &layout, intensity, &levels))?;
        if let Some(page) = page {
            page.write(Report::new(study.title("Incremental analysis")).incremental(&result), Some(&study))?;
        }
        warn(&result.warnings);
        console.print(&result, || response::incremental(&result).to_string())
    }
}
