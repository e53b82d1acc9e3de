//! The product as a whole: the main job, its report, and the manual.

#[path = "../common/mod.rs"]
mod common;
mod design;
#[cfg(unix)]
mod manual;
mod report;
mod stored;

use tempfile::TempDir;

/// A folder with the starter study, each of whose replacements must find its text.
fn starter(replacements: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    common::json(folder.path(), &["new", "."]);
    let path = folder.path().join("study.toml");
    std::fs::write(&path, common::edited(&std::fs::read_to_string(&path).unwrap(), replacements)).unwrap();
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}
