//! Timings of search.

pub fn run() {}
