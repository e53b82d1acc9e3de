//! The arguments of every command that shakes a study.

use std::path::PathBuf;

use super::console::note;
use crate::Result;
use crate::Study;
use crate::analysis::Brace;
use crate::input::study::StudyFile;

#[derive(clap::Args)]
pub struct StudyArguments {
    /// The study
    pub study: PathBuf,
    /// A model file or an FMU, in place of the study's wire model
    #[arg(long)]
    pub model: Option<PathBuf>,
}

impl StudyArguments {
    /// A law as published is refused, unless it is asked for.
    pub fn open(&self, as_published: bool) -> Result<Study> {
        let mut file = StudyFile::read(&self.study)?.with_model_file(self.model.as_deref());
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
        match &self.positions {
            Some(positions) => study.problem.braces(positions).map_err(|error| study.locate(error.into())),
            None if self.bare => Ok(Vec::new()),
            None => Ok(study.braces.clone()),
        }
    }
}
