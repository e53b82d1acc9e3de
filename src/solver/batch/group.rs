//! The time stepping of one register's worth of layouts.

use itertools::{Itertools, iproduct, izip};
use pulp::{Simd, WithSimd};

use super::law::Wires;
use super::matrix::Matrix;
use super::{Batch, BatchPeaks, STEPS_PER_CHECK, Shaking};
use crate::law::Lane;
use crate::solver::Installed;
use crate::solver::wide::Wide;

/// Relaxation toward the static equilibrium goes on until e⁻¹² of the gap is left, as single precision allows.
const SETTLING: f64 = 12.0;

/// Wires that need more rounds are far too stiff to be extrapolated.
const MAX_SETTLING_ROUNDS: usize = 10_000;

pub(super) struct Job<'a> {
    pub batch: &'a Batch,
    pub layouts: &'a [Vec<Installed>],
    pub shaking: Shaking<'a>,
    pub can_end: &'a dyn Fn(usize, &BatchPeaks) -> bool,
}

impl WithSimd for Job<'_> {
    type Output = (Vec<BatchPeaks>, usize);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (mut peaks, mut most_steps) = (Vec::new(), 0);
        for layouts in self.layouts.chunks(S::F32_LANES) {
            let mut group = Group::new(simd, self.batch, layouts, self.shaking);
            group.release(layouts, self.shaking.ground[0]);
            // A run that can end stays so, and only the first that cannot need be asked about.
            let (mut ended, mut steps) = (0, 0);
            for grounds in self.shaking.ground[1..].chunks(STEPS_PER_CHECK) {
                for &ground in grounds {
                    group.step(ground);
                }
                steps += grounds.len();
                while ended < layouts.len() && (self.can_end)(peaks.len() + ended, &group.peaks(ended)) {
                    ended += 1;
                }
                if ended == layouts.len() {
                    break;
                }
            }
            peaks.extend((0..layouts.len()).map(|lane| group.peaks(lane)));
            most_steps = most_steps.max(steps);
        }
        (peaks, most_steps)
    }
}

struct Mode<S: Simd> {
    /// Displacement, velocity and acceleration. Within a step, the last is the force but for that of the ports.
    motion: [Wide<S>; 3],
    /// The ports' force against it, at this step and the last.
    loads: [Wide<S>; 2],
    stiffness: f32,
    damping: f32,
    mobility: f32,
    participation: [f32; 2],
}

/// What a port's force has been, and so is expected to be.
#[derive(Clone, Copy)]
struct Past<S: Simd> {
    last: Wide<S>,
    /// As the residual flexibility feels it, which damping delays.
    lagged: Wide<S>,
    expected: Wide<S>,
}

impl<S: Simd> Past<S> {
    #[inline(always)]
    fn steady(force: Wide<S>) -> Self {
        Self { last: force, lagged: force, expected: force }
    }

    /// Takes in the latest `force`, and gives the lagged one that is expected a step later, by the trapezoidal rule.
    #[inline(always)]
    fn extrapolate(&mut self, force: Wide<S>, gain: f32) -> Wide<S> {
        let lagged = self.lagged.plus_scaled(gain, (self.last + force).plus_scaled(-2.0, self.lagged));
        *self = Self { last: force, lagged, expected: force + force - self.last };
        lagged.plus_scaled(gain, (force + self.expected).plus_scaled(-2.0, lagged))
    }
}

struct Brace<S: Simd> {
    strain_per_metre: Wide<S>,
    area: Wide<S>,
    prestrain: Wide<S>,
    /// The strain that the link takes from the wires, for a unit of tension.
    link_strain: Wide<S>,
    /// The share of the way from the expected force to the law's that is taken. The link's stretch comes from the
    /// expected force, which alone would diverge under a soft link. This is Newton's step for an elastic wire.
    relaxation: Wide<S>,
    peak_strain: Wide<S>,
}

struct Group<'a, S: Simd> {
    batch: &'a Batch,
    zero: Wide<S>,
    step: f64,
    modes: Vec<Mode<S>>,
    braces: Vec<Brace<S>>,
    /// Each hinge's compliance times its strength, and alone. Its plastic deformation is minus its port's force.
    hinges: Vec<[f32; 2]>,
    wires: Wires<S>,
    forces: Vec<Wide<S>>,
    pasts: Vec<Past<S>>,
    /// Where the modes, and then the lagged forces, are expected to be at the step's end.
    expected: Vec<Wide<S>>,
    /// From those to the ports' deformation, and from the forces to the modes' loads.
    deformations: Matrix<S>,
    loads: Matrix<S>,
    /// For each storey and a unit of each mode: its drift, and the sway of the floor on top.
    shapes: Vec<[f32; 2]>,
    peak_drifts: Vec<Wide<S>>,
    peak_accelerations: Vec<Wide<S>>,
}

