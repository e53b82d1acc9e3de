//! The layouts that the rules allow, with those that are sure to answer alike taken as one.
//!
//! A layout here lists the class of each unit chosen, rising. The fixed positions are left out.

mod ranking;
mod rules;
mod symmetry;

use std::collections::HashMap;

use itertools::{Itertools, chain};
use rand::RngExt;

use super::error::{invalid, require};
use super::evaluate::{Encoding, Layout};
use super::{Method, Options};
use crate::InvalidValue;
use crate::analysis::{Brace, Problem, Simulator};
use crate::genetic::Random;
pub(super) use ranking::{MAX_LAYOUTS, Ranking};
pub(super) use rules::{Rules, Unit};

/// Units of which any one does what another would.
pub(super) struct Class {
    pub units: Vec<Unit>,
}

impl Class {
    /// The positions in one unit.
    pub fn size(&self) -> usize {
        self.units[0].len()
    }
}

pub(super) struct Space {
    pub classes: Vec<Class>,
    pub fixed: Vec<usize>,
    /// What goes in each position.
    brace: Brace,
    /// The class of each unit, in the order of their positions.
    units: Vec<usize>,
    /// For each position, the first that answers as it does.
    stand_ins: HashMap<usize, usize>,
    /// Each class's mirror image, where the structure and the rules are both symmetric.
    mirror: Option<Vec<usize>>,
    /// How many units there are of one, two and four positions.
    sizes: [usize; 3],
}

impl Space {
    pub fn new(problem: &Problem, brace: Brace, options: &Options) -> Result<Self, InvalidValue> {
        let rules = Rules::new(problem, options)?;
        let fixed = rules.fixed.into_iter().flatten().sorted().collect_vec();
        let stand_ins = symmetry::stand_ins(problem, rules.units.iter().flatten().chain(&fixed).copied().sorted());
        let (classes, units) = (Vec::new(), Vec::new());
        let mut space = Self { classes, fixed, brace, units, stand_ins, mirror: None, sizes: [0; 3] };
        let mut by_ports = HashMap::new();
        for unit in rules.units {
            let class = *by_ports.entry(space.ports_of(unit.iter().copied())).or_insert(space.classes.len());
            if class == space.classes.len() {
                space.classes.push(Class { units: Vec::new() });
            }
            space.sizes[unit.len().ilog2() as usize] += 1;
            space.units.push(class);
            space.classes[class].units.push(unit);
        }
        Ok(space)
    }

    /// Every position that may hold a brace, rising.
    pub fn all_positions(&self) -> Vec<usize> {
        self.stand_ins.keys().copied().sorted().collect()
    }

    /// Takes mirror images as one layout, if that is right for this structure.
    pub fn pair_mirror_images(&mut self, simulator: &Simulator<'_>) {
        let Some(images) = symmetry::mirror(simulator) else { return };
        let ports = |positions: &[usize]| self.ports_of(positions.iter().copied());
        let image = |positions: &[usize]| self.ports_of(positions.iter().map(|position| images[position]));
        let kinds = self.classes.iter().map(|class| (ports(&class.units[0]), class.units.len()));
        let kinds: HashMap<_, usize> = kinds.zip(0..).collect();
        let twin = |class: &Class| kinds.get(&(image(&class.units[0]), class.units.len())).copied();
        let keeps_fixed = image(&self.fixed) == ports(&self.fixed);
        self.mirror = self.classes.iter().map(twin).collect::<Option<_>>().filter(|_| keeps_fixed);
    }

    /// The counts of braces that the rules allow.
    pub fn counts(&self) -> Vec<usize> {
        let free = self.units.iter().map(|&class| self.classes[class].size()).sum();
        (0..=free).filter(|&count| can_fill(self.sizes, count)).map(|count| count + self.fixed.len()).collect()
    }

    /// Those of them that `options` asks for, rising. There is at least one.
    pub fn wanted_counts(&self, options: &Options) -> Result<Vec<usize>, InvalidValue> {
        let possible = self.counts();
        let Some(wanted) = &options.wires else { return Ok(possible) };
        let listed = match possible.as_slice() {
            [a, b, c, _, .., last] => format!("{a}, {b}, {c}, ... {last}"),
            few => few.iter().join(", "),
        };
        let impossible = |wanted| format!("cannot be met: no layout has {wanted} braces, as the rules allow {listed}");
        let counts = wanted.among(&possible).map_err(|wanted| invalid("wires", impossible(wanted)))?;
        for &braces in counts.iter().filter(|_| options.method == Method::Exhaustive) {
            let cause = format!("cannot try every layout of {braces} braces: use `auto`, or allow fewer positions");
            require(Ranking::new(self, braces).len() <= MAX_LAYOUTS, "method", cause)?;
        }
        Ok(counts)
    }

    /// The positions that hold braces, rising.
    pub fn positions(&self, layout: &[usize]) -> Vec<usize> {
        let units = layout.chunk_by(|a, b| a == b).flat_map(|run| &self.classes[run[0]].units[..run.len()]);
        units.flatten().chain(&self.fixed).copied().sorted().collect()
    }

