//! Bringing a stored model to this release's format.

use super::heat::{Assumption, Heat};
use super::model::Model;
use crate::units::{StressSlope, significant};

impl Model {
    /// The model in the newest format. Nothing in it is lost or changed.
    ///
    /// Format 1 knew no heat. A safe law that was fitted gains a slope: that between its coldest and its hottest test,
    /// or else the usual one. A law that was written by hand stays as its author meant it.
    pub fn migrated(mut self) -> Self {
        if self.format == 1 && self.fit.is_some() && self.law.is_safe() {
            let own = self.law.heat().slope.map(|slope| slope.0).or_else(|| self.slope_between_tests());
            let slope = Some(StressSlope(own.unwrap_or(Heat::USUAL_SLOPE)));
            self.law.set_heat(Heat { slope, ..self.law.heat() }, self.conditions(None, None).temperature);
            if let Some(tested) = &mut self.tested {
                tested.assumed.extend(own.is_none().then_some(Assumption::StressTemperatureSlope));
                tested.assumed.push(Assumption::IsothermalTests);
            }
        }
        Self { format: Self::FORMAT, ..self }
    }

    /// That of the mean of both plateaus, a little past the middle of the tested loop.
    fn slope_between_tests(&self) -> Option<f64> {
        let peak = self.strain_limit();
        let plateaus = self.tested_temperatures()?.map(|temperature| {
            let kernel = self.law.kernel(self.conditions(None, Some(temperature)));
            let stress = |strains: &[f64]| kernel.law_response(strains).stress;
            [temperature, 0.5 * (stress(&[0.6 * peak]) + stress(&[peak, 0.6 * peak]))]
        });
        Heat::slope_through(&plateaus).map(|slope| significant(slope, 4))
    }
}