impl<'a, S: Simd> Group<'a, S> {
    /// Spare lanes repeat the last layout. A layout with fewer braces than another is padded with braces of no wires.
    fn new(simd: S, batch: &'a Batch, layouts: &[Vec<Installed>], shaking: Shaking<'_>) -> Self {
        let (plant, zero) = (&*batch.plant, Wide::from_fn(simd, |_| 0.0));
        let slots = layouts.iter().map(Vec::len).max().unwrap_or(0);
        let brace = |slot: usize, lane: usize| layouts[lane.min(layouts.len() - 1)].get(slot);
        let across = |slot: usize, value: &dyn Fn(&Installed) -> f64| {
            Wide::from_fn(simd, |lane| brace(slot, lane).map_or(0.0, value))
        };
        let port = |slot: usize, lane: usize| match slot.checked_sub(slots) {
            None => brace(slot, lane).map_or(0, |brace| brace.port),
            Some(hinge) => plant.first_hinge + hinge,
        };
        let (count, modes) = (slots + plant.hinges.len(), batch.modes.len());
        let ports = (0..count).map(|slot| (0..S::F32_LANES).map(|lane| port(slot, lane)).collect_vec()).collect_vec();
        let shape =
            |a: usize, mode: usize| Wide::from_fn(simd, |lane| plant.ports.row(ports[a][lane])[batch.modes[mode]]);
        let deformation = |a: usize, column: usize| {
            let Some(b) = column.checked_sub(modes) else { return shape(a, column) };
            Wide::from_fn(simd, |lane| -batch.residual[(ports[b][lane], ports[a][lane])])
        };
        let brace = |slot: usize| Brace {
            strain_per_metre: across(slot, &|brace| brace.wire.length.recip()),
            area: across(slot, &|brace| brace.wire.area()),
            prestrain: across(slot, &|brace| brace.wire.prestrain),
            link_strain: across(slot, &|brace| brace.link_flexibility / brace.wire.length),
            relaxation: across(slot, &|brace| 1.0 - brace.link_flexibility * brace.stiffness(batch.modulus)),
            peak_strain: zero,
        };
        let mode = |&mode: &usize| Mode {
            motion: [zero; 3],
            loads: [zero; 2],
            stiffness: plant.stiffness[mode] as f32,
            damping: plant.damping[mode] as f32,
            mobility: plant.newmark.mobility(shaking.step, plant.stiffness[mode], plant.damping[mode]) as f32,
            participation: [0, 1]
                .map(|axis| if axis < plant.axes.len() { plant.participation.row(axis)[mode] as f32 } else { 0.0 }),
        };
        let sway =
            |(row, &mode): (usize, &usize)| [&batch.drifts, &plant.floors].map(|rows| rows.row(row)[mode] as f32);
        Self {
            batch,
            zero,
            step: shaking.step,
            modes: batch.modes.iter().map(mode).collect(),
            braces: (0..slots).map(brace).collect(),
            hinges: plant
                .hinges
                .iter()
                .map(|hinge| [hinge.strength, 1.0].map(|force| (force / hinge.return_stiffness()) as f32))
                .collect(),
            wires: Wires::new(&batch.law, shaking.step, slots, zero),
            forces: vec![zero; count],
            pasts: vec![Past::steady(zero); count],
            expected: vec![zero; modes + count],
            deformations: Matrix::from_fn(
                zero,
                count,
                if batch.is_complete() { modes } else { modes + count },
                deformation,
            ),
            loads: Matrix::from_fn(zero, modes, count, |mode, a| shape(a, mode)),
            shapes: iproduct!(0..plant.floors.count(), &batch.modes).map(sway).collect(),
            peak_drifts: vec![zero; plant.floors.count()],
            peak_accelerations: vec![zero; if shaking.needs_accelerations { plant.floors.count() } else { 0 }],
        }
    }

    /// Lets the structure give way to any pre-strain, and starts the motion.
    #[inline(always)]
    fn release(&mut self, layouts: &[Vec<Installed>], ground: [f32; 2]) {
        if layouts.iter().flatten().any(|brace| brace.wire.prestrain > 0.0) {
            self.settle(layouts.iter().map(|braces| self.batch.stiffening(braces)).fold(1.0, f64::max));
        }
        self.wires.cool();
        self.hold_forces();
        for mode in &mut self.modes {
            mode.motion[2] = self.zero.all(mode.ground_load(ground));
        }
    }

    #[inline(always)]
    fn hold_forces(&mut self) {
        for (expected, past, &force) in izip!(&mut self.expected[self.modes.len()..], &mut self.pasts, &self.forces) {
            (*expected, *past) = (force, Past::steady(force));
        }
    }

