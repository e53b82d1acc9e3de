//! A short table, aligned for a terminal or marked up for a page.

use std::fmt;

use itertools::Itertools;
use maud::{Markup, Render, html};

/// Rows of text under a header. The first column names the row; the others hold figures.
#[derive(Debug, Clone)]
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with this header.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(header);
        table
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |column: usize| self.rows.iter().filter_map(move |row| row.get(column));
        let widths = (0..).map_while(|column| cells(column).map(|cell| cell.chars().count()).max()).collect_vec();
        for row in &self.rows {
            let mut padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                0 => format!("{cell:<width$}"),
                _ => format!("{cell:>width$}"),
            });
            writeln!(f, "{}", padded.join("  ").trim_end())?;
        }
        Ok(())
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        html! {
            table {
                thead { tr { @for cell in &self.rows[0] { th { (cell) } } } }
                tbody { @for row in &self.rows[1..] { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}
