//! Where transformation ends, and how far a wire may be used.

use approx::assert_relative_eq;
use itertools::Itertools;
use sma_cosim::calibrate::{LawKind, TensileTest};
use sma_cosim::drive::{Control, Loading, Settings, drive_model};

use crate::wires::{WIRE, case, fit, loading_stress, noisy, path, stresses, test_of};

/// A plateau that ends at 7 %, martensite of 25 GPa that yields at 10 %, and then 2 GPa.
fn pulled(strain: f64) -> f64 {
    let plateau = WIRE.stresses(&[strain.min(0.07)])[0];
    plateau + 25e9 * (strain - 0.07).clamp(0.0, 0.03) + 2e9 * (strain - 0.1).max(0.0)
}

/// To 6 %, back, and on to `end`.
fn standard_test(end: f64) -> TensileTest {
    let (cycle, pull) = (path(&[0.06, 0.0], 300), path(&[end], 600));
    let stress = WIRE.stresses(&cycle).into_iter().chain(pull.iter().copied().map(pulled)).collect();
    noisy(test_of([cycle, pull].concat(), stress))
}

#[test]
fn a_final_pull_gives_the_stiffening_up_to_yield() {
    for law in LawKind::ALL {
        let calibration = fit(&[standard_test(0.14)], law);
        let model = &calibration.model;
        for strain in [0.08, 0.095] {
            assert_relative_eq!(loading_stress(model, strain), pulled(strain), max_relative = 0.025);
        }
        assert!((0.1..0.104).contains(&model.tested.as_ref().unwrap().strain) && model.strain_limit() == 0.08);
        assert!(!calibration.stiffening.unwrap().assumed && calibration.scores[0].errors.relative_rmse < 0.05);
    }
}

#[test]
fn a_pull_that_stays_on_the_plateau_lengthens_it() {
    let calibration = fit(&[standard_test(0.068)], LawKind::Hysteron);
    assert!(calibration.stiffening.unwrap().assumed);
    assert_relative_eq!(calibration.model.strain_limit(), 0.068, max_relative = 0.01);
    assert_relative_eq!(loading_stress(&calibration.model, 0.067), pulled(0.067), max_relative = 0.02);
}

#[test]
fn a_wire_is_not_used_up_to_where_it_broke() {
    let mut test = standard_test(0.08);
    test.stress[1180..].fill(0.0);
    assert_relative_eq!(fit(&[test], LawKind::Hysteron).model.strain_limit(), 0.06, max_relative = 0.002);
}

#[test]
fn transformation_ends_by_default_where_no_test_shows_it() {
    for law in LawKind::ALL {
        let model = fit(&[WIRE.test(&path(&[0.04, 0.0], 200))], law).model;
        assert_eq!(model.strain_limit(), 0.04);
        let kernel = model.law.kernel(model.conditions(None, None));
        let [end, out, back] = stresses(&kernel, &[0.06, 0.08, 0.07]).into_iter().collect_array().unwrap();
        assert_relative_eq!([out - end, back - end][..], [400e6, 200e6][..], max_relative = 1e-9);

        let values = [0.0, end + 600e6];
        let loading = Loading { control: Control::Stress, time: Some(&[0.0, 1.0]), values: &values, temperature: None };
        let curve = drive_model(&model, &loading, &Settings { isothermal: true, ..Settings::default() }).unwrap();
        assert_relative_eq!(curve.peak_strain(), 0.09, max_relative = 1e-6);
        assert!(curve.warnings.iter().join("").contains("past the 8 %"));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn the_standard_nitinol_test_keeps_its_final_pull() {
    for law in LawKind::ALL {
        assert_relative_eq!(loading_stress(&fit(&[case("f2516-37C-1")], law).model, 0.08), 787e6, max_relative = 0.02);
    }
}
