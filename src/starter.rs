//! A commented study with its data, to start from.

use std::path::{Path, PathBuf};

use crate::output::OutputFolder;
use crate::{InputError, Result};

macro_rules! example_files {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../examples/lab-frame/", $name))),)*]
    };
}

const FILES: [(&str, &str); 16] = example_files! {
    "study.toml" "README.md" "elcentro.csv" "elcentro.LICENSE"
    "tests/loop_3pct_10mmmin.csv" "tests/loop_6pct_10mmmin.csv" "tests/loop_8pct_10mmmin.csv"
    "tests/loop_3pct_30mmmin.csv" "tests/loop_6pct_30mmmin.csv" "tests/loop_8pct_30mmmin.csv"
    "tests/loop_3pct_60mmmin.csv" "tests/loop_6pct_60mmmin.csv" "tests/loop_8pct_60mmmin.csv"
    "tests/loop_3pct_90mmmin.csv" "tests/loop_6pct_90mmmin.csv" "tests/loop_8pct_90mmmin.csv"
};

/// Writes the laboratory frame's study and data in `folder`, and returns the study's path.
///
/// It writes nothing if that would change a file that is already there.
pub fn write_starter(folder: &Path) -> Result<PathBuf> {
    let changes =
        |(name, text): &&(&str, &str)| std::fs::read(folder.join(name)).is_ok_and(|old| old != text.as_bytes());
    if let Some((name, _)) = FILES.iter().find(changes) {
        return Err(InputError::new(folder.join(name), "exists already, and would be lost")
            .help("choose a new folder")
            .into());
    }
    let output = OutputFolder::claim(folder, &[] as &[&Path])?;
    FILES.iter().try_for_each(|(name, text)| output.file(name)?.write(text))?;
    Ok(folder.join(FILES[0].0))
}
