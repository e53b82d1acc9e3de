//! Ramps and hysterons, and the kernel that sums them.
//!
//! With `x = max(strain - onset, 0)`, a ramp carries `modulus * min(x, width)`. A hysteron carries
//! `modulus * (x - p)`, where its transformed strain `p` moves only as far as it must to stay in `x - width ..= x`.

use serde::{Deserialize, Serialize};

use super::branchless::when;
use super::check::{self, Checked};
use super::lane::Lane;
use super::state::Response;

/// A ramp or a hysteron.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// The strain where it starts to carry stress.
    pub onset: f64,
    /// The further strain after which it carries no more. Infinite where a file leaves it out.
    #[serde(default = "endless", skip_serializing_if = "is_endless")]
    pub width: f64,
    /// For a hysteron, the strain where its transformation finishes: it feels none past that, so its loop closes.
    /// Infinite where a file leaves it out.
    #[serde(default = "endless", skip_serializing_if = "is_endless")]
    pub finish: f64,
    /// Its slope while it takes up strain, Pa.
    #[serde(rename = "modulus_pa")]
    pub modulus: f64,
}

fn endless() -> f64 {
    f64::INFINITY
}

fn is_endless(strain: &f64) -> bool {
    *strain == f64::INFINITY
}

impl Term {
    /// A term with no finish.
    pub fn new(onset: f64, width: f64, modulus: f64) -> Self {
        Self { onset, width, finish: f64::INFINITY, modulus }
    }

    pub(super) fn check(&self) -> Checked {
        check::strain(self.onset, "onset")?;
        check::require(self.width > 0.0, "width", "must be above zero")?;
        check::require(self.finish > 0.0, "finish", "must be above zero")?;
        check::stress(self.modulus, "modulus_pa")
    }

    pub(super) fn carries(&self) -> bool {
        self.modulus != 0.0 && self.width > 0.0
    }

    /// Half the height of its loop as a hysteron: the heat given off for a unit of transformed strain, either way.
    pub(crate) fn friction(&self) -> f64 {
        if self.width.is_finite() { 0.5 * self.modulus * self.width } else { 0.0 }
    }

    /// The strain that it holds as a ramp.
    #[inline(always)]
    pub fn ramp(&self, strain: f64) -> f64 {
        strain.ramp(self.onset, self.width)
    }

    /// The strain that it holds as a hysteron, which moves `transformed`.
    #[inline(always)]
    pub fn hysteron(&self, strain: f64, transformed: &mut f64) -> f64 {
        strain.hysteron([self.onset, self.width, self.finish], transformed)
    }
}

/// A law under fixed conditions as a plain sum: the stress is that of all the ramps and all the hysterons.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Terms {
    /// Ramps, which have no memory. A width may be infinite.
    pub backbone: Vec<Term>,
    /// Hysterons, which unload at once when the strain turns.
    pub loops: Vec<Term>,
}

impl Terms {
    /// The same sum with no loop that carries nothing, or is wider than its finish allows.
    pub(super) fn trimmed(self) -> Self {
        let shortened = |term: Term| Term { width: term.width.min(term.finish - term.onset), ..term };
        Self { loops: self.loops.into_iter().map(shortened).filter(Term::carries).collect(), ..self }
    }

    /// The same sum for a program whose hysterons have no finish: one of negative modulus closes each loop that did.
    pub fn without_finishes(self) -> Self {
        let mut terms = Self { backbone: self.backbone, loops: Vec::new() };
        for Term { onset, width, finish, modulus } in self.loops {
            terms.loops.push(Term::new(onset, width, modulus));
            if finish.is_finite() {
                let closing = (finish - width).max(0.0);
                terms.backbone.push(Term::new(closing, width, modulus));
                terms.loops.push(Term::new(closing, width, -modulus));
            }
        }
        terms
    }
}

pub(super) const LANES: usize = 4;
pub(super) const MAX_RAMPS: usize = 16;
pub(super) const MAX_LOOPS: usize = 12;

/// Terms side by side, so that the compiler steps them in vector registers.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Block {
    onset: [f64; LANES],
    width: [f64; LANES],
    finish: [f64; LANES],
    modulus: [f64; LANES],
    friction: [f64; LANES],
}

/// The stress and the tangent of each lane.
pub(super) type Lanes = ([f64; LANES], [f64; LANES]);

impl Block {
    /// Packs `terms`, and counts the blocks that they fill.
    fn pack<const N: usize>(terms: impl Iterator<Item = Term>) -> ([Self; N], usize) {
        let (mut blocks, mut filled) = ([Self::default(); N], 0);
        for (index, term) in terms.take(N * LANES).enumerate() {
            let (block, lane) = (&mut blocks[index / LANES], index % LANES);
            Term {
                onset: block.onset[lane],
                width: block.width[lane],
                finish: block.finish[lane],
                modulus: block.modulus[lane],
            } = term;
            block.friction[lane] = term.friction();
            filled = index / LANES + 1;
        }
        (blocks, filled)
    }

