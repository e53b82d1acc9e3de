//! A braced plant in motion.

mod outside;

use std::sync::Arc;

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::bundle::Bundle;
use super::coupling::Coupling;
use super::elements::Elements;
use super::gauges::{Gauges, Readings};
use super::modal::Modal;
use super::residual::Residual;
use super::rows::dot;
use super::yield_check::YieldCheck;
use super::{Installed, Plant, StepError, Vector, WireSource, WireState};
use crate::Result;
use crate::law::{Reaction, Wire};

/// How often wires that cannot undo a trial are moved toward their static equilibrium.
const SETTLING_ROUNDS: usize = 100;

/// A [`Plant`] with its braces, in motion.
///
/// [`new`](Self::new) leaves it at rest, in equilibrium with its wires. Then call [`release`](Self::release) once,
/// and [`step`](Self::step) for as long as the ground moves. The ground's acceleration is given for each of the
/// plant's axes in turn.
pub struct Stepper {
    plant: Arc<Plant>,
    modal: Modal,
    residual: Residual,
    coupling: Coupling,
    elements: Elements,
    /// There is none if it would have nothing to find.
    yield_check: Option<YieldCheck>,
    /// Whether every hinge is always active.
    all_active: bool,
    gauges: Gauges,
    ground: [f64; 2],
    step: f64,
    /// The drifts, then the mass moments.
    drifts: Vector,
    /// The integral of the hinges' elastic force over their port force, for the energy balance.
    hinge_work: f64,
    /// The modes' displacement under a unit force in one slot.
    scratch: Vector,
    arch: Arch,
}

impl Stepper {
    /// Gives each of `braces` its `source` of force, and finds the static equilibrium under their pre-strain.
    pub fn new(
        plant: Arc<Plant>,
        braces: &[Installed],
        step: f64,
        source: impl FnMut(&Wire) -> Result<WireSource>,
    ) -> Result<Self> {
        Self::build(plant, braces, step, source, false)
    }

