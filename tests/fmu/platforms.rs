//! The cross-built libraries.

use std::process::Command;

use sma_cosim::fmu::describe;

use crate::common::{json, project, stdout};
use crate::raw::{CO_SIMULATION, Fmu};
use crate::support::model_path;

#[test]
#[ignore = "needs the cross-compilers and Wine"]
fn one_fmu_runs_on_old_glibc_and_under_wine() {
    stdout(&mut Command::new(project("scripts/cross-build")));
    let folder = tempfile::tempdir().unwrap();
    let [dll, so] =
        ["dll", "so"].map(|extension| project(&format!("target/cross/sma.{extension}")).display().to_string());
    json(folder.path(), &["export", &model_path("hysteron"), "-o", "wire.fmu", "--library", &dll, &so]);
    assert_eq!(describe(folder.path().join("wire.fmu")).unwrap().platforms, ["linux64", "win64"]);

    let fmu = Fmu::load(&std::fs::read(folder.path().join("wire.fmu")).unwrap());
    let root = fmu.folder.path();
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        stdout(
            command
                .args(arguments)
                .current_dir(root)
                .env("WINEPREFIX", project("target/tools/wine"))
                .env("WINEDEBUG", "-all"),
        )
    };
    let symbols = run("objdump", &["-T", "binaries/linux64/sma_wire.so"]);
    let minor = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse::<u32>().unwrap();
    let newest = symbols.split("GLIBC_2.").skip(1).map(minor).max().unwrap();
    println!("the Linux library needs glibc 2.{newest}");
    assert!(newest <= 14);

    // Linux stretches the wire, and Windows takes its state on from there.
    let mut wire = fmu.wire(CO_SIMULATION);
    wire.pull(0.02, 1.0);
    std::fs::write(root.join("state.bin"), wire.serialised()).unwrap();
    let expected = wire.pull(0.018, 0.1);
    std::fs::rename(root.join("resources"), root.join("é 100%")).unwrap();
    run("x86_64-w64-mingw32-gcc", &["-o", "host.exe", project("tests/fmu/importers/host.c").to_str().unwrap()]);
    for start in ["file:///Z:", "file:/Z:", "file://Z:", "file:///Z%3A", "Z:"] {
        let uri = format!("{start}{}/%C3%A9%20100%25", root.display());
        let said = run("wine", &["host.exe", "binaries\\win64\\sma_wire.dll", fmu.guid(), &uri, "0.018"]);
        let lines: Vec<_> = said.lines().collect();
        assert_eq!(lines[0].parse(), Ok(expected), "{uri}");
        assert_eq!(lines[1..], ["fmi2SetReal: elongation must be finite, and is NaN", "status 3"]);
    }
    run("wineserver", &["--wait"]);
}
