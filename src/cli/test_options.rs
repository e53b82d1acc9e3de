//! The flags that the commands on wires share.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use sma_cosim::input::{Columns, TestOptions};
use sma_cosim::units::{Length, Temperature};

#[derive(clap::Args)]
pub struct TestArguments {
    /// The specimen's diameter, such as "1 mm", which turns force into stress
    #[arg(long, help_heading = HEADING)]
    pub diameter: Option<Length>,
    /// The specimen's gauge length, such as "100 mm", which turns elongation into strain
    #[arg(long, help_heading = HEADING)]
    pub length: Option<Length>,
    /// The temperature, such as "40 C", in place of any in the file
    #[arg(long, help_heading = HEADING, allow_hyphen_values = true)]
    pub temperature: Option<Temperature>,
    #[command(flatten)]
    pub columns: Columns,
}

const HEADING: &str = "Specimen";

impl From<TestArguments> for TestOptions {
    fn from(TestArguments { diameter, length, temperature, columns }: TestArguments) -> Self {
        Self { diameter, length, temperature, columns }
    }
}

/// Parses one of `choices`, each a keyword with its value and its help.
pub fn keywords<T: Copy + Send + Sync>(choices: &'static [(&str, T, &str)]) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help)));
    names.try_map(|given| {
        let chosen = choices.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&given));
        chosen.map(|&(_, value, _)| value).ok_or("is not one of the choices")
    })
}
