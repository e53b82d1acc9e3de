//! Small problems, built through the library and as study files.

use std::path::Path;

use sma_cosim::analysis::{Motion, Problem, Record, Settings, Wires};
use sma_cosim::input::{RecordOptions, read_record};
use sma_cosim::law::{Law, Model};
use sma_cosim::structure::{
    Axis, Damping, Frame, FrameStorey, Gravity, Grid, Hinges, Mode, Section, ShearBuilding, ShearStorey, Steel,
    Structure, StructureError,
};
use tempfile::TempDir;

pub use crate::common::edited;
use crate::common::project;

pub const FLAG: &str =
    r#"{ kind = "flag", modulus = "45 GPa", plateau_modulus = "1.8 GPa", activation_stress = "425 MPa", beta = 0.6 }"#;

pub fn flag_wires(diameter: f64) -> Wires {
    let law: Law = FLAG.parse::<toml::Value>().unwrap().try_into().unwrap();
    Wires::new(Model::from(law), diameter)
}

/// Equal storeys 3 m high, in one bay of 4 m.
pub fn shear(storeys: usize, mass: f64, stiffness: f64, yield_shear: Option<f64>) -> ShearBuilding {
    ShearBuilding {
        grid: Grid { spans: [vec![4.0], vec![3.0; storeys], vec![]] },
        floor_masses: vec![mass; storeys],
        storeys: vec![(Axis::X, vec![ShearStorey { stiffness, yield_shear }; storeys])],
        hardening: 0.0,
        gravity: Gravity::default(),
    }
}

pub fn frame(bays_x: usize, storeys: usize, bays_z: usize) -> Frame {
    let storey = FrameStorey {
        column: Section::pipe(0.4, 0.016),
        beam: Section::pipe(0.35, 0.012),
        node_mass: 1e4,
        floor_mass: 0.0,
        beam_load: 0.0,
    };
    Frame {
        grid: Grid { spans: [vec![6.0; bays_x], vec![3.5; storeys], vec![5.0; bays_z]] },
        storeys: vec![storey; storeys],
        steel: Steel { modulus: 2e11, poisson: 0.3, density: 7850.0, yield_stress: Some(250e6) },
        rigid_floors: false,
        hinges: Hinges::None,
        axial_interaction: true,
        leaning_share: 0.0,
        basement: Vec::new(),
        columns: Vec::new(),
        beams: Vec::new(),
        hardening: 0.0,
        gravity: Gravity::default(),
    }
}

pub fn natural_modes(structure: &Structure, count: usize) -> Result<Vec<Mode>, StructureError> {
    sma_cosim::structure::natural_modes(structure, Damping::Uniform(0.0), &[Axis::X], count)
}

pub fn sampled(step: f64, duration: f64, acceleration: impl Fn(f64) -> f64) -> Record {
    let samples = 0..=(duration / step).round() as usize;
    Record { step, acceleration: samples.map(|index| acceleration(index as f64 * step)).collect() }
}

pub fn el_centro(peak: f64, duration: f64) -> Motion {
    let record = read_record(&project("examples/lab-frame/elcentro.csv"), &RecordOptions::default()).unwrap().record;
    Motion { scale: peak / record.peak(), duration, ..Motion::new("El Centro", record) }
}

pub fn problem(structure: Structure, ratio: f64, motion: Motion, step: f64) -> Problem {
    let settings = Settings { step: Some(step), ..Settings::default() };
    Problem {
        structure,
        damping: Damping::Uniform(ratio),
        wires: None,
        motions: vec![motion],
        settings,
        progress: None,
    }
}

/// The laboratory frame, with 1 kg at each node.
pub fn lab_frame() -> String {
    format!(
        r#"[structure]
kind = "frame"
bays_x = ["500 mm", "500 mm"]
bays_z = ["600 mm"]
storeys = ["500 mm", "500 mm", "500 mm"]
node_mass = "1 kg"
column = {{ shape = "pipe", diameter = "10 mm", wall = "1 mm" }}
beam = {{ shape = "pipe", diameter = "10 mm", wall = "1.0 mm" }}
steel = {{ modulus = "206 GPa", poisson = 0.3, density = "7850 kg/m^3" }}
damping = {{ ratio = 0.02, periods = ["0.2915 s", "0.0927 s"] }}

[wires]
model = {FLAG}
diameter = "1 mm"
positions = [1, 8, 9, 16]

[[records]]
file = "elcentro.csv"
scale_to_pga = "200 gal"
duration = "20 s"

[analysis]
step = "0.002 s"
"#
    )
}

/// The same with rigid floors of 36 kg.
pub fn lab_shear() -> String {
    let frame = lab_frame();
    let floors = r#"floor_masses = "36 kg"
storey_stiffnesses = "34.388 kN/m"
damping = { ratio = 0.02, periods = ["0.4568 s", "0.1630 s"] }

"#;
    let (grid, wires) = (&frame[..frame.find("node_mass").unwrap()], &frame[frame.find("[wires]").unwrap()..]);
    [&grid.replace("frame", "shear"), floors, wires].concat()
}

/// A folder with `study.toml` and El Centro.
pub fn folder(study: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::copy(project("examples/lab-frame/elcentro.csv"), folder.path().join("elcentro.csv")).unwrap();
    write(folder.path(), "study.toml", study);
    folder
}

pub fn write(folder: &Path, name: &str, text: &str) {
    std::fs::write(folder.join(name), text).unwrap();
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], share: f64) {
    assert_eq!(found.len(), expected.len());
    let close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= share * expected.abs());
    assert!(close, "{found:?} is not within {share} of {expected:?}");
}
