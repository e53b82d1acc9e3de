//! The libraries for other platforms, and for an old Linux.

use std::path::Path;
use std::process::Command;

use sma_cosim::fmu::describe;

use crate::common::{json, project, stdout};
use crate::raw::{CO_SIMULATION, Fmu};
use crate::support::{model_path, tool};

/// The minor version of the newest glibc that `library` asks for.
fn newest_glibc(library: &Path) -> u32 {
    let needs = stdout(Command::new("objdump").arg("-p").arg(library));
    let minor = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse::<u32>().unwrap();
    needs.split("GLIBC_2.").skip(1).map(minor).max().unwrap()
}

#[test]
#[ignore = "needs the compiler and the glibc 2.17 that come with OpenModelica"]
fn the_built_in_library_runs_on_glibc_2_17() {
    let fmu = Fmu::of("heated-flag");
    let (root, library) = (fmu.folder.path(), "binaries/linux64/sma_wire.so");
    assert!(newest_glibc(&root.join(library)) <= 17);
    // With its keys made up, any other use of threads would go wrong.
    assert!(!stdout(Command::new("objdump").arg("-T").arg(root.join(library))).contains("pthread"));

    let mut wire = fmu.wire(CO_SIMULATION);
    wire.pull(0.02, 1.0);
    std::fs::write(root.join("state.bin"), wire.serialised()).unwrap();
    let host = project("tests/fmu/importers/host.c");
    stdout(tool("x86_64-conda-linux-gnu-cc", root).args(["-std=c11", "-o", "host"]).arg(host).arg("-ldl"));
    let [old, others] =
        ["x86_64-conda-linux-gnu/sysroot/lib64", "lib"].map(|path| project("target/tools/fmi").join(path));
    let mut loader = Command::new(old.join("ld-2.17.so"));
    loader.current_dir(root).arg("--library-path").arg(std::env::join_paths([old, others]).unwrap());
    let said = stdout(loader.args(["./host", library, fmu.guid(), &fmu.uri(), "0.018"]));
    approx::assert_relative_eq!(
        said.lines().next().unwrap().parse::<f64>().unwrap(),
        wire.pull(0.018, 0.1),
        max_relative = 1e-12
    );
}

#[test]
#[ignore = "compiles the build script"]
fn only_an_x86_library_has_a_name_of_fmi_2() {
    let folder = tempfile::tempdir().unwrap();
    stdout(Command::new("rustc").current_dir(&folder).args(["--edition", "2024"]).arg(project("build.rs")));
    for (arch, os, expected) in [
        ("x86_64", "linux", "linux64"),
        ("x86_64", "windows", "win64"),
        ("aarch64", "linux", "aarch64-linux"),
        ("aarch64", "macos", "aarch64-darwin"),
        ("aarch64", "windows", "aarch64-windows"),
    ] {
        let target = [("ARCH", arch), ("OS", os), ("POINTER_WIDTH", "64")]
            .map(|(key, value)| (format!("CARGO_CFG_TARGET_{key}"), value));
        let said = stdout(Command::new(folder.path().join("build")).envs(target).env("TARGET", arch));
        assert!(said.contains(&format!("FMI_PLATFORM={expected}\n")), "{said}");
    }
}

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
    assert!(newest_glibc(&root.join("binaries/linux64/sma_wire.so")) <= 14);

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
