//! A calibration as tables, JSON and charts: measured beside fitted.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Table;
use super::number::fixed;
use crate::calibrate::{Calibration, Figures, Score, Stiffening};
use crate::chart::{Chart, Pen};
use crate::genetic::Generation;
use crate::law::{Exposure, Model};
use crate::series::subsample;
use crate::units::ZERO_CELSIUS;

/// Cycles of one test in a table, and in a chart. The JSON has them all.
const MAX_TABULATED: usize = 30;
const MAX_DRAWN: usize = 6;

// The columns of a score's points: the strain, and the two stresses at it.
const STRAIN: usize = 0;
const MEASURED: usize = 1;
const FITTED: usize = 2;

fn percent(share: f64) -> String {
    fixed(100.0 * share, 2)
}

/// Each score, with whether its test was fitted or held out.
fn roles(calibration: &Calibration) -> impl Iterator<Item = (&Score, &'static str)> {
    let fitted = calibration.scores.iter().map(|score| (score, "fitted"));
    fitted.chain(calibration.validation.iter().map(|score| (score, "held out")))
}

/// One line that names the law and the ranges that it was fitted on.
pub fn summary(model: &Model) -> String {
    let range = |ends: [String; 2], unit: &str| format!(", {} {unit}", ends.iter().dedup().join(" to "));
    let rates = model.tested_rates().map(|rates| range(rates.map(|rate| format!("{rate:.1e}")), "/s"));
    let temperatures = model.tested_temperatures().map(|both| range(both.map(|t| fixed(t - ZERO_CELSIUS, 1)), "C"));
    let strain = model.tested.as_ref().map(|tested| format!(", fitted up to {} % strain", percent(tested.strain)));
    format!("{} law{}", model.law.name(), [strain, rates, temperatures].into_iter().flatten().join(""))
}

/// The law, and its error on the test that it fits worst.
pub(crate) fn verdict(calibration: &Calibration) -> String {
    let error = 100.0 * calibration.scores.iter().map(|score| score.errors.relative_rmse).fold(0.0, f64::max);
    let law = summary(&calibration.model);
    format!("The wire has the {law}. On the test that it fits worst, its error is {error:.1} % of the peak stress.")
}

/// One line that says where the law's transformation ends, and whether a test showed that.
pub fn stiffening(calibration: &Calibration) -> Option<String> {
    let Stiffening { martensite, assumed } = calibration.stiffening?;
    Some(format!(
        "transformation ends at {} % strain, and martensite has a modulus of {} GPa ({})",
        percent(martensite.strain),
        fixed(martensite.modulus.0 / 1e9, 1),
        if assumed { "assumed: no test shows it" } else { "fitted" }
    ))
}

/// The constants of a law's heat in its tests, and which were assumed.
pub fn heat(model: &Model) -> Option<String> {
    model.heat_summary(&Exposure::default()).map(|heat| heat.to_string())
}

/// The free-running errors on each test.
pub fn scores_table(calibration: &Calibration) -> Table {
    let one_step =
        ["one-step RMSE MPa", "MAPE %", "r"].into_iter().filter(|_| calibration.scores[0].one_step.is_some());
    let header = ["test", "", "cycle", "RMSE MPa", "% of peak", "energy error %"];
    let mut table = Table::new(header.into_iter().chain(one_step));
    for (score, role) in roles(calibration) {
        let chosen = score.chosen().map(|cycle| cycle.number).collect_vec();
        let chosen = if chosen.len() > 2 { "all".into() } else { chosen.iter().join(", ") };
        let cycles = format!("{chosen} of {}", score.cycles.len());
        let errors =
            [fixed(score.errors.rmse / 1e6, 1), percent(score.errors.relative_rmse), percent(score.energy_error)];
        let one_step =
            score.one_step.map(|one| [fixed(one.rmse / 1e6, 2), percent(one.mape), fixed(one.correlation, 5)]);
        table.row([score.name(), role.into(), cycles].into_iter().chain(errors).chain(one_step.into_iter().flatten()));
    }
    table
}

/// The figures of each cycle as `measured/fitted`. A long test is thinned to an even spread of its cycles.
pub fn cycles_table(calibration: &Calibration) -> Table {
    let mut table = Table::new([
        "measured/fitted",
        "cycle",
        "a MPa",
        "b MPa",
        "c MPa",
        "d MPa",
        "energy MJ/m3",
        "secant GPa",
        "damping %",
        "residual %",
    ]);
    let cells = |figures: &Figures| {
        let others = [figures.dissipated_energy / 1e6, figures.secant_stiffness / 1e9].map(|value| fixed(value, 2));
        let shares = [figures.damping_ratio, figures.residual_strain].map(percent);
        figures.corner_stresses.map(|stress| fixed(stress / 1e6, 0)).into_iter().chain(others).chain(shares)
    };
    for (score, _) in roles(calibration) {
        let shown = subsample(&score.cycles, MAX_TABULATED).chain(score.chosen().take(2));
        for cycle in shown.sorted_by_key(|cycle| cycle.number).dedup_by(|a, b| a.number == b.number) {
            let name = if cycle.number == 1 { score.name() } else { String::new() };
            let pairs = cells(&cycle.measured).zip(cells(&cycle.fitted)).map(|(a, b)| format!("{a}/{b}"));
            table.row([name, cycle.number.to_string()].into_iter().chain(pairs));
        }
    }
    table
}

