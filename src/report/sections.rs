//! The parts that a report can have.

use std::path::PathBuf;

use itertools::Itertools;

use super::elevation::elevations;
use super::page::{Block, Plot};
use super::{Report, Table, fit, plots, response, search};
use crate::analysis::{Analysis, Comparison, Incremental, Problem, Spectrum, Status, log_periods};
use crate::calibrate::Calibration;
use crate::search::{Placement, digest};
use crate::structure::Mode;

/// The range of periods, their number and the damping of the spectra that go with a response.
const SPECTRUM: ([f64; 2], usize, f64) = ([0.04, 4.0], 100, 0.05);

/// The law, and its error on the test that it fits worst.
pub fn fit_verdict(calibration: &Calibration) -> String {
    let error = 100.0 * calibration.scores.iter().map(|score| score.errors.relative_rmse).fold(0.0, f64::max);
    format!("Wire: {}. Its largest RMSE on a test is {error:.1} % of peak stress.", fit::summary(&calibration.model))
}

impl Report {
    /// Measured and fitted loops, of one law or of several on the same tests.
    pub fn calibration(self, calibrations: &[Calibration]) -> Self {
        let mut report = calibrations.iter().fold(self, |report, calibration| {
            report
                .says(fit_verdict(calibration), true)
                .warnings(calibration.notes())
                .warnings(calibration.warnings.iter().map(ToString::to_string))
        });
        let tables = match calibrations {
            [one] => [Some(fit::scores_table(one)), Some(fit::cycles_table(one)), fit::stages_table(one)],
            several => [Some(fit::comparison_table(several)), None, None],
        };
        let method =
            "Errors are free-running: the law is given the measured strain alone, and never the measured stress.";
        report = report.with([Block::Heading("Wire law"), Block::Text(method.into())]);
        report = report.with(calibrations.iter().filter_map(|each| fit::heat(&each.model)).unique().map(Block::Text));
        let charts = fit::charts(calibrations).into_iter().chain(calibrations.iter().find_map(fit::generations_chart));
        report.with(tables.into_iter().flatten().map(Block::Table)).with([Block::charts("fit", charts)])
    }

    /// The bare structure beside the braced one, with the wires, the energy and the records.
    pub fn comparison(self, problem: &Problem, comparison: &Comparison) -> Self {
        let Comparison { bare, braced } = comparison;
        let drawings = elevations(&problem.structure, braced);
        let suite = if braced.records.len() > 1 { "Storeys show the mean over the records. " } else { "" };
        let periods = log_periods(SPECTRUM.0, SPECTRUM.1);
        self.says(response::verdict(comparison), braced.status == Status::Ok)
            .warnings(comparison.warnings())
            .with([
                Block::Heading("Layout"),
                Block::Gallery(
                    "layout",
                    drawings.into_iter().map(|(title, svg)| Plot::Drawing { title, svg }).collect(),
                ),
                Block::Table(response::wires(braced, &problem.structure)),
                Block::Heading("Response"),
                Block::Text(format!("{suite}J is the sum of the storeys' peak drifts. {}", response::method(braced))),
                Block::Table(response::comparison(bare, braced)),
                Block::charts("profile", plots::profiles(comparison)),
                Block::Text("Braced, by storey and by record:".into()),
                Block::Table(response::storeys(braced)),
                Block::Table(response::records(braced)),
                Block::Text("Bare, by record:".into()),
                Block::Table(response::records(bare)),
            ])
            .with(response::cases(braced).map(Block::Table))
            .with(response::heat(braced).map(Block::Text))
            .with(members(braced))
            .with(histories(comparison).into_iter().flatten())
            .with(spectra(&problem.motions.iter().map(|motion| motion.spectrum(&periods, SPECTRUM.2)).collect_vec()))
    }

    /// A search for layouts.
    pub fn search(self, placement: &Placement) -> Self {
        let failure = placement.success().err().map(|error| format!("The search failed: {error}."));
        let bred = placement.results.iter().filter_map(|choice| search::generations_chart(placement, choice));
        let warnings = search::warnings_beside(placement, &self.warnings);
        self.says(failure.iter().chain([&search::verdict(placement)]).join(" "), failure.is_none())
            .warnings(warnings)
            .with([
                Block::Heading("Search"),
                Block::Text(format!("The seed is {}.", placement.seed)),
                Block::Table(search::counts(placement)),
            ])
            .with(search::validation(placement).map(Block::Table))
            .with(search::layouts(placement).map(Block::Text))
            .with([Block::charts("search", search::curve_chart(placement).into_iter().chain(bred))])
    }

