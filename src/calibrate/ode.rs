//! Fitting the safe form of the viscous neural law: the published rough stage, then refinement on stress.
//!
//! A structure drives a wire by strain, so that is the error to refine. Refining on strain, as published, leaves
//! the loop too fat.

use itertools::{Itertools, izip};

use super::augmentation;
use super::data::Data;
use super::fitted::{Fitted, Stage};
use super::least_squares::{Bounds, LevenbergMarquardt, cheapest};
use super::network::{Sample, Training};
use super::options::Options;
use super::trace::Trace;
use crate::law::{Law, Ode};
use crate::series::{bounds, rounded};
use crate::units::Stress;

/// The viscous stress and the modulus, over the peak stress and strain; the overstress's share; the rate's exponent.
const BOUNDS: [Bounds; 4] = [[0.0, 1.0], [0.05, 60.0], [0.02, 1.0], [-1.0, 1.0]];

/// The running maximum hides any part of the net that dips, so a start can stall. The best of so many is kept.
const STARTS: u64 = 4;

pub(super) fn fit(tested: &Data, options: &Options) -> Fitted {
    let data = &augmentation::augmented(tested);
    let viscous = viscous_stress(data);
    let samples = data.traces.iter().flat_map(|trace| {
        izip!(&trace.strain, &trace.stress, &trace.weight, directions(trace)).map(
            |(&strain, stress, &weight, direction)| Sample {
                inputs: vec![strain, trace.conditions().temperature],
                stress: stress - viscous * direction,
                weight,
            },
        )
    });
    let training = Training::new(&samples.collect_vec(), options.units(), 0);

    let rates_differ = bounds(data.traces.iter().filter_map(|trace| trace.rate)).is_some_and(|[low, high]| low < high);
    let domain = tested.domain();
    let ode = |x: &[f64]| Ode {
        viscous_stress: Stress(x[0] * data.peak_stress),
        modulus: Stress(x[1] * data.peak_stress / data.peak_strain),
        overstress_share: x[2],
        rate_exponent: if rates_differ { x[3] } else { 0.0 },
        stress_temperature_slope: None,
        heat_capacity: None,
        density: None,
        domain: domain.clone(),
        net: training.net(&x[BOUNDS.len()..]),
    };
    let misfit = |x: &[f64]| data.misfit(&Law::Ode(ode(x)));
    let bounds = [&BOUNDS[..], &training.bounds()].concat();

    let fits = (0..STARTS).map(|start| {
        let net = training.best_of(
            1,
            options.seed.wrapping_mul(STARTS).wrapping_add(start),
            LevenbergMarquardt::new(60, 1e-3),
        );
        let rough = [vec![viscous / data.peak_stress, 5.0, 0.5, 0.0], net].concat();
        let mut refined = rough.clone();
        (LevenbergMarquardt::new(80, 3e-4).minimise(&misfit, &mut refined, &bounds), (rough, refined))
    });
    let (_, (rough, refined)) = cheapest(fits);

    let stages = [("rough", rough), ("refined", refined.clone())];
    let stages = stages.map(|(name, x)| Stage::of_stress(name, tested.rmse(&Law::Ode(ode(&x)))));
    let mut ode = ode(&refined);
    for value in [&mut ode.viscous_stress.0, &mut ode.modulus.0, &mut ode.overstress_share, &mut ode.rate_exponent] {
        *value = rounded(*value);
    }
    ode.domain.final_modulus = data.least_final_modulus(&Law::Ode(ode.clone()));
    Fitted { law: Law::Ode(ode), stages: stages.into(), generations: Vec::new() }
}

/// 1 on loading, -1 on unloading and 0 at a turn.
fn directions(trace: &Trace) -> impl Iterator<Item = f64> {
    let steps = || trace.strain.array_windows().map(|[from, to]| (to - from).signum());
    izip!([1.0].into_iter().chain(steps()), steps().chain([-1.0])).map(|(before, after)| 0.5 * (before + after))
}

/// Regresses stress on the direction of straining. Along an evenly travelled loop that is viscosity times rate.
fn viscous_stress(data: &Data) -> f64 {
    let points = data.traces.iter().flat_map(|trace| izip!(&trace.stress, &trace.weight, directions(trace)));
    let (product, square) = points.fold((0.0, 0.0), |(product, square), (stress, weight, direction)| {
        (product + weight * weight * stress * direction, square + (weight * direction).powi(2))
    });
    (product / square).max(0.01 * data.peak_stress).min(0.5 * data.peak_stress)
}
