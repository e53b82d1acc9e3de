//! `sma calibrate`.

use std::path::PathBuf;

use itertools::Itertools;

use super::console::{Console, tell};
use super::keywords::keywords;
use super::report_options::{Page, ReportArguments};
use super::test_options::TestArguments;
use crate::calibrate::{Calibration, CycleChoice, LawKind, Options, Start, TensileTest, calibrate};
use crate::input::{TestOptions, read_test};
use crate::law::UnsafeLaw;
use crate::opensees::MaterialError;
use crate::output::Output;
use crate::report::{Report, fit, text};
use crate::{Error, Result};

const LAWS: &[(&str, LawKind, &str)] = &[
    ("hysteron", LawKind::Hysteron, "A sum of hysterons: the closest fit"),
    ("flag", LawKind::Flag, "One flag-shaped loop: the fastest to run"),
    ("ode", LawKind::Ode, "The viscous neural law"),
    ("gabp", LawKind::Gabp, "The genetically started net"),
];

const STARTS: &[(&str, Start, &str)] = &[
    ("genetic", Start::Genetic, "The best weights that a genetic algorithm finds"),
    ("random", Start::Random, "Random weights"),
];

/// The calibration to make instead, where `error` is that of the wrong law for a job.
pub fn advice(error: &Error) -> Option<String> {
    match error {
        Error::UnsafeLaw(UnsafeLaw { law, .. }) => Some(format!(
            "in place of the law as published, calibrate its safe form with `sma calibrate --law {}`, leaving out \
             `--as-published`; or shake it all the same with `sma run --as-published`",
            law.trim_end_matches("-published")
        )),
        Error::OpenSees(MaterialError::NoMaterial(_)) => {
            Some("calibrate with `--law hysteron` or `--law flag`, or export an FMU".into())
        }
        _ => None,
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma calibrate loop_3pct.csv loop_8pct.csv --validate loop_6pct.csv -o wire.toml")]
pub struct Arguments {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL.toml")]
    output: PathBuf,
    /// The law to fit
    #[arg(long, value_parser = keywords(LAWS), default_value_t, ignore_case = true)]
    law: LawKind,
    /// Fit `ode` or `gabp` by the published method, which is not safe in a structure
    #[arg(long)]
    as_published: bool,
    /// The size of a net's hidden layer [default: 3 for ode, 20 for gabp]
    #[arg(long, value_name = "N")]
    hidden_units: Option<usize>,
    /// Where the training of a `gabp` net starts
    #[arg(long, value_parser = keywords(STARTS), default_value = "genetic", ignore_case = true)]
    start: Start,
    #[command(flatten)]
    data: DataArguments,
}

/// The tests to fit and to score, which `compare` takes too.
#[derive(clap::Args)]
pub struct DataArguments {
    /// Tensile tests of one wire, at any amplitudes, rates and temperatures
    #[arg(required = true, value_name = "TEST")]
    tests: Vec<PathBuf>,
    /// Tests to score but not to fit
    #[arg(long, num_args = 1.., value_name = "TEST")]
    validate: Vec<PathBuf>,
    /// The cycle of each test to use: its number from 1, `last` or `all`
    #[arg(long, default_value = "last")]
    cycle: CycleChoice,
    /// The seed of a net's random choices
    #[arg(long, default_value_t, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    report: ReportArguments,
    #[command(flatten)]
    reading: TestArguments,
}

/// The tests as read, and their report.
pub struct Data {
    tests: Vec<TensileTest>,
    validation: Vec<TensileTest>,
    pub options: Options,
    page: Option<Page>,
}

impl DataArguments {
    fn files(&self) -> Vec<PathBuf> {
        [&self.tests[..], &self.validate].concat()
    }

    pub fn read(self) -> Result<Data> {
        let page = self.report.claim(&self.files())?;
        let reading = TestOptions::from(self.reading);
        let read = |path: &PathBuf| -> Result<TensileTest> {
            let test = read_test(path, &reading)?;
            test.file_notes().for_each(|note| tell("note", note));
            Ok(test)
        };
        Ok(Data {
            tests: self.tests.iter().map(read).try_collect()?,
            validation: self.validate.iter().map(read).try_collect()?,
            options: Options { cycle: self.cycle, seed: self.seed, ..Options::default() },
            page,
        })
    }
}

type Fit = fn(&[TensileTest], &Options) -> Result<Calibration>;

impl Data {
    pub fn calibrate(&self, fit: Fit, options: &Options) -> Result<Calibration> {
        fit(&self.tests, options)?.validated(&self.validation, options.cycle)
    }

    /// Tells the notes and warnings, each once, and writes the report.
    pub fn show(&self, calibrations: &[Calibration]) -> Result<()> {
        calibrations.iter().flat_map(Calibration::notes).unique().for_each(|note| tell("note", note));
        let warnings = calibrations.iter().flat_map(|each| &each.warnings).map(ToString::to_string);
        warnings.unique().for_each(|warning| tell("warning", warning));
        let Some(page) = &self.page else { return Ok(()) };
        let file_notes = self.tests.iter().chain(&self.validation).flat_map(TensileTest::file_notes);
        page.write(Report::new("Calibration").calibration(calibrations).warnings(file_notes), None)
    }
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let Self { output, law, as_published, hidden_units, start, data } = self;
        let output = Output::claim(output, &data.files())?;
        let data = data.read()?;
        let calibration =
            data.calibrate(calibrate, &Options { law, as_published, hidden_units, start, ..data.options })?;
        output.write(calibration.model.to_toml())?;
        data.show(std::slice::from_ref(&calibration))?;
        console.print(&fit::json(&calibration), || {
            format!(
                "{}wrote {}: {}",
                text::calibration(&calibration),
                output.path().display(),
                fit::summary(&calibration.model)
            )
        })
    }
}
