//! The layouts that the rules allow, with those that are sure to answer alike taken as one.

use std::collections::HashMap;

use itertools::Itertools;
use rand::RngExt;

use super::rules::{Rules, Unit};
use super::symmetry;
use crate::genetic::Random;
use crate::master::{Problem, Simulator};

/// The class of each unit chosen, rising. The fixed positions are left out.
pub(super) type Layout = Vec<usize>;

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
    /// The class of each unit, in the order of their positions.
    units: Vec<usize>,
    stand_ins: HashMap<usize, usize>,
    /// Each class's mirror image, where the structure and the rules are both symmetric.
    mirror: Option<Vec<usize>>,
    /// How many units there are of one, two and four positions.
    sizes: [usize; 3],
}

impl Space {
    pub fn new(problem: &Problem, rules: Rules) -> Self {
        let stand_ins = symmetry::stand_ins(problem, &rules.positions());
        let (classes, units) = (Vec::new(), Vec::new());
        let mut space = Self { classes, fixed: rules.fixed, units, stand_ins, mirror: None, sizes: [0; 3] };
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
        space
    }

    /// Takes mirror images as one layout, if that is right for this structure.
    pub fn fold(&mut self, simulator: &Simulator<'_>) {
        let Some(images) = symmetry::mirror(simulator) else { return };
        let ports = |positions: &[usize]| self.ports_of(positions.iter().copied());
        let image = |positions: &[usize]| self.ports_of(positions.iter().map(|position| images[position]));
        let kinds = self.classes.iter().map(|class| (ports(&class.units[0]), class.units.len()));
        let kinds: HashMap<_, usize> = kinds.zip(0..).collect();
        let twin = |class: &Class| kinds.get(&(image(&class.units[0]), class.units.len())).copied();
        let keeps_fixed = image(&self.fixed) == ports(&self.fixed);
        self.mirror = self.classes.iter().map(twin).collect::<Option<_>>().filter(|_| keeps_fixed);
    }

    /// The wire counts that the rules allow.
    pub fn counts(&self) -> Vec<usize> {
        let free = self.units.iter().map(|&class| self.classes[class].size()).sum();
        (0..=free).filter(|&count| can_fill(self.sizes, count)).map(|count| count + self.fixed.len()).collect()
    }

    /// The layout that stands for this one and its mirror image.
    pub fn canonical(&self, layout: &Layout) -> Layout {
        let image = self.mirror.as_ref().map(|mirror| layout.iter().map(|&class| mirror[class]).sorted().collect_vec());
        image.filter(|image| image < layout).unwrap_or_else(|| layout.clone())
    }

    /// The positions that hold wires, rising.
    pub fn positions(&self, layout: &[usize]) -> Vec<usize> {
        let units = layout.chunk_by(|a, b| a == b).flat_map(|run| &self.classes[run[0]].units[..run.len()]);
        units.flatten().chain(&self.fixed).copied().sorted().collect()
    }

    /// The same, with each position's stand-in in its place, so that equal braces become one bundle.
    pub fn ports(&self, layout: &[usize]) -> Vec<usize> {
        self.ports_of(self.positions(layout))
    }

    fn ports_of(&self, positions: impl IntoIterator<Item = usize>) -> Vec<usize> {
        positions.into_iter().map(|position| self.stand_ins[&position]).sorted().collect()
    }

    /// An empty layout, to be filled up to one of the [`counts`](Self::counts).
    pub fn draft(&self, wires: usize) -> Draft<'_> {
        Draft { space: self, chosen: Vec::new(), spare: self.sizes, left: wires - self.fixed.len() }
    }

    /// The class of a unit drawn from all.
    pub fn draw(&self, random: &mut Random) -> usize {
        self.units[random.random_range(0..self.units.len())]
    }

    /// As many of the `wanted` classes as fit, in their order. A random one takes the place of each that does not.
    pub fn mend(&self, wanted: impl IntoIterator<Item = usize>, wires: usize, random: &mut Random) -> Vec<usize> {
        let (mut draft, mut wanted) = (self.draft(wires), wanted.into_iter());
        while !draft.is_full() {
            let mut class = wanted.next().unwrap_or_else(|| self.draw(random));
            while !draft.accepts(class) {
                class = self.draw(random);
            }
            draft.push(class);
        }
        draft.chosen
    }

    pub fn random(&self, wires: usize, random: &mut Random) -> Layout {
        self.mend([], wires, random).into_iter().sorted().collect()
    }

    /// Every layout that moves one unit of `layout` elsewhere.
    pub fn swaps<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = Layout> + 'a {
        let slots = (0..layout.len()).dedup_by(|&a, &b| layout[a] == layout[b]);
        slots.cartesian_product(0..self.classes.len()).filter_map(|(slot, class)| self.swap(layout, slot, class))
    }

    /// `layout` with a unit of `class` in `slot`, if one is spare and of the same size.
    pub fn swap(&self, layout: &Layout, slot: usize, class: usize) -> Option<Layout> {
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
