//! Agreement with OpenSees: its stored answers to the reference studies, and a model of our own for each feature.

use std::path::Path;

use serde_json::Value;
use sma_cosim::Study;
use sma_cosim::analysis::Keep;

use crate::common::{json, numbers, project, python, shared, stdout};
use crate::models::{FLAG, assert_close, edited, folder, write};

fn assert_agree(ours: &Value, theirs: &Value) {
    for (key, share) in [("peak_drift_m", 0.005), ("peak_floor_acceleration_m_s2", 0.02), ("wire_peak_force_n", 0.01)] {
        if let Some(expected) = theirs.get(key) {
            assert_close(&numbers(&ours[key]), &numbers(expected), share);
        }
    }
    for key in ["last_drift_m", "residual_drift_m"] {
        for (found, expected) in numbers(&ours[key]).into_iter().zip(theirs.get(key).map(numbers).unwrap_or_default()) {
            assert!((found - expected).abs() < 3e-4, "{key}: {found} should be {expected}");
        }
    }
    assert!(ours["energy_error"].as_f64().unwrap() < 1e-3);
}

/// The results of a study, with the drifts of its last step.
fn run(study: &Path) -> Value {
    let study = Study::open(study, None).unwrap();
    let analysis = study.problem.analyse_braces(&study.braces, Keep::Histories).unwrap();
    let drifts = &analysis.records[0].history.as_ref().unwrap().drifts;
    let mut results = serde_json::to_value(&analysis).unwrap();
    results["last_drift_m"] = drifts.iter().map(|storey| storey[storey.len() - 1]).collect();
    results
}

#[test]
#[ignore = "needs ../shared"]
fn the_six_reference_studies() {
    let answers = std::fs::read_to_string(shared("studies/opensees-results.json")).unwrap();
    let answers: serde_json::Map<String, Value> = serde_json::from_str(&answers).unwrap();
    assert_eq!(answers.len(), 6);
    for (name, theirs) in &answers {
        let ours = run(shared(&format!("studies/{name}.toml")).as_ref());
        let mut theirs = theirs.clone();
        if let Some(at_the_end) = theirs.as_object_mut().unwrap().remove("residual_drift_m") {
            theirs["last_drift_m"] = at_the_end;
        }
        if name == "lab-loaded" {
            // The stored drift of storey 1 holds 0.7 % of OpenSees's own error: see the next test.
            theirs["peak_drift_m"][0] = first_drift_of_lab_loaded("0.0005 s").into();
        }
        assert_agree(&ours, &theirs);
    }
}

/// By the reference model, in OpenSees.
fn first_drift_of_lab_loaded(step: &str) -> f64 {
    let study = std::fs::read_to_string(shared("studies/lab-loaded.toml")).unwrap();
    let folder = folder(&edited(&study, &[("0.002 s", step), ("../data/motions/elcentro_1940_ns_chopra", "elcentro")]));
    let printed = stdout(python().arg(shared("peers/opensees_study.py")).arg(folder.path().join("study.toml")));
    numbers(&serde_json::from_str::<Value>(&printed).unwrap()["peak_drift_m"])[0]
}

/// OpenSees's `SelfCentering` loses up to a step's worth of stress on reloading, and the flag law loses none.
#[test]
#[ignore = "needs OpenSees and ../shared"]
fn opensees_comes_to_our_drift_as_its_step_shrinks() {
    let ours = numbers(&json(Path::new("."), &["run", &shared("studies/lab-loaded.toml")])["peak_drift_m"])[0];
    let [coarse, fine] = ["0.002 s", "0.001 s"].map(|step| first_drift_of_lab_loaded(step) / ours - 1.0);
    assert!(coarse < 0.008 && 0.0 < fine && fine < coarse / 2.0, "{coarse} {fine}");
}

/// Uneven bays, sections that change with height, and wires that twist the floors.
fn building() -> String {
    format!(
        r#"[structure]
kind = "frame"
bays_x = ["6 m", "4.5 m"]
bays_z = ["5 m"]
storeys = ["4 m", "3.2 m"]
floor_masses = "50 t"
gravity = "0 g"
column = [
    {{ shape = "box", depth = "280 mm", width = "240 mm", wall = "12 mm" }},
    {{ shape = "i", depth = "260 mm", width = "250 mm", flange = "16 mm", web = "10 mm" }},
]
beam = {{ shape = "i", depth = "300 mm", width = "160 mm", flange = "12 mm", web = "8 mm" }}
steel = {{ modulus = "206 GPa", poisson = 0.3, density = "7850 kg/m^3", yield_stress = "235 MPa" }}
damping = {{ ratio = 0.03, periods = ["0.7 s", "0.2 s"] }}

[wires]
model = {FLAG}
diameter = "2 mm"
count = 40
length = "1.5 m"
positions = [1, 4, 6, 11, 14]

[[records]]
file = "elcentro.csv"
scale_to_pga = "0.5 g"
duration = "6 s"

[analysis]
step = "0.002 s"
"#
    )
}

