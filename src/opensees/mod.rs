//! `flag` and `hysteron` laws as stock OpenSeesPy materials.
//!
//! The backbone is one `ElasticMultiLinear`. A hysteron is an `ElasticPPGap` that re-centres: it carries nothing up to
//! its gap, yields after its width, and unloads at once.

use itertools::Itertools;

use crate::Result;
use crate::law::{Conditions, Excursion, Model, Term, Terms, Thermal};
use crate::series::interpolate;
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
    /// The wire would keep a residual strain, which these materials cannot.
    #[error("the wire is too cold to re-centre at this temperature, and OpenSees's stock materials cannot show that")]
    TooCold,
}

/// A Python module whose `define(tag)` makes the law, under `conditions`, an OpenSeesPy material.
///
/// The material is isothermal: it leaves out self-heating.
pub fn material(model: &Model, conditions: Conditions) -> Result<String> {
    model.check()?;
    if !(conditions.rate > 0.0 && conditions.temperature > 0.0) {
        return Err(MaterialError::Conditions.into());
    }
    let terms = model.law.terms(conditions).ok_or(MaterialError::NoMaterial(model.law.name()))?.without_finishes();
    if let Some(Excursion::TooCold { .. }) = model.temperature_failure(conditions) {
        return Err(MaterialError::TooCold.into());
    }
    let terms = match model.law.kernel(conditions).thermal() {
        Some(thermal) if thermal.shift != 0.0 => shifted(terms, thermal),
        _ => terms,
    };
    let stress = |strain: f64| stress_of(&terms.backbone, strain);
    let backbone = corners(&terms.backbone).map(|strain| format!("    ({strain:?}, {:?}),\n", stress(strain)));
    let hysteron = |term: &Term| format!("    ({:?}, {:?}, {:?}),\n", term.onset, term.width.min(1.0), term.modulus);
    let celsius = conditions.temperature - ZERO_CELSIUS;
    Ok(include_str!("material.py")
        .replace("{law}", model.law.name())
        .replace("{conditions}", &format!("at {celsius:.1} C and {:.2e} /s", conditions.rate))
        .replacen("= []", &format!("= [\n{}]", backbone.format("")), 1)
        .replacen("= []", &format!("= [\n{}]", terms.loops.iter().map(hysteron).format("")), 1))
}

/// The sum with both plateaus moved by the shift. That is exact for a warmer wire and for a flag. For other cold wires
/// it is exact on the plateaus, since a sum of materials cannot go slack.
fn shifted(Terms { backbone, loops }: Terms, thermal: &Thermal) -> Terms {
    let (strain_shift, stress_drop) = (thermal.shift * thermal.compliance, (-thermal.shift).max(0.0));
    let strains = corners(&backbone).filter(|&strain| strain >= 0.0).collect_vec();
    let stresses = strains.iter().map(|&strain| stress_of(&backbone, strain)).collect_vec();
    // Where the backbone has risen by as much as the cold takes off it.
    let taut = interpolate(&stresses, &strains, stress_drop);
    let ramps = backbone.iter().map(|ramp| {
        let onset = ramp.onset.max(taut);
        Term::new((onset + strain_shift).max(0.0), ramp.width - (onset - ramp.onset), ramp.modulus)
    });
    Terms {
        backbone: ramps
            .chain([Term::new(0.0, strain_shift, thermal.modulus)])
            .filter(|ramp| ramp.width > 0.0)
            .collect(),
        loops: loops.iter().map(|term| Term { onset: (term.onset + strain_shift).max(0.0), ..*term }).collect(),
    }
}

fn stress_of(ramps: &[Term], strain: f64) -> f64 {
    ramps.iter().fold(0.0, |sum, ramp| sum + ramp.modulus * ramp.ramp(strain))
}

/// The strains where the backbone bends, and one on each straight end. OpenSees divides by their differences.
fn corners(ramps: &[Term]) -> impl Iterator<Item = f64> {
    let bends = ramps.iter().flat_map(|ramp| [ramp.onset, ramp.onset + ramp.width]).filter(|&strain| strain < 1.0);
    bends.chain([-1.0, 0.0, 1.0]).sorted_by(f64::total_cmp).dedup_by(|a, b| b - a < 1e-12)
}
