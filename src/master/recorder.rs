//! Watches a run, and makes its response.

use std::f64::consts::TAU;
use std::ops::ControlFlow;
use std::sync::Arc;

use faer::Mat;

use super::energy::Ledger;
use super::{Figures, History, Keep, Response, Simulator, Status};
use crate::Result;
use crate::solver::{Plant, Readings, Stepper};
use crate::structure::MemberStress;

/// What is known of one storey so far.
#[derive(Debug, Clone, Copy, Default)]
struct Storey {
    drift: f64,
    increment: f64,
    /// The furthest drift each way.
    extremes: [f64; 2],
    acceleration: f64,
    interstorey_acceleration: f64,
    collapse_drift: f64,
}

struct Recorder {
    storeys: Vec<Storey>,
    base_shear: f64,
    readings: Readings,
    ledger: Ledger,
    /// The sums of squares of the drifts' first and second differences.
    differences: [f64; 2],
    /// The modes' amplitudes and the ports' forces at each storey's extremes, in two columns a storey.
    shapes: [Mat<f64>; 2],
    step: f64,
    steps_taken: usize,
    collapsed_at: Option<f64>,
    /// With every how many steps one is kept.
    history: Option<(History, usize)>,
}

impl Simulator<'_> {
    /// Shakes `plant` with the motion of this index, and measures everything.
    pub fn respond(&self, plant: &Arc<Plant>, index: usize, step: f64, keep: Keep) -> Result<Response> {
        let motion = &self.problem.motions[index];
        let mut recorder = Recorder::new(plant, step, self.problem.collapse_drift_ratio());
        if keep == Keep::Histories {
            recorder.history = Some((History::default(), History::stride(plant, motion.steps(step))));
        }
        let end = self.shake(plant, index, step, |stepper| recorder.watch(stepper))?;
        let (figures, collapsed) = (recorder.figures(&end), recorder.collapsed_at.is_some());
        Ok(Response {
            name: motion.name.clone(),
            scale: motion.scale,
            step_s: step,
            status: if collapsed { Status::Collapsed } else { self.wire_status(figures.largest_strain()) },
            collapse_time_s: recorder.collapsed_at,
            figures: if collapsed { figures.collapsed() } else { figures },
            energy: recorder.ledger.energy(&end),
            steps_a_cycle: TAU * (recorder.differences[0] / recorder.differences[1]).sqrt(),
            step_change: None,
            member_stress: if collapsed { None } else { self.stress_at(plant, recorder.shapes)? },
            history: recorder.history.map(|(history, _)| history),
        })
    }

    /// How a run stands whose wires have reached this strain.
    pub fn wire_status(&self, strain: f64) -> Status {
        match &self.problem.wires {
            Some(wires) if wires.rupture_strain.is_some_and(|rupture| strain > rupture) => Status::Ruptured,
            Some(wires) if strain > wires.strain_limit => Status::Overstrained,
            _ => Status::Ok,
        }
    }

    fn stress_at(&self, plant: &Plant, [amplitudes, forces]: [Mat<f64>; 2]) -> Result<Option<MemberStress>> {
        if self.problem.structure.member_ends.is_empty() {
            return Ok(None);
        }
        self.member_stress(plant, amplitudes, forces.as_ref())
    }
}

impl Recorder {
    fn new(plant: &Plant, step: f64, collapse_drift_ratio: f64) -> Self {
        let count = plant.floors.count();
        let storey = |height: &f64| Storey { collapse_drift: collapse_drift_ratio * height, ..Storey::default() };
        Self {
            storeys: plant.heights.iter().cycle().take(count).map(storey).collect(),
            base_shear: 0.0,
            readings: Readings::new(plant),
            ledger: Ledger::default(),
            differences: [0.0; 2],
            shapes: [plant.stiffness.len(), plant.ports.count()].map(|rows| Mat::zeros(rows, 2 * count)),
            step,
            steps_taken: 0,
            collapsed_at: None,
            history: None,
        }
    }

    #[inline]
    fn watch(&mut self, stepper: &Stepper) -> ControlFlow<()> {
        stepper.read(&mut self.readings);
        self.ledger.update(stepper);
        self.watch_accelerations(stepper);
        self.watch_drifts(stepper);
        if let Some((history, stride)) = &mut self.history
            && self.steps_taken.is_multiple_of(*stride)
        {
            history.push(self.steps_taken as f64 * self.step, stepper, &self.readings, self.ledger.energy(stepper));
        }
        self.steps_taken += 1;
        if self.collapsed_at.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    #[inline]
    fn watch_accelerations(&mut self, stepper: &Stepper) {
        let count = stepper.plant().heights.len();
        for (axis, &ground) in stepper.ground().iter().enumerate() {
            raise(&mut self.base_shear, self.readings.base_shears[axis]);
            let mut below = ground;
            let floors = &self.readings.accelerations[axis * count..][..count];
            for (storey, &floor) in self.storeys[axis * count..].iter_mut().zip(floors) {
                raise(&mut storey.acceleration, floor);
                raise(&mut storey.interstorey_acceleration, floor - std::mem::replace(&mut below, floor));
            }
        }
    }

    #[inline]
    fn watch_drifts(&mut self, stepper: &Stepper) {
        for (index, (storey, &drift)) in self.storeys.iter_mut().zip(stepper.drifts()).enumerate() {
            let increment = if self.steps_taken == 0 { 0.0 } else { drift - storey.drift };
            self.differences[0] += increment * increment;
            self.differences[1] += (increment - storey.increment).powi(2);
            (storey.drift, storey.increment) = (drift, increment);

            let side = usize::from(drift > 0.0);
            if drift.abs() > storey.extremes[side] {
                storey.extremes[side] = drift.abs();
                for (shapes, values) in self.shapes.iter_mut().zip(stepper.shape()) {
                    let column = shapes.col_as_slice_mut(2 * index + side);
                    column.copy_from_slice(&values[..column.len()]);
                }
                if drift.abs() > storey.collapse_drift {
                    self.collapsed_at = Some(self.steps_taken as f64 * self.step);
                }
            }
        }
    }

    fn figures(&self, end: &Stepper) -> Figures {
        let by_storey = |figure: fn(&Storey) -> f64| self.storeys.iter().map(figure).collect::<Vec<_>>();
        let ratios =
            |drifts: &[f64]| drifts.iter().zip(end.plant().heights.iter().cycle()).map(|(d, h)| d / h).collect();
        let (peaks, residuals) = (by_storey(|s| s.extremes[0].max(s.extremes[1])), by_storey(|s| s.drift));
        Figures {
            objective_m: peaks.iter().sum(),
            peak_drift_ratio: ratios(&peaks),
            peak_drift_m: peaks,
            residual_drift_ratio: ratios(&residuals),
            residual_drift_m: residuals,
            peak_floor_acceleration_m_s2: by_storey(|storey| storey.acceleration),
            peak_interstorey_acceleration_m_s2: by_storey(|storey| storey.interstorey_acceleration),
            peak_base_shear_n: self.base_shear,
            wire_peak_strain: end.wires().map(|wire| wire.peak_strain).collect(),
            wire_peak_force_n: end.wires().map(|wire| wire.peak_force).collect(),
            wire_energy_j: end.wires().map(|wire| wire.work).collect(),
            energy_error: self.ledger.error(end),
        }
    }
}

#[inline]
fn raise(peak: &mut f64, value: f64) {
    if value.abs() > *peak {
        *peak = value.abs();
    }
}
