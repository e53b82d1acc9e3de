//! GeoNet's V2A format. Each component has 16 lines of text, 40 integers and 60 reals, then its acceleration,
//! velocity and displacement with nothing between them.

use itertools::Itertools;

use super::fields::{self, after};
use super::{Channel, Direction, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

pub const FORMAT: Format = Format { name: "GeoNet V2A", recognises, read };

const WIDTH: usize = 8;
const HEADER_NUMBERS: usize = 100;
/// Where the header has the counts of accelerations, velocities and displacements: integers 34 to 36.
const COUNTS: std::ops::Range<usize> = 33..36;
/// Where it has the step of the corrected data: real 26.
const STEP: usize = 65;

fn recognises(lines: &[&str]) -> bool {
    lines.first().is_some_and(|title| title.contains("accelerogram"))
        && ["number of points", "component "].iter().all(|key| lines.iter().take(16).any(|line| line.starts_with(key)))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let (mut lines, mut channels) = (numbered_lines(text).peekable(), Vec::new());
    while let Some((number, line)) = lines.next() {
        // Such as `Component S16W  Longitudinal Accelerometer Axis`.
        let Some(component) = after(line, "component ") else { continue };
        lines.peeking_take_while(|(_, line)| !fields::is_data(line)).for_each(drop);
        let block = fields::numbers(source, lines.peeking_take_while(|(_, line)| fields::is_data(line)), Some(WIDTH))?;
        let Some((header, samples)) = block.split_at_checked(HEADER_NUMBERS) else {
            return Err(source.error_at(number, "the header of this component does not hold 40 integers and 60 reals"));
        };
        fields::check_count(source, number, header[COUNTS].iter().sum(), samples.len())?;
        let values = samples.iter().copied().take(header[COUNTS.start] as usize).collect();
        let name = component.split_whitespace().next().unwrap_or_default();
        let channel = Channel::new(name, Some(header[STEP]), fields::leading_unit("mm/s^2"), values);
        channels.push(Channel { direction: Direction::of(component), ..channel });
    }
    Ok(channels)
}
