//! The final pull of a test, as in ASTM F2516: past the cycles, through the end of the plateau, to fracture.

use itertools::Itertools;

use super::figures::StressStrain;
use crate::series::interpolate;

/// The part of a final pull that lies past the test's cycles, up to the yield of martensite.
#[derive(Debug, Clone)]
pub(super) struct Pull {
    /// Evenly spaced and rising.
    pub strain: Vec<f64>,
    pub stress: Vec<f64>,
    /// Whether it goes far enough to show the end of transformation.
    pub stiffens: bool,
    /// Whether it ends in a break before any yield. The wire is then not fit for its strains.
    pub is_brittle: bool,
}

/// A pull must pass the cycles by this factor to show anything new.
const MIN_EXCESS: f64 = 1.05;
const POINTS: u32 = 64;
/// Slopes are taken over this strain, which evens out noise.
const WINDOW: f64 = 0.008;
/// The plastic strain that marks yield: the usual 0.2 % offset.
const PROOF_STRAIN: f64 = 0.002;

impl Pull {
    /// From a `rise` whose strain never falls, after cycles that went to `reach`. The wire `broke` at its end, or not.
    pub fn past(reach: f64, rise: StressStrain, broke: bool) -> Option<Self> {
        let end = *rise.strain.last().filter(|&&end| end > MIN_EXCESS * reach)?;
        let strain = (0..POINTS).map(|point| reach + (end - reach) * f64::from(point) / f64::from(POINTS));
        let mut strain = strain.collect_vec();
        let mut stress = strain.iter().map(|&at| interpolate(rise.strain, rise.stress, at)).collect_vec();
        let window = strain.partition_point(|at| at - reach < WINDOW).min(strain.len() - 1);
        let slope = |point: usize| (stress[point] - stress[point - window]) / (strain[window] - strain[0]);
        let steepest = (window..strain.len()).max_by(|&a, &b| slope(a).total_cmp(&slope(b)))?;
        // A plateau is flatter than its secant from zero, and martensite is steeper.
        let stiffens = slope(steepest) > stress[steepest] / strain[steepest];
        let plastic =
            |point: usize| strain[point] - strain[steepest] - (stress[point] - stress[steepest]) / slope(steepest);
        let yielded = (steepest..strain.len()).find(|&point| stiffens && plastic(point) > PROOF_STRAIN);
        if let Some(yielded) = yielded {
            strain.truncate(yielded);
            stress.truncate(yielded);
        }
        Some(Self { strain, stress, stiffens, is_brittle: broke && yielded.is_none() })
    }

    /// The largest strain.
    pub fn peak_strain(&self) -> f64 {
        self.strain[self.strain.len() - 1]
    }
}