    /// Response spectra, with their table.
    pub fn spectra(self, of: &[Spectrum]) -> Self {
        let points = of.iter().flat_map(|spectrum| spectrum.ordinates.iter().map(move |point| (spectrum, point)));
        let peak =
            points.max_by(|a, b| a.1.acceleration_m_s2.total_cmp(&b.1.acceleration_m_s2)).map(|(spectrum, peak)| {
                let (acceleration, period) = (peak.acceleration_m_s2, peak.period_s);
                format!(
                    "The largest spectral acceleration is {acceleration:.2} m/s², at {period:.2} s, in {}.",
                    spectrum.name
                )
            });
        self.says(peak.unwrap_or_default(), true).with(spectra(of)).with([Block::Table(response::spectra(of))])
    }

    /// Natural modes.
    pub fn modes(self, modes: &[Mode]) -> Self {
        let longest = modes.first().map_or(0.0, |mode| mode.period_s);
        self.says(format!("The bare structure's longest period is {longest:.4} s."), true).with([
            Block::Heading("Modes"),
            Block::Table(response::modes(modes)),
            Block::charts("modes", [plots::mode_shapes(modes)]),
            Block::Table(response::mode_shapes(modes)),
        ])
    }

    /// An incremental dynamic analysis.
    pub fn incremental(self, result: &Incremental) -> Self {
        let collapses = result.records.iter().filter(|curve| curve.collapse_intensity_m_s2.is_some()).count();
        let sentence =
            format!("Within the intensities tried, {collapses} of {} records cause a collapse.", result.records.len());
        self.says(sentence, collapses == 0).warnings(&result.warnings).with([
            Block::Heading("Incremental dynamic analysis"),
            Block::Text(format!("Intensity is {}. The figures are medians over the records.", result.intensity)),
            Block::Table(response::incremental(result)),
            Block::charts("incremental", [plots::incremental(result)]),
        ])
    }

    /// What is needed to repeat the job: the version, the `command`, each file's hash, and the study's text if any.
    pub fn inputs(self, command: &str, files: &[PathBuf], study: Option<&str>) -> Self {
        let mut table = Table::new(["file", "SHA-256 (start)"]);
        for file in files.iter().unique() {
            table.row([file.display().to_string(), std::fs::read(file).map_or_else(|error| error.to_string(), digest)]);
        }
        let version = format!("Made by sma-cosim {}, with this command and these files.", env!("CARGO_PKG_VERSION"));
        self.with([
            Block::Heading("To repeat this"),
            Block::Text(version),
            Block::Code(command.into()),
            Block::Table(table),
        ])
        .with(study.map(|text| Block::Code(text.into())))
    }
}

fn members(braced: &Analysis) -> Vec<Block> {
    let Some(table) = response::members(braced) else { return Vec::new() };
    let text = format!(
        "These members use the most of their capacity, each under its worst record. Combined use is by AISC 360, H1-1, and \
         passes 100 % where a hinge forms. A hinge fails the run past {} rad.",
        braced.rotation_limit_rad
    );
    let feet = response::feet(braced).map_or(Block::Text("No foot is pulled up.".into()), Block::Table);
    vec![Block::Heading("Members"), Block::Text(text), Block::Table(table), feet]
}

/// Under the record that governs.
fn histories(Comparison { bare, braced }: &Comparison) -> Option<[Block; 4]> {
    let pairs = bare.records.iter().cycle().zip(&braced.records);
    let (without, with) = pairs.max_by(|a, b| a.1.figures.objective_m.total_cmp(&b.1.figures.objective_m))?;
    let history = with.history.as_ref()?;
    let why = if braced.records.len() > 1 { ", which gives the braced structure its largest J" } else { "" };
    let charts =
        plots::histories(braced, without.history.as_ref()?, history).into_iter().chain([plots::energy(history)]);
    Some([
        Block::Heading("Histories"),
        Block::Text(format!("Under {}{why}.", with.name)),
        Block::charts("history", charts),
        Block::charts(
            "wires",
            plots::loops(&braced.positions, history).into_iter().chain(plots::temperatures(&braced.positions, history)),
        ),
    ])
}

fn spectra(spectra: &[Spectrum]) -> Vec<Block> {
    let mut table = Table::new(["record", "scale factor", "peak (m/s^2)"]);
    for Spectrum { name, scale, peak_m_s2, .. } in spectra {
        table.row([name.clone(), format!("{scale:.4}"), format!("{peak_m_s2:.3}")]);
    }
    let fits = spectra.iter().filter_map(|spectrum| spectrum.fit.as_ref()).dedup();
    let start = [Block::Heading("Records"), Block::Table(table)].into_iter();
    start
        .chain(fits.map(response::target_fit).map(Block::Text))
        .chain([Block::charts("spectra", [plots::spectra(spectra)])])
        .collect()
}