    /// Under-relaxation, by a bound on how many times stiffer the braces make the structure.
    #[inline(always)]
    fn settle(&mut self, stiffening: f64) {
        for (port, brace) in self.braces.iter_mut().enumerate() {
            self.forces[port] = brace.area * self.wires.stress(port, brace.prestrain);
            brace.peak_strain = brace.peak_strain.larger(brace.prestrain);
            // The link is fitted already stretched.
            brace.prestrain = brace.prestrain.plus(brace.link_strain, self.forces[port]);
        }
        let (stretched, prestrains) =
            (self.wires.memory.clone(), self.braces.iter().map(|brace| brace.peak_strain).collect_vec());
        for _ in 0..((SETTLING * stiffening) as usize).min(MAX_SETTLING_ROUNDS) {
            for (mode, expected, &load) in izip!(&mut self.modes, &mut self.expected, self.loads.times(&self.forces)) {
                mode.loads = [load; 2];
                let gap = mode.motion[0].plus_scaled(mode.stiffness.recip(), mode.loads[0]);
                *expected = mode.motion[0].plus_scaled(-stiffening.recip() as f32, gap);
                mode.motion[0] = *expected;
            }
            self.hold_forces();
            self.wires.memory.copy_from_slice(&stretched);
            self.wires.cool();
            self.braces.iter_mut().zip(&prestrains).for_each(|(brace, &strain)| brace.peak_strain = strain);
            self.react();
        }
    }

    #[inline(always)]
    fn step(&mut self, ground: [f32; 2]) {
        let (newmark, dt, zero) = (self.batch.plant.newmark, self.step, self.zero);
        let (expected_modes, expected_forces) = self.expected.split_at_mut(self.modes.len());
        for (mode, expected) in self.modes.iter_mut().zip(expected_modes) {
            let [x, v] = newmark.predict(dt, mode.motion, scale_add);
            let force =
                zero.all(mode.ground_load(ground)).plus_scaled(-mode.stiffness, x).plus_scaled(-mode.damping, v);
            let net = (force + mode.loads[1]).plus_scaled(-2.0, mode.loads[0]);
            *expected = newmark.correct(dt, [x, v], net * zero.all(mode.mobility), scale_add)[0];
            mode.motion = [x, v, force];
        }
        let gain = (dt / (dt + 2.0 * self.batch.plant.lag)) as f32;
        for (expected, past, &force) in izip!(expected_forces, &mut self.pasts, &self.forces) {
            *expected = past.extrapolate(force, gain);
        }
        self.react();
        for (mode, &load) in self.modes.iter_mut().zip(self.loads.times(&self.forces)) {
            mode.loads = [load, mode.loads[0]];
            let [x, v, force] = mode.motion;
            mode.motion = newmark.correct(dt, [x, v], (force - load) * zero.all(mode.mobility), scale_add);
        }
        self.watch(ground);
    }

    /// Finds the ports' forces where they are expected to be.
    #[inline(always)]
    fn react(&mut self) {
        let (braces, zero) = (self.braces.len(), self.zero);
        let deformations = self.deformations.times(&self.expected);
        for (slot, (brace, force)) in self.braces.iter_mut().zip(&mut self.forces).enumerate() {
            let expected = self.pasts[slot].expected;
            let strain =
                brace.prestrain.plus(brace.strain_per_metre, deformations[slot]) - brace.link_strain * expected;
            let tension = brace.area * self.wires.stress(slot, strain);
            *force = expected.plus(brace.relaxation, tension - expected);
            brace.peak_strain = brace.peak_strain.larger(strain);
        }
        // Return mapping, with no branch: a force moves only as far as it must to stay within the strength.
        for (&[yielding, compliance], force, &elastic) in
            izip!(&self.hinges, &mut self.forces[braces..], &deformations[braces..])
        {
            let centre = elastic * zero.all(-compliance);
            *force = force.within(centre - zero.all(yielding), centre + zero.all(yielding));
        }
    }

    #[inline(always)]
    fn watch(&mut self, ground: [f32; 2]) {
        let (modes, storeys) = (self.modes.len(), self.batch.plant.heights.len());
        for (row, peak) in self.peak_drifts.iter_mut().enumerate() {
            let (shapes, mut drift) = (&self.shapes[row * modes..][..modes], self.zero);
            for (mode, shape) in self.modes.iter().zip(shapes) {
                drift = drift.plus_scaled(shape[0], mode.motion[0]);
            }
            *peak = peak.larger(drift.abs());
            if let Some(peak) = self.peak_accelerations.get_mut(row) {
                let mut acceleration = self.zero.all(ground[usize::from(row >= storeys)]);
                for (mode, shape) in self.modes.iter().zip(shapes) {
                    acceleration = acceleration.plus_scaled(shape[1], mode.motion[2]);
                }
                *peak = peak.larger(acceleration.abs());
            }
        }
    }

    fn peaks(&self, lane: usize) -> BatchPeaks {
        BatchPeaks {
            drifts: self.peak_drifts.iter().map(|peak| peak.lane(lane)).collect(),
            accelerations: self.peak_accelerations.iter().map(|peak| peak.lane(lane)).collect(),
            strains: self.braces.iter().map(|brace| brace.peak_strain.lane(lane)).collect(),
        }
    }
}

#[inline(always)]
fn scale_add<S: Simd>(factor: f64, term: Wide<S>, sum: Wide<S>) -> Wide<S> {
    sum.plus_scaled(factor as f32, term)
}

impl<S: Simd> Mode<S> {
    #[inline(always)]
    fn ground_load(&self, ground: [f32; 2]) -> f32 {
        -(self.participation[0] * ground[0] + self.participation[1] * ground[1])
    }
}
