//! The Python package, from its wheel. `.ci/install-wheel` builds that.

#[path = "../common/mod.rs"]
mod common;
mod wheel;

use std::fs;
use std::process::Command;

use common::{project, stdout};
use wheel::Installed;

#[test]
#[ignore = "needs the wheel"]
fn the_package_does_what_the_command_does() {
    let installed = Installed::new();
    let mut python = installed.python();
    stdout(python.arg(project("tests/python/package.py")).env("SMA", env!("CARGO_BIN_EXE_sma")));
}

#[test]
#[ignore = "needs the wheel"]
fn the_wheels_command_does_the_main_job() {
    let installed = Installed::new();
    let sma =
        |arguments: &[&str]| installed.within(Command::new(installed.path("site/bin/sma"))).args(arguments).output();
    assert!(sma(&["new", "frame"]).unwrap().status.success());
    assert!(sma(&["design", "frame/study.toml", "-o", "out"]).unwrap().status.success());
    for file in ["wire.toml", "wire.fmu", "report.json"] {
        assert!(installed.path("out").join(file).metadata().unwrap().len() > 0);
    }
    assert!(
        fs::read_to_string(installed.path("out/report.html")).unwrap().contains(">sma design frame/study.toml -o out<")
    );
    assert_eq!(sma(&["run", "missing.toml"]).unwrap().status.code(), Some(2));
}

/// Each page's `python` blocks that use the package, as one script.
fn manual_scripts() -> Vec<String> {
    let docs = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md")).chain([project("README.md")]);
    let script =
        |page: String| page.split("```python\n").skip(1).filter_map(|block| block.split("```").next()).collect();
    let scripts = pages.map(|page| -> String { script(fs::read_to_string(page).unwrap()) });
    scripts.filter(|script| script.contains("import sma_cosim")).collect()
}

#[test]
#[ignore = "needs the wheel"]
fn the_manuals_examples_run() {
    let scripts = manual_scripts();
    assert!(!scripts.is_empty());
    for script in scripts {
        stdout(Installed::new().python().args(["-c", &script]));
    }
}

#[test]
#[ignore = "needs the wheel"]
fn the_types_agree_with_the_module_and_reach_a_user() {
    let installed = Installed::new();
    stdout(installed.python().args(["-m", "mypy.stubtest", "sma_cosim._native"]));
    let script = "import sma_cosim as sma\nsum: str = sma.Study.open('study.toml').run().objective_m";
    let checked = installed.python().args(["-m", "mypy", "--strict", "-c", script]).output().unwrap();
    let said = String::from_utf8_lossy(&checked.stdout);
    assert!(said.contains("expression has type \"float\"") && said.contains("Found 1 error"), "{said}");
}
