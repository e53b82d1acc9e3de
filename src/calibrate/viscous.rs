//! Calibrating the viscous neural law as published.
//!
//! The rough stage regresses stress on strain rate for the viscosity, and fits the net to what is left. The refined
//! stage integrates the law under the measured stress, and minimises the error in strain by Nelder-Mead.

use argmin::core::{CostFunction, Executor};
use argmin::solver::neldermead::NelderMead;
use itertools::{Itertools, izip};
use ode_solvers::{Rk4, System, Vector1};

use super::cycles::Cycle;
use super::data::SAME_TEMPERATURE;
use super::fitted::{Fitted, Stage};
use super::least_squares::{LevenbergMarquardt, sum_of_squares};
use super::network::{Sample, Training};
use super::options::Options;
use super::split::SplitTest;
use crate::law::{Law, Net, Viscous};
use crate::series::{interpolate, mean, range, subsample};
use crate::{InputError, Result};

const MAX_POINTS: usize = 200;
const MAX_HISTORIES: usize = 24;
/// Nelder-Mead stalls as its simplex flattens, so it is started afresh from its best.
const RESTARTS: usize = 3;
const ITERATIONS: u64 = 700;

/// A cycle at even steps of time.
struct History {
    step: f64,
    strain: Vec<f64>,
    stress: Vec<f64>,
    temperature: Vec<f64>,
}

impl History {
    fn new(split: &SplitTest, cycle: &Cycle) -> Self {
        // Averaging runs of rows first keeps a dense test's noise out of the rates.
        let thin = |column: &[f64]| column.chunks(column.len().div_ceil(MAX_POINTS)).map(mean).collect_vec();
        let time = thin(&split.test.time.as_ref().expect("the split has checked for a clock")[cycle.rows.clone()]);
        let step = range(&time) / (time.len() - 1) as f64;
        let even = |column: &[f64]| {
            let column = thin(column);
            (0..time.len()).map(|point| interpolate(&time, &column, time[0] + point as f64 * step)).collect_vec()
        };
        let temperature = match &split.test.temperature {
            Some(temperature) => even(&temperature[cycle.rows.clone()]),
            None => vec![cycle.trace.conditions().temperature; time.len()],
        };
        Self { step, strain: even(&cycle.strain), stress: even(&cycle.stress), temperature }
    }

    /// Second-order differences: central inside, and over three points at the ends.
    fn rates(&self) -> Vec<f64> {
        let windows = || self.strain.array_windows();
        let first = windows().next().map(|[a, b, c]| -3.0 * a + 4.0 * b - c);
        let last = windows().last().map(|[a, b, c]| a - 4.0 * b + 3.0 * c);
        let differences = first.into_iter().chain(windows().map(|[a, _, c]| c - a)).chain(last);
        differences.map(|difference| difference / (2.0 * self.step)).collect()
    }

    /// The errors in strain of the law, integrated under the measured stress by fourth-order Runge-Kutta.
    fn strain_errors(&self, law: &Viscous) -> Option<Vec<f64>> {
        // The method is stable while a substep is under 2.8 times the law's shortest time constant.
        let slopes =
            izip!(&self.strain, &self.temperature).map(|(&strain, &kelvin)| law.equilibrium(strain, kelvin).tangent);
        let substeps = (self.step * slopes.fold(0.0, f64::max) / law.viscosity / 2.0).ceil().clamp(1.0, 64.0);
        let end = (self.strain.len() - 1) as f64;
        let mut solver = Rk4::new(Driven(law, self), 0.0, Vector1::new(self.strain[0]), end, substeps.recip());
        solver.integrate().ok()?;
        let strains = solver.y_out().iter().step_by(substeps as usize);
        Some(strains.zip(&self.strain).map(|(strain, measured)| strain[0] - measured).collect())
    }
}

/// `column` at a fractional position.
fn at_position(column: &[f64], position: f64) -> f64 {
    let before = (position as usize).min(column.len() - 2);
    column[before] + (position - before as f64) * (column[before + 1] - column[before])
}

/// The law under a history's stress and temperature, with time counted in that history's steps.
struct Driven<'a>(&'a Viscous, &'a History);

impl System<f64, Vector1<f64>> for Driven<'_> {
    fn system(&self, position: f64, strain: &Vector1<f64>, change: &mut Vector1<f64>) {
        let Self(law, history) = self;
        let rest = law.equilibrium(strain[0], at_position(&history.temperature, position)).stress;
        change[0] = (at_position(&history.stress, position) - rest) * (history.step / law.viscosity);
    }
}

