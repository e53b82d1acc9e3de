//! A brace's bundle of wires, through a run.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_mut, cast_slice_mut};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::law::{Kernel, Reaction, Spring, State, Wire, WireGeometry};

/// A brace in its position.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Installed {
    /// The position's number.
    pub position: usize,
    /// The position's port in the plant.
    #[serde(default)]
    pub port: usize,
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

impl Installed {
    /// The brace's stiffness, link and all, where its wires have this modulus.
    pub fn stiffness(&self, modulus: f64) -> f64 {
        (self.link_flexibility + self.wire.length / (modulus * self.wire.area())).recip()
    }
}

/// What gives a wire its force.
pub enum WireSource {
    /// A law of this crate.
    Native(Arc<Kernel>),
    /// An FMU, or anything else.
    Foreign {
        /// The spring.
        spring: Box<dyn Spring + Send>,
        /// Whether it can undo a trial. If not, a step has just one, and its error is made good in the next.
        rolls_back: bool,
    },
    /// A force that is linear in the elongation, with this value and slope at zero. It stands for a device outside the
    /// solver, and is [renewed](super::Stepper::set_linear_force) between steps.
    Linear(Reaction),
}

/// What a wire has been through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct WireState {
    /// m.
    pub elongation: f64,
    /// N.
    pub force: f64,
    /// The largest strain so far. That of a device which pushes counts in compression too.
    pub peak_strain: f64,
    /// The largest force so far, likewise.
    pub peak_force: f64,
    /// The work done on it since the start, J.
    pub work: f64,
    /// K. Zero for a foreign wire that does not tell it.
    pub temperature: f64,
    /// The highest so far.
    pub peak_temperature: f64,
    /// The largest change of elongation in one step so far.
    pub peak_increment: f64,
    peak_elongation: f64,
}

/// A native law as a spring. A commit swaps the two states rather than copy one.
struct LawSpring {
    kernel: Arc<Kernel>,
    geometry: WireGeometry,
    states: [State; 2],
    swapped: bool,
}

impl Spring for LawSpring {
    #[inline(always)]
    fn trial(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let [first, second] = &mut self.states;
        let (from, to) = if self.swapped { (second, first) } else { (first, second) };
        let strain = self.geometry.strain(elongation);
        Ok(self.geometry.reaction(self.kernel.step(from, strain, dt, to)))
    }

    #[inline(always)]
    fn commit(&mut self) -> Result<()> {
        self.swapped = !self.swapped;
        Ok(())
    }
}

// Boxing the native law would cost the common case a pointer chase.
#[expect(clippy::large_enum_variant)]
enum Source {
    Native(LawSpring),
    /// With the change of elongation in the last step.
    Foreign(Box<dyn Spring + Send>, f64),
    Linear(Reaction),
}

pub(super) struct Bundle {
    pub installed: Installed,
    /// Whether a trial can be undone.
    pub rolls_back: bool,
    source: Source,
    /// Whether the structure has yet to settle under the pre-strain.
    is_settling: bool,
    /// The last trial's elongation and force.
    trial: (f64, f64),
    pub state: WireState,
}

impl Bundle {
    pub fn new(installed: Installed, source: WireSource) -> Self {
        let wire = installed.wire;
        let (source, rolls_back) = match source {
            WireSource::Native(kernel) => {
                let states = [kernel.initial_state(); 2];
                let spring = LawSpring { kernel, geometry: wire.geometry(), states, swapped: false };
                (Source::Native(spring), true)
            }
            WireSource::Foreign { spring, rolls_back } => (Source::Foreign(spring, 0.0), rolls_back),
            WireSource::Linear(line) => (Source::Linear(line), true),
        };
        let state = WireState { peak_strain: wire.prestrain.max(0.0), ..WireState::default() };
        Self { installed, rolls_back, source, is_settling: true, trial: (0.0, 0.0), state }
    }

    /// Ends the settling. Work and heat count from here.
    pub fn start_time(&mut self) {
        (self.is_settling, self.state.work, self.state.peak_increment) = (false, 0.0, 0.0);
    }

    /// Renews a linear source.
    pub fn set_line(&mut self, line: Reaction) {
        if let Source::Linear(own) = &mut self.source {
            *own = line;
        }
    }

