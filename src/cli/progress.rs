//! Progress with the time left: a bar on a terminal, and elsewhere a plain line now and then.

use std::io::{IsTerminal, stderr};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::console::tell;
use crate::analysis::Problem;
use crate::search::{Control, Progress};
use crate::{Result, Study};

/// The steps from an empty bar to a full one.
const LENGTH: u64 = 1000;

/// The wait for the first plain line. It doubles up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A run that is over sooner than this shows no progress.
const QUIET_START: Duration = Duration::from_millis(300);

/// It clears itself when dropped.
struct Bar {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    stage: String,
    /// When the stage was first seen, and how far it had come by then.
    start: (Instant, f64),
    told_at: Instant,
    pause: Duration,
}

impl Bar {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:24} {percent:>3} %  {wide_msg}");
        let bar = ProgressBar::new(LENGTH).with_style(style.expect("the template is sound"));
        let now = Instant::now();
        let state = State { stage: String::new(), start: (now, 0.0), told_at: now, pause: FIRST_PAUSE };
        Self { bar: bar.with_finish(ProgressFinish::AndClear), state: Mutex::new(state) }
    }

    /// Shows the `share` of `stage` that is done, from 0 to 1, and a `remark` that may be empty.
    fn show(&self, stage: &str, share: f64, remark: &str) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.stage != stage || share < state.start.1 {
            (state.stage, state.start) = (stage.into(), (Instant::now(), share));
            self.bar.set_prefix(state.stage.clone());
        }
        let (since, first) = state.start;
        let left = Duration::try_from_secs_f64(since.elapsed().as_secs_f64() * (1.0 - share) / (share - first));
        let message = left.map_or_else(|_| remark.into(), |left| format!("{:#} left  {remark}", HumanDuration(left)));
        if stderr().is_terminal() {
            self.bar.set_position((share * LENGTH as f64) as u64);
            self.bar.set_message(message);
        } else if state.told_at.elapsed() > state.pause {
            tell(stage, format!("{:.0} %  {message}", 100.0 * share).trim_end());
            (state.told_at, state.pause) = (Instant::now(), (2 * state.pause).min(LONGEST_PAUSE));
        }
    }
}

/// Runs `job` on the study's problem, with a bar if that takes long. A refusal names its place in the study.
pub fn while_shaking<T>(study: &mut Study, job: impl FnOnce(&Problem) -> Result<T>) -> Result<T> {
    let problem = &mut study.problem;
    let (start, bar, shares) = (Instant::now(), OnceLock::new(), Mutex::new(vec![0.0; problem.motions.len()]));
    problem.progress = Some(Arc::new(move |motion, share| {
        let mut shares = shares.lock().unwrap_or_else(PoisonError::into_inner);
        let count = shares.len().max(motion + 1);
        shares.resize(count, 0.0);
        shares[motion] = share;
        if start.elapsed() > QUIET_START {
            bar.get_or_init(Bar::new).show("shaking", shares.iter().sum::<f64>() / count as f64, "");
        }
    }));
    let result = job(problem);
    problem.progress = None;
    result.map_err(|error| study.locate(error))
}

/// Runs a search with a bar, which shows the `best` figure in words. On Ctrl-C it ends with the best so far.
pub fn while_searching<T>(
    checkpoints: &Path,
    best: &(dyn Fn(f64) -> String + Sync),
    search: impl FnOnce(&Control<'_>) -> T,
) -> T {
    let (stop, bar) = (Some(super::interrupt::defer()), Bar::new());
    let show = |Progress { wires, stage, share, best: figure }: Progress<'_>| {
        let remark = figure.map(|figure| format!("best {}", best(figure)));
        bar.show(&format!("{wires} braces, {stage}"), share, &remark.unwrap_or_default());
    };
    search(&Control { progress: Some(&show), stop, checkpoints: Some(checkpoints) })
}

pub fn tell_if_resumed(resumed: bool) {
    if resumed {
        tell("note", "resumed from the checkpoint of an earlier run");
    }
}
