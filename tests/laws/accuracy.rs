//! How closely the laws fit, and how well they predict what they were not fitted on.

use approx::assert_relative_eq;
use itertools::{Itertools, iproduct};
use sma_cosim::calibrate::{CycleChoice, LawKind, Score, TensileTest, score};
use sma_cosim::law::Law;

use crate::wires::{
    MODULUS, PLATEAU_MODULUS, WIRE, at_temperature, error_on, fit, noisy, path, read, real, rebuilt, rebuilt_path,
    stresses, test_of,
};

#[test]
fn the_rebuilt_loops_give_the_published_tables() {
    // From "Optimized Neural Network Prediction Model of Shape Memory Alloy and Its Application for Structural
    // Vibration Control": the corners in MPa, then energy in MJ/m3, damping in % and secant stiffness in GPa.
    for (amplitude, speed, corners, [energy, damping, secant]) in [
        (3, 10, [432.90, 496.56, 260.65, 120.96], [4.46, 4.18, 18.88]),
        (6, 10, [420.17, 509.30, 254.65, 101.86], [12.70, 6.09, 9.21]),
        (8, 10, [432.90, 515.66, 254.65, 70.03], [20.76, 6.60, 7.81]),
        (6, 30, [426.54, 515.36, 280.11, 107.59], [12.31, 6.25, 8.70]),
        (6, 60, [420.17, 502.93, 326.04, 109.86], [11.93, 6.15, 8.58]),
        (6, 90, [420.17, 502.93, 331.94, 118.23], [10.52, 5.34, 8.71]),
    ] {
        let cycle = &fit(&[read(&rebuilt_path(amplitude, speed))], LawKind::Hysteron).scores[0].cycles[0];
        for figures in [cycle.measured, cycle.fitted] {
            assert_relative_eq!(figures.dissipated_energy, energy * 1e6, max_relative = 0.01);
            assert_relative_eq!(figures.secant_stiffness, secant * 1e9, max_relative = 0.01);
            assert_relative_eq!(figures.damping_ratio, damping / 100.0, max_relative = 0.015);
            assert!(figures.residual_strain.abs() < 1e-4);
        }
        for (found, published) in cycle.measured.corner_stresses.iter().zip(corners) {
            assert!((found / 1e6 - published).abs() < 21.0, "{amplitude} %, {speed}: {found} against {published}");
        }
    }
}

#[test]
fn each_rebuilt_loop_comes_back_within_one_per_cent() {
    for test in rebuilt(&[3, 6, 8]) {
        let cycle = &fit(&[test], LawKind::Hysteron).scores[0].cycles[0];
        assert!(cycle.relative_rmse < 0.01);
        assert_relative_eq!(cycle.fitted.dissipated_energy, cycle.measured.dissipated_energy, max_relative = 0.01);
        assert_relative_eq!(cycle.fitted.secant_stiffness, cycle.measured.secant_stiffness, max_relative = 0.01);
    }
}

#[test]
fn an_amplitude_that_was_held_out_is_predicted() {
    for (law, most) in [(LawKind::Hysteron, 0.04), (LawKind::Gabp, 0.05)] {
        let model = fit(&rebuilt(&[3, 8]), law).model;
        let errors = rebuilt(&[6]).iter().map(|test| error_on(&model, test)).collect_vec();
        assert!(errors.iter().all(|&error| error <= most), "{law}: {errors:?}");
    }
}

#[test]
fn a_flag_comes_back_as_it_was() {
    let Law::Flag(flag) = fit(&[noisy(WIRE.test(&path(&[0.06, 0.0], 2000)))], LawKind::Flag).model.law else {
        panic!()
    };
    assert_relative_eq!(flag.modulus.0, MODULUS, max_relative = 0.01);
    assert_relative_eq!(flag.plateau_modulus.0, PLATEAU_MODULUS, max_relative = 0.02);
    assert_relative_eq!(flag.activation_stress.0, WIRE.upper, max_relative = 0.005);
    assert_relative_eq!(flag.beta, 0.6, max_relative = 0.005);
    assert!(flag.hardening_strain.unwrap().0 >= 0.06, "the loop shows no hardening");
}

