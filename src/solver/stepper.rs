//! A braced plant in motion.

use std::sync::Arc;

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::bank::Bank;
use super::bundle::Bundle;
use super::gauges::{Gauges, PeakWatch, Readings, raise};
use super::modal::Modal;
use super::rows::dot;
use super::slots::Slots;
use super::{Installed, Plant, StepError, Vector, WireSource, WireState};
use crate::Result;
use crate::law::{Kernel, Reaction, State, Wire};

/// Fewer braces are stepped as quickly one by one as in SIMD lanes.
const MIN_BANK: usize = 2;

/// A [`Plant`] with its braces, in motion.
///
/// [`new`](Self::new) leaves it at rest, in equilibrium with its wires. Then call [`release`](Self::release) once,
/// and [`step`](Self::step) for as long as the ground moves. The ground's acceleration is given for each of the
/// plant's axes in turn.
pub struct Stepper {
    plant: Arc<Plant>,
    modal: Modal,
    slots: Slots,
    gauges: Gauges,
    ground: [f64; 2],
    step: f64,
    drifts: Vector,
    mass_moments: [f64; 2],
    /// The integral of the hinges' elastic force over their port force, for the energy balance.
    hinge_work: f64,
    arch: Arch,
}

impl Stepper {
    /// Gives each of `braces` its `source` of force, and finds the static equilibrium under their pre-strain.
    pub fn new(
        plant: Arc<Plant>,
        braces: &[Installed],
        step: f64,
        source: impl FnMut(&Wire) -> Result<WireSource>,
    ) -> Result<Self> {
        let mut stepper = Self::build(plant, braces, step, source, false)?;
        if braces.len() >= MIN_BANK && !stepper.plant.exact_chord {
            stepper.slots.elements.bank = Bank::new(&stepper.slots.elements.braces, stepper.arch);
        }
        Ok(stepper)
    }

    /// The same for one that is to be [saved](Self::save). Every hinge stays in its iteration, which is slower, so
    /// that its state keeps one size and no step allocates.
    pub fn restorable(
        plant: Arc<Plant>,
        braces: &[Installed],
        step: f64,
        source: impl FnMut(&Wire) -> Result<WireSource>,
    ) -> Result<Self> {
        Self::build(plant, braces, step, source, true)
    }

    /// Changes the length of the steps to come.
    pub fn set_step(&mut self, step: f64) -> Result<()> {
        let limit = self.plant.newmark.stable_step(self.plant.stiffness.last().copied().unwrap_or(0.0));
        if step > limit {
            return Err(StepError::Unstable { limit }.into());
        }
        self.use_step(step);
        self.slots.coupling.forget_tangents();
        Ok(())
    }

    /// Starts the motion, with the ground's acceleration at time zero.
    pub fn release(&mut self, ground: [f64; 2]) {
        self.shake(Scalar::new(), ground);
        self.modal.release();
    }

    /// Takes a step, at whose end the ground has this acceleration.
    pub fn step(&mut self, ground: [f64; 2]) -> Result<()> {
        self.arch.dispatch(Step(self, ground))
    }

    /// Keeps only a `share` of the velocity, to bring the structure to rest sooner than its damping would.
    pub fn slow_down(&mut self, share: f64) {
        self.modal.slow_down(share);
    }

    /// Measures what costs more than the drifts.
    pub fn read(&self, readings: &mut Readings) {
        self.arch.dispatch(Read(self, readings));
        readings.unpack();
    }

    /// Raises the peaks that `watch` has, unless it is only `for_collapse`, and says whether a storey has collapsed.
    #[inline]
    pub fn watch(&self, watch: &mut PeakWatch, for_collapse: bool) -> bool {
        self.arch.dispatch(Watch(self, watch, for_collapse))
    }

    /// The plant.
    pub fn plant(&self) -> &Plant {
        &self.plant
    }

    /// The ground's acceleration.
    pub fn ground(&self) -> &[f64] {
        &self.ground[..self.plant.axes.len()]
    }

    /// The drift of each storey of each axis.
    pub fn drifts(&self) -> &[f64] {
        &self.drifts[..self.plant.floors.count()]
    }

    /// The braces.
    pub fn braces(&self) -> impl ExactSizeIterator<Item = &Installed> {
        self.slots.elements.braces.iter().map(|bundle| &bundle.installed)
    }

    /// The state of each brace's wires.
    pub fn wires(&self) -> impl Iterator<Item = WireState> {
        (0..self.slots.elements.braces.len()).map(|brace| self.slots.elements.wire(brace))
    }

    /// The energy that yielding has taken.
    pub fn yielding_energy(&self) -> f64 {
        self.slots.elements.yielded
    }

    /// Each hinge's largest plastic deformation so far.
    pub fn plastic_peaks(&self) -> &[f64] {
        &self.slots.elements.plastic_peaks
    }

    /// The length of a step.
    pub fn step_length(&self) -> f64 {
        self.step
    }

