//! Timings on real buildings with hinges: runs beside OpenSees's fibre models, and designs.
//!
//! OpenSees takes minutes on a suite. So it runs the first record alone, and its time is scaled by the suite's
//! duration, unless `SMA_BENCH_FULL=1` is set.

use std::path::Path;

use serde_json::Value;
use sma_cosim::Study;
use tempfile::TempDir;

use crate::common::{json, project, python, shared, sma, stdout};
use crate::search::studies::{SEVEN, far_field};
use crate::{is_full, seconds, show};

const SEVEN_MORE: [u32; 7] = [120621, 120811, 120911, 121211, 121411, 121511, 121711];

pub fn run() {
    let folder = TempDir::new().unwrap();
    for (name, storeys) in [("three", "3"), ("nine", "9")] {
        beside_opensees(folder.path(), name, storeys);
    }
    let fourteen = [SEVEN, SEVEN_MORE].concat();
    design(folder.path(), "SAC three storeys, 11 records", &with_records(&sac("three"), &fourteen[..11], "0.4 g"));
    design(folder.path(), "ten storeys with 820 hinges, 14 records", &with_records(&ten_storeys(), &fourteen, "0.5 g"));
    many_braces(folder.path());
}

fn sac(name: &str) -> String {
    std::fs::read_to_string(project(&format!("examples/sac/{name}.toml"))).unwrap()
}

fn with_records(study: &str, records: &[u32], peak: &str) -> String {
    let files = far_field(records);
    format!("{}[[records]]\nfile = {files:?}\nscale_to_pga = '{peak}'\n", study.split("[[records]]").next().unwrap())
}

fn beside_opensees(folder: &Path, name: &str, storeys: &str) {
    std::fs::write(folder.join("study.toml"), with_records(&sac(name), &SEVEN, "0.5 g")).unwrap();
    let analysis_time = |record: &String| {
        let printed = stdout(python().arg(shared("peers/sac_frames.py")).args([storeys, record, "0.5", "--wires"]));
        serde_json::from_str::<Value>(&printed).unwrap()["analysis_s"].as_f64().unwrap()
    };
    let (records, motions) =
        (far_field(&SEVEN), Study::open(&folder.join("study.toml"), None).unwrap().problem.motions);
    let longer = motions.iter().map(|motion| motion.duration).sum::<f64>() / motions[0].duration;
    let peer = match is_full() {
        true => ("OpenSees", records.iter().map(analysis_time).sum()),
        false => ("OpenSees, scaled from one record", longer * analysis_time(&records[0])),
    };
    let time = seconds(11, || assert!(sma(folder, &["run", "study.toml"]).status.success()));
    show(&format!("SAC {name} storeys, braced, 7 records: sma run"), time, Some(peer));
}

fn design(folder: &Path, case: &str, study: &str) {
    std::fs::write(folder.join("study.toml"), format!("{study}[place]\ndrift_limit = '1.5 %'\npairs = true")).unwrap();
    let mut report = Value::Null;
    let time = seconds(1, || report = json(folder, &["design", "study.toml", "-o", "out"]));
    show(&format!("{case}: sma design, {} braces", report["positions"].as_array().unwrap().len()), time, None);
}

/// With every fourth brace, every second, and all. The columns are overloaded, so the exit code is 1.
fn many_braces(folder: &Path) {
    let mut study: toml::Table = std::fs::read_to_string(shared("cases/many-braces.toml")).unwrap().parse().unwrap();
    study["records"][0]["file"] = shared("data/motions/elcentro_1940_ns_chopra.csv").into();
    let all = study["wires"]["positions"].as_array().unwrap().clone();
    for stride in [4, 2, 1] {
        study["wires"]["positions"] = all.iter().step_by(stride).cloned().collect::<Vec<_>>().into();
        std::fs::write(folder.join("study.toml"), study.to_string()).unwrap();
        let time = seconds(1, || assert!(!sma(folder, &["run", "study.toml"]).stdout.is_empty()));
        show(&format!("{} braces on 13,860 degrees of freedom: sma run", all.len() / stride), time, None);
    }
}

fn ten_storeys() -> String {
    let tests = shared("data/wire-tests/tamu");
    format!(
        r#"[structure]
kind = "frame"
bays_x = ["6 m", "6 m", "6 m"]
bays_z = ["6 m", "6 m"]
storeys = {:?}
floor_masses = "170 t"
column = {{ shape = "box", depth = "420 mm", width = "420 mm", wall = "18 mm" }}
beam = "IPE450"
steel = {{ modulus = "200 GPa", poisson = 0.3, density = "7850 kg/m^3", yield_stress = "275 MPa" }}
rigid_floors = true
hinges = "all"
hardening = 0.02
damping = {{ ratio = 0.02, modes = [1, 3] }}

[wires]
model = {{ tests = '{tests}/*.xlsx' }}
temperature = "40 C"
diameter = "2 mm"
count = 400
length = "2.5 m"
"#,
        ["3.5 m"; 10]
    )
}
