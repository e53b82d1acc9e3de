//! How the slots and the modes move one another.

use pulp::Simd;

use super::elements::Elements;
use super::rows::{Start, combine};
use super::{Plant, Rows, Vector};

pub(super) struct Linkage {
    slots: usize,
    /// The slots' deformation for a unit of each mode, with a row for each mode.
    pub shapes: Rows,
    /// The flexibility of each brace's link.
    links: Vector,
    /// The deformation under no force: by gravity, or by a link that was fitted already stretched.
    pub offsets: Vector,
}

impl Linkage {
    /// With no slots yet.
    pub fn new(plant: &Plant) -> Self {
        Self {
            slots: 0,
            shapes: Rows::zeros(plant.stiffness.len(), 0),
            links: Vector::default(),
            offsets: Vector::default(),
        }
    }

    /// Takes in the slots that `elements` has gained.
    pub fn extend(&mut self, plant: &Plant, elements: &Elements) {
        let first = std::mem::replace(&mut self.slots, elements.ports.len());
        self.shapes.widen(self.slots);
        self.links.resize(self.slots);
        self.offsets.resize(self.slots);
        for (slot, &port) in elements.ports.iter().enumerate().skip(first) {
            for (mode, &shape) in plant.ports.row(port)[..self.shapes.count()].iter().enumerate() {
                self.shapes.row_mut(mode)[slot] = shape;
            }
            match elements.braces.get(slot) {
                Some(brace) => self.links[slot] = brace.installed.link_flexibility,
                None if slot < elements.first_hinge => {}
                None => self.offsets[slot] = plant.gravity_forces[port - plant.first_hinge],
            }
        }
    }

    /// Removes a slot. The last one takes its place.
    pub fn swap_remove(&mut self, slot: usize) {
        self.slots -= 1;
        self.shapes.swap_remove_column(slot, self.slots, self.shapes.count());
        self.links.swap_remove(slot, self.slots);
        self.offsets.swap_remove(slot, self.slots);
    }

    /// The slots' deformation, but for the residual flexibility's, under these `modes` and `applied` forces.
    #[inline(always)]
    pub fn carry<S: Simd>(&self, simd: S, elements: &Elements, modes: &Vector, applied: &Vector, carried: &mut Vector) {
        let terms = self.offsets.lanes::<S>().iter().zip(self.links.lanes::<S>()).zip(applied.lanes::<S>());
        for (carried, ((&offset, &link), &force)) in carried.lanes_mut::<S>().iter_mut().zip(terms) {
            *carried = simd.sub_f64s(offset, simd.mul_f64s(link, force));
        }
        for (slot, _, hinge) in elements.active_hinges() {
            carried[slot] += hinge.carry_over * elements.hinge_force(hinge.partner, applied);
        }
        combine(
            simd,
            carried.lanes_mut::<S>(),
            Start::Itself,
            self.shapes.weighted::<S>(&modes[..self.shapes.count()]),
        );
    }
}
