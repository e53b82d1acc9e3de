//! The published genetic algorithm. A gene is a position, and fitness is one over the objective.

use itertools::Itertools;
use rand::RngExt;

use super::Generation;
use super::control::Stopped;
use super::space::Space;
use super::trial::{Fidelity, Trial};
use crate::genetic::{Breeder, Evolution, Fitness, Random, Settings};

const CROSSOVER: f64 = 0.8;

/// 0.05 while the best has stood for up to 5 generations, 0.2 past 20, and linear between.
fn mutation(stood: usize) -> f64 {
    0.05 + 0.01 * (stood.clamp(5, 20) - 5) as f64
}

struct Positions<'a> {
    space: &'a Space,
    wires: usize,
}

/// A position that a child would hold twice is drawn again.
impl Breeder for Positions<'_> {
    type Genome = Vec<usize>;

    fn random(&self, random: &mut Random) -> Vec<usize> {
        self.space.mend([], self.wires, random)
    }

    fn cross(&self, a: &mut Vec<usize>, b: &mut Vec<usize>, random: &mut Random) {
        let genes = a.len().min(b.len());
        if genes > 1 {
            let cut = random.random_range(1..genes);
            a[..cut].swap_with_slice(&mut b[..cut]);
            [a, b].into_iter().for_each(|child| *child = self.space.mend(child.drain(..), self.wires, random));
        }
    }

    fn mutate(&self, genome: &mut Vec<usize>, rate: f64, random: &mut Random) {
        let genes = genome.iter().map(|&gene| if random.random_bool(rate) { self.space.draw(random) } else { gene });
        *genome = self.space.mend(genes.collect_vec(), self.wires, random);
    }
}

impl Trial<'_> {
    /// Breeds layouts, each run in full, and adds each generation to `history`.
    pub fn breed(&mut self, history: &mut Vec<Generation>) -> Result<(), Stopped> {
        let (search, generations) = (self.search, self.search.options.generations);
        let settings = Settings {
            generations,
            crossover: CROSSOVER,
            mutation,
            fitness: Fitness::Reciprocal,
            ..Settings::default()
        };
        let breeder = Positions { space: &search.space, wires: self.wires };
        let mut evolution = Evolution::new(breeder, settings, self.random.random());
        let most = search.options.analyses.map_or(usize::MAX, usize::from);
        while !evolution.is_done() && self.evaluations < most {
            let layouts = evolution.candidates().iter().map(|genes| genes.iter().copied().sorted().collect_vec());
            let layouts = layouts.collect_vec();
            let new = layouts.iter().filter(|layout| self.outcome(layout, Fidelity::Full).is_none()).unique();
            self.run(&new.take(most - self.evaluations).cloned().collect_vec(), Fidelity::Full)?;
            let cost = |layout| {
                let score = self.outcome(layout, Fidelity::Full).map(|outcome| search.goal.score(&outcome.demand));
                score.filter(|score| score.meets_limits()).map_or(f64::INFINITY, |score| score.value)
            };
            evolution.advance(&layouts.iter().map(cost).collect_vec());
            let finite = |cost: f64| cost.is_finite().then_some(cost);
            let latest = evolution.history().last();
            history.extend(latest.map(|latest| Generation { best: finite(latest.best), mean: finite(latest.mean) }));
            self.report("breeding", history.len() as f64 / (generations + 1) as f64);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn mutation_rises_as_published() {
        for (stood, rate) in [(0, 0.05), (5, 0.05), (10, 0.1), (20, 0.2), (49, 0.2)] {
            approx::assert_relative_eq!(super::mutation(stood), rate);
        }
    }
}
