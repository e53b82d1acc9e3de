//! Tables of a structure's response, in engineering units.

use itertools::{Itertools, chain};

use super::Table;
use super::number::fixed;
use crate::analysis::{
    Analysis, CaseResult, Comparison, Figures, Incremental, Level, MemberCheck, Spectrum, Status, TargetFit,
};
use crate::series::highest;
use crate::structure::{ModalSway, Mode, Structure};

/// A table of members or feet shows only so many, from the worst.
const MAX_ROWS: usize = 12;
use crate::units::{GRAVITY, ZERO_CELSIUS};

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
    table
}

/// Each brace's peaks under the worst record for it.
pub fn wires(analysis: &Analysis, structure: &Structure) -> Table {
    let mut table = Table::new([
        "position",
        "brace",
        "wires",
        "length (m)",
        "strain (%)",
        "force (kN)",
        "link (MPa)",
        "energy (J)",
    ]);
    for (brace, energy) in analysis.braces.iter().zip(&analysis.worst.wire_energy_j) {
        table.row([
            brace.position.to_string(),
            structure.positions[brace.position - 1].to_string(),
            brace.count.to_string(),
            fixed(brace.length_m, 3),
            fixed(100.0 * brace.peak_strain.unwrap_or(f64::NAN), 3),
            fixed(1e-3 * brace.peak_force_n.unwrap_or(f64::NAN), 3),
            fixed(1e-6 * brace.link_peak_stress_pa.unwrap_or(f64::NAN), 0),
            fixed(*energy, 2),
        ]);
    }
    table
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
    (!analysis.members.is_empty()).then_some(table)
}

/// The feet that are pulled up, from the worst.
pub fn feet(analysis: &Analysis) -> Option<Table> {
    let pulled = analysis.feet.iter().filter(|foot| foot.peak_uplift_n > 0.0);
    let pulled = pulled.k_largest_by(MAX_ROWS, |a, b| a.peak_uplift_n.total_cmp(&b.peak_uplift_n)).collect_vec();
    let mut table = Table::new(["foot", "uplift (kN)"]);
    pulled.iter().for_each(|foot| table.row([foot.node.clone(), fixed(1e-3 * foot.peak_uplift_n, 2)]));
    (!pulled.is_empty()).then_some(table)
}

/// How a suite's mean spectrum meets its target.
pub fn target_fit(fit: &TargetFit) -> String {
    let TargetFit { records, range_s: [from, to], lowest_ratio, period_s, highest_ratio } = fit;
    format!(
        "From {from:.2} to {to:.2} s, the mean spectrum of {records} scaled record{} is {:.0} to {:.0} % of the target. It \
         is lowest at {period_s:.2} s.",
        if *records == 1 { "" } else { "s" },
        100.0 * lowest_ratio,
        100.0 * highest_ratio
    )
}

/// Each record's largest figures, and their statistics under a suite.
pub fn records(analysis: &Analysis) -> Table {
    let header =
        ["record", "J (mm)", "drift (%)", "residual (%)", "floor (m/s^2)", "base (kN)", "strain (%)", "status"];
    let mut table = Table::new(header);
    let mut row = |name: &str, figures: &Figures, status: String| {
        table.row([
            name.into(),
            fixed(1e3 * figures.objective_m, 3),
            fixed(100.0 * figures.largest_drift_ratio(), 3),
            fixed(100.0 * figures.largest_residual_ratio(), 3),
            fixed(figures.largest_acceleration(), 3),
            fixed(1e-3 * figures.peak_base_shear_n, 3),
            fixed(100.0 * figures.largest_strain(), 3),
            status,
        ]);
    };
    analysis.records.iter().for_each(|record| row(&record.name, &record.figures, outcome(record.status)));
    if analysis.records.len() > 1 && analysis.cases.is_empty() {
        let envelopes = analysis.records.iter().map(|record| record.figures.envelope()).collect_vec();
        let suite = envelopes.iter().collect_vec();
        row("mean", &Figures::mean(&suite), String::new());
        row("median", &Figures::median(&suite), String::new());
        row("worst", &analysis.worst, outcome(analysis.status));
    }
    table
}

