//! CSMIP's Volume 2 format. Each channel has a header, then blocks of acceleration, velocity and displacement.
//!
//! A block starts with a line such as `3251 POINTS OF ACCEL DATA EQUALLY SPACED AT .020 SEC. (UNITS: CM/SEC/SEC)`,
//! or in newer files `... at .005 sec, in cm/sec2. (8f10.6)`.

use itertools::Itertools;

use super::fields::{self, after, leading_number};
use super::{Channel, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

pub const FORMAT: Format = Format { name: "CSMIP V2", recognises, read };

const BLOCK: &str = "points of accel data equally spaced at";

/// The width of a field where the file does not state it.
const WIDTH: usize = 10;

fn recognises(lines: &[&str]) -> bool {
    let is_title = |line: &&str| {
        ["corrected accelerogram", "uncorrected accelerogram", "response and fourier"]
            .iter()
            .any(|title| line.starts_with(title))
    };
    lines.iter().any(|line| line.contains(BLOCK))
        || lines.iter().take(3).any(is_title) && lines.iter().any(|line| line.starts_with("chan "))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let mut lines = numbered_lines(text).peekable();
    let (mut channels, mut name) = (Vec::new(), "");
    while let Some((number, written)) = lines.next() {
        if fields::is_data(written) {
            continue;
        }
        let line = written.to_ascii_lowercase();
        if line.trim_start().starts_with("chan ")
            && let Some((_, direction)) = written.split_once(':')
        {
            name = direction.trim().split("   ").next().unwrap_or_default();
        }
        let Some(step) = after(&line, BLOCK) else { continue };
        let (Some(count), Some(step)) = (leading_number(&line), leading_number(step)) else {
            return Err(source.error_at(number, "cannot read the count and the step"));
        };
        let block = lines.peeking_take_while(|(_, line)| fields::is_data(line));
        let values = fields::numbers(source, block, fields::field_width(&line).or(Some(WIDTH)))?;
        fields::check_count(source, number, count, values.len())?;
        let unit = ["units", "in "].iter().find_map(|key| fields::leading_unit(after(&line, key)?));
        channels.push(Channel::new(name, Some(step), unit, values));
    }
    if channels.is_empty() {
        let error = source.error("this CSMIP file has no block of corrected acceleration");
        return Err(error.help("use the Volume 2 file (.V2), not Volume 1 or 3"));
    }
    Ok(channels)
}
