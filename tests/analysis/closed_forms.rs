//! Answers that are known exactly.

use std::f64::consts::{PI, TAU};

use sma_cosim::analysis::{Analysis, DesignSpectrum, GroundType, Keep, Link, Motion, Problem, Status, Target, Wires};
use sma_cosim::solver::Newmark;
use sma_cosim::structure::{Damping, Frame, Gravity, Hinges, Section, ShearBuilding, StructureError};

use crate::models::{assert_close, el_centro, flag_wires, frame, natural_modes, problem, sampled, shear};

const MASS: f64 = 1000.0;
const STIFFNESS: f64 = MASS * TAU * TAU;

/// The area of a 10 mm wire.
const AREA: f64 = PI / 4.0 * 1e-4;

/// It is cut from a longer record, so that the swing after its end does not count.
fn push(acceleration: f64, duration: f64) -> Motion {
    Motion { duration, ..Motion::new("push", sampled(0.5, 2.0 * duration, |_| acceleration)) }
}

/// One storey with a period of 1 s, on ground that starts to accelerate steadily.
fn pushed(building: &ShearBuilding, ratio: f64, acceleration: f64, step: f64) -> Problem {
    problem(building.structure(&[]).unwrap(), ratio, push(acceleration, 3.0), step)
}

fn elastic() -> ShearBuilding {
    shear(1, MASS, STIFFNESS, None)
}

fn analyse(problem: &Problem, layout: &[usize]) -> Analysis {
    problem.analyse(layout, Keep::Histories).unwrap()
}

/// The largest error of the drift under a unit push, as a share of the static drift.
fn step_response_error(newmark: Newmark, step: f64) -> f64 {
    let ratio = 0.05;
    let mut problem = pushed(&elastic(), ratio, 1.0, step);
    problem.settings.newmark = newmark;
    let history = analyse(&problem, &[]).records.remove(0).history.unwrap();
    let (decay, omega) = (ratio * TAU, TAU * (1.0 - ratio * ratio).sqrt());
    let exact = |t: f64| 1.0 - (-decay * t).exp() * ((omega * t).cos() + decay / omega * (omega * t).sin());
    let errors = history.time.iter().zip(&history.drifts[0]).map(|(&t, drift)| (exact(t) + drift * TAU * TAU).abs());
    errors.fold(0.0, f64::max)
}

#[test]
fn one_degree_of_freedom_converges_at_second_order() {
    for beta in [0.25, 1.0 / 6.0, 0.0] {
        let errors = [0.01, 0.005, 0.0025].map(|step| step_response_error(Newmark { beta, gamma: 0.5 }, step));
        assert!(errors[2] < 2e-4, "{errors:?}");
        assert_close(&[errors[0] / errors[1], errors[1] / errors[2]], &[4.0, 4.0], 0.02);
    }
}

#[test]
fn gamma_over_a_half_converges_at_first_order() {
    let errors = [0.002, 0.001].map(|step| step_response_error(Newmark { beta: 0.3025, gamma: 0.6 }, step));
    assert_close(&[errors[0] / errors[1]], &[2.0], 0.02);
}

#[test]
fn a_sudden_push_doubles_the_static_drift_and_shear() {
    let figures = analyse(&pushed(&elastic(), 0.0, 1.0, 1e-3), &[]).mean;
    let found = [figures.objective_m, figures.peak_floor_acceleration_m_s2[0], figures.peak_base_shear_n];
    assert_close(&found, &[2.0 * MASS / STIFFNESS, 2.0, 2.0 * MASS], 1e-6);
    assert_close(&figures.peak_interstorey_acceleration_m_s2, &[1.0], 1e-6);
}

#[test]
fn a_wire_pulls_and_never_pushes() {
    let problem = Problem { wires: Some(flag_wires(0.01)), ..pushed(&elastic(), 0.0, 1.0, 2e-4) };
    let wire = 45e9 * AREA / 5.0 * 0.8 * 0.8;
    // The floor lags behind the ground, which stretches the falling diagonal.
    assert_close(&[analyse(&problem, &[2]).mean.objective_m], &[2.0 * MASS / (STIFFNESS + wire)], 1e-5);
    assert_close(&[analyse(&problem, &[1]).mean.objective_m], &[2.0 * MASS / STIFFNESS], 1e-5);
}

#[test]
fn a_link_is_in_series_with_the_wire() {
    let steel = 200e9 * 4.0 * AREA / 4.0;
    for (link, stiffness) in [(Link::default(), steel), (Link::Stiffness(3e5), 3e5), (Link::Rigid, f64::INFINITY)] {
        let wires = Wires { length: Some(1.0), link, ..flag_wires(0.01) };
        let figures = analyse(&Problem { wires: Some(wires), ..pushed(&elastic(), 0.0, 1.0, 1e-4) }, &[2]).mean;
        let brace = 1.0 / (1.0 / (45e9 * AREA) + 1.0 / stiffness);
        let drift = 2.0 * MASS / (STIFFNESS + 0.64 * brace);
        let strain = brace * 0.8 * drift / (45e9 * AREA);
        assert_close(&[figures.objective_m, figures.wire_peak_strain[0]], &[drift, strain], 1e-5);
        assert!(figures.energy_error < 1e-6);
    }
}

