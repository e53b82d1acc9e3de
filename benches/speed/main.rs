//! Times every feature beside its peer: `cargo bench`, or `cargo bench -- GROUP...` for some of them.

mod analysis;
mod buildings;
mod calibration;
#[path = "../../tests/common/mod.rs"]
mod common;
mod fmu;
mod python;
mod reading;
mod search;
mod sizing;
#[path = "../../tests/python/wheel.rs"]
mod wheel;

use std::hint::black_box;
use std::time::Instant;

const GROUPS: [(&str, fn()); 8] = [
    ("reading", reading::run),
    ("calibration", calibration::run),
    ("fmu", fmu::run),
    ("analysis", analysis::run),
    ("buildings", buildings::run),
    ("search", search::run),
    ("sizing", sizing::run),
    ("python", python::run),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n{name}");
            run();
        }
    }
    if wanted.iter().any(|word| word == "cma-es") {
        sizing::beside_cma_es();
    }
}

/// Whether OpenSees is to run the cases that take it minutes.
fn is_full() -> bool {
    std::env::var_os("SMA_BENCH_FULL").is_some()
}

/// The median wall time of `repeats` runs of `job`, in seconds.
fn seconds<T>(repeats: usize, mut job: impl FnMut() -> T) -> f64 {
    let mut once = || {
        let start = Instant::now();
        black_box(job());
        start.elapsed().as_secs_f64()
    };
    let mut times: Vec<f64> = (0..repeats).map(|_| once()).collect();
    times.sort_by(f64::total_cmp);
    times[repeats / 2]
}

/// Prints one timing, with its ratio to a peer's taken in the same run.
fn show(case: &str, seconds: f64, peer: Option<(&str, f64)>) {
    let time = |seconds: f64| format!("{:.2?}", std::time::Duration::from_secs_f64(seconds));
    let versus = peer.map(|(name, theirs)| format!("{:>10.2} x  {name}, {}", theirs / seconds, time(theirs)));
    println!("  {case:<64}{:>10}{}", time(seconds), versus.unwrap_or_default());
}
