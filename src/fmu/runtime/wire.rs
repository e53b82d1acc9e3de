//! A bundle of wires as an FMU.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::Fault;
use super::device::{Device, Events};
use crate::fmu::Drive;
use crate::fmu::content::Fitting;
use crate::fmu::variables::{Role, SiUnit, Variable};
use crate::law::{Conditions, Hazard, Heat, Kernel, Model, Response, STRAIN_MARGIN, State, Wire};

// Value references, in the order of `variables`. Of elongation and force, one is `DRIVEN` and the other `ANSWER`.
const DRIVEN: usize = 0;
const TEMPERATURE: usize = 1;
const DIAMETER: usize = 2;
const LENGTH: usize = 3;
const COUNT: usize = 4;
const PRESTRAIN: usize = 5;
const RATE: usize = 6;
const RESOLUTION: usize = 7;
const CONVECTION: usize = 8;
const SELF_HEATING: usize = 9;
const ANSWER: usize = 10;
const STRESS: usize = 11;
const STRAIN: usize = 12;
const STIFFNESS: usize = 13;
const DISSIPATED_ENERGY: usize = 14;
const WIRE_TEMPERATURE: usize = 15;
const ELONGATION_REACHED: usize = 16;

/// Far past any wire's rupture, and past any iterate of a sane solver.
const ABSURD_STRAIN: f64 = 1e3;

/// The longest stretch of strain over which work is taken as a trapezoid. Across a corner of the loop that errs by
/// (change of modulus) × stretch² / 8, which is 0.3 % of a typical loop's area.
const WORK_STRETCH: f64 = 2.5e-3;

/// The same for the unloading that finds the stored energy, which is done only when that is asked for.
const UNLOADING_STRETCH: f64 = 5e-4;

/// The change of strain between events: about 2 MPa on the elastic line.
const DEFAULT_RESOLUTION: f64 = 5e-5;

/// The most trapezoids in one move.
const MAX_PIECES: usize = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Memory {
    stress: f64,
    tangent: f64,
    /// The work done on the material so far, J/m³.
    work: f64,
    /// The temperature of the air, and that which the wire would have at rest, K.
    air: f64,
    resting: f64,
    /// The time since the start, s.
    age: f64,
    /// One once the wires of a brace have broken.
    broken: f64,
    law: State,
}

impl Memory {
    fn of(numbers: &[f64]) -> &Self {
        bytemuck::from_bytes(bytemuck::cast_slice(numbers))
    }

    fn of_mut(numbers: &mut [f64]) -> &mut Self {
        bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(numbers))
    }
}

pub(super) struct WireDevice {
    model: Model,
    drive: Drive,
    fitting: Option<Fitting>,
    kernel: Kernel,
    /// The diameter, the convection and the switch of self-heating that the kernel was set for. NaN until it is.
    cooling: [f64; 3],
    /// The temperature of the air that was last given, K.
    air: f64,
    /// The strain below which no work is done: zero, but for the laws as published, which also push.
    slack: f64,
    /// The strain past which a warning is due.
    warning_strain: f64,
    conditions_notice: Notice,
}

/// Whether the user has to be told of conditions outside the fitted ones.
#[derive(Clone, Copy, PartialEq)]
enum Notice {
    Unchecked,
    NotDue,
    Given,
}

fn wire(known: &[f64]) -> Wire {
    Wire { diameter: known[DIAMETER], length: known[LENGTH], count: known[COUNT], prestrain: known[PRESTRAIN] }
}

/// The strain past which a law has left its fitted range.
pub(super) fn largest_strain(model: &Model) -> f64 {
    model.tested.as_ref().map_or(f64::MAX, |tested| STRAIN_MARGIN * tested.strain)
}

/// How `conditions` lie outside those that a law was fitted on, if they do.
pub(super) fn conditions_warning(model: &Model, conditions: Conditions) -> Option<Cow<'static, str>> {
    let excursions = model.excursions(0.0, conditions);
    (!excursions.is_empty()).then(|| excursions.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ").into())
}