    /// A native law and its committed state. A kernel that is shared is copied first.
    pub fn law_mut(&mut self) -> Option<(&mut Kernel, &mut State)> {
        let Source::Native(spring) = &mut self.source else { return None };
        Some((Arc::make_mut(&mut spring.kernel), &mut spring.states[usize::from(spring.swapped)]))
    }

    pub fn warnings(&self) -> Vec<String> {
        if let Source::Foreign(spring, _) = &self.source { spring.warnings() } else { Vec::new() }
    }

    /// A native law and its committed state.
    pub fn law(&self) -> Option<(&Arc<Kernel>, &State)> {
        let Source::Native(spring) = &self.source else { return None };
        Some((&spring.kernel, &spring.states[usize::from(spring.swapped)]))
    }

    /// A foreign spring keeps its own state.
    pub fn visit_state(&mut self, visit: &mut impl FnMut(&mut [f64])) {
        visit(cast_mut::<_, [f64; 9]>(&mut self.state));
        if let Source::Native(spring) = &mut self.source {
            visit(cast_slice_mut(std::slice::from_mut(&mut spring.states[usize::from(spring.swapped)])));
        }
    }

    #[inline(always)]
    pub fn react(&mut self, elongation: f64, dt: f64) -> Result<Reaction> {
        let reaction = match &mut self.source {
            _ if self.state.peak_strain > self.installed.rupture_strain => Reaction::default(),
            Source::Native(spring) => spring.trial(elongation, if self.is_settling { f64::INFINITY } else { dt })?,
            Source::Foreign(spring, _) if self.is_settling => spring.settle(elongation, dt)?,
            Source::Foreign(spring, _) => spring.trial(elongation, dt)?,
            Source::Linear(line) => Reaction { force: line.force + line.stiffness * elongation, ..*line },
        };
        self.trial = (elongation, reaction.force);
        Ok(reaction)
    }

    /// The forces and tangents along and across the brace's first direction, when its ends have moved by `offset`.
    pub fn react_on_chord(&mut self, offset: [f64; 3], dt: f64) -> Result<([f64; 3], [f64; 3])> {
        let ([along, a, b], before) = (offset, self.installed.chord);
        let squares = along * (2.0 * before + along) + a * a + b * b;
        let chord = (before * before + squares).sqrt();
        let Reaction { force, stiffness } = self.react(squares / (chord + before), dt)?;
        Ok(([before + along, a, b].map(|part| force * part / chord), [stiffness, 0.0, 0.0]))
    }

    #[inline(always)]
    pub fn commit(&mut self) -> Result<()> {
        let (state, (elongation, force)) = (&mut self.state, self.trial);
        let (mean_force, increment) = (0.5 * (state.force + force), elongation - state.elongation);
        state.work += mean_force * increment;
        raise(&mut state.peak_increment, increment.abs());
        (state.elongation, state.force) = (elongation, force);
        if state.peak_strain > self.installed.rupture_strain {
            return Ok(());
        }
        if elongation > state.peak_elongation {
            state.peak_elongation = elongation;
            raise(&mut state.peak_strain, self.installed.wire.strain(elongation));
        }
        raise(&mut state.peak_force, force);
        state.temperature = match &mut self.source {
            Source::Native(spring) => {
                spring.commit()?;
                spring.kernel.temperature(&spring.states[usize::from(spring.swapped)])
            }
            Source::Foreign(spring, last_increment) => {
                spring.commit()?;
                if force < 0.0 {
                    raise(&mut state.peak_force, -force);
                    raise(&mut state.peak_strain, -self.installed.wire.strain(elongation));
                }
                // Late forces did their work over the step before. The energy that the lag makes then shows in the balance.
                if spring.is_late() {
                    state.work += mean_force * (std::mem::replace(last_increment, increment) - increment);
                }
                spring.temperature().unwrap_or(0.0)
            }
            Source::Linear(_) => 0.0,
        };
        raise(&mut state.peak_temperature, state.temperature);
        Ok(())
    }
}

#[inline(always)]
fn raise(peak: &mut f64, value: f64) {
    *peak = if value > *peak { value } else { *peak };
}
