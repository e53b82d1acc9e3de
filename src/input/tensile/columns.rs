//! From a table's columns to time, strain, stress and temperature in SI.

use itertools::Itertools;
use serde::Serialize;

use super::options::{Purpose, TestOptions};
use super::plausible;
use super::specimen::{SpecimenFacts, circle_area};
use crate::InputError;
use crate::input::source::quoted;
use crate::input::table::vocabulary::{Name, TRUE};
use crate::input::table::{Rank, Role, Stated, Table};
use crate::law::Specimen;
use crate::units::Unit;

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
pub struct ColumnReader<'a> {
    table: &'a Table,
    options: &'a TestOptions,
    purpose: Purpose,
    /// The size to take where neither the user nor the file gives one.
    default_size: &'a Specimen,
    pub facts: SpecimenFacts,
    pub read: Vec<ColumnRead>,
    pub notes: Vec<String>,
}

type Column = Option<Vec<f64>>;
type Picked = Result<Column, InputError>;

impl<'a> ColumnReader<'a> {
    pub fn new(
        table: &'a Table,
        options: &'a TestOptions,
        purpose: Purpose,
        default_size: &'a Specimen,
    ) -> Result<Self, InputError> {
        Ok(Self {
            table,
            options,
            purpose,
            default_size,
            facts: SpecimenFacts::gather(table, options),
            read: Vec::new(),
            notes: table.notes()?.iter().map(ToString::to_string).collect(),
        })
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
        let found = self.find(Role::Temperature)?;
        // A driven wire works out its own temperature, and needs the air's.
        let is_of_air = |column: &usize| {
            let is_named = self.options.columns.temperature_column.is_some();
            let is_of_wire = self.table.describe(*column).to_lowercase().contains("wire_temperature");
            self.purpose != Purpose::Drive || is_named || !is_of_wire
        };
        let Some(column) = found.filter(is_of_air) else {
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

    /// Both for a test, and at least one otherwise.
    pub fn strain_and_stress(&mut self) -> Result<(Column, Column), InputError> {
        let (strain, stress) = (self.find_either(Role::Strain)?, self.find_either(Role::Stress));
        match (strain, &stress, self.purpose) {
            (None, Ok(None), _) | (None, _, Purpose::Test) => return Err(self.missing(Role::Strain)),
            (_, Ok(None), Purpose::Test) => return Err(self.missing(Role::Stress)),
            _ => {}
        }
        let stress = match stress.and_then(|found| found.map_or(Ok(None), |(role, column)| self.stress(role, column))) {
            // A history's strain is enough to drive a law, whatever is amiss with its stress.
            Err(error) if self.purpose == Purpose::Drive && strain.is_some() => {
                self.notes.push(format!("left out the stress: {}", error.cause));
                None
            }
            stress => stress?,
        };
        let strain = strain.map_or(Ok(None), |(role, column)| self.strain(role, column, stress.as_deref()))?;
        Ok(self.in_engineering_measures(strain, stress))
    }

    /// The laws work in engineering measures, so true ones are converted, at constant volume.
    fn in_engineering_measures(&mut self, mut strain: Column, mut stress: Column) -> (Column, Column) {
        let is_true = |role: Role| {
            self.read.iter().any(|read| read.quantity == role.name() && Name::new(&read.heading).has(TRUE))
        };
        if let Some(strain) = &mut strain {
            if is_true(Role::Strain) {
                strain.iter_mut().for_each(|strain| *strain = strain.exp_m1());
                self.notes.push("converted true strain to engineering strain".into());
            }
            if let Some(stress) = stress.as_mut().filter(|_| is_true(Role::Stress)) {
                stress.iter_mut().zip(strain).for_each(|(stress, strain)| *stress /= 1.0 + *strain);
                self.notes.push("converted true stress to engineering stress".into());
            }
        }
        (strain, stress)
    }

    fn stress(&mut self, role: Role, column: usize) -> Picked {
        if role == Role::Stress {
            return self.in_si(role, column, plausible::stress_unit).map(Some);
        }
        if let (None, Some(area)) = (self.options.diameter, self.facts.area) {
            self.notes.push(format!("took the cross-section, {:.4} mm², from the title block", area * 1e6));
        }
        let area = self.facts.area.or(self.default_size.diameter.map(circle_area));
        self.divided(role, column, area, ("diameter", "1 mm"))
    }

    fn strain(&mut self, role: Role, column: usize, stress: Option<&[f64]>) -> Picked {
        if role == Role::Elongation {
            let length = self.facts.specimen.length.map(|length| length.0);
            if let (None, Some(length)) = (self.options.length, length) {
                self.notes.push(format!("took the gauge length, {:.2} mm, from the title block", length * 1e3));
            }
            let length = length.or(self.default_size.length.map(|length| length.0));
            return self.divided(role, column, length, ("length", "100 mm"));
        }
        let by_size = self.purpose == Purpose::Drive || stress.is_none();
        let modulus = |strain: &[f64]| stress.and_then(|stress| plausible::modulus(strain, stress));
        let strain = self.in_si(role, column, |strain| plausible::strain_unit(strain, modulus(strain), by_size))?;
        // A spreadsheet stores a cell that shows 4 % as 0.04, under a heading that still says per cent.
        let is_small_per_cent =
            self.read.last().is_some_and(|read| read.unit == "%") && plausible::size(&strain) < 0.003;
        if is_small_per_cent
            && self.options.columns.strain_unit.is_none()
            && let Some(modulus) = modulus(&strain).filter(|&modulus| modulus > plausible::IMPOSSIBLE_MODULUS)
        {
            let (column, gigapascals) = (self.table.describe(column), modulus / 1e9);
            let cause = format!("read as per cent, {column} implies a modulus of {gigapascals:.0} GPa");
            let error = self.table.header_error(cause);
            return Err(error.help_setting("if the numbers are fractions, give", "columns.strain_unit", "fraction"));
        }
        Ok(Some(strain))
    }

    /// The error for a table that has no column for `role` or its twin.
    fn missing(&self, role: Role) -> InputError {
        let cause = format!("no column holds {} or {}; {}", role.name(), role.twin().name(), self.table.listing());
        self.table.header_error(cause).help_setting(
            "to name the column, give",
            &format!("columns.{}_column", role.name()),
            2,
        )
    }

    /// Strain or else elongation; stress or else force. What the user names comes first, then what the file names.
    fn find_either(&mut self, role: Role) -> Result<Option<(Role, usize)>, InputError> {
        let evidence = |role: Role| {
            let is_chosen = self.options.columns.of(role).0.is_some();
            let is_named = self.table.columns(role).any(|column| self.table.labels[column].rank > Rank::UnitAlone);
            (is_chosen, is_named, self.table.has(role))
        };
        let role = if evidence(role.twin()) > evidence(role) { role.twin() } else { role };
        Ok(self.find(role)?.map(|column| (role, column)))
    }

    /// The column that the user chose for `role`, or else the one that suits it best.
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
            return Err(table.header_error(cause).help_setting(
                "give",
                &format!("columns.{}_column", role.name()),
                first + 1,
            ));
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

    /// A force or an elongation over the specimen's `size`, which `setting` gives.
    fn divided(&mut self, role: Role, column: usize, size: Option<f64>, setting: (&str, &str)) -> Picked {
        let values = self.in_si(role, column, |_| None)?;
        let Some(size) = size else {
            let (holder, (key, example)) = (self.table.describe(column), setting);
            let cause = format!("{holder} holds the {}, so the specimen's {key} is needed", role.name());
            if self.purpose != Purpose::Inspect {
                return Err(self.table.header_error(cause).help_setting("give", key, example));
            }
            self.notes.push(cause);
            return Ok(None);
        };
        Ok(Some(values.into_iter().map(|value| value / size).collect()))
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
            let advice = if role == Role::Strain { "give \"%\" or \"fraction\", as in" } else { "give" };
            let error = table.header_error(format!("{} {cause}", table.describe(column)));
            error.help_setting(advice, &format!("columns.{}_unit", role.name()), role.usual_unit())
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
