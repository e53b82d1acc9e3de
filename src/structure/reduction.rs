//! A structure in modes, as seen from the places where local forces act on it: its ports.
//!
//! What the modes leave out is kept as flexibility between the ports, so the static answer is exact.

use faer::{Mat, MatRef};

use super::damping::Coefficients;
use super::modes::excited_values;
use super::ritz::{Basis, Eigen, noise};
use super::sparse::{columns, measure};
use super::{Damping, Factor, MemberForces, Pattern, StructureError, Sway};

/// The most ports: the flexibility between them then takes 128 MB.
const MAX_PORTS: usize = 4_000;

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
    /// The indices of the modes that the shaking excites.
    pub excited: Vec<usize>,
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
    /// The members' tension, with a row for each. After the modes it has a column for the force on each port,
    /// unless the modes leave nothing out.
    pub axial_forces: Mat<f64>,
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
    /// Each member's tension.
    axial_forces: Vec<&'a Pattern>,
    damping: Damping,
    /// Found with the first modes.
    coefficients: Option<Coefficients>,
    basis: Basis<'a>,
    /// The ports' deformation and the members' tension under a static load on each port, unless complete modes
    /// hold all of it.
    statics: Option<[Mat<f64>; 2]>,
}

impl<'a> Reduction<'a> {
    /// Starts with every mode of a small structure, or a few dozen of a large one.
    pub fn new(
        factor: &'a Factor,
        damping: Damping,
        sways: Vec<&'a Sway>,
        ports: Vec<Pattern>,
        members: &'a [MemberForces],
    ) -> Result<Self, StructureError> {
        StructureError::limit("wire positions and hinges", ports.len(), MAX_PORTS)?;
        let basis = Basis::new(factor, || first_loads(factor, &sways, &ports))?;
        let on_masses = ports.iter().flat_map(|port| &port.0).all(|(dof, _)| factor.massive.binary_search(dof).is_ok());
        let axial_forces: Vec<_> = members.iter().map(|member| &member.axial).collect();
        let statics = (!on_masses || !basis.is_complete()).then(|| statics(factor, &ports, &axial_forces));
        Ok(Self { factor, sways, ports, axial_forces, damping, coefficients: None, basis, statics })
    }

    /// Adds at least half as many modes again.
    pub fn grow(&mut self) -> Result<(), StructureError> {
        self.basis.grow()
    }

    /// The structure in the modes found so far.
    pub fn reduced(&mut self) -> Result<Reduced, StructureError> {
        let modes = self.basis.modes()?;
        let excited = modes.excited(self.factor, &self.sways);
        let damping = self.damping_coefficients(&modes, &excited)?;
        let inertias: Vec<_> = self.sways.iter().map(|sway| self.factor.inertia(sway)).collect();
        let participation = |axis: usize, mode: usize| inertias[axis].col(0).transpose() * modes.shapes.col(mode);
        let floors: Vec<_> = self.sways.iter().flat_map(|sway| sway.floors.iter().cloned()).collect();
        let ports = measure(&self.ports, modes.shapes.as_ref());
        let mut axial_forces = measure(&self.axial_forces, modes.shapes.as_ref());
        let residual = self.statics.as_ref().map(|[flexibility, tension]| {
            let amplitudes =
                Mat::from_fn(ports.ncols(), ports.nrows(), |mode, i| ports[(i, mode)] / modes.values[mode]);
            let (left_out, first) = (&axial_forces * &amplitudes - tension, axial_forces.ncols());
            axial_forces.resize_with(left_out.nrows(), first + left_out.ncols(), |i, j| left_out[(i, j - first)]);
            flexibility - &ports * amplitudes
        });
        Ok(Reduced {
            damping: modes.values.iter().map(|&value| damping.of_mode(value)).collect(),
            excited,
            participation: Mat::from_fn(inertias.len(), modes.values.len(), participation),
            masses: self.sways.iter().zip(&inertias).map(|(sway, load)| sway.influence.measure(load.col(0))).collect(),
            floors: measure(&floors, modes.shapes.as_ref()),
            ports,
            residual,
            axial_forces,
            lag: damping.stiffness,
            complete: self.basis.is_complete(),
            stiffness: modes.values,
            shapes: modes.shapes,
            patterns: self.ports.clone(),
        })
    }

    /// An incomplete basis is not trusted with the periods that set the damping.
    fn damping_coefficients(&mut self, modes: &Eigen, excited: &[usize]) -> Result<Coefficients, StructureError> {
        let values = |wanted| match self.basis.is_complete() {
            true => Ok(excited.iter().map(|&mode| modes.values[mode]).collect()),
            false => excited_values(self.factor, &self.sways, wanted),
        };
        let coefficients = self.coefficients.map_or_else(|| self.damping.coefficients(values), Ok)?;
        Ok(*self.coefficients.insert(coefficients))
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

fn statics(factor: &Factor, ports: &[Pattern], axial_forces: &[&Pattern]) -> [Mat<f64>; 2] {
    let [mut flexibility, mut tension] = [ports.len(), axial_forces.len()].map(|rows| Mat::zeros(rows, ports.len()));
    for (index, batch) in ports.chunks(BATCH).enumerate() {
        let shapes = factor.solve(columns(factor.size(), batch));
        flexibility.subcols_mut(index * BATCH, batch.len()).copy_from(measure(ports, shapes.as_ref()));
        tension.subcols_mut(index * BATCH, batch.len()).copy_from(measure(axial_forces, shapes.as_ref()));
    }
    [flexibility, tension]
}
