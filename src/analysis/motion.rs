//! A record as a study uses it: scaled, aimed, and cut or padded to a duration.

use std::sync::Arc;

use super::{Record, Target, TargetFit};
use crate::InvalidValue;
use crate::structure::Axis;

/// The ground's motion in one analysis.
#[derive(Debug, Clone, PartialEq)]
pub struct Motion {
    /// What results call it.
    pub name: String,
    /// The record that sets the scale, and its axis.
    pub main: (Axis, Arc<Record>),
    /// A record along the other axis at the same time.
    pub across: Option<Arc<Record>>,
    /// The factor on both.
    pub scale: f64,
    /// How long the analysis runs.
    pub duration: f64,
    /// The spectrum that its suite was scaled to, and how the suite's mean meets that.
    pub target: Option<(Arc<Target>, TargetFit)>,
}

impl Motion {
    /// The whole of `record`, unscaled, along X.
    pub fn new(name: impl Into<String>, record: Record) -> Self {
        let duration = record.duration();
        Self { name: name.into(), main: (Axis::X, Arc::new(record)), across: None, scale: 1.0, duration, target: None }
    }

    /// Checks that it lasts a while, and that its scaled records are numbers at even steps.
    pub fn check(&self) -> Result<(), InvalidValue> {
        InvalidValue::unless_positive(self.duration, "records.duration")?;
        self.across.iter().chain([&self.main.1]).try_for_each(|record| {
            InvalidValue::unless_positive(record.step, "records.step")?;
            let sum: f64 = record.acceleration.iter().sum();
            let cause = format_args!("must hold finite accelerations, and {} does not", self.name);
            InvalidValue::unless((self.scale * sum).is_finite(), "records", cause)
        })
    }

    /// The record along `axis`, unscaled.
    pub fn along(&self, axis: Axis) -> Option<&Record> {
        if self.main.0 == axis { Some(&self.main.1) } else { self.across.as_deref() }
    }

    /// The shortest step among its records.
    pub fn sampling(&self) -> f64 {
        self.across.iter().fold(self.main.1.step, |step, record| step.min(record.step))
    }

    /// Whether it lasts just as long as its records, neither cut nor padded.
    pub fn is_whole(&self) -> bool {
        self.duration == self.across.iter().fold(self.main.1.duration(), |longest, other| longest.max(other.duration()))
    }

    /// How many steps of this length it takes.
    pub fn steps(&self, step: f64) -> usize {
        ((self.duration / step).round() as usize).max(1)
    }
}
