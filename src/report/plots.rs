//! Charts of a structure's response, in engineering units.

use itertools::Itertools;

use crate::analysis::{Analysis, Comparison, Energy, Figures, History, Incremental, Level, Spectrum};
use crate::chart::{Chart, Pen, Width};
use crate::series::{highest, range};
use crate::structure::Mode;
use crate::units::{GRAVITY, ZERO_CELSIUS};

/// The most storeys whose drift histories are drawn.
const MAX_STOREYS: usize = 4;

const WIRES_PER_CHART: usize = 6;

/// Of a suite, so many are drawn in colour, each with its name; more are drawn in grey.
const MAX_NAMED: usize = 6;

/// Peak drift, residual drift and floor acceleration up the height: the means, under a suite.
pub fn profiles(Comparison { bare, braced }: &Comparison) -> Vec<Chart> {
    type Profile = (&'static str, &'static str, f64, fn(&Figures) -> &Vec<f64>);
    let profiles: [Profile; 3] = [
        ("Peak drift", "drift ratio (%)", 100.0, |figures| &figures.peak_drift_ratio),
        ("Residual drift", "drift ratio at rest (%)", 100.0, |figures| &figures.residual_drift_ratio),
        ("Floor acceleration", "peak acceleration (m/s²)", 1.0, |figures| &figures.peak_floor_acceleration_m_s2),
    ];
    let (storeys, mean) =
        (braced.storeys.len() / braced.axes.len(), if braced.records.len() > 1 { ", mean" } else { "" });
    let chart = |((title, label, factor, list), (index, axis)): (Profile, (usize, &String))| {
        let line =
            |figures| list(figures)[index * storeys..][..storeys].iter().map(|v| factor * v).zip((1..).map(f64::from));
        let chart = Chart::new(format!("{title} along {axis}"), label, "storey")
            .showing((0.0, 1.0))
            .at(Width::Third)
            .with(format!("bare{mean}"), Pen::Reference, line(&bare.mean))
            .with(format!("braced{mean}"), Pen::Dots(0), line(&braced.mean));
        if braced.records.len() > 1 { chart.with("braced, worst", Pen::Dots(1), line(&braced.worst)) } else { chart }
    };
    profiles.into_iter().cartesian_product(braced.axes.iter().enumerate()).map(chart).collect()
}

fn along_time(history: &History, values: impl IntoIterator<Item = f64>) -> impl Iterator<Item = (f64, f64)> {
    history.time.iter().copied().zip(values)
}

/// The drift of the storeys that drift most, and the acceleration of the top floor.
pub fn histories(analysis: &Analysis, bare: &History, braced: &History) -> Vec<Chart> {
    let chart = |title: String, label: &str, factor: f64, column: &dyn Fn(&History) -> &Vec<f64>| {
        let line = |history| along_time(history, column(history).iter().map(move |value| factor * value));
        Chart::new(title, "time (s)", label).with("bare", Pen::Reference, line(bare)).with(
            "braced",
            Pen::Line(0),
            line(braced),
        )
    };
    let ratios = &analysis.worst.peak_drift_ratio;
    let storeys = (0..ratios.len()).k_largest_by(MAX_STOREYS, |&a, &b| ratios[a].total_cmp(&ratios[b])).sorted();
    let drift = |index: usize| {
        chart(format!("Drift of storey {}", analysis.storeys[index]), "drift (mm)", 1e3, &|h| &h.drifts[index])
    };
    let top = ratios.len() / analysis.axes.len() - 1;
    let roof = chart(format!("Acceleration of floor {}", analysis.storeys[top]), "acceleration (m/s²)", 1.0, &|h| {
        &h.accelerations[top]
    });
    storeys.map(drift).chain([roof]).collect()
}

/// Each wire's force against its strain.
pub fn loops(positions: &[usize], history: &History) -> Vec<Chart> {
    let chart = |(group, positions): (usize, &[usize])| {
        let title = format!("Wires in positions {}", positions.iter().join(", "));
        let chart = Chart::new(title, "strain (%)", "force (kN)");
        positions.iter().enumerate().fold(chart, |chart, (colour, position)| {
            let wire = group * WIRES_PER_CHART + colour;
            let points = history.strains[wire]
                .iter()
                .zip(&history.forces[wire])
                .map(|(strain, force)| (100.0 * strain.max(0.0), 1e-3 * force));
            chart.with(position.to_string(), Pen::Line(colour), points)
        })
    };
    positions.chunks(WIRES_PER_CHART).enumerate().map(chart).collect()
}

