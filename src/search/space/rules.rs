//! The positions that a search may fill, and which of them go together.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::symmetry::Images;
use crate::InvalidValue;
use crate::analysis::Problem;
use crate::search::Options;
use crate::search::error::{invalid, require};

/// Positions that are filled or left empty together: one, two or four, rising.
pub type Unit = Vec<usize>;

pub(in crate::search) struct Rules {
    /// What is always filled.
    pub fixed: Vec<Unit>,
    /// What there is to choose from.
    pub units: Vec<Unit>,
}

impl Rules {
    pub fn new(problem: &Problem, options: &Options) -> Result<Self, InvalidValue> {
        check_lists(problem, options)?;
        let (axes, braces) = (problem.axes(), &problem.structure.positions);
        let images = Images::new(&problem.structure);
        let is_barred = |position: &usize| options.forbidden.contains(position) || braces[position - 1].left_out;
        // A position's partners may not exist, as for a lone brace between two nodes.
        let unit = |position: usize| {
            let mut unit = BTreeSet::from([position]);
            if options.pairs {
                unit.insert(images.opposite(position)?);
            }
            if options.symmetric {
                let axis = braces[position - 1].diagonal.or(axes.first().copied())?;
                unit.extend(unit.iter().map(|&each| images.mirrored(each, axis)).collect::<Option<Vec<_>>>()?);
            }
            Some(Unit::from_iter(unit)).filter(|unit| !unit.iter().any(is_barred))
        };
        let alone =
            |at| invalid("fixed", format!("has position {at}, which needs a partner that is forbidden or missing"));
        let fixed = options.fixed.iter().map(|&position| unit(position).ok_or_else(|| alone(position)));
        let fixed: BTreeSet<Unit> = fixed.try_collect()?;

        let is_shaken = |&position: &usize| braces[position - 1].diagonal.is_none_or(|axis| axes.contains(&axis));
        let allowed: BTreeSet<usize> = match &options.allowed {
            Some(allowed) => allowed.iter().copied().collect(),
            None => (1..=braces.len()).filter(is_shaken).collect(),
        };
        let is_free = |unit: &Unit| unit.iter().all(|each| allowed.contains(each)) && !fixed.contains(unit);
        let units = allowed.iter().filter_map(|&position| unit(position)).filter(is_free).unique().collect_vec();
        let key = if options.allowed.is_some() { "allowed" } else { "forbidden" };
        require(units.len() + fixed.len() > 0, key, "leaves no position for a brace")?;
        Ok(Self { fixed: fixed.into_iter().collect(), units })
    }
}

fn check_lists(Problem { structure, .. }: &Problem, options: &Options) -> Result<(), InvalidValue> {
    let (count, allowed) = (structure.positions.len(), options.allowed.as_deref().unwrap_or_default());
    for (key, list) in [("allowed", allowed), ("forbidden", &options.forbidden), ("fixed", &options.fixed)] {
        if let Some(position) = list.iter().find(|position| !(1..=count).contains(position)) {
            return Err(invalid(
                key,
                format!("has position {position}, and this structure has positions 1 to {count}"),
            ));
        }
    }
    if let Some(both) = options.fixed.iter().find(|position| options.forbidden.contains(position)) {
        return Err(invalid("fixed", format!("has position {both}, which is also forbidden")));
    }
    let cause = "needs nodes, which matrices do not have";
    require(!options.pairs || structure.grid.is_some(), "pairs", cause)?;
    require(!options.symmetric || structure.grid.is_some(), "symmetric", cause)
}
