//! Models, and the mistakes in TOML files.

use sma_cosim::InputError;
use sma_cosim::input::{Kind, Source};
use sma_cosim::law::Model;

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
        ("format = 1", "format = 2\nnovelty = true", &["line 1", "newer format 2"]),
    ];
    for (right, wrong, parts) in mistakes {
        assert_refused(read(sample("flag.toml").replace(right, wrong)), parts);
    }
}

#[test]
fn a_huge_or_deeply_nested_document_is_refused() {
    assert_refused(read(" ".repeat(1_000_001)), &["limit of 1 million bytes"]);
    assert_refused(read(format!("format = {}", "[".repeat(100_000))), &["wire.toml"]);
}
