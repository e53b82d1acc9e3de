//! The published genetic algorithm. A gene is a position, and fitness is one over the objective.

use itertools::Itertools;
use rand::RngExt;

use crate::genetic::{Breeder, Evolution, Fitness, Random, Settings};
use crate::search::control::Stopped;
use crate::search::evaluate::{Evaluator, Model};
use crate::search::space::Space;
use crate::search::{Generation, Options};

/// As published.
const CROSSOVER: f64 = 0.8;

/// 0.05 while the best has stood for up to 5 generations, 0.2 past 20, and linear between.
fn mutation(stood: usize) -> f64 {
    0.05 + 0.01 * (stood.clamp(5, 20) - 5) as f64
}

struct Positions<'a> {
    space: &'a Space,
    braces: usize,
}

/// A position that a child would hold twice is drawn again.
impl Breeder for Positions<'_> {
    type Genome = Vec<usize>;

    fn random(&self, random: &mut Random) -> Vec<usize> {
        self.space.mend([], self.braces, random)
    }

    fn cross(&self, a: &mut Vec<usize>, b: &mut Vec<usize>, random: &mut Random) {
        let genes = a.len().min(b.len());
        if genes > 1 {
            let cut = random.random_range(1..genes);
            a[..cut].swap_with_slice(&mut b[..cut]);
            [a, b].into_iter().for_each(|child| *child = self.space.mend(child.drain(..), self.braces, random));
        }
    }

    fn mutate(&self, genome: &mut Vec<usize>, rate: f64, random: &mut Random) {
        let genes = genome.iter().map(|&gene| if random.random_bool(rate) { self.space.draw(random) } else { gene });
        *genome = self.space.mend(genes.collect_vec(), self.braces, random);
    }
}

/// Breeds layouts of so many `braces`, each run on the full model, and adds each generation to `history`.
pub fn breed(
    evaluator: &mut Evaluator<'_>,
    space: &Space,
    braces: usize,
    options: &Options,
    random: &mut Random,
    history: &mut Vec<Generation>,
) -> Result<(), Stopped> {
    let (generations, fitness) = (options.generations, Fitness::Reciprocal);
    let settings = Settings { generations, crossover: CROSSOVER, mutation, fitness, ..Settings::default() };
    let mut evolution = Evolution::new(Positions { space, braces }, settings, random.random());
    while !evolution.is_done() && evaluator.evaluations < options.max_analyses() {
        let layouts =
            evolution.candidates().iter().map(|genes| genes.iter().copied().sorted().collect_vec()).collect_vec();
        let new = layouts.iter().filter(|layout| evaluator.is_new(layout, Model::Shared)).unique();
        evaluator
            .run(&new.take(options.max_analyses() - evaluator.evaluations).cloned().collect_vec(), Model::Shared)?;
        let cost = |layout| {
            let score = evaluator.outcome(layout, Model::Shared).map(|outcome| evaluator.goal.score(&outcome.demand));
            score.filter(|score| score.meets_limits()).map_or(f64::INFINITY, |score| score.value)
        };
        evolution.advance(&layouts.iter().map(cost).collect_vec());
        let finite = |cost: f64| cost.is_finite().then_some(cost);
        let latest = evolution.history().last();
        history.extend(latest.map(|latest| Generation { best: finite(latest.best), mean: finite(latest.mean) }));
        evaluator.report("breeding", history.len() as f64 / (generations + 1) as f64);
    }
    evaluator.confirm_leaders()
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
