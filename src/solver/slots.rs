//! The nonlinear half of a step: the forces of the braces and hinges, in equilibrium with the modes.

use std::sync::Arc;

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::bundle::Bundle;
use super::coupling::Coupling;
use super::elements::Elements;
use super::linkage::Linkage;
use super::modal::Modal;
use super::residual::Residual;
use super::rows::{Start, combine};
use super::yield_check::YieldCheck;
use super::{Plant, StepError, Vector};
use crate::Result;
use crate::law::Reaction;

/// How often wires that cannot undo a trial are moved toward their static equilibrium.
const SETTLING_ROUNDS: usize = 100;

/// All that has an entry for each [slot](super::elements), kept in line as hinges join and leave the iteration.
///
/// A step is [`predict`](Self::predict), [`balance`](Self::balance), then [`commit`](Self::commit).
pub(super) struct Slots {
    plant: Arc<Plant>,
    pub elements: Elements,
    pub coupling: Coupling,
    pub residual: Residual,
    linkage: Linkage,
    /// There is none if it would have nothing to find.
    yield_check: Option<YieldCheck>,
    /// Whether every hinge is always active.
    all_active: bool,
    /// Room for a number for each mode.
    scratch: Vector,
    arch: Arch,
}

impl Slots {
    /// With no force in any. Call [`settle`](Self::settle) next.
    pub fn new(plant: Arc<Plant>, braces: Vec<Bundle>, all_active: bool, arch: Arch) -> Self {
        let mut elements = Elements::new(plant.clone(), braces);
        // A hinge that joins the iteration needs a second trial of the wires.
        let all_active = all_active || !elements.iterates;
        let checks = if all_active { !plant.columns.is_empty() } else { !plant.hinges.is_empty() };
        let mut yield_check = checks.then(|| YieldCheck::new(&plant, &elements.ports));
        for index in (0..plant.hinges.len()).filter(|_| all_active) {
            elements.activate(index);
            yield_check.iter_mut().for_each(|check| check.set_active(Scalar::new(), &plant, index, 0.0, true));
        }
        let mut slots = Self {
            coupling: Coupling::new(&elements, all_active),
            residual: Residual::new(),
            linkage: Linkage::new(&plant),
            scratch: Vector::zeros(plant.stiffness.len()),
            elements,
            yield_check,
            all_active,
            arch,
            plant,
        };
        slots.open_from(0);
        slots
    }

    /// Stretches the wires to their pre-strain, and loads the modes with the static forces that are left once the
    /// structure has given way. Says whether there can be any.
    pub fn settle(&mut self, modal: &mut Modal, step: f64) -> Result<bool> {
        let Coupling { deformation, resisting, stiffness, .. } = &mut self.coupling;
        self.elements.react(deformation, step, resisting, stiffness)?;
        self.elements.commit(resisting)?;
        let is_prestrained = resisting.iter().any(|&force| force != 0.0);
        if !is_prestrained && self.plant.hinges.is_empty() {
            return Ok(false);
        }
        for (slot, bundle) in self.elements.braces.iter().enumerate() {
            self.linkage.offsets[slot] = bundle.installed.link_flexibility * resisting[slot];
        }
        deformation.copy_from_slice(&self.linkage.offsets);
        self.arch.dispatch(FormFlexibility(self, modal));
        self.coupling.forget_tangents();
        for _ in 0..SETTLING_ROUNDS {
            self.coupling.free.copy_from_slice(&self.coupling.deformation);
            let balanced = self.balance(Scalar::new(), modal, step)?;
            if !balanced && self.elements.iterates {
                break;
            }
            self.commit()?;
            if balanced {
                return Ok(true);
            }
        }
        let overloaded = if is_prestrained { StepError::Prestrain } else { StepError::Gravity };
        Err(if self.plant.hinges.is_empty() { StepError::NotConverged } else { overloaded }.into())
    }

    /// The modes must have taken up this `step` already.
    pub fn set_step(&mut self, modal: &Modal, step: f64) {
        self.residual.set_step(self.plant.lag, step);
        self.arch.dispatch(FormFlexibility(self, modal));
    }

    /// Finds where the slots would go if their forces did not change.
    #[inline(always)]
    pub fn predict<S: Simd>(&mut self, simd: S, modal: &Modal) {
        let Coupling { free, applied, scale, .. } = &mut self.coupling;
        self.linkage.carry(simd, &self.elements, &modal.predicted, applied, free);
        if self.plant.residual.is_some() {
            self.residual.predict(simd, scale, free);
        }
    }

