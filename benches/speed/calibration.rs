//! Timings of calibration.

pub fn run() {}
