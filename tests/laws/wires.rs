//! Tests to calibrate on: the rebuilt loops, and synthetic ones from a wire that shares no code with the laws.

use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};
use sma_cosim::calibrate::{Calibration, CycleChoice, LawKind, Options, TensileTest, calibrate, score};
use sma_cosim::genetic::Random;
use sma_cosim::input::{TestOptions, read_test};
use sma_cosim::law::{Kernel, Model, Specimen};

use crate::common::{project, shared};

pub fn rebuilt_path(amplitude: u32, speed: u32) -> String {
    project(&format!("examples/lab-frame/tests/loop_{amplitude}pct_{speed}mmmin.csv")).display().to_string()
}

pub fn read(path: &str) -> TensileTest {
    read_test(path.as_ref(), &TestOptions::default()).unwrap()
}

/// The rebuilt loops of these amplitudes in per cent, at all four speeds.
pub fn rebuilt(amplitudes: &[u32]) -> Vec<TensileTest> {
    iproduct!(amplitudes, [10, 30, 60, 90]).map(|(&amplitude, speed)| read(&rebuilt_path(amplitude, speed))).collect()
}

pub fn fit(tests: &[TensileTest], law: LawKind) -> Calibration {
    calibrate(tests, &Options { law, ..Options::default() }).unwrap()
}

/// The model's relative RMSE on the test's last cycle.
pub fn error_on(model: &Model, test: &TensileTest) -> f64 {
    score(model, test, CycleChoice::Last).unwrap().errors.relative_rmse
}

/// From zero through `turns`, with `steps` rows on the way to each.
pub fn path(turns: &[f64], steps: u32) -> Vec<f64> {
    let legs = [0.0].iter().chain(turns).tuple_windows();
    let rows = legs.flat_map(|(from, to)| {
        (1..=steps).rev().map(move |left| to + (from - to) * f64::from(left - 1) / f64::from(steps))
    });
    [0.0].into_iter().chain(rows).collect()
}

pub fn stresses(kernel: &Kernel, strains: &[f64]) -> Vec<f64> {
    let mut state = kernel.initial_state();
    strains.iter().map(|&strain| kernel.advance(&mut state, strain, 1.0).stress).collect()
}

/// A flag as the textbooks draw it: elastic between an upper and a lower line.
#[derive(Clone, Copy)]
pub struct Textbook {
    pub upper: f64,
    pub lower: f64,
}

pub const WIRE: Textbook = Textbook { upper: 450e6, lower: 180e6 };
pub const MODULUS: f64 = 45e9;
pub const PLATEAU_MODULUS: f64 = 1.8e9;

impl Textbook {
    pub fn raised(self, by: f64) -> Self {
        Self { upper: self.upper + by, lower: self.lower + by }
    }

    pub fn stresses(self, strains: &[f64]) -> Vec<f64> {
        let line = |knee: f64, strain: f64| (MODULUS * strain).min(knee + PLATEAU_MODULUS * (strain - knee / MODULUS));
        let (mut stress, mut last) = (0.0, 0.0);
        let step = |strain: f64| {
            stress = (stress + MODULUS * (strain - last)).min(line(self.upper, strain)).max(line(self.lower, strain));
            last = strain;
            stress
        };
        strains.iter().map(|strain| strain.max(0.0)).map(step).collect()
    }

    /// A test with a row a second.
    pub fn test(self, strains: &[f64]) -> TensileTest {
        test_of(strains.to_vec(), self.stresses(strains))
    }
}

/// One loop to 5 %.
pub fn plain() -> TensileTest {
    WIRE.test(&path(&[0.05, 0.0], 250))
}

/// These stresses know no heat, so the specimen is too thin to warm.
pub fn test_of(strain: Vec<f64>, stress: Vec<f64>) -> TensileTest {
    let time = Some((0..strain.len()).map(|row| row as f64).collect());
    let specimen = Specimen { diameter: Some(sma_cosim::units::Length(1e-6)), length: None };
    TensileTest { file: "wire.csv".into(), specimen, time, strain, stress, ..TensileTest::default() }
}

pub fn at_temperature(test: TensileTest, kelvin: f64) -> TensileTest {
    TensileTest { temperature: Some(vec![kelvin; test.strain.len()]), ..test }
}

/// Adds up to 0.005 % of strain and 4 MPa.
pub fn noisy(mut test: TensileTest) -> TensileTest {
    let mut random = Random::seed_from_u64(5);
    test.strain.iter_mut().for_each(|strain| *strain += random.random_range(-5e-5..5e-5));
    test.stress.iter_mut().for_each(|stress| *stress += random.random_range(-4e6..4e6));
    test
}

/// The stress of a virgin wire at `strain`, under the model's default conditions.
pub fn loading_stress(model: &Model, strain: f64) -> f64 {
    stresses(&model.law.kernel(model.conditions(None, None)), &[strain])[0]
}

/// A measured test of the reference data.
pub fn real(celsius: u32) -> TensileTest {
    read(&shared(&format!("data/wire-tests/tamu/pseudoelastic_{celsius}C.xlsx")))
}

/// A file of the reference cases.
pub fn case(name: &str) -> TensileTest {
    read(&shared(&format!("cases/{name}.csv")))
}
