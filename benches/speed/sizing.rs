//! Sizing: its time, its wire beside the best equal braces, and its answers beside a long run of CMA-ES.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;
use sma_cosim::analysis::{Brace, Keep, Measure, Run, Settle, Simulator, Status, prepare};
use sma_cosim::search::{self, Control, SizeOptions, Sizing};

use crate::common::{json, project, python, shared};
use crate::search::studies::{Case, FLAG, SEVEN, far_field, nine_storeys};
use crate::{seconds, show};

pub fn run() {
    let tested =
        format!("{{ tests = '{}' }}\ntemperature = '40 C'", shared("data/wire-tests/tamu/pseudoelastic_40C.xlsx"));
    let (nine, five) = (Case::new(&nine_storeys(&tested)), shared("studies/sizing.toml"));
    for (name, study, repeats) in
        [("five storeys", five.as_str(), 3), ("SAC nine storeys, heating wire", "study.toml", 1)]
    {
        let mut sizing = Value::Null;
        let time = seconds(repeats, || sizing = json(nine.0.path(), &["size", study]));
        let equal = json(nine.0.path(), &["size", study, "--types", "1"]);
        let [mass, equal] = [&sizing, &equal].map(|sizing| sizing["wire_mass_kg"].as_f64().unwrap());
        show(&format!("{name}: sma size, {mass:.1} kg; of one type, {equal:.1} kg"), time, None);
    }
}

/// It takes minutes, so it runs only when it is named.
pub fn beside_cma_es() {
    for (name, text) in buildings() {
        let study = Case::new(&text).open();
        let options = study.size.as_ref().unwrap();
        let sizing = search::size(&study.problem, &[], options, &Control::default()).unwrap();
        // Every building here has a pair of positions in each storey that sizing may use.
        let positions = options.allowed.clone().unwrap();
        let simulator = prepare(&study.problem, &positions, &sizing.layout(), Settle::Deformations).unwrap();
        let runs = 10 * sizing.evaluations;
        let best = cma_es(&simulator, options, &sizing, runs);
        let (mass, evaluations) = (sizing.wire_mass_kg, sizing.evaluations);
        println!(
            "  {name:<28}{mass:8.2} kg in {evaluations:5} analyses; CMA-ES {best:8.2} kg in {runs:5}: {:+.1} %",
            100.0 * (mass / best - 1.0)
        );
    }
}

fn buildings() -> Vec<(&'static str, String)> {
    let rest = |law: &str, records: &[u32], peak: f64, drift: f64, allowed: Vec<usize>| {
        format!(
            "[wires]\nmodel = {law}\ndiameter = '2 mm'\nstrain_limit = '6 %'\n\
             [[records]]\nfile = {:?}\nscale_to_pga = '{peak} g'\nduration = '20 s'\n\
             [size]\ndrift_limit = '{drift} %'\npairs = true\nlengths = ['0.4 m', '3 m']\nallowed = {allowed:?}\n",
            far_field(records)
        )
    };
    let shear = |storeys: usize, stiffness: f64, strength: f64, taper: f64| {
        let falling = |base: f64, unit: &str| {
            (0..storeys)
                .map(|n| format!("{} {unit}", base * (1.0 - taper * (n as f64 / storeys as f64).powi(2))))
                .collect_vec()
        };
        format!(
            "[structure]\nkind = 'shear'\nbays_x = ['6 m']\nbays_z = []\nstoreys = {:?}\nfloor_masses = '50 t'\n\
             storey_stiffnesses = {:?}\nstorey_yield_shears = {:?}\nhardening = 0.03\ndamping = {{ ratio = 0.03, modes = [1, 2] }}\n",
            vec!["3.4 m"; storeys],
            falling(stiffness, "kN/mm"),
            falling(strength, "kN")
        )
    };
    let all = |storeys: usize| (1..=2 * storeys).collect_vec();
    let heated = FLAG.replace(" }", ", stress_temperature_slope = '6.5 MPa/K', reference_temperature = '20 C' }");
    let sac = std::fs::read_to_string(project("examples/sac/three.toml")).unwrap();
    let sac = sac.split("[wires]").next().unwrap().to_owned();
    vec![
        (
            "three storeys",
            shear(3, 25.0, 350.0, 0.9) + &rest(FLAG, &[120621, 120811, 120911, 121211], 0.5, 1.0, all(3)),
        ),
        ("four uniform storeys", shear(4, 40.0, 450.0, 0.0) + &rest(FLAG, &[121411, 121511, 121711], 0.6, 1.0, all(4))),
        (
            "six storeys, heating wire",
            shear(6, 55.0, 700.0, 0.8) + &rest(&heated, &[120521, 120811, 121711], 0.5, 0.9, all(6)),
        ),
        ("eight storeys", shear(8, 60.0, 800.0, 0.85) + &rest(FLAG, &SEVEN[..4], 0.5, 1.2, all(8))),
        (
            "SAC three storeys",
            sac + &rest(FLAG, &[120621, 121011, 121211, 121511], 0.5, 1.5, vec![3, 4, 11, 12, 19, 20]),
        ),
    ]
}

