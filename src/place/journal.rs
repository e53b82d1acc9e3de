//! Checkpoints. A search is deterministic, so the answers of its batches are all that it needs to resume.
//!
//! The file is a header, then a line for each batch: a checksum, the hash of the question, and the answer in JSON.
//! It is only ever appended to, and a line that a kill has cut short is ignored.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::control::Stopped;
use super::fingerprint::{digest, hash};
use super::{Control, Shard};

const HEADER: &str = "sma place checkpoint, format 1";

/// The most work that a kill can lose. A search shorter than this writes nothing.
const INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Journal<'a> {
    control: &'a Control<'a>,
    path: Option<PathBuf>,
    earlier: HashMap<String, String>,
    writer: Mutex<Writer>,
}

struct Writer {
    pending: String,
    written_at: Instant,
    error: Option<io::Error>,
}

impl<'a> Journal<'a> {
    /// The file's name holds the format and the study's fingerprint, so no other search reads or replaces it.
    pub fn open(control: &'a Control<'a>, fingerprint: &str, shard: Option<Shard>) -> Self {
        let name = format!("sma-place-{}.checkpoint", hash(&(HEADER, fingerprint, shard)));
        let path = control.checkpoints.map(|folder| folder.join(name));
        let bytes = path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let entry = |line: &str| {
            let (_, entry) = line.split_once(' ').filter(|(checksum, entry)| *checksum == digest(entry))?;
            entry.split_once(' ').map(|(question, answer)| (question.into(), answer.into()))
        };
        let earlier = String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect();
        let writer = Writer { pending: format!("\n{HEADER}\n"), written_at: Instant::now(), error: None };
        Self { control, path, earlier, writer: Mutex::new(writer) }
    }

    /// Whether an earlier run left any answers.
    pub fn is_resumed(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// The answer that an earlier run found, or else that of `work`. Work that is stopped gives none.
    pub fn recall<T: Serialize + DeserializeOwned>(
        &self,
        question: &impl Debug,
        work: impl FnOnce() -> T,
    ) -> Result<T, Stopped> {
        let question = self.path.as_ref().map(|path| (path, hash(question)));
        let stored = question.as_ref().and_then(|(_, question)| self.earlier.get(question));
        if let Some(answer) = stored.and_then(|answer| serde_json::from_str(answer).ok()) {
            return Ok(answer);
        }
        let answer = (!self.control.is_stopped()).then(work).filter(|_| !self.control.is_stopped()).ok_or(Stopped)?;
        if let Some((path, question)) = question
            && let Ok(answer) = serde_json::to_string(&answer)
        {
            let (entry, mut writer) = (format!("{question} {answer}"), self.writer());
            writer.pending += &format!("{} {entry}\n", digest(&entry));
            if writer.written_at.elapsed() > INTERVAL {
                writer.flush(path);
            }
        }
        Ok(answer)
    }

    /// Saves the checkpoint of a search that was stopped, or removes that of one that ended. Says what went wrong.
    pub fn close(&self, was_stopped: bool) -> Option<String> {
        let (path, mut writer) = (self.path.as_ref()?, self.writer());
        if was_stopped {
            writer.flush(path);
        } else if path.is_file() {
            writer.error = fs::remove_file(path).err();
        }
        writer.error.as_ref().map(|error| format!("cannot keep the checkpoint {}: {error}", path.display()))
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Writer {
    /// A checkpoint that cannot be written is no reason to give up the search.
    fn flush(&mut self, path: &Path) {
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let file = folder.and_then(|()| File::options().create(true).append(true).open(path));
        self.error = file.and_then(|mut file| file.write_all(std::mem::take(&mut self.pending).as_bytes())).err();
        self.pending.clear();
        self.written_at = Instant::now();
    }
}