#[test]
fn a_link_takes_nothing_from_the_prestrain() {
    let wires = Wires { prestrain: 0.03, link: Link::Stiffness(1e5), ..flag_wires(0.01) };
    let rigid = shear(1, MASS, 1e14, None);
    let history =
        analyse(&Problem { wires: Some(wires), ..pushed(&rigid, 0.0, 0.0, 0.01) }, &[1]).records.remove(0).history;
    assert_close(&history.unwrap().strains[0][..1], &[0.03], 1e-6);
}

#[test]
fn slack_delays_a_wire() {
    let (slack, wire) = (0.008, 45e9 * AREA / 5.0);
    let wires = Wires { slack, ..flag_wires(0.01) };
    let drift = analyse(&Problem { wires: Some(wires), ..pushed(&elastic(), 0.0, 1.0, 2e-4) }, &[2]).mean.objective_m;
    let stored = 0.5 * STIFFNESS * drift.powi(2) + 0.5 * wire * (0.8 * drift - slack).powi(2);
    assert_close(&[stored], &[MASS * drift], 1e-5);
}

#[test]
fn a_prestrained_wire_starts_in_equilibrium() {
    let wires = Wires { prestrain: 0.002, ..flag_wires(0.01) };
    let analysis = analyse(&Problem { wires: Some(wires), ..pushed(&elastic(), 0.0, 0.0, 0.01) }, &[1]);
    let drift = -0.8 * 45e9 * AREA * 0.002 / (STIFFNESS + 45e9 * AREA / 5.0 * 0.64);
    let drifts = &analysis.records[0].history.as_ref().unwrap().drifts[0];
    assert_close(drifts, &vec![drift; drifts.len()], 1e-9);
}

#[test]
fn a_ruptured_wire_carries_nothing_more() {
    let wires = Wires { rupture_strain: Some(1e-4), ..flag_wires(0.01) };
    let analysis = analyse(&Problem { wires: Some(wires), ..pushed(&elastic(), 0.0, 1.0, 2e-4) }, &[2]);
    let forces = &analysis.records[0].history.as_ref().unwrap().forces[0];
    assert_eq!(analysis.status, Status::Ruptured);
    assert!(forces[forces.len() / 10..].iter().all(|&force| force == 0.0));
    assert_close(&analysis.mean.wire_peak_force_n, &[45e9 * AREA * 1e-4], 0.02);
}

#[test]
fn a_plastic_storey_stops_when_it_has_absorbed_the_work() {
    let strength = 1.25 * MASS;
    let analysis = analyse(&pushed(&shear(1, MASS, STIFFNESS, Some(strength)), 0.0, 1.0, 2e-4), &[]);
    let (at_yield, peak) = (strength / STIFFNESS, strength / STIFFNESS / (2.0 * (1.0 - MASS / strength)));
    let found = [analysis.mean.objective_m, analysis.records[0].energy.yielding_j];
    assert_close(&found, &[peak, strength * (peak - at_yield)], 1e-5);
}

#[test]
fn a_storey_weaker_than_the_push_collapses() {
    let analysis = analyse(&pushed(&shear(1, MASS, STIFFNESS, Some(0.5 * MASS)), 0.0, 1.0, 1e-3), &[]);
    assert_eq!(analysis.status, Status::Collapsed);
    assert!(analysis.mean.objective_m.is_infinite() && analysis.records[0].collapse_time_s.is_some());
}

#[test]
fn a_uniform_shear_building_has_its_periods() {
    // The tall one is past the size at which every mode is kept.
    for storeys in [5, 400] {
        let modes = natural_modes(&shear(storeys, MASS, STIFFNESS, None).structure(&[]).unwrap(), 5).unwrap();
        let exact = [1.0, 3.0, 5.0, 7.0, 9.0].map(|odd| 0.5 / (odd * PI / (4 * storeys + 2) as f64).sin());
        assert_close(&modes.iter().map(|mode| mode.period_s).collect::<Vec<_>>(), &exact, 1e-8);
    }
}

#[test]
fn all_modes_together_hold_the_whole_mass() {
    let modes = natural_modes(&Frame { rigid_floors: true, ..frame(2, 2, 1) }.structure(&[]).unwrap(), 100).unwrap();
    for axis in 0..2 {
        let mass = modes.iter().map(|mode| mode.sways[axis].mass_participation).sum();
        let roof = modes.iter().map(|mode| mode.sways[axis].shape[1]).sum();
        assert_close(&[mass, roof], &[1.0, 1.0], 1e-8);
    }
}

/// One massless column, with its strong axis against X.
fn cantilever() -> (Frame, Section) {
    let (mut frame, section) = (frame(0, 1, 0), Section::i_beam(0.3, 0.2, 0.015, 0.01));
    (frame.storeys[0].column, frame.steel.density) = (section, 0.0);
    (frame, section)
}

