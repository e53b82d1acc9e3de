//! A bare structure in modes, as plain data.

use std::ops::Range;

use pulp::Simd;
use serde::{Deserialize, Serialize};

use super::rows::dot;
use super::{BilinearSpring, ColumnHinges, Newmark, Rows, Vector};

/// A structure in modes of unit mass, as seen from its *ports*: the places where braces and hinges act on it. One
/// serves every layout of braces. With `q` the modes and `f` the ports' forces,
///
/// ```text
/// q'' + damping q' + stiffness q = -participationᵀ ground - portsᵀ f
/// deformation = ports q - residual w,   where   w + lag w' = f
/// ```
///
/// The ports are the brace positions, then the hinges, then under `exact_chord` two across each position.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plant {
    /// The axes along which the ground moves, such as `X`.
    pub axes: Vec<String>,
    /// The whole mass along each axis.
    pub masses: Vec<f64>,
    /// Each storey's height.
    pub heights: Vec<f64>,
    /// Each mode's ω².
    pub stiffness: Vec<f64>,
    /// Each mode's 2ζω.
    pub damping: Vector,
    /// The delay of the residual flexibility.
    pub lag: f64,
    /// Whether a wire's strain and direction follow its displaced chord.
    pub exact_chord: bool,
    /// The number of brace positions, and so the first hinge's port.
    #[serde(default)]
    pub first_hinge: usize,
    /// The time stepping scheme.
    pub newmark: Newmark,
    /// A row for each axis.
    pub participation: Rows,
    /// A row for each floor of each axis.
    pub floors: Rows,
    /// A row for each port.
    pub ports: Rows,
    /// The flexibility between the ports that the modes leave out, if any.
    pub residual: Option<Rows>,
    /// The hinges.
    pub hinges: Vec<BilinearSpring>,
    /// Those whose strength follows an axial force.
    #[serde(default)]
    pub columns: Vec<ColumnHinges>,
    /// What sets the hinges' forces. There is a row for each mode and then, if there is a `residual`, one for the `w`
    /// of each port. There is a column for each hinge's elastic force, and then one for each gauge of `columns`.
    #[serde(default)]
    pub hinge_forces: Rows,
    /// The same under gravity, for each of those columns.
    #[serde(default)]
    pub gravity_forces: Vector,
}

impl Plant {
    /// A name for each storey of each axis, in the order of all results: `2`, or `2 X` where both axes move.
    pub fn storeys(&self) -> Vec<String> {
        let name = |axis: &str, n: usize| if self.axes.len() > 1 { format!("{n} {axis}") } else { n.to_string() };
        self.axes.iter().flat_map(|axis| (1..=self.heights.len()).map(move |n| name(axis, n))).collect()
    }

    /// A row for the drift of each storey of each axis.
    pub fn drifts(&self) -> Rows {
        let below = |floor: usize, mode: usize| match floor % self.heights.len() {
            0 => 0.0,
            _ => self.floors.row(floor - 1)[mode],
        };
        let drift = |floor: usize, mode: usize| self.floors.row(floor)[mode] - below(floor, mode);
        Rows::from_fn(self.floors.count(), self.stiffness.len(), drift)
    }

    /// The hinges' ports.
    pub fn hinge_ports(&self) -> Range<usize> {
        self.first_hinge..self.first_hinge + self.hinges.len()
    }

    /// The ports across the position whose own is `port`. There are none unless the chord is exact.
    pub fn ports_across(&self, port: usize) -> Range<usize> {
        let first = self.hinge_ports().end + 2 * port;
        first..first + if self.exact_chord { 2 } else { 0 }
    }

    /// The deformation of a port under these modal `amplitudes`.
    #[inline(always)]
    pub(super) fn at_port<S: Simd>(&self, simd: S, port: usize, amplitudes: &Vector) -> f64 {
        dot(simd, self.ports.lanes::<S>(port), amplitudes.lanes::<S>())
    }

    /// Whether its parts fit one another, which a [`Stepper`](super::Stepper) takes for granted.
    pub fn is_consistent(&self) -> bool {
        let (axes, modes) = (self.axes.len(), self.stiffness.len());
        let positions = self.first_hinge.saturating_mul(if self.exact_chord { 3 } else { 1 });
        let ports = positions.saturating_add(self.hinges.len());
        (1..=2).contains(&axes)
            && self.masses.len() == axes
            && !self.heights.is_empty()
            && self.damping.len() == Vector::zeros(modes).len()
            && self.participation.has_shape(axes, modes)
            && self.floors.has_shape(axes * self.heights.len(), modes)
            && self.ports.has_shape(ports, modes)
            && self.residual.as_ref().is_none_or(|residual| residual.has_shape(ports, ports))
            && self.hinges.iter().all(|hinge| hinge.partner < self.hinges.len())
            && self
                .hinge_forces
                .has_shape(modes + self.residual.as_ref().map_or(0, Rows::count), self.gravity_forces.len())
            && self.hinges.len() <= self.gravity_forces.len()
            && self.columns.iter().all(|column| {
                column.gauge < self.gravity_forces.len() && column.hinges.iter().all(|&hinge| hinge < self.hinges.len())
            })
    }
}
