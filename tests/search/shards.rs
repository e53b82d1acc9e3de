//! A search in parts, by hand and under Slurm.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{failure, json, project, sma, stdout};
use crate::studies::{Case, lab_frame, place_arguments, small};

fn assert_same_optima(merged: &Value, whole: &Value) {
    for (count, key) in
        itertools::iproduct!(0..2, ["wires", "positions", "objective_m", "evaluations", "assurance", "proven"])
    {
        assert_eq!(merged["results"][count][key], whole["results"][count][key], "{key}");
    }
    assert_ne!(merged["results"][1]["assurance"], "unproven");
}

#[test]
fn shards_merge_to_the_whole_and_to_nothing_less() {
    let text = small("'600 mm', '600 mm'", "");
    let case = Case::new(&text);
    for shard in ["1/3", "2/3", "3/3", "2/2"] {
        assert!(sma(case.0.path(), &place_arguments(&format!("--wires 1,4 --shard {shard}"))).status.success());
    }
    let [one, two, three] = ["shard-1-of-3.json", "shard-2-of-3.json", "shard-3-of-3.json"];
    let merged = json(case.0.path(), &["merge", three, one, two, "-o", "whole.json"]);
    assert_same_optima(&merged, &case.place("--wires 1,4"));

    // What a shard prints is its file too. Comments and folders are no part of a study.
    let save = |name: &str, text: &str, options: &str| {
        let shard = Case::new(text).place(&format!("--wires 1,4 --shard 2/3 {options}"));
        assert_eq!(shard["results"][1]["proven"], false);
        std::fs::write(case.file(name), shard.to_string()).unwrap();
    };
    save("copy.json", &format!("# A copy.\n{text}"), "");
    save("heavier.json", &text.replace("6 kg", "6.001 kg"), "");
    save("worst.json", &text, "--objective drift-ratio");
    assert_eq!(json(case.0.path(), &["merge", one, "copy.json", three]), merged);

    let saved = std::fs::read_to_string(case.file(two)).unwrap();
    std::fs::write(case.file("cut.json"), &saved[..saved.len() / 2]).unwrap();
    std::fs::write(case.file("newer.json"), saved.replace("\"format\": 1", "\"format\": 2")).unwrap();
    for (second, cause) in [
        (one, "shard 1/3 is repeated"),
        ("heavier.json", "heavier.json: is from a different search"),
        ("worst.json", "worst.json: is from a different search"),
        ("shard-2-of-2.json", "a different split"),
        ("whole.json", "holds a whole search"),
        ("study.toml", "study.toml: is not a shard"),
        ("cut.json", "cut.json: is not a shard"),
        ("newer.json", "is of format 2"),
        ("absent.json", "absent.json"),
    ] {
        let message = failure(case.0.path(), &["merge", one, second, three], 2);
        assert!(message.contains(cause), "{message}");
    }
    assert!(failure(case.0.path(), &["merge", two], 2).contains("missing 2 of the 3 shards: 1, 3"));
}

#[test]
#[ignore = "needs Slurm, from .ci/install-slurm"]
fn the_job_array_runs_on_slurm() {
    let (case, cluster) = (Case::new(&lab_frame()), tempfile::tempdir().unwrap());
    let programs = Path::new(env!("CARGO_BIN_EXE_sma")).parent().unwrap();
    let mut command = Command::new(project("tests/search/cluster.sh"));
    command
        .current_dir(case.0.path())
        .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    command.arg(cluster.path()).arg(project("examples/slurm/submit.sh"));
    let jobs = stdout(command.args(["3", "out", "study.toml", "--wires", "4,6"]));
    assert_eq!(jobs.matches("JobState=COMPLETED").count(), 4, "{jobs}");
    let merged = serde_json::from_slice(&std::fs::read(case.file("out/placement.json")).unwrap()).unwrap();
    assert_same_optima(&merged, &case.place("--wires 4,6"));
}
