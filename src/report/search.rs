//! Tables and charts of a search for layouts.

use itertools::{Itertools, chain};

use super::Table;
use super::number::fixed;
use crate::chart::{Chart, Pen};
use crate::search::{Assurance, Choice, Demand, Generation, Objective, Placement, Suite, Validation, Warning};

const FIGURES: [&str; 6] = ["drift sum (mm)", "cut (%)", "drift (%)", "residual (%)", "floor (m/s^2)", "strain (%)"];

/// An objective's name, its unit, and the factor from SI to that.
fn scale(objective: Objective) -> (&'static str, &'static str, f64) {
    match objective {
        Objective::DriftSum => ("sum of peak drifts", "mm", 1e3),
        Objective::DriftRatio => ("largest drift", "%", 100.0),
        Objective::Acceleration => ("floor acceleration", "m/s^2", 1.0),
        Objective::ResidualDrift => ("residual drift", "%", 100.0),
    }
}

/// A value of `objective`, with its unit.
pub fn quantity(objective: Objective, value: f64) -> String {
    let (_, unit, factor) = scale(objective);
    format!("{:.3} {unit}", factor * value)
}

/// The cells under [`FIGURES`]. The cut is that of the sum of peak drifts from the `bare` structure's.
fn cells(demand: Option<Demand>, bare: Option<Demand>) -> [String; 6] {
    let Some(demand) = demand else { return FIGURES.map(|_| "-".into()) };
    [
        fixed(1e3 * demand.drift_sum_m, 3),
        fixed(bare.map_or(f64::NAN, |bare| 100.0 * (1.0 - demand.drift_sum_m / bare.drift_sum_m)), 1),
        fixed(100.0 * demand.drift_ratio, 3),
        fixed(100.0 * demand.residual_drift_ratio, 3),
        fixed(demand.acceleration_m_s2, 3),
        fixed(100.0 * demand.wire_strain, 2),
    ]
}

fn yes(is_so: bool) -> String {
    if is_so { "yes" } else { "no" }.into()
}

/// The figures of the bare structure, and of the best layout of each count.
pub fn counts(placement: &Placement) -> Table {
    let mut table = Table::new(chain!(["braces"], FIGURES, ["tried", "proven"]));
    table.row(chain(["bare".into()], cells(placement.bare, None)));
    for choice in placement.results.iter().filter(|choice| choice.wires > 0) {
        let is_screened = choice.assurance == Assurance::Screened && placement.shard.is_none();
        let search = [choice.evaluations.to_string(), if is_screened { "screened".into() } else { yes(choice.proven) }];
        table.row(chain!([choice.wires.to_string()], cells(choice.figures, placement.bare), search));
    }
    table
}

/// The same under the records that the search did not see, if there are any.
pub fn validation(placement: &Placement) -> Option<Table> {
    let bare = placement.bare_validation?;
    let mut table = Table::new(chain!(["unseen records"], FIGURES, ["within limits"]));
    let mut row = |name: String, unseen: Validation, bare: Option<Demand>| {
        table.row(chain!([name], cells(unseen.figures, bare), [yes(unseen.meets_limits)]));
    };
    row("bare".into(), bare, None);
    for choice in &placement.results {
        choice.validation.into_iter().for_each(|unseen| row(braces(choice.wires), unseen, bare.figures));
    }
    Some(table)
}

/// Such as `2 braces`.
fn braces(count: usize) -> String {
    format!("{count} brace{}", if count == 1 { "" } else { "s" })
}

/// Such as `2 braces of 150 wires`.
fn sized(placement: &Placement, count: usize) -> String {
    let size =
        placement.wires_per_brace.map(|wires| format!(" of {wires} wire{}", if wires == 1.0 { "" } else { "s" }));
    braces(count) + &size.unwrap_or_default()
}

/// The positions of each count's best layout, a line for each.
pub(super) fn layouts(placement: &Placement) -> impl Iterator<Item = String> {
    let braced = placement.results.iter().filter(|choice| !choice.positions.is_empty());
    braced.map(|choice| format!("{}: {}", sized(placement, choice.wires), choice.positions.iter().join(",")))
}

/// How sure it is that no layout is better than `choice`, and whether it fails the unseen records.
fn assurance(placement: &Placement, choice: &Choice) -> String {
    let layout = format!("layout of {}", braces(choice.wires));
    let sure = match choice.assurance {
        _ if choice.proven => format!("No other {layout} is better."),
        Assurance::Screened if placement.shard.is_none() => {
            format!("Every {layout} was screened, and none came out better. That rests on a measured margin.")
        }
        _ => format!("The {layout} is the best of {} tried, and is not proven.", choice.evaluations),
    };
    let fails = choice.validation.is_some_and(|unseen| !unseen.meets_limits);
    sure + if fails { " It is not within the limits under the unseen records." } else { "" }
}

