//! A law with what is known of its origin: the content of a model file.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::{Conditions, Flag, Law, LawError};
use crate::units::{Length, Rate, Temperature, ZERO_CELSIUS};

/// The wire that was tested.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Specimen {
    /// Its diameter, where known.
    pub diameter: Option<Length>,
    /// Its gauge length, where known.
    pub length: Option<Length>,
}

/// The ranges that a law was fitted on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tested {
    /// The largest strain.
    pub strain: f64,
    /// The slowest and the fastest rate, where the tests had a clock.
    pub rate: Option<[Rate; 2]>,
    /// The lowest and the highest temperature, where the tests gave one.
    pub temperature: Option<[Temperature; 2]>,
    /// The tested temperature nearest to 20 °C, where there were several. Without it, the nearest in their range.
    pub default_temperature: Option<Temperature>,
}

/// How well a law met its tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fit {
    /// The names of the test files.
    pub files: Vec<String>,
    /// The worst file's free-running RMSE, as a share of its peak stress.
    pub relative_rmse: f64,
    /// One or two of the measured loops, thinned, for drawing the fit.
    #[serde(default)]
    pub loops: Vec<MeasuredLoop>,
}

/// A measured loop, with the fit to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasuredLoop {
    /// The name of its file.
    pub file: String,
    /// Where the test had a clock.
    pub rate: Option<Rate>,
    /// Where the test gave one.
    pub temperature: Option<Temperature>,
    /// A fraction.
    pub strain: Vec<f64>,
    /// Pa.
    #[serde(rename = "stress_pa")]
    pub stress: Vec<f64>,
    /// What the law gives at the same points, Pa.
    #[serde(rename = "fitted_stress_pa")]
    pub fitted_stress: Vec<f64>,
}

/// A wire model, as stored in `wire.toml`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The version of the file format.
    pub format: u32,
    /// The wire that was tested.
    #[serde(default)]
    pub specimen: Specimen,
    /// Absent for a law that was not fitted.
    pub tested: Option<Tested>,
    /// The law and its parameters.
    pub law: Law,
    /// Absent for a law that was not fitted.
    pub fit: Option<Fit>,
}

/// A law as published was asked to brace a structure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the `{law}` law as published gives no meaningful answer in a shaken structure: {reason}\n  \
     help: calibrate its safe form with `sma calibrate --law {law}`, leaving out `--as-published`"
)]
pub struct UnfitError {
    law: &'static str,
    reason: String,
}

impl From<UnfitError> for crate::Error {
    fn from(error: UnfitError) -> Self {
        Self::Refused(Box::new(error))
    }
}

impl Conditions {
    /// Those of a run where neither the user nor the tests give any: a slow test at room temperature.
    pub const ASSUMED: Self = Self { rate: 1e-3, temperature: ZERO_CELSIUS + 20.0 };
}

/// How far a result may pass the tested ranges unremarked: about what one test's own scatter is.
const STRAIN_MARGIN: f64 = 1.02;
const RATE_MARGIN: f64 = 1.25;
const TEMPERATURE_MARGIN: f64 = 2.0;

impl Model {
    /// The format that this release writes.
    pub const FORMAT: u32 = 1;

    /// The most strain that superelastic NiTi recovers.
    pub const MAX_STRAIN_LIMIT: f64 = 0.08;

    /// The strain that the wire may reach unless the user sets another limit: the tested strain, and at most 8 %.
    pub fn strain_limit(&self) -> f64 {
        self.tested.as_ref().map_or(f64::INFINITY, |tested| tested.strain).min(Self::MAX_STRAIN_LIMIT)
    }

    /// The slowest and the fastest tested rate, 1/s.
    pub fn tested_rates(&self) -> Option<[f64; 2]> {
        Some(self.tested.as_ref()?.rate?.map(|rate| rate.0))
    }

    /// The lowest and the highest tested temperature, K.
    pub fn tested_temperatures(&self) -> Option<[f64; 2]> {
        Some(self.tested.as_ref()?.temperature?.map(|temperature| temperature.0))
    }

    /// The conditions of a run: those given, and otherwise the fastest tested rate and the tested temperature
    /// nearest to 20 °C.
    pub fn conditions(&self, rate: Option<f64>, temperature: Option<f64>) -> Conditions {
        let room = Conditions::ASSUMED.temperature;
        let reference = match self.law {
            Law::Flag(Flag { reference_temperature: Some(reference), .. }) => reference.0,
            _ => room,
        };
        let named = self.tested.as_ref().and_then(|tested| tested.default_temperature);
        let tested = self.tested_temperatures().map(|[low, high]| named.map_or(room, |t| t.0).max(low).min(high));
        Conditions {
            rate: rate.or(self.tested_rates().map(|[_, fastest]| fastest)).unwrap_or(Conditions::ASSUMED.rate),
            temperature: temperature.or(tested).unwrap_or(reference),
        }
    }