#[test]
fn a_cantilever_has_its_periods_and_its_stress() {
    let (frame, section) = cantilever();
    let period = |stiffness: f64| TAU * (1e4 / stiffness).sqrt();
    let bending = |inertia: f64| period(3.0 * 2e11 * inertia / 3.5_f64.powi(3));
    let periods: Vec<_> =
        natural_modes(&frame.structure(&[]).unwrap(), 3).unwrap().iter().map(|mode| mode.period_s).collect();
    let exact = [bending(section.weak.inertia), bending(section.strong.inertia), period(2e11 * section.area / 3.5)];
    assert_close(&periods, &exact, 1e-9);

    let problem = problem(frame.structure(&[]).unwrap(), 0.0, push(1.0, 1.0), 2e-4);
    let stress = analyse(&problem, &[]).member_stress.unwrap();
    assert_close(&[stress.stress_pa], &[2.0 * 1e4 * 3.5 / section.strong.elastic_modulus.unwrap()], 1e-5);
    assert_eq!(stress.member, "A1-0 to A1-1");
}

#[test]
fn a_hinge_caps_a_cantilevers_shear() {
    let (frame, section) = cantilever();
    let structure = Frame { hinges: Hinges::All, ..frame }.structure(&[]).unwrap();
    let figures = analyse(&problem(structure, 0.0, el_centro(6.0, 6.0), 1e-3), &[]).mean;
    assert_close(&[figures.peak_base_shear_n], &[250e6 * section.strong.plastic_modulus.unwrap() / 3.5], 1e-6);
    assert!(figures.energy_error < 1e-6);
}

#[test]
fn gravity_lengthens_the_period_and_then_buckles_the_storey() {
    let period = |acceleration: f64| {
        let gravity = Gravity { acceleration, floor_loads: vec![500.0], p_delta: true };
        let building = ShearBuilding { gravity, ..elastic() };
        natural_modes(&building.structure(&[]).unwrap(), 1).map(|modes| modes[0].period_s)
    };
    assert_close(&[period(10.0).unwrap()], &[TAU * (MASS / (STIFFNESS - 10_500.0 / 3.0)).sqrt()], 1e-12);
    assert_eq!(period(200.0), Err(StructureError::Unstable));
}

#[test]
fn the_three_kinds_of_damping_agree_on_two_modes() {
    let structure = shear(2, MASS, STIFFNESS, None).structure(&[]).unwrap();
    let modes = natural_modes(&structure, 2).unwrap();
    let base = problem(structure, 0.0, el_centro(2.0, 10.0), 0.01);
    let kinds = [
        Damping::Periods(0.03, [modes[0].period_s, modes[1].period_s]),
        Damping::Modes(0.03, [1, 2]),
        Damping::Uniform(0.03),
    ];
    let [a, b, c] = kinds.map(|damping| analyse(&Problem { damping, ..base.clone() }, &[]).mean.objective_m);
    assert_close(&[a, b], &[c, c], 1e-9);
}

/// Chopra, Dynamics of Structures, gives these peaks in inches for this record at 2 % damping.
#[test]
fn el_centro_has_its_published_spectrum() {
    let motion = Motion { scale: 1.0, ..el_centro(1.0, 31.0) };
    let inches =
        motion.spectrum(&[0.5, 1.0, 2.0], 0.02).ordinates.iter().map(|o| o.displacement_m / 0.0254).collect::<Vec<_>>();
    assert_close(&inches, &[2.67, 5.97, 7.47], 0.01);
}

#[test]
fn the_spectrum_agrees_with_the_stepper() {
    let motion = Motion { scale: 1.0, ..el_centro(1.0, 31.0) };
    let peak = analyse(&problem(elastic().structure(&[]).unwrap(), 0.05, motion.clone(), 5e-4), &[]).mean.objective_m;
    assert_close(&[motion.spectrum(&[1.0], 0.05).ordinates[0].displacement_m], &[peak], 1.2e-3);
}

#[test]
fn scaling_to_twice_its_own_spectrum_doubles_a_record() {
    let mut motion = el_centro(1.0, 31.0);
    let points =
        (10..=200).map(|n| f64::from(n) / 100.0).map(|t| (t, 2.0 * motion.main.1.ordinate(t, 0.05).acceleration_m_s2));
    let (periods, accelerations) = points.unzip();
    Target { spectrum: DesignSpectrum::Points { periods, accelerations }, range: [0.3, 1.5], damping: 0.05 }
        .scale(&mut [&mut motion]);
    assert_close(&[motion.scale], &[2.0], 2e-3);
}

#[test]
fn the_codes_spectra_have_their_corners() {
    let asce = DesignSpectrum::Asce7 { short: 1.0, one_second: 0.6, long_period: 8.0 };
    assert_close(&[0.0, 0.06, 0.12, 0.6, 2.0, 10.0].map(|t| asce.at(t)), &[0.4, 0.7, 1.0, 1.0, 0.3, 0.048], 1e-12);
    let eurocode = DesignSpectrum::Eurocode8 { ground_acceleration: 2.0, ground: GroundType::C, moderate: false };
    assert_close(&[0.0, 0.2, 0.6, 1.5, 3.0].map(|t| eurocode.at(t)), &[2.3, 5.75, 5.75, 2.3, 5.75 * 1.2 / 9.0], 1e-12);
}
