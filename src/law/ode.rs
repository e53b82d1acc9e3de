//! The viscous neural law, made safe at any rate.
//!
//! `stress = f+(strain) + z`. The curve `f+` is the running maximum of the net's rise from zero strain. The
//! overstress `z` follows the strain elastically, within the viscous stress at the rate held for the run.

use serde::{Deserialize, Serialize};

use super::branchless::{clamp, larger, smaller, when};
use super::check::{self, Checked};
use super::heat::heat_keys;
use super::martensite::Martensite;
use super::material::{Hazard, Material, Step};
use super::net::{Domain, Net, logistic};
use super::state::{Conditions, Response};
use crate::units::{Density, HeatCapacity, Stress, StressSlope};

/// The safe form of [`Viscous`](super::Viscous).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ode {
    /// Viscosity times the fastest rate of the domain: half the loop's height there.
    pub viscous_stress: Stress,
    /// The viscous stress goes as this power of the rate. The published law has 1.
    pub rate_exponent: f64,
    /// The overstress never passes this share of the curve's stress, so the wire never pushes.
    pub overstress_share: f64,
    /// The slope of the overstress after a reversal.
    pub modulus: Stress,
    /// How fast both plateaus rise with the wire's temperature. Without it the law is isothermal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stress_temperature_slope: Option<StressSlope>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heat_capacity: Option<HeatCapacity>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<Density>,
    /// Where the net was trained.
    pub domain: Domain,
    /// The curve, from strain and temperature.
    pub net: Net,
}

/// The net is tabulated over so many equal cells of strain, and is linear within each.
const CELLS: usize = 128;

impl Material for Ode {
    type Kernel = OdeKernel;
    /// The stress that flow has relieved.
    type Memory = f64;

    const DESCRIPTION: &str = "A neural curve of stress against strain, plus an overstress that follows the strain \
        elastically within the viscous stress at the rate that is set. The wire is slack below zero strain.";

    fn check(&self) -> Checked {
        check::stress(self.viscous_stress.0, "viscous_stress")?;
        check::require(self.rate_exponent.abs() <= 1.0, "rate_exponent", "must be from -1 to 1")?;
        check::require((0.0..=1.0).contains(&self.overstress_share), "overstress_share", "must be from 0 to 1")?;
        check::stress(self.modulus.0, "modulus")?;
        self.domain.check()?;
        self.net.check(2)
    }

    fn hazard(&self) -> Option<Hazard> {
        None
    }

    fn kernel(&self, conditions: Conditions) -> OdeKernel {
        let Conditions { rate, temperature } = self.domain.nearest(conditions);
        let spacing = self.domain.strain / CELLS as f64;
        let mut curve = [0.0; CELLS + 1];
        for unit in &self.net.units {
            let (start, slope) = (unit.argument(&[0.0, temperature]), unit.weights[0] * spacing);
            for (node, stress) in (0..).zip(&mut curve) {
                *stress += unit.output * logistic(start + slope * f64::from(node));
            }
        }
        let viscous = self.viscous_stress.0 * (rate / self.domain.rate[1].0).powf(self.rate_exponent);
        let mut cells = [Cell::default(); CELLS + 1];
        for node in 0..CELLS {
            let Cell { curve: below, bound, .. } = cells[node];
            let rise = larger(curve[node + 1] - curve[0] - below, 0.0);
            // A bound that opened faster than the overstress can follow would make the stress depend on sampling.
            let opening = smaller(self.overstress_share * rise, self.modulus.0 * spacing);
            let opening = clamp(viscous - bound, 0.0, opening);
            cells[node] = Cell { curve: below, bound, curve_slope: rise / spacing, bound_slope: opening / spacing };
            cells[node + 1] = Cell { curve: below + rise, bound: bound + opening, ..Cell::default() };
        }
        OdeKernel {
            cells,
            spacing,
            cells_per_strain: spacing.recip(),
            modulus: self.modulus.0,
            domain: self.domain.clone(),
        }
    }

    fn initial_memory(_: &OdeKernel) -> f64 {
        0.0
    }

    #[inline(always)]
    fn step(law: &OdeKernel, &from: &f64, Step { strain, .. }: Step, to: &mut f64) -> Response {
        let taut = larger(law.domain.transforming(strain), 0.0);
        let node = ((taut * law.cells_per_strain) as u32).min(CELLS as u32);
        let (cell, past) = (&law.cells[node as usize], taut - f64::from(node) * law.spacing);
        let bound = cell.bound + cell.bound_slope * past;
        let elastic = law.modulus * taut;
        let relieved = clamp(from, elastic - bound, elastic + bound);
        *to = relieved;
        let overstress_slope = when(relieved == from, law.modulus) + when(relieved > from, cell.bound_slope)
            - when(relieved < from, cell.bound_slope);
        let stress = cell.curve + cell.curve_slope * past + (elastic - relieved);
        law.domain.extend(strain, Response { stress, tangent: cell.curve_slope + overstress_slope })
    }

    fn outputs(law: &OdeKernel, relieved: &f64, strain: f64) -> Vec<(&'static str, f64)> {
        vec![("overstress_pa", law.modulus * law.domain.transforming(strain).max(0.0) - relieved)]
    }

    fn temperatures(&self) -> Option<[f64; 2]> {
        Some(self.domain.temperature.map(|temperature| temperature.0))
    }

    heat_keys!();

    #[inline(always)]
    fn dissipation(law: &OdeKernel, from: &f64, to: &f64, strain: f64) -> f64 {
        let overstress = law.modulus * larger(law.domain.transforming(strain), 0.0) - to;
        (overstress * (to - from)).abs() / larger(law.modulus, 1.0)
    }

    fn end_transformation(&mut self, martensite: Martensite) {
        self.domain.martensite = Some(martensite);
    }
}

/// The curve and the overstress's bound at a node, and their slopes up to the next.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    curve: f64,
    bound: f64,
    curve_slope: f64,
    bound_slope: f64,
}

#[derive(Debug, Clone)]
pub(super) struct OdeKernel {
    /// The last one is level, and has no end.
    cells: [Cell; CELLS + 1],
    spacing: f64,
    cells_per_strain: f64,
    modulus: f64,
    domain: Domain,
}
