//! The search for the best wire layout.

/// A study's `[place]` table.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// How many positions to fill.
    pub wires: Option<usize>,
}
