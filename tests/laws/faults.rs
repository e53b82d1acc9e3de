//! What goes wrong in a laboratory, and other set-ups than one wire from rest.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use itertools::{Itertools, iproduct, izip};
use sma_cosim::calibrate::{Calibration, LawKind, Options, TensileTest, best_fit, calibrate};
use sma_cosim::law::Law;

use crate::wires::{
    MODULUS, WIRE, case, error_on, fit, loading_stress, noisy, path, plain, rebuilt, stresses, test_of,
};

fn notes(calibration: &Calibration) -> String {
    calibration.notes().join("\n")
}

fn fitted_energy(calibration: &Calibration) -> f64 {
    calibration.scores[0].chosen().exactly_one().ok().unwrap().fitted.dissipated_energy
}

fn raised(mut test: TensileTest, by: f64) -> TensileTest {
    test.stress.iter_mut().for_each(|stress| *stress += by);
    test
}

#[test]
fn a_cycle_in_which_the_wire_breaks_is_left_out() {
    let whole = fitted_energy(&fit(&[plain()], LawKind::Hysteron));
    // The third cycle loads from row 800 and unloads from row 1000. The machine goes on, or the gauge recoils.
    for (row, recoils, noise) in iproduct!([830, 950, 1000, 1050, 1130], [false, true], [false, true]) {
        let mut test = WIRE.test(&path(&[0.05, 0.0].repeat(4), 200));
        test.stress[row + 1..].fill(0.0);
        if recoils {
            test.strain[row + 1..].fill(0.0);
        }
        let calibration = fit(&[if noise { noisy(test) } else { test }], LawKind::Hysteron);
        assert!(notes(&calibration).contains("breaks or slips in cycle 3"), "{row} {recoils}: {}", notes(&calibration));
        assert_relative_eq!(fitted_energy(&calibration), whole, max_relative = 0.02);
    }
}

#[test]
fn a_wire_that_tears_slowly_is_left_out_too() {
    let mut test = WIRE.test(&path(&[0.05, 0.0].repeat(2), 400));
    (0..).zip(&mut test.stress[1150..]).for_each(|(row, stress)| *stress *= (1.0 - 0.01 * f64::from(row)).max(0.0));
    let calibration = fit(&[test], LawKind::Hysteron);
    assert!(error_on(&calibration.model, &plain()) < 0.005 && notes(&calibration).contains("in cycle 2"));
}

#[test]
fn a_test_that_starts_under_load_keeps_its_modulus() {
    for (preload, cycles) in iproduct!([15e6, 60e6, 150e6], [1, 3]) {
        let travel = path(&[0.05, 0.0].repeat(cycles), 300);
        let stress = WIRE.stresses(&travel.iter().map(|travel| travel + preload / MODULUS).collect_vec());
        for law in [LawKind::Flag, LawKind::Hysteron] {
            let calibration = fit(&[test_of(travel.clone(), stress.clone())], law);
            assert_relative_eq!(loading_stress(&calibration.model, 0.005), 0.005 * MODULUS, max_relative = 0.01);
            assert!(notes(&calibration).contains("starts under load"));
        }
    }
}

#[test]
fn a_test_that_starts_on_the_plateau_keeps_its_zero() {
    let whole = WIRE.test(&path(&[0.02, 0.05, 0.0], 200));
    let model = fit(&[test_of(whole.strain[200..].into(), whole.stress[200..].into())], LawKind::Flag).model;
    assert!(error_on(&model, &plain()) < 0.01);
}

#[test]
fn slack_shows_the_load_cells_offset() {
    let travel = path(&[0.055, 0.0], 550);
    let slack = test_of(travel.clone(), WIRE.stresses(&travel.iter().map(|travel| travel - 0.005).collect_vec()));
    let mut broken = WIRE.test(&path(&[0.05, 0.0].repeat(2), 250));
    broken.stress[700..].fill(0.0);
    for (offset, test) in iproduct!([60e6, -25e6], [slack.clone(), noisy(slack), broken]) {
        let calibration = fit(&[raised(test, offset)], LawKind::Hysteron);
        assert!(error_on(&calibration.model, &plain()) < 0.01, "{offset}");
        assert!(notes(&calibration).contains("which is taken off"), "{}", notes(&calibration));
    }
}

#[test]
fn a_jittering_gauge_changes_nothing() {
    let mut test = WIRE.test(&path(&[0.05, 0.0], 1000));
    for dip in test.strain[300..1700].chunks_mut(90) {
        izip!(dip, [0.5, 1.0, 1.0, 0.5]).for_each(|(strain, depth)| *strain -= 0.002 * depth);
    }
    let calibration = fit(&[test], LawKind::Hysteron);
    assert!(calibration.scores[0].errors.relative_rmse < 0.005 && error_on(&calibration.model, &plain()) < 0.005);
}

fn assert_one_station(calibration: &Calibration) {
    let (Law::Hysteron(law), Some([slowest, fastest])) = (&calibration.model.law, calibration.model.tested_rates())
    else {
        panic!("{:?}", calibration.model)
    };
    assert_eq!((law.stations().len(), slowest), (1, fastest));
}

