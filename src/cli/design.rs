//! `sma design`.

use std::path::PathBuf;

use itertools::Itertools;

use super::console::{Console, note, tell, warn};
use super::progress::{tell_if_resumed, while_searching};
use super::report_options::Page;
use super::study_options::SetArguments;
use crate::Result;
use crate::design::Job;
use crate::report::{search, sizing};
use crate::search::Counts;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma design examples/lab-frame/study.toml -o out")]
pub struct Arguments {
    /// The study
    study: PathBuf,
    #[command(flatten)]
    set: SetArguments,
    /// The folder for wire.toml, wire.fmu, report.json, report.html and any sized.toml
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Place so many equal braces, whatever the study says: 4, or 2,4,6, or 2..24:2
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
        let notes_told = study.sources.notes.len();
        if self.wires.is_some() {
            study.search.wires = self.wires;
            study.size = None;
        }
        if let Some(seed) = self.seed {
            study.search.seed = seed;
            study.size.iter_mut().for_each(|size| size.seed = seed);
        }
        let html = self.output.join("report.html");
        let page = Page::claim(&html, &study.sources.files)?;

        tell("1/4", "preparing the wire's law");
        let job = Job::start(study, &self.output)?;
        // Loading an FMU adds notes of its own.
        note(&job.study.sources.notes[notes_told..]);
        let (sizes, objective) = (job.study.size.is_some(), job.study.search.objective);
        tell("2/4", if sizes { "sizing the braces" } else { "searching for the best layout" });
        let best = |value: f64| if sizes { sizing::mass(value) } else { search::quantity(objective, value) };
        let found = while_searching(&self.output, &best, |control| job.search(control))?;
        tell_if_resumed(found.is_resumed());
        tell("3/4", "running it through the FMU");
        let design = job.finish(found)?;
        tell("4/4", "writing the report");
        page.write(design.report(design.study.title("Design")), Some(&design.study))?;

        warn(&design.warnings());
        let files = design.files.iter().chain([&html]).map(|file| file.display()).join(", ");
        console.print(&design.summary(), || format!("{}\nwrote {files}", design.text()))?;
        design.success()
    }
}
