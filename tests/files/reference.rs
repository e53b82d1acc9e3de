//! Real records and tests, against the figures that are listed with them.

use std::path::Path;

use approx::assert_relative_eq;
use serde_json::Value;

use crate::common::{json, shared};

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
