//! `sma export`.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::json;

use super::console::{Console, warn};
use super::study_options::{LayoutArguments, SetArguments, StudyArguments};
use crate::analysis::export_structure;
use crate::fmu::{self, Drive, ExportOptions, Library};
use crate::input::{self, Kind};
use crate::output::Output;
use crate::units::{Rate, Temperature};
use crate::{Error, InputError, Result, opensees};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma export wire.toml -o wire.fmu\n  sma export study.toml -o frame.fmu")]
pub struct Arguments {
    /// A model file or a study
    #[arg(value_name = "MODEL|STUDY")]
    source: PathBuf,
    /// A .fmu, or a .py for OpenSeesPy
    #[arg(short, long)]
    output: PathBuf,
    /// A model file in place of the study's wire law
    #[arg(long, help_heading = "Structure")]
    model: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Structure")]
    layout: LayoutArguments,
    #[command(flatten)]
    set: SetArguments,
    /// What the importer prescribes to a wire
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "FMU")]
    drive: Prescribed,
    /// The model's name in the importer [default: sma_wire or sma_structure]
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

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Prescribed {
    /// Elongation in, force out
    #[default]
    Elongation,
    /// Force in, elongation out
    Force,
}

/// What is written, and a few words on it.
type Exported = (Output, Vec<u8>, String);

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        self.set.check_for(std::slice::from_ref(&self.source))?;
        let is_study = input::identify(&self.source)? == Kind::Study;
        if !is_study && (self.model.is_some() || self.layout.is_given()) {
            return Err(self.refusal("--model, --positions and --bare are for a study"));
        }
        let (output, bytes, what) = match self.output.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "fmu" && is_study => self.structure()?,
            Some(extension) if extension == "fmu" => self.wire()?,
            Some(extension) if extension == "py" && !is_study => self.material()?,
            _ => return Err(self.refusal("the output must end in .fmu, or for a model's OpenSeesPy material in .py")),
        };
        output.write(&bytes)?;
        let path = self.output.display();
        let summary = json!({ "output": path.to_string(), "content": what, "size_bytes": bytes.len() });
        console.print(&summary, || format!("wrote {path}: {what}"))
    }

    fn claim(&self, more: &[PathBuf]) -> Result<Output> {
        Output::claim(&self.output, &self.libraries.iter().chain([&self.source]).chain(more).collect_vec())
    }

    /// The FMU's options, and the platforms that it will run on.
    fn options(&self) -> Result<(ExportOptions, String)> {
        if self.rate.is_some() || self.temperature.is_some() {
            return Err(self.refusal("--rate and --temperature are for OpenSeesPy: a wire's FMU has them as variables"));
        }
        let libraries: Vec<_> = self.libraries.iter().map(|path| Library::read(path)).try_collect()?;
        let platforms = libraries.iter().map(Library::platform).chain([fmu::PLATFORM]).sorted().dedup().join(", ");
        let drive = if self.drive == Prescribed::Force { Drive::Force } else { Drive::Elongation };
        Ok((ExportOptions { drive, name: self.name.clone(), libraries }, platforms))
    }

    fn wire(&self) -> Result<Exported> {
        let ((options, platforms), model) = (self.options()?, input::read_model(&self.source)?);
        let (bytes, law) = (fmu::export_wire(&model, &options)?, model.law.name());
        Ok((self.claim(&[])?, bytes, format!("an FMU of the {law} law, for {platforms}")))
    }

    fn structure(&self) -> Result<Exported> {
        let (options, platforms) = self.options()?;
        let study = StudyArguments { study: self.source.clone(), model: self.model.clone(), set: self.set.clone() }
            .open(false)?;
        let (output, layout) = (self.claim(&study.sources.files)?, &self.layout.of(&study)?);
        let bytes = export_structure(&study.problem, layout, &options).map_err(|error| study.locate(error))?;
        Ok((output, bytes, format!("an FMU of the structure with {} wire positions, for {platforms}", layout.len())))
    }

    fn material(&self) -> Result<Exported> {
        if self.drive == Prescribed::Force || self.name.is_some() || !self.libraries.is_empty() {
            return Err(self.refusal("--drive, --name and --library are for an FMU"));
        }
        let model = input::read_model(&self.source)?;
        let conditions = model.conditions(self.rate.map(|rate| rate.0), self.temperature.map(|kelvin| kelvin.0));
        let script = opensees::material(&model, conditions)?;
        warn(&model.excursions(0.0, conditions));
        Ok((
            self.claim(&[])?,
            script.into_bytes(),
            format!("the {} law as an OpenSeesPy material, which leaves out self-heating", model.law.name()),
        ))
    }

    fn refusal(&self, cause: &str) -> Error {
        InputError::new(&self.source, cause).into()
    }
}
