//! What a user should know before trusting an analysis.

use std::fmt;

use itertools::{Itertools, chain, izip};
use serde::{Serialize, Serializer};

use super::members::LOWEST_YIELD_STRESS;
use super::refine::{DOUBLING_TOLERANCE, ENERGY_TOLERANCE, MODE_TOLERANCE};
use super::{Analysis, Change, MemberCheck, Motion, Problem, Response, Simulator, Status, TargetFit};
use crate::fmu::distinct_warnings;
use crate::law::{Excursion, Hazard};
use crate::structure::MemberStress;

/// The change on halving the step that is worth a warning.
const COARSE: Change = Change { drift: 0.005, acceleration: 0.005, strain: 0.005 };

/// With fewer steps in a typical cycle, average acceleration lengthens the period by over 0.1 %, and a lightly damped
/// peak moves by several times that.
const MIN_STEPS_PER_CYCLE: f64 = 55.0;

/// A step this much longer than the record's is the same but for rounding.
const SAME_STEP: f64 = 1.001;

/// What a user should know before trusting an analysis. In JSON it is its sentence.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
#[non_exhaustive]
pub enum Warning {
    #[error("{record}: {warning}")]
    Record { record: String, warning: RecordWarning },
    #[error("the wires' pre-strain yields the structure before the ground moves")]
    PrestrainYields,
    #[error("gravity yields the structure before the ground moves")]
    GravityYields,
    #[error(
        "the records' mean spectrum is only {:.0} % of its target at {:.2} s, where building codes ask for 90 %",
        100.0 * fit.lowest_ratio, fit.period_s
    )]
    UnderTarget { fit: TargetFit },
    #[error(
        "member {} reaches {:.0} MPa, past the {:.0} MPa yield stress{}: it would yield, and this analysis keeps it \
         elastic; see `hinges` and `steel.yield_stress`",
        peak.member, peak.stress_pa / 1e6, peak.yield_stress_pa.unwrap_or(LOWEST_YIELD_STRESS) / 1e6,
        if peak.yield_stress_pa.is_some() { "" } else { " of mild steel (none is given)" }
    )]
    MemberYields { peak: MemberStress },
    #[error("the peaks have not settled with {modes} modes: the last ones changed {change}")]
    ModesUnsettled { modes: usize, change: Change },
    #[error("{0}")]
    Fmu(String),
    #[error("the wire's FMU takes steps of {step} s only, which stand in for the study's {given} s")]
    FmuStep { step: f64, given: f64 },
    #[error(transparent)]
    Law(Excursion),
    #[error("{case}: {excursion}")]
    Case { case: String, excursion: Excursion },
    #[error(
        "the `{law}` law holds only near its tests: its strain rate reaches {rate:.1e} /s, {:.0} times the tested \
         {tested_rate:.1e} /s{}",
        rate / tested_rate,
        spacing.map_or_else(String::new, |[reached, tested]| format!(
            ", and its steps of strain run from none to {:.4} %, against a tested spacing of {:.4} %",
            100.0 * reached, 100.0 * tested
        ))
    )]
    AsPublished { law: &'static str, rate: f64, tested_rate: f64, spacing: Option<[f64; 2]> },
}

