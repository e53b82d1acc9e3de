//! A storey or a member's end that yields.

use serde::{Deserialize, Serialize};

use crate::law::Reaction;

/// A yielding hinge's tangent is understated by this share. Otherwise a joint whose members have all yielded would
/// have no stiffness.
const REGULARISATION: f64 = 1e-6;

/// A bilinear spring with kinematic hardening, as a force on the linear structure.
///
/// Its port's deformation is the *elastic force*, which it would carry had it not yielded. Its port's force is minus
/// its plastic deformation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BilinearSpring {
    /// Its force for a unit of elastic deformation.
    pub stiffness: f64,
    /// The force at first yield.
    pub strength: f64,
    /// The gain in strength for a unit of plastic deformation.
    pub hardening: f64,
    /// The index of the hinge at the member's other end, or its own if there is none.
    pub partner: usize,
    /// The force here for a unit of deformation there.
    pub carry_over: f64,
}

impl BilinearSpring {
    /// How far a unit of plastic deformation takes the force from the yield surface.
    #[inline(always)]
    pub fn return_stiffness(&self) -> f64 {
        self.stiffness + self.hardening
    }

    /// The deformation at first yield.
    pub fn yield_deformation(&self) -> f64 {
        self.strength / self.stiffness
    }

    /// Return mapping, from the port force that was last `committed`.
    #[inline(always)]
    pub(super) fn react(&self, elastic_force: f64, committed: f64) -> Reaction {
        let trial = elastic_force + self.return_stiffness() * committed;
        self.react_on_branch(elastic_force, committed, if trial.abs() > self.strength { trial.signum() } else { 0.0 })
    }

    /// The same if it is made to yield in the direction of `flow`, which is 1 or -1, or to stay elastic by 0.
    #[inline(always)]
    pub(super) fn react_on_branch(&self, elastic_force: f64, committed: f64, flow: f64) -> Reaction {
        if flow == 0.0 {
            return Reaction { force: committed, stiffness: 0.0 };
        }
        let compliance = self.return_stiffness().recip();
        Reaction {
            force: (flow * self.strength - elastic_force) * compliance,
            stiffness: (REGULARISATION - 1.0) * compliance,
        }
    }
}
