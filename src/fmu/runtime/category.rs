//! The logging categories.

use std::ffi::CStr;

/// A logging category, under the standard's name for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "`description` says what each is")]
pub enum Category {
    Errors,
    Warnings,
    Events,
    All,
}

impl Category {
    /// In the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Errors, Self::Warnings, Self::Events, Self::All];

    /// The name in the description.
    pub fn name(self) -> &'static CStr {
        match self {
            Self::Errors => c"logStatusError",
            Self::Warnings => c"logStatusWarning",
            Self::Events => c"logEvents",
            Self::All => c"logAll",
        }
    }

    /// What is logged under it.
    pub fn description(self) -> &'static str {
        match self {
            Self::Errors => "Why a call was refused. Always on",
            Self::Warnings => "Use of the law outside its fitted range. On by default",
            Self::Events => "Changes of mode",
            Self::All => "Everything, with the name of each call",
        }
    }

    /// Whether it is logged while debug logging is off.
    pub fn is_on_by_default(self) -> bool {
        matches!(self, Self::Errors | Self::Warnings)
    }
}
