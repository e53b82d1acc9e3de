//! The last word on a design, which goes to the same analysis as a single run.

use itertools::Itertools;

use super::descent::{Radii, descend, restore};
use super::design::Design;
use super::limits::{Limit, Limits};
use super::linear::LinearModel;
use super::sizing::{LimitCheck, LimitUse};
use super::trials::{Point, Trials};
use crate::Result;
use crate::analysis::{Analysis, Keep, Problem, Settings};
use crate::genetic::Random;
use crate::search::control::Stopped;
use crate::search::evaluate::Models;
use crate::series::argmax;

/// After each design that fails in full, the search's model is taken to understate by the next of these shares.
const MARGINS: [f64; 6] = [0.0, 0.001, 0.003, 0.01, 0.03, 0.1];
const MAX_ROUNDS: usize = 8;

/// A design that comes this near its limits in full has nothing to gain from a first correction, or from a further one.
const NEAR_ENOUGH: [f64; 2] = [0.997, 0.98];

/// If a correction leaves only designs with this many times the wire, they lie in another valley, which is then explored.
const ANOTHER_VALLEY: f64 = 1.1;

/// A design with its full analysis.
pub struct Checked {
    pub point: Point,
    pub analysis: Analysis,
    limits: Limits,
}

impl Checked {
    /// If the problem gives its own step, the limits must hold at a settled one too.
    pub fn new(problem: &Problem, models: &Models<'_>, design: &Design) -> Result<Self> {
        let settled = problem
            .settings
            .step
            .map(|_| Problem { settings: Settings { step: None, ..problem.settings }, ..problem.clone() });
        let analyse = |problem: &Problem| problem.analyse_braces(&design.braces(), Keep::Peaks);
        let (analysis, other) = rayon::join(|| analyse(problem), || settled.as_ref().map(analyse).transpose());
        let (analysis, other) = (analysis?, other?);
        let limits = Limits::new(problem, &models.goal, design.sites.len());
        let shares = |analysis: &Analysis| {
            // A bare structure has one case, where braces have several.
            let profiles = analysis.records.iter().cycle().take(limits.runs).map(|record| models.profile_of(record));
            limits.shares(design, &profiles.collect_vec())
        };
        let larger = |a: Vec<f64>, b: Vec<f64>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
        let shares = other.iter().map(shares).fold(shares(&analysis), larger);
        Ok(Self { point: Point::new(design.clone(), shares, &limits), analysis, limits })
    }

    /// Corrects the search's model by full analyses, and moves `design` until it just meets the limits in one of them.
    pub fn settle(problem: &Problem, trials: &mut Trials<'_>, design: &Design, random: &mut Random) -> Result<Self> {
        let models = &trials.evaluator.context.models;
        trials.report("checking in full", 0.0);
        let mut best = Self::new(problem, models, design)?;
        let mut truth = best.point.clone();
        let (mut margins, mut slopes) = (MARGINS.into_iter(), None);
        let mut margin = margins.next();
        for round in 0..MAX_ROUNDS {
            let is_tight = truth.worst > NEAR_ENOUGH[round.min(1)] || truth.design.wire() == 0.0;
            if round > 0 && !truth.meets_limits() {
                margin = margins.next();
            }
            let Some(margin) = margin.filter(|_| !(truth.meets_limits() && is_tight)) else { break };
            let Ok(moved) = move_by(trials, &truth, margin, &mut slopes, random) else { break };
            // A wider margin is no use where the model itself finds no way to meet the limits.
            if moved.design.layout() == truth.design.layout() && truth.meets_limits()
                || round > 0 && !moved.meets_limits()
            {
                break;
            }
            let checked = Self::new(problem, models, &moved.design)?;
            truth = checked.point.clone();
            if truth.rank() < best.point.rank() {
                best = checked;
            }
        }
        Ok(best)
    }

    /// Each kind of limit, in the place that uses the most of it.
    pub fn limits(&self, problem: &Problem) -> LimitCheck {
        let shares = &self.point.shares;
        let usages = self.limits.constraints.iter().map(|constraint| (constraint, constraint.usage(shares)));
        let worst = usages
            .filter(|&(_, usage)| usage > 0.0)
            .sorted_by(|a, b| b.1.total_cmp(&a.1))
            .unique_by(|(each, _)| each.limit);
        let limits = worst.map(|(constraint, usage)| {
            let (limit, place) = (constraint.limit, argmax(&constraint.sums(shares)));
            LimitUse { limit, bound: constraint.bound, place: self.place(problem, limit, place), usage }
        });
        LimitCheck { meets_limits: self.point.meets_limits(), limits: limits.collect() }
    }

    fn place(&self, problem: &Problem, limit: Limit, place: usize) -> String {
        match limit {
            Limit::Drift | Limit::ResidualDrift | Limit::Collapse => format!("storey {}", self.analysis.storeys[place]),
            Limit::Acceleration => format!("floor {}", self.analysis.storeys[place]),
            Limit::Strain => {
                let there = self
                    .analysis
                    .braces
                    .iter()
                    .filter(|brace| self.point.design.sites[place].positions.contains(&brace.position));
                let most = there.max_by(|a, b| a.peak_strain.unwrap_or(0.0).total_cmp(&b.peak_strain.unwrap_or(0.0)));
                format!("position {}", most.map_or(0, |brace| brace.position))
            }
            Limit::AxialForce => format!("member {}", problem.structure.members[place]),
            Limit::Rotation => {
                let most =
                    self.analysis.members.iter().max_by(|a, b| a.largest_rotation().total_cmp(&b.largest_rotation()));
                format!("member {}", most.map_or("", |member| &member.member))
            }
        }
    }
}

/// The best design near that of `truth`, once the model agrees with it but for a `margin`.
///
/// With the budget spent, it is only repaired, by the last `slopes`.
fn move_by<'a>(
    trials: &mut Trials<'a>,
    truth: &Point,
    margin: f64,
    slopes: &mut Option<LinearModel<'a>>,
    random: &mut Random,
) -> Result<Point, Stopped> {
    trials.correct(truth, 1.0 + margin)?;
    if let Some(slopes) = slopes.as_ref().filter(|_| trials.spent() > 1.0) {
        let corrected = trials.run_one(truth.design.clone())?;
        restore(trials, slopes, corrected)?;
    } else {
        *slopes = Some(descend(trials, truth.design.clone(), Radii::SHORT, random)?);
    }
    if let Some(far) = trials.best().filter(|best| best.design.wire() > ANOTHER_VALLEY * truth.design.wire()) {
        *slopes = Some(descend(trials, far.design.clone(), Radii::COARSE, random)?);
    }
    Ok(trials.best().unwrap_or(truth).clone())
}
