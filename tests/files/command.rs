//! `sma inspect`, and the command under hard conditions.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::common::{self, failure, project};

fn samples() -> PathBuf {
    project("tests/files/samples")
}

fn inspect(arguments: &[&str]) -> serde_json::Value {
    common::json(&samples(), &[&["inspect"], arguments].concat())
}

#[test]
fn inspect_tells_what_each_kind_of_file_was_read_as() {
    let record = inspect(&["bare.txt", "--unit", "g", "--step", "20 ms"]);
    assert_eq!([&record["samples"], &record["step_s"]], [&json!(10), &json!(0.02)]);
    approx::assert_relative_eq!(record["peak_m_s2"].as_f64().unwrap(), 0.980665);
    let test = inspect(&["plain.csv"]);
    assert_eq!(
        [&test["samples"], &test["peak_strain"], &test["peak_stress_pa"]],
        [&json!(12), &json!(0.04), &json!(460e6)]
    );
    assert_eq!(test["cycles"], 1);
    assert_eq!(inspect(&["shear.toml"])["storeys"], 2);
    assert_eq!(inspect(&["frame.toml"])["wire_positions"], 8);
    assert_eq!(inspect(&["flag.toml"])["law"], "flag");
    assert_eq!(inspect(&["array.mtx"])["entries"], 5);
    assert!(failure(&samples(), &["inspect", "bare.txt"], 2).contains("--step"));
    assert!(failure(&samples(), &["inspect", "absent.csv"], 2).contains("absent.csv: no such file"));
    assert!(failure(&samples(), &["inspect", "."], 2).contains("a folder"));
}

#[test]
fn inspect_plots_but_not_over_its_input() {
    let folder = tempfile::tempdir().unwrap();
    for (name, axis) in [("plain.csv", "Stress (MPa)"), ("new.at2", "Acceleration (g)"), ("flag.toml", "Strain (%)")] {
        fs::copy(samples().join(name), folder.path().join(name)).unwrap();
        common::json(folder.path(), &["inspect", name, "--plot", "plot.svg", "--report", "page.html"]);
        assert!(fs::read_to_string(folder.path().join("page.html")).unwrap().contains(axis));
        assert!(fs::read_to_string(folder.path().join("plot.svg")).unwrap().contains(axis));
        assert!(failure(folder.path(), &["inspect", name, "--plot", name], 2).contains("it is the input"));
    }
}

#[test]
fn a_history_is_read_with_its_own_gauge_length_before_that_of_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let model = common::edited(&crate::sample("flag.toml"), &[("[specimen]", "[specimen]\nlength = \"100 mm\"")]);
    fs::write(folder.path().join("wire.toml"), model).unwrap();
    let peak_strain = |title: &str, flags: &[&str]| {
        fs::write(folder.path().join("pull.csv"), format!("{title}Time (s),Extension (mm)\n0,0\n1,2\n2,4\n")).unwrap();
        let command = [&["drive", "wire.toml", "pull.csv", "-o", "loop.csv"], flags].concat();
        common::json(folder.path(), &command)["peak_strain"].as_f64().unwrap()
    };
    approx::assert_relative_eq!(peak_strain("", &[]), 0.04);
    approx::assert_relative_eq!(peak_strain("Gauge length: 200 mm\n", &[]), 0.02);
    approx::assert_relative_eq!(peak_strain("Gauge length: 200 mm\n", &["--length", "400 mm"]), 0.01);
}

#[test]
fn a_study_with_no_record_has_no_spectrum() {
    assert!(failure(&samples(), &["spectrum", "shear.toml", "--set", "records="], 2).contains("there is no record"));
}

#[test]
fn a_file_past_a_limit_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("huge.csv")).unwrap().set_len(200_000_001).unwrap();
    assert!(failure(folder.path(), &["inspect", "huge.csv"], 2).contains("limit of 200 million bytes"));
    fs::write(folder.path().join("long.csv"), "acc g ".repeat(200_000)).unwrap();
    assert!(failure(folder.path(), &["inspect", "long.csv"], 2).contains("limit of 1 million bytes in a line"));
    fs::write(folder.path().join("wide.csv"), "1,".repeat(1001)).unwrap();
    assert!(failure(folder.path(), &["inspect", "wide.csv"], 2).contains("limit of 1000 columns"));
}

#[cfg(unix)]
#[test]
fn a_file_may_come_through_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    for (name, command) in [("new.at2", "spectrum --report page.html"), ("flag.toml", "export -o wire.py")] {
        let script = format!("cat \"$1\" | \"$0\" {command} /dev/stdin");
        let mut shell = Command::new("sh");
        shell.current_dir(folder.path()).args(["-c", &script, env!("CARGO_BIN_EXE_sma")]).arg(samples().join(name));
        common::stdout(&mut shell);
    }
    let hash_of_nothing = "e3b0c442";
    assert!(!fs::read_to_string(folder.path().join("page.html")).unwrap().contains(hash_of_nothing));
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_sma"));
    let output = command
        .current_dir(samples())
        .args(["inspect", "new.at2"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

/// A limit on file size makes a write fail part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn an_earlier_result_survives_a_failed_write() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plot.svg"), "earlier").unwrap();
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" inspect \"$1\" --plot plot.svg";
    let mut shell = Command::new("sh");
    let output = shell
        .current_dir(folder.path())
        .args(["-c", script, env!("CARGO_BIN_EXE_sma")])
        .arg(samples().join("new.at2"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write plot.svg"));
    assert_eq!(fs::read_to_string(folder.path().join("plot.svg")).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
