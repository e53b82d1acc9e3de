//! How a column's axial force lowers its plastic moment.

use std::ops::{Add, Mul};

use serde::{Deserialize, Serialize};

use crate::law::Lane;

/// A hinge keeps this share of its strength at the squash load and past it, so that the run can go on to report that.
const MIN_STRENGTH: f64 = 0.02;

/// The plastic interaction of a section whose breadth changes once between its axis and its edge, as that of an I or a
/// box does. With `n` the axial force over the squash load, the moment falls by `curvature n²` until `n` reaches
/// `core`. It then goes on smoothly along a second parabola, to zero at the squash load.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    /// Of the first parabola.
    pub curvature: f64,
    /// The share of the area that has the breadth at the axis, such as an I section's web.
    pub core: f64,
}

impl Interaction {
    /// Within 1 % of the plastic moment of a thin pipe's cos(πn/2).
    pub const PIPE: Self = Self { curvature: 1.2, core: 0.4 };

    /// A typical W14 column about its strong axis, which suffers more than most shapes. It stands for an unknown one.
    pub const WIDE_FLANGE: Self = Self { curvature: 2.8, core: 0.2 };

    /// Made ready to evaluate.
    pub fn curve(self) -> InteractionCurve {
        let (slope, rest) = (2.0 * self.curvature * self.core, 1.0 - self.core);
        let left = 1.0 - self.curvature * self.core * self.core - slope * rest;
        InteractionCurve { inner: self, slope, outer_curvature: if rest > 1e-9 { left / (rest * rest) } else { 0.0 } }
    }
}

/// An [`Interaction`] with its second parabola worked out.
#[derive(Debug, Clone, Copy)]
pub struct InteractionCurve {
    inner: Interaction,
    slope: f64,
    outer_curvature: f64,
}

impl InteractionCurve {
    /// The share of the plastic moment that is lost under this share of the squash load.
    #[inline(always)]
    pub fn loss(&self, axial: f64) -> f64 {
        loss(axial, self.constants())
    }

    pub(super) fn constants(&self) -> [f64; 5] {
        [self.inner.core, self.inner.curvature, self.slope, self.outer_curvature, 1.0 - MIN_STRENGTH]
    }

    /// The most that the loss changes with the axial force.
    pub fn steepest(&self) -> f64 {
        self.slope + 2.0 * self.outer_curvature * (1.0 - self.inner.core)
    }
}

/// [`InteractionCurve::loss`] from its constants, for one column or a register of them.
#[inline(always)]
pub(super) fn loss<L: Lane + Add<Output = L> + Mul<Output = L>>(
    axial: L,
    [core, curvature, slope, outer, most]: [L; 5],
) -> L {
    let inside = axial.smaller(core);
    let outside = axial - inside;
    (curvature * inside * inside + outside * (slope + outer * outside)).smaller(most)
}

/// The hinges in one plane of a column, whose strength follows its axial force.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ColumnHinges {
    /// Their indices. Both are the same if one end is pinned.
    pub hinges: [usize; 2],
    /// The column of [`Plant::hinge_forces`](super::Plant::hinge_forces) that gives the axial force over the squash load.
    pub gauge: usize,
    /// The section's curve.
    pub interaction: Interaction,
}