/// The least mass found in so many `runs` that meets the limits, in a full analysis too.
///
/// It starts from equal braces, as heavy as those of `sizing`.
///
/// Its variables are the root of each storey's count, which can reach zero, and the logarithm of each length.
fn cma_es(simulator: &Simulator<'_>, options: &SizeOptions, sizing: &Sizing, runs: usize) -> f64 {
    let (positions, [shortest, longest]) = (&simulator.positions, options.lengths.unwrap().map(|length| length.0));
    let count = sizing.braces.iter().map(|brace| brace.count).sum::<f64>() / positions.len() as f64;
    let length = sizing.braces.iter().map(|brace| brace.length_m).sum::<f64>() / sizing.braces.len() as f64;
    let layout = |point: &[f64]| {
        let brace = |(index, &position): (usize, &usize)| Brace {
            position,
            count: (count * (0.5 * point[index & !1] + 1.0).powi(2)).round(),
            length: Some((length * (0.5 * point[index | 1]).exp()).clamp(shortest, longest)),
        };
        positions.iter().enumerate().map(brace).filter(|brace| brace.count > 0.0).collect_vec()
    };

    let mut peer = python()
        .args(["-W", "ignore"])
        .arg(project("benches/speed/cma_es.py"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut tell, mut ask) = (peer.stdin.take().unwrap(), BufReader::new(peer.stdout.take().unwrap()).lines());
    writeln!(tell, "{:?}", vec![0.0; positions.len()]).unwrap();
    let (mut met, mut done) = (Vec::new(), 0);
    while done < runs {
        let population: Vec<Vec<f64>> = serde_json::from_str(&ask.next().unwrap().unwrap()).unwrap();
        let judged: Vec<_> = population.par_iter().map(|point| judge(simulator, sizing, &layout(point))).collect();
        met.extend(
            judged
                .iter()
                .zip(&population)
                .filter(|((_, usage), _)| *usage <= 1.0)
                .map(|((mass, _), point)| (*mass, layout(point))),
        );
        let costs = judged.iter().map(|(mass, usage)| mass / sizing.wire_mass_kg + 20.0 * usage.max(1.0).ln());
        writeln!(tell, "{:?}", costs.collect_vec()).unwrap();
        done += population.len();
    }
    drop(tell);
    peer.wait().unwrap();
    let holds = |(_, layout): &(f64, Vec<Brace>)| {
        let analysis = simulator.problem.analyse_braces(layout, Keep::Peaks).unwrap();
        let drift: f64 = analysis.records.iter().map(|record| record.figures.largest_drift_ratio()).sum();
        analysis.status == Status::Ok && drift / analysis.records.len() as f64 <= sizing.goal.drift_limit.unwrap()
    };
    met.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup().find(holds).map_or(f64::INFINITY, |(mass, _)| mass)
}

/// A layout's mass, and its usage of the limit that binds.
fn judge(simulator: &Simulator<'_>, sizing: &Sizing, layout: &[Brace]) -> (f64, f64) {
    let (mut drift, mut strain) = (0.0, 0.0_f64);
    for (index, &step) in simulator.steps.iter().enumerate() {
        let mut run = Run::start(simulator, layout, index, step, Measure::default()).unwrap();
        while run.advance().unwrap() {}
        let end = run.finish().unwrap();
        let ratios = end.peaks.drifts.iter().zip(&simulator.plant.heights).map(|(drift, height)| drift / height);
        drift += ratios.fold(f64::from(end.status >= Status::Overloaded), f64::max) / simulator.steps.len() as f64;
        strain = end.wires.iter().fold(strain, |most, wire| most.max(wire.peak_strain));
    }
    let metres: f64 = layout.iter().map(|brace| brace.count * brace.length.unwrap()).sum();
    let mass = metres * simulator.problem.wires.as_ref().unwrap().mass_per_metre();
    (mass, (drift / sizing.goal.drift_limit.unwrap()).max(strain / sizing.goal.strain_limit))
}
