//! Tensile tests and driving histories, as testing machines and spreadsheets save them.

mod clean;
mod columns;
mod options;
mod plausible;
mod specimen;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::table::Table;
use super::{Source, counted};
use crate::calibrate::TensileTest;
use crate::law::Specimen;
use crate::{InputError, Result};
pub use columns::ColumnRead;
use columns::ColumnReader;
pub use options::{Columns, Purpose, TestOptions};

/// The rows of a file in SI. Every column is finite and has the same length.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// Where it came from.
    pub file: PathBuf,
    /// The wire, as far as the file or the user describes it.
    pub specimen: Specimen,
    /// Never falling, s: a clock that restarts is carried on.
    pub time: Option<Vec<f64>>,
    /// A fraction.
    pub strain: Option<Vec<f64>>,
    /// Pa.
    pub stress: Option<Vec<f64>>,
    /// K.
    pub temperature: Option<Vec<f64>>,
    /// How many rows of data the file has, with any that were left out.
    pub rows: usize,
    /// The columns that were used.
    pub columns: Vec<ColumnRead>,
    /// What was left out or assumed in reading, for the user.
    pub notes: Vec<String>,
}

/// Reads a tensile test from CSV, TSV or xlsx.
///
/// ```
/// use sma_cosim::input::{TestOptions, read_test};
///
/// let test = read_test("examples/lab-frame/tests/loop_6pct_10mmmin.csv".as_ref(), &TestOptions::default())?;
/// assert_eq!(test.strain.iter().copied().fold(0.0, f64::max), 0.06);
/// # Ok::<(), sma_cosim::Error>(())
/// ```
pub fn read_test(path: &Path, options: &TestOptions) -> Result<TensileTest> {
    Ok(Source::read(path)?.history(options, Purpose::Test)?.into())
}

/// Reads a history to drive a law with: one row for each row of the file, with strain or stress or both.
pub fn read_history(path: &Path, options: &TestOptions) -> Result<History> {
    Ok(Source::read(path)?.history(options, Purpose::Drive)?)
}

impl From<History> for TensileTest {
    /// A history without both strain and stress gives a test of no rows.
    fn from(history: History) -> Self {
        let History { file, specimen, time, strain, stress, temperature, notes, .. } = history;
        let Some((strain, stress)) = strain.zip(stress) else {
            return Self { file, specimen, notes, ..Self::default() };
        };
        Self { file, specimen, time, strain, stress, temperature, notes }
    }
}

impl Source {
    /// The content as a test or a history: see [`read_test`] and [`read_history`].
    pub fn history(&self, options: &TestOptions, purpose: Purpose) -> Result<History, InputError> {
        self.history_with(options, purpose, &Specimen::default())
    }

    /// The same, with the size to take where neither `options` nor the file gives one.
    pub(crate) fn history_with(
        &self,
        options: &TestOptions,
        purpose: Purpose,
        default_size: &Specimen,
    ) -> Result<History, InputError> {
        let given = [
            ("diameter", options.diameter.map(|d| d.0)),
            ("length", options.length.map(|l| l.0)),
            ("absolute temperature", options.temperature.map(|t| t.0)),
        ];
        if let Some((name, _)) =
            given.iter().find(|(_, value)| value.is_some_and(|value| value <= 0.0 || !value.is_finite()))
        {
            return Err(self.error(format!("the specimen's {name} must be above zero")));
        }
        let table = Table::read(self, options.columns.sheet.as_ref(), usize::MAX)?;
        let mut reader = ColumnReader::new(&table, options, purpose, default_size)?;
        let time = reader.time()?;
        let (strain, stress) = reader.strain_and_stress()?;
        let is_test = purpose != Purpose::Drive && strain.is_some() && stress.is_some();
        let temperature = reader.temperature()?;
        let ColumnReader { facts, read: columns, notes, .. } = reader;
        let history = History {
            file: self.path.clone(),
            specimen: facts.specimen,
            time,
            strain,
            stress,
            temperature,
            rows: table.len(),
            columns,
            notes,
        };
        let mut cleaner = Cleaner { table: &table, kept: (0..table.len()).collect(), history };
        if is_test {
            cleaner.for_fitting()?
        } else {
            cleaner.for_driving()?
        }
        Ok(cleaner.history)
    }
}

/// A history on its way from a table, where an empty cell is still NaN.
struct Cleaner<'a> {
    table: &'a Table,
    /// The table's row for each row of the history.
    kept: Vec<usize>,
    history: History,
}

