//! A plant in motion.

use std::sync::Arc;

use pulp::{Arch, Simd, WithSimd};

use super::coupling::Coupling;
use super::elements::Elements;
use super::gauges::{Gauges, Readings};
use super::modal::Modal;
use super::residual::Residual;
use super::{Link, Plant, StepError, Vector, WireState};
use crate::Result;
use crate::law::Wire;

/// How often wires that cannot undo a trial are moved toward their static equilibrium.
const SETTLING_ROUNDS: usize = 100;

/// A [`Plant`] in motion.
///
/// [`new`](Self::new) leaves it at rest, in equilibrium with its wires. Then call [`release`](Self::release) once,
/// and [`step`](Self::step) for as long as the ground moves. Nothing allocates after `new`. The ground's
/// acceleration is given for each of the plant's axes in turn.
pub struct Stepper {
    plant: Arc<Plant>,
    modal: Modal,
    residual: Residual,
    coupling: Coupling,
    elements: Elements,
    ground: [f64; 2],
    step: f64,
    gauges: Gauges,
    /// The drifts, then the mass moments.
    drifts: Vector,
    /// The ports' deformation under unchanged forces.
    free: Vector,
    /// Each brace's tension at its pre-strain. Its link is fitted already stretched by that.
    pretension: Vec<f64>,
    arch: Arch,
}

impl Stepper {
    /// Gives each wire of `plant` its law by `link`, and finds the static equilibrium under their pre-strain.
    pub fn new(plant: Arc<Plant>, step: f64, link: impl FnMut(&Wire) -> Result<Link>) -> Result<Self> {
        let elements = Elements::new(plant.clone(), link)?;
        let mut stepper = Self {
            modal: Modal::new(&plant),
            residual: Residual::new(&plant),
            coupling: Coupling::new(plant.ports.count(), elements.scales()),
            elements,
            ground: [0.0; 2],
            step,
            gauges: Gauges::new(&plant),
            drifts: Vector::zeros(plant.floors.count() + plant.axes.len()),
            free: Vector::zeros(plant.ports.count()),
            pretension: vec![0.0; plant.wires.len()],
            arch: Arch::new(),
            plant,
        };
        stepper.settle()?;
        stepper.set_step(step)?;
        Ok(stepper)
    }

    /// Changes the length of the steps to come.
    pub fn set_step(&mut self, step: f64) -> Result<()> {
        let limit = self.plant.newmark.stable_step(self.plant.stiffness.last().copied().unwrap_or(0.0));
        if step > limit {
            return Err(StepError::Unstable { limit }.into());
        }
        self.use_step(step);
        self.coupling.forget_tangents();
        Ok(())
    }

    /// Starts the motion, with the ground's acceleration at time zero.
    pub fn release(&mut self, ground: [f64; 2]) {
        self.shake(pulp::Scalar::new(), ground);
        self.modal.release();
    }

    /// Takes a step, at whose end the ground has this acceleration.
    pub fn step(&mut self, ground: [f64; 2]) -> Result<()> {
        self.arch.dispatch(Step(self, ground))
    }

    /// Keeps only a `share` of the velocity, to bring the structure to rest sooner than its damping would.
    pub fn slow_down(&mut self, share: f64) {
        self.modal.slow_down(share);
    }

    /// The energy that yielding has taken.
    pub fn yielding_energy(&self) -> f64 {
        self.elements.yielded
    }

    /// Measures what costs more than the drifts.
    pub fn read(&self, readings: &mut Readings) {
        self.arch.dispatch(Read(self, readings));
    }

    /// The plant.
    pub fn plant(&self) -> &Plant {
        &self.plant
    }

    /// The ground's acceleration.
    pub fn ground(&self) -> &[f64] {
        &self.ground[..self.plant.axes.len()]
    }

    /// The drift of each storey of each axis.
    pub fn drifts(&self) -> &[f64] {
        &self.drifts[..self.plant.floors.count()]
    }

