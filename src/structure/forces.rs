//! The forces in a member, and what it can bear.

use std::fmt;

use faer::ColRef;
use serde::Serialize;

use super::{Pattern, Section, Structure};

/// How a member's forces follow from the displacements, with its capacity.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemberForces {
    /// The names of its nodes.
    pub ends: [String; 2],
    /// Its section.
    pub section: Section,
    /// Its tension, apart from gravity's.
    pub axial: Pattern,
    /// Its tension under gravity.
    pub gravity: f64,
    /// The moments at its ends about the strong and the weak axis, if it has no hinges.
    pub elastic_moments: Option<[[Pattern; 2]; 2]>,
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
    /// The largest normal stress at one end, if the member is elastic and its section moduli are known.
    fn stress(&self, end: usize, displacements: ColRef<'_, f64>) -> Option<f64> {
        let [strong, weak] = self.elastic_moments.as_ref()?;
        let a = strong[end].measure(displacements) / self.section.strong.elastic_modulus?;
        let b = weak[end].measure(displacements) / self.section.weak.elastic_modulus?;
        let bending = if self.section.round { (a * a + b * b).sqrt() } else { a.abs() + b.abs() };
        Some((self.axial.measure(displacements) + self.gravity).abs() / self.section.area + bending)
    }
}

/// The largest normal stress in any elastic member.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemberStress {
    /// The stress.
    pub stress_pa: f64,
    /// The member, with the end that bears the stress first.
    pub member: String,
}

impl Structure {
    /// The largest stress under any of these displacements. None if no member is elastic with a known section.
    pub fn peak_stress<'a>(&self, shapes: impl Iterator<Item = ColRef<'a, f64>>) -> Option<MemberStress> {
        let ends = || self.members.iter().flat_map(|member| [(member, 0), (member, 1)]);
        let stresses = shapes
            .flat_map(|shape| ends().filter_map(move |(member, end)| Some((member.stress(end, shape)?, member, end))));
        let (stress_pa, member, end) = stresses.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(MemberStress { stress_pa, member: format!("{} to {}", member.ends[end], member.ends[1 - end]) })
    }
}
