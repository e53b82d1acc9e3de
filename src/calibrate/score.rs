//! Running a model along a test, and saying how far apart they are.

use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use super::cycles::Cycle;
use super::figures::{Figures, StressStrain};
use super::least_squares::sum_of_squares;
use super::notes::Note;
use super::options::CycleChoice;
use super::pull::Pull;
use super::signal::correlation;
use super::split::SplitTest;
use super::tensile::TensileTest;
use crate::Result;
use crate::law::{Conditions, Exposure, Hazard, Kernel, Law, Model, State};
use crate::series::{mean, subsample};

/// The most warnings of one test that it lies outside a model's ranges.
const MAX_EXCURSIONS: usize = 3;

/// The most rows of a cycle that are kept for drawing.
const MAX_DRAWN_ROWS: usize = 1000;

/// How far predicted stresses lie from measured ones.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Errors {
    /// The root of the mean squared error, Pa.
    #[serde(rename = "rmse_pa")]
    pub rmse: f64,
    /// The same as a share of the peak stress.
    pub relative_rmse: f64,
    /// The mean of each error over its stress, as a fraction. Rows under 1 % of the peak stress are left out.
    pub mape: f64,
    /// Pearson's r.
    pub correlation: f64,
}

impl Errors {
    /// Compares two columns of one length.
    pub fn between(measured: &[f64], predicted: &[f64]) -> Self {
        let peak = measured.iter().fold(0.0, |peak, stress| stress.abs().max(peak));
        let errors = predicted.iter().zip(measured).map(|(predicted, measured)| predicted - measured).collect_vec();
        let loaded = errors.iter().zip(measured).filter(|(_, stress)| stress.abs() >= 0.01 * peak);
        let rmse = (sum_of_squares(&errors) / errors.len() as f64).sqrt();
        Self {
            rmse,
            relative_rmse: rmse / peak,
            mape: mean(&loaded.map(|(error, stress)| (error / stress).abs()).collect_vec()),
            correlation: correlation(measured, predicted),
        }
    }
}

/// A model against one cycle.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CycleScore {
    /// From 1.
    pub number: usize,
    /// Whether it is among the cycles that were asked for.
    pub chosen: bool,
    /// The largest strain, less the offset.
    pub peak_strain: f64,
    /// What was taken off the test's strains to put zero where the wire became taut.
    pub strain_offset: f64,
    /// The mean strain rate, 1/s.
    #[serde(rename = "rate_per_s")]
    pub rate: Option<f64>,
    /// The median temperature, K.
    #[serde(rename = "temperature_k")]
    pub temperature: Option<f64>,
    /// Free-running, as a share of the cycle's peak stress.
    pub relative_rmse: f64,
    /// The test's figures.
    pub measured: Figures,
    /// The model's figures, on the same strains.
    pub fitted: Figures,
    /// Strain, measured stress and fitted stress along a chosen cycle, thinned for drawing.
    #[serde(skip)]
    pub points: Vec<[f64; 3]>,
}

/// A model against a test's final pull, up to the yield of martensite.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PullScore {
    /// Where martensite yields, or else where the pull ends.
    pub peak_strain: f64,
    /// As a share of the stress there.
    pub relative_rmse: f64,
    /// Strain, measured stress and fitted stress.
    #[serde(skip)]
    pub points: Vec<[f64; 3]>,
}

impl PullScore {
    fn new(pull: &Pull, model: &Model, exposure: &Exposure) -> Self {
        let fitted = model.kernel(exposure).stresses(pull.strain.iter().copied()).collect_vec();
        Self {
            peak_strain: pull.peak_strain(),
            relative_rmse: Errors::between(&pull.stress, &fitted).relative_rmse,
            points: side_by_side(StressStrain { strain: &pull.strain, stress: &pull.stress }, &fitted).collect(),
        }
    }
}

