//! The ASCII format of the Engineering Strong-Motion database, ITACA and AFAD: `KEY: value` lines, then the samples.

use super::fields::{self, leading_number};
use super::{Channel, Format};
use crate::InputError;
use crate::input::Source;
use crate::input::source::numbered_lines;

pub const FORMAT: Format = Format { name: "ESM", recognises, read };

fn recognises(lines: &[&str]) -> bool {
    ["event_", "ndata:"].iter().all(|key| lines.iter().any(|line| line.starts_with(key)))
}

fn read(source: &Source, text: &str) -> Result<Vec<Channel>, InputError> {
    let last_entry =
        numbered_lines(text).take(100).filter(|(_, line)| line.contains(':')).last().map_or(0, |(number, _)| number);
    let entry = |key: &str| {
        let mut entries =
            numbered_lines(text).take(100).filter_map(|(number, line)| Some((number, line.split_once(':')?)));
        entries
            .find(|(_, (name, _))| name.trim().eq_ignore_ascii_case(key))
            .map(|(number, (_, value))| (number, value.trim()))
    };
    if let Some((line, kind)) = entry("DATA_TYPE") {
        let kind_is = |word: &str| kind.to_ascii_uppercase().contains(word);
        if kind_is("SPECTR") || kind_is("VEL") || kind_is("DISP") {
            return Err(fields::not_acceleration(source, line, kind));
        }
    }
    let unit = match entry("UNITS").filter(|(_, unit)| !unit.is_empty()) {
        Some((line, unit)) => {
            Some(fields::leading_unit(unit).ok_or_else(|| fields::not_acceleration(source, line, unit))?)
        }
        None => None,
    };
    let values = fields::numbers(source, numbered_lines(text).skip_while(|(number, _)| *number <= last_entry), None)?;
    if let Some((line, count)) = entry("NDATA") {
        let count = leading_number(count).ok_or_else(|| source.error_at(line, "NDATA is not a number"))?;
        fields::check_count(source, line, count, values.len())?;
    }
    let name = entry("STREAM").map_or("", |(_, stream)| stream).to_string();
    let step = entry("SAMPLING_INTERVAL_S").and_then(|(_, step)| leading_number(step));
    Ok(vec![Channel {
        is_vertical: fields::is_vertical(&name) || name == "U",
        name,
        step,
        unit,
        values,
        notes: Vec::new(),
    }])
}
