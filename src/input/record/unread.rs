//! Files that are refused as a whole: uncorrected records, and formats that have no reader.

use super::fields::{self, HEAD_LINES, after};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

/// A phrase from the head of a file, and the format that it shows.
const KNOWN: [(&str, &str); 4] = [
    ("archivo estandar de aceleracion", "Mexico's ASA format"),
    ("* vol1ds", "the BHRC's format of uncorrected records"),
    ("-12345.0", "the alphanumeric format of SAC"),
    ("<?xml", "XML"),
];

/// Users put a few titles over their columns, and an archive puts at least this many lines of text.
const ARCHIVE_HEADER_LINES: usize = 8;

/// The name of the format that `head`, in lower case, shows, if it is one with no reader.
pub fn known_format(head: &[&str]) -> Option<&'static str> {
    KNOWN.iter().find(|(phrase, _)| head.iter().take(12).any(|line| line.contains(phrase))).map(|(_, name)| *name)
}

/// Rewords `error`, from reading `text` as columns with no headings, where the file is more likely in some archive's own format.
pub fn blame_format(error: InputError, text: &str, formats_read: String) -> InputError {
    let is_text = |line: &str| !fields::is_data(line) || !line.contains(|c: char| c.is_ascii_digit());
    let header_lines = numbered_lines(text).take(HEAD_LINES).filter(|(_, line)| is_text(line)).count();
    if header_lines < ARCHIVE_HEADER_LINES {
        return error;
    }
    let cause = "the file is in a format that is not read, or else its columns of numbers break off here".into();
    InputError { cause, ..error.help(formats_read) }
}

/// Refuses a file whose header calls it uncorrected. A corrected file may go on to quote the header of its raw record,
/// so the first line with either word decides.
pub fn check_corrected(source: &Source, text: &str) -> Result<(), InputError> {
    let says = |line: &str, word: &str| after(line, word).is_some();
    let mut head = numbered_lines(text).take(HEAD_LINES);
    match head.find(|(_, line)| says(line, "corrected") || says(line, "uncorrected")) {
        Some((number, line)) if !says(line, "corrected") => Err(fields::uncorrected(source, number, line)),
        _ => Ok(()),
    }
}
