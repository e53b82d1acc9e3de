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
    scheme: Scheme,
}

#[derive(Debug, Clone, Copy)]
struct Scheme {
    newmark: Newmark,
    dt: f64,
}

impl Scheme {
    /// Displacement, velocity and acceleration one step on, for modes of stiffness `k` and damping `c`.
    #[inline(always)]
    fn advance<S: Simd>(
        self,
        simd: S,
        [x, v, a]: [S::f64s; 3],
        [k, c, mobility]: [S::f64s; 3],
        load: S::f64s,
    ) -> [S::f64s; 3] {
        let [x, v] = self.newmark.predict(
            self.dt,
            [x, v, a],
            #[inline(always)]
            |factor, a, b| scale_add(simd, factor, a, b),
        );
        let a = simd.mul_f64s(simd.sub_f64s(load, simd.mul_add_e_f64s(k, x, simd.mul_f64s(c, v))), mobility);
        self.newmark.correct(
            self.dt,
            [x, v],
            a,
            #[inline(always)]
            |factor, a, b| scale_add(simd, factor, a, b),
        )
    }
}

impl Modal {
    /// At rest. Until a step is set, the scheme is one under which `predict` gives the static displacement.
    pub fn new(plant: &Plant) -> Self {
        let zeros = Vector::zeros(plant.stiffness.len());
        let flexibility: Vector = plant.stiffness.iter().map(|k| k.recip()).collect();
        Self {
            displacement: zeros.clone(),
            velocity: zeros.clone(),
            acceleration: zeros.clone(),
            load: zeros.clone(),
            damped: zeros.clone(),
            predicted: zeros,
            compliance: flexibility.clone(),
            stiffness: plant.stiffness.clone().into(),
            damping: plant.damping.clone(),
            mobility: flexibility,
            scheme: Scheme { newmark: Newmark { beta: 1.0, gamma: 0.0 }, dt: 1.0 },
        }
    }

    pub fn set_step(&mut self, newmark: Newmark, dt: f64) {
        self.scheme = Scheme { newmark, dt };
        for mode in 0..self.mobility.len() {
            let mobility = newmark.mobility(dt, self.stiffness[mode], self.damping[mode]);
            self.mobility[mode] = mobility;
            self.compliance[mode] = newmark.beta * dt * dt * mobility;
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
        let (scheme, predicted) = (self.scheme, self.predicted.lanes_mut::<S>());
        let lanes = predicted.len();
        let [x, v, a] =
            [self.displacement.cut::<S>(lanes), self.velocity.cut::<S>(lanes), self.acceleration.cut::<S>(lanes)];
        let [k, c] = [self.stiffness.cut::<S>(lanes), self.damping.cut::<S>(lanes)];
        let [mobility, load] = [self.mobility.cut::<S>(lanes), self.load.cut::<S>(lanes)];
        for i in 0..lanes {
            predicted[i] = scheme.advance(simd, [x[i], v[i], a[i]], [k[i], c[i], mobility[i]], load[i])[0];
        }
    }

    /// Takes a `relief` from the load, after [`predict`](Self::predict).
    #[inline(always)]
    pub fn relieve<S: Simd>(&mut self, simd: S, relief: &Vector) {
        let modes = self.load.lanes_mut::<S>().iter_mut().zip(self.predicted.lanes_mut::<S>());
        for ((load, predicted), (&relief, &compliance)) in
            modes.zip(relief.lanes::<S>().iter().zip(self.compliance.lanes::<S>()))
        {
            (*load, *predicted) =
                (simd.sub_f64s(*load, relief), simd.sub_f64s(*predicted, simd.mul_f64s(compliance, relief)));
        }
    }

    #[inline(always)]
    pub fn correct<S: Simd>(&mut self, simd: S) {
        let (scheme, damped) = (self.scheme, self.damped.lanes_mut::<S>());
        let lanes = damped.len();
        let (x, v) = (self.displacement.cut_mut::<S>(lanes), self.velocity.cut_mut::<S>(lanes));
        let a = self.acceleration.cut_mut::<S>(lanes);
        let [k, c] = [self.stiffness.cut::<S>(lanes), self.damping.cut::<S>(lanes)];
        let [mobility, load] = [self.mobility.cut::<S>(lanes), self.load.cut::<S>(lanes)];
        for i in 0..lanes {
            let before = v[i];
            [x[i], v[i], a[i]] = scheme.advance(simd, [x[i], v[i], a[i]], [k[i], c[i], mobility[i]], load[i]);
            let twice_mean = simd.add_f64s(before, v[i]);
            damped[i] =
                scale_add(simd, scheme.dt / 4.0, simd.mul_f64s(c[i], simd.mul_f64s(twice_mean, twice_mean)), damped[i]);
        }
    }

    /// Keeps only a `share` of the velocity.
    pub fn slow_down(&mut self, share: f64) {
        for ((v, a), c) in self.velocity.iter_mut().zip(self.acceleration.iter_mut()).zip(self.damping.iter()) {
            *a += c * (1.0 - share) * *v;
            *v *= share;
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
