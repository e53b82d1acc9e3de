//! A short table, aligned for a terminal or marked up for a page.

use std::fmt;

use itertools::{Itertools, izip};
use maud::{Markup, Render, html};

/// Rows of text under a header. The first column names the row. Figures are set to the right, and words to the left.
#[derive(Debug, Clone)]
pub struct Table {
    caption: Option<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with this header.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self { caption: None, rows: Vec::new() };
        table.row(header);
        table
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Says what its figures are.
    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    /// Without the columns that have no figure in any row.
    pub fn compact(mut self) -> Self {
        for column in (1..self.rows[0].len()).rev() {
            if self.rows.len() > 1 && self.column(column).skip(1).all(|cell| cell == "-") {
                self.rows.iter_mut().filter(|row| row.len() > column).for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &String> {
        self.rows.iter().filter_map(move |row| row.get(column))
    }

    /// Whether each column holds words.
    fn words(&self) -> Vec<bool> {
        let has_words = |column: usize| {
            self.column(column).skip(1).any(|cell| cell.contains(' ') && cell.contains(char::is_alphabetic))
        };
        (0..self.rows.iter().map(Vec::len).max().unwrap_or(0)).map(|column| column == 0 || has_words(column)).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.caption.iter().try_for_each(|caption| writeln!(f, "{caption}"))?;
        let widths = (0..).map_while(|column| self.column(column).map(|cell| cell.chars().count()).max()).collect_vec();
        let words = self.words();
        for row in &self.rows {
            let mut padded = izip!(row, &widths, &words).map(|(cell, &width, &has_words)| match has_words {
                true => format!("{cell:<width$}"),
                false => format!("{cell:>width$}"),
            });
            writeln!(f, "{}", padded.join("  ").trim_end())?;
        }
        Ok(())
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        let classes = self.words().into_iter().map(|has_words| has_words.then_some("words")).collect_vec();
        html! {
            table {
                @if let Some(caption) = &self.caption { caption { (caption) } }
                thead { tr { @for (cell, class) in self.rows[0].iter().zip(&classes) { th class=[class] { (cell) } } } }
                tbody { @for row in &self.rows[1..] { tr { @for (cell, class) in row.iter().zip(&classes) { td class=[class] { (cell) } } } } }
            }
        }
    }
}
