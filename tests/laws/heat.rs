//! A wire that heats itself: the second law, its limits in rate, thermal hysteresis, and its calibration.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sma_cosim::calibrate::{LawKind, TensileTest};
use sma_cosim::drive::{Control, Curve, Loading, Settings, drive_model};
use sma_cosim::input::{TestOptions, read_history, read_model};
use sma_cosim::law::{Assumption, Exposure, Heat, Law, Model, Specimen};
use sma_cosim::units::Length;

use crate::common::{project, shared};
use crate::flag::PLAIN;
use crate::safety::MODELS;
use crate::wires::{MODULUS, PLATEAU_MODULUS, Textbook, WIRE, at_temperature, error_on, fit, path, real, stresses};

const ROOM: f64 = 293.15;
const SLOPE: f64 = 6.5e6;

fn flag(more: &str) -> Model {
    let heat = "stress_temperature_slope = '6.5 MPa/K'\nreference_temperature = '20 C'";
    Model::from(toml::from_str::<Law>(&format!("{PLAIN}{heat}\n{more}")).unwrap())
}

fn of_diameter(diameter: f64) -> Settings {
    Settings { specimen: Specimen { diameter: Some(Length(diameter)), length: None }, ..Settings::default() }
}

fn at_rate(model: &Model, strains: &[f64], rate: f64, settings: &Settings) -> Curve {
    let steps = strains.array_windows().map(|[from, to]| (to - from).abs() / rate);
    let time = [0.0].into_iter().chain(steps).scan(0.0, |now, step| Some(*now + step).inspect(|then| *now = *then));
    let loading =
        Loading { control: Control::Strain, time: Some(&time.collect_vec()), values: strains, temperature: None };
    drive_model(model, &loading, settings).unwrap()
}

