//! What a search may claim: proven, screened or neither.

use itertools::Itertools;
use sma_cosim::analysis::{Analysis, Keep, Status};
use sma_cosim::report::search::{text, warnings};
use sma_cosim::search::{Assurance, Method, Objective, Options};

use crate::studies::{Case, FLAG, el_centro, search, small, wires};

/// Three storeys that yield, with slack braces of so many wires. They snap taut, which a long step cannot follow.
fn snapping(count: u32, analysis: &str) -> String {
    let record = el_centro("records", "scale_to_pga = '0.6 g'\nduration = '5 s'");
    format!(
        "[structure]\nkind = 'shear'\nbays_x = ['5 m']\nbays_z = []\nstoreys = ['4 m', '3.2 m', '3.4 m']\n\
         floor_masses = ['30 t', '35 t', '40 t']\nstorey_stiffnesses = ['40000 kN/m', '30000 kN/m', '20000 kN/m']\n\
         storey_yield_shears = ['380 kN', '330 kN', '300 kN']\nhardening = 0.02\ndamping = {{ ratio = 0.01 }}\n\
         [wires]\nmodel = {FLAG}\ndiameter = '2 mm'\ncount = {count}\nlength = '500 mm'\nslack = '1 mm'\nlink = 'rigid'\n\
         {record}[analysis]\n{analysis}\n"
    )
}

#[test]
fn a_measured_margin_gives_no_proof() {
    let study = Case::new(&small("'600 mm', '450 mm'", "")).open();
    let screened = search(&study, &wires(4));
    assert_eq!((screened.results[0].assurance, screened.results[0].proven), (Assurance::Screened, false));
    assert!(text(&screened).contains("screened"));

    let proven = search(&study, &Options { screen: false, ..wires(4) });
    assert_eq!((proven.results[0].assurance, proven.results[0].proven), (Assurance::Proven, true));
    assert_eq!(proven.results[0].positions, screened.results[0].positions);
}

#[test]
fn a_step_that_suits_one_layout_proves_nothing_of_another() {
    let study = Case::new(&snapping(1000, "")).open();
    let analyses = (1..=6).combinations(4).map(|set| study.problem.analyse(&set, Keep::Peaks).unwrap()).collect_vec();
    let optimum = analyses.iter().map(|analysis| analysis.mean.largest_acceleration()).fold(f64::INFINITY, f64::min);
    let has_not_settled = |analysis: &Analysis| analysis.records[0].step_change.unwrap().acceleration > 0.008;
    let choice = &search(&study, &Options { objective: Objective::Acceleration, ..wires(4) }).results[0];
    assert_eq!(choice.figures.unwrap().acceleration_m_s2, optimum);
    assert!(analyses.iter().any(has_not_settled) && !choice.proven);
}

#[test]
fn a_shared_step_is_a_screen() {
    let study = Case::new(&small("'600 mm', '450 mm'", "").replace("step = '0.002 s'", "")).open();
    let [shared, own] = [true, false].map(|screen| search(&study, &Options { screen, ..wires(2) }).results.remove(0));
    assert_eq!((shared.assurance, own.assurance), (Assurance::Screened, Assurance::Proven));
    assert_eq!((shared.positions, own.full_runs), (own.positions, 66));
}

#[test]
fn layouts_that_do_not_converge_are_counted_and_told() {
    // An explicit scheme is unstable where two such braces share a floor.
    let study = Case::new(&snapping(20_000, "step = '0.005 s'\nbeta = 0")).open();
    let lost = (1..=6).combinations(3).filter(|set| study.problem.analyse(set, Keep::Peaks).is_err()).count();
    assert!((1..20).contains(&lost), "{lost}");
    let placement = search(&study, &wires(3));
    let choice = &placement.results[0];
    assert_eq!((choice.assurance, choice.unconverged, choice.positions.len()), (Assurance::Unproven, lost, 3));
    assert!(warnings(&placement).iter().any(|warning| warning.contains("did not converge")));
}

#[test]
fn a_layout_that_overloads_a_member_never_wins() {
    // Thin members buckle under the pull of the braces that would hold the frame best.
    let study =
        Case::new(&small("'600 mm'", "count = 10").replace("200 gal", "300 gal").replace("6 kg", "20 kg")).open();
    let analyses = (1..=8).combinations(4).map(|set| study.problem.analyse(&set, Keep::Peaks).unwrap());
    let ranked = analyses.sorted_by(|a, b| a.mean.objective_m.total_cmp(&b.mean.objective_m)).collect_vec();
    assert_eq!(ranked[0].status, Status::Overloaded);
    let best = ranked.iter().find(|analysis| analysis.status == Status::Ok).unwrap();
    for method in [Method::Exhaustive, Method::Local, Method::Ga] {
        let choice = &search(&study, &Options { method, ..wires(4) }).results[0];
        approx::assert_relative_eq!(choice.objective_m.unwrap(), best.mean.objective_m, max_relative = 1e-7);
    }
}

#[test]
fn a_long_step_that_fails_sound_layouts_is_no_screen() {
    // At a long step these stiff braces chatter, which overloads the members and overstates the drift.
    let study = Case::new(&small("'600 mm', '450 mm'", "count = 40")).open();
    let optimum = |options: Options| search(&study, &options).results[0].objective_m.unwrap();
    let proven = optimum(Options { screen: false, ..wires(5) });
    for seed in 1..=3 {
        approx::assert_relative_eq!(optimum(Options { seed, ..wires(5) }), proven, max_relative = 1e-7);
    }
}
