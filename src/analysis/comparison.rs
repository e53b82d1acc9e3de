//! The bare structure beside the braced one.

use serde::Serialize;

use super::{Analysis, Brace, Keep, Problem, Warning};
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
    /// The share by which the wires cut J. There is none where either structure collapses.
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

impl Problem {
    /// Shakes the structure bare, and with the braces of `layout`.
    pub fn compare(&self, layout: &[Brace]) -> Result<Comparison> {
        let analyse = |layout: &[Brace]| self.analyse_twice(layout, Keep::Histories);
        let (braced, bare) = rayon::join(|| analyse(layout), || analyse(&[]));
        Ok(Comparison { braced: braced?, bare: bare? })
    }
}
