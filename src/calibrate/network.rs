//! Training a net with one logistic hidden layer: a genetic or random start, then Levenberg-Marquardt.
//!
//! The parameters are each unit's weights, bias and output weight in turn, then the output's bias. They act on
//! inputs and an output that are scaled to the range from -1 to 1.

use itertools::{Itertools, izip};
use rand::{RngExt, SeedableRng};

use super::least_squares::{Bounds, FREE, LevenbergMarquardt, Problem, cheapest, sum_of_squares};
use super::options::Start;
use crate::genetic::{Breeder, Evolution, Generation, Random, Settings};
use crate::law::{Net, Neuron, logistic};
use crate::series::bounds;

/// One case for a net to learn, in SI.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// The same number in every sample.
    pub inputs: Vec<f64>,
    /// Pa.
    pub stress: f64,
    /// Multiplies the sample's error.
    pub weight: f64,
}

/// The sum of the squared weights.
pub(super) fn total_weight(samples: &[Sample]) -> f64 {
    samples.iter().map(|sample| sample.weight.powi(2)).sum()
}

/// `scaled = (value - centre) * factor`. The factor is zero for a column that never changes.
#[derive(Debug, Clone, Copy)]
struct Scale {
    centre: f64,
    factor: f64,
}

impl Scale {
    /// Zero, scaled.
    fn zero(self) -> f64 {
        -self.centre * self.factor
    }

    fn of(values: impl Iterator<Item = f64> + Clone) -> (Self, Vec<f64>) {
        let [low, high] = bounds(values.clone()).unwrap_or_default();
        let scale = Self { centre: 0.5 * (low + high), factor: if high > low { 2.0 / (high - low) } else { 0.0 } };
        (scale, values.map(|value| (value - scale.centre) * scale.factor).collect())
    }
}

/// Scaled samples, by column, and the shape of the net to fit to them.
pub(super) struct Training {
    units: usize,
    /// How many of the first inputs the output may never fall with. With any, the output is the net's rise from
    /// where they are all zero.
    rising_inputs: usize,
    input_scales: Vec<Scale>,
    output_scale: Scale,
    inputs: Vec<Vec<f64>>,
    /// The same with the rising inputs at zero, if there are any.
    at_rest: Option<Vec<Vec<f64>>>,
    targets: Vec<f64>,
    weights: Vec<f64>,
}

impl Training {
    pub fn new(samples: &[Sample], units: usize, rising_inputs: usize) -> Self {
        let column = |input: usize| Scale::of(samples.iter().map(move |sample| sample.inputs[input]));
        let (input_scales, inputs): (Vec<Scale>, Vec<Vec<f64>>) = (0..samples[0].inputs.len()).map(column).unzip();
        let at_rest = (rising_inputs > 0).then(|| {
            let zeros = input_scales[..rising_inputs].iter().map(|scale| vec![scale.zero(); samples.len()]);
            zeros.chain(inputs[rising_inputs..].iter().cloned()).collect()
        });
        let (output_scale, targets) = Scale::of(samples.iter().map(|sample| sample.stress));
        // The sum of squared residuals is then the mean squared error.
        let norm = total_weight(samples).sqrt();
        let weights = samples.iter().map(|sample| sample.weight / norm).collect();
        Self { units, rising_inputs, input_scales, output_scale, inputs, at_rest, targets, weights }
    }

    /// Bounds in the order of the parameters.
    fn layout(&self, weight: Bounds, bias: Bounds, output: Bounds, output_bias: Bounds) -> Vec<Bounds> {
        let sign = |rising: bool, [low, high]: Bounds| [if rising { 0.0 } else { low }, high];
        let weights = (0..self.inputs.len()).map(|input| sign(input < self.rising_inputs, weight));
        let unit = weights.chain([bias, sign(self.rising_inputs > 0, output)]).collect_vec();
        [unit.repeat(self.units), vec![output_bias]].concat()
    }

    pub fn bounds(&self) -> Vec<Bounds> {
        self.layout([-MAX_WEIGHT, MAX_WEIGHT], FREE, FREE, FREE)
    }

    /// The ranges from which the starting parameters are drawn.
    fn genes(&self) -> Genes {
        let output = 4.0 / self.units as f64;
        Genes(self.layout([-2.0, 2.0], [-2.0, 2.0], [-output, output], [-1.0, 1.0]))
    }