#[test]
fn from_rest_no_closed_history_gives_out_work_and_any_step_gives_the_same_stress() {
    // Each leg goes to a node of one grid of strain, in a time for each cell, and is followed by a hold.
    const GRID: f64 = 1e-4;
    let legs = prop::collection::vec((-20..700, prop_oneof![Just(1), Just(10)], -5.0..1.0, -3.0..2.5), 1..6);
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    for model in MODELS.iter() {
        let outcome = TestRunner::new(config.clone()).run(&(250.0..350.0, legs.clone()), |(air, legs)| {
            let kernel = model.kernel(&Exposure { temperature: Some(air), ..Exposure::default() });
            let ([mut fine, mut coarse], mut node, mut work) = ([kernel.initial_state(); 2], 0_i32, 0.0);
            for (to, shrink, decade, hold) in legs.into_iter().chain([(0, 1, 0.0, 0.0)]) {
                let (to, dt): (i32, f64) = (to / shrink, GRID / 10_f64.powf(decade));
                let (cells, direction) = ((to - node).abs(), f64::from((to - node).signum()));
                for cell in 0..cells {
                    let start = GRID * (f64::from(node) + direction * f64::from(cell));
                    work +=
                        direction * GRID * kernel.advance(&mut fine, start + 0.5 * direction * GRID, 0.5 * dt).stress;
                    kernel.advance(&mut fine, start + direction * GRID, 0.5 * dt);
                }
                let (end, hold) = (GRID * f64::from(to), 10_f64.powf(hold));
                kernel.advance(&mut coarse, end, f64::from(cells) * dt);
                let [a, b] = [&mut fine, &mut coarse].map(|state| kernel.advance(state, end, hold).stress);
                assert!(a >= 0.0 && (end > 0.0 || a == 0.0) && (a - b).abs() < 8e6, "{a} against {b} at {end}");
                node = to;
            }
            assert!(work > -1.0, "{work} J/m3");
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", model.law.name()));
    }
}

#[test]
fn the_error_falls_with_the_step() {
    let peak = |steps| at_rate(&flag(""), &path(&[0.06, 0.0], steps), 2e-3, &Settings::default()).peak_stress();
    let [coarse, fine, finest] = [60, 600, 60_000].map(peak);
    assert!((coarse - finest).abs() < 1e6 && (fine - finest).abs() < 0.2 * (coarse - finest).abs());
}

#[test]
fn a_slow_wire_follows_the_isothermal_law() {
    let strains = path(&[0.05, 0.02, 0.04, -0.01], 50);
    for model in MODELS.iter() {
        let slow = at_rate(model, &strains, 1e-10, &Settings { rate: Some(1e-3), ..Settings::default() });
        let isothermal = stresses(&model.law.kernel(model.conditions(Some(1e-3), None)), &strains);
        assert_abs_diff_eq!(slow.stress[..], isothermal[..], epsilon = 1e3);
    }
}

#[test]
fn a_fast_wire_follows_the_adiabatic_closed_form() {
    let curve = at_rate(&flag(""), &path(&[0.06], 3000), 1e4, &Settings::default());
    let (stress, temperature) = (curve.peak_stress(), curve.peak_temperature().unwrap());
    // capacity dT = (slope T + half the loop's height) d(transformation strain)
    let (transformed, friction) = (0.06 - stress / MODULUS, 0.5 * (WIRE.upper - WIRE.lower) / SLOPE);
    let expected = (ROOM + friction) * (SLOPE * transformed / Heat::USUAL_CAPACITY).exp() - friction;
    let hardening = 1.0 / (1.0 / PLATEAU_MODULUS - 1.0 / MODULUS);
    assert_abs_diff_eq!(temperature, expected, epsilon = 0.01);
    assert_relative_eq!(stress, WIRE.upper + hardening * transformed + SLOPE * (expected - ROOM), max_relative = 1e-4);
}

#[test]
fn loop_energy_peaks_at_a_middle_rate_which_is_lower_for_thicker_wire() {
    let best_rate = |diameter: f64| {
        let energy = |rate: f64| at_rate(&flag(""), &path(&[0.06, 0.0], 300), rate, &of_diameter(diameter)).work();
        let rates = (-24..=0).map(|quarter| 10_f64.powf(0.25 * f64::from(quarter)));
        let best = rates.max_by(|&a, &b| energy(a).total_cmp(&energy(b))).unwrap();
        assert!(energy(best) > 1.15 * energy(1e-6) && energy(1e-6) > energy(1.0));
        best
    };
    assert!(best_rate(0.5e-3) > 3.0 * best_rate(2e-3));
}

#[test]
fn a_diameter_that_would_turn_cooling_into_heating_is_refused() {
    let loading =
        Loading { control: Control::Strain, time: Some(&[0.0, 1.0]), values: &[0.0, 0.05], temperature: None };
    let error = drive_model(&flag(""), &loading, &of_diameter(-1e-3)).unwrap_err();
    assert_eq!(error.to_string(), "the diameter must be above zero");
}

/// Loads at 40 C to a strain or a stress, holds that, and then cools slowly to 0 C and warms again.
fn cooled_and_warmed(model: &Model, control: Control, held: f64) -> Curve {
    let values = [vec![0.0], vec![held; 81]].concat();
    let temperature = [40].into_iter().chain((-40..=40).map(i32::abs)).map(|celsius| 273.15 + f64::from(celsius));
    let time = (0..82).map(|row| 1e5 * f64::from(row)).collect_vec();
    let loading =
        Loading { control, time: Some(&time), values: &values, temperature: Some(&temperature.collect_vec()) };
    drive_model(model, &loading, &Settings::default()).unwrap()
}

#[test]
fn a_change_of_air_moves_along_the_plateaus_with_hysteresis() {
    let wire = |kelvin: f64| Textbook { lower: 230e6, ..WIRE }.raised(SLOPE * (kelvin - ROOM));
    let test = |kelvin: f64| at_temperature(wire(kelvin).test(&path(&[0.05, 0.0], 200)), kelvin);
    let [upper, lower] =
        [&[0.025][..], &[0.05, 0.025]].map(|turns| move |kelvin| *wire(kelvin).stresses(turns).last().unwrap());
    for (law, tests) in
        iproduct!([LawKind::Flag, LawKind::Hysteron], [vec![test(313.15)], vec![test(273.15), test(313.15)]])
    {
        let model = fit(&tests, law).model;
        let stress = cooled_and_warmed(&model, Control::Strain, 0.025).stress;
        let expected = [upper(313.15), upper(273.15), upper(273.15), lower(313.15)];
        assert_relative_eq!([stress[1], stress[41], stress[61], stress[81]][..], expected[..], max_relative = 0.02);
        let strain = cooled_and_warmed(&model, Control::Stress, 420e6).strain;
        assert!(strain[1] < 0.01 && strain[41] > 0.05 && strain[61] > strain[21] + 0.03, "{law}: {strain:?}");
    }
}

fn heated_test(wire: &Model, rate: f64, convection: f64, turns: &[f64]) -> TensileTest {
    let settings = Settings { convection: Some(convection), ..of_diameter(1e-3) };
    let Curve { time, strain, stress, temperature, .. } = at_rate(wire, &path(turns, 300), rate, &settings);
    let (time, temperature) = (Some(time), Some(temperature));
    TensileTest {
        file: "wire.csv".into(),
        specimen: settings.specimen,
        time,
        strain,
        stress,
        temperature,
        notes: Vec::new(),
    }
}

#[test]
fn heat_in_a_fast_test_is_not_counted_twice() {
    let slow = WIRE.test(&path(&[0.05, 0.0], 200));
    for (law, cycles) in iproduct!([LawKind::Flag, LawKind::Hysteron], [1, 6]) {
        let test = heated_test(&flag(""), 0.01, Heat::still_air(1e-3), &[0.06, 0.0].repeat(cycles));
        let calibration = fit(&[TensileTest { temperature: None, ..test }], law);
        let errors = [calibration.scores[0].errors.relative_rmse, error_on(&calibration.model, &slow)];
        assert!(errors.iter().all(|&error| error < 0.005), "{law}, {cycles}: {errors:?}");
        let assumed = calibration.model.heat_summary(&Exposure::default()).unwrap().assumed;
        assert!(assumed.contains(&Assumption::StressTemperatureSlope) && assumed.contains(&Assumption::HeatCapacity));
    }
}

#[test]
fn several_rates_or_a_measured_temperature_give_the_constants_of_heat() {
    let test = |rate| heated_test(&flag("heat_capacity = '2.5 MJ/(m^3*K)'"), rate, 60.0, &[0.06, 0.0]);
    let unmeasured = [1e-4, 2e-3, 0.05].map(|rate| TensileTest { temperature: None, ..test(rate) });
    for tests in [&unmeasured[..], &[test(2e-3)]] {
        let model = fit(tests, LawKind::Hysteron).model;
        let heat = model.heat_summary(&Exposure::default()).unwrap();
        assert_relative_eq!(
            [heat.heat_capacity_j_m3_k, heat.convection_w_m2_k][..],
            [2.5e6, 60.0][..],
            max_relative = 0.05
        );
        assert!(matches!(&model.law, Law::Hysteron(law) if law.stations().len() == 1), "heat explains the rates");
        assert!(error_on(&model, &WIRE.test(&path(&[0.05, 0.0], 200))) < 0.01);
    }
}

#[test]
fn several_temperatures_give_the_slope() {
    let test = |kelvin: f64| at_temperature(WIRE.raised(7e6 * (kelvin - ROOM)).test(&path(&[0.05, 0.0], 200)), kelvin);
    for law in [LawKind::Flag, LawKind::Hysteron] {
        let heat = fit(&[test(283.0), test(323.0)], law).model.heat_summary(&Exposure::default()).unwrap();
        assert_relative_eq!(heat.stress_temperature_slope_pa_k, 7e6, max_relative = 0.005);
        assert!(!heat.assumed.contains(&Assumption::StressTemperatureSlope));
    }
}

#[test]
fn a_fitted_model_of_format_1_gains_a_slope_and_loses_nothing() {
    for law in ["flag", "hysteron", "ode", "gabp"] {
        let file = project(&format!("tests/product/stored/format-1/{law}.toml"));
        let (stored, model): (Model, _) =
            (toml::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap(), read_model(&file).unwrap());
        assert_eq!((model.format, &model.fit, &model.specimen), (2, &stored.fit, &stored.specimen));
        assert_eq!(model.law.heat().slope.unwrap().0, Heat::USUAL_SLOPE);
        assert_eq!(
            model.tested.as_ref().unwrap().assumed,
            [Assumption::StressTemperatureSlope, Assumption::IsothermalTests]
        );
        let [before, after] =
            [&stored, &model].map(|model| stresses(&model.law.kernel(model.conditions(None, None)), &[0.05, 0.02]));
        assert_eq!(before, after);
        assert_eq!(toml::from_str::<Model>(&model.to_toml()).unwrap().migrated(), model);
    }
    let by_hand: Model = toml::from_str(&format!("format = 1\n[law]\n{PLAIN}")).unwrap();
    assert_eq!(by_hand.migrated().law.heat().slope, None);
}

#[test]
#[ignore = "needs the reference data"]
fn a_real_wire_follows_its_slope_outside_its_test() {
    let plateaus =
        |model: Model, kelvin| stresses(&model.law.kernel(model.conditions(None, Some(kelvin))), &[0.025, 0.04, 0.025]);
    for celsius in [0, 100] {
        let [predicted, tested] =
            [40, celsius].map(|at| plateaus(fit(&[real(at)], LawKind::Hysteron).model, 273.15 + f64::from(celsius)));
        println!("{celsius} C: {predicted:?} against {tested:?}");
        assert!([0, 2].iter().all(|&plateau| (predicted[plateau] / tested[plateau] - 1.0).abs() < 0.2));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn a_real_wire_that_is_held_cooled_and_warmed_ends_on_its_lower_plateau() {
    let history = read_history(shared("cases/hold-and-cool.csv").as_ref(), &TestOptions::default()).unwrap();
    for tests in [&[0, 40, 100].map(real)[..], &[real(40)]] {
        let model = fit(tests, LawKind::Hysteron).model;
        let curve = drive_model(&model, &Loading::of(&history, None).unwrap(), &Settings::default()).unwrap();
        assert_relative_eq!(*curve.stress.last().unwrap(), 305e6, max_relative = 0.05);
    }
}