#[test]
fn replicates_at_one_crosshead_speed_have_one_rate() {
    // The gauge crawls until the transformation front reaches it, and then catches up.
    let rows = |range: std::ops::Range<usize>, step: f64| range.map(move |_| step);
    let leg = rows(0..50, 1.0).chain(rows(50..60, 13.0)).chain(rows(60..250, 70.0 / 190.0)).collect_vec();
    let steps = [0.0].iter().chain(&leg).chain(leg.iter().rev());
    let time = steps.scan(0.0, |time, step| Some(*time + step).inspect(|now| *time = *now)).collect();
    let calibration = fit(&[plain(), TensileTest { time: Some(time), ..plain() }], LawKind::Hysteron);
    assert_one_station(&calibration);
    assert_relative_eq!(calibration.model.conditions(None, None).rate, 2e-4, max_relative = 0.05);
}

#[test]
fn a_lower_plateau_near_zero_is_no_residual_strain() {
    let mut test = WIRE.test(&path(&[0.06, 0.017], 430));
    let unloading = izip!(&test.strain, &mut test.stress).skip(431);
    unloading.for_each(|(strain, stress)| *stress = (540e6 - MODULUS * (0.06 - strain)).max(7e8 * (strain - 0.017)));
    let cycle = &fit(&[test], LawKind::Hysteron).scores[0].cycles[0];
    assert_abs_diff_eq!(cycle.measured.residual_strain, 0.017, epsilon = 2e-4);
}

fn pair(wire: impl Fn(&[f64]) -> Vec<f64>, prestrain: f64, turns: &[f64]) -> TensileTest {
    let travel = path(turns, 200);
    let [one, other] = [1.0, -1.0].map(|sign| wire(&travel.iter().map(|at| prestrain + sign * at).collect_vec()));
    test_of(travel, izip!(one, other).map(|(one, other)| one - other).collect())
}

#[test]
fn two_opposed_wires_give_the_law_of_one() {
    for (prestrain, cycles, first) in iproduct!([0.0, -0.003, 0.005, 0.02], [1, 3], [1.0, -1.0]) {
        let travel = first * (0.05 - prestrain);
        let turns = [[travel, -travel].repeat(cycles), vec![0.0]].concat();
        let calibration = fit(&[noisy(pair(|strains| WIRE.stresses(strains), prestrain, &turns))], LawKind::Hysteron);
        let errors = [calibration.scores[0].errors.relative_rmse, error_on(&calibration.model, &plain())];
        assert!(errors.iter().all(|&error| error < 0.015), "{prestrain} {cycles} {first}: {errors:?}");
        assert!(notes(&calibration).contains("two opposed wires"));
        assert!(calibration.scores[0].cycles[0].measured.residual_strain.abs() < 1e-3);
    }
}

#[test]
fn opposed_wires_need_not_be_flags() {
    // With no clock the loop is fitted as it stands, heat and all.
    let single = TensileTest { time: None, ..rebuilt(&[6]).remove(0) };
    let model = fit(std::slice::from_ref(&single), LawKind::Hysteron).model;
    let kernel = model.law.kernel(model.conditions(None, None));
    for (prestrain, most) in [(0.0, 0.01), (0.01, 0.05)] {
        let travel = 0.06 - prestrain;
        let test = pair(|strains| stresses(&kernel, strains), prestrain, &[travel, -travel, travel, -travel, 0.0]);
        let error = error_on(&fit(&[test], LawKind::Hysteron).model, &single);
        assert!(error < most, "{prestrain}: {error}");
    }
}

#[test]
fn opposed_wires_that_stay_taut_are_refused() {
    let test = pair(|strains| WIRE.stresses(strains), 0.03, &[0.015, -0.015, 0.015, -0.015, 0.0]);
    let message = calibrate(&[test], &Options::default()).unwrap_err().to_string();
    assert!(message.contains("neither wire goes slack"), "{message}");
}

#[test]
fn a_fit_that_is_not_the_wire_is_refused() {
    let tests = [plain(), WIRE.raised(500e6).test(&path(&[0.05, 0.0], 250))];
    let message = calibrate(&tests, &Options::default()).unwrap_err().to_string();
    assert!(message.starts_with("wire.csv: the best `hysteron` law misses this test by"), "{message}");
    assert!(
        best_fit(&tests, &Options::default()).unwrap().scores.iter().any(|score| score.errors.relative_rmse > 0.15)
    );
}

#[test]
#[ignore = "needs the reference data"]
fn the_reference_faults_are_mended() {
    for name in ["wire-breaks", "wire-breaks-and-recoils"] {
        let calibration = fit(&[case(name)], LawKind::Hysteron);
        assert_relative_eq!(fitted_energy(&calibration), 12.4e6, max_relative = 0.01);
        assert!(notes(&calibration).contains("the wire breaks"));
    }
    let preloaded = fit(&[case("load-cell-offset")], LawKind::Hysteron);
    assert_relative_eq!(loading_stress(&preloaded.model, 0.004), 0.004 * 45e9, max_relative = 0.01);
    assert!(notes(&preloaded).contains("starts under load"));

    let replicates = fit(&[case("f2516-37C-1"), case("f2516-37C-2")], LawKind::Hysteron);
    assert_one_station(&replicates);
    assert!(replicates.scores.iter().all(|score| score.errors.relative_rmse < 0.04));
    let cold = &fit(&[case("f2516-22C-1")], LawKind::Hysteron).scores[0].cycles[0];
    assert_abs_diff_eq!(cold.measured.residual_strain, 0.0170, epsilon = 2e-4);
}
