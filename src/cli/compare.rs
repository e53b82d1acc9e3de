//! `sma compare`.

use itertools::Itertools;

use super::calibrate::DataArguments;
use super::console::Console;
use crate::Result;
use crate::calibrate::{Calibration, LawKind, Options, best_fit};
use crate::report::fit;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sma compare loop_3pct.csv loop_8pct.csv --validate loop_6pct.csv --report laws.html"
)]
pub struct Arguments {
    /// Add `ode` and `gabp` by their published methods
    #[arg(long)]
    as_published: bool,
    #[command(flatten)]
    data: DataArguments,
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let data = self.data.read()?;
        let published = LawKind::ALL.into_iter().filter(|law| self.as_published && law.is_net()).map(|law| (law, true));
        let laws = LawKind::ALL.into_iter().map(|law| (law, false)).chain(published);
        let calibrations =
            laws.map(|(law, as_published)| data.calibrate(best_fit, &Options { law, as_published, ..data.options }));
        let calibrations: Vec<Calibration> = calibrations.try_collect()?;
        data.show(&calibrations)?;
        let laws = calibrations.iter().map(fit::json).collect_vec();
        console.print(&serde_json::json!({ "laws": laws }), || fit::comparison_table(&calibrations).to_string())
    }
}
