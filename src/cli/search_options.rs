//! The flags for a search that is long, or shared between machines.

use std::path::PathBuf;

use super::console::Console;
use crate::output::Output;
use crate::search::Shard;
use crate::{Result, Study};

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
