//! Writing FMUs.

mod description;
mod library;
mod page;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use itertools::Itertools;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::content::{self, Content, Identity, Structure};
use super::runtime::{Fault, device_for};
use super::{Drive, PLATFORM, is_identifier, library_path, xml};
use crate::law::Model;
use crate::output::{cannot_encode, legal_markup};
use crate::{Error, Result};
use description::{TOOL, description};
pub use library::Library;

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
    #[error("`{0}` cannot name an FMU: use letters, digits and underscores, and start with a letter")]
    Name(String),
    #[error("two of the libraries are for {0}")]
    Platform(String),
    #[error("a structure is driven by the ground: only a wire can be driven by force")]
    Drive,
    #[error("the study's wire is another tool's FMU, which cannot go inside this one: give it a model file")]
    ForeignWire,
    #[error("the study has several temperatures or models, and an FMU holds one case: give it one of each")]
    Envelope,
    #[error(transparent)]
    Model(Box<Fault>),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Model(error) => error,
            fault => ExportError::Model(Box::new(fault)).into(),
        }
    }
}

/// The FMU of a wire, for co-simulation and model exchange. The same model gives the same bytes.
pub fn export_wire(model: &Model, options: &ExportOptions) -> Result<Vec<u8>> {
    export(Content::Wire { drive: options.drive, model: Box::new(model.clone()) }, "sma_wire", options)
}

/// The FMU of a structure, for co-simulation and model exchange. See [`analysis`](crate::analysis::export_structure).
pub fn export_structure(structure: Structure, options: &ExportOptions) -> Result<Vec<u8>> {
    if options.drive == Drive::Force {
        return Err(ExportError::Drive.into());
    }
    export(Content::Structure(Box::new(structure)), "sma_structure", options)
}

fn export(content: Content, default_name: &str, options: &ExportOptions) -> Result<Vec<u8>> {
    let name = options.name.as_deref().unwrap_or(default_name);
    if !is_identifier(name) {
        return Err(ExportError::Name(name.into()).into());
    }
    if let Some(platform) = options.libraries.iter().map(Library::platform).duplicates().next() {
        return Err(ExportError::Platform(platform.into()).into());
    }
    let mut libraries = BTreeMap::from([(PLATFORM, OWN_LIBRARY)]);
    libraries.extend(options.libraries.iter().map(|library| (library.platform(), &library.bytes[..])));

    let resources = content.to_text().map_err(cannot_encode("the FMU"))?;
    let device = device_for(content.clone())?;
    let guid = Identity::of(resources.as_bytes()).guid();
    let description = description(name, guid, page::summary(&content), &*device).to_text();
    let description = legal_markup(&description.map_err(cannot_encode("the FMU"))?);
    let page = page::render(name, TOOL, &content, &device.variables())?;
    let mut files = vec![
        (xml::FILE.to_owned(), description.as_bytes()),
        (format!("resources/{}", content::FILE), resources.as_bytes()),
        ("documentation/index.html".to_owned(), page.as_bytes()),
        ("documentation/licenses/license.txt".to_owned(), include_bytes!("../../../LICENSE")),
    ];
    files.extend(libraries.into_iter().map(|(platform, bytes)| (library_path(platform, name), bytes)));
    pack(&files).map_err(cannot_encode("the FMU"))
}

/// Zips `files`. Nothing of the machine or the date goes in.
fn pack(files: &[(String, &[u8])]) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
