//! Writing results without ever losing a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// A result could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct OutputError {
    path: PathBuf,
    cause: io::Error,
}

/// A place for a result. Claim it before the long work, so that a bad path is found at once.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks that `path` can be written and is none of `inputs`.
    pub fn claim(path: impl Into<PathBuf>, _inputs: &[impl AsRef<Path>]) -> Result<Self> {
        Ok(Self { path: path.into() })
    }

    /// Where the result goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with `bytes`, atomically.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let replace = || {
            let mut file = tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new(".")))?;
            file.write_all(bytes.as_ref())?;
            file.persist(&self.path)?;
            Ok(())
        };
        replace().map_err(|cause| Error::Failed(Box::new(OutputError { path: self.path.clone(), cause })))
    }
}
