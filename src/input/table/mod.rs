//! Columns of numbers under their headings, from delimited text or a workbook.

mod delimited;
mod grid;
mod header;
mod label;
mod layout;
mod number;
mod values;
pub(super) mod vocabulary;
mod workbook;

use std::fmt::Display;
use std::path::PathBuf;

use itertools::Itertools;

use super::source::quoted;
use super::{Choice, Source, counted};
use crate::InputError;
use crate::units::{Dimension, Unit};
use grid::{Cell, Grid};
pub(super) use label::{Label, Rank, Stated, unit};
use layout::Layout;
pub(super) use number::fortran_number;
pub(super) use vocabulary::Role;

/// This many rows of numbers are a table, and fewer may be a block of results.
const MIN_ROWS: usize = 10;

/// Rows of a file that are no part of its table.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("left out {} of {kind}, from {place}: {}", counted(*count, "row"), quoted(first))]
pub struct RowsLeftOut {
    count: usize,
    kind: &'static str,
    place: String,
    first: String,
}

pub(super) struct Table {
    file: PathBuf,
    pub sheet: Option<String>,
    grid: Grid,
    layout: Layout,
    header_row: usize,
    /// One for each column of the file, with the empty columns.
    pub labels: Vec<Label>,
}

impl Table {
    /// Reads the first `max_rows` rows of the text, or of the sheet that is chosen or alone holds data.
    pub fn read(source: &Source, sheet: Option<&Choice>, max_rows: usize) -> Result<Self, InputError> {
        if source.is_zip() {
            Self::from_workbook(source, sheet, max_rows)
        } else {
            Self::from_text(source, &source.text()?, max_rows)
        }
    }

    pub fn from_text(source: &Source, text: &str, max_rows: usize) -> Result<Self, InputError> {
        Self::new(source, None, delimited::split(source, text, max_rows)?).ok_or_else(|| no_numbers(source))
    }

    fn from_workbook(source: &Source, choice: Option<&Choice>, max_rows: usize) -> Result<Self, InputError> {
        let mut sheets = workbook::sheets(source, max_rows)?;
        if let Some(choice) = choice {
            let index = sheets.iter().enumerate().position(|(index, (name, _))| choice.picks(index, &[name]));
            let names = sheets.iter().map(|(name, _)| quoted(name)).join(", ");
            let index =
                index.ok_or_else(|| source.error(format!("there is no sheet {choice}; the sheets are {names}")))?;
            sheets = vec![sheets.swap_remove(index)];
        }
        let tables = sheets.into_iter().filter_map(|(name, grid)| Self::new(source, Some(name), grid));
        let known_columns = |table: &Self| Role::ALL.iter().filter(|&&role| table.has(role)).count();
        let mut best = tables.max_set_by_key(|table| (table.len() >= MIN_ROWS, known_columns(table).min(2)));
        if best.len() > 1 {
            let names: Vec<&str> = best.iter().filter_map(|table| table.sheet.as_deref()).collect();
            let error =
                source.error(format!("several sheets hold data: {}", names.iter().map(|name| quoted(name)).join(", ")));
            return Err(error.help_setting("give", "columns.sheet", names[0]));
        }
        best.pop().ok_or_else(|| no_numbers(source))
    }

    fn new(source: &Source, sheet: Option<String>, grid: Grid) -> Option<Self> {
        let layout = Layout::find(&grid)?;
        let (labels, header_row) = header::labels(&grid, &layout);
        let mut table = Self { file: source.path.clone(), sheet, grid, layout, header_row, labels };
        table.take_units_from_cells();
        Some(table)
    }

    /// The number of rows of data.
    pub fn len(&self) -> usize {
        self.layout.body.len()
    }

    /// Takes the first row out of the data, unless it is the only one.
    pub fn drop_first_row(&mut self) {
        self.layout.body.drain(..usize::from(self.len() > 1));
    }

    /// The columns that hold numbers in many rows.
    pub fn dense(&self) -> &[usize] {
        &self.layout.dense
    }

    /// The columns of numbers whose heading gives them `role`.
    pub fn columns(&self, role: Role) -> impl Iterator<Item = usize> {
        let is_filled = |column: &usize| {
            self.dense().contains(column)
                || (0..self.len()).filter(|&row| self.is_filled(row, *column)).nth(1).is_some()
        };
        (0..self.labels.len()).filter(move |&column| self.labels[column].role == Some(role)).filter(is_filled)
    }

    pub fn has(&self, role: Role) -> bool {
        self.columns(role).next().is_some()
    }

