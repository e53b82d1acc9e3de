//! Timings of the search for layouts, and how good its answers are beside the published genetic algorithm.

#[path = "../../tests/search/studies.rs"]
pub mod studies;

use std::num::NonZeroUsize;

use itertools::Itertools;
use serde_json::Value;
use sma_cosim::analysis::Keep;
use sma_cosim::search::{Method, Options};

use crate::common::{json, project, shared};
use crate::{seconds, show};
use studies::{Case, irregular, lab_frame, office, search, wires};

const PUBLISHED_COUNTS: &str = "0,2,4,6,8,12,16,20,24";
const SEEDS: u64 = 10;

/// `cargo bench -- search office` runs one part alone.
pub fn run() {
    let parts: [(&str, fn()); 4] =
        [("sweeps", sweeps), ("laws", laws), ("irregular", irregular_frames), ("office", large_frame)];
    let named = parts.iter().filter(|(name, _)| std::env::args().any(|word| word == *name)).collect_vec();
    parts.iter().filter(|part| named.is_empty() || named.iter().any(|each| each.0 == part.0)).for_each(|part| part.1());
}

/// The time and the first result of `sma place` on `case`.
fn timed(case: &Case, options: &str) -> (f64, Value) {
    let mut placement = Value::Null;
    (seconds(1, || placement = case.place(options)), placement["results"][0].take())
}

fn millimetres(result: &Value) -> f64 {
    1e3 * result["objective_m"].as_f64().unwrap_or(f64::INFINITY)
}

fn sweeps() {
    let peer = crate::analysis::opensees(&shared("studies/lab-frame.toml"));
    let folder = tempfile::tempdir().unwrap();
    for (study, counts, more, repeats) in [
        ("lab-frame", "6", None, 3),
        ("lab-frame", "6", Some("--no-screen"), 1),
        ("lab-frame", PUBLISHED_COUNTS, None, 1),
        ("lab-shear", PUBLISHED_COUNTS, None, 3),
        ("yielding", "2..20:2", None, 1),
    ] {
        let path = shared(&format!("studies/{study}.toml"));
        let arguments =
            ["place", &path, "--method", "exhaustive", "--wires", counts].into_iter().chain(more).collect_vec();
        let mut placement = Value::Null;
        let time = seconds(repeats, || placement = json(folder.path(), &arguments));
        let layouts: f64 =
            placement["results"].as_array().unwrap().iter().map(|r| r["layouts"].as_f64().unwrap()).sum();
        let peer = (study == "lab-frame").then_some(("OpenSees on each", layouts * peer));
        show(&format!("sweep {study}, {layouts} layouts {}", more.unwrap_or_default()), time, peer);
    }
}

fn laws() {
    let (case, test) = (Case::new(&lab_frame()), project("examples/lab-frame/tests/loop_6pct_90mmmin.csv"));
    for law in ["hysteron", "ode", "gabp"] {
        json(case.0.path(), &["calibrate", test.to_str().unwrap(), "--law", law, "-o", "wire.toml"]);
        json(case.0.path(), &["export", "wire.toml", "-o", "wire.fmu"]);
        for model in ["wire.toml", "wire.fmu"] {
            let (time, _) = timed(&case, &format!("--wires 4 --method exhaustive --model {model}"));
            show(&format!("sweep lab-frame, 4 braces, {law} in {model}"), time, None);
        }
    }
}

/// For each frame, how many seeds reach each mark.
fn irregular_frames() {
    for (frame, count) in [(0, 6), (1, 4), (2, 4)] {
        let study = Case::new(&irregular(frame)).open();
        let best = |options: Options| search(&study, &options).results.remove(0);
        let mut proof = None;
        let time = seconds(1, || proof = Some(best(wires(count))));
        let (proof, mut tallies) = (proof.unwrap(), [0; 5]);
        for seed in 1..=SEEDS {
            let by = |method: Method| Options { method, seed, ..wires(count) };
            let published = best(Options { as_published: true, ..by(Method::Ga) });
            let half = best(Options { analyses: NonZeroUsize::new(published.evaluations / 2), ..by(Method::Local) });
            let [optimum, published, half, polished, local] =
                [&proof, &published, &half, &best(by(Method::Ga)), &best(by(Method::Local))]
                    .map(|c| c.objective_m.unwrap());
            let reached = [published / 1.01, polished / 1.01, local].map(|objective| objective <= optimum);
            let marks = reached.into_iter().chain([half <= published, half <= optimum]);
            tallies.iter_mut().zip(marks).for_each(|(tally, mark)| *tally += u32::from(mark));
        }
        show(&format!("irregular frame {frame}, {} layouts, {:?}", proof.layouts, proof.assurance), time, None);
        let [published, polished, local, half, half_optimal] = tallies;
        println!(
            "    of {SEEDS} seeds, within 1 %: published {published}, polished {polished}; local is optimal: {local}"
        );
        println!("    local with half the published analyses: as good {half}, optimal {half_optimal}");
    }
}

fn large_frame() {
    let case = Case::new(&office());
    let study = case.open();
    let own = 1e3 * study.problem.analyse_braces(&study.braces, Keep::Peaks).unwrap().mean.objective_m;
    let (time, ours) = timed(&case, "--wires 40");
    show(&format!("office, 40 braces, 7 records: {:.2} mm, against {own:.2}", millimetres(&ours)), time, None);
    let (short, published) = timed(&case, "--wires 40 --as-published");
    show(&format!("  published algorithm: {:.2} mm", millimetres(&published)), short, None);
    let half = published["evaluations"].as_u64().unwrap() / 2;
    let (time, brief) = timed(&case, &format!("--wires 40 --analyses {half}"));
    show(&format!("  ours with half its analyses: {:.2} mm", millimetres(&brief)), time, None);
}
