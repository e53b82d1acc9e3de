//! Fitting laws to tensile tests, and scoring them.
//!
//! ```
//! use sma_cosim::calibrate::{Options, calibrate};
//! use sma_cosim::input::{TestOptions, read_test};
//!
//! let test = read_test("examples/lab-frame/tests/loop_6pct_10mmmin.csv".as_ref(), &TestOptions::default())?;
//! let calibration = calibrate(&[test], &Options::default())?;
//! assert!(calibration.scores[0].errors.relative_rmse < 0.01);
//! println!("{}", calibration.model.to_toml());
//! # Ok::<(), sma_cosim::Error>(())
//! ```

mod augmentation;
mod cycles;
mod data;
mod figures;
mod fitted;
mod flag;
mod gabp;
mod heat;
mod hysteron;
mod lagged;
mod least_squares;
mod martensite;
mod network;
mod notes;
mod ode;
mod onset;
mod options;
mod pair;
mod pull;
mod score;
mod signal;
mod split;
mod sum;
mod tensile;
mod trace;
mod viscous;

use itertools::Itertools;

pub use cycles::{Cycle, Cycles};
pub use figures::Figures;
pub use fitted::Stage;
pub use martensite::Stiffening;
pub use network::Sample;
pub use notes::{Note, Warning};
pub use options::{CycleChoice, LawKind, OptionError, Options, Start};
pub use score::{CycleScore, Errors, PullScore, Score, score};
pub use tensile::TensileTest;
pub use viscous::fit_net;

use crate::genetic::Generation;
use crate::law::{Fit, Law, MeasuredLoop, Model, Specimen};
use crate::series::{argmax, bounds, range, rounded, subsample};
use crate::units::{Rate, Temperature};
use crate::{Error, InputError, Result};
use data::Data;
use fitted::Fitted;
use heat::HeatFit;
use split::SplitTest;

/// A fitted model, and how well it fits.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {
    /// The law, with the ranges that it was fitted on.
    pub model: Model,
    /// One for each test, in the order given.
    pub scores: Vec<Score>,
    /// One for each test that was [scored but not fitted](Self::validated).
    pub validation: Vec<Score>,
    /// Where a safe law's transformation ends.
    pub stiffening: Option<Stiffening>,
    /// For a net, the error after each stage of its fit.
    pub stages: Vec<Stage>,
    /// For a genetic start, each generation's mean squared error on the scaled stress.
    pub generations: Vec<Generation>,
    /// What was assumed, and any fit too poor to trust. Each score has its own file's notes.
    pub warnings: Vec<Warning>,
}

impl Calibration {
    /// Adds the scores of `tests`, which were not fitted.
    pub fn validated(mut self, tests: &[TensileTest], choice: CycleChoice) -> Result<Self> {
        for test in tests {
            self.validation.push(score(&self.model, test, choice)?);
        }
        Ok(self)
    }

    /// The notes of every score, each headed by its file.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let scores = self.scores.iter().chain(&self.validation);
        scores.flat_map(|score| score.notes.iter().map(|note| format!("{}: {note}", score.file.display())))
    }
}

/// Relative RMSEs: a fit past the first is poor, and one past the second is not the wire that was tested.
const POOR_FIT: f64 = 0.1;
const FAILED_FIT: f64 = 0.15;

/// A wire's loop fills about 0.4 of its bounding box. One under the first share is a line, and one under the second
/// runs backwards.
const MIN_FULLNESS: f64 = 0.01;
const REVERSED_FULLNESS: f64 = -0.05;

/// Diameters within this factor are those of one wire.
const SAME_DIAMETER: f64 = 1.05;

/// The most points on each branch of a loop that a model file keeps.
const STORED_POINTS: usize = 40;

/// Fits one law to all of `tests`, and refuses a safe law that misses any of them by over 15 % of its peak stress.
pub fn calibrate(tests: &[TensileTest], options: &Options) -> Result<Calibration> {
    let calibration = best_fit(tests, options)?;
    let law = &calibration.model.law;
    let worst = calibration.scores.iter().max_by(|a, b| a.errors.relative_rmse.total_cmp(&b.errors.relative_rmse));
    let Some(worst) = worst.filter(|worst| law.is_safe() && worst.errors.relative_rmse > FAILED_FIT) else {
        return Ok(calibration);
    };
    let error = 100.0 * worst.errors.relative_rmse;
    let cause = format!("the best `{}` law misses this test by {error:.0} % of its peak stress", law.name());
    let help = "check that the tests are of one superelastic wire and give their temperatures";
    Err(InputError::new(&worst.file, cause).help(help).into())
}