/// A [`Warning`] about the run under one record.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
#[non_exhaustive]
pub enum RecordWarning {
    #[error("the structure collapses at {time:.2} s, when a storey's drift passes {} %", 100.0 * drift_ratio)]
    Collapse { time: f64, drift_ratio: f64 },
    #[error("{}{}", worst.failure(), if *failed > 1 { format!("; {failed} members fail in all") } else { String::new() })]
    Overload { worst: MemberCheck, failed: usize },
    #[error("a hinge of member {} turns by {:.4} rad, past the limit of {limit} rad", worst.member, worst.largest_rotation())]
    Rotation { worst: MemberCheck, limit: f64 },
    #[error("the wire ruptures, past a strain of {:.2} % in position {}", 100.0 * limit, list(strains))]
    Rupture { limit: f64, strains: Vec<(usize, f64)> },
    #[error("the wire passes its strain limit of {:.2} % in position {}", 100.0 * limit, list(strains))]
    Overstrain { limit: f64, strains: Vec<(usize, f64)> },
    #[error("the step of {step} s is too coarse: {doubt}; leave `step` out to have one chosen")]
    CoarseStep { step: f64, doubt: StepDoubt },
    #[error("the step of {step} s is too coarse: {doubt}; the response is too sensitive to settle")]
    UnsettledStep { step: f64, doubt: StepDoubt },
    #[error("the step of {step} s is too coarse: {doubt}; export the wire's FMU for a shorter one")]
    CoarseFmuStep { step: f64, doubt: StepDoubt },
    #[error("the energy balance is out by {:.2} %", 100.0 * error)]
    Unbalanced { error: f64 },
}

/// Why a step is thought too coarse.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what the case and its fields are")]
pub enum StepDoubt {
    #[error("halving it changes {0}")]
    Halving(Change),
    #[error("it skips samples, which are {0} s apart")]
    SkipsSamples(f64),
    #[error("a typical cycle of the drifts has only {0:.0} steps")]
    FewStepsPerCycle(f64),
}

fn list(strains: &[(usize, f64)]) -> impl fmt::Display {
    strains.iter().format_with(", ", |(position, strain), f| f(&format_args!("{position} ({:.2} %)", 100.0 * strain)))
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<&Warning> for String {
    fn from(warning: &Warning) -> Self {
        warning.to_string()
    }
}

pub(super) fn find_warnings(analysis: &Analysis, simulator: &Simulator) -> Vec<Warning> {
    let problem = simulator.problem;
    let is_prestrained =
        !analysis.positions.is_empty() && problem.wires.as_ref().is_some_and(|wires| wires.prestrain > 0.0);
    let at_start = if is_prestrained { Warning::PrestrainYields } else { Warning::GravityYields };
    let at_start = analysis.records.iter().any(|response| response.yields_at_start).then_some(at_start);
    let fmu_step = |run: usize| simulator.case(run).filter(|_| !analysis.positions.is_empty())?.model.fixed_step(None);
    let overruled = (0..simulator.runs()).filter_map(fmu_step).dedup().filter_map(|step| {
        problem.settings.step.filter(|&given| given != step).map(|given| Warning::FmuStep { step, given })
    });
    let of_fmus = distinct_warnings(analysis.records.iter().flat_map(|response| response.fmu_warnings.clone()));
    let each_record = analysis.records.iter().enumerate().flat_map(|(run, response)| {
        let error = response.figures.energy_error;
        let warnings = chain!(
            overloads(problem, response),
            failure(problem, response, &analysis.positions),
            coarse_step(problem, response, simulator.motion(run), fmu_step(run).is_some()),
            (error > ENERGY_TOLERANCE).then_some(RecordWarning::Unbalanced { error }),
        );
        warnings.map(|warning| Warning::Record { record: response.name.clone(), warning })
    });
    let yielded = analysis.member_stress.clone().filter(|peak| peak.usage() > 1.0);
    let unsettled = analysis.truncation.filter(|change| !change.is_within(MODE_TOLERANCE));
    chain!(
        at_start,
        analysis.targets.iter().filter(|fit| fit.falls_short()).map(|&fit| Warning::UnderTarget { fit }),
        overruled,
        of_fmus.into_iter().map(Warning::Fmu),
        each_record,
        yielded.map(|peak| Warning::MemberYields { peak }),
        unsettled.map(|change| Warning::ModesUnsettled { modes: analysis.modes, change }),
        excursions(analysis, simulator),
    )
    .collect()
}

fn excursions(analysis: &Analysis, simulator: &Simulator) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for (case, records) in simulator.cases.iter().zip(analysis.records.chunks(simulator.problem.motions.len())) {
        let Some((model, conditions)) = case.model.model().zip(case.conditions()) else { continue };
        let largest = |figure: fn(&Response) -> f64| {
            records.iter().map(figure).filter(|value| value.is_finite()).fold(0.0, f64::max)
        };
        let excursions = model.excursions(largest(|response| response.figures.largest_strain()), conditions);
        warnings.extend(excursions.into_iter().map(|excursion| match case.name.is_empty() {
            true => Warning::Law(excursion),
            false => Warning::Case { case: case.name.clone(), excursion },
        }));
        warnings.extend(model.law.hazard().map(|hazard| Warning::AsPublished {
            law: model.law.name(),
            rate: largest(|response| response.peak_strain_step / response.step_s),
            tested_rate: model.conditions(None, None).rate,
            spacing: match hazard {
                Hazard::SampleSpacing(tested) => Some([largest(|response| response.peak_strain_step), tested]),
                Hazard::Viscosity(_) => None,
            },
        }));
    }
    warnings
}

