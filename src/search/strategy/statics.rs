//! How far a layout sways under a steady push each way, with its taut wires taken as springs.
//!
//! That shakes nothing, yet it knows of twist, of slack diagonals and of weak storeys.

use faer::Mat;
use itertools::{Itertools, chain};

use crate::search::evaluate::Models;

/// A typical secant modulus of a wire, Pa.
pub const MODULUS: f64 = 25e9;

/// No storey is taken to keep less than this share of its bare drift, so that its logarithm stays in scale.
const MIN_SHARE: f64 = 0.02;

pub struct Statics {
    /// Between the ports, then the storeys, then the push.
    pub flexibility: Mat<f64>,
    /// Each port's stiffness.
    pub springs: Vec<f64>,
}

/// What a brace, or a class of them, does for the structure.
#[derive(Debug, Clone, Copy)]
pub struct Role {
    pub storey: usize,
    /// Whether a positive drift stretches it.
    pub rises: bool,
    /// Its stiffness as a share of the storey's.
    pub effect: f64,
}

/// A layout's answer to the push.
pub struct Sway {
    /// The logarithm of each storey's drift over that of the bare structure, one way and then the other.
    pub shares: Vec<f64>,
    /// The logarithm of the sum of the drifts, each mostly that of its worse way.
    pub total: f64,
}

impl Statics {
    /// It needs only the modes, so it serves a structure given as matrices too.
    pub fn new(models: &Models<'_>) -> Self {
        let (plant, drifts) = (&models.simulator.plant, models.simulator.plant.drifts());
        let (ports, storeys) = (plant.first_hinge, drifts.count());
        let shapes = Mat::from_fn(ports + storeys + 1, plant.stiffness.len(), |row, mode| {
            let shape = match row.checked_sub(ports) {
                None => plant.ports.row(row)[mode],
                Some(storey) if storey < storeys => drifts.row(storey)[mode],
                Some(_) => (0..plant.axes.len()).map(|axis| plant.participation.row(axis)[mode]).sum(),
            };
            shape / plant.stiffness[mode].sqrt()
        });
        let springs = models.typical.iter().map(|brace| brace.stiffness(MODULUS)).collect();
        Self { flexibility: &shapes * shapes.transpose(), springs }
    }

    /// That of the brace on `port`. It holds the storey whose drift it follows most closely.
    pub fn role(&self, port: usize) -> Role {
        let storeys = self.springs.len()..self.flexibility.nrows() - 1;
        let stretch =
            |row: usize| self.flexibility[(port, row)] / self.flexibility[(row, row)].max(f64::MIN_POSITIVE).sqrt();
        let row =
            storeys.clone().max_by(|&a, &b| stretch(a).abs().total_cmp(&stretch(b).abs())).unwrap_or(storeys.start);
        Role {
            storey: row - storeys.start,
            rises: stretch(row) > 0.0,
            effect: self.springs[port] * stretch(row).powi(2),
        }
    }

    /// With a brace on each of `ports`.
    pub fn sway(&self, ports: impl Iterator<Item = usize>) -> Sway {
        let (storeys, push) = (self.springs.len()..self.flexibility.nrows() - 1, self.flexibility.nrows() - 1);
        let (forward, back): (Vec<_>, Vec<_>) = ports.partition(|&port| self.flexibility[(port, push)] > 0.0);
        let bare = storeys.map(|storey| self.flexibility[(storey, push)].abs().max(f64::MIN_POSITIVE)).collect_vec();
        let share = |(drift, bare): (f64, &f64)| (drift.abs() / bare).max(MIN_SHARE);
        let [forward, back] =
            [forward, back].map(|taut| self.drifts(&taut).into_iter().zip(&bare).map(share).collect_vec());
        let worse = forward.iter().zip(&back).map(|(a, b)| (a.powi(4) + b.powi(4)).sqrt().sqrt());
        let total: f64 = worse.zip(&bare).map(|(share, bare)| share * bare).sum();
        Sway { total: total.ln(), shares: chain(forward, back).map(f64::ln).collect() }
    }

    /// Finds the forces in the `taut` ports by Cholesky's method, and takes their effect from the bare drifts.
    fn drifts(&self, taut: &[usize]) -> Vec<f64> {
        let push = self.flexibility.col_as_slice(self.flexibility.ncols() - 1);
        let storeys = self.springs.len()..push.len() - 1;
        // The factor's rows, and the forces in its terms.
        let (mut factor, mut forces) = (vec![0.0; taut.len() * taut.len()], vec![0.0; taut.len()]);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for (i, &port) in taut.iter().enumerate() {
            let ((done, row), column) = (factor.split_at_mut(i * taut.len()), self.flexibility.col_as_slice(port));
            for (j, above) in done.chunks(taut.len()).enumerate() {
                row[j] = (column[taut[j]] - dot(&row[..j], above)) / above[j];
            }
            row[i] = (column[port] + self.springs[port].recip() - dot(&row[..i], row)).max(f64::MIN_POSITIVE).sqrt();
            forces[i] = (push[port] - dot(&row[..i], &forces)) / row[i];
        }
        let mut drifts = push[storeys.clone()].to_vec();
        for (i, (row, &port)) in factor.chunks(taut.len().max(1)).zip(taut).enumerate().rev() {
            let force = forces[i] / row[i];
            forces.iter_mut().zip(&row[..i]).for_each(|(other, entry)| *other -= entry * force);
            let column = &self.flexibility.col_as_slice(port)[storeys.clone()];
            drifts.iter_mut().zip(column).for_each(|(drift, flexibility)| *drift -= flexibility * force);
        }
        drifts
    }
}
