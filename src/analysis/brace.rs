//! A brace with its own size, and what a run did to it.

use serde::{Deserialize, Serialize, Serializer};

use super::{Figures, Link, Simulator};

/// A bundle of wires in one position, in SI. A *layout* is a list of these.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Brace {
    /// The position's number, from 1.
    pub position: usize,
    /// How many wires lie side by side.
    pub count: f64,
    /// Their working length, where it is shorter than the brace.
    #[serde(rename = "length_m")]
    pub length: Option<f64>,
}

pub(super) fn positions_of(layout: &[Brace]) -> Vec<usize> {
    layout.iter().map(|brace| brace.position).collect()
}

/// A brace's size, and its peaks under any record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BraceCheck {
    /// Its position.
    pub position: usize,
    /// Its wires.
    #[serde(serialize_with = "as_count")]
    pub count: f64,
    /// Their working length.
    pub length_m: f64,
    /// Their mass, over that length.
    pub mass_kg: f64,
    /// Their largest strain. There are no peaks after a collapse.
    pub peak_strain: Option<f64>,
    /// The largest tension in them, and so in the link and its connections.
    pub peak_force_n: Option<f64>,
    /// Their highest temperature, where the law gives one.
    pub peak_temperature_k: Option<f64>,
    /// The link's stiffness, unless it is rigid.
    pub link_stiffness_n_m: Option<f64>,
    /// The link's elongation under the largest tension.
    pub link_peak_elongation_m: Option<f64>,
    /// The link's area, if it is a bar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_area_m2: Option<f64>,
    /// That bar's stress under the largest tension.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_peak_stress_pa: Option<f64>,
}

/// A whole count is written with no decimal point, as a study needs it.
fn as_count<S: Serializer>(&count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if count.fract() == 0.0 { serializer.serialize_u64(count as u64) } else { serializer.serialize_f64(count) }
}

impl BraceCheck {
    /// The brace that was checked.
    pub fn brace(&self) -> Brace {
        Brace { position: self.position, count: self.count, length: Some(self.length_m) }
    }
}

/// `worst` has each brace's largest figures.
pub(super) fn check_braces(simulator: &Simulator, layout: &[Brace], worst: &Figures) -> Vec<BraceCheck> {
    let Some(wires) = &simulator.problem.wires else { return Vec::new() };
    let braces = simulator.install(layout).unwrap_or_default();
    let checks = braces.into_iter().enumerate().map(|(index, brace)| {
        let peak = |peaks: &[f64]| peaks.get(index).copied().filter(|peak| peak.is_finite());
        let (force, stretches) = (peak(&worst.wire_peak_force_n), brace.link_flexibility > 0.0);
        let link_area_m2 = match wires.link {
            Link::Bar { area_ratio, .. } if stretches => Some(area_ratio * brace.wire.area()),
            _ => None,
        };
        BraceCheck {
            position: brace.position,
            count: brace.wire.count,
            length_m: brace.wire.length,
            mass_kg: wires.mass_per_metre() * brace.wire.count * brace.wire.length,
            peak_strain: peak(&worst.wire_peak_strain),
            peak_force_n: force,
            peak_temperature_k: peak(&worst.wire_peak_temperature_k),
            link_stiffness_n_m: stretches.then(|| brace.link_flexibility.recip()),
            link_peak_elongation_m: force.map(|force| brace.link_flexibility * force),
            link_area_m2,
            link_peak_stress_pa: force.zip(link_area_m2).map(|(force, area)| force / area),
        }
    });
    checks.collect()
}