    /// Starting parameters, with the genetic algorithm's progress.
    pub fn start(&self, start: Start, seed: u64) -> (Vec<f64>, Vec<Generation>) {
        if start == Start::Random {
            return (self.genes().random(&mut Random::seed_from_u64(seed)), Vec::new());
        }
        let mut evolution = Evolution::new(self.genes(), Settings::default(), seed);
        while !evolution.is_done() {
            let costs = evolution.candidates().iter().map(|genes| sum_of_squares(&self.residuals(genes))).collect_vec();
            evolution.advance(&costs);
        }
        (evolution.best().expect("a generation was costed").genome.clone(), evolution.history().to_vec())
    }

    /// Trains `parameters` in place, and returns their mean squared error on the scaled output.
    pub fn train(&self, parameters: &mut [f64], optimiser: LevenbergMarquardt) -> f64 {
        optimiser.minimise(self, parameters, &self.bounds())
    }

    /// The best of several trainings from random starts.
    pub fn best_of(&self, starts: u64, seed: u64, optimiser: LevenbergMarquardt) -> Vec<f64> {
        let mut random = Random::seed_from_u64(seed);
        let trained = (0..starts).map(|_| {
            let mut parameters = self.genes().random(&mut random);
            (self.train(&mut parameters, optimiser), parameters)
        });
        cheapest(trained).1
    }

    /// The RMSE on the samples, Pa.
    pub fn rmse(&self, parameters: &[f64]) -> f64 {
        sum_of_squares(&self.residuals(parameters)).sqrt() * self.half_range()
    }

    fn half_range(&self) -> f64 {
        if self.output_scale.factor > 0.0 { self.output_scale.factor.recip() } else { 0.0 }
    }

    /// The net on inputs in SI.
    pub fn net(&self, parameters: &[f64]) -> Net {
        let (units, bias) = self.split(parameters);
        let units = units.map(|(weights, bias, output)| {
            let weights =
                weights.iter().zip(&self.input_scales).map(|(weight, scale)| weight * scale.factor).collect_vec();
            let shift: f64 = weights.iter().zip(&self.input_scales).map(|(weight, scale)| weight * scale.centre).sum();
            Neuron { weights, bias: bias - shift, output: output * self.half_range() }
        });
        Net { bias: self.output_scale.centre + bias * self.half_range(), units: units.collect() }
    }

    /// Each unit's weights, bias and output weight; and the output's bias.
    fn split<'p>(&self, parameters: &'p [f64]) -> (impl Iterator<Item = (&'p [f64], f64, f64)> + use<'p>, f64) {
        let inputs = self.inputs.len();
        let units = parameters.chunks_exact(inputs + 2).take(self.units);
        (
            units.map(move |unit| (&unit[..inputs], unit[inputs], unit[inputs + 1])),
            parameters[self.units * (inputs + 2)],
        )
    }

    /// The inputs on which the net is evaluated, each with the sign that it has in the output.
    fn passes(&self) -> impl Iterator<Item = (f64, &[Vec<f64>])> {
        [(1.0, &self.inputs[..])].into_iter().chain(self.at_rest.as_deref().map(|inputs| (-1.0, inputs)))
    }

    /// One unit's activation on every sample.
    fn activate(inputs: &[Vec<f64>], weights: &[f64], bias: f64, activations: &mut [f64]) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                activations.fill(bias);
                for (weight, column) in weights.iter().zip(inputs) {
                    for (argument, input) in activations.iter_mut().zip(column) {
                        *argument += weight * input;
                    }
                }
                for argument in activations {
                    *argument = logistic(*argument);
                }
            },
        );
    }
}

/// A unit this steep switches within a hundredth of its input's range. A steeper one would fit noise with a step.
const MAX_WEIGHT: f64 = 200.0;

