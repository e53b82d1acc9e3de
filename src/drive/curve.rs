//! A wire's answer to a history.

use std::io::Write;

use itertools::{Itertools, izip};

use super::error::Warning;

/// A wire's answer to a history, row for row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    /// s.
    pub time: Vec<f64>,
    /// A fraction.
    pub strain: Vec<f64>,
    /// Pa.
    pub stress: Vec<f64>,
    /// Such as where the run left the ranges that the law was fitted on.
    pub warnings: Vec<Warning>,
}

impl Curve {
    /// The largest strain.
    pub fn peak_strain(&self) -> f64 {
        self.strain.iter().copied().fold(f64::MIN, f64::max)
    }

    /// The largest stress, Pa.
    pub fn peak_stress(&self) -> f64 {
        self.stress.iter().copied().fold(f64::MIN, f64::max)
    }

    /// The work done on the wire by the trapezoid rule, J/m³. Over closed cycles it is the energy dissipated.
    pub fn work(&self) -> f64 {
        let points = self.strain.iter().zip(&self.stress).tuple_windows();
        points.map(|(from, to)| 0.5 * (from.1 + to.1) * (to.0 - from.0)).sum()
    }

    /// The columns `time_s,strain,stress_pa`, with every digit.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut csv = b"time_s,strain,stress_pa\n".to_vec();
        for (time, strain, stress) in izip!(&self.time, &self.strain, &self.stress) {
            writeln!(csv, "{time:?},{strain:?},{stress:?}").expect("a vector takes any bytes");
        }
        csv
    }
}
