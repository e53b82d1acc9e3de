//! The library does not trust its caller.

use sma_cosim::analysis::{Keep, Motion, Problem, Record, Wires};
use sma_cosim::structure::model::{Floor, Node, ShearSpring, StructuralModel};
use sma_cosim::structure::{Axis, Damping, Pattern, Section};
use sma_cosim::{Error, InvalidValue};

use crate::models::{assert_close, el_centro, flag_wires, frame, natural_modes, problem, shear};

#[test]
fn a_problem_that_cannot_be_is_refused_by_its_key() {
    let sound = problem(shear(2, 1e3, 1e6, None).structure(&[]).unwrap(), 0.02, el_centro(1.0, 1.0), 0.01);
    let sound = Problem { wires: Some(flag_wires(0.002)), ..sound };
    type Spoil = fn(&mut Problem);
    let cases: [(&str, Spoil); 7] = [
        ("wires.diameter", |problem| problem.wires = Some(flag_wires(-0.002))),
        ("wires.prestrain", |problem| problem.wires = Some(Wires { prestrain: f64::NAN, ..flag_wires(0.002) })),
        ("structure.damping.ratio", |problem| problem.damping = Damping::Uniform(-0.1)),
        ("structure.storeys", |problem| problem.structure.heights.push(3.0)),
        ("structure", |problem| problem.structure.positions[0].elongation = Pattern::unit(99)),
        ("analysis.step", |problem| problem.settings.step = Some(0.0)),
        ("records", |problem| {
            problem.motions[0] = Motion::new("", Record { step: 0.1, acceleration: vec![f64::NAN; 9] })
        }),
    ];
    assert!(sound.analyse(&[1], Keep::Peaks).is_ok());
    for (expected, spoil) in cases {
        let mut problem = sound.clone();
        spoil(&mut problem);
        let Err(Error::Invalid(InvalidValue { key, .. })) = problem.analyse(&[1], Keep::Peaks) else {
            panic!("{expected}")
        };
        assert_eq!(key, expected);
    }
}

#[test]
fn a_frame_that_cannot_be_is_refused_by_its_key() {
    let (mut short, mut hollow) = (frame(1, 2, 0), frame(1, 2, 0));
    short.storeys.pop();
    hollow.storeys[0].beam = Section::pipe(0.3, -0.01);
    assert_eq!(
        [short, hollow].map(|frame| frame.structure(&[]).unwrap_err().key),
        ["structure.storeys", "structure.section"]
    );
}

#[test]
fn a_structure_needs_no_grid() {
    let node = |y, mass, free: bool| Node {
        name: String::new(),
        position: [0.0, y, 0.0],
        mass: [mass; 3],
        load: 0.0,
        fixed: [!free, true, true, true, true, true],
    };
    let model = StructuralModel {
        nodes: vec![node(0.0, 0.0, false), node(3.0, 100.0, true)],
        springs: vec![ShearSpring { ends: [0, 1], axis: Axis::X, stiffness: 400.0, strength: None, hardening: 0.0 }],
        floors: vec![Floor { height: 3.0, nodes: vec![1], rigid: false }],
        ..StructuralModel::default()
    };
    assert_close(&[natural_modes(&model.assemble().unwrap(), 1).unwrap()[0].period_s], &[std::f64::consts::PI], 1e-12);
}