impl Problem for Training {
    fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        let (units, bias) = self.split(parameters);
        let bias = if self.at_rest.is_some() { self.output_scale.zero() } else { bias };
        let (mut outputs, mut activations) = (vec![bias; self.targets.len()], vec![0.0; self.targets.len()]);
        for (weights, bias, output) in units {
            for (sign, inputs) in self.passes() {
                Self::activate(inputs, weights, bias, &mut activations);
                outputs.iter_mut().zip(&activations).for_each(|(sum, on)| *sum += sign * output * on);
            }
        }
        izip!(outputs, &self.targets, &self.weights)
            .map(|(output, target, weight)| weight * (output - target))
            .collect()
    }

    /// By back-propagation.
    fn jacobian(&self, parameters: &[f64], residuals: &[f64]) -> Vec<f64> {
        let rows = residuals.len();
        let (mut entries, mut activations) = (vec![0.0; rows * parameters.len()], vec![0.0; rows]);
        let (units, by_output_bias) = entries.split_at_mut(rows * (parameters.len() - 1));
        for (columns, (weights, bias, output)) in
            units.chunks_mut(rows * (self.inputs.len() + 2)).zip(self.split(parameters).0)
        {
            let (by_weights, others) = columns.split_at_mut(rows * self.inputs.len());
            let (by_bias, by_output) = others.split_at_mut(rows);
            for (sign, inputs) in self.passes() {
                Self::activate(inputs, weights, bias, &mut activations);
                let weighted = || activations.iter().zip(&self.weights).map(|(on, weight)| (on, sign * weight));
                let by_argument = weighted().map(|(on, weight)| weight * output * on * (1.0 - on)).collect_vec();
                for (column, input) in by_weights.chunks_mut(rows).zip(inputs) {
                    izip!(column, &by_argument, input).for_each(|(entry, slope, input)| *entry += slope * input);
                }
                by_bias.iter_mut().zip(&by_argument).for_each(|(entry, slope)| *entry += slope);
                by_output.iter_mut().zip(weighted()).for_each(|(entry, (on, weight))| *entry += weight * on);
            }
        }
        if self.at_rest.is_none() {
            by_output_bias.copy_from_slice(&self.weights);
        }
        entries
    }
}

/// Real genes, each with its range.
struct Genes(Vec<Bounds>);

impl Breeder for Genes {
    type Genome = Vec<f64>;

    fn random(&self, random: &mut Random) -> Vec<f64> {
        self.0.iter().map(|&[low, high]| random.random_range(low..high)).collect()
    }

    /// Intermediate recombination: each gene lands on the line through its parents', up to a quarter beyond either.
    fn cross(&self, a: &mut Vec<f64>, b: &mut Vec<f64>, random: &mut Random) {
        for (a, b, &[low, high]) in izip!(a, b, &self.0) {
            let (from, gap) = (*a, *b - *a);
            [*a, *b] = [(); 2].map(|()| (from + gap * random.random_range(-0.25..1.25)).clamp(low, high));
        }
    }

    /// The breeder algorithm's mutation: up to half the gene's range, with small steps far likelier than large.
    fn mutate(&self, genome: &mut Vec<f64>, rate: f64, random: &mut Random) {
        for (gene, &[low, high]) in genome.iter_mut().zip(&self.0) {
            if random.random_bool(rate) {
                let step = 0.5 * (high - low) * random.random_range(-16.0..0.0_f64).exp2();
                *gene = (*gene + if random.random() { step } else { -step }).clamp(low, high);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn samples() -> Vec<Sample> {
        let sample = |x: f64| Sample { inputs: vec![x, 300.0 + x.cos(), 7.0], stress: 1e8 * x.sin(), weight: 1.0 + x };
        (0..30).map(|step| sample(0.1 * f64::from(step))).collect()
    }

    #[test]
    fn back_propagation_matches_differences() {
        for rising_inputs in [0, 1] {
            let training = Training::new(&samples(), 4, rising_inputs);
            let (parameters, _) = training.start(Start::Random, 3);
            let residuals = training.residuals(&parameters);
            let numerical = (|x: &[f64]| training.residuals(x)).jacobian(&parameters, &residuals);
            assert_abs_diff_eq!(training.jacobian(&parameters, &residuals)[..], numerical[..], epsilon = 1e-6);
        }
    }

    #[test]
    fn the_net_in_si_gives_what_was_trained() {
        let training = Training::new(&samples(), 4, 0);
        let net = training.net(&training.best_of(2, 1, LevenbergMarquardt::new(200, 0.0)));
        for sample in samples() {
            assert_abs_diff_eq!(net.respond(&sample.inputs, 0).stress, sample.stress, epsilon = 1e5);
        }
    }

    #[test]
    fn evolving_the_161_genes_beats_as_many_random_tries() {
        let six = |sample: Sample| Sample { inputs: sample.inputs.repeat(2), ..sample };
        let training = Training::new(&samples().into_iter().map(six).collect_vec(), 20, 0);
        let (genes, _) = training.start(Start::Genetic, 1);
        assert_eq!(genes.len(), 161);
        let mut tries = (0..40 + 50 * 36).map(|seed| training.rmse(&training.start(Start::Random, seed).0));
        assert!(tries.all(|rmse| training.rmse(&genes) < rmse));
    }
}
