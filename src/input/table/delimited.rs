//! Text to cells, split at commas, semicolons, tabs, bars or spaces.

use super::grid::{Grid, Parting};
use super::number;
use crate::InputError;
use crate::input::source::numbered_lines;
use crate::input::{Source, limits};

/// Splits the first `most_rows` rows of `text`.
pub fn split(source: &Source, text: &str, most_rows: usize) -> Result<Grid, InputError> {
    let mut grid = Grid::default();
    let Some(delimiter) = delimiter(text) else {
        grid.parting = Parting::Spaces;
        for (number, line) in numbered_lines(text).take(most_rows) {
            // A title may have any number of words, and a row of numbers is refused when it ends.
            let most = if starts_with_number(line) { limits::COLUMNS.most + 1 } else { limits::COLUMNS.most };
            line.split_whitespace().take(most).for_each(|cell| grid.push(cell));
            grid.end_row(number, &source.path)?;
        }
        return Ok(grid);
    };
    grid.parting = if delimiter == b'\t' { Parting::Tabs } else { Parting::Exact };
    // The splitter would hold a whole row's cells before their count could be checked.
    if text.len() > limits::CELLS.most {
        limits::CELLS.check(text.bytes().filter(|&byte| byte == delimiter).count(), &source.path)?;
    }
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    while grid.height() < most_rows && reader.read_record(&mut record).map_err(|error| source.error(error))? {
        record.iter().for_each(|cell| grid.push(cell));
        // The reader stands past the row's line end, which the last row lacks.
        let position = reader.position();
        let line = position.line() as usize - usize::from(position.byte() < text.len() as u64);
        grid.end_row(line, &source.path)?;
    }
    Ok(grid)
}

fn starts_with_number(line: &str) -> bool {
    number::is_figure(line.trim_start_matches(|c: char| c.is_whitespace() || c == '"'))
}

/// The delimiter of the rows of numbers, or none where spaces part them.
fn delimiter(text: &str) -> Option<u8> {
    // The middle of a file is clear of its titles and its footer.
    let from_middle = text[text.floor_char_boundary(text.len() / 2)..].lines().skip(1);
    let has_digit = |line: &&str| line.bytes().any(|byte| byte.is_ascii_digit());
    let mut sample: Vec<&str> = from_middle.filter(has_digit).take(48).map(str::trim).collect();
    if sample.len() < 8 {
        sample = text.lines().rev().filter(has_digit).take(8).map(str::trim).collect();
    }
    let in_most = |mark: char| 2 * sample.iter().filter(|line| line.contains(mark)).count() > sample.len();
    let commas_are_decimal = || {
        let is_number = |cell: &str| !cell.ends_with(',') && cell.matches(',').count() <= 1 && number::is_figure(cell);
        let shows_it =
            |line: &&str| line.contains(' ') || line.split_once(",0").is_some_and(|(_, rest)| starts_with_number(rest));
        sample.iter().all(|line| !line.contains(['.', ':']) && line.split_whitespace().all(is_number))
            && sample.iter().any(shows_it)
    };
    let padded_by_tabs = || in_most(',') && sample.iter().any(|line| line.contains(",\t"));
    match [';', '\t', '|', ','].into_iter().find(|&mark| in_most(mark))? {
        '\t' if padded_by_tabs() => Some(b','),
        ',' if commas_are_decimal() => None,
        mark => Some(mark as u8),
    }
}
