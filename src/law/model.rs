//! A law with what is known of its origin: the content of a model file.

use serde::{Deserialize, Serialize};

use super::check::{self, Checked};
use super::excursion::{Beyond, Excursion};
use super::heat::{Assumption, Exposure, Heat, HeatSummary};
use super::kernel::{Kernel, Law};
use super::material::Hazard;
use super::state::Conditions;
use crate::InvalidValue;
use crate::units::{Convection, Length, Rate, Temperature};

/// The wire that was tested.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Specimen {
    /// Its diameter, where known.
    pub diameter: Option<Length>,
    /// Its gauge length, where known.
    pub length: Option<Length>,
}

impl Specimen {
    /// Its diameter, or else the usual one, m.
    pub(crate) fn diameter_or_usual(&self) -> f64 {
        self.diameter.map_or(Model::USUAL_DIAMETER, |diameter| diameter.0)
    }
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
    /// From the specimen to the air, where the tests showed it.
    pub convection: Option<Convection>,
    /// What the fit took for granted about heat, beside the keys that are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<Assumption>,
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

/// A law that is not safe was asked to brace a structure.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("the `{law}` law gives no meaningful answer in a shaken structure: {}", self.reason())]
pub struct UnsafeLaw {
    /// Its `kind`.
    pub law: &'static str,
    /// What is wrong with it.
    pub hazard: Hazard,
    /// The rate of its tests, 1/s.
    pub rate: f64,
}

impl UnsafeLaw {
    fn reason(&self) -> String {
        match self.hazard {
            Hazard::Viscosity(viscosity) => format!(
                "its viscous stress grows with the strain rate, from {:.0} MPa at the tested {:.1e} /s to {:.0} MPa at \
                 an earthquake's 1 /s, and acts in a slack wire too",
                viscosity * self.rate / 1e6,
                self.rate,
                viscosity / 1e6
            ),
            Hazard::SampleSpacing(spacing) => format!(
                "it holds only at its sample spacing of {:.4} % strain, which a structure's steps never keep",
                100.0 * spacing
            ),
        }
    }
}

/// How far a result may pass the tested ranges unremarked: about what one test's own scatter is.
pub(crate) const STRAIN_MARGIN: f64 = 1.02;
const RATE_MARGIN: f64 = 1.25;
const TEMPERATURE_MARGIN: f64 = 2.0;

/// The upper plateau is read at the first of these strains, and the lower at the second on the way back.
const PLATEAU_STRAINS: [f64; 2] = [0.035, 0.015];

/// An upper plateau that is higher at rest, Pa, reaches the yield stress of NiTi wire once the wire has heated itself.
const SLIP_STRESS: f64 = 1e9;

impl Model {
    /// The format that this release writes.
    pub const FORMAT: u32 = 2;

    /// The diameter of a wire that nothing else gives one, m.
    pub const USUAL_DIAMETER: f64 = 1e-3;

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
        Conditions {
            rate: rate.or(self.tested_rates().map(|[_, fastest]| fastest)).unwrap_or(Conditions::ASSUMED.rate),
            temperature: temperature.unwrap_or_else(|| self.default_temperature()),
        }
    }

    fn default_temperature(&self) -> f64 {
        let room = Conditions::ASSUMED.temperature;
        let Some([low, high]) = self.tested_temperatures() else { return self.law.nearest_temperature(room) };
        let named = self.tested.as_ref().and_then(|tested| tested.default_temperature);
        named.map_or(room, |temperature| temperature.0).max(low).min(high)
    }

    /// The law made ready to step, for a wire that heats itself if the law has a slope.
    pub fn kernel(&self, exposure: &Exposure) -> Kernel {
        let mut kernel = self.law.kernel(self.conditions(exposure.rate, exposure.temperature));
        kernel.set_self_heating(self.diameter(exposure), exposure.self_heating.then(|| self.convection(exposure)));
        kernel
    }

    fn diameter(&self, exposure: &Exposure) -> f64 {
        exposure.diameter.unwrap_or(self.specimen.diameter_or_usual())
    }

    /// The convection that was fitted to the tests, W/(m² K).
    pub fn tested_convection(&self) -> Option<f64> {
        Some(self.tested.as_ref()?.convection?.0)
    }

    fn convection(&self, exposure: &Exposure) -> f64 {
        exposure.convection.or(self.tested_convection()).unwrap_or_else(|| Heat::still_air(self.diameter(exposure)))
    }

