//! The ways to search, and the choice among them for one count of braces.

mod exhaustive;
mod genetic;
mod guide;
mod local;
mod plan;
pub(super) mod statics;
mod surrogate;

use itertools::{Itertools, chain};
use rand::SeedableRng;

use super::control::Stopped;
use super::evaluate::{Context, Evaluator, Layout, Model, SECOND, Screen, Work};
use super::final_check::FinalCheck;
use super::space::{MAX_LAYOUTS, Ranking};
use super::{Assurance, Choice, Generation, Method, Options, Shard};
use crate::genetic::Random;
use exhaustive::{ROUND_WORK, Sweep};
pub(super) use guide::Guide;
use local::Budget;
pub(super) use plan::Plan;

/// Mirror images and early ends are not expected to bring a sweep under this share of its runs' work.
const MIN_SWEEP_SHARE: f64 = 0.03;

/// A sweep starts with a local search over that share of the layouts, since a good incumbent ends the other runs
/// early. Past this many it seldom gains.
const MAX_HEAD_START: usize = 400;

/// How many layouts are run both ways to choose a screen: one batch. A search spares one run in as many for that.
const SAMPLE: usize = 16;

/// Choosing a screen pays only in a sweep of more layouts than this, and more work.
const MIN_SCREENED: f64 = 128.0;
const MIN_SCREENED_WORK: Work = 0.1 * SECOND;

/// The screen is then held against full analyses: of that sample, or of as few as this where it would be more work.
/// Every finalist is such a test too.
const MIN_MARGIN_SAMPLE: usize = 4;
const MARGIN_WORK: Work = 0.5 * SECOND;

/// The error wanted of a screen. A search that can afford few runs in full gains more from a cheaper one.
const TOLERANCE: f64 = 0.001;
const ROUGH_TOLERANCE: f64 = 0.01;
const FEW_RUNS: f64 = 500.0;

/// The search for one count of braces.
pub(super) struct Count<'a> {
    braces: usize,
    evaluator: Evaluator<'a>,
    guide: &'a Guide<'a>,
    options: &'a Options,
    random: Random,
    /// There is at least one.
    guesses: Vec<Layout>,
    sweep: Sweep<'a>,
    method: Method,
    generations: Vec<Generation>,
    /// Whether it is reported, rather than only probed on the way to the fewest.
    is_wanted: bool,
}

impl<'a> Count<'a> {
    /// Its random choices depend on the seed, the shard and the count.
    fn new(
        context: &'a Context<'a>,
        guide: &'a Guide<'a>,
        options: &'a Options,
        braces: usize,
        guesses: Vec<Layout>,
        screen: Option<Screen>,
    ) -> Self {
        let (shard, mut random) = (options.shard.unwrap_or(Shard::WHOLE), Random::seed_from_u64(options.seed));
        random.set_stream((u64::from(shard.index() - 1) << 32) + braces as u64);
        let (ranking, mut evaluator) = (Ranking::new(guide.space, braces), Evaluator::new(context, braces));
        evaluator.screen = screen.unwrap_or(evaluator.screen);
        // Analysing so few layouts costs little more than measuring a margin, and needs none.
        let are_few = ranking.len() <= 2.0 * SAMPLE as f64;
        if are_few {
            evaluator.reference = Model::Analysis;
        }
        let analyses_all = are_few || !(options.screen || context.models.is_exact());
        let (sweep, method, generations) = (Sweep::new(ranking, shard, analyses_all), Method::Local, Vec::new());
        Self { braces, evaluator, guide, options, random, guesses, sweep, method, generations, is_wanted: false }
    }

    /// Runs the method that was asked for, with so much work for trying every layout, or else for a local search.
    fn solve(&mut self, sweep_work: Work, local_work: Work) -> Result<(), Stopped> {
        let options = self.options;
        self.is_wanted = true;
        match options.method() {
            Method::Ga => {
                self.method = Method::Ga;
                let (space, random) = (self.guide.space, &mut self.random);
                genetic::breed(&mut self.evaluator, space, self.braces, options, random, &mut self.generations)?;
            }
            Method::Local => {}
            Method::Auto if options.shard.is_none() => self.try_all(sweep_work)?,
            Method::Auto | Method::Exhaustive => self.try_all(f64::INFINITY)?,
        }
        if self.sweep.is_done || options.as_published { Ok(()) } else { self.improve(local_work, false) }
    }

    /// Whether this much `work` finds a layout that seems to be within the limits. A cheap sweep settles that.
    fn probe(&mut self, work: Work) -> Result<bool, Stopped> {
        if matches!(self.options.method(), Method::Auto | Method::Exhaustive) {
            // The bare structure is analysed in the end anyway.
            self.try_all(work.max(self.work(Model::Analysis)))?;
        }
        if !self.sweep.is_done {
            self.improve(work, true)?;
        }
        Ok(self.evaluator.seems_met())
    }

