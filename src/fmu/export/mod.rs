//! Writing FMUs, and the systems and Modelica components that are made of them.

mod description;
mod library;
mod modelica;
mod page;
mod rehearsal;
mod ssd;
mod system;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use itertools::Itertools;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::content::{self, Content, Identity, Structure};
use super::runtime::{Fault, device_for};
use super::{Drive, PLATFORM, is_identifier, library_path, xml};
use crate::law::Model;
use crate::output::{cannot_encode, legal_markup};
use crate::{Error, Result};
use description::{Timing, description};
pub use library::Library;
pub use modelica::{ModelicaWire, export_modelica};
pub use system::{System, export_system};

/// This package as a C library, from `build.rs`.
static OWN_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));

/// How an FMU is written. The default is driven by elongation, and runs on this platform.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ExportOptions {
    /// What the importer prescribes to a wire.
    pub drive: Drive,
    /// The model's name and identifier, by default `sma_wire` or `sma_structure`.
    pub name: Option<String>,
    /// Libraries for more platforms. One for this platform takes the place of the built-in one.
    pub libraries: Vec<Library>,
}

/// Why an FMU was not written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its case is")]
pub enum ExportError {
    #[error("`{0}` cannot name an FMU or a component: use letters, digits and underscores, and start with a letter")]
    Name(String),
    #[error("`{0}` is a keyword of Modelica, and cannot name a component: choose another name for the file")]
    Keyword(String),
    #[error("two of the libraries are for {0}")]
    Platform(String),
    #[error(
        "a structure is driven by the ground, and a Modelica wire by its flanges: only a wire's FMU can be driven by force"
    )]
    Drive,
    #[error("the study's wire is another tool's FMU, which cannot go inside this one: give it a model file")]
    ForeignWire,
    #[error("there is no {what} `{given}`: {}", choices(known))]
    NoSuch { what: &'static str, given: String, known: String },
    #[error("a system has a port for each of its braces, and no others")]
    SystemPorts,
    #[error(transparent)]
    Model(Box<Fault>),
}

/// Only the list of cases can be empty.
fn choices(known: &str) -> String {
    if known.is_empty() { "the braces have no envelope".into() } else { format!("give one of {known}, or its number") }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Model(error) => error,
            fault => ExportError::Model(Box::new(fault)).into(),
        }
    }
}

impl ExportOptions {
    /// The model's name, which is `default` unless one is given.
    fn name_or<'a>(&'a self, default: &'a str) -> Result<&'a str, ExportError> {
        let name = self.name.as_deref().unwrap_or(default);
        if is_identifier(name) { Ok(name) } else { Err(ExportError::Name(name.into())) }
    }

    /// The library for each platform.
    fn binaries(&self) -> Result<BTreeMap<&str, &[u8]>, ExportError> {
        if let Some(platform) = self.libraries.iter().map(Library::platform).duplicates().next() {
            return Err(ExportError::Platform(platform.into()));
        }
        let given = self.libraries.iter().map(|library| (library.platform(), &library.bytes[..]));
        Ok([(PLATFORM, OWN_LIBRARY)].into_iter().chain(given).collect())
    }

    fn refuse_force(&self) -> Result<(), ExportError> {
        if self.drive == Drive::Force { Err(ExportError::Drive) } else { Ok(()) }
    }
}

/// The FMU of a wire, for co-simulation and model exchange. The same model gives the same bytes.
pub fn export_wire(model: &Model, options: &ExportOptions) -> Result<Vec<u8>> {
    let content = Content::Wire { drive: options.drive, model: Box::new(model.clone()), fitting: None };
    export(&content, options.name_or("sma_wire")?, options, None)
}

/// The FMU of a structure, for co-simulation and model exchange. See [`analysis`](crate::analysis::export_structure).
pub fn export_structure(structure: Structure, options: &ExportOptions) -> Result<Vec<u8>> {
    options.refuse_force()?;
    export(&Content::Structure(Box::new(structure)), options.name_or("sma_structure")?, options, None)
}

fn export(content: &Content, name: &str, options: &ExportOptions, timing: Option<Timing>) -> Result<Vec<u8>> {
    let resources = content.to_text().map_err(cannot_encode("the FMU"))?;
    let device = device_for(content.clone())?;
    let guid = Identity::of(resources.as_bytes()).guid();
    let description = description(name, guid, page::summary(content), &*device, timing).to_text();
    let description = legal_markup(&description.map_err(cannot_encode("the FMU"))?);
    let page = page::render(name, content, &device.variables())?;
    let mut files = vec![
        (xml::FILE.to_owned(), description.as_bytes()),
        (format!("resources/{}", content::FILE), resources.as_bytes()),
        ("documentation/index.html".to_owned(), page.as_bytes()),
        ("documentation/licenses/license.txt".to_owned(), include_bytes!("../../../LICENSE")),
    ];
    files.extend(options.binaries()?.into_iter().map(|(platform, bytes)| (library_path(platform, name), bytes)));
    pack(&files).map_err(cannot_encode("the FMU"))
}

/// Zips `files`. Nothing of the machine or the date goes in.
fn pack(files: &[(String, &[u8])]) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(zip::System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        // An FMU inside a system is compressed already.
        let is_packed = name.ends_with(".fmu");
        zip.start_file(name, if is_packed { options.compression_method(CompressionMethod::Stored) } else { options })?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
