//! What a user should know before trusting an analysis.

use itertools::{Itertools, chain};

use super::refine::{ENERGY_TOLERANCE, MODE_TOLERANCE};
use super::{Analysis, Change, MemberCheck, Motion, Problem, Response, Status};

/// The change on halving the step that is worth a warning.
const COARSE: Change = Change { drift: 0.005, acceleration: 0.005, strain: 0.005 };

/// With fewer steps in a typical cycle, average acceleration lengthens the period by over 0.1 %, and a lightly damped
/// peak moves by several times that.
const FEW_STEPS_A_CYCLE: f64 = 55.0;

/// The yield stress of the weakest common structural steel, S235.
const LOWEST_YIELD_STRESS: f64 = 235e6;

impl Problem {
    pub(super) fn warnings(&self, analysis: &Analysis) -> Vec<String> {
        let each_record = analysis.records.iter().zip(&self.motions).flat_map(|(response, motion)| {
            let notes = [
                self.overloaded(response),
                self.failure(response, &analysis.positions),
                self.coarse_step(response, motion),
                energy(response),
            ];
            notes.into_iter().flatten().map(|note| format!("{}: {note}", response.name))
        });
        let prestrain = analysis.records.iter().any(|response| response.yields_at_start);
        let prestrain = prestrain.then(|| "the wires' pre-strain yields the structure before the ground moves".into());
        chain!(prestrain, each_record, self.yielded(analysis), truncated(analysis), self.excursions(analysis)).collect()
    }

    fn overloaded(&self, response: &Response) -> Option<String> {
        response.status.ge(&Status::Overloaded).then_some(())?;
        let members = self.structure.members.iter().zip(&response.axial_forces);
        let checks = members.map(|(member, &forces)| MemberCheck::new(member, forces));
        let failed = checks.filter(|check| check.axial_use > 1.0).collect_vec();
        let worst = failed.iter().max_by(|a, b| a.axial_use.total_cmp(&b.axial_use))?;
        let (verb, force, limit, capacity) = match worst.peak_compression_n {
            force if force > worst.squash_load_n => ("squashes", force, "squash", worst.squash_load_n),
            force if force > worst.buckling_load_n => ("buckles", force, "buckling", worst.buckling_load_n),
            _ => ("yields in tension", worst.peak_tension_n, "squash", worst.squash_load_n),
        };
        let others = if failed.len() > 1 { format!("; {} members fail in all", failed.len()) } else { String::new() };
        let [force, capacity] = [force, capacity].map(|newtons| newtons / 1e3);
        Some(format!(
            "member {} {verb}: it carries {force:.1} kN, and its {limit} load is {capacity:.1} kN{others}",
            worst.member
        ))
    }

    fn failure(&self, response: &Response, positions: &[usize]) -> Option<String> {
        if let Some(time) = response.collapse_time_s {
            let limit = 100.0 * self.collapse_drift_ratio();
            return Some(format!("the structure collapses at {time:.2} s, when a storey's drift passes {limit} %"));
        }
        let (wires, strain) = (self.wires.as_ref()?, response.figures.largest_strain());
        let (verb, limit) = match wires.rupture_strain.filter(|&rupture| strain > rupture) {
            Some(rupture) => ("ruptures, past a strain of", rupture),
            None => ("passes its strain limit of", wires.strain_limit),
        };
        let failed = positions.iter().zip(&response.figures.wire_peak_strain).filter(|&(_, &strain)| strain > limit);
        let failed = failed.map(|(position, strain)| format!("{position} ({:.2} %)", 100.0 * strain)).join(", ");
        (strain > limit).then(|| format!("the wire {verb} {:.2} % in position {failed}", 100.0 * limit))
    }

    fn coarse_step(&self, response: &Response, motion: &Motion) -> Option<String> {
        let step = response.step_s;
        let reason = match response.step_change {
            Some(change) if change.is_within(COARSE) => return None,
            Some(change) => format!("halving it changes {change}"),
            None if step > 1.001 * motion.sampling() => {
                format!("it skips samples, which are {} s apart", motion.sampling())
            }
            None if response.steps_a_cycle < FEW_STEPS_A_CYCLE => {
                format!("a typical cycle of the drifts has only {:.0} steps", response.steps_a_cycle)
            }
            None => return None,
        };
        let advice = match self.settings.step {
            Some(given) if given == step => "leave `step` out to have one chosen",
            _ => "the response is too sensitive to settle",
        };
        Some(format!("the step of {step} s is too coarse: {reason}; {advice}"))
    }

    fn yielded(&self, analysis: &Analysis) -> Option<String> {
        let limit = self.settings.yield_stress.unwrap_or(LOWEST_YIELD_STRESS);
        let peak = analysis.member_stress.as_ref().filter(|peak| peak.stress_pa > limit)?;
        let source = if self.settings.yield_stress.is_some() { "" } else { " of mild steel (none is given)" };
        Some(format!(
            "member {} reaches {:.0} MPa, past the {:.0} MPa yield stress{source}: it would yield, and this analysis \
             keeps it elastic; see `hinges` and `steel.yield_stress`",
            peak.member,
            peak.stress_pa / 1e6,
            limit / 1e6,
        ))
    }

    fn excursions(&self, analysis: &Analysis) -> Vec<String> {
        let strains = analysis.records.iter().map(|response| response.figures.largest_strain());
        let strain = strains.filter(|strain| strain.is_finite()).fold(0.0, f64::max);
        let wires = self.wires.as_ref().filter(|_| !analysis.positions.is_empty());
        let fitted = wires.and_then(|wires| Some((wires, wires.model.model()?)));
        fitted.map_or_else(Vec::new, |(wires, model)| {
            model.excursions(strain, model.conditions(wires.rate, wires.temperature))
        })
    }
}

fn energy(response: &Response) -> Option<String> {
    let error = response.figures.energy_error;
    (error > ENERGY_TOLERANCE).then(|| format!("the energy balance is out by {:.2} %", 100.0 * error))
}

fn truncated(analysis: &Analysis) -> Option<String> {
    let change = analysis.truncation.filter(|change| !change.is_within(MODE_TOLERANCE))?;
    Some(format!("the peaks have not settled with {} modes: the last ones changed {change}", analysis.modes))
}
