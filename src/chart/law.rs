//! Charts of stress against strain.

use super::{Chart, Pen, STRAIN_AXIS, STRESS_AXIS};
use crate::law::Model;

/// The peak of the loop of a law that was not fitted to tests.
const UNTESTED_STRAIN: f64 = 0.06;

/// The steps on each branch of a law's loop.
const STEPS: i32 = 200;

impl Chart {
    /// Adds a series of strains and stresses in SI, which is drawn in per cent and MPa.
    pub(crate) fn with_loop(
        self,
        name: impl Into<String>,
        pen: Pen,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.with(name, pen, points.into_iter().map(|(strain, stress)| (100.0 * strain, stress / 1e6)))
    }

    /// One loop of a law, to its tested strain.
    pub(crate) fn of_law(model: &Model) -> Self {
        let peak = model.tested.as_ref().map_or(UNTESTED_STRAIN, |tested| tested.strain);
        let strains = (-STEPS..=STEPS).map(|step| peak * f64::from(STEPS - step.abs()) / f64::from(STEPS));
        let kernel = model.law.kernel(model.conditions(None, None));
        let chart = Self::new(format!("The {} law", model.law.name()), STRAIN_AXIS, STRESS_AXIS);
        chart.with_loop("", Pen::Line(0), strains.clone().zip(kernel.stresses(strains)))
    }

    /// A law's fit to the loops that were stored with it, or else its own loop.
    pub(crate) fn of_fit(model: &Model) -> Self {
        let Some(fit) = model.fit.as_ref().filter(|fit| !fit.loops.is_empty()) else { return Self::of_law(model) };
        let mut chart = Self::new("Fit to the tests", STRAIN_AXIS, STRESS_AXIS);
        for (index, test) in fit.loops.iter().enumerate() {
            let [measured, fitted] = [&test.stress, &test.fitted_stress]
                .map(|stress| test.strain.iter().copied().zip(stress.iter().copied()));
            chart = chart.with_loop(if index == 0 { "measured" } else { "" }, Pen::Reference, measured);
            chart = chart.with_loop(format!("law, {}", test.file), Pen::Line(index), fitted);
        }
        chart
    }
}
