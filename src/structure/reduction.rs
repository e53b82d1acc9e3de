//! A structure in modes, as seen from the places where local forces act on it: its ports.
//!
//! What the modes leave out is kept as flexibility between the ports, so the static answer is exact.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::damping::Coefficients;
use super::modes::excited_values;
use super::ritz::{Basis, Eigen, noise};
use super::sparse::{columns, measure};
use super::{Damping, Factor, Pattern, Structure, StructureError, Sway};

/// The most ports: the flexibility between them then takes 128 MB.
const MAX_PORTS: usize = 4_000;

/// How many random mixtures of the ports' loads seed the basis. They find the modes that the floors' loads miss.
const MIXTURES: usize = 16;

/// How many ports are solved for at once.
const BATCH: usize = 48;

/// With fewer numbers than this in all their shapes, solving takes less time than starting threads.
const WORTH_THREADS: usize = 100_000;

/// A mode is taken as static if its frequency is this many times the first's, and it barely sways the floors. Such are
/// the modes in which members only stretch: the ground does not excite them, and the ports load them slowly.
const STIFF: f64 = 20.0;

/// The share of a mode's kinetic energy in the floors' sway, under which it barely sways them.
const STILL_FLOORS: f64 = 1e-3;

/// Those modes are kept if together they give way by more than this share of a brace's own stretch, since so stiff a
/// brace sets them ringing as it comes taut.
const MAX_GIVE: f64 = 0.1;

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
    /// Whether a larger basis would add nothing.
    pub complete: bool,
    /// The displacements under gravity, as one column.
    pub gravity: Mat<f64>,
    shapes: Mat<f64>,
    patterns: Vec<Pattern>,
}

impl Reduced {
    /// The displacements from those under gravity, with a column for each column of modal `amplitudes` and of `forces` on the ports.
    pub fn displacements(&self, factor: &Factor, amplitudes: Mat<f64>, forces: MatRef<'_, f64>) -> Mat<f64> {
        if self.residual.is_none() {
            return &self.shapes * amplitudes;
        }
        // The static answer in full, and the modes for what departs from it.
        let modal = self.ports.transpose() * forces;
        let dynamic = Mat::from_fn(modal.nrows(), modal.ncols(), |i, j| modal[(i, j)] / self.stiffness[i]) + amplitudes;
        let mut loads = Mat::zeros(factor.size(), forces.ncols());
        for (column, forces) in forces.col_iter().enumerate() {
            for (&force, port) in forces.iter().zip(&self.patterns).filter(|(force, _)| **force != 0.0) {
                port.0.iter().for_each(|&(dof, weight)| loads[(dof, column)] += force * weight);
            }
        }
        &self.shapes * dynamic - factor.solve(&loads)
    }
}

/// Ever larger sets of modes for one structure and its ports.
pub struct Reduction<'a> {
    factor: &'a Factor,
    sways: Vec<&'a Sway>,
    ports: Vec<Pattern>,
    /// A bound on the stiffness of a brace on each of the first ports.
    brace_stiffnesses: Vec<f64>,
    gravity: Mat<f64>,
    /// Each member's tension.
    axial_forces: Vec<&'a Pattern>,
    damping: Damping,
    /// Found with the first modes.
    coefficients: Option<Coefficients>,
    basis: Basis<'a>,
    /// Found once the modes have left any of it out.
    statics: Option<Statics>,
}

impl<'a> Reduction<'a> {
    /// Starts with every mode of a small structure, or a few dozen of a large one.
    pub fn new(
        structure: &'a Structure,
        factor: &'a Factor,
        damping: Damping,
        sways: Vec<&'a Sway>,
        ports: Vec<Pattern>,
        brace_stiffnesses: Vec<f64>,
    ) -> Result<Self, StructureError> {
        StructureError::limit("wire positions and hinges", ports.len(), MAX_PORTS)?;
        Ok(Self {
            basis: Basis::new(factor, || first_loads(factor, &sways, &ports))?,
            gravity: factor.solve(&columns(factor.size(), std::slice::from_ref(&structure.gravity))),
            axial_forces: structure.members.iter().map(|member| &member.axial).collect(),
            coefficients: None,
            statics: None,
            factor,
            sways,
            ports,
            brace_stiffnesses,
            damping,
        })
    }

    /// Adds at least half as many modes again.
    pub fn grow(&mut self) -> Result<(), StructureError> {
        self.basis.grow()
    }