    /// The constants of heat under `exposure`, and which were assumed. An isothermal law has none.
    pub fn heat_summary(&self, exposure: &Exposure) -> Option<HeatSummary> {
        let (heat, convection, heats) = (self.law.heat(), self.convection(exposure), exposure.self_heating);
        let left_out = [
            (Assumption::HeatCapacity, heats && heat.capacity.is_none()),
            (Assumption::Convection, heats && convection == Heat::still_air(self.diameter(exposure))),
            (Assumption::Diameter, heats && exposure.diameter.is_none() && self.specimen.diameter.is_none()),
            (Assumption::TestTemperature, self.tested.as_ref().is_some_and(|tested| tested.temperature.is_none())),
        ];
        let of_fit = self.tested.iter().flat_map(|tested| tested.assumed.iter().copied());
        Some(HeatSummary {
            stress_temperature_slope_pa_k: heat.slope?.0,
            self_heating: heats,
            heat_capacity_j_m3_k: heat.capacity(),
            convection_w_m2_k: convection,
            assumed: of_fit.chain(left_out.into_iter().filter_map(|(what, is_so)| is_so.then_some(what))).collect(),
        })
    }

    /// Says so where the slope takes the wire out of its superelastic range: too cold to re-centre, or hot enough to slip.
    pub fn temperature_failure(&self, conditions: Conditions) -> Option<Excursion> {
        let temperature = conditions.temperature;
        let beyond = temperature - self.law.nearest_temperature(temperature);
        let slope = self.law.heat().slope?.0;
        let shift = Some(slope * beyond).filter(|_| beyond.abs() > TEMPERATURE_MARGIN)?;
        let kernel = self.law.kernel(conditions);
        let [upper, lower] = [1, 2].map(|legs| kernel.law_response(&PLATEAU_STRAINS[..legs]).stress + shift);
        match shift < 0.0 {
            true => (lower < 0.0).then_some(Excursion::TooCold { temperature, lowest: temperature - lower / slope }),
            false => (upper > SLIP_STRESS).then_some(Excursion::TooHot {
                temperature,
                plateau: upper,
                highest: temperature - (upper - SLIP_STRESS) / slope,
            }),
        }
    }

    /// The text of a model file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a model holds only tables, arrays, strings and numbers")
    }

    /// Checks that this release reads the format, and that the parameters describe a wire.
    pub fn check(&self) -> Result<(), InvalidValue> {
        let cause = format_args!("is {}, and this release reads formats 1 to {}", self.format, Self::FORMAT);
        check::require((1..=Self::FORMAT).contains(&self.format), "format", cause)?;
        for (size, key) in [(self.specimen.diameter, "specimen.diameter"), (self.specimen.length, "specimen.length")] {
            size.map_or(Ok(()), |size| check::positive(size.0, key))?;
        }
        self.tested.as_ref().map_or(Ok(()), |tested| check::strain(tested.strain, "tested.strain"))?;
        self.tested_rates().map_or(Ok(()), |range| check::range(range, "tested.rate"))?;
        self.tested_temperatures().map_or(Ok(()), |range| check::range(range, "tested.temperature"))?;
        self.tested_convection().map_or(Ok(()), |convection| check::positive(convection, "tested.convection"))?;
        self.fit.as_ref().map_or(Ok(()), Fit::check)?;
        self.law.check().map_err(|error| error.within("law"))
    }

    /// Says so where a safe law has passed the most strain that a wire recovers.
    pub fn overstrain(&self, peak: f64) -> Option<Excursion> {
        (self.law.is_safe() && peak > STRAIN_MARGIN * Self::MAX_STRAIN_LIMIT)
            .then_some(Excursion::Unrecoverable { peak })
    }

    /// Where a result with this `peak` strain, under these conditions, left the fitted ranges.
    pub fn excursions(&self, peak: f64, Conditions { rate, temperature }: Conditions) -> Vec<Excursion> {
        let beyond = match self.law.heat().slope {
            Some(_) => Beyond::Shifted,
            None if self.law.is_safe() => Beyond::Held,
            None => Beyond::Extrapolated,
        };
        let strains = self.tested.as_ref().map(|tested| tested.strain).filter(|tested| peak > STRAIN_MARGIN * tested);
        let rates = self.tested_rates().filter(|[low, high]| rate < low / RATE_MARGIN || rate > high * RATE_MARGIN);
        let is_outside =
            |low: f64, high: f64| (temperature - temperature.max(low).min(high)).abs() > TEMPERATURE_MARGIN;
        let usual = self.default_temperature();
        let temperatures = match self.tested_temperatures() {
            Some(tested) => {
                is_outside(tested[0], tested[1]).then_some(Excursion::Temperature { temperature, tested, beyond })
            }
            None => (is_outside(usual, usual) && beyond != Beyond::Shifted)
                .then_some(Excursion::TemperatureIgnored { temperature }),
        };
        let excursions = [
            strains.map(|tested| Excursion::Strain { peak, tested }),
            rates.map(|tested| Excursion::Rate { rate, tested, beyond }),
            temperatures,
            self.temperature_failure(Conditions { rate, temperature }),
        ];
        excursions.into_iter().flatten().collect()
    }

    /// Refuses a law that is not safe, whose answer in a shaken structure would mean nothing.
    pub fn fit_for_structures(&self) -> Result<(), UnsafeLaw> {
        let (law, rate) = (self.law.name(), self.conditions(None, None).rate);
        self.law.hazard().map_or(Ok(()), |hazard| Err(UnsafeLaw { law, hazard, rate }))
    }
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
