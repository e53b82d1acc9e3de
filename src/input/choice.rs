//! A user's pick among columns, channels or sheets.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// One of several things, by its number or its name.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected a number from 1, or a name")]
pub enum Choice {
    /// Counted from 1.
    Number(usize),
    /// In any letter case.
    Name(String),
}

impl Choice {
    /// Whether this picks the item at `index`, counted from 0, which goes by `names`.
    pub(super) fn picks(&self, index: usize, names: &[&str]) -> bool {
        let plain = |name: &str| name.to_lowercase().split_whitespace().collect::<String>();
        match self {
            Self::Number(number) => *number == index + 1,
            Self::Name(wanted) => {
                wanted.parse() == Ok(index + 1) || names.iter().any(|name| plain(name) == plain(wanted))
            }
        }
    }
}

impl FromStr for Choice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.parse().map_or_else(|_| Self::Name(text.into()), Self::Number))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Name(name) => write!(f, "`{name}`"),
        }
    }
}
