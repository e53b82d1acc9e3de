//! The flags that `place` and `size` share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Serialize;

use super::console::{Console, tell};
use super::keywords::keywords;
use crate::output::Output;
use crate::search::{Shard, Suite};
use crate::units::{Acceleration, Ratio};
use crate::{Result, Study};

const SUITES: &[(&str, Suite, &str)] = &[("mean", Suite::Mean, "Their mean"), ("worst", Suite::Worst, "The largest")];

/// Flags for the keys that a study's `[place]` and `[size]` both have.
#[derive(clap::Args, Serialize)]
pub struct SearchKeys {
    /// The largest drift ratio allowed at rest, such as "0.5 %"
    #[arg(long, value_name = "RATIO")]
    pub residual_drift_limit: Option<Ratio>,
    /// The largest wire strain allowed, such as "6 %"
    #[arg(long, value_name = "RATIO")]
    pub strain_limit: Option<Ratio>,
    /// The largest floor acceleration allowed, such as "0.8 g"
    #[arg(long, value_name = "ACCELERATION")]
    pub acceleration_limit: Option<Acceleration>,
    /// How the records' figures become one [default: mean]
    #[arg(long, ignore_case = true, value_parser = keywords(SUITES))]
    pub suite: Option<Suite>,
    /// The positions to choose from [default: all but the diagonals across the shaking]
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    pub allowed: Option<Vec<usize>>,
    /// Positions that stay empty
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    pub forbidden: Option<Vec<usize>>,
    /// Positions that always have a brace
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    pub fixed: Option<Vec<usize>>,
    /// Give a bay two equal diagonals or none
    #[arg(long)]
    pub pairs: bool,
    /// Give each brace an equal one on the other side of the plan
    #[arg(long)]
    pub symmetric: bool,
    /// The seed of every random choice [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// About the most designs to try. For `place`, this is for each count, and limits only `local` and `ga`
    #[arg(long, value_name = "N")]
    pub analyses: Option<NonZeroUsize>,
    /// A factor on the work that the search may do [default: 1]
    #[arg(long, value_name = "FACTOR")]
    #[serde(skip)]
    pub effort: Option<f64>,
    /// Search on the full model, with no cheaper one
    #[arg(long)]
    #[serde(skip)]
    pub no_screen: bool,
}

/// Flags for a search that is long, or shared between machines.
#[derive(clap::Args)]
pub struct SharingArguments {
    /// Do only this part of the search, for `sma merge`. Without --json, it is written to shard-K-of-N.json
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Where a long search keeps its checkpoint until it ends
    #[arg(long, default_value = ".", value_name = "FOLDER")]
    pub checkpoints: PathBuf,
}

impl SharingArguments {
    /// The file for the result as JSON: the one `given`, or else a shard's own.
    pub fn claim(&self, given: Option<PathBuf>, console: &Console, study: &Study) -> Result<Option<Output>> {
        let named = |shard: Shard| format!("shard-{}-of-{}.json", shard.index(), shard.count()).into();
        let path = given.or(self.shard.filter(|_| !console.is_json()).map(named));
        path.map(|path| Output::claim(path, &study.sources.files)).transpose()
    }
}

/// Writes a search's result, if there is an `output` for it, and says so.
pub fn write_result(output: Option<Output>, json: impl FnOnce() -> Result<String>) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    output.write(json()?)?;
    tell("wrote", output.path().display());
    Ok(())
}
