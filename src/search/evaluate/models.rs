//! The models of a braced structure, from the cheapest to the analysis of a single run, and the work that each takes.

use std::collections::VecDeque;
use std::sync::{Mutex, OnceLock, PoisonError};

use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{
    Analysis, Brace, Ground, Keep, Measure, MemberPeaks, Peaks, Response, Run, Simulator, strong_duration,
};
use crate::search::goal::{MAX_FIGURE, has_failed};
use crate::search::{Demand, Goal};
use crate::series::largest;
use crate::solver::batch::{Batch, BatchLaw, BatchPeaks, STEPS_PER_CHECK, Shaking};
use crate::solver::{Installed, WireState};

/// A count of arithmetic operations.
pub type Work = f64;

/// About what one core does in a second.
pub const SECOND: Work = 1e10;

/// The latest analyses are kept, since the winner is nearly always among them.
const KEPT_ANALYSES: usize = 64;

/// The operations in a step: for a mode, for a law of ramps and hysterons or a batch's hinge, and for any other law.
const MODE_WORK: usize = 16;
const TERMS_WORK: usize = 40;
const OTHER_LAW_WORK: usize = 400;

/// What the stepper spends on any step, and on each hinge in a first period. Yielding costs about as much at any step.
const STEP_WORK: Work = 1000.0;
const HINGE_WORK: Work = 1500.0;

/// The layouts that share each operation of a batch, in the common registers of 256 bits.
const BATCH_LANES: f64 = 8.0;

/// An analysis makes about this many runs' work, as it halves the step and adds modes.
const REFINEMENT: f64 = 5.0;

/// The longest suite whose ground motion is kept in a table, which then takes 80 MB.
const MAX_BATCH_STEPS: usize = 10_000_000;

/// The coarse steps to try, by how many make up the first period. Fifty lengthen it by 0.13 %.
const STEPS_PER_PERIOD: [u32; 5] = [50, 70, 100, 200, 400];

/// A shared step is no shorter than this. One layout that hardly settles would otherwise slow the runs of all.
const MAX_STEPS_PER_PERIOD: u32 = 1000;

/// A screen takes only a drift this many times the collapse limit for a collapse, which leaves room for its error.
const SURE_COLLAPSE: f64 = 1.5;

/// A way to run a layout, from the cheapest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Model {
    /// In SIMD lanes, with so many modes.
    Batch { modes: usize },
    /// The full model at a longer step, through the strong part of each motion.
    Coarse { steps_per_period: u32 },
    /// The full model, with the step and the modes that all layouts share.
    Shared,
    /// `Problem::analyse`, which chooses them for each layout.
    Analysis,
}

impl Model {
    /// How many layouts it runs at once.
    pub fn width(self) -> usize {
        if matches!(self, Self::Batch { .. }) { Batch::WIDTH } else { 1 }
    }
}

/// What is known of a layout, under one record or a suite.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub demand: Demand,
    /// Each storey's peak drift ratio.
    pub storeys: Vec<f64>,
    pub unconverged: bool,
    /// Whether a figure that the goal minds still changed as the step was halved.
    pub unsettled: bool,
    /// Each record's figures, case by case, if the models keep them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub profiles: Vec<Profile>,
}

/// One run's peaks, place by place. A list is empty where the model does not measure it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Profile {
    /// By storey, as ratios.
    pub drifts: Vec<f64>,
    pub residuals: Vec<f64>,
    /// By floor.
    pub accelerations: Vec<f64>,
    /// By brace.
    pub strains: Vec<f64>,
    /// As `MemberPeaks::usages` gives them.
    pub members: Vec<f64>,
}

impl Outcome {
    /// The worse of two cases, figure by figure.
    pub fn max(self, other: Self) -> Self {
        let storeys = self.storeys.into_iter().zip_longest(other.storeys).map(|pair| pair.reduce(f64::max));
        Self {
            demand: self.demand.max(other.demand),
            storeys: storeys.collect(),
            unconverged: self.unconverged | other.unconverged,
            unsettled: self.unsettled | other.unsettled,
            profiles: chain(self.profiles, other.profiles).collect(),
        }
    }
}

/// Says of the layout with this index, and its demand so far, whether its run can end.
pub type CanEnd<'a> = &'a dyn Fn(usize, Demand) -> bool;

pub struct Models<'a> {
    pub simulator: Simulator<'a>,
    /// A brace of the study's size in every position.
    pub typical: Vec<Installed>,
    pub goal: Goal,
    /// Whether each outcome has its profiles.
    keeps_profiles: bool,
    /// The law of each case, if all are sums of terms.
    terms: Option<Vec<BatchLaw>>,
    /// By ever more modes. There are none where the batch cannot model the problem.
    batches: Vec<(usize, OnceLock<Vec<Batch>>)>,
    grounds: Vec<OnceLock<Vec<[f32; 2]>>>,
    /// By motion.
    strong_durations: OnceLock<Vec<f64>>,
    analyses: Mutex<VecDeque<(Vec<Brace>, Analysis)>>,
}

