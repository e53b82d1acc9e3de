//! What can go wrong with an imported FMU.

use std::path::PathBuf;

/// Why an FMU that suits its use could not be run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum ImportError {
    #[error("cannot unpack {} into the temporary folder: {cause}", path.display())]
    Unpack { path: PathBuf, cause: std::io::Error },
    #[error("{}, at {time:.6} s: {cause}", path.display())]
    Call { path: PathBuf, time: f64, cause: Box<CallError> },
    #[error("{}, at {time:.6} s: its input or its output is not a finite number{}", path.display(), if *lags { LAGS } else { "" })]
    NotFinite { path: PathBuf, time: f64, lags: bool },
}

const LAGS: &str = ": it cannot roll back, and its force lags too much at this step";

/// A call that an FMU refused.
#[derive(Debug, thiserror::Error)]
#[error("{function} {outcome}{}{message}", if message.is_empty() { "" } else { ": " })]
pub struct CallError {
    pub(super) function: &'static str,
    pub(super) outcome: &'static str,
    /// The FMU's last warning or error.
    pub(super) message: String,
}

/// What the user of an imported FMU should know.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum ImportWarning {
    #[error("{} has no variable for the wire's {setting}, and keeps its own", path.display())]
    NoVariable { path: PathBuf, setting: &'static str },
    #[error("{} does not repeat a step after its state is restored, so it is run without rollback", path.display())]
    FaultyRollback { path: PathBuf },
}
