//! The files that a study names, which are relative to it.

use std::path::{Path, PathBuf};

use crate::InputError;
use crate::input::Document;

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
        Ok(_) => Ok(path),
        Err(error) => Err(document.error(key, format!("cannot open {}: {error}", path.display()))),
    }
}

/// The files named at `key`. A name that is not a file's may be a pattern such as `records/*.AT2`.
pub fn matching(document: &Document, key: &str, names: &[PathBuf]) -> Result<Vec<PathBuf>, InputError> {
    let mut files = Vec::new();
    for name in names {
        match existing(document, key, name) {
            Ok(file) => files.push(file),
            Err(_) if portable(name).contains(['*', '?', '[']) => files.extend(expand(document, key, name)?),
            Err(missing) => return Err(missing),
        }
    }
    if files.is_empty() { Err(document.error(key, "names no file")) } else { Ok(files) }
}

fn expand(document: &Document, key: &str, pattern: &Path) -> Result<Vec<PathBuf>, InputError> {
    let whole = Path::new(&glob::Pattern::escape(&folder(document).to_string_lossy())).join(portable(pattern));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&whole.to_string_lossy(), options).map_err(|error| document.error(key, error))?;
    let mut files: Vec<_> = found.collect::<Result<_, _>>().map_err(|error| document.error(key, error))?;
    files.retain(|file| file.is_file());
    if files.is_empty() { Err(document.error(key, format!("no file matches {}", whole.display()))) } else { Ok(files) }
}
