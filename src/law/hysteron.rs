//! A non-negative sum of hysterons on a rising piecewise-linear backbone.

use super::{Response, State};

/// A ramp that starts at the strain `onset` and saturates after a further `width`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    pub onset: f64,
    pub width: f64,
    pub modulus: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Hysterons {
    /// Ramps with no memory.
    pub backbone: Vec<Term>,
    /// Ramps that unload at once when the strain turns.
    pub loops: Vec<Term>,
}

impl Hysterons {
    #[inline(always)]
    pub fn step(&self, from: &State, strain: f64, to: &mut State) -> Response {
        let mut response = Response::default();
        let mut add = |term: &Term, free: f64| {
            let held = free.max(0.0).min(term.width);
            response.stress += term.modulus * held;
            if held == free && strain > term.onset {
                response.tangent += term.modulus;
            }
            held
        };
        for term in &self.backbone {
            add(term, strain - term.onset);
        }
        for ((term, old), new) in self.loops.iter().zip(&from.memory).zip(&mut to.memory) {
            *new = add(term, old + (strain.max(term.onset) - from.strain.max(term.onset)));
        }
        to.strain = strain;
        response
    }
}