    /// Shows `visit` the state of a [restorable](Self::restorable) stepper, in the same pieces at every call. That of
    /// foreign springs is left out.
    pub fn save(&mut self, mut visit: impl FnMut(&[f64])) {
        self.visit_state(|piece| visit(piece));
    }

    /// Has `fill` overwrite each piece that [`save`](Self::save) shows.
    pub fn restore(&mut self, fill: impl FnMut(&mut [f64])) {
        let step = self.step;
        self.visit_state(fill);
        if self.step != step {
            self.use_step(self.step);
        }
    }

    /// Gives the brace of this index, if its source is [linear](crate::solver::WireSource::Linear), the force and the
    /// stiffness that it has at no elongation by the end of the next step.
    pub fn set_linear_force(&mut self, brace: usize, line: Reaction) {
        self.slots.elements.braces[brace].set_line(line);
    }

    /// Adds to the force on a floor, along its axis, by the end of the next step. Floors are counted as drifts are.
    pub fn add_floor_force(&mut self, floor: usize, change: f64) {
        self.modal.load.add(Scalar::new(), change, self.plant.floors.lanes::<Scalar>(floor));
    }

    /// A floor's displacement and velocity, relative to the ground.
    pub fn floor_motion(&self, floor: usize) -> [f64; 2] {
        let shape = self.plant.floors.lanes::<Scalar>(floor);
        [&self.modal.displacement, &self.modal.velocity].map(|modes| dot(Scalar::new(), shape, modes.lanes::<Scalar>()))
    }

    /// How fast the ends of the brace of this index move apart, as the modes carry them.
    ///
    /// The give of parts without mass is left out. It follows the force at once, so that a damper which was fed its
    /// rate a step late could be unstable at any step.
    pub fn brace_velocity(&self, brace: usize) -> f64 {
        self.plant.at_port(Scalar::new(), self.slots.elements.ports[brace], &self.modal.velocity)
    }

    /// The law and the state of each brace whose source is native, for a change of the air.
    pub fn laws_mut(&mut self) -> impl Iterator<Item = (&mut Kernel, &mut State)> {
        self.slots.elements.braces.iter_mut().filter_map(|bundle| bundle.law_mut())
    }

