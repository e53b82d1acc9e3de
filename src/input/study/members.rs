//! A frame's `columns` and `beams`: the members that differ from the rest of their storey.

use serde::Deserialize;

use super::sections::SectionTable;
use super::structure::GridKeys;
use super::values::{NotNegative, OneOrList, Positive};
use crate::InputError;
use crate::structure::{Frame, MemberChange, Region};
use crate::units::{Stiffness, Stress};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Foot {
    Fixed,
    Pinned,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemberTable {
    at: Option<OneOrList<String>>,
    storeys: Option<Vec<i64>>,
    section: Option<OneOrList<SectionTable>>,
    yield_stress: Option<Positive<Stress>>,
    omit: Option<bool>,
    turned: Option<bool>,
    foot: Option<Foot>,
    pinned_at: Option<OneOrList<String>>,
    load: Option<NotNegative<Stiffness>>,
}

/// The changes to the `columns` of `frame`, or else to its beams.
pub fn changes(
    keys: &GridKeys,
    frame: &Frame,
    tables: &[MemberTable],
    columns: bool,
) -> Result<Vec<MemberChange>, InputError> {
    let mut changes = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let key = format!("{}.{index}", if columns { "columns" } else { "beams" });
        let own = table.changes(frame, columns).map_err(|cause| keys.error(&key, cause))?;
        if !own.iter().all(|change| frame.is_changed_by(change, columns)) {
            return Err(keys.error(&key, "chooses no member: both ends of one must lie within `at`"));
        }
        changes.extend(own);
    }
    Ok(changes)
}

fn regions(names: &OneOrList<String>) -> Result<Vec<Region>, String> {
    names.as_slice().iter().map(|name| name.parse::<Region>().map_err(|error| error.to_string())).collect()
}

impl MemberTable {
    /// A list of sections gives a change for each storey.
    fn changes(&self, frame: &Frame, columns: bool) -> Result<Vec<MemberChange>, String> {
        if columns && (self.pinned_at.is_some() || self.load.is_some()) {
            return Err("`pinned_at` and `load` are for beams; a column has `foot`".into());
        }
        if !columns && (self.turned.is_some() || self.foot.is_some()) {
            return Err("`turned` and `foot` are for columns; a beam has `pinned_at`".into());
        }
        let (lowest, highest) = (1 - frame.basement.len() as i64, frame.storeys.len() as i64);
        let storeys = self.storeys.clone().unwrap_or_else(|| (1..=highest).collect());
        if storeys.is_empty() || storeys.iter().any(|storey| !(lowest..=highest).contains(storey)) {
            return Err(format!("`storeys` must name some from {lowest} to {highest}"));
        }
        let foot = self.foot.map(|foot| if foot == Foot::Pinned { vec![Region::ALL] } else { Vec::new() });
        let change = MemberChange {
            regions: self.at.as_ref().map(regions).transpose()?.unwrap_or_default(),
            storeys,
            section: None,
            yield_stress: self.yield_stress.map(|stress| stress.0),
            turned: self.turned,
            pinned: self.pinned_at.as_ref().map(regions).transpose()?.or(foot),
            load: self.load.map(|load| load.0),
            omit: self.omit,
        };
        match &self.section {
            Some(OneOrList::List(sections)) if sections.len() != change.storeys.len() => {
                Err(format!("`section` has {} values for {} storeys", sections.len(), change.storeys.len()))
            }
            Some(OneOrList::List(sections)) => {
                let each = |(&storey, section): (&i64, &SectionTable)| MemberChange {
                    storeys: vec![storey],
                    section: Some(section.0),
                    ..change.clone()
                };
                Ok(change.storeys.iter().zip(sections).map(each).collect())
            }
            Some(OneOrList::One(section)) => Ok(vec![MemberChange { section: Some(section.0), ..change }]),
            None => Ok(vec![change]),
        }
    }
}