/// A model against one test.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Score {
    /// The test's file.
    #[serde(serialize_with = "as_text")]
    pub file: PathBuf,
    /// Over every row of the chosen cycles, with the model fed nothing but strain.
    #[serde(flatten)]
    pub errors: Errors,
    /// The fitted energy of the chosen cycles over the measured, less one.
    pub energy_error: f64,
    /// For `gabp` as published: its errors when fed the measured stresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_step: Option<Errors>,
    /// Every cycle, chosen or not.
    pub cycles: Vec<CycleScore>,
    /// The final pull past the cycles, where the test has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull: Option<PullScore>,
    /// What was left out or moved, and where the test lies outside the model's ranges.
    #[serde(serialize_with = "as_texts")]
    pub notes: Vec<Note>,
}

fn as_text<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

fn as_texts<S: serde::Serializer>(notes: &[Note], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(notes.iter().map(Note::to_string))
}

impl Score {
    /// The file's name, without its folder.
    pub fn name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The cycles that were asked for.
    pub fn chosen(&self) -> impl Iterator<Item = &CycleScore> {
        self.cycles.iter().filter(|cycle| cycle.chosen)
    }
}

/// Runs `model` along each cycle of `test`, at its own times and temperature, from a wire that keeps only the heat
/// of the cycles before.
pub fn score(model: &Model, test: &TensileTest, choice: CycleChoice) -> Result<Score> {
    model.check()?;
    let split = SplitTest::new(test, choice, is_viscous(model))?;
    let mut score = split.score(model);
    let excursions =
        split.chosen().flat_map(|cycle| model.excursions(cycle.trace.peak_strain, conditions(model, cycle)));
    score.notes.extend(excursions.unique_by(ToString::to_string).take(MAX_EXCURSIONS).map(Note::Excursion));
    Ok(score)
}

