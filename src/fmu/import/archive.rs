//! An FMU's zip archive, which is not trusted.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use zip::ZipArchive;
use zip::result::ZipError;

use super::error::ImportError;
use crate::fmu::content::{self, Content};
use crate::fmu::xml::{self, ModelDescription};
use crate::law::Model;
use crate::{InputError, Result};

/// The most bytes that an FMU may unpack to: 1 GiB.
pub const UNPACKED_LIMIT: u64 = 1 << 30;

/// The most entries that an FMU may hold.
const MAX_ENTRIES: usize = 100_000;

/// The most bytes in a file that is parsed.
const MAX_TEXT_BYTES: u64 = 128 << 20;

/// An open FMU. Its entries are within the limits, and none leads out of its folder.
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
        if zip.len() > MAX_ENTRIES {
            return Err(refuse(&format_args!("it holds {} entries, and the limit is {MAX_ENTRIES}", zip.len())));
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
            Content::Structure(_) | Content::Ground(_) => Ok(None),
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

    /// Unpacks into `folder` what the entry `library` can need. A link becomes a plain file.
    pub fn unpack(&mut self, library: &Path, folder: &Path) -> Result<()> {
        let own = library.parent().unwrap_or(library);
        let unused = |path: &Path| ["binaries", "documentation", "sources"].iter().any(|top| path.starts_with(top));
        for (path, index) in self.files.clone().iter().filter(|(path, _)| path.starts_with(own) || !unused(path)) {
            let (target, bytes) = (folder.join(path), self.inflate(path, *index, UNPACKED_LIMIT)?);
            let mode = self.zip.by_index_data(*index).ok().and_then(|entry| entry.unix_mode());
            let written = fs::create_dir_all(target.parent().unwrap_or(folder))
                .and_then(|()| write_file(&target, &bytes, mode.is_some_and(|mode| mode & 0o111 != 0)));
            written.map_err(|cause| ImportError::Unpack { path: self.path.clone(), cause })?;
        }
        Ok(())
    }

    /// The text file `name`, if there is one.
    fn read(&mut self, name: &Path) -> Result<Option<Vec<u8>>, InputError> {
        let index = self.files.iter().find(|(path, _)| path == name).map(|&(_, index)| index);
        index.map(|index| self.inflate(name, index, MAX_TEXT_BYTES)).transpose()
    }

    /// An entry's bytes, and never more of them than its header declares.
    fn inflate(&mut self, name: &Path, index: usize, limit: u64) -> Result<Vec<u8>, InputError> {
        let damaged = |cause: &dyn Display| InputError::new(&self.path, cause).at(name.display());
        let entry = self.zip.by_index(index).map_err(|error| damaged(&error))?;
        let (size, mut bytes) = (entry.size(), Vec::new());
        if size > limit {
            return Err(damaged(&format_args!("it unpacks to {size} bytes, and the limit is {limit}")));
        }
        let length = entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
        if length as u64 > size { Err(damaged(&"it unpacks to more than it declares")) } else { Ok(bytes) }
    }
}

/// An FMU may start a program of its own, which must stay one. No other permission is taken from the archive.
#[cfg_attr(not(unix), expect(unused_variables))]
fn write_file(path: &Path, bytes: &[u8], is_program: bool) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_program { 0o700 } else { 0o600 });
    options.write(true).create(true).truncate(true).open(path)?.write_all(bytes)
}
