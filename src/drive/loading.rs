//! A history to follow.

use itertools::Itertools;

use super::curve::Curve;
use super::error::{DriveError, Warning};
use crate::InputError;
use crate::input::History;
use crate::law::{Conditions, Exposure, Model, Specimen};

/// What a history leaves open, in SI.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The strain rate that the law is set for. By default the history's own, kept within the tested range.
    pub rate: Option<f64>,
    /// That of the air, in place of the history's. With neither, the law is at that of its calibration.
    pub temperature: Option<f64>,
    /// The size of the wire, by default the model's or the FMU's own.
    pub specimen: Specimen,
    /// W/(m² K). By default that of the tests, or else of still air.
    pub convection: Option<f64>,
    /// Keeps the wire at the air's temperature.
    pub isothermal: bool,
}

impl Settings {
    fn check(&self) -> Result<(), DriveError> {
        for (name, value) in [
            ("rate", self.rate),
            ("absolute temperature", self.temperature),
            ("convection", self.convection),
            ("diameter", self.specimen.diameter.map(|diameter| diameter.0)),
            ("length", self.specimen.length.map(|length| length.0)),
        ] {
            if value.is_some_and(|value| !(value > 0.0 && value.is_finite())) {
                return Err(DriveError::Setting(name));
            }
        }
        Ok(())
    }
}

/// What a history prescribes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Control {
    /// Strain in, stress out
    Strain,
    /// Stress in, strain out
    Stress,
}

/// A history, linear between its rows. Its columns are of one length.
#[derive(Debug, Clone, Copy)]
pub struct Loading<'a> {
    /// What `values` are.
    pub control: Control,
    /// s, never falling. Without it the rows are a second apart, and give no rate.
    pub time: Option<&'a [f64]>,
    /// Strains as fractions, or stresses in Pa.
    pub values: &'a [f64],
    /// Of the air, K.
    pub temperature: Option<&'a [f64]>,
}

/// What a wire gives at each row.
pub(super) struct Answers {
    /// The stress or the strain, whichever is not prescribed.
    pub values: Vec<f64>,
    /// Empty for a wire that has no temperature of its own.
    pub temperatures: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub time: f64,
    /// Since the row before, and none for the first.
    pub dt: f64,
    pub value: f64,
    pub temperature: Option<f64>,
}

impl<'a> Loading<'a> {
    /// Follows the column `by` of a file, and by default its strain, if it has one.
    pub fn of(history: &'a History, by: Option<Control>) -> Result<Self, InputError> {
        let control = by.unwrap_or(if history.strain.is_some() { Control::Strain } else { Control::Stress });
        let (values, name) = match control {
            Control::Strain => (&history.strain, "strain"),
            Control::Stress => (&history.stress, "stress"),
        };
        let values = values.as_deref().ok_or_else(|| InputError::new(&history.file, format!("it gives no {name}")))?;
        Ok(Self { control, time: history.time.as_deref(), values, temperature: history.temperature.as_deref() })
    }

    /// The history as it is run: without its temperatures where `settings` give one.
    pub(super) fn checked(&self, settings: &Settings) -> Result<Self, DriveError> {
        settings.check()?;
        let first_faulty_row =
            |column: Option<&[f64]>, floor: f64| column?.iter().position(|&v| !(v > floor && v.is_finite()));
        let columns = [(Some(self.values), f64::MIN), (self.time, f64::MIN), (self.temperature, 0.0)];
        if let Some(row) = columns.into_iter().find_map(|(column, floor)| first_faulty_row(column, floor)) {
            return Err(DriveError::Value(row + 1));
        }
        let even = [self.time, self.temperature].into_iter().flatten().all(|column| column.len() == self.values.len());
        let sound = even && !self.values.is_empty() && self.time.is_none_or(<[_]>::is_sorted);
        let temperature = self.temperature.filter(|_| settings.temperature.is_none());
        if sound { Ok(Self { temperature, ..*self }) } else { Err(DriveError::Shape) }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row> {
        let time = |row: usize| self.time.map_or(row as f64, |times| times[row]);
        (0..self.values.len()).map(move |row| Row {
            time: time(row),
            dt: time(row) - time(row.saturating_sub(1)),
            value: self.values[row],
            temperature: self.temperature.map(|temperatures| temperatures[row]),
        })
    }

    /// The wire's exposure at the first row. Rows with no times tell no rate, and so warm nothing.
    pub(super) fn exposure(&self, model: Option<&Model>, settings: &Settings) -> Exposure {
        Exposure {
            rate: self.rate(model, settings),
            temperature: settings.temperature.or(self.temperature.map(|temperatures| temperatures[0])),
            diameter: settings.specimen.diameter.map(|diameter| diameter.0),
            convection: settings.convection,
            self_heating: !settings.isothermal && self.time.is_some(),
        }
    }

    fn rate(&self, model: Option<&Model>, settings: &Settings) -> Option<f64> {
        let [slowest, fastest] = model.and_then(Model::tested_rates).unwrap_or([0.0, f64::MAX]);
        settings.rate.or_else(|| Some(self.own_rate()?.clamp(slowest, fastest)))
    }

    /// The mean strain rate while the strain moves.
    fn own_rate(&self) -> Option<f64> {
        let steps = self.time?.iter().zip(self.values).tuple_windows().filter(|(from, to)| from.1 != to.1);
        let (span, travel) =
            steps.fold((0.0, 0.0), |sum, (from, to)| (sum.0 + (to.0 - from.0), sum.1 + (to.1 - from.1).abs()));
        Some(travel / span).filter(|rate: &f64| self.control == Control::Strain && rate.is_normal())
    }

    pub(super) fn curve(&self, answers: Answers, model: Option<&Model>, settings: &Settings) -> Curve {
        let (strain, stress) = match self.control {
            Control::Strain => (self.values.to_vec(), answers.values),
            Control::Stress => (answers.values, self.values.to_vec()),
        };
        let heat = model.and_then(|model| model.heat_summary(&self.exposure(Some(model), settings)));
        let time = self.rows().map(|row| row.time).collect();
        let mut curve = Curve { time, strain, stress, temperature: answers.temperatures, heat, warnings: Vec::new() };
        if let Some(model) = model {
            let usual = model.conditions(self.rate(Some(model), settings), settings.temperature);
            let range = self.temperature.and_then(|temperatures| temperatures.iter().copied().minmax().into_option());
            let (coldest, hottest) = range.unwrap_or((usual.temperature, usual.temperature));
            let at = |temperature| model.excursions(curve.peak_strain(), Conditions { temperature, ..usual });
            let excursions = [coldest, hottest].into_iter().flat_map(at).chain(model.overstrain(curve.peak_strain()));
            curve.warnings = excursions.unique_by(ToString::to_string).map(Warning::Excursion).collect();
        }
        if self.time.is_none() {
            curve.warnings.push(Warning::NoTimes);
        }
        curve
    }
}
