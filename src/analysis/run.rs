//! One layout under one motion, step by step.

use std::f64::consts::TAU;

use super::member_watch::{MemberPeaks, MemberWatch};
use super::{AnalysisError, Brace, Case, Ground, MAX_STEPS, Motion, Simulator, Status};
use crate::Result;
use crate::fmu::distinct_warnings;
use crate::series::largest;
use crate::solver::{PeakWatch, Stepper, WireState};

/// After the record, added damping grows from nothing to critical over this many periods without yielding, as the
/// fourth power of time. That leaves the next swing free to yield, and lets the wires' loops shrink before they stop.
const FADE_PERIODS: f64 = 3.0;

/// Yielding restarts that count when it has taken this share of the weakest hinge's strength times its yield deformation.
const YIELDING_OF_NOTE: f64 = 1e-3;

/// The structure is at rest when no drift has moved, in half a period, by this share of the largest peak.
const STILL: f64 = 2e-4;

/// Free vibration is followed for no more half periods than this.
const MAX_FREE_SWINGS: usize = 400;

/// Once yielding has stopped, this many steps in a period are enough: they lengthen it by 0.01 %.
const FADE_STEPS_PER_PERIOD: f64 = 200.0;

/// Progress is told every so many steps.
const STEPS_PER_REPORT: usize = 256;

/// What a [`Run`] measures, beside the drifts, the wires and how it ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Measure {
    /// Floor accelerations and base shear.
    pub accelerations: bool,
    /// The drifts at rest.
    pub residuals: bool,
    /// Each member's peak axial force. Without this, a member is followed only past its capacity.
    pub axial_forces: bool,
    /// Whether the run only serves to be compared with a better one, so that no member is followed at all.
    pub is_rough: bool,
}

impl Measure {
    /// Everything.
    pub const ALL: Self = Self { accelerations: true, residuals: true, axial_forces: true, is_rough: false };

    /// What a run needs that is only compared with a better one.
    pub const ROUGH: Self = Self { axial_forces: false, is_rough: true, ..Self::ALL };
}

/// The peaks of a run. Lists by storey give X before Z.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Peaks {
    /// By storey.
    pub drifts: Vec<f64>,
    /// By storey: the absolute acceleration of the floor on top.
    pub floor_accelerations: Vec<f64>,
    /// By storey: that less the acceleration of the floor below.
    pub interstorey_accelerations: Vec<f64>,
    /// Along either axis.
    pub base_shear: f64,
    /// When a storey passed the collapse drift ratio.
    pub collapse_time: Option<f64>,
}

/// A finished [`Run`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The structure's peaks.
    pub peaks: Peaks,
    /// Each brace's wires, with their peaks.
    pub wires: Vec<WireState>,
    /// By storey: the signed drift at rest, if that was measured.
    pub residual_drifts: Vec<f64>,
    /// What it did to the members.
    pub members: MemberPeaks,
    /// What the wires' FMUs had to say.
    pub fmu_warnings: Vec<String>,
}

/// One layout under one motion.
///
/// Call [`advance`](Self::advance) until it returns false, and then [`finish`](Self::finish).
pub struct Run<'a> {
    simulator: &'a Simulator<'a>,
    motion: &'a Motion,
    ground: Ground<'a>,
    /// The run's index.
    index: usize,
    measure: Measure,
    stepper: Stepper,
    steps: usize,
    steps_taken: usize,
    /// The length of those steps.
    step: f64,
    /// The time since the motion ended.
    free_time: f64,
    peaks: PeakWatch,
    collapse_time: Option<f64>,
    members: Option<MemberWatch<'a>>,
}