    pub fn of(terms: impl Iterator<Item = Term>) -> Self {
        Self::pack::<1>(terms).0[0]
    }

    #[inline(always)]
    fn term(&self, lane: usize) -> Term {
        Term {
            onset: self.onset[lane],
            width: self.width[lane],
            finish: self.finish[lane],
            modulus: self.modulus[lane],
        }
    }

    #[inline(always)]
    fn add_ramps(&self, strain: f64, (stress, tangent): &mut Lanes) {
        for lane in 0..LANES {
            let term = self.term(lane);
            let held = term.ramp(strain);
            stress[lane] += term.modulus * held;
            tangent[lane] += when(held == strain - term.onset, term.modulus);
        }
    }

    /// The heat that its hysterons give off between two sets of transformed strains, with the sign of the move.
    #[inline(always)]
    pub fn dissipation(&self, from: &[f64; LANES], to: &[f64; LANES]) -> f64 {
        let [a, b, c, d]: [f64; LANES] = std::array::from_fn(|lane| self.friction[lane] * (to[lane] - from[lane]));
        (a + c) + (b + d)
    }

    /// Adds the hysterons' answers, and returns their transformed strains.
    #[inline(always)]
    pub fn add_loops(&self, from: [f64; LANES], strain: f64, (stress, tangent): &mut Lanes) -> [f64; LANES] {
        let mut to = from;
        for lane in 0..LANES {
            let term = self.term(lane);
            stress[lane] += term.modulus * term.hysteron(strain, &mut to[lane]);
            let elastic = (to[lane] == from[lane]) & (strain >= term.onset) & (strain <= term.finish);
            tangent[lane] += when(elastic, term.modulus);
        }
        to
    }
}

/// The transformed strain of each hysteron.
pub(super) type Transformed = [[f64; LANES]; MAX_LOOPS / LANES];

/// The mean of the hysterons' `transformed` strains, weighted by their moduli.
pub(super) fn mean_transformed(blocks: &[Block], transformed: &[[f64; LANES]]) -> f64 {
    let moduli = || blocks.iter().flat_map(|block| block.modulus);
    let weighted: f64 = moduli().zip(transformed.as_flattened()).map(|(modulus, strain)| modulus * strain).sum();
    weighted / moduli().sum::<f64>().max(f64::MIN_POSITIVE)
}

#[derive(Debug, Clone)]
pub(super) struct TermsKernel {
    backbone: [Block; MAX_RAMPS / LANES],
    pub loops: [Block; MAX_LOOPS / LANES],
    backbone_blocks: usize,
    loop_blocks: usize,
}

impl TermsKernel {
    pub fn new(backbone: impl Iterator<Item = Term>, loops: impl Iterator<Item = Term>) -> Self {
        let ((backbone, backbone_blocks), (loops, loop_blocks)) = (Block::pack(backbone), Block::pack(loops));
        Self { backbone, loops, backbone_blocks, loop_blocks }
    }

    /// Its terms, with each loop in its place in the memory.
    pub fn terms(&self) -> Terms {
        let unpack = |block: &Block| std::array::from_fn::<_, LANES, _>(|lane| block.term(lane));
        let mut loops: Vec<_> = self.loops.iter().flat_map(unpack).collect();
        loops.truncate(loops.iter().rposition(Term::carries).map_or(0, |last| last + 1));
        Terms { backbone: self.backbone.iter().flat_map(unpack).filter(Term::carries).collect(), loops }
    }

    #[inline(always)]
    pub fn dissipation(&self, from: &Transformed, to: &Transformed) -> f64 {
        let blocks = self.loops.iter().zip(from.iter().zip(to)).take(self.loop_blocks);
        blocks.map(|(block, (from, to))| block.dissipation(from, to)).sum::<f64>().abs()
    }

    #[inline(always)]
    pub fn step(&self, from: &Transformed, strain: f64, to: &mut Transformed) -> Response {
        // Half of the wires in a structure are slack at any time, and then nothing is transformed.
        if strain < 0.0 {
            *to = Transformed::default();
            return Response::default();
        }
        let mut lanes = Lanes::default();
        for (block, (from, to)) in self.loops.iter().zip(from.iter().zip(to)).take(self.loop_blocks) {
            *to = block.add_loops(*from, strain, &mut lanes);
        }
        for block in self.backbone.iter().take(self.backbone_blocks) {
            block.add_ramps(strain, &mut lanes);
        }
        let sum = |[a, b, c, d]: [f64; LANES]| (a + c) + (b + d);
        Response { stress: sum(lanes.0), tangent: sum(lanes.1) }
    }
}