impl WireDevice {
    pub fn new(model: Model, drive: Drive, fitting: Option<Fitting>) -> Result<Self, Fault> {
        model.check().map_err(crate::Error::from)?;
        if drive == Drive::Force && !model.law.allows_stress_drive() {
            return Err(Fault::Unsupported("this law cannot be driven by force: a force leaves its strain open"));
        }
        let conditions = model.conditions(None, None);
        let (kernel, slack) = (model.law.kernel(conditions), if model.law.is_safe() { 0.0 } else { f64::MIN });
        let warning_strain = STRAIN_MARGIN * model.strain_limit();
        let (cooling, air) = ([f64::NAN; 3], conditions.temperature);
        let conditions_notice = Notice::Unchecked;
        Ok(Self { model, drive, fitting, kernel, cooling, air, slack, warning_strain, conditions_notice })
    }

    /// Sets the kernel for the parameters in `known`, and a wire that would be at this `temperature` at rest.
    #[inline(always)]
    fn tune(&mut self, known: &[f64], temperature: f64) {
        let conditions = Conditions { rate: known[RATE], temperature };
        let cooling = [known[DIAMETER], known[CONVECTION], known[SELF_HEATING]];
        if conditions != self.kernel.conditions() || cooling != self.cooling {
            self.retune(conditions, cooling);
        }
    }

    #[cold]
    fn retune(&mut self, conditions: Conditions, cooling: [f64; 3]) {
        let [diameter, convection, self_heating] = cooling;
        let convection = if convection > 0.0 { convection } else { Heat::still_air(diameter) };
        self.model.law.retune(&mut self.kernel, conditions);
        self.kernel.set_self_heating(diameter, (self_heating != 0.0).then_some(convection));
        self.cooling = cooling;
    }

    /// The wire of `from`, once the air has gone to the temperature in `known` over `dt` seconds.
    ///
    /// Some importers give their inputs only after initialisation. So until time has passed, a wire that heats itself
    /// is taken to have been in that air all along.
    #[cold]
    fn in_new_air(&mut self, from: &Memory, known: &[f64], dt: f64) -> Memory {
        let (mut memory, air) = (*from, known[TEMPERATURE]);
        if from.age == 0.0 && self.kernel.heats() {
            self.tune(known, air);
            memory.law = self.kernel.initial_state();
            memory.stress = self.kernel.advance(&mut memory.law, from.law.strain, self.kernel.long_ago()).stress;
        } else {
            self.model.law.follow_air(&mut self.kernel, &mut memory.law, [from.air, air], dt);
        }
        if std::mem::replace(&mut self.air, air) != air && self.conditions_notice == Notice::NotDue {
            self.conditions_notice = Notice::Unchecked;
        }
        Memory { air, resting: self.kernel.conditions().temperature, ..memory }
    }

    #[inline(always)]
    fn taut(&self, strain: f64) -> f64 {
        if strain > self.slack { strain } else { self.slack }
    }

    /// Completes `to`, which the law has just stepped to, with the work of one trapezoid. Returns its stretch.
    #[inline(always)]
    fn record(&self, from: &Memory, Response { stress, tangent }: Response, to: &mut Memory) -> f64 {
        let stretch = self.taut(to.law.strain) - self.taut(from.law.strain);
        (to.stress, to.tangent, to.work) = (stress, tangent, from.work + 0.5 * (stress + from.stress) * stretch);
        stretch
    }

    /// The work done by the time the wire has moved to `strain`, summed over stretches no longer than `longest`.
    #[cold]
    fn work_to(&self, from: &Memory, strain: f64, dt: f64, longest: f64) -> f64 {
        let (start, end) = (self.taut(from.law.strain), self.taut(strain));
        let pieces = (((end - start).abs() / longest) as usize).min(MAX_PIECES - 1) + 1;
        let (mut last, mut next, share) = (*from, *from, (pieces as f64).recip());
        for piece in 1..=pieces {
            let strain = start + (end - start) * share * piece as f64;
            self.record(&last, self.kernel.advance(&mut next.law, strain, dt * share), &mut next);
            last = next;
        }
        last.work
    }

    /// The work done so far, less what unloading slowly would give back, in J/m³.
    fn dissipated(&self, memory: &Memory) -> f64 {
        let stored = self.model.law.stored_energy(memory.law.strain, self.kernel.conditions().temperature);
        stored.map_or_else(|| self.work_to(memory, 0.0, 0.0, UNLOADING_STRETCH), |stored| memory.work - stored).max(0.0)
    }

    /// The change of strain between events. The net as published takes each event as a sample.
    fn resolution(&self) -> f64 {
        match self.model.law.hazard() {
            Some(Hazard::SampleSpacing(spacing)) if spacing > 0.0 => spacing,
            _ => DEFAULT_RESOLUTION,
        }
    }

