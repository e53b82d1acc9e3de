//! Tables 5 to 7 of *Optimized Neural Network Prediction Model of Shape Memory Alloy and Its Application for
//! Structural Vibration Control*, by its route: a GA-BP law as an FMU, a Newmark frame, and its genetic search.
//!
//!     cargo run --release --example published_frame

use std::error::Error;
use std::path::Path;

use sma_cosim::Study;
use sma_cosim::analysis::{Keep, Problem};
use sma_cosim::fmu::{ExportOptions, export_wire};
use sma_cosim::report::Table;
use sma_cosim::search::{self, Control, Placement};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Table 5: J in mm, with no wires and then with each of the study's counts.
const OBJECTIVES: [f64; 9] = [48.3, 33.7, 26.8, 23.5, 21.6, 21.2, 22.8, 26.3, 27.1];

/// Table 6, by storey: drift in mm, bare and with four wires, each simulated and on the shake table.
const DRIFTS: [[f64; 4]; 3] =
    [[23.052, 25.182, 10.838, 13.431], [16.352, 15.258, 8.702, 9.287], [8.910, 7.641, 7.236, 6.484]];

/// Table 7: the same for interstorey acceleration, in m/s².
const ACCELERATIONS: [[f64; 4]; 3] =
    [[4.734, 4.407, 3.508, 3.116], [4.028, 3.696, 3.153, 2.519], [2.517, 1.719, 2.068, 1.423]];

fn main() -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/published_frame/study.toml");
    let folder = tempfile::tempdir()?;
    let (net, fmu) = (
        Study::open(&path, None)?.calibrations.pop().ok_or("the study has no tests")?.model,
        folder.path().join("wire.fmu"),
    );
    std::fs::write(&fmu, export_wire(&net, &ExportOptions::default())?)?;

    let study = Study::open(&path, Some(&fmu))?;
    let placement = search::place(&study.problem, &[], &study.search, &Control::default())?;
    println!("The floors' mass of 36 kg and the 2 % damping are inferred: the paper prints neither.\n");
    println!("Table 5: J (mm)\n{}", objectives(&study.problem, &placement)?);

    let four = placement.results.iter().find(|choice| choice.wires == 4).ok_or("four wires were not placed")?;
    let bare = study.problem.analyse(&[], Keep::Peaks)?.mean;
    let braced = study.problem.analyse(&four.positions, Keep::Peaks)?.mean;
    println!("Table 6: drift (mm)\n{}", storeys(DRIFTS, [&bare, &braced].map(|run| &run.peak_drift_m), 1e3));
    let accelerations = [&bare, &braced].map(|run| &run.peak_interstorey_acceleration_m_s2);
    println!("Table 7: interstorey acceleration (m/s^2)\n{}", storeys(ACCELERATIONS, accelerations, 1.0));
    Ok(())
}

/// Each layout at the paper's step, and again at a step that is fine enough.
fn objectives(problem: &Problem, placement: &Placement) -> Result<Table> {
    let mut converged = problem.clone();
    converged.settings.step = None;
    let mut table = Table::new(["wires", "published", "here", "here, converged step"]);
    let layouts = [&[][..]].into_iter().chain(placement.results.iter().map(|choice| &choice.positions[..]));
    for (layout, published) in layouts.zip(OBJECTIVES) {
        let objective = |problem: &Problem| problem.analyse(layout, Keep::Peaks).map(|run| 1e3 * run.mean.objective_m);
        let figures = [published, objective(problem)?, objective(&converged)?].map(|value| format!("{value:.1}"));
        table.row([layout.len().to_string()].into_iter().chain(figures));
    }
    Ok(table)
}

fn storeys(published: [[f64; 4]; 3], [bare, braced]: [&Vec<f64>; 2], factor: f64) -> Table {
    let mut table = Table::new(["storey", "bare", "published", "shake table", "4 wires", "published", "shake table"]);
    for (index, [a, b, c, d]) in published.into_iter().enumerate() {
        let figures = [factor * bare[index], a, b, factor * braced[index], c, d].map(|value| format!("{value:.2}"));
        table.row([(index + 1).to_string()].into_iter().chain(figures));
    }
    table
}
