//! One set of modes and steps, which serves every layout among some positions.

use std::cmp::Reverse;
use std::f64::consts::TAU;
use std::sync::Arc;

use faer::Mat;
use itertools::Itertools;
use rayon::prelude::*;

use super::plant::plant;
use super::{AnalysisError, Brace, Case, Change, Motion, Problem, Status, WireModel, Wires};
use crate::Result;
use crate::solver::{Installed, Plant, Stepper};
use crate::structure::{Axis, Factor, Reduced};

/// A [`Problem`] made ready to shake. [`prepare`](super::prepare) makes one.
///
/// Its *runs* are each motion in the first case, then each in the second, and so on.
pub struct Simulator<'a> {
    /// The problem.
    pub problem: &'a Problem,
    /// The structure in modes. Its first ports are `positions`, in order.
    pub reduced: Reduced,
    /// The same, laid out for the solver.
    pub plant: Arc<Plant>,
    /// The positions that a layout may use.
    pub positions: Vec<usize>,
    /// The time step for each run.
    pub steps: Vec<f64>,
    /// What the last growth of the modes changed. None if every mode is kept.
    pub truncation: Option<Change>,
    pub(super) axes: Vec<Axis>,
    factor: Arc<Factor>,
    /// The cases of the wires' envelope. There are none where there are no positions.
    pub cases: Vec<Case>,
}

impl<'a> Simulator<'a> {
    /// With no steps chosen yet.
    pub(super) fn new(problem: &'a Problem, factor: Arc<Factor>, reduced: Reduced, positions: &[usize]) -> Self {
        Self {
            problem,
            plant: Arc::new(plant(problem, &reduced, positions.len())),
            reduced,
            positions: positions.into(),
            steps: Vec::new(),
            truncation: None,
            axes: problem.axes(),
            factor,
            cases: problem.wires.iter().filter(|_| !positions.is_empty()).flat_map(Wires::cases).collect(),
        }
    }

    /// How many runs make up an analysis.
    pub fn runs(&self) -> usize {
        self.problem.motions.len() * self.cases.len().max(1)
    }

    /// The motion of the run of this index.
    pub fn motion(&self, run: usize) -> &'a Motion {
        &self.problem.motions[run % self.problem.motions.len()]
    }

    /// The case of the run of this index.
    pub fn case(&self, run: usize) -> Option<&Case> {
        self.cases.get(run / self.problem.motions.len())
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

    /// Runs `job` for the index of each run, and gives the first error if there is any.
    pub(super) fn each_run<T: Send>(&self, job: impl Fn(usize) -> Result<T> + Send + Sync) -> Result<Vec<T>> {
        self.map_runs(job).into_iter().collect()
    }

    /// The same for a job that cannot fail. A single run is not worth starting threads for.
    pub(super) fn map_runs<T: Send>(&self, job: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
        if self.runs() == 1 {
            return vec![job(0)];
        }
        // The longest go first, so that no thread is left alone with one at the end.
        let samples = |&index: &usize| Reverse(self.motion(index).steps(self.motion(index).sampling()));
        let results: Vec<_> =
            (0..self.runs()).sorted_by_key(samples).par_bridge().map(|index| (index, job(index))).collect();
        results.into_iter().sorted_by_key(|&(index, _)| index).map(|(_, result)| result).collect()
    }

    /// Whether the step may change within a run. An FMU may take only one length, and a scheme be unstable at a longer.
    pub(crate) fn takes_any_step(&self) -> bool {
        let has_fmu = self.cases.iter().any(|case| matches!(case.model, WireModel::Fmu(_)));
        self.plant.newmark.stable_step(1.0).is_infinite() && !has_fmu
    }

    /// The bare structure's longest period that the shaking excites.
    pub(crate) fn first_period(&self) -> f64 {
        TAU / self.reduced.stiffness[self.reduced.excited.first().copied().unwrap_or(0)].sqrt()
    }

    /// The structure at rest with `layout`.
    pub(super) fn stepper(&self, layout: &[Brace], run: usize, step: f64) -> Result<Stepper> {
        let source = |wire: &_| self.case(run).ok_or(AnalysisError::NoWires)?.source(wire);
        Stepper::new(self.plant.clone(), &self.install(layout)?, step, source)
    }

    /// The displacements, gravity included, for columns that each hold the modes' amplitudes and then the forces on
    /// `ports`.
    pub(super) fn displacements(&self, ports: &[usize], states: &Mat<f64>) -> Mat<f64> {
        let (amplitudes, forces) = states.as_ref().split_at_row(self.reduced.stiffness.len());
        let mut on_all = Mat::zeros(self.reduced.ports.nrows(), forces.ncols());
        for (&port, forces) in ports.iter().zip(forces.row_iter()) {
            on_all.row_mut(port).copy_from(forces);
        }
        let mut shapes = self.reduced.displacements(&self.factor, amplitudes.to_owned(), on_all.as_ref());
        shapes.col_iter_mut().for_each(|mut shape| shape += self.reduced.gravity.col(0));
        shapes
    }
}