    #[cold]
    fn check_conditions(&mut self) -> Option<Cow<'static, str>> {
        let warning = conditions_warning(&self.model, Conditions { temperature: self.air, ..self.kernel.conditions() });
        self.conditions_notice = if warning.is_none() { Notice::NotDue } else { Notice::Given };
        warning
    }
}

impl Device for WireDevice {
    fn variables(&self) -> Vec<Variable> {
        use Role::{Input, Output, Parameter};
        let elongation = |role| Variable::new("elongation", role, SiUnit::METRE, "Change of length");
        let force = |role| Variable::new("force", role, SiUnit::NEWTON, "Tension of all the wires together");
        let (driven, answer) = match self.drive {
            Drive::Elongation => {
                (elongation(Input(self.fitting.map_or(0.0, |fitting| fitting.at_rest))), force(Output))
            }
            Drive::Force => (force(Input(0.0)), elongation(Output)),
        };
        let Wire { diameter, length, count, prestrain } =
            self.fitting.map_or_else(|| crate::fmu::starting_wire(&self.model.specimen), |fitting| fitting.wire);
        let exposure = self.fitting.map(|fitting| fitting.exposure).unwrap_or_default();
        let Conditions { rate, temperature } = self.model.conditions(exposure.rate, exposure.temperature);
        let convection = exposure.convection.or(self.model.tested_convection()).unwrap_or(0.0);
        let heats = Parameter(exposure.self_heating.into());
        let resolution = "Change of strain that raises an event, under model exchange";
        vec![
            driven,
            Variable::new("temperature", Input(temperature), SiUnit::KELVIN, "Temperature of the air").positive(),
            Variable::new("diameter", Parameter(diameter), SiUnit::METRE, "Diameter of one wire").positive(),
            Variable::new("length", Parameter(length), SiUnit::METRE, "Working length").positive(),
            Variable::new("count", Parameter(count), SiUnit::ONE, "Number of wires side by side").positive(),
            Variable::new("prestrain", Parameter(prestrain), SiUnit::STRAIN, "Strain at no elongation"),
            Variable::new("rate", Parameter(rate), SiUnit::PER_SECOND, "Strain rate that the law is set for")
                .positive(),
            Variable::new("resolution", Parameter(self.resolution()), SiUnit::STRAIN, resolution).positive(),
            Variable::new("convection", Parameter(convection), SiUnit::CONVECTION, "From wire to air; 0 for still air"),
            Variable::new("self_heating", heats, SiUnit::ONE, "0 keeps the wire at the air's temperature"),
            answer,
            Variable::new("stress", Output, SiUnit::PASCAL, "Tensile stress"),
            Variable::new("strain", Output, SiUnit::STRAIN, "Strain, with the prestrain"),
            Variable::new("stiffness", Output, SiUnit::STIFFNESS, "Derivative of the force by the elongation"),
            Variable::new("dissipated_energy", Output, SiUnit::JOULE, "Work done, less what unloading gives back"),
            Variable::new("wire_temperature", Output, SiUnit::KELVIN, "Temperature of the wire"),
            Variable::new("elongation_reached", Output, SiUnit::METRE, "Elongation at which the other outputs hold"),
        ]
    }

    fn memory(&self) -> usize {
        size_of::<Memory>() / size_of::<f64>()
    }

    fn start(&mut self, known: &[f64], to: &mut [f64]) -> Result<(), Fault> {
        self.warning_strain = STRAIN_MARGIN * self.model.strain_limit();
        self.conditions_notice = Notice::Unchecked;
        Fault::check("convection", known[CONVECTION], known[CONVECTION] >= 0.0, "zero or more")?;
        let air = known[TEMPERATURE];
        self.air = air;
        self.tune(known, air);
        *Memory::of_mut(to) = Memory { law: self.kernel.initial_state(), air, resting: air, ..Memory::zeroed() };
        if self.fitting.is_some() {
            // In a brace the wires are stretched to their pre-strain first, and the structure then gives way.
            let unmoved: [f64; ANSWER] = std::array::from_fn(|index| if index == DRIVEN { 0.0 } else { known[index] });
            self.advance(bytemuck::cast_slice(&[*Memory::of(to)]), &unmoved, 0.0, to)?;
        }
        self.advance(bytemuck::cast_slice(&[*Memory::of(to)]), known, 0.0, to)
    }

