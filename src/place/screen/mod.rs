//! The cheapest screen, which runs sixteen layouts at once.
//!
//! It keeps the modes that matter and the rest as static flexibility, works in single precision, and extrapolates the
//! wires' forces through a step instead of iterating them. None of its figures is ever reported.

mod lanes;
mod wide;

use faer::Mat;
use itertools::Itertools;

use super::search::Search;
use super::shaker::{IsBeaten, Peaks, Shaker, Work};
use super::space::Layout;
use crate::law::{Term, Terms};

/// The layouts in the widest register.
const WIDTH: usize = 16;

/// Extrapolating a force from the last two is stable while a port gives way by less than a third of what pulls it.
const STABLE_GAIN: f64 = 0.3;

/// The longest suite whose ground motion is kept in a table.
const MOST_STEPS: usize = 10_000_000;

/// Modes within this ratio of the first's ω² answer dynamically to the wires.
const DYNAMIC_RANGE: f64 = 10.0;

/// What every screen of one search shares.
pub(super) struct Basis {
    law: Terms,
    /// The modes, from the one that matters most.
    modes: Vec<usize>,
    /// The ground's acceleration along each axis at each step of each motion.
    grounds: Vec<Vec<[f32; 2]>>,
    /// The steepest that the force on each port can rise or fall, for one bundle.
    stiffness: Vec<f64>,
}

impl Basis {
    /// There is none where the law is not a sum of terms, or where members yield: their hinges must be iterated.
    pub fn new(search: &Search<'_>) -> Option<Self> {
        let (problem, simulator, wires) = (search.problem(), &search.simulator, search.wires);
        let model = wires.model.model()?;
        let law = model.law.terms(model.conditions(wires.rate, wires.temperature))?;
        let hinges = &problem.structure.hinges;
        if search.steps() > MOST_STEPS || hinges.iter().any(|hinge| hinge.carry_over.is_some()) {
            return None;
        }
        let modulus = steepest(&law);
        let of_wires = simulator.positions.iter().map(|&position| search.wire(position));
        let of_wires = of_wires.map(|wire| modulus * wire.area() / wire.length);
        let of_hinges = hinges.iter().map(|hinge| (hinge.stiffness + hinge.hardening).recip());
        let stiffness = of_wires.chain(of_hinges).collect_vec();

        let axes = problem.axes();
        let grounds = problem.motions.iter().zip(&simulator.steps).map(|(motion, &step)| {
            let records = [0, 1].map(|place| motion.along(*axes.get(place)?));
            let at = |time: f64| {
                records.map(|record| {
                    record.map_or(0.0, |record| motion.scale * record.at_sample(time / record.step)) as f32
                })
            };
            (0..=motion.steps(step)).map(|taken| at(taken as f64 * step)).collect()
        });
        Some(Self { law, modes: by_importance(search, &stiffness), grounds: grounds.collect(), stiffness })
    }

    /// Ever larger numbers of modes to try.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        let ladder = std::iter::successors(Some(3), |size| Some(size + 1 + size / 3));
        ladder.take_while(|&size| size < self.modes.len()).chain([self.modes.len()])
    }
}

/// The largest tangent of a law. It can rise only where a term starts or ends.
fn steepest(law: &Terms) -> f64 {
    let tangent = |strain: f64| {
        let ramps = law.backbone.iter().filter(|ramp| (ramp.onset..ramp.onset + ramp.width).contains(&strain));
        ramps.chain(law.loops.iter().filter(|term| term.onset <= strain)).map(|term| term.modulus).sum::<f64>()
    };
    let corners = |term: &Term| [term.onset, term.onset + term.width];
    law.backbone.iter().chain(&law.loops).flat_map(corners).map(tangent).fold(0.0, f64::max)
}

/// A mode matters by its share of the floors' sway, and by the part of the ports' flexibility that is not static.
fn by_importance(search: &Search<'_>, stiffness: &[f64]) -> Vec<usize> {
    let reduced = &search.simulator.reduced;
    let sway = |mode: usize| {
        reduced.floors.col(mode).norm_l2() * reduced.participation.col(mode).norm_l2() / reduced.stiffness[mode]
    };
    let all_sway: f64 = (0..reduced.stiffness.len()).map(sway).sum();
    let importance = |mode: usize| {
        let loads = stiffness.iter().zip(reduced.ports.col(mode).iter()).map(|(k, load)| k * load * load);
        let dynamic = (DYNAMIC_RANGE * reduced.stiffness[0] / reduced.stiffness[mode]).min(1.0);
        sway(mode) / all_sway + dynamic * loads.sum::<f64>() / (stiffness.len() as f64 * reduced.stiffness[mode])
    };
    let ranked = (0..reduced.stiffness.len()).map(|mode| (importance(mode), mode));
    ranked.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, mode)| mode).collect()
}