/// The mean squared error in strain, of the logarithm of the viscosity and the net's scaled parameters.
struct StrainError<'a> {
    histories: &'a [History],
    training: &'a Training,
    rough_viscosity: f64,
}

impl StrainError<'_> {
    fn law(&self, x: &[f64]) -> Viscous {
        Viscous { viscosity: self.rough_viscosity * x[0].exp(), net: self.training.net(&x[1..]) }
    }

    /// A law that cannot be integrated costs as much as 100 % strain, since an error would end the search.
    fn of(&self, x: &[f64]) -> f64 {
        let law = self.law(x);
        let errors: Option<Vec<_>> = self.histories.iter().map(|history| history.strain_errors(&law)).collect();
        errors
            .map(|errors| errors.concat())
            .map_or(1.0, |errors| (sum_of_squares(&errors) / errors.len() as f64).min(1.0))
    }

    fn refine(&self, start: Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        let mut simplex = vec![start.clone(); start.len() + 1];
        (0..start.len()).for_each(|index| simplex[index][index] += 0.05 * start[index].abs().max(1.0));
        let search = Executor::new(self, NelderMead::new(simplex)).configure(|state| state.max_iters(ITERATIONS));
        Ok(search.run()?.state.best_param.unwrap_or(start))
    }
}

impl CostFunction for &StrainError<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.of(x))
    }
}

pub(super) fn fit(splits: &[SplitTest], options: &Options) -> Result<Fitted> {
    let cycles = splits.iter().flat_map(|split| split.chosen().map(move |cycle| (split, cycle))).collect_vec();
    let mut histories =
        subsample(&cycles, MAX_HISTORIES).map(|(split, cycle)| History::new(split, cycle)).collect_vec();
    // A chamber's wobble says nothing of how temperature acts.
    let temperatures = histories.iter().flat_map(|history| history.temperature.clone()).collect_vec();
    if range(&temperatures) < SAME_TEMPERATURE {
        histories.iter_mut().for_each(|history| history.temperature.fill(temperatures[0]));
    }

    let rows = histories.iter().flat_map(|each| izip!(each.rates(), &each.strain, &each.stress, &each.temperature));
    let rows = rows.collect_vec();
    let sum = |term: fn(f64, f64) -> f64| rows.iter().map(|row| term(row.0, *row.2)).sum::<f64>();
    let viscosity = sum(|rate, stress| rate * stress) / sum(|rate, _| rate * rate);
    if !(viscosity > 0.0 && viscosity.is_finite()) {
        let cause = "regressing stress on strain rate gives no viscosity above zero";
        return Err(InputError::new(&splits[0].test.file, cause).help("it needs a closed, evenly timed loop").into());
    }
    let samples = rows.iter().map(|&(rate, &strain, stress, &temperature)| Sample {
        inputs: vec![strain, temperature],
        stress: stress - viscosity * rate,
        weight: 1.0,
    });
    let training = Training::new(&samples.collect_vec(), options.units(), 0);
    let rough = [vec![0.0], training.best_of(4, options.seed, LevenbergMarquardt::new(100, 1e-4))].concat();

    let error = StrainError { histories: &histories, training: &training, rough_viscosity: viscosity };
    let refined = (0..RESTARTS).try_fold(rough.clone(), |x, _| error.refine(x));
    let refined =
        refined.map_err(|cause| InputError::new(&splits[0].test.file, format!("Nelder-Mead failed: {cause}")))?;
    let stages = vec![Stage::of_strain("rough", error.of(&rough)), Stage::of_strain("refined", error.of(&refined))];
    Ok(Fitted { law: Law::Viscous(error.law(&refined)), stages, generations: Vec::new() })
}

/// A net of `units` hidden units fitted to samples of any function, such as a free energy's stress by strain and
/// temperature. There must be at least one sample and one unit.
pub fn fit_net(samples: &[Sample], units: usize, seed: u64) -> Net {
    let training = Training::new(samples, units, 0);
    training.net(&training.best_of(3, seed, LevenbergMarquardt::new(600, 1e-5)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn difference_rates_are_exact_for_a_parabola() {
        let strain = (0..6).map(|step| (0.5 * f64::from(step)).powi(2)).collect();
        let history = History { step: 0.5, strain, stress: Vec::new(), temperature: Vec::new() };
        assert_eq!(history.rates(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    }
}
