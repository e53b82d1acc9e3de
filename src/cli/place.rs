//! `sma place`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use super::console::{Console, warn};
use super::progress::{tell_if_resumed, while_searching};
use super::report_options::ReportArguments;
use super::search_options::SharingArguments;
use super::study_options::StudyArguments;
use crate::output::Output;
use crate::report::{Report, search as report};
use crate::search::{self, Counts, Method, Objective, Options, Placement, Suite};
use crate::units::{Acceleration, Ratio};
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

type Keywords = &'static [(&'static str, &'static str)];

const METHODS: Keywords = &[
    ("auto", "Try every layout if that takes seconds, and otherwise as `local`"),
    ("local", "Improve a uniform-damage layout by moving braces"),
    ("ga", "The published genetic algorithm, then as `local`"),
    ("exhaustive", "Try every layout"),
];
const OBJECTIVES: Keywords = &[
    ("drift-sum", "The sum of the storeys' peak drifts"),
    ("drift-ratio", "The largest drift ratio of any storey"),
    ("acceleration", "The largest absolute acceleration of any floor"),
    ("residual-drift", "The largest residual drift ratio of any storey"),
];
const SUITES: Keywords = &[("mean", "Their mean"), ("worst", "The largest")];

/// Reads one of `words` as a study does.
fn keyword<T: DeserializeOwned + Clone + Send + Sync + 'static>(words: Keywords) -> impl TypedValueParser<Value = T> {
    let values = words.iter().map(|&(word, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(values).try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}

#[derive(clap::Args)]
struct Keys {
    /// How many positions to fill: 4, or 2,4,6, or 2..24:2 [default: the fewest that meet the drift limit]
    #[arg(long, value_name = "COUNTS")]
    wires: Option<Counts>,
    /// How to search [default: auto]
    #[arg(long, ignore_case = true, value_parser = keyword::<Method>(METHODS))]
    method: Option<Method>,
    /// What to make least [default: drift-sum]
    #[arg(long, ignore_case = true, value_parser = keyword::<Objective>(OBJECTIVES))]
    objective: Option<Objective>,
    /// How the records' figures become one [default: mean]
    #[arg(long, ignore_case = true, value_parser = keyword::<Suite>(SUITES))]
    suite: Option<Suite>,
    /// The largest drift ratio wanted, such as "1.5 %"
    #[arg(long, value_name = "RATIO")]
    drift_limit: Option<Ratio>,
    /// The largest drift ratio wanted at rest, such as "0.5 %"
    #[arg(long, value_name = "RATIO")]
    residual_drift_limit: Option<Ratio>,
    /// The largest wire strain allowed, such as "6 %"
    #[arg(long, value_name = "RATIO")]
    strain_limit: Option<Ratio>,
    /// The largest floor acceleration allowed, such as "0.8 g"
    #[arg(long, value_name = "ACCELERATION")]
    acceleration_limit: Option<Acceleration>,
    /// The positions to choose from [default: all but the diagonals across the shaking]
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    allowed: Option<Vec<usize>>,
    /// Positions that stay empty
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    forbidden: Option<Vec<usize>>,
    /// Positions that are always filled
    #[arg(long, value_delimiter = ',', value_name = "N,N,...")]
    fixed: Option<Vec<usize>>,
    /// Give a bay both its diagonals or neither
    #[arg(long)]
    pairs: bool,
    /// Give each brace its mirror image on the other side of the plan
    #[arg(long)]
    symmetric: bool,
    /// The seed of every random choice [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the genetic algorithm with no polish, and take a law as published too
    #[arg(long)]
    as_published: bool,
    /// How many generations the genetic algorithm breeds [default: 50]
    #[arg(long, value_name = "N")]
    generations: Option<usize>,
    /// The most layouts that `local` or `ga` may try for one count
    #[arg(long, value_name = "N")]
    analyses: Option<NonZeroUsize>,
    /// A factor on the work that a search may do [default: 1]
    #[arg(long, value_name = "FACTOR")]
    effort: Option<f64>,
    /// Run every layout in full
    #[arg(long)]
    no_screen: bool,
}

impl Keys {
    /// Puts those that were given in `options`, and names them.
    fn apply(self, options: &mut Options) -> Vec<&'static str> {
        let mut given = Vec::new();
        macro_rules! replace {
            ($($key:ident),*; $($switch:ident),*) => {
                $(if let Some(value) = self.$key {
                    options.$key = value.into();
                    given.push(concat!("place.", stringify!($key)));
                })*
                $(if self.$switch {
                    options.$switch = true;
                    given.push(concat!("place.", stringify!($switch)));
                })*
            };
        }
        replace!(
            wires, method, objective, suite, drift_limit, residual_drift_limit, strain_limit, acceleration_limit,
            allowed, forbidden, fixed, seed, generations, analyses, effort; pairs, symmetric, as_published
        );
        options.screen &= !self.no_screen;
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
        let blame = |error: Error| match error {
            Error::Invalid(InvalidValue { key, cause }) if given.contains(&key.as_str()) => {
                InvalidValue { key: key.replace("place.", "--").replace('_', "-"), cause }.into()
            }
            _ => study.locate(error),
        };
        let best = |value: f64| report::quantity(options.objective, value);
        let placement = while_searching(&self.sharing.checkpoints, &best, |control| {
            search::place(&study.problem, &study.validation, &options, control)
        });
        let placement = placement.map_err(blame)?;
        // A report that fails must not lose the search.
        let presented = present(&placement, output, console);
        if let Some(page) = page {
            page.write(Report::searched(study.title("Placement"), &study.problem, &placement.into())?, Some(&study))?;
        }
        presented
    }
}

/// Writes and prints a result. One shard of many cannot tell whether the whole has failed.
pub fn present(placement: &Placement, output: Option<Output>, console: &Console) -> Result<()> {
    tell_if_resumed(placement.resumed);
    output.map(|output| super::merge::write(&output, placement.to_json())).transpose()?;
    warn(&report::warnings(placement));
    console.print(placement, || report::text(placement))?;
    if placement.shard.is_some() { Ok(()) } else { placement.success() }
}
