//! `sma calibrate` and `sma compare`.

use std::fs;

use itertools::Itertools;

use crate::common::{failure, json, python, shared, sma, stdout};
use crate::wires::rebuilt_path;

#[test]
fn calibrate_writes_the_model_scores_and_report() {
    let folder = tempfile::tempdir().unwrap();
    let [small, middle, large] = [3, 6, 8].map(|amplitude| rebuilt_path(amplitude, 10));
    let arguments = [
        "calibrate",
        &small,
        &middle,
        "--validate",
        &large,
        "--diameter",
        "1 mm",
        "--report",
        "fit.html",
        "-o",
        "w.toml",
    ];
    let result = json(folder.path(), &arguments);
    assert_eq!(result["law"], "hysteron");
    assert_eq!(result["tested"]["peak_strain"], 0.06);
    assert_eq!(result["tests"].as_array().unwrap().len(), 2);
    let energy = result["validation"][0]["cycles"][0]["measured"]["dissipated_energy_j_m3"].as_f64().unwrap();
    assert!((energy - 20.76e6).abs() < 1e4);
    let page = fs::read_to_string(folder.path().join("fit.html")).unwrap();
    assert!(page.contains("loop_8pct_10mmmin.csv, held out"));
    let model = sma_cosim::input::read_model(&folder.path().join("w.toml")).unwrap();
    assert_eq!(model.specimen.diameter.unwrap().0, 1e-3);

    let output = sma(folder.path(), &arguments);
    assert!(String::from_utf8_lossy(&output.stdout).contains("loop_8pct_10mmmin.csv  held out"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("8.00 % strain, past the 6.00 %"));
}

#[test]
fn the_seed_alone_decides_a_net() {
    let (folder, test) = (tempfile::tempdir().unwrap(), rebuilt_path(3, 10));
    let [first, again, other] = ["1", "1", "2"].map(|seed| {
        json(
            folder.path(),
            &["calibrate", &test, "--law", "gabp", "--hidden-units", "6", "--seed", seed, "-o", "w.toml"],
        );
        fs::read_to_string(folder.path().join("w.toml")).unwrap()
    });
    assert!(first == again && first != other);
}

#[test]
fn compare_fits_every_law() {
    let result = json(tempfile::tempdir().unwrap().path(), &["compare", &rebuilt_path(3, 10), "--as-published"]);
    let laws = result["laws"].as_array().unwrap().iter().map(|law| law["law"].as_str().unwrap()).collect_vec();
    assert_eq!(laws, ["hysteron", "flag", "ode", "gabp", "ode-published", "gabp-published"]);
}

#[test]
fn a_request_that_cannot_be_met_writes_nothing() {
    let (folder, test) = (tempfile::tempdir().unwrap(), rebuilt_path(3, 10));
    for (options, cause) in [
        (&["--as-published"][..], "only to the `ode` and `gabp` laws"),
        (&["--law", "gabp", "--hidden-units", "0"], "from 1 to 64"),
        (&["--cycle", "0"], "is not a cycle"),
        (&["--validate", "missing.csv"], "missing.csv"),
    ] {
        let message = failure(folder.path(), &[&["calibrate", &test, "-o", "w.toml"], options].concat(), 2);
        assert!(message.contains(cause), "{message}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs the reference data and FMPy"]
fn a_real_test_braces_a_frame_alike_natively_and_as_an_fmu() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, test) = (folder.path(), shared("data/wire-tests/tamu/pseudoelastic_40C.xlsx"));
    for law in ["hysteron", "ode", "gabp"] {
        json(folder, &["calibrate", &test, "--law", law, "-o", "wire.toml"]);
        json(folder, &["export", "wire.toml", "-o", "wire.fmu"]);
        let verdict = stdout(python().current_dir(folder).args(["-m", "fmpy", "validate", "wire.fmu"]));
        assert!(verdict.contains("No problems found"), "{verdict}");
        for study in ["lab-shear", "lab-loaded"].map(|name| shared(&format!("studies/{name}.toml"))) {
            let run = |model| json(folder, &["run", &study, "--model", model])["objective_m"].as_f64().unwrap();
            approx::assert_relative_eq!(run("wire.toml"), run("wire.fmu"), max_relative = 1e-5);
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn a_law_as_published_exports_but_does_not_run() {
    let (folder, study) = (tempfile::tempdir().unwrap(), shared("studies/lab-shear.toml"));
    for law in ["ode", "gabp"] {
        json(folder.path(), &["calibrate", &rebuilt_path(3, 10), "--law", law, "--as-published", "-o", "wire.toml"]);
        json(folder.path(), &["export", "wire.toml", "-o", "wire.fmu"]);
        for model in ["wire.toml", "wire.fmu"] {
            let message = failure(folder.path(), &["run", &study, "--model", model], 2);
            assert!(message.contains(&format!("sma calibrate --law {law}")), "{message}");
        }
    }
}
