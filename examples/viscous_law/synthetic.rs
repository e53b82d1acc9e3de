//! A synthetic test in tension and compression. It is no measurement: the published one is not available.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use sma_cosim::calibrate::TensileTest;
use sma_cosim::genetic::Random;

/// Pa s. At the test's 5e-4 /s or so, this gives a loop about 150 MPa high.
pub const VISCOSITY: f64 = 1.5e11;
/// K.
pub const TEMPERATURE: f64 = 298.0;

/// The stress at rest. As in TiNi, the plateau is higher and shorter in compression.
pub fn equilibrium(strain: f64) -> f64 {
    let (plateau, length) = if strain >= 0.0 { (300e6, 0.06) } else { (420e6, 0.04) };
    plateau * (40e9 * strain / plateau).tanh() + 1e9 * strain + 150e6 * (strain / length).powi(5)
}

/// A slow sine of stress, with 2 MPa of noise on the load cell.
///
/// It stops while the wire is loaded again. The rough stage's regression is exact only for a closed loop, so this
/// leaves the refinement some work.
pub fn test() -> TensileTest {
    const PERIOD: f64 = 400.0;
    const SUBSTEPS: u32 = 200;
    let stress = |time: f64| {
        let sine = (TAU * time / PERIOD).sin();
        sine * if sine > 0.0 { 520e6 } else { 640e6 }
    };
    let time: Vec<f64> = (0..=290).map(|row| 1.6 * f64::from(row)).collect();
    let (mut strain, mut random) = (vec![0.0], Random::seed_from_u64(1));
    for &[from, to] in time.array_windows() {
        let dt = (to - from) / f64::from(SUBSTEPS);
        let flow = |strain: f64, substep| {
            strain + dt * (stress(from + dt * f64::from(substep)) - equilibrium(strain)) / VISCOSITY
        };
        strain.push((0..SUBSTEPS).fold(strain[strain.len() - 1], flow));
    }
    TensileTest {
        file: "synthetic tension and compression".into(),
        stress: time.iter().map(|&time| stress(time) + random.random_range(-2e6..2e6)).collect(),
        temperature: Some(vec![TEMPERATURE; time.len()]),
        time: Some(time),
        strain,
        ..TensileTest::default()
    }
}
