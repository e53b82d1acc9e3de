//! The genetically started net, made safe on any history.
//!
//! The published net remembers by feeding back two earlier samples, which ties it to one spacing and lets it drift.
//! Here four hysterons take the place of those four inputs. A hysteron carries at least as much on the way out to a
//! turning point as on the way back, so a net that never falls with any of them cannot create energy.

use serde::{Deserialize, Serialize};

use super::branchless::{clamp, when};
use super::check::{self, Checked};
use super::heat::{Heat, heat_keys};
use super::hysteron::{Hysteron, Station};
use super::martensite::Martensite;
use super::material::{Hazard, Material, Step};
use super::net::{Domain, Net, logistic};
use super::state::{Conditions, Response};
use super::terms::{Block, LANES, Lanes, mean_transformed};
use crate::InvalidValue;
use crate::units::{Density, HeatCapacity, StressSlope};

/// The safe form of [`Lagged`](super::Lagged).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gabp {
    /// How fast both plateaus rise with the wire's temperature. Without it the law is isothermal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stress_temperature_slope: Option<StressSlope>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) heat_capacity: Option<HeatCapacity>,
    /// By default that of NiTi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) density: Option<Density>,
    /// Where the net was trained.
    pub(crate) domain: Domain,
    /// Up to four hysterons, and no backbone.
    pub(crate) memory: Hysteron,
    /// The stress is its rise from zero strain.
    pub(crate) net: Net,
}

/// Hidden units are stepped eight at a time.
const WIDE: usize = 8;

impl Gabp {
    /// How many hysterons the net reads.
    pub(crate) const HYSTERONS: usize = LANES;
    /// The first inputs, which change within a run and whose weights must not be negative.
    pub(crate) const RISING_INPUTS: usize = LANES + 1;

    /// The largest hidden layer.
    pub const MAX_UNITS: usize = 64;

    /// Checks a `net` of seven inputs: the strain, the stresses of up to four hysterons in `memory`, the logarithm of
    /// the rate, and the temperature.
    pub fn new(domain: Domain, memory: Vec<Station>, net: Net) -> Result<Self, InvalidValue> {
        let law = Self::unchecked(domain, Hysteron::unchecked(memory), net);
        law.check().map(|()| law)
    }

    pub(crate) fn unchecked(domain: Domain, memory: Hysteron, net: Net) -> Self {
        Self { stress_temperature_slope: None, heat_capacity: None, density: None, domain, memory, net }
    }

    /// The net's inputs at each of `strains` in turn, from a virgin wire.
    pub(crate) fn inputs_along(
        memory: &Hysteron,
        conditions: Conditions,
        strains: &[f64],
    ) -> impl Iterator<Item = [f64; 7]> {
        let (hysterons, mut transformed) = (Block::of(memory.blend(conditions).loops()), [0.0; LANES]);
        strains.iter().map(move |&strain| {
            let mut lanes = Lanes::default();
            transformed = hysterons.add_loops(transformed, strain, &mut lanes);
            Self::inputs(strain.max(0.0), lanes.0, conditions)
        })
    }

    fn inputs(strain: f64, [a, b, c, d]: [f64; LANES], conditions: Conditions) -> [f64; 7] {
        [strain, a, b, c, d, conditions.rate.ln(), conditions.temperature]
    }
}

impl Material for Gabp {
    type Kernel = GabpKernel;
    /// The transformed strain of each hysteron.
    type Memory = [f64; LANES];

    const DESCRIPTION: &str = "A net that gives the stress from the strain and from hysterons that remember its path. \
        The wire is slack below zero strain.";

    fn check(&self) -> Checked {
        self.domain.check()?;
        self.memory.check_stations().map_err(|error| error.within("memory"))?;
        let cause = "takes no constants of heat: give them beside the law's `kind`";
        check::require(self.memory.heat() == Heat::default(), "memory", cause)?;
        check::each(&self.memory.stations, "memory.stations", |station| {
            check::require(station.backbone.is_empty(), "backbone", "has no place here: the net is the backbone")?;
            check::require(station.loops.len() <= LANES, "loops", "has more than the four hysterons that the net reads")
        })?;
        self.net.check(Self::RISING_INPUTS + 2)?;
        let cause = format_args!("has more than the limit of {} units", Self::MAX_UNITS);
        check::require(self.net.units.len() <= Self::MAX_UNITS, "net.units", cause)?;
        check::each(&self.net.units, "net.units", |unit| {
            let rising = unit.weights[..Self::RISING_INPUTS].iter().all(|&weight| weight >= 0.0);
            check::require(
                rising,
                "weights",
                "must not be negative in the first five places: the wire could create energy",
            )?;
            check::require(unit.output >= 0.0, "output_pa", "must not be negative: the wire could create energy")
        })
    }

    fn hazard(&self) -> Option<Hazard> {
        None
    }