    /// The same for one that is to be [saved](Self::save). Every hinge stays in its iteration, which is slower, so
    /// that its state keeps one size and no step allocates.
    pub fn restorable(
        plant: Arc<Plant>,
        braces: &[Installed],
        step: f64,
        source: impl FnMut(&Wire) -> Result<WireSource>,
    ) -> Result<Self> {
        Self::build(plant, braces, step, source, true)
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
        self.shake(Scalar::new(), ground);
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

    /// The braces.
    pub fn braces(&self) -> impl ExactSizeIterator<Item = &Installed> {
        self.elements.braces.iter().map(|bundle| &bundle.installed)
    }

    /// The state of each brace's wires.
    pub fn wires(&self) -> impl Iterator<Item = &WireState> {
        self.elements.braces.iter().map(|bundle| &bundle.state)
    }

    /// The energy that yielding has taken.
    pub fn yielding_energy(&self) -> f64 {
        self.elements.yielded
    }

    /// Each hinge's largest plastic deformation so far.
    pub fn plastic_peaks(&self) -> &[f64] {
        &self.elements.plastic_peaks
    }

    /// The length of a step.
    pub fn step_length(&self) -> f64 {
        self.step
    }

    /// Shows `visit` the state of a [restorable](Self::restorable) stepper, in the same pieces at every call. That of
    /// foreign springs is left out.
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

    /// For each axis, the sum of mass times displacement, on which the ground's acceleration does work.
    pub(crate) fn mass_moments(&self) -> &[f64] {
        &self.drifts[self.plant.floors.count()..]
    }

    /// What sets the displacements: the modes' amplitudes, the forces on the braces' ports, and those on the hinges'.
    #[inline(always)]
    pub(crate) fn shape(&self) -> [&[f64]; 3] {
        let (modes, braces) = (self.plant.stiffness.len(), self.elements.first_hinge);
        [&self.modal.displacement[..modes], &self.coupling.applied[..braces], &self.elements.hinge_forces]
    }

    /// The indices of the hinges that are yielding, or have just stopped.
    pub(crate) fn active_hinges(&self) -> impl Iterator<Item = usize> {
        self.elements.active_hinges().map(|(_, index, _)| index)
    }

    /// The plant's port for each force in [`shape`](Self::shape).
    pub(crate) fn loaded_ports(&self) -> impl Iterator<Item = usize> {
        self.elements.ports[..self.elements.first_hinge].iter().copied().chain(self.plant.hinge_ports())
    }

    /// The forces that the laws give on the braces' ports, and the deformation there of the modes left out.
    pub(crate) fn residual_motion(&self) -> [&[f64]; 2] {
        [&self.coupling.resisting[..self.elements.first_hinge], &self.residual.deformation]
    }

    pub(crate) fn kinetic_energy(&self) -> f64 {
        self.modal.kinetic_energy()
    }

    pub(crate) fn damping_energy(&self) -> f64 {
        self.modal.damped.iter().sum()
    }

    /// The strain energy of the modes and the links, and the work that the modes have done on the hinges' ports.
    pub(crate) fn internal_work(&self) -> f64 {
        let links = self.braces().zip(self.coupling.resisting.iter());
        let in_links: f64 = links.map(|(brace, force)| 0.5 * brace.link_flexibility * force * force).sum();
        let yielded = self.plant.hinge_ports().zip(&self.elements.hinge_forces).filter(|&(_, &force)| force != 0.0);
        let by_parts: f64 =
            yielded.map(|(port, force)| force * self.at_port(Scalar::new(), port, &self.modal.displacement)).sum();
        self.modal.strain_energy() + in_links + by_parts - self.hinge_work
    }

    fn build(
        plant: Arc<Plant>,
        braces: &[Installed],
        step: f64,
        mut source: impl FnMut(&Wire) -> Result<WireSource>,
        all_active: bool,
    ) -> Result<Self> {
        let bundles = braces.iter().map(|&brace| Ok(Bundle::new(brace, source(&brace.wire)?)));
        let mut elements = Elements::new(plant.clone(), bundles.collect::<Result<_>>()?);
        let gauges = Gauges::new(&plant, &elements.ports);
        // A hinge that joins the iteration needs a second trial of the wires.
        let all_active = all_active || !elements.iterates;
        let checks = if all_active { !plant.columns.is_empty() } else { !plant.hinges.is_empty() };
        let mut yield_check = checks.then(|| YieldCheck::new(&plant, &elements.ports));
        for (index, port) in plant.hinge_ports().enumerate().filter(|_| all_active) {
            elements.ports.push(port);
            yield_check.iter_mut().for_each(|check| check.set_active(Scalar::new(), &plant, index, 0.0, true));
        }
        let mut stepper = Self {
            modal: Modal::new(&plant),
            residual: Residual::new(),
            coupling: Coupling::new(&elements, all_active),
            elements,
            yield_check,
            all_active,
            gauges,
            ground: [0.0; 2],
            step,
            drifts: Vector::zeros(plant.floors.count() + plant.axes.len()),
            hinge_work: 0.0,
            scratch: Vector::zeros(plant.stiffness.len()),
            arch: Arch::new(),
            plant,
        };
        stepper.open_slots(0);
        stepper.settle()?;
        stepper.elements.braces.iter_mut().for_each(Bundle::start_time);
        stepper.set_step(step)?;
        Ok(stepper)
    }

    fn visit_state(&mut self, mut visit: impl FnMut(&mut [f64])) {
        let [step, work] = [&mut self.step, &mut self.hinge_work].map(std::slice::from_mut);
        let own: [&mut [f64]; 4] = [&mut self.ground, step, work, &mut self.drifts];
        let residual = self.residual.state().map(|vector| &mut vector[..]);
        own.into_iter().chain(self.modal.state()).chain(residual).chain(self.coupling.state()).for_each(&mut visit);
        self.elements.visit_state(&mut visit);
    }

    fn use_step(&mut self, step: f64) {
        self.step = step;
        self.modal.set_step(self.plant.newmark, step);
        self.residual.set_step(self.plant.lag, step);
        self.arch.dispatch(FormFlexibility(self));
    }

    /// The wires are stretched to their pre-strain, and the structure then gives way to them and to gravity.
    fn settle(&mut self) -> Result<()> {
        let Coupling { deformation, resisting, stiffness, .. } = &mut self.coupling;
        self.elements.react(deformation, self.step, resisting, stiffness)?;
        self.elements.commit(resisting)?;
        let is_prestrained = resisting.iter().any(|&force| force != 0.0);
        if !is_prestrained && self.plant.hinges.is_empty() {
            return Ok(());
        }
        self.elements.active_hinges().for_each(|(slot, index, _)| deformation[slot] = self.plant.gravity_forces[index]);
        for (slot, bundle) in self.elements.braces.iter_mut().enumerate() {
            bundle.pretension = resisting[slot];
            deformation[slot] = bundle.installed.link_flexibility * bundle.pretension;
        }
        self.arch.dispatch(FormFlexibility(self));
        for _ in 0..SETTLING_ROUNDS {
            self.coupling.free.copy_from_slice(&self.coupling.deformation);
            let balanced = self.balance(Scalar::new())?;
            if !balanced && self.elements.iterates {
                break;
            }
            self.elements.commit(&self.coupling.resisting)?;
            if balanced {
                self.modal.rest();
                self.measure_drifts(Scalar::new());
                return Ok(());
            }
        }
        let overloaded = if is_prestrained { StepError::Prestrain } else { StepError::Gravity };
        Err(if self.plant.hinges.is_empty() { StepError::NotConverged } else { overloaded }.into())
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, ground: [f64; 2]) -> Result<()> {
        self.deactivate_settled_hinges(simd);
        self.shake(simd, ground);
        self.predict(simd);
        if !self.balance(simd)? && self.elements.iterates {
            return Err(StepError::NotConverged.into());
        }
        self.add_hinge_work(simd);
        self.modal.correct(simd);
        self.add_hinge_work(simd);
        self.elements.commit(&self.coupling.resisting)?;
        self.measure_drifts(simd);
        Ok(())
    }

    #[inline(always)]
    fn shake<S: Simd>(&mut self, simd: S, ground: [f64; 2]) {
        for (axis, before) in self.ground.iter_mut().enumerate().take(self.plant.axes.len()) {
            let fall = std::mem::replace(before, ground[axis]) - ground[axis];
            self.modal.load.add(simd, fall, self.plant.participation.lanes::<S>(axis));
        }
    }

    /// Finds where the slots would go if their forces did not change.
    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S) {
        self.modal.predict(simd);
        let Coupling { free, applied, scale, .. } = &mut self.coupling;
        self.gauges.braces.multiply(simd, &self.modal.predicted, free);
        for ((free, bundle), force) in free.iter_mut().zip(&self.elements.braces).zip(applied.iter()) {
            *free -= bundle.installed.link_flexibility * (force - bundle.pretension);
        }
        for (slot, index, hinge) in self.elements.active_hinges() {
            let elastic =
                dot(simd, self.plant.ports.lanes::<S>(self.elements.ports[slot]), self.modal.predicted.lanes::<S>());
            // Where wires cannot be iterated, a committed force may not yet be applied.
            let partner = match self.elements.iterates {
                true => self.elements.hinge_forces[hinge.partner],
                false => applied[self.elements.first_hinge + hinge.partner],
            };
            free[slot] = self.plant.gravity_forces[index] + elastic + hinge.carry_over * partner;
        }
        if self.plant.residual.is_some() {
            self.residual.predict(scale);
            free.add(simd, -1.0, self.residual.deformation.lanes::<S>());
        }
    }

