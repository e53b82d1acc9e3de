//! Exported FMUs in other people's importers, and the examples for them. `--nocapture` shows each error.

use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use sma_cosim::fmu::Drive;
use sma_cosim::law::{Exposure, State, Wire};
use tempfile::TempDir;

use crate::common::{json, project, python, stdout};
use crate::support::*;

/// Of the history, in its one second.
const STEPS: u32 = 10_000;
/// Unlike any FMU's start value.
const TEMPERATURE: f64 = 294.65;

/// How an importer is run.
struct Run<'a> {
    folder: &'a Path,
    /// Between outputs, s.
    step: f64,
    parameters: Vec<(&'static str, f64)>,
}

/// Checks that an importer gets the native forces from each law, to 1 % of peak, and has no warning.
///
/// `import` writes `result.csv`, with the force in the column `force`. Under model exchange the outputs lie 10 ms
/// apart, so that only the FMU's events can find the reversals.
fn check(name: &str, exchange: bool, force: &str, import: impl Fn(&Run) -> Command) {
    let (time, elongations) = history(STEPS);
    for law in LAWS {
        let (folder, _) = folder_with(&fmu_bytes(law, Drive::Elongation));
        let rows =
            time.iter().zip(&elongations).map(|(time, elongation)| format!("{time},{elongation},{TEMPERATURE}\n"));
        fs::write(folder.path().join("history.csv"), format!("time,elongation,temperature\n{}", rows.format("")))
            .unwrap();
        let mut run = Run { folder: folder.path(), step: time[1], parameters: parameters().into() };
        match (exchange, SAFE_LAWS.contains(&law)) {
            (true, true) => run.step = 0.01,
            // The laws as published depend on the sampling, which must be the history's.
            (true, false) => run.parameters.push(("resolution", 1.0)),
            (false, _) => {}
        }
        let output = import(&run).current_dir(folder.path()).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).to_lowercase();
        // PyFMI's solver says this of any six events in a row.
        let said = said.replace("warning: possible chattering detected", "");
        assert!(output.status.success() && !said.contains("warn") && !said.contains("error:"), "{name}, {law}: {said}");

        let result = folder.path().join("result.csv");
        assert!(result.exists(), "{name}, {law}: {said}");
        let native = native(&model(law), &time, &elongations, Some(TEMPERATURE));
        // The published laws start from rest, and an importer's first two samples differ in how.
        let rows = column(&result, "time").into_iter().map(|time| time * f64::from(STEPS)).zip(column(&result, force));
        let rows =
            rows.filter(|(row, _)| (row - row.round()).abs() < 1e-6 && (*row > 20.0 || SAFE_LAWS.contains(&law)));
        let (found, expected): (Vec<_>, Vec<_>) =
            rows.map(|(row, force)| (force, native[row.round() as usize])).unzip();
        let error = error(&found, &expected);
        println!("{name}, {law}: {:.4} % of peak over {} outputs", 100.0 * error, found.len());
        assert!(found.len() >= 100 && error < 0.01, "{name}, {law}: {error}");
    }
}

impl Run<'_> {
    fn assignments(&self) -> impl Iterator<Item = String> {
        self.parameters.iter().map(|(name, value)| format!("{name}={value}"))
    }

    fn script(&self, mut python: Command, importer: &str) -> Command {
        python
            .arg(project("tests/fmu/importers/run.py"))
            .args([importer, &self.step.to_string()])
            .args(self.assignments());
        python
    }

    fn tool(&self, name: &str, file: &str, text: String) -> Command {
        fs::write(self.folder.join(file), text).unwrap();
        let mut command = tool(name, self.folder);
        command.arg(file);
        command
    }
}

#[test]
#[ignore = "needs FMPy"]
fn fmpy() {
    check("FMPy, co-simulation", false, "force", |run| run.script(python(), "fmpy-cs"));
    check("FMPy, model exchange", true, "force", |run| run.script(python(), "fmpy-me"));
}

#[test]
#[ignore = "needs PyFMI"]
fn pyfmi() {
    check("PyFMI, co-simulation", false, "force", |run| run.script(tool("python", run.folder), "pyfmi-cs"));
    check("PyFMI, model exchange", true, "force", |run| run.script(tool("python", run.folder), "pyfmi-me"));
}

#[test]
#[ignore = "needs PyFMI"]
fn the_manuals_recipe_for_pyfmi_shows_a_warning() {
    let (folder, _) = folder_with(&fmu_bytes("flag", Drive::Elongation));
    let page = fs::read_to_string(project("docs/importers.md")).unwrap();
    let recipe = page.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let said = stdout(tool("python", folder.path()).args(["-c", &replaced(recipe, &[("0.03", "0.06")])]));
    assert!(said.contains("the strain has passed"), "{said}");
}

