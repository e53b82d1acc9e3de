//! A motion, as it is at the end of each step.

use super::{Record, Simulator};

#[doc(hidden)]
pub struct Ground<'a> {
    /// The record along each of the plant's axes, with the samples in a step.
    records: [Option<(&'a Record, f64)>; 2],
    scale: f64,
    steps: usize,
}

impl<'a> Ground<'a> {
    /// The motion of the run of this index, at this step.
    pub fn new(simulator: &'a Simulator, index: usize, step: f64) -> Self {
        let motion = simulator.motion(index);
        let record =
            |place: usize| motion.along(*simulator.axes.get(place)?).map(|record| (record, step / record.step));
        Self { records: [0, 1].map(record), scale: motion.scale, steps: motion.steps(step) }
    }

    /// The acceleration at time zero and after each step, for a batch.
    pub fn table(&self) -> Vec<[f32; 2]> {
        (0..=self.steps).map(|taken| self.after(taken).map(|along| along as f32)).collect()
    }

    /// The acceleration along each axis.
    #[inline(always)]
    pub fn after(&self, steps: usize) -> [f64; 2] {
        let mut ground = [0.0; 2];
        for (along, record) in ground.iter_mut().zip(&self.records) {
            if let Some((record, pace)) = record {
                *along = self.scale * record.at_sample(steps as f64 * pace);
            }
        }
        ground
    }
}
