//! A structure's FMU with ports: forces on its floors and braces, and the air as an input.

use std::f64::consts::SQRT_2;
use std::fs;
use std::path::Path;

use approx::assert_relative_eq;
use itertools::Itertools;
use sma_cosim::fmu::Drive;

use crate::archives::assert_description_is_current;
use crate::common::{failure, json, project, python, shared, stdout};
use crate::raw::*;
use crate::structures::*;
use crate::support::*;

fn oscillator() -> Fmu {
    let folder = tempfile::tempdir().unwrap();
    write_oscillator(folder.path(), "");
    Fmu::load(&export_structure(folder.path(), &["--ports", "1"]))
}

#[test]
fn a_sudden_force_on_a_floor_gives_the_step_response() {
    let fmu = oscillator();
    let mut frame = fmu.instance(CO_SIMULATION);
    assert_eq!(frame.set("floor_force_1", 1000.0), OK);
    frame.initialise();
    let (decay, omega) = (0.2, f64::sqrt(100.0 - 0.04));
    for _ in 0..20 {
        assert_eq!(frame.step(0.05), OK);
        let (fade, (sine, cosine)) = ((-decay * frame.time).exp(), (omega * frame.time).sin_cos());
        let [displacement, velocity] = [0.01 * (1.0 - fade * (cosine + decay / omega * sine)), fade * sine / omega];
        assert_relative_eq!(frame.get("floor_displacement_1"), displacement, epsilon = 2e-6);
        assert_relative_eq!(frame.get("floor_velocity_1"), velocity, epsilon = 2e-5);
        assert_relative_eq!(frame.get("port_elongation_1"), displacement / SQRT_2, epsilon = 2e-6);
        assert_relative_eq!(frame.get("port_velocity_1"), velocity / SQRT_2, epsilon = 2e-5);
    }
}

#[test]
fn the_structure_starts_at_rest_under_a_ports_force_and_stiffness() {
    let fmu = oscillator();
    let mut frame = fmu.instance(CO_SIMULATION);
    for (name, value) in [("port_force_1", 1000.0), ("port_stiffness_1", 1e5), ("port_reference_1", -0.002)] {
        assert_eq!(frame.set(name, value), OK);
    }
    frame.initialise();
    // Along its diagonal, the storey has twice its stiffness.
    for _ in 0..3 {
        assert_relative_eq!(frame.get("port_elongation_1"), -1200.0 / 3e5, max_relative = 1e-6);
        assert_eq!(frame.step(0.1), OK);
    }
}

#[test]
fn the_air_is_an_input_from_the_start_and_later() {
    let wires = |air| format!("prestrain = '2 %'\nself_heating = false\ntemperature = '{air} C'\npositions = [");
    let (folder, warm) = (
        study("heated-flag", &[("positions = [", &wires(20))]),
        study("heated-flag", &[("positions = [", &wires(40))]),
    );
    let bytes = export_structure(folder.path(), &["--ports", "1"]);
    assert_description_is_current("structure-with-ports", &bytes);
    let (fmu, (ground, outputs)) = (Fmu::load(&bytes), masters_histories(warm.path(), &[5, 6, 14, 15]));
    for is_late in [false, true] {
        let mut frame = fmu.instance(CO_SIMULATION);
        assert_eq!(frame.set("temperature", if is_late { 293.15 } else { 313.15 }), OK);
        frame.initialise();
        assert_eq!(frame.set("temperature", 313.15), OK);
        let mut found = vec![Vec::new(); outputs.len()];
        for (row, &acceleration) in ground.iter().enumerate().skip(1) {
            if row % 500 == 2 {
                let (state, time) = (frame.serialised(), frame.time);
                let detour = [frame.set("temperature", 280.0), frame.set("port_force_1", 50.0), frame.step(0.01)];
                assert_eq!((detour, frame.resume(&state)), ([OK; 3], OK));
                frame.time = time;
            }
            assert_eq!([frame.set("ground_acceleration", acceleration), frame.step(STEP)], [OK; 2]);
            found.iter_mut().zip(&outputs).for_each(|(column, (name, _))| column.push(frame.get(name)));
        }
        found
            .iter()
            .zip(&outputs)
            .for_each(|(found, (name, expected))| assert!(error(found, &expected[1..]) < 1e-6, "{name}"));
    }

    // Cooling lowers the upper plateau, on which the wires rest, by 6 MPa/K.
    let mut frame = fmu.instance(CO_SIMULATION);
    frame.initialise();
    assert_eq!(frame.step(STEP), OK);
    let before = frame.get("wire_force_5");
    assert_eq!([frame.set("temperature", 283.15), frame.step(1.0)], [OK; 2]);
    assert_relative_eq!(before - frame.get("wire_force_5"), 60.0 * std::f64::consts::FRAC_PI_4, max_relative = 0.2);
    assert_eq!(frame.get("wire_temperature_5"), 283.15);
}

