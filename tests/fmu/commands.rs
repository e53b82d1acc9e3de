//! `sma export` and `sma drive`.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use sma_cosim::fmu::{Drive, PLATFORM, describe};
use sma_cosim::law::{Model, State};

use crate::common::{failure, json, python, sma, stdout};
use crate::support::*;

/// Writes `strain.csv`, which warms by 15 K, and returns its strains.
fn write_history(folder: &Path) -> Vec<f64> {
    let (time, elongations) = history(200);
    let strain = elongations.iter().map(|&elongation| WIRE.strain(elongation)).collect_vec();
    let rows = time.iter().zip(&strain).map(|(time, strain)| format!("{time},{strain},{}\n", 293.15 + 15.0 * time));
    fs::write(folder.join("strain.csv"), format!("time_s,strain,temperature (K)\n{}", rows.format(""))).unwrap();
    strain
}

fn drive(folder: &Path, arguments: &[&str], wanted: &str) -> Vec<f64> {
    json(folder, &[&["drive", "-o", "out.csv"], arguments].concat());
    column(&folder.join("out.csv"), wanted)
}

#[test]
fn the_same_model_gives_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["export", &model_path("gabp"), "-o", "any name.fmu"]);
    assert!(fs::read(folder.path().join("any name.fmu")).unwrap() == fmu_bytes("gabp", Drive::Elongation));
}

#[test]
fn a_model_and_its_fmu_are_driven_alike() {
    for law in LAWS {
        let (folder, _) = folder_with(&fmu_bytes(law, Drive::Elongation));
        let (folder, strain) = (folder.path(), write_history(folder.path()));
        let native = drive(folder, &[&model_path(law), "strain.csv"], "stress_pa");
        assert!(error(&drive(folder, &["wire.fmu", "strain.csv"], "stress_pa"), &native) < 1e-12, "{law}");
        let heading = if model(law).law.heat().slope.is_some() { ",wire_temperature_k" } else { "" };
        assert!(
            fs::read_to_string(folder.join("out.csv"))
                .unwrap()
                .starts_with(&format!("time_s,strain,stress_pa{heading}\n"))
        );
        assert_eq!(column(&folder.join("out.csv"), "strain"), strain);
    }
}

#[test]
fn either_drive_follows_either_history() {
    let (folder, model) = (tempfile::tempdir().unwrap(), model_path("hysteron"));
    let (folder, fixed) = (folder.path(), ["--temperature", "30 C", "--isothermal"]);
    let taut = write_history(folder).iter().map(|strain| strain.max(0.0)).collect_vec();
    json(folder, &["export", &model, "-o", "pulled.fmu"]);
    json(folder, &["export", &model, "-o", "loaded.fmu", "--drive", "force"]);
    let stress = drive(folder, &[&[&model, "strain.csv"], &fixed[..]].concat(), "stress_pa");
    fs::rename(folder.join("out.csv"), folder.join("loop.csv")).unwrap();
    for wire in [&model, "pulled.fmu", "loaded.fmu"] {
        let by =
            |by: &str, wanted: &str| drive(folder, &[&[wire, "loop.csv", "--by", by], &fixed[..]].concat(), wanted);
        assert!(error(&by("stress", "strain"), &taut) < 1e-6, "{wire}");
        assert!(error(&by("strain", "stress_pa"), &stress) < 1e-6, "{wire}");
    }
}

#[test]
fn the_rate_is_the_historys_own_within_the_tested_range() {
    let folder = tempfile::tempdir().unwrap();
    let law = fs::read_to_string(model_path("ode")).unwrap().replace("rate_exponent = 0.0", "rate_exponent = 0.5");
    fs::write(folder.path().join("ode.toml"), law + "[tested]\nstrain = 0.08\nrate = ['0.001 /s', '0.02 /s']").unwrap();
    let stress = |seconds: f64, rate: &[&str]| {
        fs::write(folder.path().join("h.csv"), format!("time_s,strain\n0,0\n{seconds},0.04\n1000,0.04\n")).unwrap();
        drive(folder.path(), &[&["ode.toml", "h.csv"], rate].concat(), "stress_pa")[1]
    };
    assert_eq!(stress(8.0, &[]), stress(1.0, &["--rate", "0.005 /s"]));
    assert_eq!(stress(0.01, &[]), stress(8.0, &["--rate", "0.02 /s"]));
    assert!((stress(0.01, &[]) - stress(8.0, &[]) - 50e6).abs() < 1.0);
}

#[test]
fn a_foreign_fmu_is_driven_through_a_studys_mapping() {
    let foreign = [("\"elongation\"", "\"x\""), ("\"length\"", "\"L\""), ("Tool=\"sma-cosim", "Tool=\"other")];
    let (folder, _) = folder_with(&redescribed(&fmu_bytes("flag", Drive::Elongation), &foreign));
    let folder = folder.path();
    write_history(folder);
    fs::write(folder.join("map.toml"), "[wires.variables]\nelongation = 'x'").unwrap();
    let command = ["drive", "-o", "out.csv", "wire.fmu", "strain.csv", "--variables", "map.toml", "--length", "100 mm"];
    assert!(failure(folder, &command[..5], 2).contains("[wires.variables]"));
    assert!(failure(folder, &command[..7], 2).contains("give `--length`"));
    let found = drive(folder, &command[3..], "stress_pa");
    assert!(error(&found, &drive(folder, &[&model_path("flag"), "strain.csv"], "stress_pa")) < 1e-12);
}

