//! Other tools' FMUs as the wire, each with a quirk that could give a wrong answer. `mock.c` plays them.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::common::{failure, json, project, python, stdout};
use crate::structures::{STEP, assert_placed_as_natively, drifts, write_oscillator, write_study};
use crate::support::*;

const ROLLS_BACK: &str = r#"canGetAndSetFMUstate="true""#;
const ANY_STEP: &str = r#"canHandleVariableCommunicationStepSize="true""#;

/// A folder with the tests' study, the mock as its `wire.fmu`, and the mock's law as `flag.toml`.
fn study(quirks: &[&str], capabilities: &[&str], step: Option<f64>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = Command::new("gcc");
    gcc.current_dir(&folder).args(["-O", "-shared", "-fPIC", "-o", "mock.so"]).arg(project("tests/fmu/mock.c"));
    stdout(gcc.arg("-lm").args(quirks.iter().map(|quirk| format!("-D{quirk}"))));
    let names = "elongation velocity temperature diameter length damping force".split(' ');
    let variables = names.enumerate().map(|(reference, name)| {
        let causality = ["input", "parameter", "output"][reference / 3];
        format!(r#"<ScalarVariable name="{name}" valueReference="{reference}" causality="{causality}"><Real/></ScalarVariable>"#)
    });
    let description = format!(
        r#"<fmiModelDescription fmiVersion="2.0" modelName="mock" guid="mock">
             <CoSimulation modelIdentifier="mock" {}/>
             <LogCategories><Category name="logStatusWarning"/></LogCategories>
             <DefaultExperiment {}/>
             <ModelVariables>{}</ModelVariables>
           </fmiModelDescription>"#,
        capabilities.join(" "),
        step.map(|step| format!("stepSize=\"{step}\"")).unwrap_or_default(),
        variables.format("")
    );
    let mut fmu = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, mode) in [
        ("modelDescription.xml", description.into_bytes(), 0o644),
        ("binaries/linux64/mock.so", fs::read(folder.path().join("mock.so")).unwrap(), 0o644),
        ("resources/helper", b"#!/bin/sh".into(), 0o755),
    ] {
        fmu.start_file(name, SimpleFileOptions::default().unix_permissions(mode)).unwrap();
        fmu.write_all(&bytes).unwrap();
    }
    fs::write(folder.path().join("wire.fmu"), fmu.finish().unwrap().into_inner()).unwrap();
    fs::write(folder.path().join("flag.toml"), plain_flag()).unwrap();
    write_study(folder.path(), &[]);
    folder
}

fn run(folder: &Path, arguments: &[&str]) -> Value {
    json(folder, &[&["run", "study.toml"], arguments].concat())
}

