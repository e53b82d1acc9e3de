//! What a search may claim: proven, screened or neither.

use itertools::Itertools;
use sma_cosim::master::Keep;
use sma_cosim::place::{Assurance, Objective, Options};
use sma_cosim::report::search::text;

use crate::studies::{Case, FLAG, el_centro, search, small, wires};

/// Three storeys that yield, with slack braces of so many wires. They snap taut, which a long step cannot follow.
fn snapping(count: u32, analysis: &str) -> String {
    let record = el_centro("records", "scale_to_pga = '0.6 g'\nduration = '5 s'");
    format!(
        "[structure]\nkind = 'shear'\nbays_x = ['5 m']\nbays_z = []\nstoreys = ['4 m', '3.2 m', '3.4 m']\n\
         floor_masses = ['30 t', '35 t', '40 t']\nstorey_stiffnesses = ['40000 kN/m', '30000 kN/m', '20000 kN/m']\n\
         storey_yield_shears = ['380 kN', '330 kN', '300 kN']\nhardening = 0.02\ndamping = {{ ratio = 0.01 }}\n\
         [wires]\nmodel = {FLAG}\ndiameter = '2 mm'\ncount = {count}\nlength = '500 mm'\nslack = '1 mm'\n\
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
    let acceleration = |set: Vec<usize>| study.problem.analyse(&set, Keep::Peaks).unwrap().mean.largest_acceleration();
    let optimum = (1..=6).combinations(4).map(acceleration).fold(f64::INFINITY, f64::min);
    let choice = &search(&study, &Options { objective: Objective::Acceleration, ..wires(4) }).results[0];
    assert!(!choice.proven);
    assert!(choice.assurance == Assurance::Unproven || choice.figures.unwrap().acceleration_m_s2 == optimum);
}

#[test]
fn layouts_that_do_not_converge_never_abort_a_search() {
    // An explicit scheme is unstable where two such braces share a floor.
    let study = Case::new(&snapping(20_000, "step = '0.005 s'\nbeta = 0")).open();
    let lost = (1..=6).combinations(3).filter(|set| study.problem.analyse(set, Keep::Peaks).is_err()).count();
    assert!((1..20).contains(&lost), "{lost}");
    let choice = &search(&study, &wires(3)).results[0];
    assert!(study.problem.analyse(&choice.positions, Keep::Peaks).is_ok() && choice.positions.len() == 3);
}
