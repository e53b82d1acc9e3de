//! A seeded genetic algorithm, for the starting weights of nets and for wire layouts.
//!
//! The caller drives it a generation at a time, and so can cache, run in parallel, show progress or stop.
//!
//! ```
//! use rand::RngExt;
//! use sma_cosim::genetic::{Breeder, Evolution, Random, Settings};
//!
//! struct Numbers;
//!
//! impl Breeder for Numbers {
//!     type Genome = f64;
//!
//!     fn random(&self, random: &mut Random) -> f64 {
//!         random.random_range(-10.0..10.0)
//!     }
//!     fn cross(&self, a: &mut f64, b: &mut f64, _: &mut Random) {
//!         (*a, *b) = (0.75 * *a + 0.25 * *b, 0.25 * *a + 0.75 * *b);
//!     }
//!     fn mutate(&self, genome: &mut f64, rate: f64, random: &mut Random) {
//!         if random.random_bool(rate) {
//!             *genome += random.random_range(-1.0..1.0);
//!         }
//!     }
//! }
//!
//! let mut evolution = Evolution::new(Numbers, Settings::default(), 1);
//! while !evolution.is_done() {
//!     let costs: Vec<f64> = evolution.candidates().iter().map(|x| (x - 3.0).powi(2)).collect();
//!     evolution.advance(&costs);
//! }
//! assert!((evolution.best().unwrap().genome - 3.0).abs() < 0.01);
//! ```

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

/// The generator behind every random choice. Its stream is the same on every platform.
pub type Random = rand_chacha::ChaCha8Rng;

/// A kind of genome, with its own operators.
pub trait Breeder {
    /// One candidate solution.
    type Genome: Clone;

    /// A member of the first generation.
    fn random(&self, random: &mut Random) -> Self::Genome;

    /// Turns two parents into two children.
    fn cross(&self, a: &mut Self::Genome, b: &mut Self::Genome, random: &mut Random);

    /// Changes each gene with the probability `rate`.
    fn mutate(&self, genome: &mut Self::Genome, rate: f64, random: &mut Random);
}

/// How a cost becomes a share of the parents.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fitness {
    /// Linear in rank, from twice the mean for the best down to none for the worst.
    Rank,
    /// One over the cost, which must be above zero.
    Reciprocal,
}

/// The size and the rates of a search. The default is that published for the starting weights of the wire's net.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Individuals in a generation.
    pub population: usize,
    /// Generations bred after the first.
    pub generations: usize,
    /// The share of each generation that children replace. The best of the parents fill the rest.
    pub generation_gap: f64,
    /// The probability that a pair of parents is crossed.
    pub crossover: f64,
    /// The mutation rate, from the number of generations for which the best has stood.
    pub mutation: fn(usize) -> f64,
    /// How parents are weighted.
    pub fitness: Fitness,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            population: 40,
            generations: 50,
            generation_gap: 0.9,
            crossover: 1.0,
            mutation: |_| 0.01,
            fitness: Fitness::Rank,
        }
    }
}

/// A genome and its cost.
#[derive(Debug, Clone, PartialEq)]
pub struct Individual<G> {
    /// The candidate.
    pub genome: G,
    /// Lower is better. Infinite for a candidate that failed.
    pub cost: f64,
}

/// The costs of one generation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Generation {
    /// The lowest so far.
    pub best: f64,
    /// The mean of those that are finite.
    pub mean: f64,
}

/// A search under way: cost the [`candidates`](Self::candidates), [`advance`](Self::advance), and repeat.
#[derive(Debug, Clone)]
pub struct Evolution<B: Breeder> {
    breeder: B,
    settings: Settings,
    random: Random,
    /// Best first.
    population: Vec<Individual<B::Genome>>,
    candidates: Vec<B::Genome>,
    history: Vec<Generation>,
}

impl<B: Breeder> Evolution<B> {
    /// A search whose first generation is random.
    pub fn new(breeder: B, settings: Settings, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let candidates = (0..settings.population.max(2)).map(|_| breeder.random(&mut random)).collect();
        Self { breeder, settings, random, population: Vec::new(), candidates, history: Vec::new() }
    }

    /// The genomes whose costs are wanted next.
    pub fn candidates(&self) -> &[B::Genome] {
        &self.candidates
    }

    /// Takes a cost for each candidate, and breeds the next. A NaN counts as a failure.
    pub fn advance(&mut self, costs: &[f64]) {
        assert_eq!(costs.len(), self.candidates.len(), "each candidate needs one cost");
        self.population.truncate(self.population.len().saturating_sub(costs.len()));
        let scored = |(genome, cost): (_, &f64)| Individual { genome, cost: cost.min(f64::INFINITY) };
        self.population.extend(self.candidates.drain(..).zip(costs).map(scored));
        self.population.sort_by(|a, b| a.cost.total_cmp(&b.cost));

        let finite = || self.population.iter().map(|individual| individual.cost).filter(|cost| cost.is_finite());
        let (best, mean) = (self.population[0].cost, finite().sum::<f64>() / finite().count() as f64);
        self.history.push(Generation { best, mean: mean.min(f64::INFINITY) });
        self.breed();
    }