impl<'a> Models<'a> {
    pub fn new(simulator: Simulator<'a>, goal: Goal) -> Result<Self> {
        let problem = simulator.problem;
        let typical = simulator.install(&problem.braces(&simulator.positions)?)?;
        let terms = simulator.cases.iter().map(|case| BatchLaw::new(case.model.model()?, &case.exposure)).collect();
        let grounds = simulator.steps.iter().map(|_| OnceLock::new()).collect();
        let (batches, strong_durations, analyses) = Default::default();
        let mut models = Self {
            simulator,
            typical,
            goal,
            keeps_profiles: false,
            terms,
            batches,
            grounds,
            strong_durations,
            analyses,
        };
        // A batch ends with the record, and so knows nothing of the drift at rest.
        if models.terms.is_some()
            && (problem.structure.hinges.is_empty() || problem.structure.members.is_empty())
            && !goal.needs_residuals()
            && models.steps(Model::Shared) <= MAX_BATCH_STEPS
        {
            let all = models.simulator.plant.stiffness.len();
            let a_third_more = std::iter::successors(Some(3), |modes| Some(modes + 1 + modes / 3));
            let sizes = chain(a_third_more.take_while(|&modes| modes < all), [all]);
            models.batches = sizes.map(|modes| (modes, OnceLock::new())).collect();
        }
        Ok(models)
    }

    /// The same, for a search that needs every [`Profile`]. A batch knows nothing of the members.
    pub fn with_profiles(mut self) -> Self {
        self.batches.retain(|_| self.simulator.problem.structure.members.is_empty());
        Self { keeps_profiles: true, ..self }
    }

    /// The records in each case.
    pub fn suite(&self) -> usize {
        self.simulator.problem.motions.len()
    }

    /// The records in all the cases, one case after another.
    pub fn records(&self) -> usize {
        self.simulator.steps.len()
    }

    /// Whether the shared step and modes are the very ones of an analysis.
    pub fn is_exact(&self) -> bool {
        self.simulator.problem.settings.step.is_some() && self.simulator.reduced.complete && self.iterates()
    }

    /// The models that may serve as a screen, from the cheapest. Wires that cannot be iterated diverge at a long step.
    pub fn screens(&self) -> impl Iterator<Item = Model> {
        let coarse = STEPS_PER_PERIOD.map(|steps_per_period| Model::Coarse { steps_per_period });
        let batches = self.batches.iter().map(|&(modes, _)| Model::Batch { modes });
        chain(batches, coarse.into_iter().filter(|_| self.iterates()))
    }

    /// The work for a layout like `braces` through every record, if no run ends early.
    pub fn work(&self, model: Model, braces: &[Brace]) -> Work {
        self.steps(model) as f64 * self.step_work(model, braces)
    }

    /// Whether `model` is sure not to diverge on this layout.
    pub fn is_stable(&self, model: Model, braces: &[Brace]) -> bool {
        self.batches(model).iter().all(|batch| batch.is_stable(&self.install(braces)))
    }

    /// Shakes as many `layouts` as the model is wide with one motion.
    pub fn shake(&self, model: Model, layouts: &[Vec<Brace>], motion: usize, can_end: CanEnd) -> (Vec<Outcome>, Work) {
        let mut steps = 0;
        let outcomes = match self.batches(model).get(motion / self.suite()) {
            Some(batch) => {
                let installed = layouts.iter().map(|braces| self.install(braces)).collect_vec();
                let demand = |peaks: &BatchPeaks| {
                    self.demand(&peaks.drifts, largest(&peaks.accelerations), largest(&peaks.strains))
                };
                let can_end = |lane: usize, so_far: &BatchPeaks| can_end(lane, demand(so_far));
                let (peaks, taken) = batch.shake(&installed, self.shaking(motion), &can_end);
                steps = taken;
                let outcome = |peaks: &BatchPeaks| {
                    let lists = [&peaks.drifts[..], &[], &peaks.accelerations, &peaks.strains];
                    let profiles = self.keeps_profiles.then(|| self.profile(lists, None)).into_iter().collect();
                    Outcome { profiles, ..self.outcome(demand(peaks), &peaks.drifts) }
                };
                peaks.iter().map(outcome).collect()
            }
            None => vec![self.run(model, &layouts[0], motion, can_end, &mut steps).unwrap_or_else(|_| unconverged())],
        };
        (outcomes, (steps * layouts.len()) as f64 * self.step_work(model, &layouts[0]))
    }

