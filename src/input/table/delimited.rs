//! Text to cells, split at commas, semicolons, tabs, bars or spaces.

use super::grid::Grid;
use super::number;
use crate::InputError;
use crate::input::source::numbered_lines;
use crate::input::{Source, limits};

/// Splits the first `max_rows` rows of `text`.
pub fn split(source: &Source, text: &str, max_rows: usize) -> Result<Grid, InputError> {
    let (mut rows, delimiter) = (Rows { source, grid: Grid::default(), max: max_rows }, delimiter(text));
    match delimiter {
        None => rows.split_at_spaces(text)?,
        Some(delimiter) if text.contains('"') => rows.split_quoted(text, delimiter)?,
        Some(delimiter) => rows.split_unquoted(text, delimiter)?,
    }
    rows.grid.is_split_at_spaces = delimiter.is_none();
    rows.grid.is_split_at_tabs = delimiter == Some(b'\t');
    Ok(rows.grid)
}

struct Rows<'a> {
    source: &'a Source,
    grid: Grid,
    max: usize,
}

impl Rows<'_> {
    fn split_at_spaces(&mut self, text: &str) -> Result<(), InputError> {
        for (number, line) in numbered_lines(text).take(self.max) {
            // A title may have any number of words, while too long a row of numbers is refused when it ends.
            let max_cells =
                limits::COLUMNS.max + usize::from(line.len() > limits::COLUMNS.max && starts_with_number(line));
            line.split_ascii_whitespace().take(max_cells).for_each(|cell| self.grid.push(cell));
            self.grid.end_row(number, &self.source.path)?;
        }
        Ok(())
    }

    fn split_quoted(&mut self, text: &str, delimiter: u8) -> Result<(), InputError> {
        // Quotes can join any number of lines into a row, whose cells are held before they are counted.
        if text.len() > limits::CELLS.max {
            limits::CELLS.check(text.bytes().filter(|&byte| byte == delimiter).count(), &self.source.path)?;
        }
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        while self.grid.height() < self.max
            && reader.read_record(&mut record).map_err(|error| self.source.error(error))?
        {
            record.iter().take(limits::LINE_BYTES.max).for_each(|cell| self.grid.push(cell));
            let position = reader.position();
            let is_on_next_line = text.as_bytes()[..position.byte() as usize].ends_with(b"\n");
            self.grid.end_row(position.line() as usize - usize::from(is_on_next_line), &self.source.path)?;
        }
        Ok(())
    }

    /// Without quotes, reading a number also finds the end of its cell. That takes a third of the time.
    fn split_unquoted(&mut self, text: &str, delimiter: u8) -> Result<(), InputError> {
        let (bytes, mut start, mut line) = (text.as_bytes(), 0, 1);
        let ends_cell = |byte: &u8| *byte == delimiter || *byte == b'\n' || *byte == b'\r';
        while start <= bytes.len() && self.grid.height() < self.max {
            let rest = &bytes[start..];
            let length = match number::leading(rest) {
                Some((number, length)) if rest.get(length).is_none_or(ends_cell) => {
                    self.grid.push_number(number, number::mark_of_plain(&rest[..length]));
                    length
                }
                _ => {
                    let length = rest.iter().position(ends_cell).unwrap_or(rest.len());
                    self.grid.push(&text[start..start + length]);
                    length
                }
            };
            start += length + if rest.get(length) == Some(&b'\r') { 2 } else { 1 };
            if rest.get(length) != Some(&delimiter) {
                self.grid.end_row(line, &self.source.path)?;
                line += 1;
            }
        }
        Ok(())
    }
}

fn starts_with_number(line: &str) -> bool {
    number::is_figure(line.trim_start_matches(|c: char| c.is_whitespace() || c == '"'))
}

/// The delimiter of the rows of numbers, or none where spaces separate them.
fn delimiter(text: &str) -> Option<u8> {
    // The middle of a file is clear of its titles and its footer.
    let from_middle = text[text.floor_char_boundary(text.len() / 2)..].lines().skip(1);
    let has_digit = |line: &&str| line.bytes().any(|byte| byte.is_ascii_digit());
    let mut sample: Vec<&str> = from_middle.filter(has_digit).take(32).map(str::trim).collect();
    if sample.len() < 8 {
        sample = text.lines().rev().filter(has_digit).take(8).map(str::trim).collect();
    }
    let in_most = |mark: char| 2 * sample.iter().filter(|line| line.contains(mark)).count() > sample.len();
    let padded_by_tabs = || in_most(',') && sample.iter().any(|line| line.contains(",\t"));
    match [';', '\t', '|', ','].into_iter().find(|&mark| in_most(mark))? {
        '\t' if padded_by_tabs() => Some(b','),
        ',' if commas_are_decimal(text, &sample) => None,
        mark => Some(mark as u8),
    }
}

/// Whether the commas in a `sample` of the lines of `text` are within numbers, and not between whole numbers.
fn commas_are_decimal(text: &str, sample: &[&str]) -> bool {
    let is_number = |cell: &str| !cell.ends_with(',') && cell.matches(',').count() <= 1 && number::is_figure(cell);
    if !sample.iter().all(|line| !line.contains(['.', ':']) && line.split_whitespace().all(is_number)) {
        return false;
    }
    let has_leading_zero = |line: &&str| line.split_once(",0").is_some_and(|(_, rest)| starts_with_number(rest));
    // Two columns would have two headings, or else start with a time.
    let is_one_column = || {
        let heading = numbered_lines(text).map(|(_, line)| line).take_while(|line| !starts_with_number(line)).last();
        let whole_parts = sample.iter().filter_map(|line| line.split(',').next()?.parse::<i64>().ok());
        let is_time = whole_parts.clone().is_sorted_by(|a, b| a < b) || whole_parts.is_sorted_by(|a, b| a > b);
        !is_time
            && heading.is_none_or(|heading| !heading.contains(','))
            && !sample.iter().any(|line| line.contains(",-"))
    };
    sample.iter().any(|line| line.contains(' ') || has_leading_zero(line)) || is_one_column()
}
