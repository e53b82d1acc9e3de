//! Where wires may go, and mistakes in saying so.

use itertools::Itertools;
use sma_cosim::analysis::Keep;
use sma_cosim::search::{Method, Options};

use crate::studies::{Case, search, small, wires};

/// Three planes, so that the middle one is its own image. Storey 1 has positions 1 to 6, two to a plane.
fn three_planes() -> String {
    small("'600 mm', '600 mm'", "")
}

#[test]
fn every_method_keeps_every_rule() {
    let study = Case::new(&three_planes()).open();
    let paired = |set: &[usize]| set.iter().all(|p| set.contains(&(((p - 1) ^ 1) + 1)));
    let mirrored = |set: &[usize]| set.iter().all(|p| set.contains(&(p + 4 - 4 * ((p - 1) % 6 / 2))));
    type Rule<'a> = (usize, Options, &'a dyn Fn(&[usize]) -> bool);
    let rules: [Rule<'_>; 7] = [
        (2, Options { allowed: Some(vec![2, 5, 7, 12]), ..wires(2) }, &|set| {
            set.iter().all(|p| [2, 5, 7, 12].contains(p))
        }),
        (2, Options { forbidden: vec![3, 4, 9], ..wires(2) }, &|set| set.iter().all(|p| ![3, 4, 9].contains(p))),
        (3, Options { fixed: vec![7, 12], ..wires(3) }, &|set| set.contains(&7) && set.contains(&12)),
        (2, Options { fixed: vec![7, 12], allowed: Some(vec![]), ..wires(2) }, &|set| set == [7, 12]),
        (4, Options { pairs: true, fixed: vec![7], ..wires(4) }, &|set| paired(set) && set.contains(&7)),
        (3, Options { symmetric: true, ..wires(3) }, &mirrored),
        (6, Options { pairs: true, symmetric: true, ..wires(6) }, &|set| paired(set) && mirrored(set)),
    ];
    for (count, options, keeps) in rules {
        let sets = (1..=12).combinations(count).filter(|set| keeps(set)).collect_vec();
        let objective = |set: &Vec<usize>| study.problem.analyse(set, Keep::Peaks).unwrap().mean.objective_m;
        let optimum = sets.iter().map(objective).fold(f64::INFINITY, f64::min);
        for method in [Method::Exhaustive, Method::Local, Method::Ga] {
            let choice = &search(&study, &Options { method, ..options.clone() }).results[0];
            assert!(sets.contains(&choice.positions), "{options:?}\n{choice:?}");
            assert_eq!(choice.layouts, sets.len() as f64);
            approx::assert_relative_eq!(choice.objective_m.unwrap(), optimum, max_relative = 1e-7);
        }
    }
}

#[test]
fn a_layout_that_ruptures_a_wire_never_wins() {
    let free = search(&Case::new(&three_planes()).open(), &wires(2)).results[0].figures.unwrap().wire_strain;
    let study = Case::new(&small("'600 mm', '600 mm'", &format!("rupture_strain = {}", 0.98 * free))).open();
    for method in [Method::Exhaustive, Method::Local, Method::Ga] {
        let choice = &search(&study, &Options { method, ..wires(2) }).results[0];
        assert!(study.problem.analyse(&choice.positions, Keep::Peaks).unwrap().status.success().is_ok());
        assert_eq!(choice.positions.len(), 2);
    }
    let message = Case::new(&small("'600 mm'", "rupture_strain = '0.01 %'")).refusal("--wires 2", 1);
    assert!(message.contains("the nearest stretches a wire by"), "{message}");
}

#[test]
fn a_mistake_in_the_table_is_named_at_its_line() {
    let line = three_planes().lines().count() + 2;
    for (keys, cause) in [
        ("wires = 13", "no layout has 13 braces, as the rules allow 0, 1, 2, ... 12"),
        ("wires = 3\npairs = true", "allow 0, 2, 4, ... 12"),
        ("wires = -2", "is not a count of braces"),
        ("wires = [2, 'many']", "is not a count of braces"),
        ("wires = 2.5", "a whole number of braces"),
        ("wirez = 2", "wirez"),
        ("method = 'annealing'\nwires = 2", "exhaustive"),
        ("allowed = [1, 99]\nwires = 2", "has position 99"),
        ("allowed = []\nwires = 2", "leaves no position"),
        ("fixed = [1]\nforbidden = [1]\nwires = 2", "position 1, which is also forbidden"),
        ("fixed = [1]\nforbidden = [2]\npairs = true\nwires = 2", "needs a partner"),
        ("drift_limit = 1.5", "must be between 0 and 1"),
        ("acceleration_limit = '2 mm'\nwires = 2", "is a length"),
        ("effort = nan\nwires = 2", "must be over zero"),
    ] {
        let message = Case::new(&format!("{}[place]\n{keys}\n", three_planes())).refusal("", 2);
        assert!(message.contains(&format!("study.toml, line {line}")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_mistake_in_an_option_is_named_as_that() {
    let case = Case::new(&three_planes());
    assert!(case.refusal("--wires 2 --fixed 0", 2).contains("`--fixed` has position 0"));
    assert!(case.refusal("--wires 2 --method local --as-published", 2).contains("goes with the method `ga`"));
    assert!(case.refusal("--wires 2 --shard 0/2", 2).contains("K from 1 to N"));
    assert!(case.refusal("", 2).contains("say how many positions to fill"));
    let vast = Case::new(&small(&["'600 mm'"; 14].join(","), ""));
    assert!(vast.refusal("--wires 30 --method exhaustive", 2).contains("use `auto`"));
}
