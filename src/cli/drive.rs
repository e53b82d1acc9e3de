//! `sma drive`.

use std::path::PathBuf;

use serde_json::json;

use super::console::{self, Console};
use super::test_options::{TestArguments, keywords};
use crate::drive::{self, Control, Loading, Settings};
use crate::fmu::{Mapping, WireFmu};
use crate::input::{self, Document, Kind, TestOptions};
use crate::law::Model;
use crate::output::Output;
use crate::report::Table;
use crate::units::{Convection, Rate, ZERO_CELSIUS};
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

enum Wire {
    Law(Box<Model>),
    Fmu(WireFmu),
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let inputs: Vec<_> = [&self.model, &self.history].into_iter().chain(&self.variables).collect();
        let output = Output::claim(&self.output, &inputs)?;
        let wire = self.wire()?;
        let own = match &wire {
            Wire::Law(model) => model.specimen.clone(),
            Wire::Fmu(fmu) => fmu.specimen(),
        };
        let mut options = TestOptions::from(self.test);
        (options.diameter, options.length) = (options.diameter.or(own.diameter), options.length.or(own.length));
        let history = input::read_history(&self.history, &options)?;
        console::note(&history.notes);

        let loading = Loading::of(&history, self.by)?;
        let (rate, temperature) = (self.rate.map(|rate| rate.0), options.temperature.map(|kelvin| kelvin.0));
        let (convection, isothermal) = (self.convection.map(|convection| convection.0), self.isothermal);
        let settings = Settings { rate, temperature, specimen: history.specimen.clone(), convection, isothermal };
        let curve = match &wire {
            Wire::Law(model) => drive::drive_model(model, &loading, &settings)?,
            Wire::Fmu(fmu) => drive::drive_fmu(fmu, &loading, &settings)?,
        };
        output.write(curve.to_csv())?;
        console::warn(&curve.warnings);

        let (rows, strain, stress, work) = (curve.time.len(), curve.peak_strain(), curve.peak_stress(), curve.work());
        let summary = json!({
            "output": self.output.display().to_string(),
            "samples": rows,
            "peak_strain": strain,
            "peak_stress_pa": stress,
            "work_j_m3": work,
            "wire_peak_temperature_k": curve.peak_temperature(),
            "heat": curve.heat,
            "warnings": curve.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        });
        console.print(&summary, || {
            let mut table = Table::new(["rows", &rows.to_string()]);
            table.row(["peak strain (%)", &format!("{:.3}", 100.0 * strain)]);
            table.row(["peak stress (MPa)", &format!("{:.1}", stress / 1e6)]);
            table.row(["work done (MJ/m^3)", &format!("{:.3}", work / 1e6)]);
            if let Some(kelvin) = curve.peak_temperature() {
                table.row(["peak temperature (C)", &format!("{:.1}", kelvin - ZERO_CELSIUS)]);
            }
            let heat = curve.heat.as_ref().map_or_else(String::new, |heat| format!("{heat}\n"));
            format!("{table}{heat}wrote {}", self.output.display())
        })
    }

    fn wire(&self) -> Result<Wire> {
        Ok(match (input::identify(&self.model)?, &self.variables) {
            (Kind::Fmu, None) => Wire::Fmu(WireFmu::open(&self.model, &Mapping::default())?),
            (Kind::Fmu, Some(study)) => {
                Wire::Fmu(WireFmu::open(&self.model, &Document::read(study)?.get("wires.variables")?)?)
            }
            (_, None) => Wire::Law(Box::new(input::read_model(&self.model)?)),
            (_, Some(_)) => return Err(InputError::new(&self.model, "it is no FMU, so --variables has no use").into()),
        })
    }
}
