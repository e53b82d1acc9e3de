//! An Euler-Bernoulli beam or column: its stiffness, its hinges and its capacity.

use std::f64::consts::PI;

use super::StructuralModel;
use super::dofs::DofMap;
use crate::InvalidValue;
use crate::structure::vector::{Vector3, cross, norm, unit};
use crate::structure::{Bending, EndMoment, Hinge, MemberForces, Pattern, Section, Structure};

/// The yield stress of the strongest common structural steel, S460. Where none is given, a member fails only if it
/// would fail in that steel too.
const STRONGEST_YIELD_STRESS: f64 = 460e6;

/// The members' material, in SI.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Steel {
    /// Young's modulus.
    pub modulus: f64,
    /// Poisson's ratio.
    pub poisson: f64,
    /// The density.
    pub density: f64,
    /// The yield stress, where known. Hinges need it.
    pub yield_stress: Option<f64>,
}

/// A straight beam or column, in SI.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Member {
    /// Its nodes.
    pub ends: [usize; 2],
    /// Its section.
    pub section: Section,
    /// The unit vector along the section's depth, square to the member.
    pub depth: [f64; 3],
    /// Its material.
    pub steel: Steel,
    /// Whether it has a plastic hinge at each end, for bending about the strong and about the weak axis.
    pub hinged: [bool; 2],
    /// Whether each end turns freely in bending.
    pub pinned: [bool; 2],
    /// Its sway stiffness once both ends have yielded, as a share of that before.
    pub hardening: f64,
    /// Whether its axial force lowers the strength of its hinges.
    pub axial_interaction: bool,
    /// A column rises from its first node, and may buckle. A floor holds a beam straight.
    pub is_column: bool,
    /// The weight on each metre of it, against `depth`.
    pub load: f64,
    /// The compression that softens its sway, by P-Delta.
    pub p_delta_load: f64,
}

/// A member in its place.
struct Element<'a> {
    member: &'a Member,
    dofs: &'a DofMap,
    length: f64,
    along: Vector3,
}

impl Member {
    pub(super) fn check(&self, model: &StructuralModel) -> Result<(), InvalidValue> {
        let Self { section, steel, hinged, .. } = self;
        for size in [section.area, section.torsion, section.strong.inertia, section.weak.inertia] {
            InvalidValue::unless_positive(size, "structure.section")?;
        }
        InvalidValue::unless_positive(steel.modulus, "structure.steel.modulus")?;
        InvalidValue::unless((0.0..=0.5).contains(&steel.poisson), "structure.steel.poisson", "must be from 0 to 0.5")?;
        let is_elastic = *hinged == [false; 2];
        InvalidValue::unless(
            is_elastic || steel.yield_stress.is_some(),
            "structure.hinges",
            "needs `steel.yield_stress`",
        )?;
        let cause = "needs the `plastic_moduli` of each general section that can yield";
        InvalidValue::unless(is_elastic || section.strong.plastic_modulus.is_some(), "structure.hinges", cause)?;
        self.check_beam_mechanism(model)
    }

    /// Hinges form only at the ends, so a load that would collapse the span has to be refused here.
    fn check_beam_mechanism(&self, model: &StructuralModel) -> Result<(), InvalidValue> {
        let Self { section, steel, .. } = self;
        let plastic_moment =
            section.strong.plastic_modulus.zip(steel.yield_stress).map_or(f64::INFINITY, |(z, f)| z * f);
        let held_ends = self.pinned.iter().filter(|&&pinned| !pinned).count() as f64;
        let [from, to] = self.ends.map(|node| &model.nodes[node].name);
        let cause = format_args!("are more than the beam from {from} to {to} can bear");
        let free_moment = self.load * norm(model.chord(self.ends)).powi(2) / 8.0;
        InvalidValue::unless(free_moment <= (1.0 + held_ends / 2.0) * plastic_moment, "structure.beam_loads", cause)
    }

    pub(super) fn add_to(&self, structure: &mut Structure, model: &StructuralModel, dofs: &DofMap) {
        let chord = model.chord(self.ends);
        let element = Element { member: self, dofs, length: norm(chord), along: unit(chord) };
        let axial = element.add_axial_and_torsion(structure);
        let [strong_i, strong_j] = element.add_bending(0, structure);
        let [weak_i, weak_j] = element.add_bending(1, structure);
        let squash_load = self.section.area * self.steel.yield_stress.unwrap_or(STRONGEST_YIELD_STRESS);
        structure.members.push(MemberForces {
            ends: self.ends.map(|node| model.nodes[node].name.clone()),
            positions: self.ends.map(|node| model.nodes[node].position),
            section: self.section,
            yield_stress: self.steel.yield_stress,
            axial,
            moments: [[strong_i, weak_i], [strong_j, weak_j]],
            squash_load,
            buckling_load: if self.is_column { element.buckling_load(squash_load) } else { squash_load },
        });
    }
}

