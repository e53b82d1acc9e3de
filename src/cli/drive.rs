//! `sma drive`.

use std::path::PathBuf;

use super::console::{self, Console};
use super::keywords::keywords;
use super::test_options::TestArguments;
use crate::analysis::WireModel;
use crate::drive::{self, Control, Loading, Settings};
use crate::fmu::Mapping;
use crate::input::{self, Document, Kind, Purpose, Source, TestOptions};
use crate::law::Specimen;
use crate::output::Output;
use crate::report::text;
use crate::units::{Convection, Rate};
use crate::{InputError, Result};

const CONTROLS: &[(&str, Control, &str)] =
    &[("strain", Control::Strain, "Strain in, stress out"), ("stress", Control::Stress, "Stress in, strain out")];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma drive wire.toml history.csv -o loop.csv")]
pub struct Arguments {
    /// A model file, or any FMI 2.0 co-simulation FMU
    model: PathBuf,
    /// A table of time and strain or stress, with or without temperature
    history: PathBuf,
    /// Gets time_s,strain,stress_pa and any wire_temperature_k: a row for each row of the history
    #[arg(short, long)]
    output: PathBuf,
    /// The column to follow [default: the strain, if there is one]
    #[arg(long, value_parser = keywords(CONTROLS), ignore_case = true)]
    by: Option<Control>,
    /// The strain rate that the law is set for, such as "0.01 /s" [default: the history's, within the tested range]
    #[arg(long)]
    rate: Option<Rate>,
    /// From the wire to the air, such as "25 W/(m^2*K)" [default: that of the tests, or else still air]
    #[arg(long)]
    convection: Option<Convection>,
    /// Keep the wire at the air's temperature, with no self-heating
    #[arg(long, conflicts_with = "convection")]
    isothermal: bool,
    /// A study, or any TOML file, whose [wires.variables] table maps the FMU's variables
    #[arg(long, value_name = "STUDY")]
    variables: Option<PathBuf>,
    #[command(flatten)]
    test: TestArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let inputs: Vec<_> = [&self.model, &self.history].into_iter().chain(&self.variables).collect();
        let output = Output::claim(&self.output, &inputs)?;
        let wire = self.wire()?;
        let own = match &wire {
            WireModel::Native(model) => model.specimen.clone(),
            WireModel::Fmu(fmu) => fmu.specimen(),
        };
        let options = TestOptions::from(self.test);
        let history = Source::read(&self.history)?.history_with(&options, Purpose::Drive, &own)?;
        console::note(&history.notes);

        let loading = Loading::of(&history, self.by)?;
        let settings = Settings {
            rate: self.rate.map(|rate| rate.0),
            temperature: options.temperature.map(|kelvin| kelvin.0),
            // The wire that is driven keeps its own size, though the history was measured on another.
            specimen: Specimen {
                diameter: options.diameter.or(own.diameter).or(history.specimen.diameter),
                length: options.length.or(own.length).or(history.specimen.length),
            },
            convection: self.convection.map(|convection| convection.0),
            isothermal: self.isothermal,
        };
        let curve = drive::drive(&wire, &loading, &settings)?;
        output.write(curve.to_csv())?;
        console::warn(&curve.warnings);

        let mut summary = curve.summary();
        summary["output"] = self.output.display().to_string().into();
        console.print(&summary, || format!("{}wrote {}", text::curve(&curve), self.output.display()))
    }

    fn wire(&self) -> Result<WireModel> {
        let Some(study) = &self.variables else { return WireModel::open(&self.model, &Mapping::default()) };
        if input::identify(&self.model)? != Kind::Fmu {
            return Err(InputError::new(&self.model, "it is no FMU, so --variables has no use").into());
        }
        WireModel::open(&self.model, &Document::read(study)?.get("wires.variables")?)
    }
}
