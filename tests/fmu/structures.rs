//! Studies: with an FMU as the wire, and as FMUs themselves.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;
use sma_cosim::fmu::Drive;
use tempfile::TempDir;

use crate::archives::assert_description_is_current;
use crate::common::{failure, json, numbers, project, python, sma, stdout};
use crate::raw::*;
use crate::support::*;

pub const STEP: f64 = 0.002;

/// Writes `study.toml`: a laboratory frame, with `changes` made to its text.
pub fn write_study(folder: &Path, changes: &[(&str, &str)]) {
    fs::write(folder.join("study.toml"), replaced(include_str!("study.toml"), changes)).unwrap();
    fs::copy(project("examples/lab-frame/elcentro.csv"), folder.join("elcentro.csv")).unwrap();
}

/// Writes `study.toml`: one storey of 1 t, at 10 rad/s and 2 % of critical, whose diagonals lie at 45 degrees.
pub fn write_oscillator(folder: &Path, more: &str) {
    let study = "[structure]
        kind = 'shear'
        bays_x = ['3 m']
        bays_z = []
        storeys = ['3 m']
        floor_masses = ['1 t']
        storey_stiffnesses = ['100 kN/m']
        damping = { ratio = 0.02 }
        [[records]]
        file = 'elcentro.csv'
        duration = '10 s'
        [analysis]
        step = '0.001 s'\n";
    write_study(folder, &[]);
    fs::write(folder.join("study.toml"), study.to_owned() + more).unwrap();
}

pub fn study(law: &str, changes: &[(&str, &str)]) -> TempDir {
    let (folder, _) = folder_with(&fmu_bytes(law, Drive::Elongation));
    write_study(folder.path(), changes);
    folder
}

pub fn drifts(run: &Value) -> Vec<f64> {
    numbers(&run["peak_drift_m"])
}

#[test]
fn a_run_through_an_fmu_is_the_native_run() {
    for law in SAFE_LAWS {
        let folder =
            study(law, &[("positions = [", "prestrain = '0.4 %'\ntemperature = '30 C'\ncount = 2\npositions = [")]);
        let native = json(folder.path(), &["run", "study.toml", "--model", &model_path(law)]);
        assert!(error(&drifts(&json(folder.path(), &["run", "study.toml"])), &drifts(&native)) < 1e-9, "{law}");
    }
    let folder = study("ode-published", &[]);
    assert!(failure(folder.path(), &["run", "study.toml"], 2).contains("as published"));
}

/// Checks that the best single wire through `wire.fmu` is as good as that of the file `model`.
pub fn assert_placed_as_natively(folder: &Path, model: &str, tolerance: f64) {
    let [found, native] = ["wire.fmu", model].map(|model| {
        let placed = json(folder, &["place", "study.toml", "--wires", "1", "--model", model]);
        [placed["results"][0]["objective_m"].as_f64().unwrap()]
    });
    assert!(error(&found, &native) < tolerance, "{found:?} {native:?}");
}

#[test]
fn a_search_through_an_fmu_finds_the_native_best() {
    assert_placed_as_natively(study("hysteron", &[]).path(), &model_path("hysteron"), 1e-9);
}

#[test]
fn a_setting_that_an_fmu_cannot_take_is_remarked() {
    let folder = study("flag", &[]);
    let foreign = redescribed(&fmu_bytes("flag", Drive::Elongation), &[("\"diameter\"", "\"d\"")]);
    fs::write(folder.path().join("wire.fmu"), foreign).unwrap();
    let said = String::from_utf8(sma(folder.path(), &["run", "study.toml"]).stderr).unwrap();
    assert!(said.contains("no variable for the wire's diameter") && !said.contains("wire's length"), "{said}");
}

/// The master's own histories of the study in `folder`: the ground's acceleration, and each output by its FMU name.
pub fn masters_histories(folder: &Path, positions: &[usize]) -> (Vec<f64>, Vec<(String, Vec<f64>)>) {
    use sma_cosim::{Study, analysis::Keep};
    let study = Study::open(&folder.join("study.toml"), None).unwrap();
    let mut history = study.problem.analyse(positions, Keep::Histories).unwrap().records.remove(0).history.unwrap();
    let named = |name: &str, numbers: &[usize], columns: Vec<Vec<f64>>| {
        numbers.iter().map(|number| format!("{name}_{number}")).zip_eq(columns).collect_vec()
    };
    let outputs = [
        named("drift", &[1, 2, 3], history.drifts),
        named("floor_acceleration", &[1, 2, 3], history.accelerations),
        named("wire_force", positions, history.forces),
        named("wire_temperature", positions, history.temperatures),
    ];
    (history.ground.remove(0), outputs.concat())
}

pub fn export_structure(folder: &Path, arguments: &[&str]) -> Vec<u8> {
    json(folder, &[&["export", "study.toml", "-o", "frame.fmu"], arguments].concat());
    fs::read(folder.join("frame.fmu")).unwrap()
}