impl Element<'_> {
    /// Returns the tension.
    fn add_axial_and_torsion(&self, structure: &mut Structure) -> Pattern {
        let Member { ends, section, steel, .. } = *self.member;
        let stretch = self.dofs.offset(ends, self.along);
        let twist = self.dofs.rotation(ends[1], self.along).minus(&self.dofs.rotation(ends[0], self.along));
        let shear_modulus = steel.modulus / (2.0 * (1.0 + steel.poisson));
        let stiffness = steel.modulus * section.area / self.length;
        structure.stiffness.add(stiffness, &stretch);
        structure.stiffness.add(shear_modulus * section.torsion / self.length, &twist);
        Pattern::sum([(stiffness, &stretch)])
    }

    /// EI/L.
    fn rigidity(&self, bending: Bending) -> f64 {
        self.member.steel.modulus * bending.inertia / self.length
    }

    /// Adds the stiffness, the load and the hinges for bending about the strong axis, which is `plane` 0, or the
    /// weak. Returns the moment at each end.
    fn add_bending(&self, plane: usize, structure: &mut Structure) -> [EndMoment; 2] {
        let Member { ends, section, depth, pinned, p_delta_load, .. } = *self.member;
        let (bending, across) = [(section.strong, depth), (section.weak, cross(self.along, depth))][plane];
        let (rigidity, offset) = (self.rigidity(bending), self.dofs.offset(ends, across));
        let from_chord = |node| {
            Pattern::sum([(1.0, &self.dofs.rotation(node, cross(self.along, across))), (-1.0 / self.length, &offset)])
        };
        let rotations = ends.map(from_chord);
        if p_delta_load != 0.0 {
            structure.stiffness.add(-p_delta_load / self.length, &offset);
        }
        // The strain energy is half the sum of these stiffnesses times their deformations squared.
        let terms: &[(f64, [f64; 2])] = match pinned {
            [false, false] => &[(3.0, [1.0, 1.0]), (1.0, [1.0, -1.0])],
            [false, true] => &[(3.0, [1.0, 0.0])],
            [true, false] => &[(3.0, [0.0, 1.0])],
            [true, true] => &[],
        };
        let mut moments: [EndMoment; 2] = Default::default();
        for &(factor, weights) in terms {
            let deformation = Pattern::sum(weights.into_iter().zip(&rotations));
            structure.stiffness.add(factor * rigidity, &deformation);
            for (moment, weight) in moments.iter_mut().zip(weights) {
                moment.elastic = Pattern::sum([(1.0, &moment.elastic), (factor * rigidity * weight, &deformation)]);
            }
        }
        if plane == 0 && self.member.load != 0.0 {
            self.add_load(&rotations, &mut moments, structure);
        }
        if self.member.hinged[plane] {
            self.add_hinges(bending, &mut moments, structure);
        }
        moments
    }

    /// Puts the load along the member on its nodes, with its fixed-end moments.
    fn add_load(&self, rotations: &[Pattern; 2], moments: &mut [EndMoment; 2], structure: &mut Structure) {
        let Member { ends, depth, pinned, load, .. } = *self.member;
        let fixed_end = load * self.length * self.length / if pinned == [false; 2] { 12.0 } else { 8.0 };
        for (end, sign) in [(0, 1.0), (1, -1.0)] {
            moments[end].fixed_end = if pinned[end] { 0.0 } else { sign * fixed_end };
            structure.gravity.add(-moments[end].fixed_end, &rotations[end]);
            structure.gravity.add(-load * self.length / 2.0, &self.dofs.translation(ends[end], depth));
        }
    }

    /// An end that can take no moment gets none.
    fn add_hinges(&self, bending: Bending, moments: &mut [EndMoment; 2], structure: &mut Structure) {
        let Member { steel, hardening, pinned, axial_interaction, .. } = *self.member;
        let Some((modulus, stress)) = bending.plastic_modulus.zip(steel.yield_stress) else { return };
        let (first, rigidity, is_pair) = (structure.hinges.len(), self.rigidity(bending), pinned == [false; 2]);
        for (end, moment) in moments.iter_mut().enumerate().filter(|(_, moment)| !moment.elastic.0.is_empty()) {
            moment.hinge = Some(structure.hinges.len());
            structure.hinges.push(Hinge {
                elastic_force: moment.elastic.clone(),
                stiffness: if is_pair { 4.0 } else { 3.0 } * rigidity,
                strength: modulus * stress,
                hardening: 6.0 * rigidity * hardening / (1.0 - hardening),
                carry_over: is_pair.then_some((first + 1 - end, 2.0 * rigidity)),
                fixed_end: moment.fixed_end,
                interaction: axial_interaction.then_some((structure.members.len(), bending.interaction)),
            });
        }
    }

    /// The nominal strength of AISC 360, section E3, about the weaker axis, with the member's own length.
    fn buckling_load(&self, squash_load: f64) -> f64 {
        let Member { section, steel, .. } = self.member;
        let euler = PI * PI * steel.modulus * section.strong.inertia.min(section.weak.inertia) / self.length.powi(2);
        let slenderness_squared = squash_load / euler;
        if slenderness_squared <= 2.25 { 0.658_f64.powf(slenderness_squared) * squash_load } else { 0.877 * euler }
    }
}