fn overloads(problem: &Problem, response: &Response) -> impl Iterator<Item = RecordWarning> {
    let peaks = izip!(&problem.structure.members, &response.members.axial_forces, &response.members.plastic_rotations);
    let peaks = peaks.filter(|_| response.status >= Status::Overloaded);
    let checks = peaks.map(|(member, &forces, &rotations)| MemberCheck::new(member, forces, rotations)).collect_vec();
    let worst_past = |limit: f64, figure: fn(&MemberCheck) -> f64| {
        let failed = checks.iter().filter(|check| figure(check) > limit);
        Some((failed.clone().max_by(|a, b| figure(a).total_cmp(&figure(b)))?.clone(), failed.count()))
    };
    let limit = problem.rotation_limit();
    let rotation = worst_past(limit, MemberCheck::largest_rotation).filter(|_| response.status == Status::Overloaded);
    chain(
        worst_past(1.0, |check| check.axial_use).map(|(worst, failed)| RecordWarning::Overload { worst, failed }),
        rotation.map(|(worst, _)| RecordWarning::Rotation { worst, limit }),
    )
}

fn failure(problem: &Problem, response: &Response, positions: &[usize]) -> Option<RecordWarning> {
    if let Some(time) = response.collapse_time_s {
        return Some(RecordWarning::Collapse { time, drift_ratio: problem.collapse_drift_ratio() });
    }
    let (wires, strain) = (problem.wires.as_ref()?, response.figures.largest_strain());
    let strains = positions.iter().copied().zip(response.figures.wire_peak_strain.iter().copied());
    let past = |limit: f64| strains.filter(|&(_, strain)| strain > limit).collect();
    match (wires.rupture_strain, wires.strain_limit) {
        (Some(limit), _) if strain > limit => Some(RecordWarning::Rupture { limit, strains: past(limit) }),
        (_, limit) => (strain > limit).then(|| RecordWarning::Overstrain { limit, strains: past(limit) }),
    }
}

fn coarse_step(problem: &Problem, response: &Response, motion: &Motion, is_fmus: bool) -> Option<RecordWarning> {
    let step = response.step_s;
    let is_given = problem.settings.step == Some(step);
    let doubt = match response.step_change {
        Some(change) if change.is_within(if is_given { COARSE } else { DOUBLING_TOLERANCE }) => return None,
        Some(change) => StepDoubt::Halving(change),
        None if step > SAME_STEP * motion.sampling() => StepDoubt::SkipsSamples(motion.sampling()),
        None if response.steps_per_cycle < MIN_STEPS_PER_CYCLE => StepDoubt::FewStepsPerCycle(response.steps_per_cycle),
        None => return None,
    };
    Some(match is_given {
        _ if is_fmus => RecordWarning::CoarseFmuStep { step, doubt },
        true => RecordWarning::CoarseStep { step, doubt },
        false => RecordWarning::UnsettledStep { step, doubt },
    })
}
