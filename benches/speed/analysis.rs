//! Timings of structural analysis, beside OpenSees.
//!
//! The tower takes OpenSees many minutes, so its peer runs only with `SMA_BENCH_FULL=1`.

use std::path::Path;

use sma_cosim::Study;
use sma_cosim::analysis::Keep;
use sma_cosim::structure::Factor;
use tempfile::TempDir;

use crate::common::{project, python, shared, sma, stdout};
use crate::{is_full, seconds, show};

pub fn run() {
    let folder = TempDir::new().unwrap();
    for (name, repeats) in [("lab-frame", 201), ("lab-loaded", 201), ("yielding", 51), ("office", 11), ("tower", 5)] {
        reference(&shared(&format!("studies/{name}.toml")), repeats, name != "tower" || is_full());
    }
    untuned(folder.path());
    growth(folder.path());
    features(folder.path());
}

/// The seconds that OpenSees takes for its analysis alone, with its fastest solver.
pub fn opensees(study: &str) -> f64 {
    let printed = stdout(python().arg(shared("peers/opensees_study.py")).args([study, "--time"]));
    serde_json::from_str::<serde_json::Value>(&printed).unwrap()["analysis_s"].as_f64().unwrap()
}

fn command(folder: &Path, repeats: usize, arguments: &[&str]) -> f64 {
    seconds(repeats, || {
        let output = sma(folder, arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    })
}

fn reference(path: &str, repeats: usize, with_peer: bool) {
    let name = Path::new(path).file_stem().unwrap().display();
    let peer = with_peer.then(|| ("OpenSees", opensees(path)));
    show(&format!("{name}: sma run, the whole process"), command(Path::new("."), repeats, &["run", path]), peer);
    let study = Study::open(path.as_ref(), None).unwrap();
    show(
        &format!("{name}: library"),
        seconds(repeats, || study.problem.analyse_braces(&study.braces, Keep::Peaks).unwrap()),
        peer,
    );
}

/// The office with another grid and another record. It has two wires in every storey.
fn frame(folder: &Path, [bays_x, storeys, bays_z]: [usize; 3], extra: &str) -> String {
    let mut study: toml::Table = std::fs::read_to_string(shared("studies/office.toml")).unwrap().parse().unwrap();
    let structure = study["structure"].as_table_mut().unwrap();
    for (key, span, count) in [("bays_x", "7 m", bays_x), ("storeys", "3.3 m", storeys), ("bays_z", "5 m", bays_z)] {
        structure.insert(key.into(), vec![span; count].into());
    }
    structure.extend(extra.parse::<toml::Table>().unwrap());
    let a_storey = (2 * bays_x * (bays_z + 1)) as i64;
    let positions = (0..storeys as i64).flat_map(|storey| [storey * a_storey + 1, (storey + 1) * a_storey]);
    study["wires"]["positions"] = positions.collect::<Vec<_>>().into();
    study["records"][0]["file"] = shared("data/motions/peer/RSN77_SFERN_PUL164-hor1.AT2").into();
    let path = folder.join(format!("frame-{bays_x}x{storeys}x{bays_z}.toml"));
    std::fs::write(&path, study.to_string()).unwrap();
    path.display().to_string()
}

fn untuned(folder: &Path) {
    reference(&frame(folder, [3, 4, 1], ""), 51, true);
    reference(&frame(folder, [3, 7, 2], ""), 11, true);
}

/// A run should grow no faster than the factorisation inside it.
fn growth(folder: &Path) {
    for grid in [[6, 20, 5], [10, 25, 9], [16, 30, 16]] {
        let path = frame(folder, grid, "");
        let structure = Study::open(path.as_ref(), None).unwrap().problem.structure;
        let factoring = seconds(1, || Factor::new(&structure).unwrap());
        let case = format!("{} degrees of freedom: sma run", structure.size());
        show(&case, command(folder, 1, &["run", &path]), Some(("its factorisation", factoring)));
    }
}

fn features(folder: &Path) {
    let steel = r#"steel = { modulus = "206 GPa", poisson = 0.3, density = "7850 kg/m^3", yield_stress = "200 MPa" }"#;
    let hinged = frame(folder, [4, 10, 3], &format!("{steel}\nhinges = 'all'\nhardening = 0.02\ngravity = '1 g'"));
    let (office, yielding) = (shared("studies/office.toml"), shared("studies/yielding.toml"));
    let suite = std::fs::read_to_string(&office).unwrap();
    let records = format!("'{}/*.txt'", shared("data/motions/p695"));
    let suite = suite.replace("\"../data/motions/elcentro_1940_ns_chopra.csv\"", &records).replace("0.4 g", "0.2 g");
    std::fs::write(folder.join("suite.toml"), &suite).unwrap();
    std::fs::write(folder.join("chosen.toml"), &suite[..suite.find("[analysis]").unwrap()]).unwrap();
    let example = project("examples/lab-frame/study.toml").display().to_string();
    let cases: [(&str, &[&str]); 8] = [
        ("sma design, the example", &["design", &example, "-o", "out"]),
        ("office, 14 records: sma run", &["run", "suite.toml"]),
        ("office, 14 records, steps chosen: sma run", &["run", "chosen.toml"]),
        ("office, 14 records: sma run --report", &["run", "suite.toml", "--report", "suite.html"]),
        ("office, 14 records: sma spectrum", &["spectrum", "suite.toml"]),
        ("office: sma modes", &["modes", &office]),
        ("office with 1,420 hinges and P-Delta: sma run", &["run", &hinged]),
        ("yielding, 20 intensities: sma ida", &["ida", &yielding, "--levels", "20"]),
    ];
    cases.iter().for_each(|(case, arguments)| show(case, command(folder, 3, arguments), None));
}
