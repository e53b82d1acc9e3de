//! Watches a run for what only a full response has: the energy balance, the members' moments and histories.

use std::f64::consts::TAU;

use faer::Mat;

use super::energy::Ledger;
use super::members::Snapshots;
use super::{Brace, Figures, History, Keep, Measure, Outcome, Response, Run, Simulator, Status};
use crate::Result;
use crate::solver::{Plant, Stepper, concatenate};

#[derive(Debug, Clone, Copy, Default)]
struct Storey {
    drift: f64,
    increment: f64,
    /// The drifts at which a snapshot was last taken, one each way.
    sampled_at: [f64; 2],
}

struct Recorder {
    storeys: Vec<Storey>,
    ledger: Ledger,
    /// The sums of squares of the drifts' first and second differences.
    differences: [f64; 2],
    /// The modes' amplitudes and the ports' forces at each storey's furthest drift each way, in two columns a storey.
    shapes: Mat<f64>,
    /// With every how many steps one is kept.
    history: Option<(History, usize)>,
}

/// Shakes `layout` in the run of this index, and gives all of its figures that `measure` asks for.
pub fn respond(
    simulator: &Simulator,
    layout: &[Brace],
    index: usize,
    step: f64,
    keep: Keep,
    measure: Measure,
) -> Result<Response> {
    let (motion, mut run) = (simulator.motion(index), Run::start(simulator, layout, index, step, measure)?);
    let ports: Vec<_> = run.stepper().loaded_ports().collect();
    let mut recorder = Recorder::new(run.stepper());
    if keep == Keep::Histories {
        recorder.history = Some((History::default(), History::stride(run.stepper(), motion.steps(step))));
    }
    let yields_at_start = run.stepper().yielding_energy() > 0.0;
    recorder.watch(&run);
    while run.advance()? {
        recorder.watch(&run);
    }
    let (energy, energy_error) = (recorder.ledger.energy(run.stepper()), recorder.ledger.error(run.stepper()));
    let strain_steps =
        run.stepper().braces().zip(run.stepper().wires()).map(|(brace, wire)| wire.peak_increment / brace.wire.length);
    let peak_strain_step = strain_steps.fold(0.0, f64::max);
    let case = simulator.case(index).map(|case| case.name.clone()).unwrap_or_default();
    let outcome = run.finish()?;
    let (figures, collapsed) = (figures(&outcome, &simulator.plant, energy_error), outcome.status == Status::Collapsed);
    Ok(Response {
        name: if case.is_empty() { motion.name.clone() } else { format!("{} ({case})", motion.name) },
        case,
        peak_strain_step,
        scale: motion.scale,
        step_s: step,
        status: outcome.status,
        collapse_time_s: outcome.peaks.collapse_time,
        figures: if collapsed { figures.collapsed() } else { figures },
        energy,
        steps_per_cycle: TAU * (recorder.differences[0] / recorder.differences[1]).sqrt(),
        step_change: None,
        member_stress: None,
        snapshots: (!collapsed).then_some(Snapshots { states: recorder.shapes, ports }),
        yields_at_start,
        members: outcome.members,
        fmu_warnings: outcome.fmu_warnings,
        history: recorder.history.map(|(history, _)| history),
    })
}

impl Recorder {
    fn new(stepper: &Stepper) -> Self {
        Self {
            storeys: stepper.drifts().iter().map(|&drift| Storey { drift, ..Storey::default() }).collect(),
            ledger: Ledger::default(),
            differences: [0.0; 2],
            shapes: Mat::zeros(stepper.shape().iter().map(|part| part.len()).sum(), 2 * stepper.drifts().len()),
            history: None,
        }
    }

    #[inline]
    fn watch(&mut self, run: &Run) {
        let stepper = run.stepper();
        self.ledger.update(stepper);
        self.watch_drifts(stepper);
        if let Some((history, stride)) = &mut self.history
            && run.steps_taken().is_multiple_of(*stride)
        {
            history.push(run.time(), stepper, run.readings(), self.ledger.energy(stepper));
        }
    }

    #[inline]
    fn watch_drifts(&mut self, stepper: &Stepper) {
        for (index, (storey, &drift)) in self.storeys.iter_mut().zip(stepper.drifts()).enumerate() {
            let increment = drift - storey.drift;
            self.differences[0] += increment * increment;
            self.differences[1] += (increment - storey.increment).powi(2);
            (storey.drift, storey.increment) = (drift, increment);

            let side = usize::from(drift > 0.0);
            if drift.abs() > storey.sampled_at[side] {
                storey.sampled_at[side] = drift.abs();
                concatenate(&stepper.shape(), self.shapes.col_as_slice_mut(2 * index + side));
            }
        }
    }
}

fn figures(Outcome { peaks, wires, residual_drifts, .. }: &Outcome, plant: &Plant, energy_error: f64) -> Figures {
    let ratios = |drifts: &[f64]| drifts.iter().zip(plant.heights.iter().cycle()).map(|(d, h)| d / h).collect();
    Figures {
        objective_m: peaks.drifts.iter().sum(),
        peak_drift_m: peaks.drifts.clone(),
        peak_drift_ratio: ratios(&peaks.drifts),
        residual_drift_m: residual_drifts.clone(),
        residual_drift_ratio: ratios(residual_drifts),
        peak_floor_acceleration_m_s2: peaks.floor_accelerations.clone(),
        peak_interstorey_acceleration_m_s2: peaks.interstorey_accelerations.clone(),
        peak_base_shear_n: peaks.base_shear,
        wire_peak_strain: wires.iter().map(|wire| wire.peak_strain).collect(),
        wire_peak_force_n: wires.iter().map(|wire| wire.peak_force).collect(),
        wire_energy_j: wires.iter().map(|wire| wire.work).collect(),
        wire_peak_temperature_k: wires
            .iter()
            .map(|wire| wire.peak_temperature)
            .filter(|&kelvin| kelvin > 0.0)
            .collect(),
        energy_error,
    }
}
