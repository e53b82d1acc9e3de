//! Timings of reading, at the usual size of each file and at ten times that or more.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use sma_cosim::input::{self, RecordOptions, TestOptions};

use crate::common::{project, python, sma, stdout};
use crate::{seconds, show};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    let record = |path: &Path| drop(input::read_record(path, &RecordOptions::default()).unwrap());
    let test = |path: &Path| drop(input::read_test(path, &TestOptions::default()).unwrap());
    let loadtxt = Some(("numpy.loadtxt", "(path, delimiter=',', skiprows=1)"));

    time("El Centro, CSV of 1,560 samples", &project("examples/lab-frame/elcentro.csv"), record, loadtxt);
    for samples in [20_000, 200_000] {
        let path = write("motion.at2", at2(samples).as_bytes());
        time(&format!("AT2 of {samples} samples"), &path, record, Some(("numpy.loadtxt", "(path, skiprows=4)")));
    }
    for rows in [20_000, 200_000, 2_000_000] {
        let text = csv(rows);
        time(&format!("CSV test of {rows} rows"), &write("test.csv", text.as_bytes()), test, loadtxt);
        let text = text.replace(',', ";").replace('.', ",");
        time("  with decimal commas", &write("test.csv", text.as_bytes()), test, None);
    }
    for rows in [5_000, 50_000] {
        time(&format!("xlsx test of {rows} rows"), &write("test.xlsx", &workbook(rows)), test, None);
    }
    for size in [2_000, 20_000] {
        let path = write("k.mtx", matrix(size).as_bytes());
        let read = |path: &Path| drop(input::read_matrix(path).unwrap());
        time(&format!("Matrix Market of {size} rows"), &path, read, Some(("scipy.io.mmread", "(path).tocsc()")));
    }
}

/// Times the library beside a Python function, without Python's start-up, and then the whole command.
fn time(case: &str, path: &Path, read: impl Fn(&Path), peer: Option<(&str, &str)>) {
    let repeats = (20_000_000 / fs::metadata(path).unwrap().len()).clamp(3, 101) as usize;
    let peer = peer.map(|(function, arguments)| {
        let script = format!(
            "import sys, timeit, statistics, numpy, scipy.io\npath = sys.argv[1]\n\
             print(statistics.median(timeit.repeat(lambda: {function}{arguments}, number=1, repeat={repeats})))"
        );
        (function, stdout(python().args(["-c", &script]).arg(path)).trim().parse().unwrap())
    });
    show(case, seconds(repeats, || read(path)), peer);
    let inspect = || assert!(sma(Path::new("."), &["inspect", path.to_str().unwrap()]).status.success());
    show("    sma inspect", seconds(repeats.min(11), inspect), None);
}

fn at2(samples: u32) -> String {
    let mut text = format!("PEER\nMade up\nACCELERATION TIME SERIES IN UNITS OF G\nNPTS= {samples}, DT= .005 SEC\n");
    for sample in 1..=samples {
        let end = if sample % 5 == 0 { "\n" } else { "" };
        write!(text, "{:15.7E}{end}", 0.3 * (0.37 * f64::from(sample)).sin()).unwrap();
    }
    text
}

const HEADINGS: [&str; 4] = ["Time (s)", "Strain (%)", "Stress (MPa)", "Temperature (C)"];

/// A row of a test that runs through a loop every 2,000 rows.
fn cells(row: u32) -> [f64; 4] {
    let (is_loading, strain) = (row % 2000 < 1000, 0.006 * (1000.0 - (f64::from(row % 2000) - 1000.0).abs()));
    let plateau = if is_loading { 450.0 } else { (450.0 + 400.0 * (strain - 6.0)).max(200.0) };
    [0.1 * f64::from(row), strain, (400.0 * strain).min(plateau) + f64::from(row).sin(), 21.5]
}

fn csv(rows: u32) -> String {
    let lines = (0..rows).map(cells).map(|[t, e, s, c]| format!("{t:.1},{e:.5},{s:.4},{c:.1}\n"));
    HEADINGS.join(",") + "\n" + &lines.collect::<String>()
}

fn workbook(rows: u32) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_row(0, 0, HEADINGS).unwrap().write_row_matrix(1, 0, (0..rows).map(cells)).unwrap();
    workbook.save_to_buffer().unwrap()
}

/// A band of 20 diagonals.
fn matrix(size: u32) -> String {
    let places = || (1..=size).flat_map(|column| (column..=size).take(20).map(move |row| (row, column)));
    let lines = places().map(|(row, column)| format!("{row} {column} {:.15e}\n", 1e6 * f64::from(row + column).sin()));
    let header = format!("%%MatrixMarket matrix coordinate real symmetric\n{size} {size} {}\n", places().count());
    header + &lines.collect::<String>()
}
