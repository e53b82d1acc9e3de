//! What a study was read as.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::{ModelSource, StudyFile};
use crate::units::GRAVITY;

/// What a study was read as.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    degrees_of_freedom: usize,
    storeys: usize,
    hinges: usize,
    wire_positions: usize,
    model: Option<String>,
    positions: Vec<usize>,
    braces: Vec<String>,
    records: Vec<RecordSummary>,
    step_s: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
struct RecordSummary {
    name: String,
    scale: f64,
    peak_m_s2: f64,
    duration_s: f64,
}

impl StudyFile {
    /// What the study was read as.
    pub fn summary(&self) -> Summary {
        let structure = &self.bare.structure;
        let records = self.bare.motions.iter().map(|motion| RecordSummary {
            name: motion.name.clone(),
            scale: motion.scale,
            peak_m_s2: motion.scale.abs() * motion.main.1.peak(),
            duration_s: motion.duration,
        });
        let brace = |position: &usize| structure.positions[position - 1].to_string();
        let model = |source: &ModelSource| match source {
            ModelSource::Inline(model) => model.law.name().into(),
            ModelSource::File(path) => path.display().to_string(),
            ModelSource::Tests(tests, _) => format!("fitted to {} tests", tests.len()),
        };
        Summary {
            degrees_of_freedom: structure.size(),
            storeys: structure.heights.len(),
            hinges: structure.hinges.len(),
            wire_positions: structure.positions.len(),
            model: (!self.models.is_empty()).then(|| self.models.iter().map(model).join("; ")),
            positions: self.positions.clone(),
            braces: self.positions.iter().map(brace).collect(),
            records: records.collect(),
            step_s: self.bare.settings.step,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { degrees_of_freedom, storeys, hinges, wire_positions, .. } = self;
        writeln!(
            f,
            "structure  {storeys} storeys, {degrees_of_freedom} degrees of freedom, {hinges} places that can yield"
        )?;
        writeln!(f, "model      {}", self.model.as_deref().unwrap_or("none"))?;
        writeln!(f, "layout     {} of {wire_positions} positions", self.positions.len())?;
        for (position, brace) in self.positions.iter().zip_eq(&self.braces) {
            writeln!(f, "{position:>9}  {brace}")?;
        }
        for RecordSummary { name, scale, peak_m_s2, duration_s } in &self.records {
            writeln!(f, "record     {name} x {scale:.4}: {:.3} g, {duration_s:.2} s", peak_m_s2 / GRAVITY)?;
        }
        writeln!(f, "step       {}", self.step_s.map_or("chosen in the run".into(), |step| format!("{step} s")))
    }
}
