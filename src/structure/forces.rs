//! The forces in members and supports, and what a member can bear.

use std::fmt;

use faer::ColRef;
use serde::Serialize;

use super::{Hinge, Pattern, Section};

/// Past this share of its axial capacity, AISC 360's interaction equation H1-1a holds in place of H1-1b.
const LARGE_AXIAL_USE: f64 = 0.2;

/// The moment at one end of a member, about one axis.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct EndMoment {
    /// What the displacements give, if nothing has yielded.
    pub elastic: Pattern,
    /// What the load on the member adds.
    pub fixed_end: f64,
    /// The index of the hinge here, if there is one.
    pub hinge: Option<usize>,
}

/// How a member's forces follow from the displacements, with its capacity.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemberForces {
    /// The names of its nodes.
    pub ends: [String; 2],
    /// Where they are.
    pub positions: [[f64; 3]; 2],
    /// Its section.
    pub section: Section,
    /// Its yield stress, where known.
    pub yield_stress: Option<f64>,
    /// Its tension.
    pub axial: Pattern,
    /// At each end, the moments about the strong and the weak axis.
    pub moments: [[EndMoment; 2]; 2],
    /// The axial force that yields the whole section.
    pub squash_load: f64,
    /// The largest compression that it can bear.
    pub buckling_load: f64,
}

impl fmt::Display for MemberForces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.ends[0], self.ends[1])
    }
}

impl MemberForces {
    /// The indices of the hinges at one end.
    pub fn hinges(&self, end: usize) -> impl Iterator<Item = usize> {
        self.moments[end].iter().filter_map(|moment| moment.hinge)
    }

    /// The share of its axial capacity that this tension takes.
    pub fn axial_use(&self, tension: f64) -> f64 {
        if tension < 0.0 { -tension / self.buckling_load } else { tension / self.squash_load }
    }

    /// The size of both moments at one end, given the `displacements` and the force on each of the `hinges`' ports.
    pub fn end_moments(
        &self,
        end: usize,
        displacements: ColRef<'_, f64>,
        hinges: &[Hinge],
        forces: &[f64],
    ) -> [f64; 2] {
        let relief = |index: usize| {
            let carried = hinges[index].carry_over.map_or(0.0, |(partner, stiffness)| stiffness * forces[partner]);
            hinges[index].stiffness * forces[index] + carried
        };
        self.moments[end].each_ref().map(|moment| {
            (moment.elastic.measure(displacements) + moment.fixed_end + moment.hinge.map_or(0.0, relief)).abs()
        })
    }

    /// The largest normal stress under these forces, if the member has no hinges and its section moduli are known.
    pub fn stress(&self, tension: f64, [strong, weak]: [f64; 2]) -> Option<f64> {
        let [a, b] = [strong / self.section.strong.elastic_modulus?, weak / self.section.weak.elastic_modulus?];
        let bending = if self.section.round { (a * a + b * b).sqrt() } else { a + b };
        (0..2).all(|end| self.hinges(end).next().is_none()).then(|| tension.abs() / self.section.area + bending)
    }

    /// The left side of AISC 360's interaction equation H1-1, with nominal strengths, if those are known.
    pub fn combined_use(&self, tension: f64, [strong, weak]: [f64; 2]) -> Option<f64> {
        let stress = strong / self.section.strong.plastic_modulus? + weak / self.section.weak.plastic_modulus?;
        let (axial, bending) = (self.axial_use(tension), stress / self.yield_stress?);
        Some(if axial >= LARGE_AXIAL_USE { axial + bending * 8.0 / 9.0 } else { axial / 2.0 + bending })
    }
}

/// The largest normal stress in an elastic member.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemberStress {
    /// The stress.
    pub stress_pa: f64,
    /// The member's yield stress, where known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yield_stress_pa: Option<f64>,
    /// The member, with the end that bears the stress first.
    pub member: String,
}

/// A support under a column.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Foot {
    /// The node's name.
    pub node: String,
    /// The column's index among the members.
    pub column: usize,
    /// Each brace position that ends here, with the upward part of a unit of its tension.
    pub braces: Vec<(usize, f64)>,
}
