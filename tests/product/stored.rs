//! Files as each released format wrote them, which every later release must open. Never edit or rewrite them.

use std::path::PathBuf;

use crate::common::{json, project};

fn format_1() -> PathBuf {
    project("tests/product/stored/format-1")
}

fn assert_objective(result: &serde_json::Value, expected: f64) {
    let found = result["objective_m"].as_f64().unwrap();
    assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn a_study_and_its_models_give_the_same_answers() {
    for (model, objective) in
        [("hysteron.toml", 0.02410109), ("flag.toml", 0.02520749), ("ode.toml", 0.02445297), ("gabp.toml", 0.02409875)]
    {
        assert_objective(&json(&format_1(), &["run", "study.toml", "--model", model]), objective);
    }
}

#[test]
fn shards_merge() {
    let merged = json(&format_1(), &["merge", "shard-1-of-2.json", "shard-2-of-2.json"]);
    assert_objective(&merged["results"][0], 0.02410109);
}