impl<'a> Run<'a> {
    /// Starts to shake `layout` in the run of this index.
    pub fn start(
        simulator: &'a Simulator,
        layout: &[Brace],
        index: usize,
        step: f64,
        measure: Measure,
    ) -> Result<Self> {
        let (plant, motion) = (&simulator.plant, simulator.motion(index));
        let steps = motion.steps(step);
        if steps > MAX_STEPS {
            return Err(AnalysisError::TooManySteps { motion: motion.name.clone(), steps }.into());
        }
        let follows_members = !(measure.is_rough || simulator.problem.structure.members.is_empty());
        let stepper = simulator.stepper(layout, index, step)?;
        let mut run = Run {
            simulator,
            motion,
            ground: Ground::new(simulator, index, step),
            index,
            measure,
            steps,
            steps_taken: 0,
            step,
            free_time: 0.0,
            peaks: PeakWatch::new(plant, simulator.problem.collapse_drift_ratio(), measure.accelerations),
            collapse_time: None,
            members: follows_members.then(|| MemberWatch::new(simulator, &stepper, measure.axial_forces)),
            stepper,
        };
        run.stepper.release(run.ground.after(0));
        run.watch(true);
        Ok(run)
    }

    /// Ends the motion after so many `steps`, unless it ends sooner.
    pub(crate) fn cut(&mut self, steps: usize) {
        self.steps = self.steps.min(steps);
    }

