//! The flag from data-sheet figures, against closed forms.

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use sma_cosim::law::{Law, Model};

use crate::wires::{WIRE, path, stresses};

pub const PLAIN: &str = r#"kind = "flag"
modulus = "45 GPa"
plateau_modulus = "1.8 GPa"
activation_stress = "450 MPa"
beta = 0.6
"#;

pub fn data_sheet() -> Model {
    let figures = r#"stress_temperature_slope = "6 MPa/K"
        reference_temperature = "25 C"
        hardening_strain = "6 %"
        martensite_modulus = "20 GPa""#;
    Model::from(toml::from_str::<Law>(&format!("{PLAIN}{figures}")).unwrap())
}

fn at(model: &Model, temperature: Option<f64>, strains: &[f64]) -> Vec<f64> {
    stresses(&model.law.kernel(model.conditions(None, temperature)), strains)
}

#[test]
fn both_plateaus_rise_with_temperature() {
    let strains = path(&[0.05, 0.02, 0.04, 0.036, 0.045, -0.01, 0.008], 25);
    for (temperature, rise) in [(None, 0.0), (Some(318.15), 120e6), (Some(278.15), -120e6)] {
        let expected = WIRE.raised(rise).stresses(&strains);
        assert_abs_diff_eq!(at(&data_sheet(), temperature, &strains)[..], expected[..], epsilon = 1.0);
    }
}

#[test]
fn martensite_loads_and_unloads_along_one_line() {
    // The plateau ends at 450 + 1800 * 0.05 = 540 MPa, and the lower one lies 0.6 * 450 * (1 - 1.8 / 45) below it.
    let expected = [540e6, 940e6, 740e6, 540e6 - 45e9 * 0.002, 450e6 + 1.8e9 * 0.03 - 259.2e6];
    assert_abs_diff_eq!(at(&data_sheet(), None, &[0.06, 0.08, 0.07, 0.058, 0.04])[..], expected[..], epsilon = 1.0);
}

#[test]
fn says_when_it_is_too_cold_or_knows_no_temperature() {
    let told = |model: Model, kelvin| model.excursions(0.05, model.conditions(None, Some(kelvin))).iter().join("");
    assert_eq!(told(data_sheet(), 280.0), "");
    assert!(told(data_sheet(), 250.0).contains("too cold to re-centre"));
    assert!(told(Model::from(toml::from_str::<Law>(PLAIN).unwrap()), 313.15).contains("40.0 C has no effect"));
}

#[test]
fn names_its_transformed_strain() {
    let kernel = data_sheet().law.kernel(data_sheet().conditions(None, None));
    let mut state = kernel.initial_state();
    kernel.advance(&mut state, 0.03, 1.0);
    let [(name, transformed)] = kernel.outputs(&state)[..] else { panic!() };
    assert_eq!(name, "transformed_strain");
    assert_abs_diff_eq!(transformed, 0.03 - 450e6 / 45e9, epsilon = 1e-12);
}
