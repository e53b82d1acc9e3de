//! `sma new` and `sma design`.

use std::fs::File;
use std::io::Write;

use serde_json::Value;
use sma_cosim::Study;
use sma_cosim::design::Job;
use sma_cosim::search::Control;

use crate::common::{failure, json, project, sma};
use crate::{read, starter};

#[test]
fn the_starter_study_is_designed_as_it_is() {
    let folder = starter(&[]);
    let design = json(folder.path(), &["design", "study.toml", "-o", "out"]);
    assert_eq!(serde_json::from_str::<Value>(&read(&folder, "out/report.json")).unwrap(), design);
    assert_eq!(design["placement"]["results"][0]["assurance"], "screened");
    assert!(design["reduction"].as_f64().unwrap() > 0.5);

    let positions: Vec<_> = design["positions"].as_array().unwrap().iter().map(Value::to_string).collect();
    assert_eq!(positions.len(), 4);
    for model in ["out/wire.toml", "out/wire.fmu"] {
        let run = json(folder.path(), &["run", "study.toml", "--model", model, "--positions", &positions.join(",")]);
        let ratio = run["objective_m"].as_f64().unwrap() / design["objective_m"].as_f64().unwrap();
        assert!((ratio - 1.0).abs() < 1e-5, "{model}: {ratio}");
    }
}

#[test]
fn the_example_building_is_designed_with_no_warning() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), &["new", ".", "--example", "building"]);
    let design = json(folder.path(), &["design", "study.toml", "-o", "out", "--set", "size.effort=0.1"]);
    assert_eq!((&design["success"], &design["warnings"]), (&true.into(), &serde_json::json!([])));
    assert!(design["braces"].as_array().unwrap().iter().all(|brace| brace["peak_strain"].as_f64().unwrap() > 0.04));
}

#[test]
fn an_open_study_is_designed_and_inspected_without_its_files() {
    let folder = starter(&[("wires = 4", "wires = 1")]);
    let study = Study::open(&folder.path().join("study.toml"), None).unwrap();
    let expected = json(folder.path(), &["design", "study.toml", "-o", "by-command"]);
    std::fs::remove_dir_all(folder.path().join("tests")).unwrap();
    std::fs::remove_file(folder.path().join("elcentro.csv")).unwrap();

    assert!(study.file().unwrap().summary().to_string().contains("fitted to 12 tests"));
    let job = Job::of(study, &folder.path().join("out")).unwrap();
    let search = job.search(&Control::default()).unwrap();
    assert_eq!(job.finish(search).unwrap().summary().objective_m, expected["objective_m"]);
}

#[test]
fn a_design_repeats_to_the_byte() {
    let outputs = || {
        let folder = starter(&[]);
        json(folder.path(), &["design", "study.toml", "-o", "out", "--wires", "2"]);
        ["wire.toml", "wire.fmu", "report.json", "report.html"]
            .map(|name| std::fs::read(folder.path().join("out").join(name)).unwrap())
    };
    assert!(outputs() == outputs());
}

#[test]
fn a_design_that_misses_its_limit_fails_and_says_so_first() {
    let folder = starter(&[("wires = 4", "wires = 1\ndrift_limit = \"0.1 %\"")]);
    assert_eq!(sma(folder.path(), &["design", "study.toml", "-o", "out"]).status.code(), Some(1));
    assert!(read(&folder, "out/report.json").contains("\"success\": false"));
    assert!(read(&folder, "out/report.html").contains("class=\"verdict bad\""));
}

#[test]
fn a_design_never_writes_over_its_own_model() {
    let folder = starter(&[("model = {", "model = \"wire.toml\" # {")]);
    json(folder.path(), &["calibrate", "tests/loop_6pct_10mmmin.csv", "-o", "wire.toml"]);
    let before = read(&folder, "wire.toml");
    assert!(failure(folder.path(), &["design", "study.toml", "-o", "."], 2).contains("it is the input"));
    assert_eq!(read(&folder, "wire.toml"), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_search_is_printed_though_its_file_cannot_be_written() {
    let output = sma(starter(&[]).path(), &["place", "study.toml", "--wires", "1", "-o", "/dev/full"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write /dev/full"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("The best layout of each count"));
}

#[test]
fn a_design_says_that_an_fmu_cannot_take_the_diameter() {
    let folder = starter(&[("model = {", "model = \"fixed.fmu\" # {"), ("wires = 4", "wires = 1")]);
    json(folder.path(), &["export", project("tests/files/samples/flag.toml").to_str().unwrap(), "-o", "wire.fmu"]);
    let mut exported = zip::ZipArchive::new(File::open(folder.path().join("wire.fmu")).unwrap()).unwrap();
    let mut fixed = zip::ZipWriter::new(File::create(folder.path().join("fixed.fmu")).unwrap());
    for index in 0..exported.len() {
        let file = exported.by_index(index).unwrap();
        if file.name().unwrap() == "modelDescription.xml" {
            let text = std::io::read_to_string(file).unwrap().replace("name=\"diameter\"", "name=\"thickness\"");
            fixed.start_file("modelDescription.xml", zip::write::SimpleFileOptions::default()).unwrap();
            fixed.write_all(text.as_bytes()).unwrap();
        } else {
            fixed.raw_copy_file(file).unwrap();
        }
    }
    fixed.finish().unwrap();
    let told = sma(folder.path(), &["design", "study.toml", "-o", "out"]).stderr;
    assert!(String::from_utf8_lossy(&told).contains("note: fixed.fmu has no variable for the wire's diameter"));
}

#[test]
fn new_keeps_a_study_that_was_edited() {
    let folder = starter(&[("6 kg", "7 kg")]);
    assert!(failure(folder.path(), &["new", "."], 2).contains("study.toml: exists already"));
    assert!(read(&folder, "study.toml").contains("7 kg"));
}

/// The run is held at its output, a named pipe that nobody reads. Signals come while its FMU is unpacked, and after.
#[test]
#[cfg(unix)]
fn a_signal_leaves_no_temporary_file() {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let (folder, temporary) = (starter(&[]), tempfile::tempdir().unwrap());
    json(folder.path(), &["calibrate", "tests/loop_6pct_90mmmin.csv", "-o", "wire.toml"]);
    json(folder.path(), &["export", "wire.toml", "-o", "wire.fmu"]);
    crate::common::stdout(Command::new("mkfifo").arg(folder.path().join("pipe")));
    let mut command = Command::new(env!("CARGO_BIN_EXE_sma"));
    command.current_dir(folder.path()).env("TMPDIR", temporary.path());
    command.args(["run", "study.toml", "--model", "wire.fmu", "--histories", "pipe"]);
    // Tests run in the background or under nohup hand down ignored signals, which the command then leaves alone.
    let restore_signals = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    unsafe { command.pre_exec(restore_signals) };
    let is_empty = || temporary.path().read_dir().unwrap().next().is_none();
    for delay in (0..20).map(|step| std::time::Duration::from_micros(500 * step)) {
        let mut run = command.spawn().unwrap();
        while is_empty() {
            assert_eq!(run.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        std::thread::sleep(delay);
        unsafe { libc::kill(run.id().cast_signed(), libc::SIGTERM) };
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert!(is_empty(), "signalled {delay:?} after the folder was made");
    }
}
