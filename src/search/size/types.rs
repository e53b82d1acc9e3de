//! Keeping to a few types of brace.

use itertools::Itertools;
use rand::RngExt;

use super::descent::scale;
use super::design::{COUNT, Design, LENGTH};
use crate::genetic::Random;

/// `design` with no more than so many `types`.
///
/// Again and again it joins the two sizes that differ by the least wire, or empties the lightest if that is less.
pub fn with_types(design: &Design, types: usize) -> Design {
    let mut design = design.clone();
    for site in 0..design.sites.len() {
        design.size_of[site] = design.size_at(site).and(design.size_of[site]);
    }
    loop {
        let used = design.size_of.iter().flatten().copied().unique().collect_vec();
        let joins = used.iter().array_combinations().map(|[&from, &to]| joined(&design, from, Some(to)));
        let may_go = used.iter().filter(|&&size| design.bounds(size)[0][COUNT] == 0);
        let options = joins.chain(may_go.map(|&size| joined(&design, size, None)));
        match options.min_by(|a, b| distance(&design, a).total_cmp(&distance(&design, b))) {
            Some(nearest) if used.len() > types => design = nearest,
            _ => return design,
        }
    }
}

/// The sites of the size `from` take the size `to`, which grows to serve both, or are emptied.
fn joined(design: &Design, from: usize, to: Option<usize>) -> Design {
    let mut joined = design.clone();
    joined.size_of.iter_mut().filter(|size| **size == Some(from)).for_each(|size| *size = to);
    if let Some(to) = to {
        joined.resize(to, [COUNT, LENGTH].map(|part| design.sizes[from][part].max(design.sizes[to][part]) as f64));
    }
    joined
}

/// The wire that is added or taken away.
fn distance(a: &Design, b: &Design) -> f64 {
    (a.wire() - b.wire()).abs()
}

/// Gives one site another of the types in use or empties it, or else scales the counts.
pub fn retype(design: &Design, random: &mut Random) -> Design {
    if random.random() {
        return scale(design, random);
    }
    let (mut changed, site) = (design.clone(), random.random_range(0..design.sites.len()));
    let used = design.size_of.iter().copied().filter(Option::is_some).unique();
    let others = used
        .chain((!design.sites[site].is_fixed).then_some(None))
        .filter(|&size| size != design.size_of[site])
        .collect_vec();
    if !others.is_empty() {
        changed.size_of[site] = others[random.random_range(0..others.len())];
    }
    // The new site may have other bounds.
    changed.size_of[site].into_iter().for_each(|size| changed.resize(size, design.sizes[size].map(|part| part as f64)));
    changed
}
