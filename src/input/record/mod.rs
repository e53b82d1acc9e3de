//! Ground motions, from the formats of the strong-motion archives or from columns of numbers.

mod channel;
mod columns;
mod cosmos;
mod csmip;
mod cwb;
mod direction;
mod esm;
mod fields;
mod geonet;
mod knet;
mod peer;
mod smc;
mod unread;

use std::path::Path;

use itertools::Itertools;

use super::source::quoted;
use super::table::Table;
use super::{Choice, Source};
use crate::analysis::Record;
use crate::units::{Dimension, GRAVITY, Time, Unit, UnitName};
use crate::{InputError, Result};
pub use channel::RecordNote;
use channel::{Channel, Format};
use direction::Direction;
use fields::HEAD_LINES;

/// No ground motion on record comes near this peak, m/s². The largest is about 4 g.
const IMPOSSIBLE_PEAK: f64 = 20.0 * GRAVITY;

/// What a record's file may leave unsaid.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RecordOptions {
    /// The unit of the accelerations.
    pub unit: Option<UnitName>,
    /// The time between samples.
    pub step: Option<Time>,
    /// The channel, or the column. The default is the only one, or the first that the file names as horizontal.
    pub channel: Option<Choice>,
    /// Whether the caller will scale the record, so that it needs no unit.
    pub scaled: bool,
    /// Whether it will shake a structure, so that a vertical component is refused unless `channel` picks it.
    pub horizontal: bool,
}

/// A ground motion, and how it was read.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordFile {
    /// The motion, in SI. Without a `unit`, the numbers are those of the file.
    pub record: Record,
    /// Such as `PEER AT2`.
    pub format: &'static str,
    /// The unit of the file's numbers. Absent only for a record that is to be scaled.
    pub unit: Option<String>,
    /// The names of the file's channels.
    pub channels: Vec<String>,
    /// The index of the channel that was read.
    pub channel: usize,
    /// What was left out or assumed in reading, for the user.
    pub notes: Vec<RecordNote>,
}

const FORMATS: [Format; 8] =
    [knet::FORMAT, esm::FORMAT, cwb::FORMAT, cosmos::FORMAT, smc::FORMAT, geonet::FORMAT, csmip::FORMAT, peer::FORMAT];

/// The archive's format that `text` is in, if any. The error names a format that is known and not read.
fn format_of(text: &str) -> Result<Option<&'static Format>, &'static str> {
    let head = text[..text.floor_char_boundary(6000)].to_ascii_lowercase();
    let lines = head.lines().map(str::trim).filter(|line| !line.is_empty()).take(HEAD_LINES).collect_vec();
    let format = FORMATS.iter().find(|format| (format.recognises)(&lines));
    match (format, unread::known_format(&lines)) {
        (None, Some(name)) => Err(name),
        (format, _) => Ok(format),
    }
}

fn formats_read() -> String {
    let names = FORMATS.iter().map(|format| format.name).sorted().join(", ");
    format!("the formats that are read are {names}, and columns of time and acceleration")
}

pub(super) fn is_from_an_archive(text: &str) -> bool {
    !matches!(format_of(text), Ok(None))
}

/// Reads a ground motion. The content decides the format.
///
/// ```
/// use sma_cosim::input::{RecordOptions, read_record};
///
/// let file = read_record("examples/lab-frame/elcentro.csv".as_ref(), &RecordOptions::default())?;
/// assert_eq!((file.record.acceleration.len(), file.record.step), (1560, 0.02));
/// # Ok::<(), sma_cosim::Error>(())
/// ```
pub fn read_record(path: &Path, options: &RecordOptions) -> Result<RecordFile> {
    Ok(Source::read(path)?.record(options)?)
}

impl Source {
    /// The content as a ground motion: see [`read_record`].
    pub fn record(&self, options: &RecordOptions) -> Result<RecordFile, InputError> {
        let (format, mut channels) = self.channels(options)?;
        let names = channels.iter().map(|channel| channel.name.clone()).collect_vec();
        let index = choose(self, &channels, options)?;
        let Channel { name, direction, step, unit, mut values, mut notes } = channels.swap_remove(index);
        if direction == Direction::Vertical {
            notes.push(RecordNote::Vertical { channel: name });
        } else if names.len() > 1 && options.channel.is_none() {
            notes.push(RecordNote::FirstHorizontal { channel: name, channels: names.len() });
        }
        if values.len() < 2 {
            return Err(self.error("a record needs at least two samples"));
        }
        let (step, unit) = match (resolve_step(self, step, options), resolve_unit(self, unit, options)) {
            (Err(step), Err(unit)) => return Err(combine(step, unit)),
            (step, unit) => (step?, unit?),
        };
        let factor = unit.as_ref().map_or(1.0, |(_, unit)| unit.factor);
        values.iter_mut().for_each(|value| *value *= factor);
        let record = Record { step, acceleration: values };
        let peak = record.peak();
        if !peak.is_finite() || peak > IMPOSSIBLE_PEAK && !options.scaled {
            let cause = format!("the peak would be {:.3e} g, far beyond any earthquake", peak / GRAVITY);
            return Err(self.error(cause).help("check the unit, and that every number is an acceleration"));
        }
        Ok(RecordFile { record, format, unit: unit.map(|(name, _)| name), channels: names, channel: index, notes })
    }

