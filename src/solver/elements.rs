//! The forces on the ports: wires and hinges.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_mut, cast_slice_mut};

use super::coupling::MOST_ITERATIONS;
use super::{Installed, Plant, Vector, Yielding};
use crate::Result;
use crate::law::{Gearing, Kernel, Reaction, Spring, State, Wire};

/// The smallest stress that a wire is balanced against, Pa. A share of less would be lost in rounding.
const LEAST_STRESS: f64 = 1e4;

/// A hinge's tangent is understated by a hair. Otherwise a joint whose members have all yielded has no stiffness.
const NEARLY: f64 = 1.0 - 1e-6;

/// What gives a wire its force.
pub enum Link {
    /// A law of this crate.
    Native(Arc<Kernel>),
    /// An FMU, or anything else.
    Foreign {
        /// The spring.
        spring: Box<dyn Spring + Send>,
        /// Whether it can undo a trial. If not, a step has just one, and its error is made good in the next.
        rolls_back: bool,
    },
}

/// What a wire has been through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct WireState {
    /// m.
    pub elongation: f64,
    /// N.
    pub force: f64,
    /// The largest strain so far.
    pub peak_strain: f64,
    /// The largest force so far.
    pub peak_force: f64,
    /// The work done on it since the start, J.
    pub work: f64,
    peak_elongation: f64,
}

/// A native law as a spring. A commit swaps the two states rather than copy one.
struct LawSpring {
    kernel: Arc<Kernel>,
    gearing: Gearing,
    states: [State; 2],
    swapped: bool,
    /// Whether the last trial moved the state.
    moved: bool,
}

impl Spring for LawSpring {
    #[inline(always)]
    fn trial(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let [first, second] = &mut self.states;
        let (from, to) = if self.swapped { (second, first) } else { (first, second) };
        let strain = self.gearing.strain(elongation);
        // Half of the wires are slack at any time, and nothing happens to them.
        self.moved = !(strain < 0.0 && from.strain < 0.0);
        Ok(if self.moved { self.gearing.reaction(self.kernel.step(from, strain, dt, to)) } else { Reaction::default() })
    }

    #[inline(always)]
    fn commit(&mut self) -> Result<()> {
        self.swapped ^= self.moved;
        Ok(())
    }
}

// Boxing the native law would cost the common case a pointer chase.
#[expect(clippy::large_enum_variant)]
enum Source {
    Native(LawSpring),
    Foreign(Box<dyn Spring + Send>),
}

pub(super) struct Bundle {
    installed: Installed,
    source: Source,
    /// The last trial's elongation and force.
    trial: (f64, f64),
    pub state: WireState,
}

impl Bundle {
    #[inline(always)]
    fn react(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let reaction = match &mut self.source {
            _ if self.state.peak_strain > self.installed.rupture_strain => Reaction::default(),
            Source::Native(spring) => spring.trial(elongation, dt)?,
            Source::Foreign(spring) => spring.trial(elongation, dt)?,
        };
        self.trial = (elongation, reaction.force);
        Ok(reaction)
    }

    /// The forces and tangents along and across the brace's first direction, when its ends have moved by `offset`.
    fn react_on_chord(&mut self, offset: [f64; 3], dt: f64) -> Result<([f64; 3], [f64; 3])> {
        let ([along, a, b], before) = (offset, self.installed.chord);
        let squares = along * (2.0 * before + along) + a * a + b * b;
        let chord = (before * before + squares).sqrt();
        let Reaction { force, stiffness } = self.react(squares / (chord + before), dt)?;
        Ok(([before + along, a, b].map(|part| force * part / chord), [stiffness, 0.0, 0.0]))
    }

    #[inline(always)]
    fn commit(&mut self) -> Result<()> {
        let (state, (elongation, force)) = (&mut self.state, self.trial);
        state.work += 0.5 * (state.force + force) * (elongation - state.elongation);
        (state.elongation, state.force) = (elongation, force);
        if state.peak_strain > self.installed.rupture_strain {
            return Ok(());
        }
        if elongation > state.peak_elongation {
            state.peak_elongation = elongation;
            state.peak_strain = self.installed.wire.strain(elongation).max(0.0);
        }
        if force > state.peak_force {
            state.peak_force = force;
        }
        match &mut self.source {
            Source::Native(spring) => spring.commit(),
            Source::Foreign(spring) => spring.commit(),
        }
    }
}

