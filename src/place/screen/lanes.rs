//! The screen's time stepping, with a layout in each SIMD lane.

use itertools::{Itertools, iproduct, izip};
use pulp::{Simd, WithSimd};

use super::Screen;
use super::wide::{Wide, dot};
use crate::law::Term;
use crate::place::shaker::{IsBeaten, Peaks, STEPS_A_LOOK, SURE_COLLAPSE};
use crate::solver::Newmark;

/// Relaxation toward the static equilibrium goes on until e⁻¹² of the gap is left.
const SETTLING: f64 = 12.0;
const MOST_SETTLING_ROUNDS: usize = 10_000;

/// The size and the port of each bundle in a layout.
type Bundles = Vec<(usize, usize)>;

pub(super) struct Job<'a> {
    pub screen: &'a Screen<'a>,
    pub bundles: &'a [Bundles],
    pub motion: usize,
    pub is_beaten: IsBeaten<'a>,
}

impl WithSimd for Job<'_> {
    /// Each layout's peaks, and the most steps taken.
    type Output = (Vec<Peaks>, usize);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (mut peaks, mut most_steps) = (Vec::new(), 0);
        let grounds = &self.screen.basis.grounds[self.motion];
        for bundles in self.bundles.chunks(S::F32_LANES) {
            let mut group = Group::new(simd, self.screen, bundles, self.screen.search.simulator.steps[self.motion]);
            group.release(grounds[0]);
            // A layout that is beaten stays so, and only the first that is not need be looked at.
            let (mut beaten, mut steps) = (0, 0);
            for grounds in grounds[1..].chunks(STEPS_A_LOOK) {
                for &ground in grounds {
                    group.step(ground);
                }
                steps += grounds.len();
                while beaten < bundles.len() && (self.is_beaten)(peaks.len() + beaten, &group.peaks(beaten, false)) {
                    beaten += 1;
                }
                if beaten == bundles.len() {
                    break;
                }
            }
            peaks.extend((0..bundles.len()).map(|lane| group.peaks(lane, steps + 1 == grounds.len())));
            most_steps = most_steps.max(steps);
        }
        (peaks, most_steps)
    }
}

struct Mode<S: Simd> {
    displacement: Wide<S>,
    velocity: Wide<S>,
    /// While a step is under way, the force on the mode but for that of the ports.
    acceleration: Wide<S>,
    /// The ports' force against it, at this step and the last.
    loads: [Wide<S>; 2],
    stiffness: f32,
    damping: f32,
    mobility: f32,
    participation: [f32; 2],
}

/// A wire, whose `rise` is its strain for a unit of elongation.
struct Bundle<S: Simd> {
    rise: Wide<S>,
    area: Wide<S>,
    prestrain: Wide<S>,
}

struct Hinge<S: Simd> {
    strength: f32,
    compliance: f32,
    plastic: Wide<S>,
}

struct Storey<S: Simd> {
    /// For a unit of each mode: its drift, and the sway of the floor on top.
    shapes: Vec<[f32; 2]>,
    axis: usize,
    drift: Wide<S>,
    peak: Wide<S>,
}

struct Group<'a, S: Simd> {
    screen: &'a Screen<'a>,
    zero: Wide<S>,
    step: f32,
    modes: Vec<Mode<S>>,
    bundles: Vec<Bundle<S>>,
    hinges: Vec<Hinge<S>>,
    storeys: Vec<Storey<S>>,
    /// The law's ramps and hysterons, as onset, width and modulus.
    terms: [Vec<[f32; 3]>; 2],
    /// The transformed strain of each hysteron of each bundle.
    memory: Vec<Wide<S>>,
    /// A row of modes for each port, the same by columns, and minus the residual flexibility.
    by_port: Vec<Wide<S>>,
    by_mode: Vec<Wide<S>>,
    residual: Vec<Wide<S>>,
    forces: Vec<Wide<S>>,
    /// Where the modes and the forces are expected to be at the step's end.
    expected_modes: Vec<Wide<S>>,
    expected_forces: Vec<Wide<S>>,
    last_forces: Vec<Wide<S>>,
    strain: Wide<S>,
    acceleration: Option<Wide<S>>,
}

