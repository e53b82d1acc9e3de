//! Tests as laboratories run them: many cycles, slack, holds and warm-up; and tests of other things.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use sma_cosim::calibrate::{Calibration, LawKind, Options, TensileTest, calibrate};
use sma_cosim::genetic::Random;

use crate::common::shared;
use crate::wires::{MODULUS, Textbook, WIRE, at_temperature, error_on, fit, noisy, path, plain, test_of};

fn chosen(calibration: &Calibration) -> Vec<usize> {
    calibration.scores[0].chosen().map(|cycle| cycle.number).collect()
}

/// A wire whose plateau drops by 20 MPa a cycle, and which lengthens by 0.05 % in each.
fn training(cycles: u32) -> TensileTest {
    let (mut strain, mut stress) = (Vec::new(), Vec::new());
    for cycle in (0..cycles).map(f64::from) {
        let strains = path(&[0.05, 0.0], 250);
        let wire = Textbook { upper: WIRE.upper + 20e6 * (f64::from(cycles) - 1.0 - cycle), ..WIRE };
        stress.extend(wire.stresses(&strains.iter().map(|strain| strain - 5e-4 * cycle).collect_vec()));
        strain.extend(strains);
    }
    test_of(strain, stress)
}

#[test]
fn the_settled_last_cycle_is_the_default_and_any_can_be_chosen() {
    let tests = [training(8)];
    let last = fit(&tests, LawKind::Hysteron);
    assert_eq!(chosen(&last), [8]);
    assert!(error_on(&last.model, &WIRE.test(&path(&[0.04, 0.0], 100))) < 0.002);
    let starts = last.scores[0].cycles.iter().map(|cycle| cycle.measured.corner_stresses[0] / 1e6).collect_vec();
    assert_abs_diff_eq!(starts[..], [590.0, 570.0, 550.0, 530.0, 510.0, 490.0, 470.0, 450.0][..], epsilon = 6.0);

    let with = |cycle: &str| calibrate(&tests, &Options { cycle: cycle.parse().unwrap(), ..Options::default() });
    let second = with("2").unwrap();
    assert!(chosen(&second) == [2] && second.scores[0].cycles[1].relative_rmse < 0.01);
    assert_eq!(chosen(&with("all").unwrap()).len(), 8);
    assert!(with("9").unwrap_err().to_string().contains("its last, which is cycle 8"));
}

#[test]
fn a_cut_off_cycle_is_left_out_and_a_larger_earlier_one_is_kept() {
    let calibration = fit(&[WIRE.test(&path(&[0.06, 0.0, 0.06, 0.0, 0.02, 0.0, 0.03], 100))], LawKind::Hysteron);
    assert_eq!(chosen(&calibration), [2, 3]);
    assert!(calibration.notes().join("").contains("part-way through cycle 4"));
}

#[test]
fn inner_loops_belong_to_their_cycle() {
    for turns in [&[0.05, 0.02, 0.04, 0.01, 0.06, 0.0][..], &[0.05, 0.02, 0.05, 0.02]] {
        let calibration = fit(&[WIRE.test(&path(turns, 100))], LawKind::Hysteron);
        let cycle = calibration.scores[0].cycles.iter().exactly_one().unwrap();
        assert!((cycle.measured.corner_stresses[0] - 450e6).abs() < 10e6 && cycle.measured.corner_stresses[1] > 520e6);
        assert!(error_on(&calibration.model, &plain()) < 0.01);
    }
}

#[test]
fn slack_holds_and_warm_up_change_nothing() {
    // 1000 rows of warming, 0.4 % of slack, a hold on the plateau and another at the peak, and a rest at the end.
    let travel = path(&[0.054, 0.0], 540);
    let wait = |row: usize| if [0, 300, 540, 1080].contains(&row) { 1000 } else { 1 };
    let strains = travel.iter().enumerate().flat_map(|(row, &strain)| vec![strain; wait(row)]).collect_vec();
    let stress = WIRE.stresses(&strains.iter().map(|strain| strain - 0.004).collect_vec());
    let mut test = noisy(test_of(strains, stress));
    test.temperature = Some((0..test.strain.len()).map(|row| 290.0 + 0.03 * row.min(900) as f64).collect());

    let calibration = fit(&[test], LawKind::Hysteron);
    let cycle = calibration.scores[0].cycles.iter().exactly_one().unwrap();
    assert_abs_diff_eq!(cycle.strain_offset, 0.004, epsilon = 5e-5);
    assert_relative_eq!(cycle.rate.unwrap(), 1e-4, max_relative = 0.05);
    assert_relative_eq!(cycle.temperature.unwrap(), 317.0, max_relative = 1e-9);
    assert!(error_on(&calibration.model, &plain()) < 0.01);
    assert!(calibration.notes().join("").contains("becomes taut at 0.4"));
}

#[test]
fn sparse_rows_keep_their_zero() {
    let strains = (0..=24).map(|row| 0.03 * (1.0 - (f64::from(row) * std::f64::consts::PI / 6.0).cos())).collect_vec();
    assert!(WIRE.test(&strains).cycles().unwrap().cycles.iter().map(|cycle| cycle.strain_offset).eq([0.0; 2]));
}