#[test]
fn martensite_hardening_is_found() {
    let (wire, strains) = (crate::flag::data_sheet(), path(&[0.08, 0.0], 200));
    let test = [test_of(strains.clone(), stresses(&wire.law.kernel(wire.conditions(None, None)), &strains))];
    let Law::Flag(flag) = fit(&test, LawKind::Flag).model.law else { panic!() };
    assert_relative_eq!(flag.hardening_strain.unwrap().0, 0.06, max_relative = 0.005);
    assert_relative_eq!(flag.martensite_modulus.unwrap().0, 20e9, max_relative = 0.01);
    assert!(fit(&test, LawKind::Hysteron).scores[0].errors.relative_rmse < 0.002);
}

#[test]
fn one_plain_loop_predicts_inner_loops_at_any_sampling() {
    let unseen = WIRE.test(&path(&[0.02, 0.004, 0.04, 0.025, 0.035, 0.01, 0.055, 0.0], 100));
    for (steps, (law, most)) in
        iproduct!([30, 5000], [(LawKind::Hysteron, 0.01), (LawKind::Gabp, 0.025), (LawKind::Ode, 0.06)])
    {
        let error = error_on(&fit(&[noisy(WIRE.test(&path(&[0.06, 0.0], steps)))], law).model, &unseen);
        assert!(error < most, "{law} from {steps} rows: {error}");
    }
}

#[test]
fn temperature_acts_through_the_data() {
    let test = |kelvin: f64, amplitude| {
        at_temperature(WIRE.raised(6e6 * (kelvin - 293.0)).test(&path(&[amplitude, 0.0], 200)), kelvin)
    };
    for (law, most) in [(LawKind::Hysteron, 0.01), (LawKind::Flag, 0.002), (LawKind::Gabp, 0.03), (LawKind::Ode, 0.07)]
    {
        // The warm test stops short, so the law has to borrow the rest of that loop from the cold one.
        let model = fit(&[test(343.0, 0.04), test(273.0, 0.06)], law).model;
        let errors = [280.0, 305.0, 335.0].map(|kelvin| error_on(&model, &test(kelvin, 0.05)));
        assert!(errors.iter().all(|&error| error < most), "{law}: {errors:?}");
        assert_eq!(model.conditions(None, None).temperature, 273.0, "the tested one nearest to 20 C");
    }
}

#[test]
fn rate_acts_through_the_data_and_is_held_outside_it() {
    let test = |seconds: f64, rise: f64| {
        let test = WIRE.raised(rise).test(&path(&[0.05, 0.0], 100));
        TensileTest { time: Some((0..=200).map(|row| seconds * f64::from(row)).collect()), ..test }
    };
    let model = fit(&[test(1.0, 0.0), test(0.01, 60e6)], LawKind::Hysteron).model;
    assert_relative_eq!(model.conditions(None, None).rate, 0.05, max_relative = 1e-6);
    assert!(error_on(&model, &test(0.1, 30e6)) < 0.005);

    let faster = score(&model, &test(1e-4, 60e6), CycleChoice::Last).unwrap();
    assert!(faster.errors.relative_rmse < 0.005);
    assert!(faster.notes.iter().join("").contains("5.0e0 /s is outside the 5.0e-4 to 5.0e-2 /s"), "{:?}", faster.notes);
}

#[test]
#[ignore = "needs the reference data"]
fn each_real_test_is_fitted_closely() {
    for test in [0, 40, 100].map(|celsius| [real(celsius)]) {
        for (law, rmse, energy) in
            [(LawKind::Hysteron, 0.02, 0.02), (LawKind::Gabp, 0.025, 0.05), (LawKind::Ode, 0.08, 0.1)]
        {
            let Score { file, errors, energy_error, cycles, .. } = fit(&test, law).scores.remove(0);
            assert_eq!(cycles[0].strain_offset, 0.0, "these wires are taut from the start");
            assert!(
                errors.relative_rmse <= rmse && energy_error.abs() <= energy,
                "{file:?} {law}: {errors:?} {energy_error}"
            );
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn one_model_covers_the_real_temperatures() {
    for score in fit(&[0, 40, 100].map(real), LawKind::Hysteron).scores {
        assert!(score.errors.relative_rmse <= 0.025, "{:?}: {:?}", score.file, score.errors);
    }
    assert!(error_on(&fit(&[0, 100].map(real), LawKind::Hysteron).model, &real(40)) <= 0.08);
}
