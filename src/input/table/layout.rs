//! Finding the rows of numbers among titles, results, headings, remarks and totals.

use std::collections::{HashMap, HashSet};

use super::grid::{Cell, Grid};
use super::label::{self, Label};
use super::vocabulary::{Name, SUMMARY};

/// A column of numbers is filled at least this share as often as the fullest one.
const MIN_FILL: f64 = 0.4;

/// Only so many rows of words are searched for repeats, which bounds the memory that takes.
const MAX_ROWS_COMPARED: usize = 100_000;

/// What a row holds in the columns of numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum RowKind {
    /// Nothing, or a comment.
    Blank,
    Words,
    /// Numbers and words.
    Mixed,
    /// Numbers with gaps.
    Partial,
    Full,
}

/// Where the parts of a table are, as rows of its grid.
#[derive(Debug)]
pub struct Layout {
    /// The columns that hold numbers in many rows.
    pub dense: Vec<usize>,
    /// The rows of data. There is at least one.
    pub body: Vec<usize>,
    /// Repeated headings, remarks and totals, from the first row of data on.
    pub skipped: Vec<usize>,
    /// Full rows of numbers that stand under another heading.
    pub outside: Vec<usize>,
}

impl Layout {
    /// The layout of `grid`, unless it holds no numbers.
    pub fn find(grid: &Grid) -> Option<Self> {
        let dense = dense_columns(grid);
        let last_dense = *dense.last()?;
        let kinds: Vec<RowKind> = (0..grid.height())
            .map(|row| if grid.is_plain_to(row, last_dense) { RowKind::Full } else { kind(grid, &dense, row) })
            .collect();
        let rows_of =
            |wanted: RowKind| kinds.iter().enumerate().filter(move |(_, kind)| **kind == wanted).map(|(row, _)| row);
        let best = [RowKind::Full, RowKind::Partial, RowKind::Mixed].into_iter().find(|kind| kinds.contains(kind))?;
        let middle = rows_of(best).nth(rows_of(best).count() / 2)?;

        // The table runs both ways from its middle, up to a heading that is not a repeat of its own.
        let is_repeat = repeats(grid, rows_of(RowKind::Words));
        let ends_table = |row: &usize| {
            kinds[*row] == RowKind::Words && is_repeat.get(row) == Some(&false) && is_heading(grid, &dense, *row)
        };
        let top = (0..middle).rev().find(ends_table).map_or(0, |row| row + 1);
        let bottom = (middle..grid.height()).find(ends_table).unwrap_or(grid.height());

        // Under a heading, a row with a word in it is a faulty row. With no heading, it is a title.
        let starts = |row: &usize| {
            kinds[*row] == best
                || kinds[*row] == RowKind::Partial && grid.row(*row).len() > 1
                || top > 0 && kinds[*row] == RowKind::Mixed
        };
        let first = (top..=middle).find(starts)?;
        let is_footer = |row: usize| match kinds[row] {
            RowKind::Blank | RowKind::Words => true,
            RowKind::Mixed if matches!(grid.cell(row, dense[0]), Cell::Words(_)) => true,
            _ => grid.row(row).any(|cell| matches!(cell, Cell::Words(text) if Name::new(text).has(SUMMARY))),
        };
        let last = (middle..bottom).rev().find(|&row| !is_footer(row)).unwrap_or(middle);

        let is_remark = |row: usize| {
            dense.len() > 1 && dense.iter().filter(|&&column| grid.cell(row, column) != Cell::Empty).count() == 1
        };
        let (mut body, mut skipped) = (Vec::with_capacity(last + 1 - first), Vec::new());
        for (row, kind) in kinds.iter().enumerate().take(bottom).skip(first) {
            match kind {
                RowKind::Blank => {}
                _ if row > last => skipped.push(row),
                RowKind::Words if is_repeat.get(&row) == Some(&true) && dense.len() > 1 || is_remark(row) => {
                    skipped.push(row)
                }
                _ => body.push(row),
            }
        }
        let outside = (0..top).chain(bottom..grid.height()).filter(|&row| kinds[row] == RowKind::Full).collect();
        (!body.is_empty()).then_some(Self { dense, body, skipped, outside })
    }
}

/// For each of `rows`, whether an earlier one of them reads the same.
fn repeats(grid: &Grid, rows: impl Iterator<Item = usize>) -> HashMap<usize, bool> {
    let mut seen = HashSet::new();
    rows.take(MAX_ROWS_COMPARED).map(|row| (row, !seen.insert(grid.sentence(row)))).collect()
}

fn is_comment(grid: &Grid, row: usize) -> bool {
    matches!(grid.cell(row, 0), Cell::Words(text) if text.starts_with(['#', '%', '!']) || text.starts_with("//"))
}

/// The columns that hold numbers in many rows.
fn dense_columns(grid: &Grid) -> Vec<usize> {
    let mut weights = vec![0.0; grid.width()];
    // About a hundred rows, evenly spread, show which columns are filled. The stride is odd, in case rows alternate.
    let stride = (grid.height() / 100) | 1;
    for row in (0..grid.height()).step_by(stride).filter(|&row| !is_comment(grid, row)) {
        let is_number = |cell: &Cell| matches!(cell, Cell::Number(..) | Cell::Figure(_));
        let share = grid.row(row).filter(is_number).count() as f64
            / grid.row(row).filter(|cell| *cell != Cell::Empty).count() as f64;
        // The numbers among the words of a title count for little.
        for (weight, _) in weights.iter_mut().zip(grid.row(row)).filter(|(_, cell)| is_number(cell)) {
            *weight += share.powi(3);
        }
    }
    let fullest = weights.iter().copied().fold(0.0, f64::max);
    (0..grid.width()).filter(|&column| weights[column] > MIN_FILL * fullest).collect()
}

fn kind(grid: &Grid, dense: &[usize], row: usize) -> RowKind {
    let (mut numbers, mut words) = (0, 0);
    for &column in dense.iter().take(grid.row(row).len()) {
        match grid.cell(row, column) {
            Cell::Number(..) | Cell::Figure(_) => numbers += 1,
            Cell::Words(_) => words += 1,
            Cell::Empty => {}
        }
    }
    // `1940 El Centro` is a title, even over one column of numbers.
    let is_title = || dense.len() == 1 && grid.row(row).any(|cell| matches!(cell, Cell::Words(_)));
    match (numbers, words) {
        (0, 0) => RowKind::Blank,
        _ if is_comment(grid, row) => RowKind::Blank,
        (0, _) => RowKind::Words,
        (_, 0) if numbers < dense.len() => RowKind::Partial,
        (_, 0) if !is_title() => RowKind::Full,
        _ => RowKind::Mixed,
    }
}

/// Whether `row` has words over most columns of numbers, and some of them name a quantity or a unit.
fn is_heading(grid: &Grid, dense: &[usize], row: usize) -> bool {
    let words = dense.iter().filter_map(|&column| match grid.cell(row, column) {
        Cell::Words(text) => Some(text),
        _ => None,
    });
    let is_known = |text: &str| {
        let label = Label::new(text, "");
        label.role.is_some() || text != "-" && label::unit(text).is_some()
    };
    2 * words.clone().count() > dense.len() && words.take(16).any(is_known)
}
