//! `sma inspect`.

use std::path::PathBuf;

use serde_json::{Value, json};
use sma_cosim::input::{History, Kind, Purpose, RecordFile, RecordOptions, Source, TestOptions};
use sma_cosim::{Error, Result};

use super::console::{self, Console};
use super::record_options::RecordArguments;
use super::test_options::TestArguments;

/// Show what a record, test, model, study or FMU was read as
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    #[command(flatten)]
    record: RecordArguments,
    #[command(flatten)]
    test: TestArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let source = Source::read(&self.file)?;
        let value = match source.kind()? {
            Kind::Record => record(&source.record(&RecordOptions::from(self.record))?),
            Kind::Test => test(&source.history(&TestOptions::from(self.test), Purpose::Inspect)?),
            _ => return Err(Error::Failed("`inspect` reads only records and tests so far".into())),
        };
        console.print(&value, || format!("{value:#}"))
    }
}

fn record(file: &RecordFile) -> Value {
    file.notes.iter().for_each(|note| console::tell("note", note));
    json!({ "samples": file.record.acceleration.len(), "step_s": file.record.step, "peak_m_s2": file.record.peak() })
}

fn test(history: &History) -> Value {
    history.notes.iter().for_each(|note| console::tell("note", note));
    let peak = |column: &Option<Vec<f64>>| column.iter().flatten().copied().reduce(f64::max);
    json!({ "samples": history.rows, "peak_strain": peak(&history.strain), "peak_stress_pa": peak(&history.stress) })
}
