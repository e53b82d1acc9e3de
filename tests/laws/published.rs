//! The two methods as published.

#[allow(dead_code)]
#[path = "../../examples/phase_transformation/landau.rs"]
mod landau;
#[path = "../../examples/viscous_law/synthetic.rs"]
mod synthetic;

use approx::assert_relative_eq;
use sma_cosim::calibrate::{CycleChoice, LawKind, Options, calibrate};
use sma_cosim::law::{Conditions, Law, Net, Neuron, State, Viscous};

use crate::wires::rebuilt;

fn published(law: LawKind) -> Options {
    Options { law, as_published: true, ..Options::default() }
}

#[test]
fn refinement_recovers_the_viscosity_and_the_asymmetry() {
    let calibration = calibrate(&[synthetic::test()], &published(LawKind::Ode)).unwrap();
    let [rough, refined] = [0, 1].map(|stage| calibration.stages[stage].strain_mse.unwrap());
    assert!(refined < rough / 20.0, "from {rough} to {refined}");
    let Law::Viscous(law) = &calibration.model.law else { panic!() };
    assert_eq!(law.net.units.len(), 3);
    assert_relative_eq!(law.viscosity, synthetic::VISCOSITY, max_relative = 0.02);
    for strain in [0.03, -0.03] {
        let stress = law.equilibrium(strain, synthetic::TEMPERATURE).stress;
        assert_relative_eq!(stress, synthetic::equilibrium(strain), max_relative = 0.02);
    }
}

#[test]
fn ten_units_show_all_three_phase_transformations() {
    let law = landau::fitted();
    let [pulled, pushed, cold, warm] = landau::Case::all().map(|case| {
        let (expected, found) =
            (case.switches(&case.follow_polynomial()), case.switches(&case.follow_net(&law).unwrap()));
        assert_relative_eq!(found[..], expected[..], max_relative = if case.thermal { 0.005 } else { 0.05 });
        found
    });
    assert!(pulled.len() == 2 && pulled[0] < pulled[1] && pushed[0] < pushed[1] && pushed[1] > pulled[1] + 2.0);
    assert!(cold.len() == 2 && cold[1] > -cold[0]);
    assert!(warm.len() == 4 && warm[3] - warm[2] > warm[0] - warm[1] && warm[1] > 0.0 && warm[3] < 0.0);
}

/// One unit so gentle that it is a spring of 40 GPa, beside a dashpot with a time constant of 1 s.
fn kelvin_voigt() -> Viscous {
    let unit = Neuron { weights: vec![0.1, 0.0], bias: 0.0, output: 1.6e12 };
    Viscous { viscosity: 40e9, net: Net { bias: -0.8e12, units: vec![unit] } }
}

#[test]
fn creep_under_a_ramp_of_stress_matches_the_closed_form() {
    let kernel = Law::Viscous(kelvin_voigt()).kernel(Conditions::ASSUMED);
    for seconds in [0.1, 2.0, 1e4] {
        let mut to = State::default();
        kernel.step_to_stress(&State::default(), 400e6, seconds, &mut to).unwrap();
        assert_relative_eq!(to.strain, 0.01 * (1.0 + (-seconds).exp_m1() / seconds), max_relative = 1e-5);
    }
}

#[test]
fn tangents_and_energy_match_differences() {
    let lagged = calibrate(&rebuilt(&[3])[..1], &published(LawKind::Gabp)).unwrap().model.law;
    let viscous = landau::fitted();
    for strain in [-0.05, 1e-6, 0.004, 0.1] {
        let energy = |strain| viscous.potential_energy(strain, 240.0);
        let slope = (energy(strain + 1e-5) - energy(strain - 1e-5)) / 2e-5;
        assert_relative_eq!(slope, viscous.equilibrium(strain, 240.0).stress, max_relative = 1e-3, epsilon = 1e4);
        for law in [&lagged, &Law::Viscous(viscous.clone())] {
            let trial =
                |strain| law.kernel(Conditions::ASSUMED).step(&State::default(), strain, 0.01, &mut State::default());
            let slope = (trial(strain + 1e-6).stress - trial(strain - 1e-6).stress) / 2e-6;
            assert_relative_eq!(slope, trial(strain).tangent, max_relative = 1e-3, epsilon = 1e6);
        }
    }
}

#[test]
fn the_net_beats_the_published_figures_one_step_ahead() {
    let calibration = calibrate(&rebuilt(&[3, 8]), &published(LawKind::Gabp)).unwrap();
    assert_eq!(calibration.generations.len(), 51);
    for score in calibration.validated(&rebuilt(&[6]), CycleChoice::Last).unwrap().validation {
        let errors = score.one_step.unwrap();
        assert!(errors.mape < 0.0213 && errors.correlation > 0.9995 && errors.rmse < 5.43e6, "{errors:?}");
    }
}

#[test]
fn neither_is_let_into_a_structure() {
    for law in [LawKind::Ode, LawKind::Gabp] {
        let options = Options { hidden_units: Some(2), ..published(law) };
        let refusal = calibrate(&rebuilt(&[3])[..1], &options).unwrap().model.fit_for_structures().unwrap_err();
        assert_eq!(refusal.law, format!("{law}-published"));
    }
}
