//! Studies as systems of FMUs, in OMSimulator and FMPy. `--nocapture` shows each error.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::common::{failure, json, numbers, project, python, shared, stdout};
use crate::raw::{CO_SIMULATION, Fmu, OK};
use crate::structures::study;
use crate::support::*;

/// Braces of two sizes with soft links, pre-strained onto their plateau on one side only, at two temperatures.
const ENVELOPE: (&str, &str) = (
    "positions = [5, 6, 14, 15]",
    "positions = [5, 14]
     braces = [{ position = 15, count = 2, length = '300 mm' }]
     link = { stiffness = '100 N/mm' }
     prestrain = '2 %'
     temperature = ['10 C', '40 C']",
);

#[test]
fn a_system_holds_each_brace_at_its_own_size_in_the_case_that_governs_or_is_chosen() {
    let folder = study("heated-flag", &[ENVELOPE]);
    let (folder, export) = (folder.path(), ["export", "study.toml", "-o", "system.ssp"]);
    assert_eq!(json(folder, &export)["case"], json(folder, &["run", "study.toml"])["governing_case"]);
    for (case, name, kelvin) in [("10 C", "10 C", 283.15), ("2", "40 C", 313.15)] {
        let exported = json(folder, &[&export[..], &["--case", case, "--record", "elcentro.csv"]].concat());
        assert!(exported["case"] == name && exported["warnings"].as_array().unwrap().is_empty(), "{exported}");
        let entries = unzip(&fs::read(folder.join("system.ssp")).unwrap());
        let part =
            |name: &str| Fmu::load(&entries.iter().find(|entry| entry.0 == format!("resources/{name}.fmu")).unwrap().1);
        for (name, sizes) in [("wire_5", [1.0, 0.2]), ("wire_15", [2.0, 0.3])] {
            let fmu = part(name);
            let starts =
                ["count", "length", "prestrain", "temperature"].map(|name| fmu.instance(CO_SIMULATION).get(name));
            assert!(error(&starts, &[sizes[0], sizes[1], 0.02, kelvin]) < 1e-12);
        }
        let fmu = part("structure");
        let mut structure = fmu.instance(CO_SIMULATION);
        structure.initialise();
        assert_eq!(structure.step(0.1), OK);
        assert!(structure.log().contains(&format!("use {} s", exported["step_s"])));
    }
    assert!(failure(folder, &[&export[..], &["--case", "3"]].concat(), 2).contains("one of `10 C`, `40 C`"));
    assert!(failure(folder, &[&export[..], &["--record", "x"]].concat(), 2).contains("`elcentro.csv`"));
    assert!(failure(folder, &[&export[..], &["--ports", "1"]].concat(), 2).contains("is for a study's .fmu"));
}

/// Checks each peak drift, floor acceleration and wire force of the study's system, in both importers, against its run.
fn check(name: &str, folder: &Path, study: &[&str]) {
    let exported = json(folder, &[&["export", "-o", "system.ssp"], study].concat());
    assert!(exported["warnings"].as_array().unwrap().is_empty(), "{exported}");
    let run = json(folder, &[&["run"], study].concat());
    let is_exported = |record: &&Value| {
        record["case"] == exported["case"]
            && record["name"].as_str().unwrap().starts_with(exported["record"].as_str().unwrap())
    };
    let record = run["records"].as_array().unwrap().iter().find(is_exported).unwrap();
    let places = |key: &str| {
        let place = |place: &Value| place.to_string().replace('"', "").replace(' ', "_").to_lowercase();
        run[key].as_array().unwrap().iter().map(place).collect_vec()
    };
    // A run's peak force counts the pre-strain, from before the structure gave way to it.
    let forces = if run["records"][0]["case"].is_null() { places("positions") } else { Vec::new() };
    let expected = [
        ("structure.drift_#", places("storeys"), "peak_drift_m"),
        ("structure.floor_acceleration_#", places("storeys"), "peak_floor_acceleration_m_s2"),
        ("wire_#.force", forces, "wire_peak_force_n"),
    ];

    let said = stdout(tool("OMSimulator", folder).arg("system.ssp"));
    assert!(!said.contains("warning") && !said.contains("error"), "{said}");
    let said =
        stdout(python().current_dir(folder).arg(project("examples/fmpy/system.py")).args(["system.ssp", "fmpy.csv"]));
    assert!(!said.contains("WARNING"), "{said}");
    for (importer, file, prefix) in
        [("OMSimulator", "sma_system_res.csv", "sma_system.root."), ("FMPy", "fmpy.csv", "")]
    {
        let errors = expected.iter().map(|(signal, places, key)| {
            let errors = places.iter().zip(numbers(&record[key])).map(|(place, expected)| {
                let history = column(&folder.join(file), &format!("{prefix}{}", signal.replace('#', place)));
                (history.iter().fold(0.0, |peak: f64, value| peak.max(value.abs())) / expected - 1.0).abs()
            });
            100.0 * errors.fold(0.0, f64::max)
        });
        let errors = errors.collect_vec();
        println!(
            "{name} in {importer}, at {} s: drifts, accelerations and forces within {errors:.2?} %",
            exported["step_s"]
        );
        assert!(errors.iter().all(|&error| error < 2.0));
    }
}

#[test]
#[ignore = "needs OMSimulator, FMPy and the reference studies"]
fn the_loaded_laboratory_frame() {
    check("lab-loaded", tempfile::tempdir().unwrap().path(), &[&shared("studies/lab-loaded.toml")]);
}

#[test]
#[ignore = "needs OMSimulator and FMPy"]
fn an_envelope_of_prestrained_wires_that_heat_themselves() {
    check("an envelope", study("hysteron", &[ENVELOPE]).path(), &["study.toml"]);
}

#[test]
#[ignore = "needs OMSimulator and FMPy"]
fn slack_wires_on_exact_chords_and_a_bare_frame() {
    // At the study's own step, the run itself is too coarse for the accelerations of wires that snap taut.
    let slack = ("positions = [", "slack = '1 mm'\nexact_chord = true\npositions = [");
    let folder = study("flag", &[slack, ("step = \"0.002 s\"", "")]);
    check("slack wires", folder.path(), &["study.toml"]);
    check("a bare frame", folder.path(), &["study.toml", "--bare"]);
}

#[test]
#[ignore = "needs OMSimulator and FMPy"]
fn the_nine_storey_frame_that_yields() {
    let study = project("examples/sac/nine.toml").display().to_string();
    check("SAC nine", tempfile::tempdir().unwrap().path(), &[&study, "--set", "records.0.duration=12 s"]);
}
