//! `sma export`.

use std::path::PathBuf;

use super::console::{Console, note, warn};
use super::keywords::keywords;
use super::study_options::{LayoutArguments, SetArguments};
use crate::export::{Options, Source, export};
use crate::fmu::Drive;
use crate::input::{self, Kind};
use crate::units::{Rate, Temperature};
use crate::{InputError, Result, Study};

const DRIVES: &[(&str, Drive, &str)] = &[
    ("elongation", Drive::Elongation, "Elongation in, force out"),
    ("force", Drive::Force, "Force in, elongation out"),
];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma export wire.toml -o wire.fmu\n  sma export wire.toml -o Wire.mo\n  \
    sma export study.toml --bare --ports 5,6 -o frame.fmu\n  sma export study.toml -o system.ssp")]
pub struct Arguments {
    /// A model file or a study
    #[arg(value_name = "MODEL|STUDY")]
    source: PathBuf,
    /// A .fmu; for a study a .ssp system; for a model a .mo for Modelica, or a .py for OpenSeesPy
    #[arg(short, long)]
    output: PathBuf,
    /// A model file in place of the study's wire law
    #[arg(long, help_heading = "Structure")]
    model: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Structure")]
    layout: LayoutArguments,
    #[command(flatten)]
    set: SetArguments,
    /// Take forces from outside at the floors and in any positions given, and the air's temperature as an input
    #[arg(long, value_delimiter = ',', num_args = 0..=1, value_name = "N,N,...", help_heading = "Structure")]
    ports: Option<Vec<usize>>,
    /// The case of an envelope, by name or number [default: the one that governs]
    #[arg(long, help_heading = "Structure", allow_hyphen_values = true)]
    case: Option<String>,
    /// The record of a system, by name or number [default: the one that governs]
    #[arg(long, help_heading = "Structure")]
    record: Option<String>,
    /// What the importer prescribes to a wire
    #[arg(long, value_parser = keywords(DRIVES), default_value = "elongation", ignore_case = true, help_heading = "FMU")]
    drive: Drive,
    /// The model's name in the importer [default: sma_wire, sma_structure, sma_system, or that of the .mo file]
    #[arg(long, help_heading = "FMU")]
    name: Option<String>,
    /// Also pack this library, built for another platform by scripts/cross-build
    #[arg(long = "library", value_name = "FILE", num_args = 1.., help_heading = "FMU")]
    libraries: Vec<PathBuf>,
    /// The material's strain rate, such as "0.01 /s" [default: the fastest tested]
    #[arg(long, help_heading = "OpenSeesPy")]
    rate: Option<Rate>,
    /// The material's temperature, such as "40 C" [default: that of the calibration]
    #[arg(long, help_heading = "OpenSeesPy", allow_hyphen_values = true)]
    temperature: Option<Temperature>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        self.set.check_for(std::slice::from_ref(&self.source))?;
        let options = Options {
            drive: self.drive,
            name: self.name,
            libraries: self.libraries,
            ports: self.ports,
            case: self.case,
            record: self.record,
            rate: self.rate.map(|rate| rate.0),
            temperature: self.temperature.map(|kelvin| kelvin.0),
            inputs: vec![self.source.clone()],
        };
        let file = input::Source::read(&self.source)?;
        let exported = if file.kind()? == Kind::Study {
            let study = Study::of(self.set.apply(&file.document()?)?.with_model_file(self.model.as_deref())?)?;
            note(&study.sources.notes);
            export(Source::Study { study: &study, layout: &self.layout.of(&study)? }, &self.output, &options)?
        } else if self.model.is_some() || self.layout.is_given() {
            return Err(InputError::new(&self.source, "--model, --positions and --bare are for a study").into());
        } else {
            export(Source::Model(&file.document()?.model()?), &self.output, &options)?
        };
        warn(&exported.warnings);
        console.print(&exported, || exported.to_string())
    }
}
