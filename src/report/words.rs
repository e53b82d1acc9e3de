//! How reports write counts, lists and answers.

use std::fmt::Display;

pub(super) use crate::input::counted;

/// A list names no more than this many.
const MAX_LISTED: usize = 12;

/// Such as `storey 1`, or `storeys 1, 2 and 5`. A long list is only counted.
pub fn listed(noun: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    match &items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>()[..] {
        many if many.len() > MAX_LISTED => counted(many.len(), noun),
        [first @ .., last] if !first.is_empty() => format!("{noun}s {} and {last}", first.join(", ")),
        one => format!("{noun} {}", one.concat()),
    }
}

pub fn yes_or_no(truth: bool) -> String {
    if truth { "yes" } else { "no" }.into()
}
