//! The stepper's batched form, which shakes sixteen layouts at once, each in a SIMD lane.
//!
//! It is an approximation, for screening. It keeps the modes that matter and the rest as static flexibility, works in
//! single precision, and extrapolates the ports' forces through a step instead of iterating them.

mod group;
mod law;
mod matrix;

use std::sync::Arc;

use faer::Mat;
use itertools::{Itertools, chain};

use super::{Installed, Plant, Rows};
use crate::law::{Exposure, Model, Term, Terms, Thermal};

/// Extrapolating a force from the last two is stable while a port gives way by less than a third of what pulls it.
const STABLE_GAIN: f64 = 0.3;

/// Modes within this ratio of the first's ω², or about three times its frequency, answer dynamically to the braces.
const DYNAMIC_RANGE: f64 = 10.0;

/// How often a run is asked whether it can end. Asking costs about as much as a step.
pub(crate) const STEPS_PER_CHECK: usize = 64;

/// The peaks of one layout so far.
pub struct BatchPeaks {
    /// By storey of each axis.
    pub drifts: Vec<f64>,
    /// By floor of each axis, if they are needed.
    pub accelerations: Vec<f64>,
    /// By brace. Zeros follow where another layout has more braces.
    pub strains: Vec<f64>,
}

/// A law as the batch takes it.
#[derive(Clone)]
pub struct BatchLaw {
    terms: Terms,
    /// Where the wire's temperature shifts the terms.
    thermal: Option<Thermal>,
    /// That of the air, K.
    temperature: f64,
}

impl BatchLaw {
    /// There is none unless the law is a sum of terms.
    pub fn new(model: &Model, exposure: &Exposure) -> Option<Self> {
        let kernel = model.kernel(exposure);
        let (conditions, thermal) = (kernel.conditions(), kernel.thermal().copied().filter(Thermal::acts));
        Some(Self { terms: model.law.terms(conditions)?, thermal, temperature: conditions.temperature })
    }
}

/// A plant, cut down to some of its modes.
pub struct Batch {
    plant: Arc<Plant>,
    law: BatchLaw,
    /// The law's largest tangent.
    modulus: f64,
    modes: Vec<usize>,
    drifts: Rows,
    /// The flexibility between the ports that these modes leave out.
    residual: Mat<f64>,
    /// How far each port gives way within the longest step, for a unit of force at another.
    within_step: Mat<f64>,
}

/// The ground's acceleration along each axis, at time zero and after each step.
#[derive(Clone, Copy)]
pub struct Shaking<'a> {
    pub step: f64,
    pub ground: &'a [[f32; 2]],
    pub needs_accelerations: bool,
}

impl Batch {
    /// The layouts in the widest register.
    pub const WIDTH: usize = super::wide::MAX_LANES;

    /// Keeps the so many `modes` that matter most to the `typical` brace of each position. The hinges must be
    /// storeys, for those of members need iterating.
    pub fn new(plant: Arc<Plant>, typical: &[Installed], law: BatchLaw, modes: usize, longest_step: f64) -> Self {
        let modulus = steepest(&law.terms).max(law.thermal.map_or(0.0, |thermal| thermal.modulus));
        let ports = plant.hinge_ports().end;
        let flexibility = |modes: &[usize], inertia: f64| {
            let shape = |port, mode: usize| plant.ports.row(port)[mode] / (inertia + plant.stiffness[mode]).sqrt();
            let shapes = Mat::from_fn(ports, modes.len(), |port, column| shape(port, modes[column]));
            &shapes * shapes.transpose()
        };
        let ranked = by_importance(&plant, typical, modulus);
        let (modes, left_out) = ranked.split_at(modes);
        let given = Mat::from_fn(ports, ports, |i, j| plant.residual.as_ref().map_or(0.0, |rows| rows.row(j)[i]));
        let residual = flexibility(left_out, 0.0) + given;
        let within_step = flexibility(modes, (plant.newmark.beta * longest_step.powi(2)).recip()) + &residual;
        Self { drifts: plant.drifts(), modes: modes.into(), plant, law, modulus, residual, within_step }
    }

