//! Timings of analysis.

pub fn run() {}
