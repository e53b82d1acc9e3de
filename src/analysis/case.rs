//! The cases of an envelope: each of the wires' models, at each temperature of the air.

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use serde::Serialize;

use super::{Figures, NamedModel, Response, Status, WireModel, Wires};
use crate::Result;
use crate::law::{Conditions, Excursion, Exposure, Heat, HeatSummary, Kernel, Wire};
use crate::solver::WireSource;
use crate::units::{ZERO_CELSIUS, significant};

/// One model of the wires, at one temperature.
#[derive(Clone)]
pub struct Case {
    /// What tells it from the others, such as `trained.toml at -10 C`. Empty if there are none.
    pub name: String,
    /// The law.
    pub model: WireModel,
    /// The wires' rate, air and cooling.
    pub exposure: Exposure,
    /// Whether the wires are too cold or too hot to be superelastic.
    pub failure: Option<Excursion>,
    /// A native law, made ready once for all wires.
    kernel: Option<Arc<Kernel>>,
}

impl Wires {
    /// Each model at each temperature. There is at least one case.
    pub fn cases(&self) -> Vec<Case> {
        let temperatures = self.temperatures.iter().copied().map(Some).pad_using(1, |_| None).collect_vec();
        let case = |(NamedModel { name, model }, &temperature): (&NamedModel, &Option<f64>)| {
            let celsius =
                |kelvin: f64| format!("{} C", significant((1e6 * (kelvin - ZERO_CELSIUS)).round() / 1e6, 6) + 0.0);
            let names = [
                (self.models.len() > 1).then(|| name.clone()),
                temperature.filter(|_| temperatures.len() > 1).map(celsius),
            ];
            // Someone else's FMU keeps its own convection, unless one is given.
            let still_air = model.model().map(|_| Heat::still_air(self.diameter));
            let exposure = Exposure { temperature, convection: self.convection.or(still_air), ..self.exposure() };
            Case {
                name: names.into_iter().flatten().join(" at "),
                model: model.clone(),
                exposure,
                failure: model.model().and_then(|law| law.temperature_failure(law.conditions(self.rate, temperature))),
                kernel: if let WireModel::Native(law) = model { Some(Arc::new(law.kernel(&exposure))) } else { None },
            }
        };
        iproduct!(&self.models, &temperatures).map(case).collect()
    }
}

impl Case {
    /// A new source of force for a brace of this `wire`.
    pub(super) fn source(&self, wire: &Wire) -> Result<WireSource> {
        Ok(match (&self.model, &self.kernel) {
            (WireModel::Fmu(fmu), _) => WireSource::Foreign {
                spring: Box::new(fmu.instantiate_in(wire, &self.exposure)?),
                rolls_back: fmu.rolls_back(),
            },
            (_, kernel) => WireSource::Native(kernel.clone().expect("a native law has its kernel")),
        })
    }

    /// The rate and the temperature of the air, unless the law is inside someone else's FMU.
    pub fn conditions(&self) -> Option<Conditions> {
        Some(self.model.model()?.conditions(self.exposure.rate, self.exposure.temperature))
    }

    /// The constants of the wires' heat, if their law has a slope.
    pub fn heat(&self) -> Option<HeatSummary> {
        self.model.model()?.heat_summary(&self.exposure)
    }

    /// The best that a run in this case can end.
    pub fn status(&self) -> Status {
        match self.failure {
            Some(Excursion::TooCold { .. }) => Status::TooCold,
            Some(_) => Status::TooHot,
            None => Status::Ok,
        }
    }
}

/// A layout under a suite of motions, in one case.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CaseResult {
    /// The case.
    pub name: String,
    /// That of the air, where it is known.
    pub temperature_k: Option<f64>,
    /// The worst of the records'.
    pub status: Status,
    /// The mean of each figure over the records.
    #[serde(flatten)]
    pub mean: Figures,
    /// The median of each.
    pub median: Figures,
    /// The worst of each.
    pub worst: Figures,
    /// The constants of the wires' heat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heat: Option<HeatSummary>,
}

impl CaseResult {
    /// A bare structure has no `case`.
    pub(super) fn new(case: Option<&Case>, records: &[Response]) -> Self {
        let suite = records.iter().map(|response| &response.figures).collect_vec();
        Self {
            name: case.map(|case| case.name.clone()).unwrap_or_default(),
            temperature_k: case
                .and_then(|case| case.conditions().map(|held| held.temperature).or(case.exposure.temperature)),
            status: records.iter().map(|response| response.status).max().unwrap_or_default(),
            mean: Figures::mean(&suite),
            median: Figures::median(&suite),
            worst: Figures::worst(&suite),
            heat: case.and_then(Case::heat),
        }
    }

    /// The case in which `figure` is largest.
    pub fn governing(cases: &[Self], figure: impl Fn(&Self) -> f64) -> Option<&Self> {
        cases.iter().rev().max_by(|a, b| figure(a).total_cmp(&figure(b)))
    }
}
