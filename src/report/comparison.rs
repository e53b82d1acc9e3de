//! The sections of a report on a braced structure.

use itertools::{Itertools, chain};

use super::elevation::elevations;
use super::page::{Block, Plot};
use super::{Table, assumptions, plots, response, sizing};
use crate::analysis::{Analysis, Comparison, Problem, Spectrum, Wires, log_periods};
use crate::chart::Chart;

/// The spectra that go with a response: their least range of periods, how many those are, and their damping.
const PERIODS: [f64; 2] = [0.04, 4.0];
const ORDINATES: usize = 100;
const DAMPING: f64 = 0.05;

/// Every section, with those of any `search` after the braces that it found.
pub(super) fn blocks(problem: &Problem, comparison: &Comparison, search: Vec<Block>) -> Vec<Block> {
    let braced = &comparison.braced;
    let longest = braced.targets.iter().fold(PERIODS[1], |longest, fit| longest.max(fit.range_s[1]));
    let periods = log_periods([PERIODS[0], longest], ORDINATES);
    let wires = problem.wires.as_ref().filter(|_| !braced.positions.is_empty());
    chain!(
        braces(problem, braced),
        search,
        response(comparison),
        members(braced),
        histories(comparison).into_iter().flatten(),
        spectra(&problem.motions.iter().map(|motion| motion.spectrum(&periods, DAMPING)).collect_vec()),
        [Block::Heading("Model and assumptions"), Block::Table(assumptions::periods(braced))],
        [Block::List(assumptions::assumptions(problem, braced))],
        wires.into_iter().flat_map(|wires| law(wires, braced)),
    )
    .collect()
}

fn braces(problem: &Problem, braced: &Analysis) -> impl Iterator<Item = Block> {
    let drawings = elevations(&problem.structure, braced).into_iter().map(|(title, svg)| Plot::Drawing { title, svg });
    let schedule = (!braced.braces.is_empty()).then(|| sizing::schedule(&braced.braces, Some(&problem.structure)));
    let mass = schedule
        .as_ref()
        .map(|_| Block::Text(format!("The wires weigh {} in all.", sizing::mass(braced.wire_mass_kg))));
    chain!([Block::Heading("Braces"), Block::Gallery("layout", drawings.collect())], schedule.map(Block::Table), mass)
}

fn response(comparison: &Comparison) -> impl Iterator<Item = Block> {
    let Comparison { bare, braced } = comparison;
    let has_braces = !braced.positions.is_empty();
    let of_bare = bare
        .warnings
        .iter()
        .filter(|_| has_braces)
        .map(|warning| format!("Of the bare structure: {warning}."))
        .collect_vec();
    chain!(
        [Block::Heading("Response"), Block::Table(response::comparison(bare, braced))],
        [
            Block::charts("profile", plots::profiles(comparison)),
            Block::Table(response::storey_comparison(bare, braced))
        ],
        response::cases(braced).map(Block::Table),
        [Block::Table(response::records(braced))],
        has_braces.then(|| Block::Table(response::records(bare))),
        (!of_bare.is_empty()).then_some(Block::List(of_bare)),
    )
}

fn members(braced: &Analysis) -> Vec<Block> {
    let Some(table) = response::members(braced) else { return Vec::new() };
    let axial = "Axial use is the compression over the buckling load, or the tension over the squash load. Past 100 % the run fails.";
    let combined = braced.members.iter().any(|member| member.combined_use.is_some()).then(|| {
        let limit = braced.rotation_limit_rad;
        format!("Combined use adds the bending, by AISC 360, H1-1. It passes 100 % where a hinge forms, and a hinge fails the run past {limit} rad.")
    });
    let stress = braced.member_stress.as_ref();
    let stress = stress.map(|peak| {
        format!("The largest elastic stress is {:.0} MPa, in member {}.", peak.stress_pa / 1e6, peak.member)
    });
    let feet = response::feet(braced).map_or(Block::Text("No foot is pulled up.".into()), Block::Table);
    vec![
        Block::Heading("Members"),
        Block::Text(chain!([axial.into()], combined, stress).join(" ")),
        Block::Table(table),
        feet,
    ]
}

/// Under the record that governs.
fn histories(Comparison { bare, braced }: &Comparison) -> Option<[Block; 4]> {
    let pairs = bare.records.iter().cycle().zip(&braced.records);
    let (without, with) = pairs.max_by(|a, b| a.1.figures.objective_m.total_cmp(&b.1.figures.objective_m))?;
    let history = with.history.as_ref()?;
    let why =
        if braced.records.len() > 1 { ", which gives the braced structure its largest sum of peak drifts" } else { "" };
    let charts = chain(plots::histories(braced, without.history.as_ref()?, history), [plots::energy(history)]);
    let wires = chain(plots::loops(&braced.positions, history), plots::temperatures(&braced.positions, history));
    Some([
        Block::Heading("Histories"),
        Block::Text(format!("These are under {}{why}.", with.name)),
        Block::charts("history", charts),
        Block::charts("wires", wires),
    ])
}

pub(super) fn spectra(spectra: &[Spectrum]) -> Vec<Block> {
    let mut table = Table::new(["record", "scale factor", "peak (m/s^2)"]);
    for Spectrum { name, scale, peak_m_s2, .. } in spectra {
        table.row([name.clone(), format!("{scale:.4}"), format!("{peak_m_s2:.3}")]);
    }
    let fits =
        spectra.iter().filter_map(|spectrum| spectrum.fit.as_ref()).dedup().map(response::target_fit).map(Block::Text);
    chain!(
        [Block::Heading("Records"), Block::Table(table)],
        fits,
        [Block::charts("spectra", [plots::spectra(spectra)])]
    )
    .collect()
}

fn law(wires: &Wires, braced: &Analysis) -> Vec<Block> {
    let charts = wires.models.iter().filter_map(|named| named.model.model()).map(Chart::of_fit);
    let sentences = chain(assumptions::origins(wires), response::heat(braced)).join(" ");
    vec![
        Block::Heading("Wire law"),
        Block::Table(assumptions::laws(&wires.cases())),
        Block::Text(sentences),
        Block::charts("law", charts),
    ]
}
