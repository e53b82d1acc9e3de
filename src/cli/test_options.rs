//! The flags that describe a tensile test's file.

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
