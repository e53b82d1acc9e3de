//! Studies to search, which the benchmarks use too.

#![allow(dead_code)]

use std::path::PathBuf;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use sma_cosim::Study;
use sma_cosim::genetic::Random;
use sma_cosim::search::{self, Control, Options, Placement};
use tempfile::TempDir;

use crate::common::{failure, json, project, shared};

pub const FLAG: &str =
    r#"{ kind = "flag", modulus = "45 GPa", plateau_modulus = "1.8 GPa", activation_stress = "425 MPa", beta = 0.6 }"#;

/// A study in a folder of its own.
pub struct Case(pub TempDir);

impl Case {
    pub fn new(text: &str) -> Self {
        let case = Self(tempfile::tempdir().unwrap());
        std::fs::write(case.file("study.toml"), text).unwrap();
        case
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn open(&self) -> Study {
        Study::open(&self.file("study.toml"), None).unwrap()
    }

    /// The JSON of `sma place` with these options.
    pub fn place(&self, options: &str) -> Value {
        json(self.0.path(), &place_arguments(options))
    }

    pub fn refusal(&self, options: &str, code: i32) -> String {
        failure(self.0.path(), &place_arguments(options), code)
    }

    pub fn files(&self) -> Vec<String> {
        let name = |entry: std::io::Result<std::fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
        std::fs::read_dir(self.0.path()).unwrap().map(name).sorted().collect()
    }
}

pub fn place_arguments(options: &str) -> Vec<&str> {
    ["place", "study.toml"].into_iter().chain(options.split_whitespace()).collect()
}

pub fn search(study: &Study, options: &Options) -> Placement {
    search::place(&study.problem, &study.validation, options, &Control::default()).unwrap()
}

pub fn wires(count: usize) -> Options {
    Options { wires: Some(count.into()), ..Options::default() }
}

/// A `[[records]]` or `[[validation_records]]` table of El Centro.
pub fn el_centro(table: &str, keys: &str) -> String {
    format!("[[{table}]]\nfile = '{}'\n{keys}\n", project("examples/lab-frame/elcentro.csv").display())
}

/// A frame of the laboratory's pipes under the first `seconds` of El Centro.
pub fn frame(structure: &str, wires: &str, seconds: u32) -> String {
    let record = el_centro("records", &format!("scale_to_pga = '200 gal'\nduration = '{seconds} s'"));
    format!(
        "[structure]\nkind = 'frame'\n{structure}\n\
         column = {{ shape = 'pipe', diameter = '10 mm', wall = '1 mm' }}\n\
         beam = {{ shape = 'pipe', diameter = '10 mm', wall = '1 mm' }}\n\
         steel = {{ modulus = '206 GPa', poisson = 0.3, density = '7850 kg/m^3' }}\n\
         [wires]\nmodel = {FLAG}\ndiameter = '1 mm'\n{wires}\n{record}[analysis]\nstep = '0.002 s'\n"
    )
}

const LAB: &str = "bays_x = ['500 mm', '500 mm']\nbays_z = ['600 mm']\nstoreys = ['500 mm', '500 mm', '500 mm']\n";

/// The laboratory frame as published.
pub fn lab_frame() -> String {
    frame(&format!("{LAB}node_mass = '1 kg'\ndamping = {{ ratio = 0.02, periods = ['0.2915 s', '0.0927 s'] }}"), "", 20)
}

/// The same with heavier floors and short wires.
pub fn lab_loaded() -> String {
    let structure = format!("{LAB}node_mass = '6 kg'\ndamping = {{ ratio = 0.02, periods = ['0.65 s', '0.2 s'] }}");
    frame(&structure, "length = '200 mm'\nlink = 'rigid'", 20)
}

/// Two storeys, with positions 1 to 8 in one bay along X, or 1 to 12 with a third plane.
pub fn small(bays_z: &str, wires: &str) -> String {
    let structure = format!(
        "bays_x = ['500 mm']\nbays_z = [{bays_z}]\nstoreys = ['550 mm', '450 mm']\nnode_mass = '6 kg'\n\
         damping = {{ ratio = 0.02, modes = [1, 2] }}"
    );
    frame(&structure, &format!("length = '200 mm'\n{wires}"), 5)
}

/// A building of three storeys that yield, with two unequal bays.
pub fn yielding() -> String {
    let record = el_centro("records", "scale_to_pga = '0.5 g'\nduration = '6 s'");
    format!(
        "[structure]\nkind = 'shear'\nbays_x = ['6 m', '4 m']\nbays_z = ['6 m']\nstoreys = ['4 m', '3.5 m', '3.5 m']\n\
         floor_masses = ['40 t', '40 t', '30 t']\nstorey_stiffnesses = ['30000 kN/m', '26000 kN/m', '16000 kN/m']\n\
         storey_yield_shears = ['400 kN', '330 kN', '200 kN']\nhardening = 0.02\n\
         damping = {{ ratio = 0.03, modes = [1, 2] }}\n\
         [wires]\nmodel = {FLAG}\ndiameter = '2 mm'\ncount = 100\nlength = '1500 mm'\n\
         {record}[analysis]\nstep = '0.002 s'\n"
    )
}

/// A frame whose bays, storeys and masses are all different, with 24 to 48 positions.
pub fn irregular(seed: u64) -> String {
    let mut random = Random::seed_from_u64(seed);
    let [bays_x, bays_z, storeys] = [[2, 1, 3], [2, 2, 3], [3, 1, 4], [2, 1, 5]][seed as usize % 4];
    let mut list = |count: usize, [least, most]: [u32; 2], unit: &str| {
        (0..count).map(|_| format!("'{} {unit}'", random.random_range(least..=most))).join(", ")
    };
    let structure = format!(
        "bays_x = [{}]\nbays_z = [{}]\nstoreys = [{}]\nnode_mass = [{}]\ndamping = {{ ratio = 0.02, modes = [1, 2] }}",
        list(bays_x, [350, 750], "mm"),
        list(bays_z, [400, 800], "mm"),
        list(storeys, [380, 600], "mm"),
        list(storeys, [2, 7], "kg"),
    );
    frame(&structure, "length = '250 mm'", 12)
}

/// The reference office under seven far-field records, at its own intensity and duration.
pub fn office() -> String {
    let text = std::fs::read_to_string(shared("studies/office.toml")).unwrap();
    let records = ["120111", "120411", "120521", "120621", "120721", "120811", "121011"];
    let files = records.map(|name| format!("'{}'", shared(&format!("data/motions/p695/{name}.txt")))).join(", ");
    text.replace("\"../data/motions/elcentro_1940_ns_chopra.csv\"", &format!("[{files}]"))
}

/// The far-field records that the reference studies use.
pub const SEVEN: [u32; 7] = [120111, 120411, 120521, 120721, 121011, 121111, 121321];

pub fn far_field(numbers: &[u32]) -> Vec<String> {
    numbers.iter().map(|number| shared(&format!("data/motions/p695/{number}.txt"))).collect()
}

/// The nine-storey SAC frame under those records, with wire of this `model` to be sized.
pub fn nine_storeys(model: &str) -> String {
    let example = std::fs::read_to_string(project("examples/sac/nine.toml")).unwrap();
    format!(
        "{}[wires]\nmodel = {model}\ndiameter = '2 mm'\n[[records]]\nfile = {:?}\nscale_to_pga = '0.5 g'\n\
         [size]\ndrift_limit = '1.5 %'\npairs = true\nlengths = ['0.6 m', '6 m']\n",
        example.split("[wires]").next().unwrap(),
        far_field(&SEVEN)
    )
}