    /// Tries every layout, unless that is found to take more than `max_work`.
    fn try_all(&mut self, max_work: Work) -> Result<(), Stopped> {
        let cheapest = Screen::candidates(&self.evaluator, &self.guesses[0]).next().filter(|_| self.options.screen);
        let is_endless = self.sweep.ranking.len() > MAX_LAYOUTS;
        if self.sweep.is_done || is_endless || self.min_sweep_work(cheapest.unwrap_or(Model::Shared)) > max_work {
            return Ok(());
        }
        if !self.sweep.analyses_all {
            let (layouts, sample) = (self.sweep.ranking.len(), self.sample(SAMPLE));
            let is_long = layouts > MIN_SCREENED && layouts * self.work(Model::Shared) > MIN_SCREENED_WORK;
            self.evaluator.screen = match self.options.screen && is_long {
                true => Screen::choose(&mut self.evaluator, &sample, TOLERANCE)?,
                false => Screen::new(self.evaluator.goal, self.evaluator.context.models.is_exact()),
            };
            if self.min_sweep_work(self.evaluator.screen.model) > max_work {
                return Ok(());
            }
            self.evaluator.measure_margin(&sample[..self.margin_sample()])?;
            let share = MIN_SWEEP_SHARE * layouts;
            let evaluations = self.evaluator.evaluations + MAX_HEAD_START.min(share as usize + 1);
            self.climb(share * self.work(self.evaluator.screen.model), evaluations, false)?;
        }
        let earlier = std::mem::replace(&mut self.method, Method::Exhaustive);
        self.sweep.run(&mut self.evaluator, max_work)?;
        self.method = if self.sweep.is_done { Method::Exhaustive } else { earlier };
        self.is_wanted |= self.sweep.is_done && self.braces > 0;
        Ok(())
    }

    fn min_sweep_work(&self, screen: Model) -> Work {
        let (layouts, reference) = (self.sweep.ranking.len(), self.work(self.evaluator.reference));
        // A sweep is not given up before the end of its first round.
        let all = layouts * self.work(screen);
        let screened = self.margin_sample() as f64 * reference + (MIN_SWEEP_SHARE * all).max(all.min(ROUND_WORK));
        if self.sweep.analyses_all { layouts * reference } else { screened }
    }

    fn margin_sample(&self) -> usize {
        ((MARGIN_WORK / self.work(self.evaluator.reference)) as usize).clamp(MIN_MARGIN_SAMPLE, SAMPLE)
    }

    fn improve(&mut self, work: Work, until_met: bool) -> Result<(), Stopped> {
        let (affordable, evaluations) = (work / self.work(Model::Shared), self.options.max_analyses());
        let left = evaluations.saturating_sub(self.evaluator.evaluations);
        let runs = self.sweep.ranking.len().min(affordable).min(left as f64);
        let sample = self.sample((runs as usize / SAMPLE).clamp(2, SAMPLE));
        if self.options.screen && self.evaluator.screen.model == Model::Shared && left > sample.len() {
            let tolerance = if affordable > FEW_RUNS { TOLERANCE } else { ROUGH_TOLERANCE };
            self.evaluator.screen = Screen::choose(&mut self.evaluator, &sample, tolerance)?;
        }
        self.climb(work, evaluations, until_met)
    }

    fn climb(&mut self, work: Work, evaluations: usize, until_met: bool) -> Result<(), Stopped> {
        let budget = Budget { work, evaluations, until_met, effort: self.options.effort };
        local::Search::new(&mut self.evaluator, self.guide, &mut self.random, self.braces).run(&self.guesses, budget)
    }

    /// The guesses, and then random layouts.
    fn sample(&mut self, size: usize) -> Vec<Layout> {
        let random = std::iter::repeat_with(|| self.guide.space.random(self.braces, &mut self.random));
        chain(self.guesses.iter().cloned(), random).take(size).collect()
    }

    fn work(&self, model: Model) -> Work {
        self.evaluator.layout_work(&self.guesses[0], model)
    }

    /// How sure it is that no layout is better than the incumbent.
    fn assurance(&self) -> Assurance {
        self.sweep.assurance(&self.evaluator.screen).min(self.evaluator.assurance())
    }

    /// The result. A search that was stopped may have a better layout on its screen, or only its guess.
    pub fn choice(&self, check: &FinalCheck<'_>) -> crate::Result<Choice> {
        let (evaluator, screen) = (&self.evaluator, &self.evaluator.screen);
        evaluator.report("analysing the best", 0.0);
        let is_unconfirmed = |layout: &&Layout| !self.sweep.is_done && evaluator.is_new(layout, evaluator.reference);
        let unconfirmed = evaluator.leaders(screen.model).next().map(|(layout, _)| layout).filter(is_unconfirmed);
        let has_margin = !screen.is_sure() && !self.sweep.analyses_all;
        let finalists = chain([evaluator.best().map_or(&self.guesses[0], |(layout, _)| layout)], unconfirmed).dedup();
        let choice = Choice {
            wires: self.braces,
            evaluations: self.sweep.tried + if self.sweep.is_done { 0 } else { evaluator.evaluations },
            assurance: self.assurance(),
            unconverged: evaluator.unconverged(),
            method: self.method,
            layouts: self.sweep.ranking.sets(),
            full_runs: evaluator.full_runs(),
            screen_margin: has_margin.then(|| evaluator.goal.value(&screen.margins())),
            generations: self.generations.clone(),
            ..Choice::default()
        };
        let choice = check.decide(choice, finalists.map(|layout| self.guide.space.positions(layout)))?;
        // An incumbent that its own analysis refuses should never have beaten the others.
        let is_refused =
            choice.figures.is_none() && evaluator.incumbent.as_ref().is_some_and(|best| best.score.may_win());
        Ok(Choice { assurance: if is_refused { Assurance::Unproven } else { choice.assurance }, ..choice })
    }
}
