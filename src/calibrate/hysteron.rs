//! Fitting the hysteron law, a term at a time.
//!
//! Each station starts as its best flag. The term of a fixed dictionary that would gain most over all stations is
//! then added to each, and every term is moved to its best place, until a further term gains little. So a plain flag
//! comes back as one, and what the tests do not show stays like a flag.

use itertools::{Itertools, iproduct};
use nalgebra::DMatrix;

use super::data::Data;
use super::flag;
use super::least_squares::{Bounds, Descent, Problem, difference};
use super::series::{mean, rounded};
use super::trace::Trace;
use crate::law::{Flag, Hysteron, Law, Station, Term};
use crate::units::{Rate, Temperature};

/// With the final slope, these fill the kernel's vector lanes exactly.
const MOST_RAMPS: usize = 7;
pub(super) const MOST_LOOPS: usize = 8;
/// A term must remove this share of the squared error.
const LEAST_GAIN: f64 = 0.02;
/// A relative RMSE below any load cell's.
const EXACT: f64 = 2e-4;
/// As a share of the tested strain. Anything narrower would fit noise with a spike of stiffness.
const NARROWEST: f64 = 1.0 / 64.0;

/// The dictionary, in 32nds of the tested strain.
const ONSETS: [f64; 19] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 10., 12., 14., 16., 18., 20., 23., 26., 28., 30.];
const WIDTHS: [f64; 9] = [1., 2., 3., 4., 6., 8., 12., 16., 24.];

const ROUGHLY: Descent = Descent::new(12, 3e-3);
const FINELY: Descent = Descent::new(60, 3e-4);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Ramp,
    Loop,
}

/// The fit at one station.
///
/// Its parameters are the finish, then each term's onset, width and full stress, over the peak strain and stress.
#[derive(Clone)]
struct StationFit<'a> {
    data: &'a Data,
    kinds: Vec<Kind>,
    parameters: Vec<f64>,
}

/// A finish that no strain reaches.
const NEVER: f64 = 2.0;

impl<'a> StationFit<'a> {
    fn from_flag(data: &'a Data, flag: &Flag, finishes: bool) -> Self {
        let [lower, upper] = knees(flag, data);
        let to_stress = data.reach / data.peak_stress;
        let (plateau, softening) = (flag.plateau_modulus.0, flag.modulus.0 - flag.plateau_modulus.0);
        let hardening = flag.hardening_strain.map_or(1.0, |strain| strain.0 / data.reach);
        let mut fit = Self { data, kinds: Vec::new(), parameters: vec![if finishes { hardening } else { NEVER }] };
        for (kind, onset, end, modulus) in [
            (Kind::Ramp, 0.0, hardening, plateau),
            (Kind::Ramp, 0.0, lower, softening),
            (Kind::Ramp, hardening, 1.0, flag.martensite_modulus.unwrap_or_default().0),
            (Kind::Loop, lower, upper, softening),
        ] {
            fit.push(kind, [onset, end - onset, modulus * (end - onset) * to_stress]);
        }
        fit
    }

    fn push(&mut self, kind: Kind, term: [f64; 3]) {
        self.kinds.push(kind);
        self.parameters.extend(term);
    }

