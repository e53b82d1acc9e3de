//! Running the `sma` command from tests.

// Each test program uses only some of these.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// A path inside the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path inside the reference data, which lie beside the project. Only ignored tests use them.
pub fn shared(path: &str) -> String {
    let path = project("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path.display().to_string()
}

pub fn sma(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_sma")).current_dir(folder).args(arguments).output().unwrap()
}

/// The JSON of a command that must succeed.
pub fn json(folder: &Path, arguments: &[&str]) -> Value {
    let output = sma(folder, &[arguments, &["--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The message of a command that must exit with `code`.
pub fn failure(folder: &Path, arguments: &[&str], code: i32) -> String {
    let output = sma(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(code), "{message}");
    message
}

pub fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

/// The Python that has OpenSeesPy, FMPy and SciPy, which `.ci/install-python` sets up.
pub fn python() -> Command {
    let path = project("target/tools/python/bin/python");
    assert!(path.exists(), "{} is missing: run .ci/install-python", path.display());
    Command::new(path)
}

/// The standard output of an outside program that must succeed.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}\n{text}\n{}", String::from_utf8_lossy(&output.stderr));
    text
}

/// Each replacement must find its text.
pub fn edited(study: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(study.into(), |study: String, (old, new)| {
        assert!(study.contains(old), "{old}");
        study.replacen(old, new, 1)
    })
}
