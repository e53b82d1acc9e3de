//! What can go wrong in a search, and what its user should know.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::LimitUse;
use crate::InvalidValue;

/// Fails unless `is_sound`, and names the `key` of [`Options`](super::Options) as a study does.
pub(super) fn require(is_sound: bool, key: &str, cause: impl Display) -> Result<(), InvalidValue> {
    if is_sound { Ok(()) } else { Err(invalid(key, cause)) }
}

pub(super) fn invalid(key: &str, cause: impl Display) -> InvalidValue {
    InvalidValue { key: format!("place.{key}"), cause: cause.to_string() }
}

/// A search that has no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
pub enum SearchError {
    #[error("there are no shards to merge")]
    NoShards,
    #[error("missing {missing} of the {count} shards: {named}")]
    MissingShards { missing: usize, count: u32, named: String },
    #[error("no layout found holds the drift under {:.2} %: try more or thicker wires", 100.0 * .0)]
    DriftLimitMissed(f64),
    #[error("no layout found is within the limits")]
    LimitsMissed,
    #[error("no design found meets the limits: in the nearest, {0}")]
    Binds(LimitUse),
}

impl SearchError {
    pub(crate) fn is_bad_input(&self) -> bool {
        matches!(self, Self::NoShards | Self::MissingShards { .. })
    }
}

/// What the user should know of a search or of a layout. It is stored as its text.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
pub enum Warning {
    #[error("no layout tried is within the limits: the nearest makes the structure fail, or does not converge")]
    NearestFails,
    #[error(
        "no layout tried is within the limits: the nearest stretches a wire by {:.2} %, against {:.2} %",
        100.0 * strain, 100.0 * limit
    )]
    NearestOverstrains { strain: f64, limit: f64 },
    #[error("no layout tried is within the limits: the nearest shakes a floor at {peak:.3} m/s^2, against {limit:.3}")]
    NearestShakes { peak: f64, limit: f64 },
    #[error("it passes a limit under the records that the search did not see")]
    FailsUnseenRecords,
    #[error("{0} of the layouts did not converge, and one of those may be better")]
    Unconverged(usize),
    #[error("the search was stopped, and this is the best so far: run it again to resume")]
    Stopped,
    #[error("the range was searched only for the fewest braces: raise `effort` to search every count")]
    RangeNotSearched,
    #[error("cannot keep the checkpoint {file}: {cause}")]
    CheckpointLost { file: String, cause: String },
    #[error(transparent)]
    Analysis(crate::analysis::Warning),
    /// Read from a shard.
    #[error("{0}")]
    Text(String),
}

impl From<String> for Warning {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Warning> for String {
    fn from(warning: Warning) -> Self {
        warning.to_string()
    }
}