#[test]
fn a_soft_start_is_not_slack() {
    let strains = path(&[0.05, 0.0], 500);
    let stress = WIRE.stresses(&strains.iter().map(|strain| strain - 0.4 * strain.min(0.003)).collect_vec());
    assert_eq!(noisy(test_of(strains, stress)).cycles().unwrap().cycles[0].strain_offset, 0.0);
}

#[test]
fn residual_strain_is_measured() {
    let strains = path(&[0.05, 0.0], 250);
    let unloading = strains.iter().map(|strain| (MODULUS * (strain - 0.003)).max(0.0));
    let stress = WIRE.stresses(&strains).into_iter().zip(unloading).enumerate();
    let stress = stress.map(|(row, (stress, limit))| if row > 250 { stress.min(limit) } else { stress }).collect();
    let cycle = &fit(&[test_of(strains, stress)], LawKind::Hysteron).scores[0].cycles[0];
    assert_abs_diff_eq!(cycle.measured.residual_strain, 0.003, epsilon = 1e-4);
    assert_abs_diff_eq!(cycle.fitted.residual_strain, 0.003, epsilon = 2e-4);
}

#[test]
fn a_test_needs_no_clock_and_no_temperature() {
    let bare = TensileTest { time: None, ..plain() };
    for law in LawKind::ALL {
        let calibration = fit(std::slice::from_ref(&bare), law);
        assert!(calibration.model.tested_rates().is_none() && calibration.scores[0].errors.relative_rmse < 0.05);
    }
    let mixed = fit(&[bare, at_temperature(plain(), 300.0)], LawKind::Hysteron).warnings.iter().join("");
    assert!(mixed.contains("taken to be at 2.0e-4 /s") && mixed.contains("taken to be at 26.9 C"), "{mixed}");
}

#[test]
fn what_is_no_superelastic_loop_is_refused() {
    let steel = |turns: &[f64]| {
        let strains = path(turns, 100);
        let step = |stress: &mut f64, (from, to): (&f64, &f64)| {
            *stress = (*stress + 200e9 * (to - from)).min(400e6);
            Some(*stress)
        };
        let stress = [0.0].into_iter().chain(strains.iter().tuple_windows().scan(0.0, step)).collect();
        test_of(strains, stress)
    };
    let backwards = TensileTest { stress: plain().stress.into_iter().rev().collect(), ..plain() };
    let in_per_cent = TensileTest { strain: path(&[5.0, 0.0], 250), ..plain() };
    for (test, cause) in [
        (WIRE.test(&path(&[0.05], 100)), "never unloaded"),
        (steel(&[0.02, 0.018]), "does not spring back"),
        (
            TensileTest {
                stress: steel(&[0.02, 0.0]).stress.iter().map(|stress| stress.max(0.0)).collect(),
                ..steel(&[0.02, 0.0])
            },
            "does not spring back",
        ),
        (WIRE.test(&path(&[0.008, 0.0], 100)), "along the line that it loaded on"),
        (backwards, "more on unloading"),
        (in_per_cent, "reaches 500 %"),
        (test_of(vec![0.01; 9], vec![1e8; 9]), "does not change"),
        (test_of(Vec::new(), Vec::new()), "fewer than five rows"),
    ] {
        let error = calibrate(&[test], &Options::default()).unwrap_err();
        let message = error.to_string();
        assert!(error.is_bad_input() && message.starts_with("wire.csv: this is not a superelastic loop"), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn real_tests_of_other_materials_are_refused() {
    for file in std::fs::read_dir(shared("data/wire-tests/machines")).unwrap() {
        let (file, folder) = (file.unwrap().path(), tempfile::tempdir().unwrap());
        let arguments =
            ["calibrate", file.to_str().unwrap(), "--diameter", "2 mm", "--length", "100 mm", "-o", "w.toml"];
        assert!(crate::common::failure(folder.path(), &arguments, 2).contains("not a superelastic loop"));
    }
}

#[test]
fn any_rows_give_a_checked_model_or_a_refusal() {
    let mut random = Random::seed_from_u64(2);
    let mut fitted = 0;
    for case in 0..600 {
        let turns = (0..random.random_range(1..6)).map(|_| 0.01 * f64::from(random.random_range(-1..7))).chain([0.0]);
        let mut test = WIRE.test(&path(&turns.collect_vec(), random.random_range(1..6)));
        for _ in 0..random.random_range(0..4) {
            let row = random.random_range(0..test.stress.len());
            test.stress[row] = 2e8 * f64::from(random.random_range(-2..5));
        }
        let (law, as_published) = match case % 100 {
            0 => (LawKind::Gabp, case % 200 == 0),
            1..10 => (LawKind::Ode, case % 2 == 0),
            _ => (LawKind::ALL[case % 2], false),
        };
        let warm = at_temperature(plain(), 330.0);
        let tests = [at_temperature(test, 290.0), warm];
        match calibrate(
            &tests[..if case % 7 == 0 { 2 } else { 1 }],
            &Options { law, as_published, ..Options::default() },
        ) {
            Ok(calibration) => fitted += usize::from(calibration.model.check().is_ok()),
            Err(error) => {
                // A spike can make a modulus absurd. No fit may break a law's other rules.
                let message = error.to_string();
                assert!(
                    error.is_bad_input() && message.contains("no wire") == message.contains("any material"),
                    "{case}: {message}"
                );
            }
        }
    }
    assert!(fitted > 200, "{fitted}");
}
