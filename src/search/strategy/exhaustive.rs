//! Trying every layout.
//!
//! The layouts go in rounds, each an even sample of them all. So the first round tells what the rest will cost, and
//! the incumbent changes only between rounds, which keeps the work the same on any number of threads.

use itertools::Itertools;
use rayon::prelude::*;

use crate::search::control::Stopped;
use crate::search::evaluate::{Encoding, Evaluator, Layout, SECOND, Screen, Work};
use crate::search::space::Ranking;
use crate::search::{Assurance, Shard};

/// The work in a round if no run were to end early: a few seconds, which is the most that a kill loses.
pub const ROUND_WORK: Work = 3.0 * SECOND;

/// The layouts that a thread takes at once for a batch, whose lanes then stay full as runs end.
const BATCH_CHUNK: u64 = 256;

/// A round has at least enough chunks to share out among threads.
const MIN_CHUNKS: u64 = 16;

const STAGE: &str = "trying every layout";

pub struct Sweep<'a> {
    pub ranking: Ranking<'a>,
    shard: Shard,
    /// Whether every layout goes to the reference model, with no screen.
    pub analyses_all: bool,
    /// How many layouts have been tried, and whether those are all of this shard's.
    pub tried: usize,
    pub is_done: bool,
}

impl<'a> Sweep<'a> {
    pub fn new(ranking: Ranking<'a>, shard: Shard, analyses_all: bool) -> Self {
        Self { ranking, shard, analyses_all, tried: 0, is_done: false }
    }

    /// Gives up once the rest would take more than `max_work`. Starts over if the screen errs by too much.
    pub fn run(&mut self, evaluator: &mut Evaluator<'_>, max_work: Work) -> Result<(), Stopped> {
        evaluator.screen.review(false);
        let (screen, start, encoding) = (evaluator.screen, evaluator.work, evaluator.context.encoding);
        let dearest = if self.analyses_all || screen.is_blunt() { evaluator.reference } else { screen.model };
        let size = if dearest.width() > 1 { BATCH_CHUNK } else { 1 };
        let chunks = self.shard.share_of(self.ranking.len() as u64).div_ceil(size);
        let chunk_work = size as f64 * evaluator.layout_work(&self.ranking.middle(), dearest);
        let rounds = chunks.div_ceil(((ROUND_WORK / chunk_work) as u64).max(MIN_CHUNKS));
        self.tried = 0;
        evaluator.report(STAGE, 0.0);
        for round in 0..rounds {
            let indices = (round..chunks).step_by(rounds as usize).collect_vec();
            let chunks = indices.into_par_iter().with_max_len(4).map(|index| self.chunk(index, size, encoding));
            self.tried += if self.analyses_all {
                evaluator.run(&chunks.flatten_iter().collect::<Vec<_>>(), evaluator.reference)?.len()
            } else {
                evaluator.sift(&(self.ranking.free, round, rounds), chunks, screen.margins())?
            };
            let share = (round + 1) as f64 / rounds as f64;
            if !self.analyses_all && !evaluator.screen.is_within(screen.margins()) {
                return self.run(evaluator, max_work);
            } else if (evaluator.work - start) * (1.0 - share) / share > max_work {
                return Ok(());
            }
            evaluator.report(STAGE, share);
        }
        self.is_done = true;
        Ok(())
    }

    /// The shard's layouts in the chunk of this `index`, but for mirror images.
    fn chunk(&self, index: u64, size: u64, encoding: &dyn Encoding) -> Vec<Layout> {
        let end = self.shard.share_of(self.ranking.len() as u64).min((index + 1) * size);
        let layouts = (index * size..end).map(|index| self.ranking.layout(self.shard.rank(index)));
        layouts.filter(|layout| encoding.canonical(layout) == *layout).collect()
    }

    /// What left the other layouts out, on this `screen`.
    pub fn assurance(&self, screen: &Screen) -> Assurance {
        match self.is_done {
            true if self.analyses_all || screen.is_sure() => Assurance::Proven,
            true => Assurance::Screened,
            false => Assurance::Unproven,
        }
    }
}