/// The same however poor the fit, for comparing laws.
pub fn best_fit(tests: &[TensileTest], options: &Options) -> Result<Calibration> {
    options.check()?;
    let viscous = options.as_published && options.law == LawKind::Ode;
    let splits: Vec<SplitTest> = tests.iter().map(|test| SplitTest::new(test, options.cycle, viscous)).try_collect()?;
    let mut warnings = Vec::new();
    let data = gather(&splits, &mut warnings)?;

    let (clustered, specimen) = (data.clustered(), specimen(tests, &mut warnings));
    // A law as published knows no heat, and has no end of transformation.
    let heat = (!options.as_published).then(|| HeatFit::new(&splits, &data, &specimen));
    let Fitted { law, stages, generations } = match &heat {
        Some(heat) => fit_safe_law(&heat.isothermal, options),
        None if viscous => viscous::fit(&splits, options)?,
        None => lagged::fit(&splits, options),
    };
    let mut model = Model { specimen, tested: Some(clustered.tested()), ..law.into() };
    let mut stiffening = None;
    if let Some(heat) = heat {
        heat.give_to(&mut model);
        let pulls = splits.iter().filter_map(SplitTest::pull).collect_vec();
        stiffening = Some(martensite::end_transformation(&mut model, &clustered, &pulls));
        martensite::extend_tested_strain(&mut model, &pulls);
    }
    model.check().map_err(|error| {
        let cause = format!("the data give a law that is no wire: {error}");
        let advice = "check the units of stress and strain. Check the times and the diameter too, since the heat that \
                      they imply is taken off the stress";
        Error::from(InputError::new(&tests[0].file, cause).help(advice))
    })?;

    let scores = splits.iter().map(|split| split.score(&model)).collect_vec();
    model.fit = Some(summary(&scores));
    let poor = scores.iter().filter(|score| model.law.is_safe() && score.errors.relative_rmse > POOR_FIT);
    let law = model.law.name();
    warnings.extend(poor.map(|score| Warning::PoorFit {
        file: score.file.clone(),
        law,
        relative_rmse: score.errors.relative_rmse,
    }));
    Ok(Calibration { model, scores, validation: Vec::new(), stiffening, stages, generations, warnings })
}

fn fit_safe_law(isothermal: &Data, options: &Options) -> Fitted {
    match options.law {
        LawKind::Hysteron => Law::Hysteron(hysteron::fit(isothermal, hysteron::MAX_LOOPS)).into(),
        LawKind::Flag => Law::Flag(flag::fit_law(&isothermal.clone().without_energy())).into(),
        LawKind::Ode => ode::fit(isothermal, options),
        LawKind::Gabp => gabp::fit(isothermal, options),
    }
}

/// The chosen cycles of all the tests, which must show a loop between them.
fn gather(splits: &[SplitTest], warnings: &mut Vec<Warning>) -> Result<Data> {
    let mut traces = Vec::new();
    let mut has_loop = false;
    for split in splits {
        for trace in split.fitted().map(|index| split.cycles.cycles[index].trace.clone()) {
            let fullness = trace.curve().area() / (range(&trace.strain) * range(&trace.stress));
            if fullness < REVERSED_FULLNESS {
                let error = split.test.not_superelastic("it carries more on unloading than on loading");
                return Err(error.help("check that the rows are in order, and stress and strain not swapped").into());
            }
            has_loop |= fullness > MIN_FULLNESS;
            traces.push(trace);
        }
    }
    let first = splits.first().ok_or(OptionError::NoTests)?;
    if !has_loop {
        return Err(first.test.not_superelastic("it unloads along the line that it loaded on").into());
    }

    // A test that lacks what others give is taken to be at the model's default.
    let rate = bounds(traces.iter().filter_map(|trace| trace.rate)).map(|[_, fastest]| fastest);
    let temperature = data::nearest_to_room(&traces);
    for trace in &mut traces {
        (trace.rate, trace.temperature) = (trace.rate.or(rate), trace.temperature.or(temperature));
    }
    for TensileTest { file, time, temperature: given, .. } in splits.iter().map(|split| split.test) {
        let (rate, temperature) = (rate.filter(|_| time.is_none()), temperature.filter(|_| given.is_none()));
        warnings.extend(rate.map(|rate| Warning::AssumedRate { file: file.clone(), rate }));
        warnings.extend(temperature.map(|temperature| Warning::AssumedTemperature { file: file.clone(), temperature }));
    }
    Ok(Data::new(traces))
}

fn specimen(tests: &[TensileTest], warnings: &mut Vec<Warning>) -> Specimen {
    let diameters = || tests.iter().filter_map(|test| test.specimen.diameter);
    if bounds(diameters().map(|diameter| diameter.0)).is_some_and(|[low, high]| high > SAME_DIAMETER * low) {
        warnings.push(Warning::DiametersDiffer);
    }
    Specimen { diameter: diameters().next(), length: tests.iter().find_map(|test| test.specimen.length) }
}

/// Keeps the largest loop and the one that is fitted worst.
fn summary(scores: &[Score]) -> Fit {
    let cycles = scores.iter().flat_map(|score| score.chosen().map(move |cycle| (score, cycle))).collect_vec();
    let most = |value: fn(&CycleScore) -> f64| cycles.iter().position_max_by(|a, b| value(a.1).total_cmp(&value(b.1)));
    let kept = [most(|cycle| cycle.peak_strain), most(|cycle| cycle.relative_rmse)].into_iter().flatten().dedup();
    let loops = kept.map(|index| {
        let (score, cycle) = cycles[index];
        let top = argmax(&cycle.points.iter().map(|point| point[0]).collect_vec());
        let points = subsample(&cycle.points[..=top], STORED_POINTS)
            .chain(subsample(&cycle.points[top + 1..], STORED_POINTS))
            .collect_vec();
        let column = |index: usize| points.iter().map(|point| rounded(point[index])).collect();
        MeasuredLoop {
            file: score.name(),
            rate: cycle.rate.map(rounded).map(Rate),
            temperature: cycle.temperature.map(rounded).map(Temperature),
            strain: column(0),
            stress: column(1),
            fitted_stress: column(2),
        }
    });
    Fit {
        files: scores.iter().map(Score::name).collect(),
        relative_rmse: rounded(scores.iter().map(|score| score.errors.relative_rmse).fold(0.0, f64::max)),
        loops: loops.collect(),
    }
}
