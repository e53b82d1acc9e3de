//! Trying every layout.
//!
//! The layouts go in rounds, each an even sample of them all. So the first round tells what the rest will cost, and
//! the bar moves only between rounds, which keeps the work the same on any number of threads.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::control::Stopped;
use super::full::Full;
use super::ranking::Ranking;
use super::shaker::{Bar, Work};
use super::space::Layout;
use super::trial::{Fidelity, Trial};
use super::{Demand, Shard};

/// The most layouts that are ever listed: years of work for one core.
pub(super) const MOST_LAYOUTS: f64 = 1e13;

/// The work in a round if no run were to end early.
const ROUND_WORK: Work = 4.0;

/// The layouts that a thread takes at once for a screen in lanes: enough to fill them when half are mirror images.
const LANES_CHUNK: u64 = 256;

/// A round has at least enough chunks to share out.
const FEWEST_CHUNKS: u64 = 16;

const STAGE: &str = "trying every layout";

/// What a round, or part of one, has found.
#[derive(Default, Serialize, Deserialize)]
struct Found {
    /// The layouts that passed the screen, and those that passed a run in full.
    screened: Vec<(Layout, Demand)>,
    run: Vec<(Layout, Demand)>,
    tried: usize,
    work: Work,
}

impl Found {
    fn join(mut self, other: Self) -> Self {
        self.screened.extend(other.screened);
        self.run.extend(other.run);
        Self { tried: self.tried + other.tried, work: self.work + other.work, ..self }
    }
}

impl Trial<'_> {
    /// Tries every layout of this shard, and counts them. Gives up once the rest would take more than `most` work.
    pub fn sweep(&mut self, ranking: &Ranking<'_>, most: Work, tried: &mut usize) -> Result<bool, Stopped> {
        let shard = self.search.options.shard.unwrap_or(Shard::WHOLE);
        let count = shard.share_of(ranking.len() as u64);
        'again: loop {
            self.screening.review();
            let (fidelity, start) = (self.fidelity(), self.work);
            let (margins, chunk) = (
                self.margins(fidelity),
                if self.screening.screen().is_some_and(|screen| screen.width() > 1) { LANES_CHUNK } else { 1 },
            );
            let chunk_work = chunk as f64 * self.layout_work(&ranking.layout(ranking.len() as u64 / 2), fidelity);
            let chunks = count.div_ceil(chunk);
            let rounds = chunks.div_ceil(((ROUND_WORK / chunk_work) as u64).max(FEWEST_CHUNKS));
            *tried = 0;
            self.report(STAGE, 0.0);
            for round in 0..rounds {
                let bar = self.bar(margins);
                let sieve = |first: u64| {
                    let ranks = (first * chunk..count.min((first + 1) * chunk)).map(|index| shard.rank(index));
                    self.sieve(ranks.map(|rank| ranking.layout(rank)), &bar)
                };
                let found = self.search.journal.recall(&(self.wires, round, rounds, chunk, bar), || {
                    let chunks = (round..chunks).step_by(rounds as usize).collect_vec();
                    let parts: Vec<Found> = chunks.into_par_iter().with_max_len(4).map(sieve).collect();
                    parts.into_iter().fold(Found::default(), Found::join)
                })?;
                (*tried, self.work) = (*tried + found.tried, self.work + found.work);
                self.confirm(found.run, Fidelity::Full)?;
                self.confirm(found.screened, Fidelity::Screened)?;
                if fidelity == Fidelity::Screened && !self.screening.is_within(margins) {
                    continue 'again;
                }
                let share = (round + 1) as f64 / rounds as f64;
                if (self.work - start) * (1.0 - share) / share > most {
                    return Ok(false);
                }
                self.report(STAGE, share);
            }
            return Ok(true);
        }
    }

    /// Skips mirror images, and runs in full what the screen might not hold stable.
    fn sieve(&self, layouts: impl Iterator<Item = Layout>, bar: &Bar) -> Found {
        let search = self.search;
        let layouts = layouts.filter(|layout| search.space.canonical(layout) == *layout);
        let screen = self.screening.screen();
        let is_screened = |layout: &Layout| screen.is_some_and(|screen| screen.is_stable(layout));
        let (screened, run): (Vec<_>, Vec<_>) = layouts.partition(is_screened);
        let tried = screened.len() + run.len();

        let (screened, cheap) = screen.map(|screen| search.sieve(screen, screened, bar)).unwrap_or_default();
        let (run, dear) = search.sieve(&Full::new(search), run, &Bar { margins: search.slack(), ..*bar });
        Found { screened, run, tried, work: cheap + dear }
    }
}