    fn kernel(&self, conditions: Conditions) -> GabpKernel {
        let conditions = self.domain.nearest(conditions);
        let (blend, at_rest) = (self.memory.blend(conditions), Self::inputs(0.0, [0.0; LANES], conditions));
        let mut kernel = GabpKernel {
            weights: [[0.0; Self::MAX_UNITS]; Self::RISING_INPUTS],
            bias: [0.0; Self::MAX_UNITS],
            at_rest: [0.0; Self::MAX_UNITS],
            output: [0.0; Self::MAX_UNITS],
            units: self.net.units.len().next_multiple_of(WIDE),
            hysterons: Block::of(blend.loops()),
            domain: self.domain.clone(),
            loop_ratio: 0.0,
            processor: pulp::Arch::new(),
        };
        for (index, unit) in self.net.units.iter().enumerate().take(Self::MAX_UNITS) {
            kernel.weights.iter_mut().zip(&unit.weights).for_each(|(row, weight)| row[index] = *weight);
            kernel.bias[index] = unit.argument(&at_rest);
            kernel.at_rest[index] = logistic(kernel.bias[index]);
            kernel.output[index] = unit.output;
        }
        kernel.loop_ratio = kernel.measure_loop_ratio();
        kernel
    }

    fn initial_memory(_: &GabpKernel) -> [f64; LANES] {
        [0.0; LANES]
    }

    #[inline(never)]
    fn step(kernel: &GabpKernel, from: &[f64; LANES], Step { strain, .. }: Step, to: &mut [f64; LANES]) -> Response {
        let (domain, mut lanes) = (&kernel.domain, Lanes::default());
        *to = kernel.hysterons.add_loops(*from, domain.transforming(strain), &mut lanes);
        if strain < 0.0 {
            return Response::default();
        }
        let ([a, b, c, d], [da, db, dc, dd]) = lanes;
        let inputs = [clamp(strain, 0.0, domain.strain), a, b, c, d];
        let slopes = [when(strain <= domain.strain, 1.0), da, db, dc, dd];
        domain.extend(strain, kernel.processor.dispatch(Layer { kernel, inputs, slopes }))
    }

    fn outputs(kernel: &GabpKernel, &transformed: &[f64; LANES], _: f64) -> Vec<(&'static str, f64)> {
        vec![("transformed_strain", mean_transformed(&[kernel.hysterons], &[transformed]))]
    }

    fn temperatures(&self) -> Option<[f64; 2]> {
        Some(self.domain.temperature.map(|temperature| temperature.0))
    }

    heat_keys!();

    #[inline(always)]
    fn dissipation(kernel: &GabpKernel, from: &[f64; LANES], to: &[f64; LANES], _: f64) -> f64 {
        kernel.loop_ratio * kernel.hysterons.dissipation(from, to).abs()
    }

    fn end_transformation(&mut self, martensite: Martensite) {
        self.domain.martensite = Some(martensite);
    }
}

/// A value for each hidden unit.
type Row = [f64; Gabp::MAX_UNITS];
type Rising = [f64; Gabp::RISING_INPUTS];

/// The hidden units side by side, with the conditions folded into their biases.
#[derive(Debug, Clone)]
#[repr(C, align(64))]
pub(super) struct GabpKernel {
    weights: [Row; Gabp::RISING_INPUTS],
    bias: Row,
    at_rest: Row,
    output: Row,
    /// Made up to whole vectors with units that add nothing.
    units: usize,
    hysterons: Block,
    domain: Domain,
    /// The height of the net's loop over that of its hysterons.
    loop_ratio: f64,
    processor: pulp::Arch,
}

impl GabpKernel {
    /// The [`loop_ratio`](Self::loop_ratio), measured in the middle of the largest loop.
    fn measure_loop_ratio(&self) -> f64 {
        let mut memory = [0.0; LANES];
        let [out, _, back] = [0.5, 1.0, 0.5].map(|share| {
            let (strain, from, mut lanes) = (share * self.domain.strain, memory, Lanes::default());
            self.hysterons.add_loops(from, strain, &mut lanes);
            let net = Gabp::step(self, &from, Step { from: 0.0, strain, dt: 0.0 }, &mut memory);
            [net.stress, lanes.0.iter().sum()]
        });
        (out[0] - back[0]) / (out[1] - back[1]).max(1.0)
    }
}

/// The net's rise from rest, given its inputs and their slopes by strain.
///
/// It runs on the widest vectors that the processor has. The order of operations, and so the result, is the same.
struct Layer<'a> {
    kernel: &'a GabpKernel,
    inputs: Rising,
    slopes: Rising,
}

impl pulp::WithSimd for Layer<'_> {
    type Output = Response;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Response {
        let Self { kernel, inputs, slopes } = self;
        let (mut stress, mut tangent): (Row, Row) = ([0.0; _], [0.0; _]);
        let units = kernel.units.min(Gabp::MAX_UNITS);
        for unit in 0..units {
            let (mut argument, mut slope) = (kernel.bias[unit], 0.0);
            for input in 0..Gabp::RISING_INPUTS {
                argument += kernel.weights[input][unit] * inputs[input];
                slope += kernel.weights[input][unit] * slopes[input];
            }
            let on = logistic(argument);
            stress[unit] = kernel.output[unit] * (on - kernel.at_rest[unit]);
            tangent[unit] = kernel.output[unit] * slope * (on * (1.0 - on));
        }
        Response { stress: total(&stress[..units]), tangent: total(&tangent[..units]) }
    }
}

#[inline(always)]
fn total(values: &[f64]) -> f64 {
    let pairwise = |[a, b, c, d, e, f, g, h]: &[f64; WIDE]| ((a + e) + (c + g)) + ((b + f) + (d + h));
    values.as_chunks().0.iter().map(pairwise).sum()
}
