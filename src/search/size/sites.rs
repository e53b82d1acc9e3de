//! Where the braces go. Each storey has one site, or one for each direction, whose braces share a size.
//!
//! The bays of a storey differ only by the give of their columns and by twist. A static push shows both, so the bays are
//! chosen with no shaking.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::SizeOptions;
use super::design::PER_METRE;
use crate::InvalidValue;
use crate::analysis::Problem;
use crate::search::error::require;
use crate::search::evaluate::Models;
use crate::search::space::{Rules, Unit};
use crate::search::strategy::statics::Statics;

/// By default, the shortest working length is this share of the brace.
const SHORTEST_SHARE: f64 = 0.05;

/// The bays are chosen for braces that add this share to their storey's stiffness, which is typical of a retrofit.
const TYPICAL_STIFFENING: f64 = 0.5;

/// Sways that differ by less than this share are the same, and the first bay is then taken.
const SAME_SWAY: f64 = 1e-6;

#[derive(Debug, Clone, PartialEq)]
pub struct Site {
    pub positions: Vec<usize>,
    /// Among the storeys of each axis.
    pub storey: usize,
    /// Whether it must have wires.
    pub is_fixed: bool,
    /// The shortest and the longest wire, in millimetres.
    pub lengths: [usize; 2],
    /// The storey's stiffness over that which a spring in each of the taut positions adds for each N/m of its own.
    pub equal_stiffness: f64,
}

/// What may be built, before any bay is chosen.
pub struct Candidates {
    rules: Rules,
    lengths: BTreeMap<usize, [usize; 2]>,
}

/// The units that could make up one site.
#[derive(Default)]
struct Choice<'a> {
    fixed: Vec<&'a Unit>,
    free: Vec<&'a Unit>,
}

impl Candidates {
    /// A brace that is too short for the shortest wire is left out.
    pub fn new(problem: &Problem, options: &SizeOptions) -> Result<Self, InvalidValue> {
        let mut rules = Rules::new(problem, &options.shared())?;
        let range = |position: usize| {
            let chord = problem.structure.positions[position - 1].length;
            let [shortest, longest] =
                options.lengths.map_or([SHORTEST_SHARE * chord, chord], |ends| ends.map(|end| end.0));
            let millimetres = |length: f64| (length * PER_METRE).round().max(1.0) as usize;
            [millimetres(shortest), millimetres(longest).min((chord * PER_METRE) as usize)]
        };
        let fits = |unit: &Unit| unit.iter().all(|&position| range(position).is_sorted());
        rules.units.retain(fits);
        require(rules.fixed.iter().all(fits), "lengths", "are longer than a brace that is fixed")?;
        require(rules.units.len() + rules.fixed.len() > 0, "lengths", "are longer than any brace that is allowed")?;
        let lengths =
            rules.units.iter().chain(&rules.fixed).flatten().map(|&position| (position, range(position))).collect();
        Ok(Self { rules, lengths })
    }

    /// Every position that may hold a brace, rising.
    pub fn positions(&self) -> Vec<usize> {
        self.lengths.keys().copied().collect()
    }

    /// The sites, each with up to so many `bays`. The `models` must have a port for each of the positions.
    pub fn sites(&self, models: &Models<'_>, bays: usize) -> Arc<[Site]> {
        let positions = self.positions();
        let port = |position: &usize| positions.partition_point(|other| other < position);
        let mut statics = Statics::new(models);
        statics.springs.fill(1.0);
        let roles = (0..positions.len()).map(|port| statics.role(port)).collect_vec();
        // Opposed braces work in turn, so half of a site's count where it has both.
        let directions = |unit: &[usize]| unit.iter().map(|at| roles[port(at)].rises).sorted().dedup().collect_vec();
        let effect =
            |unit: &[usize]| unit.iter().map(|at| roles[port(at)].effect).sum::<f64>() / directions(unit).len() as f64;

        let mut choices: BTreeMap<_, Choice<'_>> = BTreeMap::new();
        let key = |unit: &Unit| (roles[port(&unit[0])].storey, directions(unit));
        self.rules.fixed.iter().for_each(|unit| choices.entry(key(unit)).or_default().fixed.push(unit));
        self.rules.units.iter().for_each(|unit| choices.entry(key(unit)).or_default().free.push(unit));

        let mut taken = self.rules.fixed.iter().flatten().map(port).collect_vec();
        let site = |((storey, _), choice): ((usize, _), Choice<'_>)| {
            let units = || choice.fixed.iter().chain(&choice.free);
            let best_effect = units().map(|unit| effect(unit)).fold(f64::MIN_POSITIVE, f64::max);
            let spring = TYPICAL_STIFFENING / (best_effect * bays.min(units().count()) as f64);
            units().copied().flatten().for_each(|at| statics.springs[port(at)] = spring);
            let positions = choice.pick(bays, |unit| unit.iter().map(port).collect(), &statics, &mut taken);
            let ends = |end: usize| positions.iter().map(move |position| self.lengths[position][end]);
            let longest = ends(1).min().unwrap_or(1);
            Site {
                storey,
                is_fixed: !choice.fixed.is_empty(),
                lengths: [ends(0).max().unwrap_or(1).min(longest), longest],
                equal_stiffness: effect(&positions).max(f64::MIN_POSITIVE).recip(),
                positions,
            }
        };
        choices.into_iter().map(site).collect()
    }
}

impl Choice<'_> {
    /// The positions of the fixed units, and of those that cut the sway most beside the ports that are `taken`.
    fn pick(
        &self,
        bays: usize,
        ports: impl Fn(&Unit) -> Vec<usize>,
        statics: &Statics,
        taken: &mut Vec<usize>,
    ) -> Vec<usize> {
        let (mut chosen, mut free) = (self.fixed.clone(), self.free.clone());
        while chosen.len() < bays {
            let sway = |unit: &&Unit| statics.sway(taken.iter().copied().chain(ports(unit))).total;
            let better = |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 - SAME_SWAY { next } else { best };
            let Some((best, _)) = free.iter().map(sway).enumerate().reduce(better) else { break };
            taken.extend(ports(free[best]));
            chosen.push(free.remove(best));
        }
        chosen.into_iter().flatten().copied().sorted().collect()
    }
}