fn opensees(folder: &Path, arguments: &[&str]) -> Value {
    let script = project("tests/analysis/opensees.py");
    serde_json::from_str(&stdout(python().current_dir(folder).arg(script).arg("study.toml").args(arguments))).unwrap()
}

/// To 1 % of the largest in any member.
fn assert_axial_forces_agree(ours: &Value, theirs: &Value) {
    let members = ours["members"].as_array().unwrap();
    let largest = members.iter().map(|member| member["peak_compression_n"].as_f64().unwrap()).fold(0.0, f64::max);
    assert_eq!(members.len(), theirs["axial_forces_n"].as_object().unwrap().len());
    for member in members {
        let expected = numbers(&theirs["axial_forces_n"][member["member"].as_str().unwrap()]);
        for (key, expected) in ["peak_compression_n", "peak_tension_n"].into_iter().zip(expected) {
            assert!(
                (member[key].as_f64().unwrap() - expected).abs() < 0.01 * largest,
                "{member}: {key} should be {expected}"
            );
        }
    }
}

/// Checks the building with these changes, and that they matter. Returns our answer and theirs.
fn check(changes: &[(&str, &str)]) -> (Value, Value) {
    let changed = folder(&edited(&building(), changes));
    let (ours, theirs) = (run(&changed.path().join("study.toml")), opensees(changed.path(), &[]));
    assert_agree(&ours, &theirs);
    assert_axial_forces_agree(&ours, &theirs);
    let plain = run(&folder(&building()).path().join("study.toml"));
    assert_eq!(ours["objective_m"] == plain["objective_m"], changes.is_empty());
    (ours, theirs)
}

const HINGES: (&str, &str) = ("damping", "hinges = \"all\"\nhardening = 0.02\naxial_interaction = false\ndamping");
const GRAVITY: (&str, &str) = ("0 g", "1 g");

fn both_ways() -> String {
    format!("file_z = '{}'\nduration", shared("data/motions/peer/RSN6_IMPVALL.I_I-ELC180-hor1.AT2"))
}

#[test]
#[ignore = "needs OpenSees"]
fn sections_by_storey_and_member_stress() {
    let (ours, theirs) = check(&[]);
    assert_close(
        &[ours["member_stress"]["stress_pa"].as_f64().unwrap()],
        &[theirs["stress_pa"].as_f64().unwrap()],
        0.02,
    );
}

#[test]
#[ignore = "needs OpenSees"]
fn hinges() {
    let (ours, _) = check(&[HINGES]);
    let energy = &ours["records"][0]["energy"];
    assert!(energy["yielding_j"].as_f64().unwrap() > 0.1 * energy["input_j"].as_f64().unwrap());
}

#[test]
#[ignore = "needs OpenSees"]
fn p_delta() {
    check(&[GRAVITY]);
}

#[test]
#[ignore = "needs OpenSees"]
fn hinges_under_gravity() {
    check(&[HINGES, GRAVITY]);
}

#[test]
#[ignore = "needs OpenSees"]
fn a_plane_frame() {
    check(&[HINGES, GRAVITY, (r#"["5 m"]"#, "[]"), ("50 t", "25 t"), ("6, 11, 14", "5, 8")]);
}

#[test]
#[ignore = "needs OpenSees"]
fn prestrain() {
    check(&[("positions", "prestrain = \"0.6 %\"\npositions")]);
}

#[test]
#[ignore = "needs OpenSees"]
fn slack_and_the_exact_chord() {
    check(&[("positions", "slack = \"4 mm\"\nexact_chord = true\npositions")]);
}

#[test]
#[ignore = "needs OpenSees and ../shared"]
fn two_way_shaking() {
    check(&[("duration", &both_ways()), ("14]", "14, 17, 22, 27]\nbetween = [[\"A1-0\", \"B2-2\"]]")]);
}

#[test]
#[ignore = "needs OpenSees and ../shared"]
fn two_way_shaking_with_rigid_floors_and_hinges() {
    check(&[
        ("duration", &both_ways()),
        ("14]", "14, 17, 22, 27]"),
        ("damping", "rigid_floors = true\ndamping"),
        HINGES,
    ]);
}

#[test]
#[ignore = "needs OpenSees"]
fn matrices_written_by_opensees() {
    let folder = folder(&building());
    let theirs = opensees(folder.path(), &[]);
    let mut structure: toml::Table = serde_json::from_value(opensees(folder.path(), &["."])).unwrap();
    let mut study: toml::Table = building().parse().unwrap();
    structure.extend(["storeys", "damping"].map(|key| (key.into(), study["structure"][key].clone())));
    let files = [("kind", "matrices"), ("mass", "mass.mtx"), ("stiffness", "stiffness.mtx")];
    structure.extend(files.map(|(key, value)| (key.into(), value.into())));
    study["structure"] = structure.into();
    write(folder.path(), "matrices.toml", &study.to_string());
    assert_agree(&run(&folder.path().join("matrices.toml")), &theirs);
}
