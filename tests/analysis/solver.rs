//! What must hold for any structure and layout.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sma_cosim::analysis::{Brace, Keep, Measure, Problem, Settle, Status, WireModel, Wires, prepare, respond};
use sma_cosim::law::{Exposure, Law, Model, Reaction, Spring, Wire};
use sma_cosim::solver::{Installed, Plant, Stepper, WireSource, WireState};
use sma_cosim::structure::{Damping, Frame, Hinges};

use crate::models::{assert_close, el_centro, flag_wires, frame, problem, shear};

fn bundles() -> Wires {
    Wires { count: 100.0, length: Some(1.0), ..flag_wires(0.002) }
}

fn braced(frame: &Frame, peak: f64, step: f64) -> Problem {
    let bare = problem(frame.structure(&[]).unwrap(), 0.0, el_centro(peak, 5.0), step);
    Problem { wires: Some(bundles()), damping: Damping::Modes(0.03, [1, 2]), ..bare }
}

fn installed(problem: &Problem, positions: &[usize]) -> (Arc<Plant>, Vec<Installed>) {
    let layout = problem.braces(positions).unwrap();
    let simulator = prepare(problem, positions, &layout, Settle::All).unwrap();
    (simulator.plant.clone(), simulator.install(&layout).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_frame_converges_and_balances_its_energy(
        layout in prop::sample::subsequence((1..=24).collect::<Vec<usize>>(), 0..12),
        (rigid_floors, yields, damped) in any::<(bool, bool, bool)>(),
        hardening in prop::sample::select(vec![0.0, 0.03]),
        prestrain in prop::sample::select(vec![0.0, 0.005, 0.02]),
        step in prop::sample::select(vec![0.005, 0.02, 0.1]),
        count in prop::sample::select(vec![10.0, 100.0, 3000.0]),
        peak in 0.1..12.0,
    ) {
        let hinges = if yields { Hinges::All } else { Hinges::None };
        let mut problem = braced(&Frame { rigid_floors, hinges, hardening, ..frame(2, 3, 1) }, peak, step);
        problem.wires = Some(Wires { count, prestrain: if count > 100.0 { 0.0 } else { prestrain }, ..bundles() });
        problem.damping = if damped { problem.damping } else { Damping::Uniform(0.01) };
        let analysis = problem.analyse(&layout, Keep::Peaks).unwrap();
        prop_assert!(analysis.mean.energy_error < 1e-4, "{}", analysis.mean.energy_error);
    }
}

#[test]
fn a_mirror_image_across_the_plane_of_shaking_has_the_same_drifts() {
    let problem = braced(&frame(2, 3, 1), 4.0, 0.01);
    let [near, far] = [[1, 4, 10], [5, 8, 14]].map(|layout| problem.analyse(&layout, Keep::Peaks).unwrap().mean);
    assert_close(&near.peak_drift_m, &far.peak_drift_m, 1e-6);
}

#[test]
fn each_brace_has_its_own_size() {
    let bare = problem(shear(2, 2e4, 2e7, Some(2e5)).structure(&[]).unwrap(), 0.02, el_centro(6.0, 5.0), 0.005);
    let mut problem = Problem { wires: Some(Wires { link: sma_cosim::analysis::Link::Rigid, ..bundles() }), ..bare };
    let brace = |position, count, length| Brace { position, count, length: Some(length) };
    let sized = problem.analyse_braces(&[brace(1, 30.0, 2.0), brace(4, 1e-9, 1.0)], Keep::Peaks).unwrap().mean;
    problem.wires = problem.wires.map(|wires| Wires { count: 30.0, length: Some(2.0), ..wires });
    assert_close(&sized.peak_drift_m, &problem.analyse(&[1], Keep::Peaks).unwrap().mean.peak_drift_m, 1e-8);
    assert!(sized.wire_peak_strain[1] > 0.0 && problem.analyse_braces(&[brace(1, 0.0, 1.0)], Keep::Peaks).is_err());
}

#[test]
fn a_truncated_frame_agrees_with_all_of_its_modes() {
    let problem = braced(&frame(3, 6, 3), 4.0, 0.01);
    let layout = [1, 4, 25, 30, 51, 52, 80];
    let truncated = problem.analyse(&layout, Keep::Peaks).unwrap();
    assert!(truncated.truncation.is_some() && truncated.modes < 150, "{}", truncated.modes);

    // Reading a floor at every mass makes the first block of the basis as large as the whole.
    let mut whole = problem.clone();
    whole.structure.sways.truncate(1);
    let masses = whole.structure.mass.diagonal();
    let massive = (0..masses.len()).filter(|&dof| masses[dof] > 0.0);
    whole.structure.sways[0].floors.extend(massive.map(sma_cosim::structure::Pattern::unit));
    whole.structure.heights.resize(whole.structure.sways[0].floors.len(), 1.0);
    // Room for a very stiff brace keeps the stiffest modes from being taken as static.
    let braces = whole.braces(&layout).unwrap();
    whole.wires = Some(Wires { count: 1e9, ..bundles() });
    let simulator = prepare(&whole, &[&layout[..], &[2]].concat(), &braces, Settle::All).unwrap();
    assert_eq!((simulator.truncation, simulator.plant.stiffness.len()), (None, 288));
    let whole = respond(&simulator, &braces, 0, 0.01, Keep::Peaks, Measure::ALL).unwrap().figures;
    assert_close(&truncated.mean.peak_drift_m, &whole.peak_drift_m[..6], 1e-3);
    assert_close(&truncated.mean.peak_floor_acceleration_m_s2, &whole.peak_floor_acceleration_m_s2[..6], 5e-3);
    assert_close(&truncated.mean.wire_peak_strain, &whole.wire_peak_strain, 5e-3);
}

#[test]
fn a_chosen_step_survives_halving() {
    let mut problem = braced(&frame(2, 3, 1), 5.0, 0.0);
    problem.settings.step = None;
    let chosen = problem.analyse(&[1, 8, 9], Keep::Peaks).unwrap();
    problem.settings.step = Some(chosen.step_s / 2.0);
    let finer = problem.analyse(&[1, 8, 9], Keep::Peaks).unwrap().mean;
    assert_close(&chosen.mean.peak_drift_m, &finer.peak_drift_m, 0.005);
    assert_close(&chosen.mean.peak_floor_acceleration_m_s2, &finer.peak_floor_acceleration_m_s2, 0.005);
    assert_eq!(chosen.status, Status::Ok);
}

fn native(_: &Wire) -> sma_cosim::Result<WireSource> {
    let WireModel::Native(model) = bundles().models.remove(0).model else { unreachable!() };
    Ok(WireSource::Native(Arc::new(model.law.kernel(model.conditions(None, None)))))
}

fn shake(stepper: &mut Stepper, steps: std::ops::Range<u32>) -> Vec<f64> {
    steps.for_each(|n| stepper.step([6.0 * (0.07 * f64::from(n)).sin(), 0.0]).unwrap());
    stepper.drifts().to_vec()
}

#[test]
fn a_restored_stepper_repeats_itself_exactly() {
    let problem = braced(&Frame { hinges: Hinges::All, ..frame(2, 3, 1) }, 8.0, 0.01);
    let (plant, braces) = installed(&problem, &[1, 8, 9]);
    let plant: Plant = toml::from_str(&toml::to_string(&*plant).unwrap()).unwrap();
    assert!(plant.is_consistent());
    let (plant, step) = (Arc::new(plant), 0.01);
    let new = |step| Stepper::restorable(plant.clone(), &braces, step, native).unwrap();
    let (mut first, mut second, mut state) = (new(step), new(step / 3.0), Vec::new());
    shake(&mut first, 1..101);
    first.save(|piece| state.extend_from_slice(piece));
    let mut state = state.into_iter();
    second.restore(|piece| piece.fill_with(|| state.next().unwrap()));
    let drifts = shake(&mut first, 101..300);
    assert_eq!(drifts, shake(&mut second, 101..300));
}

#[test]
fn iterating_only_the_hinges_that_yield_changes_nothing() {
    // A hinge that joins the iteration takes its strength from this step's axial force, and not from the last's.
    for (axial_interaction, share) in [(false, 1e-5), (true, 1e-3)] {
        let problem = braced(&Frame { hinges: Hinges::All, axial_interaction, ..frame(2, 3, 1) }, 8.0, 0.01);
        let (plant, braces) = installed(&problem, &[1, 8, 9]);
        let steppers =
            [Stepper::new(plant.clone(), &braces, 0.01, native), Stepper::restorable(plant, &braces, 0.01, native)];
        let [mut some, mut all] = steppers.map(Result::unwrap);
        assert_close(&shake(&mut some, 1..300), &shake(&mut all, 1..300), share);
        assert!(some.yielding_energy() > 1e4);
    }
}

#[test]
fn many_braces_give_the_answer_of_few_that_are_larger() {
    // The stiffer braces are too much for the diagonal, which then gives way to Newton's method in full.
    for count in [2.0, 20_000.0] {
        let mut building = shear(2, 2e4, 2e7, Some(2e5));
        building.grid.spans[0] = vec![4.0; 40];
        let bare = problem(building.structure(&[]).unwrap(), 0.02, el_centro(6.0, 4.0), 0.005);
        let problem = Problem { wires: Some(Wires { count, ..bundles() }), ..bare };
        let many = problem.analyse(&(1..=160).collect::<Vec<_>>(), Keep::Peaks).unwrap().mean;
        let few = [1, 2, 81, 82].map(|position| Brace { position, count: 40.0 * count, length: Some(1.0) });
        assert_close(&many.peak_drift_m, &problem.analyse_braces(&few, Keep::Peaks).unwrap().mean.peak_drift_m, 1e-3);
    }
}

/// A force that jumps as the wire comes taut.
struct Snag;

impl Spring for Snag {
    fn trial(&mut self, elongation: f64, _: f64) -> sma_cosim::Result<Reaction> {
        Ok(Reaction { force: if elongation > 0.0 { 1e9 } else { 0.0 }, stiffness: 0.0 })
    }

    fn commit(&mut self) -> sma_cosim::Result<()> {
        Ok(())
    }
}

#[test]
fn a_step_with_no_equilibrium_is_an_error() {
    let bare = problem(shear(1, 1e3, 1e5, None).structure(&[]).unwrap(), 0.0, el_centro(1.0, 1.0), 0.01);
    let (plant, braces) = installed(&Problem { wires: Some(bundles()), ..bare }, &[2]);
    let link = |_: &Wire| Ok(WireSource::Foreign { spring: Box::new(Snag), rolls_back: true });
    let error = Stepper::new(plant, &braces, 0.01, link).unwrap().step([1.0, 0.0]).unwrap_err();
    assert!(!error.is_bad_input() && error.to_string().contains("did not converge"), "{error}");
}

#[test]
fn wires_side_by_side_answer_as_they_do_one_by_one() {
    let heat = "stress_temperature_slope = '6 MPa/K'";
    let flag =
        "kind = 'flag'\nmodulus = '45 GPa'\nplateau_modulus = '2 GPa'\nactivation_stress = '400 MPa'\nbeta = 0.6";
    let terms = "kind = 'hysteron'\nstations = [{ backbone = [{ onset = 0, width = 0.005, modulus_pa = 35e9 }, \
        { onset = 0, modulus_pa = 2e9 }], loops = [{ onset = 0, width = 0.002, finish = 0.005, modulus_pa = 10e9 }, \
        { onset = 0.004, width = 0.005, modulus_pa = 30e9 }] }]";
    let mut building = shear(2, 2e4, 2e7, Some(2e5));
    building.grid.spans[0] = vec![4.0; 3];
    let bare = problem(building.structure(&[]).unwrap(), 0.02, el_centro(1.0, 1.0), 0.005);
    let problem = Problem { wires: Some(Wires { count: 5.0, ..bundles() }), ..bare };
    let (plant, mut braces) = installed(&problem, &(1..=11).collect::<Vec<_>>());
    (braces[0].rupture_strain, braces[1].wire.prestrain, braces[2].wire.prestrain) = (0.005, 0.01, -0.001);
    for law in [flag.to_owned(), format!("{flag}\n{heat}\nreference_temperature = '20 C'"), format!("{terms}\n{heat}")]
    {
        // The cold wire keeps martensite when slack, and the long step is cut into pieces.
        for (temperature, step) in [(293.15, 0.004), (255.0, 0.004), (310.0, 0.04)] {
            let model = Model::from(toml::from_str::<Law>(&law).unwrap());
            let kernel = Arc::new(model.kernel(&Exposure { temperature: Some(temperature), ..Exposure::default() }));
            let wires = |shares_kernel: bool| {
                let own = || if shares_kernel { kernel.clone() } else { Arc::new((*kernel).clone()) };
                let mut stepper =
                    Stepper::new(plant.clone(), &braces, step, |_| Ok(WireSource::Native(own()))).unwrap();
                shake(&mut stepper, 0..600);
                stepper.wires().collect::<Vec<_>>()
            };
            let (together, apart) = (wires(true), wires(false));
            assert!(apart[0].force == 0.0 && apart.iter().any(|wire| wire.peak_strain > 0.015), "{apart:?}");
            let figures: [fn(&WireState) -> f64; 4] =
                [|w| w.peak_strain, |w| w.peak_force, |w| w.work, |w| w.peak_temperature];
            for figure in figures {
                let [found, exact] = [&together, &apart].map(|wires| wires.iter().map(figure).collect::<Vec<_>>());
                assert_close(&found, &exact, 1e-6);
            }
        }
    }
}
