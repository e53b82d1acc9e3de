//! What each format's reader gives: the components of motion in a file, and notes on how they were read.

use super::direction::Direction;
use crate::InputError;
use crate::input::Source;
use crate::input::source::quoted;
use crate::input::table::RowsLeftOut;
use crate::units::Unit;

/// A format of an archive.
pub struct Format {
    pub name: &'static str,
    /// Judges by the file's first lines, in lower case.
    pub recognises: fn(&[&str]) -> bool,
    pub read: fn(&Source, &str) -> Result<Vec<Channel>, InputError>,
}

/// One component of motion, as its file gives it.
#[derive(Debug, Default)]
pub struct Channel {
    pub name: String,
    pub direction: Direction,
    pub step: Option<f64>,
    pub unit: Option<(String, Unit)>,
    pub values: Vec<f64>,
    pub notes: Vec<RecordNote>,
}

impl Channel {
    pub fn new(name: &str, step: Option<f64>, unit: Option<(String, Unit)>, values: Vec<f64>) -> Self {
        Self { name: name.into(), direction: Direction::of(name), step, unit, values, notes: Vec::new() }
    }
}

/// Something that was left out or assumed in reading a record.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum RecordNote {
    #[error("channel {} is vertical", quoted(channel))]
    Vertical { channel: String },
    #[error("read {}, the first horizontal channel of {channels}", quoted(channel))]
    FirstHorizontal { channel: String, channels: usize },
    #[error("the archive flags a problem with this record: see the comments in the file")]
    Flagged,
    #[error("left out {zeros} zeros past the {samples} samples that the header gives")]
    Padding { zeros: usize, samples: usize },
    #[error("took {place} as {meaning}, not as a sample")]
    NotASample { place: String, meaning: &'static str },
    #[error("took the times as rounded from an even step of {step:.6}")]
    RoundedTimes { step: f64 },
    #[error("the time starts at {start}, which is taken as zero")]
    ShiftedTime { start: f64 },
    #[error(transparent)]
    Rows(RowsLeftOut),
}
