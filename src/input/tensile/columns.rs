//! From a table's columns to time, strain, stress and temperature in SI.

use itertools::Itertools;
use serde::Serialize;

use super::specimen::Facts;
use super::{TestOptions, plausible};
use crate::InputError;
use crate::input::choice::how_to_give;
use crate::input::source::quoted;
use crate::input::table::{Rank, Role, Stated, Table};
use crate::units::{Length, Unit};

/// A column that was used, and how it was understood.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnRead {
    /// What it measures, such as `force`.
    pub quantity: &'static str,
    /// Its place in the file, from 1.
    pub number: usize,
    /// Its heading.
    pub heading: String,
    /// The unit of its numbers.
    pub unit: String,
    /// Whether the unit was worked out from the numbers, because nobody stated it.
    pub unit_inferred: bool,
    /// Its lowest and highest number as written, in that unit.
    pub range: [f64; 2],
}

/// Takes columns from a table, and keeps a record of them. Empty cells are NaN.
pub struct Picker<'a> {
    table: &'a Table,
    options: &'a TestOptions,
    pub facts: Facts,
    pub read: Vec<ColumnRead>,
    pub notes: Vec<String>,
}

type Picked = Result<Option<Vec<f64>>, InputError>;

impl<'a> Picker<'a> {
    pub fn new(table: &'a Table, options: &'a TestOptions) -> Result<Self, InputError> {
        Ok(Self { table, options, facts: Facts::gather(table, options), read: Vec::new(), notes: table.notes()? })
    }

    pub fn time(&mut self) -> Picked {
        let Some(column) = self.find(Role::Time)? else { return Ok(None) };
        self.in_si(Role::Time, column, |_| Some("s")).map(Some)
    }

    pub fn temperature(&mut self) -> Picked {
        let constant = |kelvin: f64| vec![kelvin; self.table.len()];
        if let Some(given) = self.options.temperature {
            return Ok(Some(constant(given.0)));
        }
        let Some(column) = self.find(Role::Temperature)? else {
            let stated = self.facts.temperature.inspect(|kelvin| {
                self.notes.push(format!("took the temperature, {kelvin:.2} K, from the title block"))
            });
            return Ok(stated.map(constant));
        };
        let kelvin = self.in_si(Role::Temperature, column, plausible::temperature_unit)?;
        match kelvin.iter().position(|kelvin| *kelvin <= 0.0) {
            Some(row) => {
                Err(self.table.error_in(row, format!("{} is at or below absolute zero", self.table.describe(column))))
            }
            None => Ok(Some(kelvin)),
        }
    }

    pub fn stress(&mut self) -> Picked {
        let Some((role, column)) = self.find_either(Role::Stress)? else { return Ok(None) };
        if role == Role::Stress {
            return self.in_si(role, column, plausible::stress_unit).map(Some);
        }
        let area = self.facts.area.ok_or_else(|| self.needs(column, "a force", "diameter", "1 mm"))?;
        if self.options.diameter.is_none() {
            self.notes.push(format!("took the cross-section, {:.4} mm², from the title block", area * 1e6));
        }
        self.divided(role, column, area).map(Some)
    }

    /// `by_size` lets a strain with no unit be judged by its size, where `stress` implies no plausible modulus.
    pub fn strain(&mut self, stress: Option<&[f64]>, by_size: bool) -> Picked {
        let Some((role, column)) = self.find_either(Role::Strain)? else { return Ok(None) };
        if role == Role::Elongation {
            let Length(length) =
                self.facts.specimen.length.ok_or_else(|| self.needs(column, "an elongation", "length", "100 mm"))?;
            if self.options.length.is_none() {
                self.notes.push(format!("took the gauge length, {:.2} mm, from the title block", length * 1e3));
            }
            return self.divided(role, column, length).map(Some);
        }
        let modulus = |strain: &[f64]| stress.and_then(|stress| plausible::modulus(strain, stress));
        let strain = self.in_si(role, column, |strain| plausible::strain_unit(strain, modulus(strain), by_size))?;
        // A spreadsheet stores a cell that shows 4 % as 0.04, under a heading that still says per cent.
        let is_small_per_cent =
            self.read.last().is_some_and(|read| read.unit == "%") && plausible::size(&strain) < 0.003;
        match modulus(&strain) {
            Some(modulus)
                if modulus > plausible::IMPOSSIBLE_MODULUS
                    && is_small_per_cent
                    && self.options.columns.strain_unit.is_none() =>
            {
                let cause = format!(
                    "read as per cent, {} implies a modulus of {:.0} GPa",
                    self.table.describe(column),
                    modulus / 1e9
                );
                Err(self
                    .table
                    .header_error(cause)
                    .help(format!("if the numbers are fractions, {}", how_to_give("strain_unit", "fraction"))))
            }
            _ => Ok(Some(strain)),
        }
    }

    /// Whether the file or the user points to a column for `role` or its twin.
    pub fn has_either(&self, role: Role) -> bool {
        [role, role.twin()].iter().any(|&role| self.table.has(role) || self.options.columns.of(role).0.is_some())
    }

    /// The error for a table that has no column for `role` or its twin.
    pub fn missing(&self, role: Role) -> InputError {
        let cause = format!("no column holds {} or {}; {}", role.name(), role.twin().name(), self.table.listing());
        self.table
            .header_error(cause)
            .help(format!("to name the column, {}", how_to_give(&format!("{}_column", role.name()), 2)))
    }

