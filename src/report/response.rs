//! Tables of a structure's response, in engineering units.

use itertools::Itertools;

use super::Table;
use crate::analysis::{Analysis, Comparison, Figures, Incremental, Level, Spectrum, Status};
use crate::structure::{ModalSway, Mode, Structure};
use crate::units::GRAVITY;

/// A figure with so many decimals. After a collapse there is none.
pub fn figure(value: f64, decimals: usize) -> String {
    if value.is_finite() { format!("{value:.decimals$}") } else { "-".into() }
}

/// A status in a word.
pub fn outcome(status: Status) -> String {
    format!("{status:?}").to_lowercase()
}

/// Each storey's peaks: the means, under a suite.
pub fn storeys(analysis: &Analysis) -> Table {
    let header = ["storey", "drift (mm)", "drift (%)", "residual (mm)", "floor (m/s^2)", "interstorey (m/s^2)"];
    let (mut table, mean) = (Table::new(header), &analysis.mean);
    for (index, name) in analysis.storeys.iter().enumerate() {
        table.row([
            name.clone(),
            figure(1e3 * mean.peak_drift_m[index], 3),
            figure(100.0 * mean.peak_drift_ratio[index], 3),
            figure(1e3 * mean.residual_drift_m[index], 3),
            figure(mean.peak_floor_acceleration_m_s2[index], 3),
            figure(mean.peak_interstorey_acceleration_m_s2[index], 3),
        ]);
    }
    table
}

/// Each wire's peaks under the worst record for it.
pub fn wires(analysis: &Analysis, structure: &Structure) -> Table {
    let (mut table, worst) =
        (Table::new(["position", "brace", "strain (%)", "force (kN)", "energy (J)"]), &analysis.worst);
    for (index, position) in analysis.positions.iter().enumerate() {
        table.row([
            position.to_string(),
            structure.positions[position - 1].to_string(),
            figure(100.0 * worst.wire_peak_strain[index], 3),
            figure(1e-3 * worst.wire_peak_force_n[index], 3),
            figure(worst.wire_energy_j[index], 2),
        ]);
    }
    table
}

/// Each record's largest figures, and their statistics under a suite.
pub fn records(analysis: &Analysis) -> Table {
    let header =
        ["record", "J (mm)", "drift (%)", "residual (%)", "floor (m/s^2)", "base (kN)", "strain (%)", "status"];
    let mut table = Table::new(header);
    let mut row = |name: &str, figures: &Figures, status: String| {
        table.row([
            name.into(),
            figure(1e3 * figures.objective_m, 3),
            figure(100.0 * figures.largest_drift_ratio(), 3),
            figure(100.0 * figures.largest_residual_ratio(), 3),
            figure(figures.largest_acceleration(), 3),
            figure(1e-3 * figures.peak_base_shear_n, 3),
            figure(100.0 * figures.largest_strain(), 3),
            status,
        ]);
    };
    analysis.records.iter().for_each(|record| row(&record.name, &record.figures, outcome(record.status)));
    if analysis.records.len() > 1 {
        let envelopes = analysis.records.iter().map(|record| record.figures.envelope()).collect_vec();
        let suite = envelopes.iter().collect_vec();
        row("mean", &Figures::mean(&suite), String::new());
        row("median", &Figures::median(&suite), String::new());
        row("worst", &analysis.worst, outcome(analysis.status));
    }
    table
}

/// How an analysis was run, and how far it can be trusted.
pub fn method(analysis: &Analysis) -> String {
    let modes = match analysis.truncation {
        Some(change) => format!("{} modes, of which the last third changed {change}", analysis.modes),
        None => format!("all {} modes", analysis.modes),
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
        [figure(1e3 * bare, 3), figure(1e3 * braced, 3), figure(reduction, 1)]
    };
    let (bare, storeys, braced) = (&bare.mean, &braced.storeys, &braced.mean);
    for (index, name) in storeys.iter().enumerate() {
        let accelerations = [bare, braced].map(|figures| figure(figures.peak_floor_acceleration_m_s2[index], 3));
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
    if braced.status != Status::Ok {
        return format!("Not acceptable. {wires}, {}.", braced.status);
    }
    let [from, to] = [bare, braced].map(|analysis| figure(1e3 * analysis.mean.objective_m, 2));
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
    format!("{wires}, the {mean}sum of peak drifts {effect}. {peaks}")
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
            [sway.mass_participation, *sum].map(|share| figure(100.0 * share, 2))
        });
        let numbers = [format!("{number}"), mode.excited.map_or("-".into(), |number| number.to_string())];
        let figures =
            [figure(mode.period_s, 4), figure(mode.period_s.recip(), 3), figure(100.0 * mode.damping_ratio, 2)];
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
        table.row([(floor + 1).to_string()].into_iter().chain(shapes.iter().map(|(_, shape)| figure(shape[floor], 3))));
    }
    table
}

/// The spectral acceleration at each period: of one record, or the spread of several.
pub fn spectra(spectra: &[Spectrum]) -> Table {
    let header: &[&str] = match spectra {
        [_] => &["period (s)", "Sa (g)"],
        _ => &["period (s)", "mean Sa (g)", "least (g)", "most (g)"],
    };
    let mut table = Table::new(header);
    for (index, ordinate) in spectra.iter().take(1).flat_map(|spectrum| &spectrum.ordinates).enumerate() {
        let values = || spectra.iter().map(|spectrum| spectrum.ordinates[index].acceleration_m_s2 / GRAVITY);
        let mean = values().sum::<f64>() / spectra.len() as f64;
        let cells = [ordinate.period_s, mean, values().fold(f64::INFINITY, f64::min), values().fold(0.0, f64::max)];
        table.row(cells.iter().take(header.len()).map(|&cell| figure(cell, 4)));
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
            figure(median.intensity_m_s2 / GRAVITY, 3),
            figure(100.0 * median.peak_drift_ratio, 3),
            figure(100.0 * median.residual_drift_ratio, 3),
            figure(median.peak_floor_acceleration_m_s2, 3),
            figure(100.0 * median.wire_peak_strain, 3),
            count(&[Status::Overstrained, Status::Ruptured]),
            count(&[Status::Overloaded]),
            count(&[Status::Collapsed]),
        ]);
    }
    table
}
