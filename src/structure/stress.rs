//! Normal stress at the ends of elastic members.

use faer::ColRef;
use serde::Serialize;

use super::{Node, Pattern, Structure};

/// One end of an elastic member.
#[derive(Debug, Clone, PartialEq)]
pub struct MemberEnd {
    /// This end, and the other.
    pub nodes: [Node; 2],
    /// The stress from the axial force and from each moment.
    pub parts: [Pattern; 3],
    /// The axial stress from gravity.
    pub gravity: f64,
    /// Whether the section is round.
    pub round: bool,
}

impl MemberEnd {
    fn stress(&self, displacements: ColRef<'_, f64>) -> f64 {
        let [axial, a, b] = self.parts.each_ref().map(|part| part.measure(displacements));
        (axial + self.gravity).abs() + if self.round { (a * a + b * b).sqrt() } else { a.abs() + b.abs() }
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
        let stresses = shapes.flat_map(|shape| self.member_ends.iter().map(move |end| (end.stress(shape), end.nodes)));
        let (stress_pa, [here, there]) = stresses.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(MemberStress { stress_pa, member: format!("{here} to {there}") })
    }
}
