//! What a checking engineer must know of the model behind the figures.

use itertools::{Itertools, chain};

use super::number::{fixed, short};
use super::words::counted;
use super::{Table, fit};
use crate::analysis::{Analysis, Case, Link, Problem, Wires};
use crate::law::Model;
use crate::structure::{Damping, Structure};
use crate::units::{ZERO_CELSIUS, significant};

/// A smaller error of the energy balance, in per cent, is rounding.
const MIN_ENERGY_ERROR: f64 = 0.001;

/// The first periods of the bare structure, each with the damping that it really has.
pub fn periods(analysis: &Analysis) -> Table {
    let numbers = (1..=analysis.periods_s.len()).map(|number| format!("mode {number}"));
    let mut table = Table::new(chain([String::new()], numbers));
    table.row(chain(["period (s)".into()], analysis.periods_s.iter().map(|&period| fixed(period, 3))));
    table.row(chain(["damping (%)".into()], analysis.damping_ratios.iter().map(|ratio| fixed(100.0 * ratio, 2))));
    table.captioned("The first modes of the bare structure that the shaking excites")
}

/// The modelling assumptions, a subject to each item.
pub fn assumptions(problem: &Problem, analysis: &Analysis) -> Vec<String> {
    let wires = problem.wires.as_ref().filter(|_| !analysis.positions.is_empty());
    let shaking = format!(
        "The ground moves along {} only, alike at every support. A storey's drift is that of its floors' mean sway, and so \
         leaves out twist. Residual drift is read once the structure has come to rest.",
        analysis.axes.join(" and ")
    );
    let left_out = "Not modelled: vertical shaking, the soil, the slip or failure of connections, and the fatigue of wire or steel.";
    let start = [members(problem), gravity(&problem.structure), damping(problem.damping)];
    chain!(start, wires.map(braces), [shaking, numerics(analysis), left_out.into()]).collect()
}

fn members(problem: &Problem) -> String {
    let Structure { members, hinges, grid, .. } = &problem.structure;
    let model = match (members.len(), grid) {
        (_, None) => {
            format!("The structure is given as matrices, with {} degrees of freedom.", problem.structure.size())
        }
        (0, _) => "The structure is a shear building: each storey is one spring, and no member is checked.".into(),
        (count, _) => format!("The structure is a frame of {}, between their centre lines.", counted(count, "member")),
    };
    let floors =
        " Its floors are rigid, so the force that the braces put into the beams and collectors is not checked.";
    let model = model + if members.iter().any(|member| member.axial.0.is_empty()) { floors } else { "" };
    if hinges.is_empty() {
        return model + " It stays elastic, whatever its stresses.";
    }
    let axial = match hinges.iter().any(|hinge| hinge.interaction.is_some()) {
        true => " A column's hinges weaken with its axial force.",
        false => "",
    };
    format!(
        "{model} It can yield in {}, which are bilinear with kinematic hardening and never degrade.{axial} A storey drift of {} % \
         counts as a collapse.",
        counted(hinges.len(), "place"),
        short(100.0 * problem.collapse_drift_ratio())
    )
}

fn gravity(structure: &Structure) -> String {
    match (structure.p_delta, structure.gravity.0.is_empty() || structure.members.is_empty()) {
        (true, _) => "Gravity acts, with its P-Delta effect.",
        (false, false) => "The weight counts in the members' forces. Its P-Delta effect is left out.",
        (false, true) => "No P-Delta effect is added to the stiffness.",
    }
    .into()
}

fn damping(damping: Damping) -> String {
    let rayleigh = |ratio: f64, at: String| {
        format!(
            "Damping is Rayleigh's, on the bare structure's first stiffness: {} % of critical {at}.",
            short(100.0 * ratio)
        )
    };
    match damping {
        Damping::Periods(ratio, [first, second]) => rayleigh(ratio, format!("at {first} s and {second} s")),
        Damping::Modes(ratio, [first, second]) => rayleigh(ratio, format!("in modes {first} and {second}")),
        Damping::Uniform(ratio) => {
            format!("Damping is {} % of critical in every mode of the bare structure.", short(100.0 * ratio))
        }
    }
}

fn braces(wires: &Wires) -> String {
    let fitted = match (wires.prestrain, wires.slack) {
        (0.0, 0.0) => "just taut".into(),
        (0.0, slack) => format!("with {} mm of slack", short(1e3 * slack)),
        (prestrain, _) => format!("with a pre-strain of {} %", short(100.0 * prestrain)),
    };
    let link = match wires.link {
        Link::Rigid => "is rigid".into(),
        Link::Stiffness(stiffness) => format!("is a spring of {} kN/mm", short(1e-6 * stiffness)),
        Link::Bar { modulus, area_ratio } => {
            format!("is an elastic bar of {} GPa, with {area_ratio} times the wires' area", short(1e-9 * modulus))
        }
    };
    format!(
        "A brace is a bundle of {} mm wires, fitted {fitted}. The rest of its length {link}. A wire that strains by more than {} % \
         fails the run. The mass of wire is that of the working lengths, with nothing for anchoring them.",
        short(1e3 * wires.diameter),
        short(100.0 * wires.strain_limit)
    )
}

fn numerics(analysis: &Analysis) -> String {
    let check = analysis.truncation.map(|change| format!(" The last third of the modes changed {change}."));
    format!(
        "Newmark's method is used in {}, with steps down to {} s. The energy balance is out by {} % at most.{}",
        counted(analysis.modes, "mode"),
        analysis.step_s,
        short(significant(100.0 * analysis.worst.energy_error, 1).max(MIN_ENERGY_ERROR)),
        check.unwrap_or_default()
    )
}

/// The law of each case, and the conditions that it is used in.
pub fn laws(cases: &[Case]) -> Table {
    let mut table = Table::new(["law", "error of its fit (% of peak)", "air (C)", "rate held (/s)", "self-heating"]);
    for case in cases {
        let (model, conditions) = (case.model.model(), case.conditions());
        let air = conditions.map(|held| held.temperature).or(case.exposure.temperature);
        let rate =
            conditions.filter(|_| model.is_some_and(|model| model.tested_rates().is_some())).map(|held| held.rate);
        table.row([
            model.map_or_else(|| "another tool's FMU".into(), fit::summary),
            fixed(100.0 * model.and_then(|model| model.fit.as_ref()).map_or(f64::NAN, |fit| fit.relative_rmse), 1),
            fixed(air.unwrap_or(f64::NAN) - ZERO_CELSIUS, 1),
            rate.or(case.exposure.rate).map_or_else(|| "-".into(), |rate| format!("{rate:.1e}")),
            model.map_or("-", |_| if case.heat().is_some_and(|heat| heat.self_heating) { "yes" } else { "no" }).into(),
        ]);
    }
    table.compact().captioned("The law in each case. The error is the root mean square on the test that it fits worst")
}

/// Where each law came from.
pub fn origins(wires: &Wires) -> impl Iterator<Item = String> {
    let origin = |model: &Model| match &model.fit {
        Some(fit) => format!("The {} law was fitted to {}.", model.law.name(), fit.files.iter().join(", ")),
        None => format!("The {} law was given by its parameters, and was not fitted to tests.", model.law.name()),
    };
    wires.models.iter().filter_map(|named| named.model.model()).map(origin)
}