impl Yielding {
    /// The plastic deformation follows the elastic force with some play.
    #[inline(always)]
    fn react(&self, elastic_force: f64, plastic: f64) -> Reaction {
        let compliance = (self.stiffness + self.hardening).recip();
        let held = plastic.max((elastic_force - self.strength) * compliance);
        let held = held.min((elastic_force + self.strength) * compliance);
        Reaction { force: -held, stiffness: if held == plastic { 0.0 } else { -NEARLY * compliance } }
    }
}

pub(super) struct Elements {
    pub wires: Vec<Bundle>,
    /// Each hinge's plastic deformation.
    plastic: Vec<f64>,
    /// The energy that yielding has taken.
    pub yielded: f64,
    /// How many trials a step may make.
    pub iterations: usize,
    plant: Arc<Plant>,
}

impl Elements {
    pub fn new(plant: Arc<Plant>, mut link: impl FnMut(&Wire) -> Result<Link>) -> Result<Self> {
        let mut iterations = MOST_ITERATIONS;
        let bundle = |&installed: &Installed| {
            let wire = installed.wire;
            let source = match link(&wire)? {
                Link::Native(kernel) => Source::Native(LawSpring {
                    kernel,
                    gearing: wire.gearing(),
                    states: Default::default(),
                    swapped: false,
                    moved: false,
                }),
                Link::Foreign { spring, rolls_back } => {
                    iterations = if rolls_back { iterations } else { 1 };
                    Source::Foreign(spring)
                }
            };
            let state = WireState { peak_strain: wire.prestrain.max(0.0), ..WireState::default() };
            Ok(Bundle { installed, source, trial: (0.0, 0.0), state })
        };
        let wires = plant.wires.iter().map(bundle).collect::<Result<_>>()?;
        Ok(Self { wires, plastic: vec![0.0; plant.hinges.len()], yielded: 0.0, iterations, plant })
    }

    /// Each port's smallest force of note.
    pub fn scales(&self) -> Vector {
        let wires = self.plant.wires.iter().map(|installed| LEAST_STRESS * installed.wire.area());
        let hinges = self.plant.hinges.iter().map(|hinge| hinge.strength / hinge.stiffness);
        let across = wires.clone().flat_map(|scale| [scale; 2]);
        wires.chain(hinges).chain(across).take(self.plant.ports.count()).collect::<Vec<_>>().into()
    }

    /// Tries the ports' `deformation`, from the state last committed.
    #[inline(always)]
    pub fn react(&mut self, deformation: &[f64], dt: f64, force: &mut [f64], tangent: &mut [f64]) -> Result<()> {
        let (wires, hinges) = (self.wires.len(), self.plastic.len());
        for (port, bundle) in self.wires.iter_mut().enumerate() {
            if self.plant.exact_chord {
                let ports = [port, wires + hinges + 2 * port, wires + hinges + 2 * port + 1];
                let (forces, tangents) = bundle.react_on_chord(ports.map(|port| deformation[port]), dt)?;
                (0..3).for_each(|i| (force[ports[i]], tangent[ports[i]]) = (forces[i], tangents[i]));
            } else {
                Reaction { force: force[port], stiffness: tangent[port] } = bundle.react(deformation[port], dt)?;
            }
        }
        for (port, (hinge, &plastic)) in (wires..).zip(self.plant.hinges.iter().zip(&self.plastic)) {
            Reaction { force: force[port], stiffness: tangent[port] } = hinge.react(deformation[port], plastic);
        }
        Ok(())
    }

    /// Keeps the last trial, which gave these forces.
    #[inline(always)]
    pub fn commit(&mut self, force: &[f64]) -> Result<()> {
        for ((hinge, plastic), force) in self.plant.hinges.iter().zip(&mut self.plastic).zip(&force[self.wires.len()..])
        {
            self.yielded += hinge.strength * (*plastic + force).abs();
            *plastic = -force;
        }
        for bundle in &mut self.wires {
            bundle.commit()?;
        }
        Ok(())
    }

    /// A foreign spring keeps its own state.
    pub fn visit_state(&mut self, visit: &mut impl FnMut(&mut [f64])) {
        visit(&mut self.plastic);
        visit(std::slice::from_mut(&mut self.yielded));
        for bundle in &mut self.wires {
            visit(cast_mut::<_, [f64; 6]>(&mut bundle.state));
            if let Source::Native(spring) = &mut bundle.source {
                visit(cast_slice_mut(std::slice::from_mut(&mut spring.states[usize::from(spring.swapped)])));
            }
        }
    }
}