#[test]
fn a_structures_fmu_gives_the_masters_histories() {
    let folder = study("hysteron", &[("positions = [", "prestrain = '0.4 %'\npositions = [")]);
    let bytes = export_structure(folder.path(), &[]);
    assert_description_is_current("structure", &bytes);
    assert!(bytes == export_structure(folder.path(), &[]));
    assert!(text_of(&bytes, "documentation/index.html").contains("3-storey"));

    let (fmu, (ground, outputs)) = (Fmu::load(&bytes), masters_histories(folder.path(), &[5, 6, 14, 15]));
    // The record is linear over ten steps, so a step of that length is the same to the FMU.
    for stride in [1, 10] {
        let mut frame = fmu.instance(CO_SIMULATION);
        frame.set("ground_acceleration", ground[0]);
        frame.initialise();
        let mut found = vec![Vec::new(); outputs.len()];
        for (row, &acceleration) in ground.iter().step_by(stride).enumerate() {
            if row % 100 == 1 {
                let (state, time) = (frame.serialised(), frame.time);
                assert_eq!([frame.set("ground_acceleration", 9.0), frame.step(0.0317), frame.resume(&state)], [OK; 3]);
                frame.time = time;
            }
            if row > 0 {
                assert_eq!([frame.set("ground_acceleration", acceleration), frame.step(STEP * stride as f64)], [OK; 2]);
            }
            found.iter_mut().zip(&outputs).for_each(|(column, (name, _))| column.push(frame.get(name)));
        }
        for (found, (name, expected)) in found.iter().zip(&outputs) {
            assert!(error(found, &expected.iter().copied().step_by(stride).collect_vec()) < 1e-7, "{name}, {stride}");
        }
    }
}

#[test]
fn a_bare_structure_is_exported_and_one_with_a_foreign_wire_is_not() {
    let folder = study("flag", &[("positions = [5, 6, 14, 15]", "")]);
    let fmu = Fmu::load(&export_structure(folder.path(), &[]));
    let mut frame = fmu.instance(CO_SIMULATION);
    frame.initialise();
    assert_eq!([frame.set("ground_acceleration", 1.0), frame.step(0.1)], [OK; 2]);
    assert!(frame.get("drift_1") < 0.0);

    let export = ["export", "study.toml", "-o", "other.fmu", "--positions", "1,2"];
    assert!(failure(folder.path(), &[&export[..], &["--drive", "force"]].concat(), 2).contains("driven by the ground"));
    assert!(
        failure(folder.path(), &[&export[..], &["--model", "frame.fmu"]].concat(), 2).contains("ground_acceleration")
    );
    assert!(failure(folder.path(), &["export", "study.toml", "-o", "wire.fmu"], 2).contains("wire.fmu"));
    let foreign = redescribed(&fmu_bytes("flag", Drive::Elongation), &[("Tool=\"sma-cosim", "Tool=\"other")]);
    fs::write(folder.path().join("wire.fmu"), foreign).unwrap();
    assert!(failure(folder.path(), &export, 2).contains("another tool's FMU"));
}

#[test]
#[ignore = "needs FMPy and OpenModelica"]
fn a_structures_fmu_runs_in_fmpy_and_openmodelica() {
    let folder = study("hysteron", &[]);
    let (folder, (ground, outputs)) = (folder.path(), masters_histories(folder.path(), &[5, 6, 14, 15]));
    export_structure(folder, &[]);
    let check = |importer: &str, prefix: &str| {
        let result = folder.join("result.csv");
        let rows = column(&result, "time").iter().map(|time| (time / STEP).round() as usize).collect_vec();
        let errors = outputs.iter().map(|(name, expected)| {
            error(&column(&result, &format!("{prefix}{name}")), &rows.iter().map(|&row| expected[row]).collect_vec())
        });
        let worst = errors.fold(0.0, f64::max);
        println!("the structure in {importer}: {:.4} % of peak", 100.0 * worst);
        assert!(rows.len() > 200 && worst < 0.01);
        fs::remove_file(result).unwrap();
    };

    let rows =
        |lead: f64| ground.iter().enumerate().map(move |(row, a)| format!("{},{a}\n", STEP * (row as f64 - lead)));
    let fmpy = |arguments: &[&str]| stdout(python().current_dir(folder).args(["-m", "fmpy"]).args(arguments));
    assert!(fmpy(&["validate", "frame.fmu"]).contains("No problems found"));
    // FMPy gives a co-simulation step the input at its start, so that table runs a step ahead.
    for (interface, lead) in [("CoSimulation", 1.0), ("ModelExchange", 0.0)] {
        fs::write(folder.join("ground.csv"), format!("time,ground_acceleration\n{}", rows(lead).format(""))).unwrap();
        let options =
            "simulate frame.fmu --stop-time 5 --input-file ground.csv --output-file result.csv --output-interval 0.002";
        fmpy(&[&options.split(' ').collect_vec()[..], &["--interface-type", interface]].concat());
        check(&format!("FMPy, {interface}"), "");
    }

    let import =
        fs::read_to_string(project("examples/openmodelica/import.mos")).unwrap().replace("wire.fmu", "frame.fmu");
    let samples = ground.iter().step_by(10).join(", ");
    let script = format!(
        r#"{import}
        loadString("model Test
          function ground
            input Real t;
            output Real a;
          protected
            Real samples[:] = {{{samples}, 0}};
            Integer i = min(integer(t / 0.02), size(samples, 1) - 2);
          algorithm
            a := samples[i + 1] + (samples[i + 2] - samples[i + 1]) * (t / 0.02 - i);
          end ground;
          sma_structure_me_FMU frame;
        equation
          frame.ground_acceleration = ground(time);
        end Test;");
        simulate(Test, stopTime = 5, numberOfIntervals = 250, outputFormat = "csv", simflags = "-r=result.csv -noEventEmit");
        getErrorString();"#
    );
    fs::write(folder.join("run.mos"), script).unwrap();
    let said = stdout(tool("omc", folder).arg("run.mos"));
    assert!(said.contains("The simulation finished successfully") && !said.contains("Warning"), "{said}");
    check("OpenModelica", "frame.");
}
