//! What a user can say about a test's file.

use serde::Deserialize;

use crate::input::Choice;
use crate::input::table::Role;
use crate::units::{Length, Temperature, UnitName};

/// What a file is read for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To fit or score a law: it needs strain and stress, and loses its spikes and incomplete rows.
    Test,
    /// To drive a law: it needs strain or stress, and keeps every row.
    Drive,
    /// To be shown: as a test where it can be one. It may lack both strain and stress, for want of the specimen's size.
    Inspect,
}

/// What a test's file may leave unsaid. Each setting overrides the file's title block.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestOptions {
    /// The wire's diameter, which turns force into stress.
    pub diameter: Option<Length>,
    /// The gauge length, which turns elongation into strain.
    pub length: Option<Length>,
    /// The temperature of the whole test, in place of any column.
    pub temperature: Option<Temperature>,
    /// Columns and units named outright.
    pub columns: Columns,
}

/// Columns and units named outright, where the headings do not settle them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Columns {
    /// The workbook's sheet, by name or number.
    pub sheet: Option<Choice>,
    /// The column of time, by heading or number.
    pub time_column: Option<Choice>,
    /// The column of strain.
    pub strain_column: Option<Choice>,
    /// The column of stress.
    pub stress_column: Option<Choice>,
    /// The column of elongation, used in place of strain.
    pub elongation_column: Option<Choice>,
    /// The column of force, used in place of stress.
    pub force_column: Option<Choice>,
    /// The column of temperature.
    pub temperature_column: Option<Choice>,
    /// The unit of time, such as s or min.
    pub time_unit: Option<UnitName>,
    /// The unit of strain: % or fraction.
    pub strain_unit: Option<UnitName>,
    /// The unit of stress, such as MPa or ksi.
    pub stress_unit: Option<UnitName>,
    /// The unit of elongation, such as mm or in.
    pub elongation_unit: Option<UnitName>,
    /// The unit of force, such as N or lbf.
    pub force_unit: Option<UnitName>,
    /// The unit of the temperature column: C, K or F.
    pub temperature_unit: Option<UnitName>,
}

impl Columns {
    /// The column and the unit that were named for `role`.
    pub(super) fn of(&self, role: Role) -> (Option<&Choice>, Option<&UnitName>) {
        let (column, unit) = match role {
            Role::Time => (&self.time_column, &self.time_unit),
            Role::Strain => (&self.strain_column, &self.strain_unit),
            Role::Stress => (&self.stress_column, &self.stress_unit),
            Role::Elongation => (&self.elongation_column, &self.elongation_unit),
            Role::Force => (&self.force_column, &self.force_unit),
            Role::Temperature => (&self.temperature_column, &self.temperature_unit),
            Role::Acceleration | Role::Velocity => (&None, &None),
        };
        (column.as_ref(), unit.as_ref())
    }
}
