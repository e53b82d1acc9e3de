//! The ASCII format of the Engineering Strong-Motion database, ITACA and AFAD: `KEY: value` lines, then the samples.

use super::fields::{self, Header, leading_number};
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
    let header = Header { source, text };
    let entry = |key: &str| header.entry(&format!("{key}:")).ok();
    if let Some((line, baseline)) = entry("BASELINE_CORRECTION")
        && fields::after(baseline, "not removed").is_some()
    {
        return Err(fields::uncorrected(source, line, baseline));
    }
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
    let (count_line, count) = header.number("NDATA")?;
    fields::check_count(source, count_line, count, values.len())?;
    let name = entry("STREAM").map_or("", |(_, stream)| stream);
    let step = entry("SAMPLING_INTERVAL_S").and_then(|(_, step)| leading_number(step));
    Ok(vec![Channel::new(name, step, unit, values)])
}
