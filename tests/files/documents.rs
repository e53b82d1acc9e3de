//! Models, and the mistakes in TOML files.

use std::fs;

use sma_cosim::InputError;
use sma_cosim::input::study::StudyFile;
use sma_cosim::input::{Kind, Source, read_model};
use sma_cosim::law::Model;
use tempfile::TempDir;

use crate::common::{failure, json, project};
use crate::{assert_refused, resaved, sample};

fn read(bytes: impl Into<Vec<u8>>) -> Result<Model, InputError> {
    Source::new("wire.toml", bytes).document()?.model()
}

#[test]
fn a_model_is_the_same_however_it_was_saved() {
    let text = format!("# Geprüft bei 20 °C\n{}", sample("flag.toml"));
    let model = read(&*text).unwrap();
    for bytes in resaved(&text) {
        assert_eq!(Source::new("wire.txt", &*bytes).kind(), Ok(Kind::Model));
        assert_eq!(read(bytes).unwrap(), model);
    }
}

#[test]
fn a_mistake_is_reported_at_its_line_even_inside_the_law() {
    let mistakes: [(&str, &str, &[&str]); 13] = [
        (
            "plateau_modulus",
            "plateau_modulos",
            &["line 9, column 1", "did you mean `plateau_modulus`?", "in: `plateau_modulos = "],
        ),
        ("diameter", "Diameter", &["line 4", "did you mean `diameter`?"]),
        ("\"flag\"", "\"flga\"", &["line 7", "did you mean `flag`?"]),
        ("\"425 MPa\"", "\"425 mm\"", &["line 10", "is a length"]),
        ("\"425 MPa\"", "425", &["line 10", "has no unit"]),
        ("\"425 MPa\"", "425 MPa", &["line 10", "quotes"]),
        ("\"425 MPa\"", "“425 MPa”", &["line 10", "straight quotes"]),
        ("\"1.8 GPa\"", "\"1,8 GPa\"", &["line 9", "decimal point"]),
        ("0.6", "\"high\"", &["line 11", "expected a number"]),
        ("0.6", "nan", &["line 11", "law.beta"]),
        ("0.6", "-0.6", &["line 11", "law.beta"]),
        ("beta = 0.6", "", &["line 6", "missing key `beta`"]),
        ("format = 1", "format = 3\nnovelty = true", &["line 1", "newer format 3"]),
    ];
    for (right, wrong, parts) in mistakes {
        assert_refused(read(sample("flag.toml").replace(right, wrong)), parts);
    }
}

#[test]
fn a_keyword_may_be_in_any_letter_case() {
    assert_eq!(read(sample("flag.toml").replace("\"flag\"", "\"FLAG\"")), read(sample("flag.toml")));
    let folder = samples_copied();
    let frame = sample("frame.toml").replace("\"frame\"", "\"Frame\"").replace("\"pipe\"", "\"Pipe\"");
    let frame =
        frame.replace("\"flag\"", "\"Flag\"") + "[place]\nobjective = \"Acceleration\"\nmethod = \"EXHAUSTIVE\"\n";
    let shear = sample("shear.toml").replace("\"shear\"", "\"Shear\"") + "direction = \"x\"\n";
    for text in [frame, shear] {
        fs::write(folder.path().join("study.toml"), text).unwrap();
        json(folder.path(), &["inspect", "study.toml"]);
    }
}

/// Puts a value of every type at every key of the samples.
#[test]
fn no_message_has_the_words_of_rust() {
    const RUST: &str = "enum struct tagged untagged variant nonzero tuple sequence map boolean floating identifier \
        field u8 u32 u64 i32 i64 usize f64";
    let folder = samples_copied();
    let path = folder.path().join("study.toml");
    let search = "[place]\nwires = 2\nobjective = \"drift\"\nseed = 1\n";
    for text in [
        sample("flag.toml"),
        sample("frame.toml"),
        sample("shear.toml").replace("positions", "count = 1\npositions") + search,
    ] {
        for (line, (key, _)) in text.lines().filter_map(|line| Some((line, line.split_once(" = ")?))) {
            for value in
                ["0", "-1", "1.5", "true", "\"x\"", "[]", "[[1], 2, 3]", "{}", "{ a = 1, b = 2 }", "2020-01-01"]
            {
                let edited = text.replacen(line, &format!("{key} = {value}"), 1);
                fs::write(&path, &edited).unwrap();
                let error = if text.contains("[law]") { read_model(&path).err() } else { StudyFile::read(&path).err() };
                let message = error.map(|error| error.to_string()).unwrap_or_default();
                let mut words = message.split(|c: char| !c.is_alphanumeric());
                assert!(!words.any(|word| RUST.split_whitespace().any(|rust| rust == word)), "{message}");
            }
        }
    }
    assert!(failure(folder.path(), &["place", "frame.toml", "--seed", "x"], 2).contains("expected a whole number"));
}

fn samples_copied() -> TempDir {
    let folder = TempDir::new().unwrap();
    for entry in fs::read_dir(project("tests/files/samples")).unwrap().flatten() {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

#[test]
fn a_huge_or_deeply_nested_document_is_refused() {
    assert_refused(read(" ".repeat(1_000_001)), &["limit of 1 million bytes"]);
    assert_refused(read(format!("format = {}", "[".repeat(100_000))), &["wire.toml"]);
}