impl<'a, S: Simd> Group<'a, S> {
    /// A layout with fewer bundles than another is padded with bundles of no wires.
    fn new(simd: S, screen: &'a Screen<'a>, layouts: &[Bundles], step: f64) -> Self {
        let Screen { search, modes, basis, .. } = *screen;
        let (reduced, zero) = (&search.simulator.reduced, Wide::splat(simd, 0.0));
        let wires = layouts.iter().map(Vec::len).max().unwrap_or(0);
        let filled = |slot: usize, lane: usize| {
            let layout = &layouts[lane.min(layouts.len() - 1)];
            layout.get(slot).copied().unwrap_or((0, layout.first().map_or(0, |bundle| bundle.1)))
        };
        let of_wires = (0..wires).map(|slot| (0..S::F32_LANES).map(|lane| filled(slot, lane).1).collect_vec());
        let ports = of_wires.chain(screen.hinge_ports().map(|port| vec![port; S::F32_LANES])).collect_vec();
        let shape =
            |(port, &mode): (&Vec<usize>, &usize)| Wide::from_fn(simd, |lane| reduced.ports[(port[lane], mode)]);
        let by_port = iproduct!(&ports, modes).map(shape).collect_vec();
        let residual = |(a, b): (&Vec<usize>, &Vec<usize>)| Wide::from_fn(simd, |i| -screen.residual[(b[i], a[i])]);
        let bundle = |slot: usize| {
            let wire = |lane: usize| search.wire(search.simulator.positions[ports[slot][lane]]);
            Bundle {
                rise: Wide::from_fn(simd, |lane| wire(lane).length.recip()),
                area: Wide::from_fn(simd, |lane| wire(lane).area() * filled(slot, lane).0 as f64),
                prestrain: Wide::from_fn(simd, |lane| wire(lane).prestrain),
            }
        };
        let hinges = search.problem().structure.hinges.iter().zip(screen.hinge_ports()).map(|(hinge, port)| Hinge {
            strength: hinge.strength as f32,
            compliance: basis.stiffness[port] as f32,
            plastic: zero,
        });
        let narrow = |term: &Term| [term.onset, term.width, term.modulus].map(|value| value as f32);
        Self {
            screen,
            zero,
            step: step as f32,
            modes: modes.iter().map(|&mode| Mode::new(zero, screen, mode, step)).collect(),
            bundles: (0..wires).map(bundle).collect(),
            hinges: hinges.collect(),
            storeys: (0..reduced.floors.nrows()).map(|row| Storey::new(zero, screen, row)).collect(),
            terms: [&basis.law.backbone, &basis.law.loops].map(|terms| terms.iter().map(narrow).collect()),
            memory: vec![zero; wires * basis.law.loops.len()],
            by_mode: iproduct!(0..modes.len(), 0..ports.len()).map(|(m, p)| by_port[p * modes.len() + m]).collect(),
            by_port,
            residual: iproduct!(&ports, &ports).map(residual).collect(),
            forces: vec![zero; ports.len()],
            expected_modes: vec![zero; modes.len()],
            expected_forces: vec![zero; ports.len()],
            last_forces: vec![zero; ports.len()],
            strain: zero,
            acceleration: search.goal.needs_accelerations().then_some(zero),
        }
    }

    /// Lets the structure give way to any pre-strain, and starts the motion.
    #[inline(always)]
    fn release(&mut self, ground: [f32; 2]) {
        self.react();
        if self.screen.search.wires.prestrain > 0.0 {
            self.settle();
        }
        self.last_forces.copy_from_slice(&self.forces);
        for mode in &mut self.modes {
            mode.acceleration = self.zero.all(mode.ground_load(ground));
        }
    }

