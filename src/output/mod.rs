//! Writing results without ever losing a file.

mod temporary;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};
pub(crate) use temporary::{BEFORE_EACH, Temporary, clean_up_and_exit};

/// A result cannot be written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum OutputError {
    #[error("cannot write {}: it is the input {}\n  help: choose another output", path.display(), input.display())]
    OverInput { path: PathBuf, input: PathBuf },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("cannot make {what}: {cause}")]
    Encoding { what: &'static str, cause: String },
}

impl OutputError {
    /// A path that can never work is the user's to mend. A full disk is a failure.
    pub(crate) fn is_bad_input(&self) -> bool {
        use ErrorKind::*;
        match self {
            Self::OverInput { .. } => true,
            Self::Unwritable { cause, .. } => {
                let is_bad_name = matches!(cause.kind(), InvalidFilename | IsADirectory | NotADirectory | NotFound);
                is_bad_name || matches!(cause.kind(), AlreadyExists | PermissionDenied | ReadOnlyFilesystem)
            }
            Self::Encoding { .. } => false,
        }
    }
}

/// Turns an encoder's error into the crate's.
pub(crate) fn cannot_encode<E: std::fmt::Display>(what: &'static str) -> impl Fn(E) -> Error {
    move |cause| OutputError::Encoding { what, cause: cause.to_string() }.into()
}

/// `value` as the text of a JSON file. An error calls it `what`.
pub(crate) fn json_file(value: &impl serde::Serialize, what: &'static str) -> Result<String> {
    Ok(serde_json::to_string_pretty(value).map_err(cannot_encode(what))? + "\n")
}

/// The bytes of a CSV file, whose rows `write` gives. An error calls it `what`.
pub(crate) fn csv_file(
    what: &'static str,
    write: impl FnOnce(&mut csv::Writer<Vec<u8>>) -> csv::Result<()>,
) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    write(&mut writer).map_err(cannot_encode(what))?;
    writer.into_inner().map_err(cannot_encode(what))
}

/// `markup` with U+FFFD for each character that XML and HTML forbid even when escaped, as a file's name may hold.
pub(crate) fn legal_markup(markup: &str) -> String {
    let is_forbidden = |c: char| c.is_control() && !"\t\n\r".contains(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
    markup.replace(is_forbidden, "\u{fffd}")
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| OutputError::Unwritable { path: path.into(), cause }.into()
}

/// A place for a result. Claim it before the long work, so that a bad path is found at once.
///
/// ```
/// use sma_cosim::output::Output;
///
/// let folder = tempfile::tempdir()?;
/// let output = Output::claim(folder.path().join("drift.csv"), &["study.toml"])?;
/// output.write("time_s,drift_m\n")?;
/// assert!(Output::claim(output.path(), &[output.path()]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks that `path` can be written and is none of `inputs`, by any name.
    ///
    /// One missing folder is made. More than one is taken for a mistyped path.
    pub fn claim(path: impl Into<PathBuf>, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let output = Self { path: path.into() };
        let mut inputs = inputs.iter().map(AsRef::as_ref).filter(|input| input.is_file());
        let is_output = |input: &&Path| same_file::is_same_file(input, &output.path).unwrap_or(false);

        if !folder_of(&output.path).exists() {
            fs::create_dir(folder_of(&output.path)).map_err(unwritable(&output.path))?;
        }
        if output.path.is_file()
            && let Some(input) = inputs.find(is_output)
        {
            return Err(OutputError::OverInput { input: input.into(), path: output.path }.into());
        }
        output.probe().map_err(unwritable(&output.path))?;
        Ok(output)
    }

    /// Where the result goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with `bytes`, atomically: after any failure the earlier file is still whole.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let written = if self.is_stream() { fs::write(&self.path, bytes) } else { self.replace(bytes.as_ref()) };
        match written {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(unwritable(&self.path)(cause)),
            _ => Ok(()),
        }
    }

    /// A pipe or a device is written to, never replaced.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    fn probe(&self) -> io::Result<()> {
        let ends_as_folder = self.path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        match fs::metadata(&self.path) {
            _ if ends_as_folder || self.path.is_dir() => Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder")),
            _ if self.is_stream() => Ok(()),
            Ok(found) if found.permissions().readonly() => {
                Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            // One byte shows a full disk.
            _ => Temporary::file_in(folder_of(&self.target()))?.1.write_all(b"\n"),
        }
    }

    /// The file itself, where the path is a link to it.
    fn target(&self) -> PathBuf {
        fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone())
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let target = self.target();
        let (draft, mut file) = Temporary::file_in(folder_of(&target))?;
        file.write_all(bytes)?;
        if let Ok(earlier) = fs::metadata(&target) {
            file.set_permissions(earlier.permissions())?;
            // Some file systems report a full disk only now, and the earlier result must outlive that.
            file.sync_data()?;
        }
        draft.rename(&target)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A folder for several results.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    inputs: Vec<PathBuf>,
}

impl OutputFolder {
    /// Makes the folder if need be, and checks that it can be written. No file in it will replace one of `inputs`.
    pub fn claim(path: impl Into<PathBuf>, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let path = path.into();
        let probe = || {
            if path.is_file() {
                return Err(io::Error::new(ErrorKind::NotADirectory, "it is a file, and a folder is needed"));
            }
            fs::create_dir_all(&path)?;
            Temporary::file_in(&path)
        };
        probe().map_err(unwritable(&path))?;
        Ok(Self { path, inputs: inputs.iter().map(|input| input.as_ref().into()).collect() })
    }

    /// Where the results go.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Claims a file in the folder.
    pub fn file(&self, name: impl AsRef<Path>) -> Result<Output> {
        Output::claim(self.path.join(name), &self.inputs)
    }
}
