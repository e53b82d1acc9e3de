//! Tables and charts of a search for layouts.

use itertools::{Itertools, chain};

use super::Table;
use super::number::{fixed, short};
use super::words::{counted, yes_or_no};
use crate::chart::{Chart, Pen};
use crate::search::{Assurance, Choice, Demand, Generation, Objective, Placement, Search, Suite, Validation, Warning};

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

/// The figures of the bare structure, and of the best layout of each count.
pub fn counts(placement: &Placement) -> Table {
    let mut table = Table::new(chain!(["braces", "wire (kg)"], FIGURES, ["layouts tried", "proven"]));
    table.row(chain!(
        ["bare", "0"].map(String::from),
        cells(placement.bare, placement.bare),
        ["1", "yes"].map(String::from)
    ));
    for choice in placement.results.iter().filter(|choice| choice.wires > 0) {
        let is_screened = choice.assurance == Assurance::Screened && placement.shard.is_none();
        let search =
            [choice.evaluations.to_string(), if is_screened { "screened".into() } else { yes_or_no(choice.proven) }];
        let size = [choice.wires.to_string(), choice.wire_mass_kg.map_or_else(|| "-".into(), short)];
        table.row(chain!(size, cells(choice.figures, placement.bare), search));
    }
    table.captioned(format!("The best layout of each count{}", over_records(placement)))
}

fn over_records(placement: &Placement) -> &'static str {
    match placement.goal.suite {
        Suite::Mean => ": the mean of each record's largest figure, and the worst strain",
        Suite::Worst => ": the largest figure under any record",
    }
}

/// The same under the records that the search did not see, if there are any.
pub fn validation(placement: &Placement) -> Option<Table> {
    let bare = placement.bare_validation?;
    let mut table = Table::new(chain!(["unseen records"], FIGURES, ["within limits"]));
    let mut row = |name: String, unseen: Validation, bare: Option<Demand>| {
        table.row(chain!([name], cells(unseen.figures, bare), [yes_or_no(unseen.meets_limits)]));
    };
    row("bare".into(), bare, bare.figures);
    for choice in &placement.results {
        choice.validation.into_iter().for_each(|unseen| row(braces(choice.wires), unseen, bare.figures));
    }
    Some(table.captioned("The same under the records that the search did not see"))
}

/// Such as `2 braces`.
fn braces(count: usize) -> String {
    counted(count, "brace")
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
    let (braces, objective) = (braces(choice.wires), scale(placement.goal.objective).0);
    let sure = match choice.assurance {
        _ if choice.proven => format!("Every layout of {braces} was tried, and this one has the least {objective}."),
        Assurance::Screened if placement.shard.is_none() => format!(
            "Every layout of {braces} was tried on a quick model, and those that came near were run in full. This one has the \
             least {objective}."
        ),
        _ => format!(
            "Of the {} of {braces} that were tried, this one has the least {objective}. One that was not tried may be better.",
            counted(choice.evaluations, "layout")
        ),
    };
    let fails = choice.validation.is_some_and(|unseen| !unseen.meets_limits);
    sure + if fails { " It is not within the limits under the records that the search did not see." } else { "" }
}

/// How many braces are worth having, and how sure the search is of that and of their layout.
pub fn verdict(placement: &Placement) -> String {
    let goal = placement.goal;
    let knee = placement.knee.filter(|_| placement.results.len() > 2 || placement.fewest.is_none());
    let knee = knee.map(|knee| format!("Past {}, each further brace gains little.", braces(knee)));
    let fewest = placement.fewest.zip(goal.drift_limit).map(|(fewest, limit)| {
        let fewer = match placement.fewest_assurance {
            _ if fewest == 0 => "",
            Assurance::Proven => " Every layout of fewer braces was tried, and none meets the limits.",
            Assurance::Screened => {
                " Every layout of fewer braces was tried on a quick model, and none meets the limits."
            }
            Assurance::Unproven => {
                " The search found no layout of fewer braces that does, but it did not try them all."
            }
        };
        let records = if goal.suite == Suite::Worst { "under every record" } else { "on average over the records" };
        format!(
            "With {}, the largest storey drift stays under {:.2} % {records}.{fewer}",
            sized(placement, fewest),
            100.0 * limit
        )
    });
    let shard = placement.shard.map(|shard| format!("This is shard {shard}: `sma merge` gives the whole."));
    let chosen = placement.chosen().filter(|choice| choice.wires > 0);
    chain!(fewest, knee, chosen.map(|choice| assurance(placement, choice)), shard).join(" ")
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
    let genetic = placement.results.iter().filter_map(|choice| generations(placement, choice));
    let tables = chain!(genetic, [counts(placement)], validation(placement)).join("\n");
    let heat =
        placement.chosen().and_then(|choice| choice.heat.as_ref()).map_or_else(String::new, |heat| format!("{heat}\n"));
    let case = placement.chosen().and_then(|choice| choice.governing_case.as_ref());
    let case = case.map_or_else(String::new, |case| {
        format!("Each figure is that of its worst case. The case that governs is {case}.\n")
    });
    format!("{tables}\n{}\n\n{heat}{case}{}", layouts(placement).join("\n"), verdict(placement))
}

/// What the user should know of the search, and of each layout.
pub fn warnings(placement: &Placement) -> Vec<String> {
    let of_counts = placement.results.iter().flat_map(|choice| warnings_of_count(choice, |_| true));
    of_counts.chain(warnings_of_whole(placement)).collect()
}

/// Those that bear on the braces to build, beside the warnings of their own analysis.
pub(crate) fn warnings_beside(search: &Search) -> Vec<String> {
    let is_of_search = |warning: &&Warning| !matches!(warning, Warning::Analysis(_));
    match search {
        Search::Sized(sizing) => sizing.warnings.iter().filter(is_of_search).map(Warning::to_string).collect(),
        Search::Placed(placement) => match placement.chosen() {
            Some(chosen) => [warnings_of_count(chosen, is_of_search), warnings_of_whole(placement)].concat(),
            None => warnings(placement),
        },
    }
}

fn warnings_of_count(choice: &Choice, is_wanted: fn(&&Warning) -> bool) -> Vec<String> {
    let unconverged = (choice.unconverged > 0).then_some(Warning::Unconverged(choice.unconverged));
    let wanted = chain(&choice.warnings, &unconverged).filter(is_wanted);
    wanted.map(|warning| format!("{}: {warning}", braces(choice.wires))).collect()
}

fn warnings_of_whole(placement: &Placement) -> Vec<String> {
    let stopped = placement.interrupted.then_some(Warning::Stopped);
    chain(&placement.warnings, &stopped).map(Warning::to_string).collect()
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
