//! Sequential linear programming in a trust region, restarted from random changes to the best design.

use itertools::chain;
use rand::RngExt;

use super::design::{COUNT, Design, LENGTH};
use super::linear::LinearModel;
use super::trials::{Point, Trials};
use crate::genetic::Random;
use crate::search::control::Stopped;
use crate::search::evaluate::Work;

/// The radius of the trust region, as a share of each variable: at the start of a descent, and at its end.
#[derive(Debug, Clone, Copy)]
pub struct Radii(f64, f64);

impl Radii {
    /// Enough to tell one valley from another.
    pub const COARSE: Self = Self(0.15, 0.03);
    /// To the bottom of one.
    pub const FINE: Self = Self(0.05, 0.008);
    /// After a small change to the limits.
    pub const SHORT: Self = Self(0.03, 0.012);
}

/// Each round tries steps of these multiples of the radius, and the best sets the next radius.
const REACHES: [f64; 3] = [0.5, 1.0, 2.0];
const MAX_RADIUS: f64 = 0.3;

/// The slopes are differences over the radius, within these bounds.
const DIFFERENCES: [f64; 2] = [0.02, 0.15];

/// A round must save this share of its radius in wire, or the radius shrinks by this factor.
const MIN_GAIN: f64 = 0.03;
const SHRINKING: f64 = 0.5;

/// A descent is given up if, after so many rounds, it would still need this many times the wire of the best so far.
const TRIAL_ROUNDS: usize = 3;
const HOPELESS: f64 = 1.15;

/// A descent that ends just past a limit is repaired up to so many times, each with all of these margins.
const MAX_REPAIRS: usize = 3;
const MARGINS: [f64; 3] = [0.0, 0.003, 0.015];

/// Goes downhill from `start`, and gives its last slopes. The `trials` keep the best design that it meets.
pub fn descend<'a>(
    trials: &mut Trials<'a>,
    start: Design,
    Radii(mut radius, last): Radii,
    random: &mut Random,
) -> Result<LinearModel<'a>, Stopped> {
    let to_beat = trials.best().filter(|best| best.meets_limits()).map_or(f64::INFINITY, |best| best.design.wire());
    let mut centre = trials.run_one(start)?;
    let mut round = 0;
    loop {
        round += 1;
        let model = LinearModel::new(trials, &centre, radius.clamp(DIFFERENCES[0], DIFFERENCES[1]), random)?;
        (centre, radius) = step(trials, &model, centre, radius)?;
        if round >= TRIAL_ROUNDS && model.merit(&centre) > HOPELESS * to_beat && radius < MAX_RADIUS {
            return Ok(model);
        }
        if radius < last || trials.spent() > 1.0 {
            return restore(trials, &model, centre).map(|()| model);
        }
    }
}

/// The next centre and radius. The constraints curve, so each step is followed by its repair.
fn step(trials: &mut Trials<'_>, model: &LinearModel<'_>, centre: Point, radius: f64) -> Result<(Point, f64), Stopped> {
    let radii = REACHES.map(|reach| reach * radius);
    let steps = trials.run(radii.iter().map(|&radius| model.lighten(&centre, radius)).collect())?;
    let repaired = trials.run(steps.iter().map(|point| model.repair(point, 0.0)).collect())?;
    let tried =
        chain(steps, repaired).zip(radii.into_iter().cycle()).map(|(point, reach)| (model.merit(&point), point, reach));
    let (before, shrunk) = (model.merit(&centre), SHRINKING * radius);
    Ok(match tried.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((merit, point, reach)) if merit < before * (1.0 - MIN_GAIN * radius) => (point, reach.min(MAX_RADIUS)),
        Some((merit, point, _)) if merit < before => (point, shrunk),
        _ => (centre, shrunk),
    })
}

/// Brings `point` within the limits, if it is just past them.
pub fn restore(trials: &mut Trials<'_>, model: &LinearModel<'_>, mut point: Point) -> Result<(), Stopped> {
    for _ in 0..MAX_REPAIRS {
        let repaired = trials.run(MARGINS.iter().map(|&margin| model.repair(&point, margin)).collect())?;
        point = repaired.into_iter().min_by(|a, b| a.worst.total_cmp(&b.worst)).unwrap_or(point);
    }
    Ok(())
}

/// A random change to a design.
pub type Change = fn(&Design, &mut Random) -> Design;

/// A start that is this many times as far past the limits as the best has a weak storey, which a descent seldom mends.
/// Another is drawn, up to so many times.
const MAX_START_USAGE: f64 = 2.0;
const MAX_REDRAWS: usize = 3;

/// Descends from so many random changes, each to the best design so far. None begins once they have done this much `work`.
pub fn restart(
    trials: &mut Trials<'_>,
    restarts: usize,
    work: Work,
    change: Change,
    random: &mut Random,
) -> Result<(), Stopped> {
    let before = trials.evaluator.work;
    for done in 0..restarts {
        let spent = trials.spent().max((trials.evaluator.work - before) / work);
        let Some(best) = trials.best().filter(|_| spent < 1.0).cloned() else { break };
        let mut start = change(&best.design, random);
        for _ in 0..MAX_REDRAWS {
            if trials.run_one(start.clone())?.worst < MAX_START_USAGE * best.worst {
                break;
            }
            start = change(&best.design, random);
        }
        trials.report("sizing", spent.max(done as f64 / restarts as f64));
        descend(trials, start, Radii::COARSE, random)?;
    }
    Ok(())
}

/// The range of the logarithm of a restart's factor on all counts. Other valleys lie at other periods, with much the
/// same balance between the storeys, so each count's own factor is far nearer to one.
const COMMON_FACTORS: std::ops::Range<f64> = -0.7..0.2;
const OWN_FACTORS: std::ops::Range<f64> = -0.1..0.1;

/// The lengths then change inversely as the common factor to this power, as the drifts roughly do.
const LENGTHENING: f64 = 0.5;

/// The chance that a restart also empties a site, or fills one that is empty.
const SWITCHING: f64 = 0.4;

/// Scales the counts at random. The wires lengthen as their counts fall, since they will stretch further.
pub fn scale(design: &Design, random: &mut Random) -> Design {
    let (mut changed, common) = (design.clone(), random.random_range(COMMON_FACTORS));
    for (index, size) in design.sizes.iter().enumerate() {
        let factors = [common + random.random_range(OWN_FACTORS), -common * LENGTHENING];
        changed.resize(index, [COUNT, LENGTH].map(|part| size[part] as f64 * factors[part].exp()));
    }
    changed
}

/// The same, and at times it empties a site, or gives one that is empty the mean count.
pub fn scatter(design: &Design, random: &mut Random) -> Design {
    let (mut changed, sizes) = (scale(design, random), design.sizes.len());
    if random.random_bool(SWITCHING) {
        let (index, mean) =
            (random.random_range(0..sizes), changed.sizes.iter().map(|size| size[COUNT]).sum::<usize>() / sizes);
        let [count, length] = changed.sizes[index];
        changed.resize(index, [if count > 0 { 0 } else { mean.max(1) }, length].map(|part| part as f64));
    }
    changed
}
