//! The engineer's rule: move wire to the storeys that drift too much, and cut each wire to just reach its strain limit.

use std::sync::Arc;

use itertools::Itertools;

use super::design::{COUNT, Design, PER_METRE};
use super::limits::Limit;
use super::sites::Site;
use super::trials::{Point, Trials};
use crate::analysis::Brace;
use crate::search::control::Stopped;
use crate::search::strategy::statics::MODULUS;
use crate::series::{highest, mean};

/// The rule ends so many rounds after it first meets the limits, or else when the braces are far past any use.
const LAST_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 32;

/// It ends too once more wire takes a member this far past its capacity, for the braces then need more bays.
const OVERLOAD: f64 = 1.1;

/// A round multiplies each storey's stiffness by its damage over the mean to this power. Yielding gathers in a weak
/// storey, so a larger power overshoots.
const BALANCING: f64 = 0.2;

/// It also multiplies every storey's by the root of the worst damage, within these bounds. More wire can leave the drift
/// as it was, by moving the period toward the spectrum's peak. So it grows by the least until the limits have been met.
const GROWTH: [f64; 2] = [0.8, 1.25];
const MIN_GROWTH: f64 = 1.08;

/// That stiffness is the braces' and this share of the storey's own, which is small because the storey yields.
const OWN_SHARE: f64 = 0.2;

/// No damage or strain counts for more than this factor in a round.
const MAX_FACTOR: f64 = 3.0;

/// The share of its strain limit that a wire is cut for, since the next round changes its strain again.
const STRAIN_AIM: f64 = 0.95;

/// What a storey is taken to drift by where there is no limit.
const USUAL_DRIFT_RATIO: f64 = 0.015;

/// The first wires are long enough for this many times the drift limit, since records scatter.
const SCATTER: f64 = 1.5;

/// Applies the rule at these `sites`, from the bare structure, and gives the best round and the first that met the limits.
pub fn equal_damage(trials: &mut Trials<'_>, sites: Arc<[Site]>) -> Result<Vec<Point>, Stopped> {
    let mut wanted = sites.iter().map(|site| [0.0, first_length(trials, site)]).collect_vec();
    let (mut points, mut rounds_met) = (Vec::new(), 0);
    while points.len() < MAX_ROUNDS && rounds_met <= LAST_ROUNDS {
        let point = trials.run_one(Design::new(sites.clone(), wanted.clone()))?;
        rounds_met += usize::from(rounds_met > 0 || point.meets_limits());
        apply(trials, &point, &mut wanted, rounds_met > 0);
        let axial = |point: &Point| trials.limits.usage(Limit::AxialForce, &point.shares);
        let overloads = rounds_met == 0 && points.last().is_some_and(|last| axial(&point) > axial(last).max(OVERLOAD));
        points.push(point);
        if overloads {
            break;
        }
    }
    let best = points.iter().min_by(|a, b| a.need().total_cmp(&b.need()));
    Ok(best.into_iter().chain(points.iter().find(|point| point.meets_limits())).cloned().collect())
}

/// Adds wires to every brace of `design` in proportion, until it is near the limits or is past any use.
pub fn strengthen(trials: &mut Trials<'_>, mut design: Design) -> Result<Design, Stopped> {
    for _ in 0..MAX_ROUNDS {
        let point = trials.run_one(design.clone())?;
        if point.is_near_limits() {
            return Ok(design);
        }
        let strains = trials.limits.by_place(&[Limit::Strain], &point.shares, design.sites.len());
        for (size, [count, length]) in point.design.sizes.iter().map(|size| size.map(|part| part as f64)).enumerate() {
            let own = design.size_of.iter().zip(&strains).filter(|(own, _)| **own == Some(size));
            let strain = own.map(|(_, &strain)| strain / STRAIN_AIM).fold(MAX_FACTOR.recip(), f64::max);
            design.resize(size, [(count * GROWTH[1]).ceil(), length * strain.min(MAX_FACTOR)]);
        }
    }
    Ok(trials.best_or(&design))
}

/// Changes the `wanted` count and length of each site by what `point` shows.
fn apply(trials: &Trials<'_>, point: &Point, wanted: &mut [[f64; 2]], has_met: bool) {
    let (sites, storeys) = (&point.design.sites, trials.evaluator.context.models.simulator.plant.floors.count());
    let by_place = |kinds: &[Limit], places: usize| trials.limits.by_place(kinds, &point.shares, places);
    let damages = by_place(&[Limit::Drift, Limit::ResidualDrift, Limit::Collapse], storeys);
    let (strains, shaking) = (by_place(&[Limit::Strain], sites.len()), by_place(&[Limit::Acceleration], storeys));
    let growth =
        highest(&damages).max(highest(&shaking)).sqrt().clamp(if has_met { GROWTH[0] } else { MIN_GROWTH }, GROWTH[1]);
    let braced = (0..sites.len())
        .filter(|&site| wanted[site][COUNT] > 0.0)
        .map(|site| damages[sites[site].storey])
        .collect_vec();
    let usual = if braced.is_empty() { highest(&damages) } else { mean(&braced) };
    let bounded = |factor: f64| if factor.is_nan() { 1.0 } else { factor.clamp(MAX_FACTOR.recip(), MAX_FACTOR) };
    for (index, (site, [count, length])) in sites.iter().zip(wanted).enumerate() {
        let own = OWN_SHARE * site.equal_stiffness / wire_stiffness(trials, site, *length);
        *count = ((own + *count) * growth * bounded(damages[site.storey] / usual).powf(BALANCING) - own).max(0.0);
        if point.design.size_at(index).is_some() {
            *length =
                (*length * bounded(strains[index] / STRAIN_AIM)).clamp(site.lengths[0] as f64, site.lengths[1] as f64);
        }
    }
}

fn first_length(trials: &Trials<'_>, site: &Site) -> f64 {
    let (goal, heights) = (trials.evaluator.goal, &trials.evaluator.context.models.simulator.plant.heights);
    let drift = goal.drift_limit.unwrap_or(USUAL_DRIFT_RATIO) * heights[site.storey % heights.len()];
    (PER_METRE * SCATTER * drift / goal.strain_limit).clamp(site.lengths[0] as f64, site.lengths[1] as f64)
}

/// The secant stiffness of one wire of this `length` with its link.
fn wire_stiffness(trials: &Trials<'_>, site: &Site, length: f64) -> f64 {
    let brace = Brace { position: site.positions[0], count: 1.0, length: Some(length / PER_METRE) };
    let installed = trials.evaluator.context.models.simulator.install(&[brace]);
    installed.map_or(f64::NAN, |installed| installed[0].stiffness(MODULUS))
}