    /// Whether extrapolation is sure not to diverge with these braces, by Gershgorin's bound.
    pub fn is_stable(&self, braces: &[Installed]) -> bool {
        let ports = stiffnesses(&self.plant, braces, self.modulus).map(|(port, k)| (port, k.sqrt())).collect_vec();
        let gain = |row: usize| ports.iter().map(|&(port, k)| k * self.within_step[(port, row)].abs()).sum::<f64>();
        ports.iter().all(|&(row, k)| k * gain(row) < STABLE_GAIN)
    }

    /// Each layout's peaks, and the most steps taken. A run may end once `can_end` holds for its index and peaks.
    pub fn shake(
        &self,
        layouts: &[Vec<Installed>],
        shaking: Shaking<'_>,
        can_end: &dyn Fn(usize, &BatchPeaks) -> bool,
    ) -> (Vec<BatchPeaks>, usize) {
        pulp::Arch::new().dispatch(group::Job { batch: self, layouts, shaking, can_end })
    }

    /// Whether its modes leave out no flexibility, as in a shear building. A step then takes about a quarter less time.
    fn is_complete(&self) -> bool {
        self.plant.residual.is_none() && self.modes.len() == self.plant.stiffness.len()
    }

    /// A bound on how many times stiffer these braces make the structure.
    fn stiffening(&self, braces: &[Installed]) -> f64 {
        let loads = |port: usize| self.plant.ports.row(port).iter().zip(&self.plant.stiffness);
        let flexibility = |port| loads(port).map(|(load, stiffness)| load * load / stiffness).sum::<f64>();
        1.0 + braces.iter().map(|brace| brace.stiffness(self.modulus) * flexibility(brace.port)).sum::<f64>()
    }
}

/// The port of each of `braces` and then of each hinge, with the steepest that its force can change.
fn stiffnesses(plant: &Plant, braces: &[Installed], modulus: f64) -> impl Iterator<Item = (usize, f64)> {
    let hinges = plant.hinge_ports().zip(plant.hinges.iter().map(|hinge| hinge.return_stiffness().recip()));
    chain(braces.iter().map(move |brace| (brace.port, brace.stiffness(modulus))), hinges)
}

/// The largest tangent of a law. It can rise only where a term starts or ends.
fn steepest(law: &Terms) -> f64 {
    let tangent = |strain: f64| {
        let ramps = law.backbone.iter().filter(|ramp| (ramp.onset..ramp.onset + ramp.width).contains(&strain));
        ramps
            .chain(law.loops.iter().filter(|term| (term.onset..term.finish).contains(&strain)))
            .map(|term| term.modulus)
            .sum::<f64>()
    };
    let corners = |term: &Term| [term.onset, term.onset + term.width, term.finish];
    chain(&law.backbone, &law.loops).flat_map(corners).map(tangent).fold(0.0, f64::max)
}

/// A mode matters by its share of the floors' sway, and by the part of the ports' flexibility that is not static.
fn by_importance(plant: &Plant, braces: &[Installed], modulus: f64) -> Vec<usize> {
    let (modes, ports) = (0..plant.stiffness.len(), stiffnesses(plant, braces, modulus).collect_vec());
    let norm = |rows: &Rows, mode| (0..rows.count()).map(|row| f64::powi(rows.row(row)[mode], 2)).sum::<f64>().sqrt();
    let sway = |mode: usize| norm(&plant.floors, mode) * norm(&plant.participation, mode) / plant.stiffness[mode];
    let all_sway: f64 = modes.clone().map(sway).sum();
    let importance = |mode: usize| {
        let loads = ports.iter().map(|&(port, k)| k * plant.ports.row(port)[mode].powi(2));
        let dynamic = (DYNAMIC_RANGE * plant.stiffness[0] / plant.stiffness[mode]).min(1.0);
        sway(mode) / all_sway + dynamic * loads.sum::<f64>() / (ports.len() as f64 * plant.stiffness[mode])
    };
    let ranked = modes.map(|mode| (importance(mode), mode)).sorted_by(|a, b| b.0.total_cmp(&a.0));
    ranked.map(|(_, mode)| mode).collect()
}
