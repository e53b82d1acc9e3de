//! A reduced structure, laid out for the solver.

use faer::Mat;
use itertools::Itertools;

use super::Problem;
use crate::solver::{BilinearSpring, ColumnHinges, Plant, Rows};
use crate::structure::{Axis, Hinge, Reduced};

/// The first `positions` ports of `reduced` are the braces'.
pub(super) fn plant(problem: &Problem, reduced: &Reduced, positions: usize) -> Plant {
    let (structure, gravity) = (&problem.structure, reduced.gravity.col(0));
    let rows = |matrix: &Mat<f64>| Rows::from_fn(matrix.nrows(), matrix.ncols(), |row, mode| matrix[(row, mode)]);
    let symmetric = |matrix: &Mat<f64>| Rows::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(j, i)]);
    let (columns, gauged) = column_hinges(&structure.hinges);
    let (modes, hinges) = (reduced.stiffness.len(), structure.hinges.len());
    let hinge_force = |row: usize, gauge: usize| match (gauge.checked_sub(hinges), &reduced.residual) {
        (Some(column), _) => {
            reduced.axial_forces[(gauged[column], row)] / structure.members[gauged[column]].squash_load
        }
        (None, Some(residual)) if row >= modes => -residual[(positions + gauge, row - modes)],
        (None, _) => reduced.ports[(positions + gauge, row)],
    };
    let moments = structure.hinges.iter().map(|hinge| hinge.elastic_force.measure(gravity) + hinge.fixed_end);
    let axial = gauged
        .iter()
        .map(|&index| &structure.members[index])
        .map(|member| member.axial.measure(gravity) / member.squash_load);
    Plant {
        axes: problem.axes().iter().map(Axis::to_string).collect(),
        masses: reduced.masses.clone(),
        heights: structure.heights.clone(),
        stiffness: reduced.stiffness.clone(),
        damping: reduced.damping.clone().into(),
        lag: reduced.lag,
        exact_chord: problem.exact_chord(),
        first_hinge: positions,
        newmark: problem.settings.newmark,
        participation: rows(&reduced.participation),
        floors: rows(&reduced.floors),
        ports: rows(&reduced.ports),
        residual: reduced.residual.as_ref().map(symmetric),
        hinges: structure.hinges.iter().enumerate().map(bilinear_spring).collect(),
        columns,
        hinge_forces: Rows::from_fn(reduced.axial_forces.ncols(), hinges + gauged.len(), hinge_force),
        gravity_forces: moments.chain(axial).collect(),
    }
}

fn bilinear_spring((index, hinge): (usize, &Hinge)) -> BilinearSpring {
    let Hinge { stiffness, strength, hardening, carry_over, .. } = *hinge;
    let (partner, carry_over) = carry_over.unwrap_or((index, 0.0));
    BilinearSpring { stiffness, strength, hardening, partner, carry_over }
}

/// The hinges whose strength follows an axial force, and the index of the member behind each gauge.
fn column_hinges(hinges: &[Hinge]) -> (Vec<ColumnHinges>, Vec<usize>) {
    let gauged = hinges.iter().filter_map(|hinge| Some(hinge.interaction?.0)).dedup().collect_vec();
    let column = |(index, hinge): (usize, &Hinge)| {
        let ((member, interaction), partner) =
            (hinge.interaction?, hinge.carry_over.map_or(index, |(partner, _)| partner));
        let gauge = hinges.len() + gauged.iter().position(|&known| known == member)?;
        (index <= partner).then_some(ColumnHinges { hinges: [index, partner], gauge, interaction })
    };
    (hinges.iter().enumerate().filter_map(column).collect(), gauged)
}
