//! The headings above a table's numbers, matched to its columns.

use super::grid::{Cell, Grid};
use super::label::{self, Label};
use super::layout::Layout;

/// The header is among this many rows above the numbers.
const HEADER_ROWS: usize = 8;

/// A label for each column of the grid, and the first row of the header.
pub fn labels(grid: &Grid, layout: &Layout) -> (Vec<Label>, usize) {
    let is_ruled_line = |row: &usize| grid.sentence(*row).chars().all(|c| "-=_*#+| ".contains(c));
    let has_words = |row: &usize| grid.row(*row).any(|cell| matches!(cell, Cell::Words(_)));
    let mut above = (0..layout.body[0]).rev().take(HEADER_ROWS).filter(|row| has_words(row) && !is_ruled_line(row));
    let mut next = || above.next().map(|row| (row, aligned(grid, row, &layout.dense)));

    let Some((mut top, mut names)) = next() else { return (vec![Label::default(); grid.width()], layout.body[0]) };
    let mut units = Vec::new();
    let mut upper = next();
    if is_row_of_units(&names)
        && let Some(row) = upper.take()
    {
        units = names;
        (top, names) = row;
        upper = next();
    }
    let cell = |cells: &[String], column: usize| cells.get(column).cloned().unwrap_or_default();
    let covers = |cells: &[String]| {
        2 * layout.dense.iter().filter(|&&column| !cell(cells, column).is_empty()).count() > layout.dense.len()
    };
    // Columns that a user has added to a machine's often have no headings.
    let known = names.iter().filter(|name| Label::new(name, "").role.is_some());
    if !covers(&names) && known.count() < 2 {
        return (vec![Label::default(); grid.width()], layout.body[0]);
    }
    let label = |column: usize| {
        let (name, unit) = (cell(&names, column), cell(&units, column));
        let alone = Label::new(&name, &unit);
        // A heading may be split over two rows.
        match &upper {
            Some((_, upper)) if alone.role.is_none() && covers(upper) && layout.dense.contains(&column) => {
                Some(Label::new(&format!("{} {name}", cell(upper, column)), &unit))
                    .filter(|label| label.role.is_some())
                    .unwrap_or(alone)
            }
            _ => alone,
        }
    };
    ((0..grid.width()).map(label).collect(), top)
}

fn is_row_of_units(cells: &[String]) -> bool {
    let filled = cells.iter().filter(|cell| !cell.is_empty());
    let is_unit = |cell: &&String| label::unit(cell).is_some() || cell.starts_with(['(', '[']);
    // `t` and `F` are names, though they could be the tonne and a degree.
    !cells.iter().any(|cell| cell == "t") && 2 * filled.clone().filter(is_unit).count() > filled.count()
}

/// The cells of `row`, each over its column.
fn aligned(grid: &Grid, row: usize, dense: &[usize]) -> Vec<String> {
    let cells: Vec<String> = grid.row(row).map(Cell::text).collect();
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    let parts = if grid.is_split_at_tabs && cells.len() == dense.len() && filled == dense.len() {
        cells
    } else if grid.is_split_at_spaces {
        regrouped(&grid.sentence(row), dense.len()).unwrap_or_default()
    } else {
        // Headings may be typed with spaces, over numbers that are delimited.
        let is_one_cell = filled == 1 && dense.len() > 1;
        let Some(parts) = regrouped(&grid.sentence(row), dense.len()).filter(|_| is_one_cell) else { return cells };
        parts
    };
    let mut cells = vec![String::new(); grid.width()];
    dense.iter().zip(parts).for_each(|(&column, part)| cells[column] = part);
    cells
}

/// `sentence` as `count` headings, by the first way of splitting it that gives so many.
fn regrouped(sentence: &str, count: usize) -> Option<Vec<String>> {
    let sentence = sentence.trim_start_matches(['#', '%', '!', '/', ' ']);
    let owned = |parts: &mut dyn Iterator<Item = &str>| -> Vec<String> {
        parts.map(|part| part.trim_matches([' ', ',', ';']).to_string()).filter(|part| !part.is_empty()).collect()
    };
    let groupings = [
        vec![sentence.into()],
        owned(&mut sentence.split([',', ';'])),
        with_units_attached(sentence),
        owned(&mut sentence.split_inclusive([')', ']'])),
        owned(&mut sentence.split(' ')),
    ];
    groupings.into_iter().find(|parts| parts.len() == count)
}

/// The words of `sentence`, with each bracket joined to the word before it.
fn with_units_attached(sentence: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for word in sentence.split_whitespace() {
        match parts.last_mut() {
            Some(last) if word.starts_with(['(', '[']) && !last.ends_with([')', ']']) => *last += &format!(" {word}"),
            _ => parts.push(word.into()),
        }
    }
    parts
}