    /// For each axis, the sum of mass times displacement, on which the ground's acceleration does work.
    pub(crate) fn mass_moments(&self) -> &[f64] {
        &self.drifts[self.plant.floors.count()..]
    }

    /// Each wire's state.
    pub fn wires(&self) -> impl Iterator<Item = &WireState> {
        self.elements.wires.iter().map(|bundle| &bundle.state)
    }

    /// Shows `visit` the whole state, in the same pieces at every call. That of foreign springs is left out.
    pub fn save(&mut self, mut visit: impl FnMut(&[f64])) {
        self.visit_state(|piece| visit(piece));
    }

    /// Has `fill` overwrite each piece that [`save`](Self::save) shows.
    pub fn restore(&mut self, fill: impl FnMut(&mut [f64])) {
        let step = self.step;
        self.visit_state(fill);
        if self.step != step {
            self.use_step(self.step);
        }
    }

    /// The length of a step.
    pub fn step_length(&self) -> f64 {
        self.step
    }

    /// The modes' amplitudes, and the forces on the ports.
    pub(crate) fn shape(&self) -> [&[f64]; 2] {
        [&self.modal.displacement, &self.coupling.applied]
    }

    /// The ports' deformation, the forces that the laws give there, and what the modes left out take from it.
    pub(crate) fn ports(&self) -> [&[f64]; 3] {
        [&self.coupling.deformation, &self.coupling.resisting, &self.residual.delayed]
    }

    /// The kinetic energy, the strain energy of the modes and the links, and what damping and yielding have taken.
    pub(crate) fn energies(&self) -> [f64; 4] {
        let links = self.plant.wires.iter().zip(self.coupling.resisting.iter());
        let in_links: f64 = links.map(|(wire, force)| 0.5 * wire.link_flexibility * force * force).sum();
        let strain = self.modal.strain_energy() + in_links;
        [self.modal.kinetic_energy(), strain, self.modal.damped.iter().sum(), self.elements.yielded]
    }

    fn visit_state(&mut self, mut visit: impl FnMut(&mut [f64])) {
        let own: [&mut [f64]; 3] = [&mut self.ground, std::slice::from_mut(&mut self.step), &mut self.drifts];
        let parts = self.modal.state().into_iter().chain(self.residual.state()).chain(self.coupling.state());
        own.into_iter().chain(parts).for_each(&mut visit);
        self.elements.visit_state(&mut visit);
    }

    fn use_step(&mut self, step: f64) {
        self.step = step;
        self.modal.set_step(step);
        self.residual.set_step(self.plant.lag, step);
        self.arch.dispatch(Flex(self));
    }

    /// The wires are stretched to their pre-strain, and the structure then gives way to them.
    fn settle(&mut self) -> Result<()> {
        let simd = pulp::Scalar::new();
        self.elements.react(&self.coupling.deformation, self.step, &mut self.coupling.resisting, &mut self.free)?;
        self.elements.commit(&self.coupling.resisting)?;
        if self.coupling.resisting.iter().all(|&force| force == 0.0) {
            return Ok(());
        }
        for (port, wire) in self.plant.wires.iter().enumerate() {
            self.pretension[port] = self.coupling.resisting[port];
            self.coupling.deformation[port] = wire.link_flexibility * self.pretension[port];
        }
        self.arch.dispatch(Flex(self));
        for _ in 0..SETTLING_ROUNDS {
            self.free.copy_from_slice(&self.coupling.deformation);
            let balanced = self.coupling.solve(simd, &self.free, &mut self.elements, self.step)?;
            if !balanced && self.elements.iterations > 1 {
                break;
            }
            self.commit(simd)?;
            if balanced {
                self.modal.rest();
                self.measure_drifts(simd);
                self.elements.wires.iter_mut().for_each(|bundle| bundle.state.work = 0.0);
                return Ok(());
            }
        }
        Err(if self.plant.hinges.is_empty() { StepError::NotConverged } else { StepError::Prestrain }.into())
    }