pub(super) struct Screen<'a> {
    search: &'a Search<'a>,
    basis: &'a Basis,
    modes: &'a [usize],
    /// The flexibility between the ports that these modes leave out.
    residual: Mat<f64>,
    /// How far each port gives way within the longest step, for a unit of stretch at another.
    gains: Mat<f64>,
}

impl<'a> Screen<'a> {
    pub fn new(search: &'a Search<'a>, basis: &'a Basis, size: usize) -> Self {
        let (reduced, count) = (&search.simulator.reduced, basis.stiffness.len());
        let flexibility = |modes: &[usize], compliance: &dyn Fn(usize) -> f64| {
            let shapes =
                Mat::from_fn(count, modes.len(), |i, j| reduced.ports[(i, modes[j])] * compliance(modes[j]).sqrt());
            &shapes * shapes.transpose()
        };
        let (modes, left_out) = basis.modes.split_at(size);
        let mut residual = flexibility(left_out, &|mode| reduced.stiffness[mode].recip());
        if let Some(more) = &reduced.residual {
            residual += more.submatrix(0, 0, count, count);
        }
        let step = search.simulator.steps.iter().copied().fold(0.0, f64::max);
        let inertia = (search.problem().settings.newmark.beta * step * step).recip();
        let within_step = flexibility(modes, &|mode| (inertia + reduced.stiffness[mode]).recip()) + &residual;
        let gain = |i: usize, j: usize| within_step[(i, j)].abs() * (basis.stiffness[i] * basis.stiffness[j]).sqrt();
        Self { search, basis, modes, gains: Mat::from_fn(count, count, gain), residual }
    }

    /// The size and the port of each bundle.
    fn bundles(&self, layout: &Layout) -> Vec<(usize, usize)> {
        self.search
            .space
            .ports(layout)
            .into_iter()
            .map(|position| self.search.port(position))
            .dedup_with_count()
            .collect()
    }

    fn hinge_ports(&self) -> std::ops::Range<usize> {
        self.search.simulator.positions.len()..self.basis.stiffness.len()
    }

    /// By the count of vector operations, each fitted at 0.25 ns.
    fn step_work(&self, wires: usize) -> Work {
        let (ports, storeys) = (wires + self.hinge_ports().len(), self.search.simulator.reduced.floors.nrows());
        let law = 4 * self.basis.law.backbone.len() + 7 * self.basis.law.loops.len() + 10;
        0.25e-9 * (self.modes.len() * (16 + 2 * ports + storeys) + ports * ports + wires * law) as f64
    }
}

impl Shaker for Screen<'_> {
    fn width(&self) -> usize {
        WIDTH
    }

    /// By Gershgorin's bound.
    fn is_stable(&self, layout: &Layout) -> bool {
        let ports = self.bundles(layout).into_iter().chain(self.hinge_ports().map(|port| (1, port))).collect_vec();
        let gain = |row: usize| ports.iter().map(|&(count, port)| count as f64 * self.gains[(port, row)]).sum::<f64>();
        ports.iter().all(|&(_, row)| gain(row) < STABLE_GAIN)
    }

    fn work(&self, layout: &Layout) -> Work {
        self.search.steps() as f64 * self.step_work(self.bundles(layout).len()) / WIDTH as f64
    }

    fn shake(&self, layouts: &[&Layout], motion: usize, is_beaten: IsBeaten<'_>) -> (Vec<Peaks>, Work) {
        let bundles = layouts.iter().map(|layout| self.bundles(layout)).collect_vec();
        let (peaks, steps) =
            pulp::Arch::new().dispatch(lanes::Job { screen: self, bundles: &bundles, motion, is_beaten });
        (peaks, steps as f64 * self.step_work(bundles.iter().map(Vec::len).max().unwrap_or(0)))
    }
}
