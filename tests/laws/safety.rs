//! Every default model is safe on any history.

use std::sync::LazyLock;

use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sma_cosim::calibrate::LawKind;
use sma_cosim::law::{Conditions, Kernel, Law, Model, State, Term, Terms};

use crate::wires::{WIRE, at_temperature, fit, noisy, path, real, rebuilt, stresses};

/// Each law on several amplitudes and rates, and on noisy tests at two temperatures; and a data-sheet flag.
pub static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let warmed =
        |kelvin: f64| at_temperature(noisy(WIRE.raised(6e6 * (kelvin - 293.0)).test(&path(&[0.05, 0.0], 300))), kelvin);
    let sets = [rebuilt(&[3, 8]), vec![warmed(273.0), warmed(333.0)]];
    let fitted = iproduct!(&sets, LawKind::ALL).map(|(tests, law)| fit(tests, law).model);
    fitted.chain([crate::flag::data_sheet()]).collect()
});

#[derive(Debug)]
struct History {
    conditions: Conditions,
    turns: Vec<f64>,
}

/// Large moves and small ones, slack and far past the tested strain, from 1e-5 /s to 10 /s.
fn histories() -> impl Strategy<Value = History> {
    let moves = prop::collection::vec((-0.01..0.12, prop_oneof![Just(1.0), Just(0.2), Just(0.01)]), 2..14);
    (-5.0..1.0, 230.0..400.0, moves).prop_map(|(decade, temperature, moves): (f64, f64, Vec<(f64, f64)>)| {
        let step = |strain: &mut f64, (towards, share)| {
            *strain += share * (towards - *strain);
            Some(*strain)
        };
        let turns = moves.into_iter().scan(0.0, step).collect();
        History { conditions: Conditions { rate: 10_f64.powf(decade), temperature }, turns }
    })
}