    /// Finds the slots' forces, with every hinge that must yield, and says whether they are in equilibrium.
    #[inline(always)]
    fn balance<S: Simd>(&mut self, simd: S) -> Result<bool> {
        loop {
            let balanced = self.coupling.solve(simd, &mut self.elements, self.step)?;
            let Self { plant, modal, residual, coupling, elements, .. } = self;
            let shapes = elements.ports.iter().map(|&port| plant.ports.lanes::<S>(port));
            modal.load.add_all(simd, coupling.change.iter().map(|change| -change).zip(shapes));
            if plant.residual.is_some() {
                residual.correct(simd, &coupling.change);
            }
            let Some(check) = self.yield_check.as_mut() else { return Ok(balanced) };
            modal.predict(simd);
            let yields =
                check.finds_yielding(simd, plant, elements, [&modal.predicted, &coupling.applied, &residual.lead]);
            for index in elements.ports[elements.first_hinge..].iter().map(|port| port - plant.first_hinge) {
                elements.hinges[index].strength = check.strength(plant, index);
            }
            if !(balanced && yields) {
                return Ok(balanced);
            }
            self.arch.dispatch(ActivateHinges(self));
        }
    }

    /// Half of the trapezoidal rule, with the modes as they are before the step or after it.
    #[inline(always)]
    fn add_hinge_work<S: Simd>(&mut self, simd: S) {
        for (slot, index, _) in self.elements.active_hinges() {
            let change = self.coupling.resisting[slot] - self.elements.hinge_forces[index];
            if change != 0.0 {
                self.hinge_work +=
                    0.5 * change * self.at_port(simd, self.elements.ports[slot], &self.modal.displacement);
            }
        }
    }

    #[inline(always)]
    fn measure_drifts<S: Simd>(&mut self, simd: S) {
        self.gauges.drifts.multiply(simd, &self.modal.displacement, &mut self.drifts);
    }

    /// The deformation of a port under these modal `amplitudes`.
    #[inline(always)]
    fn at_port<S: Simd>(&self, simd: S, port: usize, amplitudes: &Vector) -> f64 {
        dot(simd, self.plant.ports.lanes::<S>(port), amplitudes.lanes::<S>())
    }

    /// Makes room for the elements' slots from `first` on, and gives them their rows of the residual flexibility.
    fn open_slots(&mut self, first: usize) {
        let ports = &self.elements.ports;
        self.coupling.resize(ports.len());
        self.residual.resize(ports.len());
        for slot in first..ports.len() {
            self.coupling.scale[slot] = self.elements.scale(slot);
            if let Some(whole) = self.plant.residual.as_ref().map(|rows| rows.row(ports[slot])) {
                self.residual
                    .flexibility
                    .row_mut(slot)
                    .iter_mut()
                    .zip(ports)
                    .for_each(|(entry, &port)| *entry = whole[port]);
            }
        }
    }