    /// Under-relaxation, by a bound on how much stiffer the wires make the structure.
    #[inline(always)]
    fn settle(&mut self) {
        let (basis, reduced) = (self.screen.basis, &self.screen.search.simulator.reduced);
        let flexibility = |port: usize| -> f64 {
            self.screen.modes.iter().map(|&mode| reduced.ports[(port, mode)].powi(2) / reduced.stiffness[mode]).sum()
        };
        let wires = 0..self.screen.hinge_ports().start;
        let ratio = wires.map(|port| basis.stiffness[port] * flexibility(port)).fold(0.0, f64::max);
        let area = |lane: usize| self.bundles.iter().map(|bundle| bundle.area.lane(lane)).sum::<f64>();
        let one = self.screen.search.wire(self.screen.search.simulator.positions[0]).area();
        let stiffening = 1.0 + ratio * (0..S::F32_LANES).map(area).fold(0.0, f64::max) / one;
        let (stretched, ports) = (self.memory.clone(), self.forces.len());
        for _ in 0..((SETTLING * stiffening) as usize).min(MOST_SETTLING_ROUNDS) {
            for (index, (mode, expected)) in self.modes.iter_mut().zip(&mut self.expected_modes).enumerate() {
                mode.loads = [dot(self.zero, &self.by_mode[index * ports..][..ports], &self.forces); 2];
                let gap = mode.displacement.plus_scaled(mode.stiffness.recip(), mode.loads[0]);
                mode.displacement = mode.displacement.plus_scaled(-stiffening.recip() as f32, gap);
                *expected = mode.displacement;
            }
            self.expected_forces.copy_from_slice(&self.forces);
            self.memory.copy_from_slice(&stretched);
            self.react();
        }
    }

    #[inline(always)]
    fn step(&mut self, ground: [f32; 2]) {
        let (Newmark { beta, gamma }, dt) = (self.screen.search.problem().settings.newmark, self.step);
        let (beta, gamma, zero) = (beta as f32, gamma as f32, self.zero);
        for (mode, expected) in self.modes.iter_mut().zip(&mut self.expected_modes) {
            let coasted = mode.displacement.plus_scaled(dt, mode.velocity);
            mode.displacement = coasted.plus_scaled((0.5 - beta) * dt * dt, mode.acceleration);
            mode.velocity = mode.velocity.plus_scaled((1.0 - gamma) * dt, mode.acceleration);
            let force = zero.all(mode.ground_load(ground)).plus_scaled(-mode.stiffness, mode.displacement);
            mode.acceleration = force.plus_scaled(-mode.damping, mode.velocity);
            let net = (mode.acceleration + mode.loads[1]).plus_scaled(-2.0, mode.loads[0]);
            *expected = mode.displacement.plus_scaled(beta * dt * dt * mode.mobility, net);
        }
        for (expected, last, &force) in izip!(&mut self.expected_forces, &mut self.last_forces, &self.forces) {
            (*expected, *last) = (force + force - *last, force);
        }
        self.react();
        let ports = self.forces.len();
        for (index, mode) in self.modes.iter_mut().enumerate() {
            mode.loads = [dot(zero, &self.by_mode[index * ports..][..ports], &self.forces), mode.loads[0]];
            mode.acceleration = (mode.acceleration - mode.loads[0]) * zero.all(mode.mobility);
            mode.displacement = mode.displacement.plus_scaled(beta * dt * dt, mode.acceleration);
            mode.velocity = mode.velocity.plus_scaled(gamma * dt, mode.acceleration);
        }
        self.watch(ground);
    }

