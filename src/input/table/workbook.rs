//! The sheets of an xlsx workbook, as cells.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxError};

use super::grid::Grid;
use super::number::Mark;
use crate::InputError;
use crate::input::{Source, limits};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// The name and the first `max_rows` rows of each worksheet.
pub fn sheets(source: &Source, max_rows: usize) -> Result<Vec<(String, Grid)>, InputError> {
    let broken = |error: &dyn std::fmt::Display| {
        source
            .error(format!("not a readable xlsx workbook: {error}"))
            .help("save the data again as .xlsx or CSV; other formats and zip archives are not read")
    };
    let unreadable = |error: XlsxError| broken(&error);
    let archive = zip::ZipArchive::new(Cursor::new(&source.bytes)).map_err(|error| broken(&error))?;
    let unpacked = archive.decompressed_size().and_then(|size| usize::try_from(size).ok());
    limits::WORKBOOK_BYTES.check(unpacked.unwrap_or_default(), &source.path)?;

    let mut workbook = Xlsx::new(Cursor::new(&source.bytes)).map_err(unreadable)?;
    let worksheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    let mut sheets = Vec::new();
    let mut cells = 0;
    for name in names {
        // Cell by cell, since one stray cell in a far corner would make the sheet's range huge.
        let mut reader = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        let (mut grid, mut open_row) = (Grid::default(), 0);
        while let Some(cell) = reader.next_cell().map_err(unreadable)?.filter(|_| grid.height() < max_rows) {
            let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
            if *cell.get_value() == DataRef::Empty {
                continue;
            }
            if row != open_row {
                grid.end_row(open_row + 1, &source.path)?;
                open_row = row;
            }
            limits::COLUMNS.check(column + 1, &source.path)?;
            let gap = column.checked_sub(grid.open_cells()).ok_or_else(|| broken(&"its cells are out of order"))?;
            cells += gap + 1;
            limits::CELLS.check(cells, &source.path)?;
            (0..gap).for_each(|_| grid.push(""));
            push(&mut grid, cell.get_value());
        }
        grid.end_row(open_row + 1, &source.path)?;
        sheets.push((name, grid));
    }
    Ok(sheets)
}

fn push(grid: &mut Grid, value: &DataRef<'_>) {
    match value {
        DataRef::Float(number) if number.is_finite() => grid.push_number(*number, Mark::Unknown),
        DataRef::Float(_) => grid.push("NaN"),
        DataRef::Int(number) => grid.push_number(*number as f64, Mark::Unknown),
        DataRef::SharedString(text) => grid.push(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => grid.push(text),
        DataRef::DateTime(days) => grid.push(&format!("{} s", days.as_f64() * SECONDS_PER_DAY)),
        DataRef::Bool(truth) => grid.push(&truth.to_string()),
        DataRef::Error(error) => grid.push(&error.to_string()),
        DataRef::Empty => grid.push(""),
    }
}
