//! `sma place` as a process: its output, its threads, and its life after a signal.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::Value;
use sma_cosim::search::{Method, Options};

use crate::common::{json, project, sma};
use crate::studies::{Case, el_centro, irregular, lab_frame, place_arguments, small};

fn start(case: &Case, options: &str, threads: usize) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sma"));
    command.current_dir(case.0.path()).args(place_arguments(options)).arg("--json");
    command.env("RAYON_NUM_THREADS", threads.to_string()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// The result, and what was said on the side.
fn finish(child: Child) -> (Value, String) {
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    (serde_json::from_slice(&output.stdout).unwrap(), said)
}

#[test]
fn a_seed_gives_the_same_answer_on_any_number_of_threads() {
    let case = Case::new(&irregular(0));
    for method in ["auto", "local --analyses 200", "ga --generations 4 --analyses 200"] {
        let run =
            |seed: u32, threads| finish(start(&case, &format!("--wires 3 --seed {seed} --method {method}"), threads)).0;
        let alone = run(7, 1);
        assert_eq!(alone, run(7, 5));
        assert!(!method.starts_with("ga") || alone["results"] != run(8, 1)["results"]);
    }
    assert_eq!(case.files(), ["study.toml"]);
}

#[test]
fn the_published_algorithm_gives_each_generation_and_no_polish() {
    let case = Case::new(&small("'600 mm', '450 mm'", ""));
    let result = &case.place("--wires 4 --method ga --as-published")["results"][0];
    let generations = result["generations"].as_array().unwrap();
    let figure = |key: &str| generations.iter().map(|each| each[key].as_f64().unwrap()).collect_vec();
    let (best, mean) = (figure("best"), figure("mean"));
    assert_eq!(best.len(), 51);
    assert!(best.is_sorted_by(|a, b| a >= b) && best.iter().zip(&mean).all(|(best, mean)| best <= mean));
    approx::assert_relative_eq!(best[50], result["objective_m"].as_f64().unwrap(), max_relative = 1e-9);
    // Its 1,840 individuals are among 495 layouts, and none is run twice.
    assert_eq!(result["evaluations"], result["full_runs"]);
    assert!(result["evaluations"].as_u64().unwrap() < 495);
}

#[test]
fn several_counts_give_a_curve_and_a_score_on_unseen_records() {
    let unseen = "scale = -0.9\nduration = '8 s'";
    let case = Case::new(&(small("'600 mm'", "") + &el_centro("validation_records", unseen)));
    let placement = case.place("--wires 2..8:2");
    let results = placement["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|result| result["wires"].as_u64().unwrap()).collect_vec(), [2, 4, 6, 8]);
    assert!([2, 4, 6].contains(&placement["knee"].as_u64().unwrap()));

    let other = Case::new(&small("'600 mm'", "").replace("scale_to_pga = '200 gal'\nduration = '5 s'", unseen));
    let positions = results[1]["positions"].as_array().unwrap().iter().join(",");
    let run = json(other.0.path(), &["run", "study.toml", "--positions", &positions]);
    assert_eq!(results[1]["validation"]["objective_m"], run["objective_m"]);

    let text = String::from_utf8(sma(case.0.path(), &place_arguments("--wires 2..8:2")).stdout).unwrap();
    assert!(
        ["unseen records", "gains little", &format!("4 braces of 1 wire: {positions}")]
            .iter()
            .all(|part| text.contains(part))
    );
    case.place("--wires 2,4 --method GA --report bred.html");
    let page = std::fs::read_to_string(case.file("bred.html")).unwrap();
    assert!(page.contains("sum of peak drifts (mm)") && page.contains("Genetic search for 4 braces"));
}

fn assert_same_through_its_fmu(law: &str) {
    let (case, test) = (Case::new(&small("'600 mm'", "")), project("examples/lab-frame/tests/loop_6pct_90mmmin.csv"));
    json(case.0.path(), &["calibrate", test.to_str().unwrap(), "--law", law, "-o", "wire.toml"]);
    json(case.0.path(), &["export", "wire.toml", "-o", "wire.fmu"]);
    let optimum =
        |options: &str| case.place(&format!("--wires 4 {options}"))["results"][0]["objective_m"].as_f64().unwrap();
    let in_full = optimum("--model wire.toml --no-screen");
    for options in ["--model wire.toml", "--model wire.fmu", "--model wire.fmu --method local"] {
        approx::assert_relative_eq!(optimum(options), in_full, max_relative = 1e-5);
    }
}

#[test]
fn every_law_gives_the_same_optimum_through_its_fmu() {
    ["flag", "hysteron", "ode", "gabp"].into_iter().for_each(assert_same_through_its_fmu);
}

/// Starts a search that would take minutes, and returns once it has a checkpoint.
fn start_long(case: &Case, options: &str) -> Child {
    let (mut child, start) = (start(case, options, 1), Instant::now());
    while !case.files().iter().any(|file| file.ends_with(".checkpoint")) {
        if start.elapsed() > Duration::from_secs(120) || child.try_wait().unwrap().is_some() {
            child.kill().unwrap();
            panic!("no checkpoint was written: {:?}", child.wait_with_output());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

#[test]
#[cfg(unix)]
fn ctrl_c_gives_the_best_so_far() {
    let case = Case::new(&lab_frame());
    let child = start_long(&case, "--wires 12 --method exhaustive --no-screen --shard 1/1 -o part.json");
    crate::common::stdout(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    let (placement, said) = finish(child);
    let result = &placement["results"][0];
    assert!(placement["interrupted"] == true && result["proven"] == false && said.contains("best so far"), "{said}");
    let positions = result["positions"].as_array().unwrap().iter().join(",");
    assert_eq!(
        json(case.0.path(), &["run", "study.toml", "--positions", &positions])["objective_m"],
        result["objective_m"]
    );
    assert!(crate::common::failure(case.0.path(), &["merge", "part.json"], 2).contains("stopped before its end"));
}

#[test]
fn a_stopped_search_resumes_from_a_torn_checkpoint_to_the_same_answer() {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

    use sma_cosim::search::{self, Control, Progress};

    let case = Case::new(&irregular(0));
    let study = case.open();
    for method in [Method::Exhaustive, Method::Local] {
        let options = Options { wires: "2,4".parse().ok(), method, ..Options::default() };
        let run = |options: &Options, batches: usize| {
            let (stop, seen) = (AtomicBool::new(batches == 0), AtomicUsize::new(1));
            let count = |_: Progress<'_>| stop.store(seen.fetch_add(1, Relaxed) >= batches, Relaxed);
            let control = Control { progress: Some(&count), stop: Some(&stop), checkpoints: Some(case.0.path()) };
            (search::place(&study.problem, &[], options, &control).unwrap(), seen.into_inner())
        };
        let (whole, batches) = run(&options, usize::MAX);
        assert_eq!(run(&options, 0).0.results[0].positions.len(), 2);
        assert!(run(&options, batches - 5).0.interrupted);
        // What was saved is replayed even by a search that may do no new work.
        assert_eq!(run(&options, 1).0.results[0], whole.results[0]);
        assert!(!run(&Options { seed: 2, ..options.clone() }, usize::MAX).0.resumed);

        let checkpoint = case.file(&case.files()[0]);
        let bytes = std::fs::read(&checkpoint).unwrap();
        std::fs::write(&checkpoint, &bytes[..bytes.len() - 40]).unwrap();
        let resumed = run(&options, usize::MAX).0;
        assert!(resumed.resumed && resumed.results == whole.results);
        assert_eq!(case.files(), ["study.toml"]);
    }
}

#[test]
#[ignore = "needs a search of many seconds"]
fn a_killed_search_resumes_to_the_same_answer() {
    let (case, options) = (Case::new(&lab_frame()), "--wires 6 --no-screen --method exhaustive");
    let mut child = start_long(&case, options);
    child.kill().unwrap();
    child.wait().unwrap();
    let (resumed, said) = finish(start(&case, options, 2));
    assert!(said.contains("resumed") && said.contains(" left"), "{said}");
    assert_eq!(resumed["results"][0]["positions"], case.place("--wires 6")["results"][0]["positions"]);
    assert_eq!((&resumed["results"][0]["proven"], case.files().len()), (&true.into(), 1));
}
