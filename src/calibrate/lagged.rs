//! Training the 6-20-1 net as published: on each sample, given the two measured before it.

use itertools::Itertools;

use super::cycles::Cycle;
use super::least_squares::Descent;
use super::network::{Sample, Training};
use super::score::{Split, conditions};
use super::series::{median, rounded, spread};
use super::{Fitted, Options, Stage};
use crate::law::{Lagged, Law, Model};

/// At most 1000 epochs to a mean squared error of 1e-5 on the scaled stress, as published.
const PUBLISHED: Descent = Descent { epochs: 1000, goal: 1e-5, tolerance: 0.0, factor: 10.0 };
const MOST_SAMPLES: usize = 2000;

/// The inputs at each row of a cycle, with the measured stresses fed back. Before it the wire was at rest.
fn inputs<'a>(cycle: &'a Cycle, stress: &'a [f64], rate: f64) -> impl Iterator<Item = [f64; 6]> + 'a {
    let rows = [(0.0, 0.0); 2].into_iter().chain(stress.iter().copied().zip(cycle.strain.iter().copied()));
    rows.tuple_windows().map(move |(older, last, now)| Lagged::inputs(rate, older, last, now.1))
}

pub(super) fn fit(splits: &[Split], options: &Options) -> Fitted {
    let cycles = || splits.iter().flat_map(|split| split.chosen().map(|cycle| (cycle, &cycle.stress[..])));
    let rows = cycles().flat_map(|(cycle, stress)| inputs(cycle, stress, cycle.trace.conditions().rate).zip(stress));
    let rows = rows.collect_vec();
    let sample = |&(inputs, &stress): &([f64; 6], &f64)| Sample { inputs: inputs.into(), stress, weight: 1.0 };
    let training = Training::new(&spread(&rows, MOST_SAMPLES).map(sample).collect_vec(), options.units(), 0);

    let (mut parameters, generations) = training.start(options.start, options.seed);
    let started = Stage::of_stress("start, one step ahead", training.rmse(&parameters));
    training.train(&mut parameters, PUBLISHED);
    let trained = Stage::of_stress("trained, one step ahead", training.rmse(&parameters));

    let steps = cycles().flat_map(|(cycle, _)| cycle.strain.array_windows().map(|[from, to]| (to - from).abs()));
    let law = Lagged { sample_spacing: rounded(median(steps).unwrap_or(0.0)), net: training.net(&parameters) };
    Fitted { law: Law::Lagged(law), stages: vec![started, trained], generations }
}

/// What a net as published predicts for each row of the chosen cycles, when fed the measured stresses.
pub(super) fn one_step(model: &Model, split: &Split) -> Option<Vec<f64>> {
    let Law::Lagged(law) = &model.law else { return None };
    let rows = split.chosen().flat_map(|cycle| inputs(cycle, &cycle.stress, conditions(model, cycle).rate));
    Some(rows.map(|inputs| law.net.respond(&inputs, 0).stress).collect())
}
