//! `sma new`.

use std::path::PathBuf;

use serde_json::json;

use super::console::Console;
use crate::Result;
use crate::starter::write_starter;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma new my-frame\n  sma design my-frame/study.toml -o my-frame/out")]
pub struct Arguments {
    /// The folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let study = write_starter(&self.folder)?.display().to_string();
        console.print(&json!({ "study": study }), || format!("wrote {study}, which `sma design` runs as it is"))
    }
}