/// The temperature of the wires that get warmest, if any warms.
pub fn temperatures(positions: &[usize], history: &History) -> Option<Chart> {
    let wires = positions.iter().zip(&history.temperatures).filter(|(_, along)| range(along) > 0.0);
    let warmest = wires.k_largest_by(WIRES_PER_CHART, |a, b| highest(a.1).total_cmp(&highest(b.1))).collect_vec();
    let chart = (!warmest.is_empty()).then(|| Chart::new("The warmest wires", "time (s)", "temperature (°C)"))?;
    Some(warmest.into_iter().enumerate().fold(chart, |chart, (colour, (position, along))| {
        chart.with(position.to_string(), Pen::Line(colour), along_time(history, along.iter().map(|t| t - ZERO_CELSIUS)))
    }))
}

/// Where the energy put in has gone.
pub fn energy(history: &History) -> Chart {
    let input = history.energies.last().map_or(0.0, |energy| energy.input_j);
    let (unit, factor) = if input > 1e4 { ("kJ", 1e-3) } else { ("J", 1.0) };
    let line = |part: fn(&Energy) -> f64| along_time(history, history.energies.iter().map(move |e| factor * part(e)));
    let chart = Chart::new("Energy balance", "time (s)", format!("energy ({unit})"))
        .with("input", Pen::Reference, line(|energy| energy.input_j))
        .with("wires", Pen::Line(0), line(|energy| energy.wires_j))
        .with("damping", Pen::Line(1), line(|energy| energy.damping_j))
        .with("kinetic and elastic", Pen::Line(2), line(|energy| energy.kinetic_j + energy.elastic_j));
    let yields = history.energies.last().is_some_and(|energy| energy.yielding_j > 0.0);
    if yields { chart.with("yielding", Pen::Line(3), line(|energy| energy.yielding_j)) } else { chart }
}

/// Adds a line for each record of a suite.
fn with_suite<'a, L: Iterator<Item = (f64, f64)>>(
    chart: Chart,
    lines: impl ExactSizeIterator<Item = (&'a str, L)>,
    max_named: usize,
) -> Chart {
    let named = lines.len() <= max_named;
    lines.enumerate().fold(chart, |chart, (index, (name, line))| match named {
        true => chart.with(name, Pen::Line(index), line),
        false => chart.with(if index == 0 { "each record" } else { "" }, Pen::Reference, line),
    })
}

/// Each record's spectrum, and their mean.
pub fn spectra(spectra: &[Spectrum]) -> Chart {
    let damping = 100.0 * spectra.first().map_or(0.0, |spectrum| spectrum.damping);
    let chart = Chart::new(
        format!("Response spectra at {} % damping", damping as f32),
        "period (s)",
        "pseudo-acceleration (g)",
    );
    let lines = spectra.iter().map(|spectrum| {
        (
            spectrum.name.as_str(),
            spectrum.ordinates.iter().map(|point| (point.period_s, point.acceleration_m_s2 / GRAVITY)),
        )
    });
    // Beside a target, only the mean is of interest.
    let has_target = spectra.len() > 1 && spectra[0].target_m_s2.is_some();
    let mut chart = with_suite(chart.showing((0.0, 0.0)), lines, if has_target { 0 } else { MAX_NAMED });
    if let Some(Spectrum { ordinates, target_m_s2: Some(target), .. }) = spectra.first() {
        let points = ordinates.iter().zip(target).map(|(point, target)| (point.period_s, target / GRAVITY));
        chart = chart.with("target", Pen::Line(1), points);
    }
    let [first, _, ..] = spectra else { return chart };
    let mean =
        |index: usize| spectra.iter().map(|s| s.ordinates[index].acceleration_m_s2).sum::<f64>() / spectra.len() as f64;
    chart.with(
        "mean",
        Pen::Line(MAX_NAMED),
        first.ordinates.iter().enumerate().map(|(i, at)| (at.period_s, mean(i) / GRAVITY)),
    )
}

/// Intensity against the largest drift, up to collapse.
pub fn incremental(incremental: &Incremental) -> Chart {
    fn line(levels: &[Level]) -> impl Iterator<Item = (f64, f64)> {
        let points = levels.iter().map(|level| (100.0 * level.peak_drift_ratio, level.intensity_m_s2 / GRAVITY));
        [(0.0, 0.0)].into_iter().chain(points.take_while(|point| point.0.is_finite()))
    }
    let chart = Chart::new("Incremental dynamic analysis", "largest drift ratio (%)", "intensity (g)");
    let chart = with_suite(
        chart,
        incremental.records.iter().map(|curve| (curve.name.as_str(), line(&curve.levels))),
        MAX_NAMED,
    );
    chart.with("median", Pen::Dots(MAX_NAMED), line(&incremental.median))
}

/// The shapes of the modes that sway.
pub fn mode_shapes(modes: &[Mode]) -> Chart {
    let chart = Chart::new("Mode shapes", "sway (share of the largest)", "floor");
    super::response::shapes(modes).into_iter().enumerate().fold(chart, |chart, (colour, (name, shape))| {
        chart.with(name, Pen::Dots(colour), [0.0].into_iter().chain(shape).zip((0..).map(f64::from)))
    })
}