/// Each case of an envelope: its means over the records, and its wires' peaks under any.
pub fn cases(analysis: &Analysis) -> Option<Table> {
    let header = ["case", "J (mm)", "drift (%)", "floor (m/s^2)", "strain (%)", "force (kN)", "wire (C)", "status"];
    let mut table = Table::new(header);
    for CaseResult { name, status, mean, worst, .. } in &analysis.cases {
        table.row([
            name.clone(),
            fixed(1e3 * mean.objective_m, 3),
            fixed(100.0 * mean.largest_drift_ratio(), 3),
            fixed(mean.largest_acceleration(), 3),
            fixed(100.0 * worst.largest_strain(), 3),
            fixed(1e-3 * highest(&worst.wire_peak_force_n), 3),
            fixed(highest(&worst.wire_peak_temperature_k) - ZERO_CELSIUS, 1),
            outcome(*status),
        ]);
    }
    (!analysis.cases.is_empty()).then_some(table)
}

/// Which case of an envelope governs what.
pub fn governing(analysis: &Analysis) -> Option<String> {
    let by = |figure: fn(&CaseResult) -> f64| Some(&CaseResult::governing(&analysis.cases, figure)?.name);
    Some(format!(
        "The governing case is {}. Wire strain is largest in that of {}, and brace force in that of {}.",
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

/// The bare structure's drifts beside the braced one's, with the reduction.
pub fn comparison(bare: &Analysis, braced: &Analysis) -> Table {
    let header = ["storey", "bare (mm)", "braced (mm)", "reduction (%)", "bare (m/s^2)", "braced (m/s^2)"];
    let mut table = Table::new(header);
    let drifts = |bare: f64, braced: f64| {
        let reduction = if bare.is_finite() { 100.0 * (1.0 - braced / bare) } else { f64::NAN };
        [fixed(1e3 * bare, 3), fixed(1e3 * braced, 3), fixed(reduction, 1)]
    };
    let (bare, storeys, braced) = (&bare.mean, &braced.storeys, &braced.mean);
    for (index, name) in storeys.iter().enumerate() {
        let accelerations = [bare, braced].map(|figures| fixed(figures.peak_floor_acceleration_m_s2[index], 3));
        table.row(
            [name.clone()]
                .into_iter()
                .chain(drifts(bare.peak_drift_m[index], braced.peak_drift_m[index]))
                .chain(accelerations),
        );
    }
    table.row(["J".into()].into_iter().chain(drifts(bare.objective_m, braced.objective_m)));
    table
}

/// What the wires achieve, in a few sentences.
pub fn verdict(comparison: &Comparison) -> String {
    let Comparison { bare, braced } = comparison;
    let wires = match braced.positions.as_slice() {
        [] => "With no wires".into(),
        many if many.len() > 12 => format!("With wires in {} positions", many.len()),
        few => format!("With wires in position{} {}", if few.len() > 1 { "s" } else { "" }, few.iter().join(", ")),
    };
    let case = governing(braced).map_or_else(String::new, |sentence| format!(" {sentence}"));
    if braced.status != Status::Ok {
        return format!("Not acceptable. {wires}, {}.{case}", braced.status);
    }
    let [from, to] = [bare, braced].map(|analysis| fixed(1e3 * analysis.mean.objective_m, 2));
    let effect = match comparison.reduction() {
        Some(cut) if cut >= 0.0 => format!("falls by {:.1} %, from {from} to {to} mm", 100.0 * cut),
        Some(cut) => format!("rises by {:.1} %, from {from} to {to} mm", -100.0 * cut),
        None if bare.status == Status::Collapsed => format!("is {to} mm, where the bare structure collapses"),
        None => format!("is {to} mm"),
    };
    let [drift, strain] =
        [braced.worst.largest_drift_ratio(), braced.worst.largest_strain()].map(|share| 100.0 * share);
    let (mean, worst) = if braced.records.len() > 1 { ("mean ", "Under any record, no") } else { ("", "No") };
    let peaks = format!("{worst} storey drifts over {drift:.2} %, and no wire strains over {strain:.2} %.");
    format!("{wires}, the {mean}sum of peak drifts {effect}. {peaks}{case}")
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
