//! What the archives' formats share: Fortran fields, figures in sentences, and counts to be checked.

use crate::InputError;
use crate::input::source::{numbered_lines, quoted};
use crate::input::{Source, limits, table};
use crate::units::{Dimension, Unit, split_number};

/// The header of every format lies within this many lines.
pub const HEAD_LINES: usize = 70;

/// A header whose lines each start with a key.
pub struct Header<'a> {
    pub source: &'a Source,
    pub text: &'a str,
}

impl<'a> Header<'a> {
    /// The line that starts with `key`, in any letter case, and the value after the key.
    pub fn entry(&self, key: &str) -> Result<(usize, &'a str), InputError> {
        let value = |(number, line): (usize, &'a str)| {
            line.trim_start().get(..key.len()).filter(|start| start.eq_ignore_ascii_case(key))?;
            Some((number, after(line, key)?.trim()))
        };
        let missing = || self.source.error(format!("the header has no `{key}`"));
        numbered_lines(self.text).take(HEAD_LINES).find_map(value).ok_or_else(missing)
    }

    pub fn number(&self, key: &str) -> Result<(usize, f64), InputError> {
        let (line, value) = self.entry(key)?;
        let fault = || self.source.error_at(line, format!("{} is not a number", quoted(value)));
        Ok((line, leading_number(value).ok_or_else(fault)?))
    }
}

/// Splits `-1.5E-02-2.5E-02` before each sign that starts a number.
fn split_at_signs(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let starts_number =
            |pair: &[u8]| matches!(pair[1], b'-' | b'+') && (pair[0].is_ascii_digit() || pair[0] == b'.');
        let (first, others) =
            rest.split_at(rest.as_bytes().windows(2).position(starts_number).map_or(rest.len(), |at| at + 1));
        rest = others;
        (!first.is_empty()).then_some(first)
    })
}

/// The numbers of `lines`. Where they touch, they are split at every `width` characters, or else at their signs.
pub fn numbers<'a>(
    source: &Source,
    lines: impl Iterator<Item = (usize, &'a str)>,
    width: Option<usize>,
) -> Result<Vec<f64>, InputError> {
    let mut values = Vec::new();
    for (line_number, line) in lines {
        let mut push = |field: &str| {
            let fault = || source.error_at(line_number, format!("{} is not a number", quoted(field)));
            values.push(table::fortran_number(field).ok_or_else(fault)?);
            limits::ROWS.check(values.len(), &source.path)
        };
        match width {
            Some(width) if line.is_ascii() && line.split_ascii_whitespace().any(|word| word.len() > width) => {
                let line = line.trim_end();
                // Fields are right-aligned, so they are counted from the end: an editor may have trimmed the start.
                let ends = (1..line.len() + 1).rev().step_by(width).rev();
                ends.map(|end| line[end.saturating_sub(width)..end].trim())
                    .filter(|field| !field.is_empty())
                    .try_for_each(push)?;
            }
            _ => line.split_ascii_whitespace().try_for_each(|word| split_at_signs(word).try_for_each(&mut push))?,
        }
    }
    Ok(values)
}

/// Whether a line holds numbers, not the words that end a block.
pub fn is_data(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_ascii_alphabetic());
    !line.starts_with(['/', '|']) && words.all(|word| word.len() < 4)
}

/// The width of a field in a Fortran format within `line`, which is in lower case: 10 for `(8f10.6)`.
pub fn field_width(line: &str) -> Option<usize> {
    let width = |format: &str| {
        let digits = format
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == 'p')
            .strip_prefix(['f', 'e', 'i', 'g', 'd'])?;
        digits.split(['.', ')']).next()?.parse().ok().filter(|width| *width > 0)
    };
    line.rsplit('(').find_map(width)
}

/// What follows `key`, in any letter case, in `line`, past any `=` or `:`.
pub fn after<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let starts_word = |at: &usize| !line[..*at].ends_with(char::is_alphabetic);
    let at = line.to_ascii_lowercase().match_indices(&key.to_ascii_lowercase()).map(|(at, _)| at).find(starts_word)?;
    Some(line[at + key.len()..].trim_start_matches(|c: char| c.is_whitespace() || c == '=' || c == ':'))
}

/// The number that `text` starts with.
pub fn leading_number(text: &str) -> Option<f64> {
    let word = text.split_whitespace().next()?;
    // A comma within digits is a decimal comma, unless a point shows that it separates two numbers.
    let word = if word.contains('.') { word.into() } else { word.replacen(',', ".", 1) };
    split_number(&word).map(|(number, _)| number)
}

/// The unit of acceleration that `text` starts with.
pub fn leading_unit(text: &str) -> Option<(String, Unit)> {
    let word = text.split(|c: char| c.is_whitespace() || ",;()[]".contains(c)).find(|word| !word.is_empty())?;
    table::unit(word.trim_end_matches('.')).filter(|(_, unit)| unit.dimension == Dimension::ACCELERATION)
}

/// Refuses a block of `found` samples for which the header at `line` promised another number.
pub fn check_count(source: &Source, line: usize, stated: f64, found: usize) -> Result<(), InputError> {
    if stated.round() == found as f64 {
        return Ok(());
    }
    let help = if stated > found as f64 {
        "the file may be cut short; fetch it again"
    } else {
        "the file may be two joined, or edited"
    };
    Err(source.error_at(line, format!("the header gives {stated} samples, but {found} follow")).help(help))
}

/// The error for a record whose header, at `line`, `says` that it is uncorrected.
pub fn uncorrected(source: &Source, line: usize, says: &str) -> InputError {
    let says = quoted(&says.split_whitespace().collect::<Vec<_>>().join(" "));
    let error = source.error_at(line, format!("the record is uncorrected, as its header says: {says}"));
    error.help("use the archive's corrected file, often called Volume 2: a drifting baseline gives false displacements")
}

/// The error for a file of velocities, displacements, spectra or raw counts.
pub fn not_acceleration(source: &Source, line: usize, holds: &str) -> InputError {
    let error =
        source.error_at(line, format!("the file holds {}, not a history of acceleration", quoted(holds.trim())));
    error.help("use the archive's file of corrected acceleration")
}
