//! Tables of a structure's response, in engineering units.

use itertools::{Itertools, chain};

use super::Table;
use super::number::{fixed, trimmed};
use super::words::counted;
use crate::analysis::{
    Analysis, CaseResult, Figures, Incremental, Level, MemberCheck, Response, Spectrum, Status, TargetFit,
};
use crate::series::{highest, mean};
use crate::structure::{ModalSway, Mode};
use crate::units::{GRAVITY, ZERO_CELSIUS};

/// A table of members or feet shows only so many, from the worst.
const MAX_ROWS: usize = 12;

/// A status in a word.
pub fn outcome(status: Status) -> String {
    match status {
        Status::TooCold => "too cold".into(),
        Status::TooHot => "too hot".into(),
        _ => format!("{status:?}").to_lowercase(),
    }
}

/// Each storey's peaks: the means, under a suite.
pub fn storeys(analysis: &Analysis) -> Table {
    let header = ["storey", "drift (mm)", "drift (%)", "residual (mm)", "floor (m/s^2)", "interstorey (m/s^2)"];
    let (mut table, mean) = (Table::new(header), &analysis.mean);
    for (index, name) in analysis.storeys.iter().enumerate() {
        table.row([
            name.clone(),
            fixed(1e3 * mean.peak_drift_m[index], 3),
            fixed(100.0 * mean.peak_drift_ratio[index], 3),
            fixed(1e3 * mean.residual_drift_m[index], 3),
            fixed(mean.peak_floor_acceleration_m_s2[index], 3),
            fixed(mean.peak_interstorey_acceleration_m_s2[index], 3),
        ]);
    }
    table.captioned(format!("Each storey's peaks{}", over_records(analysis, "the mean over the records")))
}

/// The members that use the most of their capacity, under the worst record for each.
pub fn members(analysis: &Analysis) -> Option<Table> {
    let usage = |check: &MemberCheck| check.combined_use.unwrap_or(check.axial_use);
    let header = ["member", "compression (kN)", "tension (kN)", "axial (%)", "combined (%)", "plastic rotation (rad)"];
    let mut table = Table::new(header);
    let by = |figure: fn(&MemberCheck) -> f64| {
        let worst = analysis.members.iter().k_largest_by(MAX_ROWS / 3, move |a, b| figure(a).total_cmp(&figure(b)));
        worst.filter(move |check| figure(check) > 0.0)
    };
    for check in chain!(by(|check| check.axial_use), by(usage), by(MemberCheck::largest_rotation))
        .unique_by(|check| &check.member)
    {
        table.row([
            check.member.clone(),
            fixed(1e-3 * check.peak_compression_n, 1),
            fixed(1e-3 * check.peak_tension_n, 1),
            fixed(100.0 * check.axial_use, 0),
            fixed(100.0 * check.combined_use.unwrap_or(f64::NAN), 0),
            fixed(check.largest_rotation(), 4),
        ]);
    }
    let caption = format!(
        "The members that use the most of their capacity{}",
        over_records(analysis, "the worst of the records")
    );
    (!analysis.members.is_empty()).then(|| table.compact().captioned(caption))
}

/// The feet that are pulled up, from the worst.
pub fn feet(analysis: &Analysis) -> Option<Table> {
    let pulled = analysis.feet.iter().filter(|foot| foot.peak_uplift_n > 0.0);
    let pulled = pulled.k_largest_by(MAX_ROWS, |a, b| a.peak_uplift_n.total_cmp(&b.peak_uplift_n)).collect_vec();
    let mut table = Table::new(["foot", "uplift (kN)"]);
    pulled.iter().for_each(|foot| table.row([foot.node.clone(), trimmed(1e-3 * foot.peak_uplift_n, 3)]));
    let caption = format!("The feet that are pulled up{}", over_records(analysis, "the worst of the records"));
    (!pulled.is_empty()).then(|| table.captioned(caption))
}

/// How a suite's mean spectrum meets its target.
pub fn target_fit(fit: &TargetFit) -> String {
    let TargetFit { records, range_s: [from, to], lowest_ratio, period_s, highest_ratio } = fit;
    format!(
        "From {from:.2} to {to:.2} s, the mean spectrum of {} is {:.0} to {:.0} % of the target. It \
         is lowest at {period_s:.2} s.",
        counted(*records, "scaled record"),
        100.0 * lowest_ratio,
        100.0 * highest_ratio
    )
}

