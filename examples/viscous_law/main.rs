//! The viscous neural law, calibrated by its published method on a synthetic test in tension and compression.
//!
//! `cargo run --release --example viscous_law -- out` writes the model and its plots to `out`.

mod synthetic;

use sma_cosim::calibrate::{LawKind, Options, calibrate};
use sma_cosim::chart::{Chart, Pen};
use sma_cosim::drive::{Control, Loading, Settings, drive_model};
use sma_cosim::law::Law;
use sma_cosim::output::OutputFolder;
use sma_cosim::report::fit;

use synthetic::{TEMPERATURE, VISCOSITY};

fn main() -> sma_cosim::Result<()> {
    let folder = OutputFolder::claim(std::env::args_os().nth(1).unwrap_or("out".into()), &[""; 0])?;
    let test = synthetic::test();
    let options = Options { law: LawKind::Ode, as_published: true, ..Options::default() };
    let calibration = calibrate(std::slice::from_ref(&test), &options)?;
    let Law::Viscous(law) = &calibration.model.law else { unreachable!("the options choose this law") };

    println!("A synthetic test at {TEMPERATURE} K, fitted with {} hidden units\n", law.net.units.len());
    fit::stages_table(&calibration).inspect(|table| println!("{table}"));
    println!("viscosity: {:.3e} Pa s, where the test was made with {VISCOSITY:.3e}", law.viscosity);
    let [tension, compression] = [0.03, -0.03].map(|strain| law.equilibrium(strain, TEMPERATURE).stress / 1e6);
    println!("stress at rest: {tension:.0} MPa at 3 % strain, and {compression:.0} MPa at -3 %");

    let drive = |control, values| {
        let loading = Loading { control, time: test.time.as_deref(), values, temperature: None };
        drive_model(&calibration.model, &loading, &Settings::default())
    };
    let (by_stress, by_strain) = (drive(Control::Stress, &test.stress)?, drive(Control::Strain, &test.strain)?);
    let loops = Chart::new("Synthetic tension and compression", "strain (%)", "stress (MPa)")
        .with("synthetic test", Pen::Reference, in_plot_units(&test.strain, &test.stress))
        .with("driven by stress", Pen::Line(0), in_plot_units(&by_stress.strain, &by_stress.stress))
        .with("driven by strain", Pen::Line(1), in_plot_units(&by_strain.strain, &by_strain.stress));

    let strains: Vec<f64> = (-80..=115).map(|step| 5e-4 * f64::from(step)).collect();
    let curve =
        |of: &dyn Fn(f64) -> f64| strains.iter().map(|&strain| (100.0 * strain, of(strain) / 1e6)).collect::<Vec<_>>();
    let at_rest = Chart::new("Stress at rest", "strain (%)", "stress (MPa)")
        .with("behind the synthetic test", Pen::Reference, curve(&synthetic::equilibrium))
        .with("net", Pen::Line(0), curve(&|strain| law.equilibrium(strain, TEMPERATURE).stress));
    let energy = Chart::new("Potential energy of the net", "strain (%)", "energy (MJ/m³)").with(
        "",
        Pen::Line(0),
        curve(&|strain| law.potential_energy(strain, TEMPERATURE)),
    );

    folder.file("viscous.toml")?.write(calibration.model.to_toml())?;
    for (name, chart) in [("loop", loops), ("at-rest", at_rest), ("energy", energy)] {
        folder.file(format!("viscous-{name}.svg"))?.write(chart.svg()?)?;
    }
    println!("wrote viscous.toml and viscous-*.svg in {}", folder.path().display());
    Ok(())
}

fn in_plot_units(strain: &[f64], stress: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    strain.iter().zip(stress).map(|(strain, stress)| (100.0 * strain, stress / 1e6))
}
