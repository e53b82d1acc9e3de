//! `sma inspect`.

use std::path::PathBuf;

use super::console::{self, Console};
use super::record_options::RecordArguments;
use super::report_options::ReportArguments;
use super::study_options::SetArguments;
use super::test_options::TestArguments;
use crate::input::{Kind, Purpose, Source};
use crate::output::Output;
use crate::report::{Inspection, Report};
use crate::{InputError, Result, fmu};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma inspect wire.csv --diameter \"1 mm\" --length \"100 mm\" --plot wire.svg")]
pub struct Arguments {
    /// The file, whose content decides how it is read
    file: PathBuf,
    #[command(flatten)]
    set: SetArguments,
    /// Draw a record, a test or a model in this SVG file
    #[arg(long, short = 'o', visible_alias = "output", value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArguments,
    #[command(flatten)]
    record: RecordArguments,
    #[command(flatten)]
    test: TestArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut inputs = vec![self.file.clone()];
        self.set.check_for(&inputs)?;
        let source = Source::read(&self.file)?;
        let kind = match source.kind()? {
            // A table with no headings passes for a record, until the user names a column of a test.
            Kind::Record if self.test.columns != Default::default() => Kind::Test,
            kind => kind,
        };
        let inspection = match kind {
            Kind::Record => Inspection::record(&source.record(&self.record.into())?),
            Kind::Test => Inspection::test(&source.history(&self.test.into(), Purpose::Inspect)?),
            Kind::Model => Inspection::model(&source.document()?.model()?),
            Kind::Matrix => Inspection::matrix(&source.matrix()?),
            Kind::Fmu => Inspection::fmu(&fmu::describe(&self.file)?),
            Kind::Study => {
                let study = self.set.apply(&source.document()?)?;
                inputs.clone_from(&study.sources.files);
                Inspection::study(&study)
            }
        };
        console::note(&inspection.notes);
        if let Some(page) = self.report.claim(&inputs)? {
            page.write(Report::new(self.file.display().to_string()).inspection(&inspection), None)?;
        }
        if let Some(plot) = self.plot {
            let nothing = || InputError::new(&self.file, "there is nothing to plot").help("leave out `--plot`");
            Output::claim(plot, &inputs)?.write(inspection.chart.as_ref().ok_or_else(nothing)?.svg()?)?;
        }
        console.print(&inspection, || inspection.to_string())
    }
}
