//! The arguments of every command that shakes a study.

use std::path::{Path, PathBuf};

use super::console::note;
use crate::analysis::Brace;
use crate::input::study::StudyFile;
use crate::input::{Document, Kind, Replacement, identify};
use crate::{InvalidValue, Result, Study};

#[derive(clap::Args)]
pub struct SetArguments {
    /// Replace a key of the study, such as wires.count=3 or "records.0.scale_to_pga=0.4 g". An empty value removes it
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub changes: Vec<Replacement>,
}

impl SetArguments {
    /// The study at `path`, with the keys replaced.
    pub fn read(&self, path: &Path) -> Result<StudyFile> {
        self.apply(&Document::read(path)?)
    }

    /// The same for a study that has been read already.
    pub fn apply(&self, study: &Document) -> Result<StudyFile> {
        StudyFile::of(study.replace(&self.changes)?)
    }

    /// Refuses to replace keys where none of `files` is a study.
    pub fn check_for(&self, files: &[PathBuf]) -> Result<()> {
        let is_study = |file: &PathBuf| identify(file).map_or(true, |kind| kind == Kind::Study);
        Ok(InvalidValue::unless(self.changes.is_empty() || files.iter().any(is_study), "--set", "is for a study")?)
    }
}

#[derive(clap::Args)]
pub struct StudyArguments {
    /// The study
    study: PathBuf,
    /// A model file or an FMU, in place of the study's wire model
    #[arg(long)]
    model: Option<PathBuf>,
    #[command(flatten)]
    pub set: SetArguments,
}

impl StudyArguments {
    /// A law as published is refused, unless it is asked for.
    pub fn open(&self, as_published: bool) -> Result<Study> {
        let mut file = self.set.read(&self.study)?.with_model_file(self.model.as_deref())?;
        file.as_published = as_published;
        let study = Study::of(file)?;
        note(&study.sources.notes);
        Ok(study)
    }
}

#[derive(clap::Args)]
pub struct LayoutArguments {
    /// Wire positions, in place of the study's
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    positions: Option<Vec<usize>>,
    /// Leave the wires out
    #[arg(long, conflicts_with = "positions")]
    bare: bool,
}

impl LayoutArguments {
    pub fn is_given(&self) -> bool {
        self.bare || self.positions.is_some()
    }

    pub fn of(&self, study: &Study) -> Result<Vec<Brace>> {
        if self.bare { Ok(Vec::new()) } else { study.layout(self.positions.as_deref()) }
    }
}
