//! The last word on a layout, which goes to the same analysis as a single run.

use itertools::chain;

use super::evaluate::Models;
use super::{Choice, Demand, Goal, Validation, Warning};
use crate::Result;
use crate::analysis::{Analysis, Keep, Motion, Problem};

pub(super) struct FinalCheck<'a> {
    models: &'a Models<'a>,
    /// The problem under the records that the search did not see.
    unseen: Option<Problem>,
    goal: Goal,
}

impl<'a> FinalCheck<'a> {
    pub fn new(models: &'a Models<'a>, validation: &[Motion]) -> Self {
        Self { models, unseen: super::unseen(models.simulator.problem, validation), goal: models.goal }
    }

    /// Gives `choice` the best of the `finalists`, or says why none may win.
    pub fn decide(&self, choice: Choice, finalists: impl Iterator<Item = Vec<usize>>) -> Result<Choice> {
        let analysed: Vec<_> = finalists.map(|each| self.analyse(&each)).collect::<Result<_>>()?;
        let best = analysed.into_iter().flatten().min_by_key(|(_, demand)| self.goal.score(demand));
        let nearest = best.as_ref().map(|(_, demand)| *demand);
        let Some((analysis, demand)) = best.filter(|(_, demand)| self.goal.score(demand).may_win()) else {
            return Ok(Choice { warnings: vec![self.goal.fault(nearest)], ..choice });
        };
        let validation = self.validate(&analysis.positions)?;
        let is_overfitted = validation.is_some_and(|unseen| !unseen.meets_limits) && self.goal.is_met_by(&demand);
        let warnings = analysis.warnings.into_iter().map(Warning::Analysis);
        Ok(Choice {
            warnings: chain(warnings, is_overfitted.then_some(Warning::FailsUnseenRecords)).collect(),
            positions: analysis.positions,
            governing_case: analysis.governing_case,
            heat: analysis.heat.map(|heat| heat.to_string()),
            objective_m: Some(analysis.mean.objective_m),
            wire_mass_kg: Some(analysis.wire_mass_kg),
            figures: Some(demand),
            validation,
            ..choice
        })
    }

    pub fn demand(&self, positions: &[usize]) -> Result<Option<Demand>> {
        Ok(self.analyse(positions)?.map(|(_, demand)| demand))
    }

    /// There is none without unseen records.
    pub fn validate(&self, positions: &[usize]) -> Result<Option<Validation>> {
        let Some(unseen) = &self.unseen else { return Ok(None) };
        let analysed = self.judge(unseen.analyse(positions, Keep::Peaks))?;
        Ok(Some(Validation {
            objective_m: analysed.as_ref().map(|(analysis, _)| analysis.mean.objective_m),
            figures: analysed.as_ref().map(|&(_, demand)| demand),
            meets_limits: analysed.is_some_and(|(_, demand)| self.goal.is_met_by(&demand)),
        }))
    }

    fn analyse(&self, positions: &[usize]) -> Result<Option<(Analysis, Demand)>> {
        self.judge(self.models.analysis(&self.models.simulator.problem.braces(positions)?))
    }

    /// There is none where the structure fails, or a step does not converge.
    fn judge(&self, analysis: Result<Analysis>) -> Result<Option<(Analysis, Demand)>> {
        match analysis {
            Ok(analysis) => Ok(Some(self.goal.demand(&analysis)).filter(|d| d.failures == 0).map(|d| (analysis, d))),
            Err(error) if error.is_bad_input() => Err(error),
            Err(_) => Ok(None),
        }
    }
}
