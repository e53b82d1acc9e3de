//! What a call from Python adds to the library's own time. The jobs are tiny, so that the difference shows.

use std::process::Command;

use sma_cosim::Study;
use sma_cosim::analysis::Keep;
use sma_cosim::drive::{Control, Loading, Settings, drive};
use sma_cosim::input::Replacement;

use crate::common::{project, stdout};
use crate::wheel::Installed;
use crate::{seconds, show};

const REPEATS: usize = 2001;

pub fn run() {
    let is_release = std::env::current_exe().unwrap().iter().any(|part| part == "release");
    stdout(Command::new(project(".ci/install-wheel")).arg(if is_release { "release" } else { "dev" }));
    let installed = Installed::new();
    let study = Study::open(&project("examples/lab-frame/study.toml"), None).unwrap();
    let wire = &study.problem.wires.as_ref().unwrap().models[0].model;
    std::fs::write(installed.path("wire.toml"), wire.model().unwrap().to_toml()).unwrap();
    std::fs::write(installed.path("record.txt"), "0\n1\n0\n-1\n0\n").unwrap();
    std::fs::write(installed.path("study.toml"), STUDY).unwrap();
    let study = Study::open(&installed.path("study.toml"), None).unwrap();

    let time: Vec<_> = (0..100).map(f64::from).collect();
    let strain: Vec<_> = time.iter().map(|time| 4e-4 * time).collect();
    let loading = Loading { control: Control::Strain, time: Some(&time), values: &strain, temperature: None };
    let change = [Replacement::set("wires.count", 3)];
    let calls: [(&str, &dyn Fn()); 3] = [
        ("model.drive(time_s=t, strain=e).stress_pa", &|| drop(drive(wire, &loading, &Settings::default()).unwrap())),
        ("study.replace({'wires.count': 3})", &|| drop(study.replace(&change).unwrap())),
        ("study.run().objective_m", &|| drop(study.problem.analyse_braces(&study.braces, Keep::Peaks).unwrap())),
    ];
    for (call, library) in calls {
        let script = format!("{SETUP}\nprint(np.median(timeit.repeat(lambda: {call}, number=1, repeat={REPEATS})))");
        let python: f64 = stdout(installed.python().args(["-c", &script])).trim().parse().unwrap();
        show(call, python, Some(("the library", seconds(REPEATS, library))));
    }
    let start =
        |sma: &std::path::Path| seconds(21, || stdout(installed.within(Command::new(sma)).args(["run", "study.toml"])));
    let native = start(env!("CARGO_BIN_EXE_sma").as_ref());
    show("sma run, as pip installs it", start(&installed.path("site/bin/sma")), Some(("as Cargo does", native)));
}

const SETUP: &str = "import timeit, numpy as np, sma_cosim as sma
model, study = sma.Model.open('wire.toml'), sma.Study.open('study.toml')
t = np.arange(100.0)
e = 4e-4 * t";

const STUDY: &str = r#"
wires = { model = "wire.toml", positions = [1] }
records = [{ file = "record.txt", unit = "m/s^2", step = "0.02 s" }]
analysis = { step = "0.005 s" }

[structure]
kind = "shear"
storeys = ["3 m"]
bays_x = ["4 m"]
bays_z = []
floor_masses = "1 t"
storey_stiffnesses = "1 kN/mm"
damping = { ratio = 0.02 }
"#;
