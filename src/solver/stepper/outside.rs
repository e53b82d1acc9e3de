//! What the world outside does to a structure between its steps, and what it reads. None of this adds to a step's cost.

use pulp::Scalar;

use super::Stepper;
use crate::law::{Kernel, Reaction, State};
use crate::solver::rows::dot;

impl Stepper {
    /// Gives the brace of this index, if its source is [linear](crate::solver::WireSource::Linear), the force and the
    /// stiffness that it has at no elongation by the end of the next step.
    pub fn set_linear_force(&mut self, brace: usize, line: Reaction) {
        self.elements.braces[brace].set_line(line);
    }

    /// Adds to the force on a floor, along its axis, by the end of the next step. Floors are counted as drifts are.
    pub fn add_floor_force(&mut self, floor: usize, change: f64) {
        self.modal.load.add(Scalar::new(), change, self.plant.floors.lanes::<Scalar>(floor));
    }

    /// A floor's displacement and velocity, relative to the ground.
    pub fn floor_motion(&self, floor: usize) -> [f64; 2] {
        let shape = self.plant.floors.lanes::<Scalar>(floor);
        [&self.modal.displacement, &self.modal.velocity].map(|modes| dot(Scalar::new(), shape, modes.lanes::<Scalar>()))
    }

    /// How fast the ends of the brace of this index move apart, as the modes carry them.
    ///
    /// The give of parts without mass is left out. It follows the force at once, so that a damper which was fed its
    /// rate a step late could be unstable at any step.
    pub fn brace_velocity(&self, brace: usize) -> f64 {
        self.at_port(Scalar::new(), self.elements.ports[brace], &self.modal.velocity)
    }

    /// The law and the state of each brace whose source is native, for a change of the air.
    pub fn laws_mut(&mut self) -> impl Iterator<Item = (&mut Kernel, &mut State)> {
        self.elements.braces.iter_mut().filter_map(|bundle| bundle.law_mut())
    }

    /// What the foreign springs have had to say.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.elements.braces.iter().flat_map(|bundle| bundle.warnings())
    }
}
