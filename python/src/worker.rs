//! Running a job without the interpreter's lock, so that other Python threads go on and Ctrl-C is heard.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sma_cosim::analysis::Problem;
use sma_cosim::search::Control;

use crate::error::raise;

/// How often Python is asked whether a signal has come.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// How long a stopped job is given to end. One that cannot stop, such as a fit, then ends unseen.
const GRACE: Duration = Duration::from_millis(500);

/// That of a main thread, on which the command runs the same jobs.
const STACK_BYTES: usize = 8 << 20;

/// Tells a job that its caller has been interrupted.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Once stopped, unwinds the job. That is no panic, and prints nothing.
    pub fn check(&self) {
        if self.0.load(Ordering::Relaxed) {
            resume_unwind(Box::new(()));
        }
    }

    /// A copy of `problem` whose runs stop with this.
    pub fn watching(&self, problem: &Problem) -> Problem {
        let stop = self.clone();
        Problem { progress: Some(Arc::new(move |_, _| stop.check())), ..problem.clone() }
    }

    /// For a search that stops with this.
    pub fn control(&self) -> Control<'_> {
        Control { stop: Some(&self.0), ..Control::default() }
    }
}

/// Waits for `job` to end, or for a signal's handler to raise an exception.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(&Stop) -> sma_cosim::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (stop, (sender, mut receiver)) = (Stop::default(), mpsc::sync_channel(1));
    let heard = stop.clone();
    pool()?.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(&heard))))));
    loop {
        if let Some(ended) = wait(py, &mut receiver, SIGNAL_INTERVAL) {
            return ended.unwrap_or_else(|panic| resume_unwind(panic)).map_err(raise);
        }
        if let Err(interruption) = py.check_signals() {
            stop.0.store(true, Ordering::Relaxed);
            wait(py, &mut receiver, GRACE);
            return Err(interruption);
        }
    }
}

fn wait<T: Send>(py: Python<'_>, receiver: &mut Receiver<T>, time: Duration) -> Option<T> {
    py.detach(move || receiver.recv_timeout(time).ok())
}

/// This process's threads. A forked child inherits none, so it starts its own; on Rayon's global pool it would hang.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let (mut known, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = Box::leak(Box::new(pool.map_err(|error| PyOSError::new_err(error.to_string()))?));
    Ok(known.insert((process, pool)).1)
}
