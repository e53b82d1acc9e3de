//! A mistake in a study exits 2 with the file, the line and the cause.

use crate::common::failure;
use crate::models::{edited, folder, lab_frame, lab_shear, write};

/// Each case is the text to replace, its replacement, the line at fault, and words of the cause.
fn assert_refused(study: &str, cases: &[(&str, &str, usize, &str)]) {
    for &(old, new, line, cause) in cases {
        let message = failure(folder(&edited(study, &[(old, new)])).path(), &["run", "study.toml"], 2);
        assert!(message.contains(&format!("study.toml, line {line},")) && message.contains(cause), "{new}: {message}");
    }
}

#[test]
fn in_a_frame() {
    assert_refused(
        &lab_frame(),
        &[
            ("node_mass", "node_mas", 6, "node_mass"),
            ("\"frame\"", "\"truss\"", 2, "truss"),
            ("\"1 kg\"", "\"-1 kg\"", 6, "zero or more"),
            ("\"1 kg\"", "\"1 m\"", 6, "mass"),
            ("\"1 kg\"", "1", 6, "unit"),
            ("\"1 kg\"", "[\"1 kg\"]", 6, "1 values for 3 storeys"),
            ("\"600 mm\"", "\"0 mm\"", 4, "more than zero"),
            ("\"600 mm\"", "\"1e200 m\"", 4, "too large"),
            ("wall = \"1 mm\"", "wall = \"6 mm\"", 7, "thicker than the radius"),
            ("poisson = 0.3", "poisson = nan", 9, "NaN"),
            ("poisson = 0.3", "poisson = 3", 9, "0.5"),
            ("ratio = 0.02", "ratio = 2", 10, "two per cent"),
            ("periods = [\"0.2915 s\", \"0.0927 s\"]", "modes = [1, 99]", 1, "mode 99, and the shaking excites only 3"),
            ("damping", "hinges = \"all\"\ndamping", 10, "yield_stress"),
            ("damping", "gravity = \"900 g\"\ndamping", 1, "own weight"),
            ("[structure]", "format = 2\n[structure]", 1, "newer release"),
        ],
    );
}

#[test]
fn in_the_wires() {
    assert_refused(
        &lab_shear(),
        &[
            ("beta = 0.6", "beta = 1.6", 11, "beta"),
            ("beta = 0.6", "betta = 0.6", 11, "betta"),
            ("8, 9", "8, 8", 13, "twice"),
            ("16]", "25]", 13, "1 to 24"),
            ("[1, 8", "[0, 8", 13, "no position 0"),
            ("positions", "count = 0\npositions", 13, "a whole number from 1"),
            ("positions", "link = \"steel\"\npositions", 13, "must be \"rigid\""),
            ("positions", "link = { stiffness = \"1 kN/mm\", area_ratio = 2 }\npositions", 13, "must be \"rigid\""),
            ("positions", "link = { area_ratio = 0 }\npositions", 13, "more than zero"),
            ("positions", "length = \"2 m\"\npositions", 13, "more than the 0.707107 m"),
            ("positions", "braces = [{ position = 8 }]\npositions", 13, "twice"),
            ("positions", "braces = [{ position = 2, length = \"2 m\" }]\npositions", 13, "wires.braces.0"),
            ("positions", "prestrain = \"9 %\"\npositions", 13, "strain limit"),
            ("positions", "between = [[\"A1-0\", \"D1-1\"]]\npositions", 13, "A1-0 to C2-3"),
        ],
    );
}

#[test]
fn in_the_records_and_the_settings() {
    assert_refused(
        &lab_shear(),
        &[
            ("elcentro.csv", "kobe.csv", 16, "kobe.csv"),
            ("elcentro.csv", "*.AT2", 16, "no file matches"),
            ("duration", "scale = 2\nduration", 15, "only one"),
            ("duration", "direction = \"z\"\nduration", 15, "along Z"),
            ("0.002 s", "1e-12 s", 21, "limit"),
            ("0.002 s", "0.5 s", 21, "at most 0.1 s"),
            ("scale_to_pga = \"200 gal\"", "scale = nan", 15, "finite"),
            ("0.002 s", "-0.002 s", 21, "more than zero"),
            ("\"0.002 s\"", "\"0.1 s\"\nbeta = 0", 21, "unstable"),
            ("\"0.002 s\"", "\"0.002 s\"\ngamma = 0.4", 22, "creates energy"),
            ("[analysis]", "[analyses]", 20, "analysis"),
        ],
    );
}

#[test]
fn a_frame_past_the_limit_is_refused_before_it_is_built() {
    let bays = format!("[{}]", "\"1 m\", ".repeat(2000));
    let study = edited(&lab_frame(), &[("[\"500 mm\", \"500 mm\"]", &bays), ("[\"600 mm\"]", &bays)]);
    assert!(failure(folder(&study).path(), &["run", "study.toml"], 2).contains("the limit is 150000"));
}

#[test]
fn matrices_of_a_mechanism_are_refused() {
    let shear = lab_shear();
    let structure = r#"[structure]
kind = "matrices"
mass = "m.mtx"
stiffness = "k.mtx"
storeys = ["3 m"]
floors_x = [[1, 2]]
damping = { ratio = 0.02 }
"#;
    let folder = folder(&[structure, &shear[shear.find("[[records]]").unwrap()..]].concat());
    let header = "%%MatrixMarket matrix coordinate real symmetric";
    write(folder.path(), "m.mtx", &format!("{header}\n2 2 2\n1 1 1\n2 2 1\n"));
    for spring in ["1", "0.1", "0.7", "3e7"] {
        write(folder.path(), "k.mtx", &format!("{header}\n2 2 3\n1 1 {spring}\n2 1 -{spring}\n2 2 {spring}\n"));
        assert!(failure(folder.path(), &["run", "study.toml"], 2).contains("mechanism"), "{spring}");
    }
}