    /// The text of a model file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a model holds only tables, arrays, strings and numbers")
    }

    /// Checks that this release reads the format, and that the parameters describe a wire.
    pub fn check(&self) -> Result<(), LawError> {
        let cause = format_args!("is {}, and this release reads format {}", self.format, Self::FORMAT);
        check::require(self.format == Self::FORMAT, "format", cause)?;
        for (size, key) in [(self.specimen.diameter, "specimen.diameter"), (self.specimen.length, "specimen.length")] {
            size.map_or(Ok(()), |size| check::positive(size.0, key))?;
        }
        self.tested.as_ref().map_or(Ok(()), |tested| check::strain(tested.strain, "tested.strain"))?;
        self.tested_rates().map_or(Ok(()), |range| check::range(range, "tested.rate"))?;
        self.tested_temperatures().map_or(Ok(()), |range| check::range(range, "tested.temperature"))?;
        self.fit.as_ref().map_or(Ok(()), Fit::check)?;
        self.law.check().map_err(|error| error.within("law"))
    }

    /// Says so where a wire that has no limit but its own has passed 8 % strain.
    pub fn overstrain(&self, peak_strain: f64) -> Option<String> {
        (self.law.is_safe() && peak_strain > STRAIN_MARGIN * Self::MAX_STRAIN_LIMIT)
            .then(|| format!("the wire reached {:.2} % strain, past the 8 % that it can recover", 100.0 * peak_strain))
    }

    /// Sentences that say where a result with this peak strain, under `conditions`, left the fitted ranges.
    pub fn excursions(&self, peak_strain: f64, conditions: Conditions) -> Vec<String> {
        let strain = self.tested.as_ref().filter(|tested| peak_strain > STRAIN_MARGIN * tested.strain).map(|tested| {
            format!(
                "the wire reached {:.2} % strain, past the {:.2} % that its law was fitted on",
                100.0 * peak_strain,
                100.0 * tested.strain
            )
        });
        let cold = match &self.law {
            Law::Flag(flag) => flag.excursion(conditions.temperature),
            _ => None,
        };
        let others = [self.rate_excursion(conditions.rate), self.temperature_excursion(conditions.temperature), cold];
        strain.into_iter().chain(others.into_iter().flatten()).collect()
    }

    fn rate_excursion(&self, rate: f64) -> Option<String> {
        let [low, high] = self.tested_rates()?;
        (rate < low / RATE_MARGIN || rate > high * RATE_MARGIN).then(|| {
            let range = span(format!("{low:.1e}"), format!("{high:.1e}"));
            format!(
                "the strain rate of {rate:.1e} /s is outside the {range} /s that the law was fitted on{}",
                self.held()
            )
        })
    }

    fn temperature_excursion(&self, temperature: f64) -> Option<String> {
        let celsius = |kelvin: f64| format!("{:.1}", kelvin - ZERO_CELSIUS);
        let Some([low, high]) = self.tested_temperatures() else {
            let sloped = matches!(self.law, Law::Flag(Flag { stress_temperature_slope: Some(_), .. }));
            let moved = (temperature - self.conditions(None, None).temperature).abs() > TEMPERATURE_MARGIN;
            return (moved && !sloped)
                .then(|| format!("the law knows nothing of temperature, so {} C has no effect", celsius(temperature)));
        };
        (temperature < low - TEMPERATURE_MARGIN || temperature > high + TEMPERATURE_MARGIN).then(|| {
            let (now, range) = (celsius(temperature), span(celsius(low), celsius(high)));
            format!("the temperature of {now} C is outside the {range} C that the law was fitted on{}", self.held())
        })
    }

    /// What the law does outside its ranges.
    fn held(&self) -> &'static str {
        match self.law {
            Law::Flag(Flag { stress_temperature_slope: Some(_), .. }) | Law::Viscous(_) | Law::Lagged(_) => "",
            _ => "; it answers as at the nearest tested one",
        }
    }

    /// Refuses a law as published, whose answer in a shaken structure would mean nothing.
    pub fn fit_for_structures(&self) -> Result<(), UnfitError> {
        match &self.law {
            Law::Viscous(law) => {
                let tested = self.conditions(None, None).rate;
                let reason = format!(
                    "its viscous stress grows with the strain rate, from {:.0} MPa at the tested {tested:.1e} /s to \
                     {:.0} MPa at an earthquake's 1 /s, and acts in a slack wire too",
                    law.viscosity * tested / 1e6,
                    law.viscosity / 1e6
                );
                Err(UnfitError { law: "ode", reason })
            }
            Law::Lagged(law) => {
                let reason = format!(
                    "it holds only at its sample spacing of {:.4} % strain, which a structure's steps never keep",
                    100.0 * law.sample_spacing
                );
                Err(UnfitError { law: "gabp", reason })
            }
            _ => Ok(()),
        }
    }
}

fn span(low: String, high: String) -> String {
    if low == high { low } else { format!("{low} to {high}") }
}

impl Fit {
    fn check(&self) -> Checked {
        check::finite(self.relative_rmse, "fit.relative_rmse")?;
        check::each(&self.loops, "fit.loops", |measured| {
            let columns = [
                ("strain", &measured.strain),
                ("stress_pa", &measured.stress),
                ("fitted_stress_pa", &measured.fitted_stress),
            ];
            columns.into_iter().try_for_each(|(key, column)| {
                check::require(column.len() == measured.strain.len(), key, "must have a value for each strain")?;
                column.iter().try_for_each(|&value| check::finite(value, key))
            })
        })
    }
}

impl From<Law> for Model {
    fn from(law: Law) -> Self {
        Self { format: Self::FORMAT, specimen: Specimen::default(), tested: None, law, fit: None }
    }
}
