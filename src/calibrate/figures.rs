//! The figures by which a loop is tabulated.

use std::f64::consts::TAU;

use itertools::Itertools;
use serde::Serialize;

use crate::series::{argmax, highest, range};

/// One cycle in figures.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Figures {
    /// Where the upper plateau starts and ends, then where the lower one starts and ends, Pa.
    #[serde(rename = "corner_stress_pa")]
    pub corner_stresses: [f64; 4],
    /// The enclosed area, J/m³.
    #[serde(rename = "dissipated_energy_j_m3")]
    pub dissipated_energy: f64,
    /// The range of stress over the range of strain, Pa.
    #[serde(rename = "secant_stiffness_pa")]
    pub secant_stiffness: f64,
    /// `dissipated_energy / (2 pi secant_stiffness range_of_strain²)`.
    pub damping_ratio: f64,
    /// The strain left on unloading.
    pub residual_strain: f64,
}

/// Stress against strain, in the order of the test.
#[derive(Debug, Clone, Copy)]
pub(super) struct StressStrain<'a> {
    pub strain: &'a [f64],
    pub stress: &'a [f64],
}

/// The least bend that counts as a corner, as a share of the peak stress.
const MIN_BEND: f64 = 0.02;
/// A share of the peak stress that is as good as none.
const NEARLY_UNLOADED: f64 = 0.002;

impl StressStrain<'_> {
    /// The figures of these rows. Corners are read from `smooth`, the same cycle with its noise averaged out.
    pub fn figures(self, smooth: StressStrain) -> Figures {
        let (dissipated_energy, amplitude) = (self.area(), range(self.strain));
        let secant_stiffness = range(self.stress) / amplitude;
        Figures {
            corner_stresses: smooth.corners().map(|point| smooth.stress[point]),
            dissipated_energy,
            secant_stiffness,
            damping_ratio: dissipated_energy / (TAU * secant_stiffness * amplitude * amplitude).max(f64::MIN_POSITIVE),
            residual_strain: smooth.residual_strain(),
        }
    }

    /// The area inside the curve, closed by a straight line.
    pub fn area(self) -> f64 {
        let points = self.strain.iter().zip(self.stress).circular_tuple_windows();
        points.map(|((from, first), (to, second))| 0.5 * (first + second) * (to - from)).sum()
    }

    /// The points where each plateau starts and ends. A corner that the curve lacks is put at the end of its branch.
    pub fn corners(self) -> [usize; 4] {
        let (peak, last) = (argmax(self.strain), self.strain.len() - 1);
        let upper = self.knee(0, peak, 1.0).unwrap_or(peak);
        let lower = self.knee(peak, last, -1.0).unwrap_or(peak);
        // The stress may dip as the transformation starts, which is not the plateau's end.
        let settled = 0.75 * self.strain[upper] + 0.25 * self.strain[peak];
        let past_dip = (upper..peak).rfind(|&point| self.strain[point] <= settled).unwrap_or(upper);
        [upper, self.knee(past_dip, peak, -1.0).unwrap_or(peak), lower, self.knee(lower, last, 1.0).unwrap_or(last)]
    }

    /// A corner: the point between `first` and `last` that lies farthest above their chord, or below it for a
    /// negative `side`.
    pub fn knee(self, first: usize, last: usize, side: f64) -> Option<usize> {
        let run = self.strain[last] - self.strain[first];
        let slope = (self.stress[last] - self.stress[first]) / run;
        let chord = |point: usize| self.stress[first] + slope * (self.strain[point] - self.strain[first]);
        let mut reached = f64::NEG_INFINITY;
        // Only points past all earlier ones count, which leaves out inner loops.
        let outer = (first..last).filter(|&point| {
            reached = reached.max(run * self.strain[point]);
            reached == run * self.strain[point]
        });
        let bends = outer.map(|point| (point, side * (self.stress[point] - chord(point))));
        let (point, bend) = bends.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (run != 0.0 && bend > MIN_BEND * highest(self.stress)).then_some(point)
    }

    /// The strain at which the last unloading leaves the wire slack, or zero where it never does.
    pub fn slack_strain(self) -> f64 {
        let level = 0.01 * highest(self.stress);
        let taut = self.stress.iter().rposition(|&stress| stress > level);
        taut.and_then(|point| self.strain.get(point + 1)).copied().unwrap_or(0.0)
    }

    /// The gap between the branches at the stress where the cycle starts and ends.
    fn residual_strain(self) -> f64 {
        let (peak, last) = (argmax(self.strain), self.stress.len() - 1);
        // A cycle that starts on the plateau has no loading branch down there, and is measured from zero strain.
        let start = Some(self.stress[0]).filter(|start| start - self.stress[last] < 0.1 * self.stress[peak]);
        let level = start.unwrap_or(0.0).max(self.stress[last]).max(0.0);
        // Going down a branch, the first step that comes near the level is carried on to it.
        let crossing = |(above, below): (usize, usize)| {
            let share = (self.stress[above] - level) / (self.stress[above] - self.stress[below]);
            let strain = self.strain[above] + share * (self.strain[below] - self.strain[above]);
            (self.stress[below] <= level + NEARLY_UNLOADED * self.stress[peak]).then_some(strain)
        };
        let up = (0..=peak).rev().tuple_windows().find_map(crossing).map(|up| up.max(self.strain[0]));
        let down = (peak..=last).tuple_windows().find_map(crossing).map(|down| down.max(self.strain[last]));
        down.map(|down| down - up.unwrap_or(0.0)).filter(|gap| gap.is_finite()).unwrap_or(0.0)
    }
}