#[test]
#[ignore = "needs libcosimpy"]
fn libcosimpy() {
    check("libcosimpy", false, "force", |run| run.script(tool("python", run.folder), "libcosimpy"));
}

#[test]
#[ignore = "needs OMSimulator"]
fn omsimulator() {
    check("OMSimulator", false, "wire.force", |run| {
        let settings = format!("step = {} parameters = {{{}}}\n", run.step, run.assignments().join(", "));
        run.tool("OMSimulator", "run.lua", settings + include_str!("importers/omsimulator.lua"))
    });
}

#[test]
#[ignore = "needs OpenModelica"]
fn openmodelica() {
    check("OpenModelica", true, "wire.force", |run| {
        let script = format!(
            r#"runScript({import:?});
            loadString("model Test
              constant Real pi = 3.141592653589793;
              sma_wire_me_FMU wire({parameters});
            equation
              wire.elongation = 0.5 * (0.05 * sin(pi * time) ^ 2 + 0.012 * sin(6 * pi * time) - 0.008 * time);
              wire.temperature = {TEMPERATURE};
            end Test;");
            simulate(Test, numberOfIntervals = {intervals}, outputFormat = "csv", simflags = "-r=result.csv");
            getErrorString();"#,
            import = project("examples/openmodelica/import.mos"),
            parameters = run.assignments().join(", "),
            intervals = run.step.recip().round(),
        );
        run.tool("omc", "run.mos", script)
    });
}

#[test]
#[ignore = "needs the program on the fmi crate"]
fn fmi_crate() {
    check("the fmi crate", false, "force", |run| {
        let mut command = Command::new(project("target/tools/fmi-crate/debug/fmi-crate"));
        command.args(run.assignments());
        command
    });
}

/// A copy of an example, with `wire.fmu` beside it.
fn example(name: &str, law: &str) -> TempDir {
    let (folder, _) = folder_with(&fmu_bytes(law, Drive::Elongation));
    for file in
        fs::read_dir(project("examples").join(name)).unwrap().map(Result::unwrap).filter(|file| file.path().is_file())
    {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

/// The error of the drop of the examples' mass, against Verlet's method on the law itself at 1 µs.
fn drop_error(result: &Path, name: &str) -> f64 {
    let (model, wire) = (model("hysteron"), Wire { diameter: 1e-3, length: 0.5, count: 1.0, prestrain: 0.0 });
    let (kernel, mut state) =
        (model.kernel(&Exposure { diameter: Some(wire.diameter), ..Exposure::default() }), State::default());
    let (mut now, mut drop, mut speed, dt) = (0.0, 0.0, 0.0, 1e-6);
    let expected = column(result, "time").into_iter().map(|time| {
        while now < time - 0.5 * dt {
            speed += dt * (9.80665 - kernel.advance(&mut state, wire.strain(drop), dt).stress * wire.area() / 25.0);
            (now, drop) = (now + dt, drop + dt * speed);
        }
        drop
    });
    let error = error(&column(result, name), &expected.collect_vec());
    assert!(now > 0.999);
    println!("{}: {:.4} % of the peak drop", result.display(), 100.0 * error);
    error
}

#[test]
#[ignore = "needs OpenModelica"]
fn the_openmodelica_example() {
    let folder = example("openmodelica", "hysteron");
    json(folder.path(), &["export", &model_path("hysteron"), "-o", "Wire.mo"]);
    let said = stdout(tool("omc", folder.path()).arg("simulate.mos"));
    assert!(said.contains("The simulation finished successfully") && !said.contains("Warning"), "{said}");
    assert!(drop_error(&folder.path().join("MassOnWire_res.csv"), "drop") < 0.01);
}

#[test]
#[ignore = "needs OpenModelica and OMSimulator"]
fn the_omsimulator_example() {
    let folder = example("omsimulator", "hysteron");
    stdout(tool("omc", folder.path()).arg("mass.mos"));
    let said = stdout(tool("OMSimulator", folder.path()).arg("cosimulate.lua"));
    assert!(!said.contains("warning") && !said.contains("error"), "{said}");
    assert!(drop_error(&folder.path().join("drop.csv"), "mass.drop") < 0.01);
}

#[test]
#[ignore = "needs FMPy"]
fn the_fmpy_example() {
    let folder = example("fmpy", "flag");
    let table = folder.path().join("table.csv");
    fs::write(&table, stdout(python().current_dir(folder.path()).args(["cycle.py", "wire.fmu"]))).unwrap();
    // The loop's height times the plateau's length, which ends at 5 %.
    let (activation, volume) = (425e6 / 45e9, std::f64::consts::FRAC_PI_4 * 1e-6 * 0.5);
    let lost = [0.02, 0.04, 0.05].map(|strain| (strain - activation) * 0.6 * activation * (45e9 - 1.8e9) * volume);
    assert!(error(&column(&table, "dissipated_j"), &lost) < 0.005);
}
