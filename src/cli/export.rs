//! `sma export`.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::json;
use sma_cosim::fmu::{self, Drive, ExportOptions, Library};
use sma_cosim::output::Output;
use sma_cosim::units::{Rate, Temperature};
use sma_cosim::{Error, Result, input, opensees};

use super::console::{self, Console};

/// Write a wire model or a braced structure as an FMU, or a wire as an OpenSeesPy material
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma export wire.toml -o wire.fmu")]
pub struct Arguments {
    /// A model file or a study
    #[arg(value_name = "MODEL|STUDY")]
    source: PathBuf,
    /// A .fmu, or a .py for OpenSeesPy
    #[arg(short, long)]
    output: PathBuf,
    /// What the importer prescribes to a wire
    #[arg(long, value_enum, default_value_t, help_heading = "FMU")]
    drive: Drive,
    /// The model's name in the importer [default: sma_wire or sma_structure]
    #[arg(long, help_heading = "FMU")]
    name: Option<String>,
    /// Also pack this library, built for another platform by scripts/cross-build
    #[arg(long = "library", value_name = "FILE", num_args = 1.., help_heading = "FMU")]
    libraries: Vec<PathBuf>,
    /// The material's strain rate, such as "0.01 /s" [default: the fastest tested]
    #[arg(long, help_heading = "OpenSeesPy", conflicts_with_all = ["drive", "name", "libraries"])]
    rate: Option<Rate>,
    /// The material's temperature, such as "40 C" [default: that of the calibration]
    #[arg(long, help_heading = "OpenSeesPy", conflicts_with_all = ["drive", "name", "libraries"])]
    #[arg(allow_hyphen_values = true)]
    temperature: Option<Temperature>,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let output = Output::claim(&self.output, &self.libraries.iter().chain([&self.source]).collect_vec())?;
        let (bytes, what) = match self.output.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "py" => self.material()?,
            Some(extension) if extension == "fmu" => self.fmu()?,
            _ => return Err(refusal("the output must end in .fmu, or in .py for an OpenSeesPy material")),
        };
        output.write(&bytes)?;
        let path = self.output.display();
        let summary = json!({ "output": path.to_string(), "content": what, "size_bytes": bytes.len() });
        console.print(&summary, || format!("wrote {path}: {what}"))
    }

    fn material(&self) -> Result<(Vec<u8>, String)> {
        if self.drive == Drive::Force || self.name.is_some() || !self.libraries.is_empty() {
            return Err(refusal("--drive, --name and --library are for an FMU"));
        }
        let model = input::read_model(&self.source)?;
        let conditions = model.conditions(self.rate.map(|rate| rate.0), self.temperature.map(|t| t.0));
        let script = opensees::material(&model, conditions)?;
        model.excursions(0.0, conditions).iter().for_each(|excursion| console::tell("warning", excursion));
        Ok((script.into_bytes(), format!("the {} law as an OpenSeesPy material", model.law.name())))
    }

    fn fmu(&self) -> Result<(Vec<u8>, String)> {
        if self.rate.is_some() || self.temperature.is_some() {
            return Err(refusal("--rate and --temperature are for OpenSeesPy: an FMU has them as variables"));
        }
        let libraries = self.libraries.iter().map(|path| Library::read(path)).try_collect()?;
        let options = ExportOptions { drive: self.drive, name: self.name.clone(), libraries };
        let platforms = options.libraries.iter().map(Library::platform).chain([fmu::PLATFORM]).sorted().dedup();
        let model = input::read_model(&self.source)?;
        let what = format!("an FMU of the {} law, for {}", model.law.name(), { platforms }.join(", "));
        Ok((fmu::export_wire(&model, &options)?, what))
    }
}

fn refusal(cause: &str) -> Error {
    Error::Refused(cause.into())
}
