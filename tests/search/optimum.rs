//! Every method against optima that are known, or found by analysing every set of positions.

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use sma_cosim::Study;
use sma_cosim::analysis::{Figures, Keep, Status};
use sma_cosim::search::{Assurance, Method, Objective, Options, Suite};
use sma_cosim::structure::Axis;
use sma_cosim::units::{Acceleration, Ratio};

use crate::studies::{Case, el_centro, irregular, lab_frame, lab_loaded, search, small, wires, yielding};

type Figure = fn(&Figures) -> f64;

/// Each record's figures for every set of `count` positions among the first `positions` that breaks no wire.
fn brute_force(study: &Study, positions: usize, count: usize) -> Vec<Vec<Figures>> {
    let analyses = (1..=positions).combinations(count).map(|set| study.problem.analyse(&set, Keep::Peaks).unwrap());
    let sound = analyses.filter(|analysis| analysis.status == Status::Ok);
    sound.map(|analysis| analysis.records.into_iter().map(|record| record.figures).collect()).collect()
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

fn assert_optimal(study: &Study, options: &Options, optimum: f64) {
    let placement = search(study, options);
    let choice = &placement.results[0];
    assert!(choice.assurance >= Assurance::Screened && optimum.is_finite(), "{choice:?}");
    approx::assert_relative_eq!(placement.goal.value(&choice.figures.unwrap()), optimum, max_relative = 1e-7);
}

/// The least sum of peak drifts with 2 and with 4 braces, in mm. Each is the least of all 276 or 10,626 sets of
/// positions, analysed one by one with no search, as the next test does again.
fn known_optima() -> [(String, [f64; 2]); 2] {
    [(lab_frame(), [9.79198, 6.79480]), (lab_loaded(), [43.43388, 27.12965])]
}

#[test]
#[ignore = "needs 22,000 analyses"]
fn the_known_optima_are_those_of_brute_force() {
    for (text, optima) in known_optima() {
        let study = Case::new(&text).open();
        let objective = |set: &[usize]| study.problem.analyse(set, Keep::Peaks).unwrap().mean.objective_m;
        let is_shaken = |&position: &usize| study.problem.structure.positions[position - 1].diagonal == Some(Axis::X);
        for (count, optimum) in [2, 4].into_iter().zip(optima) {
            let sets = (1..=study.problem.structure.positions.len()).filter(is_shaken).combinations(count);
            assert_abs_diff_eq!(1e3 * least(sets.map(|set| objective(&set))), optimum, epsilon = 5e-6);
        }
    }
}

#[test]
fn finds_the_known_optima_of_the_laboratory_frames() {
    for (text, optima) in known_optima() {
        let study = Case::new(&text).open();
        for method in [Method::Auto, Method::Ga] {
            let placement = search(&study, &Options { wires: "2,4".parse().ok(), method, ..Options::default() });
            for ((choice, optimum), layouts) in placement.results.iter().zip_eq(optima).zip([276.0, 10_626.0]) {
                assert_abs_diff_eq!(1e3 * choice.objective_m.unwrap(), optimum, epsilon = 5e-6);
                assert_eq!(choice.assurance >= Assurance::Screened, method == Method::Auto);
                assert_eq!(choice.layouts, layouts);
                let run = study.problem.analyse(&choice.positions, Keep::Peaks).unwrap();
                assert_eq!(choice.objective_m, Some(run.mean.objective_m));
            }
        }
    }
}

#[test]
fn a_sweep_equals_brute_force_whatever_the_wires() {
    for keys in ["", "prestrain = '1.5 %'", "slack = '1 mm'", "exact_chord = true", "link = 'rigid'", "count = 40"] {
        let study = Case::new(&small("'600 mm', '450 mm'", keys)).open();
        let optimum = least(brute_force(&study, 12, 3).iter().map(|records| records[0].objective_m));
        assert_optimal(&study, &wires(3), optimum);
        assert_optimal(&study, &Options { screen: false, ..wires(3) }, optimum);
    }
}

#[test]
fn the_screen_follows_pre_strain_and_yielding() {
    // Taut wires make the frame stiff, and the screen errs with the square of the step.
    let stretched = small("'600 mm', '450 mm'", "prestrain = '1.5 %'\nlink = 'rigid'").replace("0.002 s", "0.0005 s");
    for (text, count) in [(stretched, 5), (yielding(), 4)] {
        let choice = &search(&Case::new(&text).open(), &wires(count)).results[0];
        assert!(choice.screen_margin.is_some_and(|margin| margin < 0.005), "{choice:?}");
        assert!(5 * choice.full_runs < choice.evaluations, "{choice:?}");
    }
}

#[test]
fn mirror_images_are_skipped_only_where_they_answer_alike() {
    let tried = |text: &str, options: &Options| search(&Case::new(text).open(), options).results[0].evaluations;
    let even = small("'600 mm'", "");
    // Of the 28 pairs of eight positions, four are their own image.
    assert_eq!(tried(&even, &wires(2)), (28 + 4) / 2);
    assert_eq!(tried(&even, &Options { fixed: vec![1], ..wires(3) }), 21);
    assert_eq!(tried(&even, &Options { forbidden: vec![1], ..wires(2) }), 21);
    assert_eq!(tried(&small("'600 mm', '599 mm'", ""), &wires(2)), 66);
    let both_ways = even + &el_centro("records", "direction = 'z'\nscale = 0.3\nduration = '3 s'");
    assert_eq!(tried(&both_ways, &wires(2)), 120);
}

#[test]
fn equivalent_positions_are_tried_once() {
    let study = Case::new(&yielding()).open();
    let choice = &search(&study, &wires(2)).results[0];
    // The two planes of a shear building are alike, and its unequal bays are not.
    assert_eq!((choice.layouts, choice.evaluations), (276.0, 12 * 13 / 2));
    assert_optimal(&study, &wires(2), least(brute_force(&study, 24, 2).iter().map(|records| records[0].objective_m)));
}

#[test]
fn every_objective_is_least_as_a_mean_and_at_worst() {
    let reversed = el_centro("records", "scale = -0.8\nduration = '4 s'");
    let study = Case::new(&(small("'600 mm', '450 mm'", "") + &reversed)).open();
    let all = brute_force(&study, 12, 3);
    let objectives: [(_, Figure); 4] = [
        (Objective::DriftSum, |figures| figures.objective_m),
        (Objective::DriftRatio, Figures::largest_drift_ratio),
        (Objective::Acceleration, Figures::largest_acceleration),
        (Objective::ResidualDrift, Figures::largest_residual_ratio),
    ];
    for (objective, figure) in objectives {
        let pairs = || all.iter().map(|records| (figure(&records[0]), figure(&records[1])));
        assert_optimal(&study, &Options { objective, ..wires(3) }, least(pairs().map(|(a, b)| a.midpoint(b))));
        let worst = Options { objective, suite: Suite::Worst, ..wires(3) };
        assert_optimal(&study, &worst, least(pairs().map(|(a, b)| a.max(b))));
    }
}

#[test]
fn a_limit_bars_the_layout_that_would_have_won() {
    let study = Case::new(&small("'600 mm', '450 mm'", "")).open();
    let all = brute_force(&study, 12, 3).concat();
    let free = all.iter().min_by(|a, b| a.objective_m.total_cmp(&b.objective_m)).unwrap();
    type Limit = (Figure, fn(f64) -> Options);
    let limits: [Limit; 3] = [
        (Figures::largest_strain, |limit| Options { strain_limit: Some(Ratio(limit)), ..wires(3) }),
        (Figures::largest_drift_ratio, |limit| Options { drift_limit: Some(Ratio(limit)), ..wires(3) }),
        (Figures::largest_acceleration, |limit| Options { acceleration_limit: Some(Acceleration(limit)), ..wires(3) }),
    ];
    let mut met = 0;
    for (figure, options) in limits {
        let limit = 0.9999 * figure(free);
        let optimum = least(all.iter().filter(|each| figure(each) <= limit).map(|each| each.objective_m));
        met += usize::from(optimum.is_finite());
        match optimum.is_finite() {
            true => assert_optimal(&study, &options(limit), optimum),
            false => assert!(search(&study, &options(limit)).success().is_err()),
        }
    }
    assert!(met > 0);
}

#[test]
fn a_chosen_step_is_that_of_a_single_run() {
    let study = Case::new(&small("'600 mm'", "").replace("step = '0.002 s'", "")).open();
    assert_optimal(&study, &wires(2), least(brute_force(&study, 8, 2).iter().map(|records| records[0].objective_m)));
}

#[test]
fn a_search_without_proof_reaches_the_optimum_of_an_irregular_frame() {
    let study = Case::new(&irregular(0)).open();
    let proof = &search(&study, &wires(4)).results[0];
    let local =
        &search(&study, &Options { method: Method::Local, analyses: 1000.try_into().ok(), ..wires(4) }).results[0];
    assert_eq!((proof.assurance, local.assurance), (Assurance::Screened, Assurance::Unproven));
    assert_eq!(local.objective_m, proof.objective_m);
    assert_eq!(local.evaluations, 1000);
}

#[test]
fn the_fewest_wires_meet_the_drift_limit_and_one_fewer_cannot() {
    let study = Case::new(&yielding()).open();
    let least_drift = |count: usize| {
        let placement = search(&study, &Options { objective: Objective::DriftRatio, ..wires(count) });
        placement.results[0].figures.unwrap().drift_ratio
    };
    let limit = least_drift(3).midpoint(least_drift(4));
    assert!((0..4).all(|count| least_drift(count) > limit));
    for counts in [None, "1..6".parse().ok()] {
        let placement = search(&study, &Options { wires: counts, drift_limit: Some(Ratio(limit)), ..wires(0) });
        assert!(placement.fewest == Some(4) && placement.fewest_assurance >= Assurance::Screened);
        assert!(placement.chosen().unwrap().figures.unwrap().drift_ratio <= limit);
    }
}

#[test]
fn the_fewest_wires_are_found_where_more_would_raise_the_drift() {
    let study = Case::new(&small("'600 mm'", "").replace("6 kg", "30 kg")).open();
    let least_drift =
        |count: usize| least(brute_force(&study, 8, count).concat().iter().map(Figures::largest_drift_ratio));
    let drifts = (0..=8).map(least_drift).collect_vec();
    assert!(!drifts.is_sorted_by(|a, b| a >= b), "{drifts:?}");
    let within = |limit: f64| search(&study, &Options { drift_limit: Some(Ratio(limit)), ..Options::default() });
    for limit in drifts.iter().filter(|drift| drift.is_finite()).map(|drift| 1.0001 * drift) {
        assert_eq!(within(limit).fewest, drifts.iter().position(|&drift| drift <= limit));
    }
    let nearest = within(0.5 * least(drifts.iter().copied()));
    assert!(nearest.success().is_err());
    assert_eq!(nearest.chosen().map(|choice| choice.wires), drifts.iter().copied().position_min_by(f64::total_cmp));
}
