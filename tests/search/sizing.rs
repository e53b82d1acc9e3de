//! `sma size`: its answers against brute force and outside solvers, its rules, and its files.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use approx::assert_relative_eq;
use itertools::{Itertools, iproduct};
use serde_json::Value;
use sma_cosim::analysis::{Brace, Keep};
use sma_cosim::search::{self, Control, Progress};

use crate::common::{edited, failure, json, numbers, project, python, shared, sma, stdout};
use crate::studies::*;

const SIZE: &str = "[size]\ndrift_limit = '0.7 %'\npairs = true\nlengths = ['0.3 m', '3 m']\neffort = 0.3\n";

fn building() -> String {
    edited(&yielding(), &[("bays_z = ['6 m']", "bays_z = []"), ("[analysis]\nstep = '0.002 s'\n", SIZE)])
}

fn size(case: &Case, options: &[&str]) -> Value {
    json(case.0.path(), &[&["size", "study.toml"], options].concat())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn largest(values: &Value) -> f64 {
    numbers(values).into_iter().fold(0.0, |most, value| value.abs().max(most))
}

/// The position, the count and the length of each brace.
fn braces(sizing: &Value) -> Vec<(u64, u64, f64)> {
    let whole = |value: &Value| value.as_u64().unwrap();
    let brace = |brace: &Value| (whole(&brace["position"]), whole(&brace["count"]), number(&brace["length_m"]));
    sizing["braces"].as_array().unwrap().iter().map(brace).collect()
}

/// The mean over the records of each one's largest drift ratio.
fn mean_drift(records: &[Value]) -> f64 {
    records.iter().map(|record| largest(&record["peak_drift_ratio"])).sum::<f64>() / records.len() as f64
}

#[test]
fn the_sized_study_runs_from_another_folder_and_just_meets_its_limits() {
    let record = project("examples/lab-frame/elcentro.csv").display().to_string();
    let case = Case::new(&edited(&building(), &[(&record, "record.csv"), ("count = 100", "positions = [1, 2]")]));
    std::fs::copy(record, case.file("record.csv")).unwrap();
    let sizing = size(&case, &["-o", "out/sized.toml", "--strain-limit", "5 %", "--effort", "1"]);
    let run = json(&case.file("out"), &["run", "sized.toml"]);
    assert_eq!((&run["braces"], &run["wire_mass_kg"]), (&sizing["braces"], &sizing["wire_mass_kg"]));
    assert!((0.0068..=0.007).contains(&largest(&run["peak_drift_ratio"])) && largest(&run["wire_peak_strain"]) <= 0.05);

    let braces = braces(&sizing);
    let metres: f64 = braces.iter().map(|&(_, count, length)| count as f64 * length).sum();
    assert_relative_eq!(
        number(&sizing["wire_mass_kg"]),
        6450.0 * std::f64::consts::PI * 1e-6 * metres,
        max_relative = 1e-12
    );
    assert!(braces.iter().tuples().all(|(a, b)| (a.0 + 1, a.1, a.2) == *b && (0.3..=3.0).contains(&a.2)));
    let mut schedule = csv::Reader::from_path(case.file("out/sized-schedule.csv")).unwrap();
    let rows = schedule
        .records()
        .map(Result::unwrap)
        .map(|row| (row[0].parse().unwrap(), row[2].parse().unwrap(), row[3].parse().unwrap()));
    assert_eq!(rows.collect_vec(), braces);
    assert!(failure(case.0.path(), &["size", "study.toml", "-o", "study.toml"], 2).contains("it is the input"));
}

#[test]
fn one_storey_is_as_light_as_a_grid_of_every_size_finds() {
    let storey = [
        ("['4 m', '3.5 m', '3.5 m']", "['4 m']"),
        ("['40 t', '40 t', '30 t']", "'110 t'"),
        ("['30000 kN/m', '26000 kN/m', '16000 kN/m']", "'12000 kN/m'"),
        ("['400 kN', '330 kN', '200 kN']", "'250 kN'"),
        ("['6 m', '4 m']", "['6 m']"),
        ("modes = [1, 2]", "periods = ['0.6 s', '0.2 s']"),
    ];
    let case = Case::new(&edited(&building(), &storey));
    let (study, sizing) = (case.open(), size(&case, &[]));
    let meets = |&(count, length): &(f64, f64)| {
        let layout = [1, 2].map(|position| Brace { position, count, length: Some(length) });
        let run = study.problem.analyse_braces(&layout, Keep::Peaks).unwrap();
        run.status.success().is_ok() && run.mean.largest_drift_ratio() <= 0.007
    };
    let grid = iproduct!((1..200).map(|n| f64::from(5 * n)), (0..8).map(|n| 0.3 + 0.02 * f64::from(n)));
    let (count, length) = grid.sorted_by(|a, b| (a.0 * a.1).total_cmp(&(b.0 * b.1))).find(meets).unwrap();
    let (_, found, found_length) = braces(&sizing)[0];
    assert!(
        found as f64 * found_length <= 1.005 * count * length,
        "{found} x {found_length}, against {count} x {length}"
    );
}

#[test]
fn every_limit_holds_in_every_case_of_an_envelope() {
    let heated =
        "beta = 0.6, stress_temperature_slope = '6 MPa/K', reference_temperature = '20 C', density = '6000 kg/m^3'";
    let text = edited(&building(), &[("beta = 0.6", heated), ("count = 100", "temperature = ['0 C', '40 C']")]);
    let case = Case::new(&(text + &el_centro("records", "scale = -1.4\nunit = 'g'\nduration = '4 s'")));
    let limits =
        ["--suite", "worst", "--residual-drift-limit", "0.05 %", "--acceleration-limit", "1.6 g", "-o", "sized.toml"];
    let sizing = size(&case, &limits);
    let worst = &json(case.0.path(), &["run", "sized.toml"])["worst"];
    assert!(largest(&worst["peak_drift_ratio"]) <= 0.007 && largest(&worst["residual_drift_ratio"]) <= 5e-4);
    assert!(largest(&worst["peak_floor_acceleration_m_s2"]) <= 1.6 * 9.80665);
    assert!(number(&sizing["limits"][0]["usage"]) > 0.97 && number(&sizing["braces"][0]["peak_temperature_k"]) > 315.0);
    let (_, count, length) = braces(&sizing)[0];
    assert_relative_eq!(
        number(&sizing["braces"][0]["mass_kg"]),
        6000.0 * std::f64::consts::PI * 1e-6 * count as f64 * length,
        max_relative = 1e-12
    );
}

#[test]
fn the_rules_and_the_number_of_types_are_kept() {
    let case = Case::new(&building());
    let (free, few) = (size(&case, &[]), size(&case, &["--types", "2", "--forbidden", "1", "--fixed", "11"]));
    let positions = braces(&few).iter().map(|brace| brace.0).collect_vec();
    assert!(positions.starts_with(&[3, 4]) && positions.ends_with(&[11, 12]), "{positions:?}");
    let types = |sizing| braces(sizing).iter().map(|brace| (brace.1, brace.2.to_bits())).unique().count();
    assert_eq!([types(&free), types(&few)], [3, 2]);
}

#[test]
fn a_limit_that_cannot_be_met_is_named_beside_the_nearest_design() {
    let case = Case::new(&building());
    let output =
        sma(case.0.path(), &["size", "study.toml", "--acceleration-limit", "0.1 g", "--json", "-o", "nearest.toml"]);
    let (sizing, said): (Value, _) =
        (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8_lossy(&output.stderr));
    assert_eq!((output.status.code(), &sizing["meets_limits"]), (Some(1), &false.into()));
    assert!(
        said.contains("in the nearest, the floor acceleration of floor") && case.file("nearest.toml").exists(),
        "{said}"
    );
}

#[test]
fn a_looser_limit_needs_less_wire_and_at_last_none() {
    let sizing = size(&Case::new(&building()), &["--drift-limit", "1 %,0.6 %,5 %"]);
    let masses = sizing["curve"].as_array().unwrap().iter().map(|point| number(&point["wire_mass_kg"])).collect_vec();
    assert!(masses[0] > masses[1] && masses[1] > 0.0 && masses[2] == 0.0, "{masses:?}");
    assert_eq!(masses[1], number(&sizing["wire_mass_kg"]));
}

#[test]
fn a_design_sizes_and_says_plainly_that_unseen_records_fail_it() {
    let case = Case::new(&(building() + &el_centro("validation_records", "scale_to_pga = '0.8 g'\nduration = '6 s'")));
    let design = json(case.0.path(), &["design", "study.toml", "-o", "out"]);
    assert_eq!(braces(&design), braces(&size(&case, &[])));
    assert_eq!(design["sizing"]["validation"]["meets_limits"], false);
    let page = std::fs::read_to_string(case.file("out/report.html")).unwrap();
    assert!(page.contains("verdict bad") && page.contains("It fails under the records that it was not sized for"));
    assert_eq!(json(case.0.path(), &["run", "out/sized.toml"])["wire_mass_kg"], design["wire_mass_kg"]);
}

#[test]
fn the_merged_shards_give_the_lightest() {
    let case = Case::new(&building());
    let masses = ["1/2", "2/2"].map(|shard| {
        assert!(sma(case.0.path(), &["size", "study.toml", "--shard", shard]).status.success());
        number(&size(&case, &["--shard", shard])["wire_mass_kg"])
    });
    json(
        case.0.path(),
        &["merge", "shard-1-of-2.json", "shard-2-of-2.json", "--study", "study.toml", "-o", "sized.toml"],
    );
    assert_eq!(number(&json(case.0.path(), &["run", "sized.toml"])["wire_mass_kg"]), masses[0].min(masses[1]));
    assert!(failure(case.0.path(), &["merge", "shard-2-of-2.json"], 2).contains("missing 1 of the 2"));

    std::fs::write(case.file("other.toml"), building().replace("scale_to_pga = '0.", "scale_to_pga = '0.2")).unwrap();
    let other = ["merge", "shard-1-of-2.json", "shard-2-of-2.json", "--study", "other.toml", "-o", "wrong.toml"];
    assert!(failure(case.0.path(), &other, 2).contains("other.toml: the shards were sized for another"));
    assert!(!case.file("wrong.toml").exists());
}

#[test]
fn a_stopped_search_gives_its_best_and_resumes_to_the_same_answer() {
    let case = Case::new(&building());
    let study = case.open();
    let run = |stops_at: fn(Progress<'_>) -> bool| {
        let stop = AtomicBool::new(false);
        let watch = |progress: Progress<'_>| _ = stop.fetch_or(stops_at(progress), Relaxed);
        let control = Control { progress: Some(&watch), stop: Some(&stop), checkpoints: Some(case.0.path()) };
        search::size(&study.problem, &[], study.size.as_ref().unwrap(), &control).unwrap()
    };
    let whole = run(|_| false);
    assert!(run(|_| true).interrupted);
    let stopped = run(|progress| progress.stage == "sizing" && progress.share > 0.25);
    assert!(stopped.interrupted && stopped.wire_mass_kg > 0.0);
    let resumed = run(|_| false);
    assert!(resumed.resumed && resumed.braces == whole.braces);
    assert_eq!(case.files(), ["study.toml"]);
}

#[test]
fn mistakes_are_named_at_their_keys() {
    for (old, new, expected) in [
        ("drift_limit = '0.7 %'\n", "", "`size.drift_limit`: is needed"),
        ("['0.3 m', '3 m']", "['3 m', '0.3 m']", "`size.lengths`: must be two lengths"),
        ("['0.3 m', '3 m']", "['30 m', '40 m']", "longer than any brace"),
        ("effort = 0.3", "fixed = [99]", "`size.fixed`: has position 99"),
    ] {
        let case = Case::new(&edited(&building(), &[(old, new)]));
        let said = failure(case.0.path(), &["size", "study.toml"], 2);
        assert!(said.contains("study.toml, line") && said.contains(expected), "{said}");
    }
}

/// What `script` prints, given the `arguments`, with the reference solvers on its path.
fn peer(script: &str, arguments: &[&str]) -> Vec<Value> {
    let mut peer = python();
    serde_json::from_str(&stdout(peer.arg(project(script)).args(arguments).env("PYTHONPATH", shared("peers")))).unwrap()
}

#[test]
#[ignore = "needs ../shared and Numba"]
fn the_reference_building_is_as_light_for_ten_seeds_and_holds_in_another_solver() {
    let (case, study) = (Case::new(""), shared("studies/sizing.toml"));
    let mass = |seed: u32| {
        number(&json(case.0.path(), &["size", &study, "--seed", &seed.to_string(), "-o", "sized.toml"])["wire_mass_kg"])
    };
    let masses = (1..=10).rev().map(mass).sorted_by(f64::total_cmp).collect_vec();
    println!("{masses:.2?} kg");
    assert!(masses[9] <= 27.5 && masses[9] <= 1.03 * masses[0]);

    let records = peer("tests/analysis/run_shear_braces.py", &[case.file("sized.toml").to_str().unwrap()]);
    let drift = records.iter().map(|record| largest(&record["peak_drift_m"]) / 3.5).sum::<f64>() / records.len() as f64;
    let strain = records.iter().map(|record| largest(&record["wire_peak_strain"])).fold(0.0, f64::max);
    println!("the other solver gives a drift of {drift:.5} and a strain of {strain:.5}");
    assert!(records.len() == 7 && drift < 0.01 * 1.005 && strain < 0.06 * 1.005);
}

#[test]
#[ignore = "needs ../shared and OpenSees"]
fn the_sized_nine_storey_frame_holds_in_a_fibre_model() {
    let case = Case::new(&nine_storeys(FLAG));
    let sizing = size(&case, &[]);
    std::fs::write(case.file("sizing.json"), sizing.to_string()).unwrap();
    let (schedule, files) = (case.file("sizing.json").display().to_string(), far_field(&SEVEN));
    let arguments = [&schedule, "0.5"].into_iter().chain(files.iter().map(String::as_str)).collect_vec();
    let drift = mean_drift(&peer("tests/search/run_sized_frame.py", &arguments));
    println!("{} kg; the fibre model drifts by {drift:.5}", sizing["wire_mass_kg"]);
    assert!((drift / 0.015 - 1.0).abs() < 0.05);
}