    /// Strain or else elongation; stress or else force. What the user names comes first, then what the file names.
    fn find_either(&mut self, role: Role) -> Result<Option<(Role, usize)>, InputError> {
        let claim = |role: Role| {
            let is_named = self.table.columns(role).any(|column| self.table.labels[column].rank > Rank::UnitAlone);
            (self.options.columns.of(role).0.is_some(), is_named, self.table.has(role))
        };
        let role = if claim(role.twin()) > claim(role) { role.twin() } else { role };
        Ok(self.find(role)?.map(|column| (role, column)))
    }

    fn find(&mut self, role: Role) -> Result<Option<usize>, InputError> {
        let table = self.table;
        if let Some(choice) = self.options.columns.of(role).0 {
            return table.chosen(choice).map(Some);
        }
        let is_taken = |column: &usize| {
            let mut choices = Role::ALL.into_iter().filter_map(|role| self.options.columns.of(role).0);
            choices.any(|choice| table.chosen(choice) == Ok(*column))
        };
        let all = table.columns(role).filter(|column| !is_taken(column)).collect_vec();
        let best = all.iter().copied().max_set_by_key(|&column| table.labels[column].rank);
        let Some(&first) = best.first() else { return Ok(None) };
        // Two clocks or two thermocouples tell much the same, and so does one signal in two units.
        let is_alike =
            |&other: &usize| matches!(role, Role::Time | Role::Temperature) || is_same_signal(table, first, other);
        if !best[1..].iter().all(is_alike) {
            let cause = format!(
                "the {} could be {}",
                role.name(),
                best.iter().map(|&column| table.describe(column)).join(" or ")
            );
            return Err(table.header_error(cause).help(how_to_give(&format!("{}_column", role.name()), first + 1)));
        }
        if let Some(&other) = all.iter().find(|&&other| other != first) {
            self.notes.push(format!(
                "took the {} from {}, not {}",
                role.name(),
                table.describe(first),
                table.describe(other)
            ));
        }
        Ok(Some(first))
    }

    fn divided(&mut self, role: Role, column: usize, size: f64) -> Result<Vec<f64>, InputError> {
        Ok(self.in_si(role, column, |_| None)?.into_iter().map(|value| value / size).collect())
    }

    /// The column in the user's unit, or else its heading's, or else the one that `infer` finds plausible.
    fn in_si(
        &mut self,
        role: Role,
        column: usize,
        infer: impl Fn(&[f64]) -> Option<&'static str>,
    ) -> Result<Vec<f64>, InputError> {
        let (table, label) = (self.table, &self.table.labels[column]);
        let mut values = table.numbers(column)?;
        let given = self.options.columns.of(role).1;
        let ask = |cause: String| {
            let mut help = how_to_give(&format!("{}_unit", role.name()), role.usual_unit());
            help += if role == Role::Strain { "; the other unit is \"fraction\"" } else { "" };
            table.header_error(format!("{} {cause}", table.describe(column))).help(help)
        };
        let spelling = match (given, &label.unit) {
            (Some(given), _) => given.to_string(),
            (None, Stated::Known(spelling, _)) => spelling.clone(),
            (None, Stated::Unknown(spelling)) => return Err(ask(format!("has the unknown unit {}", quoted(spelling)))),
            (None, Stated::Nothing) => infer(&values).map(String::from).ok_or_else(|| {
                let doubt = if role == Role::Strain { ": it could be in per cent or a fraction" } else { "" };
                ask(format!("states no unit, and its numbers do not settle it{doubt}"))
            })?,
        };
        let unit = Unit::of(&spelling, role.dimension());
        let unit = unit
            .ok_or_else(|| ask(format!("is taken as the {}, which cannot be in {}", role.name(), quoted(&spelling))))?;
        let range = values.iter().fold([f64::NAN; 2], |[low, high], value| [value.min(low), value.max(high)]);
        let unit_inferred = given.is_none() && label.unit == Stated::Nothing;
        if unit_inferred && spelling != "fraction" {
            self.notes.push(format!("{} states no unit, and is read in {spelling}", table.describe(column)));
        }
        self.read.push(ColumnRead {
            quantity: role.name(),
            number: column + 1,
            heading: label.text.clone(),
            unit: spelling,
            unit_inferred,
            range,
        });
        values.iter_mut().for_each(|value| *value = unit.to_si(*value));
        Ok(values)
    }

    fn needs(&self, column: usize, holds: &str, key: &str, example: &str) -> InputError {
        let cause = format!("{} holds {holds}, so the specimen's {key} is needed", self.table.describe(column));
        self.table.header_error(cause).help(how_to_give(key, example))
    }
}

/// Whether two columns agree to half a per cent of their peak, once in SI.
fn is_same_signal(table: &Table, first: usize, second: usize) -> bool {
    let in_si = |column: usize| {
        let unit = table.labels[column].known_unit().unwrap_or(Unit::ONE);
        table.numbers(column).ok().map(|values| values.into_iter().map(|value| unit.to_si(value)).collect_vec())
    };
    let (Some(first), Some(second)) = (in_si(first), in_si(second)) else { return false };
    let tolerance = 0.005 * plausible::size(&first);
    !first.iter().zip(second).any(|(a, b)| (a - b).abs() > tolerance)
}
