//! The wires of one register's worth of layouts.

use pulp::Simd;

use super::BatchLaw;
use crate::law::{Lane, Term};
use crate::solver::wide::Wide;

/// A law's constants, in single precision and for one length of step.
struct Constants {
    /// As onset, width, finish and modulus, and for a hysteron its friction too.
    ramps: Vec<[f32; 5]>,
    loops: Vec<[f32; 5]>,
    heat: Option<Heat>,
}

/// The heat balance of [`Kernel`](crate::law::Kernel), in terms of the rise of the plateaus.
#[derive(Clone, Copy)]
struct Heat {
    modulus: f32,
    compliance: f32,
    /// The rise at the air's temperature, and the slope times that temperature.
    at_rest: f32,
    latent: f32,
    /// The share of the further rise that a step leaves, and the rise for a unit of heat that is released in one.
    kept: f32,
    per_heat: f32,
}

/// What heat adds to the memory of a brace.
#[derive(Clone, Copy)]
struct Warmth<S: Simd> {
    /// The rise of the plateaus by self-heating, now and at the last step.
    rise: [Wide<S>; 2],
    transformed: Wide<S>,
    /// The sum of the hysterons' transformed strains times their friction. All move one way in a step.
    friction: Wide<S>,
}

/// The wires of each brace.
pub(super) struct Wires<S: Simd> {
    constants: Constants,
    /// The transformed strain of each hysteron of each brace.
    pub memory: Vec<Wide<S>>,
    warmths: Vec<Warmth<S>>,
}

impl<S: Simd> Wires<S> {
    pub fn new(law: &BatchLaw, step: f64, braces: usize, zero: Wide<S>) -> Self {
        let narrow = |term: &Term| {
            [term.onset, term.width, term.finish, term.modulus, term.friction()].map(|value| value as f32)
        };
        let [ramps, loops] = [&law.terms.backbone, &law.terms.loops].map(|terms| terms.iter().map(narrow).collect());
        let heat = law.thermal.map(|thermal| {
            let [of_warming, of_release] = thermal.heat_left(step);
            Heat {
                modulus: thermal.modulus as f32,
                compliance: thermal.compliance as f32,
                at_rest: thermal.shift as f32,
                latent: (thermal.slope * law.temperature) as f32,
                kept: of_warming as f32,
                per_heat: (thermal.slope * of_release * thermal.per_capacity) as f32,
            }
        });
        Self {
            constants: Constants { ramps, loops, heat },
            memory: vec![zero; braces * law.terms.loops.len()],
            warmths: vec![Warmth { rise: [zero; 2], transformed: zero, friction: zero }; braces],
        }
    }

    /// Forgets any heat, as while the structure settles.
    pub fn cool(&mut self) {
        self.warmths.iter_mut().for_each(|warmth| warmth.rise = [warmth.transformed.zero(); 2]);
    }

    /// The stress of a `brace` at `strain`, which moves its memory. A wire never pushes.
    ///
    /// The rise of the plateaus is extrapolated through the step, as the forces are.
    #[inline(always)]
    pub fn stress(&mut self, brace: usize, strain: Wide<S>) -> Wide<S> {
        let (zero, constants) = (strain.zero(), &self.constants);
        let memory = &mut self.memory[brace * constants.loops.len()..];
        let Some(heat) = constants.heat else { return constants.sum(strain, memory)[0].larger(zero) };
        let Warmth { rise: [rise, last_rise], transformed: before, friction: friction_before } = self.warmths[brace];
        let shift = zero.all(heat.at_rest) + (rise + rise - last_rise);
        // A slack wire stays as long as its transformation strain has made it.
        let own = strain.larger(before).larger(zero).plus_scaled(-heat.compliance, shift);
        let [stress, friction] = constants.sum(own, memory);
        let stress = stress.plus_scaled(heat.modulus, own.smaller(zero));
        let transformed = own.plus_scaled(-heat.compliance, stress);
        let released = (friction - friction_before).abs().plus(zero.all(heat.latent) + rise, transformed - before);
        let risen = (rise * zero.all(heat.kept)).plus_scaled(heat.per_heat, released);
        self.warmths[brace] = Warmth { rise: [risen, rise], transformed, friction };
        // The stress of the spring in series, which is none in a slack wire.
        ((strain - transformed) * zero.all(heat.modulus)).smaller(stress + shift).larger(zero)
    }
}

impl Constants {
    /// The stress of the terms, and the friction of [`Warmth`].
    #[inline(always)]
    fn sum<S: Simd>(&self, strain: Wide<S>, memory: &mut [Wide<S>]) -> [Wide<S>; 2] {
        let (mut stress, mut all_friction) = (strain.zero(), strain.zero());
        for &[onset, width, _, modulus, _] in &self.ramps {
            stress = stress.plus_scaled(modulus, strain.ramp(strain.all(onset), strain.all(width)));
        }
        for (&[onset, width, finish, modulus, friction], transformed) in self.loops.iter().zip(memory) {
            let held = strain.hysteron([strain.all(onset), strain.all(width), strain.all(finish)], transformed);
            stress = stress.plus_scaled(modulus, held);
            all_friction = all_friction.plus_scaled(friction, *transformed);
        }
        [stress, all_friction]
    }
}