    /// What the foreign springs have had to say.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.slots.elements.braces.iter().flat_map(|bundle| bundle.warnings())
    }

    /// For each axis, the sum of mass times displacement, on which the ground's acceleration does work.
    pub(crate) fn mass_moments(&self) -> &[f64] {
        &self.mass_moments
    }

    /// The drifts, padded with zeros.
    pub(crate) fn padded_drifts(&self) -> &Vector {
        &self.drifts
    }

    /// What sets the displacements: the modes' amplitudes, the forces on the braces' ports, and those on the hinges'.
    #[inline(always)]
    pub(crate) fn shape(&self) -> [&[f64]; 3] {
        let (modes, braces) = (self.plant.stiffness.len(), self.slots.elements.first_hinge);
        [&self.modal.displacement[..modes], &self.slots.coupling.applied[..braces], &self.slots.elements.hinge_forces]
    }

    /// The indices of the hinges that are yielding, or have just stopped.
    pub(crate) fn active_hinges(&self) -> impl ExactSizeIterator<Item = usize> {
        self.slots.elements.ports[self.slots.elements.first_hinge..].iter().map(|port| port - self.plant.first_hinge)
    }

    /// The plant's port for each force in [`shape`](Self::shape).
    pub(crate) fn loaded_ports(&self) -> impl Iterator<Item = usize> {
        self.slots.elements.ports[..self.slots.elements.first_hinge].iter().copied().chain(self.plant.hinge_ports())
    }

    /// The forces that the laws give in each slot, and the deformation there of the modes left out.
    pub(crate) fn residual_motion(&self) -> [&Vector; 2] {
        [&self.slots.coupling.resisting, &self.slots.residual.deformation]
    }

    pub(crate) fn kinetic_energy(&self) -> f64 {
        self.modal.kinetic_energy()
    }

    pub(crate) fn damping_energy(&self) -> f64 {
        self.modal.damped.iter().sum()
    }

    /// The strain energy of the modes and the links, and the work that the modes have done on the hinges' ports.
    pub(crate) fn internal_work(&self) -> f64 {
        let links = self.braces().zip(self.slots.coupling.resisting.iter());
        let in_links: f64 = links.map(|(brace, force)| 0.5 * brace.link_flexibility * force * force).sum();
        let yielded =
            self.plant.hinge_ports().zip(&self.slots.elements.hinge_forces).filter(|&(_, &force)| force != 0.0);
        let by_parts: f64 = yielded
            .map(|(port, force)| force * self.plant.at_port(Scalar::new(), port, &self.modal.displacement))
            .sum();
        self.modal.strain_energy() + in_links + by_parts - self.hinge_work
    }

    fn build(
        plant: Arc<Plant>,
        braces: &[Installed],
        step: f64,
        mut source: impl FnMut(&Wire) -> Result<WireSource>,
        all_active: bool,
    ) -> Result<Self> {
        let bundles = braces.iter().map(|&brace| Ok(Bundle::new(brace, source(&brace.wire)?)));
        let arch = Arch::new();
        let mut stepper = Self {
            modal: Modal::new(&plant),
            slots: Slots::new(plant.clone(), bundles.collect::<Result<_>>()?, all_active, arch),
            gauges: Gauges::new(&plant),
            ground: [0.0; 2],
            step,
            drifts: Vector::zeros(plant.floors.count()),
            mass_moments: [0.0; 2],
            hinge_work: 0.0,
            arch,
            plant,
        };
        stepper.settle()?;
        stepper.slots.elements.braces.iter_mut().for_each(Bundle::start_time);
        stepper.set_step(step)?;
        Ok(stepper)
    }

    fn visit_state(&mut self, mut visit: impl FnMut(&mut [f64])) {
        let [step, work] = [&mut self.step, &mut self.hinge_work].map(std::slice::from_mut);
        let own: [&mut [f64]; 5] = [&mut self.ground, step, work, &mut self.drifts, &mut self.mass_moments];
        own.into_iter().chain(self.modal.state()).for_each(&mut visit);
        self.slots.visit_state(&mut visit);
    }

    fn use_step(&mut self, step: f64) {
        self.step = step;
        self.modal.set_step(self.plant.newmark, step);
        self.slots.set_step(&self.modal, step);
    }

    /// The wires are stretched to their pre-strain, and the structure then gives way to them and to gravity.
    fn settle(&mut self) -> Result<()> {
        if self.slots.settle(&mut self.modal, self.step)? {
            self.modal.rest();
            self.measure_drifts(Scalar::new());
        }
        Ok(())
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, ground: [f64; 2]) -> Result<()> {
        self.slots.deactivate_settled_hinges(simd);
        self.shake(simd, ground);
        self.modal.predict(simd);
        self.slots.predict(simd, &self.modal);
        if !self.slots.balance(simd, &mut self.modal, self.step)? && self.slots.elements.iterates {
            return Err(StepError::NotConverged.into());
        }
        self.add_hinge_work(simd);
        self.modal.correct(simd);
        self.add_hinge_work(simd);
        self.slots.commit()?;
        self.measure_drifts(simd);
        Ok(())
    }

    #[inline(always)]
    fn shake<S: Simd>(&mut self, simd: S, ground: [f64; 2]) {
        for (axis, before) in self.ground.iter_mut().enumerate().take(self.plant.axes.len()) {
            let fall = std::mem::replace(before, ground[axis]) - ground[axis];
            self.modal.load.add(simd, fall, self.plant.participation.lanes::<S>(axis));
        }
    }

    /// Half of the trapezoidal rule, with the modes as they are before the step or after it.
    #[inline(always)]
    fn add_hinge_work<S: Simd>(&mut self, simd: S) {
        for (slot, index, _) in self.slots.elements.active_hinges() {
            let change = self.slots.coupling.resisting[slot] - self.slots.elements.hinge_forces[index];
            if change != 0.0 {
                self.hinge_work +=
                    0.5 * change * self.plant.at_port(simd, self.slots.elements.ports[slot], &self.modal.displacement);
            }
        }
    }

    #[inline(always)]
    fn measure_drifts<S: Simd>(&mut self, simd: S) {
        let displacement = &self.modal.displacement;
        self.drifts.set_product(simd, &self.gauges.drifts, &displacement[..self.plant.stiffness.len()]);
        for (axis, moment) in self.mass_moments.iter_mut().enumerate().take(self.plant.axes.len()) {
            *moment = dot(simd, self.plant.participation.lanes::<S>(axis), displacement.lanes::<S>());
        }
    }

    #[inline(always)]
    fn measure_accelerations<S: Simd>(&self, simd: S, values: &mut Vector) {
        self.gauges.read(simd, &self.modal.acceleration[..self.plant.stiffness.len()], self.ground(), values);
    }
}

// `pulp` compiles each of these jobs once for each instruction set.
struct Step<'a>(&'a mut Stepper, [f64; 2]);
struct Read<'a>(&'a Stepper, &'a mut Readings);
struct Watch<'a>(&'a Stepper, &'a mut PeakWatch, bool);

impl WithSimd for Step<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        self.0.advance(simd, self.1)
    }
}

impl WithSimd for Read<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.0.measure_accelerations(simd, &mut self.1.values);
    }
}

impl WithSimd for Watch<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self(stepper, watch, for_collapse) = self;
        if !for_collapse {
            raise(simd, &mut watch.drifts, &stepper.drifts);
            if watch.with_accelerations {
                stepper.measure_accelerations(simd, &mut watch.readings.values);
                raise(simd, &mut watch.accelerations, &watch.readings.values);
            }
        }
        watch.is_collapse(simd, &stepper.drifts)
    }
}
