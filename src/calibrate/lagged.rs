//! Training the 6-20-1 net as published: on each sample, given the two measured before it.

use itertools::Itertools;

use super::fitted::{Fitted, Stage};
use super::least_squares::LevenbergMarquardt;
use super::network::{Sample, Training};
use super::options::Options;
use super::split::SplitTest;
use crate::law::{Lagged, Law};
use crate::series::{median, rounded, subsample};

/// At most 1000 epochs to a mean squared error of 1e-5 on the scaled stress, as published.
const PUBLISHED: LevenbergMarquardt = LevenbergMarquardt { epochs: 1000, goal: 1e-5, tolerance: 0.0, factor: 10.0 };
const MAX_SAMPLES: usize = 2000;

pub(super) fn fit(splits: &[SplitTest], options: &Options) -> Fitted {
    let cycles = || splits.iter().flat_map(|split| split.chosen());
    let rows = cycles().flat_map(|cycle| cycle.lagged_inputs(cycle.trace.conditions().rate).zip(&cycle.stress));
    let rows = rows.collect_vec();
    let sample = |&(inputs, &stress): &([f64; 6], &f64)| Sample { inputs: inputs.into(), stress, weight: 1.0 };
    let training = Training::new(&subsample(&rows, MAX_SAMPLES).map(sample).collect_vec(), options.units(), 0);

    let (mut parameters, generations) = training.start(options.start, options.seed);
    let started = Stage::of_stress("start, one step ahead", training.rmse(&parameters));
    training.train(&mut parameters, PUBLISHED);
    let trained = Stage::of_stress("trained, one step ahead", training.rmse(&parameters));

    let steps = cycles().flat_map(|cycle| cycle.strain.array_windows().map(|[from, to]| (to - from).abs()));
    let law = Lagged { sample_spacing: rounded(median(steps).unwrap_or(0.0)), net: training.net(&parameters) };
    Fitted { law: Law::Lagged(law), stages: vec![started, trained], generations }
}
