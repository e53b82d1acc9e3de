//! One set of modes and steps, which serves every layout among some positions.

use std::f64::consts::TAU;
use std::sync::Arc;

use faer::Mat;
use itertools::Itertools;

use super::wires::SourceFactory;
use super::{AnalysisError, Brace, Change, Problem, Status, Wires};
use crate::Result;
use crate::solver::{BilinearSpring, Installed, Plant, Rows, Stepper};
use crate::structure::{Axis, Factor, Hinge, MemberStress, Pattern, Reduced};

/// A [`Problem`] made ready to shake. [`Problem::simulator`] makes one.
pub struct Simulator<'a> {
    /// The problem.
    pub problem: &'a Problem,
    /// The structure in modes. Its first ports are `positions`, in order.
    pub reduced: Reduced,
    /// The same, laid out for the solver.
    pub plant: Arc<Plant>,
    /// The positions that a layout may use.
    pub positions: Vec<usize>,
    /// The time step for each motion.
    pub steps: Vec<f64>,
    /// What the last growth of the modes changed. None if every mode is kept.
    pub truncation: Option<Change>,
    pub(super) axes: Vec<Axis>,
    factor: Arc<Factor>,
    sources: Option<SourceFactory<'a>>,
}

impl Problem {
    /// The ports of a structure with wires in `positions`, in a plant's order.
    pub(super) fn ports(&self, positions: &[usize]) -> Vec<Pattern> {
        let braces = positions.iter().map(|position| &self.structure.positions[position - 1]);
        let across = braces.clone().filter(|_| self.exact_chord()).flat_map(|brace| &brace.sideways);
        let hinges = self.structure.hinges.iter().map(|hinge| &hinge.elastic_force);
        braces.map(|brace| &brace.elongation).chain(hinges).chain(across).cloned().collect()
    }

    fn plant_of(&self, reduced: &Reduced, positions: usize) -> Plant {
        let rows = |matrix: &Mat<f64>| Rows::from_fn(matrix.nrows(), matrix.ncols(), |row, mode| matrix[(row, mode)]);
        let symmetric = |matrix: &Mat<f64>| Rows::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(j, i)]);
        Plant {
            axes: self.axes().iter().map(Axis::to_string).collect(),
            masses: reduced.masses.clone(),
            heights: self.structure.heights.clone(),
            stiffness: reduced.stiffness.clone(),
            damping: reduced.damping.clone().into(),
            lag: reduced.lag,
            exact_chord: self.exact_chord(),
            first_hinge: positions,
            newmark: self.settings.newmark,
            participation: rows(&reduced.participation),
            floors: rows(&reduced.floors),
            ports: rows(&reduced.ports),
            residual: reduced.residual.as_ref().map(symmetric),
            hinges: self.structure.hinges.iter().enumerate().map(bilinear_spring).collect(),
        }
    }
}

impl<'a> Simulator<'a> {
    /// With no steps chosen yet.
    pub(super) fn new(problem: &'a Problem, factor: Arc<Factor>, reduced: Reduced, positions: &[usize]) -> Self {
        Self {
            problem,
            plant: Arc::new(problem.plant_of(&reduced, positions.len())),
            reduced,
            positions: positions.into(),
            steps: Vec::new(),
            truncation: None,
            axes: problem.axes(),
            factor,
            sources: problem.wires.as_ref().map(Wires::source_factory),
        }
    }

    /// The same with another set of modes.
    pub(super) fn with_modes(self, reduced: Reduced) -> Self {
        Self { steps: self.steps, ..Self::new(self.problem, self.factor, reduced, &self.positions) }
    }

    /// `layout` as the solver takes it. A brace that comes several times in a row becomes one, that much larger.
    pub fn install(&self, layout: &[Brace]) -> Result<Vec<Installed>, AnalysisError> {
        let install = |(copies, brace): (usize, &Brace)| {
            let (position, wires) = (brace.position, self.problem.wires.as_ref().ok_or(AnalysisError::NoWires)?);
            let port = self.positions.iter().position(|&known| known == position);
            let port = port.ok_or(AnalysisError::NoSuchPosition { position, count: self.positions.len() })?;
            Ok(wires.install(brace, copies, port, self.problem.structure.positions[position - 1].length))
        };
        layout.iter().dedup_with_count().map(install).collect()
    }

    /// How a run stands whose wires have reached this strain.
    pub fn wire_status(&self, strain: f64) -> Status {
        match &self.problem.wires {
            Some(wires) if wires.rupture_strain.is_some_and(|rupture| strain > rupture) => Status::Ruptured,
            Some(wires) if strain > wires.strain_limit => Status::Overstrained,
            _ => Status::Ok,
        }
    }

    /// The bare structure's longest period that the shaking excites.
    pub(crate) fn first_period(&self) -> f64 {
        TAU / self.reduced.stiffness[self.reduced.excited.first().copied().unwrap_or(0)].sqrt()
    }

    /// The structure at rest with `layout`.
    pub(super) fn stepper(&self, layout: &[Brace], step: f64) -> Result<Stepper> {
        let source = |wire: &_| self.sources.as_ref().ok_or(AnalysisError::NoWires)?.make(wire);
        Stepper::new(self.plant.clone(), &self.install(layout)?, step, source)
    }

    /// The largest stress in an elastic member, over columns that each hold the modes' amplitudes and then the forces
    /// on `ports`.
    pub(super) fn member_stress(&self, ports: &[usize], states: &Mat<f64>) -> Option<MemberStress> {
        self.problem.structure.members.iter().find(|member| member.elastic_moments.is_some())?;
        let (amplitudes, forces) = states.as_ref().split_at_row(self.reduced.stiffness.len());
        let mut on_all = Mat::zeros(self.reduced.ports.nrows(), forces.ncols());
        for (&port, forces) in ports.iter().zip(forces.row_iter()) {
            on_all.row_mut(port).copy_from(forces);
        }
        let shapes = self.reduced.displacements(&self.factor, amplitudes.to_owned(), on_all.as_ref());
        self.problem.structure.peak_stress(shapes.col_iter())
    }
}

fn bilinear_spring((index, hinge): (usize, &Hinge)) -> BilinearSpring {
    let Hinge { stiffness, strength, hardening, carry_over, .. } = *hinge;
    let (partner, carry_over) = carry_over.unwrap_or((index, 0.0));
    BilinearSpring { stiffness, strength, hardening, partner, carry_over }
}
