//! A commented study with its data, to start from.

use std::path::{Path, PathBuf};

use crate::output::OutputFolder;
use crate::{InputError, Result};

/// Each file's name in the new folder, and its text.
macro_rules! example_files {
    ($folder:literal: $($name:literal)*) => {
        &[$(($name, include_str!(concat!("../examples/", $folder, "/", $name))),)*]
    };
}

type Files = &'static [(&'static str, &'static str)];

const LAB_FRAME: Files = example_files! { "lab-frame": "study.toml" "README.md" "elcentro.csv" "elcentro.LICENSE" };

const BUILDING: Files = example_files! {
    "building": "study.toml" "README.md" "records/LICENSE"
    "records/RSN6_IMPVALL.I_I-ELC180-hor1.AT2" "records/RSN6_IMPVALL.I_I-ELC270-hor2.AT2"
    "records/RSN77_SFERN_PUL164-hor1.AT2" "records/RSN77_SFERN_PUL254-hor2.AT2"
    "records/RSN753_LOMAP_CLS000-hor1.AT2" "records/RSN753_LOMAP_CLS090-hor2.AT2"
};

/// Both examples have these.
const TESTS: Files = example_files! {
    "lab-frame":
    "tests/loop_3pct_10mmmin.csv" "tests/loop_6pct_10mmmin.csv" "tests/loop_8pct_10mmmin.csv"
    "tests/loop_3pct_30mmmin.csv" "tests/loop_6pct_30mmmin.csv" "tests/loop_8pct_30mmmin.csv"
    "tests/loop_3pct_60mmmin.csv" "tests/loop_6pct_60mmmin.csv" "tests/loop_8pct_60mmmin.csv"
    "tests/loop_3pct_90mmmin.csv" "tests/loop_6pct_90mmmin.csv" "tests/loop_8pct_90mmmin.csv"
};

/// A study to start from.
#[derive(Debug, Clone, Copy)]
pub enum Example {
    /// A small frame, with equal braces to place.
    LabFrame,
    /// A steel building, with braces to size.
    Building,
}

/// Writes an example's study and data in `folder`, and returns the study's path.
///
/// It writes nothing if that would change a file that is already there.
pub fn write_starter(example: Example, folder: &Path) -> Result<PathBuf> {
    let own = match example {
        Example::LabFrame => LAB_FRAME,
        Example::Building => BUILDING,
    };
    // The new folder has its own copy of the tests.
    let files: Vec<_> =
        own.iter().chain(TESTS).map(|&(name, text)| (name, text.replace("../lab-frame/", ""))).collect();
    let changes =
        |(name, text): &&(&str, String)| std::fs::read(folder.join(name)).is_ok_and(|old| old != text.as_bytes());
    if let Some((name, _)) = files.iter().find(changes) {
        return Err(InputError::new(folder.join(name), "exists already, and would be lost")
            .help("choose a new folder")
            .into());
    }
    let output = OutputFolder::claim(folder, &[] as &[&Path])?;
    files.iter().try_for_each(|(name, text)| output.file(name)?.write(text))?;
    Ok(folder.join(own[0].0))
}