#[test]
fn ports_are_checked_and_one_beside_wires_is_remarked() {
    let folder = study("flag", &[]);
    let export = |ports: &'static [&str]| [&["export", "study.toml", "-o", "frame.fmu", "--ports"], ports].concat();
    assert!(failure(folder.path(), &export(&["99"]), 2).contains("no position 99"));
    assert!(failure(folder.path(), &export(&["1,1"]), 2).contains("given twice"));
    assert!(json(folder.path(), &export(&["1,5"]))["warnings"][0].as_str().unwrap().contains("beside the ports in 5"));
    let floors_alone = text_of(&export_structure(folder.path(), &["--ports"]), "modelDescription.xml");
    assert!(floors_alone.contains("floor_force_3") && !floors_alone.contains("port_force"));
}

/// The column `name` of the table that an example for FMPy prints.
fn example(folder: &Path, script: &str, arguments: &[&str], name: &str) -> Vec<f64> {
    let table = stdout(python().current_dir(folder).arg(project("examples/fmpy").join(script)).args(arguments));
    fs::write(folder.join("table.csv"), table).unwrap();
    column(&folder.join("table.csv"), name)
}

#[test]
#[ignore = "needs FMPy"]
fn a_controller_in_fmpy_adds_the_damping_that_it_should() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_oscillator(folder, "");
    export_structure(folder, &["--ports"]);
    assert!(stdout(python().current_dir(folder).args(["-m", "fmpy", "validate", "frame.fmu"])).contains("No problems"));
    // This gain is 8 % of critical, beside the storey's own 2 %.
    let options = ["frame.fmu", "elcentro.csv", "--gain", "1600", "--stop-time", "10"];
    for (name, ratio) in [("free_m", 0.02), ("controlled_m", 0.1)] {
        let expected =
            drifts(&json(folder, &["run", "study.toml", "--set", &format!("structure.damping.ratio={ratio}")]));
        let error = error(&example(folder, "controller.py", &options, name), &expected);
        println!("{name}: within {:.3} % of the damped oscillator", 100.0 * error);
        assert!(error < 0.005);
    }
}

#[test]
#[ignore = "needs FMPy and the reference studies"]
fn a_frame_and_four_wires_coupled_in_fmpy_are_the_run() {
    let (folder, _) = folder_with(&fmu_bytes("flag", Drive::Elongation));
    let (folder, study) = (folder.path(), shared("studies/lab-loaded.toml"));
    fs::write(folder.join("flag.toml"), plain_flag()).unwrap();
    json(folder, &["export", "flag.toml", "-o", "wire.fmu"]);
    json(folder, &["export", &study, "--bare", "--ports", "5,6,14,15", "-o", "frame.fmu"]);
    let run = json(folder, &["run", &study]);
    let (record, scale) = (project("examples/lab-frame/elcentro.csv"), run["records"][0]["scale"].to_string());
    let options = ["frame.fmu", "wire.fmu", record.to_str().unwrap(), "--scale", &scale, "--stop-time", "20"];
    for coupling in [&[][..], &["--force-only", "--step", "1e-4"]] {
        let found = example(folder, "coupled.py", &[&options, coupling].concat(), "peak_drift_m");
        let errors = found.iter().zip_eq(drifts(&run)).map(|(found, expected)| (found / expected - 1.0).abs());
        let worst = errors.fold(0.0, f64::max);
        println!("lab-loaded in FMPy {coupling:?}: peak drifts within {:.3} %", 100.0 * worst);
        assert!(worst < 0.02);
    }
}
