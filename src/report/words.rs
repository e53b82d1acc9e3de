//! How reports write counts and lists.

use std::fmt::Display;

/// A list names no more than this many.
const MAX_LISTED: usize = 12;

/// Such as `1 brace`, or `2 braces`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `storey 1`, or `storeys 1, 2 and 5`. A long list is only counted.
pub fn listed(noun: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    match &items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>()[..] {
        many if many.len() > MAX_LISTED => counted(many.len(), noun),
        [first @ .., last] if !first.is_empty() => format!("{noun}s {} and {last}", first.join(", ")),
        one => format!("{noun} {}", one.concat()),
    }
}
