//! The ASCII format of Taiwan's Central Weather Bureau: `#Key: value` lines, then the time and three components.

use itertools::Itertools;

use super::fields::{self, Header};
use super::{Channel, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::{numbered_lines, quoted};

pub const FORMAT: Format = Format { name: "CWB", recognises, read };

/// The data are in the Fortran format `4F10.3`.
const WIDTH: usize = 10;

fn recognises(lines: &[&str]) -> bool {
    ["#samplerate", "#datasequence"].iter().all(|key| lines.iter().any(|line| line.starts_with(key)))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let header = Header { source, text };
    let (_, rate) = header.number("#SampleRate(Hz)")?;
    let (duration_line, duration) = header.number("#RecordLength(sec)")?;
    let (unit_line, unit) = header.entry("#AmplitudeUnit")?;
    let unit = fields::leading_unit(unit).ok_or_else(|| fields::not_acceleration(source, unit_line, unit))?;

    // Such as `Time U(+); N(+); E(+)`.
    let (sequence_line, sequence) = header.entry("#DataSequence")?;
    let names = sequence.split(|c: char| !c.is_alphanumeric()).filter(|name| !name.is_empty()).collect_vec();
    if !names.first().is_some_and(|first| first.eq_ignore_ascii_case("time")) {
        return Err(source.error_at(sequence_line, format!("{} does not start with the time", quoted(sequence))));
    }

    let rows = numbered_lines(text).filter(|(_, line)| !line.trim_start().starts_with('#'));
    let values = fields::numbers(source, rows.clone(), Some(WIDTH))?;
    for (index, (row, (line, _))) in values.chunks(names.len()).zip(rows).enumerate() {
        if row.len() < names.len() || ((row[0] - values[0]) * rate - index as f64).abs() > 0.5 {
            return Err(source.error_at(line, format!("a row or a number is missing by here, at {rate} rows a second")));
        }
    }
    // The stated length may be rounded to whole seconds.
    let samples = values.len() / names.len();
    if (samples as f64 / rate - duration).abs() >= 1.0 {
        fields::check_count(source, duration_line, duration * rate, samples)?;
    }
    let channel = |(column, name): (usize, &&str)| {
        let values = values.iter().copied().skip(column).step_by(names.len()).collect();
        Channel::new(name, Some(rate.recip()), Some(unit.clone()), values)
    };
    Ok(names.iter().enumerate().skip(1).map(channel).collect())
}