    fn terms<'p>(&'p self, parameters: &'p [f64]) -> impl Iterator<Item = (Kind, &'p [f64])> {
        self.kinds.iter().copied().zip(parameters[1..].chunks(3))
    }

    fn term(&self, scaled: &[f64]) -> Term {
        let width = scaled[1] * self.data.reach;
        Term { onset: scaled[0] * self.data.reach, width, modulus: scaled[2] * self.data.peak_stress / width }
    }

    /// One term's part of the residuals.
    fn column(&self, kind: Kind, scaled: &[f64], finish: f64) -> Vec<f64> {
        let (term, finish) = (self.term(scaled), finish * self.data.reach);
        let mut column = Vec::new();
        for trace in &self.data.traces {
            let (strains, mut transformed) = (trace.strain.iter(), 0.0);
            match kind {
                Kind::Ramp => trace.weigh(strains.map(|&strain| term.modulus * term.ramp(strain)), &mut column),
                Kind::Loop => trace.weigh(
                    strains.map(|&strain| term.modulus * term.hysteron(strain.min(finish), &mut transformed)),
                    &mut column,
                ),
            }
        }
        column
    }

    fn station(&self, parameters: &[f64]) -> Station {
        let of = |wanted| self.terms(parameters).filter(move |term| term.0 == wanted).map(|term| self.term(term.1));
        Station {
            temperature: self.data.traces[0].temperature.map(Temperature),
            rate: self.data.traces[0].rate.map(Rate),
            finish: if parameters[0] < NEVER { parameters[0] * self.data.reach } else { f64::INFINITY },
            backbone: of(Kind::Ramp).collect(),
            loops: of(Kind::Loop).collect(),
        }
    }

    fn polish(&mut self, descent: Descent) -> f64 {
        let finish = if self.parameters[0] < NEVER { [0.05, 1.0] } else { [NEVER; 2] };
        let term: [Bounds; 3] = [[0.0, 1.0 - NARROWEST], [NARROWEST, 1.0], [0.0, 10.0]];
        let bounds = [finish].into_iter().chain(self.kinds.iter().flat_map(|_| term)).collect_vec();
        let mut parameters = self.parameters.clone();
        let cost = descent.minimise(self, &mut parameters, &bounds);
        self.parameters = parameters;
        cost
    }

    /// How much of the squared error each candidate would remove, with the present terms free to change height.
    fn gains(&self, candidates: &DMatrix<f64>) -> Vec<f64> {
        let residuals = DMatrix::from_vec(candidates.nrows(), 1, self.residuals(&self.parameters));
        let standing = self.terms(&self.parameters).filter(|(_, term)| term[2] > 0.0);
        let columns = standing.flat_map(|(kind, term)| self.column(kind, term, self.parameters[0])).collect_vec();
        let basis = DMatrix::from_vec(residuals.len(), columns.len() / residuals.len(), columns).qr().q();
        let (shared, pulls) = (basis.transpose() * candidates, candidates.tr_mul(&residuals));
        let gain = |index: usize| {
            let size = candidates.column(index).norm_squared();
            // The small ridge keeps out terms that the present ones already all but span.
            pulls[index].min(0.0).powi(2) / (1.001 * size - shared.column(index).norm_squared() + 1e-12)
        };
        (0..candidates.ncols()).map(gain).collect()
    }

    /// The station as stored: every term ends with the tests, and one last ramp goes on from there.
    fn finished(&self) -> Station {
        let mut station = self.station(&self.parameters);
        for term in station.backbone.iter_mut().chain(&mut station.loops) {
            let width = term.width.min(self.data.reach - term.onset);
            *term = Term { onset: rounded(term.onset), width: rounded(width), modulus: rounded(term.modulus) };
        }
        station.finish = rounded(station.finish);
        let kernel =
            Law::Hysteron(Hysteron { stations: vec![station.clone()] }).kernel(self.data.traces[0].conditions());
        let modulus = self.data.final_modulus(&kernel).0;
        station.backbone.push(Term { onset: rounded(self.data.reach), width: f64::INFINITY, modulus });
        station
    }
}

impl Problem for StationFit<'_> {
    fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        self.data.misfit(&Law::Hysteron(Hysteron { stations: vec![self.station(parameters)] }))
    }

    /// The stress is a sum, so only one term has to be run again for each column.
    fn jacobian(&self, parameters: &[f64], residuals: &[f64]) -> DMatrix<f64> {
        let mut entries = match parameters[0] < NEVER {
            true => difference(parameters, 0, residuals, |moved| self.residuals(moved)),
            false => vec![0.0; residuals.len()],
        };
        entries.reserve(residuals.len() * parameters.len());
        for (kind, term) in self.terms(parameters) {
            let column = |shape: &[f64]| self.column(kind, &[shape[0], shape[1], 1.0], parameters[0]);
            let unit = column(term);
            for index in 0..2 {
                entries.extend(difference(term, index, &unit, column).into_iter().map(|slope| slope * term[2]));
            }
            entries.extend(unit);
        }
        DMatrix::from_vec(residuals.len(), parameters.len(), entries)
    }
}

/// Where a flag's lower plateau ends and its upper one starts, as shares of the tested strain.
fn knees(flag: &Flag, data: &Data) -> [f64; 2] {
    let upper = flag.activation_stress.0 / flag.modulus.0 / data.reach;
    [(1.0 - flag.beta) * upper, upper]
}

/// Moves a strain so that the knees `from` land on the knees `to`. A term then plays one part at every station.
fn warp(strain: f64, from: [f64; 2], to: [f64; 2]) -> f64 {
    let nodes = [(0.0, 0.0), (from[0], to[0]), (from[1], to[1]), (1.0, 1.0)];
    let segment = nodes.array_windows().find(|[_, end]| strain < end.0);
    segment.map_or(strain, |[start, end]| start.1 + (strain - start.0) / (end.0 - start.0) * (end.1 - start.1))
}

