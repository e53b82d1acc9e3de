//! The crate's error: one variant for each module's own.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file holds a mistake.
    #[error(transparent)]
    Input(Box<InputError>),
    /// A result cannot be written.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Output(#[from] crate::output::OutputError),
    /// An FMU cannot be made as asked.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Export(#[from] crate::fmu::ExportError),
    /// An imported FMU failed.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Import(#[from] crate::fmu::ImportError),
    /// A law that is not safe was put in a structure.
    #[error(transparent)]
    UnsafeLaw(#[from] crate::law::UnsafeLaw),
    /// A calibration cannot be made as asked.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Calibration(#[from] crate::calibrate::OptionError),
    /// A wire did not follow a history.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Drive(#[from] crate::drive::DriveError),
    /// A law cannot be written for OpenSees.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    OpenSees(#[from] crate::opensees::MaterialError),
    /// A value that was given to the library cannot be right.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    /// A structure cannot be solved for.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Structure(#[from] crate::structure::StructureError),
    /// A time step gave no answer.
    #[error(transparent)]
    Step(#[from] crate::solver::StepError),
    /// An analysis cannot be made, or failed.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Analysis(#[from] crate::analysis::AnalysisError),
    /// A search, or a merge of its shards, has no answer.
    #[cfg(feature = "tool")]
    #[error(transparent)]
    Search(#[from] crate::search::SearchError),
}

impl Error {
    /// Whether the user can mend this by changing the input. The command then exits with 2, and otherwise with 1.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input(_) | Self::Invalid(_) | Self::UnsafeLaw(_) => true,
            Self::Step(error) => *error != crate::solver::StepError::NotConverged,
            #[cfg(feature = "tool")]
            Self::Export(_) | Self::Calibration(_) | Self::Drive(_) | Self::OpenSees(_) | Self::Structure(_) => true,
            #[cfg(feature = "tool")]
            Self::Import(_) => false,
            #[cfg(feature = "tool")]
            Self::Output(error) => error.is_bad_input(),
            #[cfg(feature = "tool")]
            Self::Analysis(error) => error.is_bad_input(),
            #[cfg(feature = "tool")]
            Self::Search(error) => error.is_bad_input(),
        }
    }
}

/// A value that cannot be right, named by the key that a file gives it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {cause}")]
pub struct InvalidValue {
    /// Such as `wires.diameter`.
    pub key: String,
    /// What is wrong.
    pub cause: String,
}

impl InvalidValue {
    /// Fails unless `condition` holds.
    pub(crate) fn unless(condition: bool, key: &str, cause: impl fmt::Display) -> Result<(), Self> {
        if condition { Ok(()) } else { Err(Self { key: key.into(), cause: cause.to_string() }) }
    }

    /// Fails unless `value` is finite and above zero.
    pub(crate) fn unless_positive(value: f64, key: &str) -> Result<(), Self> {
        Self::unless(value > 0.0 && value.is_finite(), key, format_args!("must be more than zero, and is {value}"))
    }
}

/// A mistake in a file: which file, where in it, and why.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct InputError {
    /// The file, as the user named it.
    pub file: PathBuf,
    /// Such as `line 12, column 3`. Absent where the file as a whole is at fault.
    pub place: Option<String>,
    /// What is wrong.
    pub cause: String,
    /// How to mend it.
    pub help: Vec<Help>,
}

/// Advice on a mistake. It may end in a setting, which the caller can spell its own way, such as a flag.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Help {
    /// Such as `give`.
    pub advice: String,
    /// The setting's key in a study, and an example of its value, which is empty where none is needed.
    pub setting: Option<(String, String)>,
}

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.setting {
            None => f.write_str(&self.advice),
            Some((key, value)) if value.is_empty() => write!(f, "{} `{key}`", self.advice),
            Some((key, value)) => write!(f, "{} `{key} = {value}`", self.advice),
        }
    }
}

impl InputError {
    /// A mistake in `file` as a whole.
    pub fn new(file: impl AsRef<Path>, cause: impl fmt::Display) -> Self {
        Self { file: file.as_ref().into(), place: None, cause: cause.to_string(), help: Vec::new() }
    }

    /// Names the place.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..self }
    }

    /// Says how to mend it.
    pub fn help(mut self, advice: impl fmt::Display) -> Self {
        self.help.push(Help { advice: advice.to_string(), setting: None });
        self
    }

    /// Says how to mend it with the setting `key`, such as by giving it the value `example`.
    pub(crate) fn help_setting(mut self, advice: &str, key: &str, example: impl fmt::Display) -> Self {
        let example = example.to_string();
        let value =
            if example.is_empty() || example.parse::<usize>().is_ok() { example } else { format!("{example:?}") };
        self.help.push(Help { advice: advice.into(), setting: Some((key.into(), value)) });
        self
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(place) = &self.place {
            write!(f, ", {place}")?;
        }
        write!(f, ": {}", self.cause)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self::Input(Box::new(error))
    }
}
