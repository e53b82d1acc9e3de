//! Designs that would fail must not pass under the default settings.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use serde_json::Value;
use sma_cosim::analysis::{Keep, Motion, Problem, Status};
use sma_cosim::structure::{Damping, Frame, Gravity, Section};

use crate::common::{json, numbers, shared, sma};
use crate::models::{
    FLAG, assert_close, edited, el_centro, folder, frame, lab_frame, natural_modes, problem, sampled, shear,
};

/// Three storeys of slender sections in one plane, which could not stand across it.
fn plane_frame() -> String {
    format!(
        r#"[structure]
kind = "frame"
bays_x = ["7 m", "7 m"]
bays_z = []
storeys = ["4 m", "4 m", "4 m"]
floor_masses = "150 t"
column = {{ shape = "i", depth = "400 mm", width = "300 mm", flange = "24 mm", web = "14 mm" }}
beam = {{ shape = "i", depth = "550 mm", width = "210 mm", flange = "17 mm", web = "11 mm" }}
steel = {{ modulus = "200 GPa", poisson = 0.3, density = "0 kg/m^3", yield_stress = "275 MPa" }}
rigid_floors = true
hinges = "all"
hardening = 0.02
damping = {{ ratio = 0.02, modes = [1, 2] }}

[wires]
model = {FLAG}
diameter = "2 mm"
count = 200
length = "2 m"

[[records]]
file = "elcentro.csv"
scale_to_pga = "0.5 g"
duration = "8 s"
"#
    )
}

/// The results, the messages and the exit status.
fn run_in(folder: &Path, arguments: &[&str]) -> (Value, String, i32) {
    let output = sma(folder, &[&["run", "--json"], arguments].concat());
    let results = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (results, String::from_utf8(output.stderr).unwrap(), output.status.code().unwrap())
}

fn run(study: &str, flags: &[&str]) -> (Value, String, i32) {
    run_in(folder(study).path(), &[&["study.toml"], flags].concat())
}

#[test]
fn a_plane_frame_has_its_damping_in_its_first_two_sway_modes() {
    let folder = folder(&plane_frame());
    let (results, modes) = (json(folder.path(), &["run", "study.toml"]), json(folder.path(), &["modes", "study.toml"]));
    assert_close(&numbers(&results["damping_ratios"])[..2], &[0.02, 0.02], 1e-9);
    assert_close(&[modes["modes"][0]["period_s"].as_f64().unwrap()], &numbers(&results["periods_s"])[..1], 1e-9);
    assert!(modes["modes"][0]["sways"][0]["mass_participation"].as_f64().unwrap() > 0.8);
    let across = edited(&plane_frame(), &[("duration", "direction = \"z\"\nduration")]);
    assert!(run(&across, &[]).1.contains("it is one plane"));
}

#[test]
fn a_plane_frame_sways_as_each_plane_of_a_space_frame_does() {
    let periods = |frame: Frame| {
        let modes = natural_modes(&frame.structure(&[]).unwrap(), 20).unwrap();
        modes.iter().filter(|mode| mode.excited.is_some()).map(|mode| mode.period_s).collect::<Vec<_>>()
    };
    let weightless = |mut frame: Frame| {
        frame.steel.density = 0.0;
        frame
    };
    assert_close(&periods(weightless(frame(2, 3, 0))), &periods(weightless(frame(2, 3, 1))), 1e-9);
}

/// A square plan has each period twice, and the larger frame is past the size at which every mode is kept.
#[test]
fn the_dampings_modes_are_those_that_the_shaking_excites() {
    for mut frame in [frame(2, 3, 1), frame(2, 3, 2), frame(3, 6, 3)] {
        frame.grid.spans[2].fill(6.0);
        let bare = problem(frame.structure(&[]).unwrap(), 0.0, el_centro(1.0, 1.0), 0.01);
        let analysis = Problem { damping: Damping::Modes(0.02, [1, 2]), ..bare }.analyse(&[], Keep::Peaks).unwrap();
        assert_close(&analysis.damping_ratios[..2], &[0.02, 0.02], 1e-3);
        assert_close(&[analysis.periods_s[0] / analysis.periods_s[1]], &[3.3], 0.15);
    }
}

#[test]
fn a_mode_past_the_last_that_is_excited_stands_for_the_last() {
    let bare = problem(frame(1, 2, 1).structure(&[]).unwrap(), 0.0, el_centro(1.0, 1.0), 0.01);
    let analysis = Problem { damping: Damping::Modes(0.02, [1, 4]), ..bare }.analyse(&[], Keep::Peaks).unwrap();
    assert_close(&analysis.damping_ratios, &[0.02, 0.02], 1e-9);
}

