//! Checkpoints. A search is deterministic, so the answers of its batches are all that it needs to resume.
//!
//! The file has a line of JSON for each batch: the digest of its key, and its answer. It is only ever appended to, and
//! a line that a kill has cut short is no JSON, and is ignored.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::control::Stopped;
use super::{Control, Shard, Warning};
use crate::analysis::{Case, Motion, Problem, WireModel, Wires};
use crate::structure::Axis;
use crate::{InputError, Result};

const FORMAT: u32 = 2;

/// The most work that a kill can lose. A search shorter than this writes nothing.
const INTERVAL: Duration = Duration::from_secs(1);

/// The first 64 bits of the SHA-256.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).join("")
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("keys and answers are plain data, with no maps")
}

/// A digest of all that decides a search's answer, which ties checkpoints and shards to their study.
/// Names, paths, comments and the shard are left out.
pub(super) fn fingerprint(problem: &Problem, validation: &[Motion], options: &impl Serialize) -> Result<String> {
    let Problem { structure, damping, wires, motions, settings, progress: _ } = problem;
    let shaking = |each: &Motion| json(&(each.along(Axis::X), each.along(Axis::Z), each.scale, each.duration));
    let records = [motions, validation].map(|motions| motions.iter().map(shaking).map(digest).collect_vec());
    let of_case = |case: Case| match &case.model {
        WireModel::Native(model) => Ok(json(&(&model.law, case.conditions()))),
        WireModel::Fmu(fmu) => fs::read(fmu.path()).map(digest).map_err(|e| InputError::new(fmu.path(), e)),
    };
    let law: Vec<_> = wires.iter().flat_map(Wires::cases).map(of_case).try_collect()?;
    Ok(digest(json(&(env!("CARGO_PKG_VERSION"), structure, damping, settings, wires, law, records, options))))
}

pub(super) struct Checkpoint<'a> {
    control: &'a Control<'a>,
    path: Option<PathBuf>,
    earlier: HashMap<String, serde_json::Value>,
    /// The lines not yet written, and when the last were.
    pending: Mutex<(String, Instant)>,
}

impl<'a> Checkpoint<'a> {
    /// The file's name holds the format and the study's fingerprint, so no other search reads or replaces it.
    pub fn open(control: &'a Control<'a>, fingerprint: &str, shard: Option<Shard>) -> Self {
        let name = format!("sma-place-{}.checkpoint", digest(json(&(FORMAT, fingerprint, shard))));
        let path = control.checkpoints.map(|folder| folder.join(name));
        let bytes = path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let earlier = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Self { control, path, earlier, pending: Mutex::new((String::new(), Instant::now())) }
    }

    /// Whether an earlier run left any answers.
    pub fn is_resumed(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// The answer that an earlier run found for `key`, or else that of `work`. Work that is stopped gives none.
    pub fn recall<T: Serialize + DeserializeOwned>(
        &self,
        key: &impl Serialize,
        work: impl FnOnce() -> T,
    ) -> Result<T, Stopped> {
        let key = digest(json(key));
        if let Some(answer) = self.earlier.get(&key).and_then(|answer| T::deserialize(answer).ok()) {
            return Ok(answer);
        }
        let answer = (!self.control.is_stopped()).then(work).filter(|_| !self.control.is_stopped()).ok_or(Stopped)?;
        if let Some(path) = &self.path {
            let (lines, written_at) = &mut *self.pending.lock().unwrap_or_else(PoisonError::into_inner);
            *lines += &format!("\n{}", json(&(key, &answer)));
            // A checkpoint that cannot be written is no reason to give up the search. Its lines wait for the next try.
            if written_at.elapsed() > INTERVAL {
                *written_at = Instant::now();
                append(path, lines).ok();
            }
        }
        Ok(answer)
    }

    /// Saves the checkpoint of a search that was stopped, or removes that of one that ended.
    pub fn close(&self, was_stopped: bool) -> Option<Warning> {
        let (path, mut pending) = (self.path.as_ref()?, self.pending.lock().unwrap_or_else(PoisonError::into_inner));
        let done =
            if was_stopped { append(path, &mut pending.0) } else { path.is_file().then(|| fs::remove_file(path))? };
        done.err().map(|error| Warning::CheckpointLost { file: path.display().to_string(), cause: error.to_string() })
    }
}

/// Empties `lines` into the file.
fn append(path: &Path, lines: &mut String) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())?;
    lines.clear();
    Ok(())
}
