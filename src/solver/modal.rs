//! Newmark's update of every mode at once.

use pulp::Simd;

use super::{Newmark, Plant, Vector};

/// The modes' motion. A step is [`predict`](Self::predict), any change of `load`, then [`correct`](Self::correct).
#[derive(Debug, Clone)]
pub(super) struct Modal {
    pub displacement: Vector,
    pub velocity: Vector,
    pub acceleration: Vector,
    /// The force on each mode from the ground and the ports.
    pub load: Vector,
    /// The energy that damping has taken from each mode.
    pub damped: Vector,
    /// Where the step would end under the load at `predict`.
    pub predicted: Vector,
    /// The displacement at the step's end for a unit of load.
    pub compliance: Vector,
    stiffness: Vector,
    damping: Vector,
    /// 1 / (1 + γ dt c + β dt² k).
    mobility: Vector,
    newmark: Newmark,
    step: f64,
}

/// The state at a step's end.
struct End<S: Simd> {
    displacement: S::f64s,
    velocity: S::f64s,
    acceleration: S::f64s,
}

impl Modal {
    /// At rest, and with the compliance of a static load until a step is set.
    pub fn new(plant: &Plant) -> Self {
        let zeros = Vector::zeros(plant.stiffness.len());
        Self {
            displacement: zeros.clone(),
            velocity: zeros.clone(),
            acceleration: zeros.clone(),
            load: zeros.clone(),
            damped: zeros.clone(),
            predicted: zeros.clone(),
            compliance: plant.stiffness.iter().map(|k| k.recip()).collect::<Vec<_>>().into(),
            stiffness: plant.stiffness.clone().into(),
            damping: plant.damping.clone(),
            mobility: zeros,
            newmark: plant.newmark,
            step: 0.0,
        }
    }

    pub fn set_step(&mut self, dt: f64) {
        let Newmark { beta, gamma } = self.newmark;
        self.step = dt;
        for mode in 0..self.mobility.len() {
            let mobility = (1.0 + gamma * dt * self.damping[mode] + beta * dt * dt * self.stiffness[mode]).recip();
            self.mobility[mode] = mobility;
            self.compliance[mode] = beta * dt * dt * mobility;
        }
    }

    /// Takes up the static displacement under `load`, before any step is set.
    pub fn rest(&mut self) {
        for mode in 0..self.load.len() {
            self.displacement[mode] = self.compliance[mode] * self.load[mode];
        }
    }

    /// Takes up the acceleration that balances `load`, while at rest.
    pub fn release(&mut self) {
        for mode in 0..self.load.len() {
            self.acceleration[mode] = self.load[mode] - self.stiffness[mode] * self.displacement[mode];
        }
    }

    #[inline(always)]
    pub fn predict<S: Simd>(&mut self, simd: S) {
        for lane in 0..self.load.lanes::<S>().len() {
            self.predicted.lanes_mut::<S>()[lane] = self.end(simd, lane).displacement;
        }
    }

    #[inline(always)]
    pub fn correct<S: Simd>(&mut self, simd: S) {
        let quarter_step = simd.splat_f64s(self.step / 4.0);
        for lane in 0..self.load.lanes::<S>().len() {
            let end = self.end(simd, lane);
            let twice_mean = simd.add_f64s(self.velocity.lanes::<S>()[lane], end.velocity);
            let impulse = simd.mul_f64s(simd.mul_f64s(quarter_step, self.damping.lanes::<S>()[lane]), twice_mean);
            let damped = &mut self.damped.lanes_mut::<S>()[lane];
            *damped = simd.mul_add_e_f64s(impulse, twice_mean, *damped);
            self.displacement.lanes_mut::<S>()[lane] = end.displacement;
            self.velocity.lanes_mut::<S>()[lane] = end.velocity;
            self.acceleration.lanes_mut::<S>()[lane] = end.acceleration;
        }
    }

    #[inline(always)]
    fn end<S: Simd>(&self, simd: S, lane: usize) -> End<S> {
        let (Newmark { beta, gamma }, dt) = (self.newmark, self.step);
        let (x, v) = (self.displacement.lanes::<S>()[lane], self.velocity.lanes::<S>()[lane]);
        let a = self.acceleration.lanes::<S>()[lane];
        let x = scale_add(simd, (0.5 - beta) * dt * dt, a, scale_add(simd, dt, v, x));
        let v = scale_add(simd, (1.0 - gamma) * dt, a, v);
        let spring = simd.mul_f64s(self.stiffness.lanes::<S>()[lane], x);
        let resistance = simd.mul_add_e_f64s(self.damping.lanes::<S>()[lane], v, spring);
        let a =
            simd.mul_f64s(simd.sub_f64s(self.load.lanes::<S>()[lane], resistance), self.mobility.lanes::<S>()[lane]);
        End {
            displacement: scale_add(simd, beta * dt * dt, a, x),
            velocity: scale_add(simd, gamma * dt, a, v),
            acceleration: a,
        }
    }

    pub fn kinetic_energy(&self) -> f64 {
        self.velocity.iter().map(|v| 0.5 * v * v).sum()
    }

    pub fn strain_energy(&self) -> f64 {
        self.stiffness.iter().zip(self.displacement.iter()).map(|(k, x)| 0.5 * k * x * x).sum()
    }

    pub fn state(&mut self) -> [&mut [f64]; 5] {
        [&mut self.displacement, &mut self.velocity, &mut self.acceleration, &mut self.load, &mut self.damped]
    }
}

#[inline(always)]
fn scale_add<S: Simd>(simd: S, factor: f64, a: S::f64s, b: S::f64s) -> S::f64s {
    simd.mul_add_e_f64s(simd.splat_f64s(factor), a, b)
}
