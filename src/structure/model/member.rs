//! An Euler-Bernoulli beam or column: its stiffness, its hinges and its capacity.

use std::f64::consts::PI;

use super::StructuralModel;
use super::dofs::DofMap;
use crate::InvalidValue;
use crate::structure::vector::{Vector3, cross, norm, unit};
use crate::structure::{Bending, Hinge, MemberForces, Pattern, Section, Structure};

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
    /// Its sway stiffness once both ends have yielded, as a share of that before.
    pub hardening: f64,
    /// Whether it is free to buckle between its ends, as a column is. A floor holds a beam straight.
    pub can_buckle: bool,
    /// Its compression under gravity.
    pub compression: f64,
    /// Whether that compression softens its sway.
    pub p_delta: bool,
}

/// A member in its place.
struct Element<'a> {
    member: &'a Member,
    dofs: &'a DofMap,
    length: f64,
    along: Vector3,
}

impl Member {
    pub(in crate::structure) fn mass(&self, model: &StructuralModel) -> f64 {
        self.steel.density * self.section.area * norm(model.chord(self.ends))
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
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
        InvalidValue::unless(is_elastic || section.strong.plastic_modulus.is_some(), "structure.hinges", cause)
    }

    pub(super) fn add_to(&self, structure: &mut Structure, model: &StructuralModel, dofs: &DofMap) {
        let chord = model.chord(self.ends);
        let element = Element { member: self, dofs, length: norm(chord), along: unit(chord) };
        let axial = element.add_axial_and_torsion(structure);
        let planes = [(self.section.strong, self.depth), (self.section.weak, cross(element.along, self.depth))];
        let moments = planes.map(|(bending, across)| element.add_bending(bending, across, structure));
        for plane in (0..2).filter(|&plane| self.hinged[plane]) {
            element.add_hinges(planes[plane].0, &moments[plane], structure);
        }
        let squash_load = self.section.area * self.steel.yield_stress.unwrap_or(STRONGEST_YIELD_STRESS);
        structure.members.push(MemberForces {
            ends: self.ends.map(|node| model.nodes[node].name.clone()),
            section: self.section,
            axial,
            gravity: -self.compression,
            elastic_moments: (self.hinged == [false; 2]).then_some(moments),
            squash_load,
            buckling_load: if self.can_buckle { element.buckling_load(squash_load) } else { squash_load },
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

    /// Adds the stiffness against deflection along `across`, and returns the moment at each end.
    fn add_bending(&self, bending: Bending, across: Vector3, structure: &mut Structure) -> [Pattern; 2] {
        let [i, j] = self.member.ends.map(|node| self.dofs.rotation(node, cross(self.along, across)));
        let offset = self.dofs.offset(self.member.ends, across);
        // With θ measured from the chord, the energy is EI/2L (3 (θi + θj)² + (θi - θj)²).
        let double_curvature = Pattern::sum([(1.0, &i), (1.0, &j), (-2.0 / self.length, &offset)]);
        let single_curvature = i.minus(&j);
        let rigidity = self.rigidity(bending);
        structure.stiffness.add(3.0 * rigidity, &double_curvature);
        structure.stiffness.add(rigidity, &single_curvature);
        if self.member.p_delta && self.member.compression != 0.0 {
            structure.stiffness.add(-self.member.compression / self.length, &offset);
        }
        [rigidity, -rigidity].map(|own| Pattern::sum([(3.0 * rigidity, &double_curvature), (own, &single_curvature)]))
    }

    /// A plane in which the member cannot bend gets none.
    fn add_hinges(&self, bending: Bending, moments: &[Pattern; 2], structure: &mut Structure) {
        let Member { steel, hardening, .. } = *self.member;
        let Some((modulus, stress)) = bending.plastic_modulus.zip(steel.yield_stress) else { return };
        let (first, rigidity) = (structure.hinges.len(), self.rigidity(bending));
        let hinges = [0, 1].map(|end| Hinge {
            elastic_force: moments[end].clone(),
            stiffness: 4.0 * rigidity,
            strength: modulus * stress,
            hardening: 6.0 * rigidity * hardening / (1.0 - hardening),
            carry_over: Some((first + 1 - end, 2.0 * rigidity)),
        });
        if moments.iter().any(|moment| !moment.0.is_empty()) {
            structure.hinges.extend(hinges);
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
