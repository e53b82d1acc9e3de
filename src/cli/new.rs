//! `sma new`.

use std::path::PathBuf;

use serde_json::json;

use super::console::Console;
use super::keywords::keywords;
use crate::Result;
use crate::starter::{Example, write_starter};

const EXAMPLES: &[(&str, Example, &str)] = &[
    ("lab-frame", Example::LabFrame, "A small frame, with equal braces to place"),
    ("building", Example::Building, "A three-storey steel building, with braces to size"),
];

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sma new my-frame --example building\n  sma design my-frame/study.toml -o my-frame/out"
)]
pub struct Arguments {
    /// The folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The study to write
    #[arg(long, value_parser = keywords(EXAMPLES), default_value = "lab-frame", ignore_case = true)]
    example: Example,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let study = write_starter(self.example, &self.folder)?.display().to_string();
        console.print(&json!({ "study": study }), || format!("wrote {study}, which `sma design` runs as it is"))
    }
}
