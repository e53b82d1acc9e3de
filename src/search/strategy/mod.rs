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
use super::evaluate::{Context, Evaluator, Layout, Model, Screen, Work};
use super::final_check::FinalCheck;
use super::space::{MAX_LAYOUTS, Ranking};
use super::{Assurance, Choice, Generation, Method, Options, Shard};
use crate::genetic::Random;
use exhaustive::Sweep;
pub(super) use guide::Guide;
use local::Budget;
pub(super) use plan::Plan;

/// The work that `auto` may spend on trying every layout of one count: about half a minute of one core.
const SWEEP_WORK: Work = 2.4e11;

/// Mirror images and early ends are not expected to bring a sweep under this share of its runs' work.
const MIN_SWEEP_SHARE: f64 = 0.03;

/// A sweep starts with a local search over that share of the layouts, since a good incumbent ends the other runs
/// early. Past this many it seldom gains.
const MAX_HEAD_START: usize = 400;

/// A count is given the work of at least this many runs in full: its guesses, and a few corrections to them.
const MIN_RUNS: f64 = 10.0;

/// How many layouts are run both ways to choose a screen: one batch. A search spares one run in as many for that.
const SAMPLE: usize = 16;

/// A screen is worth choosing for a few times as many layouts, and for work of some hundredths of a second.
const MIN_SCREENED: f64 = 4.0 * SAMPLE as f64;
const MIN_SCREENED_WORK: Work = 4e8;

/// The error wanted of a screen. A sweep runs in full all that lie within four times it, so wants the least. A search
/// with few runs to spend gains more from a cheaper screen than from a truer one.
const SWEEP_TOLERANCE: f64 = 0.001;
const SEARCH_TOLERANCE: f64 = 0.002;
const SHORT_SEARCH_TOLERANCE: f64 = 0.01;
const SHORT_SEARCH_RUNS: f64 = 500.0;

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
    ) -> Self {
        let (shard, mut random) = (options.shard.unwrap_or(Shard::WHOLE), Random::seed_from_u64(options.seed));
        random.set_stream((u64::from(shard.index() - 1) << 32) + braces as u64);
        let (ranking, mut evaluator) = (Ranking::new(guide.space, braces), Evaluator::new(context, braces));
        // Analysing so few layouts costs little more than measuring a margin, and needs none.
        let are_few = ranking.len() <= 2.0 * SAMPLE as f64;
        if are_few {
            evaluator.reference = Model::Analysis;
        }
        let analyses_all = are_few || !(options.screen || context.models.is_exact());
        let (sweep, method, generations) = (Sweep::new(ranking, shard, analyses_all), Method::Local, Vec::new());
        Self { braces, evaluator, guide, options, random, guesses, sweep, method, generations, is_wanted: false }
    }

    /// Runs the method that was asked for. A local search may do this much `work`.
    fn solve(&mut self, work: Work) -> Result<(), Stopped> {
        let options = self.options;
        self.is_wanted = true;
        match options.method() {
            Method::Ga => {
                self.method = Method::Ga;
                let (space, random) = (self.guide.space, &mut self.random);
                genetic::breed(&mut self.evaluator, space, self.braces, options, random, &mut self.generations)?;
            }
            Method::Local => {}
            Method::Auto if options.shard.is_none() => self.try_all(SWEEP_WORK * options.effort)?,
            Method::Auto | Method::Exhaustive => self.try_all(f64::INFINITY)?,
        }
        if self.sweep.is_done || options.as_published {
            return Ok(());
        }
        self.improve(work.max(MIN_RUNS * self.work(Model::Shared)), false)
    }

    /// Whether this much `work` finds any layout within the limits. A cheap sweep settles that.
    fn probe(&mut self, work: Work) -> Result<bool, Stopped> {
        let work = work.max(MIN_RUNS / 2.0 * self.work(Model::Shared));
        if matches!(self.options.method(), Method::Auto | Method::Exhaustive) {
            self.try_all(work)?;
        }
        if self.sweep.is_done {
            self.is_wanted |= self.braces > 0;
        } else {
            self.improve(work, true)?;
        }
        Ok(self.evaluator.is_met())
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
            if layouts > MIN_SCREENED {
                self.choose_screen(layouts, &sample, SWEEP_TOLERANCE)?;
            }
            if self.min_sweep_work(self.evaluator.screen.model) > max_work {
                return Ok(());
            }
            self.evaluator.measure_margin(&sample)?;
            let share = MIN_SWEEP_SHARE * layouts;
            let evaluations = self.evaluator.evaluations + MAX_HEAD_START.min(share as usize + 1);
            self.climb(share * self.work(self.evaluator.screen.model), evaluations, false)?;
        }
        let earlier = std::mem::replace(&mut self.method, Method::Exhaustive);
        self.sweep.run(&mut self.evaluator, max_work)?;
        self.method = if self.sweep.is_done { Method::Exhaustive } else { earlier };
        Ok(())
    }

    fn min_sweep_work(&self, screen: Model) -> Work {
        let (layouts, reference) = (self.sweep.ranking.len(), self.work(self.evaluator.reference));
        let screened = SAMPLE as f64 * reference + MIN_SWEEP_SHARE * layouts * self.work(screen);
        if self.sweep.analyses_all { layouts * reference } else { screened }
    }

    fn improve(&mut self, work: Work, until_met: bool) -> Result<(), Stopped> {
        let (affordable, evaluations) = (work / self.work(Model::Shared), self.options.max_analyses());
        let left = evaluations.saturating_sub(self.evaluator.evaluations);
        let runs = self.sweep.ranking.len().min(affordable).min(left as f64);
        let sample = self.sample((runs as usize / SAMPLE).clamp(2, SAMPLE));
        if self.evaluator.screen.model == Model::Shared && left > sample.len() {
            let tolerance = if affordable > SHORT_SEARCH_RUNS { SEARCH_TOLERANCE } else { SHORT_SEARCH_TOLERANCE };
            self.choose_screen(runs, &sample, tolerance)?;
        }
        self.climb(work, evaluations, until_met)
    }

    /// Unless so many `runs` are too little work to need one.
    fn choose_screen(&mut self, runs: f64, sample: &[Layout], tolerance: f64) -> Result<(), Stopped> {
        if self.options.screen && runs * self.work(Model::Shared) > MIN_SCREENED_WORK {
            self.evaluator.screen = Screen::choose(&mut self.evaluator, sample, tolerance)?;
        }
        Ok(())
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
