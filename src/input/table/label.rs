//! A column's heading: its name, its unit, and what it measures.

use super::vocabulary::{DERIVED, Name, ON_SPECIMEN, QUALIFIERS, Role, SECOND_BEST, TRUE};
use crate::units::{Dimension, Unit};

/// The unit that a heading states.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Stated {
    #[default]
    Nothing,
    Known(String, Unit),
    /// It stands where a unit would, and is none that is known.
    Unknown(String),
}

impl Stated {
    fn is_dash(&self) -> bool {
        matches!(self, Self::Known(spelling, _) if spelling == "-" || spelling == "1")
    }
}

/// How well a column suits its role.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    #[default]
    UnitAlone,
    SecondBest,
    Named,
    OnSpecimen,
}

#[derive(Debug, Clone, Default)]
pub struct Label {
    /// The heading as written.
    pub text: String,
    /// The heading without its unit.
    pub name: String,
    pub unit: Stated,
    pub role: Option<Role>,
    pub rank: Rank,
}

impl Label {
    /// Reads a heading, with the cell below it if the table has a row of units.
    pub fn new(heading: &str, unit_cell: &str) -> Self {
        let text = normalise(heading);
        let (name, unit) = match (split_unit(&text), stated(&normalise(unit_cell))) {
            (own, Stated::Nothing) => own,
            (own @ (_, Stated::Known(..)), below) if below.is_dash() => own,
            (_, below) => (text.as_str(), below),
        };
        let words = Name::new(name);
        let named = match name {
            // Alone, only the letter's case tells time from temperature, unless a unit does.
            "t" => Some(Role::Time),
            _ => words.role(),
        };
        // A dash is the unit of a strain. Under any other name it only says that there is no unit.
        let unit = if unit.is_dash() && named != Some(Role::Strain) { Stated::Nothing } else { unit };
        let role = match &unit {
            _ if words.has(DERIVED) => None,
            Stated::Known(_, unit) => Role::ALL.into_iter().find(|role| role.dimension() == unit.dimension),
            _ => named,
        };
        let rank = match (named, role) {
            (Some(named), Some(role)) if named != role && named.twin() != role => Rank::UnitAlone,
            (None, _) => Rank::UnitAlone,
            _ if words.has(SECOND_BEST) || words.has(TRUE) => Rank::SecondBest,
            (Some(Role::Strain), Some(Role::Elongation)) => Rank::OnSpecimen,
            _ if words.has(ON_SPECIMEN) => Rank::OnSpecimen,
            _ => Rank::Named,
        };
        // `Load (%)` is no strain.
        let role = role.filter(|&role| !(role == Role::Strain && rank == Rank::UnitAlone && named.is_some()));
        Self { name: name.into(), unit, role, rank, text }
    }

    pub fn known_unit(&self) -> Option<Unit> {
        match self.unit {
            Stated::Known(_, unit) => Some(unit),
            _ => None,
        }
    }
}

/// `text` with plain spaces, and with ASCII for the full-width signs of East Asian keyboards.
fn normalise(text: &str) -> String {
    let narrow = |c: char| match c {
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ => c,
    };
    let text: String = text.chars().take(200).map(narrow).collect();
    text.trim_start_matches('#').split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The unit that `text` spells, bracketed or not. An undecodable byte is tried as `²`, `°` and `µ`.
pub fn unit(text: &str) -> Option<(String, Unit)> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "()[]{}<>（）".contains(c));
    if text.is_empty() || text.len() > 24 {
        return None;
    }
    let signs: &[&str] = if text.contains(char::REPLACEMENT_CHARACTER) { &["²", "°", "µ"] } else { &[""] };
    let mut spellings = signs.iter().map(|sign| text.replace(char::REPLACEMENT_CHARACTER, sign));
    spellings.find_map(|spelling| Unit::parse(&spelling).map(|unit| (spelling, unit)))
}

fn stated(text: &str) -> Stated {
    match unit(text) {
        Some((spelling, unit)) => Stated::Known(spelling, unit),
        None if text.contains(char::is_alphanumeric) => Stated::Unknown(text.into()),
        None => Stated::Nothing,
    }
}

/// Splits the name from the unit in `Load (N)`, `Load [N]`, `Load/N`, `Load, N`, `Load in N`, `load_N` and `Strain%`.
fn split_unit(text: &str) -> (&str, Stated) {
    let name_before = |at: usize| text[..at].trim_end_matches([' ', '_', ',', '/']);
    let mut unknown = Stated::Nothing;
    for (open, _) in text.rmatch_indices(['(', '[', '{', '<']) {
        let inside = text[open + 1..].split([')', ']', '}', '>']).next().unwrap_or_default();
        match stated(inside) {
            // `Strain (x1000)` must not pass for a plain strain, while `Strain (axial)` is one.
            Stated::Unknown(_)
                if inside.chars().all(char::is_alphabetic) && inside.len() > 4 || Name::new(inside).has(QUALIFIERS) => {
            }
            Stated::Known(spelling, unit) => return (name_before(open), Stated::Known(spelling, unit)),
            other => unknown = other,
        }
    }
    // `DT = 0.02 s` is a title, and no column of time.
    for (at, separator) in text.match_indices([' ', '_', ',', '/', '%']).filter(|_| !text.contains('=')) {
        let suffix = &text[at + usize::from(separator != "%")..];
        let spelling = suffix.trim().replace("_per_", "/").replace('_', "/");
        let Some((spelling, unit)) = unit(&spelling).filter(|(spelling, _)| spelling != "1" && spelling != "-") else {
            continue;
        };
        // The `g` of `acc (0.01 g)` is only part of a unit.
        if suffix.ends_with([')', ']']) {
            continue;
        }
        // Unbracketed, `acc_N` is a direction and `Load in N` no moment: the unit must suit the name.
        let suits = |role: Role| [role, role.twin()].iter().any(|role| role.dimension() == unit.dimension);
        let is_measured = Role::ALL.into_iter().any(suits) || unit.dimension == Dimension::AREA;
        if Name::new(name_before(at)).role().map_or(is_measured, suits) {
            return (name_before(at), Stated::Known(spelling, unit));
        }
    }
    match unit(text) {
        Some((spelling, unit)) if text.len() > 1 && text != "t" || text == "g" || text == "%" => {
            ("", Stated::Known(spelling, unit))
        }
        _ => (text, unknown),
    }
}
