//! The ASCII format of NIED's K-NET and KiK-net: 17 lines of header, then counts that carry an offset.

use super::fields::{self, leading_number};
use super::{Channel, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::{numbered_lines, quoted};

pub const FORMAT: Format = Format { name: "K-NET", recognises, read };

fn recognises(lines: &[&str]) -> bool {
    ["origin time", "sampling freq", "station code"].iter().all(|key| lines.iter().any(|line| line.starts_with(key)))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let entry = |key: &str| {
        let value = |(number, line): (usize, &str)| {
            Some((number, fields::after(&line.to_ascii_lowercase(), key)?.trim().to_string()))
        };
        numbered_lines(text)
            .take(70)
            .find_map(value)
            .ok_or_else(|| source.error(format!("the K-NET header has no `{key}`")))
    };
    let figure = |key: &str| {
        let (line, value) = entry(key)?;
        let number = leading_number(&value)
            .ok_or_else(|| source.error_at(line, format!("{} is not a number", quoted(&value))))?;
        Ok::<_, InputError>((line, number))
    };
    let (_, frequency) = figure("sampling freq(hz)")?;
    let (duration_line, duration) = figure("duration time(s)")?;

    // Such as `7845(gal)/8223790`.
    let (scale_line, scale) = entry("scale factor")?;
    let parts = || {
        let (range, counts) = scale.rsplit_once('/')?;
        let per_count = leading_number(range)? / leading_number(counts)?;
        Some((per_count, fields::leading_unit(range.split_once('(')?.1)?)).filter(|_| per_count.is_normal())
    };
    let (per_count, unit) =
        parts().ok_or_else(|| source.error_at(scale_line, format!("{} is not a scale factor", quoted(&scale))))?;

    let (last_line, _) = entry("memo.")?;
    let mut values =
        fields::numbers(source, numbered_lines(text).skip_while(|(number, _)| *number <= last_line), None)?;
    fields::check_count(source, duration_line, duration * frequency, values.len())?;
    let offset = values.iter().map(|value| value / values.len() as f64).sum::<f64>();
    values.iter_mut().for_each(|value| *value = (*value - offset) * per_count);

    // KiK-net numbers its channels: north, east and up in the borehole, then the same at the surface.
    let name = entry("dir.")?.1.to_ascii_uppercase();
    let is_vertical = fields::is_vertical(&name) || name == "3" || name == "6";
    Ok(vec![Channel { name, is_vertical, step: Some(frequency.recip()), unit: Some(unit), values, notes: Vec::new() }])
}
