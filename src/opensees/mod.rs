//! `flag` and `hysteron` laws as stock OpenSeesPy materials.
//!
//! The backbone is one `ElasticMultiLinear`. A hysteron is an `ElasticPPGap` that re-centres: it carries nothing up to
//! its gap, yields after its width, and unloads at once.

use itertools::Itertools;

use crate::Result;
use crate::law::{Conditions, Model, Term};
use crate::units::ZERO_CELSIUS;

/// Why a law was not written for OpenSees.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MaterialError {
    /// The law of this `kind` is no sum of OpenSees's materials.
    #[error("OpenSees has no stock material for the `{0}` law")]
    NoMaterial(&'static str),
    /// The conditions are impossible.
    #[error("the rate and the absolute temperature must be above zero")]
    Conditions,
}

/// A Python module whose `define(tag)` makes the law, under `conditions`, an OpenSeesPy material.
pub fn material(model: &Model, conditions: Conditions) -> Result<String> {
    model.check()?;
    if !(conditions.rate > 0.0 && conditions.temperature > 0.0) {
        return Err(MaterialError::Conditions.into());
    }
    let terms = model.law.terms(conditions).ok_or(MaterialError::NoMaterial(model.law.name()))?.without_finishes();
    let stress = |strain: f64| terms.backbone.iter().fold(0.0, |sum, term| sum + term.modulus * term.ramp(strain));
    let backbone = corners(&terms.backbone).map(|strain| format!("    ({strain:?}, {:?}),\n", stress(strain)));
    let hysteron = |term: &Term| format!("    ({:?}, {:?}, {:?}),\n", term.onset, term.width.min(1.0), term.modulus);
    let celsius = conditions.temperature - ZERO_CELSIUS;
    Ok(include_str!("material.py")
        .replace("{law}", model.law.name())
        .replace("{conditions}", &format!("at {celsius:.1} C and {:.2e} /s", conditions.rate))
        .replacen("= []", &format!("= [\n{}]", backbone.format("")), 1)
        .replacen("= []", &format!("= [\n{}]", terms.loops.iter().map(hysteron).format("")), 1))
}

/// The strains where the backbone bends, and one on each straight end. OpenSees divides by their differences.
fn corners(ramps: &[Term]) -> impl Iterator<Item = f64> {
    let bends = ramps.iter().flat_map(|ramp| [ramp.onset, ramp.onset + ramp.width]).filter(|&strain| strain < 1.0);
    bends.chain([-1.0, 0.0, 1.0]).sorted_by(f64::total_cmp).dedup_by(|a, b| b - a < 1e-12)
}
