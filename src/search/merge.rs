//! Putting the shards of a search together.

use std::fmt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::goal::Score;
use super::{Assurance, Choice, Goal, Method, Placement, SearchError, Shard};
use crate::{InputError, Result};

/// How many missing shards are named.
const MAX_NAMED: usize = 20;

struct Part<'a> {
    file: &'a Path,
    shard: Shard,
    placement: Placement,
}

/// Reads the files of every shard of one search, and gives the result of the whole.
///
/// A shard that is missing, repeated, unfinished or from another search is refused.
pub fn merge(files: &[PathBuf]) -> Result<Placement> {
    let mut parts: Vec<Part<'_>> = files.iter().map(|file| Part::read(file)).try_collect()?;
    let Some(first) = parts.first() else { return Err(SearchError::NoShards.into()) };
    parts.iter().try_for_each(|part| part.belongs_with(first))?;
    parts.sort_by_key(|part| part.shard.index());
    if let Some((first, again)) = parts.iter().tuple_windows().find(|(a, b)| a.shard == b.shard) {
        let cause = format!("shard {} is repeated: {} holds it too", again.shard, first.file.display());
        return Err(InputError::new(again.file, cause).into());
    }
    let count = parts[0].shard.count();
    if parts.len() < count as usize {
        let absent = (1..=count).filter(|index| parts.binary_search_by_key(index, |part| part.shard.index()).is_err());
        let (named, missing) = (absent.take(MAX_NAMED).join(", "), count as usize - parts.len());
        let named = named + if missing > MAX_NAMED { ", ..." } else { "" };
        return Err(SearchError::MissingShards { missing, count, named }.into());
    }

    let mut whole = Placement { shard: None, ..parts[0].placement.clone() };
    for Part { placement, .. } in parts.into_iter().skip(1) {
        whole.results =
            whole.results.into_iter().zip(placement.results).map(|(a, b)| join(&whole.goal, a, b)).collect();
        whole.warnings = whole.warnings.into_iter().chain(placement.warnings).unique_by(ToString::to_string).collect();
    }
    for choice in whole.results.iter_mut().filter(|choice| choice.method != Method::Exhaustive) {
        choice.assurance = Assurance::Unproven;
    }
    whole.summarise(|_| Assurance::Unproven);
    Ok(whole)
}

fn join(goal: &Goal, a: Choice, b: Choice) -> Choice {
    let (evaluations, full_runs) =
        (a.evaluations.saturating_add(b.evaluations), a.full_runs.saturating_add(b.full_runs));
    let score = |choice: &Choice| choice.figures.map_or(Score::PASS, |figures| goal.score(&figures));
    let keeps_first = (score(&a), &a.positions) <= (score(&b), &b.positions);
    let (assurance, unconverged) = (a.assurance.min(b.assurance), a.unconverged.saturating_add(b.unconverged));
    Choice { evaluations, full_runs, assurance, unconverged, ..if keeps_first { a } else { b } }
}

impl<'a> Part<'a> {
    fn read(file: &'a Path) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let bytes = std::fs::read(file).map_err(|error| InputError::new(file, error))?;
        let foreign = |cause: &dyn fmt::Display| InputError::new(file, format!("is not a shard: {cause}"));
        let Version { format } = serde_json::from_slice(&bytes).map_err(|error| foreign(&error))?;
        if format != Placement::FORMAT {
            return Err(InputError::new(
                file,
                format!("is of format {format}, and this release reads {}", Placement::FORMAT),
            ));
        }
        let placement: Placement = serde_json::from_slice(&bytes).map_err(|error| foreign(&error))?;
        let shard = placement.shard.ok_or_else(|| foreign(&"it holds a whole search"))?;
        if placement.interrupted {
            let cause = format!("shard {shard} was stopped before its end");
            return Err(InputError::new(file, cause).help("run it again, and it resumes"));
        }
        Ok(Self { file, shard, placement })
    }

    fn belongs_with(&self, first: &Self) -> Result<(), InputError> {
        let plan =
            |part: &Self| part.placement.results.iter().map(|choice| (choice.wires, choice.method)).collect_vec();
        let cause = if self.placement.fingerprint != first.placement.fingerprint || plan(self) != plan(first) {
            "is from a different search: its study, model, records, options or release differ from those of".into()
        } else if self.shard.count() != first.shard.count() {
            format!("is shard {} of a different split than the shard {} in", self.shard, first.shard)
        } else {
            return Ok(());
        };
        Err(InputError::new(self.file, format!("{cause} {}", first.file.display())))
    }
}