/// A station's own traces; and, where those stop short, a longer one from elsewhere to give the shape beyond.
fn station_data(own: &[Trace], all: &Data) -> Data {
    let mut data = Data::new(own.to_vec());
    if data.reach < 0.95 * all.reach {
        let here = own[0].conditions();
        let distance = |trace: &Trace| {
            let there = trace.conditions();
            (there.temperature - here.temperature).abs() + (there.rate / here.rate).ln().abs()
        };
        let longer = all.traces.iter().filter(|trace| trace.peak_strain >= 0.95 * all.reach);
        let lender = longer.min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("some trace is the longest");
        let at = 0.8 * data.reach;
        let stress = own.iter().map(|trace| trace.loading_stress(at)).fold(0.0, f64::max);
        let mut borrowed = lender.scaled((stress / lender.loading_stress(at).max(1.0)).clamp(0.1, 10.0), 0.2);
        (borrowed.rate, borrowed.temperature) = (own[0].rate, own[0].temperature);
        data.traces.push(borrowed);
    }
    Data { reach: all.reach, ..Data::new(data.traces) }
}

/// The best law with at most `most_loops` hysterons.
pub(super) fn fit(data: &Data, most_loops: usize) -> Hysteron {
    let stations = data.stations().map(|own| station_data(own, data)).collect_vec();
    let flags = stations.iter().map(flag::fit).collect_vec();
    let finishes = flags.iter().all(|flag| flag.hardening_strain.is_some());
    let mut fits =
        stations.iter().zip(&flags).map(|(data, flag)| StationFit::from_flag(data, flag, finishes)).collect_vec();

    let knees = flags.iter().map(|flag| knees(flag, data)).collect_vec();
    let usual = [0, 1].map(|knee| mean(&knees.iter().map(|knees| knees[knee]).collect_vec()));
    let dictionary =
        iproduct!([Kind::Ramp, Kind::Loop], ONSETS, WIDTHS).filter(|(_, onset, width)| onset + width <= 32.0);
    let dictionary = dictionary.collect_vec();
    let shape = |entry: usize, station: usize, height: f64| {
        let (_, onset, width) = dictionary[entry];
        let [onset, end] = [onset, onset + width].map(|strain| warp(strain / 32.0, usual, knees[station]));
        [onset, (end - onset).max(NARROWEST), height]
    };
    let candidates = fits.iter().enumerate().map(|(station, fit)| {
        let column = |entry: usize| fit.column(dictionary[entry].0, &shape(entry, station, 1.0), fit.parameters[0]);
        let entries = (0..dictionary.len()).map(column).collect_vec().concat();
        DMatrix::from_vec(entries.len() / dictionary.len(), dictionary.len(), entries)
    });
    let candidates = candidates.collect_vec();

    let polish = |fits: &mut Vec<StationFit>, descent| {
        let cost: f64 = fits.iter_mut().map(|fit| fit.polish(descent)).sum();
        drop_idle_terms(fits);
        cost
    };
    let mut cost = polish(&mut fits, ROUGHLY);
    for _ in 0..2 * (MOST_RAMPS + most_loops) {
        let gains = fits.iter().zip(&candidates).map(|(fit, candidates)| fit.gains(candidates)).collect_vec();
        let has_room = |kind| {
            let most = if kind == Kind::Ramp { MOST_RAMPS } else { most_loops };
            fits[0].kinds.iter().filter(|&&other| other == kind).count() < most
        };
        let gain = |entry: usize| gains.iter().map(|gains| gains[entry]).sum::<f64>();
        let open = (0..dictionary.len()).filter(|&entry| has_room(dictionary[entry].0));
        let best = open.max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
        let Some(entry) = best.filter(|_| cost > EXACT * EXACT * data.traces.len() as f64) else { break };

        let mut grown = fits.clone();
        grown
            .iter_mut()
            .enumerate()
            .for_each(|(station, fit)| fit.push(dictionary[entry].0, shape(entry, station, 0.0)));
        let grown_cost = polish(&mut grown, ROUGHLY);
        if grown_cost > (1.0 - LEAST_GAIN) * cost {
            break;
        }
        (fits, cost) = (grown, grown_cost);
    }
    polish(&mut fits, FINELY);
    Hysteron { stations: fits.iter().map(StationFit::finished).collect() }
}

/// Drops the terms that carry nothing at any station.
fn drop_idle_terms(fits: &mut [StationFit]) {
    for term in (0..fits[0].kinds.len()).rev() {
        if fits.iter().all(|fit| fit.parameters[3 * term + 3] < 1e-6) && fits[0].kinds.len() > 1 {
            for fit in fits.iter_mut() {
                fit.kinds.remove(term);
                fit.parameters.drain(3 * term + 1..3 * term + 4);
            }
        }
    }
}
