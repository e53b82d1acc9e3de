//! Reading records, tests, models and matrices as users have them, and writing results safely.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod documents;
mod matrices;
mod outputs;
mod records;
mod reference;
mod replacements;
mod tensile;
mod units;

use std::fmt::{Debug, Display};

/// The text of a file in `samples`.
fn sample(name: &str) -> String {
    std::fs::read_to_string(common::project("tests/files/samples").join(name)).unwrap()
}

/// Asserts that `result` is an error whose message has each of `parts`.
#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, impl Display>, parts: &[&str]) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], context: &str) {
    let scale = expected.iter().fold(0.0, |peak, value| value.abs().max(peak));
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-6 * scale);
    assert!(agree, "{context}\nfound {found:?}\nexpected {expected:?}");
}

/// The same text as editors and systems save it.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>();
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \r\r\n").into(),
        format!("\u{feff}{text}\n\n\x1a").into(),
        utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
        utf16.iter().flat_map(|unit| unit.to_be_bytes()).collect(),
        encoding_rs::WINDOWS_1252.encode(text).0.into(),
    ]
}
