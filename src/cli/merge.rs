//! `sma merge`.

use sma_cosim::{Error, Result};

use super::console::Console;

#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn run(self, _console: &Console) -> Result<()> {
        Err(Error::Failed("`merge` is not built yet".into()))
    }
}
