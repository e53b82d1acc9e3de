//! One set of modes and steps, which serves every layout among some positions.

use std::f64::consts::TAU;
use std::ops::ControlFlow;
use std::sync::Arc;

use faer::Mat;
use itertools::Itertools;

use super::wires::Linker;
use super::{AnalysisError, Change, Measure, Problem, Status, Wires};
use crate::Result;
use crate::solver::{Plant, Rows, Stepper, Yielding};
use crate::structure::{Axis, Factor, Hinge, MemberStress, Pattern, Reduced};

/// A [`Problem`] made ready to shake. [`Problem::simulator`] makes one.
pub struct Simulator<'a> {
    /// The problem.
    pub problem: &'a Problem,
    /// The structure in modes. Its first ports are `positions`, in order.
    pub reduced: Reduced,
    /// The positions that a layout may use.
    pub positions: Vec<usize>,
    /// The time step for each motion.
    pub steps: Vec<f64>,
    /// What the last growth of the modes changed. None if every mode is kept.
    pub truncation: Option<Change>,
    factor: Arc<Factor>,
    pub(super) axes: Vec<Axis>,
    linker: Option<Linker<'a>>,
}

impl Problem {
    /// The ports of a structure with wires in `positions`, in a plant's order.
    pub(super) fn ports(&self, positions: &[usize]) -> Vec<Pattern> {
        let braces = positions.iter().map(|position| &self.structure.braces[position - 1]);
        let across = braces.clone().filter(|_| self.exact_chord()).flat_map(|brace| &brace.sideways);
        let hinges = self.structure.hinges.iter().map(|hinge| &hinge.elastic_force);
        braces.map(|brace| &brace.elongation).chain(hinges).chain(across).cloned().collect()
    }
}

impl<'a> Simulator<'a> {
    /// With no steps chosen yet.
    pub(super) fn new(problem: &'a Problem, factor: Arc<Factor>, reduced: Reduced, positions: &[usize]) -> Self {
        let (axes, linker) = (problem.axes(), problem.wires.as_ref().map(Wires::linker));
        Self {
            problem,
            reduced,
            positions: positions.into(),
            steps: Vec::new(),
            truncation: None,
            factor,
            axes,
            linker,
        }
    }

    /// The structure with wires in `layout`. A position that comes several times in a row holds that many bundles.
    pub fn plant(&self, layout: &[usize]) -> Result<Arc<Plant>> {
        let Self { problem, reduced, .. } = self;
        let bundles = layout.iter().copied().dedup_with_count().collect_vec();
        let ports = self.ports_of(bundles.iter().map(|&(_, position)| position))?;
        let install = |wires: &'a Wires| {
            let chord = |position: usize| problem.structure.braces[position - 1].length;
            bundles.iter().map(move |&(count, position)| wires.install(position, chord(position), count))
        };
        let rows = |matrix: &Mat<f64>| Rows::from_fn(matrix.nrows(), matrix.ncols(), |row, mode| matrix[(row, mode)]);
        let among_ports = |all: &Mat<f64>| Rows::from_fn(ports.len(), ports.len(), |i, j| all[(ports[j], ports[i])]);
        Ok(Arc::new(Plant {
            axes: self.axes.iter().map(Axis::to_string).collect(),
            masses: reduced.masses.clone(),
            heights: problem.structure.heights.clone(),
            stiffness: reduced.stiffness.clone(),
            damping: reduced.damping.clone().into(),
            lag: reduced.lag,
            exact_chord: problem.exact_chord(),
            newmark: problem.settings.newmark,
            participation: rows(&reduced.participation),
            floors: rows(&reduced.floors),
            ports: Rows::from_fn(ports.len(), reduced.stiffness.len(), |port, mode| reduced.ports[(ports[port], mode)]),
            residual: reduced.residual.as_ref().map(among_ports),
            wires: problem.wires.iter().flat_map(install).collect(),
            hinges: problem.structure.hinges.iter().enumerate().map(yielding).collect(),
        }))
    }

    /// Shakes `plant` with the motion of this index. `watch` sees it at time zero and after each step, and may stop it.
    pub fn shake(
        &self,
        plant: &Arc<Plant>,
        index: usize,
        step: f64,
        mut watch: impl FnMut(&Stepper) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut run = self.start(plant, index, step, Measure::default())?;
        while watch(run.stepper()).is_continue() && run.advance()? {}
        Ok(())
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
    pub(super) fn first_period(&self) -> f64 {
        TAU / self.reduced.stiffness[self.reduced.excited.first().copied().unwrap_or(0)].sqrt()
    }

    /// `plant` at rest, with a new spring for each brace.
    pub(super) fn stepper(&self, plant: &Arc<Plant>, step: f64) -> Result<Stepper> {
        Stepper::new(plant.clone(), step, |wire| self.linker.as_ref().ok_or(AnalysisError::NoWires)?.link(wire))
    }

    /// The largest stress in an elastic member, over columns of modal amplitudes and of the plant's port forces.
    pub(super) fn member_stress(
        &self,
        plant: &Plant,
        [amplitudes, forces]: [Mat<f64>; 2],
    ) -> Result<Option<MemberStress>> {
        if self.problem.structure.members.iter().all(|member| member.elastic_moments.is_none()) {
            return Ok(None);
        }
        let mut on_all = Mat::zeros(self.reduced.ports.nrows(), forces.ncols());
        for (port, forces) in self.ports_in(plant)?.into_iter().zip(forces.row_iter()) {
            on_all.row_mut(port).copy_from(forces);
        }
        let shapes = self.reduced.displacements(&self.factor, amplitudes, on_all.as_ref());
        Ok(self.problem.structure.peak_stress(shapes.col_iter()))
    }

    /// Where the ports of `plant` lie among those of `reduced`.
    pub(super) fn ports_in(&self, plant: &Plant) -> Result<Vec<usize>, AnalysisError> {
        self.ports_of(plant.wires.iter().map(|wire| wire.position))
    }

    /// Where the ports of a plant with wires in `layout` lie among those of `reduced`.
    fn ports_of(&self, layout: impl Iterator<Item = usize>) -> Result<Vec<usize>, AnalysisError> {
        let count = self.positions.len();
        let find = |position: usize| {
            self.positions
                .iter()
                .position(|&known| known == position)
                .ok_or(AnalysisError::NoSuchPosition { position, count })
        };
        let wires: Vec<usize> = layout.map(find).try_collect()?;
        let hinges = count..count + self.problem.structure.hinges.len();
        let pair = |wire: &usize| [hinges.end + 2 * wire, hinges.end + 2 * wire + 1];
        let across = wires.iter().filter(|_| self.problem.exact_chord()).flat_map(pair);
        Ok(wires.iter().copied().chain(hinges.clone()).chain(across).collect())
    }
}

fn yielding((index, hinge): (usize, &Hinge)) -> Yielding {
    let (partner, carry_over) = hinge.carry_over.unwrap_or((index, 0.0));
    Yielding { stiffness: hinge.stiffness, strength: hinge.strength, hardening: hinge.hardening, partner, carry_over }
}
