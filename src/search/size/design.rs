//! What sizing varies: the size of the braces at each site.

use std::sync::Arc;

use itertools::Itertools;

use super::sites::Site;
use crate::analysis::Brace;
use crate::search::evaluate::{Encoding, Layout};

/// Lengths are whole millimetres.
pub const PER_METRE: f64 = 1000.0;

/// A type of brace: its count of wires at [`COUNT`], and their working length in millimetres at [`LENGTH`].
pub type Size = [usize; 2];
pub const COUNT: usize = 0;
pub const LENGTH: usize = 1;

/// A brace of more wires would be no brace. This keeps the search for a limit that cannot be met within reason.
const MAX_COUNT: usize = 1_000_000;

#[derive(Debug, Clone)]
pub struct Design {
    pub sites: Arc<[Site]>,
    pub sizes: Vec<Size>,
    /// The index of each site's size. A site is empty if it has none, or if that has no wires.
    pub size_of: Vec<Option<usize>>,
}

impl Design {
    /// Each site has a size of its own, as near to the `wanted` count and length as its rules allow.
    pub fn new(sites: Arc<[Site]>, wanted: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let (sizes, size_of) = (vec![[0; 2]; sites.len()], (0..sites.len()).map(Some).collect());
        let mut design = Self { sites, sizes, size_of };
        wanted.into_iter().enumerate().for_each(|(size, wanted)| design.resize(size, wanted));
        design
    }

    pub fn sites_of(&self, size: usize) -> impl Iterator<Item = &Site> {
        self.sites.iter().zip(&self.size_of).filter(move |(_, own)| **own == Some(size)).map(|(site, _)| site)
    }

    /// How many braces are of this size, or would be if it had wires.
    pub fn braces_of(&self, size: usize) -> usize {
        self.sites_of(size).map(|site| site.positions.len()).sum()
    }

    /// The least and the most that a size may be, at all of its sites.
    pub fn bounds(&self, size: usize) -> [Size; 2] {
        let longest = self.sites_of(size).map(|site| site.lengths[1]).min().unwrap_or(self.sizes[size][LENGTH]);
        let shortest = self.sites_of(size).map(|site| site.lengths[0]).max().unwrap_or(longest).min(longest);
        [[self.sites_of(size).any(|site| site.is_fixed).into(), shortest], [MAX_COUNT, longest]]
    }

    /// Rounds `wanted`, and keeps it within the bounds.
    pub fn resize(&mut self, size: usize, wanted: [f64; 2]) {
        let [least, most] = self.bounds(size);
        self.sizes[size] = [COUNT, LENGTH].map(|part| (wanted[part].round() as usize).clamp(least[part], most[part]));
    }

    /// The size at a site, unless that is empty.
    pub fn size_at(&self, site: usize) -> Option<Size> {
        self.size_of[site].map(|size| self.sizes[size]).filter(|size| size[COUNT] > 0)
    }

    /// The length of all its wires end to end, in millimetres, which its mass is in proportion to.
    pub fn wire(&self) -> f64 {
        self.placed().map(|(_, _, [count, length])| count as f64 * length as f64).sum()
    }

    /// The position, the site and the size of each brace, by position.
    pub fn placed(&self) -> impl Iterator<Item = (usize, usize, Size)> {
        let at_site = |site: usize| {
            let size = self.size_at(site);
            self.sites[site].positions.iter().filter_map(move |&position| Some((position, site, size?)))
        };
        (0..self.sites.len()).flat_map(at_site).sorted()
    }

    pub fn layout(&self) -> Layout {
        self.placed().flat_map(|(position, _, [count, length])| [position, count, length]).collect()
    }

    pub fn braces(&self) -> Vec<Brace> {
        Schedule.braces(&self.layout())
    }
}

/// A layout that lists the position, the count and the length of each brace in turn.
pub struct Schedule;

impl Encoding for Schedule {
    fn canonical(&self, layout: &[usize]) -> Layout {
        layout.into()
    }

    fn braces(&self, layout: &[usize]) -> Vec<Brace> {
        let brace = |&[position, count, length]: &[usize; 3]| Brace {
            position,
            count: count as f64,
            length: Some(length as f64 / PER_METRE),
        };
        layout.as_chunks().0.iter().map(brace).collect()
    }

    fn joined(&self, layout: &[usize]) -> Vec<Brace> {
        self.braces(layout)
    }
}
