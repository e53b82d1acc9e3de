//! The temporary files and folders of this process, so that an interrupted one leaves none behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, io};

static LIVE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Called before any temporary is made. The command starts to catch signals here, so that a job with no files to write
/// does not pay for the thread that takes.
pub(crate) static BEFORE_EACH: OnceLock<fn()> = OnceLock::new();

/// The list, for a new entry.
fn live_for_more() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    BEFORE_EACH.get().inspect(|prepare| prepare());
    live()
}

fn live() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file or folder. It is removed when dropped, unless it has been renamed.
#[derive(Debug)]
pub(crate) struct Temporary(PathBuf);

impl Temporary {
    /// A hidden file in `folder`, with the usual permissions.
    pub fn file_in(folder: &Path) -> io::Result<(Self, fs::File)> {
        let mut live = live_for_more();
        let made = tempfile::Builder::new().prefix(".sma-").make_in(folder, |path| fs::File::create_new(path))?;
        let (file, path) = made.keep()?;
        live.insert(path.clone());
        Ok((Self(path), file))
    }

    /// A folder in the system's place for them.
    pub fn folder(prefix: &str) -> io::Result<Self> {
        let mut live = live_for_more();
        let path = tempfile::TempDir::with_prefix(prefix)?.keep();
        live.insert(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Has `write` put files in this folder. A signal waits for it, or its files would outlast the clean-up.
    pub fn fill<T>(&self, write: impl FnOnce(&Path) -> T) -> T {
        let _live = live();
        write(&self.0)
    }

    /// Makes it the lasting file `path`.
    pub fn rename(self, path: &Path) -> io::Result<()> {
        let mut live = live();
        fs::rename(&self.0, path)?;
        live.remove(&self.0);
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut live = live();
        if live.remove(&self.0) {
            remove(&self.0);
        }
    }
}

fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Ends the process with `status`, from any thread, and leaves no half-written result or unpacked FMU behind.
pub fn clean_up_and_exit(status: i32) -> ! {
    // The lock is held to the end, so that no other thread makes a new file.
    let live = live();
    live.iter().for_each(|path| remove(path));
    std::process::exit(status)
}