/// The error after each stage of a net's fit. Other laws have no stages.
pub fn stages_table(calibration: &Calibration) -> Option<Table> {
    let by_strain = calibration.stages.first()?.strain_mse.is_some();
    let mut table = Table::new(["stage", if by_strain { "mean squared strain error %2" } else { "RMSE MPa" }]);
    for stage in &calibration.stages {
        let strain = stage.strain_mse.map(|mse| fixed(1e4 * mse, 5));
        table.row([
            stage.name.into(),
            strain.or(stage.stress_rmse.map(|rmse| fixed(rmse / 1e6, 2))).unwrap_or_default(),
        ]);
    }
    Some(table)
}

/// Everything about a calibration but the law's parameters, in SI.
pub fn json(calibration: &Calibration) -> Value {
    let model = &calibration.model;
    json!({
        "law": model.law.name(),
        "tested": {
            "peak_strain": model.tested.as_ref().map(|tested| tested.strain),
            "rate_per_s": model.tested_rates(),
            "temperature_k": model.tested_temperatures(),
        },
        "strain_limit": model.strain_limit(),
        "martensite": calibration.stiffening.map(|Stiffening { martensite, assumed }| {
            json!({ "strain": martensite.strain, "modulus_pa": martensite.modulus.0, "assumed": assumed })
        }),
        "heat": model.heat_summary(&Exposure::default()),
        "relative_rmse": model.fit.as_ref().map(|fit| fit.relative_rmse),
        "tests": calibration.scores,
        "validation": calibration.validation,
        "stages": calibration.stages,
        "generations": calibration.generations,
        "warnings": calibration.warnings.iter().map(ToString::to_string).collect_vec(),
    })
}

/// Several laws on the same tests: a column for each, of the RMSE and the energy error.
pub fn comparison_table(calibrations: &[Calibration]) -> Table {
    let laws = calibrations.iter().map(|calibration| calibration.model.law.name());
    let mut table = Table::new(["RMSE % of peak (energy error %)", ""].into_iter().chain(laws));
    let columns = calibrations.iter().map(|calibration| roles(calibration).collect_vec()).collect_vec();
    for (row, (score, role)) in columns.first().into_iter().flatten().enumerate() {
        let cell = |score: &Score| {
            format!("{} ({})", percent(score.errors.relative_rmse), fixed(100.0 * score.energy_error, 1))
        };
        table.row([score.name(), role.to_string()].into_iter().chain(columns.iter().map(|column| cell(column[row].0))));
    }
    table
}

/// For each test in turn, fitted and then held out: its chosen cycles, with each calibration's answer.
pub fn charts(calibrations: &[Calibration]) -> Vec<Chart> {
    let columns = calibrations.iter().map(|calibration| roles(calibration).collect_vec()).collect_vec();
    let chart = |(row, (score, role)): (usize, &(&Score, &str))| {
        let chart = Chart::new(format!("{}, {role}", score.name()), "strain (%)", "stress (MPa)");
        let laws = calibrations.iter().zip(&columns).enumerate();
        laws.fold(draw(chart, "measured", Pen::Reference, score, MEASURED), |chart, (colour, (calibration, column))| {
            draw(chart, calibration.model.law.name(), Pen::Line(colour), column[row].0, FITTED)
        })
    };
    columns.first().into_iter().flatten().enumerate().map(chart).collect()
}

/// Adds one `column` of the points of a score's chosen cycles and final pull.
fn draw(chart: Chart, name: &str, pen: Pen, score: &Score, column: usize) -> Chart {
    let cycles = score.chosen().map(|cycle| &cycle.points).collect_vec();
    let lines = subsample(&cycles, MAX_DRAWN).copied().chain(score.pull.as_ref().map(|pull| &pull.points));
    lines.enumerate().fold(chart, |chart, (index, points)| {
        let points = points.iter().map(|point| (point[STRAIN], point[column]));
        chart.with_loop(if index == 0 { name } else { "" }, pen, points)
    })
}

/// The progress of a genetic start, where there was one.
pub fn generations_chart(calibration: &Calibration) -> Option<Chart> {
    let line = |cost: fn(&Generation) -> f64| {
        (0..).map(f64::from).zip(calibration.generations.iter().map(cost).map(f64::log10))
    };
    (!calibration.generations.is_empty()).then(|| {
        Chart::new("Genetic start", "generation", "log10 of mean squared error (scaled)")
            .with("mean", Pen::Reference, line(|generation| generation.mean))
            .with("best", Pen::Line(0), line(|generation| generation.best))
    })
}
