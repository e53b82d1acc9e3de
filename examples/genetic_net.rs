//! The 6-20-1 net as published, from random and from genetic starts, on the published split of the rebuilt loops.
//!
//! `cargo run --release --example genetic_net -- out` writes a model and its plots to `out`.

use std::path::Path;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use sma_cosim::Result;
use sma_cosim::calibrate::{Calibration, CycleChoice, Errors, LawKind, Options, Score, Start, TensileTest, calibrate};
use sma_cosim::input::{TestOptions, read_test};
use sma_cosim::output::OutputFolder;
use sma_cosim::report::{Table, fit};

const SEEDS: u64 = 10;

fn main() -> Result<()> {
    let folder = OutputFolder::claim(std::env::args_os().nth(1).unwrap_or("out".into()), &[""; 0])?;
    let (training, held_out) = (loops(&[3, 8])?, loops(&[6])?);
    let train = |start| -> Result<Vec<Calibration>> {
        let options = |seed| Options { law: LawKind::Gabp, as_published: true, start, seed, ..Options::default() };
        let net = |seed| calibrate(&training, &options(seed))?.validated(&held_out, CycleChoice::Last);
        (0..SEEDS).into_par_iter().map(net).collect()
    };
    let (random, genetic) = (train(Start::Random)?, train(Start::Genetic)?);

    // The published figures are for the last of the loops held out: 6 % at 90 mm/min.
    let mut table = Table::new(["6 %, 90 mm/min: median (best to worst)", "MAPE %", "r", "RMSE MPa"]);
    let one_step: fn(&Score) -> Option<Errors> = |score| score.one_step;
    for ((feed, errors), (start, nets)) in iproduct!(
        [("one step", one_step), ("free-running", |score| Some(score.errors))],
        [("random", &random), ("genetic", &genetic)]
    ) {
        let errors = nets.iter().filter_map(|net| errors(&net.validation[3])).collect_vec();
        table.row(row(&format!("{feed}, {start} start"), &errors));
    }
    table.row(row("one step, straight-line extrapolation", &[extrapolated(&held_out[3].stress)]));
    table.row(["published, random start", "2.72", "0.9983", "9.76"]);
    table.row(["published, genetic start", "2.13", "0.9995", "5.43"]);
    println!("{table}");
    println!("These loops are rebuilt from tables and have no noise, so one step ahead is easy: a straight line");
    println!("through the last two samples does nearly as well. Only the free-running figures describe a law.\n");

    folder.file("net.toml")?.write(genetic[0].model.to_toml())?;
    let charts =
        [("free-running", fit::charts(&genetic[..1]).pop()), ("generations", fit::generations_chart(&genetic[0]))];
    for (name, chart) in charts.into_iter().filter_map(|(name, chart)| Some((name, chart?))) {
        folder.file(format!("net-{name}.svg"))?.write(chart.svg()?)?;
    }
    println!("wrote net.toml and net-*.svg in {}", folder.path().display());
    Ok(())
}

/// The rebuilt loops of these amplitudes in per cent, at all four speeds.
fn loops(amplitudes: &[u32]) -> Result<Vec<TensileTest>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/lab-frame/tests");
    let path = |(amplitude, speed)| folder.join(format!("loop_{amplitude}pct_{speed}mmmin.csv"));
    iproduct!(amplitudes, [10, 30, 60, 90])
        .map(|condition| read_test(&path(condition), &TestOptions::default()))
        .collect()
}

/// The errors of continuing the line through the last two stresses, from rest.
fn extrapolated(stress: &[f64]) -> Errors {
    let earlier = [0.0, 0.0].iter().chain(stress).tuple_windows();
    Errors::between(stress, &earlier.map(|(older, last, _)| 2.0 * last - older).collect_vec())
}

fn row(name: &str, errors: &[Errors]) -> [String; 4] {
    // `sense` is 1 where less is better.
    let cell = |figure: fn(&Errors) -> f64, sense: f64, digits: usize| match errors
        .iter()
        .map(figure)
        .sorted_by(|a, b| (sense * a).total_cmp(&(sense * b)))
        .collect_vec()[..]
    {
        ref all @ [best, .., worst] => {
            let median = 0.5 * (all[all.len() / 2] + all[(all.len() - 1) / 2]);
            format!("{median:.digits$} ({best:.digits$} to {worst:.digits$})")
        }
        ref only => format!("{:.digits$}", only[0]),
    };
    [name.into(), cell(|e| 100.0 * e.mape, 1.0, 2), cell(|e| e.correlation, -1.0, 5), cell(|e| e.rmse / 1e6, 1.0, 2)]
}