/// Each record's largest figures, and their statistics under a suite.
pub fn records(analysis: &Analysis) -> Table {
    let header =
        ["record", "drift sum (mm)", "drift (%)", "residual (%)", "floor (m/s^2)", "base (kN)", "strain (%)", "status"];
    let mut table = Table::new(header);
    let mut row = |name: &str, figures: &Figures, status: String| {
        table.row([
            name.into(),
            fixed(1e3 * figures.objective_m, 3),
            fixed(100.0 * figures.largest_drift_ratio(), 3),
            fixed(100.0 * figures.largest_residual_ratio(), 3),
            fixed(figures.largest_acceleration(), 3),
            trimmed(1e-3 * figures.peak_base_shear_n, 3),
            fixed(100.0 * if analysis.positions.is_empty() { f64::NAN } else { figures.largest_strain() }, 3),
            status,
        ]);
    };
    analysis.records.iter().for_each(|record| row(&record.name, &record.figures, outcome(record.status)));
    if analysis.records.len() > 1 && analysis.cases.is_empty() {
        let envelopes = analysis.records.iter().map(|record| record.figures.envelope()).collect_vec();
        let suite = envelopes.iter().collect_vec();
        row("mean", &Figures::mean(&suite), "-".into());
        row("median", &Figures::median(&suite), "-".into());
        row("worst", &analysis.worst, outcome(analysis.status));
    }
    table.compact().captioned(format!(
        "Each record's largest figures, {}",
        if analysis.positions.is_empty() { "bare" } else { "braced" }
    ))
}

/// Each case of an envelope: its means over the records, and its wires' peaks under any.
pub fn cases(analysis: &Analysis) -> Option<Table> {
    let header = [
        "case",
        "mean drift sum (mm)",
        "mean drift (%)",
        "mean floor (m/s^2)",
        "worst strain (%)",
        "worst force (kN)",
        "warmest (C)",
        "status",
    ];
    let mut table = Table::new(header);
    for (index, CaseResult { name, status, mean, worst, .. }) in analysis.cases.iter().enumerate() {
        let suite =
            analysis.records.chunks(analysis.records.len() / analysis.cases.len()).nth(index).unwrap_or_default();
        table.row([
            name.clone(),
            fixed(1e3 * mean.objective_m, 3),
            fixed(100.0 * mean_of(suite, Figures::largest_drift_ratio), 3),
            fixed(mean_of(suite, Figures::largest_acceleration), 3),
            fixed(100.0 * worst.largest_strain(), 3),
            trimmed(1e-3 * highest(&worst.wire_peak_force_n), 3),
            fixed(highest(&worst.wire_peak_temperature_k) - ZERO_CELSIUS, 1),
            outcome(*status),
        ]);
    }
    (!analysis.cases.is_empty()).then(|| table.compact().captioned("Each case, over the records"))
}

/// Which case of an envelope governs what.
pub fn governing(analysis: &Analysis) -> Option<String> {
    let by = |figure: fn(&CaseResult) -> f64| Some(&CaseResult::governing(&analysis.cases, figure)?.name);
    Some(format!(
        "The case that governs is {}. The wires strain most at {}, and pull hardest at {}.",
        analysis.governing_case.as_ref()?,
        by(|case| case.worst.largest_strain())?,
        by(|case| highest(&case.worst.wire_peak_force_n))?
    ))
}

/// How warm the wires get, with the constants behind that.
pub fn heat(analysis: &Analysis) -> Option<String> {
    let (heat, peak) = (analysis.heat.as_ref()?, highest(&analysis.worst.wire_peak_temperature_k));
    let peak = peak.is_finite().then(|| format!("The warmest wire reaches {:.1} C. ", peak - ZERO_CELSIUS));
    Some(format!("{}{heat}", peak.unwrap_or_default()))
}

/// How an analysis was run, and how far it can be trusted.
pub fn method(analysis: &Analysis) -> String {
    let modes = match analysis.truncation {
        Some(change) => format!("{} modes, of which the last third changed {change}", analysis.modes),
        None => format!("{} modes", analysis.modes),
    };
    let stress = analysis
        .member_stress
        .iter()
        .map(|peak| format!("; peak stress {:.0} MPa in {}", peak.stress_pa / 1e6, peak.member));
    let busiest = analysis.members.iter().max_by(|a, b| a.axial_use.total_cmp(&b.axial_use));
    let axial =
        busiest.iter().map(|check| format!("; {:.0} % of axial capacity in {}", 100.0 * check.axial_use, check.member));
    let periods = analysis.periods_s.iter().zip(&analysis.damping_ratios);
    let periods = periods.map(|(period, ratio)| format!("{period:.3} s at {:.1} %", 100.0 * ratio)).join(", ");
    format!(
        "Periods and damping of the bare structure: {periods}.\nStep {} s; {modes}; energy error {:.1e}{}{}.",
        analysis.step_s,
        analysis.worst.energy_error,
        stress.format(""),
        axial.format("")
    )
}

