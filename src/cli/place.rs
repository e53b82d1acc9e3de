//! `sma place`.

use std::path::PathBuf;

use super::console::{Console, warn};
use super::keywords::keywords;
use super::progress::{tell_if_resumed, while_searching};
use super::report_options::ReportArguments;
use super::search_options::{SearchKeys, SharingArguments, write_result};
use super::study_options::StudyArguments;
use crate::report::{Report, search as report};
use crate::search::{self, Counts, Method, Objective, Options, Placement};
use crate::units::Ratio;
use crate::{Error, InvalidValue, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sma place study.toml --wires 2,4,6 --drift-limit \"1.5 %\"")]
pub struct Arguments {
    #[command(flatten)]
    study: StudyArguments,
    #[command(flatten)]
    keys: Keys,
    /// Write the result as JSON
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    sharing: SharingArguments,
    #[command(flatten)]
    report: ReportArguments,
}

const METHODS: &[(&str, Method, &str)] = &[
    ("auto", Method::Auto, "Try every layout if that takes seconds, and otherwise as `local`"),
    ("local", Method::Local, "Improve a uniform-damage layout by moving braces"),
    ("ga", Method::Ga, "The published genetic algorithm, then as `local`"),
    ("exhaustive", Method::Exhaustive, "Try every layout"),
];
const OBJECTIVES: &[(&str, Objective, &str)] = &[
    ("drift-sum", Objective::DriftSum, "The sum of the storeys' peak drifts"),
    ("drift-ratio", Objective::DriftRatio, "The largest drift ratio of any storey"),
    ("acceleration", Objective::Acceleration, "The largest absolute acceleration of any floor"),
    ("residual-drift", Objective::ResidualDrift, "The largest residual drift ratio of any storey"),
];

#[derive(clap::Args)]
struct Keys {
    /// How many positions to fill: 4, or 2,4,6, or 2..24:2 [default: the fewest that meet the drift limit]
    #[arg(long, value_name = "COUNTS")]
    wires: Option<Counts>,
    /// How to search [default: auto]
    #[arg(long, ignore_case = true, value_parser = keywords(METHODS))]
    method: Option<Method>,
    /// What to make least [default: drift-sum]
    #[arg(long, ignore_case = true, value_parser = keywords(OBJECTIVES))]
    objective: Option<Objective>,
    /// The largest drift ratio wanted, such as "1.5 %"
    #[arg(long, value_name = "RATIO")]
    drift_limit: Option<Ratio>,
    #[command(flatten)]
    shared: SearchKeys,
    /// Run the genetic algorithm with no polish, and take a law as published too
    #[arg(long)]
    as_published: bool,
    /// How many generations the genetic algorithm breeds [default: 50]
    #[arg(long, value_name = "N")]
    generations: Option<usize>,
}

impl Keys {
    /// Puts the flags that were given in `options`, and returns their keys in a study.
    fn apply(self, options: &mut Options) -> Vec<&'static str> {
        let mut given = Vec::new();
        macro_rules! replace {
            ($from:expr => $($key:ident),*; $($switch:ident),*) => {
                $(if let Some(value) = $from.$key {
                    options.$key = value.into();
                    given.push(concat!("place.", stringify!($key)));
                })*
                $(if $from.$switch {
                    options.$switch = true;
                    given.push(concat!("place.", stringify!($switch)));
                })*
            };
        }
        replace!(self => wires, method, objective, drift_limit, generations; as_published);
        replace!(
            self.shared => suite, residual_drift_limit, strain_limit, acceleration_limit, allowed, forbidden, fixed, seed,
            analyses, effort; pairs, symmetric
        );
        options.screen &= !self.shared.no_screen;
        given
    }
}

impl Arguments {
    pub fn run(self, console: &Console) -> Result<()> {
        let study = self.study.open(self.keys.as_published)?;
        let mut options = Options { shard: self.sharing.shard, ..study.search.clone() };
        let given = self.keys.apply(&mut options);
        let output = self.sharing.claim(self.output, console, &study)?;
        let page = self.report.claim(&study.sources.files)?;
        // A value that came from a flag is named by that flag, and any other by its place in the study.
        let locate = |error: Error| match error {
            Error::Invalid(InvalidValue { key, cause }) if given.contains(&key.as_str()) => {
                InvalidValue { key: key.replace("place.", "--").replace('_', "-"), cause }.into()
            }
            _ => study.locate(error),
        };
        let best = |value: f64| report::quantity(options.objective, value);
        let placement = while_searching(&self.sharing.checkpoints, &best, |control| {
            search::place(&study.problem, &study.validation, &options, control)
        });
        let placement = placement.map_err(locate)?;
        let written = write_result(output, || placement.to_json());
        // A file that fails must not lose the search.
        let presented = present(&placement, console);
        written?;
        if let Some(page) = page {
            page.write(Report::searched(study.title("Placement"), &study.problem, &placement.into())?, Some(&study))?;
        }
        presented
    }
}

/// Prints a result. One shard of many cannot tell whether the whole has failed.
pub fn present(placement: &Placement, console: &Console) -> Result<()> {
    tell_if_resumed(placement.resumed);
    warn(&report::warnings(placement));
    console.print(placement, || report::text(placement))?;
    if placement.shard.is_some() { Ok(()) } else { placement.success() }
}
