//! A sum of ramps and hysterons being fitted to the traces of one station.

use faer::ColRef;
use itertools::Itertools;

use super::data::Data;
use super::least_squares::{Bounds, LevenbergMarquardt, Problem, difference, matrix, sum_of_squares};
use crate::law::{Hysteron, Law, Station, Term};
use crate::units::{Rate, Temperature};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Ramp,
    /// A hysteron with no finish.
    Open,
    /// A hysteron with one.
    Closed,
}

/// A term's onset, width and finish over the tested strain, and its full stress over the peak stress.
pub(super) type Shape = [f64; 4];

const ONSET: usize = 0;
const WIDTH: usize = 1;
pub(super) const FINISH: usize = 2;
pub(super) const HEIGHT: usize = 3;

#[derive(Clone)]
pub(super) struct TermSum<'a> {
    pub data: &'a Data,
    pub kinds: Vec<Kind>,
    pub shapes: Vec<Shape>,
    /// The least width. Anything narrower would fit noise with a spike of stiffness.
    pub narrowest: f64,
    /// Regularisation: the target and the weight of each parameter. Empty for none.
    pub ties: Vec<(f64, f64)>,
}

impl TermSum<'_> {
    pub fn push(&mut self, kind: Kind, shape: Shape) {
        self.kinds.push(kind);
        self.shapes.push(shape);
    }

    fn term(&self, kind: Kind, shape: &[f64]) -> Term {
        let [onset, width, finish] = [ONSET, WIDTH, FINISH].map(|index| shape[index] * self.data.peak_strain);
        let finish = if kind == Kind::Closed { finish } else { f64::INFINITY };
        Term { onset, width, finish, modulus: shape[HEIGHT] * self.data.peak_stress / width }
    }

    /// One term's part of the misfit.
    pub fn column(&self, kind: Kind, shape: &[f64]) -> Vec<f64> {
        let (term, mut column) = (self.term(kind, shape), Vec::with_capacity(self.data.residual_count()));
        for trace in &self.data.traces {
            let (strains, mut transformed) = (trace.strain.iter(), 0.0);
            if kind == Kind::Ramp {
                trace.weigh(strains.map(|&strain| term.modulus * term.ramp(strain)), &mut column);
            } else {
                trace.weigh(strains.map(|&strain| term.modulus * term.hysteron(strain, &mut transformed)), &mut column);
            }
        }
        column
    }

    pub fn station(&self, shapes: &[Shape]) -> Station {
        let terms = |ramps: bool| {
            let group = self.kinds.iter().zip(shapes).filter(|(kind, _)| (**kind == Kind::Ramp) == ramps);
            group.map(|(&kind, shape)| self.term(kind, shape)).collect()
        };
        let trace = &self.data.traces[0];
        let (temperature, rate) = (trace.temperature.map(Temperature), trace.rate.map(Rate));
        Station { temperature, rate, backbone: terms(true), loops: terms(false) }
    }

    fn misfit(&self, shapes: &[Shape]) -> Vec<f64> {
        self.data.misfit(&Law::Hysteron(Hysteron::unchecked(vec![self.station(shapes)])))
    }

    /// Moves every term to its best place, and returns the squared error.
    pub fn refine(&mut self, optimiser: LevenbergMarquardt) -> f64 {
        let bounds: [Bounds; 4] =
            [[0.0, 1.0 - self.narrowest], [self.narrowest, 1.0], [self.narrowest, 1.0], [0.0, 10.0]];
        let mut shapes = self.shapes.clone();
        let cost = optimiser.minimise(self, shapes.as_flattened_mut(), &bounds.repeat(self.kinds.len()));
        self.shapes = shapes;
        cost
    }

    /// How much squared error each of the `candidates` would remove, were the heights free to adjust.
    pub fn gains(&self, candidates: &Candidates) -> Vec<f64> {
        let misfit = self.misfit(&self.shapes);
        let active = self.kinds.iter().zip(&self.shapes).filter(|(_, shape)| shape[HEIGHT] > 0.0);
        let present = active.map(|(&kind, shape)| self.column(kind, shape)).collect_vec().concat();
        let basis = matrix(&present, misfit.len()).qr().compute_thin_Q();
        let columns = matrix(&candidates.columns, misfit.len());
        let (shared, gradient) = (basis.transpose() * columns, columns.transpose() * ColRef::from_slice(&misfit));
        let gain = |(index, size): (usize, &f64)| {
            // The small ridge keeps out terms that the present ones all but span.
            let orthogonal = 1.001 * size - sum_of_squares(shared.col_as_slice(index));
            gradient[index].min(0.0).powi(2) / (orthogonal + 1e-12)
        };
        candidates.sizes.iter().enumerate().map(gain).collect()
    }

    pub fn candidates(&self, terms: &[(Kind, Shape)]) -> Candidates {
        let columns = terms.iter().map(|(kind, shape)| self.column(*kind, shape)).collect_vec();
        Candidates { sizes: columns.iter().map(|column| sum_of_squares(column)).collect(), columns: columns.concat() }
    }
}

