//! Models, FMUs and outside tools, for the tests and the benchmarks.

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use sma_cosim::drive::{Control, Loading, Settings, drive_model};
use sma_cosim::fmu::{Drive, ExportOptions, export_wire};
use sma_cosim::law::{Model, Specimen, Wire};
use tempfile::TempDir;

use crate::common::{json, project, stdout};

pub const SAFE_LAWS: [&str; 5] = ["flag", "heated-flag", "hysteron", "ode", "gabp"];
pub const LAWS: [&str; 7] = ["flag", "heated-flag", "hysteron", "ode", "gabp", "ode-published", "gabp-published"];

/// A wire unlike any FMU's start values.
pub const WIRE: Wire = Wire { diameter: 2e-3, length: 0.5, count: 3.0, prestrain: 0.005 };

pub fn parameters() -> [(&'static str, f64); 4] {
    [("diameter", WIRE.diameter), ("length", WIRE.length), ("count", WIRE.count), ("prestrain", WIRE.prestrain)]
}

pub fn model_path(law: &str) -> String {
    project(&format!("tests/fmu/laws/{law}.toml")).display().to_string()
}

pub fn model(law: &str) -> Model {
    sma_cosim::input::read_model(model_path(law).as_ref()).unwrap()
}

pub fn fmu_bytes(law: &str, drive: Drive) -> Vec<u8> {
    export_wire(&model(law), &ExportOptions { drive, ..ExportOptions::default() }).unwrap()
}

/// The flag law of the reference studies: that of `flag.toml`, without its hardening.
pub fn plain_flag() -> String {
    std::fs::read_to_string(model_path("flag")).unwrap().split("hardening_strain").next().unwrap().into()
}

/// A new folder with `bytes` as `wire.fmu`, and that file's path.
pub fn folder_with(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wire.fmu");
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

/// The elongation of [`WIRE`] over one second: out to 6 % strain, with inner loops, and slack at the end.
pub fn elongation(time: f64) -> f64 {
    let angle = std::f64::consts::PI * time;
    0.5 * (0.05 * angle.sin().powi(2) + 0.012 * (6.0 * angle).sin() - 0.008 * time)
}

/// The forces that the law itself gives [`WIRE`], at each of `elongations`.
pub fn native(model: &Model, time: &[f64], elongations: &[f64], temperature: Option<f64>) -> Vec<f64> {
    let values: Vec<_> = elongations.iter().map(|&elongation| WIRE.strain(elongation)).collect();
    let loading = Loading { control: Control::Strain, time: Some(time), values: &values, temperature: None };
    let specimen = Specimen { diameter: Some(sma_cosim::units::Length(WIRE.diameter)), length: None };
    let settings =
        Settings { rate: Some(model.conditions(None, None).rate), temperature, specimen, ..Settings::default() };
    drive_model(model, &loading, &settings).unwrap().stress.iter().map(|stress| stress * WIRE.area()).collect()
}

/// Even times over one second, and the elongations then.
pub fn history(steps: u32) -> (Vec<f64>, Vec<f64>) {
    (0..=steps).map(|step| f64::from(step) / f64::from(steps)).map(|time| (time, elongation(time))).unzip()
}

/// The largest difference, as a share of the peak of `expected`.
pub fn error(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().all(|value| value.is_finite()));
    let peak = expected.iter().fold(0.0, |peak: f64, value| peak.max(value.abs()));
    found.iter().zip(expected).fold(0.0, |worst: f64, (a, b)| worst.max((a - b).abs())) / peak
}

/// The column of a CSV file with this name.
pub fn column(path: &Path, name: &str) -> Vec<f64> {
    let mut file = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path).unwrap();
    let index = file.headers().unwrap().iter().position(|header| header == name).expect(name);
    file.records().map(|row| row.unwrap()[index].parse().unwrap()).collect()
}

pub type Entries = Vec<(String, Vec<u8>)>;

pub fn unzip(bytes: &[u8]) -> Entries {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let indices = 0..zip.len();
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    indices.map(entry).collect()
}

pub fn zip(entries: &Entries) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        zip.start_file(name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn text_of(fmu: &[u8], name: &str) -> String {
    String::from_utf8(unzip(fmu).into_iter().find(|entry| entry.0 == name).expect(name).1).unwrap()
}

pub fn replaced(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.into(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    })
}

/// The FMU with `changes` made to its description.
pub fn redescribed(fmu: &[u8], changes: &[(&str, &str)]) -> Vec<u8> {
    let mut entries = unzip(fmu);
    entries[0].1 = replaced(str::from_utf8(&entries[0].1).unwrap(), changes).into_bytes();
    zip(&entries)
}

/// A program that `.ci/install-fmi` installs, to be run in `folder`.
pub fn tool(name: &str, folder: &Path) -> Command {
    let programs = project("target/tools/fmi/bin");
    assert!(programs.join(name).exists(), "{name} is missing: run .ci/install-fmi");
    let mut command = Command::new(programs.join(name));
    command.current_dir(folder).env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    command
}

/// Has OpenModelica export a model of `tests/fmu/modelica`, with `changes`, into `folder`.
pub fn modelica_fmu(name: &str, changes: &[(&str, &str)], flags: &str, folder: &Path) -> PathBuf {
    let source = std::fs::read_to_string(project(&format!("tests/fmu/modelica/{name}.mo"))).unwrap();
    std::fs::write(folder.join("model.mo"), replaced(&source, changes)).unwrap();
    let script = format!(
        "setCommandLineOptions({flags:?}); loadFile(\"model.mo\");
         buildModelFMU({name}, version = \"2.0\", fmuType = \"cs\"); getErrorString();"
    );
    std::fs::write(folder.join("export.mos"), script).unwrap();
    let (said, fmu) = (stdout(tool("omc", folder).arg("export.mos")), folder.join(format!("{name}.fmu")));
    assert!(fmu.exists(), "{said}");
    fmu
}

/// Simulates `model` after the `script`, into `MODEL_res.csv`, and returns what OpenModelica said.
pub fn simulate(folder: &Path, script: &str, model: &str, options: &str) -> String {
    let flags = r#"outputFormat = "csv", simflags = "-lv=LOG_STATS -noEventEmit""#;
    std::fs::write(
        folder.join("run.mos"),
        format!("{script} simulate({model}, {options}, {flags}); getErrorString();"),
    )
    .unwrap();
    let said = stdout(tool("omc", folder).arg("run.mos"));
    assert!(said.contains("The simulation finished successfully") && !said.contains("Warning"), "{said}");
    said
}

/// Simulates the models `Exported` and `Native` of `Opposed.mo`, whose programs then lie in `folder`.
pub fn simulate_opposed_wires(folder: &Path) -> [String; 2] {
    std::fs::write(folder.join("flag.toml"), plain_flag()).unwrap();
    json(folder, &["export", "flag.toml", "-o", "elsewhere/Wire.mo"]);
    let script = format!("loadFile(\"elsewhere/Wire.mo\"); loadFile({:?});", project("tests/fmu/modelica/Opposed.mo"));
    ["Opposed.Exported", "Opposed.Native"]
        .map(|model| simulate(folder, &script, model, "stopTime = 20, numberOfIntervals = 2000"))
}