fn warnings(result: &Value) -> String {
    result["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap()).join("\n")
}

/// The error of the run through the FMU, against the law itself at the step that this run took, and that run.
fn run_error(folder: &Path, arguments: &[&str]) -> (f64, Value) {
    let found = run(folder, arguments);
    let native = run(folder, &["--model", "flag.toml", "--set", &format!("analysis.step='{} s'", found["step_s"])]);
    (error(&drifts(&found), &drifts(&native)), found)
}

/// The error of `sma drive` through the FMU, along rows that are 10 or 30 ms apart, and its warnings.
fn drive_error(folder: &Path, arguments: &[&str]) -> (f64, String) {
    let (time, elongations) = history(100);
    let rows = time.iter().zip(elongations).enumerate().filter(|(row, _)| row % 4 < 2);
    let rows = rows.map(|(_, (time, elongation))| format!("{time},{}\n", WIRE.strain(elongation)));
    fs::write(folder.join("strain.csv"), format!("time_s,strain\n{}", rows.format(""))).unwrap();
    let drive = |wire: &[&str]| {
        let result = json(folder, &[&["drive"], wire, &["strain.csv", "-o", "out.csv"]].concat());
        (column(&folder.join("out.csv"), "stress_pa"), warnings(&result))
    };
    let (found, said) = drive(&[&["wire.fmu", "--diameter", "1 mm", "--length", "0.1 m"], arguments].concat());
    (error(&found, &drive(&["flag.toml"]).0), said)
}

#[test]
#[ignore = "needs gcc"]
fn an_fmu_that_resets_its_inputs_keeps_its_temperature_and_its_programs() {
    let folder = study(&["PROGRAM"], &[ROLLS_BACK, ANY_STEP], None);
    let folder = folder.path();
    assert!(run_error(folder, &[]).0 < 1e-5);
    fs::write(folder.join("flag.toml"), replaced(&plain_flag(), &[("425 MPa", "305 MPa")])).unwrap();
    assert!(run_error(folder, &[]).0 > 0.01);
    assert!(run_error(folder, &["--set", "wires.temperature=0 C"]).0 < 1e-5);
    assert!(drive_error(folder, &["--temperature", "0 C"]).0 < 1e-9);
}

#[test]
#[ignore = "needs gcc"]
fn a_fixed_step_is_kept() {
    for (capabilities, tolerance) in [(&[ROLLS_BACK][..], 1e-5), (&[], 0.002)] {
        let folder = study(&["ONLY=0.0005"], capabilities, Some(0.0005));
        let folder = folder.path();
        let (error, found) = run_error(folder, &[]);
        assert!(error < tolerance && found["step_s"] == 0.0005, "{error}");
        assert!(warnings(&found).contains("stand in for the study's 0.002 s"));
        assert_eq!(run(folder, &["--set", "analysis.step="])["step_s"], 0.0005);
        let (error, said) = drive_error(folder, &[]);
        assert!(error < 1e-9 && said.is_empty(), "{error} {said}");
        assert_placed_as_natively(folder, "flag.toml", 0.005);
        json(folder, &["design", "study.toml", "--wires", "1", "-o", "out"]);
    }
}

#[test]
#[ignore = "needs gcc"]
fn a_fixed_step_that_is_not_declared_is_the_one_given() {
    for capabilities in [&[][..], &[ANY_STEP]] {
        let folder = study(&["ONLY=0.002"], capabilities, None);
        let (error, found) = run_error(folder.path(), &[]);
        assert!(error < 0.02 && found["step_s"] == STEP, "{error}");
        assert_eq!(warnings(&found).contains("could not be checked"), capabilities.contains(&ANY_STEP));
        fs::write(folder.path().join("map.toml"), "[wires.variables]\nstep = '2 ms'").unwrap();
        assert!(drive_error(folder.path(), &["--variables", "map.toml"]).0 < 1e-9);
    }
    let (error, said) = drive_error(study(&["ONLY=0.01"], &[], None).path(), &[]);
    assert!(error < 1e-9 && said.contains("the step must be 0.01 s, and is 0.005 s"), "{error} {said}");
    assert!(drive_error(study(&[], &[], Some(0.02)).path(), &[]).1.contains("passes over some rows"));
}

#[test]
#[ignore = "needs gcc"]
fn a_discarded_step_is_shortened() {
    for capabilities in [&[ROLLS_BACK, ANY_STEP][..], &[ANY_STEP]] {
        let folder = study(&["LONGEST=0.0003"], capabilities, None);
        let (error, found) = run_error(folder.path(), &[]);
        assert!(error < 0.001 && (found["step_s"] == STEP) == capabilities.contains(&ROLLS_BACK), "{error}");
        assert!(drive_error(folder.path(), &[]).0 < 1e-9);
    }
    let folder = study(&["ENDS=1"], &[ROLLS_BACK, ANY_STEP], None);
    assert!(failure(folder.path(), &["run", "study.toml"], 1).contains("fmi2DoStep ended the simulation"));
}

#[test]
#[ignore = "needs gcc"]
fn a_late_answer_is_waited_for_or_shows_in_the_energy() {
    let folder = study(&["LATE"], &[ROLLS_BACK, ANY_STEP], None);
    let (error, found) = run_error(folder.path(), &[]);
    assert!(error < 1e-5 && found["step_s"] == STEP, "{error}");
    assert!(drive_error(folder.path(), &[]).0 < 1e-9);

    let (error, found) = run_error(study(&["LATE"], &[ANY_STEP], None).path(), &[]);
    assert!(error < 0.005 && found["step_s"].as_f64().unwrap() < STEP / 8.0, "{error}");

    let folder = study(&["LATE", "ONLY=0.002"], &[], Some(STEP));
    assert!(failure(folder.path(), &["run", "study.toml"], 1).contains("the energy balance is out"));
    assert!(drive_error(folder.path(), &[]).0 < 1e-9);
}

#[test]
#[ignore = "needs gcc"]
fn messages_are_filled_in_and_shown() {
    let folder = study(&["STRICT=0.035"], &[ROLLS_BACK, ANY_STEP], None);
    let stronger = |pga: &str| format!("records.0.scale_to_pga={pga}");
    for said in [warnings(&run(folder.path(), &["--set", &stronger("450 gal")])), drive_error(folder.path(), &[]).1] {
        assert_eq!(said.matches("wire.fmu warns: elongation is past 3.5 % of the length at ").count(), 1, "{said}");
    }
    let refusal = failure(folder.path(), &["run", "study.toml", "--set", &stronger("3 g")], 1);
    assert!(refusal.contains("fmi2DoStep failed: the wire has snapped"), "{refusal}");
}

#[test]
#[ignore = "needs gcc"]
fn a_damper_acts_both_ways_unless_it_is_told_not_to() {
    let folder = study(&["DAMPER"], &[ROLLS_BACK, ANY_STEP], None);
    let folder = folder.path();
    // On a diagonal at 45 degrees, half of this acts on the floor: 8 % of critical, beside the storey's own 2 %.
    write_oscillator(
        folder,
        "[wires]\nmodel = 'wire.fmu'\ndiameter = '1 mm'\npositions = [1]\nvariables.parameters.damping = 3200",
    );
    let expected = drifts(&run(folder, &["--bare", "--set", "structure.damping.ratio=0.1"]));
    let [unasked, both_ways, clipped] = [None, Some(false), Some(true)].map(|tension_only| {
        let setting = tension_only.map(|is_so| format!("--set=wires.variables.tension_only={is_so}"));
        run(folder, &setting.iter().map(String::as_str).collect_vec())
    });
    assert!(error(&drifts(&both_ways), &expected) < 0.002 && drifts(&unasked) == drifts(&both_ways));
    assert!(error(&drifts(&clipped), &expected) > 0.05);
    assert_eq!([unasked, both_ways, clipped].map(|result| warnings(&result).contains("pushes")), [true, false, false]);
    assert!(failure(folder, &["run", "study.toml", "--set", "wires.slack=1 mm"], 1).contains("tension_only"));
}

#[test]
#[ignore = "needs PythonFMU"]
fn an_fmu_in_python_says_what_it_needs_and_then_runs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    stdout(
        python()
            .current_dir(folder)
            .args(["-m", "pythonfmu", "build", "-f"])
            .arg(project("tests/fmu/importers/spring.py")),
    );
    fs::write(folder.join("strain.csv"), "time_s,strain\n0,0\n1,0.01\n").unwrap();
    let drive = ["drive", "Spring.fmu", "strain.csv", "-o", "out.csv"];
    assert!(failure(folder, &drive, 2).contains("LD_PRELOAD"));

    let library = "from sysconfig import get_config_var as v; print(v('LIBDIR') + '/' + v('INSTSONAME'), end='')";
    let mut sma = Command::new(env!("CARGO_BIN_EXE_sma"));
    stdout(sma.current_dir(folder).args(drive).env("LD_PRELOAD", stdout(python().args(["-c", library]))));
    assert!(error(&column(&folder.join("out.csv"), "stress_pa"), &[0.0, 4e8]) < 1e-12);
}
