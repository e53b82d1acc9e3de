//! `sma merge`.

use std::path::PathBuf;

use super::console::Console;
use super::report_options::ReportArguments;
use super::search_options::write_result;
use super::{place, size};
use crate::design::SizedFiles;
use crate::output::Output;
use crate::report::Report;
use crate::search::{self, Search};
use crate::{InputError, InvalidValue, Result, Study};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sma merge shard-*-of-8.json\n  sma merge shard-*-of-8.json --study study.toml -o sized.toml"
)]
pub struct Arguments {
    /// The file of each shard, from `sma place --shard K/N` or `sma size --shard K/N`
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// Write the result as JSON, or with --study as the sized study and its schedule
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The study that was sized
    #[arg(long, requires = "output")]
    study: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let study = self.study.map(|path| Study::open(&path, None)).transpose()?;
        let of_study = study.iter().flat_map(|study| &study.sources.files);
        let inputs: Vec<_> = of_study.chain(&self.shards).cloned().collect();
        let page = self.report.claim(&inputs)?;
        let search = search::merge_any(&self.shards)?;
        // With a study, the output is the sized study instead.
        let json = self.output.as_ref().filter(|_| study.is_none());
        let json = json.map(|path| Output::claim(path, &inputs)).transpose()?;
        match search {
            Search::Placed(placement) => {
                InvalidValue::unless(study.is_none(), "--study", "is for the shards of `sma size`")?;
                if let Some(page) = page {
                    page.write(Report::new("Placement").search(&placement), None)?;
                }
                write_result(json, || placement.to_json())?;
                place::present(&placement, console)
            }
            Search::Sized(sizing) => {
                if let Some((study, path)) = study.as_ref().zip(self.output) {
                    if !sizing.is_for(&study.problem).map_err(|error| study.locate(error))? {
                        let cause = "the shards were sized for another structure, other wires or other records";
                        return Err(InputError::new(study.document.path(), cause).into());
                    }
                    size::write(&SizedFiles::claim(&path, &inputs)?, study, &sizing)?;
                }
                write_result(json, || sizing.to_json())?;
                if let Some(page) = page {
                    page.write(Report::new("Sizing").sizing(&sizing), None)?;
                }
                size::present(&sizing, study.as_ref().map(|study| &study.problem.structure), console)
            }
        }
    }
}