    fn advance(&mut self, from: &[f64], known: &[f64], dt: f64, to: &mut [f64]) -> Result<(), Fault> {
        let (from, to, wire) = (Memory::of(from), Memory::of_mut(to), wire(known));
        let mut driven = known[DRIVEN];
        if let Some(fitting) = &self.fitting {
            if from.broken != 0.0 || from.law.strain > fitting.rupture_strain {
                *to = Memory { stress: 0.0, tangent: 0.0, broken: 1.0, ..*from };
                return Ok(());
            }
            if from.age == 0.0 && dt > 0.0 {
                driven = fitting.at_rest;
            }
        }
        self.tune(known, from.resting);
        let in_new_air;
        let from = if [from.air, from.resting] == [known[TEMPERATURE]; 2] {
            from
        } else {
            in_new_air = self.in_new_air(from, known, dt);
            &in_new_air
        };
        (to.air, to.resting, to.age, to.broken) = (from.air, from.resting, from.age + dt, 0.0);
        // What happens before time starts, such as pre-straining, leaves no heat.
        let dt = if to.age == 0.0 { self.kernel.long_ago() } else { dt };
        let response = match self.drive {
            Drive::Elongation => {
                let strain = wire.strain(driven);
                Fault::check("strain", strain, strain.abs() < ABSURD_STRAIN, "within reason")?;
                self.kernel.step(&from.law, strain, dt, &mut to.law)
            }
            Drive::Force => {
                let response = self.kernel.step_to_stress(&from.law, driven / wire.area(), dt, &mut to.law);
                Fault::check("force", driven, response.is_some(), "one that the wire can carry")?;
                response.unwrap_or_default()
            }
        };
        if self.record(from, response, to).abs() > WORK_STRETCH {
            to.work = self.work_to(from, to.law.strain, dt, WORK_STRETCH);
        }
        Fault::finite("stress", to.stress)
    }

    fn output(&self, reference: usize, known: &[f64], memory: &[f64]) -> f64 {
        let (memory, wire) = (Memory::of(memory), wire(known));
        match (reference, self.drive) {
            (ANSWER, Drive::Elongation) => memory.stress * wire.area(),
            (ANSWER, Drive::Force) | (ELONGATION_REACHED, _) => (memory.law.strain - wire.prestrain) * wire.length,
            (STRESS, _) => memory.stress,
            (STRAIN, _) => memory.law.strain,
            (STIFFNESS, _) => memory.tangent * (wire.area() / wire.length),
            (WIRE_TEMPERATURE, _) => memory.resting + memory.law.warming,
            (DISSIPATED_ENERGY, _) => self.dissipated(memory) * wire.area() * wire.length,
            _ => unreachable!("an instance asks only for outputs"),
        }
    }

    fn slope(&self, output: usize, by: usize, known: &[f64], memory: &[f64]) -> Option<f64> {
        let (wire, stiffness) = (wire(known), self.output(STIFFNESS, known, memory));
        match (self.drive, by, output) {
            (Drive::Elongation, DRIVEN, ANSWER) => Some(stiffness),
            (Drive::Elongation, DRIVEN, STRESS) => Some(stiffness / wire.area()),
            (Drive::Elongation, DRIVEN, STRAIN) => Some(wire.length.recip()),
            (Drive::Force, DRIVEN, ANSWER) if stiffness > 0.0 => Some(stiffness.recip()),
            (Drive::Force, DRIVEN, STRAIN) if stiffness > 0.0 => Some((stiffness * wire.length).recip()),
            (Drive::Elongation, DRIVEN, ELONGATION_REACHED) => Some(1.0),
            // A difference would straddle the corners of the loop, where the stiffness jumps.
            (_, DRIVEN, STIFFNESS) => Some(0.0),
            _ => None,
        }
    }

    fn events(&self) -> Events {
        Events::Travel { watched: STRAIN, resolution: RESOLUTION }
    }

    fn warning(&mut self, memory: &[f64]) -> Option<Cow<'static, str>> {
        if Memory::of(memory).law.strain > self.warning_strain {
            self.warning_strain = f64::MAX;
            return Some(match largest_strain(&self.model) <= STRAIN_MARGIN * Model::MAX_STRAIN_LIMIT {
                true => "the strain has passed the largest that the law was fitted on".into(),
                false => "the strain has passed the most that the wire can recover".into(),
            });
        }
        if self.conditions_notice == Notice::Unchecked { self.check_conditions() } else { None }
    }
}
