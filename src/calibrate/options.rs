//! What to fit, and how.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A request that no data could meet.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    /// The name is not that of a law.
    #[error("`{0}` is not a law: choose hysteron, flag, ode or gabp")]
    UnknownLaw(String),
    /// The text chooses no cycle.
    #[error("`{0}` is not a cycle: give its number from 1, `last` or `all`")]
    UnknownCycle(String),
    /// The option belongs to the nets.
    #[error("{0} applies only to the `ode` and `gabp` laws")]
    NetsOnly(&'static str),
    /// The hidden layer is empty or too large.
    #[error("this net takes from 1 to {0} hidden units")]
    HiddenUnits(usize),
    /// The list of tests is empty.
    #[error("there is no test to calibrate on")]
    NoTests,
}

/// The laws that can be fitted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LawKind {
    /// A sum of hysterons: the closest fit
    #[default]
    Hysteron,
    /// One flag-shaped loop: the fastest to run
    Flag,
    /// The viscous neural law
    Ode,
    /// The genetically started net
    Gabp,
}

impl LawKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Hysteron, Self::Flag, Self::Ode, Self::Gabp];

    /// Whether the law is a net, and so has a published form and hidden units.
    pub fn is_net(self) -> bool {
        matches!(self, Self::Ode | Self::Gabp)
    }
}

impl fmt::Display for LawKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for LawKind {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let named = Self::ALL.into_iter().find(|law| law.to_string().eq_ignore_ascii_case(text));
        named.ok_or_else(|| OptionError::UnknownLaw(text.into()))
    }
}

/// Which cycles of each test to use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CycleChoice {
    /// The last whole cycle, by when the wire has settled; and the last of the largest, if those went much further.
    #[default]
    Last,
    /// Every cycle.
    All,
    /// The cycle of this number.
    Number(NonZeroUsize),
}

impl FromStr for CycleChoice {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        match text.to_lowercase().as_str() {
            "last" => Ok(Self::Last),
            "all" => Ok(Self::All),
            _ => text.parse().map(Self::Number).map_err(|_| OptionError::UnknownCycle(text.into())),
        }
    }
}

/// Where the training of a `gabp` net starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// The best weights that a genetic algorithm finds
    #[default]
    Genetic,
    /// Random weights
    Random,
}

/// The choices of a calibration.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Options {
    /// The law to fit.
    pub law: LawKind,
    /// Fit `ode` or `gabp` by the published method, in place of its safe form.
    pub as_published: bool,
    /// Which cycles to fit.
    pub cycle: CycleChoice,
    /// The same tests, options and seed give the same model.
    pub seed: u64,
    /// The size of a net's hidden layer, where not the published 3 for `ode` and 20 for `gabp`.
    pub hidden_units: Option<usize>,
    /// Where a `gabp` net's training starts.
    pub start: Start,
}

/// A larger hidden layer has more parameters than any test has points.
const MAX_UNITS: usize = 256;

impl Options {
    pub(super) fn check(&self) -> Result<(), OptionError> {
        let most =
            if self.law == LawKind::Gabp && !self.as_published { crate::law::Gabp::MAX_UNITS } else { MAX_UNITS };
        match self.hidden_units {
            _ if self.as_published && !self.law.is_net() => Err(OptionError::NetsOnly("fitting as published")),
            Some(_) if !self.law.is_net() => Err(OptionError::NetsOnly("a number of hidden units")),
            Some(units) if !(1..=most).contains(&units) => Err(OptionError::HiddenUnits(most)),
            _ => Ok(()),
        }
    }

    pub(super) fn units(&self) -> usize {
        self.hidden_units.unwrap_or(if self.law == LawKind::Gabp { 20 } else { 3 })
    }
}