    fn ports_of(&self, positions: impl IntoIterator<Item = usize>) -> Vec<usize> {
        positions.into_iter().map(|position| self.stand_ins[&position]).sorted().collect()
    }

    /// An empty layout, to be filled up to one of the [`counts`](Self::counts).
    pub fn draft(&self, braces: usize) -> Draft<'_> {
        Draft { space: self, chosen: Vec::new(), spare: self.sizes, left: braces - self.fixed.len() }
    }

    /// The class of a unit drawn from all.
    pub fn draw(&self, random: &mut Random) -> usize {
        self.units[random.random_range(0..self.units.len())]
    }

    /// As many of the `wanted` classes as fit, in their order. A random one takes the place of each that does not.
    pub fn mend(&self, wanted: impl IntoIterator<Item = usize>, braces: usize, random: &mut Random) -> Vec<usize> {
        let (mut draft, mut wanted) = (self.draft(braces), wanted.into_iter());
        while !draft.is_full() {
            let mut class = wanted.next().unwrap_or_else(|| self.draw(random));
            while !draft.accepts(class) {
                class = self.draw(random);
            }
            draft.push(class);
        }
        draft.chosen
    }

    pub fn random(&self, braces: usize, random: &mut Random) -> Layout {
        self.mend([], braces, random).into_iter().sorted().collect()
    }

    /// `layout` with one unit moved at random, unless it lands where there is no room.
    pub fn moved(&self, layout: &Layout, random: &mut Random) -> Option<Layout> {
        let slot = (!layout.is_empty()).then(|| random.random_range(0..layout.len()))?;
        let class = self.draw(random);
        if self.classes[class].size() == self.classes[layout[slot]].size() {
            return self.swap(layout, slot, class);
        }
        let wanted = chain!([&class], &layout[slot + 1..], &layout[..slot]).copied();
        Some(self.mend(wanted, self.positions(layout).len(), random).into_iter().sorted().collect())
    }

    /// Every layout that moves one unit of `layout` elsewhere.
    pub fn swaps<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = Layout> + 'a {
        let slots = (0..layout.len()).dedup_by(|&a, &b| layout[a] == layout[b]);
        slots.cartesian_product(0..self.classes.len()).filter_map(|(slot, class)| self.swap(layout, slot, class))
    }

    /// `layout` with a unit of `class` in `slot`, if one is spare and of the same size.
    fn swap(&self, layout: &Layout, slot: usize, class: usize) -> Option<Layout> {
        let fits = class != layout[slot] && self.classes[class].size() == self.classes[layout[slot]].size();
        (fits && self.has_spare(layout, class)).then(|| {
            let mut swapped = layout.clone();
            swapped.remove(slot);
            swapped.insert(swapped.partition_point(|&other| other < class), class);
            swapped
        })
    }

    fn has_spare(&self, chosen: &[usize], class: usize) -> bool {
        chosen.iter().filter(|&&other| other == class).count() < self.classes[class].units.len()
    }
}

impl Encoding for Space {
    fn canonical(&self, layout: &[usize]) -> Layout {
        let image = self.mirror.as_ref().map(|mirror| layout.iter().map(|&class| mirror[class]).sorted().collect_vec());
        image.filter(|image| image[..] < *layout).unwrap_or_else(|| layout.into())
    }

    fn braces(&self, layout: &[usize]) -> Vec<Brace> {
        self.positions(layout).into_iter().map(|position| Brace { position, ..self.brace }).collect()
    }

    fn joined(&self, layout: &[usize]) -> Vec<Brace> {
        self.ports_of(self.positions(layout)).into_iter().map(|position| Brace { position, ..self.brace }).collect()
    }
}

/// A layout in the making, which can always be completed.
pub(super) struct Draft<'a> {
    space: &'a Space,
    pub chosen: Vec<usize>,
    spare: [usize; 3],
    left: usize,
}

impl Draft<'_> {
    pub fn is_full(&self) -> bool {
        self.left == 0
    }

    pub fn accepts(&self, class: usize) -> bool {
        let (size, mut spare) = (self.space.classes[class].size(), self.spare);
        size <= self.left && self.space.has_spare(&self.chosen, class) && {
            spare[size.ilog2() as usize] -= 1;
            can_fill(spare, self.left - size)
        }
    }

    pub fn push(&mut self, class: usize) {
        let size = self.space.classes[class].size();
        self.spare[size.ilog2() as usize] -= 1;
        self.left -= size;
        self.chosen.push(class);
    }
}

/// Whether so many units of one, two and four positions can make `count`. Each size divides the next, so the largest
/// can be taken first.
fn can_fill(units: [usize; 3], count: usize) -> bool {
    units.iter().zip([1, 2, 4]).rev().fold(count, |left, (&units, size)| left - size * units.min(left / size)) == 0
}
