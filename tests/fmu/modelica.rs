//! Wires written in Modelica and exported by OpenModelica.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use sma_cosim::fmu::{Mapping, WireFmu, describe};
use tempfile::TempDir;

use crate::common::{failure, json};
use crate::structures::{STEP, assert_placed_as_natively, drifts, write_study};
use crate::support::*;
use crate::wires::error_of;

#[test]
#[ignore = "needs OpenModelica"]
fn the_peer_of_the_speed_benchmark_is_the_same_law() {
    let folder = tempfile::tempdir().unwrap();
    let fmu = WireFmu::open(modelica_fmu("Ode", &[], "", folder.path()), &Mapping::default()).unwrap();
    let error = error_of(&fmu, "ode", 1.0, 10_000);
    assert!(error < 0.005, "{error}");
}

const ROLLBACK: &str = "-d=fmuExperimental";

const MAPPING: &str = "[wires.variables]
elongation = 'x'
force = 'F'
diameter = 'd'
length = 'L'
parameters = { beta = 0.6 }

[[records]]";

/// A study whose wire is `Flag.mo`, and the same law as `flag.toml`.
fn study(changes: &[(&str, &str)], flags: &str, mapping: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::rename(modelica_fmu("Flag", changes, flags, folder.path()), folder.path().join("wire.fmu")).unwrap();
    write_study(folder.path(), &[("[[records]]", mapping)]);
    fs::write(folder.path().join("flag.toml"), plain_flag()).unwrap();
    folder
}

/// Returns the step that the run through the FMU took.
fn assert_runs_as_natively(folder: &Path, tolerance: f64) -> f64 {
    let [found, native] = ["wire.fmu", "flag.toml"].map(|model| json(folder, &["run", "study.toml", "--model", model]));
    let (error, step) = (error(&drifts(&found), &drifts(&native)), found["records"][0]["step_s"].as_f64().unwrap());
    println!("drifts within {:.4} % at {step} s, energy error {}", 100.0 * error, found["energy_error"]);
    assert!(error < tolerance);
    step
}

#[test]
#[ignore = "needs OpenModelica"]
fn a_modelica_wire_that_rolls_back_is_iterated() {
    let constants = [("parameter", "constant"), ("= 0.3;", "= 0.6;"), ("= 0.5;", "= 1;"), ("= 100;", "= 200;")];
    let folder = study(&constants, ROLLBACK, "[wires.variables]\nelongation = 'x'\nforce = 'F'\n[[records]]");
    assert!(describe(folder.path().join("wire.fmu")).unwrap().rolls_back);
    assert_eq!(assert_runs_as_natively(folder.path(), 1e-5), STEP);
    assert_placed_as_natively(folder.path(), "flag.toml", 1e-5);
}

#[test]
#[ignore = "needs OpenModelica"]
fn a_rollback_that_spoils_the_parameters_is_not_used() {
    let folder = study(&[], ROLLBACK, MAPPING);
    assert!(describe(folder.path().join("wire.fmu")).unwrap().rolls_back);
    assert!(assert_runs_as_natively(folder.path(), 0.005) < STEP);
}

#[test]
#[ignore = "needs OpenModelica"]
fn a_modelica_wire_that_cannot_roll_back_gets_small_steps_or_a_refusal() {
    let folder = study(&[], "", MAPPING);
    let folder = folder.path();
    assert!(!describe(folder.join("wire.fmu")).unwrap().rolls_back);
    assert!(assert_runs_as_natively(folder, 0.005) < STEP);
    assert_placed_as_natively(folder, "flag.toml", 0.005);

    // At a step for each row, the Euler method inside the FMU would be unstable.
    let rows =
        history(500).1.into_iter().enumerate().map(|(row, to)| format!("{},{}\n", 0.2 * row as f64, WIRE.strain(to)));
    fs::write(folder.join("strain.csv"), format!("time_s,strain\n{}", rows.format(""))).unwrap();
    let [found, native] = [&["wire.fmu", "--variables", "study.toml"][..], &["flag.toml"]].map(|wire| {
        json(folder, &[&["drive"], wire, &["strain.csv", "-o", "out.csv"]].concat());
        column(&folder.join("out.csv"), "stress_pa")
    });
    assert!(error(&found, &native) < 0.002);

    // Wires far too stiff for their forces to lag by any step that is tried.
    write_study(
        folder,
        &[("[[records]]", MAPPING), ("length = \"200 mm\"", "length = '0.01 mm'\ncount = 1000000"), ("\"5 s", "\"1 s")],
    );
    let refusal = failure(folder, &["run", "study.toml"], 1);
    assert!(refusal.contains("cannot roll back"), "{refusal}");
}