#[test]
fn gravity_is_on_where_the_structure_can_yield() {
    let drift = |study: &str, line: &str| {
        run(&edited(study, &[("damping", &format!("{line}\ndamping"))]), &[]).0["objective_m"].clone()
    };
    let [on, off] = ["gravity = '1 g'", "gravity = '0 g'"];
    assert_eq!(drift(&plane_frame(), ""), drift(&plane_frame(), on));
    assert_ne!(drift(&plane_frame(), ""), drift(&plane_frame(), off));
    assert_eq!(drift(&lab_frame(), ""), drift(&lab_frame(), off));
    assert_ne!(drift(&lab_frame(), ""), drift(&lab_frame(), on));
}

#[test]
fn an_elastic_frame_has_no_residual_drift() {
    assert_eq!(numbers(&run(&lab_frame(), &[]).0["residual_drift_m"]), [0.0; 3]);
}

/// The pulse is over before the storey has moved, so it acts as a velocity.
#[test]
fn a_storey_that_yields_after_its_record_has_ended_keeps_the_drift() {
    let (mass, strength, velocity) = (1000.0, 2000.0, 0.8);
    let (stiffness, pulse) =
        (mass * TAU * TAU, sampled(1e-3, 2e-3, |time| if time == 1e-3 { -1e3 * velocity } else { 0.0 }));
    let building = shear(1, mass, stiffness, Some(strength)).structure(&[]).unwrap();
    let figures = problem(building, 0.0, Motion::new("pulse", pulse), 1e-4).analyse(&[], Keep::Peaks).unwrap().mean;
    let at_yield = strength / stiffness;
    let plastic = 0.5 * mass * velocity * velocity / strength - 0.5 * at_yield;
    assert_close(&[figures.objective_m, figures.residual_drift_m[0]], &[at_yield + plastic, plastic], 1e-3);
}

#[test]
fn residual_drifts_of_opposite_signs_do_not_cancel() {
    let both = edited(&plane_frame(), &[("scale_to_pga = \"0.5 g\"", "scale = 1.6")]);
    let both = format!("{both}[[records]]\nfile = 'elcentro.csv'\nscale = -1.6\nduration = '8 s'");
    let results = run(&both, &[]).0;
    let [mean, first, second] =
        [&results, &results["records"][0], &results["records"][1]].map(|r| r["residual_drift_m"][0].as_f64().unwrap());
    assert!(first.abs() > 1e-3, "{first}");
    assert_close(&[mean, second], &[first.abs(), -first], 1e-3);
}

#[test]
fn stacked_braces_that_crush_a_column_fail_the_run_by_name() {
    let strong = edited(&plane_frame(), &[("count = 200", "count = 3000"), ("0.5 g", "1 g")]);
    let (results, messages, code) = run(&strong, &["--positions", "1,2,5,6,9,10"]);
    assert_eq!((&results["status"], code), (&"overloaded".into(), 1));
    assert!(messages.contains("1-0 to") && messages.contains("1-1 squashes"), "{messages}");
    assert_eq!(run(&plane_frame(), &["--positions", "1,2,5,6,9,10"]).2, 0);
}

#[test]
fn a_slender_column_buckles_under_its_weight_alone() {
    let section = Section::pipe(0.06, 0.004);
    let capacity = 0.877 * PI * PI * 2e11 * section.weak.inertia / 3.5_f64.powi(2);
    let status = |share: f64| {
        let mut frame = Frame { gravity: Gravity { acceleration: 10.0, ..Gravity::default() }, ..frame(1, 1, 0) };
        (frame.storeys[0].column, frame.storeys[0].node_mass, frame.steel.density) =
            (section, share * capacity / 10.0, 0.0);
        problem(frame.structure(&[]).unwrap(), 0.02, el_centro(1e-3, 1.0), 0.01).analyse(&[], Keep::Peaks).unwrap()
    };
    assert_eq!(status(0.99).status, Status::Ok);
    assert!(status(1.01).warnings[0].to_string().contains("buckles"));
}

fn shared_case(name: &str) -> (Value, String, i32) {
    run_in(Path::new("."), &[&shared(&format!("cases/{name}.toml"))])
}

#[test]
#[ignore = "needs ../shared"]
fn the_reference_cases() {
    // The reference answer is for hinges that keep their full strength under axial force.
    let study = std::fs::read_to_string(shared("cases/plane-frame.toml")).unwrap().replace("../data", &shared("data"));
    let plane = run(&edited(&study, &[("hardening", "axial_interaction = false\nhardening")]), &[]).0;
    let periods = numbers(&plane["periods_s"]);
    assert_eq!(format!("{:.2} {:.2}", periods[0], periods[1]), "1.04 0.33");
    assert_close(&[plane["objective_m"].as_f64().unwrap()], &[0.265], 0.005);

    let (_, messages, code) = shared_case("crushed-column");
    assert!(code == 1 && messages.contains("-0 to") && messages.contains("squashes"), "{messages}");

    assert!(shared_case("stiff-braces").0["objective_m"].is_f64());
    assert!(shared_case("heavy-prestrain").1.contains("pre-strain yields the structure"));
}
