//! A braced structure in modes, as plain data.

use serde::{Deserialize, Serialize};

use super::{Newmark, Rows, Vector};
use crate::law::Wire;

/// A bundle of wires in its position.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Installed {
    /// The position's number.
    pub position: usize,
    /// The length of the brace, of which the wires may be only a part.
    pub chord: f64,
    /// The elongation of the rest of the brace for a unit of tension, m/N. Zero where it is rigid.
    #[serde(default)]
    pub link_flexibility: f64,
    /// The strain at which it breaks. Infinite if it never does.
    pub rupture_strain: f64,
    /// The bundle.
    pub wire: Wire,
}

/// A storey or a member's end that yields. Its port's deformation is the force that it would carry had it not
/// yielded, and its port's force is minus its plastic deformation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Yielding {
    /// Its force for a unit of elastic deformation.
    pub stiffness: f64,
    /// The force at first yield.
    pub strength: f64,
    /// The gain in strength for a unit of plastic deformation.
    pub hardening: f64,
    /// The hinge at the member's other end, or this one.
    pub partner: usize,
    /// The force here for a unit of deformation there.
    pub carry_over: f64,
}

/// A structure in modes of unit mass, with one layout of wires. With `q` the modes and `f` the ports' forces,
///
/// ```text
/// q'' + damping q' + stiffness q = -participationᵀ ground - portsᵀ f
/// deformation = ports q - u,   where   u + lag u' = residual f
/// ```
///
/// A wire's deformation is less by the stretch of its link. The ports are the wires, then the hinges, then under `exact_chord` two across each wire.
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
    /// The wires.
    pub wires: Vec<Installed>,
    /// The hinges.
    pub hinges: Vec<Yielding>,
}

impl Plant {
    /// A name for each storey of each axis, in the order of all results: `2`, or `2 X` where both axes move.
    pub fn storeys(&self) -> Vec<String> {
        let name = |axis: &str, n: usize| if self.axes.len() > 1 { format!("{n} {axis}") } else { n.to_string() };
        self.axes.iter().flat_map(|axis| (1..=self.heights.len()).map(move |n| name(axis, n))).collect()
    }

    /// Whether its parts fit one another, which a [`Stepper`](super::Stepper) takes for granted.
    pub fn is_consistent(&self) -> bool {
        let (axes, modes) = (self.axes.len(), self.stiffness.len());
        let ports = self.wires.len() * if self.exact_chord { 3 } else { 1 } + self.hinges.len();
        (1..=2).contains(&axes)
            && self.masses.len() == axes
            && !self.heights.is_empty()
            && self.damping.len() == Vector::zeros(modes).len()
            && self.participation.has_shape(axes, modes)
            && self.floors.has_shape(axes * self.heights.len(), modes)
            && self.ports.has_shape(ports, modes)
            && self.residual.as_ref().is_none_or(|residual| residual.has_shape(ports, ports))
            && self.hinges.iter().all(|hinge| hinge.partner < self.hinges.len())
    }
}
