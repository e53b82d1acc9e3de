//! Timings of FMUs: a step through the C interface, loading, exporting, driving, and a whole run through one.

#[path = "../../tests/fmu/raw.rs"]
#[allow(unused, reason = "the tests use the rest")]
mod raw;
#[path = "../../tests/fmu/support.rs"]
#[allow(unused, reason = "the tests use the rest")]
mod support;

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use sma_cosim::fmu::{Drive, Mapping, WireFmu};
use sma_cosim::law::{Spring, State};

use self::raw::{CO_SIMULATION, Fmu, OK};
use self::support::*;
use crate::common::{json, project, shared, stdout};
use crate::{seconds, show};

const STEPS: u32 = 10_000;
const DT: f64 = 1e-4;

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    steps(folder.path());
    wires();
    commands(folder.path());
    studies(folder.path());
}

/// The time of one of the steps along the tests' history. `step` takes the time and the elongation.
fn per_step(mut step: impl FnMut(f64, f64) -> f64) -> f64 {
    let (elongations, mut count) = (history(STEPS).1, 0.0);
    let pass = || {
        for &elongation in &elongations {
            black_box(step(count * DT, elongation));
            count += 1.0;
        }
    };
    seconds(31, pass) / elongations.len() as f64
}

fn set_step_get(fmu: &Fmu) -> f64 {
    let wire = fmu.instance(CO_SIMULATION);
    assert_eq!(wire.set("length", WIRE.length), OK);
    wire.initialise();
    let step = wire.stepper("elongation", "force");
    per_step(|time, elongation| step(time, DT, elongation))
}

fn steps(folder: &Path) {
    for law in SAFE_LAWS {
        let model = model(law);
        let (kernel, mut state) = (model.kernel(&Default::default()), State::default());
        let native = per_step(|_, elongation| kernel.advance(&mut state, elongation / WIRE.length, DT).stress);
        show(&format!("set, step and get: {law}"), set_step_get(&Fmu::of(law)), Some(("the law alone", native)));
    }
    if project("target/tools/fmi").exists() {
        let peer = set_step_get(&Fmu::load(&fs::read(modelica_fmu("Ode", &[], "", folder)).unwrap()));
        show("set, step and get: ode", set_step_get(&Fmu::of("ode")), Some(("OpenModelica's FMU", peer)));
        component(folder);
    } else {
        println!("  OpenModelica's FMU is not timed: run .ci/install-fmi");
    }
}

fn component(folder: &Path) {
    simulate_opposed_wires(folder);
    let [exported, native] = ["Opposed.Exported", "Opposed.Native"]
        .map(|model| seconds(11, || stdout(Command::new(folder.join(model)).current_dir(folder).arg("-noEventEmit"))));
    show("two opposed wires in OpenModelica, as components", exported, Some(("a native model", native)));
}

fn wires() {
    let model = model("hysteron");
    show("export_wire", seconds(11, || sma_cosim::fmu::export_wire(&model, &Default::default()).unwrap()), None);
    let (_folder, path) = folder_with(&fmu_bytes("hysteron", Drive::Elongation));
    let open = || WireFmu::open(&path, &Mapping::default()).unwrap();
    show("describe", seconds(31, || sma_cosim::fmu::describe(&path).unwrap()), None);
    show("open and close", seconds(31, open), None);
    let (fmu, mut kept) = (open(), Vec::new());
    let instantiate = || fmu.instantiate(&WIRE, None, None).unwrap();
    show("a new wire", seconds(101, || kept.push(instantiate())), None);
    show("a wire from the pool", seconds(1001, instantiate), None);
    for trials in [1, 2] {
        let mut wire = instantiate();
        let step = per_step(|_, elongation| {
            let force = (0..trials).map(|_| wire.trial(elongation, DT).unwrap().force).sum();
            wire.commit().unwrap();
            force
        });
        show(&format!("{trials} trial(s) and a commit, with the state saved"), step, None);
    }
}

fn commands(folder: &Path) {
    let model = model_path("hysteron");
    let time = |repeats, arguments: &[&str]| seconds(repeats, || json(folder, arguments));
    show("sma export", time(11, &["export", &model, "-o", "wire.fmu"]), None);
    for (rows, repeats) in [(1000, 21), (1_000_000, 3)] {
        let (times, elongations) = history(rows);
        let lines = times.iter().zip(elongations).map(|(time, to)| format!("{time},{:.9}\n", WIRE.strain(to)));
        fs::write(folder.join("history.csv"), format!("time_s,strain\n{}", lines.format(""))).unwrap();
        let [native, fmu] =
            [&*model, "wire.fmu"].map(|wire| time(repeats, &["drive", wire, "history.csv", "-o", "out.csv"]));
        show(&format!("sma drive, {rows} rows, through an FMU"), fmu, Some(("the model file", native)));
    }
}

fn studies(folder: &Path) {
    fs::write(folder.join("flag.toml"), plain_flag()).unwrap();
    json(folder, &["export", "flag.toml", "-o", "flag.fmu"]);
    for (name, repeats) in [("lab-frame", 101), ("lab-loaded", 101), ("office", 5)] {
        let study = shared(&format!("studies/{name}.toml"));
        let [native, fmu] = [&[][..], &["--model", "flag.fmu"]]
            .map(|model| seconds(repeats, || json(folder, &[&["run", &study], model].concat())));
        show(&format!("sma run {name}.toml through an FMU"), fmu, Some(("natively", native)));

        json(folder, &["export", &study, "-o", "frame.fmu"]);
        let fmu = Fmu::load(&fs::read(folder.join("frame.fmu")).unwrap());
        let frame = fmu.instance(CO_SIMULATION);
        frame.initialise();
        let step = frame.stepper("ground_acceleration", "drift_1");
        show(
            &format!("set, step and get: the structure of {name}.toml"),
            per_step(|time, to| step(time, DT, 50.0 * to)),
            None,
        );
    }
}
