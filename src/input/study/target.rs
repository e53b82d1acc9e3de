//! A record's `scale_to_spectrum`.

use serde::Deserialize;

use super::values::{NotNegative, Positive, Share, si};
use crate::analysis::{DesignSpectrum, GroundType, Target};
use crate::units::{Acceleration, Time};

/// ASCE 7's long-period transition in most of California, s. It is 4 to 16 s elsewhere.
const LONG_PERIOD: f64 = 8.0;

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Code {
    #[serde(rename = "ASCE 7", alias = "ASCE7", alias = "asce7")]
    Asce7,
    #[serde(rename = "Eurocode 8", alias = "EC8", alias = "ec8")]
    Eurocode8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TargetTable {
    code: Option<Code>,
    range: Option<[Positive<Time>; 2]>,
    periods: Option<Vec<NotNegative<Time>>>,
    accelerations: Option<Vec<Positive<Acceleration>>>,
    damping: Option<Share>,
    #[serde(alias = "sms")]
    sds: Option<Positive<Acceleration>>,
    #[serde(alias = "sm1")]
    sd1: Option<Positive<Acceleration>>,
    tl: Option<Positive<Time>>,
    ag: Option<Positive<Acceleration>>,
    ground: Option<GroundType>,
    #[serde(rename = "type")]
    kind: Option<u8>,
}

impl TargetTable {
    /// Whether its range is to be set by the structure's first period.
    pub fn needs_period(&self) -> bool {
        self.code.is_some() && self.range.is_none()
    }

    pub fn target(&self, first_period: f64) -> Result<Target, &'static str> {
        let spectrum = self.spectrum()?;
        let (default, bounds) = match &spectrum {
            DesignSpectrum::Points { periods, .. } => {
                let ends = [periods[0], periods[periods.len() - 1]];
                (ends, ends)
            }
            _ => (Target::range_about(first_period), [0.0, f64::INFINITY]),
        };
        let range = self.range.map_or(default, |range| range.map(|period| period.0));
        if range[0] == 0.0 || ![bounds[0], range[0], range[1], bounds[1]].is_sorted() {
            return Err("the spectrum's `range` must rise, from above zero, within its `periods`");
        }
        Ok(Target { spectrum, range, damping: self.damping.map_or(Target::DAMPING, |share| share.0) })
    }

    fn spectrum(&self) -> Result<DesignSpectrum, &'static str> {
        let of_points = self.periods.is_some() || self.accelerations.is_some() || self.damping.is_some();
        let of_asce = self.sds.is_some() || self.sd1.is_some() || self.tl.is_some();
        let of_eurocode = self.ag.is_some() || self.ground.is_some() || self.kind.is_some();
        let spectrum = match (self.code, [of_points, of_asce, of_eurocode]) {
            (None, [_, false, false]) => return self.points(),
            (Some(Code::Asce7), [false, _, false]) => {
                self.sds.zip(self.sd1).map(|(short, one_second)| DesignSpectrum::Asce7 {
                    short: short.0,
                    one_second: one_second.0,
                    long_period: self.tl.map_or(LONG_PERIOD, |period| period.0),
                })
            }
            (Some(Code::Eurocode8), [false, false, _]) if matches!(self.kind, None | Some(1 | 2)) => {
                self.ag.zip(self.ground).map(|(acceleration, ground)| DesignSpectrum::Eurocode8 {
                    ground_acceleration: acceleration.0,
                    ground,
                    moderate: self.kind == Some(2),
                })
            }
            _ => None,
        };
        spectrum.ok_or(
            "the spectrum needs `code = \"ASCE 7\"` with `sds`, `sd1` and perhaps `tl`; or `code = \"Eurocode 8\"` with `ag`, \
             `ground` and perhaps `type` 1 or 2; or only `periods` and `accelerations`",
        )
    }

    fn points(&self) -> Result<DesignSpectrum, &'static str> {
        let periods = si(self.periods.as_deref().unwrap_or_default());
        let accelerations = si(self.accelerations.as_deref().unwrap_or_default());
        if periods.is_empty() || periods.len() != accelerations.len() || !periods.is_sorted_by(|a, b| a < b) {
            return Err("the spectrum needs a `code`, or rising `periods` and one of `accelerations` for each");
        }
        Ok(DesignSpectrum::Points { periods, accelerations })
    }
}
