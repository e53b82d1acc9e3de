//! The SMC format of the US Geological Survey: 11 lines of text, 48 integers, 50 reals, comments, then the samples.

use itertools::Itertools;

use super::fields::{self, after};
use super::{Channel, Direction, Format, RecordNote};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

pub const FORMAT: Format = Format { name: "USGS SMC", recognises, read };

// Places among the integers, counted from 1.
/// Degrees from straight up.
const INCLINATION: usize = 13;
const SAMPLES: usize = 17;
/// 1 if the archive knows of a problem with the record.
const PROBLEM: usize = 18;
/// 8 if the samples are 14 characters wide instead of 10.
const PRECISION: usize = 47;

/// The first integer is the value that stands for "undefined".
fn starts_integers(line: &str) -> bool {
    line.trim_start().starts_with("-32768") && line.split_whitespace().count() == 8
}

fn recognises(lines: &[&str]) -> bool {
    lines.iter().take(12).skip(1).any(|line| starts_integers(line))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let mut lines = numbered_lines(text).peekable();
    let titles = lines.peeking_take_while(|(_, line)| !starts_integers(line)).collect_vec();
    let (first, content) = titles.first().copied().unwrap_or_default();
    if after(content, "corrected accelerogram").is_none() {
        return Err(fields::not_acceleration(source, first, content));
    }
    let header_line = lines.peek().map_or(first, |(number, _)| *number);
    let integers = fields::numbers(source, lines.by_ref().take(6), Some(10))?;
    let reals = fields::numbers(source, lines.by_ref().take(10), Some(15))?;
    let (48, &[undefined, rate, ..]) = (integers.len(), &reals[..]) else {
        return Err(source.error_at(header_line, "the header does not hold 48 integers and 50 reals"));
    };
    if rate == undefined {
        return Err(source.error_at(header_line, "the header gives no sampling rate, so the samples are uneven"));
    }

    let integer = |place: usize| integers[place - 1];
    let rows = lines.skip_while(|(_, line)| line.trim_start().starts_with('|'));
    let values = fields::numbers(source, rows, Some(if integer(PRECISION) == 8.0 { 14 } else { 10 }))?;
    fields::check_count(source, header_line, integer(SAMPLES), values.len())?;

    let name = titles.iter().find_map(|(_, line)| after(line, "component")).unwrap_or_default().trim();
    let mut channel = Channel::new(name, Some(rate.recip()), fields::leading_unit("cm/s^2"), values);
    if [0.0, 180.0].contains(&integer(INCLINATION)) {
        channel.direction = Direction::Vertical;
    }
    if integer(PROBLEM) == 1.0 {
        channel.notes.push(RecordNote::Flagged);
    }
    Ok(vec![channel])
}
