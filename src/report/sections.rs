//! The parts that a report can have.

use std::path::PathBuf;

use itertools::{Itertools, chain};

use super::comparison::{self, spectra};
use super::page::Block;
use super::verdict::verdict;
use super::{Report, Table, fit, plots, response, search, sizing};
use crate::analysis::{Comparison, Incremental, Problem, Spectrum};
use crate::calibrate::Calibration;
use crate::search::{Placement, Search, Sizing, digest};
use crate::structure::Mode;

impl Report {
    /// Measured and fitted loops, of one law or of several on the same tests.
    pub fn calibration(self, calibrations: &[Calibration]) -> Self {
        let mut report = calibrations.iter().fold(self, |report, calibration| {
            report.says(fit::verdict(calibration), true).warnings(calibration.warnings.iter().map(ToString::to_string))
        });
        let tables = match calibrations {
            [one] => [Some(fit::scores_table(one)), Some(fit::cycles_table(one)), fit::stages_table(one)],
            several => [Some(fit::comparison_table(several)), None, None],
        };
        let method = "The law is given only the measured strain, and its stress is compared with the measured stress. RMSE is the root mean \
             square of the difference.";
        // Every test is drawn here, so the few that are stored with the law need not be.
        report.blocks.retain(|block| !matches!(block, Block::Gallery("law", _)));
        report = report.with([Block::Heading("Fit to the tests"), Block::Text(method.into())]);
        report = report.notes(calibrations.iter().flat_map(Calibration::notes));
        report = report.with(calibrations.iter().filter_map(|each| fit::heat(&each.model)).unique().map(Block::Text));
        let charts = fit::charts(calibrations).into_iter().chain(calibrations.iter().find_map(fit::generations_chart));
        report.with(tables.into_iter().flatten().map(Block::Table)).with([Block::charts("fit", charts)])
    }

    /// The bare structure beside the braced one, with the members, the records, the law and the assumptions.
    pub fn comparison(self, problem: &Problem, comparison: &Comparison) -> Self {
        let report = self.says_each(verdict(comparison)).warnings(&comparison.braced.warnings);
        report.with(comparison::blocks(problem, comparison, Vec::new()))
    }

    /// The report on a search, with its braces run beside the bare structure.
    pub fn searched(title: String, problem: &Problem, search: &Search) -> crate::Result<Self> {
        Ok(Self::new(title).found(problem, &Comparison::run(problem, &search.layout(problem)?)?, search))
    }

    /// A search, and the `comparison` of the braces that it found. Layouts that it rejected raise no warnings.
    pub fn found(self, problem: &Problem, comparison: &Comparison, search: &Search) -> Self {
        let (report, blocks) = match search {
            Search::Placed(placement) => {
                (self.says_each(verdict(comparison)).says_each(placement_verdict(placement)), search_section(placement))
            }
            Search::Sized(sizing) => {
                (self.says_each(sizing::verdict(sizing)).says_each(verdict(comparison)), limits_section(sizing))
            }
        };
        let report = report.warnings(search::warnings_beside(search)).warnings(&comparison.braced.warnings);
        report.with(comparison::blocks(problem, comparison, blocks))
    }

    /// A search for layouts, alone.
    pub fn search(self, placement: &Placement) -> Self {
        self.says_each(placement_verdict(placement))
            .warnings(search::warnings(placement))
            .with(search_section(placement))
    }

    /// A search for the lightest braces, alone.
    pub fn sizing(self, result: &Sizing) -> Self {
        let report = self.says_each(sizing::verdict(result)).warnings(result.warnings.iter().map(ToString::to_string));
        report
            .with([Block::Heading("Braces"), Block::Table(sizing::schedule(&result.braces, None))])
            .with(limits_section(result))
    }

    /// What was assumed or left out in reading and fitting, if anything was.
    pub fn notes(self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let notes = notes.into_iter().map(Into::into).unique().collect_vec();
        self.with((!notes.is_empty()).then_some(Block::List(notes)))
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
        // A pipe cannot be read again, and a file in memory is not on disk.
        for file in files.iter().unique().filter(|file| file.is_file()) {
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

fn placement_verdict(placement: &Placement) -> impl Iterator<Item = (String, bool)> {
    let failure = placement.success().err().map(|error| (format!("The search failed: {error}."), false));
    chain(failure, [(search::verdict(placement), true)]).filter(|(sentence, _)| !sentence.is_empty())
}

fn search_section(placement: &Placement) -> Vec<Block> {
    let genetic = placement.results.iter().filter_map(|choice| search::generations_chart(placement, choice));
    chain!(
        [Block::Heading("Search"), Block::Table(search::counts(placement))],
        search::validation(placement).map(Block::Table),
        [Block::List(search::layouts(placement).collect()), Block::Text(format!("The seed is {}.", placement.seed))],
        [Block::charts("search", search::curve_chart(placement).into_iter().chain(genetic))]
    )
    .collect()
}

fn limits_section(result: &Sizing) -> Vec<Block> {
    let method = format!(
        "The search tried {} designs, with the seed {}, and cannot prove that there is no lighter one. These figures are from a \
         full analysis of its answer.",
        result.evaluations, result.seed
    );
    chain!(
        [Block::Heading("Limits"), Block::Text(method), Block::Table(sizing::limits(result))],
        sizing::curve(result).map(Block::Table),
        [Block::charts("sizing", sizing::curve_chart(result))]
    )
    .collect()
}
