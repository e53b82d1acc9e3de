//! Improving layouts by moving a brace or two, for as long as that gains anything.

use super::Demand;
use super::control::Stopped;
use super::memory::{Memory, Point};
use super::shaker::Work;
use super::space::Layout;
use super::trial::{Fidelity, Trial};

/// A search gives up after this many layouts with no gain for each swap that there is, within these bounds.
const PATIENCE: usize = 25;
pub(super) const PATIENCE_BOUNDS: [usize; 2] = [200, 8000];

/// A climb ends after a third of its swaps have brought no gain, and no fewer than this.
const LEAST_STINT: usize = 100;

/// The share of the work that goes to running the screen's best in full: along the way, and again at the end.
const CHECKING: f64 = 0.08;

/// A batch has up to this much work. Dear runs go in small ones, so that each is chosen in the light of the last.
const BATCH_WORK: Work = 0.25;

/// When a search must end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    /// On top of what the trial has done.
    pub work: Work,
    /// In the whole trial.
    pub evaluations: usize,
    /// Whether any layout within the limits will do.
    pub until_met: bool,
}

impl Trial<'_> {
    /// Searches from `guesses`, of which there must be some, and from the best layouts so far.
    ///
    /// A climb that stops gaining gives way to a new one from elsewhere, for good layouts lie far apart.
    pub fn improve(&mut self, guesses: &[Layout], budget: Budget) -> Result<(), Stopped> {
        let (search, fidelity, start) = (self.search, self.fidelity(), self.work);
        let [full_work, each] = [Fidelity::Full, fidelity].map(|fidelity| self.layout_work(&guesses[0], fidelity));
        let size = ((BATCH_WORK / each) as usize).clamp(2, 8).max(self.screening.screen().map_or(1, |s| s.width()));
        let room = budget.evaluations.saturating_sub(self.evaluations).max(usize::from(self.evaluations == 0));
        let mut batch = self.opening(guesses, room.min(size));

        let swaps = batch[0].len() * search.space.classes.len();
        let patience = search.options.effort * (PATIENCE * swaps).clamp(PATIENCE_BOUNDS[0], PATIENCE_BOUNDS[1]) as f64;
        let stint = (swaps / 3).max(LEAST_STINT);
        let (mut memory, mut checked_at) = (Memory::new(search.goal, search.caution()), start);
        let mut climb = memory.afresh();
        while !batch.is_empty() {
            for (outcome, layout) in self.run(&batch, fidelity)?.into_iter().zip(batch) {
                let niche = self.guide.niche(&layout);
                climb.learn(layout.clone(), outcome.clone(), niche);
                memory.learn(layout, outcome, niche);
            }
            let seems_done = budget.until_met && memory.best[0].score.meets_limits();
            if seems_done || CHECKING * (self.work - checked_at) > full_work {
                let corrections = self.check(&memory.best[0])?;
                [&mut memory, &mut climb].into_iter().for_each(|memory| memory.correct(corrections));
                checked_at = self.work;
            }
            let spent = ((self.work - start) / budget.work).max(self.evaluations as f64 / budget.evaluations as f64);
            self.report("moving braces", spent);
            if budget.until_met && self.is_met {
                return Ok(());
            } else if spent >= 1.0 {
                break;
            }
            let size = size.min(budget.evaluations - self.evaluations);
            batch = if memory.idle as f64 > patience {
                self.last_swaps(&memory.best[0].layout, size)
            } else if climb.idle > stint {
                climb = memory.afresh();
                self.elsewhere(&memory.best[0].layout, size)
            } else {
                self.propose(&climb, size)
            };
            if batch.is_empty() {
                batch = self.last_swaps(&memory.best[0].layout, size);
            }
        }
        let count = ((CHECKING * budget.work / full_work) as usize).max(2);
        let finalists = memory.best.into_iter().take(count).map(|point| (point.layout, point.outcome.demand));
        self.confirm(finalists.collect(), fidelity)
    }

    /// The factors that correct the screen at its `best`. A screen that flatters would lead just past a limit.
    fn check(&mut self, best: &Point) -> Result<Demand, Stopped> {
        let truth = self.run(std::slice::from_ref(&best.layout), Fidelity::Full)?[0].demand;
        Ok(best.outcome.demand.corrections(truth).times(self.search.caution()))
    }
}
