//! Phase transformations by stress and by temperature, from a ten-unit net fitted to a Landau free energy.
//!
//! `cargo run --release --example phase_transformation -- out` writes the model and its plots to `out`.

mod landau;

use sma_cosim::chart::{Chart, Pen};
use sma_cosim::law::{Law, Model};
use sma_cosim::output::OutputFolder;
use sma_cosim::report::Table;

fn main() -> sma_cosim::Result<()> {
    let folder = OutputFolder::claim(std::env::args_os().nth(1).unwrap_or("out".into()), &[""; 0])?;
    let law = landau::fitted();

    let mut table = Table::new(["held at", "switches at", "polynomial", "net", "error %"]);
    for (number, case) in (1..).zip(landau::Case::all()) {
        let (polynomial, net) = (case.follow_polynomial(), case.follow_net(&law)?);
        let axis = if case.thermal { "temperature (K)" } else { "stress (MPa)" };
        for (expected, found) in case.switches(&polynomial).into_iter().zip(case.switches(&net)) {
            let figures = [expected, found, 100.0 * (found / expected - 1.0)].map(|figure| format!("{figure:.1}"));
            table.row([case.name.to_string(), axis.into()].into_iter().chain(figures));
        }
        let points =
            |strain: Vec<f64>| case.load().into_iter().zip(strain.into_iter().map(|strain| 100.0 * strain)).skip(1);
        let chart = Chart::new(format!("Held at {}", case.name), axis, "strain (%)")
            .with("polynomial", Pen::Reference, points(polynomial))
            .with("net", Pen::Line(0), points(net));
        folder.file(format!("phase-{number}.svg"))?.write(chart.svg()?)?;
    }

    let energy = Chart::new("Potential energy of the net", "strain (%)", "energy (MJ/m³)");
    let energy = [205.0, 235.0, 255.0, 300.0].into_iter().enumerate().fold(energy, |chart, (colour, kelvin)| {
        let strains = (-120..=120).map(|step| 0.001 * f64::from(step));
        let points = strains.map(|strain| (100.0 * strain, law.potential_energy(strain, kelvin) / 1e6));
        chart.with(format!("{kelvin} K"), Pen::Line(colour), points)
    });
    folder.file("phase-energy.svg")?.write(energy.svg()?)?;
    folder.file("phase.toml")?.write(Model::from(Law::Viscous(law)).to_toml())?;
    println!("{table}\nwrote phase.toml and phase-*.svg in {}", folder.path().display());
    Ok(())
}
