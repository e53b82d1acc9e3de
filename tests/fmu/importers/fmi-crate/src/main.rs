//! Drives wire.fmu along history.csv with the `fmi` crate, and writes time,force to result.csv.
//!
//! Usage: fmi-crate [PARAMETER=VALUE]...

use std::error::Error;
use std::fmt::Write;

use fmi::fmi2::import::Fmi2Import;
use fmi::fmi2::instance::{CoSimulation, Common};
use fmi::traits::FmiImport;

fn main() -> Result<(), Box<dyn Error>> {
    env_logger::builder().parse_filters("warn").init();
    let import: Fmi2Import = fmi::import::from_path("wire.fmu")?;
    let variables = &import.model_description().model_variables.variables;
    let reference =
        |name: &str| variables.iter().find(|v| v.name == name).map(|v| [v.value_reference]).ok_or("no name");

    let mut wire = import.instantiate_cs("wire", false, false)?;
    for argument in std::env::args().skip(1) {
        let (name, value) = argument.split_once('=').ok_or("expected PARAMETER=VALUE")?;
        wire.set_real(&reference(name)?, &[value.parse()?])?;
    }
    wire.setup_experiment(None, 0.0, None)?;
    wire.enter_initialization_mode()?;
    wire.exit_initialization_mode()?;

    let (mut result, mut now, mut force) = (String::from("time,force\n"), 0.0, [0.0]);
    for row in std::fs::read_to_string("history.csv")?.lines().skip(2) {
        let row: Vec<f64> = row.split(',').map(str::parse).collect::<Result<_, _>>()?;
        let time = row[0];
        wire.set_real(&[reference("elongation")?, reference("temperature")?].concat(), &row[1..])?;
        wire.do_step(now, time - now, true)?;
        wire.get_real(&reference("force")?, &mut force)?;
        writeln!(result, "{time},{}", force[0])?;
        now = time;
    }
    wire.terminate()?;
    Ok(std::fs::write("result.csv", result)?)
}