    /// Takes a step and returns true, unless the motion has ended or the structure has collapsed.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.steps_taken >= self.steps || self.collapse_time.is_some() {
            return Ok(false);
        }
        self.steps_taken += 1;
        self.step(self.ground.after(self.steps_taken))?;
        self.watch(true);
        if self.steps_taken.is_multiple_of(STEPS_PER_REPORT)
            && let Some(progress) = &self.simulator.problem.progress
        {
            progress(self.index, self.steps_taken as f64 / self.steps as f64);
        }
        Ok(true)
    }

    /// The structure as it is now.
    pub fn stepper(&self) -> &Stepper {
        &self.stepper
    }

    /// The peaks so far.
    pub fn peaks(&self) -> Peaks {
        let [floors, shears, storeys] = self.peaks.accelerations();
        Peaks {
            drifts: self.peaks.drifts().into(),
            floor_accelerations: floors.into(),
            interstorey_accelerations: storeys.into(),
            base_shear: largest(shears),
            collapse_time: self.collapse_time,
        }
    }

    /// The steps taken so far.
    pub fn steps_taken(&self) -> usize {
        self.steps_taken
    }

    /// The time now.
    pub fn time(&self) -> f64 {
        self.steps_taken as f64 * self.step + self.free_time
    }

    /// Lets the structure swing freely, and judges the run.
    ///
    /// The peaks of a whole record take in that free vibration. Those of a record that is cut or padded end with it,
    /// but a collapse counts whenever it comes.
    pub fn finish(mut self) -> Result<Outcome> {
        let (plant, whole) = (self.stepper.plant(), self.motion.is_whole());
        let wires = self.simulator.problem.wires.as_ref().filter(|_| self.stepper.braces().len() > 0);
        let case = wires.and(self.simulator.case(self.index));
        let is_safe = case.is_none_or(|case| case.model.model().is_some_and(|model| model.law.is_safe()));
        let go_slack = is_safe && wires.is_none_or(|wires| wires.prestrain == 0.0);
        let recentres = plant.hinges.is_empty() && go_slack;
        let peaks_of = |stepper: &Stepper| (stepper.wires().collect::<Vec<_>>(), stepper.plastic_peaks().to_vec());
        let at_end = peaks_of(&self.stepper);
        if whole || !recentres {
            self.swing_freely(self.measure.residuals && !recentres, whole)?;
        }
        let (wires, plastic_peaks) = if whole { peaks_of(&self.stepper) } else { at_end };
        let at_rest = self.stepper.drifts().iter().map(|&drift| if recentres { 0.0 } else { drift });
        let residual_drifts = if self.measure.residuals { at_rest.collect() } else { Vec::new() };
        let members = self.members.take().map(|members| members.finish(&plastic_peaks)).unwrap_or_default();
        let problem = self.simulator.problem;
        let strain = wires.iter().fold(0.0, |strain, wire| wire.peak_strain.max(strain));
        let status = match self.collapse_time {
            Some(_) => Status::Collapsed,
            None if members.is_overloaded(&problem.structure, problem.rotation_limit()) => Status::Overloaded,
            None => self.simulator.wire_status(strain).max(case.map_or(Status::Ok, Case::status)),
        };
        let fmu_warnings = distinct_warnings(self.stepper.warnings());
        Ok(Outcome { status, peaks: self.peaks(), wires, residual_drifts, members, fmu_warnings })
    }

    /// Goes on until the structure has stopped yielding, or further `to_rest`.
    fn swing_freely(&mut self, to_rest: bool, with_peaks: bool) -> Result<()> {
        let period = self.simulator.first_period().max(4.0 * self.stepper.step_length());
        let hinges = self.stepper.plant().hinges.iter();
        let weakest = hinges.map(|hinge| hinge.strength * hinge.yield_deformation()).fold(f64::INFINITY, f64::min);
        let mut fade =
            Fade { period, of_note: YIELDING_OF_NOTE * weakest, yielded: self.stepper.yielding_energy(), quiet: 0.0 };
        for _ in 0..MAX_FREE_SWINGS {
            let yielded_before = fade.yielded;
            let moved = self.swing(&mut fade, with_peaks)?;
            let (is_still, is_quiet) = (moved <= STILL * largest(self.peaks.drifts()), fade.yielded == yielded_before);
            if self.collapse_time.is_some() || is_still || (is_quiet && !to_rest) {
                break;
            }
            let step = period / FADE_STEPS_PER_PERIOD;
            if is_quiet && step > 2.0 * self.stepper.step_length() && self.simulator.takes_any_step() {
                self.stepper.set_step(step)?;
            }
        }
        Ok(())
    }

    /// Takes half a period of free vibration, and returns the furthest that any drift moved.
    fn swing(&mut self, fade: &mut Fade, with_peaks: bool) -> Result<f64> {
        let (step, last_ground) = (self.stepper.step_length(), self.ground.after(self.steps));
        let (before, mut moved) = (self.stepper.drifts().to_vec(), 0.0_f64);
        for _ in 0..(0.5 * fade.period / step).ceil() as usize {
            if self.collapse_time.is_some() {
                break;
            }
            self.free_time += step;
            // The ground comes to rest over one sample, as it would if the record were padded with zeros.
            let left = (1.0 - self.free_time / self.motion.sampling()).max(0.0);
            self.step(last_ground.map(|ground| ground * left))?;
            self.watch(with_peaks);
            self.stepper.slow_down(fade.advance(step, self.stepper.yielding_energy()));
            moved = self.stepper.drifts().iter().zip(&before).fold(moved, |most, (a, b)| most.max((a - b).abs()));
        }
        Ok(moved)
    }

    #[inline]
    fn step(&mut self, ground: [f64; 2]) -> Result<()> {
        self.stepper.step(ground).map_err(|cause| {
            let (motion, step) = (self.motion.name.clone(), self.stepper.step_length());
            AnalysisError::Step { motion, time: self.time(), step, cause: Box::new(cause) }.into()
        })
    }

    /// A collapse counts even where the peaks do not.
    #[inline]
    fn watch(&mut self, with_peaks: bool) {
        if self.stepper.watch(&mut self.peaks, !with_peaks) {
            self.collapse_time = Some(self.time());
        }
        if with_peaks && let Some(members) = &mut self.members {
            members.watch(&self.stepper);
        }
    }
}

/// The damping that is added to a free vibration.
struct Fade {
    period: f64,
    /// The energy of yielding that restarts it, and what yielding had taken when it last did.
    of_note: f64,
    yielded: f64,
    /// The periods since then.
    quiet: f64,
}

impl Fade {
    /// The share of the velocity that is kept after a `step`, by whose end yielding has taken this much energy.
    fn advance(&mut self, step: f64, yielded: f64) -> f64 {
        self.quiet += step / self.period;
        if yielded > self.yielded + self.of_note {
            (self.quiet, self.yielded) = (0.0, yielded);
        }
        let damping_ratio = f64::min(self.quiet / FADE_PERIODS, 1.0).powi(4);
        1.0 / (1.0 + 2.0 * damping_ratio * TAU * step / self.period)
    }
}
