//! Ctrl-C, and other requests to end.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::output::{BEFORE_EACH, clean_up_and_exit};

/// What a shell reports for a process that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Whether the running job can stop by itself.
static DEFERRED: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);

fn on_signal() {
    if !DEFERRED.load(Ordering::Relaxed) || STOP.swap(true, Ordering::Relaxed) {
        clean_up_and_exit(INTERRUPTED);
    }
}

/// Has a signal end the process cleanly, unless it was started to ignore one, as under `nohup`.
pub fn handle() {
    let _ = BEFORE_EACH.set(|| drop(ctrlc::try_set_handler(on_signal)));
}

/// From now on the first signal only sets the flag returned, for a job that stops by itself. A second ends the process.
pub fn defer() -> &'static AtomicBool {
    DEFERRED.store(true, Ordering::Relaxed);
    // A batch script starts its background jobs with Ctrl-C ignored, and they must still hear SIGTERM.
    let _ = ctrlc::set_handler(on_signal);
    &STOP
}
