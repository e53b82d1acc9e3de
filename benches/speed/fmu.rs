//! Timings of fmu.

pub fn run() {}
