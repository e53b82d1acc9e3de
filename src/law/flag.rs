//! The flag-shaped loop: one hysteron, given by data-sheet figures.

use serde::{Deserialize, Serialize};

use super::branchless::{clamp, larger, when};
use super::check::{self, Checked};
use super::heat::heat_keys;
use super::martensite::Martensite;
use super::material::{Hazard, Material, Step};
use super::state::{Conditions, Response};
use super::terms::{Term, Terms};
use crate::units::{Density, HeatCapacity, Ratio, Stress, StressSlope, Temperature};

/// A flag-shaped loop from data-sheet figures.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flag {
    /// The slope up to the plateau.
    pub modulus: Stress,
    /// The slope of both plateaus.
    pub plateau_modulus: Stress,
    /// Where the upper plateau starts.
    pub activation_stress: Stress,
    /// The loop's height as a share of the activation stress.
    pub beta: f64,
    /// How fast both plateaus rise with the wire's temperature. Without it the law is isothermal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stress_temperature_slope: Option<StressSlope>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heat_capacity: Option<HeatCapacity>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<Density>,
    /// Where the figures above hold. Needed with a slope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_temperature: Option<Temperature>,
    /// Where the upper plateau ends, and the wire is all martensite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hardening_strain: Option<Ratio>,
    /// The slope past the hardening strain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub martensite_modulus: Option<Stress>,
}

impl Flag {
    fn check_temperature(&self) -> Checked {
        self.reference_temperature.map_or(Ok(()), |reference| check::positive(reference.0, "reference_temperature"))?;
        let has_reference = self.stress_temperature_slope.is_none() || self.reference_temperature.is_some();
        check::require(has_reference, "stress_temperature_slope", "needs a `reference_temperature`")
    }

    fn check_hardening(&self) -> Checked {
        match (self.hardening_strain, self.martensite_modulus) {
            (None, None) => Ok(()),
            (Some(_), None) => check::require(false, "hardening_strain", "needs a `martensite_modulus`"),
            (None, Some(_)) => check::require(false, "martensite_modulus", "needs a `hardening_strain`"),
            (Some(strain), Some(modulus)) => {
                check::strain(strain.0, "hardening_strain")?;
                let past_activation = strain.0 * self.modulus.0 > self.activation_stress.0;
                check::require(past_activation, "hardening_strain", "must lie past the start of the plateau")?;
                check::positive_stress(modulus.0, "martensite_modulus")
            }
        }
    }
}

impl Material for Flag {
    type Kernel = FlagKernel;
    /// The transformed strain.
    type Memory = f64;

    const DESCRIPTION: &str = "One flag-shaped loop with straight plateaus. The wire is slack below zero strain.";

    fn check(&self) -> Checked {
        check::positive_stress(self.modulus.0, "modulus")?;
        check::positive_stress(self.activation_stress.0, "activation_stress")?;
        check::stress(self.plateau_modulus.0, "plateau_modulus")?;
        let cause = "must not exceed `modulus`: the loop would create energy";
        check::require(self.plateau_modulus <= self.modulus, "plateau_modulus", cause)?;
        let cause = "must be well below `modulus`: check both units";
        check::require(self.activation_stress < self.modulus, "activation_stress", cause)?;
        let cause = "must be from 0 to 1: below, the loop would create energy, and above, the wire would push";
        check::require((0.0..=1.0).contains(&self.beta), "beta", cause)?;
        self.check_temperature()?;
        self.check_hardening()
    }

    fn hazard(&self) -> Option<Hazard> {
        None
    }

    fn kernel(&self, _: Conditions) -> FlagKernel {
        let modulus = self.modulus.0;
        let knee = |share: f64| share * self.activation_stress.0 / modulus;
        FlagKernel {
            modulus,
            softening: modulus - self.plateau_modulus.0,
            onset: knee(1.0 - self.beta),
            activation: knee(1.0),
            finish: self.hardening_strain.map_or(f64::INFINITY, |strain| strain.0),
            martensite_modulus: self.martensite_modulus.unwrap_or_default().0,
        }
    }

    fn initial_memory(_: &FlagKernel) -> f64 {
        0.0
    }

    #[inline(always)]
    fn step(law: &FlagKernel, &from: &f64, Step { strain, .. }: Step, to: &mut f64) -> Response {
        let within = clamp(strain, 0.0, law.finish);
        let transformed = clamp(from, within - law.activation, larger(within - law.onset, 0.0));
        *to = transformed;
        let transforming = (transformed != from) & (transformed > 0.0);
        Response {
            stress: law.modulus * within - law.softening * transformed
                + law.martensite_modulus * larger(strain - law.finish, 0.0),
            tangent: when(strain == within, law.modulus - when(transforming, law.softening))
                + when(strain > law.finish, law.martensite_modulus),
        }
    }

    fn outputs(_: &FlagKernel, &transformed: &f64, _: f64) -> Vec<(&'static str, f64)> {
        vec![("transformed_strain", transformed)]
    }

    fn allows_stress_drive(&self) -> bool {
        self.plateau_modulus.0 > 0.0
    }

    fn end_transformation(&mut self, Martensite { strain, modulus }: Martensite) {
        let strain = self.hardening_strain.map_or(strain, |own| own.0.min(strain));
        (self.hardening_strain, self.martensite_modulus) = (Some(Ratio(strain)), Some(modulus));
    }

    fn martensite(&self) -> Option<Martensite> {
        Some(Martensite { strain: self.hardening_strain?.0, modulus: self.martensite_modulus? })
    }

    fn terms(kernel: &FlagKernel) -> Option<Terms> {
        let FlagKernel { modulus, softening, onset, activation, finish, martensite_modulus } = *kernel;
        let backbone = [
            Term::new(0.0, finish, modulus - softening),
            Term::new(0.0, onset, softening),
            Term::new(finish, f64::INFINITY, martensite_modulus),
        ];
        let loops = vec![Term { onset, width: activation - onset, finish, modulus: softening }];
        Some(Terms { backbone: backbone.into_iter().filter(Term::carries).collect(), loops })
    }

    fn temperatures(&self) -> Option<[f64; 2]> {
        self.reference_temperature.map(|reference| [reference.0; 2])
    }

    heat_keys!();

    #[inline(always)]
    fn dissipation(law: &FlagKernel, from: &f64, to: &f64, _: f64) -> f64 {
        0.5 * law.softening * (law.activation - law.onset) * (to - from).abs()
    }
}

#[derive(Debug, Clone)]
pub(super) struct FlagKernel {
    modulus: f64,
    /// The modulus less the plateau's.
    softening: f64,
    /// The strains where the lower plateau ends, and where the upper one starts and ends.
    onset: f64,
    activation: f64,
    finish: f64,
    martensite_modulus: f64,
}
