//! An FMU's zip archive: reproducible when written, and not trusted when read.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Write};
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::ImportError;
use super::content::{self, Content};
use super::xml::{self, ModelDescription};
use crate::law::Model;
use crate::{Error, InputError, Result};

/// The most bytes that an FMU may unpack to: 1 GiB.
pub const UNPACKED_LIMIT: u64 = 1 << 30;

/// The most entries that an FMU may hold.
const ENTRY_LIMIT: usize = 100_000;

/// The most bytes in a file that is parsed.
const TEXT_LIMIT: u64 = 128 << 20;

/// Zips `files`. Nothing of the machine or the date goes in.
pub fn pack(files: &[(String, &[u8])]) -> ZipResult<Vec<u8>> {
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

/// Where the library of the model `identifier` lies, for `platform`.
pub fn library_path(platform: &str, identifier: &str) -> String {
    let extension = match platform.trim_end_matches(char::is_numeric) {
        "win" => "dll",
        "darwin" => "dylib",
        _ => "so",
    };
    format!("binaries/{platform}/{identifier}.{extension}")
}

/// Whether `name` is a C identifier, as a model's must be.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// An open FMU, none of whose entries leads out of its folder, and whose entries are within the limits.
pub struct Archive {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    /// The files' paths, with their places in `zip`.
    files: Vec<(PathBuf, usize)>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        let refuse = |cause: &dyn Display| InputError::new(path, cause);
        let not_zip = |error: ZipError| refuse(&format_args!("it is not an FMU, or is damaged: {error}"));
        let file = File::open(path).map_err(|error| refuse(&error))?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(not_zip)?;
        if zip.len() > ENTRY_LIMIT {
            return Err(refuse(&format_args!("it holds {} entries, and the limit is {ENTRY_LIMIT}", zip.len())));
        }
        let (mut files, mut size) = (Vec::new(), 0_u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(not_zip)?;
            // Some Windows tools part folders with backslashes.
            let name = entry.name().map_err(not_zip)?.replace('\\', "/");
            let parts = Path::new(&name).components().filter(|part| *part != Component::CurDir);
            if !parts.clone().all(|part| matches!(part, Component::Normal(_))) {
                return Err(refuse(&format_args!("its entry {name:?} leads outside the FMU's folder")));
            }
            if !name.ends_with('/') {
                files.push((parts.collect(), index));
            }
            size = size.saturating_add(entry.size());
        }
        if size > UNPACKED_LIMIT {
            return Err(refuse(&format_args!("it unpacks to {size} bytes, and the limit is {UNPACKED_LIMIT} (1 GiB)")));
        }
        Ok(Self { path: path.into(), zip, files })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A mistake in this FMU.
    pub fn error(&self, cause: impl Display) -> InputError {
        InputError::new(&self.path, cause)
    }

    pub fn description(&mut self) -> Result<ModelDescription, InputError> {
        let bytes = self.read(Path::new(xml::FILE))?;
        let bytes = bytes.ok_or_else(|| self.error(format_args!("it is not an FMU: it has no {}", xml::FILE)))?;
        ModelDescription::from_bytes(&bytes).map_err(|error| self.error(error))
    }

    /// The model inside, if this package exported the FMU of a wire.
    pub fn model(&mut self, description: &ModelDescription) -> Result<Option<Model>, InputError> {
        if !description.generation_tool.starts_with(env!("CARGO_PKG_NAME")) {
            return Ok(None);
        }
        let Some(bytes) = self.read(&Path::new("resources").join(content::FILE))? else { return Ok(None) };
        match Content::from_text(&String::from_utf8_lossy(&bytes)).map_err(|error| self.error(error))? {
            Content::Wire { model, .. } => model.check().map(|()| Some(*model)).map_err(|error| self.error(error)),
            Content::Structure(_) => Ok(None),
        }
    }

    /// The platforms that there is a folder of binaries for.
    pub fn platforms(&self) -> Vec<String> {
        let folder = |path: &Path| Some(path.strip_prefix("binaries").ok()?.parent()?.iter().next()?.to_owned());
        let folders = self.files.iter().filter_map(|(path, _)| folder(path));
        folders.map(|name| name.to_string_lossy().into_owned()).sorted().dedup().collect()
    }

    pub fn holds(&self, name: &str) -> bool {
        self.files.iter().any(|(path, _)| path == Path::new(name))
    }

    /// Unpacks into `folder` what a library for `platform` can need. A link becomes a plain file.
    pub fn unpack(&mut self, platform: &str, folder: &Path) -> Result<()> {
        let own = Path::new("binaries").join(platform);
        let unused = |path: &Path| ["binaries", "documentation", "sources"].iter().any(|top| path.starts_with(top));
        let cannot_write = |cause| Error::from(ImportError::Unpack { path: self.path.clone(), cause });
        for (path, index) in self.files.iter().filter(|(path, _)| path.starts_with(&own) || !unused(path)) {
            let target = folder.join(path);
            fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(cannot_write)?;
            let mut file = File::create(target).map_err(cannot_write)?;
            let damaged = |cause| InputError::new(&self.path, cause).at(path.display()).into();
            inflate(&mut self.zip, *index, UNPACKED_LIMIT, damaged, |piece| {
                file.write_all(piece).map_err(cannot_write)
            })?;
        }
        Ok(())
    }

    fn read(&mut self, name: &Path) -> Result<Option<Vec<u8>>, InputError> {
        let Some(&(_, index)) = self.files.iter().find(|(path, _)| path == name) else { return Ok(None) };
        let (mut bytes, damaged) = (Vec::new(), |cause| InputError::new(&self.path, cause).at(name.display()));
        let keep = |piece: &[u8]| {
            bytes.extend_from_slice(piece);
            Ok(())
        };
        inflate(&mut self.zip, index, TEXT_LIMIT, damaged, keep).map(|()| Some(bytes))
    }
}

/// Gives `keep` an entry's bytes piece by piece, and never more of them than its header declares.
fn inflate<E>(
    zip: &mut ZipArchive<BufReader<File>>,
    index: usize,
    limit: u64,
    damaged: impl Fn(String) -> E,
    mut keep: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let mut entry = zip.by_index(index).map_err(|error| damaged(error.to_string()))?;
    let (mut left, mut buffer) = (entry.size(), [0; 1 << 16]);
    if left > limit {
        return Err(damaged(format!("it unpacks to {left} bytes, and the limit is {limit}")));
    }
    loop {
        let length = entry.read(&mut buffer).map_err(|error| damaged(error.to_string()))?;
        if length == 0 {
            return Ok(());
        }
        left = left.checked_sub(length as u64).ok_or_else(|| damaged("it unpacks to more than it declares".into()))?;
        keep(&buffer[..length])?;
    }
}
