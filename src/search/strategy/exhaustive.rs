//! Trying every layout.
//!
//! The layouts go in rounds, each an even sample of them all. So the first round tells what the rest will cost, and
//! the incumbent changes only between rounds, which keeps the work the same on any number of threads.

use itertools::Itertools;
use rayon::prelude::*;

use crate::search::control::Stopped;
use crate::search::evaluate::{Evaluator, Layout, Screen, Work};
use crate::search::space::Ranking;
use crate::search::{Assurance, Shard};

/// The work in a round if no run were to end early: a few seconds, which is the most that a kill loses.
const ROUND_WORK: Work = 3e10;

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
        let (count, encoding) = (self.shard.share_of(self.ranking.len() as u64), evaluator.context.encoding);
        'again: loop {
            evaluator.screen.review(false);
            let model = if self.analyses_all { evaluator.reference } else { evaluator.screen.model };
            let (margins, start, size) =
                (evaluator.screen.margins(), evaluator.work, if model.width() > 1 { BATCH_CHUNK } else { 1 });
            let chunk_work = size as f64 * evaluator.layout_work(&self.ranking.middle(), model);
            let rounds = count.div_ceil(size).div_ceil(((ROUND_WORK / chunk_work) as u64).max(MIN_CHUNKS));
            let chunk = |index: u64| -> Vec<Layout> {
                let ranks = (index * size..count.min((index + 1) * size)).map(|index| self.shard.rank(index));
                ranks
                    .map(|rank| self.ranking.layout(rank))
                    .filter(|layout| encoding.canonical(layout) == *layout)
                    .collect()
            };
            self.tried = 0;
            evaluator.report(STAGE, 0.0);
            for round in 0..rounds {
                let chunks = (round..count.div_ceil(size)).step_by(rounds as usize).collect_vec();
                self.tried += if self.analyses_all {
                    evaluator.run(&chunks.into_iter().flat_map(chunk).collect_vec(), model)?.len()
                } else {
                    evaluator.sift(
                        &(self.ranking.free, round, rounds),
                        chunks.into_par_iter().with_max_len(4).map(chunk),
                        margins,
                    )?
                };
                let share = (round + 1) as f64 / rounds as f64;
                if !self.analyses_all && !evaluator.screen.is_within(margins) {
                    continue 'again;
                } else if (evaluator.work - start) * (1.0 - share) / share > max_work {
                    return Ok(());
                }
                evaluator.report(STAGE, share);
            }
            self.is_done = true;
            return Ok(());
        }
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
