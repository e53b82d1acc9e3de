//! Ending a fitted law's transformation: where final pulls show the end, and otherwise as NiTi usually does.

use itertools::Itertools;

use super::data::Data;
use super::least_squares::LevenbergMarquardt;
use super::pull::Pull;
use crate::law::{Exposure, Martensite, Model};
use crate::series::rounded;
use crate::units::Stress;

/// Superelastic NiTi in the standard test, ASTM F2516, stiffens from about 6 % strain at about 20 GPa.
const USUAL: Martensite = Martensite { strain: 0.06, modulus: Stress(20e9) };

/// Where a fitted law's transformation ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stiffening {
    /// The strain and the slope.
    pub martensite: Martensite,
    /// Whether they are defaults, because no test showed them.
    pub assumed: bool,
}

/// Ends the transformation of a safe law that was fitted to `data`.
pub(super) fn end_transformation(model: &mut Model, data: &Data, pulls: &[(&Pull, Exposure)]) -> Stiffening {
    let law = &model.law;
    let shown = pulls.iter().filter(|(pull, _)| pull.stiffens && pull.peak_strain() > data.peak_strain).collect_vec();
    let (martensite, assumed) = match law.martensite() {
        _ if !shown.is_empty() => (fit(model, data, &shown), false),
        Some(within_the_loops) => (within_the_loops, false),
        None => {
            let strain =
                pulls.iter().map(|(pull, _)| pull.peak_strain()).fold(data.peak_strain.max(USUAL.strain), f64::max);
            (Martensite { strain, modulus: Stress(data.final_moduli(law).fold(USUAL.modulus.0, f64::max)) }, true)
        }
    };
    let martensite = Martensite { strain: rounded(martensite.strain), modulus: Stress(rounded(martensite.modulus.0)) };
    model.law.end_transformation(martensite);
    Stiffening { martensite, assumed }
}

/// Raises the tested strain to that which every pull reached, unless a wire broke before it yielded.
pub(super) fn extend_tested_strain(model: &mut Model, pulls: &[(&Pull, Exposure)]) {
    let reached = pulls.iter().map(|(pull, _)| if pull.is_brittle { 0.0 } else { rounded(pull.peak_strain()) });
    if let (Some(tested), Some(reached)) = (&mut model.tested, reached.reduce(f64::min)) {
        tested.strain = tested.strain.max(reached);
    }
}

/// The end and the slope with which `model` follows `pulls` best.
fn fit(model: &Model, data: &Data, pulls: &[&(&Pull, Exposure)]) -> Martensite {
    let martensite =
        |x: &[f64]| Martensite { strain: x[0] * data.peak_strain, modulus: Stress(x[1] * USUAL.modulus.0) };
    let misfit = |x: &[f64]| {
        let mut model = model.clone();
        model.law.end_transformation(martensite(x));
        let errors = pulls.iter().flat_map(|(pull, exposure)| {
            let fitted = model.kernel(exposure).stresses(pull.strain.iter().copied()).collect_vec();
            fitted.into_iter().zip(&pull.stress).map(|(fitted, measured)| fitted / measured.max(1.0) - 1.0)
        });
        errors.collect_vec()
    };
    let furthest = pulls.iter().map(|(pull, _)| pull.peak_strain() / data.peak_strain).fold(1.0, f64::max);
    let mut x = [0.5 * (1.0 + furthest), 1.0];
    LevenbergMarquardt::new(60, 1e-6).minimise(&misfit, &mut x, &[[1.0, furthest], [0.05, 10.0]]);
    martensite(&x)
}