    /// The structure in the modes found so far.
    pub fn reduced(&mut self) -> Result<Reduced, StructureError> {
        let mut modes = self.basis.modes()?;
        let has_static = self.drop_stiff_modes(&mut modes);
        let on_mass = |(dof, _): &(usize, f64)| self.factor.massive.binary_search(dof).is_ok();
        if has_static || !self.basis.is_complete() || !self.ports.iter().flat_map(|port| &port.0).all(on_mass) {
            self.statics.get_or_insert_with(|| Statics::new(self.factor, &self.ports, &self.axial_forces));
        }
        let excited = modes.excited(self.factor, &self.sways);
        let damping = self.damping_coefficients(&modes, &excited)?;
        let inertias: Vec<_> = self.sways.iter().map(|sway| self.factor.inertia(sway)).collect();
        let participation = |axis: usize, mode: usize| inertias[axis].col(0).transpose() * modes.shapes.col(mode);
        let floors: Vec<_> = self.sways.iter().flat_map(|sway| sway.floors.iter().cloned()).collect();
        let ports = measure(&self.ports, &modes.shapes);
        let mut axial_forces = measure(&self.axial_forces, &modes.shapes);
        let residual = self.statics.as_ref().map(|statics| statics.left_out(&modes, &ports, &mut axial_forces));
        Ok(Reduced {
            damping: modes.values.iter().map(|&value| damping.of_mode(value)).collect(),
            excited,
            participation: Mat::from_fn(inertias.len(), modes.values.len(), participation),
            masses: self.sways.iter().zip(&inertias).map(|(sway, load)| sway.influence.measure(load.col(0))).collect(),
            floors: measure(&floors, &modes.shapes),
            ports,
            residual,
            axial_forces,
            lag: damping.stiffness,
            complete: self.basis.is_complete(),
            gravity: self.gravity.clone(),
            stiffness: modes.values,
            shapes: modes.shapes,
            patterns: self.ports.clone(),
        })
    }

    /// Leaves the modes that cannot move by themselves to the residual flexibility, and says whether there were any.
    fn drop_stiff_modes(&self, modes: &mut Eigen) -> bool {
        let shares = modes.sway_shares(self.factor, &self.sways);
        let Some(first) = shares.iter().position(|&share| share >= STILL_FLOORS) else { return false };
        let is_stiff =
            |&mode: &usize| modes.values[mode] > STIFF * STIFF * modes.values[first] && shares[mode] < STILL_FLOORS;
        let (stiff, kept): (Vec<_>, Vec<_>) = (0..shares.len()).partition(is_stiff);
        let give = |port: &Pattern| -> f64 {
            stiff.iter().map(|&mode| port.measure(modes.shapes.col(mode)).powi(2) / modes.values[mode]).sum()
        };
        if stiff.is_empty() || self.ports.iter().zip(&self.brace_stiffnesses).any(|(port, k)| k * give(port) > MAX_GIVE)
        {
            return false;
        }
        modes.shapes = Mat::from_fn(modes.shapes.nrows(), kept.len(), |dof, mode| modes.shapes[(dof, kept[mode])]);
        modes.values = kept.iter().map(|&mode| modes.values[mode]).collect();
        true
    }

    /// An incomplete basis is not trusted with the periods that set the damping.
    fn damping_coefficients(&mut self, modes: &Eigen, excited: &[usize]) -> Result<Coefficients, StructureError> {
        let values = |wanted| match self.basis.is_complete() {
            true => Ok(excited.iter().map(|&mode| modes.values[mode]).collect()),
            false => excited_values(self.factor, &self.sways, wanted),
        };
        let coefficients =
            self.coefficients.map_or_else(|| self.damping.coefficients(self.factor.massive.len(), values), Ok)?;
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

/// The exact answer to a static load on each port, with a column for each.
struct Statics {
    /// The ports' deformation.
    flexibility: Mat<f64>,
    /// The members' tension.
    tension: Mat<f64>,
}

impl Statics {
    fn new(factor: &Factor, ports: &[Pattern], axial_forces: &[&Pattern]) -> Self {
        let [mut flexibility, mut tension] =
            [ports.len(), axial_forces.len()].map(|rows| Mat::zeros(rows, ports.len()));
        let solve = |(batch, [mut flexibility, mut tension]): (&[Pattern], [MatMut<'_, f64>; 2])| {
            let shapes = factor.solve(&columns(factor.size(), batch));
            flexibility.copy_from(measure(ports, &shapes));
            tension.copy_from(measure(axial_forces, &shapes));
        };
        let (mut rest, mut batches) = ([flexibility.as_mut(), tension.as_mut()], Vec::new());
        for batch in ports.chunks(BATCH) {
            let [(a, after_a), (b, after_b)] = rest.map(|matrix| matrix.split_at_col_mut(batch.len()));
            rest = [after_a, after_b];
            batches.push((batch, [a, b]));
        }
        match ports.len() * factor.size() > WORTH_THREADS {
            true => batches.into_par_iter().for_each(solve),
            false => batches.into_iter().for_each(solve),
        }
        Self { flexibility, tension }
    }

    /// The flexibility that `modes` leave out, given the `ports`' deformation in each. It also appends the tension
    /// that they leave out to their `axial_forces`, as a column for each port.
    fn left_out(&self, modes: &Eigen, ports: &Mat<f64>, axial_forces: &mut Mat<f64>) -> Mat<f64> {
        let Self { flexibility, tension } = self;
        let amplitudes = Mat::from_fn(ports.ncols(), ports.nrows(), |mode, i| ports[(i, mode)] / modes.values[mode]);
        let first = axial_forces.ncols();
        axial_forces.resize_with(tension.nrows(), first + tension.ncols(), |i, j| -tension[(i, j - first)]);
        let (of_modes, left_out) = axial_forces.as_mut().split_at_col_mut(first);
        matmul(left_out, Accum::Add, of_modes, &amplitudes, 1.0, Par::Seq);
        let mut residual = flexibility.clone();
        matmul(&mut residual, Accum::Add, ports, amplitudes, -1.0, Par::Seq);
        residual
    }
}
