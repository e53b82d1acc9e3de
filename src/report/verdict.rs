//! What the braces achieve, and what they make worse.

use itertools::{Itertools, chain, izip};

use super::number::fixed;
use super::response::governing;
use super::words::listed;
use crate::analysis::{Analysis, Comparison, Figures, Status};
use crate::series::{bounds, highest};

/// A figure has got worse if it has risen by more than this share. A smaller change is within the scatter of records.
const RISE_OF_NOTE: f64 = 0.05;

/// A residual drift ratio under this is within the tolerance of erection, whatever it was before.
const RESIDUAL_OF_NOTE: f64 = 0.001;

/// A brace does almost no work if, for its mass, it absorbs less than this share of what the busiest does.
const IDLE_SHARE: f64 = 0.02;

/// The sentences of the verdict, each with whether the design stands.
pub fn verdict(comparison: &Comparison) -> Vec<(String, bool)> {
    let Comparison { bare, braced } = comparison;
    if braced.status != Status::Ok {
        let failure = format!("Not acceptable. {}, {}.", with_braces(braced), braced.status);
        return chain([failure], governing(braced)).map(|sentence| (sentence, false)).collect();
    }
    let has_braces = !braced.positions.is_empty();
    let changes = (has_braces && bare.status != Status::Collapsed).then(|| what_got_worse(bare, braced));
    let sentences =
        chain!([format!("{} {}", effect(comparison), peaks(braced))], changes, idle_braces(braced), governing(braced));
    sentences.map(|sentence| (sentence, true)).collect()
}

fn with_braces(braced: &Analysis) -> String {
    match braced.positions.is_empty() {
        true => "With no braces".into(),
        false => format!("With braces in {}", listed("position", &braced.positions)),
    }
}

fn effect(comparison: &Comparison) -> String {
    let Comparison { bare, braced } = comparison;
    let [from, to] = [bare, braced].map(|analysis| fixed(1e3 * analysis.mean.objective_m, 1));
    let change = match comparison.reduction().filter(|_| !braced.positions.is_empty()) {
        Some(cut) if cut >= 0.0 => format!("falls by {:.1} %, from {from} to {to} mm", 100.0 * cut),
        Some(cut) => format!("rises by {:.1} %, from {from} to {to} mm", -100.0 * cut),
        None => format!("is {to} mm"),
    };
    let mean = if braced.records.len() > 1 { "mean " } else { "" };
    let failure = (bare.status != Status::Ok).then(|| format!(" Without the braces, {}.", bare.status));
    format!("{}, the {mean}sum of peak drifts {change}.{}", with_braces(braced), failure.unwrap_or_default())
}

fn peaks(braced: &Analysis) -> String {
    let [drift, strain] =
        [braced.worst.largest_drift_ratio(), braced.worst.largest_strain()].map(|share| 100.0 * share);
    let start = if braced.records.len() > 1 { "Under the worst record, the" } else { "The" };
    let wires = if braced.positions.is_empty() {
        String::new()
    } else {
        format!(", and the largest wire strain {strain:.2} %")
    };
    format!("{start} largest storey drift is {drift:.2} %{wires}.")
}

/// By the means over the records.
fn what_got_worse(bare: &Analysis, braced: &Analysis) -> String {
    let by_storey = |what: &str, place: &str, least: f64, list: fn(&Figures) -> &Vec<f64>| {
        let each =
            izip!(&braced.storeys, list(&bare.mean), list(&braced.mean)).filter(|(.., after)| after.abs() > least);
        let worse = each
            .map(|(name, before, after)| (name, (after / before).abs() - 1.0))
            .filter(|&(_, rise)| rise > RISE_OF_NOTE);
        let (names, rises): (Vec<_>, Vec<_>) = worse.unzip();
        Some(format!("{what} of {} {}", listed(place, names), rises_by(bounds(rises)?)))
    };
    let base_shear = braced.mean.peak_base_shear_n / bare.mean.peak_base_shear_n - 1.0;
    let worse = [
        by_storey("the peak drift", "storey", 0.0, |figures| &figures.peak_drift_m),
        by_storey("the residual drift", "storey", RESIDUAL_OF_NOTE, |figures| &figures.residual_drift_ratio),
        by_storey("the acceleration", "floor", 0.0, |figures| &figures.peak_floor_acceleration_m_s2),
        (base_shear > RISE_OF_NOTE).then(|| format!("the base shear {}", rises_by([base_shear; 2]))),
    ];
    match worse.into_iter().flatten().join("; ") {
        none if none.is_empty() => {
            format!("No drift, floor acceleration or base shear rises by more than {} %.", 100.0 * RISE_OF_NOTE)
        }
        some => format!("The braces make some things worse: {some}."),
    }
}

fn rises_by(range: [f64; 2]) -> String {
    match range {
        [_, most] if !most.is_finite() => "rises from nothing".into(),
        _ => format!("rises by {} %", range.map(|rise| fixed(100.0 * rise, 0)).iter().dedup().join(" to ")),
    }
}

fn idle_braces(braced: &Analysis) -> Option<String> {
    let per_mass =
        izip!(&braced.mean.wire_energy_j, &braced.braces).map(|(energy, brace)| energy / brace.mass_kg).collect_vec();
    let least = IDLE_SHARE * highest(&per_mass);
    let idle = braced
        .positions
        .iter()
        .zip(per_mass)
        .filter(|&(_, energy)| energy <= least)
        .map(|(position, _)| position)
        .collect_vec();
    (!idle.is_empty())
        .then(|| format!("The wires in {} absorb almost no energy, and act only as springs.", listed("position", idle)))
}
