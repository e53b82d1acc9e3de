//! What the fit of any law gives.

use serde::Serialize;

use crate::genetic::Generation;
use crate::law::Law;

/// The error after one stage of a fit, in the measure that the stage works on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Stage {
    /// Such as `rough` or `refined`.
    pub name: &'static str,
    /// Driven by strain, Pa.
    #[serde(rename = "stress_rmse_pa", skip_serializing_if = "Option::is_none")]
    pub stress_rmse: Option<f64>,
    /// The mean squared error in strain, driven by stress.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strain_mse: Option<f64>,
}

impl Stage {
    pub(super) fn of_stress(name: &'static str, rmse: f64) -> Self {
        Self { name, stress_rmse: Some(rmse), strain_mse: None }
    }

    pub(super) fn of_strain(name: &'static str, mse: f64) -> Self {
        Self { name, stress_rmse: None, strain_mse: Some(mse) }
    }
}

pub(super) struct Fitted {
    pub law: Law,
    pub stages: Vec<Stage>,
    pub generations: Vec<Generation>,
}

impl From<Law> for Fitted {
    fn from(law: Law) -> Self {
        Self { law, stages: Vec::new(), generations: Vec::new() }
    }
}
