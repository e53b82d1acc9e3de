//! A wire's answer to a history.

use std::io::Write;

use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::error::Warning;
use crate::law::HeatSummary;
use crate::series::highest;

/// A wire's answer to a history, row for row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    /// s.
    pub time: Vec<f64>,
    /// A fraction.
    pub strain: Vec<f64>,
    /// Pa.
    pub stress: Vec<f64>,
    /// The wire's own, K. Empty for a law that has no slope.
    pub temperature: Vec<f64>,
    /// The constants behind that.
    pub heat: Option<HeatSummary>,
    /// Such as where the run left the ranges that the law was fitted on.
    pub warnings: Vec<Warning>,
}

impl Curve {
    /// The largest strain.
    pub fn peak_strain(&self) -> f64 {
        highest(&self.strain)
    }

    /// The largest stress, Pa.
    pub fn peak_stress(&self) -> f64 {
        highest(&self.stress)
    }

    /// The work done on the wire by the trapezoid rule, J/m³. Over closed cycles it is the energy dissipated.
    pub fn work(&self) -> f64 {
        let points = self.strain.iter().zip(&self.stress).tuple_windows();
        points.map(|(from, to)| 0.5 * (from.1 + to.1) * (to.0 - from.0)).sum()
    }

    /// The wire's highest temperature, K.
    pub fn peak_temperature(&self) -> Option<f64> {
        self.temperature.iter().copied().reduce(f64::max)
    }

    /// Its peaks, its heat and its warnings, in SI.
    pub fn summary(&self) -> Value {
        json!({
            "samples": self.time.len(),
            "peak_strain": self.peak_strain(),
            "peak_stress_pa": self.peak_stress(),
            "work_j_m3": self.work(),
            "wire_peak_temperature_k": self.peak_temperature(),
            "heat": self.heat,
            "warnings": self.warnings.iter().map(ToString::to_string).collect_vec(),
        })
    }

    /// The columns `time_s,strain,stress_pa`, and `wire_temperature_k` where there is one, with every digit.
    pub fn to_csv(&self) -> Vec<u8> {
        let heading = if self.temperature.is_empty() { "" } else { ",wire_temperature_k" };
        let mut csv = format!("time_s,strain,stress_pa{heading}\n").into_bytes();
        for (row, (time, strain, stress)) in izip!(&self.time, &self.strain, &self.stress).enumerate() {
            let temperature = self.temperature.get(row).map_or_else(String::new, |kelvin| format!(",{kelvin:?}"));
            writeln!(csv, "{time:?},{strain:?},{stress:?}{temperature}").expect("a vector takes any bytes");
        }
        csv
    }
}