    /// Forms a slot's row of the flexibility within a step.
    #[inline(always)]
    fn form_flexibility<S: Simd>(&mut self, simd: S, slot: usize) {
        let Self { plant, modal, residual, coupling, elements, gauges, scratch, .. } = self;
        let terms = modal.compliance.iter().zip(plant.ports.row(elements.ports[slot]));
        scratch.iter_mut().zip(terms).for_each(|(moved, (compliance, load))| *moved = compliance * load);
        let row = &mut coupling.free;
        gauges.braces.multiply(simd, scratch, row);
        for (other, ..) in elements.active_hinges() {
            row[other] = dot(simd, plant.ports.lanes::<S>(elements.ports[other]), scratch.lanes::<S>());
        }
        row.add(simd, residual.gain, residual.flexibility.lanes::<S>(slot));
        if let Some((other, flexibility)) = elements.local_flexibility(slot) {
            row[other] += flexibility;
        }
        coupling.flexibility.row_mut(slot)[..row.len()].copy_from_slice(row);
    }

    /// Brings a hinge into the iteration, partway through a step. `force` is its own, less its back force.
    #[inline(always)]
    fn activate_hinge<S: Simd>(&mut self, simd: S, index: usize, force: f64) {
        let (slot, port, hinge) =
            (self.elements.ports.len(), self.plant.first_hinge + index, self.elements.hinges[index]);
        self.elements.ports.push(port);
        self.open_slots(slot);
        self.form_flexibility(simd, slot);
        self.residual.flexibility.mirror_row(slot);
        self.coupling.flexibility.mirror_row(slot);
        self.coupling.extend_inverse(simd);

        let committed = self.elements.hinge_forces[index];
        let deformation = force - hinge.return_stiffness() * committed;
        let of_modes = self.plant.gravity_forces[index] + self.at_port(simd, port, &self.modal.predicted);
        let Self { coupling, residual, elements, .. } = self;
        (coupling.deformation[slot], coupling.applied[slot]) = (deformation, committed);
        Reaction { force: coupling.resisting[slot], stiffness: coupling.stiffness[slot] } =
            hinge.react(deformation, committed);

        let partner =
            elements.slot_of(hinge.partner).map_or(elements.hinge_forces[hinge.partner], |slot| coupling.applied[slot]);
        residual.deformation[slot] = of_modes + hinge.carry_over * partner - deformation;
        let ahead = dot(simd, residual.flexibility.lanes::<S>(slot), residual.lead.lanes::<S>());
        residual.target[slot] = residual.deformation[slot] + ahead;
    }

    #[inline(always)]
    fn deactivate_settled_hinges<S: Simd>(&mut self, simd: S) {
        let Self { plant, residual, coupling, elements, yield_check: Some(check), all_active: false, .. } = self else {
            return;
        };
        for slot in (elements.first_hinge..elements.ports.len()).rev() {
            if coupling.is_idle(slot) && residual.lead[slot] == 0.0 {
                let index = elements.ports.swap_remove(slot) - plant.first_hinge;
                check.set_active(simd, plant, index, elements.hinge_forces[index], false);
                residual.swap_remove(slot, elements.ports.len());
                coupling.swap_remove(slot);
            }
        }
    }
}

// `pulp` compiles each of these jobs once for each instruction set.
struct Step<'a>(&'a mut Stepper, [f64; 2]);
struct Read<'a>(&'a Stepper, &'a mut Readings);
struct FormFlexibility<'a>(&'a mut Stepper);
struct ActivateHinges<'a>(&'a mut Stepper);

impl WithSimd for Step<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        self.0.advance(simd, self.1)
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

impl WithSimd for FormFlexibility<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for slot in 0..self.0.elements.ports.len() {
            self.0.form_flexibility(simd, slot);
        }
    }
}

impl WithSimd for ActivateHinges<'_> {
    type Output = ();

    /// Activates the hinges that were found past their strength, and makes ready to iterate on.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(stepper) = self;
        for index in 0..stepper.plant.hinges.len() {
            let Some(check) = &mut stepper.yield_check else { return };
            if let Some(force) = check.excess(index) {
                stepper.elements.hinges[index].strength = check.strength(&stepper.plant, index);
                check.set_active(simd, &stepper.plant, index, stepper.elements.hinge_forces[index], true);
                stepper.activate_hinge(simd, index, force);
            }
        }
        stepper.coupling.review(simd);
        stepper.coupling.free.copy_from_slice(&stepper.coupling.deformation);
    }
}
