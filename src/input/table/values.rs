//! A column's cells as numbers.

use super::grid::Cell;
use super::number::{self, Mark};
use super::{Label, Role, Table, unit};
use crate::InputError;
use crate::input::source::quoted;

impl Table {
    /// Cells such as `3.5 %` state their column's unit.
    pub(super) fn take_units_from_cells(&mut self) {
        for &column in &self.layout.dense {
            if let Cell::Figure(text) = self.cell(0, column)
                && let Some((_, spelling)) = number::figure(text, Mark::Point)
                && self.labels[column].known_unit().is_none()
                && unit(spelling).is_some()
            {
                self.labels[column] = Label::new(&self.labels[column].text, spelling);
            }
        }
    }

    /// The plain number in a cell.
    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        match self.cell(row, column) {
            Cell::Number(number, _) => Some(number),
            _ => None,
        }
    }

    /// The numbers of a column as written, with NaN for an empty cell.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, InputError> {
        let mark = self.decimal_mark(column);
        let mut numbers = Vec::with_capacity(self.len());
        for row in 0..self.len() {
            numbers.push(match self.cell(row, column) {
                Cell::Empty => f64::NAN,
                Cell::Number(number, Mark::Either) if mark == Mark::Comma => (number * 1e3).round(),
                Cell::Number(number, _) => number,
                Cell::Figure(text) | Cell::Words(text) => self.figure(row, column, text, mark)?,
            });
        }
        Ok(numbers)
    }

    /// The numbers of a column that may have no empty cell.
    pub fn all_numbers(&self, column: usize) -> Result<Vec<f64>, InputError> {
        let numbers = self.numbers(column)?;
        match numbers.iter().position(|number| number.is_nan()) {
            Some(row) => Err(self.error_in(row, format!("{} is empty", self.describe(column)))),
            None => Ok(numbers),
        }
    }

    fn figure(&self, row: usize, column: usize, text: &str, mark: Mark) -> Result<f64, InputError> {
        let stated = self.labels[column].known_unit();
        let fault = |fault: &str| self.error_in(row, format!("{} in {} {fault}", quoted(text), self.describe(column)));
        match number::figure(text, mark) {
            Some((number, "")) => Ok(number),
            Some((number, spelling)) if let Some((_, unit)) = unit(spelling) => {
                if Some(unit) == stated {
                    Ok(number)
                } else {
                    Err(fault("has another unit than its column"))
                }
            }
            None if number::figure(text, Mark::Point).is_some() => {
                Err(fault("may have a decimal comma or a thousands separator")
                    .help("save the numbers with a decimal point"))
            }
            _ => {
                let is_clock =
                    self.labels[column].role == Some(Role::Time) && stated.is_none_or(|unit| unit.factor == 1.0);
                number::clock(text).filter(|_| is_clock).ok_or_else(|| fault("is not a number"))
            }
        }
    }

    /// The decimal mark that the column's own numbers show, or else the other columns'.
    pub(super) fn decimal_mark(&self, column: usize) -> Mark {
        let shown = |column: usize| {
            let mut marks = (0..self.len()).take(10_000).map(|row| match self.cell(row, column) {
                Cell::Number(_, mark) => mark,
                Cell::Figure(text) => number::mark(text),
                _ => Mark::Unknown,
            });
            marks.find(|mark| matches!(mark, Mark::Point | Mark::Comma))
        };
        shown(column).or_else(|| self.dense().iter().take(16).find_map(|&other| shown(other))).unwrap_or(Mark::Unknown)
    }
}
