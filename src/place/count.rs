//! The methods, each as a course of steps for one wire count.

use super::control::Stopped;
use super::local::Budget;
use super::ranking::Ranking;
use super::shaker::Work;
use super::space::Layout;
use super::sweep::MOST_LAYOUTS;
use super::trial::{Fidelity, Trial};
use super::{Assurance, Choice, Generation, Method};
use crate::master::Problem;

/// The work that `auto` may spend on the proof for one count.
const PROOF_WORK: Work = 30.0;

/// Mirror images and early ends are not expected to bring a proof under this share of its runs' work.
const LEAST_SHARE: f64 = 0.03;

/// The most layouts in the search that sets a proof's first bar.
const HEAD_START: usize = 400;

/// A count is given the work of at least this many runs in full.
pub(super) const FEWEST_RUNS: f64 = 10.0;

/// Less work than this is not worth a screen.
const SCREENING_WORK: Work = 0.05;

/// How many layouts are run both ways to choose a screen, if there is work enough.
const SAMPLE: usize = 16;

/// The error wanted of a screen: for a proof, for a search, and for one that can afford only a few runs in full.
const TOLERANCES: [f64; 3] = [0.001, 0.002, 0.01];
const FEW_RUNS: f64 = 500.0;

pub(super) struct Count<'a> {
    pub trial: Trial<'a>,
    /// Whether it is reported, rather than only probed on the way to the fewest.
    pub is_wanted: bool,
    ranking: Ranking<'a>,
    guesses: Vec<Layout>,
    method: Method,
    generations: Vec<Generation>,
    /// How many layouts a sweep has tried, and whether those were all.
    swept: usize,
    is_swept: bool,
}

impl<'a> Count<'a> {
    /// There must be some `guesses`.
    pub fn new(trial: Trial<'a>, guesses: Vec<Layout>) -> Self {
        let (ranking, method) = (Ranking::new(&trial.search.space, trial.wires), Method::Local);
        Self { trial, is_wanted: false, ranking, guesses, method, generations: Vec::new(), swept: 0, is_swept: false }
    }

    /// Whether a search with this much work finds any layout within the limits. A cheap proof settles that.
    pub fn probe(&mut self, work: Work) -> Result<bool, Stopped> {
        let (options, work) = (self.trial.search.options, work.max(0.5 * FEWEST_RUNS * self.full_work()));
        if matches!(options.method(), Method::Auto | Method::Exhaustive) {
            self.prove(work)?;
        }
        if self.is_swept {
            self.is_wanted |= self.trial.wires > 0;
        } else {
            self.improve(work, true)?;
        }
        Ok(self.trial.is_met)
    }

    /// How sure it is that every layout passes some limit.
    pub fn ruled_out(&self) -> Assurance {
        if self.trial.best.is_some_and(|best| best.meets_limits()) { Assurance::Unproven } else { self.assurance() }
    }

    fn assurance(&self) -> Assurance {
        if !self.is_swept || self.trial.unconverged() > 0 {
            Assurance::Unproven
        } else if self.trial.screening.screen().is_some() || !self.trial.search.is_exact() {
            Assurance::Screened
        } else {
            Assurance::Proven
        }
    }

    /// Runs the method that was asked for. A search without proof may do this much `work`.
    pub fn solve(&mut self, work: Work) -> Result<(), Stopped> {
        let options = self.trial.search.options;
        self.is_wanted = true;
        match options.method() {
            Method::Ga => {
                self.method = Method::Ga;
                self.trial.breed(&mut self.generations)?;
            }
            Method::Local => {}

            Method::Auto if options.shard.is_none() => self.prove(PROOF_WORK * options.effort)?,
            Method::Auto | Method::Exhaustive => self.prove(f64::INFINITY)?,
        }
        if self.is_swept || options.as_published {
            return Ok(());
        }
        self.improve(work.max(FEWEST_RUNS * self.full_work()), false)
    }

    /// Tries every layout, unless that is found to take more than `most` work.
    fn prove(&mut self, most: Work) -> Result<(), Stopped> {
        let (layouts, typical) = (self.ranking.len(), &self.guesses[0]);
        if self.is_swept
            || layouts > MOST_LAYOUTS
            || LEAST_SHARE * layouts * self.trial.screening.least_work(typical) > most
        {
            return Ok(());
        }
        if layouts * self.full_work() > SCREENING_WORK && layouts > 4.0 * SAMPLE as f64 {
            self.trial.choose_screen(&self.guesses, SAMPLE, TOLERANCES[0])?;
        }
        let work = LEAST_SHARE * layouts * self.trial.layout_work(typical, self.trial.fidelity());
        if work > most {
            return Ok(());
        }
        // A good layout ends the runs of the others early.
        let evaluations = self.trial.evaluations + HEAD_START.min(layouts as usize / 20 + 1);
        self.trial.improve(&self.guesses, Budget { work, evaluations, until_met: false })?;
        self.method = Method::Exhaustive;
        self.is_swept = self.trial.sweep(&self.ranking, most, &mut self.swept)?;
        if !self.is_swept {
            self.method = Method::Local;
        }
        Ok(())
    }

    fn improve(&mut self, work: Work, until_met: bool) -> Result<(), Stopped> {
        let (each, most) = (self.full_work(), self.trial.search.options.analyses.map_or(usize::MAX, usize::from));

        let runs = self.ranking.len().min(work / each).min(most.saturating_sub(self.trial.evaluations) as f64);
        if self.trial.fidelity() == Fidelity::Full && runs * each > SCREENING_WORK && runs > FEWEST_RUNS / 3.0 {
            let (sample, tolerance) = (runs as usize / 16, TOLERANCES[if work / each > FEW_RUNS { 1 } else { 2 }]);
            self.trial.choose_screen(&self.guesses, sample.clamp(2, SAMPLE), tolerance)?;
        }
        self.trial.improve(&self.guesses, Budget { work, evaluations: most, until_met })
    }

    fn full_work(&self) -> Work {
        self.trial.layout_work(&self.guesses[0], Fidelity::Full)
    }

    /// The result, scored on the `unseen` problem too.
    pub fn conclude(&self, unseen: Option<&Problem>) -> crate::Result<Choice> {
        let (trial, search) = (&self.trial, self.trial.search);
        let choice = Choice {
            wires: trial.wires,
            positions: Vec::new(),
            objective_m: None,
            evaluations: self.swept + if self.is_swept { 0 } else { trial.evaluations },
            proven: false,
            assurance: self.assurance(),
            unconverged: trial.unconverged(),
            method: self.method,
            layouts: self.ranking.sets(),
            full_runs: trial.full_runs(),
            screen_margin: trial.screening.screen().map(|_| search.goal.value(&trial.screening.margins())),
            figures: None,
            validation: None,
            generations: self.generations.clone(),
            warnings: Vec::new(),
        };
        let choice = trial.conclude(choice, &self.guesses[0], unseen)?;
        let is_whole = search.options.shard.is_none_or(|shard| shard.count() == 1);
        Ok(Choice { proven: is_whole && choice.assurance == Assurance::Proven, ..choice })
    }
}
