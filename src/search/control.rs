//! Watching and stopping a search from outside.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

/// How far one stage of a search has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress<'a> {
    /// The count of braces.
    pub wires: usize,
    /// What is being done, such as `trying every layout`.
    pub stage: &'a str,
    /// From 0 to 1. A search that has stopped improving ends before 1.
    pub share: f64,
    /// The objective of the best layout so far, or in sizing its mass of wire, if that is within the limits.
    pub best: Option<f64>,
}

/// The caller's hold on a search. None of it changes the answer of a search that runs to its end.
#[derive(Clone, Copy, Default)]
pub struct Control<'a> {
    /// Called after each batch of layouts.
    pub progress: Option<&'a (dyn Fn(Progress<'_>) + Sync)>,
    /// Once this is set, the search ends with the best so far.
    pub stop: Option<&'a AtomicBool>,
    /// A folder where a long search keeps a checkpoint until it ends, and from which the same search resumes.
    pub checkpoints: Option<&'a Path>,
}

/// The search was told to stop.
#[derive(Debug)]
pub(super) struct Stopped;

impl Control<'_> {
    pub(super) fn report(&self, wires: usize, stage: &str, share: f64, best: Option<f64>) {
        if let Some(progress) = self.progress {
            progress(Progress { wires, stage, share: share.min(1.0), best });
        }
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }
}
