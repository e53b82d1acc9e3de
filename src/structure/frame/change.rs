//! Members that differ from the rest of their storey.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::structure::grid::line_along_x;
use crate::structure::model::Member;
use crate::structure::vector::AXES;
use crate::structure::{GridPoint, Section};

/// A part of the plan: the lines `B` or `B-D` along X, `2` or `1-3` along Z, the crossing `B2`, or the box `A1-C2`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region([RangeInclusive<usize>; 2]);

/// Text that does not name a part of the plan.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` names no lines: write them as \"B\", \"B-D\", \"2\", \"B2\" or \"A1-C2\"")]
pub struct RegionError(String);

impl FromStr for Region {
    type Err = RegionError;

    fn from_str(name: &str) -> Result<Self, RegionError> {
        let corner = |text: &str| {
            let text = text.trim();
            let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()));
            let x = if letters.is_empty() { None } else { Some(line_along_x(letters)?) };
            let z = if digits.is_empty() { None } else { Some(digits.parse::<usize>().ok()?.checked_sub(1)?) };
            (!text.is_empty()).then_some([x, z])
        };
        let parse = || {
            let (from, to) = name.split_once('-').unwrap_or((name, name));
            let (from, to) = (corner(from)?, corner(to)?);
            let range = |axis: usize| match (from[axis], to[axis]) {
                (Some(a), Some(b)) => Some(a.min(b)..=a.max(b)),
                (None, None) => Some(0..=usize::MAX),
                _ => None,
            };
            Some(Self([range(0)?, range(1)?]))
        };
        parse().ok_or_else(|| RegionError(name.into()))
    }
}

impl Region {
    /// The whole plan.
    pub const ALL: Self = Self([0..=usize::MAX, 0..=usize::MAX]);

    fn contains(&self, GridPoint([x, _, z]): GridPoint) -> bool {
        self.0[0].contains(&x) && self.0[1].contains(&z)
    }
}

/// What differs in some columns or beams. Whatever is `None` stays as it was.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MemberChange {
    /// It applies to the members that have both ends in one of these, or with none to all.
    pub regions: Vec<Region>,
    /// It applies to these storeys, or with none to all. They count from 1, and a basement's from 0 downward. A beam
    /// belongs to the storey under it.
    pub storeys: Vec<i64>,
    /// The section.
    pub section: Option<Section>,
    /// The yield stress.
    pub yield_stress: Option<f64>,
    /// Whether a column is turned a quarter, so that its depth lies along Z.
    pub turned: Option<bool>,
    /// A beam's ends are pinned where they lie in one of these. For a column it is only the foot.
    pub pinned: Option<Vec<Region>>,
    /// The weight on each metre of a beam.
    pub load: Option<f64>,
    /// Whether the members are left out.
    pub omit: Option<bool>,
}

/// A member's place in the frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    /// Its ends in plan.
    pub ends: [GridPoint; 2],
    pub storey: i64,
    /// The coordinate along which it runs.
    pub along: usize,
    /// Whether it is a column that stands on the foundation.
    pub has_foot: bool,
}

impl MemberChange {
    /// A basement is built as storey 1 is, so a change to that storey applies there too.
    pub(super) fn applies_to(&self, place: &Place) -> bool {
        let in_plan = |region: &Region| place.ends.iter().all(|&end| region.contains(end));
        let in_height = |&storey: &i64| storey == place.storey || (storey == 1 && place.storey < 1);
        (self.regions.is_empty() || self.regions.iter().any(in_plan))
            && (self.storeys.is_empty() || self.storeys.iter().any(in_height))
    }

    pub(super) fn apply(&self, member: &mut Member, place: &Place) {
        member.section = self.section.unwrap_or(member.section);
        member.steel.yield_stress = self.yield_stress.or(member.steel.yield_stress);
        member.load = self.load.unwrap_or(member.load);
        if let Some(turned) = self.turned.filter(|_| member.is_column) {
            member.depth = AXES[if turned { 2 } else { 0 }];
        }
        if let Some(regions) = &self.pinned {
            let [first, second] = place.ends.map(|end| regions.iter().any(|region| region.contains(end)));
            member.pinned = if member.is_column { [first && place.has_foot, false] } else { [first, second] };
        }
    }
}