    /// Finds the ports' forces where they are expected to be. The laws are those of [`Term`].
    #[inline(always)]
    fn react(&mut self) {
        let (modes, ports, zero) = (self.modes.len(), self.forces.len(), self.zero);
        for (port, force) in self.forces.iter_mut().enumerate() {
            let modal = dot(zero, &self.by_port[port * modes..][..modes], &self.expected_modes);
            *force = dot(modal, &self.residual[port * ports..][..ports], &self.expected_forces);
        }
        let ([ramps, loops], (of_wires, of_hinges)) = (&self.terms, self.forces.split_at_mut(self.bundles.len()));
        for (index, (bundle, force)) in self.bundles.iter().zip(of_wires).enumerate() {
            let (strain, mut stress) = (bundle.prestrain.plus(bundle.rise, *force), zero);
            for &[onset, width, modulus] in ramps {
                stress = stress.plus_scaled(modulus, (strain - zero.all(onset)).clamp(zero, zero.all(width)));
            }
            for (&[onset, width, modulus], transformed) in loops.iter().zip(&mut self.memory[index * loops.len()..]) {
                let past = (strain - zero.all(onset)).max(zero);
                *transformed = transformed.clamp(past - zero.all(width), past);
                stress = stress.plus_scaled(modulus, past - *transformed);
            }
            *force = stress.max(zero) * bundle.area;
            self.strain = self.strain.max(strain);
        }
        for (hinge, force) in self.hinges.iter_mut().zip(of_hinges) {
            let (strength, compliance) = (zero.all(hinge.strength), zero.all(hinge.compliance));
            hinge.plastic = hinge.plastic.clamp((*force - strength) * compliance, (*force + strength) * compliance);
            *force = zero - hinge.plastic;
        }
    }

    #[inline(always)]
    fn watch(&mut self, ground: [f32; 2]) {
        for storey in &mut self.storeys {
            let mut drift = self.zero;
            for (mode, shape) in self.modes.iter().zip(&storey.shapes) {
                drift = drift.plus_scaled(shape[0], mode.displacement);
            }
            (storey.drift, storey.peak) = (drift, storey.peak.max(drift.abs()));
            if let Some(peak) = &mut self.acceleration {
                let mut acceleration = self.zero.all(ground[storey.axis]);
                for (mode, shape) in self.modes.iter().zip(&storey.shapes) {
                    acceleration = acceleration.plus_scaled(shape[1], mode.acceleration);
                }
                *peak = peak.max(acceleration.abs());
            }
        }
    }

    fn peaks(&self, lane: usize, has_ended: bool) -> Peaks {
        let problem = self.screen.search.problem();
        let mut peaks = Peaks {
            drifts: self.storeys.iter().map(|storey| storey.peak.lane(lane)).collect(),
            residuals: self.storeys.iter().filter(|_| has_ended).map(|storey| storey.drift.lane(lane)).collect(),
            acceleration: self.acceleration.map_or(0.0, |peak| peak.lane(lane)),
            strain: self.strain.lane(lane),
            failed: self.storeys.iter().any(|storey| !storey.drift.lane(lane).is_finite()),
            unconverged: false,
        };
        peaks.failed |= peaks.demand(problem).drift_ratio > SURE_COLLAPSE * problem.collapse_drift_ratio();
        peaks
    }
}

impl<S: Simd> Mode<S> {
    fn new(zero: Wide<S>, screen: &Screen<'_>, mode: usize, dt: f64) -> Self {
        let (reduced, newmark) = (&screen.search.simulator.reduced, screen.search.problem().settings.newmark);
        let (stiffness, damping) = (reduced.stiffness[mode], reduced.damping[mode]);
        let participation = |axis: usize| reduced.participation.col(mode).iter().nth(axis).map_or(0.0, |&p| p as f32);
        Self {
            displacement: zero,
            velocity: zero,
            acceleration: zero,
            loads: [zero; 2],
            stiffness: stiffness as f32,
            damping: damping as f32,
            mobility: (1.0 + newmark.gamma * dt * damping + newmark.beta * dt * dt * stiffness).recip() as f32,
            participation: [0, 1].map(participation),
        }
    }

    #[inline(always)]
    fn ground_load(&self, ground: [f32; 2]) -> f32 {
        -(self.participation[0] * ground[0] + self.participation[1] * ground[1])
    }
}

impl<S: Simd> Storey<S> {
    fn new(zero: Wide<S>, screen: &Screen<'_>, row: usize) -> Self {
        let search = screen.search;
        let shape =
            |&mode: &usize| [search.drift(row, mode) as f32, search.simulator.reduced.floors[(row, mode)] as f32];
        let axis = row / search.problem().structure.heights.len();
        Self { shapes: screen.modes.iter().map(shape).collect(), axis, drift: zero, peak: zero }
    }
}
