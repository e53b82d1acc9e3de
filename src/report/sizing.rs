//! The brace schedule, and what sizing has found.

use itertools::{Itertools, chain};

use super::Table;
use super::number::{fixed, short, trimmed};
use super::words::{counted, yes_or_no};
use crate::Result;
use crate::analysis::BraceCheck;
use crate::chart::{Chart, Pen};
use crate::output::csv_file;
use crate::search::{Limit, LimitCheck, LimitUse, Sizing, Suite};
use crate::structure::Structure;
use crate::units::ZERO_CELSIUS;

/// A column of the schedule: its heading, its decimals, and its figure where a brace has one.
type Column = (&'static str, usize, fn(&BraceCheck) -> Option<f64>);

const COLUMNS: [Column; 8] = [
    ("length (m)", 3, |brace| Some(brace.length_m)),
    ("mass (kg)", 5, |brace| Some(brace.mass_kg)),
    ("force (kN)", 3, |brace| Some(1e-3 * brace.peak_force_n?)),
    ("strain (%)", 2, |brace| Some(100.0 * brace.peak_strain?)),
    ("wire (C)", 1, |brace| Some(brace.peak_temperature_k? - ZERO_CELSIUS)),
    ("link (kN/mm)", 1, |brace| Some(1e-6 * brace.link_stiffness_n_m?)),
    ("link (mm^2)", 0, |brace| Some(1e6 * brace.link_area_m2?)),
    ("link (MPa)", 0, |brace| Some(1e-6 * brace.link_peak_stress_pa?)),
];

/// Each brace's size, and its peaks under the worst record for it. Its ends are named if there is a `structure`.
pub fn schedule(braces: &[BraceCheck], structure: Option<&Structure>) -> Table {
    let columns =
        COLUMNS.iter().filter(|(.., figure)| braces.iter().any(|brace| figure(brace).is_some())).collect_vec();
    let headings = columns.iter().map(|column| column.0);
    let mut table = Table::new(chain!(["position"], structure.map(|_| "between"), ["wires"], headings));
    for brace in braces {
        let ends = structure.map(|structure| structure.positions[brace.position - 1].to_string());
        let figures =
            columns.iter().map(|&&(_, decimals, figure)| trimmed(figure(brace).unwrap_or(f64::NAN), decimals));
        table.row(chain!([brace.position.to_string()], ends, [brace.count.to_string()], figures));
    }
    table.captioned("The braces, with each one's peaks under the worst record for it")
}

/// The same as CSV, in SI and with every digit. A figure that a brace does not have is left empty.
pub fn schedule_csv(braces: &[BraceCheck], structure: &Structure) -> Result<Vec<u8>> {
    csv_file("the schedule", |writer| {
        let header = "position,between,count,length_m,mass_kg,peak_force_n,peak_strain,peak_temperature_k,\
                      link_stiffness_n_m,link_area_m2,link_peak_stress_pa";
        writer.write_record(header.split(','))?;
        for brace in braces {
            let (ends, count) = (structure.positions[brace.position - 1].to_string(), brace.count.to_string());
            let peaks = [brace.peak_force_n, brace.peak_strain, brace.peak_temperature_k];
            let link = [brace.link_stiffness_n_m, brace.link_area_m2, brace.link_peak_stress_pa];
            writer.serialize((brace.position, ends, count, brace.length_m, brace.mass_kg, peaks, link))?;
        }
        Ok(())
    })
}

/// A mass of wire, such as `27.08 kg`.
pub fn mass(kilograms: f64) -> String {
    format!("{} kg", short(kilograms))
}

/// The sentence that gives the mass of all the wires.
pub(crate) fn total_mass(kilograms: f64) -> String {
    format!("The wires weigh {}.", mass(kilograms))
}

/// Each limit, and how much of it the design uses.
pub fn limits(sizing: &Sizing) -> Table {
    let unseen = ["unseen records (%)", "where"].into_iter().filter(|_| sizing.validation.is_some());
    let mut table = Table::new(chain!(["limit on", "limit", "used (%)", "where"], unseen));
    for own in sizing.check.limits.iter().sorted_by_key(|used| used.limit) {
        let cells = |check: &LimitCheck| match check.limits.iter().find(|used| used.limit == own.limit) {
            Some(used) => [fixed(100.0 * used.usage, 1), used.place.clone()],
            None => ["-".into(), "-".into()],
        };
        let checks = chain([&sizing.check], &sizing.validation);
        table.row(chain([own.limit.to_string(), bound(own, sizing.goal.suite)], checks.flat_map(cells)));
    }
    table.captioned("The limits, each in the place that comes nearest to it")
}

/// A limit in words, with the records that it is judged on.
fn bound(&LimitUse { limit, bound, .. }: &LimitUse, suite: Suite) -> String {
    let (percent, any) = (format!("{} %", short(100.0 * bound)), "under any record");
    let pooled = if suite == Suite::Mean { "on average over the records" } else { any };
    match limit {
        Limit::Drift | Limit::ResidualDrift => format!("{percent} {pooled}"),
        Limit::Acceleration => format!("{} m/s^2 {pooled}", short(bound)),
        Limit::Strain | Limit::Collapse => format!("{percent} {any}"),
        Limit::AxialForce => format!("its capacity {any}"),
        Limit::Rotation => format!("{bound} rad {any}"),
    }
}

/// The wire that each drift limit needs, where there were several.
pub fn curve(sizing: &Sizing) -> Option<Table> {
    let mut table = Table::new(["drift limit (%)", "wire (kg)", "braces", "within the limits"]);
    for point in &sizing.curve {
        table.row([
            short(100.0 * point.drift_limit),
            short(point.wire_mass_kg),
            point.braces.len().to_string(),
            yes_or_no(point.meets_limits),
        ]);
    }
    (!sizing.curve.is_empty()).then_some(table)
}

pub(super) fn curve_chart(sizing: &Sizing) -> Option<Chart> {
    let met = sizing
        .curve
        .iter()
        .filter(|point| point.meets_limits)
        .map(|point| (100.0 * point.drift_limit, point.wire_mass_kg));
    let floor = (met.clone().next()?.0, 0.0);
    let chart = Chart::new("The wire that each drift limit needs", "drift limit (%)", "mass of wire (kg)");
    Some(chart.showing(floor).with("", Pen::Dots(0), met))
}

/// The sentences of the verdict, each with whether its news is good.
pub fn verdict(sizing: &Sizing) -> Vec<(String, bool)> {
    let types = sizing.braces.iter().map(|brace| [brace.count, brace.length_m].map(f64::to_bits)).unique().count();
    let design = match sizing.braces.len() {
        0 => "no braces".into(),
        braces => format!(
            "{} of wire in {} of {}",
            mass(sizing.wire_mass_kg),
            counted(braces, "brace"),
            counted(types, "type")
        ),
    };
    let binding = sizing.check.limits.first().map_or_else(String::new, ToString::to_string);
    let result = match sizing.check.meets_limits {
        true if sizing.braces.is_empty() => format!("The structure meets every limit with no braces: {binding}."),
        true => format!("The lightest design found has {design}. It meets every limit, and {binding}."),
        false => format!("No design found meets the limits. The nearest has {design}, and {binding}."),
    };
    let unseen = sizing.validation.as_ref().map(|unseen| match unseen.limits.first() {
        Some(binding) if !unseen.meets_limits => {
            (format!("It fails under the records that it was not sized for: {binding}."), false)
        }
        _ => ("It meets every limit under the records that it was not sized for, too.".into(), true),
    });
    let shard = sizing.shard.map(|shard| (format!("This is shard {shard}: `sma merge` gives the best of all."), true));
    chain!([(result, sizing.check.meets_limits)], unseen, shard).collect()
}

/// The whole result, for a terminal.
pub fn text(sizing: &Sizing, structure: Option<&Structure>) -> String {
    let schedule = (!sizing.braces.is_empty()).then(|| schedule(&sizing.braces, structure));
    let tables = chain!(schedule, [limits(sizing)], curve(sizing)).join("\n");
    format!("{tables}\n{}", verdict(sizing).into_iter().map(|(sentence, _)| sentence).join("\n"))
}