/// The bare structure's figures beside the braced one's: the means, under a suite.
pub fn comparison(bare: &Analysis, braced: &Analysis) -> Table {
    type Row = (&'static str, f64, usize, fn(&Figures) -> f64);
    let rows: [Row; 5] = [
        ("sum of peak drifts (mm)", 1e3, 2, |figures| figures.objective_m),
        ("largest storey drift (%)", 100.0, 3, Figures::largest_drift_ratio),
        ("largest residual drift (%)", 100.0, 3, Figures::largest_residual_ratio),
        ("largest floor acceleration (m/s^2)", 1.0, 2, Figures::largest_acceleration),
        ("base shear (kN)", 1e-3, 3, |figures| figures.peak_base_shear_n),
    ];
    let mut table = Table::new(["", "bare", "braced", "change (%)"]);
    for (name, factor, decimals, figure) in rows {
        let [before, after] = [bare, braced].map(|analysis| factor * mean_of_records(analysis, figure));
        table.row([name.into(), trimmed(before, decimals), trimmed(after, decimals), change(before, after)]);
    }
    table.captioned(format!("Bare and braced{}", over_records(braced, "the mean over the records")))
}

/// The mean of each record's `figure`, in the case where that is largest.
fn mean_of_records(analysis: &Analysis, figure: fn(&Figures) -> f64) -> f64 {
    let suites = analysis.records.chunks(analysis.records.len() / analysis.cases.len().max(1));
    suites.map(|suite| mean_of(suite, figure)).fold(0.0, f64::max)
}

fn mean_of(suite: &[Response], figure: fn(&Figures) -> f64) -> f64 {
    mean(&suite.iter().map(|record| figure(&record.figures)).collect_vec())
}

fn change(before: f64, after: f64) -> String {
    match 100.0 * (after / before - 1.0) {
        _ if before == after => "0.0".into(),
        change if change.is_finite() && before.is_finite() => format!("{change:+.1}"),
        _ => "-".into(),
    }
}

/// The end of a caption, which says how the records' figures became one.
fn over_records(analysis: &Analysis, statistic: &str) -> String {
    match (analysis.records.len(), analysis.cases.len()) {
        (1, _) => String::new(),
        (_, 0) => format!(": {statistic}"),
        _ => format!(": {statistic}, in the worst case for each figure"),
    }
}

/// The bare structure's figures beside the braced one's, storey by storey.
pub fn storey_comparison(bare: &Analysis, braced: &Analysis) -> Table {
    let header = [
        "storey",
        "bare drift (%)",
        "braced",
        "change (%)",
        "bare residual (%)",
        "braced",
        "bare floor (m/s^2)",
        "braced",
        "change (%)",
    ];
    let mut table = Table::new(header);
    for (index, name) in braced.storeys.iter().enumerate() {
        let both = |list: fn(&Figures) -> &Vec<f64>| [bare, braced].map(|analysis| list(&analysis.mean)[index]);
        let (drifts, floors) =
            (both(|figures| &figures.peak_drift_ratio), both(|figures| &figures.peak_floor_acceleration_m_s2));
        table.row(chain!(
            [name.clone()],
            drifts.map(|ratio| fixed(100.0 * ratio, 3)),
            [change(drifts[0], drifts[1])],
            both(|figures| &figures.residual_drift_ratio).map(|ratio| fixed(100.0 * ratio, 3)),
            floors.map(|acceleration| fixed(acceleration, 2)),
            [change(floors[0], floors[1])]
        ));
    }
    table.captioned(format!("Each storey's peaks{}", over_records(braced, "the mean over the records")))
}

/// Periods and mass participation, with its running sum.
pub fn modes(modes: &[Mode]) -> Table {
    let axes = modes.iter().take(1).flat_map(|mode| &mode.sways).map(|sway| sway.axis).collect_vec();
    let shares = axes.iter().flat_map(|axis| [format!("mass {axis} (%)"), format!("sum {axis} (%)")]);
    let mut table = Table::new(
        ["mode", "excited", "period (s)", "frequency (Hz)", "damping (%)"].map(String::from).into_iter().chain(shares),
    );
    let mut sums = vec![0.0; axes.len()];
    for (number, mode) in (1..).zip(modes) {
        let shares = mode.sways.iter().zip(&mut sums).flat_map(|(sway, sum)| {
            *sum += sway.mass_participation;
            [sway.mass_participation, *sum].map(|share| fixed(100.0 * share, 2))
        });
        let numbers = [format!("{number}"), mode.excited.map_or("-".into(), |number| number.to_string())];
        let figures = [fixed(mode.period_s, 4), fixed(mode.period_s.recip(), 3), fixed(100.0 * mode.damping_ratio, 2)];
        table.row(numbers.into_iter().chain(figures).chain(shares));
    }
    table
}

/// The name and shape of each mode that carries over 1 % of the mass, with its largest sway as one.
pub(super) fn shapes(modes: &[Mode]) -> Vec<(String, Vec<f64>)> {
    let sways = (1..).zip(modes).flat_map(|(number, mode)| mode.sways.iter().map(move |sway| (number, sway)));
    let scaled = |(number, sway): (usize, &ModalSway)| {
        let largest = sway.shape.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
        (format!("mode {number} {}", sway.axis), sway.shape.iter().map(|floor| floor / largest).collect())
    };
    sways.filter(|(_, sway)| sway.mass_participation > 0.01).map(scaled).collect()
}

/// The sway of each floor in those modes.
pub fn mode_shapes(modes: &[Mode]) -> Table {
    let shapes = shapes(modes);
    let mut table = Table::new(["floor"].into_iter().chain(shapes.iter().map(|(name, _)| name.as_str())));
    for floor in 0..shapes.first().map_or(0, |(_, shape)| shape.len()) {
        table.row([(floor + 1).to_string()].into_iter().chain(shapes.iter().map(|(_, shape)| fixed(shape[floor], 3))));
    }
    table
}

/// The spectral acceleration at each period: of one record, or the spread of several.
pub fn spectra(spectra: &[Spectrum]) -> Table {
    let header: &[&str] = match spectra {
        [_] => &["period (s)", "Sa (g)"],
        _ => &["period (s)", "mean Sa (g)", "least (g)", "most (g)"],
    };
    let target = spectra.first().and_then(|spectrum| spectrum.target_m_s2.as_ref());
    let mut table = Table::new(header.iter().copied().chain(target.map(|_| "target (g)")));
    for (index, ordinate) in spectra.iter().take(1).flat_map(|spectrum| &spectrum.ordinates).enumerate() {
        let values = || spectra.iter().map(|spectrum| spectrum.ordinates[index].acceleration_m_s2 / GRAVITY);
        let mean = values().sum::<f64>() / spectra.len() as f64;
        let cells = [ordinate.period_s, mean, values().fold(f64::INFINITY, f64::min), values().fold(0.0, f64::max)];
        let cells = cells.into_iter().take(header.len()).chain(target.map(|target| target[index] / GRAVITY));
        table.row(cells.map(|cell| fixed(cell, 4)));
    }
    table
}

/// The median response at each intensity, and how many records fail there.
pub fn incremental(incremental: &Incremental) -> Table {
    let header = [
        "intensity (g)",
        "drift (%)",
        "residual (%)",
        "floor (m/s^2)",
        "strain (%)",
        "wires failed",
        "members failed",
        "collapsed",
    ];
    let mut table = Table::new(header);
    for (index, median) in incremental.median.iter().enumerate() {
        let count = |wanted: &[Status]| {
            let levels = incremental.records.iter().map(|curve| &curve.levels[index]);
            format!(
                "{} of {}",
                levels.filter(|level: &&Level| wanted.contains(&level.status)).count(),
                incremental.records.len()
            )
        };
        table.row([
            fixed(median.intensity_m_s2 / GRAVITY, 3),
            fixed(100.0 * median.peak_drift_ratio, 3),
            fixed(100.0 * median.residual_drift_ratio, 3),
            fixed(median.peak_floor_acceleration_m_s2, 3),
            fixed(100.0 * median.wire_peak_strain, 3),
            count(&[Status::Overstrained, Status::Ruptured, Status::TooCold, Status::TooHot]),
            count(&[Status::Overloaded]),
            count(&[Status::Collapsed]),
        ]);
    }
    table
}
