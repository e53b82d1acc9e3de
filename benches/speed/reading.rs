//! Timings of reading.

pub fn run() {}
