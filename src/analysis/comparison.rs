//! The bare structure beside the braced one.

use serde::Serialize;

use super::refine::{is_refused_by_fmu, refine_for};
use super::{Analysis, Brace, Keep, Measure, Problem, Response, Warning, respond};
use crate::Result;

/// Two analyses under the same motions, each with its histories and with its step checked by a second run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// With no wires.
    pub bare: Analysis,
    /// With the layout.
    pub braced: Analysis,
}

impl Comparison {
    /// Shakes the structure bare, and with the braces of `layout`.
    pub fn run(problem: &Problem, layout: &[Brace]) -> Result<Self> {
        if layout.is_empty() {
            return analyse_twice(problem, layout).map(|bare| Self { braced: bare.clone(), bare });
        }
        let (braced, bare) = rayon::join(|| analyse_twice(problem, layout), || analyse_twice(problem, &[]));
        Ok(Self { braced: braced?, bare: bare? })
    }

    /// The share by which the wires cut the sum of peak drifts. There is none where either structure collapses.
    pub fn reduction(&self) -> Option<f64> {
        let [bare, braced] = [&self.bare, &self.braced].map(|analysis| analysis.mean.objective_m);
        (bare.is_finite() && braced.is_finite() && bare > 0.0).then(|| 1.0 - braced / bare)
    }

    /// The warnings of both, each saying which it is about.
    pub fn warnings(&self) -> Vec<String> {
        let about = |name: &'static str| move |warning: &Warning| format!("{name}: {warning}");
        self.braced.warnings.iter().map(about("braced")).chain(self.bare.warnings.iter().map(about("bare"))).collect()
    }
}

/// A given step is run again at half its length, to see what that changes, unless an FMU takes no other.
fn analyse_twice(problem: &Problem, layout: &[Brace]) -> Result<Analysis> {
    let (simulator, responses) = refine_for(problem, layout, Keep::Histories)?;
    let changes = simulator.each_run(|index| {
        let Response { step_change, step_s, figures, .. } = &responses[index];
        let is_fixed = simulator.case(index).is_some_and(|case| case.model.fixed_step(None).is_some());
        if step_change.is_some() || is_fixed {
            return Ok(*step_change);
        }
        match respond(&simulator, layout, index, step_s / 2.0, Keep::Peaks, Measure::ROUGH) {
            Err(error) if is_refused_by_fmu(&error) => Ok(None),
            finer => Ok(Some(figures.change_to(&finer?.figures))),
        }
    })?;
    let checked = |(response, step_change)| Response { step_change, ..response };
    Ok(Analysis::new(&simulator, layout, responses.into_iter().zip(changes).map(checked).collect()))
}
