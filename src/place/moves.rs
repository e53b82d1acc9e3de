//! Which layouts a search without proof runs next.

use std::collections::HashSet;

use itertools::{Itertools, chain};
use rand::RngExt;

use super::local::PATIENCE_BOUNDS;
use super::memory::{KEPT, Memory};
use super::shaker::Work;
use super::space::Layout;
use super::surrogate::Surrogate;
use super::trial::{Fidelity, Trial};

/// How many layouts the surrogate ranks at a time: first those near what has been run, then those near its own best.
const POOL: usize = 384;

/// The share of those that are made from the very best.
const FROM_BEST: f64 = 0.2;

/// The work of judging a layout without shaking it, for each of its units.
const JUDGING_WORK: Work = 3e-7;

/// The moves tried on the static sway for each unit of a layout, at most.
const STATIC_MOVES: usize = 60;

impl Trial<'_> {
    /// The best layouts so far, and up to so many new ones: `guesses`, and layouts that sway little.
    pub fn opening(&mut self, guesses: &[Layout], size: usize) -> Vec<Layout> {
        let stiff = (0..size.div_ceil(2)).map(|_| self.stiffened(1.0)).collect_vec();
        let leaders = |fidelity| self.leaders(fidelity).take(KEPT).map(|(layout, _)| layout.clone());
        let new = guesses.iter().cloned().interleave(stiff).unique().take(size);
        chain!(leaders(self.fidelity()), leaders(Fidelity::Full), new).unique().collect()
    }

    /// The start of a new climb: the mirror image of the `best` if that is new, and otherwise fair random layouts.
    pub fn elsewhere(&mut self, best: &Layout, size: usize) -> Vec<Layout> {
        if let Some(image) = self.guide.reflect(best).filter(|image| self.is_new(image)) {
            return vec![image];
        }
        // Most starts are barely stiffened, so that they lie far apart.
        let effort = self.random.random::<f64>().powi(3);
        (0..size).map(|_| self.stiffened(effort)).collect()
    }

    /// What is left to make sure that no single swap betters `best`, unless there are too many.
    pub fn last_swaps(&self, best: &Layout, size: usize) -> Vec<Layout> {
        let space = &self.search.space;
        let swaps = (best.len() * space.classes.len() <= PATIENCE_BOUNDS[1]).then(|| space.swaps(best));
        swaps.into_iter().flatten().filter(|layout| self.is_new(layout)).take(size).collect()
    }

    /// The next layouts of a climb.
    pub fn propose(&mut self, climb: &Memory, size: usize) -> Vec<Layout> {
        let (best, surrogate) = (&climb.best[0], Surrogate::fit(self.guide, &climb.lessons()));
        let (mut parents, mut ranked) =
            (climb.niches.iter().map(|point| point.layout.clone()).collect_vec(), Vec::new());
        let mut seen = HashSet::new();
        for _ in 0..2 {
            for _ in 0..POOL {
                let parent =
                    if self.random.random_bool(FROM_BEST) { 0 } else { self.random.random_range(0..parents.len()) };
                let moves = [1, 1, 1, 1, 2, 2, 3][self.random.random_range(0..7)];
                let child = (0..moves).try_fold(parents[parent].clone(), |layout, _| self.moved(&layout));
                let child = child.filter(|child| seen.insert(child.clone()) && self.is_new(child));
                ranked.extend(child.map(|child| (surrogate.predict(&child), child)));
            }
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            parents = chain(ranked.iter().take(size).map(|(_, layout)| layout), [&best.layout]).cloned().collect();
        }
        self.work += JUDGING_WORK * (2 * POOL * (best.layout.len() + 4)) as f64;
        let ranked = || ranked.iter().map(|(_, layout)| layout);
        // Half go to one of each niche, since the rest of a niche would teach much the same.
        let varied = ranked().unique_by(|layout| self.guide.niche(layout)).take(size / 2);
        let guesses = self.guide.guesses(self.wires, &best.layout, &best.outcome).filter(|layout| self.is_new(layout));
        let batch = chain(guesses.take(size.div_ceil(2)), chain(varied, ranked()).cloned());
        batch.unique_by(|layout| self.search.space.canonical(layout)).take(size).collect()
    }

    fn is_new(&self, layout: &Layout) -> bool {
        self.outcome(layout, self.fidelity()).is_none()
    }

    /// A random layout, after a share of the moves that would make its static sway least.
    fn stiffened(&mut self, share: f64) -> Layout {
        let (statics, mut layout) = (&self.guide.statics, self.search.space.random(self.wires, &mut self.random));
        let (mut least, moves) = (statics.sway(&layout).total, (share * (STATIC_MOVES * layout.len()) as f64) as usize);
        self.work += JUDGING_WORK * (moves * layout.len()) as f64;
        for _ in 0..moves {
            let moved = self.moved(&layout).map(|moved| (statics.sway(&moved).total, moved));
            if let Some(better) = moved.filter(|moved| moved.0 < least) {
                (least, layout) = better;
            }
        }
        layout
    }

    /// `layout` with one unit moved at random, unless it lands where there is no room.
    fn moved(&mut self, layout: &Layout) -> Option<Layout> {
        let (space, random) = (&self.search.space, &mut self.random);
        let slot = (!layout.is_empty()).then(|| random.random_range(0..layout.len()))?;
        let class = space.draw(random);
        if space.classes[class].size() == space.classes[layout[slot]].size() {
            return space.swap(layout, slot, class);
        }
        let wanted = chain!([&class], &layout[slot + 1..], &layout[..slot]).copied();
        Some(space.mend(wanted, self.wires, random).into_iter().sorted().collect())
    }
}