    /// The column that the user picked, by number or by heading.
    pub fn chosen(&self, choice: &Choice) -> Result<usize, InputError> {
        let picks = |(index, label): &(usize, &Label)| choice.picks(*index, &[&label.text, &label.name]);
        match self.labels.iter().enumerate().filter(picks).at_most_one() {
            Ok(Some((column, _))) => Ok(column),
            Ok(None) => Err(self.header_error(format!("there is no column {choice}; {}", self.listing()))),
            Err(_) => Err(self
                .header_error(format!("several columns are called {choice}, so give its number; {}", self.listing()))),
        }
    }

    /// Such as ``column 3 (`Load (N)`)``.
    pub fn describe(&self, column: usize) -> String {
        match self.labels[column].text.as_str() {
            "" => format!("column {}", column + 1),
            text => format!("column {} ({})", column + 1, quoted(text)),
        }
    }

    /// The columns of numbers, for a message.
    pub fn listing(&self) -> String {
        if self.labels.iter().all(|label| label.text.is_empty()) {
            return "the columns have no headings".into();
        }
        let mut columns =
            self.dense().iter().take(30).map(|&column| format!("{} {}", column + 1, quoted(&self.labels[column].text)));
        format!("the columns are {}", columns.join(", "))
    }

    #[inline(always)]
    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        self.grid.cell(self.layout.body[row], column)
    }

    pub fn is_filled(&self, row: usize, column: usize) -> bool {
        self.cell(row, column) != Cell::Empty
    }

    /// The error for an empty line among rows that are otherwise evenly spaced.
    pub fn empty_line(&self) -> Option<InputError> {
        let lines = || self.layout.body.iter().map(|&row| self.grid.line(row)).tuple_windows();
        let spacing = lines().map(|(above, below)| below - above).min()?;
        let (above, _) = lines().find(|(above, below)| below - above > spacing)?;
        Some(
            InputError::new(&self.file, "the line is empty, or holds no number")
                .at(format!("line {}", above + spacing)),
        )
    }

    /// Each row above the data, as one line of text.
    pub fn titles(&self) -> impl Iterator<Item = String> {
        (0..self.layout.body[0].min(1000)).map(|row| self.grid.sentence(row))
    }

    /// The quantities of one dimension that the title block states, each with its name: `Diameter, 1.0, mm`.
    pub fn facts(&self, dimension: Dimension) -> Vec<(vocabulary::Name, f64)> {
        let mark = self.decimal_mark(self.dense()[0]);
        let fact = |line: &str, at: usize| {
            let (name, (number, after)) =
                (Label::new(line[..at].trim_end_matches([' ', ':', '=']), ""), number::figure(&line[at..], mark)?);
            let unit: Unit = unit(after).map(|(_, unit)| unit).or(name.known_unit().filter(|_| after.is_empty()))?;
            (unit.dimension == dimension).then(|| (vocabulary::Name::new(&name.text), unit.to_si(number)))
        };
        let lines = self.titles().take(self.header_row).filter(|line| line.len() < 300);
        lines.filter_map(|line| line.match_indices([' ', ':', '=']).find_map(|(at, _)| fact(&line, at + 1))).collect()
    }

    /// Says which rows were left out, and refuses a file with a second table.
    pub fn notes(&self) -> Result<Vec<RowsLeftOut>, InputError> {
        let Layout { skipped, outside, body, .. } = &self.layout;
        if outside.len() >= MIN_ROWS.min(body.len()) {
            let cause = format!("another table starts here, besides the one at {}", self.place(0));
            return Err(self.error_in_grid(outside[0], cause).help("keep one table in a file"));
        }
        let note = |(rows, kind): (&Vec<usize>, _)| {
            let (place, first) = (self.place_in_grid(*rows.first()?), self.grid.sentence(rows[0]));
            Some(RowsLeftOut { count: rows.len(), kind, place, first })
        };
        Ok([(skipped, "text or totals"), (outside, "numbers outside the table")].into_iter().filter_map(note).collect())
    }

    /// The line or the sheet's row of a row of data.
    pub fn place(&self, row: usize) -> String {
        self.place_in_grid(self.layout.body[row])
    }

    fn place_in_grid(&self, row: usize) -> String {
        match &self.sheet {
            Some(_) => format!("row {}", self.grid.line(row)),
            None => format!("line {}", self.grid.line(row)),
        }
    }

    pub fn error_in(&self, row: usize, cause: impl Display) -> InputError {
        self.error_in_grid(self.layout.body[row], cause)
    }

    pub fn header_error(&self, cause: impl Display) -> InputError {
        self.error_in_grid(self.header_row, cause)
    }

    fn error_in_grid(&self, row: usize, cause: impl Display) -> InputError {
        let sheet = self.sheet.as_deref().map(|name| format!("sheet {}, ", quoted(name))).unwrap_or_default();
        InputError::new(&self.file, cause).at(sheet + &self.place_in_grid(row))
    }
}

fn no_numbers(source: &Source) -> InputError {
    source.error("there are no rows of numbers")
}
