//! Square symmetric matrices in NIST's Matrix Market format: coordinate or array, general or symmetric.

use std::path::Path;

use itertools::Itertools;

use super::source::{numbered_lines, quoted};
use super::table::fortran_number;
use super::{Source, limits};
use crate::structure::Entries;
use crate::{InputError, Result};

const BANNER: &str = "%%matrixmarket";

/// Mirrored entries may differ by this share of their diagonal, which allows for six printed digits.
const ASYMMETRY: f64 = 1e-5;

/// Row, column and value.
type Entry = (usize, usize, f64);

/// Reads a stiffness or a mass matrix. The numbers are taken as they are.
pub fn read_matrix(path: &Path) -> Result<Entries> {
    Ok(Source::read(path)?.matrix()?)
}

pub(super) fn is_matrix(text: &str) -> bool {
    text.trim_start().get(..BANNER.len()).is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

/// What the first two lines say.
struct Header {
    is_array: bool,
    is_symmetric: bool,
    size: usize,
    count: usize,
    /// The line that gives the size.
    line: usize,
}

impl Source {
    /// The content as a matrix: see [`read_matrix`].
    pub fn matrix(&self) -> Result<Entries, InputError> {
        let text = self.text()?;
        let mut lines = numbered_lines(&text).filter(|(_, line)| !line.trim_start().starts_with('%'));
        let header = self.header(&text, lines.next())?;
        let (size, first_row) = (header.size, |column: usize| if header.is_symmetric { column } else { 0 });
        // An array runs down its columns.
        let mut places = (0..size).flat_map(|column| (first_row(column)..size).map(move |row| (row, column)));
        let (mut entries, mut found) = (Vec::new(), 0);
        for (number, line) in lines {
            let fault = |cause: String| self.error_at(number, cause);
            let mut words = line.split_ascii_whitespace();
            let place = if header.is_array { None } else { Some(place(&mut words, size).map_err(fault)?) };
            let mut words = words.peekable();
            if place.is_some() && (words.peek().is_none() || words.clone().nth(1).is_some()) {
                return Err(fault("an entry is a row, a column and a value".into()));
            }
            for word in words {
                let value = fortran_number(word).ok_or_else(|| fault(format!("{} is not a number", quoted(word))))?;
                found += 1;
                let place = place.or_else(|| places.next()).filter(|_| found <= header.count);
                let (row, column) =
                    place.ok_or_else(|| fault(format!("there are more than the {} entries stated", header.count)))?;
                entries.extend((value != 0.0).then_some((row, column, value)));
            }
        }
        if found < header.count {
            return Err(self.error_at(header.line, format!("{} entries are stated, but {found} follow", header.count)));
        }
        let entries = lower_triangle(entries, header.is_symmetric, size).map_err(|cause| self.error(cause))?;
        Ok(Entries { size, entries })
    }

    fn header(&self, text: &str, size_line: Option<(usize, &str)>) -> Result<Header, InputError> {
        let (first, banner) = numbered_lines(text).next().unwrap_or_default();
        let banner = banner.split_whitespace().take(6).map(str::to_ascii_lowercase).collect_vec();
        let banner = banner.iter().map(String::as_str).collect_vec();
        let [
            BANNER,
            "matrix",
            layout @ ("coordinate" | "array"),
            "real" | "double" | "integer",
            kind @ ("general" | "symmetric"),
        ] = banner[..]
        else {
            let error =
                self.error_at(first, "this is not the banner of a real Matrix Market matrix, general or symmetric");
            return Err(
                error.help("start the file with `%%MatrixMarket matrix coordinate real symmetric`, or the like")
            );
        };
        let (is_array, is_symmetric) = (layout == "array", kind == "symmetric");
        let (line, sizes) = size_line.ok_or_else(|| self.error("the matrix has no line of sizes"))?;
        let sizes: Option<Vec<usize>> = sizes.split_whitespace().take(4).map(|word| word.parse().ok()).collect();
        let (size, columns, count) = match (sizes.as_deref(), is_array) {
            (Some(&[rows, columns]), true) => (rows, columns, None),
            (Some(&[rows, columns, count]), false) => (rows, columns, Some(count)),
            (_, true) => return Err(self.error_at(line, "expected the numbers of rows and columns")),
            (_, false) => return Err(self.error_at(line, "expected the numbers of rows, columns and entries")),
        };
        if size != columns || size == 0 {
            return Err(
                self.error_at(line, format!("the matrix is {size} by {columns}, and must be square and not empty"))
            );
        }
        limits::MATRIX_SIZE.check(size, &self.path)?;
        let count =
            count.unwrap_or(if is_symmetric { size.saturating_mul(size + 1) / 2 } else { size.saturating_mul(size) });
        limits::MATRIX_ENTRIES.check(count, &self.path)?;
        Ok(Header { is_array, is_symmetric, size, count, line })
    }
}

/// The row and the column that `words` start with, counted from zero.
fn place<'a>(words: &mut impl Iterator<Item = &'a str>, size: usize) -> Result<(usize, usize), String> {
    let mut index = || {
        let word = words.next().unwrap_or_default();
        let index = word.parse().ok().filter(|index| (1..=size).contains(index));
        index.map(|index| index - 1).ok_or_else(|| format!("{} is not an index from 1 to {size}", quoted(word)))
    };
    Ok((index()?, index()?))
}

/// One entry for each place on or below the diagonal. Entries in the same place add up.
fn lower_triangle(mut entries: Vec<Entry>, is_symmetric: bool, size: usize) -> Result<Vec<Entry>, String> {
    let mirrored = |&(row, column, _): &Entry| (row.max(column), row.min(column));
    entries.sort_unstable_by_key(mirrored);
    let mut diagonal = vec![0.0_f64; size];
    entries.iter().filter(|entry| entry.0 == entry.1).for_each(|&(row, _, value)| diagonal[row] += value);
    let merged = |group: &[Entry]| {
        let (row, column) = mirrored(&group[0]);
        let sum = |is_above: bool| {
            group.iter().filter(|entry| (entry.0 < entry.1) == is_above).fold(0.0, |sum, entry| sum + entry.2)
        };
        let (below, above) = (sum(false), sum(true));
        let scale = (diagonal[row].abs().sqrt() * diagonal[column].abs().sqrt()).max(below.abs());
        let (i, j) = (row + 1, column + 1);
        // Writers differ on which triangle a symmetric file holds.
        let is_given_once = row == column || is_symmetric && (below == 0.0 || above == 0.0);
        if !(below + above).is_finite() {
            Err(format!("the entry ({i}, {j}) is too large"))
        } else if is_given_once {
            Ok((row, column, below + above))
        } else if (below - above).abs() <= ASYMMETRY * scale {
            Ok((row, column, 0.5 * (below + above)))
        } else {
            Err(format!("the matrix is not symmetric: ({i}, {j}) is {below:?} and ({j}, {i}) is {above:?}"))
        }
    };
    entries.chunk_by(|a, b| mirrored(a) == mirrored(b)).map(merged).collect()
}
