//! Fitting the safe form of the genetically started net.

use std::f64::consts::SQRT_2;

use itertools::{Itertools, izip};
use rand::{RngExt, SeedableRng};

use super::data::Data;
use super::fitted::{Fitted, Stage};
use super::hysteron;
use super::least_squares::LevenbergMarquardt;
use super::network::{Sample, Training, total_weight};
use super::options::Options;
use crate::genetic::Random;
use crate::law::{Conditions, Domain, Gabp, Hysteron, Law};
use crate::series::subsample;

/// A test shows few of the paths that a wire can take. On these others the net follows the hysteron fit, and
/// together they count for as much as the tests.
const GUIDE_PATHS: usize = 16;
/// Each further station adds so many paths, up to the second number in all.
const PATHS_PER_STATION: usize = 4;
const MAX_GUIDE_PATHS: usize = 32;
/// The most measured points that the net is trained on.
const MAX_SAMPLES: usize = 1200;

pub(super) fn fit(data: &Data, options: &Options) -> Fitted {
    let guide = hysteron::fit(data, Gabp::HYSTERONS);
    let mut memory = guide.clone();
    memory.stations.iter_mut().for_each(|station| station.backbone.clear());

    let measured = data.traces.iter().flat_map(|trace| {
        let inputs = Gabp::inputs_along(&memory, trace.conditions(), &trace.strain);
        izip!(inputs, &trace.stress, &trace.weight).map(|(inputs, &stress, &weight)| sample(inputs, stress, weight))
    });
    let mut samples = subsample(&measured.collect_vec(), MAX_SAMPLES).cloned().collect_vec();
    let total = total_weight(&samples);
    samples.extend(guidance(data, guide, &memory, options.seed, total));

    let training = Training::new(&samples, options.units(), Gabp::RISING_INPUTS);
    let law = |parameters: &[f64]| Gabp::unchecked(data.domain(), memory.clone(), training.net(parameters));
    let stage = |name, parameters: &[f64]| Stage::of_stress(name, data.rmse(&Law::Gabp(law(parameters))));
    let (mut parameters, generations) = training.start(options.start, options.seed);
    let started = stage("start", &parameters);
    training.train(&mut parameters, LevenbergMarquardt::new(300, 1e-6));

    let mut gabp = law(&parameters);
    gabp.domain.final_modulus = data.least_final_modulus(&Law::Gabp(gabp.clone()));
    Fitted { law: Law::Gabp(gabp), stages: vec![started, stage("trained", &parameters)], generations }
}

fn sample(inputs: [f64; 7], stress: f64, weight: f64) -> Sample {
    Sample { inputs: inputs.into(), stress, weight }
}

/// Samples of the guide on random paths with inner loops, at any tested conditions. Their squared weights sum
/// to `total`.
fn guidance(data: &Data, guide: Hysteron, memory: &Hysteron, seed: u64, total: f64) -> Vec<Sample> {
    // Each path has conditions of its own, spread over the whole domain. The net is unconstrained wherever there are
    // none, and could take the rate for the temperature.
    let paths = (GUIDE_PATHS + PATHS_PER_STATION * (guide.stations.len() - 1)).min(MAX_GUIDE_PATHS);
    let Domain { rate: [slowest, fastest], temperature: [coldest, hottest], .. } = data.domain();
    let along = |path: usize| Conditions {
        rate: slowest.0 * (fastest.0 / slowest.0).powf((path as f64 * SQRT_2).fract()),
        temperature: coldest.0 + (hottest.0 - coldest.0) * path as f64 / (paths - 1) as f64,
    };
    let (guide, mut random) = (Law::Hysteron(guide), Random::seed_from_u64(seed));

    let mut samples = Vec::new();
    for (path, conditions) in (0..paths).map(along).enumerate() {
        // The golden ratio spreads the amplitudes evenly, whatever the conditions.
        let top = data.peak_strain * (1.0 - 0.95 * (path as f64 * 0.618_034).fract());
        let dip = top * random.random_range(0.1..0.9);
        let turns = [0.0, top, dip, random.random_range(dip..top), 0.0];
        let strains = turns.array_windows().flat_map(|&[from, to]| {
            let shares = (0..7).map(|step| (f64::from(step) + random.random::<f64>()) / 7.0).collect_vec();
            shares.into_iter().map(move |share| from + share * (to - from)).chain([to])
        });
        let strains = strains.collect_vec();
        let kernel = guide.kernel(conditions);
        let peak_stress = kernel.stresses([data.peak_strain]).fold(1.0, f64::max);
        let stresses = kernel.stresses(strains.iter().copied());
        let inputs = Gabp::inputs_along(memory, conditions, &strains);
        samples.extend(inputs.zip(stresses).map(|(inputs, stress)| sample(inputs, stress, peak_stress.recip())));
    }
    let each = (total / total_weight(&samples)).sqrt();
    samples.iter_mut().for_each(|sample| sample.weight *= each);
    samples
}
