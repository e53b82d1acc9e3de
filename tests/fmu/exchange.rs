//! An exported wire under model exchange.

use std::ptr::null_mut;

use crate::raw::*;
use crate::support::*;

fn handle_event(wire: &Instance) {
    let mut info = [1_u64; 4];
    assert_eq!([call!(wire, NewDiscreteStates, &mut info), call!(wire, EnterContinuousTimeMode)], [OK; 2]);
    assert_eq!(info[..2], [0; 2]);
}

fn go_to(wire: &Instance, time: f64, elongation: f64) {
    assert_eq!([call!(wire, SetTime, time), wire.set("elongation", elongation)], [OK; 2]);
}

/// Returns whether an event is due.
fn complete(wire: &Instance) -> bool {
    let (mut event, mut stop) = (0, 1);
    assert_eq!((call!(wire, CompletedIntegratorStep, 1, &mut event, &mut stop), stop), (OK, 0));
    event != 0
}

fn indicators(wire: &Instance) -> [f64; 2] {
    let mut indicators = [0.0; 2];
    assert_eq!(call!(wire, GetEventIndicators, &mut indicators, 2_usize), OK);
    indicators
}

#[test]
fn nominal_values_may_be_asked_for_before_initialisation() {
    let fmu = Fmu::of("flag");
    let wire = fmu.instance(MODEL_EXCHANGE);
    assert_eq!(call!(wire, GetNominalsOfContinuousStates, null_mut::<f64>(), 0_usize), OK);
    assert_eq!(call!(wire, GetContinuousStates, null_mut::<f64>(), 0_usize), ERROR);
}

#[test]
fn every_law_gives_its_native_forces_with_or_without_events() {
    let (time, elongations) = history(200);
    for (law, events) in LAWS.into_iter().flat_map(|law| [(law, true), (law, false)]) {
        let fmu = Fmu::of(law);
        let wire = fmu.wire(MODEL_EXCHANGE);
        handle_event(&wire);
        let forces = time.iter().zip(&elongations).map(|(&time, &elongation)| {
            go_to(&wire, time, elongation);
            if complete(&wire) && events {
                assert_eq!(call!(wire, EnterEventMode), OK);
                handle_event(&wire);
            }
            wire.get("force")
        });
        assert!(error(&forces.collect::<Vec<_>>(), &native(&model(law), &time, &elongations, None)) < 1e-12, "{law}");
    }
}

#[test]
fn a_step_that_the_solver_goes_back_on_leaves_no_memory() {
    let fmu = Fmu::of("flag");
    let wire = fmu.wire(MODEL_EXCHANGE);
    handle_event(&wire);
    go_to(&wire, 1.0, 0.02);
    complete(&wire);
    for (time, elongation) in [(0.5, 0.01), (0.6, 0.012)] {
        go_to(&wire, time, elongation);
        complete(&wire);
    }
    assert_eq!(wire.get("force"), fmu.wire(CO_SIMULATION).pull(0.012, 1.0));
}

#[test]
fn an_indicator_crosses_zero_when_the_strain_has_moved_by_the_resolution() {
    let fmu = Fmu::of("flag");
    let wire = fmu.wire(MODEL_EXCHANGE);
    handle_event(&wire);
    let resolution = wire.get("resolution") * WIRE.length;
    for (travel, crossed) in [(0.9, [false, false]), (1.1, [true, false]), (-1.1, [false, true])] {
        go_to(&wire, 1.0, travel * resolution);
        assert_eq!(indicators(&wire).map(|indicator| indicator < 0.0), crossed);
    }
    assert_eq!(call!(wire, EnterEventMode), OK);
    handle_event(&wire);
    assert_eq!(indicators(&wire), [1.0; 2]);
}

#[test]
fn wrong_calls_are_errors() {
    let fmu = Fmu::of("flag");
    let cases: [fn(&mut Instance) -> i32; 6] = [
        |w| w.step(1.0),
        |w| call!(w, SetTime, f64::NAN),
        |w| call!(w, GetEventIndicators, &mut [0.0; 3], 3_usize),
        |w| call!(w, GetDerivatives, &mut 0.0, 1_usize),
        |w| call!(w, NewDiscreteStates, null_mut::<u64>()),
        |w| call!(w, CompletedIntegratorStep, 1, null_mut::<i32>(), &mut 0),
    ];
    for wrong in cases {
        let mut wire = fmu.wire(MODEL_EXCHANGE);
        assert_eq!(call!(wire, GetContinuousStates, null_mut::<f64>(), 0_usize), OK);
        assert_eq!(wrong(&mut wire), ERROR);
        assert!(wire.log().starts_with("3 logStatusError"));
    }
}