/// Terms that could join a sum: their columns end to end, and each one's squared length.
pub(super) struct Candidates {
    columns: Vec<f64>,
    sizes: Vec<f64>,
}

impl Problem for TermSum<'_> {
    fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        let mut residuals = self.misfit(parameters.as_chunks().0);
        residuals.extend(parameters.iter().zip(&self.ties).map(|(value, (target, weight))| weight * (value - target)));
        residuals
    }

    /// The stress is a sum, so each column needs only its own term run again.
    fn jacobian(&self, parameters: &[f64], residuals: &[f64]) -> Vec<f64> {
        let mut jacobian = vec![0.0; residuals.len() * parameters.len()];
        let rows = residuals.len() - self.ties.len();
        for (term, (&kind, shape)) in self.kinds.iter().zip(parameters.chunks(4)).enumerate() {
            let column = |shape: &[f64]| self.column(kind, &[shape[ONSET], shape[WIDTH], shape[FINISH], 1.0]);
            let mut set = |index: usize, slopes: &[f64], factor: f64| {
                let entries = &mut jacobian[(4 * term + index) * residuals.len()..];
                entries.iter_mut().zip(slopes).for_each(|(entry, slope)| *entry = factor * slope);
            };
            let unit = column(shape);
            set(HEIGHT, &unit, 1.0);
            let strains: &[usize] = if kind == Kind::Closed { &[ONSET, WIDTH, FINISH] } else { &[ONSET, WIDTH] };
            for &index in strains {
                set(index, &difference(shape, index, &unit, column), shape[HEIGHT]);
            }
        }
        self.ties.iter().enumerate().for_each(|(index, tie)| jacobian[index * residuals.len() + rows + index] = tie.1);
        jacobian
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::calibrate::trace::Trace;

    #[test]
    fn the_jacobian_by_terms_matches_differences_of_the_whole_law() {
        let strain = (0..60).map(|point| 0.02 * (1.0 - (0.15 * f64::from(point)).cos())).collect_vec();
        let stress = strain.iter().map(|strain| 2e9 * strain.sqrt()).collect();
        let data = Data::new(vec![Trace::through(strain, stress, 2, None, None)]);
        let shapes = vec![[0.03, 0.4, 1.0, 0.3], [0.1, 0.21, 1.0, 0.5], [0.05, 0.13, 0.7, 0.2]];
        let sum = TermSum {
            data: &data,
            kinds: vec![Kind::Ramp, Kind::Open, Kind::Closed],
            shapes,
            narrowest: 0.01,
            ties: vec![(0.2, 0.1); 12],
        };
        let (parameters, whole) = (sum.shapes.as_flattened(), |x: &[f64]| sum.residuals(x));
        let residuals = whole(parameters);
        let numerical = whole.jacobian(parameters, &residuals);
        assert_abs_diff_eq!(sum.jacobian(parameters, &residuals)[..], numerical[..], epsilon = 1e-7);
    }
}
