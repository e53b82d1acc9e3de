//! A Landau free energy, the ten-unit net fitted to it, and the loadings that show its phase transformations.

use std::f64::consts::TAU;

use itertools::iproduct;
use sma_cosim::calibrate::{Sample, fit_net};
use sma_cosim::drive::{Control, Loading, Settings, drive_model};
use sma_cosim::law::{Law, Model, Viscous};

/// The energy's derivative by strain, in Falk's form, with a term in strain squared for the asymmetry.
/// The constants are this example's own choice.
pub fn stress(strain: f64, temperature: f64) -> f64 {
    4.8e7 * (temperature - 208.0) * strain + 1e9 * strain.powi(2) - 6e11 * strain.powi(3) + 4.5e13 * strain.powi(5)
}

/// The viscous neural law with ten hidden units, fitted to [`stress`].
pub fn fitted() -> Viscous {
    let grid = iproduct!(-26..=26, 0..=11).map(|(i, j)| (0.005 * f64::from(i), 195.0 + 10.0 * f64::from(j)));
    // The wire switches at tens of MPa, so that is where the fit has to be close.
    let sample = |(strain, temperature): (f64, f64)| {
        let stress = stress(strain, temperature);
        Sample { inputs: vec![strain, temperature], stress, weight: 1.0 / (40e6 + stress.abs()) }
    };
    let samples: Vec<Sample> = grid.map(sample).filter(|sample| sample.stress.abs() < 600e6).collect();
    Viscous { viscosity: 2e6, net: fit_net(&samples, 10, 1) }
}

/// A slow history of stress and temperature, in which one of the two varies.
pub struct Case {
    pub name: &'static str,
    pub thermal: bool,
    time: Vec<f64>,
    stress: Vec<f64>,
    temperature: Vec<f64>,
}

const STEPS: u32 = 4000;

impl Case {
    pub fn all() -> [Self; 4] {
        let cooled = |share: f64| 200.0 + 200.0 * (share - 0.5).abs();
        // The extra quarter turn closes the loop.
        let sine = |amplitude: f64, share: f64| amplitude * (1.25 * TAU * share).sin();
        [
            Self::new("+10 MPa", true, |share| (10e6, cooled(share))),
            Self::new("-10 MPa", true, |share| (-10e6, cooled(share))),
            Self::new("205 K", false, |share| (sine(260e6, share), 205.0)),
            Self::new("255 K", false, |share| (sine(100e6, share.min(0.8)), 255.0)),
        ]
    }

    fn new(name: &'static str, thermal: bool, at: impl Fn(f64) -> (f64, f64)) -> Self {
        let shares = || (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let (stress, temperature) = shares().map(at).unzip();
        Self { name, thermal, time: shares().map(|share| 1000.0 * share).collect(), stress, temperature }
    }

    /// The temperature in K or the stress in MPa, whichever varies.
    pub fn load(&self) -> Vec<f64> {
        if self.thermal { self.temperature.clone() } else { self.stress.iter().map(|stress| stress / 1e6).collect() }
    }

    /// The strain of the net, integrated in time.
    pub fn follow_net(&self, law: &Viscous) -> sma_cosim::Result<Vec<f64>> {
        let temperature = Some(&self.temperature[..]);
        let loading = Loading { control: Control::Stress, time: Some(&self.time), values: &self.stress, temperature };
        Ok(drive_model(&Model::from(Law::Viscous(law.clone())), &loading, &Settings::default())?.strain)
    }

    /// The strain of the polynomial in the slow limit: at each step it slides to the nearest stable balance.
    pub fn follow_polynomial(&self) -> Vec<f64> {
        let mut strain = 0.0;
        let slide = |(&load, &temperature): (&f64, &f64)| {
            let direction = (load - stress(strain, temperature)).signum();
            while (load - stress(strain, temperature)).signum() == direction {
                strain += 1e-6 * direction;
            }
            strain
        };
        self.stress.iter().zip(&self.temperature).map(slide).collect()
    }

    /// The [`load`](Self::load) at each jump of `strain`, after the wire has first settled into a phase.
    pub fn switches(&self, strain: &[f64]) -> Vec<f64> {
        let load = self.load();
        let jumps = |&step: &usize| (strain[step] - strain[step - 1]).abs() > 0.02;
        (STEPS as usize / 100..strain.len())
            .filter(jumps)
            .filter(|step| !jumps(&(step - 1)))
            .map(|step| load[step])
            .collect()
    }
}