    /// Finds the slots' forces, with every hinge that must yield, and says whether they are in equilibrium.
    #[inline(always)]
    pub fn balance<S: Simd>(&mut self, simd: S, modal: &mut Modal, step: f64) -> Result<bool> {
        loop {
            let Self { plant, residual, coupling, linkage, elements, scratch, .. } = self;
            let balanced = coupling.solve(simd, elements, step)?;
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
            self.arch.dispatch(ActivateHinges(self, modal));
        }
    }

    /// Keeps the forces that were last found.
    #[inline(always)]
    pub fn commit(&mut self) -> Result<()> {
        self.elements.commit(&self.coupling.resisting)
    }

    /// Takes the hinges that have stopped yielding out of the iteration.
    #[inline(always)]
    pub fn deactivate_settled_hinges<S: Simd>(&mut self, simd: S) {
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

    pub fn visit_state(&mut self, visit: &mut impl FnMut(&mut [f64])) {
        visit(&mut self.linkage.offsets);
        self.residual.state().into_iter().for_each(|vector| visit(vector));
        self.coupling.state().into_iter().for_each(&mut *visit);
        self.elements.visit_state(visit);
    }

    /// Makes room for the elements' slots from `first` on.
    fn open_from(&mut self, first: usize) {
        let slots = self.elements.ports.len();
        self.coupling.resize(slots);
        self.residual.resize(slots);
        self.linkage.extend(&self.plant, &self.elements);
        (first..slots).for_each(|slot| self.coupling.scale[slot] = self.elements.scale(slot));
    }

    /// Forms a slot's row of the flexibility within a step.
    #[inline(always)]
    fn form_flexibility<S: Simd>(&mut self, simd: S, modal: &Modal, slot: usize) {
        let Self { plant, residual, coupling, linkage, elements, scratch, .. } = self;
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
    fn activate_hinge<S: Simd>(&mut self, simd: S, modal: &Modal, index: usize, force: f64) {
        let (slot, port, hinge) =
            (self.elements.activate(index), self.plant.first_hinge + index, self.elements.hinges[index]);
        self.open_from(slot);
        self.form_flexibility(simd, modal, slot);
        self.coupling.add_last_slot(simd);

        let Self { plant, coupling, residual, elements, .. } = self;
        let committed = elements.hinge_forces[index];
        let deformation = force - hinge.return_stiffness() * committed;
        (coupling.deformation[slot], coupling.applied[slot]) = (deformation, committed);
        Reaction { force: coupling.resisting[slot], stiffness: coupling.stiffness[slot] } =
            hinge.react(deformation, committed);

        let Some(whole) = plant.residual.as_ref().map(|rows| rows.row(port)) else { return };
        let of_modes = plant.gravity_forces[index] + plant.at_port(simd, port, &modal.predicted);
        let carried = of_modes + hinge.carry_over * elements.hinge_force(hinge.partner, &coupling.applied);
        let ahead: f64 = elements.ports.iter().zip(residual.lead.iter()).map(|(&port, lead)| whole[port] * lead).sum();
        (residual.deformation[slot], residual.target[slot]) = (carried - deformation, carried - deformation + ahead);
    }
}

// `pulp` compiles each of these jobs once for each instruction set.
struct FormFlexibility<'a>(&'a mut Slots, &'a Modal);
struct ActivateHinges<'a>(&'a mut Slots, &'a Modal);

impl WithSimd for FormFlexibility<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(slots, modal) = self;
        for slot in 0..slots.elements.ports.len() {
            slots.form_flexibility(simd, modal, slot);
        }
    }
}

impl WithSimd for ActivateHinges<'_> {
    type Output = ();

    /// Activates the hinges that were found past their strength, and makes ready to iterate on.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(slots, modal) = self;
        while let Some(check) = &mut slots.yield_check
            && let Some((index, force)) = check.take_yielding()
        {
            slots.elements.hinges[index].strength = check.strength(&slots.plant, index);
            check.set_active(simd, &slots.plant, index, slots.elements.hinge_forces[index], true);
            slots.activate_hinge(simd, modal, index, force);
        }
        slots.coupling.review(simd);
        slots.coupling.free.copy_from_slice(&slots.coupling.deformation);
    }
}
