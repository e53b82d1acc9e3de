//! The COSMOS format, version 1.20. Each channel has text, integer and real headers, comments, and one block of data.
//!
//! Each block starts with a line that gives its count and its Fortran format.

use itertools::Itertools;

use super::fields::{self, after, leading_number};
use super::{Channel, Direction, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

pub const FORMAT: Format = Format { name: "COSMOS", recognises, read };

// Places among the integers and the reals, counted from 1.
/// The integer that gives the sensor's azimuth, or a code for its direction.
const AZIMUTH: usize = 54;
/// The real that gives the step of this block, in ms.
const STEP_MS: usize = 62;
/// The real that gives the step of the raw record, in s.
const RAW_STEP: usize = 34;

fn starts_channel(line: &str) -> bool {
    line.contains("(format v") && line.contains("text lines")
}

fn recognises(lines: &[&str]) -> bool {
    lines.iter().take(5).any(|line| starts_channel(line))
}

#[derive(Default)]
struct Header {
    name: String,
    integers: Vec<f64>,
    reals: Vec<f64>,
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let mut lines = numbered_lines(text).peekable();
    let (mut channels, mut header, mut other_data) = (Vec::new(), Header::default(), None);
    while let Some((number, written)) = lines.next() {
        let line = written.trim_start().to_ascii_lowercase();
        let mut block = || {
            let block = lines.peeking_take_while(|(_, line)| fields::is_data(line));
            let values = fields::numbers(source, block, fields::field_width(&line))?;
            let count = leading_number(&line).ok_or_else(|| source.error_at(number, "the line gives no count"))?;
            fields::check_count(source, number, count, values.len()).map(|()| values)
        };
        if starts_channel(&line) {
            header = Header::default();
        } else if line.starts_with("sta cha") {
            header.name =
                written.split('(').next().and_then(|start| start.rsplit(':').next()).unwrap_or_default().trim().into();
        } else if let Some(codes) = written.trim_start().strip_prefix("|<SCNL>") {
            header.name = format!("{} {}", header.name, codes.split('.').nth(1).unwrap_or_default());
        } else if line.starts_with('|') {
            continue;
        } else if line.contains("integer-header values") {
            header.integers = block()?;
        } else if line.contains("real-header values") {
            header.reals = block()?;
        } else if line.contains(" pts")
            && let Some(unit) = after(&line, "units")
        {
            let Some(unit) = fields::leading_unit(unit) else {
                other_data.get_or_insert((number, written));
                continue;
            };
            let values = block()?;
            let step = header.step(values.len(), after(&line, "approx").and_then(leading_number));
            let step = step.map_err(|cause| source.error_at(number, cause))?;
            let channel = Channel::new(&header.name, step, Some(unit), values);
            channels.push(Channel { direction: header.direction(), ..channel });
        }
    }
    match other_data {
        Some((number, line)) if channels.is_empty() => Err(fields::not_acceleration(source, number, line)),
        _ => Ok(channels),
    }
}

impl Header {
    fn direction(&self) -> Direction {
        match (Direction::of(&self.name), self.integers.get(AZIMUTH - 1).map(|&code| code as i32)) {
            (Direction::Vertical, _) | (_, Some(400..=402)) => Direction::Vertical,
            (_, Some(1..=360)) => Direction::Horizontal,
            (named, _) => named,
        }
    }

    /// The step that agrees with the block's rounded `duration`. An unknown value is negative.
    fn step(&self, samples: usize, duration: Option<f64>) -> Result<Option<f64>, String> {
        let real = |index: usize| self.reals.get(index - 1).copied().filter(|value| *value > 0.0);
        let steps = [real(STEP_MS).map(|ms| ms / 1e3), real(RAW_STEP)].into_iter().flatten().collect_vec();
        let agrees = |step: &&f64| {
            duration.is_none_or(|duration| (**step * samples as f64 - duration).abs() <= 1.0 + 0.02 * duration)
        };
        match (steps.iter().find(agrees), steps.first(), duration) {
            (None, Some(step), Some(duration)) => {
                Err(format!("{samples} samples at the header's step of {step} s do not last {duration} s"))
            }
            (step, ..) => Ok(step.copied()),
        }
    }
}
