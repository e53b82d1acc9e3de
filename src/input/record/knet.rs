//! The ASCII format of NIED's K-NET and KiK-net: 17 lines of header, then counts that carry an offset.

use super::fields::{self, Header, leading_number};
use super::{Channel, Direction, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::{numbered_lines, quoted};

pub const FORMAT: Format = Format { name: "K-NET", recognises, read };

fn recognises(lines: &[&str]) -> bool {
    ["origin time", "sampling freq", "station code"].iter().all(|key| lines.iter().any(|line| line.starts_with(key)))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let header = Header { source, text };
    let (_, frequency) = header.number("Sampling Freq(Hz)")?;
    let (duration_line, duration) = header.number("Duration Time(s)")?;

    // Such as `7845(gal)/8223790`.
    let (scale_line, scale) = header.entry("Scale Factor")?;
    let parts = || {
        let (range, counts) = scale.rsplit_once('/')?;
        let per_count = leading_number(range)? / leading_number(counts)?;
        Some((per_count, fields::leading_unit(range.split_once('(')?.1)?)).filter(|_| per_count.is_normal())
    };
    let (per_count, unit) =
        parts().ok_or_else(|| source.error_at(scale_line, format!("{} is not a scale factor", quoted(scale))))?;

    let (last_line, _) = header.entry("Memo.")?;
    let mut values =
        fields::numbers(source, numbered_lines(text).skip_while(|(number, _)| *number <= last_line), None)?;
    fields::check_count(source, duration_line, duration * frequency, values.len())?;
    let offset = values.iter().map(|value| value / values.len() as f64).sum::<f64>();
    values.iter_mut().for_each(|value| *value = (*value - offset) * per_count);

    // KiK-net numbers its channels: north, east and up in the borehole, then the same at the surface.
    let (_, name) = header.entry("Dir.")?;
    let direction = if ["3", "6"].contains(&name) { Direction::Vertical } else { Direction::of(name) };
    Ok(vec![Channel { direction, ..Channel::new(name, Some(frequency.recip()), Some(unit), values) }])
}
