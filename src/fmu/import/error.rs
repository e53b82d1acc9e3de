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

impl ImportError {
    /// Whether the FMU could not complete a step, and so may do with a shorter.
    pub(crate) fn is_discard(&self) -> bool {
        matches!(self, Self::Call { cause, .. } if cause.failure == Failure::Discard)
    }

    /// Whether the FMU answered a call with an error.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self, Self::Call { cause, .. } if cause.failure == Failure::Error)
    }
}

const LAGS: &str = ": it cannot roll back, and its force lags too much at this step";

/// A call that an FMU refused.
#[derive(Debug, thiserror::Error)]
#[error("{function} {failure}{}{message}", if message.is_empty() { "" } else { ": " })]
pub struct CallError {
    pub(super) function: &'static str,
    pub(super) failure: Failure,
    /// The FMU's last warning or error.
    pub(super) message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Failure {
    #[error("did not complete")]
    Discard,
    #[error("ended the simulation")]
    Terminated,
    #[error("failed")]
    Error,
    #[error("is not offered")]
    NotOffered,
}

/// What the user of an imported FMU should know.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum ImportWarning {
    #[error("{} has no variable for the wire's {setting}, and keeps its own", path.display())]
    NoVariable { path: PathBuf, setting: &'static str },
    #[error("{} does not repeat a step after its state is restored, so it is run without rollback", path.display())]
    FaultyRollback { path: PathBuf },
    #[error("{} answers a step late and cannot roll back, so a structure needs very short steps", path.display())]
    Late { path: PathBuf },
    #[error(
        "{} pushes as well as pulls, and acts both ways: under [wires.variables], set `tension_only = true` for a wire \
         that goes slack, or `false` to confirm this",
        path.display()
    )]
    Pushes { path: PathBuf },
    #[error("{} warns: {message}", path.display())]
    Said { path: PathBuf, message: String },
}