impl Cleaner<'_> {
    fn for_fitting(&mut self) -> Result<(), InputError> {
        self.hold_temperature();
        let History { time, strain, stress, .. } = &self.history;
        let is_incomplete =
            |row: &usize| [time, strain, stress].into_iter().flatten().any(|column| column[*row].is_nan());
        self.leave_out(&(0..self.kept.len()).filter(is_incomplete).collect_vec(), "with an empty cell");
        if self.kept.len() < 2 {
            return Err(self.table.error_in(0, "a test needs at least two rows with both strain and stress"));
        }
        self.check_finite()?;
        self.leave_out(
            &clean::spikes(self.history.strain.as_deref().unwrap_or_default()),
            "with a spike in the strain",
        );
        self.leave_out(
            &clean::spikes(self.history.stress.as_deref().unwrap_or_default()),
            "with a spike in the stress",
        );
        let jump = clean::jump(self.history.strain.as_deref().unwrap_or_default());
        self.note(jump.as_slice(), |_| "the strain jumps, as if its gauge had slipped or been removed".into());
        if let Some(step) = self.mend_clock() {
            let moved = clean::spread_repeats(self.history.time.as_deref_mut().unwrap_or_default(), step);
            self.note(&moved, |rows| format!("spread out {rows} whose time repeats the one before"));
        }
        let stalled = self.history.time.iter().find_map(|time| time.windows(2).position(|pair| pair[1] <= pair[0]));
        match stalled {
            Some(row) => Err(self.table.error_in(self.kept[row + 1], "the time does not rise")),
            None => self.check_finite(),
        }
    }

    fn for_driving(&mut self) -> Result<(), InputError> {
        self.hold_temperature();
        let History { strain, stress, .. } = &mut self.history;
        stress.take_if(|stress| strain.is_some() && stress.iter().any(|stress| stress.is_nan()));
        self.check_finite()?;
        let spikes = clean::spikes(self.history.strain.as_deref().unwrap_or_default());
        self.note(&spikes, |rows| format!("kept {rows} where the strain seems to have a spike"));
        self.mend_clock();
        self.check_finite()
    }

    fn columns(&mut self) -> impl Iterator<Item = (&'static str, &mut Vec<f64>)> {
        let History { time, strain, stress, temperature, .. } = &mut self.history;
        let named = [("time", time), ("strain", strain), ("stress", stress), ("temperature", temperature)];
        named.into_iter().filter_map(|(name, column)| Some((name, column.as_mut()?)))
    }

    fn check_finite(&mut self) -> Result<(), InputError> {
        // Far above any measurement, and low enough that sums of squares cannot overflow.
        let is_sound = |value: &f64| value.abs() < 1e30;
        let fault = self.columns().find_map(|(name, column)| {
            column.iter().position(|value| !is_sound(value)).map(|row| (name, row, column[row]))
        });
        let Some((name, row, value)) = fault else { return Ok(()) };
        Err(self.table.error_in(
            self.kept[row],
            format!("the {name} is {}", if value.is_nan() { "missing" } else { "too large" }),
        ))
    }

    /// A temperature is often logged less often than the load, so each reading holds until the next.
    fn hold_temperature(&mut self) {
        let Some(temperature) = &mut self.history.temperature else { return };
        let mut last = temperature.iter().copied().find(|kelvin| !kelvin.is_nan()).unwrap_or(f64::NAN);
        for kelvin in temperature {
            last = if kelvin.is_nan() { last } else { *kelvin };
            *kelvin = last;
        }
    }

    /// Joins the runs of a clock that restarts, and returns its usual step. A clock that never moves is dropped.
    fn mend_clock(&mut self) -> Option<f64> {
        let time = self.history.time.as_mut().filter(|time| time.len() > 1)?;
        let Some(step) = clean::usual_step(time) else {
            self.history.time = None;
            self.history.notes.push("left out the time, which never rises".into());
            return None;
        };
        let restarts = clean::join_restarts(time, step);
        self.note(&restarts, |rows| format!("carried the time on over {rows} where the clock restarts"));
        Some(step)
    }

    /// Drops `rows`, which are in rising order.
    fn leave_out(&mut self, rows: &[usize], why: &str) {
        fn drop_from<T>(column: &mut Vec<T>, rows: &[usize]) {
            let (mut index, mut rows) = (0.., rows.iter().copied().peekable());
            column.retain(|_| index.next().and_then(|index| rows.next_if_eq(&index)).is_none());
        }
        if !rows.is_empty() {
            self.note(rows, |rows| format!("left out {rows} {why}"));
            self.columns().for_each(|(_, column)| drop_from(column, rows));
            drop_from(&mut self.kept, rows);
        }
    }

    /// Tells the user of `rows`, if there are any. `says` is given their count in words.
    fn note(&mut self, rows: &[usize], says: impl Fn(String) -> String) {
        if !rows.is_empty() {
            let places = rows.iter().take(3).map(|&row| self.table.place(self.kept[row])).join(", ");
            let more = if rows.len() > 3 { ", …" } else { "" };
            self.history.notes.push(format!("{} ({places}{more})", says(counted(rows.len(), "row"))));
        }
    }
}
