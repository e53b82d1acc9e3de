//! Ending a fitted law's transformation: where final pulls show the end, and otherwise as NiTi usually does.

use itertools::{Itertools, izip};

use super::data::Data;
use super::least_squares::Descent;
use super::pull::Pull;
use super::series::rounded;
use crate::law::{Conditions, Law, Martensite, State, Term};
use crate::units::{Ratio, Stress};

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

/// Ends the transformation of `law`, which was fitted to `data`. A law as published is left as it is.
pub(super) fn end_transformation(law: &mut Law, data: &Data, pulls: &[(&Pull, Conditions)]) -> Option<Stiffening> {
    let shown = pulls.iter().filter(|(pull, _)| pull.stiffens && pull.reach() > data.reach).collect_vec();
    let (martensite, assumed) = match law {
        _ if !shown.is_empty() => (fit(law, data, &shown), false),
        Law::Flag(flag) if let Some((strain, modulus)) = flag.hardening_strain.zip(flag.martensite_modulus) => {
            (Martensite { strain: strain.0, modulus }, false)
        }
        _ => {
            let strain = pulls.iter().map(|(pull, _)| pull.reach()).fold(data.reach.max(USUAL.strain), f64::max);
            let slopes = data.stations().map(|traces| data.final_modulus(&law.kernel(traces[0].conditions())).0);
            (Martensite { strain, modulus: Stress(slopes.fold(USUAL.modulus.0, f64::max)) }, true)
        }
    };
    let martensite = Martensite { strain: rounded(martensite.strain), modulus: Stress(rounded(martensite.modulus.0)) };
    *law = ended(law, martensite)?;
    Some(Stiffening { martensite, assumed })
}

/// The end and the slope with which `law` follows `pulls` best.
fn fit(law: &Law, data: &Data, pulls: &[&(&Pull, Conditions)]) -> Martensite {
    let martensite = |x: &[f64]| Martensite { strain: x[0] * data.reach, modulus: Stress(x[1] * USUAL.modulus.0) };
    let misfit = |x: &[f64]| {
        let law = ended(law, martensite(x)).unwrap_or_else(|| law.clone());
        let errors = pulls.iter().flat_map(|(pull, conditions)| {
            let (kernel, mut state) = (law.kernel(*conditions), State::default());
            izip!(&pull.strain, &pull.stress)
                .map(move |(&at, stress)| kernel.advance(&mut state, at, 0.0).stress / stress.max(1.0) - 1.0)
        });
        errors.collect_vec()
    };
    let furthest = pulls.iter().map(|(pull, _)| pull.reach() / data.reach).fold(1.0, f64::max);
    let mut x = [0.5 * (1.0 + furthest), 1.0];
    Descent::new(60, 1e-6).minimise(&misfit, &mut x, &[[1.0, furthest], [0.05, 10.0]]);
    martensite(&x)
}

/// `law` with its transformation ended, if it is a safe law.
fn ended(law: &Law, martensite: Martensite) -> Option<Law> {
    let (mut law, Martensite { strain, modulus }) = (law.clone(), martensite);
    match &mut law {
        Law::Flag(flag) => {
            let strain = flag.hardening_strain.map_or(strain, |own| own.0.min(strain));
            (flag.hardening_strain, flag.martensite_modulus) = (Some(Ratio(strain)), Some(modulus));
        }
        Law::Hysteron(law) => law.stations.iter_mut().for_each(|station| {
            station.loops.iter_mut().for_each(|term| term.finish = term.finish.min(strain));
            // The last ramp carries the plateau on from the largest loop.
            let plateau = station.backbone.pop().filter(|last| strain > last.onset);
            station.backbone.extend(plateau.map(|last| Term { width: rounded(strain - last.onset), ..last }));
            station.backbone.push(Term::new(strain, f64::INFINITY, modulus.0));
        }),
        Law::Ode(law) => law.domain.martensite = Some(martensite),
        Law::Gabp(law) => law.domain.martensite = Some(martensite),
        Law::Viscous(_) | Law::Lagged(_) => return None,
    }
    Some(law)
}
