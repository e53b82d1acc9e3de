//! A structure in modes, as seen from the places where local forces act on it: its ports.
//!
//! What the modes leave out is kept as flexibility between the ports, so the static answer is exact.

use faer::{Mat, MatRef};

use super::damping::Coefficients;
use super::ritz::{Basis, noise};
use super::sparse::{columns, measure};
use super::{Damping, Factor, Pattern, StructureError, Sway};

/// The most ports: the flexibility between them then takes 128 MB.
const MOST_PORTS: usize = 4_000;

/// How many random mixtures of the ports' loads seed the basis. They find the modes that the floors' loads miss.
const MIXTURES: usize = 16;

/// How many ports are solved for at once.
const BATCH: usize = 64;

/// A structure in modes of unit mass. Each matrix has a column for each mode.
#[derive(Debug, Clone)]
pub struct Reduced {
    /// Each mode's ω².
    pub stiffness: Vec<f64>,
    /// Each mode's 2ζω.
    pub damping: Vec<f64>,
    /// The participation factors, with a row for each axis.
    pub participation: Mat<f64>,
    /// The whole mass along each axis.
    pub masses: Vec<f64>,
    /// The floors' sway, with a row for each floor of each axis.
    pub floors: Mat<f64>,
    /// The ports' deformation, with a row for each.
    pub ports: Mat<f64>,
    /// The flexibility between the ports that the modes leave out, if any.
    pub residual: Option<Mat<f64>>,
    /// The time by which stiffness-proportional damping delays that flexibility.
    pub lag: f64,
    /// Whether every mode is kept.
    pub complete: bool,
    shapes: Mat<f64>,
    patterns: Vec<Pattern>,
}

impl Reduced {
    /// The displacements in full, with a column for each column of modal `amplitudes` and of `forces` on the ports.
    pub fn displacements(&self, factor: &Factor, amplitudes: Mat<f64>, forces: MatRef<'_, f64>) -> Mat<f64> {
        if self.residual.is_none() {
            return &self.shapes * amplitudes;
        }
        // The static answer in full, and the modes for what departs from it.
        let modal = self.ports.transpose() * forces;
        let dynamic = Mat::from_fn(modal.nrows(), modal.ncols(), |i, j| modal[(i, j)] / self.stiffness[i]) + amplitudes;
        let loads: Vec<_> = forces.col_iter().map(|f| Pattern::sum(f.iter().copied().zip(&self.patterns))).collect();
        &self.shapes * dynamic - factor.solve(columns(factor.size(), &loads))
    }
}

/// Ever larger sets of modes for one structure and its ports.
pub struct Reduction<'a> {
    factor: &'a Factor,
    sways: Vec<&'a Sway>,
    ports: Vec<Pattern>,
    damping: Coefficients,
    basis: Basis<'a>,
    /// The static flexibility between the ports, unless complete modes hold all of it.
    flexibility: Option<Mat<f64>>,
}

impl<'a> Reduction<'a> {
    /// Starts with every mode of a small structure, or a few dozen of a large one.
    pub fn new(
        factor: &'a Factor,
        damping: Damping,
        sways: Vec<&'a Sway>,
        ports: Vec<Pattern>,
    ) -> Result<Self, StructureError> {
        StructureError::limit("wire positions and hinges", ports.len(), MOST_PORTS)?;
        let basis = Basis::new(factor, || first_loads(factor, &sways, &ports))?;
        let on_masses = ports.iter().flat_map(|port| &port.0).all(|(dof, _)| factor.massive.binary_search(dof).is_ok());
        let flexibility = (!on_masses || !basis.is_complete()).then(|| flexibility(factor, &ports));
        Ok(Self { factor, sways, ports, damping: damping.coefficients(factor)?, basis, flexibility })
    }

    /// Adds at least half as many modes again.
    pub fn grow(&mut self) -> Result<(), StructureError> {
        self.basis.grow()
    }

    /// The structure in the modes found so far.
    pub fn reduced(&self) -> Result<Reduced, StructureError> {
        let modes = self.basis.modes()?;
        let inertias: Vec<_> = self.sways.iter().map(|sway| self.factor.inertia(sway)).collect();
        let participation = |axis: usize, mode: usize| inertias[axis].col(0).transpose() * modes.shapes.col(mode);
        let floors: Vec<_> = self.sways.iter().flat_map(|sway| sway.floors.iter().cloned()).collect();
        let ports = measure(&self.ports, modes.shapes.as_ref());
        let residual = self.flexibility.as_ref().map(|flexibility| {
            let scaled = Mat::from_fn(ports.nrows(), ports.ncols(), |i, mode| ports[(i, mode)] / modes.values[mode]);
            flexibility - scaled * ports.transpose()
        });
        Ok(Reduced {
            damping: modes.values.iter().map(|&value| self.damping.of_mode(value)).collect(),
            participation: Mat::from_fn(inertias.len(), modes.values.len(), participation),
            masses: self.sways.iter().zip(&inertias).map(|(sway, load)| sway.influence.measure(load.col(0))).collect(),
            floors: measure(&floors, modes.shapes.as_ref()),
            ports,
            residual,
            lag: self.damping.stiffness,
            complete: self.basis.is_complete(),
            stiffness: modes.values,
            shapes: modes.shapes,
            patterns: self.ports.clone(),
        })
    }
}

/// With the ground's and the floors' loads in the basis, the modes left out add nothing static to any sway.
fn first_loads(factor: &Factor, sways: &[&Sway], ports: &[Pattern]) -> Mat<f64> {
    let mut noise = noise();
    let size = |port: &Pattern| port.0.iter().map(|(_, weight)| weight.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let mixtures =
        (0..MIXTURES.min(ports.len())).map(|_| Pattern::sum(ports.iter().map(|port| (noise() / size(port), port))));
    let ground = |sway: &&Sway| Pattern(factor.inertia(sway).col(0).iter().copied().enumerate().collect());
    let floors = sways.iter().flat_map(|sway| sway.floors.iter().cloned());
    columns(factor.size(), &sways.iter().map(ground).chain(floors).chain(mixtures).collect::<Vec<_>>())
}

fn flexibility(factor: &Factor, ports: &[Pattern]) -> Mat<f64> {
    let mut flexibility = Mat::zeros(ports.len(), ports.len());
    for (index, batch) in ports.chunks(BATCH).enumerate() {
        let shapes = factor.solve(columns(factor.size(), batch));
        flexibility.subcols_mut(index * BATCH, batch.len()).copy_from(measure(ports, shapes.as_ref()));
    }
    flexibility
}