fn holds(models: &[Model], property: impl Fn(&Model, &Kernel, &History)) {
    let config = Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    for model in models {
        let outcome = TestRunner::new(config.clone()).run(&histories(), |history| {
            property(model, &model.law.kernel(history.conditions), &history);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", model.law.name()));
    }
}

fn state_after(kernel: &Kernel, turns: &[f64]) -> State {
    let mut state = State::default();
    turns.iter().for_each(|&strain| _ = kernel.advance(&mut state, strain, 1.0));
    state
}

/// A millionth of an MPa is rounding.
const ROUNDING: f64 = 1.0;

fn only_pulls(_: &Model, kernel: &Kernel, history: &History) {
    let strains = path(&history.turns, 40);
    for (strain, stress) in strains.iter().zip(stresses(kernel, &strains)) {
        assert!((0.0..1e10).contains(&stress) && (*strain > 0.0 || stress == 0.0), "{stress} Pa at {strain}");
    }
}

fn ignores_sampling(_: &Model, kernel: &Kernel, history: &History) {
    let (mut state, mut last) = (State::default(), 0.0);
    let mut timed = |strain: f64| {
        kernel.advance(
            &mut state,
            strain,
            (strain - std::mem::replace(&mut last, strain)).abs() / history.conditions.rate,
        )
    };
    let fine = path(&history.turns, 53).into_iter().map(|strain| timed(strain).stress).collect_vec();
    for (coarse, fine) in stresses(kernel, &path(&history.turns, 1)).iter().zip(fine.iter().step_by(53)) {
        assert!((coarse - fine).abs() < ROUNDING, "{coarse} against {fine}");
    }
}

/// From every turning point, through the rest of the history and back to that strain.
fn creates_no_energy(_: &Model, kernel: &Kernel, history: &History) {
    // Every leg is summed on one grid of strain, so that the rule's own error cancels between the ways.
    const GRID: f64 = 2e-4;
    let nodes = history.turns.iter().map(|strain| (strain / GRID).round() as i32).collect_vec();
    for first in 0..nodes.len() {
        let mut state = state_after(kernel, &nodes[..=first].iter().map(|&node| GRID * f64::from(node)).collect_vec());
        let mut work = 0.0;
        for (&from, &to) in nodes[first..].iter().chain([&nodes[first]]).tuple_windows() {
            let direction = f64::from((to - from).signum());
            for cell in 0..(to - from).abs() {
                let middle = GRID * (f64::from(from) + direction * (f64::from(cell) + 0.5));
                work += direction * GRID * kernel.advance(&mut state, middle, 1.0).stress;
            }
            kernel.advance(&mut state, GRID * f64::from(to), 1.0);
        }
        assert!(work > -0.01 * ROUNDING, "{work} J/m3 from turn {first}");
    }
}

fn rises_without_jumps(_: &Model, kernel: &Kernel, history: &History) {
    let from = state_after(kernel, &history.turns);
    let trial = |strain: f64| kernel.step(&from, strain, 0.0, &mut State::default());
    for strain in history.turns.iter().copied().chain([0.0, 0.05, 0.08]) {
        let rise = trial(strain + 1e-9).stress - trial(strain - 1e-9).stress;
        assert!((-0.01 * ROUNDING..2e-9 * 1e12).contains(&rise), "{rise} Pa at {strain}");
    }
    assert!(trial(0.2).tangent > 1e8 && trial(0.2).stress > trial(0.15).stress + 5e6);
}

fn has_the_right_tangent(_: &Model, kernel: &Kernel, history: &History) {
    let from = state_after(kernel, &history.turns);
    let trial = |strain: f64| kernel.step(&from, strain, 0.0, &mut State::default());
    for strain in history.turns.iter().map(|strain| strain + 1.234e-5) {
        // At a corner either side's slope will do.
        let sides = [-1e-8, 1e-8].map(|step| (trial(strain + step).stress - trial(strain).stress) / step);
        let tangent = trial(strain).tangent;
        assert!(sides.iter().any(|side| (side - tangent).abs() < 1e-4 * tangent + 1e5), "{tangent} against {sides:?}");
    }
}

const PROPERTIES: [fn(&Model, &Kernel, &History); 5] =
    [only_pulls, ignores_sampling, creates_no_energy, rises_without_jumps, has_the_right_tangent];

#[test]
fn default_models_are_safe() {
    PROPERTIES.into_iter().for_each(|property| holds(&MODELS, property));
}

#[test]
#[ignore = "needs the reference data"]
fn models_of_real_tests_are_safe() {
    let tests = [0, 40, 100].map(real);
    let sets = tests.chunks(1).chain([&tests[..]]).collect_vec();
    let models = iproduct!(sets, LawKind::ALL).map(|(tests, law)| fit(tests, law).model).collect_vec();
    PROPERTIES.into_iter().for_each(|property| holds(&models, property));
}

#[test]
fn driving_by_stress_undoes_driving_by_strain() {
    holds(&MODELS, |_, kernel, history| {
        let (from, mut to) = (state_after(kernel, &history.turns[1..]), State::default());
        let stress = kernel.step(&from, history.turns[0], 1.0, &mut to).stress;
        kernel.step_to_stress(&from, stress, 1.0, &mut to).unwrap();
        assert!((kernel.step(&from, to.strain, 1.0, &mut to).stress - stress).abs() < ROUNDING);
    });
}

#[test]
fn a_change_of_temperature_moves_the_stress_smoothly() {
    holds(&MODELS, |model, kernel, history| {
        let (mut kernel, mut state) = (kernel.clone(), state_after(kernel, &history.turns));
        let (strain, mut conditions) = (state.strain, history.conditions);
        let mut stress = kernel.advance(&mut state, strain, 1.0).stress;
        for _ in 0..20 {
            conditions.temperature -= 0.5;
            model.law.retune(&mut kernel, conditions);
            let before = std::mem::replace(&mut stress, kernel.advance(&mut state, strain, 1.0).stress);
            assert!(stress >= 0.0 && (stress - before).abs() < 25e6, "from {before} to {stress}");
        }
        assert_eq!(stresses(&kernel, &history.turns), stresses(&model.law.kernel(conditions), &history.turns));
    });
}

#[test]
fn the_terms_of_a_law_sum_to_its_stress() {
    holds(&MODELS, |model, _, history| {
        // Past the tested temperatures the slope shifts the terms.
        let reference = if let Law::Flag(flag) = &model.law { flag.reference_temperature } else { None };
        let usual = model.conditions(Some(history.conditions.rate), reference.map(|kelvin| kelvin.0));
        let kernel = &model.law.kernel(usual);
        let Some(terms) = model.law.terms(usual).map(Terms::without_finishes) else { return };
        let (mut held, mut last) = (vec![0.0; terms.loops.len()], 0.0_f64);
        for (&strain, stress) in history.turns.iter().zip(stresses(kernel, &history.turns)) {
            let ramp = |term: &Term| term.modulus * (strain - term.onset).clamp(0.0, term.width);
            let hysteron = |(term, held): (&Term, &mut f64)| {
                *held = (*held + strain.max(term.onset) - last.max(term.onset)).clamp(0.0, term.width);
                term.modulus * *held
            };
            let sum: f64 = terms.backbone.iter().map(ramp).chain(terms.loops.iter().zip(&mut held).map(hysteron)).sum();
            assert!((sum - stress).abs() < ROUNDING, "{sum} against {stress}");
            last = strain;
        }
    });
}

#[test]
fn a_model_file_reads_back_exactly() {
    for model in MODELS.iter() {
        assert_eq!(&toml::from_str::<Model>(&model.to_toml()).unwrap(), model);
    }
}
