//! The braces and hinges that take part in a step's iteration.
//!
//! Each has a *slot* in the iteration's vectors. The braces come first, then under `exact_chord` two slots across each
//! brace, then the *active* hinges: those that are yielding or have just stopped. Most hinges are elastic most of the
//! time, and have no slot.

use std::sync::Arc;

use super::bank::Bank;
use super::bundle::Bundle;
use super::{BilinearSpring, Plant, Vector, WireState};
use crate::Result;
use crate::law::Reaction;

/// The smallest stress that a wire is balanced against, Pa. A share of less would be lost in rounding.
const MIN_STRESS: f64 = 1e4;

pub(super) struct Elements {
    pub braces: Vec<Bundle>,
    /// Where there is one, it steps the braces' wires and has their state.
    pub bank: Option<Bank>,
    /// The plant's port for each slot.
    pub ports: Vec<usize>,
    /// The slot of the first active hinge.
    pub first_hinge: usize,
    /// The slot of each hinge that is active.
    slots: Vec<Option<usize>>,
    /// Each hinge's committed port force, whether it is active or not.
    pub hinge_forces: Vec<f64>,
    /// Each hinge's largest plastic deformation so far.
    pub plastic_peaks: Vec<f64>,
    /// The plant's hinges. An active one has the strength that its axial force left it at the last trial's end.
    pub hinges: Vec<BilinearSpring>,
    /// The energy that yielding has taken.
    pub yielded: f64,
    /// Whether a step may make more than one trial.
    pub iterates: bool,
    plant: Arc<Plant>,
}

impl Elements {
    pub fn new(plant: Arc<Plant>, braces: Vec<Bundle>) -> Self {
        let along = braces.iter().map(|brace| brace.installed.port);
        let ports: Vec<_> = along.clone().chain(along.flat_map(|port| plant.ports_across(port))).collect();
        Self {
            iterates: braces.iter().all(|brace| brace.rolls_back),
            braces,
            bank: None,
            slots: vec![None; plant.hinges.len()],
            first_hinge: ports.len(),
            ports,
            hinge_forces: vec![0.0; plant.hinges.len()],
            plastic_peaks: vec![0.0; plant.hinges.len()],
            hinges: plant.hinges.clone(),
            yielded: 0.0,
            plant,
        }
    }

    /// The slot and the index of each active hinge, with its spring.
    #[inline(always)]
    pub fn active_hinges(&self) -> impl Iterator<Item = (usize, usize, &BilinearSpring)> {
        let indices = self.ports[self.first_hinge..].iter().map(|port| port - self.plant.first_hinge);
        (self.first_hinge..).zip(indices).map(|(slot, index)| (slot, index, &self.hinges[index]))
    }

    /// A slot's smallest force of note.
    pub fn scale(&self, slot: usize) -> f64 {
        if slot >= self.first_hinge {
            return self.plant.hinges[self.ports[slot] - self.plant.first_hinge].yield_deformation();
        }
        let brace = slot.checked_sub(self.braces.len()).map_or(slot, |across| across / 2);
        MIN_STRESS * self.braces[brace].installed.wire.area()
    }

    /// A slot's flexibility that is no part of the plant's, with the slot where it acts: a link's, or a member's carry-over.
    pub fn local_flexibility(&self, slot: usize) -> Option<(usize, f64)> {
        if slot < self.first_hinge {
            return Some((slot, self.braces.get(slot)?.installed.link_flexibility));
        }
        let hinge = &self.hinges[self.ports[slot] - self.plant.first_hinge];
        Some((self.slots[hinge.partner]?, -hinge.carry_over))
    }

    /// Gives the hinge of this index the next slot, and returns that.
    pub fn activate(&mut self, hinge: usize) -> usize {
        self.ports.push(self.plant.first_hinge + hinge);
        *self.slots[hinge].insert(self.ports.len() - 1)
    }

    /// Takes a hinge's slot from it, and returns its index. The last slot takes that place.
    pub fn deactivate(&mut self, slot: usize) -> usize {
        let hinge = self.ports.swap_remove(slot) - self.plant.first_hinge;
        self.slots[hinge] = None;
        if let Some(moved) = self.ports.get(slot) {
            self.slots[moved - self.plant.first_hinge] = Some(slot);
        }
        hinge
    }

    /// A hinge's slot, if it is active.
    #[inline(always)]
    pub fn slot(&self, hinge: usize) -> Option<usize> {
        self.slots[hinge]
    }

    /// The force on a hinge's port: among those `applied` if it is active.
    #[inline(always)]
    pub fn hinge_force(&self, hinge: usize, applied: &[f64]) -> f64 {
        self.slots[hinge].map_or(self.hinge_forces[hinge], |slot| applied[slot])
    }

    /// The state of the wires in the brace of this index.
    pub fn wire(&self, brace: usize) -> WireState {
        self.bank.as_ref().map_or(self.braces[brace].state, |bank| bank.wire(brace))
    }

    /// Tries the slots' `deformation`, from the state last committed.
    #[inline(always)]
    pub fn react(&mut self, deformation: &Vector, dt: f64, force: &mut Vector, tangent: &mut Vector) -> Result<()> {
        match &mut self.bank {
            Some(bank) => bank.react(deformation, dt, force, tangent),
            None => self.react_singly(deformation, dt, force, tangent)?,
        }
        for (slot, index, hinge) in self.active_hinges() {
            Reaction { force: force[slot], stiffness: tangent[slot] } =
                hinge.react(deformation[slot], self.hinge_forces[index]);
        }
        Ok(())
    }

    #[inline(always)]
    fn react_singly(&mut self, deformation: &[f64], dt: f64, force: &mut [f64], tangent: &mut [f64]) -> Result<()> {
        let count = self.braces.len();
        for (slot, brace) in self.braces.iter_mut().enumerate() {
            if self.plant.exact_chord {
                let slots = [slot, count + 2 * slot, count + 2 * slot + 1];
                let (forces, tangents) = brace.react_on_chord(slots.map(|slot| deformation[slot]), dt)?;
                (0..3).for_each(|i| (force[slots[i]], tangent[slots[i]]) = (forces[i], tangents[i]));
            } else {
                Reaction { force: force[slot], stiffness: tangent[slot] } = brace.react(deformation[slot], dt)?;
            }
        }
        Ok(())
    }

    /// Keeps the last trial, which gave these forces.
    #[inline(always)]
    pub fn commit(&mut self, force: &[f64]) -> Result<()> {
        for (port, &force) in self.ports[self.first_hinge..].iter().zip(&force[self.first_hinge..]) {
            let index = port - self.plant.first_hinge;
            let before = std::mem::replace(&mut self.hinge_forces[index], force);
            self.yielded += self.hinges[index].strength * (force - before).abs();
            self.plastic_peaks[index] = self.plastic_peaks[index].max(force.abs());
        }
        match &mut self.bank {
            Some(bank) => bank.commit(),
            None => self.braces.iter_mut().try_for_each(Bundle::commit)?,
        }
        Ok(())
    }

    pub fn visit_state(&mut self, visit: &mut impl FnMut(&mut [f64])) {
        visit(&mut self.hinge_forces);
        visit(&mut self.plastic_peaks);
        self.hinges.iter_mut().for_each(|hinge| visit(std::slice::from_mut(&mut hinge.strength)));
        visit(std::slice::from_mut(&mut self.yielded));
        self.braces.iter_mut().for_each(|brace| brace.visit_state(visit));
    }
}
