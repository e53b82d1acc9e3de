//! One column or beam: its stiffness, and its hinges or its stresses.

use super::freedoms::Freedoms;
use super::{Frame, Hinges};
use crate::structure::grid::UP;
use crate::structure::{Bending, Hinge, MemberEnd, Node, Pattern, Section, Structure};

pub(super) struct Member<'a> {
    frame: &'a Frame,
    section: &'a Section,
    pub nodes: [Node; 2],
    /// The coordinate along which it runs.
    along: usize,
    length: f64,
}

/// Bending in one plane.
struct Flexure {
    section: Bending,
    /// EI/L.
    rigidity: f64,
    /// The moment at each end.
    moments: [Pattern; 2],
}

impl<'a> Member<'a> {
    pub fn new(frame: &'a Frame, from: Node, along: usize) -> Self {
        let to = from.next(along);
        let storey = &frame.storeys[to.floor() - 1];
        let section = if along == UP { &storey.column } else { &storey.beam };
        Self { frame, section, nodes: [from, to], along, length: frame.grid.spans[along][from.0[along]] }
    }

    pub fn is_column(&self) -> bool {
        self.along == UP
    }

    pub fn mass(&self) -> f64 {
        self.frame.steel.density * self.section.area * self.length
    }

    pub fn add_to(&self, structure: &mut Structure, freedoms: &Freedoms, compression: f64) {
        let steel = self.frame.steel;
        let stretch = self.relative(|node| freedoms.translation(node, self.along));
        let twist = self.relative(|node| freedoms.rotation(node, self.along));
        let shear_modulus = steel.modulus / (2.0 * (1.0 + steel.poisson));
        structure.stiffness.add(steel.modulus * self.section.area / self.length, &stretch);
        structure.stiffness.add(shear_modulus * self.section.torsion / self.length, &twist);

        let deep = if self.is_column() { 0 } else { UP };
        let planes = [(self.section.strong, deep), (self.section.weak, 3 - self.along - deep)];
        let flexures = planes.map(|(section, across)| self.bend(section, across, compression, freedoms, structure));
        match (self.frame.hinges, self.is_column()) {
            (Hinges::All | Hinges::Columns, true) => flexures.iter().for_each(|plane| self.hinge(plane, structure)),
            (Hinges::All | Hinges::Beams, false) => self.hinge(&flexures[0], structure),
            _ => structure.member_ends.extend([0, 1].into_iter().filter_map(|end| {
                let [a, b] = flexures.each_ref().map(|plane| plane.stress(end));
                Some(MemberEnd {
                    nodes: [self.nodes[end], self.nodes[1 - end]],
                    parts: [Pattern::sum([(steel.modulus / self.length, &stretch)]), a?, b?],
                    gravity: -compression / self.section.area,
                    round: self.section.round,
                })
            })),
        }
    }

    fn relative(&self, motion: impl Fn(Node) -> Pattern) -> Pattern {
        motion(self.nodes[1]).minus(&motion(self.nodes[0]))
    }

    /// Adds the stiffness against deflection along `across`.
    fn bend(&self, section: Bending, across: usize, load: f64, freedoms: &Freedoms, to: &mut Structure) -> Flexure {
        // The slope is the rotation about `along` × `across`.
        let sign = if across == (self.along + 1) % 3 { 1.0 } else { -1.0 };
        let [i, j] = self.nodes.map(|node| freedoms.rotation(node, 3 - self.along - across));
        let offset = self.relative(|node| freedoms.translation(node, across));
        // With θ measured from the chord, the energy is EI/2L (3 (θi + θj)² + (θi - θj)²).
        let sway = Pattern::sum([(sign, &i), (sign, &j), (-2.0 / self.length, &offset)]);
        let bow = Pattern::sum([(sign, &i), (-sign, &j)]);
        let rigidity = self.frame.steel.modulus * section.inertia / self.length;
        to.stiffness.add(3.0 * rigidity, &sway);
        to.stiffness.add(rigidity, &bow);
        if self.frame.gravity.p_delta && load != 0.0 {
            to.stiffness.add(-load / self.length, &offset);
        }
        let moments = [rigidity, -rigidity].map(|bowing| Pattern::sum([(3.0 * rigidity, &sway), (bowing, &bow)]));
        Flexure { section, rigidity, moments }
    }

    fn hinge(&self, plane: &Flexure, structure: &mut Structure) {
        let Some(plastic_modulus) = plane.section.plastic_modulus else { return };
        let first = structure.hinges.len();
        structure.hinges.extend([0, 1].map(|end| Hinge {
            elastic_force: plane.moments[end].clone(),
            stiffness: 4.0 * plane.rigidity,
            strength: plastic_modulus * self.frame.steel.yield_stress,
            hardening: 6.0 * plane.rigidity * self.frame.hardening / (1.0 - self.frame.hardening),
            carry_over: Some((first + 1 - end, 2.0 * plane.rigidity)),
        }));
    }
}

impl Flexure {
    fn stress(&self, end: usize) -> Option<Pattern> {
        Some(Pattern::sum([(1.0 / self.section.elastic_modulus?, &self.moments[end])]))
    }
}
