//! `sma design`.

use std::path::PathBuf;

use itertools::Itertools;

use super::console::{Console, note, tell, warn};
use super::report_options::{Page, title};
use super::study_options::SetArguments;
use crate::Result;
use crate::design::{Design, Job};
use crate::report::{fit_verdict, response, search};
use crate::search::Counts;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma design examples/lab-frame/study.toml -o out")]
pub struct Arguments {
    /// The study
    study: PathBuf,
    #[command(flatten)]
    set: SetArguments,
    /// The folder for wire.toml, wire.fmu, report.json and report.html
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many positions to fill, in place of the study's: 4, or 2,4,6, or 2..24:2
    #[arg(long, value_name = "COUNTS")]
    wires: Option<Counts>,
    /// The seed of the search, in place of the study's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut study = self.set.read(&self.study)?;
        note(&study.sources.notes);
        study.search.wires = self.wires.or(study.search.wires);
        study.search.seed = self.seed.unwrap_or(study.search.seed);
        let html = self.output.join("report.html");
        let page = Page::claim(&html, &study.sources.files)?;

        tell("1/4", "preparing the wire's law");
        let job = Job::start(study, &self.output)?;
        let study = &job.study;
        tell("2/4", "searching for the best layout");
        let placement = super::place::search(study, &study.search, &self.output).map_err(|e| study.locate(e))?;
        tell("3/4", "running it through the FMU");
        let design = job.finish(placement)?;
        tell("4/4", "writing the report");
        page.write(design.report(title("Design", &design.study)), Some(&design.study))?;

        warn(&design.warnings());
        let files = design.files.iter().chain([&html]).map(|file| file.display()).join(", ");
        console.print(&design.summary(), || format!("{}\nwrote {files}", text(&design)))?;
        design.success()
    }
}

fn text(Design { study, placement, comparison, .. }: &Design) -> String {
    let parts = [
        study.calibrations.iter().map(|calibration| fit_verdict(calibration) + "\n").reduce(|all, next| all + &next),
        Some(search::counts(placement).to_string()),
        search::validation(placement).map(|table| table.to_string()),
        Some(response::wires(&comparison.braced, &study.problem.structure).to_string()),
        Some(response::comparison(&comparison.bare, &comparison.braced).to_string()),
        response::cases(&comparison.braced).map(|table| table.to_string()),
        response::heat(&comparison.braced),
        Some(response::verdict(comparison)),
        Some(search::verdict(placement)),
    ];
    parts.into_iter().flatten().join("\n")
}
