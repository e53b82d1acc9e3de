//! Results as a terminal shows them.

use itertools::{Itertools, chain};

use super::{Table, fit, response, sizing};
use crate::analysis::Analysis;
use crate::calibrate::Calibration;
use crate::drive::Curve;
use crate::structure::Mode;
use crate::units::ZERO_CELSIUS;

/// One layout under a suite of motions.
pub fn run(analysis: &Analysis) -> String {
    chain!(run_tables(analysis).map(|table| table.to_string()), run_sentences(analysis)).join("\n")
}

pub(super) fn run_tables(analysis: &Analysis) -> impl Iterator<Item = Table> {
    let always = [response::storeys(analysis), response::records(analysis)];
    chain!(always, response::cases(analysis), response::members(analysis), response::feet(analysis))
}

pub(super) fn run_sentences(analysis: &Analysis) -> impl Iterator<Item = String> {
    let targets = analysis.targets.iter().map(response::target_fit);
    let wire = (!analysis.braces.is_empty()).then(|| sizing::total_mass(analysis.wire_mass_kg));
    chain!(wire, targets, response::governing(analysis), response::heat(analysis), [response::method(analysis)])
}

/// Natural modes, with their shapes.
pub fn modes(modes: &[Mode]) -> String {
    format!("{}\n{}", response::modes(modes), response::mode_shapes(modes))
}

/// The errors of a fit, and what it assumed. Each line is ended.
pub fn calibration(calibration: &Calibration) -> String {
    let tables =
        chain!([fit::scores_table(calibration), fit::cycles_table(calibration)], fit::stages_table(calibration));
    let lines = chain!(fit::stiffening(calibration), fit::heat(&calibration.model));
    tables.map(|table| format!("{table}\n")).chain(lines.map(|line| line + "\n")).collect()
}

/// The peaks of a driven wire, and the constants of its heat. Each line is ended.
pub fn curve(curve: &Curve) -> String {
    curve.heat.iter().fold(curve_table(curve).to_string(), |table, heat| format!("{table}{heat}\n"))
}

pub(super) fn curve_table(curve: &Curve) -> Table {
    let mut table = Table::new(["rows", &curve.time.len().to_string()]);
    table.row(["peak strain (%)", &format!("{:.3}", 100.0 * curve.peak_strain())]);
    table.row(["peak stress (MPa)", &format!("{:.1}", curve.peak_stress() / 1e6)]);
    table.row(["work done (MJ/m^3)", &format!("{:.3}", curve.work() / 1e6)]);
    if let Some(kelvin) = curve.peak_temperature() {
        table.row(["peak temperature (C)", &format!("{:.1}", kelvin - ZERO_CELSIUS)]);
    }
    table
}