/// What was sought, how many braces are worth having, and how sure that is.
pub fn verdict(placement: &Placement) -> String {
    let goal = placement.goal;
    let suite = if goal.suite == Suite::Worst { "worst" } else { "mean" };
    let sought = format!("The objective is the {}, as the {suite} of the records.", scale(goal.objective).0);
    let knee = placement.knee.filter(|_| placement.results.len() > 2 || placement.fewest.is_none());
    let knee = knee.map(|knee| format!("Past {}, each further brace gains little.", braces(knee)));
    let fewest = placement.fewest.zip(goal.drift_limit).map(|(fewest, limit)| {
        let fewer = match placement.fewest_assurance {
            Assurance::Proven => "No fewer can.",
            Assurance::Screened => "Every layout of fewer was screened, and none can.",
            Assurance::Unproven => "Fewer are not ruled out.",
        };
        format!("The {suite} drift is held under {:.2} % by {}. {fewer}", 100.0 * limit, sized(placement, fewest))
    });
    let shard = placement.shard.map(|shard| format!("This is shard {shard}: `sma merge` gives the whole."));
    let case = placement.chosen().and_then(|choice| choice.governing_case.as_ref());
    let case = case.map(|case| format!("Each figure is that of its worst case, and the case of {case} governs."));
    chain!([sought], case, knee, fewest, placement.chosen().map(|choice| assurance(placement, choice)), shard).join(" ")
}

/// The genetic algorithm's best and mean, at about a dozen of its generations.
fn generations(placement: &Placement, choice: &Choice) -> Option<Table> {
    let (last, (_, unit, factor)) = (choice.generations.len().checked_sub(1)?, scale(placement.goal.objective));
    let title = format!("{}: generation", braces(choice.wires));
    let mut table = Table::new([title, format!("best ({unit})"), format!("mean ({unit})")]);
    for index in (0..last).step_by(last.div_ceil(10).max(1)).chain([last]) {
        let Generation { best, mean } = choice.generations[index];
        table.row(chain([index.to_string()], [best, mean].map(|cost| fixed(factor * cost.unwrap_or(f64::NAN), 3))));
    }
    Some(table)
}

/// The whole result, for a terminal.
pub fn text(placement: &Placement) -> String {
    let bred = placement.results.iter().filter_map(|choice| generations(placement, choice));
    let tables = chain!(bred, [counts(placement)], validation(placement)).join("\n");
    let heat =
        placement.chosen().and_then(|choice| choice.heat.as_ref()).map_or_else(String::new, |heat| format!("{heat}\n"));
    format!("{tables}\n{}\n\n{heat}{}", layouts(placement).join("\n"), verdict(placement))
}

/// What the user should know of the search, and of each layout.
pub fn warnings(placement: &Placement) -> Vec<String> {
    let of_count = |choice: &Choice| {
        let unconverged = (choice.unconverged > 0).then_some(Warning::Unconverged(choice.unconverged));
        chain(&choice.warnings, &unconverged)
            .map(|warning| format!("{}: {warning}", braces(choice.wires)))
            .collect_vec()
    };
    let stopped = placement.interrupted.then_some(Warning::Stopped);
    let of_all = chain(&placement.warnings, &stopped).map(Warning::to_string);
    placement.results.iter().flat_map(of_count).chain(of_all).collect()
}

/// Without those that a [`Comparison`](crate::analysis::Comparison) of the chosen layout has `told` already.
pub(crate) fn warnings_beside(placement: &Placement, told: &[String]) -> Vec<String> {
    let is_told =
        |warning: &str| warning.split_once(": ").is_some_and(|(_, rest)| told.contains(&format!("braced: {rest}")));
    warnings(placement).into_iter().filter(|warning| !is_told(warning)).collect()
}

/// The objective against the count of braces, where several counts were searched.
pub(super) fn curve_chart(placement: &Placement) -> Option<Chart> {
    let (curve, (name, unit, factor)) = (placement.curve(), scale(placement.goal.objective));
    let point = |&(wires, value): &(usize, f64)| (wires as f64, factor * value);
    let title = format!("The best {name} for each count of braces");
    let mut chart =
        Chart::new(title, "braces", format!("{name} ({unit})")).with("", Pen::Dots(0), curve.iter().map(point));
    let marks = [("more gain little", placement.knee), ("fewest within the drift limit", placement.fewest)];
    for (colour, (label, wires)) in (1..).zip(marks) {
        if let Some(marked) = curve.iter().find(|point| Some(point.0) == wires) {
            chart = chart.with(label, Pen::Dots(colour), [point(marked)]);
        }
    }
    (placement.results.len() > 1).then_some(chart)
}

/// The genetic algorithm's best and mean by generation, where it ran.
pub(super) fn generations_chart(placement: &Placement, choice: &Choice) -> Option<Chart> {
    let (name, unit, factor) = scale(placement.goal.objective);
    let line = |cost: fn(&Generation) -> Option<f64>| {
        (0..).map(f64::from).zip(choice.generations.iter().map(move |each| factor * cost(each).unwrap_or(f64::NAN)))
    };
    (!choice.generations.is_empty()).then(|| {
        Chart::new(format!("Genetic search for {}", braces(choice.wires)), "generation", format!("{name} ({unit})"))
            .with("mean", Pen::Reference, line(|generation| generation.mean))
            .with("best", Pen::Line(0), line(|generation| generation.best))
    })
}
