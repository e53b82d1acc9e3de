//! Putting the shards of a search together.

use std::fmt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::goal::Score;
use super::{Assurance, Choice, Goal, Method, Placement, Search, SearchError, Shard, Sizing};
use crate::{InputError, Result};

/// How many missing shards are named.
const MAX_NAMED: usize = 20;

/// What the shards of both kinds have.
#[derive(Deserialize)]
struct Heading {
    fingerprint: String,
    shard: Option<Shard>,
    interrupted: bool,
    /// Only those of sizing have it.
    braces: Option<IgnoredAny>,
}

struct Part<'a> {
    file: &'a Path,
    bytes: Vec<u8>,
    shard: Shard,
    heading: Heading,
}

/// Reads the files of every shard of one search for a layout, and gives the result of the whole.
///
/// A shard that is missing, repeated, unfinished or from another search is refused.
pub fn merge(files: &[PathBuf]) -> Result<Placement> {
    merge_placements(&gather(files)?)
}

/// The same for either kind of search. Of sizing, the whole is the best shard.
pub fn merge_any(files: &[PathBuf]) -> Result<Search> {
    let parts = gather(files)?;
    if parts[0].heading.braces.is_none() {
        return Ok(merge_placements(&parts)?.into());
    }
    let first = parts[0].content::<Sizing>()?;
    let best = parts[1..].iter().map(Part::content).fold_ok(first, Sizing::better)?;
    Ok(Sizing { shard: None, ..best }.into())
}

/// Every shard of one search, in order. There is at least one.
fn gather(files: &[PathBuf]) -> Result<Vec<Part<'_>>> {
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
    Ok(parts)
}

fn merge_placements(parts: &[Part<'_>]) -> Result<Placement> {
    let plan =
        |placement: &Placement| placement.results.iter().map(|choice| (choice.wires, choice.method)).collect_vec();
    let mut whole = Placement { shard: None, ..parts[0].content()? };
    for part in &parts[1..] {
        let placement: Placement = part.content()?;
        if plan(&placement) != plan(&whole) {
            return Err(part.differs_from(&parts[0]).into());
        }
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
        let Version { format } = serde_json::from_slice(&bytes).map_err(|error| foreign(file, error))?;
        if format != Placement::FORMAT {
            let cause = format!("is of format {format}, and this release reads {}", Placement::FORMAT);
            return Err(InputError::new(file, cause));
        }
        let heading: Heading = serde_json::from_slice(&bytes).map_err(|error| foreign(file, error))?;
        let shard = heading.shard.ok_or_else(|| foreign(file, "it holds a whole search"))?;
        if heading.interrupted {
            let cause = format!("shard {shard} was stopped before its end");
            return Err(InputError::new(file, cause).help("run it again, and it resumes"));
        }
        Ok(Self { file, bytes, shard, heading })
    }

    fn content<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        serde_json::from_slice(&self.bytes).map_err(|error| foreign(self.file, error))
    }

    fn belongs_with(&self, first: &Self) -> Result<(), InputError> {
        if self.heading.fingerprint != first.heading.fingerprint {
            return Err(self.differs_from(first));
        }
        if self.shard.count() != first.shard.count() {
            let (own, other) = (self.shard, first.shard);
            let cause =
                format!("is shard {own} of a different split than the shard {other} in {}", first.file.display());
            return Err(InputError::new(self.file, cause));
        }
        Ok(())
    }

    fn differs_from(&self, first: &Self) -> InputError {
        let cause = "is from a different search: its study, model, records, options or release differ from those of";
        InputError::new(self.file, format!("{cause} {}", first.file.display()))
    }
}

fn foreign(file: &Path, cause: impl fmt::Display) -> InputError {
    InputError::new(file, format!("is not a shard: {cause}"))
}