    /// The name of the file's format, and all its channels.
    fn channels(&self, options: &RecordOptions) -> Result<(&'static str, Vec<Channel>), InputError> {
        if self.is_zip() {
            return Ok(("xlsx", columns::read(Table::read(self, None, usize::MAX)?, options)?));
        }
        let text = self.text()?;
        let format = format_of(&text)
            .map_err(|name| self.error(format!("the file is in {name}, which is not read")).help(formats_read()))?;
        unread::check_corrected(self, &text)?;
        if let Some(format) = format {
            return Ok((format.name, (format.read)(self, &text)?));
        }
        let table = Table::from_text(self, &text, usize::MAX)?;
        let has_headings = table.labels.iter().any(|label| label.role.is_some());
        match columns::read(table, options) {
            Ok(channels) => Ok(("text", channels)),
            Err(error) if has_headings => Err(error),
            Err(error) => Err(unread::blame_format(error, &text, formats_read())),
        }
    }
}

/// The index of the channel to read.
fn choose(source: &Source, channels: &[Channel], options: &RecordOptions) -> Result<usize, InputError> {
    let list = || (1..).zip(channels).map(|(number, channel)| format!("{number} {}", quoted(&channel.name))).join(", ");
    match (channels, &options.channel) {
        ([], _) => Err(source.error("the file holds no accelerations")),
        (_, Some(choice)) => (0..channels.len())
            .find(|&index| choice.picks(index, &[&channels[index].name]))
            .ok_or_else(|| source.error(format!("there is no channel {choice}; the channels are {}", list()))),
        ([only], None) if options.horizontal && only.direction == Direction::Vertical => Err(source
            .error(format!("the component {} is vertical, and a study shakes horizontally", quoted(&only.name)))
            .help("use a horizontal component; to apply this one all the same, give `channel = 1`")),
        ([_], None) => Ok(0),
        (_, None) => channels.iter().position(|channel| channel.direction == Direction::Horizontal).ok_or_else(|| {
            let cause = format!("the file does not say which channel is horizontal; the channels are {}", list());
            source.error(cause).help_setting("to pick one, give", "channel", 1)
        }),
    }
}

fn resolve_step(source: &Source, stated: Option<f64>, options: &RecordOptions) -> Result<f64, InputError> {
    let step = match (stated, options.step) {
        (Some(stated), Some(Time(given))) if (stated - given).abs() > 1e-3 * stated.abs() => {
            let cause = format!("the file's time step is {stated} s, but {given} s was given");
            return Err(source.error(cause).help_setting("leave out", "step", ""));
        }
        (Some(step), _) | (None, Some(Time(step))) => step,
        (None, None) => {
            return Err(source.error("the file does not give its time step").help_setting("give", "step", "0.01 s"));
        }
    };
    if !(1e-7..=10.0).contains(&step) {
        return Err(source.error(format!("the time step is {step:?} s, and must be between 0.1 µs and 10 s")));
    }
    Ok(step)
}

fn resolve_unit(
    source: &Source,
    stated: Option<(String, Unit)>,
    options: &RecordOptions,
) -> Result<Option<(String, Unit)>, InputError> {
    let Some(name) = &options.unit else {
        if stated.is_none() && !options.scaled {
            let error = source.error("the file does not give the unit of its accelerations");
            let advice = "scale a single file to a peak, or give a unit such as g, gal or m/s^2:";
            return Err(error.help_setting(advice, "unit", "g"));
        }
        return Ok(stated);
    };
    let given = name.of(Dimension::ACCELERATION).map_err(|error| source.error(error))?;
    match stated {
        Some((stated, unit)) if (unit.factor / given.factor - 1.0).abs() > 1e-9 => {
            let cause = format!("the file's unit is `{stated}`, but `{name}` was given");
            Err(source.error(cause).help_setting("leave out", "unit", ""))
        }
        _ => Ok(Some((name.to_string(), given))),
    }
}

/// Two mistakes as one, so that the user mends them in one go.
fn combine(first: InputError, second: InputError) -> InputError {
    let (cause, help) = (format!("{}, and {}", first.cause, second.cause), [first.help, second.help].concat());
    InputError { cause, help, ..first }
}
