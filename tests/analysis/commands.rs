//! `run`, `modes`, `spectrum` and `ida`, as users call them.

use serde_json::Value;

use crate::common::{json, numbers, sma};
use crate::models::{assert_close, edited, folder, lab_frame, lab_shear, write};

fn run(study: &str, flags: &[&str]) -> Value {
    json(folder(study).path(), &[&["run", "study.toml"], flags].concat())
}

fn objective(study: &str, flags: &[&str]) -> f64 {
    run(study, flags)["objective_m"].as_f64().unwrap()
}

/// The result and the messages of a run that prints its figures and still fails.
fn failed_run(study: &str) -> (Value, String) {
    let output = sma(folder(study).path(), &["run", "study.toml", "--json"]);
    assert_eq!(output.status.code(), Some(1));
    (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn lab_loaded() -> String {
    let periods = (r#""0.2915 s", "0.0927 s""#, r#""0.65 s", "0.2 s""#);
    let wires = ("positions = [1, 8, 9, 16]", "length = \"200 mm\"\nlink = \"rigid\"\npositions = [5, 6, 14, 15]");
    edited(&lab_frame(), &[("1 kg", "6 kg"), periods, wires])
}

#[test]
fn the_laboratory_frames_match_an_independent_solver() {
    let found = [lab_frame(), lab_loaded(), lab_shear()].map(|study| objective(&study, &[]));
    assert_close(&found, &[7.98191e-3, 27.17526e-3, 26.98102e-3], 5e-4);
}

#[test]
fn a_wire_between_two_nodes_is_the_diagonal_that_joins_them() {
    let named =
        edited(&lab_frame(), &[("[1, 8, 9, 16]", "[1, 9]\nbetween = [[\"C2-0\", \"B2-1\"], [\"b2-2\", \"C2-1\"]]")]);
    assert_close(&[objective(&named, &[])], &[objective(&lab_frame(), &[])], 1e-9);
}

#[test]
fn braces_have_their_own_sizes() {
    let sized = "count = 9\nbraces = [{ position = 5, count = 1 }, { position = 6, count = 1, length = '200 mm' }]";
    let sized = edited(&lab_loaded(), &[("positions = [5, 6, 14, 15]", sized)]);
    assert_eq!(objective(&sized, &[]), objective(&lab_loaded(), &["--positions", "5,6"]));
}

#[test]
fn a_frame_turned_in_plan_sways_along_z_as_it_did_along_x() {
    let turned =
        [("bays_x", "bays_Z"), ("bays_z", "bays_x"), ("bays_Z", "bays_z"), ("duration", "direction = \"z\"\nduration")];
    let along_z = objective(&edited(&lab_frame(), &turned), &["--positions", "19,26,27,34"]);
    assert_close(&[along_z], &[objective(&lab_frame(), &[])], 1e-6);
}

#[test]
fn matrices_give_the_answer_of_the_building_that_they_describe() {
    let shear = lab_shear();
    let (cosine, length) = (0.5_f64.sqrt(), 0.5_f64.sqrt());
    let study = format!(
        r#"[structure]
kind = "matrices"
mass = "m.mtx"
stiffness = "k.mtx"
stiffness_unit = "34.388 kN/m"
storeys = ["0.5 m", "0.5 m", "0.5 m"]
floors_x = [[1], [2], [3]]
braces = [{{ dofs = [1, 2], cosines = [-{cosine}, {cosine}], length = "{length} m" }}]
{}"#,
        shear[shear.find("damping").unwrap()..].replace("[1, 8, 9, 16]", "[1]")
    );
    let folder = folder(&study);
    let header = "%%MatrixMarket matrix coordinate real symmetric";
    write(folder.path(), "m.mtx", &format!("{header}\n3 3 3\n1 1 36\n2 2 36\n3 3 36\n"));
    write(folder.path(), "k.mtx", &format!("{header}\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 1\n"));
    let found = json(folder.path(), &["run", "study.toml"]);
    assert_close(&numbers(&found["peak_drift_m"]), &numbers(&run(&shear, &["--positions", "9"])["peak_drift_m"]), 1e-9);
}

#[test]
fn a_suite_gives_each_record_with_the_mean_the_median_and_the_worst() {
    let more = "[[records]]\nfiles = \"el*.csv\"\nscale = 0.1\n[[records]]\nfile = [\"elcentro.csv\"]\nscale = -0.2\n[analysis]";
    let suite = run(&edited(&lab_shear(), &[("[analysis]", more)]), &["--bare"]);
    let each: Vec<_> =
        suite["records"].as_array().unwrap().iter().map(|record| record["objective_m"].as_f64().unwrap()).collect();
    let found = [&suite, &suite["median"], &suite["worst"]].map(|figures| figures["objective_m"].as_f64().unwrap());
    assert_close(&found, &[each.iter().sum::<f64>() / 3.0, each[2], each[0]], 1e-12);
    assert_close(&[each[2]], &[2.0 * each[1]], 1e-9);
    assert_eq!(suite["records"][1]["name"], "elcentro.csv (2)");
}

#[test]
fn histories_hold_the_peaks() {
    let folder = folder(&lab_frame());
    let result = json(folder.path(), &["run", "study.toml", "--histories", "run.csv"]);
    let mut table = csv::Reader::from_path(folder.path().join("run.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, f64>> = table.deserialize().map(Result::unwrap).collect();
    let peak = |column: &str| rows.iter().map(|row| row[column].abs()).fold(0.0, f64::max);
    assert_eq!(rows.len(), 10_001);
    assert_eq!(peak("drift_2_m"), result["peak_drift_m"][1]);
    assert_eq!(peak("force_9_n"), result["wire_peak_force_n"][2]);
    assert_close(&[peak("ground_x_m_s2"), peak("time_s")], &[2.0, 20.0], 1e-9);
}

#[test]
fn a_wire_past_its_limit_is_no_success() {
    let (result, messages) = failed_run(&edited(&lab_loaded(), &[("200 gal", "700 gal")]));
    assert_eq!(result["status"], "overstrained");
    assert!(messages.contains("strain limit of 8.00 % in position"), "{messages}");
    assert!(messages.contains("it would yield"), "{messages}");
}

fn weak_building() -> String {
    edited(&lab_shear(), &[("damping", "storey_yield_shears = \"200 N\"\ndamping"), ("1, 8, 9, 16", "")])
}

#[test]
fn a_collapse_gives_no_figures() {
    let (result, messages) = failed_run(&edited(&weak_building(), &[("200 gal", "1.6 g")]));
    assert_eq!((&result["status"], &result["objective_m"]), (&"collapsed".into(), &Value::Null));
    assert!(messages.contains("collapses at"), "{messages}");
}

#[test]
fn incremental_analysis_climbs_to_collapse() {
    let result = json(folder(&weak_building()).path(), &["ida", "study.toml", "--up-to", "1.6 g", "--levels", "16"]);
    let curve = &result["records"][0];
    let alone = run(&edited(&weak_building(), &[("200 gal", "0.1 g")]), &[]);
    let largest = numbers(&alone["peak_drift_ratio"]).into_iter().fold(0.0, f64::max);
    assert_close(&[curve["levels"][0]["peak_drift_ratio"].as_f64().unwrap()], &[largest], 1e-9);
    assert!(curve["collapse_intensity_m_s2"].as_f64().unwrap() > 0.5);
    assert_eq!(curve["levels"][15]["status"], "collapsed");
}

#[test]
fn a_coarse_step_is_pointed_out_and_a_fine_one_is_not() {
    let warnings = |step: &str| run(&edited(&lab_shear(), &[("0.002 s", step)]), &[])["warnings"].to_string();
    assert!(warnings("0.02 s").contains("too coarse"));
    assert_eq!(warnings("0.002 s"), "[]");
}

#[test]
fn modes_give_the_frames_first_period_along_x() {
    let modes = json(folder(&lab_frame()).path(), &["modes", "study.toml"]);
    let along_x = |mode: &&Value| mode["sways"][0]["mass_participation"].as_f64().unwrap() > 0.8;
    let mode = modes["modes"].as_array().unwrap().iter().find(along_x).unwrap();
    assert_close(&[mode["period_s"].as_f64().unwrap()], &[0.2915], 2e-4);
}

#[test]
fn a_record_scaled_to_a_spectral_acceleration_has_it() {
    let rule = r#"scale_to_sa = { period = "0.5 s", acceleration = "4 m/s^2" }"#;
    let study = edited(&lab_shear(), &[(r#"scale_to_pga = "200 gal""#, rule)]);
    let spectra = json(folder(&study).path(), &["spectrum", "study.toml", "--periods", "0.5 s"]);
    assert_close(&[spectra["spectra"][0]["ordinates"][0]["acceleration_m_s2"].as_f64().unwrap()], &[4.0], 1e-9);
}
