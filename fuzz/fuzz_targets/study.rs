//! Any bytes as a study, in a folder with the sample files: an error, or a study that can be summed up.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use sma_cosim::input::study::StudyFile;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in(concat!(env!("CARGO_MANIFEST_DIR"), "/target")).unwrap();
    for sample in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/files/samples")).unwrap().flatten() {
        fs::copy(sample.path(), folder.path().join(sample.file_name())).unwrap();
    }
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A path must stay in the folder. A slash after a letter is part of a unit, or of a relative path.
    let leaves = |pair: &[u8]| pair == b".." || pair[1] == b'\\' || pair[1] == b'/' && !pair[0].is_ascii_alphabetic();
    if bytes.contains(&0) || bytes.windows(2).any(leaves) {
        return;
    }
    let path = FOLDER.path().join("fuzz.toml");
    fs::write(&path, bytes).unwrap();
    if let Ok(study) = StudyFile::read(&path) {
        study.summary().to_string();
    }
});
