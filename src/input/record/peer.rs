//! PEER's AT2 format: two lines of title, one of units, one of count and step, then the samples.
//!
//! The fourth line is `NPTS= 5372, DT= .0100 SEC`, or `4096 0.0100 NPTS, DT` in older files.

use super::fields::{self, after, leading_number};
use super::{Channel, Direction, Format, RecordNote};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

pub const FORMAT: Format = Format { name: "PEER AT2", recognises, read };

fn gives_count_and_step(line: &str) -> bool {
    after(line, "npts").is_some() && after(line, "dt").is_some()
}

fn recognises(lines: &[&str]) -> bool {
    let Some(at) = lines.iter().take(12).position(|line| gives_count_and_step(line)) else { return false };
    // Columns of time and acceleration are often saved under the header that they came with.
    let is_row_of_a_table =
        |line: &&str| line.split([' ', '\t', ',', ';']).filter(|cell| !cell.is_empty()).count() == 2;
    let below = &lines[at + 1..];
    below.first().is_none_or(|line| fields::is_data(line))
        && !(below.len() > 2 && below[..3].iter().all(is_row_of_a_table))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let mut lines = numbered_lines(text);
    let mut channel = Channel::default();
    while let Some((number, written)) = lines.next() {
        let line = written.to_ascii_lowercase();
        if gives_count_and_step(&line) {
            let (count, step) =
                count_and_step(&line).ok_or_else(|| source.error_at(number, "cannot read NPTS and DT"))?;
            channel.step = Some(step);
            channel.values = fields::numbers(source, lines, None)?;
            drop_padding(&mut channel, count as usize);
            fields::check_count(source, number, count, channel.values.len())?;
            return Ok(vec![channel]);
        }
        if ["velocity", "displacement"].iter().any(|word| line.trim_start().starts_with(word)) {
            return Err(fields::not_acceleration(source, number, written));
        }
        if let Some(unit) = after(&line, "units") {
            channel.unit = fields::leading_unit(unit.trim_start_matches("of"));
        } else if let Some((_, component)) = written.rsplit_once(',') {
            channel.name = component.trim().into();
            channel.direction = Direction::of(component.split_whitespace().next().unwrap_or_default());
        }
    }
    Ok(Vec::new())
}

fn count_and_step(line: &str) -> Option<(f64, f64)> {
    let keyed = || Some((leading_number(after(line, "npts")?)?, leading_number(after(line, "dt")?)?));
    let mut words = line.split_whitespace().map(leading_number);
    keyed().or_else(|| Some((words.next()??, words.next()??)))
}

/// Some files fill their last line with zeros.
fn drop_padding(channel: &mut Channel, count: usize) {
    let padding = channel.values.get(count..).unwrap_or_default();
    if (1..8).contains(&padding.len()) && padding.iter().all(|value| *value == 0.0) {
        channel.notes.push(RecordNote::Padding { zeros: padding.len(), samples: count });
        channel.values.truncate(count);
    }
}
