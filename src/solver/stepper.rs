//! A braced plant in motion.

mod outside;

use std::sync::Arc;

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::bank::Bank;
use super::bundle::Bundle;
use super::coupling::Coupling;
use super::elements::Elements;
use super::gauges::{Gauges, PeakWatch, Readings, raise};
use super::linkage::Linkage;
use super::modal::Modal;
use super::residual::Residual;
use super::rows::{Start, combine, dot};
use super::yield_check::YieldCheck;
use super::{Installed, Plant, StepError, Vector, WireSource, WireState};
use crate::Result;
use crate::law::{Reaction, Wire};

/// How often wires that cannot undo a trial are moved toward their static equilibrium.
const SETTLING_ROUNDS: usize = 100;

/// Fewer braces are stepped as quickly one by one as in SIMD lanes.
const MIN_BANK: usize = 2;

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
    linkage: Linkage,
    elements: Elements,
    /// There is none if it would have nothing to find.
    yield_check: Option<YieldCheck>,
    /// Whether every hinge is always active.
    all_active: bool,
    gauges: Gauges,
    ground: [f64; 2],
    step: f64,
    drifts: Vector,
    mass_moments: [f64; 2],
    /// The integral of the hinges' elastic force over their port force, for the energy balance.
    hinge_work: f64,
    /// Room for a number for each mode.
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
        let mut stepper = Self::build(plant, braces, step, source, false)?;
        if braces.len() >= MIN_BANK && !stepper.plant.exact_chord {
            stepper.elements.bank = Bank::new(&stepper.elements.braces, stepper.arch);
        }
        Ok(stepper)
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
        readings.unpack();
    }

    /// Raises the peaks that `watch` has, unless it is only `for_collapse`, and says whether a storey has collapsed.
    #[inline]
    pub fn watch(&self, watch: &mut PeakWatch, for_collapse: bool) -> bool {
        self.arch.dispatch(Watch(self, watch, for_collapse))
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
    pub fn wires(&self) -> impl Iterator<Item = WireState> {
        (0..self.elements.braces.len()).map(|brace| self.elements.wire(brace))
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
        &self.mass_moments
    }

    /// The drifts, padded with zeros.
    pub(crate) fn padded_drifts(&self) -> &Vector {
        &self.drifts
    }

    /// What sets the displacements: the modes' amplitudes, the forces on the braces' ports, and those on the hinges'.
    #[inline(always)]
    pub(crate) fn shape(&self) -> [&[f64]; 3] {
        let (modes, braces) = (self.plant.stiffness.len(), self.elements.first_hinge);
        [&self.modal.displacement[..modes], &self.coupling.applied[..braces], &self.elements.hinge_forces]
    }

    /// The indices of the hinges that are yielding, or have just stopped.
    pub(crate) fn active_hinges(&self) -> impl ExactSizeIterator<Item = usize> {
        self.elements.ports[self.elements.first_hinge..].iter().map(|port| port - self.plant.first_hinge)
    }

    /// The plant's port for each force in [`shape`](Self::shape).
    pub(crate) fn loaded_ports(&self) -> impl Iterator<Item = usize> {
        self.elements.ports[..self.elements.first_hinge].iter().copied().chain(self.plant.hinge_ports())
    }

    /// The forces that the laws give in each slot, and the deformation there of the modes left out.
    pub(crate) fn residual_motion(&self) -> [&Vector; 2] {
        [&self.coupling.resisting, &self.residual.deformation]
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
        let gauges = Gauges::new(&plant);
        // A hinge that joins the iteration needs a second trial of the wires.
        let all_active = all_active || !elements.iterates;
        let checks = if all_active { !plant.columns.is_empty() } else { !plant.hinges.is_empty() };
        let mut yield_check = checks.then(|| YieldCheck::new(&plant, &elements.ports));
        for index in (0..plant.hinges.len()).filter(|_| all_active) {
            elements.activate(index);
            yield_check.iter_mut().for_each(|check| check.set_active(Scalar::new(), &plant, index, 0.0, true));
        }
        let mut stepper = Self {
            modal: Modal::new(&plant),
            residual: Residual::new(),
            coupling: Coupling::new(&elements, all_active),
            linkage: Linkage::new(&plant),
            elements,
            yield_check,
            all_active,
            gauges,
            ground: [0.0; 2],
            step,
            drifts: Vector::zeros(plant.floors.count()),
            mass_moments: [0.0; 2],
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
        let own: [&mut [f64]; 6] =
            [&mut self.ground, step, work, &mut self.drifts, &mut self.mass_moments, &mut self.linkage.offsets];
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
        for (slot, bundle) in self.elements.braces.iter().enumerate() {
            self.linkage.offsets[slot] = bundle.installed.link_flexibility * resisting[slot];
        }
        deformation.copy_from_slice(&self.linkage.offsets);
        self.arch.dispatch(FormFlexibility(self));
        self.coupling.forget_tangents();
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
        self.linkage.carry(simd, &self.elements, &self.modal.predicted, applied, free);
        if self.plant.residual.is_some() {
            self.residual.predict(simd, scale, free);
        }
    }

    /// Finds the slots' forces, with every hinge that must yield, and says whether they are in equilibrium.
    #[inline(always)]
    fn balance<S: Simd>(&mut self, simd: S) -> Result<bool> {
        loop {
            let balanced = self.coupling.solve(simd, &mut self.elements, self.step)?;
            let Self { plant, modal, residual, coupling, linkage, elements, scratch, .. } = self;
            let shapes = elements.ports.iter().map(|&port| plant.ports.lanes::<S>(port));
            combine(simd, scratch.lanes_mut::<S>(), Start::Zero, coupling.change.iter().copied().zip(shapes));
            modal.relieve(simd, scratch);
            if plant.residual.is_some() {
                linkage.carry(simd, elements, &modal.predicted, &coupling.applied, &mut coupling.free);
                residual.correct(simd, coupling);
            }
            let Some(check) = self.yield_check.as_mut() else { return Ok(balanced) };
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
        let displacement = &self.modal.displacement;
        self.drifts.set_product(simd, &self.gauges.drifts, &displacement[..self.plant.stiffness.len()]);
        for (axis, moment) in self.mass_moments.iter_mut().enumerate().take(self.plant.axes.len()) {
            *moment = dot(simd, self.plant.participation.lanes::<S>(axis), displacement.lanes::<S>());
        }
    }

    #[inline(always)]
    fn measure_accelerations<S: Simd>(&self, simd: S, values: &mut Vector) {
        self.gauges.read(simd, &self.modal.acceleration[..self.plant.stiffness.len()], self.ground(), values);
    }

    /// The deformation of a port under these modal `amplitudes`.
    #[inline(always)]
    fn at_port<S: Simd>(&self, simd: S, port: usize, amplitudes: &Vector) -> f64 {
        dot(simd, self.plant.ports.lanes::<S>(port), amplitudes.lanes::<S>())
    }

    /// Makes room for the elements' slots from `first` on.
    fn open_slots(&mut self, first: usize) {
        let slots = self.elements.ports.len();
        self.coupling.resize(slots);
        self.residual.resize(slots);
        self.linkage.extend(&self.plant, &self.elements);
        (first..slots).for_each(|slot| self.coupling.scale[slot] = self.elements.scale(slot));
    }

    /// Forms a slot's row of the flexibility within a step.
    #[inline(always)]
    fn form_flexibility<S: Simd>(&mut self, simd: S, slot: usize) {
        let Self { plant, modal, residual, coupling, linkage, elements, scratch, .. } = self;
        let terms = modal.compliance.iter().zip(plant.ports.row(elements.ports[slot]));
        scratch.iter_mut().zip(terms).for_each(|(moved, (compliance, load))| *moved = compliance * load);
        let row = &mut coupling.free;
        row.set_product(simd, &linkage.shapes, &scratch[..plant.stiffness.len()]);
        if let Some(whole) = plant.residual.as_ref().map(|rows| rows.row(elements.ports[slot])) {
            row.iter_mut().zip(&elements.ports).for_each(|(entry, &port)| *entry += residual.gain * whole[port]);
        }
        if let Some((other, flexibility)) = elements.local_flexibility(slot) {
            row[other] += flexibility;
        }
        coupling.flexibility.row_mut(slot)[..row.len()].copy_from_slice(row);
    }

    /// Brings a hinge into the iteration, partway through a step. `force` is its own, less its back force.
    #[inline(always)]
    fn activate_hinge<S: Simd>(&mut self, simd: S, index: usize, force: f64) {
        let (slot, port, hinge) =
            (self.elements.activate(index), self.plant.first_hinge + index, self.elements.hinges[index]);
        self.open_slots(slot);
        self.form_flexibility(simd, slot);
        self.coupling.add_last_slot(simd);

        let committed = self.elements.hinge_forces[index];
        let deformation = force - hinge.return_stiffness() * committed;
        let of_modes = self.plant.gravity_forces[index] + self.at_port(simd, port, &self.modal.predicted);
        let Self { plant, coupling, residual, elements, .. } = self;
        (coupling.deformation[slot], coupling.applied[slot]) = (deformation, committed);
        Reaction { force: coupling.resisting[slot], stiffness: coupling.stiffness[slot] } =
            hinge.react(deformation, committed);

        let Some(whole) = plant.residual.as_ref().map(|rows| rows.row(port)) else { return };
        let carried = of_modes + hinge.carry_over * elements.hinge_force(hinge.partner, &coupling.applied);
        let ahead: f64 = elements.ports.iter().zip(residual.lead.iter()).map(|(&port, lead)| whole[port] * lead).sum();
        (residual.deformation[slot], residual.target[slot]) = (carried - deformation, carried - deformation + ahead);
    }

    #[inline(always)]
    fn deactivate_settled_hinges<S: Simd>(&mut self, simd: S) {
        let Self { plant, residual, coupling, linkage, elements, yield_check: Some(check), all_active: false, .. } =
            self
        else {
            return;
        };
        for slot in (elements.first_hinge..elements.ports.len()).rev() {
            if coupling.is_idle(slot) && residual.lead[slot] == 0.0 {
                let index = elements.deactivate(slot);
                check.set_active(simd, plant, index, elements.hinge_forces[index], false);
                residual.swap_remove(slot, elements.ports.len());
                coupling.swap_remove(slot);
                linkage.swap_remove(slot);
            }
        }
    }
}

// `pulp` compiles each of these jobs once for each instruction set.
struct Step<'a>(&'a mut Stepper, [f64; 2]);
struct Read<'a>(&'a Stepper, &'a mut Readings);
struct Watch<'a>(&'a Stepper, &'a mut PeakWatch, bool);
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
        self.0.measure_accelerations(simd, &mut self.1.values);
    }
}

impl WithSimd for Watch<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self(stepper, watch, for_collapse) = self;
        if !for_collapse {
            raise(simd, &mut watch.drifts, &stepper.drifts);
            if watch.with_accelerations {
                stepper.measure_accelerations(simd, &mut watch.readings.values);
                raise(simd, &mut watch.accelerations, &watch.readings.values);
            }
        }
        watch.is_collapse(simd, &stepper.drifts)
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
        while let Some(check) = &mut stepper.yield_check
            && let Some((index, force)) = check.take_yielding()
        {
            stepper.elements.hinges[index].strength = check.strength(&stepper.plant, index);
            check.set_active(simd, &stepper.plant, index, stepper.elements.hinge_forces[index], true);
            stepper.activate_hinge(simd, index, force);
        }
        stepper.coupling.review(simd);
        stepper.coupling.free.copy_from_slice(&stepper.coupling.deformation);
    }
}
