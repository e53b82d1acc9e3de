//! Watches a run for what only a full response has: the energy balance, the members' moments and histories.

use std::f64::consts::TAU;

use faer::Mat;
use pulp::{Arch, Simd, WithSimd};

use super::energy::Ledger;
use super::members::Snapshots;
use super::{Brace, Figures, History, Keep, Measure, Outcome, Response, Run, Simulator, Status};
use crate::Result;
use crate::law::{Lane, Register};
use crate::solver::{Plant, Readings, Stepper, Vector, concatenate};

struct Recorder {
    ledger: Ledger,
    /// By storey: the drift at the last step and its change in that step, and the sums of squares of the drift's
    /// first and second differences.
    drifts: Vector,
    increments: Vector,
    squares: [Vector; 2],
    /// The modes' amplitudes and the ports' forces at each storey's furthest drift each way, in two columns a storey.
    shapes: Option<Mat<f64>>,
    /// By storey: the lowest and the highest drift at which those were taken.
    furthest: [Vector; 2],
    /// With every how many steps one is kept.
    history: Option<(History, usize, Readings)>,
    arch: Arch,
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
    let mut recorder = Recorder::new(run.stepper(), measure);
    if keep == Keep::Histories {
        let stride = History::stride(run.stepper(), motion.steps(step));
        recorder.history = Some((History::default(), stride, Readings::new(&simulator.plant)));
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
    let [first_differences, second_differences] = recorder.squares.map(|squares| squares.iter().sum::<f64>());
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
        steps_per_cycle: TAU * (first_differences / second_differences).sqrt(),
        step_change: None,
        member_stress: None,
        snapshots: recorder.shapes.filter(|_| !collapsed).map(|states| Snapshots { states, ports }),
        yields_at_start,
        members: outcome.members,
        fmu_warnings: outcome.fmu_warnings,
        history: recorder.history.map(|(history, ..)| history),
    })
}

impl Recorder {
    fn new(stepper: &Stepper, measure: Measure) -> Self {
        let (storeys, zeros) = (stepper.drifts().len(), Vector::zeros(stepper.drifts().len()));
        Self {
            ledger: Ledger::new(stepper),
            drifts: stepper.padded_drifts().clone(),
            squares: [zeros.clone(), zeros.clone()],
            shapes: (!measure.is_rough)
                .then(|| Mat::zeros(stepper.shape().iter().map(|part| part.len()).sum(), 2 * storeys)),
            furthest: [zeros.clone(), zeros.clone()],
            increments: zeros,
            history: None,
            arch: Arch::new(),
        }
    }

    #[inline]
    fn watch(&mut self, run: &Run) {
        let stepper = run.stepper();
        if self.arch.dispatch(Watch(self, stepper)) {
            self.take_snapshots(stepper);
        }
        if let Some((history, stride, readings)) = &mut self.history
            && run.steps_taken().is_multiple_of(*stride)
        {
            stepper.read(readings);
            history.push(run.time(), stepper, readings, self.ledger.energy(stepper));
        }
    }

    fn take_snapshots(&mut self, stepper: &Stepper) {
        for (storey, &drift) in stepper.drifts().iter().enumerate() {
            let side = usize::from(drift > 0.0);
            if drift.abs() > self.furthest[side][storey].abs() {
                self.furthest[side][storey] = drift;
                if let Some(shapes) = &mut self.shapes {
                    concatenate(&stepper.shape(), shapes.col_as_slice_mut(2 * storey + side));
                }
            }
        }
    }
}

/// The sums of each step. It says whether any storey has drifted further than before.
struct Watch<'a>(&'a mut Recorder, &'a Stepper);

impl WithSimd for Watch<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self(
            Recorder { ledger, drifts, increments, squares: [first, second], furthest: [lows, highs], .. },
            stepper,
        ) = self;
        ledger.update(simd, stepper);
        let (now, zero) = (stepper.padded_drifts().lanes::<S>(), Register::splat(simd, 0.0));
        let (drifts, increments) = (drifts.cut_mut::<S>(now.len()), increments.cut_mut::<S>(now.len()));
        let (first, second) = (first.cut_mut::<S>(now.len()), second.cut_mut::<S>(now.len()));
        let (lows, highs, mut beyond) = (lows.cut::<S>(now.len()), highs.cut::<S>(now.len()), zero);
        for (i, &drift) in now.iter().enumerate() {
            let drift = zero.with(drift);
            let increment = drift - zero.with(drifts[i]);
            let turn = increment - zero.with(increments[i]);
            (drifts[i], increments[i]) = (drift.1, increment.1);
            (first[i], second[i]) =
                (zero.with(first[i]).plus(increment, increment).1, zero.with(second[i]).plus(turn, turn).1);
            beyond = beyond.larger((drift - zero.with(highs[i])).larger(zero.with(lows[i]) - drift));
        }
        beyond.sum() > 0.0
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
