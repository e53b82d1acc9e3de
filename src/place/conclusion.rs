//! The last word on a wire count, which goes to the same analysis as a single run.

use itertools::chain;

use super::goal::Score;
use super::search::Search;

use super::space::Layout;
use super::trial::{Fidelity, Trial};
use super::{Assurance, Choice, Demand, Method, Validation};
use crate::Result;
use crate::master::{Analysis, Keep, Problem};

/// The most layouts that are analysed after a search that did not try them all.
const MOST_FALLBACKS: usize = 4;

struct Verdict {
    analysis: Analysis,
    demand: Demand,
    score: Score,
}

impl Search<'_> {
    /// There is none for a layout that collapses or does not converge.
    fn analyse(&self, problem: &Problem, positions: &[usize]) -> Result<Option<Verdict>> {
        let analysis = match problem.analyse(positions, Keep::Peaks) {
            Ok(analysis) => analysis,
            Err(error) => return if error.is_bad_input() { Err(error) } else { Ok(None) },
        };
        Ok(self.goal.demand(&analysis).map(|demand| Verdict { analysis, demand, score: self.goal.score(&demand) }))
    }

    pub(super) fn validate(&self, problem: &Problem, positions: &[usize]) -> Result<Validation> {
        let verdict = self.analyse(problem, positions)?;
        Ok(Validation {
            objective_m: verdict.as_ref().map(|verdict| verdict.analysis.mean.objective_m),
            figures: verdict.as_ref().map(|verdict| verdict.demand),
            meets_limits: verdict.is_some_and(|verdict| verdict.score.meets_limits()),
        })
    }
}

impl Trial<'_> {
    /// Gives `choice` its layout. A search that was stopped at once has only its `guess`.
    pub fn conclude(&self, mut choice: Choice, guess: &Layout, unseen: Option<&Problem>) -> Result<Choice> {
        let search = self.search;
        self.report("analysing the best", 0.0);
        let Some(Verdict { analysis, demand, .. }) = self.winner(&mut choice, guess)? else {
            let nearest = self.leaders(Fidelity::Full).next().map(|(_, outcome)| outcome.demand);
            let nearest = nearest.filter(|demand| !search.goal.score(demand).may_win());
            let fault = search.goal.fault(&nearest.unwrap_or(Demand { failures: 1, ..Demand::default() }));
            let warnings = vec![format!("no layout tried is within the limits: the nearest {fault}")];
            return Ok(Choice { warnings, ..choice });
        };
        let validation = unseen.map(|unseen| search.validate(unseen, &analysis.positions)).transpose()?;
        let is_overfitted = validation.is_some_and(|unseen| !unseen.meets_limits) && search.goal.is_met_by(&demand);
        let overfitted =
            is_overfitted.then(|| "it passes a limit under the records that the search did not see".into());
        Ok(Choice {
            positions: analysis.positions,
            objective_m: Some(analysis.mean.objective_m),
            figures: Some(demand),
            validation,
            warnings: chain(analysis.warnings.iter().map(String::from), overfitted).collect(),
            ..choice
        })
    }

    /// A proof analyses all that are too near to call. Otherwise the next is analysed only if the last has shown
    /// the search's own runs to be out by enough to change the order.
    ///
    /// An analysis that is further from the search's own run than the margin allows leaves `choice` unproven.
    fn winner(&self, choice: &mut Choice, guess: &Layout) -> Result<Option<Verdict>> {
        let is_proof = choice.method == Method::Exhaustive;
        let (search, mut corrections) = (self.search, Demand::default().map(|_| 1.0));
        let unconfirmed = self.leaders(Fidelity::Screened).next();
        let unconfirmed = unconfirmed.filter(|(layout, _)| self.outcome(layout, Fidelity::Full).is_none());
        let leaders =
            chain(unconfirmed, self.leaders(Fidelity::Full)).map(|(layout, outcome)| (layout, outcome.demand));
        let untried = self.best.is_none().then_some((guess, Demand::default()));
        let (mut best, mut left) = (None::<Verdict>, if is_proof { usize::MAX } else { MOST_FALLBACKS });
        for (layout, expected) in chain(leaders, untried) {
            let score = best.as_ref().map_or(Score::PASS, |best| best.score);
            let hope = if is_proof { expected.at_best(search.slack()) } else { expected.times(corrections) };
            if left > 0 && search.goal.score(&hope) < score {
                let verdict = search.analyse(search.problem(), &search.space.positions(layout))?;
                let agrees = |verdict: &Verdict| {
                    let [rough, truth] = [&expected, &verdict.demand].map(|demand| search.goal.value(demand));
                    (rough - truth).abs() <= search.goal.value(&search.slack()) * truth
                };
                if !verdict.as_ref().is_some_and(agrees) {
                    choice.assurance = Assurance::Unproven;
                }
                corrections = verdict.as_ref().map_or(corrections, |verdict| expected.corrections(verdict.demand));
                (best, left) = (verdict.filter(|verdict| verdict.score < score).or(best), left - 1);
            }
        }
        Ok(best)
    }
}
