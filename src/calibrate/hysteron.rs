//! Fitting the hysteron law, a term at a time.
//!
//! Each station starts as its best flag. The term of a fixed dictionary that would gain most over all stations is
//! then added to each, and every term is moved to its best place, until a further term gains little. So a plain flag
//! comes back as one, and what the tests do not show stays like a flag.

use itertools::{Itertools, iproduct};

use super::data::Data;
use super::least_squares::LevenbergMarquardt;
use super::sum::{FINISH, HEIGHT, Kind, Shape, TermSum};
use super::{augmentation, flag};
use crate::law::{Flag, Hysteron, Law, Station, Term};
use crate::series::{mean, rounded};

/// With the final slope, these fill the kernel's vector lanes exactly.
const MAX_RAMPS: usize = 7;
pub(super) const MAX_LOOPS: usize = 8;
/// A term must remove this share of the squared error.
const MIN_GAIN: f64 = 0.02;
/// A relative RMSE below any load cell's.
const EXACT: f64 = 2e-4;

/// A lower term is idle, and a later finish is none, as shares of the peak stress and of the tested strain.
const MIN_HEIGHT: f64 = 1e-6;
const MAX_FINISH: f64 = 0.995;

/// What moving a term by the whole tested strain, or the whole peak stress, costs as a relative RMSE.
const TIE: f64 = 0.01;

const ROUGH: LevenbergMarquardt = LevenbergMarquardt::new(12, 3e-3);
const FINE: LevenbergMarquardt = LevenbergMarquardt::new(60, 3e-4);

/// Terms of unit height, on a grid of 32nds of the tested strain that is finest where a wire is elastic.
fn dictionary() -> Vec<(Kind, Shape)> {
    let onsets = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 23, 26, 28, 30];
    let widths = [1, 2, 3, 4, 6, 8, 12, 16, 24];
    let kinds = [(Kind::Ramp, 0), (Kind::Open, 0), (Kind::Closed, 2), (Kind::Closed, 6), (Kind::Closed, 14)];
    let entries = iproduct!(kinds, onsets, widths).filter(|((_, length), onset, width)| onset + width + length <= 32);
    let entry = |((kind, length), onset, width): ((Kind, u8), u8, u8)| {
        (kind, [onset, width, onset + width + length, 32].map(|step| f64::from(step) / 32.0))
    };
    entries.map(entry).collect()
}

/// The best law with at most `max_loops` hysterons.
pub(super) fn fit(data: &Data, max_loops: usize) -> Hysteron {
    let data = &augmentation::augmented(data);
    let stations =
        data.stations().map(|own| Data { peak_strain: data.peak_strain, ..Data::new(own.to_vec()) }).collect_vec();
    let flags = stations.iter().map(flag::fit).collect_vec();
    let kind = if flags.iter().all(|flag| flag.hardening_strain.is_some()) { Kind::Closed } else { Kind::Open };
    let mut sums = stations.iter().zip(&flags).map(|(data, flag)| from_flag(data, flag, kind)).collect_vec();

    let dictionary = dictionary();
    let candidates = sums.iter().map(|sum| sum.candidates(&dictionary)).collect_vec();

    let mut cost = refine(&mut sums, ROUGH);
    let mut refused = Vec::new();
    for _ in 0..2 * (MAX_RAMPS + max_loops) {
        if cost < EXACT * EXACT * data.traces.len() as f64 {
            break;
        }
        let ramps = sums[0].kinds.iter().filter(|&&kind| kind == Kind::Ramp).count();
        let has_room =
            |kind| if kind == Kind::Ramp { ramps < MAX_RAMPS } else { sums[0].kinds.len() - ramps < max_loops };
        let gains = sums.iter().zip(&candidates).map(|(sum, candidates)| sum.gains(candidates)).collect_vec();
        let gain = |entry: usize| gains.iter().map(|gains| gains[entry]).sum::<f64>();
        let open = dictionary.iter().positions(|(kind, _)| has_room(*kind) && !refused.contains(kind));
        let best = open.max_by(|&a, &b| gain(a).total_cmp(&gain(b))).map(|entry| dictionary[entry]);
        let Some((kind, [onset, width, finish, _])) = best else { break };
        let mut grown = sums.clone();
        grown.iter_mut().for_each(|sum| sum.push(kind, [onset, width, finish, 0.0]));
        match refine(&mut grown, ROUGH) {
            less if less < (1.0 - MIN_GAIN) * cost => (sums, cost, refused) = (grown, less, Vec::new()),
            _ => refused.push(kind),
        }
    }
    refine(&mut sums, FINE);
    Hysteron::unchecked(sums.iter().map(finished).collect())
}

