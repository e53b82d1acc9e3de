//! The files that a study names, which are relative to it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::structure::Kind;
use crate::InputError;
use crate::input::{Document, Replacement, Source};

/// Every key that names files. A `*` stands for each item of a list, and for a value that is not a list.
const FILE_KEYS: [&str; 10] = [
    "structure.mass",
    "structure.stiffness",
    "wires.model.*",
    "wires.model.*.tests.*",
    "records.*.file.*",
    "records.*.files.*",
    "records.*.file_z",
    "validation_records.*.file.*",
    "validation_records.*.files.*",
    "validation_records.*.file_z",
];

fn folder(document: &Document) -> &Path {
    document.path().parent().unwrap_or(Path::new(""))
}

/// A study saved on Windows may part its folders with backslashes.
fn portable(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The file named at `key`.
pub fn existing(document: &Document, key: &str, name: &Path) -> Result<PathBuf, InputError> {
    let path = folder(document).join(portable(name));
    match path.metadata() {
        Err(error) if held(document, &path).is_none() => {
            Err(document.error(key, format!("cannot open {}: {error}", path.display())))
        }
        _ => Ok(path),
    }
}

/// The file at `path`, if the study holds it in memory.
pub fn held<'a>(document: &'a Document, path: &Path) -> Option<&'a Source> {
    document.held().find(|file| folder(document).join(file.path()) == path)
}

/// The content of a file that [`existing`] or [`matching`] has found.
pub fn content<'a>(document: &'a Document, path: &Path) -> Result<Cow<'a, Source>, InputError> {
    held(document, path).map_or_else(|| Source::read(path).map(Cow::Owned), |file| Ok(Cow::Borrowed(file)))
}

/// The files named at `key`. A name that is not a file's may be a pattern such as `records/*.AT2`.
pub fn matching(document: &Document, key: &str, names: &[PathBuf]) -> Result<Vec<PathBuf>, InputError> {
    let mut files = Vec::new();
    for name in names {
        match existing(document, key, name) {
            Ok(file) => files.push(file),
            Err(_) if is_pattern(name) => files.extend(expand(document, key, name)?),
            Err(missing) => return Err(missing),
        }
    }
    if files.is_empty() { Err(document.error(key, "names no file")) } else { Ok(files) }
}

fn is_pattern(name: &Path) -> bool {
    portable(name).contains(['*', '?', '['])
}

fn expand(document: &Document, key: &str, pattern: &Path) -> Result<Vec<PathBuf>, InputError> {
    let whole = Path::new(&glob::Pattern::escape(&folder(document).to_string_lossy())).join(portable(pattern));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&whole.to_string_lossy(), options).map_err(|error| document.error(key, error))?;
    let mut files: Vec<_> = found.collect::<Result<_, _>>().map_err(|error| document.error(key, error))?;
    files.retain(|file| file.is_file());
    if files.is_empty() { Err(document.error(key, format!("no file matches {}", whole.display()))) } else { Ok(files) }
}

impl Document {
    /// The text of this study for a file at `path`, from where its relative paths and patterns name the same files.
    /// Those that it [holds](Self::held) keep their names, and belong beside the new file.
    pub fn text_at(&self, path: &Path) -> Result<String, InputError> {
        let to = path.parent().unwrap_or(Path::new(""));
        if real(to) == real(folder(self)) {
            return Ok(self.text().into());
        }
        let relative = self
            .file_names()
            .into_iter()
            .filter(|(_, name)| name.is_relative() && self.held().all(|file| file.path() != name));
        let moved: Vec<_> =
            relative.map(|(key, name)| Replacement::set(key, rebased(&name, folder(self), to))).collect();
        Ok(self.replace(&moved)?.text().into())
    }

    /// How this study would name a `file` that is given from the working folder.
    pub(super) fn name_for(&self, file: &Path) -> String {
        if file.is_absolute() { portable(file) } else { rebased(file, Path::new(""), folder(self)) }
    }

    /// Each name of a file or a pattern in this study, with its key.
    pub(in crate::input) fn file_names(&self) -> Vec<(String, PathBuf)> {
        let is_matrices = self.get("structure.kind").is_ok_and(|kind| matches!(kind, Kind::Matrices));
        let patterns = FILE_KEYS.iter().filter(|key| is_matrices || !key.starts_with("structure."));
        let keys = patterns.flat_map(|pattern| self.keys_like(pattern));
        keys.filter_map(|key| self.get(&key).ok().map(|name: PathBuf| (key, portable(&name).into()))).collect()
    }

    fn keys_like(&self, pattern: &str) -> Vec<String> {
        let Some((list, rest)) = pattern.split_once(".*") else { return vec![pattern.into()] };
        let mut items: Vec<_> = (0..).map(|index| format!("{list}.{index}")).take_while(|key| self.has(key)).collect();
        if items.is_empty() {
            items.push(list.into());
        }
        items.into_iter().flat_map(|item| self.keys_like(&(item + rest))).collect()
    }
}

/// A relative `name`, which holds in the folder `from`, as it is written in the folder `to`.
fn rebased(name: &Path, from: &Path, to: &Path) -> String {
    let is_glob = is_pattern(name) && !from.join(name).exists();
    let folders = name.parent().into_iter().flatten();
    let steps = folders.take_while(|part| !(is_glob && is_pattern(part.as_ref()))).count();
    let base = real(&from.join(name.components().take(steps).collect::<PathBuf>()));
    let rest: PathBuf = name.components().skip(steps).collect();
    let way = portable(&pathdiff::diff_paths(&base, real(to)).unwrap_or(base));
    let way = if is_glob { glob::Pattern::escape(&way) } else { way };
    portable(&Path::new(&way).join(rest))
}

/// A folder's absolute path without links, through which `..` would lead elsewhere. It need not exist yet.
fn real(folder: &Path) -> PathBuf {
    let folder = Path::new(".").join(folder);
    let known = |known: &Path| Some(known.canonicalize().ok()?.join(folder.strip_prefix(known).ok()?));
    folder.ancestors().find_map(known).unwrap_or_else(|| folder.clone())
}
