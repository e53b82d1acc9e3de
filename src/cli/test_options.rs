//! The flags that describe a tensile test's file.

use crate::input::{Choice, Columns, TestOptions};
use crate::units::{Length, Temperature, UnitName};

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
    pub columns: ColumnArguments,
}

const HEADING: &str = "Specimen";

impl From<TestArguments> for TestOptions {
    fn from(TestArguments { diameter, length, temperature, columns }: TestArguments) -> Self {
        Self { diameter, length, temperature, columns: columns.into() }
    }
}

/// A flag for each field of [`Columns`]: its type, the name of its value, its help, and any flag that it excludes.
macro_rules! column_flags {
    ($($field:ident: $kind:ty, $value:literal, $help:literal $(, not $other:literal)?;)*) => {
        #[derive(Default, PartialEq, clap::Args)]
        pub struct ColumnArguments {$(
            #[arg(long, value_name = $value, help = $help $(, conflicts_with = $other)?)]
            #[arg(help_heading = "Columns, where the headings do not settle them")]
            $field: Option<$kind>,
        )*}

        impl From<ColumnArguments> for Columns {
            fn from(flags: ColumnArguments) -> Self {
                Self { $($field: flags.$field),* }
            }
        }
    };
}

column_flags! {
    sheet: Choice, "SHEET", "The workbook's sheet, by name or number";
    time_column: Choice, "COLUMN", "The column of time, by heading or number";
    strain_column: Choice, "COLUMN", "The column of strain";
    stress_column: Choice, "COLUMN", "The column of stress";
    elongation_column: Choice, "COLUMN", "The column of elongation, used in place of strain", not "strain_column";
    force_column: Choice, "COLUMN", "The column of force, used in place of stress", not "stress_column";
    temperature_column: Choice, "COLUMN", "The column of temperature";
    time_unit: UnitName, "UNIT", "The unit of time, such as s or min";
    strain_unit: UnitName, "UNIT", "The unit of strain: % or fraction";
    stress_unit: UnitName, "UNIT", "The unit of stress, such as MPa or ksi";
    elongation_unit: UnitName, "UNIT", "The unit of elongation, such as mm or in";
    force_unit: UnitName, "UNIT", "The unit of force, such as N or lbf";
    temperature_unit: UnitName, "UNIT", "The unit of the temperature column: C, K or F";
}
