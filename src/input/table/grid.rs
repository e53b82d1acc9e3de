//! The cells of a text file or a sheet, before anything is known of their layout.

use std::path::Path;

use super::number::{self, Mark};
use crate::InputError;
use crate::input::limits;

/// Longer text is no number, unit or heading, so the rest of it is not kept.
const MAX_TEXT_BYTES: usize = 300;

/// What a cell holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Empty,
    /// A plain number, with what its spelling shows of the decimal mark.
    Number(f64, Mark),
    /// Text in the place of a number, valid or not: `0,5`, `12 MPa`, `#DIV/0!`.
    Figure(&'a str),
    Words(&'a str),
}

#[derive(Debug, Clone, Copy)]
enum Stored {
    Empty,
    Number(f64, Mark),
    Figure(u32, u32),
    Words(u32, u32),
}

#[derive(Debug, Clone, Copy)]
struct Row {
    line: u32,
    /// The end of its cells.
    end: u32,
    /// Its length if it holds only plain numbers, and otherwise zero.
    plain_numbers: u32,
}

/// Rows of cells, without the empty rows.
#[derive(Debug, Default)]
pub struct Grid {
    cells: Vec<Stored>,
    rows: Vec<Row>,
    /// The text of all cells, end to end.
    text: String,
    row_start: usize,
    /// Whether the open row has anything but plain numbers.
    is_irregular: bool,
    width: usize,
    /// A heading may then be spread over several cells.
    pub is_split_at_spaces: bool,
    /// The numbers may then be lined up with more tabs than the headings.
    pub is_split_at_tabs: bool,
}

impl Grid {
    /// Adds a number to the open row.
    #[inline]
    pub fn push_number(&mut self, number: f64, mark: Mark) {
        self.cells.push(Stored::Number(number, mark));
    }

    /// Adds a cell to the open row.
    #[inline]
    pub fn push(&mut self, text: &str) {
        let cell = number::plain(text).map(|(number, mark)| Stored::Number(number, mark));
        let cell = cell.unwrap_or_else(|| self.store(text));
        self.cells.push(cell);
    }

    fn store(&mut self, text: &str) -> Stored {
        self.is_irregular = true;
        let text = text.trim().trim_matches('"').trim();
        if text.is_empty() {
            return Stored::Empty;
        }
        if let Some((number, mark)) = number::plain(text) {
            return Stored::Number(number, mark);
        }
        let start = self.text.len() as u32;
        self.text.push_str(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
        let end = self.text.len() as u32;
        if number::is_figure(text) { Stored::Figure(start, end) } else { Stored::Words(start, end) }
    }

    /// How many cells the open row has.
    pub fn open_cells(&self) -> usize {
        self.cells.len() - self.row_start
    }

    /// Closes the open row, which is at `line` of `file`.
    #[inline]
    pub fn end_row(&mut self, line: usize, file: &Path) -> Result<(), InputError> {
        while self.open_cells() > 0 && matches!(self.cells.last(), Some(Stored::Empty)) {
            self.cells.pop();
        }
        if self.open_cells() > 0 {
            self.width = self.width.max(self.open_cells());
            let plain_numbers = if self.is_irregular { 0 } else { self.open_cells() as u32 };
            self.row_start = self.cells.len();
            self.rows.push(Row { line: line as u32, end: self.row_start as u32, plain_numbers });
        }
        self.is_irregular = false;
        limits::COLUMNS.check(self.width, file)?;
        limits::ROWS.check(self.rows.len(), file)?;
        limits::CELLS.check(self.cells.len(), file)?;
        limits::WORKBOOK_BYTES.check(self.text.len(), file)
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The number that an editor or a spreadsheet shows beside `row`.
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line as usize
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = Cell<'_>> + Clone {
        self.stored(row).iter().map(|&cell| self.view(cell))
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        self.stored(row).get(column).map_or(Cell::Empty, |&cell| self.view(cell))
    }

    /// Whether `row` holds only plain numbers, and reaches to `column`.
    #[inline]
    pub fn is_plain_to(&self, row: usize, column: usize) -> bool {
        self.rows[row].plain_numbers as usize > column
    }

    /// The cells of `row` that hold anything, as one line.
    pub fn sentence(&self, row: usize) -> String {
        let cells: Vec<_> = self.row(row).filter(|cell| *cell != Cell::Empty).map(Cell::text).collect();
        cells.join(" ")
    }

    #[inline]
    fn stored(&self, row: usize) -> &[Stored] {
        let start = row.checked_sub(1).map_or(0, |above| self.rows[above].end);
        &self.cells[start as usize..self.rows[row].end as usize]
    }

    #[inline]
    fn view(&self, cell: Stored) -> Cell<'_> {
        match cell {
            Stored::Empty => Cell::Empty,
            Stored::Number(number, mark) => Cell::Number(number, mark),
            Stored::Figure(start, end) => Cell::Figure(&self.text[start as usize..end as usize]),
            Stored::Words(start, end) => Cell::Words(&self.text[start as usize..end as usize]),
        }
    }
}

impl Cell<'_> {
    pub fn text(self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(number, mark) if number.abs() < 1e15 && number.abs() > 1e-15 => {
                // A fourth decimal keeps the point from passing for a thousands separator.
                let text = number.to_string();
                if mark != Mark::Either && number::mark_of_plain(text.as_bytes()) == Mark::Either {
                    text + "0"
                } else {
                    text
                }
            }
            Self::Number(number, _) => format!("{number:?}"),
            Self::Figure(text) | Self::Words(text) => text.into(),
        }
    }
}