    #[inline(always)]
    fn shake<S: Simd>(&mut self, simd: S, ground: [f64; 2]) {
        for (axis, before) in self.ground.iter_mut().enumerate().take(self.plant.axes.len()) {
            let fall = std::mem::replace(before, ground[axis]) - ground[axis];
            self.modal.load.add(simd, fall, self.plant.participation.lanes::<S>(axis));
        }
    }

    /// Finds where the ports would go if their forces did not change.
    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S) {
        self.modal.predict(simd);
        self.gauges.ports.multiply(simd, &self.modal.predicted, &mut self.free);
        if self.plant.residual.is_some() {
            self.residual.predict();
            self.free.add(simd, -1.0, self.residual.delayed.lanes::<S>());
        }
        let forces = self.pretension.iter().zip(self.coupling.applied.iter());
        for ((free, wire), (pretension, force)) in self.free.iter_mut().zip(&self.plant.wires).zip(forces) {
            *free -= wire.link_flexibility * (force - pretension);
        }
        let first = self.plant.wires.len();
        for (free, hinge) in self.free[first..].iter_mut().zip(&self.plant.hinges) {
            *free += hinge.carry_over * self.coupling.applied[first + hinge.partner];
        }
    }

    /// Finds the ports' forces, and commits them.
    #[inline(always)]
    fn balance<S: Simd>(&mut self, simd: S) -> Result<()> {
        let balanced = self.coupling.solve(simd, &self.free, &mut self.elements, self.step)?;
        if !balanced && self.elements.iterations > 1 {
            return Err(StepError::NotConverged.into());
        }
        self.commit(simd)
    }

    #[inline(always)]
    fn commit<S: Simd>(&mut self, simd: S) -> Result<()> {
        self.modal.load.add_rows(simd, -1.0, &self.plant.ports, &self.coupling.change);
        if let Some(residual) = &self.plant.residual {
            self.residual.correct(simd, residual, &self.coupling.change);
        }
        self.elements.commit(&self.coupling.resisting)
    }

    #[inline(always)]
    fn measure_drifts<S: Simd>(&mut self, simd: S) {
        self.gauges.drifts.multiply(simd, &self.modal.displacement, &mut self.drifts);
    }
}

/// `pulp` compiles each of these jobs once for each instruction set.
struct Step<'a>(&'a mut Stepper, [f64; 2]);
struct Read<'a>(&'a Stepper, &'a mut Readings);
struct Flex<'a>(&'a mut Stepper);

impl WithSimd for Step<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        let Self(stepper, ground) = self;
        stepper.shake(simd, ground);
        stepper.predict(simd);
        stepper.balance(simd)?;
        stepper.modal.correct(simd);
        stepper.measure_drifts(simd);
        Ok(())
    }
}

impl WithSimd for Read<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(Stepper { plant, modal, ground, gauges, .. }, readings) = self;
        gauges.floors.multiply(simd, &modal.acceleration, &mut readings.relative);
        readings.make_absolute(plant, *ground);
    }
}

impl WithSimd for Flex<'_> {
    type Output = ();

    /// Forms the ports' flexibility within a step.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(Stepper { plant, modal, residual, coupling, gauges, free, .. }) = self;
        for port in 0..plant.ports.count() {
            let terms = modal.compliance.iter().zip(plant.ports.row(port));
            modal.predicted.iter_mut().zip(terms).for_each(|(moved, (compliance, load))| *moved = compliance * load);
            gauges.ports.multiply(simd, &modal.predicted, free);
            if let Some(rows) = &plant.residual {
                free.add(simd, residual.gain, rows.lanes::<S>(port));
            }
            coupling.flexibility.row_mut(port).copy_from_slice(free);
        }
        for (port, wire) in plant.wires.iter().enumerate() {
            coupling.flexibility.row_mut(port)[port] += wire.link_flexibility;
        }
        let first = plant.wires.len();
        for (port, hinge) in (first..).zip(&plant.hinges) {
            coupling.flexibility.row_mut(port)[first + hinge.partner] -= hinge.carry_over;
        }
    }
}