impl SplitTest<'_> {
    pub fn score(&self, model: &Model) -> Score {
        let (mut measured, mut fitted) = (Vec::new(), Vec::new());
        let mut state = State::default();
        let cycles = self.cycles.cycles.iter().enumerate().map(|(index, cycle)| {
            let kernel = model.kernel(&self.exposure(cycle));
            // Each cycle starts from a new wire, which keeps only the warming of the one before.
            let warming = std::mem::replace(&mut state, kernel.initial_state()).warming;
            if kernel.heats() && index == 0 {
                kernel.advance(&mut state, cycle.trace.strain[0], kernel.long_ago());
            } else if kernel.heats() {
                state.warming = warming;
                kernel.advance(&mut state, 0.0, self.pause_before(index));
            }
            // A law as published has an answer only on the test's own rows.
            let smooth = model.law.is_safe().then(|| cycle.trace.run_from(&kernel, state).collect_vec());
            let stress = self.run(model, kernel, &mut state, cycle);
            let chosen = self.chosen.binary_search(&index).is_ok();
            if chosen {
                measured.extend(&cycle.stress);
                fitted.extend(&stress);
            }
            self.score_cycle(index, chosen, &stress, smooth)
        });
        let cycles = cycles.collect_vec();
        let energy = |figures: fn(&CycleScore) -> Figures| {
            self.chosen.iter().map(|&index| figures(&cycles[index]).dissipated_energy).sum::<f64>()
        };
        let (measured_energy, fitted_energy) = (energy(|cycle| cycle.measured), energy(|cycle| cycle.fitted));
        Score {
            file: self.test.file.clone(),
            errors: self.pair_errors(model).unwrap_or_else(|| Errors::between(&measured, &fitted)),
            energy_error: (fitted_energy - measured_energy) / measured_energy.abs().max(1.0),
            one_step: self.one_step(model).map(|predicted| Errors::between(&measured, &predicted)),
            cycles,
            pull: self
                .pull()
                .filter(|_| model.law.is_safe())
                .map(|(pull, exposure)| PullScore::new(pull, model, &exposure)),
            notes: self.notes(),
        }
    }

    /// What the net as published predicts for each row of the chosen cycles, when fed the measured stresses.
    fn one_step(&self, model: &Model) -> Option<Vec<f64>> {
        let Law::Lagged(law) = &model.law else { return None };
        let rows = self.chosen().flat_map(|cycle| cycle.lagged_inputs(conditions(model, cycle).rate));
        Some(rows.map(|inputs| law.net.respond(&inputs, 0).stress).collect())
    }

    /// A pair is judged on what was measured: both wires together, from the chosen cycles up to the next.
    fn pair_errors(&self, model: &Model) -> Option<Errors> {
        let (pair, last) = (self.cycles.pair.as_ref().filter(|_| model.law.is_safe())?, self.chosen().last()?);
        let next = self.cycles.cycles.get(self.chosen.last()? + 1);
        let rows = self.chosen().next()?.rows.start..next.map_or(pair.travel.len(), |next| next.rows.start);
        let (kernel, prestrain) = (model.kernel(&self.exposure(last)), pair.prestrain - last.strain_offset);
        let mut wires = [kernel.initial_state(); 2];
        let fitted = pair.travel[..rows.end].iter().enumerate().map(|(row, travel)| {
            let since = |(before, time): (usize, &Vec<f64>)| time[row] - time[before];
            let dt = row.checked_sub(1).zip(self.test.time.as_ref()).map_or(kernel.long_ago(), since);
            let [own, other] = &mut wires;
            kernel.advance(own, prestrain + travel, dt).stress - kernel.advance(other, prestrain - travel, dt).stress
        });
        Some(Errors::between(&pair.stress[rows.clone()], &fitted.collect_vec()[rows]))
    }

    /// The model's stress at each row of `cycle`.
    fn run(&self, model: &Model, mut kernel: Kernel, state: &mut State, cycle: &Cycle) -> Vec<f64> {
        let held = kernel.conditions();
        let history = self.test.temperature.as_ref().filter(|_| is_viscous(model));
        let step = |(row, &strain): (usize, &f64)| {
            if let Some(temperature) = history {
                model.law.retune(&mut kernel, Conditions { temperature: temperature[row], ..held });
            }
            let before = row.saturating_sub(1).max(cycle.rows.start);
            let at_held_rate = (strain - state.strain).abs() / held.rate;
            let dt = self.test.time.as_ref().map_or(at_held_rate, |time| time[row] - time[before]);
            kernel.advance(state, strain, dt).stress
        };
        cycle.rows.clone().zip(&cycle.strain).map(step).collect()
    }

    fn score_cycle(&self, index: usize, chosen: bool, fitted: &[f64], smooth: Option<Vec<f64>>) -> CycleScore {
        let cycle = &self.cycles.cycles[index];
        let (trace, measured) = (&cycle.trace, &cycle.stress[..]);
        let rows = |stress| StressStrain { strain: &cycle.strain, stress };
        let smooth = smooth.as_ref().map(|stress| StressStrain { strain: &trace.strain, stress });
        let points = match smooth {
            _ if !chosen => Vec::new(),
            Some(smooth) => side_by_side(trace.curve(), smooth.stress).collect(),
            None => subsample(&side_by_side(rows(measured), fitted).collect_vec(), MAX_DRAWN_ROWS).copied().collect(),
        };
        CycleScore {
            number: index + 1,
            chosen,
            peak_strain: trace.peak_strain,
            strain_offset: cycle.strain_offset,
            rate: trace.rate,
            temperature: trace.temperature,
            relative_rmse: Errors::between(measured, fitted).relative_rmse,
            measured: rows(measured).figures(trace.curve()),
            fitted: rows(fitted).figures(smooth.unwrap_or(rows(fitted))),
            points,
        }
    }
}

fn side_by_side<'a>(measured: StressStrain<'a>, fitted: &'a [f64]) -> impl Iterator<Item = [f64; 3]> + 'a {
    itertools::izip!(measured.strain, measured.stress, fitted)
        .map(|(&strain, &measured, &fitted)| [strain, measured, fitted])
}

fn is_viscous(model: &Model) -> bool {
    matches!(model.law.hazard(), Some(Hazard::Viscosity(_)))
}

fn conditions(model: &Model, cycle: &Cycle) -> Conditions {
    model.conditions(cycle.trace.rate, cycle.trace.temperature)
}