    /// Whether all the generations of the settings have been costed. A search may go on past that.
    pub fn is_done(&self) -> bool {
        self.history.len() > self.settings.generations
    }

    /// The best so far, once a generation has been costed.
    pub fn best(&self) -> Option<&Individual<B::Genome>> {
        self.population.first()
    }

    /// The best and the mean cost of each generation so far.
    pub fn history(&self) -> &[Generation] {
        &self.history
    }

    fn breed(&mut self) {
        let size = self.population.len();
        // The best always survives.
        let children = ((self.settings.generation_gap * size as f64).round() as usize).clamp(1, size - 1);
        let mut parents = universal_sample(&self.fitnesses(), children, self.random.random());
        parents.shuffle(&mut self.random);
        self.candidates.extend(parents.into_iter().map(|parent| self.population[parent].genome.clone()));
        for [a, b] in self.candidates.as_chunks_mut().0 {
            if self.random.random::<f64>() < self.settings.crossover {
                self.breeder.cross(a, b, &mut self.random);
            }
        }
        let stood = self.history.iter().filter(|generation| generation.best == self.population[0].cost).count() - 1;
        let rate = (self.settings.mutation)(stood);
        for child in &mut self.candidates {
            self.breeder.mutate(child, rate, &mut self.random);
        }
    }

    fn fitnesses(&self) -> Vec<f64> {
        let best = self.population[0].cost;
        match self.settings.fitness {
            Fitness::Reciprocal if best.is_normal() => self.population.iter().map(|each| best / each.cost).collect(),
            _ => (0..self.population.len()).rev().map(|rank| rank as f64).collect(),
        }
    }
}

/// Stochastic universal sampling: `count` evenly spaced pointers on one wheel, the first at `offset` of a spacing.
fn universal_sample(fitnesses: &[f64], count: usize, offset: f64) -> Vec<usize> {
    let spacing = fitnesses.iter().sum::<f64>() / count as f64;
    let (mut index, mut reached) = (0, fitnesses[0]);
    let pick = |pointer: usize| {
        while reached <= (pointer as f64 + offset) * spacing && index + 1 < fitnesses.len() {
            index += 1;
            reached += fitnesses[index];
        }
        index
    };
    (0..count).map(pick).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Bits, which keeps the mutation rates that it is given.
    #[derive(Default)]
    struct Bits(RefCell<Vec<f64>>);

    impl Breeder for Bits {
        type Genome = u32;

        fn random(&self, random: &mut Random) -> u32 {
            random.random()
        }

        fn cross(&self, a: &mut u32, b: &mut u32, random: &mut Random) {
            let swapped = (*a ^ *b) & random.random::<u32>();
            (*a, *b) = (*a ^ swapped, *b ^ swapped);
        }

        fn mutate(&self, genome: &mut u32, rate: f64, random: &mut Random) {
            self.0.borrow_mut().push(rate);
            (0..32).filter(|_| random.random_bool(rate)).for_each(|bit| *genome ^= 1 << bit);
        }
    }

    fn evolve(settings: Settings, seed: u64, cost: fn(&u32) -> f64) -> Evolution<Bits> {
        let mut evolution = Evolution::new(Bits::default(), settings, seed);
        while !evolution.is_done() {
            let costs: Vec<f64> = evolution.candidates().iter().map(cost).collect();
            evolution.advance(&costs);
        }
        evolution
    }

    #[test]
    fn universal_sampling_gives_each_its_share() {
        for offset in [0.0, 0.3, 0.999] {
            assert_eq!(universal_sample(&[3.0, 0.0, 2.0, 1.0], 6, offset), [0, 0, 0, 2, 2, 3]);
        }
    }

    #[test]
    fn finds_the_optimum_repeatably_and_never_loses_the_best() {
        for fitness in [Fitness::Rank, Fitness::Reciprocal] {
            let run =
                || evolve(Settings { fitness, ..Settings::default() }, 7, |bits| f64::from(1 + bits.count_ones()));
            let evolution = run();
            assert_eq!(evolution.best().unwrap().genome, 0);
            assert_eq!(evolution.history(), run().history());
            assert_eq!(evolution.history().len(), 51);
            assert_eq!(evolution.candidates().len(), 36);
            assert!(evolution.history().is_sorted_by(|a, b| a.best >= b.best));
        }
    }

    #[test]
    fn mutation_follows_how_long_the_best_has_stood() {
        let settings = Settings { generations: 3, mutation: |stood| stood as f64 / 4.0, ..Settings::default() };
        let mut rates = evolve(settings, 1, |_| 1.0).breeder.0.into_inner();
        rates.dedup();
        assert_eq!(rates, [0.0, 0.25, 0.5, 0.75]);
    }

    #[test]
    fn failures_never_win() {
        let settings = Settings { fitness: Fitness::Reciprocal, ..Settings::default() };
        assert_eq!(evolve(settings, 1, |bits| if bits % 8 == 0 { 2.0 } else { f64::NAN }).best().unwrap().cost, 2.0);
        assert_eq!(evolve(settings, 1, |_| f64::NAN).best().unwrap().cost, f64::INFINITY);
    }
}
