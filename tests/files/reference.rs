//! Real records and tests, against the figures that are listed with them.

use std::path::Path;

use approx::assert_relative_eq;
use calamine::{DataType, Reader, Xlsx, open_workbook};
use serde_json::Value;
use sma_cosim::calibrate::{Options, TensileTest, calibrate};
use sma_cosim::input::{Purpose, Source, TestOptions, read_test};
use sma_cosim::law::State;

use crate::common::{failure, json, shared};

/// The cells of each row of the data's list whose path starts with `folder`.
fn listed(folder: &str) -> Vec<Vec<String>> {
    let list = std::fs::read_to_string(shared("data/SOURCES.md")).unwrap();
    let rows = list.lines().filter(|line| line.starts_with(&format!("| `{folder}/")));
    rows.map(|row| row.split('|').skip(1).map(|cell| cell.trim().trim_matches('`').into()).collect()).collect()
}

fn inspect(path: &str, flags: &[&str]) -> Value {
    json(Path::new("."), &[&["inspect", &shared(&format!("data/{path}"))], flags].concat())
}

#[test]
#[ignore = "needs ../shared"]
fn every_record_gives_its_stated_figures() {
    let rows = listed("motions");
    assert_eq!(rows.len(), 35);
    for row in rows {
        let flags: &[&str] = match &row[0] {
            path if path.ends_with(".th") => &["--unit", "g", "--step", "0.01 s"],
            path if path.contains("p695") => &["--unit", "g"],
            _ => &[],
        };
        let found = inspect(&row[0], flags);
        for (key, cell) in [("samples", 5), ("step_s", 6), ("peak_m_s2", 8)] {
            assert_relative_eq!(found[key].as_f64().unwrap(), row[cell].parse().unwrap(), max_relative = 5e-6);
        }
    }
    for (channel, peak) in [("2", 0.94805), ("3", 2.56231)] {
        let found = inspect("motions/agency/ce36456p_CE36456.V2", &["--channel", channel]);
        assert_eq!(found["samples"], 3250);
        assert_relative_eq!(found["peak_m_s2"].as_f64().unwrap(), peak, max_relative = 5e-6);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn records_from_taiwan_the_usgs_and_new_zealand_give_their_first_horizontal_channel() {
    let records = [
        ("cwb-EAS.dat", 6000, 0.02, 0.02273),
        ("usgs-0111a.smc", 6001, 0.005, 1.044),
        ("geonet-WPWS.V2A", 5800, 0.02, 0.0416),
    ];
    for (name, samples, step, peak) in records {
        let found = inspect(&format!("../cases/{name}"), &[]);
        assert!(found["samples"] == samples && found["step_s"] == step, "{found}");
        assert_relative_eq!(found["peak_m_s2"].as_f64().unwrap(), peak, max_relative = 1e-4);
    }
    assert!(failure(Path::new("."), &["inspect", &shared("cases/csmip-volume-1.RAW")], 2).contains("uncorrected"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_test_gives_its_stated_figures() {
    let rows = listed("wire-tests");
    assert_eq!(rows.len(), 9);
    for row in rows {
        let found = inspect(&row[0], &[]);
        assert_eq!(found["samples"].to_string(), row[7], "{}", row[0]);
        // Such as `48.277 N; 365.66 MPa`. The last figure is that of the column which is used.
        let (peak, unit) = row[8].rsplit("; ").next().unwrap().split_once(' ').unwrap();
        let column = found["columns"].as_array().unwrap().iter().find(|column| column["unit"] == unit).unwrap();
        assert_relative_eq!(column["range"][1].as_f64().unwrap(), peak.parse().unwrap(), max_relative = 2e-5);
    }
    for (name, strain) in [("0C", 9.6485 / 239.46), ("40C", 0.03997), ("100C", 0.03993)] {
        let found = inspect(&format!("wire-tests/tamu/pseudoelastic_{name}.xlsx"), &[]);
        assert_relative_eq!(found["peak_strain"].as_f64().unwrap(), strain, max_relative = 2e-4);
    }
}

/// The workbook as a careful user would save it: from `first_row`, on one clock, with units, and without slack.
fn cleaned(path: &str, first_row: usize) -> String {
    let sheet = open_workbook::<Xlsx<_>, _>(path).unwrap().worksheet_range_at(0).unwrap().unwrap();
    let header = sheet.rows().nth(4).unwrap();
    let column = |name: &str| header.iter().position(|cell| cell.to_string().starts_with(name)).unwrap();
    let rows = sheet
        .rows()
        .skip(first_row - 1)
        .map(|row| ["Strain", "Stres", "Temp"].map(|name| row[column(name)].as_f64().unwrap()));
    let taut = rows.enumerate().take_while(|(second, [_, stress, _])| *second < 500 || *stress > 0.0);
    let lines =
        taut.map(|(second, [strain, stress, celsius])| format!("{second},{},{stress},{celsius}\n", strain / 100.0));
    "time_s,strain,stress_MPa,temperature_C\n".to_string() + &lines.collect::<String>()
}

#[test]
#[ignore = "needs ../shared"]
fn a_raw_workbook_gives_the_fit_of_a_cleaned_copy() {
    for (name, first_row) in [("0C", 3107), ("40C", 7), ("100C", 735)] {
        let raw = shared(&format!("data/wire-tests/tamu/pseudoelastic_{name}.xlsx"));
        let raw = [read_test(raw.as_ref(), &TestOptions::default()).unwrap()];
        let clean = Source::new("cleaned.csv", cleaned(raw[0].file.to_str().unwrap(), first_row));
        let clean = [TensileTest::from(clean.history(&TestOptions::default(), Purpose::Test).unwrap())];
        let stresses = |tests: &[TensileTest]| {
            let model = calibrate(tests, &Options::default()).unwrap().model;
            let (kernel, mut state) = (model.law.kernel(model.conditions(None, None)), State::default());
            clean[0].strain.iter().map(|&strain| kernel.advance(&mut state, strain, 1.0).stress).collect::<Vec<_>>()
        };
        let peak = clean[0].stress.iter().copied().fold(0.0, f64::max);
        let gaps: Vec<f64> =
            stresses(&raw).iter().zip(stresses(&clean)).map(|(raw, clean)| (raw - clean).abs() / peak).collect();
        let rms = (gaps.iter().map(|gap| gap * gap).sum::<f64>() / gaps.len() as f64).sqrt();
        println!(
            "{name}: RMS {:.3} %, largest {:.3} % of peak",
            100.0 * rms,
            100.0 * gaps.iter().copied().fold(0.0, f64::max)
        );
        assert!(rms < 0.01, "{name}: {rms}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_test_of_another_material_is_not_fitted() {
    let folder = tempfile::tempdir().unwrap();
    for row in listed("wire-tests/machines") {
        let path = shared(&format!("data/{}", row[0]));
        let arguments = ["calibrate", &path, "-o", "wire.toml", "--diameter", "2 mm", "--length", "100 mm"];
        assert!(failure(folder.path(), &arguments, 2).contains("not a superelastic loop"), "{path}");
    }
}
