//! `[analysis]`.

use serde::Deserialize;

use super::values::{NotNegative, Positive, Share};
use crate::InputError;
use crate::analysis::Settings;
use crate::input::Document;
use crate::solver::Newmark;
use crate::units::Time;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AnalysisTable {
    step: Option<Positive<Time>>,
    beta: Option<NotNegative<f64>>,
    gamma: Option<Positive<f64>>,
    collapse_drift_ratio: Option<Share>,
    rotation_limit: Option<Share>,
}

impl AnalysisTable {
    pub fn settings(&self, document: &Document) -> Result<Settings, InputError> {
        let gamma = self.gamma.map_or(Newmark::default().gamma, |gamma| gamma.0);
        // The beta that goes with a gamma is the one that is stable at any step and damps high modes the most.
        let beta = self.beta.map_or((gamma + 0.5).powi(2) / 4.0, |beta| beta.0);
        let settings = Settings {
            step: self.step.map(|step| step.0),
            newmark: Newmark { beta, gamma },
            collapse_drift_ratio: self.collapse_drift_ratio.map(|ratio| ratio.0),
            rotation_limit: self.rotation_limit.map(|limit| limit.0),
        };
        settings.check().map_err(|error| document.invalid(error))?;
        Ok(settings)
    }
}
