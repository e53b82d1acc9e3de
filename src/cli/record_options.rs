//! The flags that describe a ground motion's file.

use crate::input::{Choice, RecordOptions};
use crate::units::{Time, UnitName};

#[derive(clap::Args)]
pub struct RecordArguments {
    /// The unit of the accelerations, such as g, gal or m/s^2, where the file has none
    #[arg(long, help_heading = HEADING)]
    pub unit: Option<UnitName>,
    /// The time between samples, such as "0.01 s", where the file has none
    #[arg(long, help_heading = HEADING)]
    pub step: Option<Time>,
    /// The channel, by number or name [default: the first that the file names as horizontal]
    #[arg(long, help_heading = HEADING)]
    pub channel: Option<Choice>,
}

const HEADING: &str = "Record";

impl From<RecordArguments> for RecordOptions {
    fn from(RecordArguments { unit, step, channel }: RecordArguments) -> Self {
        Self { unit, step, channel, ..Self::default() }
    }
}
