//! Files as each released format wrote them, which every later release must open. Never edit or rewrite them.

use std::path::PathBuf;

use crate::common::{edited, json, project};

fn format_1() -> PathBuf {
    project("tests/product/stored/format-1")
}

fn assert_objective(result: &serde_json::Value, expected: f64) {
    let found = result["objective_m"].as_f64().unwrap();
    assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
}

/// The link was rigid and the wire isothermal when these were stored, and asking for that is the upgrade step.
#[test]
fn a_study_and_its_models_open_and_give_the_same_answers_with_a_rigid_link_and_no_heat() {
    let folder = tempfile::tempdir().unwrap();
    let rigid = folder.path().join("study.toml");
    let study = std::fs::read_to_string(format_1().join("study.toml")).unwrap();
    std::fs::copy(project("examples/lab-frame/elcentro.csv"), folder.path().join("elcentro.csv")).unwrap();
    std::fs::copy(format_1().join("hysteron.toml"), folder.path().join("hysteron.toml")).unwrap();
    let changes =
        [("[wires]", "[wires]\nlink = \"rigid\"\nself_heating = false"), ("../../../../examples/lab-frame/", "")];
    std::fs::write(&rigid, edited(&study, &changes)).unwrap();
    for (model, objective) in
        [("hysteron.toml", 0.02410109), ("flag.toml", 0.02520749), ("ode.toml", 0.02445297), ("gabp.toml", 0.02409875)]
    {
        assert_eq!(json(&format_1(), &["run", "study.toml", "--model", model])["status"], "ok");
        assert_objective(&json(&format_1(), &["run", rigid.to_str().unwrap(), "--model", model]), objective);
    }
}

#[test]
fn shards_merge() {
    let merged = json(&format_1(), &["merge", "shard-1-of-2.json", "shard-2-of-2.json"]);
    assert_objective(&merged["results"][0], 0.02410109);
}