/// The flag as three ramps and one hysteron of this `kind`.
fn from_flag<'a>(data: &'a Data, flag: &Flag, kind: Kind) -> TermSum<'a> {
    let upper = flag.activation_stress.0 / flag.modulus.0 / data.peak_strain;
    let lower = (1.0 - flag.beta) * upper;
    let hardening = flag.hardening_strain.map_or(1.0, |strain| strain.0 / data.peak_strain);
    let softening = flag.modulus.0 - flag.plateau_modulus.0;
    let narrowest = (upper / 4.0).min(1.0 / 64.0);
    let mut sum = TermSum { data, kinds: Vec::new(), shapes: Vec::new(), narrowest, ties: Vec::new() };
    for (kind, onset, end, modulus) in [
        (Kind::Ramp, 0.0, hardening, flag.plateau_modulus.0),
        (Kind::Ramp, 0.0, lower, softening),
        (Kind::Ramp, hardening, 1.0, flag.martensite_modulus.unwrap_or_default().0),
        (kind, lower, upper, softening),
    ] {
        sum.push(kind, [onset, end - onset, hardening, modulus * (end - onset) * data.peak_strain / data.peak_stress]);
    }
    sum
}

/// Refines every station, drops what is idle at all of them, and returns the squared error.
fn refine(sums: &mut [TermSum], optimiser: LevenbergMarquardt) -> f64 {
    tie(sums);
    let cost = sums.iter_mut().map(|sum| sum.refine(optimiser)).sum();
    for term in (0..sums[0].kinds.len()).rev() {
        let idle = sums.iter().all(|sum| sum.shapes[term][HEIGHT] < MIN_HEIGHT) && sums[0].kinds.len() > 1;
        let unfinished =
            sums[0].kinds[term] == Kind::Closed && sums.iter().all(|sum| sum.shapes[term][FINISH] > MAX_FINISH);
        for sum in sums.iter_mut() {
            if idle {
                sum.kinds.remove(term);
                sum.shapes.remove(term);
            } else if unfinished {
                sum.kinds[term] = Kind::Open;
            }
        }
    }
    cost
}

/// Draws each term towards its mean over the stations.
///
/// A term then has the same role at every station, so that it can be interpolated between them.
fn tie(sums: &mut [TermSum]) {
    let usual = |index: usize| mean(&sums.iter().map(|sum| sum.shapes.as_flattened()[index]).collect_vec());
    let ties = (0..sums[0].shapes.as_flattened().len()).map(|index| (usual(index), TIE)).collect_vec();
    if sums.len() > 1 {
        sums.iter_mut().for_each(|sum| sum.ties.clone_from(&ties));
    }
}

/// The station as stored: every term ends with the tests, and one last ramp goes on from there.
fn finished(sum: &TermSum) -> Station {
    let (mut station, reach) = (sum.station(&sum.shapes), sum.data.peak_strain);
    for term in station.backbone.iter_mut().chain(&mut station.loops) {
        term.width = term.width.min(reach - term.onset);
        for value in [&mut term.onset, &mut term.width, &mut term.finish, &mut term.modulus] {
            *value = rounded(*value);
        }
    }
    let kernel = Law::Hysteron(Hysteron::unchecked(vec![station.clone()])).kernel(sum.data.traces[0].conditions());
    station.backbone.push(Term::new(rounded(reach), f64::INFINITY, sum.data.final_modulus(&kernel).0));
    station
}