#[test]
fn a_first_row_that_has_no_answer_is_named_by_its_own_time() {
    for law in ["flag", "heated-flag"] {
        let (folder, _) = folder_with(&fmu_bytes(law, Drive::Elongation));
        fs::write(folder.path().join("h.csv"), "time_s,stress_pa\n5,4e12\n6,0\n").unwrap();
        let message = failure(folder.path(), &["drive", "wire.fmu", "h.csv", "-o", "out.csv"], 2);
        assert!(message.contains("no answer to the history at 5 s"), "{message}");
    }
}

#[test]
fn leaving_the_fitted_range_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("h.csv"), "time_s,strain (%)\n0,0\n10,9\n").unwrap();
    let output = sma(folder.path(), &["drive", &model_path("hysteron"), "h.csv", "-o", "out.csv"]);
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("9.00 % strain"));
}

#[test]
fn a_library_for_another_platform_is_packed_beside_the_own() {
    let (folder, model) = (tempfile::tempdir().unwrap(), model_path("flag"));
    let export = ["export", &model, "-o", "wire.fmu", "--name", "brace", "--library", "other"];
    let library = |text: &str| fs::write(folder.path().join("other"), text).unwrap();
    library(concat!("MZ sma-cosim FMU library ", env!("CARGO_PKG_VERSION"), " win32\n"));
    json(folder.path(), &export);
    let entries = unzip(&fs::read(folder.path().join("wire.fmu")).unwrap());
    assert!(entries.iter().any(|(name, bytes)| name == "binaries/win32/brace.dll" && bytes.starts_with(b"MZ")));
    library("sma-cosim FMU library 0.0.1 win32\n");
    assert!(failure(folder.path(), &export, 2).contains("release 0.0.1"));
    library("MZ");
    assert!(failure(folder.path(), &export, 2).contains("not an FMU library"));

    // The real library bears its mark.
    fs::write(folder.path().join("other"), &unzip(&fmu_bytes("flag", Drive::Elongation)).last().unwrap().1).unwrap();
    json(folder.path(), &export);
    assert_eq!(describe(folder.path().join("wire.fmu")).unwrap().platforms, [PLATFORM]);
}

#[test]
fn what_cannot_be_exported_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (law, arguments, expected) in [
        ("gabp-published", &["-o", "w.fmu", "--drive", "force"][..], "cannot be driven by force"),
        ("ode", &["-o", "w.py"], "no stock material for the `ode` law"),
        ("flag", &["-o", "w.zip"], "must end in .fmu"),
        ("flag", &["-o", "w.fmu", "--name", "1 wire"], "cannot name an FMU"),
        ("flag", &["-o", "w.fmu", "--rate", "1 /s"], "has them as variables"),
        ("flag", &["-o", "w.py", "--drive", "force"], "are for an FMU"),
        ("flag", &["-o", "w.py", "--temperature", "-300 C"], "above"),
    ] {
        let message = failure(folder.path(), &[&["export", &model_path(law)], arguments].concat(), 2);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

/// The error of OpenSees's stresses against the law's, along a history and back, in steps of at most 0.005 % strain.
fn opensees_error(folder: &Path, model_file: &str, model: &Model) -> f64 {
    json(folder, &["export", model_file, "-o", "wire.py", "--temperature", "30 C"]);
    let once = history(8000).1.iter().map(|&elongation| WIRE.strain(elongation)).collect_vec();
    let strain = once.iter().chain(once.iter().rev()).copied().collect_vec();
    fs::write(folder.join("strain.txt"), strain.iter().join("\n")).unwrap();
    let script = "import wire, openseespy.opensees as ops
free = wire.define(7, 1e-6)
wire.define(free)
ops.testUniaxialMaterial(7)
for line in open('strain.txt'):
    ops.setStrain(float(line))
    print(ops.getStress() * 1e6)";
    let found = stdout(python().current_dir(folder).args(["-c", script]));
    let (kernel, mut state) = (model.law.kernel(model.conditions(None, Some(303.15))), State::default());
    let expected = strain.iter().map(|&strain| kernel.advance(&mut state, strain, 1.0).stress).collect_vec();
    error(&found.lines().map(|line| line.parse().unwrap()).collect_vec(), &expected)
}

#[test]
#[ignore = "needs OpenSeesPy"]
fn opensees_traces_the_same_loops() {
    let folder = tempfile::tempdir().unwrap();
    let test = crate::common::project("examples/lab-frame/tests/loop_8pct_90mmmin.csv");
    json(folder.path(), &["calibrate", test.to_str().unwrap(), "-o", "fitted.toml"]);
    for file in
        [model_path("heated-flag"), model_path("hysteron"), folder.path().join("fitted.toml").display().to_string()]
    {
        let error = opensees_error(folder.path(), &file, &sma_cosim::input::read_model(file.as_ref()).unwrap());
        println!("OpenSees, {file}: {:.3} % of peak", 100.0 * error);
        assert!(error < 0.01);
    }
    assert_eq!(stdout(python().current_dir(folder.path()).arg("wire.py")).lines().count(), 1202);
}