    /// The outcome under each motion, as a single run finds it.
    pub fn analyse(&self, braces: &[Brace]) -> Vec<Outcome> {
        let outcome = |response: &Response| Outcome {
            profiles: self.keeps_profiles.then(|| self.profile_of(response)).into_iter().collect(),
            unsettled: response.step_change.is_some_and(|change| !self.goal.is_settled(change)),
            ..self.outcome(Demand::of(response), &response.figures.peak_drift_m)
        };
        self.analysis(braces)
            .map_or_else(|_| vec![unconverged()], |analysis| analysis.records.iter().map(outcome).collect())
    }

    /// That of a single run, which is not made again if it was made of late.
    pub fn analysis(&self, braces: &[Brace]) -> Result<Analysis> {
        let kept = || self.analyses.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, analysis)) = kept().iter().find(|(known, _)| known == braces) {
            return Ok(analysis.clone());
        }
        let (analysis, mut kept) = (self.simulator.problem.analyse_braces(braces, Keep::Peaks)?, kept());
        kept.push_front((braces.into(), analysis.clone()));
        kept.truncate(KEPT_ANALYSES);
        Ok(analysis)
    }

    fn run(
        &self,
        model: Model,
        braces: &[Brace],
        motion: usize,
        can_end: CanEnd,
        steps: &mut usize,
    ) -> Result<Outcome> {
        let (accelerations, residuals) = (self.goal.needs_accelerations(), self.goal.needs_residuals());
        let measure = Measure { accelerations, residuals, axial_forces: self.keeps_profiles, is_rough: false };
        let mut run = Run::start(&self.simulator, braces, motion, self.step(model, motion), measure)?;
        run.cut(self.run_steps(model, motion));
        let demand = |peaks: &Peaks, wires: &mut dyn Iterator<Item = WireState>| {
            let strain = wires.fold(0.0, |strain, wire| wire.peak_strain.max(strain));
            self.demand(&peaks.drifts, largest(&peaks.floor_accelerations), strain)
        };
        while run.advance()? {
            *steps += 1;
            if steps.is_multiple_of(STEPS_PER_CHECK) {
                let so_far = demand(&run.peaks(), &mut run.stepper().wires());
                if can_end(0, so_far) {
                    return Ok(self.outcome(so_far, &run.peaks().drifts));
                }
            }
        }
        let end = run.finish()?;
        let residual_drift_ratio = self.ratios(&end.residual_drifts).fold(0.0, f64::max);
        let demand = Demand { residual_drift_ratio, ..demand(&end.peaks, &mut end.wires.iter().copied()) };
        let failures = u32::from(has_failed(end.status));
        let profile = self.keeps_profiles.then(|| {
            let strains = end.wires.iter().map(|wire| wire.peak_strain).collect_vec();
            let lists = [&end.peaks.drifts[..], &end.residual_drifts, &end.peaks.floor_accelerations, &strains];
            self.profile(lists, Some(&end.members))
        });
        let outcome = self.outcome(Demand { failures, ..demand }, &end.peaks.drifts);
        Ok(Outcome { profiles: profile.into_iter().collect(), ..outcome })
    }

    /// That of one record of an analysis.
    pub fn profile_of(&self, Response { figures, members, .. }: &Response) -> Profile {
        let (drifts, residuals) = (&figures.peak_drift_m[..], &figures.residual_drift_m);
        self.profile(
            [drifts, residuals, &figures.peak_floor_acceleration_m_s2, &figures.wire_peak_strain],
            Some(members),
        )
    }

    fn profile(
        &self,
        [drifts, residuals, accelerations, strains]: [&[f64]; 4],
        members: Option<&MemberPeaks>,
    ) -> Profile {
        let (problem, bounded) = (self.simulator.problem, |figure: f64| figure.min(MAX_FIGURE));
        let usages = members.into_iter().flat_map(|peaks| peaks.usages(&problem.structure, problem.rotation_limit()));
        Profile {
            drifts: self.ratios(drifts).collect(),
            residuals: self.ratios(residuals).collect(),
            accelerations: accelerations.iter().copied().map(bounded).collect(),
            strains: strains.iter().copied().map(bounded).collect(),
            members: usages.map(bounded).collect(),
        }
    }

    fn demand(&self, drifts: &[f64], acceleration_m_s2: f64, wire_strain: f64) -> Demand {
        let (drift_sum_m, drift_ratio) = (drifts.iter().sum(), self.ratios(drifts).fold(0.0, f64::max));
        let failures = u32::from(drift_ratio > SURE_COLLAPSE * self.simulator.problem.collapse_drift_ratio());
        Demand { drift_sum_m, drift_ratio, acceleration_m_s2, wire_strain, failures, ..Demand::default() }.bounded()
    }

    fn outcome(&self, demand: Demand, drifts: &[f64]) -> Outcome {
        Outcome { demand, storeys: self.ratios(drifts).collect(), ..Outcome::default() }
    }

    fn ratios(&self, drifts: &[f64]) -> impl Iterator<Item = f64> {
        let heights = self.simulator.plant.heights.iter().cycle();
        drifts.iter().zip(heights).map(|(drift, height)| (drift.abs() / height).min(MAX_FIGURE))
    }

    /// One for each case, or none if `model` is no batch.
    fn batches(&self, model: Model) -> &[Batch] {
        let found = self.batches.iter().find(|&&(modes, _)| model == Model::Batch { modes });
        let Some(((modes, batches), laws)) = found.zip(self.terms.as_ref()) else { return &[] };
        let longest_step = || (0..self.records()).map(|motion| self.step(model, motion)).fold(0.0, f64::max);
        let batch = |law: &BatchLaw| {
            Batch::new(self.simulator.plant.clone(), &self.typical, law.clone(), *modes, longest_step())
        };
        batches.get_or_init(|| laws.iter().map(batch).collect())
    }

    /// A batch takes the shared step.
    fn shaking(&self, motion: usize) -> Shaking<'_> {
        let step = self.step(Model::Shared, motion);
        let ground = self.grounds[motion].get_or_init(|| Ground::new(&self.simulator, motion, step).table());
        Shaking { step, ground, needs_accelerations: self.goal.needs_accelerations() }
    }

    fn install(&self, braces: &[Brace]) -> Vec<Installed> {
        self.simulator.install(braces).expect("every position of a space has its port")
    }

    fn iterates(&self) -> bool {
        self.simulator.problem.wires.as_ref().is_some_and(|wires| wires.takes_longer_steps())
    }

    fn step(&self, model: Model, motion: usize) -> f64 {
        let is_automatic = self.simulator.problem.settings.step.is_none() && self.iterates();
        let steps_per_period = match model {
            Model::Coarse { steps_per_period } => steps_per_period,
            Model::Shared | Model::Batch { .. } if is_automatic => MAX_STEPS_PER_PERIOD,
            _ => return self.simulator.steps[motion],
        };
        self.simulator.steps[motion].max(self.simulator.first_period() / f64::from(steps_per_period))
    }

    fn steps(&self, model: Model) -> usize {
        (0..self.records()).map(|run| self.run_steps(model, run)).sum()
    }

    /// The weak end of a motion sets no peak, but it does set the drift at rest.
    fn run_steps(&self, model: Model, run: usize) -> usize {
        let (simulator, step) = (&self.simulator, self.step(model, run));
        if !matches!(model, Model::Coarse { .. }) || self.goal.needs_residuals() {
            return simulator.motion(run).steps(step);
        }
        let strong = |motion| strong_duration(motion, simulator.first_period());
        let durations = self.strong_durations.get_or_init(|| simulator.problem.motions.iter().map(strong).collect());
        (durations[run % self.suite()] / step).ceil() as usize
    }

    /// The products between modes, ports and storeys, the laws, and the hinges.
    fn step_work(&self, model: Model, braces: &[Brace]) -> Work {
        let (plant, braces) = (&self.simulator.plant, braces.iter().dedup().count());
        let law = if self.terms.is_some() { TERMS_WORK } else { OTHER_LAW_WORK };
        let products = |modes: usize, hinges: usize| {
            let per_mode = MODE_WORK + 2 * (braces + hinges) + plant.floors.count();
            (modes * per_mode + braces * (braces + hinges + law) + hinges * TERMS_WORK) as f64
        };
        let duration: f64 = (0..self.records()).map(|run| self.simulator.motion(run).duration).sum();
        let periods = duration / self.simulator.first_period() / self.steps(model) as f64;
        let stepper = STEP_WORK + products(plant.stiffness.len(), 0) + HINGE_WORK * plant.hinges.len() as f64 * periods;
        match model {
            Model::Batch { modes } => products(modes, plant.hinges.len()) / BATCH_LANES,
            Model::Coarse { .. } | Model::Shared => stepper,
            Model::Analysis => stepper * REFINEMENT,
        }
    }
}

/// It counts as the worst there is, so that no search is drawn toward it.
fn unconverged() -> Outcome {
    let demand = Demand { failures: 1, ..Demand::default().map(|_| MAX_FIGURE) };
    Outcome { demand, unconverged: true, ..Outcome::default() }
}
